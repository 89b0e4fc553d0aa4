//! Reads a file of cases: one of ours, one of ForgeaX's, or a glTF model.

use std::cell::RefCell;
use std::path::Path;

use serde_json::{Value, json};

use super::gltf::{Origins, ReadFile};
use super::import::{Bytes, Import, ModelRecord};
use super::{Case, Entry, blobs, forgeax, gltf};
use crate::document::{self, Document, Flaw, sha256};
use crate::error::{Error, Result};

pub(super) fn has_ending(path: &Path, endings: &[&str]) -> bool {
    path.extension().is_some_and(|ending| endings.iter().any(|known| ending.eq_ignore_ascii_case(known)))
}

pub(super) fn is_model(path: &Path) -> bool {
    has_ending(path, &["gltf", "glb"])
}

pub(super) fn load(file: &Path) -> Result<Vec<Entry>> {
    let name = file.display().to_string();
    let cases = if is_model(file) {
        let case = json!({ "schemaVersion": 1, "caseId": model_id(file), "gltf": file_name(file) });
        // An error's line in that case would mean nothing to the user.
        vec![parse(case.to_string().as_bytes(), file, &gltf::from_disk).map_err(|error| error.at(&name))?]
    } else {
        let bytes = document::read_limited(file, Case::MAX_MIB << 20)?;
        match forgeax::parse(&document::untyped::<Case>(&bytes, &name)?, &bytes, &name)? {
            Some(theirs) => theirs,
            None => vec![parse(&bytes, file, &gltf::from_disk)?],
        }
    };
    Ok(cases.into_iter().map(|case| entry(case, file)).collect())
}

fn entry(case: Case, file: &Path) -> Entry {
    let unjudged =
        case.has_unjudged_curve().then(|| "its tone curve is not judged, since its colorDomain is linearHdr".into());
    let notes = case.import.iter().flat_map(|import| import.model.notes.clone()).chain(unjudged).collect();
    Entry { notes, case, group: None, file: file.into() }
}

fn model_id(file: &Path) -> String {
    file.file_stem().unwrap_or_default().to_string_lossy().into()
}

fn file_name(file: &Path) -> String {
    file.file_name().unwrap_or_default().to_string_lossy().into()
}

/// What stands for a model that cannot be read, among others that can.
pub(super) fn refused(file: &Path, error: Error) -> Entry {
    let scene = json!({ "width": 1, "height": 1, "camera": { "position": [0, 0, 1], "fovYDeg": 40 } });
    let mut case: Case =
        serde_json::from_value(json!({ "schemaVersion": 1, "caseId": model_id(file), "scene": scene }))
            .expect("that is a case");
    let hash = gltf::from_disk(file).map_or(String::new(), |bytes| sha256(&bytes));
    let model = ModelRecord { file: file_name(file), sha256: hash, notes: Vec::new(), left_out: Vec::new() };
    case.import = Some(Import { model, for_loader: None, refusal: Some(*error.reason) });
    entry(case, file)
}

/// One of our cases, which is at `file`, with the model, images and blobs that it names.
pub(super) fn parse(bytes: &[u8], file: &Path, read: ReadFile) -> Result<Case> {
    let folder = file.with_file_name("");
    let imported = RefCell::new(None);
    let mut origins = Origins::default();
    let expand = |case: &mut Value| {
        embed_images(case, &folder, read)?;
        gltf::expand(case, &folder, read).map(|model| *imported.borrow_mut() = model)
    };
    let complete = |case: &mut Case| {
        blobs::unpack([&mut *case], blobs::beside(file))?;
        origins = imported.take().map(|model| model.complete(case)).unwrap_or_default();
        Ok(())
    };
    document::parse_and_complete(bytes, &file.display().to_string(), expand, complete)
        .map_err(|error| origins.blame(error))
}

/// Replaces the `file` of each texture, and of the environment, with its `data`.
fn embed_images(case: &mut Value, folder: &Path, read: ReadFile) -> Result<()> {
    let embed = |image: &mut Value, at: &str, example: &str| {
        let Some(named) = image.as_object_mut().and_then(|fields| fields.remove("file")) else { return Ok(()) };
        let Some(name) = named.as_str().filter(|_| image.get("data").or(image.get("rows")).is_none()) else {
            let allowed = "the path of an image, with no rows or data beside it";
            let flaw = Flaw::value(&format!("scene.{at}.file"), named, allowed, format!("for example: {example:?}"));
            return Err(flaw.into_error(Case::KIND));
        };
        image["data"] = String::from(Bytes::from(read(&folder.join(name.replace('\\', "/")))?)).into();
        Ok(())
    };
    let textures = case.pointer_mut("/scene/textures").and_then(Value::as_array_mut).into_iter().flatten();
    for (index, texture) in textures.enumerate() {
        embed(texture, &format!("textures[{index}]"), "tiles.png")?;
    }
    case.pointer_mut("/scene/environment").map_or(Ok(()), |environment| embed(environment, "environment", "studio.hdr"))
}
