//! How much of a light reaches a point.

use glam::DVec3;

use super::{DIRECTION_ERROR, SurfacePoint};
use crate::estimate::{Factor, ROUNDING, saturate};
use crate::fault::{Flaws, Model};
use crate::geometry::View;
use crate::scene::Light;
use crate::{ConeCurve, Convention, RangeWindow};

impl Convention {
    /// Inverse-square falloff at `distance` metres, held constant within the near clamp.
    pub fn distance_falloff(&self, distance: f64) -> f64 {
        1.0 / (distance * distance).max(self.near_clamp * self.near_clamp)
    }

    /// The share of a light that is left at `fraction` of its range (Lagarde and de Rousiers 2014, eq. 26).
    pub fn window(&self, fraction: f64) -> f64 {
        let squared = fraction * fraction;
        let window = saturate(1.0 - squared * squared);
        match self.range_window {
            RangeWindow::Squared => window * window,
            RangeWindow::Unsquared => window,
            RangeWindow::None => 1.0,
        }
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

/// The light that arrives at a point, as factors of its strength.
pub(crate) struct Arrival {
    pub toward_light: DVec3,
    /// Radians that the point's own uncertainty adds to `toward_light`.
    pub direction_error: f64,
    pub distance: Option<f64>,
    pub falloff: Factor,
    pub window: Factor,
    pub cone: Factor,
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

    /// False only where the range window is certain to be zero, which spares most of the work among many small lights.
    pub fn may_reach(&self, point: &SurfacePoint) -> bool {
        let Source::Local { position, range: Some(range), .. } = self.source else { return true };
        let reach = 1.001 * (range + point.position_error);
        position.distance_squared(point.position) <= reach * reach
    }

    pub fn arrival(
        &self,
        &SurfacePoint { position: point, position_error, cone_blur, .. }: &SurfacePoint,
        Model { convention, flaws, .. }: &Model,
    ) -> Arrival {
        let (position, range, cone) = match &self.source {
            Source::Local { position, range, cone } => (*position, range, cone),
            &Source::Distant { toward_light } => {
                let one = Factor::ONE;
                return Arrival {
                    toward_light,
                    direction_error: 0.0,
                    distance: None,
                    falloff: one,
                    window: one,
                    cone: one,
                };
            }
        };
        let distance = position.distance(point);
        let toward_light = (position - point).normalize_or_zero();
        let falloff = |distance: f64| match flaws.decay {
            None => convention.distance_falloff(distance),
            Some(exponent) => {
                1.0 / libm::pow(distance.max(0.0), exponent).max(convention.near_clamp * convention.near_clamp)
            }
        };
        let distance_error = position_error + 4.0 * ROUNDING * distance;
        let direction_error = position_error / distance.max(position_error).max(f64::MIN_POSITIVE);
        let arrival = Arrival {
            toward_light,
            direction_error,
            distance: Some(distance),
            falloff: Factor::through(falloff, distance, distance_error),
            window: range.map_or(Factor::ONE, |range| {
                Factor::through(|fraction| convention.window(fraction), distance / range, distance_error / range)
            }),
            cone: cone.as_ref().map_or(Factor::ONE, |cone| {
                let cosine = -toward_light.dot(cone.axis);
                let sine = cone.axis.cross(toward_light).length();
                let turn = direction_error + cone_blur / distance.max(f64::MIN_POSITIVE);
                Factor::through(|cosine| cone.share(cosine), cosine, DIRECTION_ERROR * cone.axis.length() + sine * turn)
            }),
        };
        if flaws.attenuation_half || flaws.attenuation_cutoff > 0.0 { arrival.coarsened(flaws) } else { arrival }
    }
}

impl Arrival {
    fn coarsened(self, flaws: &Flaws) -> Self {
        let Factor { value, mut low, mut high } = self.falloff * self.window;
        let half = |value: f64| half::f16::from_f32(value as f32).to_f64();
        if flaws.attenuation_half {
            // Drivers may round or truncate, and may flush what is below the least normal.
            (low, high) = (if low < 6.2e-5 { 0.0 } else { half(low * (1.0 - 1.0 / 2048.0)) }, half(high));
        }
        let cut = |share: f64| if share < flaws.attenuation_cutoff { 0.0 } else { share };
        let value = if flaws.attenuation_truncates { f64::from_bits(value.to_bits() >> 42 << 42) } else { value };
        let value = cut(if flaws.attenuation_half { half(value) } else { value });
        Self { falloff: Factor { value, low: cut(low), high: cut(high) }, window: Factor::ONE, ..self }
    }
}

impl Cone {
    /// Equal angles give a hard edge.
    pub fn share(&self, cosine: f64) -> f64 {
        let least_penumbra = if self.curve == ConeCurve::Squared { 0.001 } else { f64::MIN_POSITIVE };
        let t = saturate((cosine - self.cos_outer) / (self.cos_inner - self.cos_outer).max(least_penumbra));
        match self.curve {
            ConeCurve::Smoothstep => t * t * (3.0 - 2.0 * t),
            ConeCurve::Squared => t * t,
            ConeCurve::Linear => t,
        }
    }
}
