//! `forge-parity calibrate`

use std::path::PathBuf;

use forge_case::convention::{self, Named};
use forge_case::error::{Error, Result, Status};
use forge_case::text::{counted, printable, word};
use forge_evidence::adapter::ProducerKind;
use forge_evidence::present::results;
use forge_evidence::report::Manifest;
use forge_judge::calibration::CalibrationStore;
use forge_judge::capture::Format;
use serde_json::json;

use super::Console;
use super::flags::TimeLimit;
use super::judging::stop_on_signal;
use crate::producer::bundled::{self, Version};
use crate::recording::{AuthorityRecording, PresetRecording, Recording};

#[derive(clap::Args)]
pub struct Arguments {
    /// Write nothing, and fail if the calibration has drifted from the engine or from the cases
    #[arg(long)]
    check: bool,
    /// The calibration folder [default: calibration; with --check, the bundled one]
    #[arg(long, aliases = ["output-root", "calibration"], value_name = "DIR")]
    output: Option<PathBuf>,
    /// Cases of your own to pair, beside the bundled ones
    #[arg(long = "case", value_name = "SEL", num_args = 1..)]
    cases: Vec<String>,
    /// A bundled engine, to record the frames behind its preset [default: the authority]
    #[arg(long, ignore_case = true, conflicts_with = "cases")]
    producer: Option<ProducerKind>,
    /// Another release of that engine
    #[arg(long, value_name = "VERSION|DIR", requires = "producer")]
    producer_version: Option<String>,
    #[command(flatten)]
    limit: TimeLimit,
}

pub fn execute(arguments: Arguments, console: Console) -> Result<Status> {
    let recording = record(&arguments, console)?;
    let Arguments { check, output, producer, .. } = arguments;
    let count = recording.frames().pairs.len();
    let scenes = counted(count, "scene");
    let mut drift = recording.frames().objections.clone();
    let outcome = if check {
        drift.extend(recording.drift_of(&CalibrationStore(output)));
        format!("{} drew {scenes} again", producer.map_or("three.js".into(), |producer| word(&producer)))
    } else if drift.is_empty() {
        let folder = output.unwrap_or("calibration".into());
        recording.write(&folder)?;
        format!("recorded {scenes} in {}", printable(&folder.to_string_lossy()))
    } else {
        "nothing was written".into()
    };
    console.show(&json!({ "scenes": count, "drift": drift }), || match drift.len() {
        0 if console.quiet => String::new(),
        0 => format!("{outcome}, and all of it fits the oracle\n"),
        count => format!("{}{outcome}: {}\n", results::problems(&drift), counted(count, "problem")),
    })?;
    Ok(if drift.is_empty() { Status::Pass } else { Status::Failed })
}

fn record(arguments: &Arguments, console: Console) -> Result<Box<dyn Recording>> {
    let producer = arguments.producer.unwrap_or(ProducerKind::ThreeWebgpu);
    let version = arguments.producer_version.as_deref().map(|text| Version::parse(text, producer)).transpose()?;
    let row = bundled::row(producer, version.as_ref());
    let is_authority = arguments.producer.is_none();
    if !is_authority && convention::is_of_three(row.convention) {
        let detail = format!("{} has no preset but the authority's", word(&producer));
        return Err(Error::input(
            "usage-invalid",
            detail,
            "an engine with a preset of its own",
            "leave out --producer",
        ));
    }
    let cases = if is_authority {
        AuthorityRecording::cases(&arguments.cases)?
    } else {
        PresetRecording::cases(&row.features)?
    };
    let mut manifest = Manifest::new(producer, cases, None);
    manifest.formats = vec![Format::F32];
    manifest.producer_version.clone_from(&arguments.producer_version);
    manifest.set_convention(Named::resolve(row.convention)?);

    let limit = arguments.limit.producer_timeout;
    let mut drawn = bundled::run(&manifest, limit, stop_on_signal(), &|text| console.complain(text))?;
    Ok(if is_authority {
        Box::new(AuthorityRecording::new(&manifest, &mut drawn)?)
    } else {
        Box::new(PresetRecording::new(&manifest, &mut drawn)?)
    })
}
