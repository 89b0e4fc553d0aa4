//! `forge-parity calibrate`

use std::path::PathBuf;

use forge_case::error::{Result, Status};
use forge_case::text::{counted, printable};
use forge_evidence::present::results;
use forge_judge::calibration::CalibrationStore;
use serde_json::json;

use super::Console;
use super::flags::TimeLimit;
use super::judging::stop_on_signal;
use crate::producer::bundled::THREE;
use crate::recording::Recording;

#[derive(clap::Args)]
pub struct Arguments {
    /// Write nothing, and fail if the calibration has drifted from three.js or from the cases
    #[arg(long)]
    check: bool,
    /// The calibration folder [default: calibration; with --check, the bundled one]
    #[arg(long, aliases = ["output-root", "calibration"], value_name = "DIR")]
    output: Option<PathBuf>,
    /// Cases of your own to pair, beside the bundled ones
    #[arg(long = "case", value_name = "SEL", num_args = 1..)]
    cases: Vec<String>,
    #[command(flatten)]
    limit: TimeLimit,
}

pub fn execute(Arguments { check, output, cases, limit }: Arguments, console: Console) -> Result<Status> {
    let manifest = Recording::manifest(&cases)?;
    let mut producer = THREE.run(&manifest, limit.producer_timeout, stop_on_signal(), |text| console.complain(text))?;
    let recording = Recording::new(&manifest, &mut producer)?;

    let (mut drift, scenes) = (recording.objections.clone(), counted(recording.scenes(), "scene"));
    let outcome = if check {
        drift.extend(recording.drift_of(&CalibrationStore(output)));
        format!("three.js drew {scenes} again")
    } else if drift.is_empty() {
        let folder = output.unwrap_or("calibration".into());
        recording.write(&folder)?;
        format!("recorded {scenes} in {}", printable(&folder.to_string_lossy()))
    } else {
        "nothing was written".into()
    };
    console.show(&json!({ "scenes": recording.scenes(), "drift": drift }), || match drift.len() {
        0 if console.quiet => String::new(),
        0 => format!("{outcome}, and all of it fits the oracle\n"),
        count => format!("{}{outcome}: {}\n", results::problems(&drift), counted(count, "problem")),
    })?;
    Ok(if drift.is_empty() { Status::Pass } else { Status::Failed })
}
