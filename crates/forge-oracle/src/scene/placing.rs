//! Moving an object as a whole, and drawing it many times.

use glam::{DAffine3, DMat3, DVec3};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::shape::rotate;
use super::{Object, Scene, is_default};

/// A turn about the object's anchor, and then a move. A change in it is motion, as TAA sees it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields, default)]
#[non_exhaustive]
pub struct Pose {
    /// Metres.
    pub translation: [f64; 3],
    /// As for a box.
    pub rotation_deg: [f64; 3],
}

/// A grid of copies, of which the first is where the object is. The pose moves them all together.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[non_exhaustive]
pub struct Copies {
    /// How many along x, y and z.
    pub count: [u32; 3],
    /// Metres from one to the next along each.
    pub step: [f64; 3],
    /// Whether the engine is given one entity with instances, and not an entity for each.
    #[serde(default, skip_serializing_if = "is_default")]
    pub instanced: bool,
}

impl Copies {
    /// From the first to each, with x changing fastest.
    pub fn offsets(&self) -> impl Iterator<Item = [f64; 3]> + use<> {
        let ([across, up, deep], step) = (self.count, DVec3::from(self.step));
        let cells = (0..deep).flat_map(move |z| (0..up).flat_map(move |y| (0..across).map(move |x| [x, y, z])));
        cells.map(move |cell| (DVec3::from(cell.map(f64::from)) * step).into())
    }
}

impl Object {
    pub(crate) fn posing(&self) -> DAffine3 {
        if self.pose == Pose::default() {
            return DAffine3::IDENTITY;
        }
        let [x, y, z] = DVec3::AXES.map(|axis| rotate(self.pose.rotation_deg, axis));
        let (turn, anchor) = (DMat3::from_cols(x, y, z), DVec3::from(self.anchor()));
        DAffine3::from_mat3_translation(turn, anchor - turn * anchor + DVec3::from(self.pose.translation))
    }

    /// One for each copy.
    pub(super) fn placements(&self) -> Vec<DAffine3> {
        let posing = self.posing();
        self.copies.map_or(vec![posing], |copies| {
            copies.offsets().map(|offset| posing * DAffine3::from_translation(offset.into())).collect()
        })
    }
}

impl Scene {
    /// Whether an edit from one to the other only moves, hides or repaints an object. Any other makes a new one.
    pub fn is_same_body(&self, one: &Object, other: &Object) -> bool {
        let body = |object: &Object| {
            let mut body = Object {
                name: None,
                parent: None,
                visibility: Default::default(),
                pose: Pose::default(),
                ..object.clone()
            };
            let paint = body
                .material
                .take_if(|_| object.text.is_none() && object.particles.is_none())
                .map(|paint| self.resolve(&paint));
            (body, paint.map(|paint| (paint.alpha().is_blended(), paint.uv_sets().next().is_some())))
        };
        body(one) == body(other)
    }
}
