//! `forge-parity run`

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Instant, SystemTime};

use indicatif::{ProgressBar, ProgressStyle};

use super::Console;
use super::flags::{Plan, SourceHeadFlag, Where, distinct};
use crate::calibration::Shelf;
use crate::document;
use crate::error::{Error, Result, Status};
use crate::evidence::{Folder, Manifest, Report, RunFacts, Source, Verdict};
use crate::present::{printable, results};
use crate::producer::{AdapterChoice, Producer, engine};
use crate::suite::{Suite, interrupted};

static STOP: AtomicBool = AtomicBool::new(false);

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    plan: Plan,
    /// Run what this manifest declares
    #[arg(long, value_name = "FILE", conflicts_with_all = Plan::FLAGS)]
    manifest: Option<PathBuf>,
    /// The folder for the evidence
    #[arg(long, alias = "output-root", value_name = "DIR", default_value = "reports/latest")]
    output: PathBuf,
    #[command(flatten)]
    adapters: Where,
    #[command(flatten)]
    source: SourceHeadFlag,
    /// A calibration folder to use instead of the bundled one
    #[arg(long, value_name = "DIR")]
    calibration: Option<PathBuf>,
}

pub fn execute(arguments: Arguments, console: Console, command: &[OsString]) -> Result<Status> {
    let (started_at, clock) = (SystemTime::now(), Instant::now());
    let mut source = Source::detect(arguments.source.source_head);
    let choice = arguments.adapters.choice();
    let (manifest, producers) = match &arguments.manifest {
        Some(file) => {
            let manifest = document::read(file)?;
            agree_on_source(&manifest, &mut source).map_err(|error| error.at(file.display()))?;
            let producers = open_declared(&manifest, choice).map_err(|error| error.at(file.display()))?;
            (manifest, producers)
        }
        None => {
            let (mut manifest, producers) =
                (arguments.plan.manifest(source.head.clone(), false, console)?, engine::open(&choice)?);
            manifest.backends = distinct(producers.iter().map(|producer| producer.adapter().backend));
            manifest.adapters = distinct(producers.iter().map(|producer| producer.adapter().adapter_label.clone()));
            (manifest, producers)
        }
    };

    stop_on_signal();
    let (folder, shelf) = (Folder::open(&arguments.output)?, Shelf(arguments.calibration));
    let suite = Suite::new(&manifest, producers, &shelf, &folder)?;
    let progress = progress_bar(manifest.cases.len(), console);
    let ran = (suite.run(&progress, &STOP))
        .and_then(|results| Ok((suite.run_matrix(source.head.as_deref(), &results, &progress, &STOP)?, results)));
    progress.finish_and_clear();
    if STOP.load(Ordering::Relaxed) {
        return Err(interrupted());
    }
    let facts = RunFacts {
        started_at: humantime::format_rfc3339_seconds(started_at).to_string(),
        seconds: clock.elapsed().as_millis() as f64 / 1000.0,
        host: gethostname::gethostname().to_string_lossy().into(),
        command: command.iter().map(|word| word.to_string_lossy().into()).collect(),
    };
    let (membership, results) = ran?;
    let report = Report::new(&manifest, source, suite.authority, suite.adapters, results, membership, facts);
    folder.commit(&manifest, &report)?;

    console.show(&report, || {
        let findings = results::findings(&report, &arguments.output);
        let folder = printable(&arguments.output.to_string_lossy());
        let summary =
            format!("{} in {:.2} s. Evidence is in {folder}\n", results::summary(&report), report.run.seconds);
        match console.quiet {
            true if report.verdict == Verdict::Pass => findings,
            true => findings + &summary,
            false => results::tables(&report) + &findings + &summary,
        }
    })?;
    let is_invalid = report.membership.is_some_and(|membership| !membership.assessment.valid);
    Ok(if is_invalid { Status::Invalid } else { report.verdict.into() })
}

fn agree_on_source(manifest: &Manifest, source: &mut Source) -> Result<()> {
    let Some(declared) = &manifest.source_head else { return Ok(()) };
    let head = source.head.get_or_insert_with(|| declared.clone());
    if Source::is_same_commit(head, declared) {
        return Ok(());
    }
    let detail = format!("the manifest is for commit {declared}, and this run is of {head}");
    let hint = "check out that commit, pass it as --source-head, or run generate-manifest again";
    Err(Error::input("source-head-mismatch", detail, "the manifest's commit", hint))
}

/// Flags may add adapters to those that the manifest requires, and never take one away.
fn open_declared(manifest: &Manifest, mut choice: AdapterChoice) -> Result<Vec<Box<dyn Producer>>> {
    choice.backends = distinct(choice.backends.into_iter().chain(manifest.backends.iter().copied()));
    choice.names.extend(manifest.adapters.iter().cloned());
    let producers = engine::open(&choice)?;
    let labels = distinct(producers.iter().map(|producer| producer.adapter().adapter_label.as_str()));
    if let Some(label) = manifest.adapters.iter().find(|label| !labels.contains(&label.as_str())) {
        let detail =
            format!("the manifest requires the adapter label {label:?}, and the nearest is {}", labels.join(" or "));
        return Err(Error::input(
            "adapter-label-unknown",
            detail,
            "a whole label",
            "`forge-parity adapters` shows the labels",
        ));
    }
    Ok(producers)
}

/// The first signal lets the run tidy up. A second ends it at once, which also leaves the old report whole.
fn stop_on_signal() {
    let _ = ctrlc::set_handler(|| {
        if STOP.swap(true, Ordering::Relaxed) {
            std::process::exit(130);
        }
    });
}

/// indicatif draws nothing unless stderr is a terminal.
fn progress_bar(steps: usize, console: Console) -> ProgressBar {
    if console.quiet {
        return ProgressBar::hidden();
    }
    let style = ProgressStyle::with_template("{bar:30} {pos}/{len} {wide_msg}").expect("the template is valid");
    ProgressBar::new(steps as u64).with_style(style)
}
