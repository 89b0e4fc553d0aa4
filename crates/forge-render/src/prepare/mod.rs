//! The second stage of a frame: a snapshot becomes GPU resources.

mod albedo_table;
mod attributes;
mod geometry;
mod layers;
mod lighting;
mod materials;
mod mipmaps;
mod resident;
mod stream;
mod tables;
mod uniforms;

use std::cell::Cell;

use glam::DVec2;
use wgpu::{BufferUsages, ShaderStages};

use crate::extract::Snapshot;
use crate::gpu::{Gpu, Held};
use crate::persistent::Frustum;
use crate::{FrameSettings, GpuSceneState, PersistentInspection};
#[cfg(test)]
pub(crate) use attributes::MeshUniform;
pub(crate) use attributes::MeshVariant;
pub(crate) use geometry::{Batch, Geometry, MeshSet};
#[cfg(test)]
pub(crate) use layers::LayersUniform;
pub(crate) use lighting::LightingVariant;
pub(crate) use materials::Variant;
#[cfg(test)]
pub(crate) use materials::{SlotUniform, StateUniform};
use resident::Resident;
pub(crate) use stream::Stream;
use tables::DeviceTables;
pub(crate) use tables::TABLES;
pub(crate) use uniforms::{LightUniform, ViewUniform};

/// Bind group 0 of every pass, and the scene's meshes.
pub(crate) struct Prepared {
    pub layout: wgpu::BindGroupLayout,
    pub geometry: Geometry,
    pub tables: DeviceTables,
    pub resident: Resident,
    pub lighting: LightingVariant,
    /// With jitter, and without.
    views: [(wgpu::Buffer, wgpu::BindGroup); 2],
    lights: wgpu::Buffer,
    uploads: Uploads,
}

/// One frame's writes of the scene to the device, and their bytes.
#[derive(Default)]
struct Uploads(Cell<(u64, u64)>);

impl Uploads {
    fn count(&self, bytes: usize) {
        self.0.update(|(ranges, total)| (ranges + 1, total + bytes as u64));
    }
}

impl Prepared {
    pub const BINDINGS: [&str; 3] = ["view", "lights", "albedo-table"];
    pub const TEXTURE_COUNT: u32 = 1;

    pub fn new(gpu: &Gpu) -> Self {
        let usage = BufferUsages::UNIFORM | BufferUsages::COPY_DST;
        let views = [(); 2].map(|()| gpu.buffer("view", size_of::<ViewUniform>() as u64, usage));
        let (lights, albedo) =
            (gpu.buffer("lights", LightUniform::BUFFER_BYTES as u64, usage), albedo_table::upload(gpu));
        let held = |view: &wgpu::Buffer| -> [_; Self::BINDINGS.len()] {
            [Held::Buffer(view.clone()), Held::Buffer(lights.clone()), Held::Texture(albedo.clone())]
        };
        let layout = gpu.layout_of(
            ShaderStages::VERTEX_FRAGMENT | if gpu.has_compute() { ShaderStages::COMPUTE } else { ShaderStages::NONE },
            &held(&views[0]),
        );
        Self {
            views: views.map(|view| (view.clone(), gpu.bind("frame", &layout, held(&view).iter().zip(0..)))),
            layout,
            geometry: Geometry::new(),
            tables: DeviceTables::default(),
            resident: Resident::default(),
            lighting: LightingVariant::default(),
            lights,
            uploads: Uploads::default(),
        }
    }

    pub fn bindings(&self, is_steady: bool) -> &wgpu::BindGroup {
        &self.views[usize::from(is_steady)].1
    }

    pub fn update(&mut self, gpu: &Gpu, snapshot: &Snapshot, settings: &FrameSettings) {
        let jitter = snapshot.taa.as_ref().map_or(DVec2::ZERO, |taa| taa.jitter());
        for ((view, _), jitter) in self.views.iter().zip([jitter, DVec2::ZERO]) {
            gpu.queue.write_buffer(view, 0, bytemuck::bytes_of(&ViewUniform::new(snapshot, settings, jitter)));
        }
        gpu.queue.write_buffer(&self.lights, 0, bytemuck::cast_slice(&LightUniform::all(snapshot)));
        let decays = Vec::from_iter(snapshot.lights.local.iter().map(|light| light.decay));
        gpu.queue.write_buffer(&self.lights, LightUniform::DECAYS_AT as u64, bytemuck::cast_slice(&decays));

        let has_gpu_lane = snapshot.lane == GpuSceneState::Resident;
        let frustum = (!has_gpu_lane).then(|| Frustum::new(&snapshot.view, [settings.width, settings.height]));
        self.uploads = Uploads::default();
        self.resident.sweep();
        self.tables.update(gpu, &snapshot.draws.tables, has_gpu_lane, &self.uploads);
        self.geometry.update((gpu, &self.resident, &self.uploads), &snapshot.draws, snapshot.shading_needs(), frustum);
        self.resident.sweep();
        self.lighting = LightingVariant::new(snapshot, self.geometry.may_be_specular());
    }

    /// Adds the device's part, for the snapshot of the last update.
    pub fn inspect(&self, snapshot: &Snapshot, counters: PersistentInspection) -> PersistentInspection {
        let (geometry, (upload_ranges, upload_bytes)) = (&self.geometry, self.uploads.0.get());
        let runs = [MeshSet::Opaque, MeshSet::Transparent].into_iter().flat_map(|set| geometry.runs(set));
        let has_gpu_lane = usize::from(snapshot.lane == GpuSceneState::Resident);
        PersistentInspection {
            upload_ranges,
            upload_bytes,
            batches: geometry.batch_count(),
            candidates: has_gpu_lane * snapshot.draws.inspection.opaque,
            cpu_rows: geometry.cpu_rows,
            draw_calls: has_gpu_lane * geometry.opaque_batches(MeshSet::Opaque).count()
                + runs.map(|(batch, runs)| batch.draw_calls(runs)).sum::<usize>(),
            gpu_state: snapshot.lane,
            ..counters
        }
    }
}
