//! Something on a device that a shader can bind.

use wgpu::{BindingResource, BindingType, BufferBindingType, TextureSampleType, TextureViewDimension};

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Held {
    /// One of depth is an array, and any other of six layers a cube.
    Texture(wgpu::TextureView),
    Buffer(wgpu::Buffer),
    Sampler(wgpu::Sampler),
    /// A sampler that compares depths.
    Comparison(wgpu::Sampler),
}

impl Held {
    pub fn binding_type(&self, is_written: bool) -> BindingType {
        let buffer = |ty| BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None };
        match self {
            Self::Texture(view) if is_written => BindingType::StorageTexture {
                access: wgpu::StorageTextureAccess::WriteOnly,
                format: view.texture().format(),
                view_dimension: TextureViewDimension::D2,
            },
            Self::Texture(view) => {
                let texture = view.texture();
                let view_dimension = match texture.depth_or_array_layers() {
                    _ if texture.format().has_depth_aspect() => TextureViewDimension::D2Array,
                    6 => TextureViewDimension::Cube,
                    _ => TextureViewDimension::D2,
                };
                BindingType::Texture {
                    sample_type: texture.format().sample_type(None, None).unwrap_or(TextureSampleType::Depth),
                    view_dimension,
                    multisampled: false,
                }
            }
            Self::Buffer(held) if held.usage().contains(wgpu::BufferUsages::UNIFORM) => {
                buffer(BufferBindingType::Uniform)
            }
            Self::Buffer(_) => buffer(BufferBindingType::Storage { read_only: !is_written }),
            Self::Sampler(_) => BindingType::Sampler(wgpu::SamplerBindingType::Filtering),
            Self::Comparison(_) => BindingType::Sampler(wgpu::SamplerBindingType::Comparison),
        }
    }

    pub fn resource(&self) -> BindingResource<'_> {
        match self {
            Self::Texture(view) => BindingResource::TextureView(view),
            Self::Buffer(buffer) => buffer.as_entire_binding(),
            Self::Sampler(sampler) | Self::Comparison(sampler) => BindingResource::Sampler(sampler),
        }
    }

    pub fn view(&self) -> Option<&wgpu::TextureView> {
        if let Self::Texture(view) = self { Some(view) } else { None }
    }

    pub fn buffer(&self) -> Option<&wgpu::Buffer> {
        if let Self::Buffer(buffer) = self { Some(buffer) } else { None }
    }
}
