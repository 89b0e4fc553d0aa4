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
    pub fn begin_capture(&mut self) -> Result<TimingCapture, TimingFailure> {
        self.on_device(|device| device.gpu.checked(|| Ok(()))).map_err(submit_failure)?;
        self.captures.begin(&self.lifecycle.device().map_err(submit_failure)?.gpu)
    }

    /// Waits for a capture's frame, until its timeout at most, and returns what was measured.
    ///
    /// # Errors
    /// Whatever else ended the capture.
    pub fn finish_capture(&mut self, capture: TimingCapture) -> Result<Timing, TimingFailure> {
        let timing = self.captures.finish(&self.lifecycle.device().map_err(submit_failure)?.gpu, capture);
        self.unless_lost(timing)
    }

    /// Times a compute pass whose work is in proportion to `load`, to find whether the GPU's clock follows work.
    ///
    /// Some drivers' timestamps are positive and vary, and yet measure nothing. Draw a frame first, since that can change how
    /// a driver takes them.
    ///
    /// # Errors
    /// As for a capture.
    pub fn time_known_load(&mut self, load: u16) -> Result<Timing, TimingFailure> {
        Stopwatch::check_support(&self.lifecycle.device().map_err(submit_failure)?.gpu)?;
        let mut graph = Graph::new([1, 1], self.settings.format.texture_format(), 0);
        let sink = graph.words("sink", 1);
        graph.push(
            Pass::new("known-load").call(Call::compute("known_load_pass", "churn", load.into()).filling(sink)).timed(),
        );
        graph.export(sink.0);

        let (shaders, timeout) = (self.shaders.clone(), self.captures.options().timeout);
        let timing = self.on_device(|device| {
            let kept = device.load_resources.take();
            let prepare = |gpu: &_| kept.unwrap_or_else(|| (Prepared::new(gpu), Recorder::default()));
            let (resources, _, submitted) = device.submit(prepare, &shaders, &graph, true)?;
            device.load_resources = Some(resources);
            Ok(submitted.wait(&device.gpu, timeout))
        });
        self.unless_lost(timing.map_err(submit_failure)?)
    }

    /// A dead device fails in many ways, or returns zeros, so loss outranks whatever else was seen.
    fn unless_lost(&mut self, timing: Result<Timing, TimingFailure>) -> Result<Timing, TimingFailure> {
        match timing {
            Err(TimingFailure::CaptureTimeout) => timing,
            _ => self.settle().map_err(submit_failure).and(timing),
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
