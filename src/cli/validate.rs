//! `forge-parity validate`

use std::path::PathBuf;

use serde_json::json;

use super::{Console, error_json};
use crate::document;
use crate::error::{Reason, Result, Status};
use crate::evidence::{Demands, Problem, Validation, Verdict, validate};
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
}

pub fn execute(arguments: Arguments, console: Console) -> Result<Status> {
    let manifest = arguments.manifest.as_deref().map(document::read).transpose()?;
    let demands = Demands { manifest, source_head: arguments.source_head };
    let Validation { folder, report, problems } = validate(&arguments.path, &demands)?;
    let (Some(report), []) = (report, &problems[..]) else { return refuse(&problems, console) };

    let mut json = document::to_value(&report);
    (json["valid"], json["errors"]) = (json!(true), json!([]));
    console.show(&json, || {
        let judged = counted(report.results.iter().map(|result| result.captures.len()).sum(), "capture");
        let summary = format!("{}. The evidence is valid: {judged} judged again\n", results::summary(&report));
        let is_silent = console.quiet && report.verdict == Verdict::Pass;
        results::findings(&report, &folder) + if is_silent { "" } else { &summary }
    })?;
    Ok(report.verdict.into())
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
