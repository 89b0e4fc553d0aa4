//! The second stage of a frame: a snapshot becomes GPU resources.

mod albedo_table;
mod geometry;
mod uniforms;

use wgpu::{BindingResource, BufferUsages};

use crate::FrameSettings;
use crate::extract::Snapshot;
use crate::gpu::Gpu;
pub(crate) use geometry::Geometry;
pub(crate) use uniforms::{LightUniform, ViewUniform};

/// Bind group 0 of every pass, and the scene's meshes.
pub(crate) struct Prepared {
    pub layout: wgpu::BindGroupLayout,
    pub bindings: wgpu::BindGroup,
    pub geometry: Geometry,
    view: wgpu::Buffer,
    lights: wgpu::Buffer,
}

impl Prepared {
    pub const BINDINGS: [&str; 3] = ["view", "lights", "albedo-table"];

    pub fn new(gpu: &Gpu) -> Self {
        let usage = BufferUsages::UNIFORM | BufferUsages::COPY_DST;
        let view = gpu.buffer("view", size_of::<ViewUniform>() as u64, usage);
        let lights = gpu.buffer("lights", (size_of::<LightUniform>() * LightUniform::SLOTS) as u64, usage);
        let table = albedo_table::upload(gpu);

        let uniform = buffer_binding(wgpu::BufferBindingType::Uniform);
        let layout = gpu.layout(wgpu::ShaderStages::VERTEX_FRAGMENT, &[uniform, uniform, texel_binding(FLOAT_TEXELS)]);
        let resources: [_; Self::BINDINGS.len()] =
            [view.as_entire_binding(), lights.as_entire_binding(), BindingResource::TextureView(&table)];
        Self { bindings: gpu.bind("frame", &layout, resources), layout, geometry: Geometry::default(), view, lights }
    }

    pub fn update(&mut self, gpu: &Gpu, snapshot: &Snapshot, settings: &FrameSettings) {
        gpu.queue.write_buffer(&self.view, 0, bytemuck::bytes_of(&ViewUniform::new(snapshot, settings)));
        gpu.queue.write_buffer(&self.lights, 0, bytemuck::cast_slice(&LightUniform::all(snapshot)));
        self.geometry.update(gpu, &snapshot.draws);
    }
}

pub(crate) const FLOAT_TEXELS: wgpu::TextureSampleType = wgpu::TextureSampleType::Float { filterable: false };

pub(crate) fn buffer_binding(ty: wgpu::BufferBindingType) -> wgpu::BindingType {
    wgpu::BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None }
}

/// A 2D texture that shaders read with `textureLoad`.
pub(crate) fn texel_binding(sample_type: wgpu::TextureSampleType) -> wgpu::BindingType {
    wgpu::BindingType::Texture { sample_type, view_dimension: wgpu::TextureViewDimension::D2, multisampled: false }
}
