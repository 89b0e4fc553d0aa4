//! Diagnoses the run again, and compares its causes and findings with the report's.

use std::path::Path;

use forge_judge::judge::Cause;

use crate::problem::{Problem, compare};
use crate::report::findings::findings;
use crate::report::{CaseResult, Finding, Manifest, Report};
use crate::weighing::weigh;

/// Each picture's own causes have been checked already.
pub(super) fn check(root: &Path, manifest: &Manifest, report: &Report) -> Option<Problem> {
    let mut results = report.results.clone();
    weigh(manifest, &mut results, root);
    let diagnosis = |result: &CaseResult| {
        let mut diagnosis = result.outcome.diagnosis.clone()?;
        diagnosis.causes.iter_mut().chain(diagnosis.causes_alone.iter_mut().flatten()).for_each(unword);
        Some(diagnosis)
    };
    let differs = |(index, (stored, derived))| {
        compare("result-mismatch", &format!("results[{index}].diagnosis"), &diagnosis(stored), &diagnosis(derived))
    };
    let [stored, derived] = [report.findings.clone(), findings(manifest, &report.results)]
        .map(|findings| Vec::from_iter(findings.into_iter().map(unworded)));
    (0usize..)
        .zip(report.results.iter().zip(&results))
        .find_map(differs)
        .or_else(|| compare("summary-mismatch", "findings", &stored, &derived))
}

/// Wording changes between releases.
fn unworded(mut finding: Finding) -> Finding {
    finding.causes.iter_mut().chain(finding.alternatives.iter_mut().flatten()).for_each(unword);
    (finding.title, finding.hint, finding.place.sentences) = Default::default();
    finding
}

fn unword(cause: &mut Cause) {
    cause.hint.clear();
}
