//! Reads a file of cases: one of ours, one of ForgeaX's, or a glTF model.

use std::path::Path;

use serde_json::{Value, json};

use super::{Case, Entry, blobs, forgeax, gltf};
use crate::document::{self, Document};
use crate::error::Result;

pub(super) fn has_ending(path: &Path, endings: &[&str]) -> bool {
    path.extension().is_some_and(|ending| endings.iter().any(|known| ending.eq_ignore_ascii_case(known)))
}

pub(super) fn load(file: &Path) -> Result<Vec<Entry>> {
    let (name, folder) = (file.display().to_string(), file.parent().unwrap_or(Path::new("")));
    let mut notes = Vec::new();
    let cases = if has_ending(file, &["gltf", "glb"]) {
        let [id, model] = [file.file_stem(), file.file_name()].map(|name| name.unwrap_or_default().to_string_lossy());
        let mut case = json!({ "schemaVersion": 1, "caseId": id, "gltf": model });
        let origins = gltf::expand(&mut case, folder, gltf::from_disk, &mut notes)?;
        vec![document::from_value(case).map_err(|flaw| origins.blame(flaw.into_error(Case::KIND).at(&name)))?]
    } else {
        let bytes = document::read_limited(file, Case::MAX_MIB << 20)?;
        let (mut theirs, mut origins) = (None, gltf::Origins::default());
        let expand = |value: &mut Value| {
            theirs = forgeax::parse(value, &bytes, &name)?;
            gltf::expand(value, folder, gltf::from_disk, &mut notes).map(|found| origins = found)
        };
        let unpack = |case: &mut Case| blobs::unpack([case], blobs::beside(file));
        let ours = document::parse_and_complete(&bytes, &name, expand, unpack);
        theirs.map_or_else(|| ours.map(|case| vec![case]).map_err(|error| origins.blame(error)), Ok)?
    };
    let entry = |case: Case| {
        let unjudged = case
            .has_unjudged_curve()
            .then(|| "its tone curve is not judged, since its colorDomain is linearHdr".into());
        Entry { notes: notes.iter().cloned().chain(unjudged).collect(), case, group: None, file: file.into() }
    };
    Ok(cases.into_iter().map(entry).collect())
}
