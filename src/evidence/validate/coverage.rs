//! Checks that results and manifest match one to one.

use std::collections::HashSet;

use super::Problem;
use crate::evidence::{Key, Manifest, Report};
use crate::present::word;
use crate::producer::ProducerKind;

pub(super) fn check(manifest: &Manifest, report: &Report) -> Vec<Problem> {
    let mut problems = Vec::new();
    let absent = |what: String| Problem::new("adapter-missing", "adapters", format!("the manifest needs {what}"));
    if report.adapters.is_empty() {
        problems.push(absent("at least one adapter".into()));
    }
    for backend in &manifest.backends {
        if !report.adapters.iter().any(|adapter| adapter.backend == *backend) {
            problems.push(absent(format!("results on {}", word(backend))));
        }
    }
    for label in &manifest.adapters {
        if !report.adapters.iter().any(|adapter| adapter.adapter_label == *label) {
            problems.push(absent(format!("results on {label:?}")));
        }
    }
    let producer = word(&manifest.producer);
    if manifest.producer != ProducerKind::External && report.adapters.iter().any(|adapter| adapter.producer != producer)
    {
        problems.push(absent(format!("every adapter's producer to be {producer:?}")));
    }

    let owed_by_all = |case| report.adapters.iter().flat_map(move |adapter| manifest.keys(case, adapter));
    let owed: Vec<Key> = manifest.cases.iter().flat_map(|declared| owed_by_all(&declared.case)).collect();
    let declared: HashSet<&Key> = owed.iter().collect();
    if declared.len() < owed.len() {
        problems.push(Problem::new("adapter-repeated", "adapters", "two adapters have the same label and backend"));
    }
    let mut seen = HashSet::new();
    for (index, key) in report.results.iter().map(|result| manifest.as_declared(&result.key)).enumerate() {
        let at = format!("results[{index}]");
        if !declared.contains(&key) {
            problems.push(Problem::new("result-undeclared", at, format!("the manifest does not declare {key}")));
        } else if !seen.insert(key.clone()) {
            problems.push(Problem::new("result-repeated", at, format!("{key} appears more than once")));
        }
    }
    let missing = owed.iter().filter(|key| !seen.contains(key));
    problems
        .extend(missing.map(|key| Problem::new("result-missing", "results", format!("there is no result for {key}"))));
    problems
}
