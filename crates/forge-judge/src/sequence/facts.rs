//! Holds the engine's account of each frame to what the case's phases call for.

use std::collections::BTreeSet;

use forge_case::case::{Facts, Timeline};
use forge_case::document;
use serde_json::{Value, json};

use super::FrameRecord;
use crate::judge::Mismatch;

/// Every wrong fact, in the order of the frames.
pub(super) fn mismatches(timeline: &Timeline, trace: &[FrameRecord]) -> Vec<Mismatch> {
    // Counters depend on the lane, so only a phase's `expect` holds them to anything.
    let judged = |facts: &Facts| document::to_value(&Facts { counters: None, ..facts.clone() });
    let mut mismatches = Vec::new();
    for (moment, record) in timeline.moments.iter().zip(trace) {
        mismatches.extend(differences(record.frame, &judged(&moment.facts), &judged(&record.facts), true));
    }
    mismatches.extend(unmet_expectations(timeline, trace));
    mismatches.sort_by_key(|mismatch| mismatch.frame);
    mismatches
}

/// Each way in which a phase is not as its `expect` says, at the phase's last frame.
fn unmet_expectations(timeline: &Timeline, mut trace: &[FrameRecord]) -> Vec<Mismatch> {
    let mut unmet = Vec::new();
    for phase in &timeline.phases {
        let frames = trace.split_off(..phase.frames as usize).unwrap_or_default();
        let Some(last) = frames.last() else { continue };
        let mut observed = document::to_value(&last.facts);
        observed["skyBakes"] = json!(last.facts.sky_bakes);
        observed["reactive"] = json!(frames.iter().any(|frame| frame.facts.reactive));
        observed["errors"] = json!(BTreeSet::from_iter(frames.iter().flat_map(|frame| &frame.facts.errors)));
        let mut expect = phase.expect.clone();
        expect.errors = expect.errors.map(|errors| BTreeSet::from_iter(errors).into_iter().collect());
        for mismatch in differences(last.frame, &document::to_value(&expect), &observed, false) {
            unmet.push(Mismatch { fact: format!("expect.{}", mismatch.fact), ..mismatch });
        }
    }
    unmet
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
