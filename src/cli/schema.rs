//! `forge-parity schema`

use forge_case::case::Case;
use forge_case::convention::ConventionFile;
use forge_case::document::{self, Document};
use forge_case::error::{Result, Status};
use forge_evidence::expectations::Expectations;
use forge_evidence::report::{Manifest, Report};
use forge_judge::calibration::Authority;

use super::Console;
use crate::falsify::Falsification;
use crate::producer::job::{Description, Job};

#[derive(clap::Args)]
pub struct Arguments {
    format: FileFormat,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum FileFormat {
    Case,
    Manifest,
    Report,
    Authority,
    Convention,
    Job,
    Producer,
    Falsification,
    Expectations,
}

pub fn execute(arguments: Arguments, console: Console) -> Result<Status> {
    let schema = match arguments.format {
        FileFormat::Case => Case::schema(),
        FileFormat::Manifest => Manifest::schema(),
        FileFormat::Report => Report::schema(),
        FileFormat::Authority => Authority::schema(),
        FileFormat::Convention => ConventionFile::schema(),
        FileFormat::Job => Job::schema(),
        FileFormat::Falsification => Falsification::schema(),
        FileFormat::Expectations => Expectations::schema(),
        FileFormat::Producer => Description::schema(),
    };
    console.show_file(schema.root(), &document::to_text(schema.root()))?;
    Ok(Status::Pass)
}
