//! The renderer's timing methods.

use super::Renderer;
use crate::graph::{Call, Graph, Pass, Recorder};
use crate::prepare::Prepared;
use crate::timing::Stopwatch;
use crate::{RenderError, Timing, TimingCapture, TimingFailure, TimingOptions};

impl Renderer {
    /// Chooses what later captures time.
    ///
    /// # Errors
    /// `invalid-options`, or `capture-already-active`. The old options then stay.
    pub fn set_timing(&mut self, options: TimingOptions) -> Result<(), TimingFailure> {
        self.captures.configure(options)
    }

    /// Asks for the next frame to be timed.
    ///
    /// ```
    /// # use forge_render::*;
    /// # let mut world = World::new();
    /// # world.spawn((Camera::perspective(45.0),));
    /// let mut settings = FrameSettings::new(64, 64);
    /// settings.pipeline = PipelineId::Hdrp;
    /// let mut renderer = Renderer::new(&Adapter::best()?, settings)?;
    /// renderer.set_timing(TimingOptions::new(TimingMode::Gpu))?;
    ///
    /// let capture = renderer.begin_capture()?;
    /// renderer.draw(&[&world], Owners::default())?;
    /// match renderer.finish_capture(capture) {
    ///     Ok(timing) => println!("{:?} ns", timing.gpu.map(|interval| interval.nanoseconds())),
    ///     Err(failure) => println!("not timed: {failure}"),
    /// }
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// If the device cannot do what the mode needs, or there is no room for another capture.
    #[cfg(not(target_family = "wasm"))]
    pub fn begin_capture(&mut self) -> Result<TimingCapture, TimingFailure> {
        pollster::block_on(self.begin_capture_async())
    }

    /// [`Renderer::begin_capture`], as a future.
    pub async fn begin_capture_async(&mut self) -> Result<TimingCapture, TimingFailure> {
        self.on_device(async |device| device.gpu.checked(|| Ok(())).await).await.map_err(submit_failure)?;
        self.captures.begin(&self.lifecycle.device().map_err(submit_failure)?.gpu)
    }

    /// Waits for a capture's frame, until its timeout at most, and returns what was measured.
    ///
    /// # Errors
    /// Whatever else ended the capture.
    #[cfg(not(target_family = "wasm"))]
    pub fn finish_capture(&mut self, capture: TimingCapture) -> Result<Timing, TimingFailure> {
        pollster::block_on(self.finish_capture_async(capture))
    }

    /// [`Renderer::finish_capture`], as a future.
    pub async fn finish_capture_async(&mut self, capture: TimingCapture) -> Result<Timing, TimingFailure> {
        let timing = self.captures.finish(&self.lifecycle.device().map_err(submit_failure)?.gpu, capture).await;
        self.unless_lost(timing).await
    }

    /// Times a compute pass whose work is in proportion to `load`, to find whether the GPU's clock follows work.
    ///
    /// Some drivers' timestamps are positive and vary, and yet measure nothing. Draw a frame first, since that can change how
    /// a driver takes them.
    ///
    /// # Errors
    /// As for a capture.
    #[cfg(not(target_family = "wasm"))]
    pub fn time_known_load(&mut self, load: u16) -> Result<Timing, TimingFailure> {
        pollster::block_on(self.time_known_load_async(load))
    }

    /// [`Renderer::time_known_load`], as a future.
    pub async fn time_known_load_async(&mut self, load: u16) -> Result<Timing, TimingFailure> {
        Stopwatch::check_support(&self.lifecycle.device().map_err(submit_failure)?.gpu)?;
        let mut graph = Graph::new([1, 1], self.settings.format.texture_format(), 0);
        let sink = graph.words("sink", 1);
        graph.push(
            Pass::new("known-load").call(Call::compute("known_load_pass", "churn", load.into()).filling(sink)).timed(),
        );
        graph.export(sink.0);

        let (shaders, timeout) = (self.shaders.clone(), self.captures.options().timeout);
        let timing = self
            .on_device(async |device| {
                let kept = device.load_resources.take();
                let prepare = |gpu: &_| kept.unwrap_or_else(|| (Prepared::new(gpu), Recorder::default()));
                let (resources, _, submitted) = device.submit(prepare, &shaders, &graph, true).await?;
                device.load_resources = Some(resources);
                Ok(submitted.wait(&device.gpu, timeout).await)
            })
            .await;
        self.unless_lost(timing.map_err(submit_failure)?).await
    }

    /// A dead device fails in many ways, or returns zeros, so loss outranks whatever else was seen.
    async fn unless_lost(&mut self, timing: Result<Timing, TimingFailure>) -> Result<Timing, TimingFailure> {
        match timing {
            Err(TimingFailure::CaptureTimeout) => timing,
            _ => self.settle().await.map_err(submit_failure).and(timing),
        }
    }
}

pub(super) fn submit_failure(error: RenderError) -> TimingFailure {
    match error {
        RenderError::DeviceLost { .. }
        | RenderError::TooManyLosses { .. }
        | RenderError::RestoreFailed { .. }
        | RenderError::RestoreTimeout { .. } => TimingFailure::DeviceLost,
        RenderError::GpuTimeout { .. } => TimingFailure::CaptureTimeout,
        RenderError::RendererDisposed => TimingFailure::CaptureDisposed,
        _ => TimingFailure::QueueSubmitFailed,
    }
}
