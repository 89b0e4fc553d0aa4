//! Checks that each view beside a report shows that report. One that is absent shows nothing wrong.

use std::path::Path;

use forge_case::document::read_limited;
use forge_judge::outcome::Verdict;
use serde_json::{Value, json};

use crate::artifact::MAX_BYTES;
use crate::present::views;
use crate::problem::Problem;
use crate::report::Report;

pub(super) fn check(root: &Path, report: &Report) -> Vec<Problem> {
    let present = views::ALL.iter().map(|view| view.file).filter(|name| root.join(name).symlink_metadata().is_ok());
    let shows_report = |name: &&str| {
        if report.is_first_version() {
            return first_version_agrees(&root.join(name), report);
        }
        report.run.views.iter().any(|view| view.path == *name && view.read(root).is_ok())
    };
    let message = "it is not the one that was written with this report";
    present.filter(|name| !shows_report(name)).map(|name| Problem::new("view-mismatch", name, message)).collect()
}

/// Version 1 kept no hash of its views, so they are read. Their wording is fixed, since no later release writes them.
fn first_version_agrees(file: &Path, report: &Report) -> bool {
    let agrees = match file.file_name().and_then(|name| name.to_str()) {
        Some("report.html") => page_agrees,
        Some("junit.xml") => junit_agrees,
        Some("summary.md") => summary_agrees,
        _ => return true,
    };
    let contents = file.is_file().then(|| read_limited(file, MAX_BYTES).ok()).flatten();
    contents.and_then(|contents| agrees(&String::from_utf8_lossy(&contents), report)).unwrap_or(false)
}

fn page_agrees(page: &str, report: &Report) -> Option<bool> {
    let (_, rest) = page.split_once("<script type=\"application/json\" id=\"data\">")?;
    let data: Vec<Value> = serde_json::from_str(rest.split_once("</script>")?.0).ok()?;
    let (overview, rows) = data.split_first()?;
    let stated = json!([overview["verdict"], overview["sourceHead"], overview["sourceDirty"], overview["shard"]]);
    let shard = report.shard.map(|shard| shard.to_string());
    let shown = rows.iter().map(|row| {
        let provenance = &row["provenance"];
        json!([row["caseId"], row["verdict"], row["capture"], provenance["adapter"], provenance["driver"]])
    });
    let found = report.results.iter().map(|result| {
        let capture = result.artifacts.capture.as_ref().map(|capture| &capture.path);
        let adapter = &result.provenance.adapter;
        json!([result.key.case_id, result.outcome.verdict, capture, adapter.adapter, adapter.driver])
    });
    Some(stated == json!([report.verdict, report.source_head, report.source_dirty, shard]) && shown.eq(found))
}

/// Known failures may make a pass red, or a failure skipped, but only a pass is ever a plain success.
fn junit_agrees(xml: &str, report: &Report) -> Option<bool> {
    let document = roxmltree::Document::parse(xml).ok()?;
    let tests = Vec::from_iter(document.descendants().filter(|node| node.has_tag_name("testcase")));
    let mut verdicts = Vec::new();
    for adapter in &report.adapters {
        let results = report.results.iter().filter(|result| result.provenance.adapter == *adapter);
        verdicts.extend(results.map(|result| result.outcome.verdict));
        let matrices = report.matrices().filter(|matrix| matrix.collected.adapter == *adapter);
        verdicts.extend(matrices.map(|matrix| matrix.assessment.verdict()));
    }
    let mut pairs = tests.iter().zip(&verdicts);
    let hides_nothing = pairs.all(|(test, &verdict)| verdict == Verdict::Pass || test.first_element_child().is_some());
    Some(tests.len() == verdicts.len() && hides_nothing)
}

fn summary_agrees(summary: &str, report: &Report) -> Option<bool> {
    let headline = summary.lines().find_map(|line| line.strip_prefix("## forge-parity "))?;
    let counts = report.counts;
    let tallies = [
        format!(": {} passed", counts.pass),
        format!(", {} failed", counts.fail),
        format!(", {} blocked", counts.blocked),
    ];
    let is_wrongly_green = headline.starts_with("pass") && report.verdict != Verdict::Pass;
    Some(!is_wrongly_green && tallies.iter().all(|tally| headline.contains(tally)))
}
