//! Triangle meshes.

use glam::Vec3;

use crate::RenderError;

/// Indexed triangles with a normal at each vertex. The front winds counter-clockwise; the back is culled.
#[derive(Clone, Debug, PartialEq)]
pub struct Mesh {
    /// Position, then unit normal.
    pub(crate) vertices: Vec<[[f32; 3]; 2]>,
    pub(crate) triangles: Vec<[u32; 3]>,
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
            Ok([position, normal.as_vec3().into()])
        };
        Ok(Self {
            vertices: positions.iter().zip(normals).enumerate().map(vertex).collect::<Result<_, _>>()?,
            triangles,
        })
    }

    /// A rectangle centred on the origin and facing +Z.
    pub fn rectangle(width: f32, height: f32) -> Self {
        let mut mesh = Self { vertices: Vec::new(), triangles: Vec::new() };
        mesh.push_face(Vec3::X, Vec3::Y, 0.0, Vec3::new(width, height, 0.0));
        mesh
    }

    /// A box centred on the origin, with edges of length `size`.
    pub fn cuboid(size: Vec3) -> Self {
        let mut mesh = Self { vertices: Vec::new(), triangles: Vec::new() };
        for (u, v) in [(Vec3::X, Vec3::Y), (Vec3::Y, Vec3::Z), (Vec3::Z, Vec3::X)] {
            mesh.push_face(u, v, 1.0, size);
            mesh.push_face(v, u, 1.0, size);
        }
        mesh
    }

    fn push_face(&mut self, u: Vec3, v: Vec3, offset: f32, size: Vec3) {
        let (first, normal) = (self.vertices.len() as u32, u.cross(v));
        let vertex = |corner: Vec3| [((corner + normal * offset) * size / 2.0).into(), normal.into()];
        self.vertices.extend([-u - v, u - v, u + v, v - u].map(vertex));
        self.triangles.extend([[first, first + 1, first + 2], [first, first + 2, first + 3]]);
    }
}
