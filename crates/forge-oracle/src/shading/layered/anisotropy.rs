//! GGX with one α along each of two axes.

use std::f64::consts::{PI, SQRT_2};

use glam::{DMat3, DVec3};

use crate::convention::AnisotropyAxes;
use crate::geometry::NormalCone;
use crate::number::{Interval, Real};
use crate::shading::cone::Toward;
use crate::shading::errors::{COSINE_ERROR, DIRECTION_ERROR};
use crate::surface::Grain;

/// The directions in which the surface is rougher and smoother. Neither need be of unit length.
#[derive(Clone, Copy)]
pub(crate) struct Axes {
    pub(super) both: [DVec3; 2],
    /// The length by which either may be off.
    error: f64,
}

impl Axes {
    /// `frame` has the tangent, the bitangent and the unmapped normal, each of which may be off by the length `drift`.
    pub fn new(frame: DMat3, drift: f64, grain: &Grain, form: AnisotropyAxes) -> Self {
        let ([x, y], drift) = (grain.direction.into(), drift + DIRECTION_ERROR);
        let turned = |[tangent, bitangent]: [DVec3; 2]| [tangent * x + bitangent * y, bitangent * x - tangent * y];
        let sides = [frame.x_axis, frame.y_axis];
        let lengths = sides.map(DVec3::length);
        match form {
            AnisotropyAxes::Rebuilt | AnisotropyAxes::Turned => {
                // Each side drifts by its own weight in the sum, and each weight is off by the direction's error.
                let weights = (x.abs() + y.abs() + 2.0 * grain.error).min(SQRT_2);
                Self { both: turned(sides), error: weights * drift + grain.error * (lengths[0] + lengths[1]) }
            }
            AnisotropyAxes::Crossed => {
                let [along, _] = turned(sides.map(DVec3::normalize_or_zero));
                let across = frame.z_axis.normalize_or_zero().cross(along);
                // Normalising a vector at most doubles its error, over its length.
                let error = 2.0 * (2.0 * grain.error + 3.0 * drift / lengths[0].min(lengths[1])) / across.length();
                Self { both: [along, across].map(DVec3::normalize_or_zero), error: error.min(2.0) }
            }
        }
    }

    /// The same frame with its bitangent square to the tangent and to `normals`, and the drift of that frame.
    pub fn rebuilt(frame: DMat3, drift: f64, normals: NormalCone) -> (DMat3, f64) {
        let across = normals.axis.cross(frame.x_axis);
        let hand = frame.z_axis.cross(frame.x_axis).dot(frame.y_axis).signum();
        let moved = drift + normals.angle * frame.x_axis.length();
        // A vector that moves by a share of its length turns by no more than the arcsine of that share.
        let turn = if moved < across.length() { libm::asin(moved / across.length()) } else { 2.0 };
        (DMat3::from_cols(frame.x_axis, across.normalize_or_zero() * hand, frame.z_axis), drift.max(turn))
    }

    /// A direction along each axis, and along the normal.
    pub(super) fn local(&self, toward: Toward, cosine: Interval) -> [Interval; 3] {
        let [along, across] = self.both.map(|axis| {
            let error = self.error + axis.length() * (toward.error + 2.0 * DIRECTION_ERROR);
            Interval::around(axis.dot(toward.direction), error)
        });
        [along, across, cosine.saturate().widened_by_share(COSINE_ERROR)]
    }
}

/// α along the rougher axis.
pub(super) fn stretched<T: Real>(alpha: T, strength: T) -> T {
    (alpha.one_minus() * strength.square().one_minus()).one_minus()
}

/// Burley 2012, equation 13, in 1/sr.
pub(super) fn distribution<T: Real>([along, across]: [T; 2], half: [T; 3]) -> T {
    let spread = (half[0] / along).square() + (half[1] / across).square() + half[2].square();
    (along * across * spread.square() * PI).at_least(1e-30).recip()
}

/// Height-correlated masking and shadowing (Heitz 2014), over 4 (N·L)(N·V).
pub(super) fn visibility<T: Real>([along, across]: [T; 2], light: [T; 3], eye: [T; 3]) -> T {
    let masking = |[x, y, z]: [T; 3]| ((x * along).square() + (y * across).square() + z.square()).sqrt();
    (light[2] * masking(eye) + eye[2] * masking(light)).at_least(1e-6).recip() * 0.5
}
