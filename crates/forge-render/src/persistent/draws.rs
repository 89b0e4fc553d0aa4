//! What one entity draws: its submeshes, each with the material that its slot comes to.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use glam::DAffine3;

use super::{Pose, Resolved};
use crate::world::{Ancestry, Checker, Drawable};
use crate::{Entity, Instances, Material, Mesh, MeshRenderer, RenderError, ShadowRole, World};

/// One submesh of one entity, wherever that is placed.
#[derive(Clone, Debug)]
pub(crate) struct Draw {
    pub mesh: Arc<Mesh>,
    pub triangles: Range<u32>,
    pub material: Arc<Resolved>,
    /// Only the mesh of a `MeshRenderer` can have one, so an entity's draws never differ in it.
    pub pose: Option<Pose>,
    /// From the origin down to the foot, before any scale.
    pub drop_to_foot: f64,
    /// The order in which the world stored the material; the neutral one comes last.
    pub material_rank: usize,
    pub shadow_role: ShadowRole,
}

/// One world's materials, each resolved once, by rank.
#[derive(Default)]
pub(super) struct MaterialCache(pub HashMap<usize, Arc<Resolved>>);

pub(super) fn is_drawable(world: &World, entity: Entity) -> bool {
    #[cfg(feature = "authoring")]
    if crate::world::authoring::is_on(world, entity) {
        return true;
    }
    world.has::<MeshRenderer>(entity)
}

/// Each place at which an entity is drawn.
pub(super) fn models(world: &World, ancestry: &Ancestry) -> Result<Vec<DAffine3>, RenderError> {
    let (entity, model) = (ancestry.entities[0], Checker::placement_along(world, ancestry)?.model);
    let Some(Instances(places)) = world.get(entity) else { return Ok(vec![model]) };
    places.iter().map(|&place| Ok(model * Checker(entity).transform(place)?.model)).collect()
}

/// What is passed over, but does not stop the frame, is added to `warnings`.
pub(super) fn of(
    world: &World,
    entity: Entity,
    material_cache: &mut MaterialCache,
    warnings: &mut Vec<RenderError>,
) -> Result<Vec<Draw>, RenderError> {
    let mut draws = Vec::new();
    let shadow_role = world.get(entity).unwrap_or_default();
    let renderer = world.get::<MeshRenderer>(entity);
    let handle = renderer.as_ref().map(|renderer| renderer.mesh.clone());
    let of_renderer = renderer.into_iter().map(|MeshRenderer { mesh, overrides }| {
        let mesh = world.meshes.get(&mesh).ok_or(RenderError::AssetMissing { kind: "mesh", entity: Some(entity) })?;
        Ok(Drawable { mesh: Arc::clone(mesh), overrides, drop_to_foot: 0.0 })
    });
    #[cfg(feature = "authoring")]
    let of_renderer = of_renderer.chain(crate::world::authoring::drawables(world, entity));

    for drawable in of_renderer {
        let Drawable { mesh, overrides, drop_to_foot } = drawable?;
        let pose = Pose::of(world, entity, &mesh)?;
        let slots = mesh.slots.len();
        if overrides.len() > slots {
            warnings.push(RenderError::MaterialOverrideOverflow { entity, overrides: overrides.len(), slots });
        }
        for (triangles, slot_index) in mesh.submeshes() {
            let default = mesh.slots.get(slot_index).ok_or(RenderError::MeshMaterialSlotsMissing {
                entity,
                slot_index,
                slots,
            })?;
            let mut chosen = overrides.get(slot_index).and_then(Option::as_ref);
            if let Some(handle) = chosen.take_if(|handle| world.materials.get(handle).is_none()).cloned() {
                warnings.push(RenderError::MaterialOverrideInvalid { entity, slot_index, handle });
            }
            let (material_rank, material) = match chosen.or(default.as_ref()) {
                None => material_cache.get(usize::MAX, || Resolved::new(&Material::neutral(), world))?,
                Some(chosen) => {
                    let not_ready = || {
                        let mesh = handle.clone().expect("only a stored mesh has defaults");
                        RenderError::MeshDefaultMaterialNotReady { mesh, slot_index, material: chosen.clone() }
                    };
                    let material = world.materials.get(chosen).ok_or_else(not_ready)?;
                    material_cache.get(chosen.index, || Resolved::new(material, world))?
                }
            };
            if let Some(slot) = material.textures.iter().flatten().find(|slot| !mesh.has_uv_set[slot.uv_set as usize]) {
                return Err(RenderError::MeshUvSetMissing { entity, uv_set: slot.uv_set });
            }
            draws.push(Draw {
                mesh: Arc::clone(&mesh),
                triangles,
                material,
                pose: pose.clone(),
                drop_to_foot: drop_to_foot.into(),
                material_rank,
                shadow_role,
            });
        }
    }
    Ok(draws)
}

impl MaterialCache {
    fn get(
        &mut self,
        rank: usize,
        resolve: impl FnOnce() -> Result<Resolved, RenderError>,
    ) -> Result<(usize, Arc<Resolved>), RenderError> {
        let resolved = match self.0.get(&rank) {
            Some(known) => Arc::clone(known),
            None => Arc::clone(self.0.entry(rank).or_insert(Arc::new(resolve()?))),
        };
        Ok((rank, resolved))
    }
}
