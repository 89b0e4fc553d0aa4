//! Names the sources that decide what is drawn, so that a browser's build of others is not taken for this one.

use std::hash::{DefaultHasher, Hasher};
use std::path::Path;

fn main() {
    let mut hasher = DefaultHasher::new();
    // A published package has no crates beside it, and is known by its version.
    let folders = ["../forge-render/src", "../forge-particles/src", "../forge-player/src"].map(Path::new);
    for folder in folders.into_iter().filter(|folder| folder.is_dir()) {
        println!("cargo::rerun-if-changed={}", folder.display());
        let entries = walkdir::WalkDir::new(folder).sort_by_file_name().into_iter().flatten();
        for file in entries.filter(|entry| entry.file_type().is_file()) {
            hasher.write(&std::fs::read(file.path()).expect("a source file can be read"));
        }
    }
    println!("cargo::rustc-env=ENGINE_SOURCES={:016x}", hasher.finish());
}
