//! Four or eight points at once, in the CPU's vector registers.

use fearless_simd::prelude::*;
use fearless_simd::{Level, f64x4, f64x8};

use super::{Exact, PerPoint, Real};

/// Work that can be done on any number of points at a time.
pub(crate) trait LaneWork {
    /// `zero` gives the number type. It must be inlined.
    fn run<P: PerPoint>(&mut self, zero: P);
}

/// On an x86 CPU without AVX2, points go one by one. Lanes gain little there, and would double the time to compile.
pub(crate) fn on_lanes(instructions: Level, work: &mut impl LaneWork) {
    match instructions {
        #[cfg(target_arch = "x86_64")]
        Level::Avx512(simd) => vectorized(simd, f64x8::splat(simd, 0.0), work),
        #[cfg(target_arch = "x86_64")]
        Level::Avx2(simd) => vectorized(simd, f64x4::splat(simd, 0.0), work),
        #[cfg(target_arch = "aarch64")]
        Level::Neon(simd) => vectorized(simd, f64x4::splat(simd, 0.0), work),
        _ => one_by_one(work),
    }
}

/// For work with so few numbers in hand that AVX2 has room for two vectors, each of which hides the other's waits.
pub(crate) fn on_wide_lanes(instructions: Level, work: &mut impl LaneWork) {
    match instructions {
        #[cfg(target_arch = "x86_64")]
        Level::Avx512(simd) => vectorized(simd, f64x8::splat(simd, 0.0), work),
        #[cfg(target_arch = "x86_64")]
        Level::Avx2(simd) => vectorized(simd, f64x8::splat(simd, 0.0), work),
        #[cfg(target_arch = "aarch64")]
        Level::Neon(simd) => vectorized(simd, f64x4::splat(simd, 0.0), work),
        _ => one_by_one(work),
    }
}

#[inline(never)]
pub(crate) fn one_by_one(work: &mut impl LaneWork) {
    work.run(0.0);
}

#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
fn vectorized(simd: impl Simd, zero: impl PerPoint, work: &mut impl LaneWork) {
    simd.vectorize(
        #[inline(always)]
        || work.run(zero),
    );
}

macro_rules! by_lane {
    ($($Lanes:ident $count:literal),*) => {$(
        impl<S: Simd> Real for $Lanes<S> {
            type Exact = Self;

            #[inline(always)]
            fn value(self) -> Self {
                self
            }

            #[inline(always)]
            fn constant(self, value: f64) -> Self {
                Self::splat(self.simd, value)
            }

            #[inline(always)]
            fn exactly(value: Self) -> Self {
                value
            }

            #[inline(always)]
            fn scaled(self, factor: Self) -> Self {
                self * factor
            }

            #[inline(always)]
            fn min(self, other: Self) -> Self {
                SimdBase::min(self, other)
            }

            #[inline(always)]
            fn max(self, other: Self) -> Self {
                SimdBase::max(self, other)
            }

            #[inline(always)]
            fn abs(self) -> Self {
                SimdBase::abs(self)
            }

            #[inline(always)]
            fn sqrt(self) -> Self {
                SimdFloat::sqrt(self)
            }

            #[inline(always)]
            fn rising(self, function: impl Fn(f64) -> f64) -> Self {
                Self::load_array(self.simd, self.to_array().map(function))
            }

            #[inline(always)]
            fn piecewise(self, knot: f64, below: impl Fn() -> Self, above: impl Fn() -> Self) -> Self {
                self.simd_le(knot).select(below(), above())
            }
        }

        impl<S: Simd> Exact for $Lanes<S> {
            #[inline(always)]
            fn select_at_most(self, limit: Self, then: Self, otherwise: Self) -> Self {
                self.simd_le(limit).select(then, otherwise)
            }

            #[inline(always)]
            fn any_below(self, limit: Self) -> bool {
                self.simd_lt(limit).any_true()
            }
        }

        impl<S: Simd> PerPoint for $Lanes<S> {
            const COUNT: usize = $count;

            #[inline(always)]
            fn get(self, point: usize) -> f64 {
                self[point]
            }

            #[inline(always)]
            fn set(&mut self, point: usize, value: f64) {
                self[point] = value;
            }

            #[inline(always)]
            fn least(self) -> f64 {
                self.reduce_min()
            }

            #[inline(always)]
            fn greatest(self) -> f64 {
                self.reduce_max()
            }

            #[inline(always)]
            fn floor(self) -> Self {
                SimdFloat::floor(self)
            }
        }
    )*};
}
by_lane!(f64x4 4, f64x8 8);
