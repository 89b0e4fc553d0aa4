//! The frame as data: typed resources, and passes that declare what they read and write.
//!
//! A pass's bindings and attachments are made from its declaration, so it can touch nothing else.

mod listing;
mod programs;
mod record;
mod schedule;

pub use listing::{GraphListing, PassListing};
pub(crate) use record::Recorder;

/// An index into [`Graph::resources`].
type ResourceId = usize;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct ColorTexture(ResourceId);

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct DepthTexture(ResourceId);

/// A transient texture, which the graph allocates only if a scheduled pass uses it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Resource {
    name: &'static str,
    format: wgpu::TextureFormat,
    size: [u32; 2],
}

/// What a pass does with its bindings and attachments.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Work {
    /// Rasterises the scene's opaque meshes with this shader module.
    Meshes(&'static str),
    /// Runs this shader module once for each pixel.
    FullScreen(&'static str),
}

#[derive(Clone, Copy, Debug)]
struct Write {
    resource: ResourceId,
    /// The pass that clears a resource creates it. Any other writer keeps its contents.
    clear: Option<wgpu::Color>,
}

#[derive(Debug)]
pub(crate) struct Pass {
    name: &'static str,
    work: Work,
    /// Bind group 1, in this order.
    reads: Vec<ResourceId>,
    writes: Vec<Write>,
}

#[derive(Debug)]
pub(crate) struct Graph {
    size: [u32; 2],
    resources: Vec<Resource>,
    passes: Vec<Pass>,
    exports: Vec<ResourceId>,
}

impl Graph {
    pub fn new(width: u32, height: u32) -> Self {
        Self { size: [width, height], resources: Vec::new(), passes: Vec::new(), exports: Vec::new() }
    }

    pub fn color(&mut self, name: &'static str, format: wgpu::TextureFormat) -> ColorTexture {
        ColorTexture(self.texture(name, format))
    }

    pub fn depth(&mut self, name: &'static str) -> DepthTexture {
        DepthTexture(self.texture(name, wgpu::TextureFormat::Depth32Float))
    }

    pub fn add(&mut self, pass: Pass) {
        self.passes.push(pass);
    }

    /// Keeps a texture for readback. A pass that no export depends on is not run.
    pub fn export(&mut self, texture: ColorTexture) {
        self.exports.push(texture.0);
    }

    fn texture(&mut self, name: &'static str, format: wgpu::TextureFormat) -> ResourceId {
        self.resources.push(Resource { name, format, size: self.size });
        self.resources.len() - 1
    }
}

impl Pass {
    pub fn new(name: &'static str, work: Work) -> Self {
        Self { name, work, reads: Vec::new(), writes: Vec::new() }
    }

    pub fn reads(mut self, texture: ColorTexture) -> Self {
        self.reads.push(texture.0);
        self
    }

    /// Attaches a colour target, cleared first unless `clear` is none.
    pub fn writes(mut self, texture: ColorTexture, clear: Option<wgpu::Color>) -> Self {
        self.writes.push(Write { resource: texture.0, clear });
        self
    }

    /// Attaches a depth buffer, cleared to the far plane.
    pub fn clears_depth(mut self, texture: DepthTexture) -> Self {
        self.writes.push(Write { resource: texture.0, clear: Some(wgpu::Color::TRANSPARENT) });
        self
    }

    fn resources(&self) -> impl Iterator<Item = ResourceId> {
        self.reads.iter().copied().chain(self.writes.iter().map(|write| write.resource))
    }
}
