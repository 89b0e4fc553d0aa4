//! A `.mesh` file: a signature, the lengths of five lists, then the lists. All is little-endian.
//!
//! Any further lists follow, each as its count of numbers and then those numbers: colours, tangents, joints, weights, and the
//! positions, normals and tangents of each morph target.

use anyhow::{Context, Result, ensure};
use forge_oracle::scene::{Mesh, MorphTarget};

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
    let vertex_lists = [mesh.colors.is_some(), mesh.tangents.is_some(), mesh.joints.is_some(), mesh.weights.is_some()];
    let target_lists =
        mesh.morph_targets.iter().flat_map(|target| [&target.positions, &target.normals, &target.tangents]);
    let numbers =
        4 * vertex_lists.into_iter().filter(|&is_there| is_there).count() + 3 * target_lists.flatten().count();
    total_bytes(lengths(mesh)) + 8 * (numbers * mesh.positions.len()) as u64
}

fn take_further(mesh: &mut Mesh) -> Vec<Vec<f64>> {
    fn flat<const AXES: usize>(list: Option<Vec<[f64; AXES]>>) -> Vec<f64> {
        list.unwrap_or_default().into_flattened()
    }
    let joints = mesh.joints.take().unwrap_or_default().into_iter().flatten().map(f64::from).collect();
    let mut lists = vec![flat(mesh.colors.take()), flat(mesh.tangents.take()), joints, flat(mesh.weights.take())];
    for target in std::mem::take(&mut mesh.morph_targets) {
        lists.extend([target.positions, target.normals, target.tangents].map(flat));
    }
    if lists.len() == 4 && lists.iter().all(Vec::is_empty) { Vec::new() } else { lists }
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
    for list in take_further(mesh) {
        file.extend((list.len() as u32).to_le_bytes());
        file.extend(list.into_iter().flat_map(f64::to_le_bytes));
    }
    file
}

/// The bytes of each list.
fn split(file: &[u8]) -> Result<Vec<&[u8]>> {
    let rest = file.strip_prefix(SIGNATURE).context("it does not start as a mesh does")?;
    let (header, mut body) = rest.split_first_chunk::<20>().context("its header is cut short")?;
    let lengths = std::array::from_fn(|list| u32::from_le_bytes(header.as_chunks().0[list]));
    let stated = total_bytes(lengths);
    ensure!(stated <= body.len() as u64, "its header promises {stated} bytes, and {} follow", body.len());
    let sizes = lengths.into_iter().zip(ITEM_BYTES).map(|(length, bytes)| length as usize * bytes as usize);
    let mut lists = Vec::from_iter(sizes.map(|size| body.split_off(..size).unwrap_or_default()));
    while !body.is_empty() {
        let (count, rest) = body.split_first_chunk().context("it has bytes that its header does not promise")?;
        let list;
        (list, body) = rest.split_at_checked(8 * u32::from_le_bytes(*count) as usize).context("a list is cut short")?;
        lists.push(list);
    }
    ensure!(
        lists.len() == 5 || lists.len() >= 9 && lists.len() % 3 == 0,
        "it has bytes that its header does not promise"
    );
    Ok(lists)
}

pub(super) fn bytes_to_fill(file: &[u8]) -> Result<u64> {
    Ok(split(file)?.iter().map(|list| list.len() as u64).sum())
}

pub(super) fn fill(mesh: &mut Mesh, file: &[u8]) -> Result<()> {
    let lists = split(file)?;
    let (&[positions, normals, uvs, uvs1, indices], further) =
        lists.split_first_chunk().context("it has too few lists")?;
    mesh.positions = list(positions, f64::from_le_bytes).unwrap_or_default();
    mesh.normals = list(normals, f64::from_le_bytes);
    mesh.uvs = list(uvs, f64::from_le_bytes);
    mesh.uvs1 = list(uvs1, f64::from_le_bytes);
    mesh.indices = list(indices, u32::from_le_bytes);
    let Some((&[colors, tangents, joints, weights], targets)) = further.split_first_chunk() else { return Ok(()) };
    mesh.colors = list(colors, f64::from_le_bytes);
    mesh.tangents = list(tangents, f64::from_le_bytes);
    mesh.joints = list(joints, |bytes| f64::from_le_bytes(bytes) as u32);
    mesh.weights = list(weights, f64::from_le_bytes);
    for lists in targets.as_chunks::<3>().0 {
        let mut target = MorphTarget::default();
        [target.positions, target.normals, target.tangents] = lists.map(|bytes| list(bytes, f64::from_le_bytes));
        mesh.morph_targets.push(target);
    }
    Ok(())
}

fn list<T, const BYTES: usize, const AXES: usize>(bytes: &[u8], read: fn([u8; BYTES]) -> T) -> Option<Vec<[T; AXES]>> {
    let items = bytes.as_chunks::<BYTES>().0.as_chunks::<AXES>().0;
    (!items.is_empty()).then(|| items.iter().map(|item| item.map(read)).collect())
}
