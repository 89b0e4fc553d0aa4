//! A bounded record of the writes that can change a mesh's drawing, from which each renderer updates its own view of a world.

use std::any::TypeId;
use std::collections::{HashSet, VecDeque};

use super::{
    Instances, Layer, MeshRenderer, ModelMatrix, MorphWeights, Parent, ShadowRole, Skin, Transform, Visibility,
};
use crate::Entity;

const CAPACITY: usize = 4096;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Change {
    Entity(Entity),
    /// By its place in the world's store.
    Material(usize),
}

#[derive(Default)]
pub(crate) struct Journal {
    recent: VecDeque<Change>,
    total: u64,
    /// Live entities that have been named as a parent. Their end matters whatever components they have.
    pub(super) parents: HashSet<Entity>,
}

/// Cameras, lights and fog are read afresh in each frame, and other components mean nothing to a renderer.
pub(super) fn is_watched(component: TypeId) -> bool {
    #[cfg(feature = "authoring")]
    if super::authoring::components().contains(&component) {
        return true;
    }
    let placing =
        [TypeId::of::<Transform>(), TypeId::of::<ModelMatrix>(), TypeId::of::<Instances>(), TypeId::of::<Parent>()];
    placing.contains(&component)
        || [TypeId::of::<Skin>(), TypeId::of::<MorphWeights>(), TypeId::of::<ShadowRole>()].contains(&component)
        || [TypeId::of::<MeshRenderer>(), TypeId::of::<Visibility>(), TypeId::of::<Layer>()].contains(&component)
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
