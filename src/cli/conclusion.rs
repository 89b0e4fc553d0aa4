//! How each command that has a report ends: what it prints, what it tells CI, and its exit status.

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};

use forge_case::document;
use forge_case::error::{Result, Status};
use forge_case::text::{counted, printable};
use forge_evidence::expectations::{Expectations, Review};
use forge_evidence::present::views::markdown;
use forge_evidence::present::{github, results};
use forge_evidence::report::Report;
use forge_judge::outcome::Verdict;
use serde_json::{Value, json};

use super::Console;

#[derive(clap::Args)]
pub struct ExpectationsFlag {
    /// Known failures, which the exit status forgives
    #[arg(long, value_name = "FILE")]
    expectations: Option<PathBuf>,
}

impl ExpectationsFlag {
    pub fn read(&self) -> Result<Expectations> {
        self.expectations.as_deref().map_or(Ok(Expectations::default()), document::read)
    }
}

pub struct Conclusion<'a> {
    pub report: &'a Report,
    pub review: Review,
    console: Console,
}

impl<'a> Conclusion<'a> {
    pub fn new(report: &'a Report, review: Review, console: Console) -> Self {
        Self { report, review, console }
    }

    /// Tells of evidence that has just been written to `output`.
    pub fn announce(self, output: &Path) -> Result<Status> {
        let report = self.report;
        let place = printable(&output.to_string_lossy());
        if let [first, ..] = &report.run.other_files[..] {
            let files = counted(report.run.other_files.len(), "file");
            self.console.remark(&format!("kept {files} in {place} that this run did not write, such as {first}"));
        }
        let ending = format!(" in {:.2} s. Evidence is in {place}, with report.html", report.run.seconds);
        self.show(self.json(), || results::digest(report, &self.review) + &results::tables(report), output, &ending)
    }

    /// The report, and how it stands against the known failures if there are any.
    pub fn json(&self) -> Option<Value> {
        let Review { rulings, unused } = &self.review;
        let mut json = self.console.json.then(|| document::to_value(self.report))?;
        if !rulings.is_empty() || !unused.is_empty() {
            let ruled = rulings.iter().map(|(&index, ruling)| {
                let mut ruling = json!(ruling);
                (ruling["result"], ruling["caseId"]) = (json!(index), json!(self.report.results[index].key.case_id));
                ruling
            });
            let verdict = self.review.verdict(self.report);
            json["expectations"] = json!({ "verdict": verdict, "results": Value::from_iter(ruled), "unused": unused });
        }
        Some(json)
    }

    /// `ending` completes the last line.
    pub fn show(
        &self,
        json: Option<Value>,
        tables: impl FnOnce() -> String,
        folder: &Path,
        ending: &str,
    ) -> Result<Status> {
        let Self { report, review, console } = self;
        let verdict = review.verdict(report);
        console.show(&json, || {
            let (findings, summary) = (results::findings(report, review, folder), results::summary(report, review));
            match console.quiet {
                true if verdict == Verdict::Pass && findings.is_empty() => findings,
                true => format!("{findings}{summary}{ending}\n"),
                false => format!("{}{findings}{summary}{ending}\n", tables()),
            }
        })?;
        if !review.unused.is_empty() && !console.quiet && report.shard.is_none() {
            let entries = Vec::from_iter(review.unused.iter().take(10).map(|entry| format!("failures[{entry}]")));
            console.complain(&format!("note: no result here matches the expectation {}\n", entries.join(", ")));
        }
        if github::is_running() {
            console.command(&github::annotations(report, review));
            if let Some(file) = std::env::var_os("GITHUB_STEP_SUMMARY") {
                let summary = markdown::summary(report, review) + "\n";
                let opened = File::options().create(true).append(true).open(file);
                if let Err(cause) = opened.and_then(|mut file| file.write_all(summary.as_bytes())) {
                    console.complain(&format!("note: cannot add to the job's summary: {cause}\n"));
                }
            }
        }
        Ok(if report.matrices().all(|matrix| matrix.assessment.valid) { verdict.into() } else { Status::Invalid })
    }
}
