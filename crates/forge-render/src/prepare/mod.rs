//! The second stage of a frame: a snapshot becomes GPU resources.

mod albedo_table;
mod geometry;
mod materials;
mod resident;
mod uniforms;

use wgpu::{BufferUsages, ShaderStages};

use crate::FrameSettings;
use crate::extract::Snapshot;
use crate::gpu::{Gpu, Held};
pub(crate) use geometry::Geometry;
pub(crate) use materials::Variant;
#[cfg(test)]
pub(crate) use materials::{SlotUniform, StateUniform};
use resident::Resident;
pub(crate) use uniforms::{LightUniform, ViewUniform};

/// Bind group 0 of every pass, and the scene's meshes.
pub(crate) struct Prepared {
    pub layout: wgpu::BindGroupLayout,
    pub bindings: wgpu::BindGroup,
    pub geometry: Geometry,
    pub resident: Resident,
    /// As in `lighting_variant.wgsl`.
    pub has_full_lighting: bool,
    view: wgpu::Buffer,
    lights: wgpu::Buffer,
}

impl Prepared {
    pub const BINDINGS: [&str; 3] = ["view", "lights", "albedo-table"];

    pub fn new(gpu: &Gpu) -> Self {
        let usage = BufferUsages::UNIFORM | BufferUsages::COPY_DST;
        let view = gpu.buffer("view", size_of::<ViewUniform>() as u64, usage);
        let lights = gpu.buffer("lights", (size_of::<LightUniform>() * LightUniform::SLOTS) as u64, usage);
        let held: [_; Self::BINDINGS.len()] =
            [Held::Buffer(view.clone()), Held::Buffer(lights.clone()), Held::Texture(albedo_table::upload(gpu))];
        let layout = gpu.layout_of(
            ShaderStages::VERTEX_FRAGMENT | if gpu.has_compute() { ShaderStages::COMPUTE } else { ShaderStages::NONE },
            &held,
        );
        let bindings = gpu.bind("frame", &layout, held.iter().zip(0..));
        Self {
            bindings,
            layout,
            geometry: Geometry::new(),
            resident: Resident::default(),
            has_full_lighting: true,
            view,
            lights,
        }
    }

    pub fn update(&mut self, gpu: &Gpu, snapshot: &Snapshot, settings: &FrameSettings) {
        gpu.queue.write_buffer(&self.view, 0, bytemuck::bytes_of(&ViewUniform::new(snapshot, settings)));
        gpu.queue.write_buffer(&self.lights, 0, bytemuck::cast_slice(&LightUniform::all(snapshot)));
        self.geometry.update(gpu, &self.resident, snapshot);
        self.resident.sweep();
        let mut draws = snapshot.opaque.iter().chain(&snapshot.transparent);
        self.has_full_lighting = !snapshot.lights.local.is_empty() || draws.any(|draw| draw.material.may_be_specular());
    }
}
