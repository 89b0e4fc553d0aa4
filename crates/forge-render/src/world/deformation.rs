//! What bends an entity's mesh: first its morph targets, then its skin.

use std::sync::Arc;

use glam::Affine3A;

/// The matrix of each joint that the entity's mesh is [bound to](crate::Mesh::with_joints). With none, the mesh is at rest.
///
/// Each takes a vertex from its rest to the entity's own space, so it includes the inverse bind matrix.
///
/// ```
/// use forge_render::{glam::*, *};
///
/// let mut world = World::new();
/// let flag = Mesh::rectangle(2.0, 1.0).with_joints(vec![[0; 4], [1; 4], [1; 4], [0; 4]], vec![[0.25; 4]; 4])?;
/// let (flag, cloth) = (world.add_mesh(flag), world.add_material(Material::lambert(Vec3::X)));
/// world.spawn((MeshRenderer::new(flag, cloth), Skin::new([Affine3A::IDENTITY, Affine3A::from_rotation_y(0.4)])));
/// # Ok::<(), RenderError>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Skin(pub(crate) Arc<[Affine3A]>);

impl Skin {
    /// There must be a finite matrix for every joint that the mesh names.
    pub fn new(joints: impl IntoIterator<Item = Affine3A>) -> Self {
        Self(joints.into_iter().collect())
    }
}

/// How much of each [morph target](crate::Mesh::with_morph_target) the entity's mesh takes. With none, it takes nothing.
#[derive(Clone, Debug, PartialEq)]
pub struct MorphWeights(pub(crate) Arc<[f32]>);

impl MorphWeights {
    /// There must be a finite weight, of either sign, for each target.
    pub fn new(weights: impl IntoIterator<Item = f32>) -> Self {
        Self(weights.into_iter().collect())
    }
}
