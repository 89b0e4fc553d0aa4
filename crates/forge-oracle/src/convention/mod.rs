//! The choices on which correct renderers differ.

mod indirect;
mod layers;
mod limits;
mod presets;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use indirect::{AmbientWeight, AreaHorizon, EnvironmentEnergy, Occlusion, Prefilter};
pub use layers::{AnisotropyAxes, AnisotropyVisibility, CoatLobe, DiffuseDimming, Film, SheenAlbedo, SheenVisibility};

/// As `KHR_lights_punctual` recommends.
const GLTF_LEAST_PENUMBRA: f64 = 0.001;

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
    /// The least perceptual roughness.
    pub roughness_floor: f64,
    /// Whether a surface that turns quickly on screen is made rougher.
    pub curvature_roughness: bool,
    /// Whose constants the ACES fit has.
    pub aces: AcesFit,
    /// A standard material's diffuse lobe.
    #[serde(default, skip_serializing_if = "is_default")]
    pub diffuse: Diffuse,
    /// A Lambert material's lobe, at roughness 1. It differs only for an engine that has no Lambert lobe at all.
    #[serde(default, skip_serializing_if = "is_default")]
    pub lambert_material: Diffuse,
    /// How much of the diffuse lobe is left after the surface has reflected its share.
    #[serde(default, skip_serializing_if = "is_default")]
    pub diffuse_weight: DiffuseWeight,
    /// The form of Smith's masking and shadowing.
    #[serde(default, skip_serializing_if = "is_default")]
    pub visibility: SmithVisibility,
    /// What a surface reflects at a grazing angle.
    #[serde(default, skip_serializing_if = "is_default")]
    pub f90: F90,
    /// Where the multiple scattering `gain` takes directional albedo from.
    #[serde(default, skip_serializing_if = "is_default")]
    pub albedo: AlbedoSource,
    /// The least of GGX's α. Unlike `roughnessFloor`, it does not change the roughness at which albedo is read.
    #[serde(default, skip_serializing_if = "is_default")]
    pub alpha_floor: f64,
    /// What is added to GGX's α.
    #[serde(default, skip_serializing_if = "is_default")]
    pub alpha_offset: f64,
    /// Metres. Over a light's distance, which is 1 m for a directional one, it is added to roughness in GGX's α.
    #[serde(default, skip_serializing_if = "is_default")]
    pub light_radius: f64,
    /// The axes along which `curvatureRoughness` measures the normal's change.
    #[serde(default, skip_serializing_if = "is_default")]
    pub curvature_space: CurvatureSpace,
    /// How a light fades with distance.
    #[serde(default, skip_serializing_if = "is_default")]
    pub falloff: Falloff,
    /// The least difference of cosines across which a `squared` cone fades.
    #[serde(default = "gltf_least_penumbra", skip_serializing_if = "is_gltf_least_penumbra")]
    pub least_penumbra: f64,
    /// The least N·L, even on the side that faces away from a light.
    #[serde(default, skip_serializing_if = "is_default")]
    pub least_n_dot_l: f64,
    /// The least N·V.
    #[serde(default, skip_serializing_if = "is_default")]
    pub least_n_dot_v: f64,
    /// What is done where the shading normal faces away from the eye.
    #[serde(default, skip_serializing_if = "is_default")]
    pub facing_away: FacingAway,
    /// Whose constants AgX's matrices have.
    #[serde(default, skip_serializing_if = "is_default")]
    pub agx: AgxMatrices,
    /// What clamps the result of the curves `linear` and `aces-narkowicz`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub tone_clamp: ToneClamp,
    /// The step from `linearLdr` to `displayEncoded`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub encoding: Encoding,
    /// The distance that stock fog follows. No choice changes height fog.
    #[serde(default, skip_serializing_if = "is_default")]
    pub fog_distance: FogDistance,
    /// When stock fog is mixed in.
    #[serde(default, skip_serializing_if = "is_default")]
    pub fog_stage: FogStage,
    /// The power to which the share that stock fog lets through is raised.
    #[serde(default = "one", skip_serializing_if = "is_one")]
    pub fog_power: f64,
    /// Where a normal map's frame comes from, on a shape that gives no tangents.
    #[serde(default, skip_serializing_if = "is_default")]
    pub tangents: Tangents,
    /// Where the bitangent is found from the normal and a vertex's tangent.
    #[serde(default, skip_serializing_if = "is_default")]
    pub bitangent: Bitangent,
    /// Whether a mirroring matrix negates a tangent's w, so that the bitangent is mirrored with the rest.
    #[serde(default, skip_serializing_if = "is_default")]
    pub mirrored_bitangent: bool,
    /// What a standard material's diffuse lobe keeps of ambient light.
    #[serde(default, skip_serializing_if = "is_default")]
    pub ambient_weight: AmbientWeight,
    /// Whether its specular lobe reflects ambient light too.
    #[serde(default, skip_serializing_if = "is_default")]
    pub ambient_specular: bool,
    /// How the specular lobe's further bounces reflect an environment.
    #[serde(default, skip_serializing_if = "is_default")]
    pub environment_energy: EnvironmentEnergy,
    /// How an environment is blurred.
    #[serde(default, skip_serializing_if = "is_default")]
    pub prefilter: Prefilter,
    /// What an occlusion map does to each lobe.
    #[serde(default, skip_serializing_if = "is_default")]
    pub occlusion: Occlusion,
    /// How a rectangular light is cut at a surface's horizon.
    #[serde(default, skip_serializing_if = "is_default")]
    pub area_horizon: AreaHorizon,
    /// What dims the diffuse lobe, where the dielectric's reflection has a colour.
    #[serde(default, skip_serializing_if = "is_default")]
    pub diffuse_dimming: DiffuseDimming,
    /// The clear coat's lobe.
    #[serde(default, skip_serializing_if = "is_default")]
    pub coat_lobe: CoatLobe,
    /// The visibility term of sheen.
    #[serde(default, skip_serializing_if = "is_default")]
    pub sheen_visibility: SheenVisibility,
    /// The albedo by which sheen dims the base.
    #[serde(default, skip_serializing_if = "is_default")]
    pub sheen_albedo: SheenAlbedo,
    /// How anisotropy's axes are found.
    #[serde(default, skip_serializing_if = "is_default")]
    pub anisotropy_axes: AnisotropyAxes,
    /// The visibility term of an anisotropic lobe.
    #[serde(default, skip_serializing_if = "is_default")]
    pub anisotropy_visibility: AnisotropyVisibility,
    /// How a film's reflectance enters the specular lobe.
    #[serde(default, skip_serializing_if = "is_default")]
    pub film: Film,
}

fn gltf_least_penumbra() -> f64 {
    GLTF_LEAST_PENUMBRA
}

fn is_gltf_least_penumbra(penumbra: &f64) -> bool {
    *penumbra == GLTF_LEAST_PENUMBRA
}

fn one() -> f64 {
    1.0
}

fn is_one(value: &f64) -> bool {
    *value == 1.0
}

fn is_default<T: Default + PartialEq>(choice: &T) -> bool {
    *choice == T::default()
}

/// A diffuse lobe.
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
    /// t², over at least `leastPenumbra` of cosine, as glTF recommends.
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
    /// The specular lobe is scaled by 1 + F0 (1/E − 1), where E is its albedo towards the eye.
    Gain,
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

/// How much of the diffuse lobe is left after the surface has reflected its share.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum DiffuseWeight {
    /// All of it.
    #[default]
    None,
    /// 1 − F, where F is a dielectric's Fresnel term, as in glTF.
    Fresnel,
    /// 1 − 0.04, a dielectric's reflectance at normal incidence, as in Babylon.js.
    F0,
}

/// The form of Smith's masking and shadowing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum SmithVisibility {
    /// Heitz's height-correlated form.
    #[default]
    Correlated,
    /// Hammon's fit to it, which has no square root.
    Hammon,
}

/// What a surface reflects at a grazing angle.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum F90 {
    /// Everything.
    #[default]
    One,
    /// 16.5 times the sum of F0's channels, up to 1, as in Bevy.
    FromF0,
    /// The same, but at least the metalness.
    FromF0OrMetalness,
}

/// Where the directional albedo of a white metal comes from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum AlbedoSource {
    /// three.js's table of 16×16 half floats.
    #[default]
    ThreeTable,
    /// Karis's fit for phones, as in Bevy.
    KarisFit,
    /// The integral itself, with an allowance for a table of it in 8 bits.
    Integrated,
}

/// The axes along which the normal's change is measured.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum CurvatureSpace {
    /// The camera's, as in three.js.
    #[default]
    View,
    /// The world's, as in pygfx.
    World,
}

/// How a light fades with distance d.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Falloff {
    /// 1 / max(d^decay, nearClamp²).
    #[default]
    InversePower,
    /// 1 / (d^decay + 1), as in PlayCanvas.
    PlusOne,
}

/// What is done where the shading normal faces away from the eye.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum FacingAway {
    /// N·V is raised to its least value.
    #[default]
    Clamped,
    /// N·V loses its sign, as in Babylon.js.
    Absolute,
    /// N·V loses its sign, and there is no specular lobe where N·H is negative, as in glTF.
    OneSided,
}

/// The constants of AgX's change to Rec. 2020 and back.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum AgxMatrices {
    /// Rounded to four places, as in three.js.
    #[default]
    Three,
    /// To ten places, as in PlayCanvas.
    Playcanvas,
}

/// What clamps the result of the curves `linear` and `aces-narkowicz`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum ToneClamp {
    /// The curve itself, as in three.js.
    #[default]
    Curve,
    /// Only the display, as in Bevy and PlayCanvas. A float target holds what is over 1.
    Display,
}

/// The step from `linearLdr` to `displayEncoded`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Encoding {
    /// The sRGB curve.
    #[default]
    Srgb,
    /// A power of 1/2.2, as in Babylon.js.
    #[serde(rename = "power-2.2")]
    Power22,
}

/// The distance that stock fog follows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum FogDistance {
    /// View depth z, as in three.js.
    #[default]
    Planar,
    /// The distance from the camera's position.
    Radial,
    /// (z − near) · far / (far − near) in perspective, as in PlayCanvas, and z in an orthographic view.
    Window,
}

/// When stock fog is mixed in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum FogStage {
    /// In linear light, ahead of the tone curve.
    #[default]
    Linear,
    /// After the tone curve and encoding, as when three.js's `WebGLRenderer` draws straight to a canvas.
    Display,
}

/// Where a normal map's frame comes from, on a shape that gives no tangents.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Tangents {
    /// The derivatives of position and UV on screen, as in three.js and Babylon.js.
    #[default]
    Derivatives,
    /// MikkTSpace at each vertex, as glTF recommends and Bevy does.
    Mikktspace,
}

/// Where the bitangent w · N × T is found.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Bitangent {
    /// At each vertex. All three directions are interpolated and then normalised, as in three.js.
    #[default]
    Vertex,
    /// At each pixel, with nothing normalised until the end, as in MikkTSpace and Bevy.
    Pixel,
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
        lambert_material: Diffuse::Lambert,
        diffuse_weight: DiffuseWeight::None,
        visibility: SmithVisibility::Correlated,
        f90: F90::One,
        albedo: AlbedoSource::ThreeTable,
        alpha_floor: 0.0,
        alpha_offset: 0.0,
        light_radius: 0.0,
        curvature_space: CurvatureSpace::View,
        falloff: Falloff::InversePower,
        least_penumbra: GLTF_LEAST_PENUMBRA,
        least_n_dot_l: 0.0,
        least_n_dot_v: 0.0,
        facing_away: FacingAway::Clamped,
        agx: AgxMatrices::Three,
        tone_clamp: ToneClamp::Curve,
        encoding: Encoding::Srgb,
        fog_distance: FogDistance::Planar,
        fog_stage: FogStage::Linear,
        fog_power: 1.0,
        tangents: Tangents::Derivatives,
        bitangent: Bitangent::Vertex,
        mirrored_bitangent: false,
        ambient_weight: AmbientWeight::None,
        ambient_specular: false,
        environment_energy: EnvironmentEnergy::Irradiance,
        prefilter: Prefilter::LevelOnLevel,
        occlusion: Occlusion::Lagarde,
        area_horizon: AreaHorizon::Sphere,
        diffuse_dimming: DiffuseDimming::PerChannel,
        coat_lobe: CoatLobe::Smith,
        sheen_visibility: SheenVisibility::Ashikhmin,
        sheen_albedo: SheenAlbedo::ThreeFit,
        anisotropy_axes: AnisotropyAxes::Turned,
        anisotropy_visibility: AnisotropyVisibility::Smith,
        film: Film::Fresnel,
    };
}
