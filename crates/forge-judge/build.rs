//! Finds the bundled calibration, and makes a changed, added or removed calibration file re-embed.

use std::path::PathBuf;

fn main() {
    let package = PathBuf::from(std::env::var_os("CARGO_MANIFEST_DIR").expect("cargo names the package's folder"));
    // The link puts them in a published package. A checkout on Windows may have a plain file in its place.
    let linked = package.join("calibration");
    let folder = if linked.is_dir() { linked } else { package.join("../../calibration") };
    println!("cargo::rustc-env=BUNDLED_CALIBRATION={}", folder.display());
    println!("cargo::rerun-if-changed={}", folder.display());
}
