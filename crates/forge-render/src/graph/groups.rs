//! The bind groups of a frame's calls, kept for as long as each next frame binds the same things.

use std::collections::HashMap;

use crate::gpu::{Gpu, Held};

type Key = (Vec<wgpu::BindGroupLayoutEntry>, Vec<Held>);

#[derive(Default)]
pub(super) struct Groups {
    wanted: HashMap<Key, wgpu::BindGroup>,
    earlier: HashMap<Key, wgpu::BindGroup>,
}

impl Groups {
    pub fn get(&mut self, gpu: &Gpu, label: &str, key: Key) -> wgpu::BindGroup {
        let create = |key: &Key| {
            let (entries, held) = key;
            let numbers = entries.iter().map(|entry| entry.binding);
            self.earlier.remove(key).unwrap_or_else(|| gpu.bind(label, &gpu.layout(entries), held.iter().zip(numbers)))
        };
        self.wanted.entry(key).or_insert_with_key(create).clone()
    }

    /// Drops those that this frame did not ask for, since each keeps its resources alive.
    pub fn end_frame(&mut self) {
        self.earlier = std::mem::take(&mut self.wanted);
    }
}
