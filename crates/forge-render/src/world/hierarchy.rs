//! Parents, and the place and visibility that children take from them.

use glam::DAffine3;
use hecs::Component;

use super::{Checker, World};
use crate::{Entity, RenderError};

/// A longer ancestry is taken for a cycle.
const MAX_DEPTH: usize = 256;

/// Makes an entity the child of another in the same world. Its [`Transform`](crate::Transform) is then relative to
/// the parent's, and it inherits the parent's [`Visibility`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Parent(pub Entity);

/// Whether an entity's mesh, light or particles are drawn.
///
/// ```
/// use forge_render::*;
///
/// let mut world = World::new();
/// let group = world.spawn((Visibility::Hidden,));
/// let member = world.spawn((Parent(group),));
/// let beacon = world.spawn((Parent(group), Visibility::Visible));
/// assert!(!world.visibility(member).effective && world.visibility(beacon).effective);
/// assert_eq!(world.visibility(member).source, VisibilitySource::Parent);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Visibility {
    /// As its parent is, or visible if it has no valid one. An entity with no such component is this.
    #[default]
    Inherited,
    /// Not drawn.
    Hidden,
    /// Drawn, even under a hidden parent.
    Visible,
}

/// What decided whether an entity is visible.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum VisibilitySource {
    /// Its own state.
    Own,
    /// Its parent's effective state.
    Parent,
    /// It inherits, and has no valid parent.
    Default,
}

/// An entity's visibility, and where that comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct VisibilityLookup {
    /// Its own state.
    pub intent: Visibility,
    /// Whether it is drawn.
    pub effective: bool,
    /// What decided that.
    pub source: VisibilitySource,
}

/// An entity, then its parent, and so on for as far as they live.
pub(crate) struct Ancestry {
    pub entities: Vec<Entity>,
    /// The last one's parent, if that has been despawned.
    pub dead: Option<Entity>,
    pub is_cycle: bool,
}

impl World {
    /// Whether an entity is drawn.
    pub fn visibility(&self, entity: Entity) -> VisibilityLookup {
        self.visibility_along(&self.ancestry(entity))
    }

    /// A copy of every `C` whose entity is visible, in entity order.
    pub fn all_visible<C: Component + Clone>(&self) -> Vec<(Entity, C)> {
        let mut found = self.all::<C>();
        found.retain(|&(entity, _)| self.visibility(entity).effective);
        found
    }

    /// From an entity's own space to the world's, through its parents.
    ///
    /// # Errors
    /// `component-invalid`, for a bad [`Transform`](crate::Transform) on the way.
    pub fn placement(&self, entity: Entity) -> Result<DAffine3, RenderError> {
        Ok(Checker(entity).placement(self)?.model)
    }

    pub(crate) fn visibility_along(&self, Ancestry { entities, is_cycle, .. }: &Ancestry) -> VisibilityLookup {
        let intent = |&entity: &Entity| self.get::<Visibility>(entity).unwrap_or_default();
        let decided = entities.iter().map(intent).find(|&intent| intent != Visibility::Inherited);
        let source = match intent(&entities[0]) {
            Visibility::Inherited if entities.len() == 1 || *is_cycle && decided.is_none() => VisibilitySource::Default,
            Visibility::Inherited => VisibilitySource::Parent,
            _ => VisibilitySource::Own,
        };
        VisibilityLookup { intent: intent(&entities[0]), effective: decided != Some(Visibility::Hidden), source }
    }

    pub(crate) fn ancestry(&self, entity: Entity) -> Ancestry {
        let mut ancestry = Ancestry { entities: vec![entity], dead: None, is_cycle: false };
        while let Some(Parent(parent)) = self.get(ancestry.entities[ancestry.entities.len() - 1]) {
            (ancestry.dead, ancestry.is_cycle) =
                ((!self.contains(parent)).then_some(parent), ancestry.entities.len() > MAX_DEPTH);
            if ancestry.dead.is_some() || ancestry.is_cycle {
                break;
            }
            ancestry.entities.push(parent);
        }
        ancestry
    }
}
