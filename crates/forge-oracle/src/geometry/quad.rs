//! The 2×2 quad of pixels in which a driver takes derivatives, with the other three extrapolated on one facet.

use arrayvec::ArrayVec;
use glam::{DVec2, DVec3, dvec2};

use super::{Body, Facet, View};
use crate::number::Real;
use crate::paint::{INTERPOLATION_ALLOWANCE, UvSteps};

/// A skew for which no step has a bound. It is finite so that a coordinate that never changes keeps its step of 0.
const UNBOUNDED: f64 = 1e9;
/// Where depth changes by more than this share within a quad, the horizon is too near for differences to have a bound.
const STEEPEST: f64 = 0.5;

/// From a pixel to the far corner of each quad that may hold it.
///
/// OpenGL counts rows from the bottom, which pairs them the other way when the height is odd.
pub(crate) fn diagonals(pixel: DVec2, view: &View) -> impl Iterator<Item = DVec2> {
    let toward = pixel.map(|coordinate| if (coordinate as u32).is_multiple_of(2) { 1.0 } else { -1.0 });
    [toward].into_iter().chain((!view.height.is_multiple_of(2)).then_some(toward * dvec2(1.0, -1.0)))
}

impl Facet {
    /// `shift` is the pixels by which the point that is shaded may be from `pixel`.
    pub(super) fn uv_steps(&self, body: &Body, view: &View, pixel: DVec2, shift: f64) -> UvSteps {
        let mut along = [ArrayVec::new(), ArrayVec::new()];
        let mut steepness: f64 = 0.0;
        for toward in diagonals(pixel, view) {
            let points = [DVec2::ZERO, toward.with_y(0.0), toward.with_x(0.0), toward]
                .map(|offset| self.cast(body, view, pixel + offset).unwrap_or(DVec3::ZERO));
            let sizes = points.map(|point| view.pixel_size(point));
            let [least, most] = [f64::min, f64::max].map(|pick| sizes.into_iter().fold(sizes[0], pick));
            steepness = steepness.max(if least > 0.0 { most / least - 1.0 } else { f64::INFINITY });
            let [here, beside, above, opposite] = points.map(|point| self.uvs(body, self.weights(body, point)));
            let step = |from: [Option<DVec2>; 2], to: [Option<DVec2>; 2], sign: f64| {
                [0, 1].map(|set| (to[set].unwrap_or_default() - from[set].unwrap_or_default()) * sign)
            };
            along[0].extend([step(here, beside, toward.x), step(above, opposite, toward.x)]);
            along[1].extend([step(here, above, toward.y), step(beside, opposite, toward.y)]);
        }
        // Snapped vertices shear the gradient. A quad's triangles are twice as steep as it is.
        let distortion = self.distortion * (self.corner_count() - 2) as f64;
        if distortion.element_sum() >= 1.0 || steepness > STEEPEST {
            return UvSteps { along, skew: DVec2::splat(UNBOUNDED) };
        }
        // They also move the quad along both axes, and a derivative goes as the square of depth.
        let moved = (1.0 + 2.0 * shift * steepness).square() - 1.0;
        // An interpolator's plane equation is rounded at the magnitude of the pixel's coordinates.
        let rounded = INTERPOLATION_ALLOWANCE * view.size().element_sum();
        UvSteps { along, skew: distortion / (1.0 - distortion.element_sum()) + moved + rounded }
    }

    /// Metres along its plane for one pixel along each axis, at `point`. Their cross product is along its normal.
    pub(super) fn pixel_steps(&self, view: &View, point: DVec3) -> [DVec3; 2] {
        let ray = view.toward_eye(point);
        let cosine = self.normal.dot(ray);
        let slant = cosine.abs().max(1.0 / UNBOUNDED).copysign(cosine);
        [DVec3::X, DVec3::Y * slant.signum()]
            .map(|axis| (axis - ray * (self.normal.dot(axis) / slant)) * view.pixel_size(point))
    }
}
