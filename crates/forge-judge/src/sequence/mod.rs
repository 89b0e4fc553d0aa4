//! Judges each frame of a sequence against the oracle for the state that should be in force.

mod facts;

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::hash::Hash;
use std::rc::Rc;

use forge_case::case::{Case, Facts, Stage, Timeline};
use forge_oracle::Sampling;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::capture::{Capture, Format, Store};
use crate::judge::{Figures, Frame, Judge, Mismatch, Pixel, PreviewGrid};
use crate::outcome::{Confidence, Outcome, Terms, Verdict};

const MAX_MISMATCHES: usize = 16;
/// The oracle's work on this many shots is kept for the next pipeline.
const KEPT_SHOTS: usize = 12;

/// One frame of a sequence.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(deny_unknown_fields)]
pub struct FrameRecord {
    /// Counted from 0.
    pub frame: u32,
    pub phase: String,
    /// Which of the sequence's different pictures should be in force, counted from 0.
    pub shot: usize,
    /// The stage whose image is the worst, and which the figures are of.
    #[serde(default, skip_serializing_if = "Stage::is_output")]
    pub stage: Stage,
    /// Of its pixels and its facts together.
    pub verdict: Verdict,
    pub confidence: Confidence,
    pub worst_pixel: Pixel,
    pub expected: [f64; 4],
    pub observed: [Option<f64>; 4],
    pub delta: [Option<f64>; 4],
    pub tolerance_used: Option<f64>,
    #[serde(flatten)]
    pub facts: Facts,
}

/// A frame as the engine gave it.
#[derive(Clone, PartialEq)]
pub struct DrawnFrame<Image> {
    pub facts: Facts,
    /// One for each of its stages.
    pub images: Vec<Image>,
}

/// Where the images of a sequence are, which are too many to hold at once.
pub trait ImageStore {
    /// What an image is known by. Equal ones have equal pixels.
    type Image: Eq + Hash;
    type Error;

    fn load(&self, image: &Self::Image, shot: &Case) -> Result<Capture, Self::Error>;

    /// Is told of the worst image of each distinct frame. `grid` is costly, and may be left uncalled.
    fn judged(&self, shot: usize, image: &Self::Image, outcome: &Outcome, grid: impl FnOnce() -> PreviewGrid);
}

/// Judges any number of playings of one sequence.
pub struct SequenceJudge<'a> {
    case: &'a Case,
    pub timeline: &'a Timeline,
    /// One for each shot.
    judges: Vec<Rc<Judge<'a>>>,
}

/// One playing, judged.
pub struct FrameLog<'a> {
    pub trace: Vec<FrameRecord>,
    /// The first few facts that are wrong.
    pub mismatches: Vec<Mismatch>,
    pub worst: JudgedImage<'a>,
}

/// One stage of one frame.
pub struct JudgedImage<'a> {
    pub frame: usize,
    /// Its place among the frame's stages.
    pub stage_index: usize,
    pub judge: Rc<Judge<'a>>,
    pub capture: Capture,
    outcome: Outcome,
}

/// One playing, and what it is held to.
struct Playing<'p, S: ImageStore> {
    terms: Terms<'p>,
    declared: Option<Format>,
    frames: &'p [DrawnFrame<S::Image>],
    store: &'p S,
}

impl<'a> SequenceJudge<'a> {
    pub fn new(case: &'a Case, timeline: &'a Timeline) -> Self {
        Self { case, timeline, judges: timeline.shots.iter().map(Judge::new).map(Rc::new).collect() }
    }

    /// `frames` has an entry for every frame. `declared` is the format in which the engine was to hold colour.
    pub fn judge<S: ImageStore>(
        &self,
        terms: Terms,
        declared: Option<Format>,
        frames: &[DrawnFrame<S::Image>],
        store: &S,
    ) -> Result<FrameLog<'a>, S::Error> {
        let playing = Playing { terms, declared, frames, store };
        let mut judged = HashMap::<_, (Stage, Outcome)>::new();
        let mut trace = Vec::new();
        let mut worst = None::<JudgedImage>;
        for (frame, (moment, drawn)) in self.timeline.moments.iter().zip(frames).enumerate() {
            // With TAA, equal images of one shot may still have different pasts.
            let identity = (moment.shot, &drawn.images, moment.past.as_ref().map(|_| frame));
            let (stage, outcome) = match judged.entry(identity) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(unjudged) => {
                    let image = self.judge_frame(&playing, frame)?;
                    let finding = unjudged.insert((moment.stages[image.stage_index], image.outcome.clone()));
                    if worst.as_ref().is_none_or(|worst| image.rank() > worst.rank()) {
                        worst = Some(image);
                    }
                    finding
                }
            };
            trace.push(self.record(frame, *stage, outcome, &drawn.facts));
        }

        let mut mismatches = facts::mismatches(self.timeline, &trace);
        mismatches.iter().for_each(|mismatch| trace[mismatch.frame as usize].verdict = Verdict::Fail);
        mismatches.truncate(MAX_MISMATCHES);
        Ok(FrameLog { trace, mismatches, worst: worst.expect("a sequence has a frame") })
    }

    /// Returns the frame's worst stage.
    fn judge_frame<S: ImageStore>(&self, playing: &Playing<S>, index: usize) -> Result<JudgedImage<'a>, S::Error> {
        let timeline = self.timeline;
        let moment = &timeline.moments[index];
        let shot = &timeline.shots[moment.shot];
        let images = &playing.frames[index].images;
        let captures = images.iter().map(|image| playing.store.load(image, shot)).collect::<Result<Vec<_>, _>>()?;
        let history = self.history(playing, index)?;
        let convention = playing.terms.choices;
        let frame = Frame { shot, moment, timeline, convention, captures: &captures, history: history.as_ref() };
        let stores = |capture: &Capture| Store::behind(self.case.color_domain, capture.format, playing.declared);

        // One at a time, since a stage's intervals are large.
        let mut worst = None::<JudgedImage>;
        for (stage_index, (&stage, capture)) in moment.stages.iter().zip(&captures).enumerate() {
            let judge =
                Judge::of_stage(&frame, shot, stage).map_or_else(|| Rc::clone(&self.judges[moment.shot]), Rc::new);
            let judgement = judge.judge(convention, capture, &stores(capture), Sampling::default());
            let outcome = Outcome::judged(self.case, playing.terms, &judgement);
            let is_wrong = outcome.verdict == Verdict::Fail;
            let image = JudgedImage { frame: index, stage_index, judge, capture: capture.clone(), outcome };
            if worst.as_ref().is_none_or(|worst| image.rank() > worst.rank()) {
                worst = Some(image);
            }
            // A stage that fails may pass its fault on, so the first to fail is the one to blame.
            if is_wrong {
                break;
            }
        }

        let worst = worst.expect("a frame has a stage");
        let grid =
            || worst.judge.preview_grid(&worst.capture, &stores(&worst.capture), figures(&worst.outcome).worst_pixel);
        playing.store.judged(moment.shot, &images[worst.stage_index], &worst.outcome, grid);
        if moment.shot >= KEPT_SHOTS {
            self.judges[moment.shot].forget();
        }
        Ok(worst)
    }

    /// The images of TAA and of motion in the frame that is this one's history, if it has one.
    fn history<S: ImageStore>(&self, playing: &Playing<S>, frame: usize) -> Result<Option<[Capture; 2]>, S::Error> {
        let moment = &self.timeline.moments[frame];
        let Some(earlier) = moment.past.as_ref().and_then(|past| past.history) else { return Ok(None) };
        let load = |stage: Stage| {
            let stages = &self.timeline.moments[earlier].stages;
            let index = stages.iter().position(|&own| own == stage).expect("history is a frame with TAA");
            playing.store.load(&playing.frames[earlier].images[index], &self.timeline.shots[moment.shot])
        };
        Ok(Some([load(Stage::Taa)?, load(Stage::Motion)?]))
    }

    fn record(&self, frame: usize, stage: Stage, outcome: &Outcome, facts: &Facts) -> FrameRecord {
        let moment = &self.timeline.moments[frame];
        let figures = figures(outcome);
        FrameRecord {
            frame: frame as u32,
            phase: self.timeline.phases[moment.phase].name.clone(),
            shot: moment.shot,
            stage,
            verdict: outcome.verdict,
            confidence: outcome.confidence,
            worst_pixel: figures.worst_pixel,
            expected: figures.expected,
            observed: figures.observed,
            delta: figures.delta,
            tolerance_used: figures.tolerance_used,
            facts: facts.clone(),
        }
    }
}

impl JudgedImage<'_> {
    /// The greater is the worse.
    fn rank(&self) -> (Verdict, f64) {
        (self.outcome.verdict, figures(&self.outcome).tolerance_used.unwrap_or(f64::INFINITY))
    }
}

fn figures(outcome: &Outcome) -> &Figures {
    outcome.figures.as_ref().expect("a judged image has figures")
}
