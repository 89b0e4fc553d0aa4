//! The renderer: one device, and the frame transaction.

mod device_state;
mod reading;
mod recovery;
mod timing;

use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use crate::clusters::CAPACITY;
use crate::extract::{Extractor, FogState};
use crate::gpu::{Gpu, Watch};
use crate::recovery::Lifecycle;
use crate::shaders::ShaderLibrary;
use crate::timing::{Captures, Submitted};
use crate::{
    Adapter, Backend, ClusterInspection, ColorFormat, FrameSettings, GpuInspection, GraphListing, PipelineId,
    RecoveryPolicy, RenderError, ResourceCounts, SceneInspection, TimingFailure, World,
};
use device_state::{DeviceState, Recipe};

/// Which of the worlds being drawn supply what a frame has only one of. By default, the first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Owners {
    /// The index of the world whose camera is used.
    pub camera: usize,
    /// The index of the world whose fog is used.
    pub resources: usize,
}

impl Owners {
    /// Indices into the slice given to [`Renderer::draw`].
    pub fn new(camera: usize, resources: usize) -> Self {
        Self { camera, resources }
    }
}

type Listener = Box<dyn FnMut(&RenderError) + Send>;

/// Draws worlds into off-screen targets.
pub struct Renderer {
    adapter: Adapter,
    settings: FrameSettings,
    shaders: ShaderLibrary,
    extractor: Extractor,
    fog: FogState,
    captures: Captures,
    frame: u64,
    listing: GraphListing,
    listeners: Vec<Listener>,
    late_errors: mpsc::Receiver<RenderError>,
    watch: Watch,
    lifecycle: Lifecycle<DeviceState>,
    clock: Box<dyn Fn() -> Duration + Send>,
    /// That of the last accepted frame.
    retained: Option<Arc<Recipe>>,
}

impl Renderer {
    /// Opens a device on `adapter`.
    ///
    /// # Errors
    /// `device-request-failed`, and those of [`Renderer::configure`].
    pub fn new(adapter: &Adapter, settings: FrameSettings) -> Result<Self, RenderError> {
        let (sender, late_errors) = mpsc::channel();
        let (watch, policy, born) = (Watch::new(sender), RecoveryPolicy::default(), Instant::now());
        // The devices of one OpenGL adapter share a context, and each would spoil the state of the others.
        let adapter = if adapter.info().backend == Backend::Gl { adapter.renewed()? } else { adapter.clone() };
        let device = DeviceState::new(Gpu::open(&adapter, watch.clone(), 1, policy.wait_limit)?);
        let mut renderer = Self {
            adapter,
            settings: settings.clone(),
            shaders: ShaderLibrary::default(),
            extractor: Extractor::default(),
            fog: FogState::default(),
            captures: Captures::default(),
            frame: 0,
            listing: GraphListing::default(),
            listeners: Vec::new(),
            late_errors,
            watch,
            lifecycle: Lifecycle::new(device, policy),
            clock: Box::new(move || born.elapsed()),
            retained: None,
        };
        renderer.configure(settings)?;
        Ok(renderer)
    }

    /// The settings in force.
    pub fn settings(&self) -> &FrameSettings {
        &self.settings
    }

    /// Changes the size, format or pipeline of later frames.
    ///
    /// # Errors
    /// `target-size-invalid`, `format-unsupported`, `hdrp-grid-invalid`, or the lack of a live device. The old settings stay.
    pub fn configure(&mut self, settings: FrameSettings) -> Result<(), RenderError> {
        let limit = self.lifecycle.device()?.gpu.device.limits().max_texture_dimension_2d;
        let FrameSettings { width, height, format, .. } = settings;
        if width.min(height) == 0 || width.max(height) > limit {
            return Err(RenderError::TargetSizeInvalid { width, height, limit });
        }
        if format == ColorFormat::F32 && !self.adapter.info().renders_f32 {
            return Err(RenderError::FormatUnsupported { format });
        }
        if !settings.cluster_grid.iter().all(|cells| (1..=64).contains(cells)) {
            return Err(RenderError::HdrpGridInvalid { grid: settings.cluster_grid });
        }
        self.settings = settings;
        Ok(())
    }

    /// Draws the meshes and lights of all `worlds`, and returns the frame's number, counted from 1.
    ///
    /// It first waits for the frame before. Bad fog does not fail a frame: it is drawn with the last known good, and listeners are told.
    ///
    /// # Errors
    /// Any other invalid component, or a GPU failure. The last accepted frame and its fog then stay.
    pub fn draw(&mut self, worlds: &[&World], owners: Owners) -> Result<u64, RenderError> {
        let capture = self.captures.armed();
        let submitted = self.transact(worlds, owners, capture.is_some());
        let drawn = submitted.as_ref().map(|_| self.frame).map_err(RenderError::clone);
        if let Some(capture) = capture {
            let measured = |work: &Submitted| work.stopwatch.is_some() || work.binning.is_some();
            let work = submitted.map_err(timing::submit_failure);
            capture.frame.get_or_init(|| {
                work.and_then(|work| Some(work).filter(measured).ok_or(TimingFailure::TimestampWriteUnavailable))
            });
        }
        drawn
    }

    /// As [`Renderer::draw`], but skips the frame, and returns none, if the GPU is still busy with the one before.
    ///
    /// # Errors
    /// As for [`Renderer::draw`].
    pub fn try_draw(&mut self, worlds: &[&World], owners: Owners) -> Result<Option<u64>, RenderError> {
        if self.lifecycle.pending().is_some() && !self.lifecycle.device()?.gpu.is_idle() {
            return Ok(self.lifecycle.begin_frame());
        }
        self.draw(worlds, owners).map(Some)
    }

    fn transact(&mut self, worlds: &[&World], owners: Owners, is_captured: bool) -> Result<Submitted, RenderError> {
        self.settle()?;
        let overflowed = self.clusters().and_then(|clusters| clusters.failure).is_some();
        let snapshot = self.extractor.extract(worlds, owners, &self.fog)?;
        snapshot.lights.check_budgets(self.settings.pipeline == PipelineId::Hdrp)?;
        let (settings, shaders) = (self.settings.clone(), self.shaders.clone());
        let recipe = Recipe { snapshot, settings, shaders, mode: self.captures.options().mode };

        let number = self.lifecycle.begin_frame().unwrap_or_default();
        let drawn = self.on_device(|device| device.draw(&recipe, is_captured));
        let (listing, submitted) = drawn.inspect_err(|_| self.lifecycle.end_frame(number, false))?;

        (self.frame, self.listing) = (self.frame + 1, listing);
        let bad_fog = self.fog.accept(&recipe.snapshot.fog);
        self.retained = Some(Arc::new(recipe));
        let overflow = self.clusters().and_then(|clusters| clusters.failure).filter(|_| !overflowed);
        self.notify(bad_fog.into_iter().chain(overflow));
        Ok(submitted)
    }

    fn notify(&mut self, errors: impl Iterator<Item = RenderError>) {
        for error in errors.chain(self.late_errors.try_iter()) {
            self.listeners.iter_mut().for_each(|listener| listener(&error));
        }
    }

    fn clusters(&self) -> Option<ClusterInspection> {
        let (binning, _) = self.lifecycle.device().ok()?.binning.as_ref()?;
        let demand = binning.boxes.demand();
        let overflow = RenderError::HdrpIndexListOverflow { actual: demand, capacity: CAPACITY };
        Some(ClusterInspection { binner: binning.binner, demand, failure: (demand > CAPACITY).then_some(overflow) })
    }

    /// What the renderer is drawing, and with what.
    pub fn scene(&self) -> SceneInspection {
        let device = self.lifecycle.device().ok();
        let holds = |fact: fn(&Gpu) -> bool| device.is_some_and(|device| fact(&device.gpu));
        let resources = device.map(|device| device.gpu.resource_counts()).unwrap_or_default();
        SceneInspection {
            frame: self.frame,
            fog: self.fog.inspect(),
            clusters: self.clusters(),
            gpu: GpuInspection {
                adapter: self.adapter.info().clone(),
                live: holds(|gpu| !gpu.is_lost()),
                has_compute: holds(Gpu::has_compute),
                has_timestamps: holds(Gpu::has_timestamps),
                timestamp_queries: device.map_or(0, |device| device.timestamp_queries),
                resources: ResourceCounts { devices: Arc::strong_count(&self.watch) - 1, ..resources },
            },
            recovery: self.lifecycle.inspect(),
            graph: self.listing.clone(),
        }
    }

    /// Adds a listener for errors that no call returns, and for device loss. It runs within a call, once for each.
    pub fn on_error(&mut self, listener: impl FnMut(&RenderError) + Send + 'static) {
        self.listeners.push(Box::new(listener));
    }

    /// The names of the built-in WGSL modules.
    pub fn shader_names() -> impl Iterator<Item = &'static str> {
        ShaderLibrary::names()
    }

    /// The WGSL in force for a module. What a module declares may change in any release.
    ///
    /// # Errors
    /// `shader-unknown`.
    pub fn shader_source(&self, name: &str) -> Result<&str, RenderError> {
        self.shaders.source(name)
    }

    /// Replaces a module for this renderer. WGSL that does not compile fails the next frame.
    ///
    /// # Errors
    /// `shader-unknown`.
    pub fn replace_shader(&mut self, name: &str, source: String) -> Result<(), RenderError> {
        self.shaders.replace(name, source)?;
        self.lifecycle.device_mut().into_iter().for_each(DeviceState::forget_programs);
        Ok(())
    }

    /// Frees the device and all that is on it. Calling it again does nothing.
    pub fn dispose(&mut self) {
        self.listeners.clear();
        // wgpu would wait for the queue with no deadline.
        drop(self.settle());
        self.lifecycle.dispose((self.clock)());
        (self.extractor, self.retained) = (Extractor::default(), None);
    }
}

impl Drop for Renderer {
    fn drop(&mut self) {
        self.dispose();
    }
}
