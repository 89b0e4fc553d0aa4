//! Arithmetic on eight points at once.
//!
//! Nothing is fused or reordered, so every CPU gives the same bits. Code on lanes is always inlined, closures too,
//! since only then is it compiled for the instructions that were chosen at run time.

use std::f64::consts::LN_2;
use std::ops::{Add, Div, Mul, Sub};

use fearless_simd::f64x8;
use fearless_simd::prelude::*;
use glam::DVec3;

use crate::estimate::{Estimate, Factor};

pub(crate) const LANES: usize = 8;

/// A number for each point.
pub(crate) type Lanes<S> = f64x8<S>;

/// A vector or a colour for each point.
#[derive(Clone, Copy)]
pub(crate) struct Triple<S: Simd>(pub [Lanes<S>; 3]);

macro_rules! by_axis {
    ($($Operator:ident $operate:ident),*) => {$(
        impl<S: Simd> $Operator for Triple<S> {
            type Output = Self;

            #[inline(always)]
            fn $operate(self, Self([x, y, z]): Self) -> Self {
                Self([self.0[0].$operate(x), self.0[1].$operate(y), self.0[2].$operate(z)])
            }
        }

        impl<S: Simd> $Operator<Lanes<S>> for Triple<S> {
            type Output = Self;

            #[inline(always)]
            fn $operate(self, other: Lanes<S>) -> Self {
                self.$operate(Self([other; 3]))
            }
        }
    )*};
}
by_axis!(Add add, Sub sub, Mul mul, Div div);

impl<S: Simd> Triple<S> {
    #[inline(always)]
    pub fn splat(simd: S, value: DVec3) -> Self {
        Self([Lanes::splat(simd, value.x), Lanes::splat(simd, value.y), Lanes::splat(simd, value.z)])
    }

    #[inline(always)]
    pub fn lane(&self, lane: usize) -> DVec3 {
        DVec3::new(self.0[0][lane], self.0[1][lane], self.0[2][lane])
    }

    #[inline(always)]
    pub fn dot(self, other: Self) -> Lanes<S> {
        let Self([x, y, z]) = self * other;
        x + y + z
    }

    #[inline(always)]
    pub fn cross(self, Self([x, y, z]): Self) -> Self {
        let Self([a, b, c]) = self;
        Self([b * z - y * c, c * x - z * a, a * y - x * b])
    }

    #[inline(always)]
    pub fn length(self) -> Lanes<S> {
        self.dot(self).sqrt()
    }

    #[inline(always)]
    pub fn abs(self) -> Self {
        Self([self.0[0].abs(), self.0[1].abs(), self.0[2].abs()])
    }

    /// 1 minus each.
    #[inline(always)]
    pub fn complement(self) -> Self {
        Self([1.0 - self.0[0], 1.0 - self.0[1], 1.0 - self.0[2]])
    }
}

impl<S: Simd> Factor<Lanes<S>> {
    /// From a monotonic curve at an input, and at each end of that input's error.
    #[inline(always)]
    pub fn between(value: Lanes<S>, one: Lanes<S>, other: Lanes<S>) -> Self {
        Self { value, low: one.min(other), high: one.max(other) }
    }
}

impl<S: Simd> Factor<Triple<S>> {
    /// Grows the range to hold `other`'s, and keeps the value.
    #[inline(always)]
    pub fn include(&mut self, other: &Self) {
        for channel in 0..3 {
            self.low.0[channel] = self.low.0[channel].min(other.low.0[channel]);
            self.high.0[channel] = self.high.0[channel].max(other.high.0[channel]);
        }
    }

    #[inline(always)]
    pub fn lane(&self, lane: usize) -> Estimate {
        Estimate { value: self.value.lane(lane), low: self.low.lane(lane), high: self.high.lane(lane) }
    }
}

/// The range of a monotonic curve whose input is uncertain by an error. It is a macro so that the curve is inlined.
macro_rules! through {
    (|$at:ident| $curve:expr, $input:expr, $error:expr) => {{
        let (input, error) = ($input, $error);
        let mut ends = [input, input - error, input + error];
        for end in &mut ends {
            let $at = *end;
            *end = $curve;
        }
        Factor::between(ends[0], ends[1], ends[2])
    }};
}
pub(super) use through;

#[inline(always)]
pub(super) fn saturate<S: Simd>(value: Lanes<S>) -> Lanes<S> {
    value.max(0.0).min(1.0)
}

/// Within 1e-13 of the value, for powers from −13 to 0: the series of a 32nd of the power, squared five times.
#[inline(always)]
pub(super) fn exp2<S: Simd>(power: Lanes<S>) -> Lanes<S> {
    let (small, mut sum) = (power * (LN_2 / 32.0), Lanes::splat(power.simd, 1.0));
    for term in (1..12).rev() {
        sum = 1.0 + sum * (small * (1.0 / f64::from(term)));
    }
    for _ in 0..5 {
        sum *= sum;
    }
    sum
}

/// For what has no vector form.
#[inline(always)]
pub(super) fn each<S: Simd>(lanes: Lanes<S>, function: impl Fn(f64) -> f64) -> Lanes<S> {
    Lanes::load_array(lanes.simd, lanes.to_array().map(function))
}
