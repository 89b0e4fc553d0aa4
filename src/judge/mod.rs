//! Decides whether every pixel of a capture is one that a correct renderer may draw.

mod diagnosis;
mod figures;
mod interval;
mod plate;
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
use diagnosis::Failure;
pub use figures::{Cause, Diagnosis, Figures, Mismatch, Pixel};
pub use interval::{Chain, Interval};
pub use plate::Plate;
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
    /// For each pixel.
    failed: Vec<bool>,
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

    /// `capture` has the size of the case, and passed through `stores`. A failure's causes are left empty.
    pub fn judge(
        &self,
        convention: Convention,
        capture: &Capture,
        stores: &[Store],
        subpixel_bits: Option<u32>,
    ) -> Judgement {
        assert_eq!(capture.pixels.len(), self.case.pixel_count(), "every pixel must be judged");
        let step = subpixel_step(subpixel_bits);
        let kept = self.reference.take().filter(|reference| reference.made_for == (convention, step));
        let reference = kept.unwrap_or_else(|| Reference::new(self.case, convention, step));
        let judgement = judge(self.case, &reference, &self.chain(&reference, capture, stores), capture);
        self.reference.replace(Some(reference));
        judgement
    }

    /// As [`Self::judge`], and names the causes of a failure.
    pub fn diagnose(
        &self,
        convention: Convention,
        capture: &Capture,
        stores: &[Store],
        subpixel_bits: Option<u32>,
    ) -> Judgement {
        let mut judgement = self.judge(convention, capture, stores, subpixel_bits);
        if let Some(diagnosis) = judgement.diagnosis.as_mut().filter(|diagnosis| diagnosis.residual.is_some()) {
            let reference = self.reference.borrow();
            let chain = self.chain(reference.as_ref().expect("judging keeps its reference"), capture, stores);
            let failure = Failure {
                case: self.case,
                convention,
                chain,
                capture,
                failed: &judgement.failed,
                worst: judgement.figures.worst_pixel,
            };
            (diagnosis.causes, diagnosis.pixels_checked) = (failure.causes(), failure.pixels_checked());
        }
        judgement
    }

    /// The numbers behind the pictures of the capture that was last judged.
    pub fn plate(&self, capture: &Capture, stores: &[Store], worst: Pixel) -> Plate {
        let reference = self.reference.borrow();
        let reference = reference.as_ref().expect("a capture is judged before it is shown");
        Plate::new(reference, &self.chain(reference, capture, stores), capture, worst)
    }

    /// Frees what is kept for the next capture.
    pub fn forget(&self) {
        self.reference.take();
    }

    fn chain<'r>(&self, reference: &'r Reference, capture: &Capture, stores: &'r [Store]) -> Chain<'r> {
        Chain { oracle: &reference.oracle, domain: self.case.color_domain, stores, judges_alpha: capture.has_alpha }
    }
}

fn judge(case: &Case, reference: &Reference, chain: &Chain, capture: &Capture) -> Judgement {
    let (mut previews, mut failed, width) =
        (Previews::new(case), vec![false; case.pixel_count()], capture.width as usize);
    let rows = (capture.pixels.par_chunks(width), previews.rows(), failed.par_chunks_mut(width)).into_par_iter();
    let tallies: Vec<Tally> = (rows.enumerate())
        .map(|(y, (pixels, mut preview, failed))| {
            let mut row = Row::new(chain);
            reference.scan(y as u32, |x, candidates| {
                let observed = pixels[x as usize].map(f64::from);
                let interval = row.judge_pixel([x, y as u32], candidates, observed);
                preview.paint(x as usize, &interval, observed);
                failed[x as usize] = !interval.holds(observed);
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
        failed,
    }
}

struct Row<'a> {
    chain: &'a Chain<'a>,
    background: Interval,
    /// Flat colour repeats along a row, and carrying it through a tone curve is costly.
    last: Option<(Candidate, Interval)>,
    tally: Tally,
}

impl<'a> Row<'a> {
    fn new(chain: &'a Chain<'a>) -> Self {
        Self { chain, background: chain.carry(&chain.oracle.background()), last: None, tally: Tally::new(chain.domain) }
    }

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
