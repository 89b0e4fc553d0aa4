//! The renderer's methods for reading a frame.

use super::Renderer;
use crate::{ClusterMembership, ColorDomain, Culling, PendingReadback, Readback, RenderError, Tap};

impl Renderer {
    /// Waits for the last accepted frame, and returns one of its images.
    ///
    /// # Errors
    /// `readback-unavailable` if no frame reached `domain`, or a GPU failure. It never returns made-up pixels.
    #[cfg(not(target_family = "wasm"))]
    pub fn read_back(&mut self, domain: ColorDomain) -> Result<Readback, RenderError> {
        pollster::block_on(self.read_back_async(domain))
    }

    /// [`Renderer::read_back`], as a future.
    pub async fn read_back_async(&mut self, domain: ColorDomain) -> Result<Readback, RenderError> {
        let frame = self.frame;
        let image =
            self.on_device(async |device| device.output(domain).await?.read(&device.gpu, frame, domain).await).await?;
        self.settle().await.map(|()| image)
    }

    /// As [`Renderer::read_back`], for an image from inside the frame.
    ///
    /// # Errors
    /// `tap-unavailable` if the frame had no such stage, or a GPU failure.
    #[cfg(not(target_family = "wasm"))]
    pub fn read_tap(&mut self, tap: Tap) -> Result<Readback<Tap>, RenderError> {
        pollster::block_on(self.read_tap_async(tap))
    }

    /// [`Renderer::read_tap`], as a future.
    pub async fn read_tap_async(&mut self, tap: Tap) -> Result<Readback<Tap>, RenderError> {
        let frame = self.frame;
        let image = self.on_device(async |device| device.tap(tap).await?.read(&device.gpu, frame, tap).await).await?;
        self.settle().await.map(|()| image)
    }

    /// Waits for the last accepted frame, and returns the GPU's own count of what it culled.
    ///
    /// # Errors
    /// `culling-unavailable` unless the last frame was drawn, and by the GPU lane; or a GPU failure.
    #[cfg(not(target_family = "wasm"))]
    pub fn read_culling(&mut self) -> Result<Culling, RenderError> {
        pollster::block_on(self.read_culling_async())
    }

    /// [`Renderer::read_culling`], as a future.
    pub async fn read_culling_async(&mut self) -> Result<Culling, RenderError> {
        self.on_device(async |device| device.read_culling().await).await
    }

    /// Starts to copy an image of the last accepted frame, without waiting. Later frames do not change the copy.
    ///
    /// # Errors
    /// As for [`Renderer::read_back`].
    #[cfg(not(target_family = "wasm"))]
    pub fn begin_read_back(&mut self, domain: ColorDomain) -> Result<PendingReadback, RenderError> {
        pollster::block_on(self.begin_read_back_async(domain))
    }

    /// [`Renderer::begin_read_back`], as a future.
    pub async fn begin_read_back_async(&mut self, domain: ColorDomain) -> Result<PendingReadback, RenderError> {
        let frame = self.frame;
        self.on_device(async |device| device.output(domain).await?.begin(&device.gpu, frame, domain).await).await
    }

    /// Waits for a copy, and returns it.
    ///
    /// # Errors
    /// `readback-stale` if it began on another device, or a GPU failure.
    #[cfg(not(target_family = "wasm"))]
    pub fn finish_read_back(&mut self, pending: PendingReadback) -> Result<Readback, RenderError> {
        pollster::block_on(self.finish_read_back_async(pending))
    }

    /// [`Renderer::finish_read_back`], as a future.
    pub async fn finish_read_back_async(&mut self, pending: PendingReadback) -> Result<Readback, RenderError> {
        let image = self.on_device(async |device| pending.finish(&device.gpu).await).await?;
        self.settle().await.map(|()| image)
    }

    /// Waits for the last accepted frame, and returns the light lists that it was shaded with.
    ///
    /// # Errors
    /// `clusters-unavailable` unless the last frame was drawn, and by `forgeax::hdrp`; or a GPU failure.
    #[cfg(not(target_family = "wasm"))]
    pub fn read_clusters(&mut self) -> Result<ClusterMembership, RenderError> {
        pollster::block_on(self.read_clusters_async())
    }

    /// [`Renderer::read_clusters`], as a future.
    pub async fn read_clusters_async(&mut self) -> Result<ClusterMembership, RenderError> {
        self.on_device(async |device| device.read_clusters().await).await
    }
}
