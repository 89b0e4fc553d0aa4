//! The renderer: one device, and all that is registered on it.

mod builder;
mod device_state;
mod extension;
mod frame;
mod host;
mod reading;
mod recovery;
mod surface;
mod timing;

use std::sync::{Arc, mpsc};
use std::time::Duration;

use web_time::Instant;

use crate::clusters::CAPACITY;
use crate::extract::Extractor;
use crate::feature::Reflections;
use crate::gpu::{Gpu, Watch};
use crate::pipeline::{Custom, Features};
use crate::profile::Profiler;
use crate::recovery::Lifecycle;
use crate::shaders::ShaderLibrary;
use crate::timing::Captures;
use crate::{
    Adapter, Backend, ClusterInspection, ColorFormat, DeviceStatus, FrameSettings, GpuInspection, GpuSceneState,
    GraphListing, PersistentInspection, PipelineId, Profile, RecoveryPolicy, RenderError, ResourceCounts,
    SceneInspection,
};
use device_state::{DeviceState, Recipe};
use surface::Surface;

type Listener = Box<dyn FnMut(&RenderError) + Send>;

/// Draws worlds into off-screen targets, and shows them in a window or a canvas if it has one.
///
/// Each method that waits for the GPU has a twin that ends in `_async`, and a browser has only the twins. In a native
/// program those wait on the thread that polls them, since wgpu has no other way to.
pub struct Renderer {
    adapter: Adapter,
    settings: FrameSettings,
    shaders: ShaderLibrary,
    extractor: Extractor,
    captures: Captures,
    features: Features,
    pipelines: Vec<Custom>,
    reflections: Reflections,
    surface: Surface,
    profiler: Profiler,
    frame: u64,
    /// The lifecycle's number for the last accepted frame.
    accepted_attempt: u64,
    /// How many graphs have been begun.
    graphs: u64,
    listing: GraphListing,
    listeners: Vec<Listener>,
    late_errors: mpsc::Receiver<RenderError>,
    watch: Watch,
    builder: builder::Builder,
    lifecycle: Lifecycle<DeviceState>,
    clock: Box<dyn Fn() -> Duration + Send>,
    /// That of the last accepted frame.
    retained: Option<Arc<Recipe>>,
}

impl Renderer {
    /// Opens a device on `adapter`. One that is lost as it opens is asked for again, twice at most.
    ///
    /// # Errors
    /// `device-request-failed`, and those of [`Renderer::configure`].
    #[cfg(not(target_family = "wasm"))]
    pub fn new(adapter: &Adapter, settings: FrameSettings) -> Result<Self, RenderError> {
        pollster::block_on(Self::new_async(adapter, settings))
    }

    /// [`Renderer::new`], as a future.
    pub async fn new_async(adapter: &Adapter, settings: FrameSettings) -> Result<Self, RenderError> {
        let (sender, late_errors) = mpsc::channel();
        let (watch, policy, born) = (Watch::new(sender), RecoveryPolicy::default(), Instant::now());
        // The devices of one OpenGL adapter share a context, and each would spoil the state of the others.
        // A WebGPU adapter gives only one.
        let is_single_use = matches!(adapter.info().backend, Backend::Gl | Backend::WebGpu);
        let adapter = if is_single_use { adapter.renewed().await? } else { adapter.clone() };
        let opened = adapter.open().await?;
        let device = DeviceState::new(Gpu::new(&opened, watch.clone(), 1, policy.wait_limit));
        let mut lifecycle = Lifecycle::new(device, policy);
        lifecycle.note_opening_losses(Duration::ZERO, opened.losses);
        let mut renderer = Self {
            adapter: opened.adapter,
            settings: settings.clone(),
            shaders: ShaderLibrary::default(),
            extractor: Extractor::default(),
            captures: Captures::default(),
            features: Features::default(),
            pipelines: Vec::new(),
            reflections: Reflections::default(),
            surface: Surface::default(),
            profiler: Profiler::default(),
            frame: 0,
            accepted_attempt: 0,
            graphs: 0,
            listing: GraphListing::default(),
            listeners: Vec::new(),
            late_errors,
            watch,
            builder: Default::default(),
            lifecycle,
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
    /// `target-size-invalid`, `format-unsupported`, `hdrp-grid-invalid`, `pipeline-unknown`, or the lack of a live device. The old settings stay.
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
        if let PipelineId::Custom(pipeline) = settings.pipeline
            && self.pipelines.iter().all(|known| known.id != pipeline)
        {
            return Err(RenderError::PipelineUnknown { pipeline });
        }
        self.settings = settings;
        Ok(())
    }

    fn notify(&mut self, errors: impl Iterator<Item = RenderError>) {
        for error in errors.chain(self.late_errors.try_iter()) {
            self.listeners.iter_mut().for_each(|listener| listener(&error));
        }
    }

    fn clusters(&self) -> Option<ClusterInspection> {
        let binning = self.lifecycle.device().ok()?.plan.as_ref()?.binning.as_ref()?;
        let demand = binning.boxes.demand();
        let overflow = RenderError::HdrpIndexListOverflow { actual: demand, capacity: CAPACITY };
        Some(ClusterInspection { binner: binning.binner, demand, failure: (demand > CAPACITY).then_some(overflow) })
    }

    fn persistent(&self, status: DeviceStatus) -> PersistentInspection {
        let (counters, resources) =
            (self.extractor.scene.inspect(), self.lifecycle.device().ok().and_then(|device| device.resources.as_ref()));
        let gpu_state = match (self.retained.as_ref().map(|recipe| &recipe.snapshot), resources) {
            (Some(snapshot), Some((prepared, _))) => return prepared.inspect(snapshot, counters),
            _ if matches!(status, DeviceStatus::Failed | DeviceStatus::Disposed) => GpuSceneState::Error,
            (Some(snapshot), None) if snapshot.lane == GpuSceneState::Resident => GpuSceneState::RebuildPending,
            (snapshot, _) => snapshot.map_or(GpuSceneState::Inactive, |snapshot| snapshot.lane),
        };
        PersistentInspection { gpu_state, ..counters }
    }

    /// What the renderer is drawing, and with what.
    pub fn scene(&self) -> SceneInspection {
        let (device, recovery) = (self.lifecycle.device().ok(), self.lifecycle.inspect());
        let holds = |fact: fn(&Gpu) -> bool| device.is_some_and(|device| fact(&device.gpu));
        let resources = device.map(|device| device.gpu.resource_counts()).unwrap_or_default();
        SceneInspection {
            frame: self.frame,
            fog: self.extractor.fog.inspect(),
            environment: self.extractor.environment.inspect(device.is_some()),
            temporal: self
                .extractor
                .temporal
                .inspect(recovery.status, device.map_or(0, |device| device.kept.history_bytes())),
            persistent: self.persistent(recovery.status),
            clusters: self.clusters(),
            draws: self.retained.as_ref().map(|recipe| recipe.snapshot.draws.inspection.clone()).unwrap_or_default(),
            features: self.features.inspect(),
            lasting: device.map(|device| device.kept.lasting.inspect()).unwrap_or_default(),
            gpu: GpuInspection {
                adapter: self.adapter.info().clone(),
                live: holds(|gpu| !gpu.is_lost()),
                has_compute: holds(Gpu::has_compute),
                has_timestamps: holds(Gpu::has_timestamps),
                timestamp_queries: device.map_or(0, |device| device.timestamp_queries),
                compiled_ahead: device.map_or(0, |device| device.gpu.compiled_ahead()),
                resources: ResourceCounts { devices: Arc::strong_count(&self.watch) - 1, ..resources },
            },
            recovery,
            graph: self.listing.clone(),
        }
    }

    /// Adds a listener for errors that no call returns, and for device loss. It runs within a call, once for each.
    pub fn on_error(&mut self, listener: impl FnMut(&RenderError) + Send + 'static) {
        self.listeners.push(Box::new(listener));
    }

    /// Starts to record the CPU's time in each phase of the next frames, at most `max_frames` of them. Until then no clock is read for it.
    ///
    /// ```
    /// # use forge_render::*;
    /// # let mut world = World::new();
    /// # world.spawn((Camera::perspective(45.0),));
    /// let mut renderer = Renderer::new(&Adapter::best()?, FrameSettings::new(64, 64))?;
    /// renderer.begin_profile(60);
    /// renderer.draw(&[&world], Owners::default())?;
    /// for sample in renderer.end_profile().samples {
    ///     println!("frame {}: {:?} took {:?}", sample.frame, sample.phase, sample.duration);
    /// }
    /// # Ok::<(), RenderError>(())
    /// ```
    pub fn begin_profile(&mut self, max_frames: usize) {
        self.profiler = Profiler::capturing(max_frames);
    }

    /// Stops that, and returns what was recorded.
    pub fn end_profile(&mut self) -> Profile {
        std::mem::take(&mut self.profiler).finish()
    }

    /// Frees the device and all that is on it. Calling it again does nothing.
    pub fn dispose(&mut self) {
        self.listeners.clear();
        // wgpu would wait for the queue with no deadline.
        self.drain();
        self.features.uninstall_all();
        (self.pipelines, self.surface) = Default::default();
        self.lifecycle.device().into_iter().for_each(|device| device.gpu.release());
        self.lifecycle.dispose((self.clock)());
        (self.extractor.scene, self.retained) = Default::default();
    }
}

impl Drop for Renderer {
    fn drop(&mut self) {
        self.dispose();
    }
}
