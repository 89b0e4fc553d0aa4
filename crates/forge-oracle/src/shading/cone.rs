//! Radiance over a whole patch at once, for a normal that is known only to lie in a cone.
//!
//! Every angle becomes an interval, so no peak can hide between samples.

use std::f64::consts::PI;

use glam::DVec3;

use super::brdf::Angles;
use super::errors::{DIRECTION_ERROR, SINE_SQUARED_ERROR};
use super::{Shader, Surface};
use crate::convention::FacingAway;
use crate::geometry::NormalCone;
use crate::number::{Color, Interval, Real, Rgb, Triple};
use crate::scene::Projection;
use crate::surface::SurfaceInputs;

/// Every point within `radius` metres of `middle`, with any normal in a cone.
#[derive(Clone, Copy)]
pub(crate) struct Region {
    pub middle: DVec3,
    pub radius: f64,
    pub normals: NormalCone,
    pub roughness: Interval,
}

/// The cosine between a unit vector and any normal in `cone`, when the vector may itself be off by `error` radians.
pub(super) fn cosine(cone: NormalCone, direction: DVec3, error: f64) -> Interval {
    let (sin, cos) = libm::sincos((cone.angle + error).min(PI));
    let value = cone.axis.dot(direction).clamp(-1.0, 1.0);
    let across = (1.0 - value * value).sqrt() * sin;
    let low = if value <= -cos { -1.0 } else { value * cos - across };
    Interval::new(value, low, if value >= cos { 1.0 } else { value * cos + across })
}

/// Radians between a vector and any other within `share` of its length. tan x bounds asin x.
pub(super) fn subtended(share: f64) -> f64 {
    if share < 0.9 { share / (1.0 - share * share).sqrt() } else { PI }
}

impl Shader {
    /// What leaves `region` before fog: the hull over each of `inputs`, whose roughness is not read.
    pub fn leaving_region(&self, surface: &Surface, region: &Region, inputs: &[SurfaceInputs]) -> Interval<Color> {
        let convention = &self.terms.convention;
        let surface = Surface { position_error: surface.position_error + region.radius, ..*surface };
        let normals = NormalCone { angle: region.normals.angle + surface.normal_error, ..region.normals };
        let (toward_eye, eye_error) = match self.projection {
            Projection::Perspective => {
                (-region.middle.normalize(), subtended(surface.position_error / region.middle.length()))
            }
            Projection::Orthographic => (DVec3::Z, 0.0),
        };
        let n_dot_v = cosine(normals, toward_eye, eye_error + DIRECTION_ERROR);
        let n_dot_v = if convention.facing_away == FacingAway::Clamped { n_dot_v } else { n_dot_v.abs() };
        let listed = self.terms.light_list.as_ref().map(|list| list(region.middle));
        let position = Triple(region.middle.to_array());

        let mut sums = Vec::from_iter(inputs.iter().map(|inputs| surface.unlit(inputs)));
        for (index, light) in self.lights.iter().enumerate() {
            if !light.may_reach(position, surface.position_error) || listed.as_ref().is_some_and(|list| !list[index]) {
                continue;
            }
            let incoming = light.incoming(position, &surface, &self.terms);
            let (toward_light, light_error) =
                (DVec3::from(incoming.toward_light.0), subtended(incoming.direction_error));
            let n_dot_l =
                cosine(normals, toward_light, light_error + DIRECTION_ERROR).at_least(convention.least_n_dot_l);
            let share =
                incoming.attenuation.falloff.times(incoming.attenuation.window).times(incoming.cone).times(n_dot_l);
            let share = surface.share_of(light).map_or(share, |reaching| share.times(reaching));
            if share.high <= 0.0 {
                continue;
            }
            let (sum, sum_error) = (toward_light + toward_eye, light_error + eye_error + 2.0 * DIRECTION_ERROR);
            let n_dot_h = cosine(normals, sum.normalize_or(toward_eye), subtended(sum_error / sum.length()));
            let angles = Angles {
                n_dot_l,
                n_dot_v: n_dot_v.at_least(convention.least_n_dot_v),
                n_dot_h,
                v_dot_h: Interval::around(sum.length() / 2.0, sum_error / 2.0).saturate(),
                sin_squared_h: n_dot_h.saturate().square().one_minus().widened(SINE_SQUARED_ERROR),
                light_size: Interval::exact(incoming.inverse_distance * convention.light_radius),
                are_wide: true,
            };
            for (inputs, total) in inputs.iter().zip(&mut sums) {
                let mut reflectance = Rgb::constant(Color::ZERO, share);
                let inputs = inputs.with_roughness(region.roughness);
                self.terms.for_each_lobe(surface.model.lobes(), &inputs, &angles, |_, lobe| {
                    reflectance = reflectance + lobe;
                });
                *total = *total + reflectance.get(0).times(share.map(|share| light.strength * share));
            }
        }
        let mut range = sums[0];
        sums.iter().for_each(|sum| range.include(sum));
        range
    }
}
