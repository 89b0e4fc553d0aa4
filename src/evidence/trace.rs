//! Judges each frame of a sequence against the oracle for the state that should be in force.

use std::collections::hash_map::Entry;
use std::collections::{BTreeSet, HashMap};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::outcome::Confidence;
use super::report::CaptureRecord;
use super::{Artifact, CaseResult, Key, Manifest, Outcome, Verdict};
use crate::calibration::Backing;
use crate::capture::{Capture, Store};
use crate::case::{Case, Facts, Timeline};
use crate::document;
use crate::judge::{Judge, Mismatch, Pixel};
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
pub type Seen = (Facts, Artifact);

/// Judges any number of playings of one sequence.
pub struct Screening<'a> {
    case: &'a Case,
    pub timeline: &'a Timeline,
    judges: Vec<Judge<'a>>,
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
        Self { case, timeline, judges: timeline.shots.iter().map(Judge::new).collect() }
    }

    /// `seen` has an entry for every frame. Returns the reel, and the judge and pixels of its worst frame.
    pub fn judge<E>(
        &self,
        (manifest, key, backing): (&Manifest, &Key, &Backing),
        seen: &[Seen],
        load: impl Fn(&Artifact, &Case) -> Result<Capture, E>,
        images: Option<&Images>,
    ) -> Result<(Reel, &Judge<'a>, Capture), E> {
        let (mut outcomes, mut trace, mut mismatches) = (HashMap::<_, Outcome>::new(), Vec::new(), Vec::new());
        let mut worst = (0, (Verdict::Pass, -1.0));
        for (frame, (moment, (facts, artifact))) in (0..).zip(self.timeline.moments.iter().zip(seen)) {
            let (judge, shown) = (&self.judges[moment.shot], (moment.shot, artifact));
            if let Entry::Vacant(unjudged) = outcomes.entry(shown) {
                let capture = load(artifact, judge.case)?;
                let stages = Store::behind(self.case.color_domain, capture.format, key.format);
                let judgement = judge.judge(manifest.convention(), &capture, &stages, None);
                let (outcome, pixel) =
                    (Outcome::judged(self.case, &key.convention, backing, &judgement), judgement.figures.worst_pixel);
                let plate = || judge.plate(&capture, &stages, pixel);
                images.inspect(|images| images.add(key, Some(shown), outcome.verdict, pixel, plate));
                unjudged.insert(outcome);
                if moment.shot >= KEPT_SHOTS {
                    judge.forget();
                }
            }
            let Outcome { verdict, confidence, figures, .. } = &outcomes[&shown];
            let figures = figures.as_ref().expect("a judged frame has figures");
            let rank = (*verdict, figures.tolerance_used.unwrap_or(f64::INFINITY));
            if rank > worst.1 {
                worst = (frame as usize, rank);
            }
            mismatches.extend(differences(frame, &moment.facts, facts));
            trace.push(FrameRecord {
                frame,
                phase: self.case.phases[moment.phase].name.clone(),
                shot: moment.shot,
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

        let (judge, worst) = (&self.judges[self.timeline.moments[worst.0].shot], worst.0);
        let record = |(frame, (_, artifact)): (u32, &Seen)| CaptureRecord::output(frame, self.case, artifact.clone());
        let reel = Reel { trace, captures: (0..).zip(seen).map(record).collect(), mismatches, worst };
        Ok((reel, judge, load(&seen[worst].1, judge.case)?))
    }

    /// Each way in which a phase is not as its `expect` says, at the phase's last frame.
    fn unmet(&self, mut trace: &[FrameRecord]) -> Vec<Mismatch> {
        let mut unmet = Vec::new();
        for phase in &self.case.phases {
            let frames = trace.split_off(..phase.frames as usize).unwrap_or_default();
            let Some(last) = frames.last() else { continue };
            let mut observed = document::to_value(&last.facts);
            observed["reactive"] = json!(frames.iter().any(|frame| frame.facts.reactive));
            observed["errors"] = json!(BTreeSet::from_iter(frames.iter().flat_map(|frame| &frame.facts.errors)));
            let mut expect = phase.expect.clone();
            expect.errors = expect.errors.map(|errors| BTreeSet::from_iter(errors).into_iter().collect());
            let of_phase = |mismatch: Mismatch| Mismatch { fact: format!("expect.{}", mismatch.fact), ..mismatch };
            unmet.extend(differences(last.frame, &expect, &observed).into_iter().map(of_phase));
        }
        unmet
    }
}

/// The fields of `expected` that `observed` does not match.
fn differences(frame: u32, expected: &impl Serialize, observed: &impl Serialize) -> Vec<Mismatch> {
    let (expected, observed) = (document::to_value(expected), document::to_value(observed));
    let differing = expected.as_object().into_iter().flatten().filter(|&(fact, value)| observed[fact] != *value);
    differing
        .map(|(fact, value)| Mismatch {
            frame,
            fact: fact.clone(),
            expected: value.clone(),
            observed: observed[fact].clone(),
        })
        .collect()
}

impl Reel {
    pub fn worst(&self) -> (&Facts, &Artifact) {
        (&self.trace[self.worst].facts, &self.captures[self.worst].artifact)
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
