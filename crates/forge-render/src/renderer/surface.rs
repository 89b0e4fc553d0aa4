//! Shows each accepted frame in a window or a canvas.

use wgpu::CurrentSurfaceTexture::{Occluded, Suboptimal, Success, Timeout};
use wgpu::util::TextureBlitter;

use super::Renderer;
use super::device_state::DeviceState;
use crate::gpu::Gpu;
use crate::readback::Image;
use crate::{Adapter, ColorDomain, RenderError};

#[cfg(not(target_family = "wasm"))]
type Window = std::sync::Arc<dyn wgpu::DisplayAndWindowHandle>;
#[cfg(target_family = "wasm")]
type Window = web_sys::HtmlCanvasElement;

/// What outlasts a device.
#[derive(Default)]
pub(super) struct Surface {
    window: Option<Window>,
    is_released: bool,
}

/// A window's swap chain on one device.
pub(super) struct Presenter {
    surface: wgpu::Surface<'static>,
    configuration: wgpu::SurfaceConfiguration,
    blitter: Blitter,
}

/// Copies a frame into textures of one format.
pub(super) struct Blitter {
    pub format: wgpu::TextureFormat,
    pipeline: TextureBlitter,
}

impl Surface {
    pub fn check(&self) -> Result<(), RenderError> {
        if self.is_released { Err(RenderError::SurfaceReleased) } else { Ok(()) }
    }
}

impl Renderer {
    /// Shows every later frame in `window`, whose size the frame's settings should follow. `examples/window.rs` does so.
    ///
    /// The frame's output must be [`ColorDomain::DisplayEncoded`]. One that cannot be shown is still accepted, and listeners are told.
    ///
    /// # Errors
    /// `surface-unavailable`, or the lack of a live device.
    #[cfg(not(target_family = "wasm"))]
    pub fn attach_window(
        &mut self,
        window: std::sync::Arc<impl wgpu::rwh::HasWindowHandle + wgpu::rwh::HasDisplayHandle + Send + Sync + 'static>,
    ) -> Result<(), RenderError> {
        pollster::block_on(self.attach(window))
    }

    /// Shows every later frame in the canvas that [`Adapter::for_canvas`] was given, and keeps that at the frame's size.
    ///
    /// The frame's output must be [`ColorDomain::DisplayEncoded`].
    ///
    /// # Errors
    /// `surface-unavailable`, or the lack of a live device.
    #[cfg(target_family = "wasm")]
    pub async fn attach_canvas(&mut self) -> Result<(), RenderError> {
        let absent = || RenderError::SurfaceUnavailable { driver_message: "the adapter is not of a canvas".into() };
        self.attach(self.adapter.canvas().cloned().ok_or_else(absent)?).await
    }

    async fn attach(&mut self, window: Window) -> Result<(), RenderError> {
        let (adapter, size) = (self.adapter.clone(), [self.settings.width, self.settings.height]);
        self.on_device(async |device| {
            device.presenter = None;
            device.presenter = Some(device.gpu.checked(|| Presenter::new(&adapter, &device.gpu, &window, size)).await?);
            Ok(())
        })
        .await?;
        self.surface.window = Some(window);
        Ok(())
    }

    /// Lets go of the window's surface, as when an application is suspended. Until it is restored, `draw` refuses.
    pub fn release_surface(&mut self) {
        self.drain();
        self.lifecycle.device_mut().into_iter().for_each(|device| device.presenter = None);
        self.surface.is_released = true;
    }

    /// Undoes [`Renderer::release_surface`]. Calling either twice is the same as calling it once.
    pub fn restore_surface(&mut self) {
        self.surface.is_released = false;
    }

    pub(super) async fn present(&mut self) -> Result<(), RenderError> {
        let Some(window) = self.surface.window.clone() else { return Ok(()) };
        let (adapter, size) = (self.adapter.clone(), [self.settings.width, self.settings.height]);
        let shown = self
            .on_device(async |device| {
                let kept = device
                    .presenter
                    .take()
                    .filter(|kept| [kept.configuration.width, kept.configuration.height] == size);
                // Checked apart, since wgpu panics if asked for an image of a swap chain that it could not make.
                let presenter = match kept {
                    Some(kept) => kept,
                    None => device.gpu.checked(|| Presenter::new(&adapter, &device.gpu, &window, size)).await?,
                };
                let is_current = device.gpu.checked(|| presenter.show(device)).await?;
                device.presenter = is_current.then_some(presenter);
                Ok(())
            })
            .await;
        // Listeners have heard of a loss already.
        shown.or_else(|error| if error.is_loss() { Ok(()) } else { Err(error) })
    }
}

impl Presenter {
    fn new(adapter: &Adapter, gpu: &Gpu, window: &Window, [width, height]: [u32; 2]) -> Result<Self, RenderError> {
        let unavailable = |driver_message: String| RenderError::SurfaceUnavailable { driver_message };
        #[cfg(not(target_family = "wasm"))]
        let target = window.clone();
        #[cfg(target_family = "wasm")]
        let target = wgpu::SurfaceTarget::Canvas(window.clone());
        let surface = adapter.instance.create_surface(target).map_err(|error| unavailable(error.to_string()))?;
        let configuration = surface.get_default_config(&adapter.inner, width, height);
        let mut configuration =
            configuration.ok_or_else(|| unavailable("the adapter cannot draw to that window".into()))?;
        // The engine's own encoding is the one that has been judged.
        let plain = Some(configuration.format.remove_srgb_suffix());
        configuration.format = plain
            .filter(|plain| surface.get_capabilities(&adapter.inner).formats.contains(plain))
            .unwrap_or(configuration.format);
        surface.configure(&gpu.device, &configuration);
        Ok(Self { blitter: Blitter::new(gpu, configuration.format), surface, configuration })
    }

    /// False if the swap chain must be made again.
    fn show(&self, device: &DeviceState) -> Result<bool, RenderError> {
        let encodes_itself = self.configuration.format.has_srgb_suffix();
        let domain = if encodes_itself { ColorDomain::LinearLdr } else { ColorDomain::DisplayEncoded };
        let source = &device.find(Image::Domain(domain)).ok_or(RenderError::ReadbackUnavailable { domain })?.texture;
        let (gpu, target) = match self.surface.get_current_texture() {
            Success(target) | Suboptimal(target) => (&device.gpu, target),
            other => return Ok(matches!(other, Timeout | Occluded)),
        };
        self.blitter.copy(gpu, source, &target.texture)?;
        gpu.queue.present(target);
        Ok(true)
    }
}

impl Blitter {
    pub fn new(gpu: &Gpu, format: wgpu::TextureFormat) -> Self {
        Self { format, pipeline: TextureBlitter::new(&gpu.device, format) }
    }

    pub fn copy(&self, gpu: &Gpu, source: &wgpu::Texture, target: &wgpu::Texture) -> Result<(), RenderError> {
        let mut encoder = gpu.encoder("present");
        let first_level = wgpu::TextureViewDescriptor { mip_level_count: Some(1), ..Default::default() };
        let [from, to] = [source, target].map(|texture| texture.create_view(&first_level));
        self.pipeline.copy(&gpu.device, &mut encoder, &from, &to);
        gpu.submit(encoder.finish()).map(drop)
    }
}
