//! A case's triangles, morph targets and skins, as the engine's.

use forge_oracle::scene::{self, Object, Triangles};
use forge_render::glam::{DAffine3, DMat4, DVec3, DVec4};
use forge_render::{Mesh, MorphTarget, MorphWeights, RenderError, Skin};

/// The mesh of `object`, with its positions given from `origin`. It has one slot.
pub(super) fn mesh(object: &Object, mut triangles: Triangles, origin: DVec3) -> Result<Mesh, RenderError> {
    let described = object.mesh.as_ref();
    let kept = match described {
        Some(smooth) if smooth.normals.is_some() => weld(&mut triangles, smooth.positions.len()),
        _ => (0..triangles.positions.len() as u32).collect(),
    };
    let from_origin = |&at: &u32| (DVec3::from(triangles.positions[at as usize]) - origin).as_vec3().to_array();
    let positions = Vec::from_iter(kept.iter().map(from_origin));
    let is_deformed = !object.skin.is_empty() || !object.morph_weights.is_empty();
    let mut mesh = if is_deformed && described.is_some_and(|flat| flat.normals.is_none()) {
        Mesh::faceted(positions.as_chunks().0)?
    } else {
        Mesh::new(&positions, &gather(&triangles.normals, &kept), triangles.indices)?
    };
    for (set, uvs) in triangles.uvs.iter().enumerate().filter(|(_, uvs)| !uvs.is_empty()) {
        mesh = mesh.with_uvs(set, &gather(uvs, &kept))?;
    }
    if !triangles.tangents.is_empty() {
        mesh = mesh.with_tangents(gather(&triangles.tangents, &kept))?;
    }
    if !triangles.tints.is_empty() {
        mesh = mesh.with_colors(gather(&triangles.tints, &kept))?;
    }
    match described.filter(|_| is_deformed) {
        Some(described) => {
            deformable(mesh, described, &Vec::from_iter(kept.iter().map(|&at| triangles.vertices[at as usize])))
        }
        None => Ok(mesh),
    }
}

pub(super) fn skin(object: &Object) -> Option<Skin> {
    (!object.skin.is_empty()).then(|| Skin::new(object.skin.iter().map(|rows| affine(rows).as_affine3a())))
}

pub(super) fn morph_weights(object: &Object) -> Option<MorphWeights> {
    let weights = &object.morph_weights;
    (!weights.is_empty()).then(|| MorphWeights::new(weights.iter().map(|&weight| weight as f32)))
}

pub(super) fn affine(rows: &[[f64; 4]; 3]) -> DAffine3 {
    let [x, y, z] = rows.map(DVec4::from);
    DAffine3::from_mat4(DMat4::from_cols(x, y, z, DVec4::W).transpose())
}

/// Makes corners that are one vertex of the mesh share an index again, and returns the corner that stands for each.
fn weld(triangles: &mut Triangles, vertex_count: usize) -> Vec<u32> {
    let mut kept = Vec::new();
    let mut welded = vec![None; vertex_count];
    for corner in triangles.indices.as_flattened_mut() {
        *corner = *welded[triangles.vertices[*corner as usize] as usize].get_or_insert_with(|| {
            kept.push(*corner);
            kept.len() as u32 - 1
        });
    }
    kept
}

/// `vertices` has the index in `described` of each vertex of `mesh`.
fn deformable(mut mesh: Mesh, described: &scene::Mesh, vertices: &[u32]) -> Result<Mesh, RenderError> {
    if let Some((joints, weights)) = described.joints.as_ref().zip(described.weights.as_ref()) {
        mesh = mesh.with_joints(vertices.iter().map(|&at| joints[at as usize]).collect(), gather(weights, vertices))?;
    }
    let moves = |given: &Option<Vec<[f64; 3]>>| given.as_ref().map_or(Vec::new(), |moves| gather(moves, vertices));
    described.morph_targets.iter().try_fold(mesh, |mesh, given| {
        let mut target = MorphTarget::default();
        target.positions = moves(&given.positions);
        target.normals = moves(&given.normals);
        target.tangents = moves(&given.tangents);
        mesh.with_morph_target(target)
    })
}

fn gather<const N: usize>(list: &[[f64; N]], indices: &[u32]) -> Vec<[f32; N]> {
    indices.iter().map(|&at| list[at as usize].map(|number| number as f32)).collect()
}
