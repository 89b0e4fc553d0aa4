//! The scene's tables on the device.

use std::sync::Arc;

use wgpu::BufferUsages;

use super::Uploads;
use crate::gpu::Gpu;
use crate::persistent::{Table, Tables};
use crate::rows::Row;

/// Transforms, instances, primitives, materials and batches. The CPU lane needs only the first.
pub(crate) const TABLES: usize = 5;

#[derive(Default)]
pub(crate) struct DeviceTables {
    /// What the buffers hold.
    held: Arc<Tables>,
    buffers: [Option<wgpu::Buffer>; TABLES],
}

impl DeviceTables {
    pub(super) fn update(&mut self, gpu: &Gpu, tables: &Arc<Tables>, has_gpu_lane: bool, uploads: &Uploads) {
        let [transforms, rest @ ..] = &mut self.buffers;
        let (held, is_same) =
            (std::mem::replace(&mut self.held, Arc::clone(tables)), has_gpu_lane == rest[0].is_some());
        if Arc::ptr_eq(&held, tables) && is_same {
            return;
        }
        let storage = if gpu.has_compute() { BufferUsages::STORAGE } else { BufferUsages::empty() };
        let writer = Writer { gpu, usage: storage | BufferUsages::VERTEX | BufferUsages::COPY_DST, uploads };
        writer.write(transforms, &tables.transforms, &held.transforms);
        if !has_gpu_lane {
            return rest.fill(None);
        }
        let [instances, primitives, materials, batches] = rest;
        writer.write(instances, &tables.instances, &held.instances);
        writer.write(primitives, &tables.primitives, &held.primitives);
        writer.write(materials, &tables.materials, &held.materials);
        writer.write(batches, &tables.batches, &held.batches);
    }

    pub fn buffer(&self, table: usize) -> &wgpu::Buffer {
        self.buffers[table].as_ref().expect("a frame that draws rows has uploaded them")
    }
}

struct Writer<'a> {
    gpu: &'a Gpu,
    usage: BufferUsages,
    uploads: &'a Uploads,
}

impl Writer<'_> {
    fn write<R: Row>(&self, buffer: &mut Option<wgpu::Buffer>, table: &Table<R>, held: &Table<R>) {
        let bytes = |rows: usize| (rows * size_of::<R>()) as u64;
        // Rows past the end of a table that has shrunk would still be live.
        buffer.take_if(|buffer| buffer.size() < bytes(table.len()) || table.len() < held.len());
        let changes = if buffer.is_some() { table.changes_since(held) } else { table.changes_since(&Table::default()) };
        let room = bytes(table.len() + table.len() / 4)
            .min(self.gpu.device.limits().max_storage_buffer_binding_size / 4 * 4)
            .max(bytes(table.len()));
        let buffer = buffer.get_or_insert_with(|| self.gpu.buffer(R::NAME, room, self.usage));
        for range in changes {
            let rows = Vec::from_iter(range.clone().map(|slot| *table.get(slot)));
            self.gpu.queue.write_buffer(buffer, bytes(range.start as usize), bytemuck::cast_slice(&rows));
            self.uploads.count(size_of_val(&rows[..]));
        }
    }
}
