//! Radiance over a whole patch at once, for a normal that is known only to lie in a cone.
//!
//! Every angle becomes an interval, so no peak can hide between samples.

use std::f64::consts::PI;

use glam::DVec3;

use super::brdf::Angles;
use super::errors::{DIRECTION_ERROR, SINE_SQUARED_ERROR};
use super::light::{Incoming, ViewLight};
use super::{Shader, Surface};
use crate::convention::{Convention, FacingAway};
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

/// A unit vector that may be off by some radians.
#[derive(Clone, Copy)]
pub(super) struct Toward {
    pub direction: DVec3,
    pub error: f64,
}

/// One light as all of a region receives it.
pub(super) struct Arrival<'a> {
    pub light: &'a ViewLight,
    pub toward: Toward,
    incoming: Incoming<f64>,
    /// What its shadow leaves. None is all.
    reaching: Option<Interval>,
}

impl Arrival<'_> {
    /// The share of the light's strength that falls on a surface.
    pub fn share(&self, n_dot_l: Interval) -> Interval {
        let Incoming { attenuation, cone, .. } = &self.incoming;
        let share = attenuation.falloff.times(attenuation.window).times(*cone).times(n_dot_l);
        self.reaching.map_or(share, |reaching| share.times(reaching))
    }

    /// Halfway to the eye, and the cosine from there to either.
    pub fn halfway(&self, eye: Toward) -> (Toward, Interval) {
        let (sum, error) =
            (self.toward.direction + eye.direction, self.toward.error + eye.error + 2.0 * DIRECTION_ERROR);
        let half = Toward { direction: sum.normalize_or(eye.direction), error: subtended(error / sum.length()) };
        (half, Interval::around(sum.length() / 2.0, error / 2.0).saturate())
    }

    pub fn n_dot_l(&self, normals: NormalCone, convention: &Convention) -> Interval {
        cosine(normals, self.toward.direction, self.toward.error + DIRECTION_ERROR).at_least(convention.least_n_dot_l)
    }

    pub fn angles(&self, normals: NormalCone, eye: Toward, convention: &Convention) -> Angles<Interval> {
        let (half, v_dot_h) = self.halfway(eye);
        let n_dot_h = cosine(normals, half.direction, half.error);
        Angles {
            n_dot_l: self.n_dot_l(normals, convention),
            n_dot_v: eye.n_dot_v(normals, convention),
            n_dot_h,
            v_dot_h,
            sin_squared_h: n_dot_h.saturate().square().one_minus().widened(SINE_SQUARED_ERROR),
            light_size: Interval::exact(self.incoming.inverse_distance * convention.light_radius),
            are_wide: true,
        }
    }
}

impl Toward {
    pub fn n_dot_v(self, normals: NormalCone, convention: &Convention) -> Interval {
        let facing = cosine(normals, self.direction, self.error + DIRECTION_ERROR);
        if convention.facing_away == FacingAway::Clamped { facing } else { facing.abs() }
            .at_least(convention.least_n_dot_v)
    }
}

impl Shader {
    pub(super) fn eye_from(&self, surface: &Surface, region: &Region) -> Toward {
        match self.projection {
            Projection::Perspective => Toward {
                direction: -region.middle.normalize(),
                error: subtended((surface.position_error + region.radius) / region.middle.length()),
            },
            Projection::Orthographic => Toward { direction: DVec3::Z, error: 0.0 },
        }
    }

    /// Each light that may reach `region`.
    pub(super) fn arrivals(&self, surface: &Surface, region: &Region) -> impl Iterator<Item = Arrival<'_>> {
        let surface = Surface { position_error: surface.position_error + region.radius, ..*surface };
        let listed = self.terms.light_list.as_ref().map(|list| list(region.middle));
        let position = Triple(region.middle.to_array());
        self.lights.iter().enumerate().filter_map(move |(index, light)| {
            if !light.may_reach(position, surface.position_error) || listed.as_ref().is_some_and(|list| !list[index]) {
                return None;
            }
            let incoming = light.incoming(position, &surface, &self.terms);
            let toward =
                Toward { direction: incoming.toward_light.0.into(), error: subtended(incoming.direction_error) };
            Some(Arrival { light, toward, incoming, reaching: surface.share_of(light) })
        })
    }

    /// What leaves `region` before fog: the hull over each of `inputs`, whose roughness is not read.
    pub fn leaving_region(&self, surface: &Surface, region: &Region, inputs: &[SurfaceInputs]) -> Interval<Color> {
        let convention = &self.terms.convention;
        let normals = NormalCone { angle: region.normals.angle + surface.normal_error, ..region.normals };
        let eye = self.eye_from(surface, region);
        let mut sums = Vec::from_iter(inputs.iter().map(|inputs| surface.unlit(inputs)));
        for arrival in self.arrivals(surface, region) {
            let share = arrival.share(arrival.n_dot_l(normals, convention));
            if share.high <= 0.0 {
                continue;
            }
            let angles = arrival.angles(normals, eye, convention);
            for (inputs, total) in inputs.iter().zip(&mut sums) {
                let mut reflectance = Rgb::constant(Color::ZERO, share);
                let inputs = inputs.with_roughness(region.roughness);
                self.terms.for_each_lobe(surface.model.lobes(), &inputs, &angles, |_, lobe| {
                    reflectance = reflectance + lobe;
                });
                *total = *total + reflectance.get(0).times(share.map(|share| arrival.light.strength * share));
            }
        }
        let mut range = sums[0];
        sums.iter().for_each(|sum| range.include(sum));
        range
    }
}
