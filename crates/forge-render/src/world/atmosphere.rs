//! A sky computed from its sun.

/// The daylight sky of Preetham, Shirley and Smits (1999). The sun is the same entity's [`DirectionalLight`](crate::DirectionalLight).
///
/// It is baked to a cube map whenever it or its sun changes, and is drawn and fogged as a [`Skybox`](crate::Skybox) is.
/// The resource owner may have only one of either. It lights the scene through [`Environment::atmosphere`](crate::Environment::atmosphere).
///
/// ```
/// use forge_render::{glam::Vec3, *};
///
/// let mut world = World::new();
/// world.spawn((Atmosphere::default(), DirectionalLight::new(Vec3::ONE, 3.0, Vec3::new(0.0, -1.0, 2.0))));
/// world.spawn((Camera::perspective(60.0),));
/// let mut renderer = Renderer::new(&Adapter::best()?, FrameSettings::new(64, 64))?;
/// renderer.draw(&[&world], Owners::default())?;
/// renderer.draw(&[&world], Owners::default())?;
/// assert_eq!(renderer.scene().environment.rebuilds, 1);
/// # Ok::<(), RenderError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Atmosphere {
    /// Haze, from 1 to 20; 2 by default.
    pub turbidity: f32,
    /// The gain of the whole sky, not negative; 1 by default.
    pub rayleigh: f32,
    /// The gain of the glow round the sun, not negative; 0.005 by default.
    pub mie_coefficient: f32,
    /// How narrow that glow is, from 0 to 0.999; 0.8 by default.
    pub mie_directional_g: f32,
    /// Radians, not negative; 0.004675 by default. At 0 there is no disc.
    pub sun_angular_radius: f32,
    /// Texels along each side of the cube map; 128 by default.
    pub resolution: u32,
}

impl Default for Atmosphere {
    fn default() -> Self {
        Self {
            turbidity: 2.0,
            rayleigh: 1.0,
            mie_coefficient: 0.005,
            mie_directional_g: 0.8,
            sun_angular_radius: 0.004675,
            resolution: 128,
        }
    }
}
