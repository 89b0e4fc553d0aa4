//! What a session is asked, and what it answers.

use std::borrow::Cow;
use std::time::Duration;

use forge_case::case::workload::Profile;
use forge_case::case::{Case, ColorDomain, Facts, Lane, Pipeline};
use forge_case::error::Reason;
use forge_oracle::scene::Scene;
use forge_render::{self as render, FrameSettings, RenderError};
use serde::{Deserialize, Serialize};

/// How a session's renderer is made.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Opening {
    pub device: DeviceKind,
    /// For any one wait on the GPU.
    pub wait_limit: Option<Duration>,
    /// Installs particles and the overlay at once, rather than when a scene first has them.
    pub has_features: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum DeviceKind {
    /// The adapter's own.
    #[default]
    Full,
    Webgl2Limits,
    Null,
}

#[derive(Serialize, Deserialize)]
#[expect(clippy::large_enum_variant, reason = "there is one at a time")]
pub enum Request<'a> {
    /// Answers with one image. A loss may be rehearsed between drawing and reading it.
    Draw {
        scene: Cow<'a, Scene>,
        way: Way,
        loses_device: bool,
    },
    Recover,
    BeginSequence {
        case: Cow<'a, Case>,
        way: Way,
    },
    /// Answers with the frame's facts, and an image for each of its stages.
    NextFrame,
    /// Answers with samples, light lists and one image.
    Measure {
        scene: Cow<'a, Scene>,
        way: Way,
        clock: Clock,
        profile: Profile,
    },
    /// Draws once, so that the GPU's clock is then tested as it is used.
    WarmUp {
        scene: Cow<'a, Scene>,
        way: Way,
    },
    /// Answers with one sample of so many workgroups.
    TimeKnownLoad(u16),
    /// Answers with its source.
    ReadShader(String),
    ReplaceShader {
        name: String,
        source: String,
    },
}

/// The settings that a scene is drawn with.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Way {
    pipeline: Pipeline,
    is_f32: bool,
    cluster_grid: [u32; 3],
    lane: Option<Lane>,
    domain: ColorDomain,
}

/// What times the binning of lights.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Clock {
    Gpu,
    Cpu,
    None,
}

#[derive(Serialize, Deserialize)]
pub struct Reply {
    pub outcome: Result<Answer, Reason>,
    pub state: State,
}

/// Each request says which of these it fills.
#[derive(Default, Serialize, Deserialize)]
pub struct Answer {
    pub images: Vec<Image>,
    pub facts: Facts,
    pub samples: Vec<Sample>,
    pub lists: LightLists,
    pub source: String,
}

/// How the renderer stands.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct State {
    pub generation: u64,
    /// Why it will never draw again.
    pub failure: Option<Reason>,
    /// How many devices were lost as they opened, just before the one that it has.
    pub opening_losses: usize,
    /// The code and generation of the loss that has left it with no device.
    pub standing_loss: Option<(String, u64)>,
    pub adapter: AdapterFacts,
    pub has_compute: bool,
    pub has_timestamps: bool,
    pub timestamp_queries: u64,
    pub frames: u64,
    /// Of the last frame, if it binned lights.
    pub is_binned_on_gpu: Option<bool>,
}

/// As `forge_render::AdapterInfo`.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct AdapterFacts {
    pub backend: String,
    pub name: String,
    pub driver: String,
    pub is_hardware: bool,
    pub renders_f32: bool,
}

#[derive(Serialize, Deserialize)]
pub struct Image {
    pub size: [u32; 2],
    pub is_f32: bool,
    /// Which of the renderer's devices drew it.
    pub generation: u64,
    #[serde(with = "as_base64")]
    pub pixels: Vec<[f32; 4]>,
}

/// As `forge_render::Timing`.
#[derive(Serialize, Deserialize)]
pub struct Sample {
    /// The first reading, the second, and nanoseconds in a tick.
    pub ticks: Option<(u64, u64, f32)>,
    pub binning: Option<Duration>,
    pub encode: Duration,
    pub submit: Duration,
    pub queue_wait: Duration,
    pub readback_wait: Option<Duration>,
}

/// As `forge_render::ClusterMembership`.
#[derive(Default, Serialize, Deserialize)]
pub struct LightLists {
    pub light_count: u32,
    pub grid: [u32; 3],
    #[serde(with = "as_base64")]
    pub offsets_and_counts: Vec<[u32; 2]>,
    pub attempted_total: u32,
    pub capacity: u32,
    #[serde(with = "as_base64")]
    pub light_indices: Vec<u32>,
}

impl Way {
    pub fn new(case: &Case, pipeline: Pipeline, is_f32: bool) -> Self {
        Self { pipeline, is_f32, cluster_grid: case.cluster_grid, lane: case.lane, domain: case.color_domain }
    }

    pub(crate) fn settings(self, scene: &Scene) -> FrameSettings {
        let mut settings = FrameSettings::new(scene.width, scene.height);
        settings.pipeline = match self.pipeline {
            Pipeline::Urp => render::PipelineId::Urp,
            Pipeline::Hdrp => render::PipelineId::Hdrp,
        };
        settings.cluster_grid = self.cluster_grid;
        settings.format = if self.is_f32 { render::ColorFormat::F32 } else { render::ColorFormat::F16 };
        settings.lane = self.lane.map_or(render::Lane::Auto, |lane| match lane {
            Lane::Cpu => render::Lane::Cpu,
            Lane::Gpu => render::Lane::Gpu,
            Lane::GpuOcclusion => render::Lane::GpuOcclusion,
        });
        settings.output = match self.domain {
            ColorDomain::LinearHdr => render::ColorDomain::LinearHdr,
            ColorDomain::LinearLdr => render::ColorDomain::LinearLdr,
            _ => render::ColorDomain::DisplayEncoded,
        };
        settings
    }
}

impl<Of> From<render::Readback<Of>> for Image {
    fn from(readback: render::Readback<Of>) -> Self {
        Self {
            size: [readback.width, readback.height],
            is_f32: readback.format == render::ColorFormat::F32,
            generation: readback.generation,
            pixels: readback.pixels,
        }
    }
}

pub fn reason(error: RenderError) -> Reason {
    Reason::new(error.code(), &error, error.expected(), error.hint())
}

/// JSON's numbers are slow, and have no NaN. WebAssembly and every native target here are little-endian.
mod as_base64 {
    use base64::prelude::{BASE64_STANDARD, Engine};
    use bytemuck::Pod;
    use serde::{Deserialize, Deserializer, Serializer};

    pub fn serialize<T: Pod, S: Serializer>(values: &[T], serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&BASE64_STANDARD.encode(bytemuck::cast_slice(values)))
    }

    pub fn deserialize<'de, T: Pod, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<T>, D::Error> {
        let bytes = BASE64_STANDARD.decode(String::deserialize(deserializer)?).map_err(serde::de::Error::custom)?;
        Ok(bytemuck::pod_collect_to_vec(&bytes))
    }
}
