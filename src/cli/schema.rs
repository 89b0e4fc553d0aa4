//! `forge-parity schema`

use super::Console;
use crate::calibration::Authority;
use crate::case::Case;
use crate::convention::ConventionFile;
use crate::document::{self, Document};
use crate::error::{Result, Status};
use crate::evidence::{Manifest, Report};
use crate::expectations::Expectations;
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
