//! The files that a run leaves, and how they are checked again.

mod artifact;
mod distance;
mod folder;
mod manifest;
mod outcome;
mod report;
mod source;
mod trace;
mod validate;

pub use artifact::Artifact;
pub use distance::Distance;
pub use folder::{Draft, Folder, is_evidence, replace_ours, write_atomically, write_manifest};
pub use manifest::{MAX_REPEATS, Manifest};
pub use outcome::{Outcome, Verdict};
pub use report::{Artifacts, AuthorityRecord, CaseResult, Key, Provenance, Report, RunFacts, Variation};
pub use source::Source;
pub use trace::{FrameRecord, Reel, Screening, Seen};
pub use validate::{Demands, Problem, Validation, compare, validate};

const MANIFEST_FILE: &str = "manifest.json";
const REPORT_FILE: &str = "report.json";
/// Exists only while a new manifest stands beside the old report.
const PREVIOUS_MANIFEST_FILE: &str = ".previous-manifest.json";
