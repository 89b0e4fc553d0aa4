//! A bounded record of writes, from which each renderer updates its own view of a world.

use std::collections::VecDeque;

use super::Entity;

const CAPACITY: usize = 4096;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Change {
    Entity(Entity),
    Asset,
}

#[derive(Default)]
pub(crate) struct Journal {
    recent: VecDeque<Change>,
    total: u64,
}

impl Journal {
    pub fn record(&mut self, change: Change) {
        if self.recent.len() == CAPACITY {
            self.recent.pop_front();
        }
        self.recent.push_back(change);
        self.total += 1;
    }

    /// The position of a reader that has seen everything.
    pub fn end(&self) -> u64 {
        self.total
    }

    /// The changes after `position`, unless some have been dropped.
    pub fn since(&self, position: u64) -> Option<impl Iterator<Item = Change> + Clone> {
        let first = self.recent.len().checked_sub(usize::try_from(self.total - position).ok()?)?;
        Some(self.recent.range(first..).copied())
    }
}
