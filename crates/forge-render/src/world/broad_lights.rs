//! Lights that reach a point from more than one direction. None has a shadow.

use glam::Vec3;

/// Falls equally on every surface, which reflects it diffusely. Occlusion dims it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct AmbientLight {
    /// Linear RGB.
    pub color: Vec3,
    /// Lux.
    pub intensity: f32,
}

impl AmbientLight {
    /// A light of `intensity` lux.
    pub fn new(color: Vec3, intensity: f32) -> Self {
        Self { color, intensity }
    }
}

/// Ambient light that goes from one colour to another as a surface turns from the sky to the ground.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct HemisphereLight {
    /// Linear RGB, on a surface that faces `up`.
    pub sky_color: Vec3,
    /// The same on one that faces away.
    pub ground_color: Vec3,
    /// Lux.
    pub intensity: f32,
    /// Towards the sky, in world space, of any length; +Y by default.
    pub up: Vec3,
}

impl HemisphereLight {
    /// A light of `intensity` lux, whose sky is +Y.
    pub fn new(sky_color: Vec3, ground_color: Vec3, intensity: f32) -> Self {
        Self { sky_color, ground_color, intensity, up: Vec3::Y }
    }
}

/// A rectangle about the entity's [`Transform`](crate::Transform), which shines from one side. It is not drawn.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct RectLight {
    /// Linear RGB.
    pub color: Vec3,
    /// Nits.
    pub intensity: f32,
    /// Half of each edge, in world space. It shines towards their cross product.
    pub half_edges: [Vec3; 2],
}

impl RectLight {
    /// A light of `intensity` nits.
    pub fn new(color: Vec3, intensity: f32, half_edges: [Vec3; 2]) -> Self {
        Self { color, intensity, half_edges }
    }
}
