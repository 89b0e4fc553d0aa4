//! Exact values, each with the range that rounding may move it through.

use std::ops::{Add, Mul};

use glam::DVec3;

/// Largest relative error of one correctly rounded f32 operation, 2⁻²⁴.
pub(crate) const ROUNDING: f64 = 1.0 / 16_777_216.0;

/// An allowance round black, where a relative error is none. Shaders keep a `pow` or a division from zero by such amounts.
pub(crate) const ABSOLUTE_ERROR: f64 = 1e-7;

/// An exact RGB value, and the interval in which a correct renderer's value lies.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Estimate {
    pub(crate) value: DVec3,
    pub(crate) low: DVec3,
    pub(crate) high: DVec3,
}

impl Estimate {
    pub(crate) const ZERO: Self = Self::point(DVec3::ZERO);

    /// `value`, somewhere from `low` to `high`.
    pub fn new(value: [f64; 3], low: [f64; 3], high: [f64; 3]) -> Self {
        Self { value: value.into(), low: low.into(), high: high.into() }
    }

    /// The exact value.
    pub fn value(&self) -> [f64; 3] {
        self.value.into()
    }

    /// The least acceptable value of each channel.
    pub fn low(&self) -> [f64; 3] {
        self.low.into()
    }

    /// The greatest acceptable value of each channel.
    pub fn high(&self) -> [f64; 3] {
        self.high.into()
    }

    pub(crate) const fn point(value: DVec3) -> Self {
        Self { value, low: value, high: value }
    }

    pub(crate) fn widened(self, margin: DVec3) -> Self {
        Self { value: self.value, low: self.low - margin, high: self.high + margin }
    }

    /// Raises the top of channels where `bulge` is positive, and lowers the bottom, not past 0, where it is negative.
    pub(crate) fn bulged(self, bulge: DVec3) -> Self {
        let low = (self.low + bulge.min(DVec3::ZERO)).max(self.low.min(DVec3::ZERO));
        Self { value: self.value, low, high: self.high + bulge.max(DVec3::ZERO) }
    }

    /// Grows the interval to hold `other`'s, and keeps the value.
    pub(crate) fn include(&mut self, other: &Self) {
        self.low = self.low.min(other.low);
        self.high = self.high.max(other.high);
    }
}

impl Add for Estimate {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { value: self.value + other.value, low: self.low + other.low, high: self.high + other.high }
    }
}

/// Scales by a colour with no negative channel.
impl Mul<DVec3> for Estimate {
    type Output = Self;

    fn mul(self, scale: DVec3) -> Self {
        Self { value: self.value * scale, low: self.low * scale, high: self.high * scale }
    }
}

/// A quantity that is never negative, with its range.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Factor<T = f64> {
    pub value: T,
    pub low: T,
    pub high: T,
}

impl Factor {
    pub const ONE: Self = Self::exact(1.0);
}

impl<T: Copy> Factor<T> {
    #[inline(always)]
    pub const fn exact(value: T) -> Self {
        Self { value, low: value, high: value }
    }
}

impl<T: Add<Output = T>> Add for Factor<T> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self { value: self.value + other.value, low: self.low + other.low, high: self.high + other.high }
    }
}

impl<T: Mul<U, Output = T>, U> Mul<Factor<U>> for Factor<T> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, other: Factor<U>) -> Self {
        Self { value: self.value * other.value, low: self.low * other.low, high: self.high * other.high }
    }
}

/// How far the parabola through three evenly spaced values goes above (+) or below (−) all of them.
pub(crate) fn overshoot(start: DVec3, halfway: DVec3, end: DVec3) -> DVec3 {
    DVec3::from(std::array::from_fn(|channel| {
        let (slope, bend) =
            ((end[channel] - start[channel]) / 2.0, start[channel] + end[channel] - 2.0 * halfway[channel]);
        if slope.abs() >= bend.abs() {
            return 0.0;
        }
        let vertex = (slope / bend).abs();
        let gap = vertex.min(1.0 - vertex);
        -bend * gap * gap / 2.0
    }))
}

pub(crate) fn saturate(value: f64) -> f64 {
    value.clamp(0.0, 1.0)
}

pub(crate) fn square(value: f64) -> f64 {
    value * value
}

/// Relative error of f32 `pow`, from the accuracy that WGSL requires of `log2` and `exp2`.
pub(crate) fn pow_error(base: f64, exponent: f64) -> f64 {
    let log = libm::log2(base.max(f64::from(f32::MIN_POSITIVE))).abs();
    let log_error = 8.0 * ROUNDING + 6.0 * ROUNDING * log;
    std::f64::consts::LN_2 * exponent * log_error + 2.0 * ROUNDING * (3.0 + 2.0 * exponent * log)
}
