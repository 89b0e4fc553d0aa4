//! Failures grouped by cause, so that forty red cases read as one finding.

use std::collections::HashMap;

use forge_case::text::word;
use forge_judge::judge::Cause;
use forge_judge::outcome::Verdict;
use forge_judge::wording::{explanations, title};
use serde::Serialize;

use crate::expectations::{Review, Ruled, Ruling};
use crate::report::Report;
use crate::report::titles::{FACTS_MISMATCH, VARIES, titles};

#[derive(Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Finding {
    /// Such as "decay (exponent 1)". None for the failures that no fault explains.
    pub title: Option<String>,
    pub hint: String,
    /// Indices of results.
    pub results: Vec<usize>,
    /// Whether the user has listed it as a known failure.
    pub is_known: bool,
}

impl Finding {
    fn new(title: Option<String>, hint: &str, results: Vec<usize>) -> Self {
        Self { title, hint: hint.into(), results, is_known: false }
    }

    pub fn heading(&self) -> &str {
        self.title.as_deref().unwrap_or("no cause named")
    }

    /// The first `limit` ids.
    pub fn cases(&self, report: &Report, limit: usize) -> String {
        let mut ids = Vec::from_iter(self.results.iter().map(|&index| &*report.results[index].key.case_id));
        ids.dedup();
        let more = if ids.len() > limit { format!(" and {} more", ids.len() - limit) } else { String::new() };
        ids[..ids.len().min(limit)].join(", ") + &more
    }
}

/// Results with the same title and hint make one finding, in order of first appearance.
fn grouped(members: impl Iterator<Item = Finding>) -> Vec<Finding> {
    let (mut findings, mut place) = (Vec::<Finding>::new(), HashMap::new());
    for member in members {
        let index = *place.entry((member.title.clone(), member.hint.clone())).or_insert(findings.len());
        match findings.get_mut(index) {
            Some(finding) => finding.results.extend(member.results),
            None => findings.push(member),
        }
    }
    findings
}

/// Blocked results that are not known failures, by reason.
pub fn blockers(report: &Report, review: &Review) -> Vec<Finding> {
    grouped(report.results.iter().enumerate().filter_map(|(index, result)| {
        let reason = result.outcome.reason.as_ref().filter(|_| !review.forgives(index))?;
        Some(Finding::new(Some(format!("blocked: {}", reason.code)), &reason.hint, vec![index]))
    }))
}

/// What is new comes before what is known.
pub fn findings(report: &Report, review: &Review) -> Vec<Finding> {
    let ruled = grouped(review.rulings.iter().map(|(&index, Ruling { status, entry, reason, cause })| {
        let hint = match status {
            Ruled::KnownFailure => reason.clone(),
            Ruled::UnexpectedPass => format!("remove or narrow failures[{entry}] of the expectations: {reason}"),
            Ruled::DifferentCause => {
                let found = titles(&report.results[index]).into_iter().next().unwrap_or("none".into());
                let listed = cause.as_deref().unwrap_or_default();
                format!("the cause is now {found}, and failures[{entry}] of the expectations says {listed}: {reason}")
            }
        };
        Finding { is_known: review.forgives(index), ..Finding::new(Some(word(status)), &hint, vec![index]) }
    }));
    let is_new =
        |index: &usize| report.results[*index].outcome.verdict == Verdict::Fail && !review.rulings.contains_key(index);
    let mut findings = [by_cause(report, (0..report.results.len()).filter(is_new).collect()), ruled].concat();
    findings.sort_by_key(|finding| finding.is_known);
    findings
}

/// The explanation that the most failures share takes them all, and so on with those that are left.
fn by_cause(report: &Report, mut left: Vec<usize>) -> Vec<Finding> {
    let of = |index: usize| {
        explanations(report.results[index].outcome.diagnosis.as_ref().map_or(&[], |diagnosis| &diagnosis.causes))
    };
    let ids =
        |explanation: &[Cause]| std::collections::BTreeSet::from_iter(explanation.iter().map(|cause| cause.id.clone()));
    let mut findings = Vec::new();
    for (title, hint) in [
        (VARIES, "look for uninitialised memory, a race, or a random seed"),
        (FACTS_MISMATCH, "the engine's account of a frame is not what the case's phases call for"),
    ] {
        let results = Vec::from_iter(left.extract_if(.., |&mut index| titles(&report.results[index]) == [title]));
        findings.extend((!results.is_empty()).then(|| Finding::new(Some(title.into()), hint, results)));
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

        let titles: Vec<String> = members.iter().map(|member| title(member.1)).collect();
        let commonest = (0..titles.len())
            .rev()
            .max_by_key(|&at| titles.iter().filter(|other| **other == titles[at]).count())
            .unwrap_or(0);
        let hint = Vec::from_iter(members[commonest].1.iter().map(|cause| cause.hint.as_str())).join("; and ");
        let results: Vec<usize> = members.iter().map(|member| member.0).collect();
        left.retain(|index| results.binary_search(index).is_err());
        findings.push(Finding::new(Some(titles[commonest].clone()), &hint, results));
    }
    let hint = "no known fault fits; the residual and the pictures show where it is wrong";
    findings.extend((!left.is_empty()).then(|| Finding::new(None, hint, left)));
    findings
}
