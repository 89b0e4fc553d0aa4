//! Turns `--case` words into cases.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use globset::{GlobBuilder, GlobMatcher};
use include_dir::{Dir, File, include_dir};
use rayon::prelude::*;
use walkdir::WalkDir;

use super::load::{self, has_ending, is_model, load};
use super::workload::{self, ProfileName};
use super::{Case, Feature};
use crate::document::{self, Document};
use crate::error::{Error, Result, nearest};
use crate::layout::is_evidence;

static BUNDLED: Dir = include_dir!("$BUNDLED_CASES");

const GLOB_CHARACTERS: [char; 4] = ['*', '?', '[', '{'];

/// A case, and where it came from.
#[derive(Clone, Debug)]
pub struct Entry {
    pub case: Case,
    /// The folder of a bundled case.
    pub group: Option<&'static str>,
    pub file: PathBuf,
    /// What the user should know of how it was read.
    pub notes: Vec<String>,
}

impl Entry {
    fn names(&self) -> impl Iterator<Item = &str> {
        self.group.into_iter().chain([self.case.case_id.as_str()]).chain(self.case.tags.iter().map(String::as_str))
    }
}

/// Every case built into the binary, by group and then by name.
pub fn bundled() -> Result<&'static [Entry]> {
    static ENTRIES: LazyLock<Result<Vec<Entry>>> = LazyLock::new(|| {
        let files = Vec::from_iter(BUNDLED.dirs().flat_map(Dir::files).filter(|file| is_case_file(file.path())));
        let mut entries = files.into_par_iter().map(read_bundled).collect::<Result<Vec<_>>>()?;
        entries.sort_by(|a, b| (a.group, &a.case.case_id).cmp(&(b.group, &b.case.case_id)));
        Ok(entries)
    });
    ENTRIES.as_deref().map_err(Error::clone)
}

/// One of those. None is read unless there is one, since each file is named for its case.
pub fn bundled_case(id: &str) -> Option<&'static Case> {
    let mut files = BUNDLED.dirs().flat_map(Dir::files).filter(|file| is_case_file(file.path()));
    files.find(|file| file.path().file_stem().is_some_and(|stem| stem == id))?;
    bundled().ok()?.iter().map(|entry| &entry.case).find(|case| case.case_id == id)
}

fn read_bundled(file: &File<'static>) -> Result<Entry> {
    let read = |path: &Path| {
        BUNDLED
            .get_file(path)
            .map(|file| file.contents().into())
            .ok_or_else(|| Error::unreadable(path, "it is not bundled"))
    };
    let path = Path::new("cases").join(file.path());
    let mut case = load::parse(file.contents(), file.path(), &read)?;
    if case.import.is_some() {
        // Its group is one of the first release.
        case.lower_to(&Feature::FIRST_RELEASE.iter().copied().collect());
        case.import = None;
    }
    Ok(Entry { case, group: file.path().parent().and_then(Path::to_str), file: path, notes: Vec::new() })
}

/// The bundled cases, and those of the timing workload.
pub fn known(profile: ProfileName) -> Result<Vec<Entry>> {
    let entry =
        |case: Case| Entry { file: case.case_id.clone().into(), case, group: Some(workload::GROUP), notes: Vec::new() };
    Ok(bundled()?.iter().cloned().chain(profile.cases().map(entry)).collect())
}

/// The cases that any of `selectors` names, each once; with no selector, every bundled case.
pub fn select(selectors: &[String], profile: ProfileName) -> Result<Vec<Entry>> {
    if selectors.is_empty() {
        return bundled().map(Vec::from);
    }
    // They take longer to read than a small case does to judge.
    let bundled = if selectors.iter().all(|selector| is_file_name(selector)) { Vec::new() } else { known(profile)? };
    let mut entries = Vec::new();
    for selector in selectors {
        entries.extend(resolve(selector, &bundled, selectors.len() == 1)?);
    }
    name_models_apart(&mut entries);
    let (mut selected, mut index_of) = (Vec::<Entry>::new(), HashMap::new());
    for entry in entries {
        let index = *index_of.entry(entry.case.case_id.clone()).or_insert(selected.len());
        match selected.get(index) {
            None => selected.push(entry),
            Some(first) if first.case == entry.case => {}
            Some(first) => return Err(repeated_id(first, &entry)),
        }
    }
    Ok(selected)
}

/// Whether it names a file that is there. No bundled name ends as a file's does.
fn is_file_name(selector: &str) -> bool {
    let path = Path::new(selector);
    (is_case_file(path) || is_model(path)) && !selector.contains(GLOB_CHARACTERS) && path.is_file()
}

/// A model is named for its file. Where that is not enough, its id takes as much of its path as is.
fn name_models_apart(entries: &mut [Entry]) {
    let whole = |entry: &Entry| entry.file.canonicalize().unwrap_or(entry.file.clone());
    let mut namesakes = HashMap::<String, BTreeSet<PathBuf>>::new();
    for entry in entries.iter() {
        namesakes.entry(entry.case.case_id.to_lowercase()).or_default().insert(whole(entry));
    }
    for entry in entries.iter_mut().filter(|entry| is_model(&entry.file)) {
        let own = whole(entry);
        let files = &namesakes[&entry.case.case_id.to_lowercase()];
        let tail = |file: &Path, parts: usize| {
            let names = Vec::from_iter(file.iter().map(|name| name.to_string_lossy()));
            names[names.len().saturating_sub(parts)..].join("/")
        };
        let tells_apart =
            |&parts: &usize| files.iter().all(|other| *other == own || tail(other, parts) != tail(&own, parts));
        if let Some(parts) = (1..=own.iter().count()).find(tells_apart).filter(|_| files.len() > 1) {
            entry.case.case_id = tail(&own, parts);
        }
    }
}

fn repeated_id(first: &Entry, second: &Entry) -> Error {
    let (id, [first, second]) = (&first.case.case_id, [first, second].map(|entry| entry.file.display()));
    let detail = format!("{first} and {second} are different cases with the same caseId, {id:?}");
    Error::input("case-id-repeated", detail, "a different caseId for each case", "rename one of them")
}

/// A bundled name comes before a path, so that a command means the same in every folder.
///
/// A model that cannot be read ends the command only if it is all that was asked for.
fn resolve(selector: &str, bundled: &[Entry], is_alone: bool) -> Result<Vec<Entry>> {
    let glob = selector.contains(GLOB_CHARACTERS).then(|| compile(selector)).flatten();
    let is_named = |entry: &&Entry| {
        entry.names().any(|name| name.eq_ignore_ascii_case(selector))
            || glob.as_ref().is_some_and(|glob| glob.is_match(&entry.case.case_id))
    };
    let named: Vec<Entry> = bundled.iter().filter(is_named).cloned().collect();
    if !named.is_empty() {
        return Ok(named);
    }
    let path = Path::new(selector);
    let files = match &glob {
        _ if path.is_dir() => cases_or_else_models(files_under(path, usize::MAX)?),
        _ if path.exists() => vec![path.into()],
        Some(glob) => files_matching(path, glob)?,
        None => Vec::new(),
    };
    if files.is_empty() {
        return Err(nothing_selected(selector, bundled));
    }
    let mut entries = Vec::new();
    for file in &files {
        match load(file) {
            Ok(loaded) => entries.extend(loaded),
            Err(error) if is_model(file) && !(is_alone && file == path) => entries.push(load::refused(file, error)),
            Err(error) => return Err(error),
        }
    }
    Ok(entries)
}

/// The models beside case files are those cases' own. Folders of models often hold JSON of other kinds.
fn cases_or_else_models(files: Vec<PathBuf>) -> Vec<PathBuf> {
    let (models, others): (Vec<_>, Vec<_>) = files.into_iter().partition(|file| is_model(file));
    let may_be_case = |file: &PathBuf| {
        let value =
            document::read_limited(file, Case::MAX_MIB << 20).and_then(|bytes| document::untyped::<Case>(&bytes, ""));
        value.map_or(true, |value| ["caseId", "scene", "gltf", "cases"].iter().any(|field| value.get(field).is_some()))
    };
    if models.is_empty() || others.iter().any(may_be_case) { others } else { models }
}

fn compile(pattern: &str) -> Option<GlobMatcher> {
    GlobBuilder::new(pattern).literal_separator(true).build().ok().map(|glob| glob.compile_matcher())
}

fn is_case_file(path: &Path) -> bool {
    has_ending(path, &["json", "json5", "jsonc"])
}

/// Hidden files are skipped, since editors and macOS leave them beside the real ones, and so are folders of evidence.
fn files_under(folder: &Path, depth: usize) -> Result<Vec<PathBuf>> {
    let walk = WalkDir::new(folder).max_depth(depth).follow_links(true).sort_by_file_name().into_iter();
    let mut files = Vec::new();
    let is_skipped =
        |found: &walkdir::DirEntry| found.file_name().as_encoded_bytes().starts_with(b".") || is_evidence(found.path());
    for found in walk.filter_entry(|found| found.depth() == 0 || !is_skipped(found)) {
        let found = found.map_err(|cause| Error::unreadable(folder, cause))?;
        if found.file_type().is_file() && (is_case_file(found.path()) || is_model(found.path())) {
            files.push(found.into_path());
        }
    }
    Ok(files)
}

/// For shells that leave a pattern unexpanded.
fn files_matching(pattern: &Path, glob: &GlobMatcher) -> Result<Vec<PathBuf>> {
    let is_literal = |part: &&std::ffi::OsStr| !part.to_string_lossy().contains(GLOB_CHARACTERS);
    let prefix: PathBuf = pattern.iter().take_while(is_literal).collect();
    let folder = Path::new(".").join(&prefix);
    if !folder.is_dir() {
        return Ok(Vec::new());
    }
    let is_recursive = pattern.iter().any(|part| part == "**");
    let depth = if is_recursive { usize::MAX } else { pattern.iter().count() - prefix.iter().count() };
    let as_typed = |file: PathBuf| Some(prefix.join(file.strip_prefix(&folder).ok()?));
    Ok(files_under(&folder, depth)?.into_iter().filter_map(as_typed).filter(|file| glob.is_match(file)).collect())
}

fn nothing_selected(selector: &str, bundled: &[Entry]) -> Error {
    let expected = "a group, case id, tag, glob, case file or folder of case files";
    if Path::new(selector).is_dir() {
        let detail = format!("the folder {selector:?} holds no case file and no model");
        return Error::input(
            "selection-empty",
            detail,
            expected,
            "case files end in .json, and models in .gltf or .glb",
        );
    }
    let names: BTreeSet<&str> = bundled.iter().flat_map(Entry::names).collect();
    let hint = match nearest(selector, names)[..] {
        _ if selector.contains(',') => "give --case once for each".into(),
        _ if is_case_file(Path::new(selector)) => "check the path; it starts from the current folder".into(),
        [] => "`forge-parity list` shows the bundled cases".into(),
        ref near => format!("did you mean {}?", near.join(" or ")),
    };
    Error::input("selection-empty", format!("no case, group, tag or file matches {selector:?}"), expected, hint)
}

#[test]
fn each_bundled_case_is_named_as_its_file_is_and_no_name_is_like_a_file() {
    for entry in bundled().unwrap() {
        assert_eq!(bundled_case(&entry.case.case_id), Some(&entry.case));
    }
    for entry in known(ProfileName::default()).unwrap() {
        assert!(entry.names().map(Path::new).all(|name| !is_case_file(name) && !is_model(name)));
    }
}
