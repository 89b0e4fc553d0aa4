//! The renderer's methods for reading a frame.

use super::Renderer;
use crate::{ClusterMembership, ColorDomain, Culling, PendingReadback, Readback, RenderError, Tap};

impl Renderer {
    /// Waits for the last accepted frame, and returns one of its images.
    ///
    /// # Errors
    /// `readback-unavailable` if no frame reached `domain`, or a GPU failure. It never returns made-up pixels.
    pub fn read_back(&mut self, domain: ColorDomain) -> Result<Readback, RenderError> {
        let frame = self.frame;
        let image =
            self.on_device(|device| device.gpu.checked(|| device.output(domain)?.read(&device.gpu, frame, domain)))?;
        self.settle().map(|()| image)
    }

    /// As [`Renderer::read_back`], for an image from inside the frame.
    ///
    /// # Errors
    /// `tap-unavailable` if the frame had no such stage, or a GPU failure.
    pub fn read_tap(&mut self, tap: Tap) -> Result<Readback<Tap>, RenderError> {
        let frame = self.frame;
        let image = self.on_device(|device| device.gpu.checked(|| device.tap(tap)?.read(&device.gpu, frame, tap)))?;
        self.settle().map(|()| image)
    }

    /// Waits for the last accepted frame, and returns the GPU's own count of what it culled.
    ///
    /// # Errors
    /// `culling-unavailable` unless the last frame was drawn, and by the GPU lane; or a GPU failure.
    pub fn read_culling(&mut self) -> Result<Culling, RenderError> {
        self.on_device(|device| device.read_culling())
    }

    /// Starts to copy an image of the last accepted frame, without waiting. Later frames do not change the copy.
    ///
    /// # Errors
    /// As for [`Renderer::read_back`].
    pub fn begin_read_back(&mut self, domain: ColorDomain) -> Result<PendingReadback, RenderError> {
        let frame = self.frame;
        self.on_device(|device| device.gpu.checked(|| device.output(domain)?.begin(&device.gpu, frame, domain)))
    }

    /// Waits for a copy, and returns it.
    ///
    /// # Errors
    /// `readback-stale` if it began on another device, or a GPU failure.
    pub fn finish_read_back(&mut self, pending: PendingReadback) -> Result<Readback, RenderError> {
        let image = self.on_device(|device| device.gpu.checked(|| pending.finish(&device.gpu)))?;
        self.settle().map(|()| image)
    }

    /// Waits for the last accepted frame, and returns the light lists that it was shaded with.
    ///
    /// # Errors
    /// `clusters-unavailable` unless the last frame was drawn, and by `forgeax::hdrp`; or a GPU failure.
    pub fn read_clusters(&mut self) -> Result<ClusterMembership, RenderError> {
        self.on_device(|device| device.read_clusters())
    }
}
