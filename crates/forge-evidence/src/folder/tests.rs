use super::*;
use crate::expectations::Expectations;
use crate::report::{Shard, Source};
use crate::validate::{Demands, Valid, validate};

/// Stages one of the committed report's two cases in `path`, as the evidence of a manifest of its own.
fn prepare(path: &Path, whole: &Valid, index: u32) -> (Folder, Steps) {
    let manifest = whole.manifest.share(Some(Shard { index, count: 2 }));
    let old = whole.report.clone();
    let results = old.results.into_iter().filter(|result| result.key.case_id == manifest.cases[0].case_id).collect();
    let source = Source { head: old.source_head, is_dirty: None };
    let mut report = Report::new(&manifest, source, old.authority, old.adapters, results, Vec::new(), old.run);
    report.judge_version = old.judge_version;

    let folder = Folder::open(path).unwrap();
    for artifact in Artifact::all_in(&document::to_value(&report)) {
        folder.stage_copy(&artifact, &fs::read(whole.folder.join(&artifact.path)).unwrap()).unwrap();
    }
    let review = Expectations::default().review(&report);
    let staged = folder.stage_manifest(&manifest).unwrap();
    let steps = folder.prepare(&staged, &mut report, &review, &Images::default()).unwrap();
    (folder, steps)
}

/// Returns whether the switch was over within `limit` steps.
fn switch(path: &Path, whole: &Valid, index: u32, limit: usize) -> bool {
    let (_folder, Steps { publishing, tidying }) = prepare(path, whole, index);
    publishing.iter().chain(&tidying).take(limit).for_each(|step| step.take().unwrap());
    publishing.len() + tidying.len() <= limit
}

#[track_caller]
fn valid(path: &Path) -> Valid {
    validate(path, &Demands::default()).unwrap().unwrap_or_else(|problems| panic!("{problems:#?}"))
}

#[test]
fn a_run_that_dies_after_any_step_leaves_valid_evidence_and_the_next_run_clears_up() {
    let whole = valid(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join("reports/v1"));
    let mut cases_seen = Vec::new();
    for limit in 0.. {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path();
        switch(path, &whole, 1, usize::MAX);
        let fresh = files_under(path, own_folders()).unwrap();
        let is_over = switch(path, &whole, 2, limit);
        cases_seen.push(valid(path).report.results[0].key.case_id.clone());
        // A second death, on top of the first.
        switch(path, &whole, 1, limit);
        valid(path);

        switch(path, &whole, 1, usize::MAX);
        assert_eq!(files_under(path, own_folders()).unwrap(), fresh, "after {limit} steps");
        assert!(!journal_file(path).exists());
        if is_over {
            break;
        }
    }
    cases_seen.dedup();
    assert_eq!(cases_seen, ["fog-ground-and-wall", "fog-under-tone-curve"]);
}
