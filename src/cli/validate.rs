//! `forge-parity validate`

use std::path::{Path, PathBuf};

use forge_case::error::{Error, Reason, Result, Status};
use forge_case::text::counted;
use forge_evidence::membership::Gate;
use forge_evidence::present::{self, results};
use forge_evidence::problem::Problem;
use forge_evidence::report::{Manifest, Report, Shard};
use forge_evidence::validate::coverage::absent_adapters;
use forge_evidence::validate::{Demands, Valid, validate};
use serde_json::json;

use super::conclusion::{Conclusion, ExpectationsFlag};
use super::{Console, error_json};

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
    /// Require the evidence to be this shard, rather than the whole of its manifest
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    #[command(flatten)]
    expectations: ExpectationsFlag,
}

pub fn execute(arguments: Arguments, console: Console) -> Result<Status> {
    let manifest = arguments.manifest.as_deref().map(Manifest::read).transpose()?;
    let demands = Demands { manifest, source_head: arguments.source_head, images: None };
    let expectations = arguments.expectations.read()?;
    let Valid { folder, manifest, report } = match validate(&arguments.path, &demands)? {
        Ok(valid) => valid,
        Err(problems) => return refuse(&arguments.path, &problems, console),
    };
    let is_held = demands.manifest.is_some() || demands.source_head.is_some();
    let unmet = wrong_share(&manifest, &report, arguments.shard, is_held)
        .or_else(|| arguments.require_gate.iter().find_map(|&gate| unmet(gate, &report)));

    let conclusion = Conclusion::new(&report, expectations.review(&report), console);
    let json = conclusion.json().map(|mut json| {
        (json["valid"], json["errors"]) = (json!(true), json!([]));
        unmet.iter().for_each(|error| json["error"] = error_json(error));
        json
    });
    let judged = counted(report.results.iter().map(|result| result.captures.len()).sum(), "capture");
    let timings = || report.matrices().map(present::membership::timings).collect();
    let status = conclusion.show(json, timings, &folder, &format!(". The evidence is valid: {judged} judged again"))?;
    if report.source_dirty == Some(true) && (demands.source_head.is_some() || !console.quiet) {
        console.complain("note: the run was of a tree with uncommitted changes, and not of its commit alone\n");
    }
    unmet.iter().for_each(|error| console.complain(&present::error(error)));
    Ok(status.max(unmet.map_or(Status::Pass, |error| error.status)))
}

/// Evidence that `is_held` to a manifest or a commit must be whole, unless a shard is `demanded`.
fn wrong_share(manifest: &Manifest, report: &Report, demanded: Option<Shard>, is_held: bool) -> Option<Error> {
    let (share, hint) = (report.share(), "merge the shards and validate that, or name this one with --shard");
    let detail = match demanded {
        Some(demanded) if demanded != share => format!("the evidence is shard {share}, and not {demanded}"),
        None if is_held && share != Shard::WHOLE => format!("the evidence is only shard {share} of its manifest"),
        None if is_held => absent_adapters(manifest, report).into_iter().next()?.message,
        _ => return None,
    };
    Some(Reason::new("shard-missing", detail, "all the evidence that was asked for", hint).ending(Status::Blocked))
}

fn unmet(gate: Gate, report: &Report) -> Option<Error> {
    let mut against = report.matrices().map(|matrix| matrix.assessment.against(gate));
    let (reasons, hint) = match report.membership {
        Some(_) => (
            against.find(|reasons| !reasons.is_empty())?.join(", "),
            "run the matrix on a hardware GPU that has timestamp queries",
        ),
        None => ("the report has no timing matrix".into(), "run --case membership-timing"),
    };
    let detail = format!("the required gate {} does not hold: {reasons}", forge_case::text::word(&gate));
    Some(Reason::new("gate-not-ready", detail, "a gate that holds", hint).ending(Status::Blocked))
}

pub fn refuse(path: &Path, problems: &[Problem], console: Console) -> Result<Status> {
    let status = problems.iter().map(Problem::status).max().unwrap_or(Status::Invalid);
    let (code, finding) = match status {
        Status::Blocked => ("judge-changed", "today's judge disagrees with the one that made this evidence"),
        _ => ("evidence-invalid", "the evidence is not valid"),
    };
    let detail = format!("{finding}: {} in {}", counted(problems.len(), "problem"), path.display());
    let error = Reason::new(code, detail, "evidence as a run wrote it", "run the cases again").ending(status);
    console.complain(&(results::problems(problems) + &present::error(&error)));
    console.show(&json!({ "error": error_json(&error), "valid": false, "errors": problems }), String::new)?;
    Ok(status)
}
