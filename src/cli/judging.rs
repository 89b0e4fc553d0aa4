//! What `run` and `compare` share: from a manifest and its producers to evidence and a table.

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Instant, SystemTime};

use forge_case::error::{Result, Status, interrupted};
use forge_evidence::folder::Folder;
use forge_evidence::report::{Manifest, Report, RunFacts, Shard, Source};
use forge_judge::calibration::CalibrationStore;
use indicatif::{ProgressBar, ProgressStyle};

use super::Console;
use super::conclusion::{Conclusion, ExpectationsFlag};
use crate::producer::Producer;
use crate::suite::Suite;

static STOP: AtomicBool = AtomicBool::new(false);

#[derive(clap::Args)]
pub struct Destination {
    /// The folder for the evidence
    #[arg(long, alias = "output-root", value_name = "DIR", default_value = "reports/latest")]
    output: PathBuf,
    /// A calibration folder to use instead of the bundled one
    #[arg(long, value_name = "DIR")]
    calibration: Option<PathBuf>,
    /// Judge only this share of the cases, such as 2/3. `merge` joins the shards
    #[arg(long, value_name = "I/N")]
    pub shard: Option<Shard>,
    #[command(flatten)]
    expectations: ExpectationsFlag,
}

/// A command, from the moment that it was given.
pub struct Invocation<'a> {
    pub console: Console,
    words: &'a [OsString],
    started: (SystemTime, Instant),
}

impl<'a> Invocation<'a> {
    pub fn new(console: Console, words: &'a [OsString]) -> Self {
        Self { console, words, started: (SystemTime::now(), Instant::now()) }
    }

    pub fn facts(&self) -> RunFacts {
        RunFacts {
            started_at: humantime::format_rfc3339_seconds(self.started.0).to_string(),
            seconds: self.started.1.elapsed().as_millis() as f64 / 1000.0,
            host: gethostname::gethostname().to_string_lossy().into(),
            command: self.words.iter().map(|word| word.to_string_lossy().into()).collect(),
            directory: std::env::current_dir().ok().map(|folder| folder.to_string_lossy().into()),
            parts: Vec::new(),
            views: Vec::new(),
            other_files: Vec::new(),
        }
    }

    /// `open` is called once the folder is ours, since it may be slow.
    pub fn judge(
        self,
        manifest: &Manifest,
        source: Source,
        Destination { output, calibration, shard, expectations }: Destination,
        open: impl FnOnce(&AtomicBool) -> Result<Vec<Box<dyn Producer>>>,
    ) -> Result<Status> {
        let (console, stop, expectations) = (self.console, stop_on_signal(), expectations.read()?);
        let (folder, store) = (Folder::open(&output)?, CalibrationStore(calibration));
        let staged = folder.stage_manifest(manifest)?;
        let suite = Suite::new(&staged, open(stop)?, &store, &folder)?;
        let share = shard.unwrap_or(Shard::WHOLE);
        Report::check_room(manifest, share, &suite.adapters)?;
        let cases = Vec::from_iter(share.cases(manifest));
        let progress = progress_bar(cases.len(), console);
        let ran = (suite.run(&cases, &progress, stop)).and_then(|results| {
            let matrix =
                share.has_matrix().then(|| suite.run_matrix(source.head.as_deref(), &results, &progress, stop));
            Ok((Vec::from_iter(matrix.transpose()?.flatten()), results))
        });
        progress.finish_and_clear();
        if stop.load(Ordering::Relaxed) {
            return Err(interrupted());
        }
        let (matrices, results) = ran?;
        suite.remarks().for_each(|remark| console.remark(&remark));
        let Suite { producer_log, authority, adapters, images, .. } = suite;
        let report = Report::new(manifest, source, authority, adapters, results, matrices, self.facts());
        let mut report = Report { producer_log, shard, ..report };
        let review = expectations.review(&report);
        folder.commit(&staged, &mut report, &review, &images)?;
        Conclusion::new(&report, review, console).announce(&output)
    }
}

/// The first signal lets the run tidy up. A second ends it at once, which also leaves the old report whole.
pub fn stop_on_signal() -> &'static AtomicBool {
    let _ = ctrlc::set_handler(|| {
        if STOP.swap(true, Ordering::Relaxed) {
            std::process::exit(130);
        }
    });
    &STOP
}

/// indicatif draws nothing unless stderr is a terminal.
pub fn progress_bar(steps: usize, console: Console) -> ProgressBar {
    if console.quiet {
        return ProgressBar::hidden();
    }
    let style = ProgressStyle::with_template("{bar:30} {pos}/{len} {wide_msg}").expect("the template is valid");
    ProgressBar::new(steps as u64).with_style(style)
}
