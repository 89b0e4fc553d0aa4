//! How a light fades with distance, and towards the edge of its cone.

use crate::convention::{ConeCurve, Convention, Falloff, RangeWindow};
use crate::number::{Exact, Interval, Real};
use crate::rounding::pow_error;
use crate::scene::INVERSE_SQUARE;

/// How one light fades with distance.
#[derive(Clone, Copy)]
pub(crate) struct Fading {
    /// The power of distance that divides it.
    pub decay: f64,
    /// Metres at which it is gone.
    pub range: Option<f64>,
}

impl Fading {
    /// The distances at which its slope jumps, in metres.
    pub fn creases(self, convention: &Convention) -> impl Iterator<Item = f64> {
        let is_clamped = convention.falloff == Falloff::InversePower && self.decay > 0.0;
        let clamp = is_clamped.then(|| match self.decay {
            INVERSE_SQUARE => convention.near_clamp,
            decay => libm::pow(convention.near_clamp, 2.0 / decay),
        });
        clamp.into_iter().chain(self.range.filter(|_| convention.range_window == RangeWindow::Unsquared))
    }
}

/// The share that is left at `distance` metres.
#[inline(always)]
fn falloff<T: Real>(distance: T, decay: f64, convention: &Convention) -> T {
    let spread = if decay == INVERSE_SQUARE {
        distance.square()
    } else {
        distance.pow(decay).widened_by_share(pow_error(distance.value(), decay))
    };
    match convention.falloff {
        Falloff::InversePower => spread.at_least(convention.near_clamp * convention.near_clamp).recip(),
        Falloff::PlusOne => (spread + 1.0).recip(),
    }
}

/// The share that is left at `fraction` of a light's range (Lagarde and de Rousiers 2014, eq. 26).
#[inline(always)]
fn window<T: Real>(fraction: T, form: RangeWindow) -> T {
    let window = fraction.square().square().one_minus().saturate();
    match form {
        RangeWindow::Squared => window.square(),
        RangeWindow::Unsquared => window,
        RangeWindow::None => window.constant(1.0),
    }
}

/// The share that is left at `cosine` from a spot's axis. Equal angles give a hard edge.
#[inline(always)]
pub(super) fn cone<T: Real>(cosine: T, cos_inner: f64, cos_outer: f64, convention: &Convention) -> T {
    let curve = convention.cone;
    let least_penumbra = if curve == ConeCurve::Squared { convention.least_penumbra } else { f64::MIN_POSITIVE };
    let t = ((cosine - cos_outer) / (cos_inner - cos_outer).max(least_penumbra)).saturate();
    match curve {
        ConeCurve::Smoothstep => t.square() * (t * -2.0 + 3.0),
        ConeCurve::Squared => t.square(),
        ConeCurve::Linear => t,
    }
}

/// The two factors by which a light fades with distance.
#[derive(Clone, Copy)]
pub(crate) struct Attenuation<T> {
    pub falloff: Interval<T>,
    pub window: Interval<T>,
}

impl<T: Exact> Attenuation<T> {
    #[inline(always)]
    pub fn at(distance: Interval<T>, fading: Fading, convention: &Convention) -> Self {
        let window = match fading.range {
            Some(range) => window(distance / range, convention.range_window),
            None => distance.constant(1.0),
        };
        Self { falloff: falloff(distance, fading.decay, convention), window }
    }
}

impl Convention {
    /// The falloff of a light whose decay is 2, at `distance` metres.
    pub fn distance_falloff(&self, distance: f64) -> f64 {
        falloff(distance, INVERSE_SQUARE, self)
    }

    /// The share of a light that is left at `fraction` of its range (Lagarde and de Rousiers 2014, eq. 26).
    pub fn window(&self, fraction: f64) -> f64 {
        window(fraction, self.range_window)
    }
}
