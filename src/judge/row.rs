//! Holds the pixels of one row to their intervals.

use std::ops::Range;

use forge_oracle::Candidate;

use super::preview::PreviewRow;
use super::tally::Tally;
use super::{Chain, Interval};

/// A case that would pass everywhere with this much gain error proves nothing.
pub(super) const GROSS_ERROR: f64 = 0.05;

pub(super) struct RowJudge<'a, 'p> {
    pub chain: &'a Chain<'a>,
    pub y: u32,
    pub pixels: &'a [[f32; 4]],
    pub tally: &'a mut Tally,
    failed: &'a mut [bool],
    preview: &'a mut PreviewRow<'p>,
    /// Flat colour repeats along a row, and carrying it through a tone curve is costly.
    last: Option<(Candidate, Interval)>,
}

impl<'a, 'p> RowJudge<'a, 'p> {
    pub fn new(
        chain: &'a Chain<'a>,
        y: u32,
        pixels: &'a [[f32; 4]],
        tally: &'a mut Tally,
        failed: &'a mut [bool],
        preview: &'a mut PreviewRow<'p>,
    ) -> Self {
        Self { chain, y, pixels, tally, failed, preview, last: None }
    }

    pub fn observed(&self, x: u32) -> [f64; 4] {
        self.pixels[x as usize].map(f64::from)
    }

    pub fn has_failed(&self, x: u32) -> bool {
        self.failed[x as usize]
    }

    /// Returns the interval that the pixel was held to.
    pub fn exactly(&mut self, x: u32, candidates: &[Candidate]) -> Interval {
        let central = match self.last {
            Some((last, interval)) if last == candidates[0] => interval,
            _ => self.chain.carry(&candidates[0]),
        };
        self.last = Some((candidates[0], central));
        let observed = self.observed(x);
        let (chosen, hull) = self.chain.choose(central, &candidates[1..], observed);

        let share = chosen.share_used(observed);
        self.tally.count([x, self.y], &chosen, (observed, share), candidates[0].is_subject);
        if candidates.iter().all(|candidate| candidate.is_subject) {
            self.tally.measure_sensitivity(&hull);
            self.tally.is_sensitive = self.tally.is_sensitive || self.shows_gross_error(&candidates[0], &hull);
        }
        if candidates[0].is_subject {
            self.tally.measure_looseness(&central);
        }
        if self.preview.samples([x, self.y]) {
            self.preview.paint(x, &chosen, (observed, share));
        }
        if !chosen.holds(observed) {
            self.fail(x, &chosen);
        }
        chosen
    }

    pub fn fail(&mut self, x: u32, interval: &Interval) {
        let observed = self.observed(x);
        self.failed[x as usize] = true;
        self.tally.count_failure([x, self.y], interval, observed);
        self.preview.mark(x, interval, observed);
    }

    pub fn paint_samples(&mut self, columns: Range<u32>, interval: impl Fn(u32) -> Interval) {
        for x in self.preview.sampled(columns, self.y) {
            let (interval, observed) = (interval(x), self.observed(x));
            self.preview.paint(x, &interval, (observed, interval.share_used(observed)));
        }
    }

    fn shows_gross_error(&self, subject: &Candidate, hull: &Interval) -> bool {
        let fails = |gain: f64| !hull.holds(self.chain.with_gain(subject, gain));
        (fails(1.0 + GROSS_ERROR) || fails(1.0 - GROSS_ERROR))
            && !hull.holds(self.chain.carry(&self.chain.oracle.background()).value)
    }
}
