//! Anti-aliasing, bloom and the analytic sky, as a scene asks for them.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Camera, Light, Scene};

/// How edges are smoothed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Antialias {
    /// One sample a pixel.
    #[default]
    None,
    /// FXAA 3.11, after the tone curve.
    Fxaa,
    /// Four samples a pixel, at the standard positions.
    Msaa,
    /// Jittered frames, blended over time.
    Taa,
}

/// A glow round bright pixels, added ahead of exposure.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
#[non_exhaustive]
pub struct Bloom {
    /// Colours whose Rec. 709 luminance exceeds this glow.
    pub threshold: f64,
    /// The gain of the glow.
    pub intensity: f64,
}

impl Default for Bloom {
    fn default() -> Self {
        Self { threshold: 1.0, intensity: 1.0 }
    }
}

/// The daylight sky of Preetham, Shirley and Smits (1999).
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields, default)]
#[non_exhaustive]
pub struct Atmosphere {
    /// Haze, 1 to 20.
    pub turbidity: f64,
    /// The gain of the whole sky.
    pub rayleigh: f64,
    /// The gain of the glow round the sun.
    pub mie_coefficient: f64,
    /// How narrow that glow is, 0 to 0.999.
    pub mie_directional_g: f64,
    /// Radians, 0 to 1. At 0 there is no disc.
    pub sun_angular_radius: f64,
}

impl Default for Atmosphere {
    fn default() -> Self {
        Self {
            turbidity: 2.0,
            rayleigh: 1.0,
            mie_coefficient: 0.005,
            mie_directional_g: 0.8,
            sun_angular_radius: 0.004675,
        }
    }
}

impl Camera {
    /// Whether anything but the tone curve comes between the rasteriser and the image.
    pub fn has_effects(&self) -> bool {
        self.antialias != Antialias::None || self.bloom.is_some()
    }
}

impl Light {
    /// The sky of which it is the sun.
    pub fn atmosphere(&self) -> Option<Atmosphere> {
        if let Self::Directional { atmosphere, .. } = self { *atmosphere } else { None }
    }
}

impl Scene {
    /// Whether a skybox, an atmosphere or the environment is drawn in place of the background.
    pub fn has_sky(&self) -> bool {
        self.skybox.is_some() || self.sun().is_some() || self.environment.as_ref().is_some_and(|own| own.background)
    }

    /// The light that has an atmosphere.
    pub fn sun(&self) -> Option<Light> {
        self.lights.iter().copied().find(|light| light.atmosphere().is_some())
    }
}
