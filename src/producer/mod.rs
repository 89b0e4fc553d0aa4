//! Whatever makes a capture.

#[cfg(feature = "engine")]
pub mod engine;
#[cfg(not(feature = "engine"))]
#[path = "no_engine.rs"]
pub mod engine;

mod command;
mod files;
pub mod job;
mod process;
mod process_tree;
pub mod three;

use std::fmt;
use std::ops::ControlFlow;
use std::time::Duration;

use clap::ValueEnum;
use forge_oracle::Sampling;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::capture::{Capture, Format};
use crate::case::{Case, Facts, Timeline};
use crate::error::Reason;
use crate::evidence::Key;
use crate::membership::Rig;
use crate::present::slug;
pub use command::Program;
pub use files::Delivery;

/// What draws a manifest's cases.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum ProducerKind {
    /// Our own renderer.
    Engine,
    /// three.js r184's WebGPURenderer, on Dawn.
    ThreeWebgpu,
    /// three.js r184's WebGLRenderer, in Chromium.
    ThreeWebgl,
    /// Any other renderer, through its files or a command.
    External,
}

/// One renderer on one adapter.
pub trait Producer: Send {
    fn adapter(&self) -> &AdapterRecord;

    /// A failure blocks this result alone.
    fn produce(&mut self, case: &Case, key: &Key) -> Result<Produced, Reason>;

    /// The same result in a later run, counted from 1.
    fn produce_again(&mut self, case: &Case, key: &Key, _run: usize) -> Result<Produced, Reason> {
        self.produce(case, key)
    }

    /// What draws sequences.
    fn player(&mut self) -> Result<Box<dyn Player>, Reason> {
        let detail = "only the engine draws a case that has phases, anti-aliasing or bloom";
        Err(Reason::new("case-unsupported", detail, "a case that the producer can draw", "select other cases"))
    }

    /// Losses of the device since this was last called.
    fn take_incidents(&mut self) -> Vec<Incident> {
        Vec::new()
    }

    /// Anything that it was asked to do and, by the end of the run, had not.
    fn remark(&self) -> Option<String> {
        None
    }

    /// What it printed, if it is another program.
    fn log(&self) -> &[u8] {
        &[]
    }

    /// What runs the timing matrix, if this producer can.
    fn rig(&self) -> Option<&dyn Rig> {
        None
    }
}

/// Draws a sequence on a device of its own, so several can play at once.
pub trait Player: Sync {
    fn play(
        &self,
        timeline: &Timeline,
        key: &Key,
        incidents: &mut Vec<Incident>,
        audience: Audience,
    ) -> Result<(), Reason>;
}

/// Is given each frame's stages with its number, which goes back to 0 if the sequence starts again.
pub type Audience<'a> = &'a mut dyn FnMut(usize, Facts, Vec<Capture>) -> ControlFlow<()>;

/// A loss of the device that no case planned.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Incident {
    /// `device-lost` or `gpu-timeout`.
    pub code: String,
    /// That of the device, or 0 if it was lost as it opened.
    pub generation: u64,
    pub recovered: bool,
}

impl fmt::Display for Incident {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let outcome = if self.recovered { "was replaced" } else { "could not be replaced" };
        match self.generation {
            0 => write!(formatter, "{} on a device that was opening, which {outcome}", self.code),
            generation => write!(formatter, "{} on device {generation}, which {outcome}", self.code),
        }
    }
}

#[derive(Default)]
pub struct EngineOptions {
    /// For any one wait on the GPU.
    pub wait_limit: Option<Duration>,
    /// Draws, counted from 1, whose device is destroyed before they are read.
    pub lose_device_at: Vec<u64>,
}

pub struct Produced {
    pub capture: Capture,
    /// Which of the engine's devices drew it, counted from 1.
    pub generation: Option<u64>,
}

impl From<Capture> for Produced {
    fn from(capture: Capture) -> Self {
        Self { capture, generation: None }
    }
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
    Webgpu,
    Webgl,
    Cpu,
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum AdapterClass {
    Hardware,
    Software,
    Unknown,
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
    /// The format in which the producer says that it held colour.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub precision: Option<Format>,
    /// The bits of sub-pixel precision that it says that it has.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 4, max = 16))]
    pub subpixel_bits: Option<u32>,
    /// The bits of sub-texel precision that it says that it has.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 4, max = 16))]
    pub subtexel_bits: Option<u32>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub source: Option<SourceRecord>,
}

impl AdapterRecord {
    pub fn sampling(&self) -> Sampling {
        Sampling::declared(self.subpixel_bits, self.subtexel_bits)
    }
}

/// The code that a producer really ran.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SourceRecord {
    pub revision: String,
    /// A file of that source.
    pub path: Option<String>,
    /// That file's SHA-256.
    pub hash: Option<String>,
}

/// An adapter's label. Drivers put versions and trademark signs in brackets.
fn label(name: &str) -> String {
    let mut depth = 0;
    let is_outside = |&character: &char| {
        depth += i32::from(character == '(') - i32::from(character == ')');
        depth == 0
    };
    slug(&name.chars().filter(is_outside).collect::<String>())
}

/// Which adapters to use.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct AdapterChoice {
    /// The best adapter of each of these. If none is named, the best of all.
    pub backends: Vec<Backend>,
    /// Also the best adapter of every other backend that has one.
    pub every_backend: bool,
    /// Parts of names or labels. Each must match an adapter, and no others are used.
    pub names: Vec<String>,
}
