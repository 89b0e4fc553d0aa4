//! Carries the oracle's range through each store and curve to the domain that is judged.

use forge_case::case::ColorDomain;
use forge_oracle::{Candidate, Estimate, Oracle};

use super::{Accepted, Channels};
use crate::capture::{Format, Store};

/// What happens to radiance between the shader and the capture.
#[derive(Clone, Copy)]
pub struct Chain<'a> {
    pub oracle: &'a Oracle,
    pub domain: ColorDomain,
    pub stores: &'a [Store],
    pub channels: Channels,
}

impl Chain<'_> {
    pub fn carry(&self, candidate: &Candidate) -> Accepted {
        self.carry_from(ColorDomain::LinearHdr, candidate)
    }

    /// For a candidate whose colour is in the domain `first` already.
    pub fn carry_from(&self, first: ColorDomain, candidate: &Candidate) -> Accepted {
        self.carry_with(first, candidate, Accepted::color)
    }

    /// What the capture would hold for a surface that is `gain` times too bright.
    pub fn with_gain(&self, candidate: &Candidate, gain: f64) -> [f64; 4] {
        let exact = |color: [f64; 3]| Estimate::new(color, color, color);
        let mut brighter = *candidate;
        brighter.radiance = exact(candidate.radiance.value().map(|channel| channel * gain));
        let value =
            self.carry_with(ColorDomain::LinearHdr, &brighter, |interval| exact(interval.color().value())).value;
        let grid = self.stores.last().map_or(Format::F32, |store| store.format).grid();
        value.map(|value| grid.nearest(value))
    }

    /// `input` gives what each curve is applied to. A range is several times the work of a value.
    fn carry_with(&self, first: ColorDomain, candidate: &Candidate, input: impl Fn(&Accepted) -> Estimate) -> Accepted {
        // A capture with no alpha holds 1 there.
        let alpha = if self.channels == Channels::Rgb { [1.0; 3] } else { candidate.alpha };
        let is_translucent = alpha[1] < 1.0;
        let mut interval = Accepted::new([alpha[0]; 4], [alpha[1]; 4], [alpha[2]; 4]);
        for &domain in &self.domain.chain()[first as usize..] {
            match domain {
                _ if domain == first => interval = interval.with_color(candidate.radiance),
                ColorDomain::DisplayEncoded => {
                    if self.channels == Channels::RgbaStraightLinear && is_translucent {
                        interval = interval.unpremultiplied();
                    }
                    interval = interval.with_color(self.oracle.encode(input(&interval)));
                }
                _ => {
                    interval = interval.with_color(self.oracle.map_tone(input(&interval), candidate));
                    // A curve may mix its channels.
                    let is_overflowed = interval.overflowed.contains(&true);
                    interval.overflowed[..3].fill(is_overflowed);
                }
            }
            interval = self.blend_and_store(domain, interval, candidate);
        }
        match self.stores.last() {
            // Writers divide codes that they have already rounded.
            Some(file) if self.channels == Channels::RgbaStraight && is_translucent => {
                interval.unpremultiplied().stored(file.format)
            }
            _ => interval,
        }
    }

    fn blend_and_store(&self, domain: ColorDomain, mut interval: Accepted, candidate: &Candidate) -> Accepted {
        let mut stores = self.stores.iter().filter(|store| store.domain == domain).peekable();
        let target = stores.peek().map_or(Format::F32, |store| store.format);
        match (domain, candidate.overlay) {
            (ColorDomain::LinearHdr, _) if candidate.held != [0.0; 4] => {
                interval = interval.loosened(candidate.held, target);
                if let Some(clipped) = candidate.clipped_in_half().filter(|_| target == Format::F16) {
                    interval = interval.with_color(clipped);
                    // What overflowed behind a layer may have been infinite, which no layer dims.
                    interval.overflowed[..3].fill(true);
                }
            }
            (ColorDomain::LinearLdr, Some(overlay)) => interval = interval.stored(target).under(overlay, target),
            _ => {}
        }
        stores.fold(interval, |interval, store| interval.stored(store.format))
    }
}
