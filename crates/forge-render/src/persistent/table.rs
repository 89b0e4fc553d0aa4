//! Rows in shared chunks, so that a frame keeps its own version of a table for the cost of what changed.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};
use std::hash::Hash;
use std::ops::Range;
use std::sync::Arc;

const CHUNK: usize = 32;

#[derive(Clone, Default)]
pub(crate) struct Table<T>(Vec<Arc<[T; CHUNK]>>);

impl<T: PartialEq> PartialEq for Table<T> {
    fn eq(&self, other: &Self) -> bool {
        self.0.len() == other.0.len()
            && self.0.iter().zip(&other.0).all(|(own, other)| Arc::ptr_eq(own, other) || own == other)
    }
}

impl<T: Clone + Default + PartialEq> Table<T> {
    /// Rows that were never set count too, up to a whole chunk.
    pub fn len(&self) -> usize {
        self.0.len() * CHUNK
    }

    pub fn get(&self, slot: u32) -> &T {
        &self.0[slot as usize / CHUNK][slot as usize % CHUNK]
    }

    /// Returns whether that changed it.
    pub fn set(&mut self, slot: u32, row: T) -> bool {
        let chunks = self.0.len().max(slot as usize / CHUNK + 1);
        self.0.resize_with(chunks, Arc::default);
        let is_new = *self.get(slot) != row;
        if is_new {
            Arc::make_mut(&mut self.0[slot as usize / CHUNK])[slot as usize % CHUNK] = row;
        }
        is_new
    }

    pub fn iter(&self) -> impl Iterator<Item = &T> {
        self.0.iter().flat_map(|chunk| chunk.iter())
    }

    /// The slots that differ from those of `earlier`, or that it lacks, with neighbours joined.
    pub fn changes_since(&self, earlier: &Self) -> Vec<Range<u32>> {
        let mut ranges = Vec::<Range<u32>>::new();
        for (index, chunk) in self.0.iter().enumerate() {
            let before = earlier.0.get(index);
            if before.is_some_and(|before| Arc::ptr_eq(before, chunk)) {
                continue;
            }
            for at in (0..CHUNK).filter(|&at| before.is_none_or(|before| before[at] != chunk[at])) {
                match ((index * CHUNK + at) as u32, ranges.last_mut()) {
                    (slot, Some(last)) if last.end == slot => last.end += 1,
                    (slot, _) => ranges.push(slot..slot + 1),
                }
            }
        }
        ranges
    }
}

/// Hands out the lowest free slot.
#[derive(Default)]
pub(super) struct Slots {
    end: u32,
    free: BinaryHeap<Reverse<u32>>,
}

impl Slots {
    pub fn take(&mut self) -> u32 {
        self.end += u32::from(self.free.is_empty());
        self.free.pop().map_or(self.end - 1, |Reverse(slot)| slot)
    }

    pub fn give_back(&mut self, slot: u32) {
        self.free.push(Reverse(slot));
    }

    pub fn in_use(&self) -> usize {
        self.end as usize - self.free.len()
    }
}

/// One slot for each key, for as long as it has users.
pub(super) struct Shared<K> {
    slots: Slots,
    by_key: HashMap<K, u32>,
    users: Vec<(K, u32)>,
}

impl<K> Default for Shared<K> {
    fn default() -> Self {
        Self { slots: Slots::default(), by_key: HashMap::new(), users: Vec::new() }
    }
}

impl<K: Copy + Eq + Hash> Shared<K> {
    /// Returns the slot, and whether this is its only user.
    pub fn acquire(&mut self, key: K) -> (u32, bool) {
        let slot = *self.by_key.entry(key).or_insert_with(|| self.slots.take());
        self.users.resize(self.users.len().max(slot as usize + 1), (key, 0));
        self.users[slot as usize] = (key, self.users(slot) + 1);
        (slot, self.users(slot) == 1)
    }

    /// Returns whether that was its last user.
    pub fn release(&mut self, slot: u32) -> bool {
        let (key, users) = &mut self.users[slot as usize];
        *users -= 1;
        if *users == 0 {
            self.by_key.remove(key);
            self.slots.give_back(slot);
        }
        *users == 0
    }

    pub fn find(&self, key: K) -> Option<u32> {
        self.by_key.get(&key).copied()
    }

    pub fn users(&self, slot: u32) -> u32 {
        self.users.get(slot as usize).map_or(0, |entry| entry.1)
    }
}
