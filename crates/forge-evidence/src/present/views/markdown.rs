//! `summary.md`: short enough for a job summary or a pull request.

use std::io::{self, Write};

use forge_case::text::{counted, printable, word};

use super::{Sources, View};
use crate::expectations::Review;
use crate::membership::Gate;
use crate::present::{causes, caveats, models, not_tried, results};
use crate::report::Report;

pub const VIEW: View = View { file: "summary.md", opening: OPENING, write };

const OPENING: &str = "<!-- forge-parity report -->";
const MAX_ROWS: usize = 50;

fn write(sources: &Sources, file: &mut dyn Write) -> io::Result<()> {
    file.write_all(summary(sources.report, sources.review).as_bytes())
}

pub fn summary(report: &Report, review: &Review) -> String {
    let headline = anstream::adapter::strip_str(&results::summary(report, review)).to_string();
    let mut text = format!("{OPENING}\n## forge-parity {}\n\n", literal(&headline));
    text += &finding_table(report, review);
    for adapter in &report.adapters {
        text += &format!("- Drawn by {}\n", literal(&results::heading(adapter, report)));
    }
    if let Some(head) = &report.source_head {
        let dirt = if report.source_dirty == Some(true) { ", with uncommitted changes" } else { "" };
        text += &format!("- Commit {}{dirt}\n", literal(head));
    }
    for matrix in report.matrices() {
        let reasons = matrix.assessment.against(Gate::OptimizationReleaseReady).join(", ");
        let gate = if reasons.is_empty() { "ready".into() } else { format!("not ready ({})", literal(&reasons)) };
        let (adapter, verdict) = (literal(&matrix.collected.adapter.adapter_label), word(&matrix.assessment.verdict()));
        text += &format!("- Timing matrix on {adapter}: {verdict}; as evidence for an optimisation, {gate}\n");
    }
    text.extend(caveats::overall(report).iter().map(|line| format!("- {line}\n")));
    text.extend(not_tried::sentence(&report.not_tried).map(|sentence| format!("- {sentence}\n")));

    let noted = caveats::by_case(report);
    if !noted.is_empty() {
        text += "\n| Case | What it leaves unproven |\n|---|---|\n";
    }
    for (case, caveats) in noted.iter().take(MAX_ROWS) {
        text += &format!("| {} | {} |\n", literal(case), literal(&caveats.join("; ")));
    }
    if noted.len() > MAX_ROWS {
        text += &format!("\nreport.html has notes on {}.\n", counted(noted.len() - MAX_ROWS, "more case"));
    }
    text + &model_table(report)
}

fn finding_table(report: &Report, review: &Review) -> String {
    let findings = [causes::findings(report, review), causes::blockers(report, review)].concat();
    if findings.is_empty() {
        return String::new();
    }
    let mut text = String::from("| Finding | Results | Cases | Where it lives | What to do |\n|---|--:|---|---|---|\n");
    for finding in findings.iter().take(MAX_ROWS) {
        let cells = [&finding.title, &finding.cases(report, 8), &finding.sentences.join(" "), &finding.hint];
        let [title, cases, place, hint] = cells.map(|cell| literal(cell));
        text += &format!("| {title} | {} | {cases} | {place} | {hint} |\n", finding.results.len());
    }
    if findings.len() > MAX_ROWS {
        text += &format!("\nreport.html has {}.\n", counted(findings.len() - MAX_ROWS, "more finding"));
    }
    text + "\n"
}

fn model_table(report: &Report) -> String {
    let models = models::by_case(report);
    if models.is_empty() {
        return String::new();
    }
    let mut text = String::from("\n| Case | Model | SHA-256 | How it was read |\n|---|---|---|---|\n");
    for (case, model) in models.iter().take(MAX_ROWS) {
        let [case, file, hash, notes] = [case, &*model.file, &*model.sha256, &model.notes.join("; ")].map(literal);
        text += &format!("| {case} | {file} | {hash:.12} | {notes} |\n");
    }
    if models.len() > MAX_ROWS {
        text += &format!("\nreport.html has {}.\n", counted(models.len() - MAX_ROWS, "more model"));
    }
    text
}

/// Text that stays text in the middle of a line, or in a table's cell.
fn literal(text: &str) -> String {
    let escape = |character| match character {
        '<' => "&lt;".into(),
        '>' => "&gt;".into(),
        '&' => "&amp;".into(),
        '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '#' | '$' | '@' => format!("\\{character}"),
        _ => character.to_string(),
    };
    printable(text).chars().map(escape).collect::<String>().replace("://", "\\://").replace("www.", "www\\.")
}
