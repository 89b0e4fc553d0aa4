//! What `falsify` found, for the terminal.

use std::path::Path;

use forge_case::error::Status;
use forge_case::text::{counted, printable, word};
use forge_evidence::present::{BAD, GOOD, Table, incident};
use forge_judge::wording;

use crate::falsify::{Falsification, Finding, LARGE_SIDE, Outcome, Role};

pub fn text(found: &Falsification, file: &Path, is_quiet: bool) -> String {
    let mut table = Table::new(&["finding", "planted", ">caught by", ">named by", "for example"]);
    let size = format!(" at {LARGE_SIDE}×{LARGE_SIDE}");
    let all =
        || found.plants.iter().map(|outcome| (outcome, "")).chain(found.large.iter().map(|outcome| (outcome, &*size)));
    let shown = || all().filter(|(outcome, _)| !is_quiet || !outcome.is_sound());
    for (outcome, size) in shown() {
        let named = outcome.caught_by.iter().filter(|catch| catch.naming(&outcome.cause).is_some()).count();
        let planted = if outcome.role == Role::Fault {
            format!("{}{size}", outcome.id)
        } else {
            format!("{} ({}){size}", outcome.id, word(&outcome.role))
        };
        let cells =
            [word(&outcome.finding), planted, outcome.caught_by.len().to_string(), named.to_string(), example(outcome)];
        table.styled_row(if outcome.is_sound() { GOOD } else { BAD }, cells);
    }
    let incidents: String = found.incidents.iter().map(|loss| incident("falsify", loss)).collect();
    if shown().next().is_none() {
        return incidents;
    }
    let count = |role, findings: &[Finding]| {
        found
            .plants
            .iter()
            .filter(|outcome| outcome.role == role && (findings.is_empty() || findings.contains(&outcome.finding)))
            .count()
    };
    let (style, verdict) = if found.status() == Status::Pass { (GOOD, "pass") } else { (BAD, "fail") };
    format!(
        "{}\n{table}\n{incidents}{style}{verdict}{style:#}: of {}, {} caught, {} named and {} misnamed; {} of {} passed; {} of {} right{size}. The table is in {}\n",
        printable(&format!("{} in {} on {}", counted(found.cases, "case"), word(&found.format), found.adapter.adapter)),
        counted(count(Role::Fault, &[]), "fault"),
        count(Role::Fault, &[Finding::Named, Finding::Caught, Finding::Misnamed]),
        count(Role::Fault, &[Finding::Named]),
        count(Role::Fault, &[Finding::Misnamed]),
        count(Role::Control, &[Finding::Passed]),
        counted(count(Role::Control, &[]), "control"),
        found.large.iter().filter(|outcome| outcome.is_sound()).count(),
        found.large.len(),
        printable(&file.to_string_lossy()),
    )
}

/// The case that is most wrong, or else the one that names the fault most plainly.
fn example(outcome: &Outcome) -> String {
    let rank = |catch: &&crate::falsify::Catch| match (catch.naming(&outcome.cause), catch.causes.len()) {
        (None, 0) => usize::MAX,
        (None, _) => 0,
        (Some(_), causes) => causes,
    };
    outcome.caught_by.iter().min_by_key(rank).map_or(String::new(), |catch| match &catch.causes[..] {
        [] => catch.case_id.clone(),
        named => format!("{}: {}", catch.case_id, Vec::from_iter(named.iter().map(wording::label)).join(" or ")),
    })
}
