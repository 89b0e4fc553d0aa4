//! Whatever makes a capture.

#[cfg(feature = "engine")]
pub mod engine;
#[cfg(not(feature = "engine"))]
#[path = "no_engine.rs"]
pub mod engine;

use clap::ValueEnum;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::capture::{Capture, Format};
use crate::case::Case;
use crate::error::Reason;
use crate::membership::Rig;

/// The name of our own renderer, in manifests and reports.
pub const ENGINE: &str = "engine";

/// One renderer on one adapter.
pub trait Producer: Send {
    fn adapter(&self) -> &AdapterRecord;

    /// A failure blocks this result alone.
    fn produce(&mut self, case: &Case, pipeline: Pipeline, format: Format) -> Result<Produced, Reason>;

    /// What runs the timing matrix, if this producer can.
    fn rig(&self) -> Option<&dyn Rig> {
        None
    }
}

pub struct Produced {
    pub capture: Capture,
    /// Which of the producer's devices drew it, counted from 1.
    pub generation: u64,
}

/// One of the engine's ways to draw.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema, ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Pipeline {
    /// Forward shading.
    Urp,
    /// Clustered deferred shading.
    Hdrp,
}

/// A graphics API.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Backend {
    Vulkan,
    Metal,
    Dx12,
    Gl,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum AdapterClass {
    Hardware,
    Software,
}

/// A producer and an adapter, as they describe themselves.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct AdapterRecord {
    pub producer: String,
    pub producer_version: String,
    pub backend: Backend,
    /// A short name that stays the same across driver updates.
    pub adapter_label: String,
    pub adapter: String,
    pub driver: String,
    pub adapter_class: AdapterClass,
}

/// Which adapters to use.
#[derive(Clone, Debug, Default)]
pub struct AdapterChoice {
    /// The best adapter of each of these. If none is named, the best of all.
    pub backends: Vec<Backend>,
    /// Also the best adapter of every other backend that has one.
    pub every_backend: bool,
    /// Parts of names or labels. Each must match an adapter, and no others are used.
    pub names: Vec<String>,
}
