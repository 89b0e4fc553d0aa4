//! The renderer's own copy of what each world draws, kept current from the world's journal.

use std::collections::BTreeMap;
use std::sync::{Arc, Weak};

use glam::DAffine3;

use super::Checker;
use crate::world::Change;
use crate::{Entity, Material, Mesh, MeshRenderer, RenderError, World};

#[derive(Clone)]
pub(crate) struct Draw {
    pub mesh: Arc<Mesh>,
    pub material: Material,
    pub model: DAffine3,
}

struct Mirror {
    world: Weak<()>,
    /// How much of the journal has been applied; none before the first complete rebuild.
    position: Option<u64>,
    draws: BTreeMap<Entity, Draw>,
}

#[derive(Default)]
pub(super) struct Mirrors(Vec<Mirror>);

impl Mirrors {
    /// The draws of `worlds`, in order. A world that is not among them is forgotten.
    pub fn update(&mut self, worlds: &[&World]) -> Result<Vec<Draw>, RenderError> {
        let mut known = std::mem::take(&mut self.0);
        self.0.extend(worlds.iter().map(|world| {
            let world = Arc::downgrade(&world.identity);
            match known.iter().position(|mirror| mirror.world.ptr_eq(&world)) {
                Some(index) => known.swap_remove(index),
                None => Mirror { world, position: None, draws: BTreeMap::new() },
            }
        }));
        for (mirror, world) in self.0.iter_mut().zip(worlds) {
            mirror.update(world)?;
        }
        Ok(self.0.iter().flat_map(|mirror| mirror.draws.values()).cloned().collect())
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
        let entities = changed.unwrap_or_else(|| {
            self.draws.clear();
            world.all::<MeshRenderer>().into_iter().map(|(entity, _)| entity).collect()
        });
        for entity in entities {
            match world.get::<MeshRenderer>(entity) {
                Some(renderer) => self.draws.insert(entity, Draw::new(world, entity, &renderer)?),
                None => self.draws.remove(&entity),
            };
        }
        self.position = Some(world.journal.end());
        Ok(())
    }
}

impl Draw {
    fn new(world: &World, entity: Entity, renderer: &MeshRenderer) -> Result<Self, RenderError> {
        let missing = |kind| RenderError::AssetMissing { kind, entity: Some(entity) };
        let mesh = world.meshes.get(&renderer.mesh).ok_or_else(|| missing("mesh"))?;
        let material = **world.materials.get(&renderer.material).ok_or_else(|| missing("material"))?;
        let check = Checker(entity);
        check.color("Material color", material.color)?;
        for (field, value) in [("Material metalness", material.metalness), ("Material roughness", material.roughness)] {
            check.require((0.0..=1.0).contains(&value), field, &value, "a number from 0 to 1")?;
        }
        let (translation, rotation, scale) = check.placement(world)?;
        let model = DAffine3::from_scale_rotation_translation(scale, rotation, translation);
        Ok(Self { mesh: Arc::clone(mesh), material, model })
    }
}

#[cfg(test)]
mod tests {
    use glam::Vec3;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::Transform;

    fn summary(mirrors: &mut Mirrors, world: &World) -> Result<Vec<(Material, DAffine3)>, &'static str> {
        let draws = mirrors.update(&[world]).map_err(|error| error.code())?;
        Ok(draws.iter().map(|draw| (draw.material, draw.model)).collect())
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 64, ..ProptestConfig::default() })]

        #[test]
        fn any_edits_leave_the_same_draws_as_a_rebuild(edits in prop::collection::vec((0..8, 0..16_usize, 0.0..1.0_f32), 0..60)) {
            let mut world = World::new();
            let mesh = world.add_mesh(Mesh::cuboid(Vec3::ONE));
            let material = world.add_material(Material::lambert(Vec3::ONE));
            let mut entities = vec![world.spawn(())];
            let mut mirrors = Mirrors::default();
            for (kind, pick, amount) in edits {
                let entity = entities[pick % entities.len()];
                let moved = Transform::at(Vec3::splat(amount));
                match kind {
                    0 | 1 => entities.push(world.spawn((MeshRenderer::new(mesh.clone(), material.clone()), moved))),
                    2 => drop(world.despawn(entity)),
                    3 => drop(world.insert(entity, moved)),
                    4 => world.set_material(&material, Material::unlit(Vec3::splat(amount))).unwrap(),
                    5 => drop(world.insert(entity, Transform::at(Vec3::NAN))),
                    6 => drop(world.remove::<MeshRenderer>(entity)),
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
