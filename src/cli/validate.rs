//! `forge-parity validate`

use std::path::PathBuf;

use serde_json::json;

use super::{Console, error_json};
use crate::document;
use crate::error::{Error, Reason, Result, Status};
use crate::evidence::{Demands, Problem, Report, Validation, Verdict, validate};
use crate::membership::Gate;
use crate::present::{self, counted, results};

#[derive(clap::Args)]
pub struct Arguments {
    /// A folder of evidence, or its report.json
    #[arg(default_value = "reports/latest")]
    path: PathBuf,
    /// Require the evidence to be of this manifest
    #[arg(long, value_name = "FILE")]
    manifest: Option<PathBuf>,
    /// Require the evidence to be of this commit
    #[arg(long, value_name = "SHA")]
    source_head: Option<String>,
    /// Require a gate of the timing matrix to hold
    #[arg(long, value_name = "NAME", ignore_case = true)]
    require_gate: Vec<Gate>,
}

pub fn execute(arguments: Arguments, console: Console) -> Result<Status> {
    let manifest = arguments.manifest.as_deref().map(document::read).transpose()?;
    let demands = Demands { manifest, source_head: arguments.source_head, images: None };
    let Validation { folder, report, problems } = validate(&arguments.path, &demands)?;
    let (Some(report), []) = (report, &problems[..]) else { return refuse(&problems, console) };

    let mut json = document::to_value(&report);
    (json["valid"], json["errors"]) = (json!(true), json!([]));
    let unmet = arguments.require_gate.iter().find_map(|&gate| unmet(gate, &report));
    unmet.iter().for_each(|error| json["error"] = error_json(error));
    console.show(&json, || {
        let judged = counted(report.results.iter().map(|result| result.captures.len()).sum(), "capture");
        let summary = format!("{}. The evidence is valid: {judged} judged again\n", results::summary(&report));
        let is_silent = console.quiet && report.verdict == Verdict::Pass;
        let timings = report.membership.iter().filter(|_| !console.quiet).map(present::membership::timings);
        timings.collect::<String>() + &results::findings(&report, &folder) + if is_silent { "" } else { &summary }
    })?;
    if report.source_dirty == Some(true) && (demands.source_head.is_some() || !console.quiet) {
        console.complain("note: the run was of a tree with uncommitted changes, and not of its commit alone\n");
    }
    unmet.iter().for_each(|error| console.complain(&present::error(error)));
    Ok(Status::from(report.verdict).max(unmet.map_or(Status::Pass, |error| error.status)))
}

fn unmet(gate: Gate, report: &Report) -> Option<Error> {
    let (reasons, hint) = match report.membership.as_ref().map(|membership| membership.assessment.against(gate)) {
        Some([]) => return None,
        Some(reasons) => (reasons.join(", "), "run the matrix on a hardware GPU that has timestamp queries"),
        None => ("the report has no timing matrix".into(), "run --case membership-timing"),
    };
    let detail = format!("the required gate {} does not hold: {reasons}", present::word(&gate));
    Some(Reason::new("gate-not-ready", detail, "a gate that holds", hint).ending(Status::Blocked))
}

fn refuse(problems: &[Problem], console: Console) -> Result<Status> {
    let status = problems.iter().map(Problem::status).max().unwrap_or(Status::Invalid);
    let (code, finding) = match status {
        Status::Blocked => ("judge-changed", "today's judge disagrees with the one that made this evidence"),
        _ => ("evidence-invalid", "the evidence is not valid"),
    };
    let detail = format!("{finding}: {}", counted(problems.len(), "problem"));
    let error = Reason::new(code, detail, "evidence as a run wrote it", "run the cases again").ending(status);
    console.complain(&(results::problems(problems) + &present::error(&error)));
    console.show(&json!({ "error": error_json(&error), "valid": false, "errors": problems }), String::new)?;
    Ok(status)
}
