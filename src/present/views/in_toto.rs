//! `report.intoto.json`: an unsigned in-toto statement with the test-result predicate, version 0.1.

use std::io::{self, Write};

use serde_json::json;

use super::{Sources, View};
use crate::evidence::Verdict;

pub const VIEW: View = View {
    file: "report.intoto.json",
    opening: "{\n  \"_type\": \"https://in-toto.io/Statement/v1\",\n  \"subject\": [\n    {\n      \"name\": \"report.json\"",
    write,
};

/// It follows the evidence, so a known failure is still a failure here.
fn write(Sources { report, manifest_sha256, report_sha256, .. }: &Sources, file: &mut dyn Write) -> io::Result<()> {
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
    let mut subject = vec![json!({ "name": "report.json", "digest": { "sha256": report_sha256 } })];
    subject.extend(commit.map(|head| json!({ "digest": { "gitCommit": head.to_lowercase() } })));
    let statement = json!({
        "_type": "https://in-toto.io/Statement/v1",
        "subject": subject,
        "predicateType": "https://in-toto.io/attestation/test-result/v0.1",
        "predicate": {
            "result": result,
            "configuration": [{ "name": "manifest.json", "digest": { "sha256": manifest_sha256 } }],
            "passedTests": passed,
            "warnedTests": warned,
            "failedTests": failed,
        },
    });
    writeln!(file, "{statement:#}")
}
