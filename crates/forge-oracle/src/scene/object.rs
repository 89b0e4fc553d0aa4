//! One thing in a scene.

use glam::DVec3;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    Copies, Cuboid, Material, Mesh, Particles, Pose, Quad, Sphere, Sprite, Text, Tilemap, is_default, is_true, yes,
};

/// Exactly one shape, and its material. Only its fronts are drawn, unless its material is double-sided or it is a strip of particles.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[non_exhaustive]
pub struct Object {
    /// What its children, and the steps of a sequence, call it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// The name of the object whose visibility it inherits. Its coordinates are still the world's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub parent: Option<String>,
    /// Whether it is drawn.
    #[serde(default, skip_serializing_if = "is_default")]
    pub visibility: Visibility,
    /// If it is blended, it is drawn over those of lower layers.
    #[serde(default, skip_serializing_if = "is_default")]
    pub layer: i32,
    /// Whether it shades others, and itself, from a light that has a shadow. Particles never do.
    #[serde(default = "yes", skip_serializing_if = "is_true")]
    pub cast_shadow: bool,
    /// Whether shadows fall on it.
    #[serde(default = "yes", skip_serializing_if = "is_true")]
    pub receive_shadow: bool,
    /// Where it has been moved to. Particles have none.
    #[serde(default, skip_serializing_if = "is_default")]
    pub pose: Pose,
    /// The three rows of an affine matrix, which applies after the pose. Particles have none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub matrix: Option<[[f64; 4]; 3]>,
    /// One for each of its mesh's morph targets. Without them, each is 0.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub morph_weights: Vec<f64>,
    /// For each joint that its mesh names, the three rows of an affine matrix. It applies after morphing.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub skin: Vec<[[f64; 4]; 3]>,
    /// Repeats a quad, box, sphere or mesh.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub copies: Option<Copies>,
    /// A parallelogram.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub quad: Option<Quad>,
    /// A box with flat faces.
    #[serde(rename = "box", default, skip_serializing_if = "Option::is_none")]
    pub cuboid: Option<Cuboid>,
    /// A sphere of triangles with smooth normals.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sphere: Option<Sphere>,
    /// Any triangles.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mesh: Option<Mesh>,
    /// One cell of the material's texture.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sprite: Option<Sprite>,
    /// Glyphs from the material's texture.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub text: Option<Text>,
    /// A grid of cells of the material's texture.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tilemap: Option<Tilemap>,
    /// Unlit, blended particles.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub particles: Option<Particles>,
    /// How the shape looks. Every object has one, but a mesh with submeshes.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub material: Option<Material>,
    /// For each submesh, a material in place of its default, or null.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub overrides: Vec<Option<Material>>,
}

/// Whether an object is drawn.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Visibility {
    /// As its parent is, or visible if it has none.
    #[default]
    Inherited,
    /// Not drawn.
    Hidden,
    /// Drawn, even under a hidden parent.
    Visible,
}

impl Object {
    /// The point by which it is sorted, before its pose: its centre or position, or the middle of a mesh's bounds.
    pub fn anchor(&self) -> [f64; 3] {
        let middle = |mesh: &Mesh| {
            let corners = || mesh.positions.iter().copied().map(DVec3::from);
            Some(corners().reduce(DVec3::min)?.midpoint(corners().reduce(DVec3::max)?).into())
        };
        (self.quad.map(|quad| quad.center))
            .or(self.cuboid.map(|cuboid| cuboid.center))
            .or(self.sphere.map(|sphere| sphere.center))
            .or(self.sprite.map(|sprite| sprite.position))
            .or(self.text.as_ref().map(|text| text.position))
            .or(self.tilemap.as_ref().map(|tilemap| tilemap.position))
            .or_else(|| middle(self.mesh.as_ref()?))
            .unwrap_or_default()
    }

    /// Every material that it names, whether or not it is drawn with it.
    pub fn materials(&self) -> impl Iterator<Item = &Material> {
        let defaults = self.mesh.iter().flat_map(|mesh| &mesh.submeshes).map(|submesh| &submesh.material);
        [&self.material].into_iter().chain(&self.overrides).chain(defaults).flatten()
    }
}
