//! `report.intoto.json`: an unsigned in-toto statement with the test-result predicate, version 0.1.

use forge_judge::outcome::Verdict;
use serde_json::{Value, json};

use crate::report::Report;

pub const FILE: &str = "report.intoto.json";
/// How the file starts, which marks it as ours.
pub const OPENING: &str =
    "{\n  \"_type\": \"https://in-toto.io/Statement/v1\",\n  \"subject\": [\n    {\n      \"name\": \"report.json\"";

/// The SHA-256 of `report.json` and of `manifest.json`, as they are written.
#[derive(Clone, Copy)]
pub struct Digests<'a> {
    pub report: &'a str,
    pub manifest: &'a str,
}

/// It follows the evidence, so a known failure is still a failure here.
///
/// `validate` derives it again, so all of it, down to the names of tests, is part of the report's format.
pub fn statement(report: &Report, digests: Digests) -> Value {
    let results = report.results.iter().map(|result| (result.key.to_string(), result.outcome.verdict, result.required));
    let matrices = report.matrices().map(|matrix| {
        (format!("timing matrix ({})", matrix.collected.adapter.adapter_label), matrix.assessment.verdict(), true)
    });
    let [mut passed, mut warned, mut failed] = [const { Vec::new() }; 3];
    for (name, verdict, is_required) in results.chain(matrices) {
        match verdict {
            Verdict::Pass => passed.push(name),
            _ if is_required => failed.push(name),
            _ => warned.push(name),
        }
    }
    let result = match (&failed[..], &warned[..]) {
        ([], []) => "PASSED",
        ([], _) => "WARNED",
        _ => "FAILED",
    };
    // A shard, or a changed tree, says nothing of the commit as a whole.
    let is_of_commit = report.shard.is_none() && report.source_dirty != Some(true);
    let is_digest = |head: &&String| [40, 64].contains(&head.len()) && hex::decode(head).is_ok();
    let commit = report.source_head.iter().filter(|head| is_of_commit && is_digest(head));
    let mut subject = vec![json!({ "name": "report.json", "digest": { "sha256": digests.report } })];
    subject.extend(commit.map(|head| json!({ "digest": { "gitCommit": head.to_lowercase() } })));
    json!({
        "_type": "https://in-toto.io/Statement/v1",
        "subject": subject,
        "predicateType": "https://in-toto.io/attestation/test-result/v0.1",
        "predicate": {
            "result": result,
            "configuration": [{ "name": "manifest.json", "digest": { "sha256": digests.manifest } }],
            "passedTests": passed,
            "warnedTests": warned,
            "failedTests": failed,
        },
    })
}
