//! Finds what is really in the folders that evidence calls its own.

use std::path::Path;

use forge_case::error::{Error, Result};
use walkdir::WalkDir;

pub(crate) const BLOB_FOLDER: &str = "blobs";
/// Those of version 1.
pub(crate) const FIRST_FOLDERS: [&str; 6] = ["calibration", "frames", "logs", "membership", "resolved", "results"];

pub(crate) fn own_folders() -> impl Iterator<Item = &'static str> {
    FIRST_FOLDERS.into_iter().chain([BLOB_FOLDER])
}

/// The path from `root` of every file and link under `folders`, with forward slashes.
pub(crate) fn files_under<'a>(root: &Path, folders: impl IntoIterator<Item = &'a str>) -> Result<Vec<String>> {
    let mut paths = Vec::new();
    for folder in folders.into_iter().map(|name| root.join(name)).filter(|folder| folder.is_dir()) {
        for found in WalkDir::new(&folder).sort_by_file_name() {
            let found = found.map_err(|cause| Error::unreadable(&folder, cause))?;
            if found.depth() > 0 && !found.file_type().is_dir() && !is_litter(&found.file_name().to_string_lossy()) {
                let parts = found.path().strip_prefix(root).into_iter().flatten().map(|part| part.to_string_lossy());
                paths.push(Vec::from_iter(parts).join("/"));
            }
        }
    }
    Ok(paths)
}

/// What file managers and archivers leave in any folder that they open or copy.
fn is_litter(name: &str) -> bool {
    [".DS_Store", ".directory", "Thumbs.db", "desktop.ini"].iter().any(|litter| name.eq_ignore_ascii_case(litter))
        || name.starts_with("._")
        || name.ends_with(":Zone.Identifier")
}
