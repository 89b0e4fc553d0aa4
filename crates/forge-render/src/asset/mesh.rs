//! Triangle meshes.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

use super::Attributes;
use crate::{Handle, Material};

/// Indexed triangles with a normal at each vertex. The front winds counter-clockwise, and the back is culled
/// unless the material is [double-sided](Material::with_double_sided).
#[derive(Clone, Debug, PartialEq)]
pub struct Mesh {
    pub(crate) vertices: Vec<Vertex>,
    pub(crate) triangles: Vec<[u32; 3]>,
    pub(crate) has_uv_set: [bool; 2],
    pub(crate) attributes: Attributes,
    pub(crate) sort_origin: Vec3,
    /// Runs of triangles, each with its slot. None means one run, in slot 0.
    pub(crate) submeshes: Vec<(Range<u32>, usize)>,
    /// Each slot's default material.
    pub(crate) slots: Vec<Option<Handle<Material>>>,
}

/// As in `geometry/vertex.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
pub(crate) struct Vertex {
    pub position: [f32; 3],
    pub normal: [f32; 3],
    pub uvs: [[f32; 2]; 2],
}

impl Mesh {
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
            attributes: Attributes::default(),
            sort_origin: Vec3::ZERO,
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
