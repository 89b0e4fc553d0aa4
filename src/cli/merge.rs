//! `forge-parity merge`

use std::path::PathBuf;

use forge_case::error::{Result, Status};
use forge_evidence::folder::Folder;
use forge_evidence::merge::merge;
use forge_evidence::present::html::Images;
use forge_evidence::validate::{Demands, validate};

use super::conclusion::{Conclusion, ExpectationsFlag};
use super::judging::Invocation;
use super::validate::refuse;

#[derive(clap::Args)]
pub struct Arguments {
    /// Folders of evidence, or their report.json
    #[arg(required = true)]
    inputs: Vec<PathBuf>,
    /// The folder for the joined evidence
    #[arg(long, alias = "output-root", value_name = "DIR", default_value = "reports/merged")]
    output: PathBuf,
    #[command(flatten)]
    expectations: ExpectationsFlag,
}

pub fn execute(arguments: Arguments, invocation: Invocation) -> Result<Status> {
    let (expectations, images, mut inputs) = (arguments.expectations.read()?, Images::default(), Vec::new());
    for path in &arguments.inputs {
        match validate(path, &Demands { images: Some(&images), ..Demands::default() })? {
            Ok(input) => inputs.push(input),
            Err(problems) => return refuse(path, &problems, invocation.console),
        }
    }
    let folder = Folder::open(&arguments.output)?;
    let (manifest, mut report) = merge(&inputs, &folder, invocation.facts())?;
    let staged = folder.stage_manifest(&manifest)?;
    let review = expectations.review(&report);
    folder.commit(&staged, &mut report, &review, &images)?;
    Conclusion::new(&report, review, invocation.console).announce(&arguments.output)
}
