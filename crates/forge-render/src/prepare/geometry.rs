//! Meshes and their instances, in vertex buffers.

use std::ops::Range;
use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use wgpu::BufferUsages;
use wgpu::VertexFormat::{Float32x3, Float32x4};

use super::materials::{BoundMaterial, Materials};
use super::resident::{Copies, Resident};
use crate::Mesh;
use crate::extract::{Draw, Snapshot};
use crate::gpu::Gpu;
use crate::graph::{MeshSet, Stream};

/// The per-instance attributes of `mesh.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Instance {
    model_columns: [[f32; 3]; 4],
    normal_columns: [[f32; 3]; 3],
}

/// Consecutive instances of one submesh in one material.
pub(crate) struct Batch {
    /// Vertices and indices.
    buffers: [wgpu::Buffer; 2],
    triangles: Range<u32>,
    instances: Range<u32>,
    pub material: BoundMaterial,
    /// A mirroring transform reverses the winding of the front faces.
    pub is_mirrored: bool,
}

pub(crate) struct Geometry {
    meshes: Copies<Mesh, (), [wgpu::Buffer; 2]>,
    materials: Materials,
    instances: Option<wgpu::Buffer>,
    opaque: Vec<Batch>,
    transparent: Vec<Batch>,
}

impl Geometry {
    pub(super) fn new() -> Self {
        Self {
            meshes: Copies::default(),
            materials: Materials::new(),
            instances: None,
            opaque: Vec::new(),
            transparent: Vec::new(),
        }
    }

    pub fn streams() -> Vec<Stream> {
        vec![
            Stream::packed(false, (0..).zip([Float32x3, Float32x3, Float32x4])),
            Stream::packed(true, (3..).zip([Float32x3; 7])),
        ]
    }

    pub(super) fn update(&mut self, gpu: &Gpu, resident: &Resident, Snapshot { opaque, transparent, .. }: &Snapshot) {
        self.meshes.sweep();
        self.materials.sweep();
        self.opaque = self.batch(gpu, resident, opaque, 0);
        self.transparent = self.batch(gpu, resident, transparent, opaque.len() as u32);

        let instances: Vec<Instance> = opaque.iter().chain(transparent).map(Instance::new).collect();
        let bytes: &[u8] = bytemuck::cast_slice(&instances);
        match &self.instances {
            Some(buffer) if buffer.size() >= bytes.len() as u64 => gpu.queue.write_buffer(buffer, 0, bytes),
            _ => self.instances = Some(gpu.upload("instances", bytes, BufferUsages::VERTEX)),
        }
    }

    fn batch(&self, gpu: &Gpu, resident: &Resident, draws: &[Draw], mut next: u32) -> Vec<Batch> {
        let is_mirrored = |draw: &Draw| draw.model.matrix3.determinant() < 0.0;
        let key = |draw: &Draw| {
            (Arc::as_ptr(&draw.mesh), draw.triangles.clone(), Arc::as_ptr(&draw.material), is_mirrored(draw))
        };
        let batch = |run: &[Draw]| {
            let Draw { mesh, triangles, material, .. } = &run[0];
            let upload = || {
                [
                    gpu.upload("vertices", bytemuck::cast_slice(&mesh.vertices), BufferUsages::VERTEX),
                    gpu.upload("indices", bytemuck::cast_slice(&mesh.triangles), BufferUsages::INDEX),
                ]
            };
            next += run.len() as u32;
            Batch {
                buffers: self.meshes.get(mesh, (), upload),
                triangles: triangles.clone(),
                instances: next - run.len() as u32..next,
                material: self.materials.get(gpu, resident, material),
                is_mirrored: is_mirrored(&run[0]),
            }
        };
        draws.chunk_by(|one, other| key(one) == key(other)).map(batch).collect()
    }

    pub fn batches(&self, set: MeshSet) -> &[Batch] {
        if set == MeshSet::Opaque { &self.opaque } else { &self.transparent }
    }

    pub fn draw(
        &self,
        pass: &mut wgpu::RenderPass,
        Batch { buffers: [vertices, indices], triangles, instances, .. }: &Batch,
    ) {
        pass.set_vertex_buffer(0, vertices.slice(..));
        pass.set_vertex_buffer(1, self.instances.as_ref().map(|buffer| buffer.slice(..)));
        pass.set_index_buffer(indices.slice(..), wgpu::IndexFormat::Uint32);
        pass.draw_indexed(3 * triangles.start..3 * triangles.end, 0, instances.clone());
    }
}

impl Instance {
    fn new(draw: &Draw) -> Self {
        let narrow = |column: [f64; 3]| column.map(|value| value as f32);
        Self {
            model_columns: draw.model.to_cols_array_2d().map(narrow),
            normal_columns: draw.model.matrix3.inverse().transpose().to_cols_array_2d().map(narrow),
        }
    }
}
