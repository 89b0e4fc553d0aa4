//! Checks stored evidence with no GPU: its form, its completeness, its hashes, and every verdict again.

mod causes;
pub mod coverage;
mod files;
mod leeway;
mod pictures;
mod rejudge;
mod statement;
#[cfg(test)]
mod tests;
mod views;

use std::path::{Path, PathBuf};

use forge_case::document::{self, Document};
use forge_case::error::{Error, Result};
use forge_case::layout::MANIFEST_FILE;
use forge_judge::judge::JUDGE_VERSION;

use crate::audit::{self, Context};
use crate::membership::Membership;
use crate::present::html::Images;
use crate::problem::{Problem, compare};
use crate::report::findings::findings;
use crate::report::{Manifest, PREVIOUS_MANIFEST_FILE, Report, Source, report_file, summarise};

/// What the caller knows that the evidence must be of.
#[derive(Default)]
pub struct Demands<'a> {
    pub manifest: Option<Manifest>,
    pub source_head: Option<String>,
    /// Is given each result's pixels, for a new page.
    pub images: Option<&'a Images>,
}

/// Evidence in which no problem was found.
pub struct Valid {
    /// As the user named it.
    pub folder: PathBuf,
    pub manifest: Manifest,
    pub report: Report,
}

/// `path` is a report, or the folder that holds one.
pub fn validate(path: &Path, demands: &Demands) -> Result<Result<Valid, Vec<Problem>>> {
    path.metadata().map_err(|cause| Error::unreadable(path, cause))?;
    let file = report_file(path);
    let folder = file.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new(".")).to_owned();
    let root = folder.canonicalize().map_err(|cause| Error::unreadable(&folder, cause))?;

    let stored = Stored::read(&file, &root).map_err(|problem| vec![problem]);
    Ok(stored.and_then(|stored| {
        let problems = check(&root, &stored, demands, JUDGE_VERSION);
        let Stored { manifest, mut report, .. } = stored;
        if !problems.is_empty() {
            return Err(problems);
        }
        // In today's words, and for a report that has none.
        report.findings = findings(&manifest, &report.results);
        Ok(Valid { folder, manifest, report })
    }))
}

fn unreadable(file: &Path, error: Error) -> Problem {
    Problem::new(&error.reason.code, error.place.unwrap_or_else(|| file.display().to_string()), error.reason.detail)
}

/// A report and its manifest, as yet unchecked.
struct Stored {
    report: Report,
    /// Of the very bytes that were parsed.
    report_sha256: String,
    manifest: Manifest,
}

impl Stored {
    fn read(file: &Path, root: &Path) -> Result<Self, Problem> {
        let bytes = document::read_limited(file, Report::MAX_MIB << 20).map_err(|error| unreadable(file, error))?;
        let report: Report =
            document::parse(&bytes, &file.display().to_string()).map_err(|error| unreadable(file, error))?;
        let read = |name: &str| {
            let file = file.with_file_name(name);
            let manifest = Manifest::read_with(&file, |path| files::read_blob(root, &report, path))
                .map_err(|error| unreadable(&file, error))?;
            if manifest.hash() != report.manifest_hash {
                let message = "it is not the manifest that the report was made for";
                return Err(Problem::new("manifest-mismatch", name, message));
            }
            Ok(manifest)
        };
        let manifest = read(MANIFEST_FILE).or_else(|problem| read(PREVIOUS_MANIFEST_FILE).map_err(|_| problem))?;
        Ok(Self { report, report_sha256: document::sha256(&bytes), manifest })
    }
}

fn check(root: &Path, stored: &Stored, demands: &Demands, judge_version: u32) -> Vec<Problem> {
    let Stored { report, report_sha256, manifest } = stored;
    if !(1..=judge_version).contains(&report.judge_version) {
        let message =
            format!("it is {}, and this forge-parity knows versions up to {judge_version}", report.judge_version);
        return vec![Problem::new("judge-version-unknown", "judgeVersion", message)];
    }
    let mut problems = Vec::new();
    if report.is_first_version() && report.judge_version > 1 {
        let message = format!("it is 1, which no release with judge {} wrote", report.judge_version);
        problems.push(Problem::new("report-value-invalid", "schemaVersion", message));
    }
    if demands.manifest.as_ref().is_some_and(|demanded| demanded.hash() != report.manifest_hash) {
        problems.push(Problem::new("manifest-mismatch", "manifestHash", "the report was made for another manifest"));
    }
    for demanded in [&manifest.source_head, &demands.source_head].into_iter().flatten() {
        if !report.source_head.as_ref().is_some_and(|head| Source::is_same_commit(head, demanded)) {
            let message = format!("it is {}, but must be {demanded}", report.source_head.as_deref().unwrap_or("null"));
            problems.push(Problem::new("source-head-mismatch", "sourceHead", message));
        }
    }
    problems.extend(coverage::check(manifest, report));
    problems.extend(coverage::unasked_shard(report));
    problems.extend(rejudge::check(root, manifest, report, report.judge_version == judge_version, demands.images));
    if problems.is_empty() && report.judge_version == judge_version {
        problems.extend(causes::check(root, manifest, report));
    }
    problems.extend(check_membership(root, manifest, report));

    let (verdict, counts) = summarise(&report.results, report.matrices());
    problems.extend(compare("summary-mismatch", "verdict", &report.verdict, &verdict));
    problems.extend(compare("summary-mismatch", "counts", &report.counts, &counts));
    problems.extend(compare("summary-mismatch", "notTried", &report.not_tried, &manifest.not_tried));
    problems.extend(statement::check(root, report, report_sha256).err());
    problems.extend(views::check(root, report));
    problems.extend(files::check(root, report));
    problems.dedup();
    problems
}

fn check_membership(root: &Path, manifest: &Manifest, report: &Report) -> Vec<Problem> {
    let plan = match (manifest.membership.as_ref().filter(|_| report.share().has_matrix()), report.matrices().next()) {
        (Some(plan), Some(_)) => plan,
        (None, None) => return Vec::new(),
        (Some(_), None) => {
            return vec![Problem::new("result-missing", "membership", "the manifest declares a timing matrix")];
        }
        (None, Some(_)) => {
            return vec![Problem::new("result-undeclared", "membership", "the manifest declares no timing matrix")];
        }
    };
    let (source_head, adapters, results) = (report.source_head.as_deref(), &report.adapters, &report.results);
    let check = |stored: &Membership| {
        let mut derived =
            audit::assess(&stored.collected, Context { root, manifest, plan, source_head, adapters, results });
        if !derived.errors.is_empty() {
            return derived.errors;
        }
        // Wording changes between releases.
        if let (Some(derived), Some(stored)) = (&mut derived.blocker, &stored.assessment.blocker) {
            (derived.expected, derived.hint) = (stored.expected.clone(), stored.hint.clone());
        }
        compare("summary-mismatch", "membership", &stored.assessment, &derived).into_iter().collect()
    };
    report.matrices().flat_map(check).collect()
}
