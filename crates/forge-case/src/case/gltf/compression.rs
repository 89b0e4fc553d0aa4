//! Meshes that meshoptimizer or Draco has compressed.

use anyhow::{Context, Result, anyhow, bail, ensure};
use draco_core::{DecodeLimits, DecoderBuffer, MeshDecoder};
use optimesh::{indexcodec, vertexcodec, vertexfilter};

use super::format::Meshopt;
use super::{MAX_BYTES, MAX_TRIANGLES, TooLarge};

/// The contents of a buffer view.
pub(super) fn meshopt(view: &Meshopt, packed: &[u8]) -> Result<Vec<u8>> {
    let &Meshopt { count, byte_stride: stride, .. } = view;
    let size = (count as u64).saturating_mul(stride as u64);
    ensure!(size <= MAX_BYTES, TooLarge::new(size, "bytes in one buffer view", MAX_BYTES));
    if view.mode == "ATTRIBUTES" {
        ensure!((4..=256).contains(&stride) && stride % 4 == 0, "its stride is {stride}");
        let mut bytes = vec![0; size as usize];
        vertexcodec::decode_vertex_buffer(&mut bytes, count, stride, packed).map_err(damaged)?;
        return unfiltered(bytes, view.filter.as_deref().unwrap_or("NONE"), stride);
    }
    ensure!(matches!(stride, 2 | 4), "its indices have {stride} bytes");
    let mut indices = vec![0_u32; count];
    match &*view.mode {
        "TRIANGLES" if count % 3 == 0 => indexcodec::decode_index_buffer(&mut indices, packed).map_err(damaged)?,
        "INDICES" => indexcodec::decode_index_sequence(&mut indices, packed).map_err(damaged)?,
        mode => bail!("it has {count} elements in the mode {mode:.20}"),
    }
    Ok(indices.into_iter().flat_map(|index| index.to_le_bytes().into_iter().take(stride)).collect())
}

fn unfiltered(mut bytes: Vec<u8>, filter: &str, stride: usize) -> Result<Vec<u8>> {
    fn through<T, const SIZE: usize>(
        bytes: &[u8],
        read: fn([u8; SIZE]) -> T,
        filter: fn(&mut [T]),
        write: fn(T) -> [u8; SIZE],
    ) -> Vec<u8> {
        let mut numbers = Vec::from_iter(bytes.as_chunks().0.iter().copied().map(read));
        filter(&mut numbers);
        numbers.into_iter().flat_map(write).collect()
    }
    Ok(match (filter, stride) {
        ("NONE", _) => bytes,
        ("OCTAHEDRAL", 4) => through(&bytes, i8::from_le_bytes, vertexfilter::decode_filter_oct8, i8::to_le_bytes),
        ("OCTAHEDRAL", 8) => through(&bytes, i16::from_le_bytes, vertexfilter::decode_filter_oct16, i16::to_le_bytes),
        ("QUATERNION", 8) => through(&bytes, i16::from_le_bytes, vertexfilter::decode_filter_quat, i16::to_le_bytes),
        ("EXPONENTIAL", _) => through(&bytes, u32::from_le_bytes, vertexfilter::decode_filter_exp, u32::to_le_bytes),
        ("COLOR", 8) => through(&bytes, u16::from_le_bytes, vertexfilter::decode_filter_color16, u16::to_le_bytes),
        ("COLOR", 4) => {
            vertexfilter::decode_filter_color8(&mut bytes);
            bytes
        }
        _ => bail!("the filter {filter:.20} cannot have a stride of {stride}"),
    })
}

fn damaged(cause: impl std::fmt::Debug) -> anyhow::Error {
    anyhow!("it is damaged ({cause:?})")
}

pub(super) struct DracoMesh(draco_core::Mesh);

impl DracoMesh {
    pub fn decode(packed: &[u8]) -> Result<Self> {
        let limits = DecodeLimits::default().with_max_faces(MAX_TRIANGLES).with_max_points(3 * MAX_TRIANGLES);
        let mut mesh = draco_core::Mesh::new();
        let decoded = MeshDecoder::new().decode(&mut DecoderBuffer::new(packed).with_limits(limits), &mut mesh);
        decoded.map_err(|cause| anyhow!("cannot decompress its Draco mesh: {cause}"))?;
        Ok(Self(mesh))
    }

    pub fn corners(&self) -> Vec<u32> {
        self.0.faces().iter().flatten().map(|point| point.0).collect()
    }

    /// `width` numbers for each vertex, as they are stored.
    pub fn attribute(&self, id: u32, width: usize) -> Result<Vec<f64>> {
        let attribute =
            self.0.attribute_by_unique_id(id).with_context(|| format!("its Draco mesh has no attribute {id}"))?;
        Ok(attribute.read_f32s(self.0.num_points(), width).into_iter().map(f64::from).collect())
    }
}
