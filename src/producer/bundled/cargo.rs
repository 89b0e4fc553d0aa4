//! Builds a Rust program of `producers/`, which is outside the workspace.

use std::env::consts::EXE_SUFFIX;
use std::process::Command;

use forge_case::error::Result;
use include_dir::Dir;

use super::cache::{Cache, create_whole, unavailable, version_of, write};
use super::{Installed, Version};

/// Its program, `forge-parity-ENGINE`, is given a job.
pub struct Package {
    /// The engine's name on crates.io.
    pub engine: &'static str,
    pub sources: Dir<'static>,
    pub manifest: &'static str,
    pub lockfile: &'static str,
}

impl Package {
    pub(super) fn install(&self, version: Option<Version>, cache: &Cache) -> Result<Installed> {
        let engine = self.engine;
        if version_of("cargo").is_none() {
            let detail = format!("the {engine} producer is built with Rust, and there is no `cargo` on PATH");
            return Err(unavailable(detail, "install Rust from https://rustup.rs"));
        }
        let manifest = version.as_ref().map_or(self.manifest.into(), |version| self.manifest_for(version));
        let sources = self.sources.files().flat_map(|file| file.contents()).copied();
        let contents: Vec<u8> = manifest.bytes().chain(self.lockfile.bytes()).chain(sources).collect();
        let home = cache.folder(engine, &contents);
        create_whole(&home, |draft| {
            cache.announce(&format!("building {engine} with cargo, which takes minutes"), &home);
            write(&draft.join("Cargo.toml"), &manifest)?;
            write(&draft.join("Cargo.lock"), self.lockfile)?;
            self.sources.files().try_for_each(|file| write(&draft.join("src").join(file.path()), file.contents()))
        })?;

        // It is built each time, since a checkout may have changed. Releases share their dependencies' builds.
        let target = cache.folder(&format!("{engine}-target"), self.lockfile.as_bytes());
        // Bevy asks for the newest Rust, and often builds on the one before.
        let mut build = Command::new("cargo");
        build
            .args(["install", "--quiet", "--debug", "--force", "--locked", "--ignore-rust-version", "--path", "."])
            .current_dir(&home);
        build.arg("--root").arg(&home).arg("--target-dir").arg(target);
        let hint = format!(
            "update Rust with `rustup update`, or see all of the error: cargo build --manifest-path {:?}",
            home.join("Cargo.toml")
        );
        cache.run(build, &format!("build the {engine} producer"), &hint)?;
        let program = home.join(format!("bin/forge-parity-{engine}{EXE_SUFFIX}"));
        Ok(Installed { program: vec![program.into()], engine: None })
    }

    /// The engine's line of the manifest starts `ENGINE = { version = "=NUMBER",`.
    fn manifest_for(&self, version: &Version) -> String {
        let opening = format!("\n{} = {{ ", self.engine);
        let (before, pinned) = self.manifest.split_once(&opening).expect("the manifest names its engine");
        let (_, after) = pinned.split_once(',').expect("its version comes first");
        // A JSON string is a TOML string too.
        let source = match version {
            Version::Release(number) => format!("version = \"={number}\""),
            Version::Checkout(folder) => format!("path = {}", serde_json::json!(folder.to_string_lossy())),
        };
        format!("{before}{opening}{source},{after}")
    }
}
