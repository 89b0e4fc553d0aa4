//! Joins shards, backends and machines into one report.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use forge_case::document;
use forge_case::error::{Error, Reason, Result, Status};
use forge_case::text::word;
use forge_judge::judge::JUDGE_VERSION;

use crate::artifact::Artifact;
use crate::folder::Folder;
use crate::problem::Problem;
use crate::report::findings::findings;
use crate::report::{Manifest, Part, Report, RunFacts, Shard, Source};
use crate::validate::{Valid, coverage};
use crate::weighing::weigh;

/// Stages the inputs' files in `folder`. `run` describes the merge itself.
pub fn merge(inputs: &[Valid], folder: &Folder, run: RunFacts) -> Result<(Manifest, Report)> {
    let first = &inputs[0];
    inputs.iter().try_for_each(|input| agree(first, input))?;
    check_shards(inputs)?;
    let reports = || inputs.iter().map(|input| &input.report);

    let mut manifest = first.manifest.clone();
    for input in inputs {
        extend_distinct(&mut manifest.backends, &input.manifest.backends);
        extend_distinct(&mut manifest.adapters, &input.manifest.adapters);
    }
    let mut adapters = Vec::new();
    reports().for_each(|report| extend_distinct(&mut adapters, &report.adapters));
    let rank: HashMap<&str, usize> = manifest.cases.iter().map(|declared| &*declared.case_id).zip(0..).collect();
    let mut results = Vec::from_iter(reports().flat_map(|report| report.results.clone()));
    results.sort_by_key(|result| rank[&*result.key.case_id]);

    let dirt = || reports().map(|report| report.source_dirty);
    let is_dirty = dirt().find(|&dirty| dirty == Some(true)).unwrap_or_else(|| dirt().min().flatten());
    let source = Source { head: first.report.source_head.clone(), is_dirty };
    let matrices = reports().flat_map(Report::matrices).cloned().collect();
    let run = RunFacts { parts: reports().flat_map(parts).collect(), ..run };
    let mut report = Report::new(&manifest, source, first.report.authority.clone(), adapters, results, matrices, run);
    if let [Problem { code, message, .. }, rest @ ..] = &coverage::check(&manifest, &report)[..] {
        let rest = if rest.is_empty() { String::new() } else { format!(", and {} more like it", rest.len()) };
        return Err(refusal(code, format!("{message}{rest}"), "give the evidence of each shard and adapter once"));
    }

    let mut log = Vec::new();
    for Valid { folder: from, report, .. } in inputs {
        let root = from.canonicalize().map_err(|cause| Error::unreadable(from, cause))?;
        for artifact in Artifact::all_in(&document::to_value(report)) {
            if report.run.views.contains(&artifact) {
                continue;
            }
            let contents = artifact.read(&root).map_err(|problem| Error::unreadable(from, problem.message))?;
            if report.producer_log.as_ref() == Some(&artifact) {
                log.extend(contents);
            } else {
                folder.stage_copy(&artifact, &contents)?;
            }
        }
    }
    // A cause that agreed with one shard may not agree with the rest.
    weigh(&manifest, &mut report.results, &folder.staging());
    report.findings = findings(&manifest, &report.results);
    report.blobs = reports().flat_map(|report| report.blobs.clone()).collect();
    report.producer_log = (!log.is_empty()).then(|| folder.stage("logs/producer", "txt", &log)).transpose()?;
    Ok((manifest, report))
}

fn refusal(code: &str, detail: String, hint: &str) -> Error {
    Reason::new(code, detail, "the whole of one manifest, at one commit", hint).ending(Status::Invalid)
}

fn extend_distinct<T: Clone + PartialEq>(known: &mut Vec<T>, more: &[T]) {
    for item in more {
        if !known.contains(item) {
            known.push(item.clone());
        }
    }
}

/// Manifests may differ only in the adapters that they require.
fn agree(first: &Valid, other: &Valid) -> Result<()> {
    let [one, two] = [first, other].map(|input| input.folder.display());
    if other.report.judge_version != JUDGE_VERSION {
        let reason = *refusal("judge-changed", format!("{two} is from an earlier judge"), "run it again").reason;
        return Err(reason.ending(Status::Blocked));
    }
    let heads = [first, other].map(|input| input.report.source_head.as_deref().unwrap_or("none"));
    if !Source::is_same_commit(heads[0], heads[1]) {
        let detail = format!("{one} is of commit {}, and {two} of {}", heads[0], heads[1]);
        return Err(refusal("source-head-mismatch", detail, "run every part at one commit"));
    }
    let [ours, theirs] = [first, other].map(|input| {
        let bare = Manifest { backends: Vec::new(), adapters: Vec::new(), ..input.manifest.without_cases() };
        let mut fields = document::to_value(&bare);
        fields["cases"] = input.manifest.cases.iter().map(|declared| &*declared.case_hash).collect();
        fields
    });
    let mut fields =
        [&ours, &theirs].into_iter().filter_map(|manifest| manifest.as_object()).flat_map(|map| map.keys());
    if let Some(field) = fields.find(|&field| ours[field] != theirs[field]) {
        let detail = format!("the manifests of {one} and {two} differ in {field}");
        return Err(refusal("manifest-mismatch", detail, "give every part the same --manifest"));
    }
    if first.report.authority != other.report.authority {
        let detail = format!("{one} and {two} have different calibrations");
        return Err(refusal("authority-mismatch", detail, "use one forge-parity and one --calibration for every part"));
    }
    Ok(())
}

/// Names a gap or a repeat by its shard. Where the counts differ, the results themselves show it.
fn check_shards(inputs: &[Valid]) -> Result<()> {
    let mut given = BTreeMap::<String, Vec<Shard>>::new();
    for Valid { report, .. } in inputs {
        let names =
            report.adapters.iter().map(|adapter| format!("{} ({})", adapter.adapter_label, word(&adapter.backend)));
        for name in BTreeSet::from_iter(names) {
            let (shards, shard) = (given.entry(name.clone()).or_default(), report.share());
            if shards.contains(&shard) {
                let part = if shard == Shard::WHOLE { "a whole run".into() } else { format!("shard {shard}") };
                return Err(refusal("shard-repeated", format!("{part} on {name} is given twice"), "leave one out"));
            }
            shards.push(shard);
        }
    }
    for (name, shards) in given {
        let count = shards[0].count;
        let missing = (1..=count).map(|index| Shard { index, count }).filter(|shard| !shards.contains(shard));
        let missing = Vec::from_iter(missing.take(10).map(|shard| shard.to_string()));
        if !missing.is_empty() && shards.iter().all(|shard| shard.count == count) {
            let detail = format!("there is no evidence for shard {} on {name}", missing.join(", "));
            return Err(refusal("shard-missing", detail, "each adapter needs every shard; run it, and merge again"));
        }
    }
    Ok(())
}

fn parts(report: &Report) -> Vec<Part> {
    let RunFacts { started_at, seconds, host, command, directory, parts, .. } = report.run.clone();
    if !parts.is_empty() {
        return parts;
    }
    let mut case_ids = Vec::from_iter(report.results.iter().map(|result| result.key.case_id.clone()));
    case_ids.dedup();
    vec![Part {
        started_at,
        seconds,
        host,
        command,
        directory,
        shard: report.shard,
        adapters: report.adapters.clone(),
        case_ids,
    }]
}
