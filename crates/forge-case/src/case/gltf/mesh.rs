//! A glTF primitive as triangles in world space.

use anyhow::{Context, Result, ensure};
use glam::{DAffine3, DVec3};
use gltf::accessor::{DataType, Dimensions};
use gltf::mesh::Mode;
use gltf::{Accessor, Primitive, Semantic, buffer};
use serde_json::{Value, json};

/// A resolved case must still be a case file, which holds about this many.
pub(super) const MAX_TRIANGLES: usize = 100_000;

pub(super) struct Triangles {
    pub positions: Vec<DVec3>,
    normals: Option<Vec<DVec3>>,
    pub indices: Vec<[u32; 3]>,
    uvs: [Option<Vec<[f64; 2]>>; 2],
}

impl Triangles {
    /// None for points and lines.
    pub fn read(primitive: &Primitive, buffers: &[buffer::Data], to_world: DAffine3) -> Result<Option<Self>> {
        let vectors = [Semantic::Positions, Semantic::Normals].map(|semantic| primitive.get(&semantic));
        for accessor in vectors.iter().flatten() {
            check(accessor, &[DataType::F32], Dimensions::Vec3)?;
        }
        primitive.indices().map_or(Ok(()), |indices| {
            check(&indices, &[DataType::U8, DataType::U16, DataType::U32], Dimensions::Scalar)
        })?;
        let uv_sets = [0, 1].map(|set| primitive.get(&Semantic::TexCoords(set)));
        uv_sets
            .iter()
            .flatten()
            .try_for_each(|uvs| check(uvs, &[DataType::F32, DataType::U8, DataType::U16], Dimensions::Vec2))?;
        let reader = primitive.reader(|buffer| buffers.get(buffer.index()).map(|data| &data[..]));
        let widen = |vector: [f32; 3]| DVec3::from(vector.map(f64::from));
        let positions: Vec<DVec3> = reader
            .read_positions()
            .context("a mesh's positions are outside their buffer")?
            .map(|position| to_world.transform_point3(widen(position)))
            .collect();
        let normal_matrix = to_world.matrix3.inverse().transpose();
        let normals = vectors[1]
            .as_ref()
            .map(|_| reader.read_normals().context("a mesh's normals are outside their buffer"))
            .transpose()?;
        // A flattened mesh has only the normal of its plane.
        let normals = normals
            .filter(|_| normal_matrix.is_finite())
            .map(|normals| normals.map(|normal| (normal_matrix * widen(normal)).normalize_or_zero()).collect());

        let corners: Vec<u32> = match primitive.indices() {
            Some(_) => reader.read_indices().context("a mesh's indices are outside their buffer")?.into_u32().collect(),
            None => (0..positions.len() as u32).collect(),
        };
        ensure!(
            corners.iter().all(|&corner| (corner as usize) < positions.len()),
            "a mesh's indices name a vertex that it lacks"
        );
        let runs = corners.windows(3);
        let mut indices: Vec<[u32; 3]> = match primitive.mode() {
            Mode::Triangles => corners.as_chunks().0.to_vec(),
            Mode::TriangleStrip => {
                runs.enumerate().map(|(at, run)| [run[0], run[1 + at % 2], run[2 - at % 2]]).collect()
            }
            Mode::TriangleFan => runs.map(|run| [corners[0], run[1], run[2]]).collect(),
            _ => return Ok(None),
        };
        if to_world.matrix3.determinant() < 0.0 {
            indices.iter_mut().for_each(|corners| corners.reverse());
        }
        let uvs = [0, 1].map(|set| Some(reader.read_tex_coords(set)?.into_f32().map(|uv| uv.map(short)).collect()));
        Ok(Some(Self { positions, normals, indices, uvs }))
    }

    /// The other side, which a double-sided material also shows.
    pub fn back(&self) -> Self {
        Self {
            positions: self.positions.clone(),
            uvs: self.uvs.clone(),
            normals: self.normals.as_ref().map(|normals| normals.iter().map(|normal| -*normal).collect()),
            indices: self.indices.iter().map(|&[a, b, c]| [c, b, a]).collect(),
        }
    }

    /// Vectors are rounded to f32, as they were in the file and will be in a renderer.
    pub fn to_json(&self, has_uvs: bool) -> Value {
        let list = |vectors: &[DVec3]| {
            Value::from_iter(vectors.iter().map(|vector| json!(vector.to_array().map(|axis| short(axis as f32)))))
        };
        let [uvs, uvs1] = self.uvs.each_ref().map(|set| set.as_ref().filter(|_| has_uvs));
        json!({ "uvs": uvs, "uvs1": uvs1, "positions": list(&self.positions), "normals": self.normals.as_deref().map(list), "indices": self.indices })
    }
}

/// The shortest decimal that is this f32.
pub(super) fn short(value: f32) -> f64 {
    value.to_string().parse().unwrap_or(f64::NAN)
}

/// The library's readers panic on these, or allocate whatever the file states.
fn check(accessor: &Accessor, types: &[DataType], dimensions: Dimensions) -> Result<()> {
    let (index, count) = (accessor.index(), accessor.count());
    ensure!(
        types.contains(&accessor.data_type()) && accessor.dimensions() == dimensions,
        "accessor {index} is not of the type that its use needs"
    );
    ensure!(
        count > 0 && accessor.sparse().is_none_or(|sparse| (1..=count).contains(&sparse.count())),
        "accessor {index} is empty"
    );
    ensure!(
        count <= 3 * MAX_TRIANGLES,
        "accessor {index} has {count} elements, and the limit is {MAX_TRIANGLES} triangles"
    );
    let stride = accessor.view().and_then(|view| view.stride());
    ensure!(stride.is_none_or(|stride| stride >= accessor.size()), "the elements of accessor {index} overlap");
    Ok(())
}
