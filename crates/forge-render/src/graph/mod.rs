//! The frame as data: typed resources, and passes that declare what they read and write.
//!
//! A pass's bindings and attachments are made from its declaration, so it can touch nothing else. Nothing here is on
//! a device, so another device can draw the same graph again.

mod call;
mod casters;
mod groups;
mod lasting;
mod lighting;
mod link;
mod listing;
mod pass;
mod pool;
mod programs;
mod record;
mod reflect;
mod schedule;

use std::sync::{Arc, Weak};

use glam::Vec4;

use crate::{AntiAliasing, ColorFormat};

pub use call::{Binding, Call, Data, Program};
pub(crate) use call::{Culled, Tile};
pub use lasting::{LastingBuffer, LastingInspection, PingPong};
pub use listing::{GraphListing, PassListing};
pub use pass::Pass;
pub(crate) use pool::Kept;
pub(crate) use record::Recorder;
pub(crate) use reflect::Reflection;

/// The count that WebGPU promises.
const SAMPLES: u32 = 4;

/// An index into [`Graph::resources`], and the stamp of that graph.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct ResourceId(usize, u64);

/// A colour target of one frame's [`Graph`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ColorTexture(pub(crate) ResourceId);

/// A depth buffer of one frame's [`Graph`]. It runs from 1 at the near plane to 0 at the far one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DepthTexture(pub(crate) ResourceId);

/// A buffer of one frame's [`Graph`], which a compute pass writes and later passes read.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Buffer(pub(crate) ResourceId);

/// A transient resource, which the graph allocates only if a scheduled pass uses it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Resource {
    name: &'static str,
    /// Tells apart those of one name.
    occurrence: usize,
    shape: Shape,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Shape {
    Texture {
        format: wgpu::TextureFormat,
        size: [u32; 2],
        samples: u32,
    },
    /// Six faces in f16. One of another signature is another texture, so an aborted bake spoils nothing.
    Cube {
        side: u32,
        signature: u64,
    },
    /// The bits of four f32 in each texel, with a signature as a cube has.
    Baked {
        size: [u32; 2],
        signature: u64,
    },
    DepthLayers {
        side: u32,
        layers: u32,
    },
    Uniform {
        words: u32,
    },
    /// A storage buffer, or the rows of a texture where the device has none.
    List {
        words: u32,
    },
    /// The two halves of [`Culled`].
    Rows {
        words: u32,
    },
    Draws {
        words: u32,
    },
    /// Zeroed at the start of each frame.
    Scratch {
        words: u32,
    },
    /// A texture that compute passes write, which is zeroed in the same way.
    Storage {
        format: wgpu::TextureFormat,
        size: [u32; 2],
    },
    /// One half of a [`LastingBuffer`], which the pool only borrows.
    Lasting {
        words: u32,
        is_writable: bool,
    },
}

/// Whoever is adding passes.
#[derive(Clone, Debug, Default)]
pub(crate) struct Author {
    pub name: &'static str,
    /// That of its programs and data.
    pub token: Weak<()>,
    pub is_feature: bool,
}

/// One frame's passes. They run in the order that their reads and writes need, and one that no output needs is dropped.
///
/// For each resource, the pass that clears it runs first, then its other writers as they were added, then its readers.
#[derive(Clone, Debug)]
pub struct Graph {
    size: [u32; 2],
    format: wgpu::TextureFormat,
    stamp: u64,
    pub(crate) author: Author,
    pub(crate) clear_color: Vec4,
    pub(crate) sky: Option<Call>,
    pub(crate) anti_aliasing: AntiAliasing,
    pub(crate) motion: Option<(ColorTexture, DepthTexture)>,
    /// What the GPU lane leaves for calls that draw the opaque meshes.
    pub(crate) culled: Option<Culled>,
    /// What each lit call binds beside its own.
    lighting: Vec<call::Bound>,
    /// Targets whose passes see the view with no jitter.
    steady: Vec<ResourceId>,
    /// Resources that outlive the frame, and those that an earlier frame left.
    kept: Vec<ResourceId>,
    recalled: Vec<ResourceId>,
    lasting: Vec<(LastingBuffer, PingPong)>,
    resources: Vec<Resource>,
    /// Contents that the CPU gives to resources before any pass runs.
    uploads: Vec<(ResourceId, Arc<Vec<u32>>)>,
    passes: Vec<Pass>,
    exports: Vec<ResourceId>,
}

impl Graph {
    /// `stamp` tells this graph's handles from an earlier one's.
    pub(crate) fn new(size: [u32; 2], format: wgpu::TextureFormat, stamp: u64) -> Self {
        let (resources, uploads, passes, exports, steady, kept, recalled) = Default::default();
        Self {
            size,
            format,
            stamp,
            author: Author::default(),
            clear_color: Vec4::W,
            sky: None,
            anti_aliasing: AntiAliasing::None,
            motion: None,
            culled: None,
            lighting: Vec::new(),
            steady,
            kept,
            recalled,
            lasting: Vec::new(),
            resources,
            uploads,
            passes,
            exports,
        }
    }

    /// A target of the frame's size and colour format.
    pub fn color(&mut self, name: &'static str) -> ColorTexture {
        self.color_as(name, self.format)
    }

    /// A depth buffer of the frame's size.
    pub fn depth(&mut self, name: &'static str) -> DepthTexture {
        DepthTexture(self.texture(name, wgpu::TextureFormat::Depth32Float, 1))
    }

    /// A target and a depth buffer of four samples a pixel. A shader can read the colour only once it is resolved.
    pub fn multisampled(&mut self, color: &'static str, depth: &'static str) -> (ColorTexture, DepthTexture) {
        let depth = self.texture(depth, wgpu::TextureFormat::Depth32Float, SAMPLES);
        (ColorTexture(self.texture(color, self.format, SAMPLES)), DepthTexture(depth))
    }

    /// A target and a depth buffer for the scene, which are multisampled if the camera asks for MSAA.
    pub fn scene(&mut self) -> (ColorTexture, DepthTexture) {
        match self.anti_aliasing {
            AntiAliasing::Msaa => self.multisampled("scene-samples", "depth"),
            _ => (self.color("linear-hdr"), self.depth("depth")),
        }
    }

    /// With TAA, the motion payload and its depth, which hold the meshes' already. See [`Coverage::Exact`](crate::Coverage::Exact).
    pub fn motion(&self) -> Option<(ColorTexture, DepthTexture)> {
        self.motion
    }

    /// Adds a pass of this name that averages a multisampled target into a new one. Any other target is returned as it is.
    pub fn resolve(&mut self, name: &'static str, source: ColorTexture) -> ColorTexture {
        if !self.owns(source.0) || !self.is_multisampled(source) {
            return source;
        }
        let resolved = self.color(name);
        self.push(Pass::new(name).resolves(source, resolved));
        resolved
    }

    /// So many 32-bit words, which are zero when the frame starts. It needs [`Capability::Compute`](crate::Capability::Compute).
    pub fn buffer(&mut self, name: &'static str, words: u32) -> Buffer {
        Buffer(self.declare(name, Shape::Scratch { words }))
    }

    /// A texture that is zero when the frame starts, which compute passes can write and later passes read.
    ///
    /// Its WGSL is `texture_storage_2d<rgba16float, write>`, or `rgba32float`. It needs [`Capability::Compute`](crate::Capability::Compute).
    pub fn storage_texture(&mut self, name: &'static str, size: [u32; 2], format: ColorFormat) -> ColorTexture {
        ColorTexture(self.declare(name, Shape::Storage { format: format.texture_format(), size }))
    }

    /// The camera's, within the format's range.
    pub fn clear_color(&self) -> Vec4 {
        self.clear_color
    }

    /// The call that fills a target with the fogged sky or background environment, if there is one.
    pub fn sky(&self) -> Option<Call> {
        self.sky.clone()
    }

    pub(crate) fn color_as(&mut self, name: &'static str, format: wgpu::TextureFormat) -> ColorTexture {
        ColorTexture(self.texture(name, format, 1))
    }

    pub(crate) fn size(&self) -> [u32; 2] {
        self.size
    }

    pub(crate) fn is_multisampled(&self, target: ColorTexture) -> bool {
        matches!(self.resource(target.0).shape, Shape::Texture { samples: SAMPLES, .. })
    }

    /// Of half the frame's size, rounded up.
    pub(crate) fn half_color(&mut self, name: &'static str) -> ColorTexture {
        ColorTexture(self.declare(
            name,
            Shape::Texture { format: self.format, size: self.size.map(|side| side.div_ceil(2)), samples: 1 },
        ))
    }

    /// It outlives a frame that reads it. Its pass has one call for each face.
    pub(crate) fn cube(&mut self, name: &'static str, side: u32, signature: u64) -> ColorTexture {
        let cube = self.declare(name, Shape::Cube { side, signature });
        self.kept.push(cube);
        ColorTexture(cube)
    }

    /// A target for this frame, and what the last accepted frame left in its own. Where that is gone, it holds zeros.
    pub(crate) fn with_history(
        &mut self,
        name: &'static str,
        format: Option<wgpu::TextureFormat>,
        frame: u32,
    ) -> [ColorTexture; 2] {
        let mut pair = [(); 2].map(|()| self.color_as(name, format.unwrap_or(self.format)));
        pair.rotate_left(frame as usize % 2);
        self.kept.push(pair[0].0);
        self.recalled.push(pair[1].0);
        pair
    }

    pub(crate) fn steadied(&mut self, target: ColorTexture) -> ColorTexture {
        self.steady.push(target.0);
        target
    }

    pub(crate) fn uniform(&mut self, name: &'static str, contents: &impl bytemuck::Pod) -> Buffer {
        let words: &[u32] = bytemuck::cast_slice(std::slice::from_ref(contents));
        let uniform = Buffer(self.declare(name, Shape::Uniform { words: words.len() as u32 }));
        self.upload(uniform, words.to_vec());
        uniform
    }

    /// The pass that fills it must write every word that is later read.
    pub(crate) fn words(&mut self, name: &'static str, words: u32) -> Buffer {
        Buffer(self.declare(name, Shape::List { words }))
    }

    pub(crate) fn cull_lists(&mut self, [rows, draws]: [(&'static str, u32); 2]) -> Culled {
        Culled {
            rows: Buffer(self.declare(rows.0, Shape::Rows { words: rows.1 })),
            draws: Buffer(self.declare(draws.0, Shape::Draws { words: draws.1 })),
        }
    }

    /// Gives a list its first words, in place of a pass that fills it.
    pub(crate) fn upload(&mut self, list: Buffer, words: Vec<u32>) {
        self.uploads.push((list.0, Arc::new(words)));
    }

    pub(crate) fn uploaded(&self, id: ResourceId) -> Option<&[u32]> {
        self.uploads.iter().find(|upload| upload.0 == id).map(|upload| &upload.1[..])
    }

    /// Keeps a resource for readback. A pass that no export depends on is not run.
    pub(crate) fn export(&mut self, id: ResourceId) {
        self.exports.push(id);
    }

    pub(crate) fn has_timed_pass(&self) -> bool {
        self.passes.iter().any(|pass| pass.is_timed)
    }

    pub(crate) fn pass_count(&self) -> usize {
        self.passes.len()
    }

    /// Those that have added a pass, each once.
    pub(crate) fn features(&self) -> Vec<&'static str> {
        let mut features = Vec::from_iter(self.passes.iter().filter_map(|pass| pass.feature));
        features.dedup();
        features
    }

    pub(crate) fn owns(&self, ResourceId(index, stamp): ResourceId) -> bool {
        stamp == self.stamp && index < self.resources.len()
    }

    fn texture(&mut self, name: &'static str, format: wgpu::TextureFormat, samples: u32) -> ResourceId {
        self.declare(name, Shape::Texture { format, size: self.size, samples })
    }

    fn declare(&mut self, name: &'static str, shape: Shape) -> ResourceId {
        let occurrence = self.resources.iter().filter(|resource| resource.name == name).count();
        self.resources.push(Resource { name, occurrence, shape });
        ResourceId(self.resources.len() - 1, self.stamp)
    }

    fn resource(&self, id: ResourceId) -> Resource {
        self.resources[id.0]
    }
}
