//! Finds the Bevy producer, and makes a changed, added or removed producer script re-embed.

use std::path::PathBuf;

fn main() {
    let package = PathBuf::from(std::env::var_os("CARGO_MANIFEST_DIR").expect("cargo names the package's folder"));
    // Cargo publishes no folder that holds a Cargo.toml, so a published package has links to its files instead.
    let mut bevy = package.join("producers/bevy");
    let mut manifest = bevy.join("Cargo.toml");
    if !manifest.is_file() {
        bevy = package.join("producers/bevy-links");
        manifest = bevy.join("manifest.toml");
    }
    println!("cargo::rustc-env=BEVY_PRODUCER={}", bevy.display());
    println!("cargo::rustc-env=BEVY_MANIFEST={}", manifest.display());
    for producer in package.join("producers").read_dir().expect("the producers are in the package").flatten() {
        let sources = producer.path().join("src");
        if sources.is_dir() {
            println!("cargo::rerun-if-changed={}", sources.display());
        }
    }
}
