//! A renderer that is another program: export a job, run it, and collect what it wrote.

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::Command;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use forge_case::case::Case;
use forge_case::error::{Error, Reason, Result, interrupted};
use forge_evidence::adapter::AdapterRecord;
use forge_evidence::report::{Key, Manifest};
use forge_judge::capture::Format;
use tempfile::TempDir;

use super::files::Delivery;
use super::job::{self, Description};
use super::{Produced, Producer, process};

pub struct Program {
    record: AdapterRecord,
    /// One for each format that the manifest declares.
    runs: Vec<Run>,
    log: Vec<u8>,
}

/// A program to start.
pub struct Words {
    /// It and its arguments, to which the job's path is added.
    pub words: Vec<OsString>,
    /// For a bundled producer, another copy of its engine.
    pub engine: Option<PathBuf>,
}

struct Run {
    format: Option<Format>,
    delivery: Delivery,
    /// Why the program did not end well.
    failure: Option<Reason>,
    /// Whether that failure must block even the images that were written.
    spoils_all: bool,
    _folder: TempDir,
}

impl Program {
    pub fn run(
        Words { words, engine }: &Words,
        manifest: &Manifest,
        limit: Duration,
        stop: &AtomicBool,
    ) -> Result<Self> {
        let (mut runs, mut log) = (Vec::new(), Vec::new());
        for format in manifest.declared_formats() {
            // A new folder holds no earlier run's images.
            let folder = TempDir::with_prefix("forge-parity-job-")
                .map_err(|cause| Error::unwritable(&std::env::temp_dir(), cause))?;
            let file = job::export(manifest, format, folder.path())?;
            let mut delivery =
                Delivery { folder: folder.path().into(), started: job::written_at(&file), ..Delivery::default() };
            let mut command = Command::new(&words[0]);
            command.args(&words[1..]).arg(file).envs(engine.iter().map(|folder| ("FORGE_PARITY_ENGINE", folder)));
            let ended = process::run(command, limit, stop).map_err(|cause| {
                let detail = format!("cannot start {}: {cause}", words[0].display());
                let hint = "no shell is used, so name a program; for a script, put its interpreter first";
                Error::input("producer-not-started", detail, "a program on PATH, or its path", hint)
            })?;
            if stop.load(Ordering::Relaxed) {
                return Err(interrupted());
            }
            let mut failure = failure(&ended, limit);
            let mut spoils_all = false;
            match Description::read(folder.path(), &[]) {
                Ok(description) => delivery.description = description,
                Err(error) => {
                    let detail = format!("{}: {}", job::DESCRIPTION_FILE, error.reason.detail);
                    (failure, spoils_all) = (failure.or(Some(Reason { detail, ..*error.reason })), true);
                }
            }
            // A failure that left no image missing would otherwise go unseen.
            let is_accounted_for = |case: &Case| {
                !job::is_drawn(case)
                    || delivery.description.unsupported.contains_key(&case.case_id)
                    || !job::images_of(case, folder.path(), 0).is_empty()
            };
            spoils_all |= manifest.cases.iter().all(|declared| is_accounted_for(&declared.case));
            log.extend(ended.log);
            runs.push(Run { format, delivery, failure, spoils_all, _folder: folder });
        }
        Ok(Self { record: runs[0].delivery.description.record(), runs, log })
    }

    /// For a program that ended before it could say who it is.
    pub fn known_as(mut self, name: &str) -> Self {
        self.record.producer = name.into();
        self
    }
}

fn failure(ended: &process::Ended, limit: Duration) -> Option<Reason> {
    let (code, what, hint) = match ended.status {
        Some(status) if status.success() => return None,
        Some(status) => {
            ("producer-failed", format!("ended with {status}"), "its output is in the evidence, under logs/")
        }
        None => (
            "producer-timeout",
            format!("was stopped after {}", humantime::format_duration(limit)),
            "raise --producer-timeout if it was only slow",
        ),
    };
    let said =
        Some(ended.last_words()).filter(|said| !said.is_empty()).map_or(String::new(), |said| format!(": {said}"));
    Some(Reason::new(code, format!("the producer {what}{said}"), "a producer that exits with status 0", hint))
}

impl Producer for Program {
    fn adapter(&self) -> &AdapterRecord {
        &self.record
    }

    fn produce(&mut self, case: &Case, key: &Key) -> Result<Produced, Reason> {
        let run = self.runs.iter().find(|run| run.format == key.format).expect("each declared format was run");
        match (run.delivery.capture(case), &run.failure) {
            (Err(reason), _) if reason.code == "case-unsupported" => Err(reason),
            (Err(_), Some(failure)) => Err(failure.clone()),
            (Ok(_), Some(failure)) if run.spoils_all => Err(failure.clone()),
            (capture, _) => capture.map(Produced::from),
        }
    }

    fn log(&self) -> &[u8] {
        &self.log
    }
}

/// One program, run once for each repeat.
impl Producer for Vec<Program> {
    fn adapter(&self) -> &AdapterRecord {
        self[0].adapter()
    }

    fn produce(&mut self, case: &Case, key: &Key) -> Result<Produced, Reason> {
        self[0].produce(case, key)
    }

    fn produce_again(&mut self, case: &Case, key: &Key, run: usize) -> Result<Produced, Reason> {
        self[run - 1].produce(case, key)
    }

    fn log(&self) -> &[u8] {
        self[0].log()
    }
}
