//! The values that a correct renderer may give for one pixel.

use std::array::from_fn;
use std::ops::{Deref, DerefMut, Range};

use forge_oracle::{Estimate, Interval};

use crate::capture::Format;

/// An RGBA interval as a file holds it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Accepted {
    pub range: Interval<[f64; 4]>,
    /// The channels that may have been too great for a float format, which then holds its ceiling or infinity.
    pub overflowed: [bool; 4],
}

impl Deref for Accepted {
    type Target = Interval<[f64; 4]>;

    fn deref(&self) -> &Self::Target {
        &self.range
    }
}

impl DerefMut for Accepted {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.range
    }
}

impl Accepted {
    pub fn new(value: [f64; 4], low: [f64; 4], high: [f64; 4]) -> Self {
        Self { range: Interval::new(value, low, high), overflowed: [false; 4] }
    }

    pub fn exact(value: [f64; 4]) -> Self {
        Self::new(value, value, value)
    }

    /// NaN is in no interval.
    pub fn holds(&self, observed: [f64; 4]) -> bool {
        (0..4).all(|channel| self.holds_channel(channel, observed[channel]))
    }

    /// Whether it holds all but channels that overflowed and are NaN, which say nothing of the shading.
    pub fn holds_what_is_left(&self, observed: [f64; 4]) -> bool {
        let is_lost = |channel: usize| self.overflowed[channel] && observed[channel].is_nan();
        (0..4).all(|channel| is_lost(channel) || self.holds_channel(channel, observed[channel]))
    }

    pub fn holds_channel(&self, channel: usize, observed: f64) -> bool {
        (self.low[channel]..=self.high[channel]).contains(&observed)
            || self.overflowed[channel] && observed == f64::INFINITY
    }

    /// How far `channel` may go from the exact value, on the side where `observed` is.
    pub fn tolerance(&self, observed: [f64; 4], channel: usize) -> f64 {
        let value = self.value[channel];
        if observed[channel] < value { value - self.low[channel] } else { self.high[channel] - value }
    }

    /// The largest share of its tolerance that a channel uses; negative if that channel is too low.
    pub fn share_used(&self, observed: [f64; 4]) -> f64 {
        let share = |channel: usize| match observed[channel] - self.value[channel] {
            0.0 => 0.0,
            f64::INFINITY if self.overflowed[channel] => 0.0,
            error if error.is_nan() => f64::INFINITY,
            error => error / self.tolerance(observed, channel),
        };
        (0..4).map(share).fold(0.0, |worst, share| if share.abs() > worst.abs() { share } else { worst })
    }

    /// The largest finite difference from the exact value.
    pub fn error(&self, observed: [f64; 4]) -> f64 {
        (0..4)
            .map(|channel| (observed[channel] - self.value[channel]).abs())
            .filter(|error| error.is_finite())
            .fold(0.0, f64::max)
    }

    /// How far outside it the farthest of `channels` is. NaN counts for nothing.
    pub(super) fn distance(&self, observed: [f64; 4], channels: Range<usize>) -> f64 {
        channels.map(|at| (self.low[at] - observed[at]).max(observed[at] - self.high[at])).fold(0.0, f64::max)
    }

    /// Grows to hold `other`, and keeps the value.
    pub fn include(&mut self, other: &Self) {
        self.range.include(other);
        self.overflowed = from_fn(|channel| self.overflowed[channel] || other.overflowed[channel]);
    }

    /// One whole unit in the last place each way, since drivers may truncate.
    pub fn stored(self, format: Format) -> Self {
        let grid = format.grid();
        let (unit, ceiling) = (|value| grid.unit(value), grid.ceiling);
        Self {
            range: Interval::new(
                self.value.map(|value| value.min(ceiling)),
                self.low.map(|low| (low - unit(low)).min(ceiling)),
                self.high.map(|high| (high + unit(high)).min(ceiling)),
            ),
            overflowed: from_fn(|channel| {
                grid.has_infinity && (self.overflowed[channel] || self.high[channel] > ceiling)
            }),
        }
    }

    /// Allows for values of this total that were held in `format` on the way.
    pub(super) fn loosened(self, held: [f64; 4], format: Format) -> Self {
        let slack = held.map(|held| held * format.grid().step);
        let low = from_fn(|at| self.low[at] - slack[at]);
        let high = from_fn(|at| self.high[at] + slack[at]);
        Self { range: Interval::new(self.value, low, high), ..self }
    }

    /// A blender may hold the premultiplied source and its alpha in the target's format, after the shader has rounded them.
    pub(super) fn under(self, source: [f64; 4], format: Format) -> Self {
        let blend = |behind: [f64; 4]| from_fn(|at| source[at] + behind[at] * (1.0 - source[3]));
        let held = from_fn(|at| source[at] + self.high[at] * source[3]);
        let blended = Self { range: self.map(blend), ..self };
        blended.loosened(held, format).loosened(from_fn(|at| 2.0 * (source[at] + self.high[at])), Format::F32)
    }

    /// Colour divided by alpha, for a file of codes from 0 to 1. Where alpha may be 0, such a file may hold any colour.
    pub(super) fn unpremultiplied(mut self) -> Self {
        let [alpha, least_alpha, most_alpha] = [self.value[3], self.low[3], self.high[3]];
        for channel in 0..3 {
            if least_alpha > 0.0 {
                self.value[channel] /= alpha;
                self.low[channel] /= most_alpha;
                self.high[channel] /= least_alpha;
            } else {
                self.low[channel] = self.low[channel].min(0.0);
                self.high[channel] = self.high[channel].max(1.0);
            }
        }
        self
    }

    /// Curves leave alpha alone.
    pub fn with_color(mut self, color: Estimate) -> Self {
        self.value[..3].copy_from_slice(&color.value());
        self.low[..3].copy_from_slice(&color.low());
        self.high[..3].copy_from_slice(&color.high());
        self
    }

    pub fn color(&self) -> Estimate {
        self.map(|[red, green, blue, _]| [red, green, blue]).into()
    }
}

#[cfg(test)]
mod tests {
    use half::f16;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    const HALF_MAX: f64 = 65504.0;

    fn stored(value: f64) -> Accepted {
        Accepted::exact([value; 4]).stored(Format::F16)
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn a_half_store_admits_both_neighbours_and_no_others(bits in 2..0x7bfd_u16, between in 0.01..0.99) {
            let half = |offset: i16| f16::from_bits(bits.wrapping_add_signed(offset)).to_f64();
            let interval = stored(half(0) + (half(1) - half(0)) * between);
            prop_assert!(interval.holds([half(0); 4]) && interval.holds([half(1); 4]));
            prop_assert!(!interval.holds([half(-2); 4]) && !interval.holds([half(2); 4]));
        }
    }

    #[test]
    fn radiance_past_the_half_ceiling_is_the_ceiling_or_infinity() {
        assert!(stored(1e6).holds([HALF_MAX; 4]) && stored(1e6).holds([f64::INFINITY; 4]));
        for wrong in [65472.0, 1e6, f64::NEG_INFINITY, f64::NAN] {
            assert!(!stored(1e6).holds([wrong; 4]));
        }
        assert!(!stored(HALF_MAX).holds([f64::INFINITY; 4]));
    }
}
