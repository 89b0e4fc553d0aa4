//! `forge-parity diff`

use std::path::PathBuf;

use forge_case::document;
use forge_case::error::{Result, Status};
use forge_evidence::diff::Diff;
use forge_evidence::present;
use forge_evidence::report::report_file;

use super::Console;

#[derive(clap::Args)]
pub struct Arguments {
    /// The earlier report.json, or its folder
    before: PathBuf,
    /// The later one
    after: PathBuf,
    /// Also fail if a required result has gone
    #[arg(long)]
    strict: bool,
}

pub fn execute(Arguments { before, after, strict }: Arguments, console: Console) -> Result<Status> {
    let diff = Diff::between(&document::read(&report_file(&before))?, &document::read(&report_file(&after))?, strict);
    console.show(&diff, || present::diff::text(&diff, console.quiet))?;
    Ok(if diff.regressions > 0 { Status::Failed } else { Status::Pass })
}
