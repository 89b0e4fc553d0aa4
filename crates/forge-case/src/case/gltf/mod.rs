//! Takes a case's camera, meshes, materials and lights from a glTF file, and writes a case as one.

mod animation;
mod compression;
mod container;
mod data;
mod features;
mod format;
mod layers;
mod materials;
mod mesh;
mod nodes;
mod repack;
mod staging;
#[cfg(test)]
mod tests;
mod view;
mod write;

use std::borrow::Cow;
use std::fmt::{self, Display};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use anyhow::{Context, bail, ensure};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::Case;
use super::import::{Import, ModelFile, ModelRecord};
use crate::document::{self, Document, Schema, sha256};
use crate::error::{Error, Result};
pub(super) use container::ReadFile;
use data::Data;
use features::Omissions;
use format::{Root, Variants, extension};
use nodes::Contents;
use repack::Repacked;
pub use write::scene_to_glb;

const MAX_BYTES: u64 = 256 << 20;
const MAX_TRIANGLES: u64 = 2_000_000;

/// A glTF model. A path alone may stand for this.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[schemars(rename = "GltfModel")]
pub struct Model {
    /// A .gltf or .glb file, from the case's folder.
    file: String,
    /// The name of a camera or of its node, or its place among the scene's cameras; by default, the first.
    camera: Option<NameOrIndex>,
    /// Seconds into its animations. By default they are not played.
    time: Option<f64>,
    /// The one animation to play; by default, all.
    animation: Option<NameOrIndex>,
    /// One of its material variants.
    variant: Option<NameOrIndex>,
    /// Features that the scene is to be drawn without.
    #[serde(default)]
    leave_out: Vec<String>,
}

/// A name, or a number counted from 0.
#[derive(Deserialize, Serialize)]
#[serde(untagged)]
enum NameOrIndex {
    Index(u32),
    Name(String),
}

impl JsonSchema for NameOrIndex {
    fn schema_name() -> Cow<'static, str> {
        "NameOrIndex".into()
    }

    fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
        schemars::json_schema!({ "type": ["integer", "string"], "format": "uint32", "minimum": 0 })
    }
}

impl NameOrIndex {
    fn is(&self, index: usize, name: Option<&str>) -> bool {
        match self {
            Self::Index(own) => *own as usize == index,
            Self::Name(own) => name == Some(own),
        }
    }

    /// `kind` is what messages call one of `names`.
    fn among(&self, names: &[Option<&str>], kind: &str) -> anyhow::Result<usize> {
        let label = |(index, name): (usize, &Option<&str>)| name.map_or(index.to_string(), |name| format!("{name:?}"));
        (0..names.len()).find(|&index| self.is(index, names[index])).with_context(|| {
            Unmatched(format!(
                "it has no {kind} {self}; its {kind}s are [{}]",
                Vec::from_iter(names.iter().enumerate().map(label)).join(", ")
            ))
        })
    }
}

impl Display for NameOrIndex {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}", json!(self))
    }
}

impl Document for Model {
    const KIND: &str = "case";
    const MAX_MIB: u64 = 1;

    fn schema() -> &'static Schema {
        static SCHEMA: LazyLock<Schema> = LazyLock::new(Schema::of::<Model>);
        &SCHEMA
    }
}

/// A valid model that is past a limit.
#[derive(Debug, thiserror::Error)]
#[error("it has {count} {what}, and the limit is {limit}")]
struct TooLarge {
    count: u64,
    what: &'static str,
    limit: u64,
}

impl TooLarge {
    fn new(count: u64, what: &'static str, limit: u64) -> Self {
        Self { count, what, limit }
    }
}

/// The case asks for something that its model lacks.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
struct Unmatched(String);

/// A valid model that uses what cannot be judged: each feature, with where it was met.
#[derive(Debug, thiserror::Error)]
#[error("the model uses what cannot be judged: {}", .places.join(", "))]
struct Unjudged {
    places: Vec<String>,
    /// All that a case would have to leave out.
    features: Vec<String>,
}

/// Which of a model's many pictures is meant.
struct Selection {
    scene: usize,
    animations: Vec<usize>,
    time: f64,
    variant: Option<usize>,
}

/// A model that has been read, and waits for its case to be.
pub(super) struct Imported {
    file: PathBuf,
    contents: Contents,
    import: Import,
    repacked: Option<Repacked>,
    /// How many of the case's lights, at the end, are the model's.
    own_lights: usize,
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

/// Replaces a case's `gltf` field with the camera, size and lights of that model. The case's own fields win.
pub(super) fn expand(case: &mut Value, folder: &Path, read: ReadFile) -> Result<Option<Imported>> {
    let Some(field) = case.as_object_mut().and_then(|fields| fields.remove("gltf")) else { return Ok(None) };
    let in_case = |flaw: document::Flaw| flaw.within("gltf").into_error(Model::KIND);
    let model: Model =
        document::from_value(if field.is_string() { json!({ "file": field }) } else { field }).map_err(in_case)?;
    features::check_names(&model.leave_out).map_err(in_case)?;
    // The schema's check refuses any other.
    if !(case["scene"].is_null() || case["scene"].is_object()) {
        return Ok(None);
    }
    let file = folder.join(model.file.replace('\\', "/"));
    let imported = import(&read(&file)?, &file, &model, &mut case["scene"], read)
        .map_err(|cause| refusal(&cause, &model).at(file.display()))?;
    let left_out = imported.import.model.left_out.join(", ");
    if !left_out.is_empty() {
        case["about"] =
            json!(format!("{} Drawn without {left_out}.", case["about"].as_str().unwrap_or_default()).trim());
    }
    Ok(Some(imported))
}

fn refusal(cause: &anyhow::Error, model: &Model) -> Error {
    let detail = format!("{cause:#}");
    if let Some(Unjudged { features, .. }) = cause.downcast_ref() {
        let field = json!({ "file": model.file, "leaveOut": features });
        let hint = format!("to judge the model without them, write a case with \"gltf\": {field}");
        Error::input("gltf-unsupported", detail, "only what docs/imports.md lists", hint)
    } else if cause.is::<TooLarge>() {
        Error::input(
            "gltf-too-large",
            detail,
            "a model within the limits",
            "simplify it, or judge its parts one at a time",
        )
    } else if cause.is::<Unmatched>() {
        Error::input(
            "case-value-invalid",
            detail,
            "a name or number that the model has",
            "correct the case's gltf field",
        )
    } else {
        let hint = "keep a model's files together, and check it with the Khronos glTF validator";
        Error::input("gltf-invalid", detail, "a glTF 2.0 file that can be read", hint)
    }
}

fn import(bytes: &[u8], file: &Path, model: &Model, scene: &mut Value, read: ReadFile) -> anyhow::Result<Imported> {
    let (value, chunk) = container::split(bytes)?;
    let root = Root::deserialize(&value).context("its JSON is not that of glTF 2.0")?;
    check_version(&root)?;
    let selection = select(&root, model)?;
    let folder = file.with_file_name("");
    let data = Data::new(&root, chunk, &folder, read)?;

    let mut omissions = Omissions::new(&model.leave_out);
    root.extensions_required.iter().filter(|name| !features::is_understood(name)).for_each(|name| omissions.lack(name));
    let contents = nodes::gather(&data, &selection, &mut omissions)?;
    let left_out = Vec::from_iter(omissions.met.keys().cloned());
    let places = Vec::from_iter(omissions.unasked().map(|(feature, place)| format!("{feature} ({place})")));
    ensure!(places.is_empty(), Unjudged { places, features: left_out });

    let mut notes = notes(&root, model, &selection, &left_out);
    notes.extend(contents.notes.iter().cloned());
    let own_lights = staging::stage(scene, &root, &contents, model.camera.as_ref(), &mut notes)?;
    let repacked = Repacked::new(value, &data, selection.scene, &left_out)?;
    let name = file.file_name().unwrap_or_default().to_string_lossy().into();
    let for_loader =
        ModelFile { glb: None, animations: selection.animations, time: selection.time, variant: selection.variant };
    let import = Import {
        model: ModelRecord { file: name, sha256: sha256(bytes), notes, left_out },
        for_loader: Some(for_loader),
        refusal: None,
    };
    Ok(Imported { file: file.into(), contents, import, repacked, own_lights })
}

/// A later minor version only adds to 2.0, unless it says that it needs to.
fn check_version(root: &Root) -> anyhow::Result<()> {
    let needed = root.asset.min_version.as_ref().filter(|least| *least != "2.0");
    match needed.or(Some(&root.asset.version).filter(|version| version.split('.').next() != Some("2"))) {
        Some(version) => bail!("it asks for glTF {:?}, and only 2.0 can be read", format!("{version:.20}")),
        None => Ok(()),
    }
}

fn select(root: &Root, model: &Model) -> anyhow::Result<Selection> {
    ensure!(!root.scenes.is_empty(), Unmatched("it has no scene, and so no picture".into()));
    let names = Vec::from_iter(root.animations.iter().map(|animation| animation.name.as_deref()));
    let animations = match (&model.animation, model.time) {
        (Some(wanted), _) => vec![wanted.among(&names, "animation")?],
        (None, Some(_)) if names.is_empty() => {
            bail!(Unmatched("the case gives a time, and the model has no animation".into()))
        }
        (None, Some(_)) => (0..names.len()).collect(),
        (None, None) => Vec::new(),
    };
    let variants: Variants = extension(&root.extensions, "KHR_materials_variants")?.unwrap_or_default();
    let names = Vec::from_iter(variants.variants.iter().map(|variant| Some(&*variant.name)));
    let variant = model.variant.as_ref().map(|wanted| wanted.among(&names, "variant")).transpose()?;
    Ok(Selection { scene: root.scene.unwrap_or(0), animations, time: model.time.unwrap_or(0.0), variant })
}

/// What else the file holds, which does not change this one picture.
fn notes(root: &Root, model: &Model, selection: &Selection, left_out: &[String]) -> Vec<String> {
    let mut notes = Vec::new();
    if !left_out.is_empty() {
        notes.push(format!("the model is drawn without {}", left_out.join(", ")));
    }
    if root.scenes.len() > 1 {
        notes.push(format!("of the model's scenes, only scene {} is drawn", selection.scene));
    }
    if !root.animations.is_empty() && selection.animations.is_empty() {
        notes.push("the model's animations are not played, since the case gives no time".into());
    }
    if root.extensions.contains_key("KHR_materials_variants") && model.variant.is_none() {
        notes.push("the model has its default materials, since the case names no variant".into());
    }
    let unread = root.extensions_used.iter().filter(|name| !features::is_understood(name) && !left_out.contains(name));
    notes.extend(unread.map(|name| format!("the model's {name} is not read")));
    notes
}

impl Imported {
    /// Adds the model's meshes and textures, after the case's own.
    pub fn complete(self, case: &mut Case) -> Origins {
        let Self { file, contents, mut import, repacked, own_lights } = self;
        let scene = &mut case.scene;
        let first = scene.objects.len();
        let added_lights = &scene.lights[..scene.lights.len() - own_lights];
        // A case's own objects are not in the model's file. Its camera may not be valid yet.
        let is_whole = first == 0 && scene.skybox.is_none() && scene.overlay.is_none() && scene.validate().is_ok();
        let glb = repacked.filter(|_| is_whole).and_then(|repacked| repacked.finish(scene, added_lights));
        import.for_loader = import.for_loader.zip(glb).map(|(file, glb)| ModelFile { glb: Some(glb.into()), ..file });
        scene.objects.extend(contents.objects);
        scene.textures.extend(contents.textures);
        case.import = Some(import);
        Origins { file, first, nodes: contents.labels }
    }
}
