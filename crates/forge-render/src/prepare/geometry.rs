//! Each batch's buffers and material, and the CPU lane's choice of rows.

use std::ops::Range;
use std::sync::Arc;

use wgpu::BufferUsages;
use wgpu::VertexFormat::{Float32x3, Float32x4};

use super::Stream;
use super::Uploads;
use super::attributes::{BoundAttributes, MeshAttributes};
use super::materials::{BoundMaterial, Materials};
use super::resident::{Copies, Resident};
use crate::gpu::Gpu;
use crate::persistent::{Draws, Frustum, ShadingNeeds, Tables};
use crate::rows::{BatchRow, InstanceRow, Row, TransformRow};
use crate::{Culling, Mesh, ShadowRole};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum MeshSet {
    Opaque,
    /// The opaque ones that fit the G-buffer.
    Deferred,
    /// The other opaque ones.
    ForwardOnly,
    Transparent,
}

/// One submesh in one material.
pub(crate) struct Batch {
    slot: u32,
    vertices: wgpu::Buffer,
    indices: Option<wgpu::Buffer>,
    /// Of the indices, or else of the vertices.
    corners: Range<u32>,
    first_visible: u32,
    pub material: BoundMaterial,
    pub attributes: Option<BoundAttributes>,
    pub is_mirrored: bool,
    pub shadow_role: ShadowRole,
    is_transparent: bool,
    is_forward_only: bool,
    may_be_specular: bool,
}

/// A batch's slot, and runs of slots of transforms.
type Runs = (u32, Vec<Range<u32>>);

pub(crate) struct Geometry {
    meshes: Copies<Mesh, BufferUsages, wgpu::Buffer>,
    attributes: MeshAttributes,
    materials: Materials,
    /// What `batches` was made from.
    tables: Arc<Tables>,
    needs: ShadingNeeds,
    /// By slot.
    batches: Vec<Option<Batch>>,
    opaque: Vec<Runs>,
    transparent: Vec<Runs>,
    /// How many rows the CPU lane was given.
    pub cpu_rows: usize,
}

impl Geometry {
    pub(super) fn new() -> Self {
        let (meshes, attributes, tables, needs, batches, opaque, transparent, cpu_rows) = Default::default();
        Self { meshes, attributes, materials: Materials::new(), tables, needs, batches, opaque, transparent, cpu_rows }
    }

    pub fn streams() -> Vec<Stream> {
        vec![
            Stream::packed(false, (0..).zip([Float32x3, Float32x3, Float32x4])),
            Stream::packed(true, TransformRow::attributes()),
        ]
    }

    /// With a frustum, the opaque rows are the CPU lane's too.
    pub(super) fn update(
        &mut self,
        (gpu, resident, uploads): (&Gpu, &Resident, &Uploads),
        Draws { tables, transparent, .. }: &Draws,
        needs: ShadingNeeds,
        frustum: Option<Frustum>,
    ) {
        let before = std::mem::replace(&mut self.tables, Arc::clone(tables));
        let is_same = Arc::ptr_eq(&before, tables)
            || before.batches == tables.batches
                && before.meshes == tables.meshes
                && before.resolved == tables.resolved
                && before.primitives == tables.primitives;
        if std::mem::replace(&mut self.needs, needs) != needs || !is_same {
            self.batches = tables
                .batches
                .iter()
                .zip(0..)
                .map(|(row, slot)| self.batch((gpu, resident, uploads), row, slot))
                .collect();
        }
        drop(before);
        self.meshes.sweep();
        self.attributes.sweep();
        self.materials.sweep();

        let (opaque, tested) = frustum.map(|frustum| self.cull(&frustum)).unwrap_or_default();
        (self.opaque, self.cpu_rows) = (opaque, tested + transparent.len());
        let sorted = Vec::from_iter(transparent.iter().map(|&slot| tables.instances.get(slot)));
        self.transparent = sorted.chunk_by(|one, next| one.batch == next.batch).map(runs).collect();
    }

    /// Also returns how many rows it tested.
    fn cull(&self, frustum: &Frustum) -> (Vec<Runs>, usize) {
        let (tables, mut visible, mut tested) = (&self.tables, vec![Vec::new(); self.batches.len()], 0);
        let is_opaque = |row: &&InstanceRow| {
            row.is_live == 1 && self.batches[row.batch as usize].as_ref().is_some_and(|batch| !batch.is_transparent)
        };
        for row in tables.instances.iter().filter(is_opaque) {
            tested += 1;
            if frustum.may_see(
                tables.primitives.get(tables.batches.get(row.batch).primitive),
                tables.transforms.get(row.transform),
            ) {
                visible[row.batch as usize].push(row);
            }
        }
        (visible.iter().filter(|rows| !rows.is_empty()).map(|rows| runs(rows)).collect(), tested)
    }

    fn batch(&self, (gpu, resident, uploads): (&Gpu, &Resident, &Uploads), row: &BatchRow, slot: u32) -> Option<Batch> {
        let row = Some(row).filter(|row| row.is_live == 1)?;
        let submesh = self.tables.meshes.get(row.primitive).as_ref()?;
        let material = &self.tables.resolved.get(row.material).as_ref()?.0;
        let (mesh, primitive) = (&submesh.mesh.0, self.tables.primitives.get(row.primitive));
        let upload = |bytes: &[u8], usage| {
            self.meshes.get(mesh, usage, || {
                uploads.count(bytes.len());
                gpu.upload("mesh", bytes, usage)
            })
        };
        Some(Batch {
            slot,
            vertices: upload(bytemuck::cast_slice(&mesh.vertices), BufferUsages::VERTEX),
            indices: submesh.is_indexed.then(|| upload(bytemuck::cast_slice(&mesh.triangles), BufferUsages::INDEX)),
            corners: primitive.first..primitive.first + primitive.count,
            first_visible: row.first_visible,
            material: self.materials.get((gpu, resident, uploads), material),
            attributes: self.attributes.get(gpu, uploads, submesh),
            is_mirrored: row.is_mirrored == 1,
            shadow_role: ShadowRole { casts: row.casts_shadows == 1, receives: row.receives_shadows == 1 },
            is_forward_only: self.tables.is_forward_only(row, self.needs),
            is_transparent: material.alpha.is_transparent(),
            may_be_specular: material.may_be_specular(),
        })
    }

    pub fn may_be_specular(&self) -> bool {
        self.batches.iter().flatten().any(|batch| batch.may_be_specular)
    }

    pub fn batch_count(&self) -> usize {
        self.batches.iter().flatten().count()
    }

    pub fn opaque_batches(&self, set: MeshSet) -> impl Iterator<Item = &Batch> {
        self.batches.iter().flatten().filter(move |batch| !batch.is_transparent && batch.is_in(set))
    }

    /// What the CPU lane draws into a shadow map.
    pub fn casters_within(&self, frustum: &Frustum) -> impl Iterator<Item = (&Batch, Vec<Range<u32>>)> {
        let visible = self.cull(frustum).0.into_iter();
        let batches = visible.filter_map(|(slot, runs)| Some((self.batches[slot as usize].as_ref()?, runs)));
        batches.filter(|(batch, _)| batch.shadow_role.casts)
    }

    /// What the CPU lane draws, in order.
    pub fn runs(&self, set: MeshSet) -> impl Iterator<Item = (&Batch, &[Range<u32>])> {
        let runs = if set == MeshSet::Transparent { &self.transparent } else { &self.opaque };
        let batches = runs.iter().filter_map(|(slot, runs)| Some((self.batches[*slot as usize].as_ref()?, &runs[..])));
        batches.filter(move |(batch, _)| batch.is_in(set))
    }
}

/// The rows are of one batch.
fn runs(rows: &[&InstanceRow]) -> Runs {
    let neighbours = rows.chunk_by(|one, next| one.transform + 1 == next.transform);
    (rows[0].batch, neighbours.map(|run| run[0].transform..run[0].transform + run.len() as u32).collect())
}

impl Batch {
    fn is_in(&self, set: MeshSet) -> bool {
        match set {
            MeshSet::Opaque => !self.is_transparent,
            MeshSet::Deferred => !self.is_transparent && !self.is_forward_only,
            MeshSet::ForwardOnly => self.is_forward_only,
            MeshSet::Transparent => self.is_transparent,
        }
    }

    /// Whether each row draws its backs, and then its fronts.
    pub fn draws_sides_apart(&self) -> bool {
        self.is_transparent && self.material.variant.is_double_sided
    }

    pub fn draw_calls(&self, runs: &[Range<u32>]) -> usize {
        if self.draws_sides_apart() { runs.iter().map(|run| 2 * run.len()).sum() } else { runs.len() }
    }

    pub fn bind(&self, pass: &mut wgpu::RenderPass) {
        pass.set_bind_group(2, &self.material.bindings, &[]);
        self.attributes.iter().for_each(|attributes| pass.set_bind_group(3, &attributes.bindings, &[]));
        pass.set_vertex_buffer(0, self.vertices.slice(..));
        self.indices.iter().for_each(|indices| pass.set_index_buffer(indices.slice(..), wgpu::IndexFormat::Uint32));
    }

    pub fn draw_runs(&self, pass: &mut wgpu::RenderPass, transforms: &wgpu::Buffer, runs: &[Range<u32>]) {
        pass.set_vertex_buffer(1, transforms.slice(..));
        for run in runs.iter().cloned() {
            match self.indices {
                Some(_) => pass.draw_indexed(self.corners.clone(), 0, run),
                None => pass.draw(self.corners.clone(), run),
            }
        }
    }

    /// The buffer's offset stands in for a first instance, which not every device lets an indirect draw have.
    pub fn draw_culled(&self, pass: &mut wgpu::RenderPass, rows: &wgpu::Buffer, draws: &wgpu::Buffer) {
        pass.set_vertex_buffer(1, rows.slice(u64::from(self.first_visible) * size_of::<TransformRow>() as u64..));
        let arguments = u64::from(self.slot) * 4 * Culling::DRAW_WORDS as u64;
        match self.indices {
            Some(_) => pass.draw_indexed_indirect(draws, arguments),
            None => pass.draw_indirect(draws, arguments),
        }
    }
}
