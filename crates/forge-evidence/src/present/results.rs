//! A report, for the terminal.

use std::collections::HashSet;
use std::path::Path;

use anstyle::Style;
use forge_case::text::{counted, printable, word};
use forge_judge::capture::Format;
use forge_judge::judge::{Figures, Mismatch};
use forge_judge::outcome::Verdict;
use forge_judge::wording;

use super::causes::{self, Finding};
use super::{BAD, GOOD, Table, WARY, caveats, membership, not_tried, reproduce};
use crate::adapter::{AdapterRecord, Incident};
use crate::expectations::{Review, Ruled};
use crate::problem::Problem;
use crate::report::findings::UNNAMED;
use crate::report::{CaseResult, Report, Shard, Variation};

const MAX_PROBLEMS_SHOWN: usize = 20;
const MAX_CAVEATS_SHOWN: usize = 5;

fn style(verdict: Verdict) -> Style {
    match verdict {
        Verdict::Pass => GOOD,
        Verdict::Blocked => WARY,
        _ => BAD,
    }
}

/// A table of results for each adapter.
pub fn tables(report: &Report) -> String {
    let mut text = String::new();
    for adapter in &report.adapters {
        text += &printable(&heading(adapter, report));
        let mut table = Table::new(&[
            "verdict",
            "case",
            "pipeline",
            "format",
            ">tolerance used",
            ">max error",
            ">sensitivity",
            ">catches 5%",
            "channels",
            "confidence",
        ]);
        for result @ CaseResult { key, outcome, required, .. } in
            report.results.iter().filter(|result| result.provenance.adapter == *adapter)
        {
            let measures = outcome.figures.as_ref().map_or(["-"; 5].map(String::from), measures);
            let case = format!("{}{}", key.case_id, if *required { "" } else { " (optional)" });
            let cells = [word(&outcome.verdict), case, dash(word(&key.pipeline)), stored(result)];
            table.styled_row(
                style(outcome.verdict),
                cells.into_iter().chain(measures).chain([word(&outcome.confidence)]),
            );
        }
        text += &format!("\n{table}\n");
    }
    text.extend(distance(report));
    text.extend(report.matrices().map(membership::timings));
    text.extend(not_tried::sentence(&report.not_tried).map(|sentence| sentence + "\n\n"));
    text
}

pub(super) fn heading(adapter: &AdapterRecord, report: &Report) -> String {
    let (backend, class) = (word(&adapter.backend), word(&adapter.adapter_class));
    let facts = [
        ("", &adapter.producer),
        (" ", &adapter.producer_version),
        (" on ", &adapter.adapter),
        (", ", &backend),
        (", ", &class),
        (", driver ", &adapter.driver),
    ];
    let known: String =
        facts.iter().filter(|fact| fact.1 != "unknown").map(|(joint, fact)| format!("{joint}{fact}")).collect();
    let convention = report.results.first().map_or("", |result| &result.key.convention);
    format!("{}; judged as {convention}", if known.is_empty() { "an unnamed renderer" } else { known.trim_start() })
}

/// With the file's format, if that is coarser than the one declared.
fn stored(CaseResult { key, provenance, .. }: &CaseResult) -> String {
    match provenance.format.filter(|&file| Some(file) != key.format && file != Format::F32) {
        Some(file) => format!("{} as {}", word(&key.format), word(&file)),
        None => dash(word(&key.format)),
    }
}

fn dash(cell: String) -> String {
    if cell.is_empty() { "-".into() } else { cell }
}

fn distance(report: &Report) -> Option<String> {
    let pairs = || report.results.iter().filter_map(|result| Some((result.pipeline_distance?, &result.key.case_id)));
    let (farthest, case) = pairs().max_by(|a, b| a.0.max_relative.total_cmp(&b.0.max_relative))?;
    let (equal, all) = (pairs().filter(|pair| pair.0.differing_pixels == 0).count(), pairs().count());
    let rest = format!(
        "; the rest differ by at most {:.1e} of a pixel's value, in {}",
        farthest.max_relative,
        printable(case)
    );
    Some(format!(
        "urp and hdrp drew equal frames in {equal} of {}{}\n\n",
        counted(all, "pair"),
        if equal < all { &rest } else { "" }
    ))
}

pub(super) fn share(tolerance_used: Option<f64>) -> String {
    match tolerance_used {
        Some(share) if share < 10.0 => format!("{:.0}%", share * 100.0),
        Some(share) if share < 1e6 => format!("{share:.0}x"),
        _ => "over 1e6x".into(),
    }
}

fn measures(figures: &Figures) -> [String; 5] {
    let sensitivity = match figures.sensitivity {
        Some(gain) if gain < 1e-5 => "<0.001%".into(),
        Some(gain) if gain < 1.0 => format!("{:.3}%", gain * 100.0),
        _ => "none".into(),
    };
    [
        share(figures.tolerance_used),
        format!("{:.1e}", figures.analytic_max),
        sensitivity,
        dash(figures.coverage.map(|coverage| wording::percent(coverage.five_percent)).unwrap_or_default()),
        dash(word(&figures.channels)),
    ]
}

/// What is newly wrong and where it lives, to come ahead of the tables.
pub fn digest(report: &Report, review: &Review) -> String {
    let findings = causes::findings(report, review);
    findings.iter().filter(|finding| !finding.is_known).map(|finding| headline(finding) + "\n").collect()
}

fn headline(Finding { title, sentences, results, .. }: &Finding) -> String {
    let place = String::from_iter(sentences.iter().map(|sentence| format!("  {}\n", printable(sentence))));
    format!("{BAD}{}{BAD:#}, in {}\n{place}", printable(title), counted(results.len(), "result"))
}

/// Failures by cause, and each reason for being blocked once.
pub fn findings(report: &Report, review: &Review, folder: &Path) -> String {
    let mut text = String::new();
    let findings = causes::findings(report, review);
    for finding @ Finding { title, hint, results, is_known, .. } in &findings {
        if *is_known {
            let [count, reason, cases] =
                [counted(results.len(), "result"), printable(hint), printable(&finding.cases(report, 8))];
            text += &format!("{WARY}known-failure{WARY:#}, in {count}: {cases}\n  reason: {reason}\n\n");
            continue;
        }
        // Where the cause is known, one example says it all.
        let is_explained = title != UNNAMED;
        text += &format!("{}  hint: {}\n", headline(finding), printable(hint));
        let (shown, rest) = results.split_at(results.len().min(if is_explained { 3 } else { MAX_PROBLEMS_SHOWN }));
        for (rank, result) in shown.iter().map(|&index| &report.results[index]).enumerate() {
            let (style, verdict) = (style(result.outcome.verdict), word(&result.outcome.verdict));
            text += &format!("  {style}{verdict}{style:#}: {}\n", printable(&result.key.to_string()));
            if result.outcome.diagnosis.is_some() && (rank == 0 || !is_explained) {
                text.extend(details(result).lines().map(|line| format!("  {line}\n")));
                let pictures =
                    result.artifacts.difference.as_ref().and_then(|picture| Path::new(&picture.path).parent());
                text.extend(pictures.map(|pictures| {
                    format!("    pictures:  {}\n", printable(&folder.join(pictures).to_string_lossy()))
                }));
            }
            text += &format!("    reproduce: {}\n", reproduce::as_typed_here(report, result, folder));
        }
        let mut others = Vec::from_iter(rest.iter().map(|&index| &*report.results[index].key.case_id));
        others.dedup();
        if !others.is_empty() {
            text += &format!(
                "  and {} more, whose commands are in report.html: {}\n",
                rest.len(),
                printable(&others.join(", "))
            );
        }
        text += "\n";
    }

    let unforgiven = || report.results.iter().enumerate().filter(|(index, _)| !review.forgives(*index));
    let blocked = || unforgiven().filter_map(|(_, result)| Some((result.outcome.reason.as_ref()?, result)));
    let mut shown = HashSet::new();
    for (reason, result) in blocked().filter(|(reason, _)| shown.insert(&reason.detail)) {
        let others = blocked().filter(|(other, _)| other.detail == reason.detail).count() - 1;
        let others = if others > 0 { format!(" and {}", counted(others, "other result")) } else { String::new() };
        let [code, detail, hint, key] =
            [&reason.code, &reason.detail, &reason.hint, &result.key.to_string()].map(|text| printable(text));
        let key = moment(result).map_or(key.clone(), |moment| format!("{key} ({moment})"));
        text += &format!("{WARY}blocked[{code}]{WARY:#}: {detail}\n  in {key}{others}\n  hint: {hint}\n\n");
    }
    for result in report.results.iter().filter(|result| result.outcome.verdict != Verdict::Fail) {
        let key = printable(&result.key.to_string());
        text.extend(notes(result).iter().map(|note| format!("{WARY}incident{WARY:#}: {key}: {}\n\n", printable(note))));
    }
    text += &caveat_lines(report);
    text.extend(report.matrices().map(membership::findings));
    text
}

/// In full for the first few cases, and by name for the rest.
fn caveat_lines(report: &Report) -> String {
    let noted = caveats::by_case(report);
    let (shown, rest) = noted.split_at(noted.len().min(MAX_CAVEATS_SHOWN));
    let mut text = String::new();
    for (case, caveats) in shown {
        text.extend(caveats.iter().map(|caveat| format!("{WARY}note{WARY:#}: {}: {caveat}\n", printable(case))));
    }
    if !rest.is_empty() {
        let cases = printable(&Vec::from_iter(rest.iter().map(|(case, _)| *case)).join(", "));
        text += &format!(
            "{WARY}note{WARY:#}: report.html has such notes on {}: {cases}\n",
            counted(rest.len(), "more case")
        );
    }
    if text.is_empty() { text } else { text + "\n" }
}

/// Why one result failed, in indented lines.
pub(super) fn details(result: &CaseResult) -> String {
    let mut text: String = notes(result).iter().map(|note| format!("  {}\n", printable(note))).collect();
    if let (Some(figures), Some(diagnosis)) = (&result.outcome.figures, &result.outcome.diagnosis)
        && diagnosis.faults_pixels()
    {
        text.extend(moment(result).map(|moment| format!("  in {moment}:\n")));
        text += &wording::failure(figures, diagnosis);
    }
    text
}

/// Where in a sequence its figures are from.
fn moment(result: &CaseResult) -> Option<String> {
    let record = result.trace.get(result.worst_frame? as usize)?;
    let stage =
        if record.stage.is_output() { String::new() } else { format!(", at the stage {}", word(&record.stage)) };
    Some(format!("frame {}, of the phase {}{stage}", record.frame, printable(&record.phase)))
}

/// What befell a result, apart from its pixels.
pub(super) fn notes(result: &CaseResult) -> Vec<String> {
    let incidents = result.incidents.iter().map(Incident::to_string);
    let mismatches = result.outcome.diagnosis.iter().flat_map(|diagnosis| &diagnosis.mismatches).map(
        |Mismatch { frame, fact, expected, observed }| {
            format!("frame {frame}: {fact} should be {expected}, and is {observed}")
        },
    );
    let variation = result.variation.iter().map(|Variation { run, capture }| {
        format!(
            "run {run} differs from the first: {}",
            capture.as_ref().map_or("it gave no image", |capture| &capture.path)
        )
    });
    incidents.chain(mismatches).chain(variation).collect()
}

/// Such as "pass: 18 passed, 0 failed, 0 blocked".
pub fn summary(report: &Report, review: &Review) -> String {
    let ([name, rest], style) = (run_headline(report, review), style(review.verdict(report)));
    format!("{style}{name}{style:#}{rest}")
}

/// The run's own verdict in a word or two, and the counts that follow it.
pub(super) fn run_headline(report: &Report, review: &Review) -> [String; 2] {
    let (counts, verdict) = (report.counts, review.verdict(report));
    let ruled = |status| review.rulings.values().filter(|ruling| ruling.status == status).count();
    let known = |verdict| {
        let of_verdict = report.results.iter().enumerate().filter(|(_, result)| result.outcome.verdict == verdict);
        of_verdict.filter(|(index, _)| review.forgives(*index)).count()
    };
    let untried = match report.not_tried.len() {
        0 => String::new(),
        cases => format!("; {} not tried", counted(cases, "case")),
    };
    let optional = report.results.iter().filter(|result| !result.required && result.outcome.verdict != Verdict::Pass);
    let aside = |count: usize, what: &str| if count > 0 { format!(" ({count} {what})") } else { String::new() };
    let shard = report.shard.filter(|&shard| shard != Shard::WHOLE).map(|shard| format!(" for shard {shard} alone"));
    // The evidence still says fail, so the word must not say pass.
    let name =
        if verdict == Verdict::Pass && report.verdict != verdict { "as expected".into() } else { word(&verdict) };
    let rest = format!(
        "{}: {} passed{}, {} failed{}, {} blocked{}{}{untried}",
        shard.unwrap_or_default(),
        counts.pass,
        aside(ruled(Ruled::UnexpectedPass), "unexpectedly"),
        counts.fail,
        aside(known(Verdict::Fail), "known"),
        counts.blocked,
        aside(known(Verdict::Blocked), "known"),
        aside(optional.count(), "of those optional"),
    );
    [name, rest]
}

pub fn problems(problems: &[Problem]) -> String {
    let line = |problem: &Problem| {
        format!("{BAD}error[{}]{BAD:#}: {}: {}\n", problem.code, printable(&problem.path), printable(&problem.message))
    };
    let mut text: String = problems.iter().take(MAX_PROBLEMS_SHOWN).map(line).collect();
    if problems.len() > MAX_PROBLEMS_SHOWN {
        text += &format!("and {} more; --json lists them all\n", problems.len() - MAX_PROBLEMS_SHOWN);
    }
    text
}
