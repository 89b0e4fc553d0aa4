//! The choices for ambient light, environments, occlusion and rectangular lights.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// What a standard material's diffuse lobe keeps of ambient light.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum AmbientWeight {
    /// All, as in three.js r184.
    #[default]
    None,
    /// The constant 0.96, as in Babylon.js.
    F0,
    /// What the dielectric's specular lobe does not reflect, as in three.js r188.
    Albedo,
}

/// How the specular lobe's further bounces reflect an environment.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum EnvironmentEnergy {
    /// Fdez-Agüera's term, of irradiance, as in three.js r184.
    #[default]
    Irradiance,
    /// The same term, of the prefiltered radiance, as in three.js r188.
    Radiance,
    /// Turquin's gain on the first bounce, as in Babylon.js. Diffuse light is weighted as ambient light is.
    Gain,
    /// They are left out.
    SingleBounce,
}

/// How an environment is blurred for rough surfaces, and for diffuse light.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Prefilter {
    /// Each level is the last one blurred again, as in three.js r184. Glossy levels are then too sharp, and irradiance too blurred.
    #[default]
    LevelOnLevel,
    /// Each level is the image under GGX. Irradiance is a cosine lobe's, or nine harmonics'.
    Ggx,
}

/// What an occlusion map does to each lobe. Diffuse light is multiplied by it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Occlusion {
    /// Specular light is dimmed by a power that falls with roughness, as in three.js r184.
    #[default]
    Lagarde,
    /// The same, and bright colours get some of each back, as in three.js r188.
    MultiBounce,
    /// That power is 2, as in Babylon.js.
    Squared,
    /// Specular light is multiplied by it too, as glTF says.
    Plain,
}

/// How a rectangular light is cut at a surface's horizon.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum AreaHorizon {
    /// By Hill and Heitz's proxy sphere, as in three.js. A large light to one side is then too bright.
    #[default]
    Sphere,
    /// Exactly.
    Clipped,
}
