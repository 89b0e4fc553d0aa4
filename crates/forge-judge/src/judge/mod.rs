//! Decides whether every pixel of a capture is one that a correct renderer may draw.

mod absence;
mod accepted;
mod band;
mod chain;
mod choice;
mod code;
mod coverage;
mod diagnosis;
mod doubt;
mod figures;
mod gap;
mod given;
mod laws;
mod pictured;
mod preview;
mod preview_grid;
mod reference;
mod remedy;
mod stages;
mod survey;
mod tally;
#[cfg(test)]
mod tests;
pub(crate) mod titles;
mod witnessed;
mod witnesses;

use std::cell::RefCell;
use std::sync::atomic::{AtomicU32, Ordering};

use forge_case::case::{Budget, Case, Stage};
use forge_case::error::Reason;
use forge_oracle::scene::Scene;
use forge_oracle::{Convention, Oracle, Sampling};

use crate::capture::{Capture, Format, Store};
pub use accepted::Accepted;
use band::{Pass, RowJudge, judge_rows};
pub use chain::Chain;
pub use coverage::{Catch, Coverage};
use diagnosis::Failure;
pub use diagnosis::{Picture, Term, run};
use doubt::Doubt;
pub use figures::{Cause, Channels, Diagnosis, Figures, Mismatch, Pixel};
use given::Given;
use pictured::PicturedRow;
pub use preview::{Mark, Previews};
pub use preview_grid::{GridPixel, PreviewGrid};
use reference::Reference;
pub use stages::Frame;
use survey::Survey;
use witnessed::WitnessedRow;

/// Raise this whenever the same capture could get other figures.
pub const JUDGE_VERSION: u32 = 2;

/// If the survey meets fewer pixels of the subject, its shares are too rough, and every pixel is measured.
const LEAST_SURVEYED_SUBJECT: u64 = 512;

/// How far the work on one capture has come.
#[derive(Clone, Copy)]
pub enum Progress {
    Judged { percent: u32 },
    Diagnosing,
}

#[must_use]
pub struct Judgement {
    pub figures: Figures,
    /// Present exactly when the capture is wrong.
    pub diagnosis: Option<Diagnosis>,
    /// What a capture in which nothing is wrong still leaves unproven.
    pub gap: Option<Reason>,
    /// Whether some pixel shows the subject, and would show a gross error in it.
    pub is_sensitive: bool,
    pub previews: Previews,
    /// For each pixel.
    failed: Vec<bool>,
    doubt: Option<Doubt>,
}

impl Judgement {
    fn new(pass: Pass, channels: Channels, scene: &Scene, budget: &Budget) -> Self {
        let (judged_pixels, Pass { tally, previews, failed, .. }) = (pass.judged_pixels(), pass);
        let diagnosis = tally.diagnosis(budget);
        let doubt = (diagnosis.is_none() && tally.overflowed_pixels == 0).then(|| tally.doubt.doubt()).flatten();
        Self {
            figures: Figures { judged_pixels, ..tally.figures(failed.len(), channels, scene) },
            gap: gap::find(&tally, doubt.as_ref(), channels, scene).filter(|_| diagnosis.is_none()),
            doubt,
            diagnosis,
            is_sensitive: tally.is_sensitive,
            previews,
            failed,
        }
    }
}

/// The oracle of a case. Cases are checked as they are read, so this cannot fail.
pub fn oracle(case: &Case, convention: Convention) -> Oracle {
    Oracle::new(&case.scene, convention).expect("a loaded case has a valid scene")
}

/// The same for a renderer that places its samples so finely.
pub fn oracle_with(case: &Case, convention: Convention, sampling: Sampling) -> Oracle {
    Oracle::with_sampling(&case.scene, convention, sampling).expect("a loaded case has a valid scene")
}

/// Where a capture's [`PreviewGrid`] comes from.
enum Grid {
    Fine,
    Sparse,
    /// It is all that was judged.
    Judged(PreviewGrid),
}

/// Judges any number of captures of one case.
pub struct Judge<'a> {
    pub case: &'a Case,
    survey: Survey,
    progress: &'a (dyn Fn(Progress) + Sync),
    /// For the last capture.
    grid: RefCell<Grid>,
    /// With how the last capture was read.
    reference: RefCell<Option<(Reference, Channels)>>,
    /// What stands in for the oracle's picture of the case: for a later stage of its frame, or by its laws.
    given: RefCell<Option<Given>>,
}

impl<'a> Judge<'a> {
    /// It finds the whole interval of every pixel.
    pub fn new(case: &'a Case) -> Self {
        Self {
            case,
            survey: Survey::Whole,
            progress: &|_| (),
            grid: RefCell::new(Grid::Fine),
            reference: RefCell::new(None),
            given: RefCell::new(None),
        }
    }

    /// It gives the same verdicts, and passes most pixels of a large image on witnesses.
    pub fn with_witnesses(case: &'a Case) -> Self {
        // A budget is on the greatest difference of any pixel.
        let has_budget = case.budget.analytic_max.is_some() || case.budget.roi_max.is_some();
        let is_whole = has_budget || case.pixel_count() <= reference::MAX_KEPT_PIXELS;
        Self { survey: if is_whole { Survey::Whole } else { Survey::spread(case.pixel_count()) }, ..Self::new(case) }
    }

    pub fn reporting(self, progress: &'a (dyn Fn(Progress) + Sync)) -> Self {
        Self { progress, ..self }
    }

    /// None for a stage that is judged as the frame's shot is.
    pub fn of_stage(frame: &Frame, shot: &'a Case, stage: Stage) -> Option<Self> {
        Some(Self { given: RefCell::new(Some(frame.given(stage)?)), ..Self::new(shot) })
    }

    /// `capture` has the size of the case, and passed through `stores`. A failure's causes are left empty.
    pub fn judge(&self, convention: Convention, capture: &Capture, stores: &[Store], sampling: Sampling) -> Judgement {
        assert_eq!(capture.pixels.len(), self.case.pixel_count(), "every pixel must be judged");
        if !self.case.laws.is_empty() {
            return self.judge_by_laws(convention, capture, stores, sampling);
        }
        if let Some(given) = &*self.given.borrow() {
            return Judgement::new(given.judge(capture), Channels::Rgba, &self.case.scene, &given.budget);
        }
        let kept = self.reference.take().map(|(kept, _)| kept).filter(|kept| kept.made_for == (convention, sampling));
        let reference = kept.unwrap_or_else(|| Reference::new(self.case, convention, sampling));
        let mut best = None::<(Pass, Channels)>;
        for &channels in Channels::readings(capture) {
            let chain = self.chain(&reference, channels, stores);
            let pass = self.quickest_pass(&reference, &chain, capture);
            let failed_pixels = pass.tally.failed_pixels;
            if best.as_ref().is_none_or(|(best, _)| pass.failed_share() < best.failed_share()) {
                best = Some((pass, channels));
            }
            if failed_pixels == 0 {
                break;
            }
        }
        let (mut pass, channels) = best.expect("a capture has a reading");
        let is_spread = matches!(pass.survey, Survey::Spread { .. });
        self.grid.replace(match pass.survey {
            Survey::Grid { step } => {
                Grid::Judged(PreviewGrid::of_judged(capture, step, std::mem::take(&mut pass.grid)))
            }
            _ if is_spread && pass.tally.failed_pixels == 0 => Grid::Sparse,
            _ => Grid::Fine,
        });
        let mut judgement = Judgement::new(pass, channels, &self.case.scene, &self.case.budget);
        if judgement.diagnosis.is_none() && judgement.gap.is_none() {
            judgement.gap =
                absence::find(&self.case.scene, &self.chain(&reference, channels, stores), capture, is_spread);
        }
        self.reference.replace(Some((reference, channels)));
        judgement
    }

    fn quickest_pass(&self, reference: &Reference, chain: &Chain, capture: &Capture) -> Pass {
        let pass = |survey| self.pass(reference, chain, capture, survey);
        if self.survey == Survey::Whole {
            return pass(Survey::Whole);
        }
        let step = Survey::grid_step(capture);
        if survey::is_plainly_wrong(chain, capture, step) {
            return pass(Survey::Grid { step });
        }
        let is_settled =
            |Pass { tally, .. }: &Pass| tally.is_sensitive && tally.coverage.subject_pixels >= LEAST_SURVEYED_SUBJECT;
        Some(pass(self.survey)).filter(is_settled).unwrap_or_else(|| pass(Survey::Whole))
    }

    fn pass(&self, reference: &Reference, chain: &Chain, capture: &Capture, survey: Survey) -> Pass {
        let (rows_done, progress) = (AtomicU32::new(0), self.progress);
        judge_rows(capture, chain.domain, survey, |band, y| {
            match survey {
                Survey::Whole => {
                    let mut row = RowJudge::new(chain);
                    reference.scan(y, |x, candidates| row.judge(band, Pixel { x, y }, candidates));
                }
                Survey::Spread { stride } => chain.oracle.show(y, &mut WitnessedRow::new(chain, band, y, stride)),
                Survey::Grid { step } if y.is_multiple_of(Previews::step(capture)) => {
                    chain.oracle.show(y, &mut PicturedRow::new(chain, band, y, step))
                }
                Survey::Grid { .. } => {}
            }
            let done = rows_done.fetch_add(1, Ordering::Relaxed);
            let [before, percent] = [done, done + 1].map(|rows| 100 * rows / capture.height);
            if percent > before {
                progress(Progress::Judged { percent });
            }
        })
    }

    fn judge_by_laws(
        &self,
        convention: Convention,
        capture: &Capture,
        stores: &[Store],
        sampling: Sampling,
    ) -> Judgement {
        let (reference, channels) = (Reference::new(self.case, convention, sampling), Channels::readings(capture)[0]);
        let given = laws::given(self.case, &self.chain(&reference, channels, stores), capture, sampling.subpixel_step);
        let mut judgement = Judgement::new(given.judge(capture), channels, &self.case.scene, &given.budget);
        judgement.diagnosis.iter_mut().for_each(|own| own.laws_broken = laws::broken(self.case, &judgement.failed));
        self.given.replace(Some(given));
        judgement
    }

    /// As [`Self::judge`], and names the causes of a failure, or what would settle a doubt.
    pub fn diagnose(
        &self,
        convention: Convention,
        capture: &Capture,
        stores: &[Store],
        sampling: Sampling,
    ) -> Judgement {
        let mut judgement = self.judge(convention, capture, stores, sampling);
        // A later stage has no reference, and nor has a case with laws.
        let Some((reference, channels)) = &*self.reference.borrow() else { return judgement };
        if let Some(diagnosis) = judgement.diagnosis.as_mut().filter(|diagnosis| diagnosis.residual.is_some()) {
            (self.progress)(Progress::Diagnosing);
            let picture =
                Picture { case: self.case, convention, chain: self.chain(reference, *channels, stores), capture };
            let Pixel { x, y } = judgement.figures.worst_pixel;
            let failure = Failure { picture: &picture, known: Vec::new(), failed: &judgement.failed, worst: [x, y] };
            (diagnosis.causes, diagnosis.terms) = (failure.causes(), failure.terms());
            diagnosis.pixels_checked = picture.pixels_checked();
        }
        if let Some(doubt) = &judgement.doubt {
            let remedies = remedy::remedies(&self.case.scene, convention, sampling, doubt.example);
            judgement.gap = Some(gap::in_doubt(doubt, &remedies, &self.case.scene));
        }
        judgement
    }

    /// The numbers behind the pictures of the capture that was last judged.
    pub fn preview_grid(&self, capture: &Capture, stores: &[Store], worst: Pixel) -> PreviewGrid {
        if let Some(given) = &*self.given.borrow() {
            return PreviewGrid::of_given(given, capture, worst);
        }
        let reference = self.reference.borrow();
        let (reference, channels) = reference.as_ref().expect("a capture is judged before it is shown");
        let chain = self.chain(reference, *channels, stores);
        match &*self.grid.borrow() {
            Grid::Judged(grid) => grid.clone(),
            grid => PreviewGrid::new(reference, &chain, capture, worst, matches!(grid, Grid::Sparse)),
        }
    }

    /// Frees what is kept for the next capture.
    pub fn forget(&self) {
        self.reference.take();
    }

    fn chain<'r>(&self, reference: &'r Reference, channels: Channels, stores: &'r [Store]) -> Chain<'r> {
        Chain { oracle: &reference.oracle, domain: self.case.color_domain, stores, channels }
    }
}

impl Channels {
    /// The ways in which a capture may be meant. One of them must fit the whole image.
    ///
    /// PNG's alpha is straight, but its writers divide on either side of the encoding, and a readback is often saved as it is.
    pub fn readings(capture: &Capture) -> &'static [Channels] {
        match capture.format {
            _ if !capture.has_alpha => &[Channels::Rgb],
            Format::Unorm(_) if capture.pixels.iter().any(|pixel| pixel[3] < 1.0) => {
                &[Channels::Rgba, Channels::RgbaStraight, Channels::RgbaStraightLinear]
            }
            _ => &[Channels::Rgba],
        }
    }
}
