//! Triangle meshes.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

use crate::{Handle, Material, RenderError};

/// Indexed triangles with a normal at each vertex. The front winds counter-clockwise; the back is culled.
#[derive(Clone, Debug, PartialEq)]
pub struct Mesh {
    pub(crate) vertices: Vec<Vertex>,
    pub(crate) triangles: Vec<[u32; 3]>,
    pub(crate) has_uv_set: [bool; 2],
    /// Runs of triangles, each with its slot. None means one run, in slot 0.
    submeshes: Vec<(Range<u32>, usize)>,
    /// Each slot's default material.
    pub(crate) slots: Vec<Option<Handle<Material>>>,
}

/// As in `mesh.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
pub(crate) struct Vertex {
    pub position: [f32; 3],
    normal: [f32; 3],
    uvs: [[f32; 2]; 2],
}

impl Mesh {
    /// A mesh from its vertices. Normals may have any length but zero.
    ///
    /// # Errors
    /// `mesh-invalid`, naming the first bad element.
    pub fn new(positions: &[[f32; 3]], normals: &[[f32; 3]], triangles: Vec<[u32; 3]>) -> Result<Self, RenderError> {
        let invalid = |field, index| RenderError::MeshInvalid { field, index };
        if normals.len() != positions.len() {
            return Err(invalid("normals", normals.len().min(positions.len())));
        }
        let stray =
            triangles.iter().position(|corners| corners.iter().any(|&corner| corner as usize >= positions.len()));
        if let Some(index) = stray.or(triangles.is_empty().then_some(0)) {
            return Err(invalid("triangles", index));
        }
        let vertex = |(index, (&position, &normal)): (usize, (&[f32; 3], &[f32; 3]))| {
            if !Vec3::from(position).is_finite() {
                return Err(invalid("positions", index));
            }
            let normal = Vec3::from(normal).as_dvec3().try_normalize().ok_or_else(|| invalid("normals", index))?;
            Ok(Vertex { position, normal: normal.as_vec3().into(), uvs: Default::default() })
        };
        Ok(Self {
            vertices: positions.iter().zip(normals).enumerate().map(vertex).collect::<Result<_, _>>()?,
            triangles,
            has_uv_set: [false; 2],
            ..Self::empty()
        })
    }

    /// Gives each vertex its coordinates in UV set 0 or 1. v runs down a texture.
    ///
    /// # Errors
    /// `mesh-invalid`.
    pub fn with_uvs(mut self, set: usize, uvs: &[[f32; 2]]) -> Result<Self, RenderError> {
        let stray = uvs.iter().position(|uv| !uv.iter().all(|axis| axis.is_finite()));
        if let Some(index) = stray.or((set > 1 || uvs.len() != self.vertices.len()).then_some(uvs.len())) {
            return Err(RenderError::MeshInvalid { field: "uvs", index });
        }
        self.vertices.iter_mut().zip(uvs).for_each(|(vertex, &uv)| vertex.uvs[set] = uv);
        self.has_uv_set[set] = true;
        Ok(self)
    }

    /// Splits the triangles into runs, each given as its length and its material slot.
    ///
    /// A slot is drawn with the [`MeshRenderer`](crate::MeshRenderer)'s override, or else its default, or else [`Material::neutral`].
    ///
    /// ```
    /// use forge_render::{glam::Vec3, *};
    ///
    /// let mut world = World::new();
    /// let [wood, brass] = [0.0, 1.0].map(|metal| world.add_material(Material::standard(Vec3::splat(0.6), metal, 0.4)));
    /// let chest = Mesh::cuboid(Vec3::ONE).with_submeshes(&[(10, 0), (2, 1)])?.with_slots(vec![Some(wood), None]);
    /// let chest = world.add_mesh(chest);
    /// world.spawn((MeshRenderer::with_overrides(chest, vec![None, Some(brass)]),));
    /// # Ok::<(), RenderError>(())
    /// ```
    ///
    /// # Errors
    /// `mesh-invalid`, unless the runs hold every triangle once.
    pub fn with_submeshes(mut self, runs: &[(u32, usize)]) -> Result<Self, RenderError> {
        if runs.iter().map(|run| u64::from(run.0)).sum::<u64>() != self.triangles.len() as u64 {
            return Err(RenderError::MeshInvalid { field: "submeshes", index: runs.len() });
        }
        let mut end = 0;
        self.submeshes = Vec::from_iter(runs.iter().map(|&(length, slot)| {
            end += length;
            (end - length..end, slot)
        }));
        Ok(self)
    }

    /// Declares the material slots, each with its default. A new mesh has one, with none.
    #[must_use]
    pub fn with_slots(self, defaults: Vec<Option<Handle<Material>>>) -> Self {
        Self { slots: defaults, ..self }
    }

    pub(crate) fn submeshes(&self) -> impl Iterator<Item = (Range<u32>, usize)> {
        let whole = self.submeshes.is_empty().then_some((0..self.triangles.len() as u32, 0));
        self.submeshes.iter().cloned().chain(whole).filter(|(run, _)| !run.is_empty())
    }

    pub(crate) fn empty() -> Self {
        Self {
            vertices: Vec::new(),
            triangles: Vec::new(),
            has_uv_set: [true, false],
            submeshes: Vec::new(),
            slots: vec![None],
        }
    }

    /// A rectangle centred on the origin and facing +Z, which UV set 0 covers.
    pub fn rectangle(width: f32, height: f32) -> Self {
        let mut mesh = Self::empty();
        mesh.push_face(Vec3::X, Vec3::Y, 0.0, Vec3::new(width, height, 0.0));
        mesh
    }

    /// A box centred on the origin, with edges of length `size`. UV set 0 covers each face.
    pub fn cuboid(size: Vec3) -> Self {
        let mut mesh = Self::empty();
        for (u, v) in [(Vec3::X, Vec3::Y), (Vec3::Y, Vec3::Z), (Vec3::Z, Vec3::X)] {
            mesh.push_face(u, v, 1.0, size);
            mesh.push_face(v, u, 1.0, size);
        }
        mesh
    }

    fn push_face(&mut self, u: Vec3, v: Vec3, offset: f32, size: Vec3) {
        let normal = u.cross(v);
        let corners = [-u - v, u - v, u + v, v - u].map(|corner| (corner + normal * offset) * size / 2.0);
        self.push_quad(corners, normal, [[0.0, 0.0], [1.0, 1.0]]);
    }

    /// Corners run counter-clockwise from the bottom left, and `uvs` are those of the top left and the bottom right.
    pub(crate) fn push_quad(
        &mut self,
        corners: [Vec3; 4],
        normal: Vec3,
        [[left, top], [right, bottom]]: [[f32; 2]; 2],
    ) {
        let (first, uvs) = (self.vertices.len() as u32, [[left, bottom], [right, bottom], [right, top], [left, top]]);
        let vertex =
            |(corner, uv): (Vec3, _)| Vertex { position: corner.into(), normal: normal.into(), uvs: [uv, [0.0; 2]] };
        self.vertices.extend(corners.into_iter().zip(uvs).map(vertex));
        self.triangles.extend([[first, first + 1, first + 2], [first, first + 2, first + 3]]);
    }
}
