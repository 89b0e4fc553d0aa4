//! The choices for a material's layers. What each input means is fixed by glTF; these are how a lobe is approximated.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// What dims the diffuse lobe, where the dielectric's reflection has a colour.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum DiffuseDimming {
    /// Each channel of that reflection, as in three.js and Babylon.js.
    #[default]
    PerChannel,
    /// Its greatest channel, with a film's, as in glTF.
    Greatest,
}

/// The clear coat's lobe, and what it leaves of the light beneath it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum CoatLobe {
    /// Smith's visibility and Fresnel's term at V·H, over a base that is dimmed at N·V, as in three.js.
    #[default]
    Smith,
    /// The same, with Fresnel's term at N·V for both, as in glTF.
    ViewFresnel,
    /// Kelemen's visibility and the multiple scattering gain, with Fresnel's term at V·H for both, as in Babylon.js.
    Kelemen,
}

/// The visibility term of sheen.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum SheenVisibility {
    /// Ashikhmin and Premoze's, as in three.js and Babylon.js.
    #[default]
    Ashikhmin,
    /// Conty and Kulla's fit for their own distribution, as in glTF.
    Charlie,
}

/// The albedo of sheen, by which it dims the base.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum SheenAlbedo {
    /// three.js's fit, at the greater of N·V's and N·L's.
    #[default]
    ThreeFit,
    /// The lobe's integral, at the greater of the two, as in glTF.
    Integrated,
    /// The lobe's integral at N·V alone, as in Babylon.js.
    IntegratedAtView,
    /// 0.157 at every angle and roughness, as in pygfx.
    Constant,
}

/// How anisotropy's two axes are found from the tangent frame.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum AnisotropyAxes {
    /// The tangent and the bitangent are each turned, as in three.js.
    #[default]
    Turned,
    /// The first is normalised, and the second is its cross product with the unmapped normal, as in glTF.
    Crossed,
}

/// The visibility term of an anisotropic lobe.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum AnisotropyVisibility {
    /// Smith's, height-correlated, as in three.js and Babylon.js.
    #[default]
    Smith,
    /// The same, stopped at 1, as in pygfx and in the sample code of `KHR_materials_anisotropy`.
    Capped,
}

/// How a film's reflectance at N·V enters the specular lobe.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Film {
    /// It is Fresnel's term. Under an environment, the F0 that would give it is used, as in three.js.
    #[default]
    Fresnel,
    /// It is Fresnel's term, and under an environment it is F0, as in r184's `WebGLRenderer`.
    FresnelAsF0,
    /// As `fresnel`, but it is found once, for the mixed F0 of the metal and the dielectric, as in pygfx.
    MixedFresnel,
    /// It is found for the mixed F0 of the metal and the dielectric, and takes its place, as in Babylon.js.
    F0,
}
