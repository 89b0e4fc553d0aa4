//! Judges each frame of a sequence against the oracle for the state that should be in force.

use std::collections::hash_map::Entry;
use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;

use forge_oracle::{Convention, Sampling};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::outcome::Confidence;
use super::report::CaptureRecord;
use super::{Artifact, CaseResult, Key, Manifest, Outcome, Verdict};
use crate::calibration::Backing;
use crate::capture::{Capture, Store};
use crate::case::{Case, Facts, Stage, Timeline};
use crate::document;
use crate::judge::{Frame, Judge, Mismatch, Pixel};
use crate::present::html::Images;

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

/// A frame as the engine gave it, with an image for each of its stages.
pub type Seen = (Facts, Vec<Artifact>);

/// One image, and what judges it.
type Exhibit<'a> = (Rc<Judge<'a>>, Capture);

/// Judges any number of playings of one sequence.
pub struct Screening<'a> {
    case: &'a Case,
    pub timeline: &'a Timeline,
    judges: Vec<Rc<Judge<'a>>>,
}

/// One playing, judged.
pub struct Reel {
    trace: Vec<FrameRecord>,
    captures: Vec<CaptureRecord>,
    mismatches: Vec<Mismatch>,
    worst: usize,
}

impl<'a> Screening<'a> {
    pub fn new(case: &'a Case, timeline: &'a Timeline) -> Self {
        Self { case, timeline, judges: timeline.shots.iter().map(Judge::new).map(Rc::new).collect() }
    }

    /// `seen` has an entry for every frame. Returns the reel, and the judge and pixels of its worst image.
    pub fn judge<E>(
        &self,
        (manifest, key, backing): (&Manifest, &Key, &Backing),
        seen: &[Seen],
        load: impl Fn(&Artifact, &Case) -> Result<Capture, E>,
        images: Option<&Images>,
    ) -> Result<(Reel, Exhibit<'a>), E> {
        let (mut outcomes, mut trace, mut mismatches) = (HashMap::<_, (Stage, Outcome)>::new(), Vec::new(), Vec::new());
        let mut worst = None::<(usize, (Verdict, f64), Exhibit)>;
        for (frame, (moment, (facts, artifacts))) in (0..).zip(self.timeline.moments.iter().zip(seen)) {
            // With TAA, equal images of one shot may still have different pasts.
            let known = (moment.shot, artifacts, moment.past.as_ref().map(|_| frame));
            if let Entry::Vacant(unjudged) = outcomes.entry(known) {
                let stores = |capture: &Capture| Store::behind(self.case.color_domain, capture.format, key.format);
                let (mut shown, convention) = (None::<(usize, Outcome, Pixel, Exhibit)>, manifest.convention());
                self.each_stage(frame as usize, convention, seen, &load, |at, (judge, capture)| {
                    let judgement = judge.judge(convention, &capture, &stores(&capture), Sampling::default());
                    let outcome = Outcome::judged(self.case, &key.convention, backing, &judgement);
                    // A stage that fails may pass its fault on, so the first to fail is the one to blame.
                    if shown
                        .as_ref()
                        .is_none_or(|(_, so_far, ..)| so_far.verdict != Verdict::Fail && rank(&outcome) > rank(so_far))
                    {
                        shown = Some((at, outcome, judgement.figures.worst_pixel, (judge, capture)));
                    }
                })?;
                let (at, outcome, pixel, (judge, capture)) = shown.expect("a frame has a stage");
                let plate = || judge.plate(&capture, &stores(&capture), pixel);
                images.inspect(|images| {
                    images.add(key, Some((moment.shot, &artifacts[at])), outcome.verdict, pixel, plate)
                });
                if worst.as_ref().is_none_or(|worst| rank(&outcome) > worst.1) {
                    worst = Some((frame as usize, rank(&outcome), (judge, capture)));
                }
                unjudged.insert((moment.stages[at], outcome));
                if moment.shot >= KEPT_SHOTS {
                    self.judges[moment.shot].forget();
                }
            }
            let (stage, Outcome { verdict, confidence, figures, .. }) = &outcomes[&known];
            let figures = figures.as_ref().expect("a judged frame has figures");
            let judged_facts = |facts: &Facts| document::to_value(&Facts { counters: None, ..facts.clone() });
            mismatches.extend(differences(frame, &judged_facts(&moment.facts), &judged_facts(facts), true));
            trace.push(FrameRecord {
                frame,
                phase: self.timeline.phases[moment.phase].name.clone(),
                shot: moment.shot,
                stage: *stage,
                verdict: *verdict,
                confidence: *confidence,
                worst_pixel: figures.worst_pixel,
                expected: figures.expected,
                observed: figures.observed,
                delta: figures.delta,
                tolerance_used: figures.tolerance_used,
                facts: facts.clone(),
            });
        }
        mismatches.extend(self.unmet(&trace));
        mismatches.iter().for_each(|mismatch| trace[mismatch.frame as usize].verdict = Verdict::Fail);
        mismatches.sort_by_key(|mismatch| mismatch.frame);
        mismatches.truncate(MAX_MISMATCHES);

        let records =
            (0..).zip(self.timeline.moments.iter().zip(seen)).flat_map(|(frame, (moment, (_, artifacts)))| {
                moment
                    .stages
                    .iter()
                    .zip(artifacts)
                    .map(move |(&stage, artifact)| CaptureRecord::new(frame, stage, self.case, artifact.clone()))
            });
        let (worst, _, exhibit) = worst.expect("a sequence has a frame");
        Ok((Reel { trace, captures: records.collect(), mismatches, worst }, exhibit))
    }

    /// One at a time, since a stage's intervals are large.
    fn each_stage<E>(
        &self,
        frame: usize,
        convention: Convention,
        seen: &[Seen],
        load: impl Fn(&Artifact, &Case) -> Result<Capture, E>,
        mut visit: impl FnMut(usize, Exhibit<'a>),
    ) -> Result<(), E> {
        let (timeline, moment) = (self.timeline, &self.timeline.moments[frame]);
        let shot = &timeline.shots[moment.shot];
        let captures = seen[frame].1.iter().map(|artifact| load(artifact, shot)).collect::<Result<Vec<_>, E>>()?;
        let earlier = |frame: usize, stage: Stage| {
            let at = timeline.moments[frame]
                .stages
                .iter()
                .position(|&own| own == stage)
                .expect("history is a frame with TAA");
            load(&seen[frame].1[at], shot)
        };
        let history = moment.past.as_ref().and_then(|past| past.history);
        let history =
            history.map(|frame| Ok([earlier(frame, Stage::Taa)?, earlier(frame, Stage::Motion)?])).transpose()?;
        let frame = Frame { shot, moment, timeline, convention, captures: &captures, history: history.as_ref() };
        let judge = |&stage: &Stage| {
            Judge::of_stage(&frame, shot, stage).map_or_else(|| Rc::clone(&self.judges[moment.shot]), Rc::new)
        };
        moment
            .stages
            .iter()
            .zip(&captures)
            .enumerate()
            .for_each(|(at, (stage, capture))| visit(at, (judge(stage), capture.clone())));
        Ok(())
    }

    /// Each way in which a phase is not as its `expect` says, at the phase's last frame.
    fn unmet(&self, mut trace: &[FrameRecord]) -> Vec<Mismatch> {
        let mut unmet = Vec::new();
        for phase in &self.timeline.phases {
            let frames = trace.split_off(..phase.frames as usize).unwrap_or_default();
            let Some(last) = frames.last() else { continue };
            let mut observed = document::to_value(&last.facts);
            observed["skyBakes"] = json!(last.facts.sky_bakes);
            observed["reactive"] = json!(frames.iter().any(|frame| frame.facts.reactive));
            observed["errors"] = json!(BTreeSet::from_iter(frames.iter().flat_map(|frame| &frame.facts.errors)));
            let mut expect = phase.expect.clone();
            expect.errors = expect.errors.map(|errors| BTreeSet::from_iter(errors).into_iter().collect());
            let of_phase = |mismatch: Mismatch| Mismatch { fact: format!("expect.{}", mismatch.fact), ..mismatch };
            unmet.extend(
                differences(last.frame, &document::to_value(&expect), &observed, false).into_iter().map(of_phase),
            );
        }
        unmet
    }
}

fn rank(outcome: &Outcome) -> (Verdict, f64) {
    (outcome.verdict, outcome.figures.as_ref().and_then(|figures| figures.tolerance_used).unwrap_or(f64::INFINITY))
}

/// The fields of `expected` that `observed` does not match. Unless it `is_whole`, one that is null or left out may be anything.
fn differences(frame: u32, expected: &Value, observed: &Value, is_whole: bool) -> Vec<Mismatch> {
    let names = |facts: &Value| Vec::from_iter(facts.as_object().into_iter().flat_map(|facts| facts.keys().cloned()));
    let unexpected = names(observed).into_iter().filter(|fact| is_whole && expected.get(fact).is_none());
    let compare = |fact: String| match (&expected[&fact], &observed[&fact]) {
        (expected @ Value::Object(_), observed) => differences(frame, expected, observed, is_whole),
        (expected, observed) if expected == observed || expected.is_null() && !is_whole => Vec::new(),
        (expected, observed) => vec![Mismatch { frame, expected: expected.clone(), observed: observed.clone(), fact }],
    };
    names(expected).into_iter().chain(unexpected).flat_map(compare).collect()
}

impl FrameRecord {
    /// The image that its figures are of. `captures` are those of its sequence.
    pub fn artifact_among<'c>(&self, captures: &'c [CaptureRecord]) -> &'c Artifact {
        let of_frame = &captures[captures.partition_point(|capture| capture.frame < self.frame)..];
        &of_frame.iter().find(|capture| capture.stage == self.stage).unwrap_or(&of_frame[0]).artifact
    }
}

impl Reel {
    pub fn worst(&self) -> (&Facts, &Artifact) {
        (&self.trace[self.worst].facts, self.trace[self.worst].artifact_among(&self.captures))
    }

    /// Makes the result of the worst frame that of the whole sequence.
    pub fn complete(self, result: CaseResult) -> CaseResult {
        let outcome = result.outcome.overruled(self.mismatches);
        CaseResult {
            outcome,
            worst_frame: Some(self.worst as u32),
            captures: self.captures,
            trace: self.trace,
            ..result
        }
    }
}
