//! The textures and buffers behind a graph's resources, kept from frame to frame.

use std::collections::HashMap;

use wgpu::{BufferUsages, TextureUsages};

use super::{Resource, Shape};
use crate::gpu::Gpu;
use crate::prepare::{FLOAT_TEXELS, buffer_binding, texel_binding};

/// Texels in a row of a list that is held in a texture: the most that WebGL2 promises.
const LIST_ROW: u32 = 2048;

pub(super) enum Held {
    Texture(wgpu::TextureView),
    Buffer(wgpu::Buffer),
}

#[derive(Default)]
pub(super) struct Pool(HashMap<Resource, Held>);

impl Pool {
    /// Holds exactly `used`.
    pub fn keep(&mut self, gpu: &Gpu, used: &[Resource]) {
        self.0.retain(|resource, _| used.contains(resource));
        for resource in used {
            self.0.entry(*resource).or_insert_with(|| Held::allocate(gpu, resource));
        }
    }

    pub fn get(&self, resource: Resource) -> Option<&Held> {
        self.0.get(&resource)
    }
}

impl Held {
    fn allocate(gpu: &Gpu, &Resource { name, shape }: &Resource) -> Self {
        let texture = |size, format, usage| {
            Self::Texture(gpu.texture(name, size, format, usage).create_view(&Default::default()))
        };
        let buffer =
            |words: u32, usage| Self::Buffer(gpu.buffer(name, 4 * u64::from(words), usage | BufferUsages::COPY_DST));
        match shape {
            Shape::Texture { format, size } if format.has_depth_aspect() => {
                texture(size, format, TextureUsages::RENDER_ATTACHMENT)
            }
            Shape::Texture { format, size } => texture(
                size,
                format,
                TextureUsages::RENDER_ATTACHMENT | TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_SRC,
            ),
            Shape::Uniform { words } => buffer(words, BufferUsages::UNIFORM),
            Shape::List { words } if gpu.has_compute() => buffer(words, BufferUsages::STORAGE | BufferUsages::COPY_SRC),
            Shape::List { words } => {
                let usage = TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_DST;
                texture([LIST_ROW, words.div_ceil(LIST_ROW)], wgpu::TextureFormat::R32Uint, usage)
            }
        }
    }

    pub fn upload(&self, gpu: &Gpu, words: &[u32]) {
        match self {
            Self::Buffer(buffer) => gpu.queue.write_buffer(buffer, 0, bytemuck::cast_slice(words)),
            Self::Texture(view) => {
                let (texture, mut rows) = (view.texture(), words.to_vec());
                rows.resize((LIST_ROW * texture.height()) as usize, 0);
                let layout =
                    wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(4 * LIST_ROW), rows_per_image: None };
                gpu.queue.write_texture(texture.as_image_copy(), bytemuck::cast_slice(&rows), layout, texture.size());
            }
        }
    }

    pub fn binding(&self, read_only: bool) -> (wgpu::BindingType, wgpu::BindingResource<'_>) {
        match self {
            Self::Texture(view) => {
                let sample_type = view.texture().format().sample_type(None, None);
                let whole_numbers = sample_type.filter(|sample_type| *sample_type == wgpu::TextureSampleType::Uint);
                (texel_binding(whole_numbers.unwrap_or(FLOAT_TEXELS)), wgpu::BindingResource::TextureView(view))
            }
            Self::Buffer(buffer) if buffer.usage().contains(BufferUsages::UNIFORM) => {
                (buffer_binding(wgpu::BufferBindingType::Uniform), buffer.as_entire_binding())
            }
            Self::Buffer(buffer) => {
                (buffer_binding(wgpu::BufferBindingType::Storage { read_only }), buffer.as_entire_binding())
            }
        }
    }

    pub fn view(&self) -> Option<&wgpu::TextureView> {
        if let Self::Texture(view) = self { Some(view) } else { None }
    }

    pub fn buffer(&self) -> Option<&wgpu::Buffer> {
        if let Self::Buffer(buffer) = self { Some(buffer) } else { None }
    }
}
