//! Replaces the evidence in a folder so that, whenever the process dies, one whole report is there.
//!
//! Artifacts are named for their contents, so new ones never overwrite what the old report needs.
//! Renaming `report.json` is the one step that switches from the old evidence to the new.

use std::collections::HashSet;
use std::fs::{self, File, TryLockError};
use std::io::{self, BufRead, BufWriter, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};

use serde_json::Value;
use sha2::{Digest, Sha256};

use super::{Artifact, MANIFEST_FILE, Manifest, PREVIOUS_MANIFEST_FILE, REPORT_FILE, Report, manifest, report};
use crate::document::{self, Document};
use crate::error::{Error, Result};
use crate::expectations::Review;
use crate::present::html::Images;
use crate::present::views::{self, Sources, View};

const LOCK_FILE: &str = ".forge-parity.lock";
const STAGING_FOLDER: &str = ".forge-parity-staging";

pub struct Folder {
    root: PathBuf,
    previous: Option<Previous>,
    /// The system releases the lock when the process ends, however it ends.
    _lock: File,
}

/// What is needed of the report that is being replaced.
struct Previous {
    manifest_hash: Value,
    artifacts: Vec<Artifact>,
}

pub struct Draft {
    file: tempfile::TempPath,
    bytes: u64,
    sha256: String,
}

impl Folder {
    /// Takes the folder for this process, and refuses one in which someone else's file is in the way.
    pub fn open(path: &Path) -> Result<Self> {
        let unwritable = |cause| Error::unwritable(path, cause);
        let check_ownership = || {
            for view in views::ALL {
                let file = path.join(view.file);
                if file.exists() && !starts_with(&file, view.opening) {
                    return Err(not_ours(&file, "file"));
                }
            }
            read_ours::<Manifest>(&path.join(MANIFEST_FILE), manifest::Kind::Manifest)?;
            read_ours::<Report>(&path.join(REPORT_FILE), report::Kind::Report)
        };
        fs::create_dir_all(path).map_err(unwritable)?;
        let lock = path.join(LOCK_FILE);
        if !lock.exists() {
            check_ownership()?;
        }
        let lock = File::options().create(true).append(true).open(lock).map_err(unwritable)?;
        if let Err(TryLockError::WouldBlock) = lock.try_lock() {
            let detail = format!("another run is writing to {}", path.display());
            return Err(Error::input("output-busy", detail, "one run to a folder", "wait, or change --output"));
        }
        let previous = check_ownership()?.map(|report| Previous {
            manifest_hash: report["manifestHash"].clone(),
            artifacts: Artifact::all_in(&report),
        });
        let folder = Self { previous, root: path.canonicalize().map_err(unwritable)?, _lock: lock };
        folder.clear_staging();
        fs::create_dir(folder.staging()).map_err(unwritable)?;
        Ok(folder)
    }

    /// Writes `{stem}-{hash}.{ending}`.
    pub fn stage(&self, stem: &str, ending: &str, contents: &[u8]) -> Result<Artifact> {
        self.stage_at(format!("{stem}-{}.{ending}", &document::sha256(contents)[..12]), contents)
    }

    /// Moves files that belong together into the folder `{stem}-{hash}`.
    pub fn stage_together(&self, stem: &str, files: Vec<(&str, Draft)>) -> Result<Vec<Artifact>> {
        let hashes: String = files.iter().map(|(_, draft)| draft.sha256.as_str()).collect();
        let folder = format!("{stem}-{}", &document::sha256(hashes.as_bytes())[..12]);
        let place = |(name, Draft { file, bytes, sha256 })| {
            let (path, staged) = (format!("{folder}/{name}"), self.staged(&format!("{folder}/{name}")));
            create_parent(&staged)?;
            file.persist(staged)?;
            Ok(Artifact { path, bytes, sha256 })
        };
        files.into_iter().map(place).collect::<io::Result<_>>().map_err(|cause| Error::unwritable(&self.root, cause))
    }

    /// Writes a file whose name is not yet known.
    pub fn draft(&self, mut contents: impl BufRead) -> Result<Draft> {
        let mut write = || {
            let mut file = tempfile::Builder::new().make_in(self.staging(), |name| File::create_new(name))?;
            let (mut hasher, mut bytes) = (Sha256::new(), 0);
            while let piece @ [_, ..] = contents.fill_buf()? {
                hasher.update(piece);
                file.write_all(piece)?;
                let length = piece.len();
                bytes += length as u64;
                contents.consume(length);
            }
            io::Result::Ok(Draft { file: file.into_temp_path(), bytes, sha256: hex::encode(hasher.finalize()) })
        };
        write().map_err(|cause| Error::unwritable(&self.root, cause))
    }

    pub fn stage_at(&self, path: String, contents: &[u8]) -> Result<Artifact> {
        self.write_staged(&path, contents).map(|()| Artifact::describing(path, contents))
    }

    /// Takes a file of other evidence. Two that share a path must be equal.
    pub fn stage_copy(&self, artifact: &Artifact, contents: &[u8]) -> Result<()> {
        match fs::read(self.staged(&artifact.path)) {
            Ok(staged) if staged == contents => Ok(()),
            Ok(_) => Err(Error::unwritable(&self.root.join(&artifact.path), "two different files have this name")),
            Err(_) => self.write_staged(&artifact.path, contents),
        }
    }

    fn write_staged(&self, path: &str, contents: &[u8]) -> Result<()> {
        let file = self.staged(path);
        create_parent(&file)
            .and_then(|()| fs::write(&file, contents))
            .map_err(|cause| Error::unwritable(&self.root, cause))
    }

    /// Where artifacts are until they are committed.
    pub fn staging(&self) -> PathBuf {
        self.root.join(STAGING_FOLDER)
    }

    fn staged(&self, path: &str) -> PathBuf {
        self.staging().join(path)
    }

    pub fn commit(self, manifest: &Manifest, report: &Report, review: &Review, images: &Images) -> Result<()> {
        let (manifest_text, stored) = (document::to_text(manifest), document::to_value(report));
        let (artifacts, texts) = (Artifact::all_in(&stored), [manifest_text, document::value_to_text(&stored)]);
        drop(stored);
        let [manifest_sha256, report_sha256] = texts.each_ref().map(|text| document::sha256(text.as_bytes()));
        let sources = Sources { manifest, report, review, images, manifest_sha256, report_sha256 };
        let stage = |view: &View| {
            let mut file = BufWriter::new(File::create(self.staged(view.file))?);
            (view.write)(&sources, &mut file).and_then(|()| file.flush())
        };
        (views::ALL.iter().try_for_each(stage))
            .and_then(|()| self.publish(texts, &artifacts))
            .map_err(|cause| Error::unwritable(&self.root, cause))?;

        // Only what the old report lists, and only if nobody has changed it since.
        let kept: HashSet<&str> = artifacts.iter().map(|artifact| artifact.path.as_str()).collect();
        for old in self.previous.iter().flat_map(|previous| &previous.artifacts) {
            if !kept.contains(old.path.as_str()) && old.read(&self.root).is_ok() {
                let _ = fs::remove_file(self.root.join(&old.path));
                let folders = Path::new(&old.path).ancestors().skip(1).filter(|folder| *folder != Path::new(""));
                let _ = folders.into_iter().try_for_each(|folder| fs::remove_dir(self.root.join(folder)));
            }
        }
        Ok(())
    }

    fn publish(&self, [manifest, report]: [String; 2], artifacts: &[Artifact]) -> io::Result<()> {
        // All that needs disk space is written before anything is moved.
        for (name, text) in [(MANIFEST_FILE, manifest), (REPORT_FILE, report)] {
            let mut file = File::create(self.staged(name))?;
            file.write_all(text.as_bytes())?;
            file.sync_all()?;
        }
        let (current, previous) = (self.root.join(MANIFEST_FILE), self.root.join(PREVIOUS_MANIFEST_FILE));
        let put_in_place = |path: &str| {
            let file = self.root.join(path);
            create_parent(&file).and_then(|()| fs::rename(self.staged(path), file))
        };
        artifacts.iter().try_for_each(|artifact| put_in_place(&artifact.path))?;
        // If a run died between the two renames below, the spare is the one that the old report needs.
        if current.exists() && !self.is_needed_by_previous(&previous) {
            fs::copy(&current, self.staged(PREVIOUS_MANIFEST_FILE))?;
            put_in_place(PREVIOUS_MANIFEST_FILE)?;
        }
        // So that the old report's green is never shown beside the new one.
        views::ALL.iter().for_each(|view| _ = fs::remove_file(self.root.join(view.file)));
        put_in_place(MANIFEST_FILE)?;
        put_in_place(REPORT_FILE)?;
        views::ALL.iter().try_for_each(|view| put_in_place(view.file))?;
        let _ = fs::remove_file(previous);
        Ok(())
    }

    fn is_needed_by_previous(&self, file: &Path) -> bool {
        let hash = document::read::<Manifest>(file).map(|manifest| manifest.hash());
        self.previous.as_ref().is_some_and(|previous| hash.is_ok_and(|hash| previous.manifest_hash == hash))
    }

    fn clear_staging(&self) {
        let _ = fs::remove_dir_all(self.staging());
    }
}

impl Drop for Folder {
    fn drop(&mut self) {
        self.clear_staging();
    }
}

pub fn is_evidence(folder: &Path) -> bool {
    folder.join(LOCK_FILE).exists() || [MANIFEST_FILE, REPORT_FILE].iter().all(|name| folder.join(name).exists())
}

/// Writes a manifest by itself, over nothing but an earlier manifest.
pub fn write_manifest(path: &Path, manifest: &Manifest) -> Result<()> {
    let [spare, report] = [PREVIOUS_MANIFEST_FILE, REPORT_FILE].map(|name| path.with_file_name(name));
    // A report beside it must stay valid until a run replaces it.
    if path.ends_with(MANIFEST_FILE)
        && report.exists()
        && !spare.exists()
        && read_ours::<Manifest>(path, manifest.kind)?.is_some()
    {
        fs::copy(path, &spare).map_err(|cause| Error::unwritable(&spare, cause))?;
    }
    replace_ours(path, manifest, manifest.kind)
}

/// Writes a document over nothing but an earlier one of the same `kind`.
pub fn replace_ours<T: Document>(path: &Path, document: &T, kind: impl serde::Serialize) -> Result<()> {
    read_ours::<T>(path, kind)?;
    write_atomically(path, document::to_text(document).as_bytes()).map_err(|cause| Error::unwritable(path, cause))
}

pub fn write_atomically(path: &Path, contents: &[u8]) -> io::Result<()> {
    create_parent(path)?;
    let folder = path.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."));
    let mut file = tempfile::Builder::new().make_in(folder, |name| File::create_new(name))?;
    file.write_all(contents)?;
    file.as_file().sync_all()?;
    file.persist(path).map(drop).map_err(|error| error.error)
}

fn create_parent(file: &Path) -> io::Result<()> {
    file.parent().map_or(Ok(()), fs::create_dir_all)
}

/// The contents of a file that we may replace; none if it is absent or empty.
fn read_ours<T: Document>(path: &Path, kind: impl serde::Serialize) -> Result<Option<Value>> {
    match path.metadata() {
        Err(cause) if matches!(cause.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => return Ok(None),
        Ok(metadata) if metadata.is_file() && metadata.len() == 0 => return Ok(None),
        _ => {}
    }
    let kind = document::to_value(&kind);
    let ours = match document::read_untyped::<T>(path) {
        // Ours, but damaged.
        Err(_) if starts_with(path, &format!("{{\n  \"kind\": {kind}")) => return Ok(None),
        read => read.ok().filter(|value| value["kind"] == kind),
    };
    ours.map(Some).ok_or_else(|| not_ours(path, T::KIND))
}

fn starts_with(path: &Path, opening: &str) -> bool {
    let mut start = Vec::new();
    File::open(path).and_then(|file| file.take(opening.len() as u64).read_to_end(&mut start)).is_ok()
        && start == opening.as_bytes()
}

fn not_ours(path: &Path, kind: &str) -> Error {
    let detail = format!("{} exists, and is not a forge-parity {kind}", path.display());
    Error::input("output-not-ours", detail, "a new path, or our own earlier output", "change --output, or move it away")
}
