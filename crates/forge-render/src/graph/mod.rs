//! The frame as data: typed resources, and passes that declare what they read and write.
//!
//! A pass's bindings and attachments are made from its declaration, so it can touch nothing else.

mod listing;
mod pool;
mod programs;
mod record;
mod schedule;

pub use listing::{GraphListing, PassListing};
pub(crate) use record::Recorder;

/// An index into [`Graph::resources`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct ResourceId(usize);

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct ColorTexture(ResourceId);

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct DepthTexture(ResourceId);

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Uniform(ResourceId);

/// An array of u32: a storage buffer, or the rows of a texture where the device has none.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct WordList(ResourceId);

/// What a shader can bind. OpenGL cannot load from a depth texture.
pub(crate) trait Readable {
    fn id(self) -> ResourceId;
}

macro_rules! readable {
    ($($handle:ty),*) => { $(impl Readable for $handle { fn id(self) -> ResourceId { self.0 } })* };
}
readable!(ColorTexture, Uniform, WordList);

/// A transient resource, which the graph allocates only if a scheduled pass uses it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Resource {
    name: &'static str,
    shape: Shape,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Shape {
    Texture { format: wgpu::TextureFormat, size: [u32; 2] },
    Uniform { words: u32 },
    List { words: u32 },
}

/// What a pass does with its bindings and attachments.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Work {
    /// Rasterises the scene's opaque meshes with this shader module.
    Meshes(&'static str),
    /// Runs this shader module once for each pixel.
    FullScreen(&'static str),
    /// Runs the pass's dispatches of this shader module.
    Compute(&'static str),
}

#[derive(Clone, Copy, Debug)]
struct Write {
    resource: ResourceId,
    /// The pass that clears or fills a resource creates it. Any other writer keeps its contents.
    clear: Option<wgpu::Color>,
}

#[derive(Debug)]
pub(crate) struct Pass {
    name: &'static str,
    work: Work,
    /// Bound in this order. A compute pass's writes follow them.
    reads: Vec<ResourceId>,
    writes: Vec<Write>,
    /// Entry points, each with its number of workgroups.
    dispatches: Vec<(&'static str, u32)>,
    is_timed: bool,
}

#[derive(Debug)]
pub(crate) struct Graph {
    size: [u32; 2],
    resources: Vec<Resource>,
    /// Contents that the CPU gives to resources before any pass runs.
    uploads: Vec<(ResourceId, Vec<u32>)>,
    passes: Vec<Pass>,
    exports: Vec<ResourceId>,
}

impl Graph {
    pub fn new(width: u32, height: u32) -> Self {
        let size = [width, height];
        Self { size, resources: Vec::new(), uploads: Vec::new(), passes: Vec::new(), exports: Vec::new() }
    }

    pub fn color(&mut self, name: &'static str, format: wgpu::TextureFormat) -> ColorTexture {
        ColorTexture(self.declare(name, Shape::Texture { format, size: self.size }))
    }

    pub fn depth(&mut self, name: &'static str) -> DepthTexture {
        DepthTexture(self.declare(name, Shape::Texture { format: wgpu::TextureFormat::Depth32Float, size: self.size }))
    }

    pub fn uniform(&mut self, name: &'static str, contents: &impl bytemuck::Pod) -> Uniform {
        let words: &[u32] = bytemuck::cast_slice(std::slice::from_ref(contents));
        let id = self.declare(name, Shape::Uniform { words: words.len() as u32 });
        self.uploads.push((id, words.to_vec()));
        Uniform(id)
    }

    pub fn words(&mut self, name: &'static str, words: u32) -> WordList {
        WordList(self.declare(name, Shape::List { words }))
    }

    /// Gives a list its first words, in place of a pass that fills it.
    pub fn upload(&mut self, list: WordList, words: Vec<u32>) {
        self.uploads.push((list.0, words));
    }

    pub fn uploaded(&self, resource: impl Readable) -> Option<&[u32]> {
        self.upload_of(resource.id())
    }

    pub fn add(&mut self, pass: Pass) {
        self.passes.push(pass);
    }

    /// Keeps a resource for readback. A pass that no export depends on is not run.
    pub fn export(&mut self, resource: impl Readable) {
        self.exports.push(resource.id());
    }

    pub fn has_timed_pass(&self) -> bool {
        self.passes.iter().any(|pass| pass.is_timed)
    }

    fn declare(&mut self, name: &'static str, shape: Shape) -> ResourceId {
        self.resources.push(Resource { name, shape });
        ResourceId(self.resources.len() - 1)
    }

    fn resource(&self, id: ResourceId) -> Resource {
        self.resources[id.0]
    }

    fn upload_of(&self, id: ResourceId) -> Option<&[u32]> {
        self.uploads.iter().find(|upload| upload.0 == id).map(|upload| &upload.1[..])
    }
}

impl Pass {
    pub fn new(name: &'static str, work: Work) -> Self {
        Self { name, work, reads: Vec::new(), writes: Vec::new(), dispatches: Vec::new(), is_timed: false }
    }

    pub fn reads(mut self, resource: impl Readable) -> Self {
        self.reads.push(resource.id());
        self
    }

    /// Attaches a colour target, cleared first unless `clear` is none.
    pub fn writes(self, texture: ColorTexture, clear: Option<wgpu::Color>) -> Self {
        self.writing(texture.0, clear)
    }

    /// Attaches a depth buffer, cleared to the far plane.
    pub fn clears_depth(self, texture: DepthTexture) -> Self {
        self.writing(texture.0, Some(wgpu::Color::TRANSPARENT))
    }

    /// Binds a list to a compute pass, which must write every word that is later read.
    pub fn fills(self, list: WordList) -> Self {
        self.writing(list.0, Some(wgpu::Color::TRANSPARENT))
    }

    pub fn dispatches(mut self, entry_point: &'static str, workgroups: u32) -> Self {
        self.dispatches.push((entry_point, workgroups));
        self
    }

    /// Marks the compute pass that a timing capture brackets.
    pub fn timed(self) -> Self {
        Self { is_timed: true, ..self }
    }

    fn writing(mut self, resource: ResourceId, clear: Option<wgpu::Color>) -> Self {
        self.writes.push(Write { resource, clear });
        self
    }

    /// Bind group 1.
    fn bound(&self) -> impl Iterator<Item = ResourceId> {
        self.resources().take(if matches!(self.work, Work::Compute(_)) { usize::MAX } else { self.reads.len() })
    }

    fn resources(&self) -> impl Iterator<Item = ResourceId> {
        self.reads.iter().copied().chain(self.writes.iter().map(|write| write.resource))
    }
}
