//! TAA's transaction: whether a frame may use the history, which only a successful submit advances.

use glam::DVec2;

use crate::view::View;
use crate::{AntiAliasing, ColorFormat, DeviceStatus, FrameSettings, RenderError};

const JITTER_PERIOD: u64 = 8;
/// Until history has this many frames, it weighs no more than their mean would.
const YOUTH: u64 = 8;
const MAX_LISTED: usize = 16;

/// Why TAA's history was dropped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum HistoryReset {
    /// No frame with TAA came just before.
    FirstFrame,
    /// The device was replaced.
    Recovery,
    /// Another entity is the camera.
    CameraSwitch,
    /// [`Camera::history_version`](crate::Camera::history_version) changed.
    HistoryVersion,
    /// The camera's projection, near or far changed.
    Projection,
    /// The frame's size or format changed.
    Resize,
}

/// What to do for TAA to work.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum TemporalRecovery {
    /// Nothing.
    #[default]
    None,
    /// History has just been reset. Go on drawing.
    SeedHistory,
    /// Use a pipeline that [takes jitter](crate::RenderPipeline::takes_jitter).
    EnableTemporalCapabilities,
    /// Have the pipeline give a scene of one sample a pixel.
    FixTemporalPipelineTopology,
    /// Have each of [`TemporalInspection::uncovered`] declare its [`Coverage`](crate::Coverage).
    CompleteTemporalCoverage,
    /// The last frame was aborted. Mend what failed, or recover the device, and draw again.
    RetryFrame,
    /// The renderer has no device, and will get none.
    RebuildRenderer,
}

/// Anti-aliasing in the last accepted frame.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct TemporalInspection {
    /// That of its camera.
    pub mode: AntiAliasing,
    /// How many frames history holds, that one included.
    pub history_frames: u64,
    /// The textures that history takes on the device.
    pub history_bytes: u64,
    /// Why it was last dropped.
    pub last_reset: Option<HistoryReset>,
    /// Pixels by which the scene was moved right and down.
    pub jitter: [f32; 2],
    /// The first 16 features or pipelines that drew part of the scene with no declared coverage, so that history was not used.
    pub uncovered: Vec<&'static str>,
    /// Why the last attempt at a frame with TAA was aborted.
    pub failure: Option<RenderError>,
    /// What to do.
    pub recovery: TemporalRecovery,
}

/// One frame of TAA.
#[derive(Clone)]
pub(crate) struct Taa {
    /// The view of the frame before, or why there is none to follow on from.
    pub before: Result<View, HistoryReset>,
    /// Frames in history ahead of this one.
    age: u64,
    pub is_reactive: bool,
    targets: ([u32; 2], ColorFormat),
    generation: u64,
}

impl Taa {
    /// Pixels right and down.
    pub fn jitter(&self) -> DVec2 {
        let index = self.age % JITTER_PERIOD + 1;
        DVec2::new(halton(index, 2), halton(index, 3)) - 0.5
    }

    /// The most that history may weigh.
    pub fn weight_limit(&self) -> f32 {
        if self.age < YOUTH { self.age as f32 / (self.age + 1) as f32 } else { 1.0 }
    }
}

fn halton(index: u64, base: u64) -> f64 {
    if index == 0 { 0.0 } else { ((index % base) as f64 + halton(index / base, base)) / base as f64 }
}

#[derive(Default)]
pub(crate) struct Temporal {
    accepted: Option<(View, Taa)>,
    is_wanted: bool,
    facts: TemporalInspection,
}

impl Temporal {
    pub(super) fn propose(
        &mut self,
        view: &View,
        settings: &FrameSettings,
        generation: u64,
        is_reactive: bool,
    ) -> Option<Taa> {
        self.is_wanted = view.camera.anti_aliasing == AntiAliasing::Taa;
        let (targets, lens) = (([settings.width, settings.height], settings.format), |view: &View| {
            (view.camera.projection, view.camera.near, view.camera.far)
        });
        let past = match &self.accepted {
            None => Err(HistoryReset::FirstFrame),
            Some((_, past)) if past.generation != generation => Err(HistoryReset::Recovery),
            Some((before, _)) if !before.has_camera_of(view) => Err(HistoryReset::CameraSwitch),
            Some((before, _)) if before.camera.history_version != view.camera.history_version => {
                Err(HistoryReset::HistoryVersion)
            }
            Some((before, _)) if lens(before) != lens(view) => Err(HistoryReset::Projection),
            Some((_, past)) if past.targets != targets => Err(HistoryReset::Resize),
            Some(past) => Ok(past),
        };
        let (before, age) = (past.map(|past| past.0.clone()), past.map_or(0, |past| past.1.age + 1));
        self.is_wanted.then_some(Taa { before, age, is_reactive, targets, generation })
    }

    pub fn abort(&mut self, error: &RenderError) {
        self.facts.failure = self.is_wanted.then(|| error.clone());
    }

    pub fn accept(&mut self, view: &View, taa: Option<&Taa>, uncovered: &[&'static str]) {
        self.accepted = taa.map(|taa| (view.clone(), taa.clone()));
        self.facts = TemporalInspection {
            mode: view.camera.anti_aliasing,
            history_frames: taa.map_or(0, |taa| taa.age + 1),
            last_reset: taa.and_then(|taa| taa.before.as_ref().err().copied().or(self.facts.last_reset)),
            jitter: taa.map_or([0.0; 2], |taa| taa.jitter().as_vec2().into()),
            uncovered: uncovered.iter().copied().take(MAX_LISTED).collect(),
            ..TemporalInspection::default()
        };
    }

    pub fn inspect(&self, status: DeviceStatus, history_bytes: u64) -> TemporalInspection {
        let recovery = match (status, &self.facts.failure) {
            _ if !self.is_wanted => TemporalRecovery::None,
            (DeviceStatus::Lost, _) => TemporalRecovery::RetryFrame,
            (status, _) if status != DeviceStatus::Live => TemporalRecovery::RebuildRenderer,
            (_, Some(RenderError::TaaCapabilityMissing { .. })) => TemporalRecovery::EnableTemporalCapabilities,
            (_, Some(RenderError::TaaTopologyInvalid { .. })) => TemporalRecovery::FixTemporalPipelineTopology,
            (_, Some(_)) => TemporalRecovery::RetryFrame,
            _ if !self.facts.uncovered.is_empty() => TemporalRecovery::CompleteTemporalCoverage,
            _ if self.facts.history_frames == 1 => TemporalRecovery::SeedHistory,
            _ => TemporalRecovery::None,
        };
        TemporalInspection { recovery, history_bytes, ..self.facts.clone() }
    }
}
