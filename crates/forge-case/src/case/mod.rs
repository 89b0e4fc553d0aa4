//! A case: one scene, and how its image is to be judged.

pub mod blobs;
mod contract;
pub mod features;
mod forgeax;
mod gltf;
pub mod import;
pub mod law;
mod load;
mod lower;
mod part;
pub mod phase;
pub mod script;
mod select;
mod stage;
#[cfg(test)]
mod tests;
mod timeline;
pub mod traits;
#[cfg(test)]
mod variety;
pub mod workload;

use std::sync::LazyLock;

use forge_oracle::scene::{Overlay, Scene, ToneCurve};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::document::{self, Document, Flaw, SCHEMA_VERSION, Schema};
use crate::error::{Reason, Result};
pub use contract::{Counters, Facts, Reset};
pub use features::{Feature, Features};
pub use forgeax::scenes as forgeax_scenes;
pub use gltf::scene_to_glb;
pub use part::Part;
pub use select::{Entry, bundled, bundled_case, known, select};
pub use stage::Stage;
pub use timeline::{Moment, Timeline};

/// A case with more pixels than this keeps every core busy by itself, so it runs alone to save memory.
pub const LARGE_PIXELS: usize = 1 << 20;
/// So does one with more copies of objects than this, of which each takes about a kilobyte.
const LARGE_COPIES: u64 = 1 << 15;
/// And so does one with more texels of shadow map, which a software driver keeps in main memory.
const LARGE_SHADOW_TEXELS: u64 = 1 << 24;
const MAX_ID_CHARACTERS: usize = 200;

/// A forge-parity case.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Case {
    /// Where an editor finds this schema. It has no other effect.
    #[serde(rename = "$schema", default, skip_serializing, deserialize_with = "ignored")]
    #[schemars(with = "Option<String>")]
    editor_schema: (),
    /// The version of the format: 1, or 2 in a stored case that has `blobs`.
    pub schema_version: u32,
    /// The case's name, unique within a run.
    pub case_id: String,
    /// One sentence on what it proves.
    #[serde(default)]
    pub about: String,
    /// Whether its verdict counts towards the run's.
    #[serde(default = "yes")]
    pub required: bool,
    /// The stage of the output chain that is judged.
    #[serde(default)]
    pub color_domain: ColorDomain,
    /// Whether a capture of real three.js must back it.
    #[serde(default)]
    pub paired: bool,
    /// Declares that darkness is the point, so that the case is not blocked as insensitive.
    #[serde(default)]
    pub expect_dark: bool,
    /// Words that `--case` can select.
    #[serde(default)]
    pub tags: Vec<String>,
    /// Conditions on top of the derived intervals.
    #[serde(default)]
    pub budget: Budget,
    /// The engine's clusters across, up and in depth, each 1 to 64. No correct image depends on it.
    #[serde(default = "default_grid")]
    pub cluster_grid: [u32; 3],
    /// The engine's pipelines that draw it; none means all.
    #[serde(default)]
    pub pipelines: Vec<Pipeline>,
    /// What culls and draws the engine's opaque meshes; none lets it choose. No correct image depends on it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub lane: Option<Lane>,
    /// A glTF model whose camera, meshes and lights join the scene as the case is read.
    #[serde(default, skip_serializing, deserialize_with = "ignored")]
    #[schemars(schema_with = "model_or_path")]
    gltf: (),
    /// What to draw.
    pub scene: Scene,
    /// Changes over time, which make the case a sequence. Only the engine draws one.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub phases: Vec<phase::Phase>,
    /// Relations between parts of the picture. A case that has any is held to them, and not to the oracle's shading.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub laws: Vec<law::Law>,
    /// Written by forge-parity: the model that the scene was taken from.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub import: Option<import::Import>,
    /// Written by forge-parity: the files whose meshes and textures join the case as it is read.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub blobs: Option<blobs::Blobs>,
}

/// One of the engine's ways to draw.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
pub enum Pipeline {
    /// Forward shading.
    Urp,
    /// Clustered deferred shading.
    Hdrp,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Lane {
    /// A loop over every object.
    Cpu,
    /// Compute passes and indirect draws.
    Gpu,
    /// The same, with a depth pyramid.
    GpuOcclusion,
}

/// Limits that can fail a capture but never pass one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields, default)]
pub struct Budget {
    /// The largest absolute difference allowed anywhere.
    pub analytic_max: Option<f64>,
    /// The largest absolute difference allowed on the subject.
    pub roi_max: Option<f64>,
    /// How many 8-bit codes may lie outside their interval.
    pub byte_max: Option<u64>,
}

/// A stage of the output chain. Domains are never compared with one another.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum ColorDomain {
    /// Scene radiance, after lighting and fog.
    #[default]
    LinearHdr,
    /// After exposure and the tone curve.
    LinearLdr,
    /// After sRGB encoding.
    DisplayEncoded,
}

impl ColorDomain {
    /// Every domain that an image passes through to reach this one, itself last.
    #[doc(hidden)]
    pub fn chain(self) -> &'static [Self] {
        &[Self::LinearHdr, Self::LinearLdr, Self::DisplayEncoded][..=self as usize]
    }
}

impl Case {
    /// The hash of the whole case.
    pub fn hash(&self) -> String {
        document::canonical_hash(Self::schema(), &self.to_hashed_value())
    }

    /// An imported model may have millions of numbers, so each of its meshes and files counts by its own hash.
    pub fn to_hashed_value(&self) -> Value {
        if self.import.is_some() { document::to_value(&blobs::digested(self)) } else { document::to_value(self) }
    }

    /// Why it cannot be drawn at all, if it is a model that was refused.
    pub fn refusal(&self) -> Option<&Reason> {
        self.import.as_ref()?.refusal.as_ref()
    }

    /// The imported model's own data, for an engine's loader.
    pub fn model_file(&self) -> Option<&import::ModelFile> {
        self.import.as_ref()?.for_loader.as_ref()
    }

    /// The hash of all that decides the image, so that rewording a case keeps its paired capture.
    pub fn scene_hash(&self) -> String {
        if self.import.is_some() {
            let Self { scene, phases, blobs, .. } = blobs::digested(&Self { import: None, ..self.clone() });
            let decisive =
                json!({ "colorDomain": self.color_domain, "scene": scene, "phases": phases, "blobs": blobs });
            return document::canonical_hash(Self::schema(), &decisive);
        }
        let phases = Some(&self.phases).filter(|phases| !phases.is_empty());
        document::canonical_hash(
            Self::schema(),
            &json!({ "colorDomain": self.color_domain, "scene": self.scene, "phases": phases }),
        )
    }

    /// For tests.
    ///
    /// # Panics
    /// If there is none of that id.
    pub fn bundled(id: &str) -> Self {
        bundled().unwrap().iter().find(|entry| entry.case.case_id == id).unwrap().case.clone()
    }

    /// Anti-aliasing and bloom are judged stage by stage, so a case with either is a sequence of at least one frame.
    pub fn is_sequence(&self) -> bool {
        !self.phases.is_empty() || self.scene.camera.has_effects()
    }

    /// None for a plain case.
    pub fn timeline(&self) -> Option<Timeline> {
        self.is_sequence().then(|| Timeline::of(self).expect("a case's phases are checked as it is read"))
    }

    pub fn runs_on(&self, pipeline: Pipeline) -> bool {
        self.pipelines.is_empty() || self.pipelines.contains(&pipeline)
    }

    fn has_unjudged_curve(&self) -> bool {
        self.color_domain == ColorDomain::LinearHdr && self.scene.camera.tonemap != ToneCurve::None
    }

    /// Whether it takes so much memory that it should be worked on alone.
    pub fn is_large(&self) -> bool {
        let spawned = self.phases.iter().flat_map(|phase| &phase.steps).filter_map(|step| match step {
            phase::Step::Spawn { object, .. } => object.as_deref(),
            _ => None,
        });
        let copies = self.scene.objects.iter().chain(spawned).filter_map(|object| object.copies);
        // As though each were a cube, and as fine as the finest.
        let maps =
            Vec::from_iter(self.scene.lights.iter().filter_map(|light| Some(u64::from(light.shadow()?.map_size))));
        self.most_pixels() > LARGE_PIXELS
            || 6 * maps.len() as u64 * maps.iter().max().map_or(0, |side| side * side) > LARGE_SHADOW_TEXELS
            || copies.map(|copies| copies.count.map(u64::from).iter().product::<u64>()).sum::<u64>() > LARGE_COPIES
    }

    /// Of its largest frame.
    pub fn most_pixels(&self) -> usize {
        let resized = |step: &phase::Step| {
            if let &phase::Step::Resize { width, height } = step { width as usize * height as usize } else { 0 }
        };
        self.phases.iter().flat_map(|phase| &phase.steps).map(resized).fold(self.pixel_count(), usize::max)
    }

    pub fn pixel_count(&self) -> usize {
        self.scene.width as usize * self.scene.height as usize
    }
}

impl Document for Case {
    const KIND: &str = "case";
    const MAX_MIB: u64 = 16;
    const LATEST_VERSION: u32 = blobs::PACKED_VERSION;

    fn schema() -> &'static Schema {
        static SCHEMA: LazyLock<Schema> = LazyLock::new(Schema::of::<Case>);
        &SCHEMA
    }

    fn check(&self) -> Result<(), Flaw> {
        if self.schema_version != SCHEMA_VERSION {
            return Err(Flaw::value("schemaVersion", self.schema_version, SCHEMA_VERSION, "use a later forge-parity"));
        }
        if self.blobs.is_some() {
            let hint = "a case that names blobs has \"schemaVersion\": 2";
            return Err(Flaw::value("blobs", "given", "left out in version 1", hint));
        }
        let id = &self.case_id;
        if id.trim().is_empty() || id.chars().count() > MAX_ID_CHARACTERS || id.contains(char::is_control) {
            let shown = format!("{:?}", id.chars().take(60).collect::<String>());
            let allowed = format!("1 to {MAX_ID_CHARACTERS} printable characters");
            return Err(Flaw::value("caseId", shown, allowed, "use a short name, such as fog-valley"));
        }
        for (name, limit) in [("budget.analyticMax", self.budget.analytic_max), ("budget.roiMax", self.budget.roi_max)]
        {
            if let Some(limit) = limit.filter(|&limit| limit < 0.0) {
                return Err(Flaw::value(name, limit, "a finite number >= 0", "leave it out for no extra condition"));
            }
        }
        if !self.cluster_grid.iter().all(|cells| (1..=64).contains(cells)) {
            let (grid, hint) = (format!("{:?}", self.cluster_grid), "leave it out for [16, 9, 24]");
            return Err(Flaw::value("clusterGrid", grid, "three whole numbers from 1 to 64", hint));
        }
        check_scene(&self.scene)?;
        law::check(self)?;
        let size = [self.scene.width, self.scene.height];
        let is_unseen =
            |overlay: &Overlay| (0..2).any(|axis| overlay.size[axis] == 0 || overlay.corner[axis] >= size[axis]);
        if self.scene.overlay.as_ref().is_some_and(is_unseen) {
            let (allowed, hint) =
                (format!("on the {}×{} image", size[0], size[1]), "its corner and size are in pixels");
            return Err(Flaw::value("scene.overlay", "on no pixel", allowed, hint));
        }
        if !self.is_sequence() {
            return Ok(());
        }
        if self.paired {
            return Err(Flaw::value(
                "paired",
                true,
                "false in a case with phases, anti-aliasing or bloom",
                "only the engine draws such a case; leave it out",
            ));
        }
        Timeline::of(self).map(drop)
    }
}

/// Checks the `scene` field of a document.
fn check_scene(scene: &Scene) -> Result<(), Flaw> {
    scene.validate().map_err(|error| Flaw::value(&error.field, error.actual, error.allowed, error.hint).within("scene"))
}

fn default_grid() -> [u32; 3] {
    [16, 9, 24]
}

fn model_or_path(generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
    schemars::json_schema!({ "anyOf": [generator.subschema_for::<gltf::Model>(), { "type": "string" }] })
}

fn yes() -> bool {
    true
}

fn ignored<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<(), D::Error> {
    serde::de::IgnoredAny::deserialize(deserializer).map(drop)
}
