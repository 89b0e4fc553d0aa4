//! What a case draws. Lengths are metres, colours are linear sRGB, and +Y is up.

mod constructors;
mod deform;
mod effects;
mod environment;
mod flat;
mod fog;
mod layers;
mod light;
mod material;
mod object;
mod particles;
mod parts;
mod placing;
mod shape;
mod slip;
mod tangents;
mod texture;
mod validate;

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};

pub use crate::picture::{EncodedImage, RadianceMap};
pub(crate) use deform::Assembly;
pub use deform::MorphTarget;
pub use effects::{Antialias, Atmosphere, Bloom};
pub use environment::Environment;
pub(crate) use environment::harmonics_at;
pub use flat::{Sprite, Text, Tilemap};
pub use fog::{Fog, FogKind};
pub use layers::{Anisotropy, Clearcoat, Iridescence, LayerSlot, Layers, MaterialLayer, Sheen, Specular};
pub(crate) use light::{INVERSE_SQUARE, MAX_SHADOWS};
pub use light::{Light, Shadow};
pub use material::{Alpha, AlphaMode, Material, NamedMaterial};
pub use object::{Object, Visibility};
pub use particles::{Particle, ParticleMotion, ParticlePath, Particles};
pub use parts::{Medium, Part};
pub(crate) use placing::stretch;
pub use placing::{Copies, Pose};
pub use shape::{Cuboid, Mesh, Quad, Sphere, Submesh, Triangles};
pub(crate) use shape::{Face, Shape};
#[doc(hidden)]
pub use slip::Slip;
pub use texture::{ColorSpace, Filter, MipFilter, Skybox, Texture, TextureSlot, Wrap};
pub use validate::SceneError;

/// A camera, and everything it may see.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[non_exhaustive]
pub struct Scene {
    /// Pixels across, 1 to 8192.
    #[serde(default = "default_side")]
    #[schemars(range(min = 1, max = validate::MAX_SIDE))]
    pub width: u32,
    /// Pixels down, 1 to 8192.
    #[serde(default = "default_side")]
    #[schemars(range(min = 1, max = validate::MAX_SIDE))]
    pub height: u32,
    /// Linear RGB or RGBA where nothing is drawn. It is tone mapped, but not fogged.
    #[serde(default = "opaque_black", deserialize_with = "rgb_or_rgba")]
    #[schemars(with = "Vec<f64>", length(min = 3, max = 4))]
    pub background: [f64; 4],
    /// The view, and its tone mapping.
    pub camera: Camera,
    /// Surfaces to draw.
    #[serde(default)]
    pub objects: Vec<Object>,
    /// Lights of every kind.
    #[serde(default)]
    pub lights: Vec<Light>,
    /// Fog, if any.
    #[serde(default)]
    pub fog: Option<Fog>,
    /// Images that materials and the skybox name.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub textures: Vec<Texture>,
    /// Materials that others inherit from.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub materials: Vec<NamedMaterial>,
    /// What is drawn in place of the background.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub skybox: Option<Skybox>,
    /// A panel over the picture, which is not fogged.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub overlay: Option<Overlay>,
    /// Light from far away in every direction, such as `{"file": "studio.hdr"}`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub environment: Option<Environment>,
}

/// A rectangle that is blended in after the tone curve, so `linearHdr` lacks it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[non_exhaustive]
pub struct Overlay {
    /// Its top left pixel.
    pub corner: [u32; 2],
    /// Pixels across and down.
    pub size: [u32; 2],
    /// Linear RGB.
    #[serde(default = "white")]
    pub color: [f64; 3],
    /// 0 to 1.
    #[serde(default = "one")]
    pub opacity: f64,
}

/// The order of blended objects: ascending by layer and then by a key, and in their own order where those tie.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Sort {
    /// The key is the z of the object's anchor.
    #[default]
    LayerZ,
    /// The key is −foot: the anchor's y, less a sprite's pivot.
    LayerY,
    /// The key is foot + yzAlpha · z.
    LayerYz,
    /// From far to near, whatever the layers.
    Distance,
}

/// A view, and how its radiance is mapped for display.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[non_exhaustive]
pub struct Camera {
    /// The kind of projection.
    #[serde(rename = "type", default)]
    pub projection: Projection,
    /// Where the eye is.
    pub position: [f64; 3],
    /// The point at the centre of the image.
    #[serde(default)]
    pub target: [f64; 3],
    /// Any direction that is upwards in the image.
    #[serde(default = "world_up")]
    pub up: [f64; 3],
    /// Vertical field of view in degrees. A perspective camera needs it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fov_y_deg: Option<f64>,
    /// Half the height of the view. An orthographic camera needs it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub half_height: Option<f64>,
    /// Least view depth that is drawn.
    #[serde(default = "default_near")]
    pub near: f64,
    /// Greatest view depth that is drawn.
    #[serde(default = "default_far")]
    pub far: f64,
    /// The curve from `linearHdr` to `linearLdr`.
    #[serde(default)]
    pub tonemap: ToneCurve,
    /// Gain ahead of the curve. The curve `none` ignores it.
    #[serde(default = "one")]
    pub exposure: f64,
    /// The luminance that `reinhard-extended` maps to 1.
    #[serde(default = "default_white_point")]
    pub white_point: f64,
    /// The order of blended objects.
    #[serde(default)]
    pub sort: Sort,
    /// For the sort `layer-yz`.
    #[serde(default = "one")]
    pub yz_alpha: f64,
    /// How edges are smoothed.
    #[serde(default, skip_serializing_if = "is_default")]
    pub antialias: Antialias,
    /// A change in this drops TAA's history.
    #[serde(default, skip_serializing_if = "is_default")]
    pub history_version: u32,
    /// A glow round bright pixels, if any.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub bloom: Option<Bloom>,
    /// Pixels by which one frame of TAA moves the scene right and down. No file holds it.
    #[serde(skip)]
    pub jitter: [f64; 2],
}

/// How a camera projects.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Projection {
    /// Rays fan out from the eye.
    #[default]
    Perspective,
    /// Rays are parallel, and start on the camera's plane.
    Orthographic,
}

/// A tone curve. Those up to `neutral` are three.js r184's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum ToneCurve {
    /// No exposure and no curve.
    #[default]
    None,
    /// Clamps to 0..1.
    Linear,
    /// c / (1 + c) for each channel.
    Reinhard,
    /// A fit to Cineon film stock.
    Cineon,
    /// A fit to ACES.
    AcesFilmic,
    /// AgX.
    Agx,
    /// Khronos PBR Neutral.
    Neutral,
    /// Reinhard on luminance, with a white point.
    ReinhardExtended,
    /// Hill's fit to ACES, without the gain of 1/0.6 that `aces-filmic` has.
    AcesHill,
    /// Narkowicz's fit to ACES, for each channel.
    AcesNarkowicz,
    /// 1 − 2^(−1.590579 c), which is Babylon.js's standard curve.
    Exponential,
    /// Hable's curve with white at 11.2, which is PlayCanvas's filmic. It does not clamp.
    Hable,
    /// PlayCanvas's Hejl. It does not clamp.
    Hejl,
    /// c / (1 + luminance), as in Bevy. It does not clamp.
    ReinhardLuminance,
    /// Stachowiak's Somewhat Boring Display Transform, as in Bevy.
    SomewhatBoring,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

fn yes() -> bool {
    true
}

fn is_true(value: &bool) -> bool {
    *value
}

fn ones() -> [f64; 2] {
    [1.0; 2]
}

fn is_one(value: &f64) -> bool {
    *value == 1.0
}

fn default_side() -> u32 {
    64
}

fn default_near() -> f64 {
    0.1
}

fn default_far() -> f64 {
    100.0
}

fn default_white_point() -> f64 {
    4.0
}

fn one() -> f64 {
    1.0
}

fn white() -> [f64; 3] {
    [1.0; 3]
}

fn opaque_black() -> [f64; 4] {
    [0.0, 0.0, 0.0, 1.0]
}

fn world_up() -> [f64; 3] {
    [0.0, 1.0, 0.0]
}

fn rgb_or_rgba<'de, D: Deserializer<'de>>(deserializer: D) -> Result<[f64; 4], D::Error> {
    match Vec::<f64>::deserialize(deserializer)?[..] {
        [red, green, blue] => Ok([red, green, blue, 1.0]),
        [red, green, blue, alpha] => Ok([red, green, blue, alpha]),
        ref other => Err(serde::de::Error::invalid_length(other.len(), &"3 or 4 numbers")),
    }
}
