//! The models that a run's cases were taken from.

use std::collections::HashSet;

use forge_case::case::import::ModelRecord;

use crate::report::Report;

/// Each case that has one, once.
pub(super) fn by_case(report: &Report) -> Vec<(&str, &ModelRecord)> {
    let mut seen = HashSet::new();
    let models = report.results.iter().filter_map(|result| Some((&*result.key.case_id, result.model.as_ref()?)));
    models.filter(|(case, _)| seen.insert(*case)).collect()
}

/// Its name and hash, and then each note on how it was read.
pub(super) fn lines(ModelRecord { file, sha256, notes, .. }: &ModelRecord) -> Vec<String> {
    [format!("from {file}, whose SHA-256 is {sha256}")].into_iter().chain(notes.iter().cloned()).collect()
}
