//! The number types that a formula runs on: `f64`, vector lanes, and an [`Interval`] of either.
//!
//! Nothing is fused or reordered, so every CPU and every type gives the same bits. Code that may run on lanes is always
//! inlined, closures too, since only then is it compiled for the instructions that were chosen at run time.

mod interval;
mod lanes;
mod scalar;
#[cfg(test)]
mod tests;
mod triple;

use std::f64::consts::LN_2;
use std::ops::{Add, Div, Mul, Neg, Sub};

pub use interval::Interval;
pub(crate) use interval::overshoot;
pub(crate) use lanes::{LaneWork, on_lanes, on_wide_lanes, one_by_one};
pub(crate) use triple::{Color, Rgb, Triple};

/// A number in a formula. A constant goes on the right of an operator, and a divisor must be kept from zero.
pub trait Real:
    Copy
    + Neg<Output = Self>
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Add<f64, Output = Self>
    + Sub<f64, Output = Self>
    + Mul<f64, Output = Self>
    + Div<f64, Output = Self>
{
    /// The same number with no range round it.
    type Exact: Exact;

    /// Its exact value.
    fn value(self) -> Self::Exact;

    /// `value` in this type. It takes `self` because lanes carry the proof that the CPU has their instructions.
    fn constant(self, value: f64) -> Self;

    /// `value`, with no range round it.
    fn exactly(value: Self::Exact) -> Self;

    /// The product with a number that has no range.
    fn scaled(self, factor: Self::Exact) -> Self;

    /// The lesser.
    fn min(self, other: Self) -> Self;

    /// The greater.
    fn max(self, other: Self) -> Self;

    /// Without its sign.
    fn abs(self) -> Self;

    /// The square root.
    fn sqrt(self) -> Self;

    /// Applies a function that never falls, and has no vector form.
    fn rising(self, function: impl Fn(f64) -> f64) -> Self;

    /// `below` where it is at most `knot`, and `above` elsewhere.
    fn piecewise(self, knot: f64, below: impl Fn() -> Self, above: impl Fn() -> Self) -> Self;

    /// Says that f32 may be off here by `error`. Only an interval changes.
    #[inline(always)]
    fn widened(self, _error: Self::Exact) -> Self {
        self
    }

    /// Says that f32 may be off here by `share` of the result. Only an interval changes.
    #[inline(always)]
    fn widened_by_share(self, _share: Self::Exact) -> Self {
        self
    }

    /// `max(x, floor)`.
    #[inline(always)]
    fn at_least(self, floor: f64) -> Self {
        self.max(self.constant(floor))
    }

    /// `min(x, ceiling)`.
    #[inline(always)]
    fn at_most(self, ceiling: f64) -> Self {
        self.min(self.constant(ceiling))
    }

    /// Clamped to 0..1.
    #[inline(always)]
    fn saturate(self) -> Self {
        self.at_least(0.0).at_most(1.0)
    }

    /// 1 − x.
    #[inline(always)]
    fn one_minus(self) -> Self {
        self.constant(1.0) - self
    }

    /// 1 / x.
    #[inline(always)]
    fn recip(self) -> Self {
        self.constant(1.0) / self
    }

    /// x².
    #[inline(always)]
    fn square(self) -> Self {
        self * self
    }

    /// `max(x, 0)`, to a power above 0.
    #[inline(always)]
    fn pow(self, exponent: f64) -> Self {
        self.at_least(0.0).rising(|base| libm::pow(base, exponent))
    }

    /// 2ˣ within 1e-13, for x from −13 to 0: the series of a 32nd of the power, squared five times.
    #[inline(always)]
    fn small_exp2(self) -> Self {
        let small = self * (LN_2 / 32.0);
        let mut sum = self.constant(1.0);
        for term in (1..12).rev() {
            sum = sum * (small * (1.0 / f64::from(term))) + 1.0;
        }
        sum.square().square().square().square().square()
    }
}

/// A number with no range round it, which can be the end of an [`Interval`].
pub trait Exact: Real<Exact = Self> {
    /// `then` where it is at most `limit`, and `otherwise` elsewhere.
    fn select_at_most(self, limit: Self, then: Self, otherwise: Self) -> Self;

    /// Whether it is below `limit` anywhere.
    fn any_below(self, limit: Self) -> bool;
}

/// A number for each of the points that are shaded together: `f64` for one, or lanes for several.
pub(crate) trait PerPoint: Exact {
    const COUNT: usize;

    fn get(self, point: usize) -> f64;
    fn set(&mut self, point: usize, value: f64);
    fn least(self) -> f64;
    fn greatest(self) -> f64;
    fn floor(self) -> Self;
}
