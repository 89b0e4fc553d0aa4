//! Each kind of light, and what arrives from it at a point.

use glam::DVec3;

use super::attenuation::{self, Attenuation, Fading};
use super::errors::{COSINE_ERROR, DIRECTION_ERROR, LENGTH_ERROR};
use super::{Surface, Terms};
use crate::convention::{ConeCurve, Convention, RangeWindow};
use crate::geometry::{ShadowMap, View};
use crate::number::{Exact, Interval, PerPoint, Real, Triple};
use crate::rounding::ROUNDING;
use crate::scene::Light;

/// A punctual light in view space.
pub(crate) struct ViewLight {
    /// In the scene's lights.
    pub index: usize,
    pub shadow: Option<ShadowMap>,
    /// Colour times intensity.
    pub strength: DVec3,
    pub source: Source,
}

pub(crate) enum Source {
    Distant { toward_light: DVec3 },
    Local { position: DVec3, fading: Fading, cone: Option<Cone> },
}

pub(crate) struct Cone {
    pub axis: DVec3,
    cos_inner: f64,
    cos_outer: f64,
}

/// The light that arrives at each point, as factors of its strength.
pub(super) struct Incoming<P> {
    pub toward_light: Triple<P>,
    /// Radians that the point's own uncertainty adds to `toward_light`.
    pub direction_error: P,
    /// Per metre. A distant light counts as 1 m away.
    pub inverse_distance: P,
    pub attenuation: Attenuation<P>,
    pub cone: Interval<P>,
}

impl ViewLight {
    /// None for a light that `indirect` has.
    pub fn new(
        index: usize,
        light: &Light,
        shadow: Option<ShadowMap>,
        view: &View,
        convention: &Convention,
    ) -> Option<Self> {
        let unit = |direction: [f64; 3]| view.direction_to_view(DVec3::from(direction).normalize());
        let local = |position: [f64; 3], decay: f64, range: Option<f64>, cone| Source::Local {
            position: view.point_to_view(position.into()),
            fading: Fading { decay, range: range.filter(|_| convention.range_window != RangeWindow::None) },
            cone,
        };
        let shining = |color: [f64; 3], intensity: f64, source| {
            Some(Self { index, shadow, strength: DVec3::from(color) * intensity, source })
        };
        match *light {
            Light::Directional { color, intensity, direction, atmosphere: _, shadow: _ } => {
                shining(color, intensity, Source::Distant { toward_light: -unit(direction) })
            }
            Light::Point { color, intensity, position, range, decay, shadow: _ } => {
                shining(color, intensity, local(position, decay, range, None))
            }
            Light::Spot {
                color,
                intensity,
                position,
                direction,
                range,
                decay,
                inner_cone_deg,
                outer_cone_deg,
                shadow: _,
            } => {
                let cone = Cone {
                    axis: unit(direction),
                    cos_inner: libm::cos(inner_cone_deg.to_radians()),
                    cos_outer: libm::cos(outer_cone_deg.to_radians()),
                };
                shining(color, intensity, local(position, decay, range, Some(cone)))
            }
            Light::Ambient { .. } | Light::Hemisphere { .. } | Light::Rect { .. } => None,
        }
    }

    pub fn toward(&self, from: DVec3) -> DVec3 {
        match self.source {
            Source::Distant { toward_light } => toward_light,
            Source::Local { position, .. } => (position - from).normalize_or_zero(),
        }
    }

    pub fn distance(&self, from: DVec3) -> Option<f64> {
        match self.source {
            Source::Distant { .. } => None,
            Source::Local { position, .. } => Some(position.distance(from)),
        }
    }

    /// False only where the range window is certain to be zero, which spares most of the work among many small lights.
    #[inline(always)]
    pub(super) fn may_reach<P: Exact>(&self, points: Triple<P>, position_error: f64) -> bool {
        match self.source {
            Source::Distant { .. } | Source::Local { fading: Fading { range: None, .. }, .. } => true,
            Source::Local { position, fading: Fading { range: Some(range), .. }, .. } => {
                let like = points.0[0];
                let reach = 1.001 * (range + position_error);
                let offset = Triple::constant(position, like) - points;
                offset.dot(offset).any_below(like.constant(reach * reach))
            }
        }
    }

    #[inline(always)]
    pub(super) fn incoming<P: PerPoint>(&self, points: Triple<P>, surface: &Surface, terms: &Terms) -> Incoming<P> {
        let like = points.0[0];
        let one = Interval::exact(like.constant(1.0));
        match &self.source {
            &Source::Distant { toward_light } => Incoming {
                toward_light: Triple::constant(toward_light, like),
                direction_error: like.constant(0.0),
                inverse_distance: like.constant(1.0),
                attenuation: Attenuation { falloff: one, window: one },
                cone: one,
            },
            Source::Local { position, fading, cone } => {
                let position_error = surface.position_error;
                let offset = Triple::constant(*position, like) - points;
                let distance = offset.length();
                let inverse_distance = distance.at_least(f64::MIN_POSITIVE).recip();
                let toward_light = offset * inverse_distance;
                let direction_error = (inverse_distance * position_error).at_most(1.0);
                let turn = direction_error + DIRECTION_ERROR + inverse_distance * surface.cone_blur;
                let distance = Interval::around(distance, distance * LENGTH_ERROR + position_error);
                Incoming {
                    toward_light,
                    direction_error,
                    inverse_distance,
                    attenuation: terms.attenuation(distance, *fading),
                    cone: match cone {
                        Some(cone) => cone.toward(toward_light, turn, &terms.convention),
                        None => one,
                    },
                }
            }
        }
    }
}

impl Cone {
    /// The share of the light that leaves at `cosine` from the axis.
    #[inline(always)]
    pub fn share<T: Real>(&self, cosine: T, convention: &Convention) -> T {
        attenuation::cone(cosine, self.cos_inner, self.cos_outer, convention)
    }

    /// The cosines at which the slope of that jumps.
    pub fn creases(&self, convention: &Convention) -> impl Iterator<Item = f64> {
        let inner = match convention.cone {
            ConeCurve::Smoothstep => None,
            ConeCurve::Squared => Some(self.cos_inner.max(self.cos_outer + convention.least_penumbra)),
            ConeCurve::Linear => Some(self.cos_inner),
        };
        inner.into_iter().chain((convention.cone == ConeCurve::Linear).then_some(self.cos_outer))
    }

    /// The share that reaches a point, whose direction to the light may be off by `turn` radians.
    #[inline(always)]
    fn toward<P: Exact>(&self, toward_light: Triple<P>, turn: P, convention: &Convention) -> Interval<P> {
        let axis = Triple::constant(self.axis, turn);
        // The cone's own cosines are rounded too.
        let error = axis.cross(toward_light).length() * turn + (COSINE_ERROR + ROUNDING) * self.axis.length();
        Interval::around(-toward_light.dot(axis), error).through(
            #[inline(always)]
            |cosine| self.share(cosine, convention),
        )
    }
}
