//! Which lights have shadows, and which meshes take part in them.

use glam::Vec3;

/// Gives the same entity's directional, point or spot light a shadow. A frame may have 8.
///
/// What is outside the map is lit. A spot's outer angle must be at most 80 degrees.
///
/// ```
/// use forge_render::{glam::Vec3, *};
///
/// let mut shadow = Shadow::default();
/// shadow.radius = 20.0;
/// shadow.cascades = 3;
/// World::new().spawn((DirectionalLight::new(Vec3::ONE, 3.0, Vec3::new(1.0, -2.0, 0.5)), shadow));
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Shadow {
    /// Texels along a side of each map, from 16 to the device's limit; 1024 by default.
    pub map_size: u32,
    /// Texels across the filter, from 1 to 8; 3 by default.
    pub filter_size: u32,
    /// Metres by which a point is moved towards the light before it is compared; 0.04 by default.
    pub bias: f32,
    /// Metres by which it is moved along its normal, before any normal map; 0.04 by default.
    pub normal_bias: f32,
    /// For a directional light, the middle of the sphere that its map covers, in world space.
    pub center: Vec3,
    /// That sphere's radius; 5 by default.
    pub radius: f32,
    /// For a directional light, how many maps it may have, from 1, the default, to 4. The last covers the sphere, and the
    /// others cover the nearer parts of the view more finely.
    pub cascades: u32,
    /// For other lights, the least depth in the map; 0.1 by default.
    pub near: f32,
    /// The greatest; 100 by default.
    pub far: f32,
}

impl Default for Shadow {
    fn default() -> Self {
        Self {
            map_size: 1024,
            filter_size: 3,
            bias: 0.04,
            normal_bias: 0.04,
            center: Vec3::ZERO,
            radius: 5.0,
            cascades: 1,
            near: 0.1,
            far: 100.0,
        }
    }
}

/// What an entity's own meshes have to do with shadows. One with none casts and receives them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct ShadowRole {
    /// Whether both sides of its opaque and masked meshes block light. Blended ones never do.
    pub casts: bool,
    /// Whether shadows fall on it.
    pub receives: bool,
}

impl Default for ShadowRole {
    fn default() -> Self {
        Self { casts: true, receives: true }
    }
}
