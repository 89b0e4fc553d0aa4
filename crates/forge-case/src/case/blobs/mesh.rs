//! A `.mesh` file: a signature, the lengths of five lists, then the lists. All is little-endian.

use anyhow::{Context, Result, ensure};
use forge_oracle::scene::Mesh;

const SIGNATURE: &[u8; 8] = b"FPMESH01";
/// Of one position, normal, UV of set 0, UV of set 1 and triangle, which is their order in the file.
const ITEM_BYTES: [u64; 5] = [24, 24, 16, 16, 12];

/// A list that is left out has length 0, which no valid mesh gives to one that is there.
fn lengths(mesh: &Mesh) -> [u32; 5] {
    fn length<T>(list: Option<&Vec<T>>) -> u32 {
        list.map_or(0, |list| list.len() as u32)
    }
    [
        length(Some(&mesh.positions)),
        length(mesh.normals.as_ref()),
        length(mesh.uvs.as_ref()),
        length(mesh.uvs1.as_ref()),
        length(mesh.indices.as_ref()),
    ]
}

fn total_bytes(lengths: [u32; 5]) -> u64 {
    lengths.into_iter().zip(ITEM_BYTES).map(|(length, bytes)| u64::from(length) * bytes).sum()
}

pub(super) fn bytes_in_memory(mesh: &Mesh) -> u64 {
    total_bytes(lengths(mesh))
}

/// Its submeshes stay, since they hold materials.
pub(super) fn take(mesh: &mut Mesh) -> Vec<u8> {
    let mut file = SIGNATURE.to_vec();
    file.extend(lengths(mesh).into_iter().flat_map(u32::to_le_bytes));
    let vectors = std::mem::take(&mut mesh.positions).into_iter().chain(mesh.normals.take().unwrap_or_default());
    file.extend(vectors.flatten().flat_map(f64::to_le_bytes));
    let uvs = [mesh.uvs.take(), mesh.uvs1.take()].into_iter().flat_map(Option::unwrap_or_default);
    file.extend(uvs.flatten().flat_map(f64::to_le_bytes));
    file.extend(mesh.indices.take().unwrap_or_default().into_iter().flatten().flat_map(u32::to_le_bytes));
    file
}

/// The bytes of each list.
fn split(file: &[u8]) -> Result<[&[u8]; 5]> {
    let rest = file.strip_prefix(SIGNATURE).context("it does not start as a mesh does")?;
    let (header, mut body) = rest.split_first_chunk::<20>().context("its header is cut short")?;
    let lengths = std::array::from_fn(|list| u32::from_le_bytes(header.as_chunks().0[list]));
    let stated = total_bytes(lengths);
    ensure!(stated == body.len() as u64, "its header promises {stated} bytes, and {} follow", body.len());
    Ok(std::array::from_fn(|list| {
        body.split_off(..lengths[list] as usize * ITEM_BYTES[list] as usize).unwrap_or_default()
    }))
}

pub(super) fn bytes_to_fill(file: &[u8]) -> Result<u64> {
    Ok(split(file)?.iter().map(|list| list.len() as u64).sum())
}

pub(super) fn fill(mesh: &mut Mesh, file: &[u8]) -> Result<()> {
    let [positions, normals, uvs, uvs1, indices] = split(file)?;
    mesh.positions = list(positions, f64::from_le_bytes).unwrap_or_default();
    mesh.normals = list(normals, f64::from_le_bytes);
    mesh.uvs = list(uvs, f64::from_le_bytes);
    mesh.uvs1 = list(uvs1, f64::from_le_bytes);
    mesh.indices = list(indices, u32::from_le_bytes);
    Ok(())
}

fn list<T, const BYTES: usize, const AXES: usize>(bytes: &[u8], read: fn([u8; BYTES]) -> T) -> Option<Vec<[T; AXES]>> {
    let items = bytes.as_chunks::<BYTES>().0.as_chunks::<AXES>().0;
    (!items.is_empty()).then(|| items.iter().map(|item| item.map(read)).collect())
}
