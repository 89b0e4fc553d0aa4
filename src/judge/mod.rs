//! Decides whether every pixel of a capture is one that a correct renderer may draw.

mod figures;
mod interval;
mod preview;
mod reference;
mod tally;
#[cfg(test)]
mod tests;

use std::cell::RefCell;

use forge_oracle::{COARSEST_SUBPIXEL_STEP, Candidate, Convention, Oracle};
use rayon::prelude::*;

use crate::capture::{Capture, Store};
use crate::case::Case;
pub use figures::{Diagnosis, Figures, Pixel};
pub use interval::{Chain, Interval};
pub use preview::Previews;
use reference::Reference;
use tally::Tally;

/// Raise this whenever the same capture could get other figures.
pub const JUDGE_VERSION: u32 = 1;

/// A case that would pass everywhere with this much gain error proves nothing.
const GROSS_ERROR: f64 = 0.05;

#[must_use]
pub struct Judgement {
    pub figures: Figures,
    /// Present exactly when the capture is wrong.
    pub diagnosis: Option<Diagnosis>,
    /// Whether some pixel shows the subject, and would show a gross error in it.
    pub is_sensitive: bool,
    pub previews: Previews,
}

/// The oracle of a case. Cases are checked as they are read, so this cannot fail.
pub fn oracle(case: &Case, convention: Convention) -> Oracle {
    Oracle::new(&case.scene, convention).expect("a loaded case has a valid scene")
}

/// The step, in pixels, of a rasteriser that declares so many bits of sub-pixel precision.
pub fn subpixel_step(bits: Option<u32>) -> f64 {
    bits.map_or(COARSEST_SUBPIXEL_STEP, |bits| 1.0 / f64::from(1 << bits.clamp(4, 16)))
}

/// Judges any number of captures of one case.
pub struct Judge<'a> {
    pub case: &'a Case,
    reference: RefCell<Option<Reference>>,
}

impl<'a> Judge<'a> {
    pub fn new(case: &'a Case) -> Self {
        Self { case, reference: RefCell::new(None) }
    }

    /// `capture` has the size of the case, and passed through `stores`.
    pub fn judge(
        &self,
        convention: Convention,
        capture: &Capture,
        stores: &[Store],
        subpixel_bits: Option<u32>,
    ) -> Judgement {
        let step = subpixel_step(subpixel_bits);
        let kept = self.reference.take().filter(|reference| reference.made_for == (convention, step));
        let reference = kept.unwrap_or_else(|| Reference::new(self.case, convention, step));
        let mut chain = Chain::new(self.case, convention, stores);
        chain.judges_alpha = capture.has_alpha;
        let judgement = judge(self.case, &reference, &chain, capture);
        self.reference.replace(Some(reference));
        judgement
    }
}

fn judge(case: &Case, reference: &Reference, chain: &Chain, capture: &Capture) -> Judgement {
    assert_eq!(capture.pixels.len(), case.pixel_count(), "every pixel must be judged");
    let background = chain.carry(&reference.oracle.background());
    let mut previews = Previews::new(case);

    let rows = capture.pixels.par_chunks(capture.width as usize).zip(previews.rows()).enumerate();
    let tallies: Vec<Tally> = rows
        .map(|(y, (pixels, mut preview))| {
            let mut row = Row { chain, background, last: None, tally: Tally::new(case.color_domain) };
            reference.scan(y as u32, |x, candidates| {
                let observed = pixels[x as usize].map(f64::from);
                let interval = row.judge_pixel([x, y as u32], candidates, observed);
                preview.paint(x as usize, &interval, observed);
            });
            row.tally
        })
        .collect();
    // In row order, so that sums round the same on any number of threads.
    let tally = tallies.into_iter().reduce(Tally::merge).expect("an image has a row");
    Judgement {
        figures: tally.figures(),
        diagnosis: tally.diagnosis(&case.budget),
        is_sensitive: tally.is_sensitive,
        previews,
    }
}

struct Row<'a> {
    chain: &'a Chain<'a>,
    background: Interval,
    /// Flat colour repeats along a row, and carrying it through a tone curve is costly.
    last: Option<(Candidate, Interval)>,
    tally: Tally,
}

impl Row<'_> {
    /// Returns the interval that the pixel was held to.
    fn judge_pixel(&mut self, place: [u32; 2], candidates: &[Candidate], observed: [f64; 4]) -> Interval {
        let central = match self.last {
            Some((last, interval)) if last == candidates[0] => interval,
            _ => self.chain.carry(&candidates[0]),
        };
        self.last = Some((candidates[0], central));

        let (mut chosen, mut hull) = (central, central);
        let is_central = central.holds(observed);
        for candidate in &candidates[1..] {
            let other = self.chain.carry(candidate);
            hull.include(&other);
            if !is_central
                && other.holds(observed)
                && other.share_used(observed).abs() < chosen.share_used(observed).abs()
            {
                chosen = other;
            }
        }
        self.tally.count(place, &chosen, observed, candidates[0].object.is_some());
        if candidates.iter().all(|candidate| candidate.object.is_some()) {
            self.tally.measure_sensitivity(&hull);
            self.tally.is_sensitive = self.tally.is_sensitive || self.shows_gross_error(&candidates[0], &hull);
        }
        chosen
    }

    fn shows_gross_error(&self, subject: &Candidate, hull: &Interval) -> bool {
        let fails = |gain: f64| !hull.holds(self.chain.with_gain(subject, gain));
        !hull.holds(self.background.value) && (fails(1.0 + GROSS_ERROR) || fails(1.0 - GROSS_ERROR))
    }
}
