//! The textures and buffers behind a graph's resources, kept from frame to frame.

use std::collections::HashMap;

use wgpu::{BufferUsages, TextureFormat, TextureUsages, TextureViewDimension};

use super::lasting::LastingStore;
use super::{Resource, Shape};
use crate::gpu::Gpu;
use crate::gpu::Held;

/// Texels in a row of a list that is held in a texture: the most that WebGL2 promises.
const LIST_ROW: u32 = 2048;

#[derive(Default)]
pub(super) struct Pool(HashMap<Resource, Held>);

/// What the last accepted frame left for the next. Unlike the pool, it outlasts a frame that fails.
#[derive(Default)]
pub(crate) struct Kept {
    pub(super) textures: HashMap<Resource, Held>,
    pub lasting: LastingStore,
}

impl Kept {
    pub fn forget_cubes(&mut self) {
        self.textures.retain(|resource, _| !matches!(resource.shape, Shape::Cube { .. }));
    }

    pub fn forget_baked(&mut self) {
        self.textures.retain(|resource, _| !matches!(resource.shape, Shape::Baked { .. }));
    }

    /// Each has a twin that the next frame writes.
    pub fn history_bytes(&self) -> u64 {
        let bytes = |resource: &Resource| match resource.shape {
            Shape::Texture { format, size: [width, height], .. } => {
                2 * u64::from(width) * u64::from(height) * u64::from(format.block_copy_size(None).unwrap_or(0))
            }
            _ => 0,
        };
        self.textures.keys().map(bytes).sum()
    }
}

impl Pool {
    /// Holds exactly `used`.
    pub fn keep(&mut self, gpu: &Gpu, used: &[Resource], Kept { textures: kept, .. }: &Kept) {
        self.0.retain(|resource, _| used.contains(resource));
        for resource in used {
            self.0
                .entry(*resource)
                .or_insert_with(|| kept.get(resource).cloned().unwrap_or_else(|| allocate(gpu, resource)));
        }
    }

    pub fn lend(&mut self, resource: Resource, buffer: &wgpu::Buffer) {
        self.0.insert(resource, Held::Buffer(buffer.clone()));
    }

    /// Drops what only features use.
    pub fn forget_scratch(&mut self) {
        self.0.retain(|resource, _| {
            !matches!(resource.shape, Shape::Scratch { .. } | Shape::Storage { .. } | Shape::Lasting { .. })
        });
    }

    /// Each frame draws its own. It returns whether there were any.
    pub fn forget_shadow_maps(&mut self) -> bool {
        self.0.extract_if(|resource, _| matches!(resource.shape, Shape::DepthLayers { .. })).count() > 0
    }

    pub fn get(&self, resource: Resource) -> Option<&Held> {
        self.0.get(&resource)
    }
}

fn allocate(gpu: &Gpu, &Resource { name, shape, .. }: &Resource) -> Held {
    let texture = |size, format, samples, usage| {
        let descriptor =
            wgpu::TextureDescriptor { sample_count: samples, ..Gpu::describe_texture(name, size, format, usage) };
        Held::Texture(gpu.device.create_texture(&descriptor).create_view(&Default::default()))
    };
    let drawn_and_read = TextureUsages::RENDER_ATTACHMENT | TextureUsages::TEXTURE_BINDING;
    let layered = |side, layers, format, dimension| {
        let mut descriptor = Gpu::describe_texture(name, [side; 2], format, drawn_and_read);
        descriptor.size.depth_or_array_layers = layers;
        descriptor.texture_binding_view_dimension = Some(dimension);
        let view = wgpu::TextureViewDescriptor {
            dimension: Some(dimension),
            usage: Some(TextureUsages::TEXTURE_BINDING),
            ..Default::default()
        };
        Held::Texture(gpu.device.create_texture(&descriptor).create_view(&view))
    };
    let buffer =
        |words: u32, usage| Held::Buffer(gpu.buffer(name, 4 * u64::from(words), usage | BufferUsages::COPY_DST));
    match shape {
        Shape::Texture { format, size, samples } if format.has_depth_aspect() || samples > 1 => {
            texture(size, format, samples, TextureUsages::RENDER_ATTACHMENT)
        }
        Shape::Texture { format, size, .. } => texture(
            size,
            format,
            1,
            TextureUsages::RENDER_ATTACHMENT | TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_SRC,
        ),
        Shape::Cube { side, .. } => layered(side, 6, TextureFormat::Rgba16Float, TextureViewDimension::Cube),
        Shape::DepthLayers { side, layers } => {
            layered(side, layers, TextureFormat::Depth32Float, TextureViewDimension::D2Array)
        }
        Shape::Baked { size, .. } => texture(size, TextureFormat::Rgba32Uint, 1, drawn_and_read),
        Shape::Uniform { words } => buffer(words, BufferUsages::UNIFORM),
        Shape::Scratch { words } if gpu.has_indirect_calls() => {
            buffer(words, BufferUsages::STORAGE | BufferUsages::VERTEX | BufferUsages::INDIRECT)
        }
        Shape::Scratch { words } => buffer(words, BufferUsages::STORAGE | BufferUsages::VERTEX),
        Shape::Storage { format, size } => {
            texture(size, format, 1, drawn_and_read | TextureUsages::STORAGE_BINDING | TextureUsages::COPY_SRC)
        }
        Shape::Lasting { .. } => unreachable!("the pool is lent these"),
        Shape::Rows { words } => buffer(words, BufferUsages::STORAGE | BufferUsages::VERTEX),
        Shape::Draws { words } => {
            buffer(words, BufferUsages::STORAGE | BufferUsages::INDIRECT | BufferUsages::COPY_SRC)
        }
        Shape::List { words } if gpu.has_compute() => buffer(words, BufferUsages::STORAGE | BufferUsages::COPY_SRC),
        Shape::List { words } => {
            let usage = TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_DST;
            texture([LIST_ROW, words.div_ceil(LIST_ROW)], TextureFormat::R32Uint, 1, usage)
        }
    }
}

/// One layer, to draw into.
pub(super) fn layer_view(texture: &wgpu::Texture, layer: u32) -> wgpu::TextureView {
    texture.create_view(&wgpu::TextureViewDescriptor {
        dimension: Some(TextureViewDimension::D2),
        base_array_layer: layer,
        array_layer_count: Some(1),
        ..Default::default()
    })
}

pub(super) fn upload(gpu: &Gpu, held: &Held, words: &[u32]) {
    held.buffer().inspect(|buffer| gpu.queue.write_buffer(buffer, 0, bytemuck::cast_slice(words)));
    if let Some(texture) = held.view().map(wgpu::TextureView::texture) {
        let mut rows = words.to_vec();
        rows.resize((LIST_ROW * texture.height()) as usize, 0);
        gpu.write_texels(texture, bytemuck::cast_slice(&rows));
    }
}
