//! The files that a run leaves, and how they are checked again.

mod artifact;
pub mod diff;
mod distance;
mod folder;
mod inventory;
mod manifest;
mod merge;
mod outcome;
mod packing;
mod report;
mod shard;
mod source;
mod switch;
mod trace;
mod validate;

pub use artifact::Artifact;
pub use distance::Distance;
pub use folder::{
    Draft, Folder, StagedManifest, is_evidence, replace_ours, replace_ours_with_text, write_atomically, write_manifest,
};
pub use manifest::{MAX_REPEATS, Manifest};
pub use merge::merge;
pub use outcome::{Outcome, Verdict};
pub use report::{Artifacts, AuthorityRecord, CaseResult, Key, Part, Provenance, Report, RunFacts, Variation};
pub use shard::Shard;
pub use source::Source;
pub use trace::{FrameRecord, Reel, Screening, Seen};
pub use validate::coverage::absent_adapters;
pub use validate::{Demands, Problem, Valid, compare, validate};

use std::path::{Path, PathBuf};

/// People name either a report or its folder.
pub fn report_file(path: &Path) -> PathBuf {
    if path.is_dir() { path.join(REPORT_FILE) } else { path.into() }
}

const MANIFEST_FILE: &str = "manifest.json";
const REPORT_FILE: &str = "report.json";
/// Exists only while a new manifest stands beside the old report.
const PREVIOUS_MANIFEST_FILE: &str = ".previous-manifest.json";
