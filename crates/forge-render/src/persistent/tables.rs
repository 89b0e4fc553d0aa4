//! Every attached world's draws, as tables of rows.

use std::ops::Range;
use std::sync::Arc;

use glam::{DAffine3, DMat4, Vec3};

use super::draws::Draw;
use super::table::{Shared, Slots, Table};
use super::{Deformation, Resolved, ShadingNeeds};
use crate::asset::Bounds;
use crate::rows::{BatchRow, InstanceRow, MaterialRow, PrimitiveRow, TransformRow};
use crate::{Mesh, ShadowRole};

/// Equal only to itself.
pub(crate) struct Same<T>(pub Arc<T>);

impl<T> Clone for Same<T> {
    fn clone(&self) -> Self {
        Self(Arc::clone(&self.0))
    }
}

impl<T> PartialEq for Same<T> {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

/// What the CPU keeps of a primitive.
#[derive(Clone, PartialEq)]
pub(crate) struct Submesh {
    pub mesh: Same<Mesh>,
    /// Whether its indices are needed.
    pub is_indexed: bool,
    pub deformation: Option<Same<Deformation>>,
    rest: Bounds,
}

#[derive(Clone, Default)]
pub(crate) struct Tables {
    pub transforms: Table<TransformRow>,
    pub instances: Table<InstanceRow>,
    pub primitives: Table<PrimitiveRow>,
    pub materials: Table<MaterialRow>,
    pub batches: Table<BatchRow>,
    /// By primitive.
    pub meshes: Table<Option<Submesh>>,
    /// By material.
    pub resolved: Table<Option<Same<Resolved>>>,
    /// The sum of the batches' capacities.
    pub capacity: u32,
}

impl Tables {
    /// Whether a batch is opaque, and yet is shaded by something for which the G-buffer has no room.
    pub fn is_forward_only(&self, batch: &BatchRow, needs: ShadingNeeds) -> bool {
        let overflows = |Same(material): &Same<Resolved>| {
            // A shadow's bias is along the normal before its map.
            let differs_in_shadow = material.may_map_normals || batch.receives_shadows == 0;
            let has_more = material.may_emit
                || material.layers.is_some()
                || (needs.has_indirect_light && material.may_occlude)
                || (needs.has_shadows && differs_in_shadow);
            has_more && !material.alpha.is_transparent()
        };
        batch.is_live == 1 && self.resolved.get(batch.material).as_ref().is_some_and(overflows)
    }
}

/// The slots of one entity.
#[derive(Default)]
pub(super) struct Holding {
    transforms: Vec<u32>,
    /// For each transform, one for each draw.
    pub instances: Vec<u32>,
    deformation: Option<Arc<Deformation>>,
}

/// The tables, and which of their slots are in use.
#[derive(Default)]
pub(super) struct Store {
    tables: Tables,
    /// None once they have changed.
    published: Option<Arc<Tables>>,
    transforms: Slots,
    instances: Slots,
    /// By the mesh's address and the first triangle. A deformed one belongs to one entity, named by its first transform.
    primitives: Shared<(usize, u32, Option<u32>)>,
    /// By world and rank.
    materials: Shared<(u64, usize)>,
    batches: Shared<(u32, u32, bool, ShadowRole)>,
    is_outgrown: bool,
}

impl Store {
    pub fn rows(&self) -> usize {
        self.instances.in_use()
    }

    /// Gives an entity a row for each draw at each model, in the slots that it had. Returns whether anything changed.
    pub fn place(
        &mut self,
        holding: &mut Holding,
        (world, frame): (u64, u32),
        models: &[DAffine3],
        draws: &[Draw],
    ) -> bool {
        let (mut is_changed, mut instances) = (holding.instances.len() != models.len() * draws.len(), 0);
        let models = if draws.is_empty() { &[] } else { models };
        let earlier = holding.deformation.take();
        let pose = draws.iter().find_map(|draw| draw.pose.clone());
        holding.deformation = pose.map(|pose| Deformation::following(earlier.clone(), pose, frame));
        is_changed |= earlier.map(Same) != holding.deformation.clone().map(Same);
        for (at, model) in models.iter().enumerate() {
            let before = holding.transforms.get(at).map(|&slot| *self.tables.transforms.get(slot));
            holding.transforms.extend(before.is_none().then(|| self.transforms.take()));
            let transform = holding.transforms[at];
            is_changed |= self.tables.transforms.set(transform, transform_row(model, before, frame));
            for draw in draws {
                // The new batch is joined before the old one is left, so that one which is both keeps its slot.
                let deformation = holding.deformation.as_ref().filter(|_| draw.pose.is_some());
                let primitive = self.acquire_primitive(draw, deformation, holding.transforms[0]);
                let batch = self.join(world, draw, primitive, model.matrix3.determinant() < 0.0);
                match holding.instances.get(instances) {
                    Some(&slot) => self.leave(self.tables.instances.get(slot).batch),
                    None => holding.instances.push(self.instances.take()),
                }
                is_changed |= self
                    .tables
                    .instances
                    .set(holding.instances[instances], InstanceRow { is_live: 1, transform, batch });
                instances += 1;
            }
        }
        holding.transforms.drain(models.len()..).for_each(|slot| self.transforms.give_back(slot));
        for slot in holding.instances.drain(instances..) {
            self.leave(self.tables.instances.get(slot).batch);
            self.tables.instances.set(slot, InstanceRow::default());
            self.instances.give_back(slot);
        }
        self.published.take_if(|_| is_changed);
        is_changed
    }

    /// Returns the material's slot, if anything uses it.
    pub fn repaint(&mut self, (world, rank): (u64, usize), material: &Arc<Resolved>) -> Option<u32> {
        self.materials.find((world, rank)).inspect(|&slot| self.set_material(slot, material))
    }

    pub fn material_of(&self, instance: u32) -> u32 {
        self.tables.batches.get(self.tables.instances.get(instance).batch).material
    }

    pub fn material_slot(&self, world: u64, rank: usize) -> Option<u32> {
        self.materials.find((world, rank))
    }

    /// The same tables as last time, if nothing has changed.
    pub fn publish(&mut self) -> Arc<Tables> {
        if std::mem::take(&mut self.is_outgrown) {
            self.share_out_visible_rows();
        }
        Arc::clone(self.published.get_or_insert_with(|| Arc::new(self.tables.clone())))
    }

    fn share_out_visible_rows(&mut self) {
        let (batches, mut first_visible) = (&mut self.tables.batches, 0);
        for slot in 0..batches.len() as u32 {
            let (row, users) = (*batches.get(slot), self.batches.users(slot));
            let capacity = if users > row.capacity { users + users / 4 } else { row.capacity };
            if row.is_live == 1 && batches.set(slot, BatchRow { first_visible, capacity, ..row }) {
                self.published = None;
            }
            first_visible += capacity;
        }
        self.tables.capacity = first_visible;
    }

    fn set_material(&mut self, slot: u32, material: &Arc<Resolved>) {
        if self.tables.resolved.set(slot, Some(Same(Arc::clone(material)))) {
            self.tables.materials.set(slot, MaterialRow { alpha_mode: material.alpha.number() });
            self.published = None;
        }
    }

    fn acquire_primitive(&mut self, draw: &Draw, deformation: Option<&Arc<Deformation>>, owner: u32) -> u32 {
        let Draw { mesh, triangles, .. } = draw;
        let key = (Arc::as_ptr(mesh).addr(), triangles.start, deformation.map(|_| owner));
        let (primitive, is_new) = self.primitives.acquire(key);
        let deformation = deformation.cloned().map(Same);
        let known = if is_new { None } else { self.tables.meshes.get(primitive).as_ref() };
        if known.is_none_or(|known| known.deformation != deformation) {
            let submesh =
                Submesh { deformation, ..known.cloned().unwrap_or_else(|| Submesh::at_rest(mesh, triangles)) };
            self.tables.primitives.set(primitive, submesh.row(triangles));
            self.tables.meshes.set(primitive, Some(submesh));
        }
        primitive
    }

    fn join(&mut self, world: u64, draw: &Draw, primitive: u32, is_mirrored: bool) -> u32 {
        let Draw { material: resolved, material_rank, shadow_role, .. } = draw;
        let (material, _) = self.materials.acquire((world, *material_rank));
        self.set_material(material, resolved);
        let (batch, is_new) = self.batches.acquire((primitive, material, is_mirrored, *shadow_role));
        if is_new {
            let row = BatchRow {
                is_live: 1,
                primitive,
                material,
                is_mirrored: is_mirrored.into(),
                casts_shadows: shadow_role.casts.into(),
                receives_shadows: shadow_role.receives.into(),
                ..BatchRow::default()
            };
            self.tables.batches.set(batch, row);
        }
        // One of the users may be about to leave.
        self.is_outgrown |= self.batches.users(batch) > self.tables.batches.get(batch).capacity;
        batch
    }

    fn leave(&mut self, batch: u32) {
        let BatchRow { primitive, material, .. } = *self.tables.batches.get(batch);
        if self.primitives.release(primitive) {
            self.tables.meshes.set(primitive, None);
        }
        if self.materials.release(material) {
            self.tables.resolved.set(material, None);
        }
        if self.batches.release(batch) {
            self.tables.batches.set(batch, BatchRow::default());
        }
    }
}

fn transform_row(model: &DAffine3, earlier: Option<TransformRow>, frame: u32) -> TransformRow {
    let rows = |matrix: DMat4| [0, 1, 2].map(|row| matrix.row(row).as_vec4().to_array());
    let now = rows(DMat4::from(*model));
    let ([before_x, before_y, before_z], moved_at) = match earlier {
        None => (now, 0),
        Some(row) if [row.model_x, row.model_y, row.model_z] == now => return row,
        // An attempt at this frame was aborted, and does not count.
        Some(row) if row.born_at == frame => (now, 0),
        Some(row) if row.moved_at == frame => ([row.before_x, row.before_y, row.before_z], frame),
        Some(row) => ([row.model_x, row.model_y, row.model_z], frame),
    };
    let ([model_x, model_y, model_z], normals) = (now, model.matrix3.inverse().as_mat3());
    TransformRow {
        model_x,
        model_y,
        model_z,
        before_x,
        before_y,
        before_z,
        moved_at,
        // The columns of the inverse are the rows of its transpose.
        normal_x: normals.x_axis.into(),
        normal_y: normals.y_axis.into(),
        normal_z: normals.z_axis.extend(0.0).into(),
        born_at: earlier.map_or(frame, |row| row.born_at),
    }
}

impl Submesh {
    fn at_rest(mesh: &Arc<Mesh>, triangles: &Range<u32>) -> Self {
        let corners = mesh.triangles[triangles.start as usize..triangles.end as usize].as_flattened();
        Self {
            mesh: Same(Arc::clone(mesh)),
            is_indexed: corners.iter().zip(3 * triangles.start..).any(|(&corner, in_order)| corner != in_order),
            deformation: None,
            rest: Bounds::of(corners.iter().map(|&corner| Vec3::from(mesh.vertices[corner as usize].position))),
        }
    }

    fn row(&self, triangles: &Range<u32>) -> PrimitiveRow {
        let bounds = match &self.deformation {
            Some(Same(deformation)) => deformation.now.bounds(&self.mesh.0, self.rest),
            None => self.rest,
        };
        PrimitiveRow {
            center: bounds.center().into(),
            first: 3 * triangles.start,
            half_size: bounds.half_size().into(),
            count: 3 * triangles.len() as u32,
        }
    }
}
