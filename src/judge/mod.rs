//! Decides whether every pixel of a capture is one that a correct renderer may draw.

mod code;
mod diagnosis;
mod figures;
mod given;
mod interval;
mod plate;
mod preview;
mod reference;
mod row;
mod stages;
mod sweep;
mod tally;
#[cfg(test)]
mod tests;

use std::cell::RefCell;

use forge_oracle::{COARSEST_SUBPIXEL_STEP, Convention, Oracle};
use rayon::prelude::*;

use crate::capture::{Capture, Store};
use crate::case::{Budget, Case, Stage};
use diagnosis::Failure;
pub use figures::{Cause, Diagnosis, Figures, Mismatch, Pixel};
use given::Given;
pub use interval::{Chain, Interval};
pub use plate::Plate;
pub use preview::Previews;
use reference::Reference;
use row::RowJudge;
pub use stages::Frame;
use tally::Tally;

/// Raise this whenever the same capture could get other figures.
pub const JUDGE_VERSION: u32 = 1;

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
    /// What stands in for the oracle's picture of the case, for a later stage of its frame.
    given: Option<Given>,
}

impl<'a> Judge<'a> {
    pub fn new(case: &'a Case) -> Self {
        Self { case, reference: RefCell::new(None), given: None }
    }

    /// None for a stage that is judged as the frame's shot is.
    pub fn of_stage(frame: &Frame, shot: &'a Case, stage: Stage) -> Option<Self> {
        Some(Self { given: Some(frame.given(stage)?), ..Self::new(shot) })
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
        if let Some(given) = &self.given {
            return given.judge(self.case, capture);
        }
        let step = subpixel_step(subpixel_bits);
        let kept = self.reference.take().filter(|reference| reference.made_for == (convention, step));
        let reference = kept.unwrap_or_else(|| Reference::new(self.case, convention, step));
        let judge =
            |is_swept| judge(self.case, &reference, &self.chain(&reference, capture, stores), capture, is_swept);
        // A sweep's figures are estimates, so it decides nothing that turns on them.
        let is_decided = |swept: &Judgement| {
            let (Budget { analytic_max, roi_max, .. }, figures) = (self.case.budget, &swept.figures);
            let is_clear = |limit: Option<f64>, error: f64| limit.is_none_or(|limit| 2.0 * error + 1e-3 < limit);
            let is_within_budget = is_clear(analytic_max, figures.analytic_max) && is_clear(roi_max, figures.roi_max);
            figures.failed_pixels > 0 || is_within_budget && (swept.is_sensitive || self.case.expect_dark)
        };
        let judgement = (!reference.is_kept()).then(|| judge(true)).filter(is_decided).unwrap_or_else(|| judge(false));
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
        if let Some(diagnosis) =
            judgement.diagnosis.as_mut().filter(|diagnosis| diagnosis.residual.is_some() && self.given.is_none())
        {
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
        if let Some(given) = &self.given {
            return Plate::of_given(given, capture, worst);
        }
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

fn judge(case: &Case, reference: &Reference, chain: &Chain, capture: &Capture, is_swept: bool) -> Judgement {
    let (mut previews, mut failed, width) =
        (Previews::in_domain(case, case.color_domain), vec![false; case.pixel_count()], capture.width as usize);
    // The rows behind one row of the previews.
    let (step, band) = (previews.step, previews.step as usize * width);
    let bands = (capture.pixels.par_chunks(band), previews.rows(), failed.par_chunks_mut(band)).into_par_iter();
    let tallies: Vec<Tally> = (bands.enumerate())
        .map(|(index, (pixels, mut preview, failed))| {
            let mut tally = Tally::new(chain.domain);
            for ((pixels, failed), y) in pixels.chunks(width).zip(failed.chunks_mut(width)).zip(index as u32 * step..) {
                let mut row = RowJudge::new(chain, y, pixels, &mut tally, failed, &mut preview);
                if is_swept {
                    sweep::sweep(&mut row)
                } else {
                    reference.scan(y, |x, candidates| _ = row.exactly(x, candidates))
                }
            }
            tally
        })
        .collect();
    // In row order, so that sums round the same on any number of threads.
    let tally = tallies.into_iter().reduce(Tally::merge).expect("an image has a row");
    Judgement {
        figures: tally.figures(case.pixel_count()),
        diagnosis: tally.diagnosis(&case.budget),
        is_sensitive: tally.is_sensitive,
        previews,
        failed,
    }
}
