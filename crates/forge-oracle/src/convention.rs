//! The choices on which correct renderers differ.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// One consistent set of answers to the questions on which correct renderers differ.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[non_exhaustive]
pub struct Convention {
    /// How a light fades towards its range.
    pub range_window: RangeWindow,
    /// How a spot fades across its penumbra.
    pub cone: ConeCurve,
    /// Metres within which a light grows no brighter. It must be above 0.
    pub near_clamp: f64,
    /// The form of Fresnel's term.
    pub fresnel: Fresnel,
    /// How energy lost to single scattering is restored.
    pub multiscatter: Multiscatter,
    /// The least perceptual roughness. It must be above 0.
    pub roughness_floor: f64,
    /// Whether a surface that turns quickly on screen is made rougher.
    pub curvature_roughness: bool,
    /// Whose constants the ACES fit has.
    pub aces: AcesFit,
    /// A standard material's diffuse lobe.
    #[serde(default, skip_serializing_if = "is_default")]
    pub diffuse: Diffuse,
}

fn is_default<T: Default + PartialEq>(choice: &T) -> bool {
    *choice == T::default()
}

/// A standard material's diffuse lobe.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Diffuse {
    /// The same in every direction.
    #[default]
    Lambert,
    /// Burley's, whose rim follows perceptual roughness, as he published it.
    Burley,
    /// Burley's, whose rim follows GGX's α, as in Bevy.
    BurleyAlpha,
}

/// How a light fades towards its range, where w = 1 − (distance / range)⁴.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum RangeWindow {
    /// w², as in three.js.
    Squared,
    /// w, as glTF recommends.
    Unsquared,
    /// The range is ignored.
    None,
}

/// How a spot fades, where t runs from 0 at the outer cone's cosine to 1 at the inner's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum ConeCurve {
    /// t² (3 − 2t), as in three.js.
    Smoothstep,
    /// t², over at least 0.001 of cosine, as glTF recommends.
    Squared,
    /// t.
    Linear,
}

/// The form of Fresnel's term.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Fresnel {
    /// Karis's exponential, as in three.js.
    Exponential,
    /// Schlick's fifth power.
    Schlick,
}

/// How energy lost to single scattering is restored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Multiscatter {
    /// With the average Fresnel term squared in the denominator.
    ThreeWebgpu,
    /// With it not squared.
    ThreeWebgl,
    /// It is not restored.
    None,
}

/// The linear coefficient in the denominator of the ACES fit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum AcesFit {
    /// 0.4329510 · 0.983729.
    ThreeWebgpu,
    /// 0.4329510, as Stephen Hill published it.
    ThreeWebgl,
}

impl Convention {
    /// three.js r184's `WebGPURenderer`, which is the authority.
    pub const THREE_WEBGPU: Self = Self {
        range_window: RangeWindow::Squared,
        cone: ConeCurve::Smoothstep,
        near_clamp: 0.1,
        fresnel: Fresnel::Exponential,
        multiscatter: Multiscatter::ThreeWebgpu,
        roughness_floor: 0.0525,
        curvature_roughness: true,
        aces: AcesFit::ThreeWebgpu,
        diffuse: Diffuse::Lambert,
    };

    /// three.js r184's `WebGLRenderer`.
    pub const THREE_WEBGL: Self =
        Self { multiscatter: Multiscatter::ThreeWebgl, aces: AcesFit::ThreeWebgl, ..Self::THREE_WEBGPU };

    /// The authority, but with the window and cone that `KHR_lights_punctual` recommends.
    pub const GLTF: Self =
        Self { range_window: RangeWindow::Unsquared, cone: ConeCurve::Squared, ..Self::THREE_WEBGPU };

    /// Every built-in convention, with its name.
    pub const ALL: &[(&str, Self)] =
        &[("three-webgpu", Self::THREE_WEBGPU), ("three-webgl", Self::THREE_WEBGL), ("gltf", Self::GLTF)];

    /// The built-in convention called `name`.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().find(|known| known.0 == name).map(|known| known.1)
    }
}
