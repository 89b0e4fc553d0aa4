//! A report's findings as they stand against the known failures, and its reasons for being blocked.

use std::collections::HashMap;

use forge_case::text::word;
use forge_judge::wording::title;
use serde::Serialize;

use crate::expectations::{Review, Ruled, Ruling};
use crate::report::titles::titles;
use crate::report::{self, Report};

#[derive(Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Finding {
    /// Such as "decay (exponent 1)".
    pub title: String,
    pub hint: String,
    /// Where it lives, and what else would fit.
    pub sentences: Vec<String>,
    /// Indices of results.
    pub results: Vec<usize>,
    /// Whether the user has listed it as a known failure.
    pub is_known: bool,
}

impl Finding {
    fn new(title: String, hint: &str, results: Vec<usize>) -> Self {
        Self { title, hint: hint.into(), sentences: Vec::new(), results, is_known: false }
    }

    /// With only those of its results that no expectation rules on, if there are any.
    fn unruled(finding: &report::Finding, review: &Review) -> Option<Self> {
        let results =
            Vec::from_iter(finding.results.iter().copied().filter(|index| !review.rulings.contains_key(index)));
        let others = Vec::from_iter(finding.alternatives.iter().map(|causes| title(causes))).join("; ");
        let others = (!others.is_empty()).then(|| format!("Other causes fit as well: {others}."));
        let sentences = finding.place.sentences.iter().cloned().chain(others).collect();
        (!results.is_empty()).then(|| Self { sentences, ..Self::new(finding.title.clone(), &finding.hint, results) })
    }

    /// Its sentences, and then its hint.
    pub fn paragraph(&self) -> String {
        if self.sentences.is_empty() {
            self.hint.clone()
        } else {
            format!("{} Hint: {}", self.sentences.join(" "), self.hint)
        }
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
        Some(Finding::new(format!("blocked: {}", reason.code), &reason.hint, vec![index]))
    }))
}

/// What is new comes before what is known.
pub fn findings(report: &Report, review: &Review) -> Vec<Finding> {
    let ruled = grouped(review.rulings.iter().map(|(&index, Ruling { status, entry, reason, cause })| {
        let hint = match status {
            Ruled::KnownFailure => reason.clone(),
            Ruled::UnexpectedPass => format!("remove or narrow failures[{entry}] of the expectations: {reason}"),
            Ruled::DifferentFailure => {
                format!("the picture is wrong in another way than failures[{entry}] of the expectations was: {reason}")
            }
            Ruled::DifferentCause => {
                let found = titles(&report.results[index]).into_iter().next().unwrap_or("none".into());
                let listed = cause.as_deref().unwrap_or_default();
                format!("the cause is now {found}, and failures[{entry}] of the expectations says {listed}: {reason}")
            }
        };
        Finding { is_known: review.forgives(index), ..Finding::new(word(status), &hint, vec![index]) }
    }));
    let new = report.findings.iter().filter_map(|finding| Finding::unruled(finding, review));
    let mut findings = Vec::from_iter(new.chain(ruled));
    findings.sort_by_key(|finding| finding.is_known);
    findings
}
