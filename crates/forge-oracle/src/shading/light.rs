//! How much of a light reaches a point.

use glam::DVec3;

use super::{DIRECTION_ERROR, SurfacePoint};
use crate::estimate::{Factor, ROUNDING, saturate};
use crate::geometry::View;
use crate::scene::Light;

/// Square metres. three.js holds a light's strength constant within 10 cm of it.
const MIN_DISTANCE_SQUARED: f64 = 0.01;

/// Inverse-square falloff at `distance` metres, with three.js r184's near clamp.
pub fn distance_falloff(distance: f64) -> f64 {
    1.0 / (distance * distance).max(MIN_DISTANCE_SQUARED)
}

/// The share of a light that is left at `fraction` of its range (Lagarde and de Rousiers 2014, eq. 26).
///
/// three.js r184 squares the window; glTF's recommended curve does not.
pub fn range_window(fraction: f64) -> f64 {
    let squared = fraction * fraction;
    let window = saturate(1.0 - squared * squared);
    window * window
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
    pub fn new(light: &Light, view: &View) -> Self {
        let unit = |direction: [f64; 3]| view.direction_to_view(DVec3::from(direction).normalize());
        let local = |position: [f64; 3], range, cone| Source::Local {
            position: view.point_to_view(position.into()),
            range,
            cone,
        };
        let (color, intensity, source) = match *light {
            Light::Directional { color, intensity, direction } => {
                (color, intensity, Source::Distant { toward_light: -unit(direction) })
            }
            Light::Point { color, intensity, position, range } => (color, intensity, local(position, range, None)),
            Light::Spot { color, intensity, position, direction, range, inner_cone_deg, outer_cone_deg } => {
                let [cos_inner, cos_outer] =
                    [inner_cone_deg, outer_cone_deg].map(|angle| libm::cos(angle.to_radians()));
                (color, intensity, local(position, range, Some(Cone { axis: unit(direction), cos_inner, cos_outer })))
            }
        };
        Self { strength: DVec3::from(color) * intensity, source }
    }

    pub fn arrival(&self, &SurfacePoint { position: point, position_error, cone_blur, .. }: &SurfacePoint) -> Arrival {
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
        let distance_error = position_error + 4.0 * ROUNDING * distance;
        let direction_error = position_error / distance.max(position_error).max(f64::MIN_POSITIVE);
        Arrival {
            toward_light,
            direction_error,
            distance: Some(distance),
            falloff: Factor::through(distance_falloff, distance, distance_error),
            window: range
                .map_or(Factor::ONE, |range| Factor::through(range_window, distance / range, distance_error / range)),
            cone: cone.as_ref().map_or(Factor::ONE, |cone| {
                let cosine = -toward_light.dot(cone.axis);
                let sine = saturate(1.0 - cosine * cosine).sqrt();
                let turn = direction_error + cone_blur / distance.max(f64::MIN_POSITIVE);
                Factor::through(|cosine| cone.share(cosine), cosine, DIRECTION_ERROR + sine * turn)
            }),
        }
    }
}

impl Cone {
    /// A smoothstep in the cosine. Equal angles give a hard edge.
    pub fn share(&self, cosine: f64) -> f64 {
        let t = saturate((cosine - self.cos_outer) / (self.cos_inner - self.cos_outer).max(f64::MIN_POSITIVE));
        t * t * (3.0 - 2.0 * t)
    }
}
