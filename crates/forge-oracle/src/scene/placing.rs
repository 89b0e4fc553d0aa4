//! Moving an object as a whole, and drawing it many times.

use glam::{DAffine3, DMat3, DMat4, DVec3, DVec4};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::shape::rotate;
use super::{Object, Scene, is_default};

/// A scaling and a turn about the object's anchor, and then a move. A change in it is motion, as TAA sees it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields, default)]
#[non_exhaustive]
pub struct Pose {
    /// Metres.
    pub translation: [f64; 3],
    /// As for a box.
    pub rotation_deg: [f64; 3],
    /// Along x, y and z, before the turn. A negative one mirrors, and fronts stay fronts.
    #[serde(skip_serializing_if = "is_unscaled")]
    pub scale: [f64; 3],
}

impl Default for Pose {
    fn default() -> Self {
        Self { translation: [0.0; 3], rotation_deg: [0.0; 3], scale: [1.0; 3] }
    }
}

fn is_unscaled(scale: &[f64; 3]) -> bool {
    *scale == [1.0; 3]
}

pub(super) fn from_rows(rows: &[[f64; 4]; 3]) -> DAffine3 {
    let [x, y, z] = rows.map(DVec4::from);
    DAffine3::from_mat4(DMat4::from_cols(x, y, z, DVec4::W).transpose())
}

pub(super) fn to_rows(matrix: DAffine3) -> [[f64; 4]; 3] {
    [0, 1, 2].map(|row| DMat4::from(matrix).row(row).into())
}

/// No less than the most by which `matrix` lengthens a vector: Gershgorin's bound on MᵀM, which is exact without shear.
pub(crate) fn stretch(matrix: DMat3) -> f64 {
    ((matrix.transpose() * matrix).abs() * DVec3::ONE).max_element().sqrt()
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
    /// The rows of its pose and matrix together, for each copy.
    pub fn transforms(&self) -> Vec<[[f64; 4]; 3]> {
        self.placements().into_iter().map(to_rows).collect()
    }

    /// Its pose, and then its matrix.
    pub(crate) fn posing(&self) -> DAffine3 {
        self.matrix.as_ref().map_or_else(|| self.pose_alone(), |rows| from_rows(rows) * self.pose_alone())
    }

    fn pose_alone(&self) -> DAffine3 {
        if self.pose == Pose::default() {
            return DAffine3::IDENTITY;
        }
        let [x, y, z] = DVec3::AXES.map(|axis| rotate(self.pose.rotation_deg, axis * DVec3::from(self.pose.scale)));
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
            body.particles.iter_mut().flat_map(|own| &mut own.motion).for_each(|motion| motion.seconds = 0.0);
            let paint = body
                .material
                .take_if(|_| object.text.is_none() && object.particles.is_none())
                .map(|paint| self.resolve(&paint));
            (body, paint.map(|paint| (paint.alpha().is_blended(), paint.uv_sets().next().is_some())))
        };
        body(one) == body(other)
    }
}
