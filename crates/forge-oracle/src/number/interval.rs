//! Exact values, each with the range that rounding may move it through.
//!
//! The ends are not rounded outwards, since f64's error is 2²⁹ times less than the f32 error that they allow for.

use std::array::from_fn;
use std::ops::{Add, Div, Mul, Neg, Sub};

use glam::DVec3;

use super::{Exact, PerPoint, Real};

/// An exact value, and the least and greatest that a correct renderer may give for it.
///
/// ```
/// use forge_oracle::Interval;
///
/// let mut grey = Interval::exact([0.5; 3]);
/// grey.include(&Interval::new([0.6; 3], [0.55; 3], [0.65; 3]));
/// assert_eq!(grey.map(|[red, ..]| red), Interval::new(0.5, 0.5, 0.65));
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Interval<T = f64> {
    /// What exact arithmetic gives.
    pub value: T,
    /// The least acceptable value.
    pub low: T,
    /// The greatest acceptable value.
    pub high: T,
}

impl<T: Copy> Interval<T> {
    /// `value`, somewhere from `low` to `high`.
    #[inline(always)]
    pub const fn new(value: T, low: T, high: T) -> Self {
        Self { value, low, high }
    }

    /// `value`, with no range round it.
    #[inline(always)]
    pub const fn exact(value: T) -> Self {
        Self::new(value, value, value)
    }

    /// Applies `function` to the value and to each end. It must keep their order.
    #[inline(always)]
    pub fn map<U: Copy>(self, function: impl Fn(T) -> U) -> Interval<U> {
        Interval::new(function(self.value), function(self.low), function(self.high))
    }

    /// As [`Self::map`], for a function that rises with both of its arguments.
    #[inline(always)]
    pub(crate) fn zip<U: Copy, V: Copy>(self, other: Interval<U>, function: impl Fn(T, U) -> V) -> Interval<V> {
        Interval::new(function(self.value, other.value), function(self.low, other.low), function(self.high, other.high))
    }
}

impl<const CHANNELS: usize> Interval<[f64; CHANNELS]> {
    /// Grows to hold `other`, and keeps the value.
    pub fn include(&mut self, other: &Self) {
        self.low = from_fn(|channel| self.low[channel].min(other.low[channel]));
        self.high = from_fn(|channel| self.high[channel].max(other.high[channel]));
    }
}

impl<T: Exact> Interval<T> {
    #[inline(always)]
    pub(crate) fn around(value: T, error: T) -> Self {
        Self::exact(value).widened(error)
    }

    /// The hull of two values, with their mean as its own.
    #[inline(always)]
    pub(crate) fn between(one: T, other: T) -> Self {
        Self::new((one + other) * 0.5, one.min(other), one.max(other))
    }

    /// Grows to hold `other`, and keeps the value.
    #[inline(always)]
    pub(crate) fn include(&mut self, other: &Self) {
        self.low = self.low.min(other.low);
        self.high = self.high.max(other.high);
    }

    /// The range of a curve that only rises or only falls. It is tight, however often the formula names its argument.
    #[inline(always)]
    pub(crate) fn through(self, curve: impl Fn(T) -> T) -> Self {
        let Self { value, low: one, high: other } = self.map(curve);
        Self::new(value, one.min(other), one.max(other))
    }

    /// The range of a function that falls as any of its three arguments grows.
    #[inline(always)]
    pub(crate) fn falling_in_all(self, second: Self, third: Self, function: impl Fn(T, T, T) -> T) -> Self {
        Self {
            value: function(self.value, second.value, third.value),
            low: function(self.high, second.high, third.high),
            high: function(self.low, second.low, third.low),
        }
    }

    /// The product of two quantities that are never negative, in a third of the work of `*`.
    #[inline(always)]
    pub(crate) fn times(self, other: Self) -> Self {
        Self::new(self.value * other.value, self.low * other.low, self.high * other.high)
    }

    /// Raises the top where `bulge` is positive, and lowers the bottom, not past 0, where it is negative.
    pub(crate) fn bulged(self, bulge: T) -> Self {
        let low = (self.low + bulge.at_most(0.0)).max(self.low.at_most(0.0));
        Self::new(self.value, low, self.high + bulge.at_least(0.0))
    }

    #[inline(always)]
    fn of_corners(value: T, [a, b, c, d]: [T; 4]) -> Self {
        Self::new(value, a.min(b).min(c.min(d)), a.max(b).max(c.max(d)))
    }

    /// Swaps the ends if they were scaled by a negative `factor`.
    #[inline(always)]
    fn ordered_after(self, factor: f64) -> Self {
        if factor < 0.0 { Self::new(self.value, self.high, self.low) } else { self }
    }

    #[inline(always)]
    pub(crate) fn get(&self, point: usize) -> Interval
    where
        T: PerPoint,
    {
        Interval::new(self.value.get(point), self.low.get(point), self.high.get(point))
    }

    #[inline(always)]
    pub(crate) fn set(&mut self, point: usize, to: Interval)
    where
        T: PerPoint,
    {
        self.value.set(point, to.value);
        self.low.set(point, to.low);
        self.high.set(point, to.high);
    }
}

/// Implements an operator by one expression in its two operands.
macro_rules! operator {
    ($Operator:ident<$Other:ty>, $operate:ident($a:ident, $b:ident) = $result:expr) => {
        impl<T: Exact> $Operator<$Other> for Interval<T> {
            type Output = Self;

            #[inline(always)]
            fn $operate(self, $b: $Other) -> Self {
                let $a = self;
                $result
            }
        }
    };
}
operator!(Add<Self>, add(a, b) = Self::new(a.value + b.value, a.low + b.low, a.high + b.high));
operator!(Sub<Self>, sub(a, b) = Self::new(a.value - b.value, a.low - b.high, a.high - b.low));
operator!(
    Mul<Self>,
    mul(a, b) = Self::of_corners(a.value * b.value, [a.low * b.low, a.low * b.high, a.high * b.low, a.high * b.high])
);
operator!(
    Div<Self>,
    div(a, b) = Self::of_corners(a.value / b.value, [a.low / b.low, a.low / b.high, a.high / b.low, a.high / b.high])
);
operator!(Add<f64>, add(a, b) = Self::new(a.value + b, a.low + b, a.high + b));
operator!(Sub<f64>, sub(a, b) = Self::new(a.value - b, a.low - b, a.high - b));
operator!(Mul<f64>, mul(a, b) = Self::new(a.value * b, a.low * b, a.high * b).ordered_after(b));
operator!(Div<f64>, div(a, b) = Self::new(a.value / b, a.low / b, a.high / b).ordered_after(b));

impl<T: Exact> Neg for Interval<T> {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        Self::new(-self.value, -self.high, -self.low)
    }
}

impl<T: Exact> Real for Interval<T> {
    type Exact = T;

    #[inline(always)]
    fn value(self) -> T {
        self.value
    }

    #[inline(always)]
    fn constant(self, value: f64) -> Self {
        Self::exact(self.value.constant(value))
    }

    #[inline(always)]
    fn exactly(value: T) -> Self {
        Self::exact(value)
    }

    #[inline(always)]
    fn scaled(self, factor: T) -> Self {
        let (zero, one, other) = (factor.constant(0.0), self.low * factor, self.high * factor);
        Self::new(self.value * factor, zero.select_at_most(factor, one, other), zero.select_at_most(factor, other, one))
    }

    #[inline(always)]
    fn min(self, other: Self) -> Self {
        Self::new(self.value.min(other.value), self.low.min(other.low), self.high.min(other.high))
    }

    #[inline(always)]
    fn max(self, other: Self) -> Self {
        Self::new(self.value.max(other.value), self.low.max(other.low), self.high.max(other.high))
    }

    #[inline(always)]
    fn abs(self) -> Self {
        Self::new(self.value.abs(), self.low.max(-self.high).at_least(0.0), self.high.max(-self.low))
    }

    #[inline(always)]
    fn sqrt(self) -> Self {
        Self::new(self.value.sqrt(), self.low.at_least(0.0).sqrt(), self.high.sqrt())
    }

    #[inline(always)]
    fn square(self) -> Self {
        self.abs().times(self.abs())
    }

    #[inline(always)]
    fn rising(self, function: impl Fn(f64) -> f64) -> Self {
        let value = self.value.rising(&function);
        // Such functions are slow, and their argument is often exact.
        if self.low.any_below(self.high) {
            Self::new(value, self.low.rising(&function), self.high.rising(&function))
        } else {
            Self::exact(value)
        }
    }

    /// Across the knot, it holds both pieces.
    #[inline(always)]
    fn piecewise(self, knot: f64, below: impl Fn() -> Self, above: impl Fn() -> Self) -> Self {
        let knot = self.value.constant(knot);
        let below = below();
        if !knot.any_below(self.high) {
            return below;
        }
        let above = above();
        let mut both = below;
        both.include(&above);
        // All of it is below the knot if its top is, and above unless its bottom is below.
        let low = self.high.select_at_most(knot, below.low, self.low.select_at_most(knot, both.low, above.low));
        let high = self.high.select_at_most(knot, below.high, self.low.select_at_most(knot, both.high, above.high));
        Self::new(self.value.select_at_most(knot, below.value, above.value), low, high)
    }

    #[inline(always)]
    fn widened(self, error: T) -> Self {
        Self::new(self.value, self.low - error, self.high + error)
    }

    #[inline(always)]
    fn widened_by_share(self, share: T) -> Self {
        Self::new(self.value, self.low - self.low.abs() * share, self.high + self.high.abs() * share)
    }
}

/// How far the parabola through three evenly spaced values goes above (+) or below (−) all of them.
pub(crate) fn overshoot(start: DVec3, halfway: DVec3, end: DVec3) -> DVec3 {
    DVec3::from(from_fn(|channel| {
        let slope = (end[channel] - start[channel]) / 2.0;
        let bend = start[channel] + end[channel] - 2.0 * halfway[channel];
        if slope.abs() >= bend.abs() {
            return 0.0;
        }
        let vertex = (slope / bend).abs();
        let gap = vertex.min(1.0 - vertex);
        -bend * gap * gap / 2.0
    }))
}
