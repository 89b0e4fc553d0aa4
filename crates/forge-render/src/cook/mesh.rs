//! Meshes from an application's vertices.

use glam::Vec3;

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
