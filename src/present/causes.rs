//! Failures grouped by cause, so that forty red cases read as one finding.

use serde::Serialize;

use super::number;
use crate::evidence::{CaseResult, Report, Verdict};
use crate::judge::Cause;

#[derive(Serialize)]
pub struct Finding {
    /// Such as "decay (exponent 1)". None for the failures that no fault explains.
    pub title: Option<String>,
    pub hint: String,
    /// Indices of results.
    pub results: Vec<usize>,
}

pub fn label(cause: &Cause) -> String {
    let parameter = |(name, value): (&String, &serde_json::Value)| {
        format!("{name} {}", value.as_f64().map(number).or(value.as_str().map(String::from)).unwrap_or_default())
    };
    match Vec::from_iter(cause.parameters.iter().map(parameter)).join(", ") {
        parameters if parameters.is_empty() => cause.id.clone(),
        parameters => format!("{} ({parameters})", cause.id),
    }
}

/// Each explanation of a result: one cause, or a pair that only fits together.
pub fn explanations(causes: &[Cause]) -> impl Iterator<Item = &[Cause]> {
    causes.chunks(if causes.iter().any(|cause| cause.with.is_some()) { 2 } else { 1 })
}

/// The explanation that the most failures share takes them all, and so on with those that are left.
pub fn findings(report: &Report) -> Vec<Finding> {
    let of = |index: usize| {
        explanations(report.results[index].outcome.diagnosis.as_ref().map_or(&[], |diagnosis| &diagnosis.causes))
    };
    let ids =
        |explanation: &[Cause]| std::collections::BTreeSet::from_iter(explanation.iter().map(|cause| cause.id.clone()));
    let mut left: Vec<usize> =
        (0..report.results.len()).filter(|&index| report.results[index].outcome.verdict == Verdict::Fail).collect();
    let mut findings = Vec::new();
    let kinds: [(_, _, fn(&CaseResult) -> bool); 2] = [
        ("result-varies", "look for uninitialised memory, a race, or a random seed", |result| {
            result.variation.is_some()
        }),
        ("facts-mismatch", "the engine's account of a frame is not what the case's phases call for", |result| {
            result.outcome.diagnosis.as_ref().is_some_and(|diagnosis| !diagnosis.mismatches.is_empty())
        }),
    ];
    for (title, hint, is_of_kind) in kinds {
        let results = Vec::from_iter(left.extract_if(.., |&mut index| is_of_kind(&report.results[index])));
        findings.extend((!results.is_empty()).then(|| Finding {
            title: Some(title.into()),
            hint: hint.into(),
            results,
        }));
    }
    loop {
        // In order of first appearance, which within a result is simplest first.
        let mut shared = Vec::<(_, Vec<(usize, &[Cause])>)>::new();
        for (index, explanation) in
            left.iter().flat_map(|&index| of(index).map(move |explanation| (index, explanation)))
        {
            match shared.iter_mut().find(|(known, _)| *known == ids(explanation)) {
                Some((_, members)) => members.push((index, explanation)),
                None => shared.push((ids(explanation), vec![(index, explanation)])),
            }
        }
        let Some((_, members)) = shared.into_iter().rev().max_by_key(|(_, members)| members.len()) else { break };
        let title = |explanation: &[Cause]| Vec::from_iter(explanation.iter().map(label)).join(" with ");
        let titles: Vec<String> = members.iter().map(|member| title(member.1)).collect();
        let commonest = (0..titles.len())
            .rev()
            .max_by_key(|&at| titles.iter().filter(|other| **other == titles[at]).count())
            .unwrap_or(0);
        let hint = Vec::from_iter(members[commonest].1.iter().map(|cause| cause.hint.as_str())).join("; and ");
        let results: Vec<usize> = members.iter().map(|member| member.0).collect();
        left.retain(|index| results.binary_search(index).is_err());
        findings.push(Finding { title: Some(titles[commonest].clone()), hint, results });
    }
    let hint = "no known fault fits; the residual and the pictures show where it is wrong".into();
    findings.extend((!left.is_empty()).then_some(Finding { title: None, hint, results: left }));
    findings
}
