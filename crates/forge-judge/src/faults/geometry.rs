//! Faults in how vertices and normals are transformed.

use forge_case::case::Case;
use forge_oracle::Fault;
use forge_oracle::scene::Object;

use super::record::{draws, draws_lit};
use super::{Plant, Record};

/// The share by which a matrix's rows may differ in length, or lean together, as a rotation's do in f32.
const EVEN: f64 = 1e-5;

pub(super) fn has_any(case: &Case) -> bool {
    has_uneven_scale(case) || has_skin(case)
}

pub(super) fn records() -> Vec<Record> {
    vec![
        Record::new(
            "normal-matrix-plain",
            "under uneven scale or shear, normals need the inverse transpose of the model matrix",
        )
        .confined_to(
            has_uneven_scale,
            Fault::NormalMatrixPlain,
            Plant::hook("mesh", "normal_matrix", "return direction_matrix(row);"),
        ),
        Record::new(
            "weights-reversed",
            "a vertex's weights go with its joints in the same order; check the byte order of packed attributes",
        )
        .confined_to(
            has_skin,
            Fault::WeightsReversed,
            Plant::hook("geometry/attributes", "joint_weights", "return original(index).wzyx;"),
        ),
    ]
}

fn has_skin(case: &Case) -> bool {
    draws(case, |object, _| !object.skin.is_empty())
}

fn has_uneven_scale(case: &Case) -> bool {
    draws_lit(case, |object, _| is_uneven(object))
}

fn is_uneven(object: &Object) -> bool {
    let is_scaled_unevenly = object.pose.scale.iter().any(|axis| axis.abs() != object.pose.scale[0].abs());
    is_scaled_unevenly || object.matrix.is_some_and(|rows| !keeps_angles(rows))
}

fn keeps_angles(rows: [[f64; 4]; 3]) -> bool {
    let dot = |one: usize, other: usize| (0..3).map(|axis| rows[one][axis] * rows[other][axis]).sum::<f64>();
    let departures = [dot(0, 1), dot(0, 2), dot(1, 2), dot(1, 1) - dot(0, 0), dot(2, 2) - dot(0, 0)];
    departures.iter().all(|departure| departure.abs() <= EVEN * dot(0, 0))
}
