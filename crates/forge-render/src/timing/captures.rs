//! The life of a capture: begun, given a frame, and finished.

use std::sync::{Arc, OnceLock, Weak};
use std::time::Duration;

use web_time::Instant;

use super::{Stopwatch, Timing, TimingFailure, TimingMode, TimingOptions};
use crate::gpu::{Gpu, Submission, WaitFailure};

/// A request to time one frame. Pass it to [`Renderer::finish_capture`](crate::Renderer::finish_capture), or drop it.
#[must_use]
pub struct TimingCapture(pub(super) Arc<Slot>);

pub(crate) struct Slot {
    pub options: TimingOptions,
    /// Empty until the next frame is submitted, or fails.
    pub frame: OnceLock<Result<Submitted, TimingFailure>>,
}

/// Work that is on the queue.
pub(crate) struct Submitted {
    pub submission: Submission,
    pub at: Instant,
    pub stopwatch: Option<Stopwatch>,
    pub binning: Option<Duration>,
    pub encode: Duration,
    pub submit: Duration,
}

pub(crate) struct Captures {
    options: TimingOptions,
    /// A capture that is dropped frees its place and its buffers.
    pending: Vec<Weak<Slot>>,
}

impl Default for Captures {
    fn default() -> Self {
        Self { options: TimingOptions::new(TimingMode::Omitted), pending: Vec::new() }
    }
}

impl Captures {
    pub fn options(&self) -> TimingOptions {
        self.options
    }

    pub fn configure(&mut self, options: TimingOptions) -> Result<(), TimingFailure> {
        if !(1..=8).contains(&options.max_pending) || options.timeout.is_zero() {
            return Err(TimingFailure::InvalidOptions);
        }
        if self.armed().is_some() {
            return Err(TimingFailure::CaptureAlreadyActive);
        }
        self.options = options;
        Ok(())
    }

    pub fn begin(&mut self, gpu: &Gpu) -> Result<TimingCapture, TimingFailure> {
        match self.options.mode {
            TimingMode::Omitted => return Err(TimingFailure::InvalidOptions),
            TimingMode::Gpu => Stopwatch::check_support(gpu)?,
            TimingMode::CpuControl => {}
        }
        self.pending.retain(|slot| slot.strong_count() > 0);
        if self.armed().is_some() {
            return Err(TimingFailure::CaptureAlreadyActive);
        }
        if self.pending.len() >= self.options.max_pending {
            return Err(TimingFailure::CaptureCapacityExhausted);
        }
        let slot = Arc::new(Slot { options: self.options, frame: OnceLock::new() });
        self.pending.push(Arc::downgrade(&slot));
        Ok(TimingCapture(slot))
    }

    /// The capture that is waiting for a frame.
    pub fn armed(&self) -> Option<Arc<Slot>> {
        self.pending.last()?.upgrade().filter(|slot| slot.frame.get().is_none())
    }

    pub async fn finish(&self, gpu: &Gpu, TimingCapture(slot): TimingCapture) -> Result<Timing, TimingFailure> {
        if !self.pending.iter().any(|pending| pending.as_ptr() == Arc::as_ptr(&slot)) {
            return Err(TimingFailure::StaleDeviceGeneration);
        }
        let submitted = slot.frame.get().unwrap_or(&Err(TimingFailure::QueueSubmitFailed));
        submitted.as_ref().map_err(|&failure| failure)?.wait(gpu, slot.options.timeout).await
    }

    /// Every capture so far is then stale.
    pub fn forget(&mut self) {
        self.pending.clear();
    }
}

impl Submitted {
    pub async fn wait(&self, gpu: &Gpu, timeout: Duration) -> Result<Timing, TimingFailure> {
        let started = Instant::now();
        let limit = timeout.saturating_sub(self.at.elapsed());
        gpu.wait_at_most(Some(self.submission), limit).await.map_err(wait_failure)?;
        let queue_wait = started.elapsed();
        let interval = match &self.stopwatch {
            Some(stopwatch) => Some(stopwatch.read(gpu).await?),
            None => None,
        };
        let Self { binning, encode, submit, .. } = *self;
        let readback_wait = interval.map(|_| started.elapsed() - queue_wait);
        Ok(Timing { generation: gpu.generation, gpu: interval, binning, encode, submit, queue_wait, readback_wait })
    }
}

pub(super) fn wait_failure(failure: WaitFailure) -> TimingFailure {
    match failure {
        WaitFailure::Timeout => TimingFailure::CaptureTimeout,
        WaitFailure::Lost => TimingFailure::DeviceLost,
        WaitFailure::Other => TimingFailure::QueueCompletionFailed,
    }
}
