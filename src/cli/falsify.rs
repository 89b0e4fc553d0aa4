//! `forge-parity falsify`

use std::path::PathBuf;

use forge_case::case::{self, Case};
use forge_case::error::{Result, Status};
use forge_evidence::adapter::ProducerKind;
use forge_evidence::folder::replace_ours;
use forge_judge::capture::Format;

use super::flags::Where;
use super::judging::{progress_bar, stop_on_signal};
use super::{Console, falsification};
use crate::falsify::Trial;
use crate::producer::{bundled, engine, job};

#[derive(clap::Args)]
pub struct Arguments {
    /// The cases that must catch the faults [default: every bundled case]
    #[arg(long = "case", value_name = "SEL", num_args = 1..)]
    cases: Vec<String>,
    /// Plant only these [default: all]
    #[arg(long, value_name = "ID", value_delimiter = ',', num_args = 1..)]
    fault: Vec<String>,
    /// How the engine stores colour [default: f32 where the adapter can]
    #[arg(long, ignore_case = true)]
    format: Option<Format>,
    #[command(flatten)]
    adapters: Where,
    /// The folder for falsify.json
    #[arg(long, alias = "output-root", value_name = "DIR", default_value = "reports/falsify")]
    output: PathBuf,
    /// Also keep each changed frame, as frames/FAULT/CASE.exr
    #[arg(long)]
    keep_frames: bool,
}

pub fn execute(arguments: Arguments, console: Console) -> Result<Status> {
    let mut cases: Vec<Case> =
        case::select(&arguments.cases, Default::default())?.into_iter().map(|entry| entry.case).collect();
    let features = bundled::row(ProducerKind::Engine, None).features;
    cases.retain(|case| job::is_drawn(case) && case.lacks(&features).is_empty());
    let (frames, file) = (arguments.output.join("frames"), arguments.output.join("falsify.json"));
    let trial = Trial {
        cases: &cases,
        only: &arguments.fault,
        format: arguments.format,
        spares_slow_cases: arguments.cases.is_empty(),
        frames: arguments.keep_frames.then_some(&frames),
    };
    let progress = progress_bar(0, console);
    let table = trial.run(&mut *engine::subject(&arguments.adapters.choice(None))?, &progress, stop_on_signal());
    progress.finish_and_clear();
    let table = table?;
    replace_ours(&file, &table, table.kind)?;
    console.show(&table, || falsification::text(&table, &file, console.quiet))?;
    Ok(table.status())
}
