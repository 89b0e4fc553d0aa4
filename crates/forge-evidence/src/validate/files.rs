//! Checks that the folder holds what the report lists, and under its own names nothing else.

use std::collections::HashSet;
use std::path::Path;

use forge_case::document;
use forge_case::error::{Error, Reason, Result, Status};

use super::unreadable;
use crate::artifact::Artifact;
use crate::folder::inventory::{FIRST_FOLDERS, files_under, own_folders};
use crate::folder::switch::read_journal;
use crate::problem::Problem;
use crate::report::Report;

pub(super) fn check(root: &Path, report: &Report) -> Vec<Problem> {
    let mut problems =
        Vec::from_iter(report.producer_log.iter().chain(&report.blobs).filter_map(|file| file.read(root).err()));
    let found =
        if report.is_first_version() { files_under(root, FIRST_FOLDERS) } else { files_under(root, own_folders()) };
    let mut unlisted = match found {
        Ok(found) => found,
        Err(error) => return vec![unreadable(root, error)],
    };
    let artifacts = Artifact::all_in(&document::to_value(report));
    let listed: HashSet<&String> = artifacts.iter().map(|file| &file.path).chain(&report.run.other_files).collect();
    unlisted.retain(|path| !listed.contains(path));

    let journal = read_journal(root);
    let is_left_over = |file: &&Artifact| !listed.contains(&file.path) && file.read(root).is_ok();
    let left_over: HashSet<&String> = journal.iter().filter(is_left_over).map(|file| &file.path).collect();
    let message = "the report does not list it; if it is your own, move it out of this folder";
    let strangers = unlisted.iter().filter(|path| !left_over.contains(path));
    problems.extend(strangers.map(|path| Problem::new("artifact-unlisted", path, message)));
    problems
}

/// Evidence may lean only on blobs that its report vouches for. `path` is from the report's folder.
pub(super) fn read_blob(root: &Path, report: &Report, path: &str) -> Result<Vec<u8>> {
    let unlisted =
        || Problem::new("artifact-unlisted", path, "a case needs this blob, and the report does not list it");
    let listed = report.blobs.iter().find(|blob| blob.path == path).ok_or_else(unlisted);
    listed.and_then(|blob| blob.read(root)).map_err(as_error)
}

fn as_error(Problem { code, path, message }: Problem) -> Error {
    Reason::new(&code, message, "evidence as a run wrote it", "run the cases again").ending(Status::Invalid).at(path)
}
