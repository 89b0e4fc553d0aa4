//! What a report may honestly say otherwise than today's judge: its wording, and an earlier judge's figures.

use forge_case::text::word;
use forge_judge::outcome::Outcome;

use crate::problem::{JUDGE_CHANGED, Problem};
use crate::report::CaseResult;

/// Wording changes between releases, so `derived` takes that of `stored` wherever both mean the same.
pub(super) fn adopt_wording(derived: &mut Outcome, stored: &Outcome) {
    // A paired capture that was missing or rejected is not in the evidence to tell which.
    let family = |outcome: &Outcome| {
        let code = &outcome.reason.as_ref()?.code;
        Some(if code.starts_with("paired-") { "paired".into() } else { code.clone() })
    };
    if family(derived) == family(stored) {
        derived.reason.clone_from(&stored.reason);
    }
    let derived_causes = derived.diagnosis.iter_mut().flat_map(|diagnosis| &mut diagnosis.causes);
    let stored_causes = stored.diagnosis.iter().flat_map(|diagnosis| &diagnosis.causes);
    for (derived, stored) in derived_causes.zip(stored_causes) {
        derived.hint.clone_from(&stored.hint);
    }
}

/// An earlier judge's figures stand, if today's gives the same verdict.
pub(super) fn adopt_figures(derived: &mut CaseResult, stored: &CaseResult, at: &str) -> Result<(), Problem> {
    let claims = |result: &CaseResult| (result.outcome.verdict, result.outcome.parity);
    if claims(derived) != claims(stored) {
        let earlier = word(&stored.outcome.verdict);
        let today = word(&derived.outcome.verdict);
        return Err(Problem::new(
            JUDGE_CHANGED,
            at,
            format!("an earlier judge said {earlier}, and today's says {today}"),
        ));
    }
    derived.outcome.clone_from(&stored.outcome);
    derived.signature.clone_from(&stored.signature);
    if !derived.trace.is_empty() {
        adopt_worst_frame(derived, stored);
    }
    Ok(())
}

/// An earlier judge may have found other figures for each frame, and so another frame to be the worst.
fn adopt_worst_frame(derived: &mut CaseResult, stored: &CaseResult) {
    derived.trace.clone_from(&stored.trace);
    derived.worst_frame = stored.worst_frame;
    derived.raw_hash.clone_from(&stored.raw_hash);
    derived.provenance.device_generation = stored.provenance.device_generation;
    derived.provenance.format = stored.provenance.format;
    derived.provenance.stages.clone_from(&stored.provenance.stages);
    if derived.captures.iter().any(|capture| Some(&capture.artifact) == stored.artifacts.capture.as_ref()) {
        derived.artifacts.capture.clone_from(&stored.artifacts.capture);
    }
}
