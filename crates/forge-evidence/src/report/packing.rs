//! A manifest and its cases as they are stored, with large meshes and textures in files of their own.

use std::path::Path;

use forge_case::case::blobs::{self, PACKED_VERSION};
use forge_case::document::{self, Document, SCHEMA_VERSION};
use forge_case::error::Result;

use super::Manifest;

/// The text of each file. None is past the limit of its reader.
pub(crate) struct Packed {
    pub manifest: String,
    /// In the manifest's order, for a folder beside the manifest.
    pub cases: Vec<String>,
}

impl Manifest {
    /// `store` is given the path and contents of each blob in `folder`, which is beside the manifest.
    pub(crate) fn pack(&self, folder: &str, store: impl FnMut(String, &[u8]) -> Result<()>) -> Result<Packed> {
        let mut stored = self.clone();
        blobs::pack(stored.cases.iter_mut().map(|declared| &mut declared.case), folder, store)?;
        if stored.cases.iter().any(|declared| declared.case.blobs.is_some()) {
            stored.schema_version = PACKED_VERSION;
        }
        let manifest = document::to_readable_text(&stored, "the manifest", "run fewer cases at a time")?;
        let mut cases = Vec::new();
        for mut case in stored.cases.into_iter().map(|declared| declared.case) {
            case.blobs.iter_mut().for_each(|blobs| blobs.folder.insert_str(0, "../"));
            let what = format!("the case {:?}, with its defaults filled in,", case.case_id);
            cases.push(document::to_readable_text(&case, &what, "split it, or repeat an object with \"copies\"")?);
        }
        Ok(Packed { manifest, cases })
    }

    pub fn read(file: &Path) -> Result<Self> {
        Self::read_with(file, blobs::beside(file))
    }

    pub(crate) fn read_with(file: &Path, read_blob: impl Fn(&str) -> Result<Vec<u8>>) -> Result<Self> {
        let unpack = |manifest: &mut Self| {
            manifest.schema_version = SCHEMA_VERSION;
            blobs::unpack(manifest.cases.iter_mut().map(|declared| &mut declared.case), read_blob)
        };
        let bytes = document::read_limited(file, Self::MAX_MIB << 20)?;
        document::parse_and_complete(&bytes, &file.display().to_string(), |_| Ok(()), unpack)
    }
}
