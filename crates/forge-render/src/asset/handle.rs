//! Meshes and materials, shared between entities by handle.

use std::fmt;
use std::marker::PhantomData;
use std::sync::{Arc, Weak};

/// Names a mesh or material in the [`World`](crate::World) that stored it.
pub struct Handle<T> {
    world: Weak<()>,
    pub(crate) index: usize,
    kind: PhantomData<fn() -> T>,
}

impl<T> Clone for Handle<T> {
    fn clone(&self) -> Self {
        Self { world: self.world.clone(), index: self.index, kind: PhantomData }
    }
}

impl<T> PartialEq for Handle<T> {
    fn eq(&self, other: &Self) -> bool {
        self.index == other.index && self.world.ptr_eq(&other.world)
    }
}

impl<T> fmt::Debug for Handle<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "Handle({})", self.index)
    }
}

pub(crate) struct Assets<T> {
    world: Weak<()>,
    /// None while an asset is not ready.
    stored: Vec<Option<Arc<T>>>,
}

impl<T> Assets<T> {
    pub fn new(world: &Arc<()>) -> Self {
        Self { world: Arc::downgrade(world), stored: Vec::new() }
    }

    pub fn add(&mut self, asset: Option<T>) -> Handle<T> {
        self.stored.push(asset.map(Arc::new));
        Handle { world: self.world.clone(), index: self.stored.len() - 1, kind: PhantomData }
    }

    pub fn get(&self, handle: &Handle<T>) -> Option<&Arc<T>> {
        self.stored.get(handle.index).filter(|_| self.world.ptr_eq(&handle.world))?.as_ref()
    }

    pub fn at(&self, index: usize) -> Option<&Arc<T>> {
        self.stored.get(index)?.as_ref()
    }

    /// Replaces each asset for which `edit` gives another, and returns their indices.
    pub fn edit_all(&mut self, edit: impl Fn(&T) -> Option<T>) -> Vec<usize> {
        let replace = |(index, stored): (usize, &mut Option<Arc<T>>)| {
            *stored = Some(Arc::new(edit(stored.as_deref()?)?));
            Some(index)
        };
        self.stored.iter_mut().enumerate().filter_map(replace).collect()
    }

    pub fn replace(&mut self, handle: &Handle<T>, asset: Option<T>) -> Option<()> {
        *self.stored.get_mut(handle.index).filter(|_| self.world.ptr_eq(&handle.world))? = asset.map(Arc::new);
        Some(())
    }
}
