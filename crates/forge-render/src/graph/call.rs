//! One draw or dispatch, and the opaque things that it is made of.

use std::sync::{Arc, Weak};

use wgpu::{Face, ShaderStages};

use super::reflect::Reflection;
use super::{Buffer, ColorTexture, ResourceId};
use crate::asset::{RadianceImage, Sampling, Storage};
use crate::persistent::Frustum;
use crate::prepare::{MeshSet, Stream};
use crate::{Texture, TextureSlot};

/// A WGSL module that has been checked and reflected. See [`Preparation::program`](crate::Preparation::program).
#[derive(Clone, Debug)]
pub struct Program {
    pub(crate) token: Weak<()>,
    pub(crate) reflection: Arc<Reflection>,
}

/// Words that a call reads as vertices, indices, a uniform or storage. They are uploaded once for as long as this lives.
#[derive(Clone, Debug)]
pub struct Data {
    pub(crate) token: Weak<()>,
    pub(crate) words: Arc<Vec<u32>>,
}

/// What a call can bind or read vertices from: a `&`[`Data`], a [`Buffer`], a [`ColorTexture`] or a `&`[`TextureSlot`].
#[derive(Clone, Debug)]
pub struct Binding {
    pub(super) source: Source,
    pub(super) sampler: Source,
}

#[derive(Clone, Debug)]
pub(super) enum Source {
    Resource(ResourceId),
    Data(Data),
    Texture(Texture, Storage),
    Radiance(Arc<RadianceImage>),
    Sampler(Sampling),
    /// The sampler of shadow maps.
    Comparison,
    /// One of the scene's, by its place in `cull_pass.wgsl`.
    Table(usize),
}

/// The visible rows of each batch, and the arguments of its draw.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Culled {
    pub rows: Buffer,
    pub draws: Buffer,
}

/// The part of a target that a call's clip space fills, in texels.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Tile {
    pub layer: u32,
    pub corner: [u32; 2],
    pub size: [u32; 2],
}

/// One entry of bind group 1.
#[derive(Clone, Debug)]
pub(super) struct Bound {
    pub number: u32,
    pub stages: ShaderStages,
    pub source: Source,
    /// Of [`Data`], which may also be a uniform.
    pub is_storage: bool,
    pub is_written: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Work {
    Meshes(MeshSet),
    /// The meshes that cast shadows within it.
    Casters(Frustum),
    Draw,
    Dispatch(&'static str, [u32; 3]),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Raster {
    pub is_blended: bool,
    pub culled_face: Option<Face>,
    pub is_mirrored: bool,
    pub writes_depth: bool,
    /// Its own fragment stage gives way to one that marks the motion payload as reactive.
    pub is_marking: bool,
}

/// A draw or a dispatch. Whether it reads or writes each buffer comes from its WGSL.
#[derive(Clone, Debug)]
#[must_use = "a call does nothing until it is put in a pass"]
pub struct Call {
    pub(super) module: &'static str,
    pub(super) work: Work,
    pub(super) raster: Raster,
    /// None for the engine's own calls, which are bound by position.
    pub(super) program: Option<Program>,
    pub(super) named: Vec<(String, Binding)>,
    /// What feeds each vertex, and each instance.
    pub(super) inputs: [Option<Source>; 2],
    pub(super) counts: [Option<u32>; 2],
    pub(super) indices: Option<Data>,
    /// Where an indirect call finds its counts: a buffer, and a word of it.
    pub(super) arguments: Option<(Buffer, u32)>,
    pub(super) culled: Option<Culled>,
    pub(super) tile: Option<Tile>,
    /// These two follow from the program, as the pass is added.
    pub(super) bound: Vec<Bound>,
    pub(super) streams: Vec<(Source, Stream)>,
}

impl Call {
    /// Triangles, by the program's vertex and fragment entry points. It is tested against the pass's depth, if it has any.
    pub fn draw(program: &Program) -> Self {
        let raster = Raster { writes_depth: true, ..Raster::default() };
        Self { program: Some(program.clone()), raster, ..Self::new(program.reflection.module, Work::Draw) }
    }

    /// Runs a compute entry point over so many workgroups.
    pub fn dispatch(program: &Program, entry_point: &'static str, workgroups: [u32; 3]) -> Self {
        Self { work: Work::Dispatch(entry_point, workgroups), ..Self::draw(program) }
    }

    /// The worlds' opaque and masked meshes, lit by every light and fogged.
    pub fn opaque_meshes() -> Self {
        Self::meshes("forward_pass", MeshSet::Opaque)
    }

    /// Their blended and additive ones, in sorted order.
    pub fn transparent_meshes() -> Self {
        Self::meshes("forward_pass", MeshSet::Transparent)
    }

    /// Binds the program's variable of this name in `@group(1)`. A texture also binds `NAME_sampler`.
    pub fn bind(mut self, name: &str, binding: impl Into<Binding>) -> Self {
        self.named.push((name.into(), binding.into()));
        self
    }

    /// Feeds the vertex entry point's argument `vertex`: a struct of 32-bit attributes, packed with no gaps.
    pub fn vertices(mut self, source: impl Into<Binding>) -> Self {
        self.inputs[0] = Some(source.into().source);
        self
    }

    /// Feeds its argument `instance` in the same way.
    pub fn instances(mut self, source: impl Into<Binding>) -> Self {
        self.inputs[1] = Some(source.into().source);
        self
    }

    /// Three for each triangle.
    pub fn indices(self, indices: &Data) -> Self {
        Self { indices: Some(indices.clone()), ..self }
    }

    /// How many vertices each instance has, where no input or indices say.
    pub fn vertex_count(mut self, count: u32) -> Self {
        self.counts[0] = Some(count);
        self
    }

    /// Takes its counts from `arguments`, at `first_word`, in place of its own. It needs [`Capability::Indirect`](crate::Capability::Indirect).
    ///
    /// | Call | Words |
    /// |---|---|
    /// | A dispatch | Workgroups along x, y and z |
    /// | A draw | Vertices, instances, the first vertex, and 0 |
    /// | A draw with indices | Indices, instances, the first index, the base vertex, and 0 |
    pub fn indirect(self, arguments: Buffer, first_word: u32) -> Self {
        Self { arguments: Some((arguments, first_word)), ..self }
    }

    /// Lays premultiplied colour over the target, and leaves depth as it is.
    pub fn blended(self) -> Self {
        Self { raster: Raster { is_blended: true, writes_depth: false, ..self.raster }, ..self }
    }

    /// Leaves out triangles that wind clockwise.
    pub fn culling_backs(self) -> Self {
        Self { raster: Raster { culled_face: Some(Face::Back), ..self.raster }, ..self }
    }

    pub(crate) fn meshes(module: &'static str, set: MeshSet) -> Self {
        let is_blended = set == MeshSet::Transparent;
        let raster = Raster { is_blended, writes_depth: !is_blended, ..Raster::default() };
        Self { raster, ..Self::new(module, Work::Meshes(set)) }
    }

    /// `to_clip` holds the matrix from the camera's view space to the map.
    pub(crate) fn casters(frustum: Frustum, to_clip: Buffer) -> Self {
        let raster = Raster { writes_depth: true, ..Raster::default() };
        let mut call = Self { raster, ..Self::new("lighting/caster_pass", Work::Casters(frustum)) }.reading(to_clip);
        call.bound[0].stages = ShaderStages::VERTEX;
        call
    }

    pub(crate) fn within(self, tile: Tile) -> Self {
        Self { tile: Some(tile), ..self }
    }

    pub(crate) fn culled_by(self, culled: Culled) -> Self {
        Self { culled: Some(culled), ..self }
    }

    pub(crate) fn marking(self) -> Self {
        Self { raster: Raster { is_marking: true, is_blended: false, writes_depth: false, ..self.raster }, ..self }
    }

    pub(crate) fn compute_over(module: &'static str, entry_point: &'static str, [x, y]: [u32; 2]) -> Self {
        Self::new(module, Work::Dispatch(entry_point, [x, y, 1]))
    }

    pub(crate) fn reading_tables(self) -> Self {
        (0..crate::prepare::TABLES).fold(self, |call, table| call.positional(Source::Table(table), false))
    }

    /// Takes the next two bindings.
    pub(crate) fn filtering(self, texture: ColorTexture) -> Self {
        let Binding { source, sampler } = texture.into();
        self.positional(source, false).positional(sampler, false)
    }

    pub(crate) fn full_screen(module: &'static str) -> Self {
        Self::new(module, Work::Draw).vertex_count(3)
    }

    pub(crate) fn compute(module: &'static str, entry_point: &'static str, workgroups: u32) -> Self {
        Self::compute_over(module, entry_point, [workgroups, 1])
    }

    /// Takes the next binding, and a texture's sampler the one after.
    pub(crate) fn reading(self, binding: impl Into<Binding>) -> Self {
        let Binding { source, sampler } = binding.into();
        let sampler = matches!(source, Source::Texture(..)).then_some(sampler);
        [source].into_iter().chain(sampler).fold(self, |call, source| call.positional(source, false))
    }

    pub(crate) fn filling(self, list: Buffer) -> Self {
        self.positional(Source::Resource(list.0), true)
    }

    fn positional(mut self, source: Source, is_written: bool) -> Self {
        let stages =
            if matches!(self.work, Work::Dispatch(..)) { ShaderStages::COMPUTE } else { ShaderStages::FRAGMENT };
        self.bound.push(Bound { number: self.bound.len() as u32, stages, source, is_storage: false, is_written });
        self
    }

    fn new(module: &'static str, work: Work) -> Self {
        let (raster, program, named, inputs, counts, indices, bound, streams) = Default::default();
        Self {
            module,
            work,
            raster,
            program,
            named,
            inputs,
            counts,
            indices,
            arguments: None,
            culled: None,
            tile: None,
            bound,
            streams,
        }
    }
}

impl Data {
    /// For the engine's own calls.
    pub(crate) fn of(contents: &impl bytemuck::Pod) -> Self {
        Self { token: Weak::new(), words: Arc::new(bytemuck::pod_collect_to_vec(bytemuck::bytes_of(contents))) }
    }
}

impl Binding {
    fn plain(source: Source) -> Self {
        Self { source, sampler: Source::Sampler(Sampling::CLAMPED) }
    }

    pub(crate) fn radiance(image: &Arc<RadianceImage>) -> Self {
        Self::plain(Source::Radiance(Arc::clone(image)))
    }
}

impl From<&Data> for Binding {
    fn from(data: &Data) -> Self {
        Self::plain(Source::Data(data.clone()))
    }
}

impl From<Buffer> for Binding {
    fn from(buffer: Buffer) -> Self {
        Self::plain(Source::Resource(buffer.0))
    }
}

impl From<ColorTexture> for Binding {
    fn from(texture: ColorTexture) -> Self {
        Self::plain(Source::Resource(texture.0))
    }
}

/// The slot's UV set and transform are left to the shader.
impl From<&TextureSlot> for Binding {
    fn from(slot: &TextureSlot) -> Self {
        Self {
            source: Source::Texture(slot.texture.clone(), slot.storage()),
            sampler: Source::Sampler(slot.sampling()),
        }
    }
}
