//! The renderer: one device, and the frame transaction.

mod device_state;
mod timing;

use std::sync::mpsc;

use crate::clusters::CAPACITY;
use crate::extract::{Extractor, FogState};
use crate::gpu::Gpu;
use crate::readback::read_pixels;
use crate::shaders::ShaderLibrary;
use crate::timing::{Captures, Submitted};
use crate::{
    Adapter, AdapterInfo, ClusterInspection, ClusterMembership, ColorDomain, ColorFormat, FrameSettings, GpuInspection,
    GraphListing, PipelineId, Readback, RenderError, SceneInspection, TimingFailure, World,
};
use device_state::DeviceState;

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
    adapter: AdapterInfo,
    settings: FrameSettings,
    shaders: ShaderLibrary,
    extractor: Extractor,
    fog: FogState,
    captures: Captures,
    frame: u64,
    listing: GraphListing,
    listeners: Vec<Listener>,
    late_errors: mpsc::Receiver<RenderError>,
    /// None once disposed.
    device: Option<DeviceState>,
}

impl Renderer {
    /// Opens a device on `adapter`.
    ///
    /// # Errors
    /// `device-request-failed`, and those of [`Renderer::configure`].
    pub fn new(adapter: &Adapter, settings: FrameSettings) -> Result<Self, RenderError> {
        let (sender, late_errors) = mpsc::channel();
        let mut renderer = Self {
            adapter: adapter.info().clone(),
            settings: settings.clone(),
            shaders: ShaderLibrary::default(),
            extractor: Extractor::default(),
            fog: FogState::default(),
            captures: Captures::default(),
            frame: 0,
            listing: GraphListing::default(),
            listeners: Vec::new(),
            late_errors,
            device: Some(DeviceState::new(Gpu::open(adapter, sender)?)),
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
    /// `target-size-invalid`, `format-unsupported`, `hdrp-grid-invalid` or `renderer-disposed`. The old settings stay.
    pub fn configure(&mut self, settings: FrameSettings) -> Result<(), RenderError> {
        let limit =
            self.device.as_ref().ok_or(RenderError::RendererDisposed)?.gpu.device.limits().max_texture_dimension_2d;
        let FrameSettings { width, height, format, .. } = settings;
        if width.min(height) == 0 || width.max(height) > limit {
            return Err(RenderError::TargetSizeInvalid { width, height, limit });
        }
        if format == ColorFormat::F32 && !self.adapter.renders_f32 {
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
    /// Bad fog does not fail a frame: it is drawn with the last known good, and listeners are told.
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

    fn transact(&mut self, worlds: &[&World], owners: Owners, is_captured: bool) -> Result<Submitted, RenderError> {
        let overflowed = self.clusters().and_then(|clusters| clusters.failure).is_some();
        let device = self.device.as_mut().ok_or(RenderError::RendererDisposed)?;
        let snapshot = self.extractor.extract(worlds, owners, &self.fog)?;
        snapshot.lights.check_budgets(self.settings.pipeline == PipelineId::Hdrp)?;
        let mode = self.captures.options().mode;
        let (listing, submitted) = device.draw(&snapshot, &self.settings, &self.shaders, mode, is_captured)?;

        (self.frame, self.listing) = (self.frame + 1, listing);
        let bad_fog = self.fog.accept(snapshot.fog);
        let overflow = self.clusters().and_then(|clusters| clusters.failure).filter(|_| !overflowed);
        for error in bad_fog.into_iter().chain(overflow).chain(self.late_errors.try_iter()) {
            self.listeners.iter_mut().for_each(|listener| listener(&error));
        }
        Ok(submitted)
    }

    /// Waits for the last accepted frame, and returns the light lists that it was shaded with.
    ///
    /// # Errors
    /// `clusters-unavailable` unless the last frame was drawn, and by [`PipelineId::Hdrp`]; or a GPU failure.
    pub fn read_clusters(&self) -> Result<ClusterMembership, RenderError> {
        self.device.as_ref().ok_or(RenderError::RendererDisposed)?.read_clusters()
    }

    fn clusters(&self) -> Option<ClusterInspection> {
        let (binning, _) = self.device.as_ref()?.binning.as_ref()?;
        let demand = binning.boxes.demand();
        let overflow = RenderError::HdrpIndexListOverflow { actual: demand, capacity: CAPACITY };
        Some(ClusterInspection { binner: binning.binner, demand, failure: (demand > CAPACITY).then_some(overflow) })
    }

    /// Waits for the last accepted frame, and returns one of its images.
    ///
    /// # Errors
    /// `readback-unavailable` if no frame reached `domain`, or a GPU failure. It never returns made-up pixels.
    pub fn read_back(&self, domain: ColorDomain) -> Result<Readback, RenderError> {
        let DeviceState { gpu, outputs, .. } = self.device.as_ref().ok_or(RenderError::RendererDisposed)?;
        let output = outputs.iter().find(|output| output.0 == domain);
        let &(_, format, ref texture) = output.ok_or(RenderError::ReadbackUnavailable { domain })?;
        let pixels = gpu.checked(|| read_pixels(gpu, texture, format))?;
        let (width, height) = (texture.width(), texture.height());
        Ok(Readback { domain, format, frame: self.frame, generation: gpu.generation, width, height, pixels })
    }

    /// What the renderer is drawing, and with what.
    pub fn scene(&self) -> SceneInspection {
        let holds = |fact: fn(&Gpu) -> bool| self.device.as_ref().is_some_and(|device| fact(&device.gpu));
        SceneInspection {
            frame: self.frame,
            fog: self.fog.inspect(),
            clusters: self.clusters(),
            gpu: GpuInspection {
                adapter: self.adapter.clone(),
                live: holds(|gpu| !gpu.is_lost()),
                has_compute: holds(Gpu::has_compute),
                has_timestamps: holds(Gpu::has_timestamps),
                timestamp_queries: self.device.as_ref().map_or(0, |device| device.timestamp_queries),
            },
            graph: self.listing.clone(),
        }
    }

    /// Adds a listener for errors that no call returns. It runs at the end of a frame, once for each.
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
        if let Some((_, recorder)) = self.device.as_mut().and_then(|device| device.resources.as_mut()) {
            recorder.forget_programs();
        }
        Ok(())
    }

    #[cfg(test)]
    pub(crate) fn destroy_device(&self) {
        self.device.iter().for_each(|device| device.gpu.device.destroy());
    }

    /// Frees the device and all that is on it. Calling it again does nothing.
    pub fn dispose(&mut self) {
        self.device = None;
        self.extractor = Extractor::default();
        self.listeners.clear();
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Camera;

    #[test]
    fn a_destroyed_device_gives_errors_and_never_its_zeros() {
        let mut world = World::new();
        world.spawn((Camera::perspective(50.0),));
        let mut renderer = Renderer::new(&Adapter::best().unwrap(), FrameSettings::new(8, 8)).unwrap();
        renderer.draw(&[&world], Owners::default()).unwrap();

        renderer.destroy_device();
        assert_eq!(renderer.read_back(ColorDomain::LinearHdr).unwrap_err().code(), "device-lost");
        assert_eq!(renderer.draw(&[&world], Owners::default()).unwrap_err().code(), "device-lost");
        assert!(!renderer.scene().gpu.live);
    }
}
