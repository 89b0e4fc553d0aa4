//! Runs a Node package of `producers/`. It is built in, and unpacked into the user's cache when first used.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;
use std::{env, fs, io};

use forge_case::document::sha256;
use forge_case::error::{Error, Reason, Result, Status, interrupted};
use forge_case::text::word;
use forge_evidence::report::Manifest;
use include_dir::Dir;

use super::command::Program;
use super::process;

const LEAST_NODE: u32 = 20;
const INSTALL_LIMIT: Duration = Duration::from_secs(900);

/// A folder of `producers/`. Its `src/produce.mjs` is given the producer's name and a job.
pub struct Package {
    pub folder: &'static str,
    /// The renderer's name, for messages.
    pub title: &'static str,
    /// What npm fetches, in words.
    pub downloads: &'static str,
    /// What it needs beside Node.js, in words.
    pub other_needs: &'static str,
    pub sources: Dir<'static>,
    pub package_json: &'static str,
    pub lockfile: &'static str,
}

impl Package {
    /// Draws the cases of a manifest whose producer is in this package. `announce` is told of a download.
    pub fn run(
        &self,
        manifest: &Manifest,
        limit: Duration,
        stop: &AtomicBool,
        announce: impl FnOnce(&str),
    ) -> Result<Program> {
        self.check_node()?;
        let name = word(&manifest.producer);
        let words: [OsString; 3] =
            ["node".into(), self.unpack(stop, announce)?.join("produce.mjs").into(), (&name).into()];
        Ok(Program::run(&words, manifest, limit, stop)?.known_as(&name))
    }

    fn check_node(&self) -> Result<()> {
        let Self { title, other_needs, .. } = self;
        let hint = format!("install Node.js {LEAST_NODE} or later, with npm, from https://nodejs.org; {other_needs}");
        let printed = Command::new("node")
            .arg("--version")
            .output()
            .map_err(|_| unavailable(format!("{title} needs Node.js, and there is no `node` on PATH"), &hint))?;
        let version = String::from_utf8_lossy(&printed.stdout);
        match version.trim_start_matches('v').split('.').next().and_then(|major| major.parse::<u32>().ok()) {
            Some(LEAST_NODE..) => Ok(()),
            _ => Err(unavailable(format!("Node.js {} is too old for the {title} producer", version.trim()), &hint)),
        }
    }

    /// Returns the folder of the scripts. Folders are named for their contents, so that versions can share a cache.
    fn unpack(&self, stop: &AtomicBool, announce: impl FnOnce(&str)) -> Result<PathBuf> {
        let Self { title, downloads, .. } = self;
        let cache = env::var_os("FORGE_PARITY_CACHE")
            .map(PathBuf::from)
            .or_else(|| Some(dirs::cache_dir()?.join("forge-parity")));
        let cache = cache
            .ok_or_else(|| unavailable(format!("there is no cache folder for {title}"), "set FORGE_PARITY_CACHE"))?;
        let package = cache.join(format!("{}-{}", self.folder, &sha256(self.lockfile.as_bytes())[..12]));
        create_whole(&package, |folder| {
            announce(&format!("fetching {downloads} with npm, once, into {}\n", package.display()));
            self.install(folder, stop)
        })?;

        let sources: Vec<u8> = self.sources.files().flat_map(|file| file.contents()).copied().collect();
        let scripts = package.join(format!("src-{}", &sha256(&sources)[..12]));
        create_whole(&scripts, |folder| self.sources.extract(folder).map_err(|cause| unwritable(folder, cause)))?;
        Ok(scripts)
    }

    fn install(&self, folder: &Path, stop: &AtomicBool) -> Result<()> {
        for (name, text) in [("package.json", self.package_json), ("package-lock.json", self.lockfile)] {
            fs::write(folder.join(name), text).map_err(|cause| unwritable(folder, cause))?;
        }
        let mut npm = Command::new(if cfg!(windows) { "npm.cmd" } else { "npm" });
        npm.args(["ci", "--omit=dev", "--ignore-scripts", "--no-audit", "--no-fund"]).current_dir(folder);
        match process::run(npm, INSTALL_LIMIT, stop) {
            _ if stop.load(Ordering::Relaxed) => Err(interrupted()),
            Ok(ended) if ended.status.is_some_and(|status| status.success()) => Ok(()),
            Ok(ended) => Err(unavailable(
                format!("npm could not fetch {}: {}", self.title, ended.last_words()),
                "check that npm can reach its registry",
            )),
            Err(cause) => Err(unavailable(format!("cannot start npm: {cause}"), "install npm")),
        }
    }
}

/// Fills a folder under another name and then renames it, so that it is never seen half made.
fn create_whole(folder: &Path, fill: impl FnOnce(&Path) -> Result<()>) -> Result<()> {
    if folder.is_dir() {
        return Ok(());
    }
    let parent = folder.parent().expect("a cache entry has a parent");
    let draft = fs::create_dir_all(parent)
        .and_then(|()| tempfile::tempdir_in(parent))
        .map_err(|cause| unwritable(parent, cause))?;
    fill(draft.path())?;
    // Another run may have got there first.
    fs::rename(draft.path(), folder)
        .or_else(|cause| if folder.is_dir() { Ok(()) } else { Err(unwritable(folder, cause)) })
}

fn unavailable(detail: impl std::fmt::Display, hint: &str) -> Error {
    let expected = format!("Node.js {LEAST_NODE} or later, with npm");
    Reason::new("producer-unavailable", detail, expected, hint).ending(Status::Blocked)
}

fn unwritable(path: &Path, cause: io::Error) -> Error {
    unavailable(format!("cannot write {}: {cause}", path.display()), "set FORGE_PARITY_CACHE to a writable folder")
}
