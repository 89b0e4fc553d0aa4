//! Shows each accepted frame in a window.

use std::sync::Arc;

use wgpu::CurrentSurfaceTexture::{Occluded, Suboptimal, Success, Timeout};
use wgpu::rwh::{HasDisplayHandle, HasWindowHandle};
use wgpu::util::TextureBlitter;

use super::Renderer;
use super::device_state::DeviceState;
use crate::gpu::Gpu;
use crate::{Adapter, ColorDomain, RenderError};

type Window = Arc<dyn wgpu::DisplayAndWindowHandle>;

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
    blitter: TextureBlitter,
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
    pub fn attach_window(
        &mut self,
        window: Arc<impl HasWindowHandle + HasDisplayHandle + Send + Sync + 'static>,
    ) -> Result<(), RenderError> {
        let (adapter, size, window) =
            (self.adapter.clone(), [self.settings.width, self.settings.height], window as Window);
        self.on_device(|device| {
            device.presenter = None;
            device.presenter = Some(device.gpu.checked(|| Presenter::new(&adapter, &device.gpu, &window, size))?);
            Ok(())
        })?;
        self.surface.window = Some(window);
        Ok(())
    }

    /// Lets go of the window's surface, as when an application is suspended. Until it is restored, `draw` refuses.
    pub fn release_surface(&mut self) {
        drop(self.settle());
        self.lifecycle.device_mut().into_iter().for_each(|device| device.presenter = None);
        self.surface.is_released = true;
    }

    /// Undoes [`Renderer::release_surface`]. Calling either twice is the same as calling it once.
    pub fn restore_surface(&mut self) {
        self.surface.is_released = false;
    }

    pub(super) fn present(&mut self) -> Result<(), RenderError> {
        let Some(window) = self.surface.window.clone() else { return Ok(()) };
        let (adapter, size) = (self.adapter.clone(), [self.settings.width, self.settings.height]);
        let shown = self.on_device(|device| {
            let kept =
                device.presenter.take().filter(|kept| [kept.configuration.width, kept.configuration.height] == size);
            let show = || {
                // Checked apart, since wgpu panics if asked for an image of a swap chain that it could not make.
                let make = || device.gpu.checked(|| Presenter::new(&adapter, &device.gpu, &window, size));
                let presenter = kept.map_or_else(make, Ok)?;
                presenter.show(device).map(|is_current| is_current.then_some(presenter))
            };
            device.gpu.checked(show).map(|presenter| device.presenter = presenter)
        });
        // Listeners have heard of a loss already.
        shown.or_else(|error| if error.is_loss() { Ok(()) } else { Err(error) })
    }
}

impl Presenter {
    fn new(adapter: &Adapter, gpu: &Gpu, window: &Window, [width, height]: [u32; 2]) -> Result<Self, RenderError> {
        let unavailable = |driver_message: String| RenderError::SurfaceUnavailable { driver_message };
        let surface =
            adapter.instance.create_surface(Arc::clone(window)).map_err(|error| unavailable(error.to_string()))?;
        let configuration = surface.get_default_config(&adapter.inner, width, height);
        let mut configuration =
            configuration.ok_or_else(|| unavailable("the adapter cannot draw to that window".into()))?;
        // The engine's own encoding is the one that has been judged.
        let plain = Some(configuration.format.remove_srgb_suffix());
        configuration.format = plain
            .filter(|plain| surface.get_capabilities(&adapter.inner).formats.contains(plain))
            .unwrap_or(configuration.format);
        surface.configure(&gpu.device, &configuration);
        Ok(Self { blitter: TextureBlitter::new(&gpu.device, configuration.format), surface, configuration })
    }

    /// False if the swap chain must be made again.
    fn show(&self, device: &DeviceState) -> Result<bool, RenderError> {
        let encodes_itself = self.configuration.format.has_srgb_suffix();
        let source =
            &device.output(if encodes_itself { ColorDomain::LinearLdr } else { ColorDomain::DisplayEncoded })?.texture;
        let (gpu, target) = match self.surface.get_current_texture() {
            Success(target) | Suboptimal(target) => (&device.gpu, target),
            other => return Ok(matches!(other, Timeout | Occluded)),
        };
        let mut encoder = gpu.device.create_command_encoder(&wgpu::CommandEncoderDescriptor { label: Some("present") });
        let [from, to] = [source, &target.texture].map(|texture| texture.create_view(&Default::default()));
        self.blitter.copy(&gpu.device, &mut encoder, &from, &to);
        gpu.submit(encoder.finish())?;
        gpu.queue.present(target);
        Ok(true)
    }
}
