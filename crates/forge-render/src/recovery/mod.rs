//! Device loss: the policy for replacing a device, and the record of what happened.

mod lifecycle;
#[cfg(test)]
mod tests;

use std::time::Duration;

use crate::RenderError;
pub(crate) use lifecycle::Lifecycle;

/// How long a renderer waits for its device, and how often it may replace it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RecoveryPolicy {
    /// For opening a replacement, uploading the scene and drawing it once; 20 s by default.
    pub deadline: Duration,
    /// Replacements allowed within any `window`; 2 by default. The next loss is final.
    pub max_in_window: usize,
    /// 60 s by default.
    pub window: Duration,
    /// Replacements allowed in all; no limit by default.
    pub max_in_lifetime: Option<u64>,
    /// For any one wait on the GPU, after which the device counts as lost. 5 minutes by default, for software adapters.
    pub wait_limit: Duration,
}

impl Default for RecoveryPolicy {
    fn default() -> Self {
        Self {
            deadline: Duration::from_secs(20),
            max_in_window: 2,
            window: Duration::from_secs(60),
            max_in_lifetime: None,
            wait_limit: Duration::from_secs(300),
        }
    }
}

/// Whether a renderer can draw.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum DeviceStatus {
    /// It can.
    Live,
    /// Not until [`Renderer::recover`](crate::Renderer::recover) succeeds.
    Lost,
    /// Never again.
    Failed,
    /// It has been disposed.
    Disposed,
}

/// A renderer's devices, past and present.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct RecoveryInspection {
    /// As of the last call that used the device.
    pub status: DeviceStatus,
    /// Counts the devices that have been accepted, from 1.
    pub generation: u64,
    /// Why the status is [`DeviceStatus::Failed`].
    pub failure: Option<RenderError>,
    /// What became of every frame.
    pub frames: FrameCounts,
    /// The last 64, oldest first.
    pub events: Vec<DeviceEvent>,
    /// The last 4 losses, oldest first.
    pub incidents: Vec<Incident>,
}

/// `submitted` is always the sum of `completed`, `failed`, `cancelled` and `pending`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct FrameCounts {
    /// Frames that were valid enough to be given to the device.
    pub submitted: u64,
    /// Those that it finished.
    pub completed: u64,
    /// Those that it refused.
    pub failed: u64,
    /// Those that were pending when it was lost or disposed.
    pub cancelled: u64,
    /// 0 or 1.
    pub pending: u64,
    /// Calls of [`Renderer::try_draw`](crate::Renderer::try_draw) that found it busy.
    pub skipped: u64,
}

/// One step in the life of a device.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct DeviceEvent {
    /// That of the device in force, or last lost.
    pub generation: u64,
    /// What happened.
    pub stage: DeviceStage,
    /// On the renderer's clock.
    pub at: Duration,
}

/// What can happen to a device.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum DeviceStage {
    /// It was accepted.
    Live,
    /// It was lost, or stopped answering.
    Lost,
    /// A replacement was asked for.
    Replacing,
    /// No more will be.
    Failed,
    /// Its renderer was disposed.
    Disposed,
}

/// How things stood when a device was lost.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Incident {
    /// That of the device, or 0 if it was lost as it opened.
    pub generation: u64,
    /// On the renderer's clock.
    pub at: Duration,
    /// `device-lost` or `gpu-timeout`.
    pub cause: RenderError,
    /// With any pending frame already cancelled.
    pub frames: FrameCounts,
}
