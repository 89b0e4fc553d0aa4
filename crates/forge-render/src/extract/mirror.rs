//! The renderer's own copy of what each world draws, kept current from the world's journal.

use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::{Arc, Weak};

use super::draws::{self, Draw, Palette};
use crate::world::Change;
use crate::{Entity, Parent, RenderError, World};

#[derive(Default)]
struct Mirror {
    world: Weak<()>,
    /// How much of the journal has been applied; none before the first complete rebuild.
    position: Option<u64>,
    draws: BTreeMap<Entity, Vec<Draw>>,
    hidden: BTreeSet<Entity>,
    warnings: BTreeMap<Entity, Vec<RenderError>>,
    parents: HashMap<Entity, Entity>,
    children: HashMap<Entity, BTreeSet<Entity>>,
    palette: Palette,
}

#[derive(Default)]
pub(super) struct Mirrors(Vec<Mirror>);

impl Mirrors {
    /// A world that is not among `worlds` is forgotten.
    pub fn update(&mut self, worlds: &[&World]) -> Result<(), RenderError> {
        let mut known = std::mem::take(&mut self.0);
        self.0.extend(worlds.iter().map(|world| {
            let world = Arc::downgrade(&world.identity);
            match known.iter().position(|mirror| mirror.world.ptr_eq(&world)) {
                Some(index) => known.swap_remove(index),
                None => Mirror { world, ..Mirror::default() },
            }
        }));
        self.0.iter_mut().zip(worlds).try_for_each(|(mirror, world)| mirror.update(world))
    }

    /// In the order of the worlds, and then of their entities.
    pub fn draws(&self) -> impl Iterator<Item = &Draw> {
        self.0.iter().flat_map(|mirror| mirror.draws.values().flatten())
    }

    pub fn hidden(&self) -> usize {
        self.0.iter().map(|mirror| mirror.hidden.len()).sum()
    }

    pub fn warnings(&self) -> impl Iterator<Item = &RenderError> {
        self.0.iter().flat_map(|mirror| mirror.warnings.values().flatten())
    }
}

impl Mirror {
    /// After an error the position is unchanged, so the next frame applies the same changes again.
    fn update(&mut self, world: &World) -> Result<(), RenderError> {
        let as_entity = |change| match change {
            Change::Entity(entity) => Some(entity),
            Change::Asset => None,
        };
        let changes = self.position.and_then(|position| world.journal.since(position));
        let changed: Option<Vec<Entity>> = changes.and_then(|changes| changes.map(as_entity).collect());
        let mut pending = changed.unwrap_or_else(|| {
            *self = Self { world: self.world.clone(), ..Self::default() };
            world.entities().collect()
        });
        let mut done = BTreeSet::new();
        while let Some(entity) = pending.pop() {
            if done.insert(entity) {
                self.refresh(world, entity)?;
                pending.extend(self.children.get(&entity).into_iter().flatten());
            }
        }
        self.position = Some(world.journal.end());
        Ok(())
    }

    fn refresh(&mut self, world: &World, entity: Entity) -> Result<(), RenderError> {
        if let Some(Entry::Occupied(mut siblings)) = self.parents.remove(&entity).map(|old| self.children.entry(old))
            && siblings.get_mut().remove(&entity)
            && siblings.get().is_empty()
        {
            siblings.remove();
        }
        if let Some(Parent(parent)) = world.get(entity) {
            self.parents.insert(entity, parent);
            self.children.entry(parent).or_default().insert(entity);
        }
        drop((self.draws.remove(&entity), self.hidden.remove(&entity), self.warnings.remove(&entity)));

        let ancestry = world.ancestry(entity);
        let dead = ancestry.dead.filter(|_| ancestry.entities.len() == 1);
        let mut warnings = Vec::from_iter(dead.map(|parent| RenderError::HierarchyParentDead { entity, parent }));
        warnings.extend(ancestry.is_cycle.then_some(RenderError::HierarchyCycle { entity }));
        if draws::is_drawable(world, entity) {
            if world.visibility_along(&ancestry).effective {
                self.draws.insert(entity, draws::of(world, &ancestry, &mut self.palette, &mut warnings)?);
            } else {
                self.hidden.insert(entity);
            }
        }
        self.warnings.extend((!warnings.is_empty()).then_some((entity, warnings)));
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use glam::Vec3;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::{Material, Mesh, MeshRenderer, Transform, Visibility};

    fn summary(mirrors: &mut Mirrors, world: &World) -> Result<String, &'static str> {
        mirrors.update(&[world]).map_err(|error| error.code())?;
        let draws = Vec::from_iter(mirrors.draws().map(|draw| (draw.material.words[0], draw.model)));
        Ok(format!("{draws:?} {} {:?}", mirrors.hidden(), Vec::from_iter(mirrors.warnings())))
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 128, ..ProptestConfig::default() })]

        #[test]
        fn any_edits_leave_the_same_draws_as_a_rebuild(edits in prop::collection::vec((0..14, 0..16_usize, 0.0..1.0_f32), 0..60)) {
            let mut world = World::new();
            let mesh = world.add_mesh(Mesh::cuboid(Vec3::ONE));
            let material = world.add_material(Material::lambert(Vec3::ONE));
            let mut entities = vec![world.spawn(())];
            let mut mirrors = Mirrors::default();
            for (kind, pick, amount) in edits {
                let (entity, other) = (entities[pick % entities.len()], entities[(amount * 977.0) as usize % entities.len()]);
                let moved = Transform::at(Vec3::splat(amount));
                match kind {
                    0 | 1 => entities.push(world.spawn((MeshRenderer::new(mesh.clone(), material.clone()), moved))),
                    2 => drop(world.despawn(entity)),
                    3 | 4 => drop(world.insert(entity, moved)),
                    5 => world.set_material(&material, Material::unlit(Vec3::splat(amount))).unwrap(),
                    6 if amount < 0.2 => drop(world.insert(entity, Transform::at(Vec3::NAN))),
                    6 => drop(world.remove::<MeshRenderer>(entity)),
                    7..=9 => drop(world.insert(entity, Parent(other))),
                    10 => drop(world.remove::<Parent>(entity)),
                    11 | 12 => drop(world.insert(entity, [Visibility::Hidden, Visibility::Visible, Visibility::Inherited][pick % 3])),
                    _ => {
                        let _ = world.insert(entity, moved);
                        (0..5000).for_each(|count| drop(world.insert(entities[0], count)));
                    }
                }
                if amount < 0.7 {
                    prop_assert_eq!(summary(&mut mirrors, &world), summary(&mut Mirrors::default(), &world));
                }
            }
        }
    }
}
