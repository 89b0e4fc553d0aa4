//! The renderer's methods for an application that has its own device.

use super::Renderer;
use super::surface::Blitter;
use crate::{Adapter, ColorDomain, RenderError};

impl Renderer {
    /// Copies the last accepted frame into a texture of the renderer's device: see [`Adapter::of_host`].
    ///
    /// It writes the frame's [`output`](crate::FrameSettings::output). A texture of an sRGB format encodes for itself,
    /// and is given linear light. The copy is on the queue when this returns, so the host's later passes see it.
    ///
    /// # Errors
    /// `readback-unavailable` if no frame has been accepted, `target-texture-invalid`, or a GPU failure.
    #[cfg(not(target_family = "wasm"))]
    pub fn copy_frame_to(&mut self, target: &wgpu::Texture) -> Result<(), RenderError> {
        pollster::block_on(self.copy_frame_to_async(target))
    }

    /// [`Renderer::copy_frame_to`], as a future. It submits before it first waits, so a canvas's texture will do.
    pub async fn copy_frame_to_async(&mut self, target: &wgpu::Texture) -> Result<(), RenderError> {
        let output = self.retained.as_ref().map_or(self.settings.output, |recipe| recipe.settings.output);
        let domain = if target.format().has_srgb_suffix() { output.min(ColorDomain::LinearLdr) } else { output };
        self.on_device(async |device| {
            let source = device.output(domain).await?.texture.clone();
            if let Some(flaw) = flaw_as_target(target, source.size()) {
                return Err(RenderError::TargetTextureInvalid { flaw });
            }
            let (gpu, kept) = (&device.gpu, device.blitter.take().filter(|kept| kept.format == target.format()));
            let copy = gpu.checked(|| {
                let blitter = kept.unwrap_or_else(|| Blitter::new(gpu, target.format()));
                blitter.copy(gpu, &source, target).map(|()| blitter)
            });
            device.blitter = Some(copy.await?);
            Ok(())
        })
        .await
    }

    /// As [`Renderer::recover`], on another adapter: the host's new device, once it has replaced its old one.
    ///
    /// A device that is still live is given up first, and that counts as a loss.
    ///
    /// # Errors
    /// `too-many-losses`, `restore-timeout` or `restore-failed`, each of which is final.
    #[cfg(not(target_family = "wasm"))]
    pub fn recover_on(&mut self, adapter: &Adapter) -> Result<u64, RenderError> {
        pollster::block_on(self.recover_on_async(adapter))
    }

    /// [`Renderer::recover_on`], as a future.
    pub async fn recover_on_async(&mut self, adapter: &Adapter) -> Result<u64, RenderError> {
        drop(self.settle().await);
        if let Ok(generation) = self.lifecycle.device().map(|device| device.gpu.generation) {
            self.lose_device(&RenderError::DeviceLost { generation });
        }
        self.replace_device(adapter.clone(), |_| ()).await
    }
}

fn flaw_as_target(target: &wgpu::Texture, frame: wgpu::Extent3d) -> Option<String> {
    let size = target.size();
    if [size.width, size.height] != [frame.width, frame.height] {
        return Some(format!("is {}×{}, when the frame is {}×{}", size.width, size.height, frame.width, frame.height));
    }
    let flaws = [
        (!target.usage().contains(wgpu::TextureUsages::RENDER_ATTACHMENT), "is not a render attachment"),
        (size.depth_or_array_layers > 1, "has several layers"),
        (target.sample_count() > 1, "is multisampled"),
    ];
    flaws.into_iter().find(|&(has_it, _)| has_it).map(|(_, flaw)| flaw.into())
}
