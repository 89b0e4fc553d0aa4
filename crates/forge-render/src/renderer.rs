//! The renderer: one device, and the frame transaction.

use std::sync::mpsc;

use crate::extract::{Extractor, FogState, Snapshot};
use crate::gpu::Gpu;
use crate::graph::Recorder;
use crate::prepare::Prepared;
use crate::readback::read_pixels;
use crate::shaders::ShaderLibrary;
use crate::{
    Adapter, AdapterInfo, ColorDomain, ColorFormat, FrameSettings, GpuInspection, GraphListing, Readback, RenderError,
    SceneInspection, World, pipeline,
};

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
    frame: u64,
    listing: GraphListing,
    listeners: Vec<Listener>,
    late_errors: mpsc::Receiver<RenderError>,
    /// None once disposed.
    device: Option<DeviceState>,
}

/// Everything that lives on one device.
struct DeviceState {
    gpu: Gpu,
    /// None until the first frame, and after a failed one, which may have left broken resources.
    resources: Option<(Prepared, Recorder)>,
    /// The last accepted frame's images.
    outputs: Vec<(ColorDomain, ColorFormat, wgpu::Texture)>,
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
            frame: 0,
            listing: GraphListing::default(),
            listeners: Vec::new(),
            late_errors,
            device: Some(DeviceState { gpu: Gpu::open(adapter, sender)?, resources: None, outputs: Vec::new() }),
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
    /// `target-size-invalid`, `format-unsupported` or `renderer-disposed`. The old settings then stay.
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
        let device = self.device.as_mut().ok_or(RenderError::RendererDisposed)?;
        let snapshot = self.extractor.extract(worlds, owners, &self.fog)?;
        self.listing = device.submit(&snapshot, &self.settings, &self.shaders)?;

        self.frame += 1;
        for error in self.fog.accept(snapshot.fog).into_iter().chain(self.late_errors.try_iter()) {
            self.listeners.iter_mut().for_each(|listener| listener(&error));
        }
        Ok(self.frame)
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
        let live = self.device.as_ref().is_some_and(|device| !device.gpu.is_lost());
        SceneInspection {
            frame: self.frame,
            fog: self.fog.inspect(),
            gpu: GpuInspection { adapter: self.adapter.clone(), live },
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

    /// Frees the device and all that is on it. Calling it again does nothing.
    pub fn dispose(&mut self) {
        self.device = None;
        self.extractor = Extractor::default();
        self.listeners.clear();
    }
}

impl DeviceState {
    /// Prepares, records and submits one frame. Nothing is submitted unless all of it is valid.
    fn submit(
        &mut self,
        snapshot: &Snapshot,
        settings: &FrameSettings,
        shaders: &ShaderLibrary,
    ) -> Result<GraphListing, RenderError> {
        let gpu = &self.gpu;
        let (graph, domains) = pipeline::build(snapshot, settings);
        let (prepared, recorder, (commands, listing)) = gpu.checked(|| {
            let (mut prepared, mut recorder) =
                self.resources.take().unwrap_or_else(|| (Prepared::new(gpu), Recorder::default()));
            prepared.update(gpu, snapshot, settings);
            let recorded = recorder.record(gpu, shaders, &prepared, &graph)?;
            Ok((prepared, recorder, recorded))
        })?;
        gpu.checked(|| Ok(gpu.queue.submit([commands])))?;

        let output = |(domain, texture)| Some((domain, settings.format, recorder.texture(&graph, texture)?));
        self.outputs = domains.into_iter().filter_map(output).collect();
        self.resources = Some((prepared, recorder));
        Ok(listing)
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

        renderer.device.as_ref().unwrap().gpu.device.destroy();
        assert_eq!(renderer.read_back(ColorDomain::LinearHdr).unwrap_err().code(), "device-lost");
        assert_eq!(renderer.draw(&[&world], Owners::default()).unwrap_err().code(), "device-lost");
        assert!(!renderer.scene().gpu.live);
    }
}
