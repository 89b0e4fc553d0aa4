//! What an entity can be: placed, drawn, a light, or the fog. Lengths are metres, and colours linear.

use std::sync::Arc;

use glam::{DAffine3, DMat3, DQuat, Quat, Vec3};

use crate::{Handle, Material, Mesh};

/// An entity's place in the world, or in its [`Parent`](crate::Parent). An entity with none is at the origin.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Transform {
    /// Applied last.
    pub translation: Vec3,
    /// Applied after the scale.
    pub rotation: Quat,
    /// Along the entity's own axes. It may mirror, but not flatten.
    pub scale: Vec3,
}

impl Default for Transform {
    fn default() -> Self {
        Self::at(Vec3::ZERO)
    }
}

impl Transform {
    /// At `translation`, unrotated and unscaled.
    pub fn at(translation: Vec3) -> Self {
        Self { translation, rotation: Quat::IDENTITY, scale: Vec3::ONE }
    }

    /// At `eye`, with −Z towards `target` and +Y as near to `up` as that allows.
    pub fn looking_at(eye: Vec3, target: Vec3, up: Vec3) -> Self {
        let z = (eye.as_dvec3() - target.as_dvec3()).normalize();
        let x = up.as_dvec3().cross(z).normalize();
        Self { rotation: DQuat::from_mat3(&DMat3::from_cols(x, z.cross(x), z)).as_quat(), ..Self::at(eye) }
    }
}

/// Any affine map that has an inverse, shear included. It is applied after the entity's [`Transform`], and before its parent's.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ModelMatrix(pub(crate) DAffine3);

impl ModelMatrix {
    /// One that mirrors also reverses the winding, so that front faces stay front faces.
    pub fn new(matrix: DAffine3) -> Self {
        Self(matrix)
    }
}

/// Draws a mesh at the entity's [`Transform`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct MeshRenderer {
    /// What to draw.
    pub mesh: Handle<Mesh>,
    /// Materials that take the place of the mesh's defaults, by slot.
    pub overrides: Vec<Option<Handle<Material>>>,
}

impl MeshRenderer {
    /// Draws slot 0 with `material`. Handles must come from the world that the entity is in.
    pub fn new(mesh: Handle<Mesh>, material: Handle<Material>) -> Self {
        Self::with_overrides(mesh, vec![Some(material)])
    }

    /// A slot with no override keeps its default.
    pub fn with_overrides(mesh: Handle<Mesh>, overrides: Vec<Option<Handle<Material>>>) -> Self {
        Self { mesh, overrides }
    }
}

/// Draws the entity's mesh once at each of these places, which are relative to its own.
#[derive(Clone, Debug, PartialEq)]
pub struct Instances(pub(crate) Arc<[Transform]>);

impl Instances {
    /// With no places, nothing is drawn.
    pub fn new(places: impl IntoIterator<Item = Transform>) -> Self {
        Self(places.into_iter().collect())
    }
}

/// Transparent surfaces of a higher layer are drawn over those of a lower one. An entity with none is in layer 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Layer(pub i32);

/// Parallel light.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct DirectionalLight {
    /// Linear RGB.
    pub color: Vec3,
    /// Lux.
    pub intensity: f32,
    /// The way the light travels, in world space, of any length.
    pub direction: Vec3,
}

impl DirectionalLight {
    /// A light of `intensity` lux that travels along `direction`.
    pub fn new(color: Vec3, intensity: f32, direction: Vec3) -> Self {
        Self { color, intensity, direction }
    }
}

/// Light in all directions from the entity's [`Transform`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct PointLight {
    /// Linear RGB.
    pub color: Vec3,
    /// Candela.
    pub intensity: f32,
    /// The distance at which it fades out. None, 0 and infinity mean never.
    pub range: Option<f32>,
    /// The power of distance by which it fades, from 0 to 4; 2 by default.
    pub decay: f32,
}

impl PointLight {
    /// A light of `intensity` candela, with no range.
    pub fn new(color: Vec3, intensity: f32) -> Self {
        Self { color, intensity, range: None, decay: 2.0 }
    }
}

/// A cone of light from the entity's [`Transform`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SpotLight {
    /// Linear RGB.
    pub color: Vec3,
    /// Candela, on the axis.
    pub intensity: f32,
    /// The distance at which it fades out. None, 0 and infinity mean never.
    pub range: Option<f32>,
    /// The power of distance by which it fades, from 0 to 4; 2 by default.
    pub decay: f32,
    /// The cone's axis, in world space, of any length.
    pub direction: Vec3,
    /// Degrees from the axis at which it starts to fade; 0 by default.
    pub inner_cone_deg: f32,
    /// Degrees from the axis at which it ends; 45 by default, and at most 90.
    pub outer_cone_deg: f32,
}

impl SpotLight {
    /// A light of `intensity` candela along `direction`, with no range.
    pub fn new(color: Vec3, intensity: f32, direction: Vec3) -> Self {
        Self { color, intensity, range: None, decay: 2.0, direction, inner_cone_deg: 0.0, outer_cone_deg: 45.0 }
    }
}

/// Scene-wide fog whose density at height y is `density · exp(−height_falloff · y)`.
///
/// At most one entity of the resource owner may have it. If there are more, or a field is out of
/// range, frames keep the last fog that was good, and [`FogInspection`](crate::FogInspection) says why.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Fog {
    /// Linear RGB, not negative; mid grey by default. It may exceed 1.
    pub color: Vec3,
    /// Extinction per metre at y = 0, not negative; 0.01 by default.
    pub density: f32,
    /// Per metre of height, not negative; 0 by default, which is uniform.
    pub height_falloff: f32,
    /// The opacity of endless fog, from 0 to 1; 1 by default.
    pub max_opacity: f32,
}

impl Default for Fog {
    fn default() -> Self {
        Self { color: Vec3::splat(0.5), density: 0.01, height_falloff: 0.0, max_opacity: 1.0 }
    }
}
