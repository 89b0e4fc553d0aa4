//! How much of a light reaches a point.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};
use glam::DVec3;

use super::lanes::{LANES, Lanes, Triple, each, saturate, through};
use super::{COSINE_ERROR, DIRECTION_ERROR, LENGTH_ERROR, Surface};
use crate::estimate::{Factor, ROUNDING};
use crate::fault::{Flaws, Model};
use crate::geometry::View;
use crate::scene::Light;
use crate::{ConeCurve, Convention, RangeWindow};

impl Convention {
    /// Inverse-square falloff at `distance` metres, held constant within the near clamp.
    pub fn distance_falloff(&self, distance: f64) -> f64 {
        dispatch!(Level::baseline(), simd => falloff(Lanes::splat(simd, distance), None, self)[0])
    }

    /// The share of a light that is left at `fraction` of its range (Lagarde and de Rousiers 2014, eq. 26).
    pub fn window(&self, fraction: f64) -> f64 {
        dispatch!(Level::baseline(), simd => window(Lanes::splat(simd, fraction), self)[0])
    }
}

/// Only a fault has a `decay`.
#[inline(always)]
fn falloff<S: Simd>(distance: Lanes<S>, decay: Option<f64>, convention: &Convention) -> Lanes<S> {
    let spread = match decay {
        None => distance * distance,
        Some(exponent) => each(distance.max(0.0), |distance| libm::pow(distance, exponent)),
    };
    1.0 / spread.max(convention.near_clamp * convention.near_clamp)
}

#[inline(always)]
fn window<S: Simd>(fraction: Lanes<S>, convention: &Convention) -> Lanes<S> {
    let squared = fraction * fraction;
    let window = saturate(1.0 - squared * squared);
    match convention.range_window {
        RangeWindow::Squared => window * window,
        RangeWindow::Unsquared => window,
        RangeWindow::None => Lanes::splat(window.simd, 1.0),
    }
}

/// A light in view space.
pub(crate) struct Lamp {
    /// Colour times intensity.
    pub strength: DVec3,
    pub source: Source,
}

pub(crate) enum Source {
    Distant { toward_light: DVec3 },
    Local { position: DVec3, range: Option<f64>, cone: Option<Cone> },
}

pub(crate) struct Cone {
    pub axis: DVec3,
    cos_inner: f64,
    cos_outer: f64,
    curve: ConeCurve,
}

/// The light that arrives at each point, as factors of its strength.
pub(super) struct Arrival<S: Simd> {
    pub toward_light: Triple<S>,
    /// Radians that the point's own uncertainty adds to `toward_light`.
    pub direction_error: Lanes<S>,
    pub falloff: Factor<Lanes<S>>,
    pub window: Factor<Lanes<S>>,
    pub cone: Factor<Lanes<S>>,
}

impl Lamp {
    pub fn new(light: &Light, view: &View, Model { convention, flaws, .. }: &Model) -> Self {
        let keeps_length = flaws.unnormalised.is_some_and(|aimed| aimed.includes(light));
        let unit = |direction: [f64; 3]| {
            view.direction_to_view(if keeps_length { direction.into() } else { DVec3::from(direction).normalize() })
        };
        let local = |position: [f64; 3], range: Option<f64>, cone| Source::Local {
            position: view.point_to_view(position.into()),
            range: range.filter(|_| convention.range_window != RangeWindow::None),
            cone,
        };
        let (color, intensity, source) = match *light {
            Light::Directional { color, intensity, direction, .. } => {
                (color, intensity, Source::Distant { toward_light: -unit(direction) })
            }
            Light::Point { color, intensity, position, range } => (color, intensity, local(position, range, None)),
            Light::Spot { color, intensity, position, direction, range, inner_cone_deg, outer_cone_deg } => {
                let [cos_inner, cos_outer] =
                    [inner_cone_deg, outer_cone_deg].map(|angle| libm::cos(angle.to_radians()));
                (
                    color,
                    intensity,
                    local(
                        position,
                        range,
                        Some(Cone { axis: unit(direction), cos_inner, cos_outer, curve: convention.cone }),
                    ),
                )
            }
        };
        let crosses_near =
            matches!(source, Source::Local { position, range: Some(range), .. } if -position.z - range < view.near);
        let is_lost = flaws.cluster_near_slice && crosses_near;
        Self { strength: DVec3::from(color) * if is_lost { 0.0 } else { intensity }, source }
    }

    pub fn toward(&self, from: DVec3) -> DVec3 {
        match self.source {
            Source::Distant { toward_light } => toward_light,
            Source::Local { position, .. } => (position - from).normalize_or_zero(),
        }
    }

    pub fn distance(&self, from: DVec3) -> Option<f64> {
        if let Source::Local { position, .. } = self.source { Some(position.distance(from)) } else { None }
    }

    /// False only where the range window is certain to be zero, which spares most of the work among many small lights.
    #[inline(always)]
    pub(super) fn may_reach<S: Simd>(&self, simd: S, points: Triple<S>, position_error: f64) -> bool {
        let Source::Local { position, range: Some(range), .. } = self.source else { return true };
        let (reach, apart) = (1.001 * (range + position_error), Triple::splat(simd, position) - points);
        apart.dot(apart).simd_le(reach * reach).any_true()
    }

    #[inline(always)]
    pub(super) fn arrival<S: Simd>(
        &self,
        simd: S,
        points: Triple<S>,
        &Surface { position_error, cone_blur, .. }: &Surface,
        Model { convention, flaws, .. }: &Model,
    ) -> Arrival<S> {
        let (zero, one) = (Lanes::splat(simd, 0.0), Factor::exact(Lanes::splat(simd, 1.0)));
        let (apart, range, cone) = match &self.source {
            Source::Local { position, range, cone } => (Triple::splat(simd, *position) - points, range, cone),
            &Source::Distant { toward_light } => {
                let toward_light = Triple::splat(simd, toward_light);
                return Arrival { toward_light, direction_error: zero, falloff: one, window: one, cone: one };
            }
        };
        let distance = apart.length();
        let toward_light = apart * (1.0 / distance.max(f64::MIN_POSITIVE));
        let distance_error = position_error + LENGTH_ERROR * distance;
        let direction_error = position_error / distance.max(position_error.max(f64::MIN_POSITIVE));
        let falloff = through!(|distance| falloff(distance, flaws.decay, convention), distance, distance_error);
        let mut arrival = Arrival { toward_light, direction_error, falloff, window: one, cone: one };
        if let &Some(range) = range {
            arrival.window =
                through!(|fraction| window(fraction, convention), distance / range, distance_error / range);
        }
        if let Some(cone) = cone {
            let axis = Triple::splat(simd, cone.axis);
            let turn = DIRECTION_ERROR + direction_error + cone_blur / distance.max(f64::MIN_POSITIVE);
            // The cone's own cosines are rounded too.
            let error = (COSINE_ERROR + ROUNDING) * cone.axis.length() + axis.cross(toward_light).length() * turn;
            arrival.cone = through!(|cosine| cone.share(cosine), -toward_light.dot(axis), error);
        }
        if flaws.attenuation_half || flaws.attenuation_cutoff > 0.0 {
            (arrival.falloff, arrival.window) = (arrival.falloff * arrival.window, one);
            let Factor { value, low, high } = &mut arrival.falloff;
            for lane in 0..LANES {
                [value[lane], low[lane], high[lane]] = coarsened([value[lane], low[lane], high[lane]], flaws);
            }
        }
        arrival
    }
}

/// An attenuation and its range, as a renderer that holds it coarsely has them.
fn coarsened([mut value, mut low, mut high]: [f64; 3], flaws: &Flaws) -> [f64; 3] {
    let half = |value: f64| half::f16::from_f32(value as f32).to_f64();
    if flaws.attenuation_truncates {
        value = f64::from_bits(value.to_bits() >> 42 << 42);
    }
    if flaws.attenuation_half {
        // Drivers may round or truncate, and may flush what is below the least normal.
        (value, low, high) =
            (half(value), if low < 6.2e-5 { 0.0 } else { half(low * (1.0 - 1.0 / 2048.0)) }, half(high));
    }
    [value, low, high].map(|share| if share < flaws.attenuation_cutoff { 0.0 } else { share })
}

impl Cone {
    /// Equal angles give a hard edge.
    #[inline(always)]
    fn share<S: Simd>(&self, cosine: Lanes<S>) -> Lanes<S> {
        let least_penumbra = if self.curve == ConeCurve::Squared { 0.001 } else { f64::MIN_POSITIVE };
        let t = saturate((cosine - self.cos_outer) / (self.cos_inner - self.cos_outer).max(least_penumbra));
        match self.curve {
            ConeCurve::Smoothstep => t * t * (3.0 - 2.0 * t),
            ConeCurve::Squared => t * t,
            ConeCurve::Linear => t,
        }
    }

    /// How much its share rises from one cosine to another.
    pub fn rise(&self, (from, to): (f64, f64)) -> f64 {
        dispatch!(Level::baseline(), simd => self.share(Lanes::splat(simd, to))[0] - self.share(Lanes::splat(simd, from))[0])
    }
}
