//! Meshes from an application's vertices.

use glam::{DVec3, Vec3};

use crate::asset::Vertex;
use crate::{Mesh, RenderError};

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

    /// A mesh of separate flat triangles. Each takes its normal from its corners, wherever a skin or a morph puts them.
    ///
    /// Its vertices are the corners, in order.
    ///
    /// # Errors
    /// `mesh-invalid`, naming the first bad element.
    pub fn faceted(triangles: &[[[f32; 3]; 3]]) -> Result<Self, RenderError> {
        let normals_of = |corners: &[[f32; 3]; 3]| {
            let [first, second, third] = corners.map(|corner| Vec3::from(corner).as_dvec3());
            [(second - first).cross(third - first).normalize_or(DVec3::Z).as_vec3().to_array(); 3]
        };
        let normals = Vec::from_iter(triangles.iter().flat_map(normals_of));
        let indices = (0..triangles.len() as u32).map(|at| [3 * at, 3 * at + 1, 3 * at + 2]).collect();
        let mut mesh = Self::new(triangles.as_flattened(), &normals, indices)?;
        mesh.attributes.is_faceted = true;
        Ok(mesh)
    }

    /// Sets the point by which its blended submeshes are sorted, which is its origin by default.
    ///
    /// # Errors
    /// `mesh-invalid`, unless it is finite.
    pub fn with_sort_origin(self, sort_origin: Vec3) -> Result<Self, RenderError> {
        match sort_origin.to_array().iter().position(|axis| !axis.is_finite()) {
            Some(index) => Err(RenderError::MeshInvalid { field: "sort origin", index }),
            None => Ok(Self { sort_origin, ..self }),
        }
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
    /// A slot is drawn with the [`MeshRenderer`](crate::MeshRenderer)'s override, or else its default, or else
    /// [`Material::neutral`](crate::Material::neutral).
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
}
