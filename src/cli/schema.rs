//! `forge-parity schema`

use super::Console;
use crate::calibration::Authority;
use crate::case::Case;
use crate::document::{self, Document};
use crate::error::{Result, Status};
use crate::evidence::{Manifest, Report};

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
}

pub fn execute(arguments: Arguments, console: Console) -> Result<Status> {
    let schema = match arguments.format {
        FileFormat::Case => Case::schema(),
        FileFormat::Manifest => Manifest::schema(),
        FileFormat::Report => Report::schema(),
        FileFormat::Authority => Authority::schema(),
    };
    console.show(schema.root(), || document::to_text(schema.root()))?;
    Ok(Status::Pass)
}
