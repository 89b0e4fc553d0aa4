//! Checks that results and manifest match one to one.

use std::collections::HashSet;

use forge_case::text::word;

use crate::adapter::ProducerKind;
use crate::problem::Problem;
use crate::report::{Key, Manifest, Report};

fn absent(what: String) -> Problem {
    Problem::new("adapter-missing", "adapters", format!("the manifest needs {what}"))
}

/// Those that the manifest requires, and that the report lacks.
pub fn absent_adapters(manifest: &Manifest, Report { adapters, .. }: &Report) -> Vec<Problem> {
    let backends =
        manifest.backends.iter().filter(|&&backend| adapters.iter().all(|adapter| adapter.backend != backend));
    let labels =
        manifest.adapters.iter().filter(|&label| adapters.iter().all(|adapter| adapter.adapter_label != *label));
    let names = backends.map(word).chain(labels.map(|label| format!("{label:?}")));
    names.map(|name| absent(format!("results on {name}"))).collect()
}

/// A shard owes fewer results, and may owe none, so the label must be one that the run's command asked for.
pub(super) fn unasked_shard(report: &Report) -> Option<Problem> {
    let shard = report.shard?;
    let is_asked = report.run.command.iter().any(|word| word.trim_start_matches("--shard=").parse() == Ok(shard));
    let message = format!("it is {shard}, and the run's command did not ask for that shard");
    (!is_asked).then(|| Problem::new("shard-mismatch", "shard", message))
}

pub fn check(manifest: &Manifest, report: &Report) -> Vec<Problem> {
    // A shard may run on just one of them.
    let mut problems = if report.shard.is_some() { Vec::new() } else { absent_adapters(manifest, report) };
    if report.adapters.is_empty() {
        problems.push(absent("at least one adapter".into()));
    }
    let producer = word(&manifest.producer);
    if manifest.producer != ProducerKind::External && report.adapters.iter().any(|adapter| adapter.producer != producer)
    {
        problems.push(absent(format!("every adapter's producer to be {producer:?}")));
    }

    let owed_by_all = |case| report.adapters.iter().flat_map(move |adapter| manifest.keys(case, adapter));
    // Shards may have run under two versions of a driver, whose adapter owes each result once.
    let mut declared = HashSet::new();
    let owed: Vec<Key> =
        report.share().cases(manifest).flat_map(owed_by_all).filter(|key| declared.insert(key.clone())).collect();
    if (1..report.adapters.len()).any(|index| report.adapters[..index].contains(&report.adapters[index])) {
        problems.push(Problem::new("adapter-repeated", "adapters", "an adapter is listed twice"));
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
