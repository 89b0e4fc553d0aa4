//! Buffers that last from frame to frame. Each is a pair, so that a frame which fails leaves the last one's contents whole.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::sync::{Arc, Weak};

use wgpu::BufferUsages;

use super::{Buffer, Graph, Shape};
use crate::gpu::Gpu;

/// Words that compute passes change, and that stay on the device for as long as this or a clone lives.
///
/// On a device that has not held it yet, such as the one after a loss, it starts again from its first contents.
#[derive(Clone, Debug)]
pub struct LastingBuffer(Arc<Vec<u32>>);

/// One frame's two halves of a [`LastingBuffer`]. They change places once the frame is accepted.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct PingPong {
    /// What the last accepted frame left. It can only be read.
    pub before: Buffer,
    /// It starts as a copy of `before`, and is the next frame's `before`.
    pub after: Buffer,
}

/// The lasting buffers of a renderer's device.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct LastingInspection {
    /// How many it holds.
    pub buffers: usize,
    /// Their size, with both halves.
    pub bytes: u64,
    /// How many times one has been given its first contents on this device.
    pub seeded: u64,
}

/// By the address of each one's first contents.
#[derive(Default)]
pub(crate) struct LastingStore {
    pairs: RefCell<HashMap<usize, Pair>>,
    seeded: Cell<u64>,
}

struct Pair {
    original: Weak<Vec<u32>>,
    halves: [wgpu::Buffer; 2],
    /// One that only a failed frame has used may be broken.
    is_accepted: bool,
}

impl LastingBuffer {
    /// Its first contents, which also decide its size.
    pub fn of_words(words: &[u32]) -> Self {
        Self(Arc::new(words.into()))
    }

    /// The same, of `f32`.
    pub fn of_floats(floats: &[f32]) -> Self {
        Self::of_words(bytemuck::cast_slice(floats))
    }

    fn address(&self) -> usize {
        Arc::as_ptr(&self.0).addr()
    }
}

impl Graph {
    /// The halves of `buffer`. Passes that write `after` run even if nothing reads it.
    ///
    /// It needs [`Capability::Compute`](crate::Capability::Compute).
    pub fn lasting(&mut self, name: &'static str, buffer: &LastingBuffer) -> PingPong {
        if let Some(&(_, halves)) = self.lasting.iter().find(|(known, _)| known.address() == buffer.address()) {
            return halves;
        }
        let words = buffer.0.len() as u32;
        let [before, after] =
            [false, true].map(|is_writable| self.declare(name, Shape::Lasting { words, is_writable }));
        self.recalled.extend([before, after]);
        self.export(after);
        let halves = PingPong { before: Buffer(before), after: Buffer(after) };
        self.lasting.push((buffer.clone(), halves));
        halves
    }
}

impl LastingStore {
    /// Retires those that are no longer wanted. The queue must have finished every earlier frame.
    pub(super) fn sweep(&self) {
        self.pairs.borrow_mut().retain(|_, pair| pair.is_accepted && pair.original.strong_count() > 0);
    }

    /// Before, and after.
    pub(super) fn halves(&self, gpu: &Gpu, buffer: &LastingBuffer) -> [wgpu::Buffer; 2] {
        let seed = || {
            let usage = BufferUsages::STORAGE | BufferUsages::VERTEX | BufferUsages::INDIRECT;
            let usage = usage | BufferUsages::COPY_SRC | BufferUsages::COPY_DST;
            let before = gpu.upload("lasting", bytemuck::cast_slice(&buffer.0), usage);
            let after = gpu.buffer("lasting", before.size(), usage);
            Pair { original: Arc::downgrade(&buffer.0), halves: [before, after], is_accepted: false }
        };
        self.pairs.borrow_mut().entry(buffer.address()).or_insert_with(seed).halves.clone()
    }

    pub(super) fn accept(&self, buffer: &LastingBuffer, has_used_after: bool) {
        let mut pairs = self.pairs.borrow_mut();
        let Some(pair) = pairs.get_mut(&buffer.address()) else { return };
        self.seeded.update(|seeded| seeded + u64::from(!pair.is_accepted));
        pair.is_accepted = true;
        if has_used_after {
            pair.halves.reverse();
        }
    }

    pub fn inspect(&self) -> LastingInspection {
        let pairs = self.pairs.borrow();
        let bytes = pairs.values().flat_map(|pair| &pair.halves).map(wgpu::Buffer::size).sum();
        LastingInspection { buffers: pairs.len(), bytes, seeded: self.seeded.get() }
    }
}
