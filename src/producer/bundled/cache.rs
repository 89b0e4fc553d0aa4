//! The user's cache, into which a bundled producer is unpacked and its engine fetched when it is first used.

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;
use std::{env, fs, io};

use forge_case::document::sha256;
use forge_case::error::{Error, Reason, Result, Status, interrupted};
use include_dir::Dir;

use crate::producer::process;

/// Long enough to build Bevy on two cores.
const INSTALL_LIMIT: Duration = Duration::from_secs(2 * 3600);

pub(super) struct Cache<'a> {
    root: PathBuf,
    stop: &'a AtomicBool,
    announce: &'a dyn Fn(&str),
}

impl<'a> Cache<'a> {
    pub fn open(stop: &'a AtomicBool, announce: &'a dyn Fn(&str)) -> Result<Self> {
        let chosen = env::var_os("FORGE_PARITY_CACHE").and_then(|folder| std::path::absolute(folder).ok());
        let root = chosen.or_else(|| Some(dirs::cache_dir()?.join("forge-parity")));
        let root = root.ok_or_else(|| unavailable("there is no cache folder", "set FORGE_PARITY_CACHE"))?;
        Ok(Self { root, stop, announce })
    }

    /// Folders are named for what decides their contents, so that versions can share a cache.
    pub fn folder(&self, name: &str, contents: &[u8]) -> PathBuf {
        self.root.join(format!("{name}-{:.12}", sha256(contents)))
    }

    pub fn announce(&self, doing: &str, folder: &Path) {
        (self.announce)(&format!("{doing}, once, into {}\n", folder.display()));
    }

    /// Runs a package manager. `doing` completes "it could not".
    pub fn run(&self, command: Command, doing: &str, hint: &str) -> Result<()> {
        let program = Path::new(command.get_program()).file_stem().unwrap_or_default().to_string_lossy().into_owned();
        match process::run(command, INSTALL_LIMIT, self.stop) {
            _ if self.stop.load(Ordering::Relaxed) => Err(interrupted()),
            Ok(ended) if ended.status.is_some_and(|status| status.success()) => Ok(()),
            Ok(ended) => Err(unavailable(format!("{program} could not {doing}: {}", ended.last_words()), hint)),
            Err(cause) => Err(unavailable(format!("cannot start {program}: {cause}"), hint)),
        }
    }
}

/// Fills a folder under another name and then renames it, so that it is never seen half made.
pub(super) fn create_whole(folder: &Path, fill: impl FnOnce(&Path) -> Result<()>) -> Result<()> {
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

/// Writes each built-in folder at its path, in a new folder of `parent` that is named for them all.
pub(super) fn unpack(parent: &Path, sources: &[(&str, &Dir)]) -> Result<PathBuf> {
    let files = || sources.iter().flat_map(|(path, folder)| folder.files().map(move |file| (path, file)));
    let contents: Vec<u8> = files().flat_map(|(_, file)| file.contents()).copied().collect();
    let folder = parent.join(format!("src-{:.12}", sha256(&contents)));
    create_whole(&folder, |draft| {
        files().try_for_each(|(path, file)| write(&draft.join(path).join(file.path()), file.contents()))
    })?;
    Ok(folder)
}

pub(super) fn write(file: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    let parent = file.parent().expect("a file in the cache has a parent");
    fs::create_dir_all(parent).and_then(|()| fs::write(file, contents)).map_err(|cause| unwritable(file, cause))
}

/// The numbers that a program prints for `--version`, or none if it cannot be run.
pub(super) fn version_of(program: &str) -> Option<Vec<u32>> {
    let printed = Command::new(program).arg("--version").output().ok().filter(|output| output.status.success())?;
    let text = String::from_utf8_lossy(&printed.stdout);
    Some(text.split(|character: char| !character.is_ascii_digit()).filter_map(|part| part.parse().ok()).collect())
}

pub(super) fn unavailable(detail: impl Display, hint: &str) -> Error {
    Reason::new("producer-unavailable", detail, "all that the producer needs", hint).ending(Status::Blocked)
}

fn unwritable(path: &Path, cause: io::Error) -> Error {
    unavailable(format!("cannot write {}: {cause}", path.display()), "set FORGE_PARITY_CACHE to a writable folder")
}
