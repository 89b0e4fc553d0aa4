//! A run's failures, grouped by what is wrong, so that forty red cases read as one finding.

use std::cmp::Reverse;

use forge_judge::judge::Cause;
use forge_judge::outcome::Verdict;
use forge_judge::wording::{explanations, label, title};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::place::{Place, Survey};
use super::titles::{FACTS_MISMATCH, LAW_BROKEN, VARIES, titles};
use super::{CaseResult, Manifest};

pub const UNNAMED: &str = "no cause named";

/// One thing that is wrong, and the results that show it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Finding {
    /// Such as "decay (exponent 1)".
    pub title: String,
    pub hint: String,
    /// Empty if no known fault fits. Several are always seen together.
    pub causes: Vec<Cause>,
    /// Other explanations that fit as well.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub alternatives: Vec<Vec<Cause>>,
    /// Indices of results. One with several faults is in several findings.
    pub results: Vec<usize>,
    pub place: Place,
}

/// Those with a cause come first, and of them the one that explains most.
pub fn findings(manifest: &Manifest, results: &[CaseResult]) -> Vec<Finding> {
    let mut left = Vec::from_iter((0..results.len()).filter(|&index| results[index].outcome.verdict == Verdict::Fail));
    if left.is_empty() {
        return Vec::new();
    }
    let survey = Survey::new(manifest, results);
    let uncaused = |title: &str, hint: &str, results: Vec<usize>| Finding {
        title: title.into(),
        hint: hint.into(),
        causes: Vec::new(),
        alternatives: Vec::new(),
        place: survey.place(&results),
        results,
    };
    let mut findings = Vec::new();
    for (title, hint) in [
        (VARIES, "look for uninitialised memory, a race, or a random seed"),
        (FACTS_MISMATCH, "the engine's account of a frame is not what the case's phases call for"),
    ] {
        let own = Vec::from_iter(left.extract_if(.., |&mut index| titles(&results[index]) == [title]));
        findings.extend((!own.is_empty()).then(|| uncaused(title, hint, own)));
    }

    let named = Vec::from_iter(left.extract_if(.., |&mut index| !causes_of(&results[index]).is_empty()));
    for (causes, own) in by_cause(results, &named) {
        let hint = Vec::from_iter(causes.iter().map(|cause| cause.hint.as_str())).join("; and ");
        let (alternatives, place) = (alternatives(results, &causes, &own), survey.place(&own));
        findings.push(Finding { title: title(&causes), hint, causes, alternatives, results: own, place });
    }

    let law_of = |index: usize| titles(&results[index]).into_iter().find(|title| title.starts_with(LAW_BROKEN));
    let mut lawless = Vec::from_iter(left.extract_if(.., |&mut index| law_of(index).is_some()));
    let hint = "no known fault fits; the residual and the pictures show where it is wrong";
    findings.extend(survey.groups(left).into_iter().map(|own| uncaused(UNNAMED, hint, own)));
    lawless.sort_by_key(|&index| law_of(index));
    for own in lawless.chunk_by(|&one, &next| law_of(one) == law_of(next)) {
        let about = &survey.case_of(own[0]).about;
        let hint = if about.is_empty() { "parts of the picture that must agree do not" } else { about };
        findings.push(uncaused(&law_of(own[0]).unwrap_or_default(), hint, own.into()));
    }
    findings
}

fn causes_of(result: &CaseResult) -> &[Cause] {
    result.outcome.diagnosis.as_ref().map_or(&[], |diagnosis| &diagnosis.causes)
}

/// Each fault of a first explanation, with its results. Faults with the very same results go together.
fn by_cause(results: &[CaseResult], named: &[usize]) -> Vec<(Vec<Cause>, Vec<usize>)> {
    let mut faults = Vec::<(&Cause, Vec<usize>)>::new();
    for &index in named {
        for cause in explanations(causes_of(&results[index])).take(1).flatten() {
            match faults.iter_mut().find(|(known, _)| label(known) == label(cause)) {
                Some((_, own)) => own.push(index),
                None => faults.push((cause, vec![index])),
            }
        }
    }
    let mut groups = Vec::<(Vec<Cause>, Vec<usize>)>::new();
    for (cause, own) in faults {
        match groups.iter_mut().find(|(_, known)| *known == own) {
            Some((causes, _)) => causes.push(cause.clone()),
            None => groups.push((vec![cause.clone()], own)),
        }
    }
    groups.sort_by_key(|(_, own)| Reverse(own.len()));
    groups.into_iter().map(|(causes, own)| (Cause::joined(causes), own)).collect()
}

/// The other explanations of every result that `causes` explain by themselves.
fn alternatives(results: &[CaseResult], causes: &[Cause], own: &[usize]) -> Vec<Vec<Cause>> {
    let lists = own.iter().map(|&index| Vec::from_iter(explanations(causes_of(&results[index]))));
    let shared = lists.filter(|list| list[0].len() == causes.len()).reduce(|mut shared, list| {
        shared.retain(|explanation| list.contains(explanation));
        shared
    });
    shared.into_iter().flatten().filter(|other| title(other) != title(causes)).map(Vec::from).collect()
}
