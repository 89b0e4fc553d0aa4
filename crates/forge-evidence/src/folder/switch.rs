//! The steps from the old evidence in a folder to the new. After any number of them, the folder validates.
//!
//! Renaming `report.json` is the one step that changes which evidence it is. On either side of that step, files of the
//! other evidence are in the folder, and the statement is not in its place. The journal accounts for both.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use forge_case::document::read_limited;
use forge_case::layout::{MANIFEST_FILE, REPORT_FILE};

use super::create_parent;
use crate::artifact::Artifact;
use crate::present::views::{self, in_toto};
use crate::report::PREVIOUS_MANIFEST_FILE;

/// Exists only from the start of a switch to the end of one.
const JOURNAL_FOLDER: &str = ".forge-parity-journal";
const MAX_JOURNAL_BYTES: u64 = 512 << 20;

/// Lists the files of both the old and the new evidence.
pub(crate) fn journal_file(root: &Path) -> PathBuf {
    root.join(JOURNAL_FOLDER).join("files.json")
}

/// The files that a run which did not finish may have left.
pub(crate) fn read_journal(root: &Path) -> Vec<Artifact> {
    let file = read_limited(&journal_file(root), MAX_JOURNAL_BYTES).unwrap_or_default();
    serde_json::from_slice(&file).unwrap_or_default()
}

/// Where the statement on a report waits while it must not be seen beside the other report.
pub(crate) fn waiting_statement(root: &Path, report_sha256: &str) -> PathBuf {
    root.join(JOURNAL_FOLDER).join(format!("{report_sha256}.intoto.json"))
}

pub(super) enum Step {
    Rename {
        from: PathBuf,
        to: PathBuf,
    },
    Remove(PathBuf),
    /// Also removes each folder that this leaves empty, up to `root`.
    Prune {
        root: PathBuf,
        path: String,
    },
    RemoveFolder(PathBuf),
}

/// What a switch needs to know. All that needs disk space has been written by now.
pub(super) struct Switch<'a> {
    pub root: &'a Path,
    pub staging: &'a Path,
    /// The new report's files, but for its views.
    pub arriving: &'a [Artifact],
    /// Ours, unchanged, and not in the new report.
    pub leaving: &'a [Artifact],
    pub old_report_sha256: Option<&'a str>,
    pub new_report_sha256: &'a str,
}

pub(super) struct Steps {
    pub publishing: Vec<Step>,
    /// If one of these fails, the journal stays, and the next run tries again.
    pub tidying: Vec<Step>,
}

impl Switch<'_> {
    pub fn steps(&self) -> Steps {
        let put_in_place = |path: &str| Step::Rename { from: self.staging.join(path), to: self.root.join(path) };
        let statement = self.root.join(in_toto::FILE);
        let new_statement = waiting_statement(self.root, self.new_report_sha256);

        let mut publishing = Vec::from_iter(self.arriving.iter().map(|artifact| put_in_place(&artifact.path)));
        if self.staging.join(PREVIOUS_MANIFEST_FILE).exists() {
            publishing.push(put_in_place(PREVIOUS_MANIFEST_FILE));
        }
        // So that the old report's green is never shown beside the new one.
        publishing.extend(views::ALL.iter().map(|view| Step::Remove(self.root.join(view.file))));
        publishing.push(match self.old_report_sha256.filter(|_| statement.exists()) {
            Some(sha256) => Step::Rename { from: statement.clone(), to: waiting_statement(self.root, sha256) },
            None => Step::Remove(statement.clone()),
        });
        publishing.push(Step::Rename { from: self.staging.join(in_toto::FILE), to: new_statement.clone() });
        publishing.extend([MANIFEST_FILE, REPORT_FILE].map(put_in_place));
        publishing.push(Step::Rename { from: new_statement, to: statement });
        publishing.extend(views::ALL.iter().map(|view| put_in_place(view.file)));

        let mut tidying = vec![Step::Remove(self.root.join(PREVIOUS_MANIFEST_FILE))];
        tidying.extend(self.leaving.iter().map(|old| Step::Prune { root: self.root.into(), path: old.path.clone() }));
        tidying.push(Step::RemoveFolder(self.root.join(JOURNAL_FOLDER)));
        Steps { publishing, tidying }
    }
}

impl Step {
    pub fn take(&self) -> io::Result<()> {
        match self {
            Self::Rename { from, to } => create_parent(to).and_then(|()| fs::rename(from, to)),
            Self::Remove(file) => remove_if_present(file),
            Self::Prune { root, path } => {
                remove_if_present(&root.join(path))?;
                let mut folders = Path::new(path).ancestors().skip(1).filter(|folder| *folder != Path::new(""));
                let _ = folders.try_for_each(|folder| fs::remove_dir(root.join(folder)));
                Ok(())
            }
            Self::RemoveFolder(folder) => fs::remove_dir_all(folder),
        }
    }
}

fn remove_if_present(file: &Path) -> io::Result<()> {
    fs::remove_file(file).or_else(|cause| if cause.kind() == ErrorKind::NotFound { Ok(()) } else { Err(cause) })
}
