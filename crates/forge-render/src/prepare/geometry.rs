//! Meshes and their instances, in vertex buffers.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use wgpu::{BufferUsages, VertexBufferLayout, VertexStepMode, vertex_attr_array};

use crate::Mesh;
use crate::extract::Draw;
use crate::gpu::Gpu;

/// The per-instance attributes of `mesh.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Instance {
    model_columns: [[f32; 3]; 4],
    normal_columns: [[f32; 3]; 3],
    color: [f32; 3],
    metalness_roughness: [f32; 2],
    shading: u32,
}

#[derive(Clone)]
struct MeshBuffers {
    /// Held so that no other mesh can take its address, which is the key to these buffers.
    source: Arc<Mesh>,
    vertices: wgpu::Buffer,
    indices: wgpu::Buffer,
}

/// Consecutive instances of one mesh.
pub(crate) struct Batch {
    mesh: MeshBuffers,
    instances: Range<u32>,
    /// A mirroring transform reverses the winding of the front faces.
    pub is_mirrored: bool,
}

#[derive(Default)]
pub(crate) struct Geometry {
    meshes: HashMap<usize, MeshBuffers>,
    instances: Option<wgpu::Buffer>,
    pub batches: Vec<Batch>,
}

impl Geometry {
    pub const LAYOUT: [Option<VertexBufferLayout<'static>>; 2] = [
        Some(VertexBufferLayout {
            array_stride: size_of::<[[f32; 3]; 2]>() as u64,
            step_mode: VertexStepMode::Vertex,
            attributes: &vertex_attr_array![0 => Float32x3, 1 => Float32x3],
        }),
        Some(VertexBufferLayout {
            array_stride: size_of::<Instance>() as u64,
            step_mode: VertexStepMode::Instance,
            attributes: &vertex_attr_array![
                2 => Float32x3, 3 => Float32x3, 4 => Float32x3, 5 => Float32x3,
                6 => Float32x3, 7 => Float32x3, 8 => Float32x3,
                9 => Float32x3, 10 => Float32x2, 11 => Uint32,
            ],
        }),
    ];

    /// Uploads meshes that are new, and frees those that this frame does not draw.
    pub(super) fn update(&mut self, gpu: &Gpu, draws: &[Draw]) {
        let mut resident = std::mem::take(&mut self.meshes);
        self.batches.clear();
        for (draw, index) in draws.iter().zip(0..) {
            let is_mirrored = draw.model.matrix3.determinant() < 0.0;
            match self.batches.last_mut() {
                Some(batch) if Arc::ptr_eq(&batch.mesh.source, &draw.mesh) && batch.is_mirrored == is_mirrored => {
                    batch.instances.end += 1;
                }
                _ => {
                    let key = Arc::as_ptr(&draw.mesh).addr();
                    let upload = || resident.remove(&key).unwrap_or_else(|| MeshBuffers::upload(gpu, &draw.mesh));
                    let mesh = self.meshes.entry(key).or_insert_with(upload).clone();
                    self.batches.push(Batch { mesh, instances: index..index + 1, is_mirrored });
                }
            }
        }

        let instances: Vec<Instance> = draws.iter().map(Instance::new).collect();
        let bytes: &[u8] = bytemuck::cast_slice(&instances);
        match &self.instances {
            Some(buffer) if buffer.size() >= bytes.len() as u64 => gpu.queue.write_buffer(buffer, 0, bytes),
            _ => self.instances = Some(gpu.upload("instances", bytes, BufferUsages::VERTEX)),
        }
    }

    pub fn draw(&self, pass: &mut wgpu::RenderPass, batch: &Batch) {
        pass.set_vertex_buffer(0, batch.mesh.vertices.slice(..));
        pass.set_vertex_buffer(1, self.instances.as_ref().map(|buffer| buffer.slice(..)));
        pass.set_index_buffer(batch.mesh.indices.slice(..), wgpu::IndexFormat::Uint32);
        pass.draw_indexed(0..3 * batch.mesh.source.triangles.len() as u32, 0, batch.instances.clone());
    }
}

impl MeshBuffers {
    fn upload(gpu: &Gpu, mesh: &Arc<Mesh>) -> Self {
        Self {
            source: Arc::clone(mesh),
            vertices: gpu.upload("vertices", bytemuck::cast_slice(&mesh.vertices), BufferUsages::VERTEX),
            indices: gpu.upload("indices", bytemuck::cast_slice(&mesh.triangles), BufferUsages::INDEX),
        }
    }
}

impl Instance {
    fn new(draw: &Draw) -> Self {
        let narrow = |column: [f64; 3]| column.map(|value| value as f32);
        Self {
            model_columns: draw.model.to_cols_array_2d().map(narrow),
            normal_columns: draw.model.matrix3.inverse().transpose().to_cols_array_2d().map(narrow),
            color: draw.material.color.into(),
            metalness_roughness: [draw.material.metalness, draw.material.roughness],
            shading: draw.material.shading as u32,
        }
    }
}
