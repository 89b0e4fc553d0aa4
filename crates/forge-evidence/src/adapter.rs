//! Who drew a capture, and on what.

use std::fmt;

use forge_judge::capture::Format;
use forge_oracle::Sampling;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// What draws a manifest's cases.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
pub enum ProducerKind {
    /// Our own renderer.
    Engine,
    /// three.js's WebGPURenderer, on Dawn.
    ThreeWebgpu,
    /// three.js's WebGLRenderer, in Chromium.
    ThreeWebgl,
    /// Babylon.js, in Chromium.
    Babylon,
    /// PlayCanvas, in Chromium.
    Playcanvas,
    /// pygfx, in Python.
    Pygfx,
    /// Bevy, which is built on first use.
    Bevy,
    /// Any other renderer, through its files or a command.
    External,
}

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

impl Backend {
    pub fn is_of_browser(self) -> bool {
        matches!(self, Self::Webgpu | Self::Webgl)
    }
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
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SourceRecord {
    pub revision: String,
    /// A file of that source.
    pub path: Option<String>,
    /// That file's SHA-256.
    pub hash: Option<String>,
}
