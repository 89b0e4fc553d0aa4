//! Morph targets and skins, which move a mesh's vertices before it is placed.

use glam::{DAffine3, DMat3, DVec3};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::placing::{from_rows, stretch};
use super::{Mesh, Object, Scene, Shape, Slip};
use crate::rounding::ROUNDING;

/// Roundings of a skinned coordinate: storing a matrix, 3 in scaling weights to a sum of 1, and two sums of 4 products.
const SKINNING_ROUNDINGS: f64 = 12.0;
/// Roundings of one morph target's term: storing its offset and its weight, and their product.
const MORPH_TERM_ROUNDINGS: f64 = 3.0;

/// What is added to each vertex of a mesh at a weight of 1.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields, default)]
#[non_exhaustive]
pub struct MorphTarget {
    /// To its position.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub positions: Option<Vec<[f64; 3]>>,
    /// To its unit normal.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub normals: Option<Vec<[f64; 3]>>,
    /// To its unit tangent.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tangents: Option<Vec<[f64; 3]>>,
}

/// The choices that change a mesh's vertices.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Assembly {
    /// Whether a shape with a normal map and no tangents is given MikkTSpace's.
    pub generates_tangents: bool,
    /// Whether each vertex's skin weights are read in the opposite order.
    pub reverses_weights: bool,
    pub slip: Option<Slip>,
}

impl Assembly {
    /// With each choice set that would make a difference to `scene`.
    pub fn that_changes(scene: &Scene) -> Self {
        let lacks_tangents = |object: &Object| {
            object.mesh.as_ref().is_none_or(|mesh| mesh.tangents.is_none())
                && object.materials().any(|material| scene.resolve(material).tangent_uv_set().is_some())
        };
        Self {
            generates_tangents: scene.objects.iter().any(lacks_tangents),
            reverses_weights: scene.objects.iter().any(|object| !object.skin.is_empty()),
            slip: None,
        }
    }
}

impl Object {
    /// Roundings that morphing and skinning add to a direction.
    pub(crate) fn deformation_roundings(&self) -> f64 {
        let targets = self.morph_weights.iter().filter(|&&weight| weight != 0.0).count() as f64;
        let skinning = if self.skin.is_empty() { 0.0 } else { SKINNING_ROUNDINGS };
        skinning + targets * (MORPH_TERM_ROUNDINGS + 1.0)
    }

    pub(crate) fn is_deformed(&self) -> bool {
        !self.skin.is_empty() || !self.morph_weights.is_empty()
    }
}

impl Shape {
    /// Morphs and then skins the shape of `object`.
    pub(super) fn deform(&mut self, object: &Object, assembly: Assembly) {
        let Some(mesh) = object.mesh.as_ref().filter(|_| object.is_deformed()) else { return };
        let joints = Vec::from_iter(object.skin.iter().map(from_rows));
        let targets = mesh.morph_targets.iter().zip(object.morph_weights.iter().copied());
        let targets = Vec::from_iter(targets.filter(|&(_, weight)| weight != 0.0));
        for vertex in 0..self.positions.len() {
            let offsets = |of: fn(&MorphTarget) -> &Option<Vec<[f64; 3]>>| {
                let offset = move |&(target, weight)| Some(DVec3::from(of(target).as_ref()?[vertex]) * weight);
                targets.iter().filter_map(offset)
            };
            let moves = offsets(|target| &target.positions);
            let magnitude = self.positions[vertex].length() + moves.clone().map(DVec3::length).sum::<f64>();
            let mut error = (MORPH_TERM_ROUNDINGS + targets.len() as f64) * ROUNDING * magnitude;
            let mut skin = DAffine3::IDENTITY;
            if !joints.is_empty() {
                skin = DAffine3::from_mat3(DMat3::ZERO);
                let morph_error = std::mem::take(&mut error);
                for (joint, weight) in influences(mesh, &joints, vertex, assembly) {
                    skin.matrix3 += joint.matrix3 * weight;
                    skin.translation += joint.translation * weight;
                    let gain = stretch(joint.matrix3);
                    let rounded = SKINNING_ROUNDINGS * ROUNDING * (gain * magnitude + joint.translation.length());
                    error += weight.abs() * (gain * morph_error + rounded);
                }
            }
            self.deformation_error = self.deformation_error.max(error);
            self.positions[vertex] = skin.transform_point3(self.positions[vertex] + moves.sum::<DVec3>());
            let turned = |skin: DAffine3, direction: DVec3, of| {
                skin.transform_vector3(direction + offsets(of).sum::<DVec3>()).normalize_or_zero()
            };
            if let Some(normals) = &mut self.normals {
                let skin = if assembly.slip == Some(Slip::NormalsUnskinned) { DAffine3::IDENTITY } else { skin };
                normals[vertex] = turned(skin, normals[vertex], |target| &target.normals);
            }
            if let Some(tangent) = self.tangents.get_mut(vertex) {
                *tangent = turned(skin, tangent.truncate(), |target| &target.tangents).extend(tangent.w);
            }
        }
    }
}

/// The joints of one vertex, each with its weight.
fn influences(
    mesh: &Mesh,
    joints: &[DAffine3],
    vertex: usize,
    assembly: Assembly,
) -> impl Iterator<Item = (DAffine3, f64)> {
    let given = mesh.joints.iter().zip(&mesh.weights);
    let ordered = move |[a, b, c, d]: [f64; 4]| if assembly.reverses_weights { [d, c, b, a] } else { [a, b, c, d] };
    let pairs = given.flat_map(move |(indices, weights)| indices[vertex].into_iter().zip(ordered(weights[vertex])));
    pairs.map(|(joint, weight)| (joints[joint as usize], weight))
}
