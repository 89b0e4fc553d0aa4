//! Checks that `report.intoto.json` is the statement on this report. It binds what cannot be derived again from the
//! captures: the adapter, the commit, the shard, and whether a result varied.

use std::path::Path;

use forge_case::document::{Document, read_limited, sha256};
use forge_case::layout::MANIFEST_FILE;
use serde_json::Value;

use super::unreadable;
use crate::folder::switch::waiting_statement;
use crate::present::views::in_toto::{self, Digests, FILE};
use crate::problem::{Difference, Problem};
use crate::report::{Manifest, PREVIOUS_MANIFEST_FILE, Report};

pub(super) fn check(root: &Path, report: &Report, report_sha256: &str) -> Result<(), Problem> {
    let places = [root.join(FILE), waiting_statement(root, report_sha256)];
    let Some(file) = places.iter().find(|file| file.symlink_metadata().is_ok()) else {
        let missing = Problem::new("artifact-missing", FILE, "the statement that binds the report is not there");
        // Version 1 promised to validate without it.
        return if report.is_first_version() { Ok(()) } else { Err(missing) };
    };
    let mismatch = |message: String| Problem::new("statement-mismatch", FILE, message);
    if !file.is_file() {
        return Err(mismatch("it is not a plain file".into()));
    }
    let bytes = read_limited(file, Report::MAX_MIB << 20).map_err(|error| unreadable(file, error))?;
    let stored: Value = serde_json::from_slice(&bytes).map_err(|cause| mismatch(format!("it is not JSON: {cause}")))?;
    if stored["subject"][0]["digest"]["sha256"] != report_sha256 {
        return Err(mismatch("it is about another report.json, so one of the two was edited or replaced".into()));
    }
    let is_of_manifest = |digest: &String| stored["predicate"]["configuration"][0]["digest"]["sha256"] == **digest;
    let manifests = [MANIFEST_FILE, PREVIOUS_MANIFEST_FILE].into_iter().map(|name| root.join(name));
    let manifest_sha256 = (manifests.filter_map(|file| read_limited(&file, Manifest::MAX_MIB << 20).ok()))
        .map(|contents| sha256(&contents))
        .find(is_of_manifest)
        .ok_or_else(|| mismatch("it is about another manifest.json, so one of the two was edited".into()))?;

    let derived = in_toto::statement(report, Digests { report: report_sha256, manifest: &manifest_sha256 });
    if stored == derived {
        return Ok(());
    }
    let Difference { path, stored, derived } = Difference::between("statement", &stored, &derived);
    Err(mismatch(format!("{path} is {stored}, but the report gives {derived}")))
}
