//! Finds the bundled cases, and makes a changed, added or removed case re-embed.

use std::path::PathBuf;

fn main() {
    let package = PathBuf::from(std::env::var_os("CARGO_MANIFEST_DIR").expect("cargo names the package's folder"));
    // The link puts them in a published package. A checkout on Windows may have a plain file in its place.
    let linked = package.join("cases");
    let folder = if linked.is_dir() { linked } else { package.join("../../cases") };
    println!("cargo::rustc-env=BUNDLED_CASES={}", folder.display());
    println!("cargo::rerun-if-changed={}", folder.display());
}
