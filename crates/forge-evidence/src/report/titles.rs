//! The names by which a failure is grouped, listed as known, and compared between runs.

use forge_judge::judge::{Cause, Diagnosis};
use forge_judge::wording::{explanations, title};

use super::CaseResult;

pub const VARIES: &str = "result-varies";
pub const FACTS_MISMATCH: &str = "facts-mismatch";
pub const LAW_BROKEN: &str = "law-broken";
const WRONG_PIXELS: &str = "wrong-pixels";

/// Everything that a failure may be called, simplest first.
pub fn titles(result: &CaseResult) -> Vec<String> {
    titles_by(result, |diagnosis| diagnosis.causes.clone())
}

/// The same if it had only the causes that `chosen` gives it.
pub fn titles_by(result: &CaseResult, chosen: impl Fn(&Diagnosis) -> Vec<Cause>) -> Vec<String> {
    let Some(diagnosis) = result.outcome.diagnosis.as_ref().filter(|_| result.variation.is_none()) else {
        return Vec::from_iter(result.variation.as_ref().map(|_| VARIES.into()));
    };
    let mut titles = Vec::from_iter(explanations(&chosen(diagnosis)).map(title));
    titles.extend(
        (!diagnosis.laws_broken.is_empty()).then(|| format!("{LAW_BROKEN} ({})", diagnosis.laws_broken.join(", "))),
    );
    // Both halves are in the title, so that a known failure of one cannot forgive the other.
    match (diagnosis.mismatches.is_empty(), diagnosis.faults_pixels()) {
        (true, _) => titles,
        (false, false) => vec![FACTS_MISMATCH.into()],
        (false, true) if titles.is_empty() => vec![format!("{FACTS_MISMATCH} with {WRONG_PIXELS}")],
        (false, true) => titles.iter().map(|title| format!("{FACTS_MISMATCH} with {title}")).collect(),
    }
}
