//! `forge-parity export`

use std::path::PathBuf;

use forge_case::error::{Error, Result, Status};
use forge_case::text::{counted, printable};
use forge_evidence::present::{command_line, not_tried};
use forge_judge::capture::Format;
use serde_json::json;

use super::Console;
use super::flags::{ConventionFlag, FeaturesFlag, Plan};
use crate::producer::job;

#[derive(clap::Args)]
pub struct Arguments {
    /// A group, case id, tag, glob, case file or folder [default: every bundled case]
    #[arg(long = "case", value_name = "SEL", num_args = 1..)]
    cases: Vec<String>,
    /// The folder for job.json, and for the images that your renderer writes
    #[arg(long, alias = "output-root", value_name = "DIR")]
    output: PathBuf,
    /// The precision that the renderer must use [default: its own choice]
    #[arg(long, ignore_case = true)]
    format: Option<Format>,
    #[command(flatten)]
    convention: ConventionFlag,
    #[command(flatten)]
    features: FeaturesFlag,
}

pub fn execute(
    Arguments { cases, output, format, convention, features }: Arguments,
    console: Console,
) -> Result<Status> {
    let manifest = Plan::external(cases, format, convention, features).manifest(None, false, console)?;
    let (sequences, plain): (Vec<_>, Vec<_>) = manifest.cases.iter().partition(|declared| declared.case.is_sequence());
    if plain.is_empty() {
        let (detail, hint) =
            ("only the engine draws the chosen cases", "choose one with no phases, anti-aliasing or bloom");
        return Err(Error::input("usage-invalid", detail, "a case that your renderer can draw", hint));
    }
    let file = job::export_for_compare(&manifest, format, &output)?.to_string_lossy().into_owned();
    for declared in sequences {
        console.remark(&format!(
            "{} is left out, and will be blocked: only the engine draws phases, anti-aliasing or bloom",
            declared.case_id
        ));
    }
    console.show(&json!({ "job": file, "cases": plain.len(), "notTried": manifest.not_tried }), || {
        let next = command_line(["forge-parity", "compare", "--captures", &output.to_string_lossy()]);
        let left_out = not_tried::sentence(&manifest.not_tried).map_or(String::new(), |sentence| sentence + "\n");
        let text = format!(
            "wrote {} to {}\n{left_out}render them, then: {next}\n",
            counted(plain.len(), "case"),
            printable(&file)
        );
        if console.quiet { String::new() } else { text }
    })?;
    Ok(Status::Pass)
}
