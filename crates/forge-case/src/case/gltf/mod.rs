//! Takes a case's camera, meshes, materials and lights from a glTF file.

mod features;
mod materials;
mod mesh;
mod nodes;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use anyhow::{Context, bail, ensure};
use gltf::Gltf;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::document::{self, Document, Schema};
use crate::error::{Error, Result};
use nodes::Contents;

const MAX_BYTES: u64 = 256 << 20;
/// Pixels down, unless the case says.
const HEIGHT: u32 = 128;

/// A glTF model. A path alone may stand for this.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[schemars(rename = "GltfModel")]
pub struct Model {
    /// A .gltf or .glb file, from the case's folder.
    file: String,
    /// The name of a camera or of its node; by default, the first.
    camera: Option<String>,
    /// Features that cannot be judged, and that the scene is to be drawn without.
    #[serde(default)]
    leave_out: Vec<String>,
}

impl Document for Model {
    const KIND: &str = "case";
    const MAX_MIB: u64 = 1;

    fn schema() -> &'static Schema {
        static SCHEMA: LazyLock<Schema> = LazyLock::new(Schema::of::<Model>);
        &SCHEMA
    }
}

/// Where a case's imported objects came from.
#[derive(Default)]
pub(super) struct Origins {
    file: PathBuf,
    /// How many of the case's own come before them.
    first: usize,
    nodes: Vec<String>,
}

impl Origins {
    /// Moves an error about such an object from the case, which has no line for it, to its node.
    pub fn blame(&self, mut error: Error) -> Error {
        let of_node = |(node, index): (&String, usize)| {
            let rest = error.reason.detail.strip_prefix(&format!("objects[{index}]."))?;
            Some(format!("in {node}, {rest}"))
        };
        let Some(detail) = self.nodes.iter().zip(self.first..).find_map(of_node) else { return error };
        error.reason.detail = detail;
        error.at(self.file.display())
    }
}

pub(super) fn from_disk(file: &Path) -> Result<Vec<u8>> {
    document::read_limited(file, MAX_BYTES)
}

/// Replaces a case's `gltf` field with what the model holds. The case's own fields come first, or win.
pub(super) fn expand(
    case: &mut Value,
    folder: &Path,
    read_model: impl Fn(&Path) -> Result<Vec<u8>>,
    notes: &mut Vec<String>,
) -> Result<Origins> {
    let Some(field) = case.as_object_mut().and_then(|fields| fields.remove("gltf")) else {
        return Ok(Origins::default());
    };
    let model: Model = document::from_value(if field.is_string() { json!({ "file": field }) } else { field })
        .map_err(|flaw| flaw.within("gltf").into_error(Model::KIND))?;
    features::check_names(&model.leave_out).map_err(|flaw| flaw.within("gltf").into_error(Model::KIND))?;
    let file = folder.join(model.file.replace('\\', "/"));
    let invalid = |cause: anyhow::Error| {
        let hint = "keep a model's files together, export it with no compression, and check it with the Khronos glTF validator";
        Error::input("gltf-invalid", format!("{cause:#}"), "a glTF 2.0 file that can be read", hint).at(file.display())
    };
    let contents = read(&read_model(&file)?, &file, &model).map_err(invalid)?;

    let (left_out, refused): (Vec<_>, Vec<_>) =
        contents.unjudged.iter().partition(|(feature, _)| model.leave_out.contains(feature));
    if !refused.is_empty() {
        let named: Vec<String> = refused.iter().map(|(feature, place)| format!("{feature} ({place})")).collect();
        let field = json!({ "file": model.file, "leaveOut": Vec::from_iter(contents.unjudged.keys()) });
        let hint = format!("to judge the model without them, write a case with \"gltf\": {field}");
        let detail = format!("the model uses what cannot be judged: {}", named.join(", "));
        return Err(Error::input("gltf-unsupported", detail, "triangles, with colour, metalness and roughness", hint)
            .at(file.display()));
    }
    if !left_out.is_empty() {
        let features = left_out.iter().map(|(feature, _)| feature.as_str()).collect::<Vec<_>>().join(", ");
        notes.push(format!("the model is drawn without {features}"));
        case["about"] =
            json!(format!("{} Drawn without {features}.", case["about"].as_str().unwrap_or_default()).trim());
    }
    notes.extend(contents.notes.iter().cloned());
    let first = case["scene"]["objects"].as_array().map_or(0, Vec::len);
    let origins = Origins { file, first, nodes: contents.nodes.clone() };
    if case["scene"].is_null() || case["scene"].is_object() {
        merge(&mut case["scene"], contents, notes);
    }
    Ok(origins)
}

fn read(bytes: &[u8], file: &Path, model: &Model) -> anyhow::Result<Contents> {
    // The library's JSON reader takes no byte-order mark, and its GLB reader trusts the stated length.
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    if let [b'g', b'l', b'T', b'F', _, _, _, _, a, b, c, d, ..] = *bytes {
        ensure!((20..=bytes.len()).contains(&(u32::from_le_bytes([a, b, c, d]) as usize)), "the file is cut short");
    }
    let unchecked = Gltf::from_slice_without_validation(bytes)?;
    if let Some(name) = unchecked.extensions_required().find(|name| !features::is_known_extension(name)) {
        bail!("it cannot be read without {name}");
    }
    features::check_structure(unchecked.as_json())?;
    let Gltf { document, blob } = Gltf::from_slice(bytes)?;
    let stated = document.buffers().fold(0_u64, |total, buffer| total.saturating_add(buffer.length() as u64));
    ensure!(stated <= MAX_BYTES, "its buffers hold {stated} bytes, and the limit is {} MiB", MAX_BYTES >> 20);
    let buffers = gltf::import_buffers(&document, Some(&file.with_file_name("")), blob).with_context(|| {
        let uris = document
            .as_json()
            .buffers
            .iter()
            .filter_map(|buffer| buffer.uri.as_deref())
            .map(|uri| format!("{uri:.60}"));
        format!("cannot read its buffers ({})", Vec::from_iter(uris).join(", "))
    })?;
    Contents::of(
        &document,
        &buffers,
        materials::Materials::new(&buffers, &file.with_file_name(""), &model.leave_out),
        model.camera.as_deref(),
    )
}

fn merge(scene: &mut Value, mut contents: Contents, notes: &mut Vec<String>) {
    let (mut camera, aspect) = contents.camera.take().unwrap_or_else(|| {
        if scene["camera"]["position"].is_null() {
            notes.push("the model has no camera, so one was placed to see all of it".into());
        }
        (contents.framing_camera(), 1.0)
    });
    if let Some(own) = scene["camera"].as_object() {
        let kind = |kind: &Value| kind.as_str().map(document::letters);
        if own.get("type").is_some_and(|own| kind(own) != kind(&camera["type"])) {
            camera
                .as_object_mut()
                .into_iter()
                .for_each(|fields| fields.retain(|name, _| name != "fovYDeg" && name != "halfHeight"));
        }
        own.iter().for_each(|(name, field)| camera[name] = field.clone());
    }
    if contents.lights.is_empty() && scene["lights"].is_null() && contents.is_lit() {
        notes.push("the model has no light, so a directional one was added".into());
        contents.lights.push(json!({ "type": "directional", "direction": [-0.3, -0.6, -0.75], "intensity": 3 }));
    }
    let (width, height) = match (scene["width"].as_f64(), scene["height"].as_f64()) {
        (Some(width), None) => (width, width / aspect),
        (_, height) => (height.unwrap_or(HEIGHT.into()) * aspect, height.unwrap_or(HEIGHT.into())),
    };
    for (name, side) in [("width", width), ("height", height)] {
        if scene[name].is_null() {
            scene[name] = json!(side.round().max(1.0));
        }
    }
    if scene["camera"].is_null() || scene["camera"].is_object() {
        scene["camera"] = camera;
    }
    for (name, imported) in
        [("objects", contents.objects), ("lights", contents.lights), ("textures", contents.textures)]
    {
        match &mut scene[name] {
            Value::Array(own) => own.extend(imported),
            absent @ Value::Null => *absent = imported.into(),
            _ => {}
        }
    }
}
