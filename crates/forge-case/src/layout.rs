//! The names by which a folder of evidence is known. A search for case files must keep out of one.

use std::path::Path;

pub const MANIFEST_FILE: &str = "manifest.json";
pub const REPORT_FILE: &str = "report.json";
pub const LOCK_FILE: &str = ".forge-parity.lock";

pub fn is_evidence(folder: &Path) -> bool {
    folder.join(LOCK_FILE).exists() || [MANIFEST_FILE, REPORT_FILE].iter().all(|name| folder.join(name).exists())
}
