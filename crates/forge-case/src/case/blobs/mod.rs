//! Stores a case's meshes and textures as binary files named by hash, and reads them back to the bit.

mod mesh;
#[cfg(test)]
mod tests;
mod texture;

use std::collections::{HashMap, HashSet};
use std::fmt::Display;
use std::path::Path;

use forge_oracle::scene::{EncodedImage, Mesh, Texture};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Case;
use super::import::Bytes;
use super::phase::Step;
use crate::document::{self, SCHEMA_VERSION, sha256};
use crate::error::{Error, Result};

/// The version of a case or a manifest that has blobs. Read back, it is of version 1 again, with the hash that it had.
pub const PACKED_VERSION: u32 = 2;

/// A case with no more bytes of meshes and textures than this stays one file, which people can read and edit.
const INLINE_BYTES: u64 = 16 << 10;
/// Bounds on memory once blobs are unpacked, since a small file may name one blob any number of times.
const MAX_CASE_BYTES: u64 = 512 << 20;
const MAX_MANIFEST_BYTES: u64 = 4 << 30;

/// The files that hold a stored case's meshes and textures.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Blobs {
    /// From the folder of the file that names it, with forward slashes.
    pub folder: String,
    files: Vec<Blob>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Blob {
    /// The mesh or texture whose lists are left empty, such as `scene.objects[0].mesh`.
    field: String,
    /// The SHA-256 of its contents, then `.mesh`, `.png`, `.image` or `.glb`.
    file: String,
}

/// A part of a case that can be a blob.
enum Asset<'a> {
    Mesh(&'a mut Mesh),
    /// Its rows.
    Texture(&'a mut Texture),
    Image(&'a mut Option<EncodedImage>),
    Model(&'a mut Option<Bytes>),
}

impl Asset<'_> {
    fn ending(&self) -> &'static str {
        match self {
            Self::Mesh(_) => "mesh",
            Self::Texture(_) => "png",
            Self::Image(_) => "image",
            Self::Model(_) => "glb",
        }
    }

    fn bytes_in_memory(&self) -> u64 {
        match self {
            Self::Mesh(mesh) => mesh::bytes_in_memory(mesh),
            Self::Texture(texture) => texture::bytes_in_memory(texture),
            Self::Image(image) => image.as_ref().map_or(0, |image| image.bytes().len() as u64),
            Self::Model(model) => model.as_ref().map_or(0, |Bytes(file)| file.len() as u64),
        }
    }

    /// Empties it. None if a file could not give it back exactly.
    fn take(&mut self) -> Option<Vec<u8>> {
        match self {
            Self::Mesh(mesh) => Some(mesh::take(mesh)),
            Self::Texture(texture) => texture::take(texture),
            Self::Image(image) => image.take().map(|image| image.bytes().to_vec()),
            Self::Model(model) => model.take().map(|Bytes(file)| file.to_vec()),
        }
    }

    /// What [`Self::bytes_in_memory`] would be once it is filled from `file`.
    fn bytes_to_fill(&self, file: &[u8]) -> anyhow::Result<u64> {
        match self {
            Self::Mesh(_) => mesh::bytes_to_fill(file),
            Self::Texture(_) => texture::bytes_to_fill(file),
            Self::Image(_) | Self::Model(_) => Ok(file.len() as u64),
        }
    }

    fn fill(&mut self, file: &[u8]) -> anyhow::Result<()> {
        match self {
            Self::Mesh(mesh) => mesh::fill(mesh, file)?,
            Self::Texture(texture) => texture::fill(texture, file)?,
            Self::Image(image) => **image = Some(EncodedImage::new(file.into())),
            Self::Model(model) => **model = Some(file.to_vec().into()),
        }
        Ok(())
    }
}

/// Each with its field's path.
fn assets<'a>(case: &'a mut Case, stored: &[Blob]) -> Vec<(String, Asset<'a>)> {
    let stored_as_files = HashSet::<&String>::from_iter(stored.iter().map(|blob| &blob.field));
    let mut objects = Vec::new();
    for (index, object) in case.scene.objects.iter_mut().enumerate() {
        objects.push((format!("scene.objects[{index}]"), object));
    }
    for (phase_index, phase) in case.phases.iter_mut().enumerate() {
        for (index, step) in phase.steps.iter_mut().enumerate() {
            if let Step::Spawn { object: Some(object), .. } = step {
                objects.push((format!("phases[{phase_index}].steps[{index}].object"), object));
            }
        }
    }
    let mut assets = Vec::new();
    for (at, object) in objects {
        assets.extend(object.mesh.as_mut().map(|mesh| (format!("{at}.mesh"), Asset::Mesh(mesh))));
        let of_particles = object.particles.as_mut().and_then(|particles| particles.mesh.as_mut());
        assets.extend(of_particles.map(|mesh| (format!("{at}.particles.mesh"), Asset::Mesh(mesh))));
    }
    for (index, texture) in case.scene.textures.iter_mut().enumerate() {
        let at = format!("scene.textures[{index}]");
        // Once it is emptied, only its blob says which of the two a texture had.
        let is_file = texture.data.is_some() || stored_as_files.contains(&format!("{at}.data"));
        assets.push(if is_file {
            (format!("{at}.data"), Asset::Image(&mut texture.data))
        } else {
            (at, Asset::Texture(texture))
        });
    }
    let environment = case.scene.environment.as_mut();
    assets.extend(environment.map(|own| ("scene.environment.data".into(), Asset::Image(&mut own.data))));
    let for_loader = case.import.as_mut().and_then(|import| import.for_loader.as_mut());
    assets.extend(for_loader.map(|file| ("import.forLoader.glb".into(), Asset::Model(&mut file.glb))));
    assets
}

/// Counts what cases take in memory. Writer and reader share it, so that nothing is written that cannot be read.
#[derive(Default)]
struct MemoryBudget {
    spent: u64,
}

impl MemoryBudget {
    fn spend(&mut self, case_id: &str, bytes: u64) -> Result<()> {
        self.spent += bytes;
        if bytes > MAX_CASE_BYTES {
            let what = format!("the meshes and textures of the case {case_id:?}");
            return Err(document::too_large("case", what, bytes, MAX_CASE_BYTES, "split it, or simplify its models"));
        }
        if self.spent > MAX_MANIFEST_BYTES {
            let what = format!("the meshes and textures of the cases up to {case_id:?}");
            let hint = "run fewer cases at a time";
            return Err(document::too_large("manifest", what, self.spent, MAX_MANIFEST_BYTES, hint));
        }
        Ok(())
    }
}

/// Turns `cases` into their stored form. `store` is given the path and contents of each blob in `folder`.
pub fn pack<'a>(
    cases: impl IntoIterator<Item = &'a mut Case>,
    folder: &str,
    mut store: impl FnMut(String, &[u8]) -> Result<()>,
) -> Result<()> {
    let mut budget = MemoryBudget::default();
    for case in cases {
        let bytes = assets(case, &[]).iter().map(|(_, asset)| asset.bytes_in_memory()).sum();
        if bytes <= INLINE_BYTES {
            continue;
        }
        budget.spend(&case.case_id, bytes)?;
        let mut files = Vec::new();
        for (field, mut asset) in assets(case, &[]) {
            let Some(contents) = asset.take() else { continue };
            let file = format!("{}.{}", sha256(&contents), asset.ending());
            store(format!("{folder}/{file}"), &contents)?;
            files.push(Blob { field, file });
        }
        if !files.is_empty() {
            case.schema_version = PACKED_VERSION;
            case.blobs = Some(Blobs { folder: folder.into(), files });
        }
    }
    Ok(())
}

/// The case with each mesh and file named by its hash. Rows stay, since an encoder's bytes may change between releases.
pub(super) fn digested(case: &Case) -> Case {
    let mut case = case.clone();
    let assets = assets(&mut case, &[]).into_iter().filter(|(_, asset)| !matches!(asset, Asset::Texture(_)));
    let files = assets.filter_map(|(field, mut asset)| Some(Blob { field, file: sha256(&asset.take()?) })).collect();
    case.blobs = Some(Blobs { folder: String::new(), files });
    case
}

/// The reverse of [`pack`]. `read` is given each blob's path, from the folder of the file that names it.
pub fn unpack<'a>(cases: impl IntoIterator<Item = &'a mut Case>, read: impl Fn(&str) -> Result<Vec<u8>>) -> Result<()> {
    let mut budget = MemoryBudget::default();
    let mut size_of = HashMap::new();
    let mut wanted = Vec::new();
    // All is measured before anything is decoded.
    for case in cases.into_iter().filter(|case| case.schema_version == PACKED_VERSION) {
        case.schema_version = SCHEMA_VERSION;
        let Some(Blobs { folder, files }) = case.blobs.take() else { continue };
        let case_id = case.case_id.clone();
        let mut empty: HashMap<String, Asset> =
            assets(case, &files).into_iter().filter(|(_, asset)| asset.bytes_in_memory() == 0).collect();
        let mut bytes = 0;
        for blob in files {
            let asset = empty.remove(&blob.field).ok_or_else(|| blob.misplaced(&case_id))?;
            blob.check_name(asset.ending())?;
            let path = format!("{folder}/{}", blob.file);
            if !size_of.contains_key(&path) {
                let size = asset.bytes_to_fill(&blob.read(&path, &read)?).map_err(|cause| damaged(&path, cause))?;
                size_of.insert(path.clone(), size);
            }
            bytes += size_of[&path];
            wanted.push((blob, path, asset));
        }
        budget.spend(&case_id, bytes)?;
    }
    for (blob, path, mut asset) in wanted {
        asset.fill(&blob.read(&path, &read)?).map_err(|cause| damaged(&path, cause))?;
    }
    Ok(())
}

/// Reads the blobs that the document at `file` names.
pub fn beside(file: &Path) -> impl Fn(&str) -> Result<Vec<u8>> {
    move |path| {
        let blob = file.with_file_name("").join(path);
        if !blob.is_file() {
            let detail = format!("there is no file {}", blob.display());
            let hint = "a stored case or manifest needs its folder of blobs: copy or move them together";
            return Err(Error::input("blob-missing", detail, "each file that blobs.files names", hint));
        }
        // A mesh's file is a little larger than the mesh.
        document::read_limited(&blob, MAX_CASE_BYTES + (1 << 20))
    }
}

impl Blob {
    fn check_name(&self, ending: &str) -> Result<()> {
        let is_hash = |stem: &str| stem.len() == 64 && hex::decode(stem).is_ok();
        if self.file.split_once('.').is_some_and(|(stem, own)| is_hash(stem) && own == ending) {
            return Ok(());
        }
        let allowed = format!("a SHA-256 in hexadecimal, then .{ending}");
        let detail = format!("the blob of {} is named \"{:.80}\", but must be {allowed}", self.field, self.file);
        Err(Error::input("blob-invalid", detail, allowed, RESTORE))
    }

    fn read(&self, path: &str, read: impl Fn(&str) -> Result<Vec<u8>>) -> Result<Vec<u8>> {
        let contents = read(path)?;
        if self.file.starts_with(&sha256(&contents)) {
            Ok(contents)
        } else {
            Err(damaged(path, "its SHA-256 is not the one in its name"))
        }
    }

    fn misplaced(&self, case_id: &str) -> Error {
        let detail = format!("a blob is for \"{:.80}\", where {case_id:?} has no empty mesh or texture", self.field);
        let hint = "if you moved or removed an object or a texture, make the same change in blobs.files";
        Error::input("blob-invalid", detail, "one blob for each mesh or texture that is left empty", hint)
    }
}

const RESTORE: &str = "copy it again from where it was written, or write it again from the original case";

fn damaged(path: &str, cause: impl Display) -> Error {
    Error::input("blob-invalid", format!("the blob {path} is damaged: {cause}"), "the file as it was written", RESTORE)
}
