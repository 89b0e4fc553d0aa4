//! Replaces the evidence in a folder so that, whenever the process dies, one whole report is there.
//!
//! Artifacts are named for their contents, so new ones never overwrite what the old report needs.
//! They are staged in a hidden folder, and then [switched](switch) to.

pub(crate) mod inventory;
pub(crate) mod switch;
#[cfg(test)]
mod tests;

use std::collections::{BTreeSet, HashMap, HashSet};
use std::fs::{self, File, TryLockError};
use std::io::{self, BufRead, BufWriter, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};

use forge_case::document::{self, Document};
use forge_case::error::{Error, Result};
use forge_case::layout::{LOCK_FILE, MANIFEST_FILE, REPORT_FILE};
use forge_case::text::slug;
use serde_json::Value;
use sha2::{Digest, Sha256};

use crate::artifact::Artifact;
use crate::expectations::Review;
use crate::present::html::Images;
use crate::present::views::in_toto::{self, Digests};
use crate::present::views::{self, Sources, View};
use crate::report::{self, Manifest, PREVIOUS_MANIFEST_FILE, Report, manifest};
use inventory::{BLOB_FOLDER, files_under, own_folders};
use switch::{Step, Steps, Switch, journal_file, read_journal};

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

/// A manifest whose files are staged, and known to be within the limits of their readers.
pub struct StagedManifest<'a> {
    pub manifest: &'a Manifest,
    /// The file of each case, by its id.
    pub resolved: HashMap<&'a str, Artifact>,
    blobs: BTreeSet<Artifact>,
    sha256: String,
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
            let openings = views::ALL.iter().map(|view| (view.file, view.opening));
            for (name, opening) in openings.chain([(in_toto::FILE, in_toto::OPENING)]) {
                let file = path.join(name);
                if file.exists() && !starts_with(&file, opening) {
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
        // Windows cannot lock a file that is open only to append.
        let lock = File::options().create(true).write(true).truncate(false).open(lock).map_err(unwritable)?;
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

    pub fn stage_manifest<'a>(&self, manifest: &'a Manifest) -> Result<StagedManifest<'a>> {
        let mut blobs = BTreeSet::new();
        let packed = manifest.pack(BLOB_FOLDER, |path, contents| {
            let blob = Artifact::describing(path, contents);
            if blobs.insert(blob.clone()) { self.write_staged(&blob.path, contents) } else { Ok(()) }
        })?;
        let mut resolved = HashMap::new();
        for (declared, text) in manifest.cases.iter().zip(&packed.cases) {
            let stem = format!("resolved/{}", slug(&declared.case_id));
            resolved.insert(&*declared.case_id, self.stage(&stem, "json", text.as_bytes())?);
        }
        let sha256 = self.stage_durably(MANIFEST_FILE, &packed.manifest)?;
        Ok(StagedManifest { manifest, resolved, blobs, sha256 })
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

    /// Completes `report` with the files that are written beside it, and makes it the folder's evidence.
    pub fn commit(self, staged: &StagedManifest, report: &mut Report, review: &Review, images: &Images) -> Result<()> {
        let Steps { publishing, tidying } = self.prepare(staged, report, review, images)?;
        publishing.iter().try_for_each(Step::take).map_err(|cause| Error::unwritable(&self.root, cause))?;
        let _ = tidying.iter().try_for_each(Step::take);
        Ok(())
    }

    /// Writes all that needs disk space, before anything is moved.
    fn prepare(&self, staged: &StagedManifest, report: &mut Report, review: &Review, images: &Images) -> Result<Steps> {
        let unwritable = |cause| Error::unwritable(&self.root, cause);
        report.blobs = BTreeSet::from_iter(report.blobs.iter().chain(&staged.blobs).cloned()).into_iter().collect();
        let arriving = Artifact::all_in(&document::to_value(report));
        let leaving = self.superseded_by(&arriving);
        let ours: HashSet<&String> = arriving.iter().chain(&leaving).map(|artifact| &artifact.path).collect();
        report.run.other_files = files_under(&self.root, own_folders())?;
        report.run.other_files.retain(|path| !ours.contains(path));

        let sources = Sources { manifest: staged.manifest, report, review, images };
        let views = views::ALL.iter().map(|view| self.stage_view(view, &sources));
        report.run.views = views.collect::<io::Result<_>>().map_err(unwritable)?;
        let text = document::to_readable_text(report, "the report", Report::SHRINK)?;
        let report_sha256 = self.stage_durably(REPORT_FILE, &text)?;
        let statement = in_toto::statement(report, Digests { report: &report_sha256, manifest: &staged.sha256 });
        self.stage_durably(in_toto::FILE, &format!("{statement:#}\n"))?;

        let manifest_hash = self.previous.as_ref().map_or(&Value::Null, |previous| &previous.manifest_hash);
        if needs_spare_manifest(&self.root, manifest_hash) {
            fs::copy(self.root.join(MANIFEST_FILE), self.staged(PREVIOUS_MANIFEST_FILE)).map_err(unwritable)?;
        }
        let journal = document::to_text(&Vec::from_iter(arriving.iter().chain(&leaving)));
        write_atomically(&journal_file(&self.root), journal.as_bytes()).map_err(unwritable)?;
        let old_report_sha256 = fs::read(self.root.join(REPORT_FILE)).ok().map(|file| document::sha256(&file));
        let switch = Switch {
            root: &self.root,
            staging: &self.staging(),
            arriving: &arriving,
            leaving: &leaving,
            old_report_sha256: old_report_sha256.as_deref(),
            new_report_sha256: &report_sha256,
        };
        Ok(switch.steps())
    }

    /// Only what the old report or an unfinished run lists, and only if nobody has changed it since.
    fn superseded_by(&self, arriving: &[Artifact]) -> Vec<Artifact> {
        let kept: HashSet<&String> = arriving.iter().map(|artifact| &artifact.path).collect();
        let listed = self.previous.iter().flat_map(|previous| previous.artifacts.clone());
        let is_in_own_folder = |path: &str| own_folders().any(|folder| Path::new(path).starts_with(folder));
        let is_superseded =
            |old: &Artifact| !kept.contains(&old.path) && is_in_own_folder(&old.path) && old.read(&self.root).is_ok();
        listed.chain(read_journal(&self.root)).collect::<BTreeSet<_>>().into_iter().filter(is_superseded).collect()
    }

    fn stage_view(&self, view: &View, sources: &Sources) -> io::Result<Artifact> {
        let mut file = BufWriter::new(File::create(self.staged(view.file))?);
        (view.write)(sources, &mut file)?;
        file.flush()?;
        Ok(Artifact::describing(view.file.into(), &fs::read(self.staged(view.file))?))
    }

    /// Returns the file's SHA-256.
    fn stage_durably(&self, name: &str, text: &str) -> Result<String> {
        File::create(self.staged(name))
            .and_then(|mut file| file.write_all(text.as_bytes()).and_then(|()| file.sync_all()))
            .map_err(|cause| Error::unwritable(&self.root, cause))?;
        Ok(document::sha256(text.as_bytes()))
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

/// Whether the manifest in `root` must be copied before it is replaced, for a report that has `manifest_hash`.
///
/// After a run that died half-way, or `generate-manifest`, the spare is already the one that the report needs.
fn needs_spare_manifest(root: &Path, manifest_hash: &Value) -> bool {
    let spare = Manifest::read(&root.join(PREVIOUS_MANIFEST_FILE));
    root.join(MANIFEST_FILE).exists() && !spare.is_ok_and(|spare| *manifest_hash == spare.hash())
}

/// Writes a manifest by itself, over nothing but an earlier manifest. Returns the folder of its blobs, if it has any.
pub fn write_manifest(path: &Path, manifest: &Manifest) -> Result<Option<PathBuf>> {
    let root = path.with_file_name("");
    let is_replacing = read_ours::<Manifest>(path, manifest.kind)?.is_some();
    // Not the `blobs` of any evidence beside it, which a later run would clear.
    let folder = format!("{}.{BLOB_FOLDER}", path.file_stem().unwrap_or_default().to_string_lossy());
    let mut blobs = HashMap::new();
    let packed = manifest.pack(&folder, |path, contents| {
        blobs.entry(root.join(path)).or_insert_with(|| contents.to_vec());
        Ok(())
    })?;
    for (file, contents) in &blobs {
        write_atomically(file, contents).map_err(|cause| Error::unwritable(file, cause))?;
    }
    // A report beside it must stay valid until a run replaces it.
    if is_replacing
        && path.ends_with(MANIFEST_FILE)
        && let Ok(report) = document::read_untyped::<Report>(&root.join(REPORT_FILE))
        && needs_spare_manifest(&root, &report["manifestHash"])
    {
        let spare = root.join(PREVIOUS_MANIFEST_FILE);
        fs::copy(path, &spare).map_err(|cause| Error::unwritable(&spare, cause))?;
    }
    write_atomically(path, packed.manifest.as_bytes()).map_err(|cause| Error::unwritable(path, cause))?;
    Ok((!blobs.is_empty()).then(|| root.join(folder)))
}

/// Writes a document over nothing but an earlier one of the same `kind`.
pub fn replace_ours<T: Document>(path: &Path, document: &T, kind: impl serde::Serialize) -> Result<()> {
    replace_ours_with_text::<T>(path, &document::to_text(document), kind)
}

pub fn replace_ours_with_text<T: Document>(path: &Path, text: &str, kind: impl serde::Serialize) -> Result<()> {
    read_ours::<T>(path, kind)?;
    write_atomically(path, text.as_bytes()).map_err(|cause| Error::unwritable(path, cause))
}

pub fn write_atomically(path: &Path, contents: &[u8]) -> io::Result<()> {
    create_parent(path)?;
    let folder = path.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."));
    let mut file = tempfile::Builder::new().make_in(folder, |name| File::create_new(name))?;
    file.write_all(contents)?;
    file.as_file().sync_all()?;
    file.persist(path).map(drop).map_err(|error| error.error)
}

pub(super) fn create_parent(file: &Path) -> io::Result<()> {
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
