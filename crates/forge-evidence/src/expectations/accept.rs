//! Writes a report's failures down as known ones.

use forge_case::document::Document;
use forge_judge::outcome::Verdict;

use super::{Expectations, Known};
use crate::report::titles::titles;
use crate::report::{CaseResult, Report};

pub struct Accepted {
    pub expectations: Expectations,
    /// How many results they forgive.
    pub forgiven: usize,
    /// Those that did not pass and that nothing can forgive: they vary, or their evidence is missing.
    pub unforgiven: Vec<String>,
}

impl Expectations {
    /// An entry for each failure of `report`, in place of those that apply to any of its results. They keep their reasons.
    pub fn accepting(self, report: &Report) -> Accepted {
        let (stale, mut failures): (Vec<_>, Vec<_>) =
            self.failures.into_iter().partition(|own| own.results_in(report).next().is_some());
        let mut earlier_reasons = vec![None; report.results.len()];
        for known in stale.iter().rev() {
            known.results_in(report).for_each(|(index, _)| earlier_reasons[index] = Some(&known.reason));
        }
        let indexed = Vec::from_iter(report.results.iter().zip(earlier_reasons));
        for of_case in indexed.chunk_by(|one, next| one.0.key.case_id == next.0.key.case_id) {
            let results = Vec::from_iter(of_case.iter().map(|own| own.0));
            let entries = Vec::from_iter(of_case.iter().map(|&(result, reason)| Known::of(result, reason)));
            let serves_all = |known: &&Known| {
                let is_like = |(own, result): (&Option<Known>, &&CaseResult)| {
                    own.as_ref().is_some_and(|own| own.cause == known.cause) && known.looks_like(result)
                };
                entries.iter().zip(&results).all(is_like)
            };
            match entries[0].as_ref().filter(serves_all) {
                Some(known) => failures.push(known.clone()),
                None => failures.extend(
                    entries
                        .iter()
                        .zip(&results)
                        .filter_map(|(own, result)| Some(own.clone()?.narrowed(result, &results))),
                ),
            }
        }
        let expectations = Self { failures, schema_version: Self::LATEST_VERSION, ..self };
        let review = expectations.review(report);
        let unmet = report.results.iter().enumerate().filter(|(_, result)| result.outcome.verdict != Verdict::Pass);
        let (forgiven, unforgiven): (Vec<_>, Vec<_>) = unmet.partition(|&(index, _)| review.forgives(index));
        let unforgiven = unforgiven.into_iter().map(|(_, result)| result.key.to_string()).collect();
        Accepted { expectations, forgiven: forgiven.len(), unforgiven }
    }
}

impl Known {
    /// None if it passed, or cannot be forgiven.
    fn of(result: &CaseResult, earlier_reason: Option<&String>) -> Option<Self> {
        let title = titles(result).into_iter().next();
        let (cause, reason) = match (&result.outcome.reason, &result.outcome.diagnosis) {
            (Some(reason), _) if reason.code == "case-unsupported" => {
                (Some(reason.code.clone()), reason.detail.clone())
            }
            (None, Some(diagnosis)) if result.variation.is_none() => {
                // The cause of a faint error may differ from one driver to another, and its signature does not.
                let needs_cause = result.signature.is_none() || !diagnosis.mismatches.is_empty();
                let reason = format!("accepted as it was drawn: {}", title.as_deref().unwrap_or("no cause named"));
                (needs_cause.then(|| title.unwrap_or("none".into())), reason)
            }
            _ => return None,
        };
        let reason = earlier_reason.cloned().unwrap_or(reason);
        Some(Self {
            case: globset::escape(&result.key.case_id),
            cause,
            reason,
            signature: result.signature.clone(),
            ..Self::default()
        })
    }

    /// Confined to `result`, by whatever tells it from the `others` of its case.
    fn narrowed(self, CaseResult { key, .. }: &CaseResult, others: &[&CaseResult]) -> Self {
        let keys = || others.iter().map(|other| &other.key);
        Self {
            adapter: keys().any(|other| other.adapter_label != key.adapter_label).then(|| key.adapter_label.clone()),
            backend: keys().any(|other| other.backend != key.backend).then_some(key.backend),
            pipeline: key.pipeline.filter(|_| keys().any(|other| other.pipeline != key.pipeline)),
            format: key.format.filter(|_| keys().any(|other| other.format != key.format)),
            ..self
        }
    }
}
