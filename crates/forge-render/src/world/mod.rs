//! Entities, their components, and the assets they draw.

mod atmosphere;
#[cfg(feature = "authoring")]
pub mod authoring;
mod broad_lights;
mod camera;
mod checker;
mod components;
mod deformation;
mod drawable;
mod environment;
mod hierarchy;
mod journal;
mod shadow;
mod skybox;

use std::any::TypeId;
use std::sync::Arc;

use hecs::{Component, DynamicBundle};

use crate::asset::Assets;
use crate::{Entity, Handle, Material, Mesh, RenderError, Texture};
pub use atmosphere::Atmosphere;
pub use broad_lights::{AmbientLight, HemisphereLight, RectLight};
pub use camera::{AntiAliasing, Bloom, Camera, Projection, ToneCurve, TransparentSort};
pub(crate) use checker::{Checker, Placement};
pub use components::{
    DirectionalLight, Fog, Instances, Layer, MeshRenderer, ModelMatrix, PointLight, SpotLight, Transform,
};
pub use deformation::{MorphWeights, Skin};
pub(crate) use drawable::Drawable;
pub use environment::Environment;
pub(crate) use environment::Radiance;
pub(crate) use hierarchy::Ancestry;
pub use hierarchy::{Parent, Visibility, VisibilityLookup, VisibilitySource};
pub(crate) use journal::{Change, Journal};
pub use shadow::{Shadow, ShadowRole};
pub use skybox::Skybox;

/// A scene. Any `Send + Sync + 'static` type can be a component.
///
/// Components are written only through these methods, so a renderer learns of every change.
pub struct World {
    /// Its address tells worlds apart, with no global counter.
    pub(crate) identity: Arc<()>,
    entities: hecs::World,
    pub(crate) journal: Journal,
    pub(crate) meshes: Assets<Mesh>,
    pub(crate) materials: Assets<Material>,
}

impl Default for World {
    fn default() -> Self {
        Self::new()
    }
}

impl World {
    /// An empty world.
    pub fn new() -> Self {
        let identity = Arc::new(());
        Self {
            entities: hecs::World::new(),
            journal: Journal::default(),
            meshes: Assets::new(&identity),
            materials: Assets::new(&identity),
            identity,
        }
    }

    /// Creates an entity from a tuple of components, each of a different type.
    pub fn spawn(&mut self, components: impl DynamicBundle) -> Entity {
        let entity = Entity(self.entities.spawn(components));
        if self.is_watched(entity) {
            self.record(entity);
        }
        entity
    }

    /// Destroys an entity.
    ///
    /// # Errors
    /// `entity-missing`.
    pub fn despawn(&mut self, entity: Entity) -> Result<(), RenderError> {
        if self.journal.parents.remove(&entity) || self.is_watched(entity) {
            self.journal.record(Change::Entity(entity));
        }
        self.entities.despawn(entity.0).map_err(|_| RenderError::EntityMissing { entity })
    }

    /// Adds a component, or replaces the one of the same type.
    ///
    /// # Errors
    /// `entity-missing`.
    pub fn insert<C: Component>(&mut self, entity: Entity, component: C) -> Result<(), RenderError> {
        self.write::<C, _>(entity, |entities| entities.insert_one(entity.0, component).ok())
    }

    /// Takes a component off an entity.
    ///
    /// # Errors
    /// `entity-missing`.
    pub fn remove<C: Component>(&mut self, entity: Entity) -> Result<C, RenderError> {
        self.write::<C, _>(entity, |entities| entities.remove_one(entity.0).ok())
    }

    /// Edits a component in place.
    ///
    /// # Errors
    /// `entity-missing`.
    pub fn update<C: Component>(&mut self, entity: Entity, edit: impl FnOnce(&mut C)) -> Result<(), RenderError> {
        self.write::<C, _>(entity, |entities| entities.query_one_mut::<&mut C>(entity.0).ok().map(edit))
    }

    /// A copy of a component.
    pub fn get<C: Component + Clone>(&self, entity: Entity) -> Option<C> {
        self.entities.get::<&C>(entity.0).ok().map(|component| C::clone(&component))
    }

    /// Stores a mesh for this world's entities to draw.
    pub fn add_mesh(&mut self, mesh: Mesh) -> Handle<Mesh> {
        self.meshes.add(Some(mesh))
    }

    /// Stores a material for this world's entities to use.
    pub fn add_material(&mut self, material: Material) -> Handle<Material> {
        self.materials.add(Some(material))
    }

    /// A handle for a material that is still to come, through [`World::set_material`].
    pub fn reserve_material(&mut self) -> Handle<Material> {
        self.materials.add(None)
    }

    /// Changes a material for every entity that uses it.
    ///
    /// # Errors
    /// `asset-missing`, for another world's handle.
    pub fn set_material(&mut self, handle: &Handle<Material>, material: Material) -> Result<(), RenderError> {
        self.materials
            .replace(handle, Some(material))
            .ok_or(RenderError::AssetMissing { kind: "material", entity: None })?;
        self.journal.record(Change::Material(handle.index));
        Ok(())
    }

    /// Makes every material that reads `old` read `new`, and returns how many there were.
    ///
    /// Call it with each frame of a video. Frames of one size reuse each other's memory on the device.
    pub fn replace_texture(&mut self, old: &Texture, new: &Texture) -> usize {
        let changed = self.materials.edit_all(|material| material.replacing(old, new));
        changed.iter().for_each(|&index| self.journal.record(Change::Material(index)));
        changed.len()
    }

    /// A copy of every `C`, in entity order.
    pub fn all<C: Component + Clone>(&self) -> Vec<(Entity, C)> {
        let mut query = self.entities.query::<(hecs::Entity, &C)>();
        let mut found: Vec<_> = query.iter().map(|(entity, component)| (Entity(entity), component.clone())).collect();
        found.sort_unstable_by_key(|(entity, _)| *entity);
        found
    }

    pub(crate) fn has<C: Component>(&self, entity: Entity) -> bool {
        self.entities.entity(entity.0).is_ok_and(|found| found.has::<C>())
    }

    pub(crate) fn contains(&self, entity: Entity) -> bool {
        self.entities.contains(entity.0)
    }

    pub(crate) fn entities(&self) -> impl Iterator<Item = Entity> {
        self.entities.iter().map(|found| Entity(found.entity()))
    }

    fn write<C: Component, T>(
        &mut self,
        entity: Entity,
        write: impl FnOnce(&mut hecs::World) -> Option<T>,
    ) -> Result<T, RenderError> {
        let result = write(&mut self.entities).ok_or(RenderError::EntityMissing { entity })?;
        if journal::is_watched(TypeId::of::<C>()) {
            self.record(entity);
        }
        Ok(result)
    }

    fn is_watched(&self, entity: Entity) -> bool {
        self.entities.entity(entity.0).is_ok_and(|found| found.component_types().any(journal::is_watched))
    }

    fn record(&mut self, entity: Entity) {
        let parent = self.get(entity).map(|Parent(parent)| parent).filter(|&parent| self.contains(parent));
        self.journal.parents.extend(parent);
        self.journal.record(Change::Entity(entity));
    }
}
