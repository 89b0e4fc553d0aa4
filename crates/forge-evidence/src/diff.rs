//! What changed between two reports.

use std::collections::{HashMap, HashSet};

use forge_judge::outcome::Verdict;
use serde::Serialize;

use crate::adapter::Backend;
use crate::membership::{Membership, Quartiles};
use crate::report::titles::titles;
use crate::report::{CaseResult, Key, Report};

/// A smaller move in the share of tolerance used is within what one rounding changes.
const NOTABLE_SHARE: f64 = 0.05;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Diff {
    /// Required results that are worse than they were, fail in another way, or are new and do not pass. If the
    /// comparison is strict, also those that have gone.
    pub regressions: usize,
    pub unchanged: usize,
    /// The worst first.
    pub results: Vec<Change>,
    pub timings: Vec<TimingChange>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    Regressed,
    DifferentFailure,
    Improved,
    Cause,
    Removed,
    Added,
    CaseEdited,
    Tolerance,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Change {
    pub change: Kind,
    #[serde(flatten)]
    pub key: Key,
    pub before: Option<Standing>,
    pub after: Option<Standing>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Standing {
    pub verdict: Verdict,
    /// Of a failure, or the reason for being blocked.
    pub cause: Option<String>,
    pub tolerance_used: Option<f64>,
    pub case_hash: String,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct TimingChange {
    pub adapter_label: String,
    pub lights: u32,
    /// `gpu` or `cpuBinning`.
    pub clock: &'static str,
    pub before: Quartiles,
    pub after: Quartiles,
}

impl Diff {
    pub fn between(before: &Report, after: &Report, is_strict: bool) -> Self {
        // Two reports of one adapter each are compared whatever the adapters, which is how a driver change is seen.
        let adapters = |report: &Report| {
            HashSet::<_>::from_iter(report.adapters.iter().map(|adapter| (&adapter.adapter_label, adapter.backend)))
                .len()
        };
        let is_across = adapters(before) == 1 && adapters(after) == 1;
        let pairing = |key: &Key| match key.clone() {
            key if is_across => Key { adapter_label: String::new(), backend: Backend::Unknown, ..key },
            key => key,
        };
        let mut earlier: HashMap<Key, &CaseResult> =
            before.results.iter().map(|result| (pairing(&result.key), result)).collect();
        let mut pairs = Vec::from_iter(after.results.iter().map(|new| (earlier.remove(&pairing(&new.key)), Some(new))));
        let gone = before.results.iter().filter(|old| earlier.contains_key(&pairing(&old.key)));
        pairs.extend(gone.map(|old| (Some(old), None)));

        let is_regression = |pair: &&(Option<&CaseResult>, Option<&CaseResult>)| match **pair {
            (old, None) => is_strict && old.is_some_and(|old| old.required),
            (None, Some(new)) => new.required && new.outcome.verdict != Verdict::Pass,
            (Some(old), Some(new)) => {
                new.required && (is_worse(old.outcome.verdict, new.outcome.verdict) || fails_otherwise(old, new))
            }
        };
        let mut results = Vec::from_iter(pairs.iter().filter_map(|&(old, new)| Change::between(old, new)));
        results.sort_by_key(|change| change.change);
        let timings = after.matrices().flat_map(|new| {
            let is_its = |old: &&Membership| {
                is_across || old.collected.adapter.adapter_label == new.collected.adapter.adapter_label
            };
            before.matrices().find(is_its).map_or(Vec::new(), |old| timings(old, new))
        });
        Self {
            regressions: pairs.iter().filter(is_regression).count(),
            unchanged: pairs.len() - results.len(),
            results,
            timings: timings.collect(),
        }
    }
}

/// A failure that becomes blocked has not been mended, so only a pass is better.
fn is_worse(before: Verdict, after: Verdict) -> bool {
    before != after && after != Verdict::Pass
}

/// Whether one case gave two wrong pictures that no change of driver accounts for.
fn fails_otherwise(old: &CaseResult, new: &CaseResult) -> bool {
    let signatures = old.signature.as_ref().zip(new.signature.as_ref());
    old.case_hash == new.case_hash && signatures.is_some_and(|(old, new)| !old.matches(new))
}

impl Change {
    fn between(old: Option<&CaseResult>, new: Option<&CaseResult>) -> Option<Self> {
        let [before, after] = [old, new].map(|result| result.map(Standing::of));
        let change = match (&before, &after) {
            (None, _) => Kind::Added,
            (_, None) => Kind::Removed,
            (Some(old), Some(new)) if is_worse(old.verdict, new.verdict) => Kind::Regressed,
            (Some(old), Some(new)) if new.verdict != old.verdict => Kind::Improved,
            _ if old.zip(new).is_some_and(|(old, new)| fails_otherwise(old, new)) => Kind::DifferentFailure,
            (Some(old), Some(new)) if new.cause != old.cause => Kind::Cause,
            (Some(old), Some(new)) if new.case_hash != old.case_hash => Kind::CaseEdited,
            (Some(old), Some(new)) => {
                let (old, new) = old.tolerance_used.zip(new.tolerance_used)?;
                ((new - old).abs() >= NOTABLE_SHARE * old.max(1.0)).then_some(Kind::Tolerance)?
            }
        };
        Some(Self { change, key: new.or(old)?.key.clone(), before, after })
    }
}

impl Standing {
    fn of(result: &CaseResult) -> Self {
        let outcome = &result.outcome;
        Self {
            verdict: outcome.verdict,
            cause: outcome
                .reason
                .as_ref()
                .map(|reason| reason.code.clone())
                .or_else(|| titles(result).into_iter().next()),
            tolerance_used: outcome.figures.as_ref().and_then(|figures| figures.tolerance_used),
            case_hash: result.case_hash.clone(),
        }
    }
}

/// Medians that moved by more than the two interquartile ranges together.
fn timings(old: &Membership, new: &Membership) -> Vec<TimingChange> {
    let mut changes = Vec::new();
    for (was, is) in old.assessment.by_lights.iter().zip(&new.assessment.by_lights) {
        for (clock, pair) in [("gpu", was.gpu.zip(is.gpu)), ("cpuBinning", was.cpu_binning.zip(is.cpu_binning))] {
            let Some((before, after)) = pair else { continue };
            if (after.median_ns - before.median_ns).abs() > before.spread_ns() + after.spread_ns() {
                let adapter_label = new.collected.adapter.adapter_label.clone();
                changes.push(TimingChange { adapter_label, lights: is.lights, clock, before, after });
            }
        }
    }
    changes
}
