//! Carries the oracle's range through each store and curve to the domain that is judged.

use std::array::from_fn;

use forge_oracle::{Candidate, Estimate, Oracle};

use crate::capture::{Format, Store};
use crate::case::ColorDomain;

/// An exact RGBA value, and the least and greatest that a correct renderer may give for it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Interval {
    pub value: [f64; 4],
    pub low: [f64; 4],
    pub high: [f64; 4],
}

impl Interval {
    /// NaN is in no interval.
    pub fn holds(&self, observed: [f64; 4]) -> bool {
        (0..4).all(|channel| (self.low[channel]..=self.high[channel]).contains(&observed[channel]))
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

    /// Grows to hold `other`, and keeps the value.
    pub fn include(&mut self, other: &Self) {
        for channel in 0..4 {
            self.low[channel] = self.low[channel].min(other.low[channel]);
            self.high[channel] = self.high[channel].max(other.high[channel]);
        }
    }

    /// One whole unit in the last place each way, since drivers may truncate.
    pub fn stored(self, format: Format) -> Self {
        let grid = format.grid();
        let (unit, ceiling) = (|value| grid.unit(value), grid.ceiling);
        Self {
            value: self.value.map(|value| value.min(ceiling)),
            low: self.low.map(|low| (low - unit(low)).min(ceiling)),
            high: self.high.map(|high| (high + unit(high)).min(ceiling)),
        }
    }

    /// Allows for values of this total that were held in `format` on the way.
    fn loosened(self, held: [f64; 4], format: Format) -> Self {
        let slack = held.map(|held| held / format.grid().steps);
        Self { low: from_fn(|at| self.low[at] - slack[at]), high: from_fn(|at| self.high[at] + slack[at]), ..self }
    }

    /// A blender may hold the premultiplied source and its alpha in the target's format, after the shader has rounded them.
    fn under(self, source: [f64; 4], format: Format) -> Self {
        let blend = |behind: [f64; 4]| from_fn(|at| source[at] + behind[at] * (1.0 - source[3]));
        let held = from_fn(|at| source[at] + self.high[at] * source[3]);
        let blended = Self { value: blend(self.value), low: blend(self.low), high: blend(self.high) };
        blended.loosened(held, format).loosened(from_fn(|at| 2.0 * (source[at] + self.high[at])), Format::F32)
    }

    /// Curves leave alpha alone.
    pub fn with_color(mut self, color: Estimate) -> Self {
        self.value[..3].copy_from_slice(&color.value());
        self.low[..3].copy_from_slice(&color.low());
        self.high[..3].copy_from_slice(&color.high());
        self
    }

    pub fn color(&self) -> Estimate {
        let rgb = |[red, green, blue, _]: [f64; 4]| [red, green, blue];
        Estimate::new(rgb(self.value), rgb(self.low), rgb(self.high))
    }
}

/// What happens to radiance between the shader and the capture.
pub struct Chain<'a> {
    pub oracle: &'a Oracle,
    pub domain: ColorDomain,
    pub stores: &'a [Store],
    /// A capture with no alpha holds 1 there.
    pub judges_alpha: bool,
}

impl Chain<'_> {
    pub fn carry(&self, candidate: &Candidate) -> Interval {
        self.carry_from(ColorDomain::LinearHdr, candidate)
    }

    /// For a candidate whose colour is in the domain `first` already.
    pub fn carry_from(&self, first: ColorDomain, candidate: &Candidate) -> Interval {
        let [value, low, high] = if self.judges_alpha { candidate.alpha } else { [1.0; 3] }.map(|alpha| [alpha; 4]);
        let mut interval = Interval { value, low, high };
        for &domain in &self.domain.chain()[first as usize..] {
            interval = interval.with_color(match domain {
                _ if domain == first => candidate.radiance,
                ColorDomain::LinearHdr | ColorDomain::LinearLdr => self.oracle.map_tone(interval.color(), candidate),
                ColorDomain::DisplayEncoded => self.oracle.encode(interval.color()),
            });
            let mut stores = self.stores.iter().filter(|store| store.domain == domain).peekable();
            let target = stores.peek().map_or(Format::F32, |store| store.format);
            interval = match (domain, candidate.overlay) {
                (ColorDomain::LinearHdr, _) if candidate.held != [0.0; 4] => {
                    let blended = interval.loosened(candidate.held, target);
                    let clipped = candidate.clipped_in_half().filter(|_| target == Format::F16);
                    clipped.map_or(blended, |clipped| blended.with_color(clipped))
                }
                (ColorDomain::LinearLdr, Some(overlay)) => interval.stored(target).under(overlay, target),
                _ => interval,
            };
            interval = stores.fold(interval, |interval, store| interval.stored(store.format));
        }
        interval
    }

    /// The interval that a pixel is held to, and the hull of all that it may be.
    pub fn choose(&self, central: Interval, others: &[Candidate], observed: [f64; 4]) -> (Interval, Interval) {
        let (mut chosen, mut hull) = (central, central);
        for other in others.iter().map(|candidate| self.carry(candidate)) {
            hull.include(&other);
            if !central.holds(observed)
                && other.holds(observed)
                && other.share_used(observed).abs() < chosen.share_used(observed).abs()
            {
                chosen = other;
            }
        }
        (chosen, hull)
    }

    /// The exact result for a surface that is `gain` times too bright.
    pub fn with_gain(&self, candidate: &Candidate, gain: f64) -> [f64; 4] {
        let (mut brighter, radiance) = (*candidate, candidate.radiance.value().map(|channel| channel * gain));
        brighter.radiance = Estimate::new(radiance, radiance, radiance);
        self.carry(&brighter).value
    }
}

#[cfg(test)]
mod tests {
    use half::f16;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    const HALF_MAX: f64 = 65504.0;

    fn stored(value: f64) -> Interval {
        Interval { value: [value; 4], low: [value; 4], high: [value; 4] }.stored(Format::F16)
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
    fn radiance_past_the_half_ceiling_must_be_the_ceiling() {
        assert!(stored(1e6).holds([HALF_MAX; 4]));
        for wrong in [65472.0, f64::INFINITY, f64::NAN] {
            assert!(!stored(1e6).holds([wrong; 4]));
        }
    }
}
