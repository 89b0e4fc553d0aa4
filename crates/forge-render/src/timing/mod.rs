//! Timing the `hdrp-cluster-membership` pass. Unless it is asked for, there is no query, buffer or wait.

mod captures;
mod stopwatch;
#[cfg(test)]
mod tests;

use std::time::Duration;

pub use captures::TimingCapture;
pub(crate) use captures::{Captures, Submitted};
pub(crate) use stopwatch::Stopwatch;

/// What is timed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum TimingMode {
    /// Nothing.
    #[default]
    Omitted,
    /// The compute pass, by a timestamp on each side of it.
    Gpu,
    /// Binning on the CPU, which replaces the compute pass in every frame.
    CpuControl,
}

/// How captures behave.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TimingOptions {
    /// What is timed.
    pub mode: TimingMode,
    /// Captures that may be unfinished at once: 1 to 8, and 2 by default.
    pub max_pending: usize,
    /// How long after its submit a frame must be complete; 2 s by default.
    pub timeout: Duration,
}

impl TimingOptions {
    /// `mode`, with the defaults.
    pub fn new(mode: TimingMode) -> Self {
        Self { mode, max_pending: 2, timeout: Duration::from_secs(2) }
    }
}

/// What one capture measured.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Timing {
    /// Which of the renderer's devices did the work, counted from 1.
    pub generation: u64,
    /// None in [`TimingMode::CpuControl`].
    pub gpu: Option<GpuInterval>,
    /// The CPU's binner, if it ran.
    pub binning: Option<Duration>,
    /// Preparing and recording the commands.
    pub encode: Duration,
    /// The call that submitted them.
    pub submit: Duration,
    /// Waiting for the queue to finish them.
    pub queue_wait: Duration,
    /// Fetching the timestamps, if there were any.
    pub readback_wait: Option<Duration>,
}

/// Two readings of the GPU's clock. The end is after the beginning, and the period is finite and positive.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct GpuInterval {
    /// Before the pass.
    pub begin_ticks: u64,
    /// After it.
    pub end_ticks: u64,
    /// Nanoseconds in a tick.
    pub period_ns: f32,
}

impl GpuInterval {
    /// The time between the two readings.
    pub fn nanoseconds(&self) -> f64 {
        (self.end_ticks - self.begin_ticks) as f64 * f64::from(self.period_ns)
    }
}

/// Why a capture has no timing. No duration is ever made up in its place.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[error("{}", self.code())]
pub enum TimingFailure {
    /// The device has no timestamps, or only the null backend's made-up ones.
    TimestampQueryUnsupported,
    /// The device gives no usable length for a tick.
    TimestampPeriodUnavailable,
    /// There is no compute pass to time.
    TimestampWriteUnavailable,
    /// The frame did not complete in time.
    CaptureTimeout,
    /// An option is out of range, or the mode is [`TimingMode::Omitted`].
    InvalidOptions,
    /// Too many captures are unfinished.
    CaptureCapacityExhausted,
    /// Another capture is waiting for the next frame.
    CaptureAlreadyActive,
    /// The frame failed, or none was drawn.
    QueueSubmitFailed,
    /// The queue could not be waited for.
    QueueCompletionFailed,
    /// The timestamps could not be read.
    ReadbackMapFailed,
    /// The device is lost.
    DeviceLost,
    /// The capture was begun on another device.
    StaleDeviceGeneration,
    /// The renderer has been disposed.
    CaptureDisposed,
    /// The second timestamp is not after the first.
    TimestampRangeInvalid,
}

impl TimingFailure {
    /// The stable kebab-case name of this failure.
    pub fn code(self) -> &'static str {
        match self {
            Self::TimestampQueryUnsupported => "timestamp-query-unsupported",
            Self::TimestampPeriodUnavailable => "timestamp-period-unavailable",
            Self::TimestampWriteUnavailable => "timestamp-write-unavailable",
            Self::CaptureTimeout => "capture-timeout",
            Self::InvalidOptions => "invalid-options",
            Self::CaptureCapacityExhausted => "capture-capacity-exhausted",
            Self::CaptureAlreadyActive => "capture-already-active",
            Self::QueueSubmitFailed => "queue-submit-failed",
            Self::QueueCompletionFailed => "queue-completion-failed",
            Self::ReadbackMapFailed => "readback-map-failed",
            Self::DeviceLost => "device-lost",
            Self::StaleDeviceGeneration => "stale-device-generation",
            Self::CaptureDisposed => "capture-disposed",
            Self::TimestampRangeInvalid => "timestamp-range-invalid",
        }
    }
}
