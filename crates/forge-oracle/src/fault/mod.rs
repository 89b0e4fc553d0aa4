//! Mistakes that renderers make, which the oracle can make too so that a wrong capture can be explained.
//!
//! A fault is an edit to the scene or the convention (`edits`), or replaces a step of the model (`replacements`).

mod clusters;
mod edits;
mod fog;
mod indirect;
mod layers;
mod lights;
mod lobes;
mod replacements;
mod shadows;

use crate::convention::{
    ConeCurve, Convention, DiffuseWeight, Encoding, FogDistance, Fresnel, Multiscatter, RangeWindow,
};
use crate::geometry::View;
use crate::layers::Blending;
use crate::model::{Model, Settings};
use crate::scene::{FogKind, LayerSlot, Light, MaterialLayer, Medium, ToneCurve};
use crate::tone::matrices::ToneMatrix;

/// One departure from a convention. See [`Oracle::with_faults`](crate::Oracle::with_faults).
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Fault {
    /// Every light's red, green and blue are scaled.
    LightGain([f64; 3]),
    /// The range window has another form.
    Window(RangeWindow),
    /// Light falls off by this power of distance.
    Decay(f64),
    /// Light grows without limit near its source.
    NearClampMissing,
    /// Attenuation below this is zero.
    AttenuationCutoff(f64),
    /// Attenuation is held in f16.
    AttenuationHalf {
        /// Whether it is cut short, and not rounded.
        truncates: bool,
        /// Whether values below f16's least normal are zero.
        flushes: bool,
    },
    /// The light with this index is not drawn.
    LightMissing(usize),
    /// The penumbra has another curve.
    Cone(ConeCurve),
    /// Both cone angles are scaled.
    ConeAngle(f64),
    /// The inner angle is measured from the cone's edge, as when three's `penumbra` is given inner / outer.
    PenumbraInverted,
    /// Directions keep the length that they were given.
    DirectionUnnormalised(Aimed),
    /// Directions point at the light.
    DirectionFlipped(Aimed),
    /// Multiple scattering has another form.
    Multiscatter(Multiscatter),
    /// Fresnel's term has another form.
    Fresnel(Fresnel),
    /// The diffuse lobe is dimmed by the specular lobe's Fresnel term, in place of any other weight.
    DiffuseFresnel,
    /// Masking and shadowing are not height-correlated.
    SmithSeparable,
    /// Perceptual roughness is used as GGX's α.
    RoughnessUnsquared,
    /// Roughness has this floor.
    RoughnessFloor(f64),
    /// An orthographic view vector points at the camera's position.
    OrthoViewFromEye,
    /// Every choice is that of another convention.
    Convention(Convention),
    /// There is no fog.
    FogMissing,
    /// Fog is applied twice.
    FogTwice,
    /// One medium is fogged this many times, and the rest once.
    FogIn(Medium, u8),
    /// sRGB textures are not decoded.
    SrgbTextureAsLinear,
    /// On a mesh with both UV sets, each texture follows the other.
    OtherUvSet,
    /// Fog follows view depth.
    FogViewDepth,
    /// Optical depth is squared, as in three's `FogExp2`. Only `height` and `exp` fog change.
    FogSquared,
    /// Fog is uniform.
    FogHeightIgnored,
    /// Fog can be fully opaque.
    FogMaxOpacityIgnored,
    /// Alpha is multiplied by what the fog lets through.
    FogAltersAlpha,
    /// Fog is mixed in after the tone curve.
    FogAfterTone,
    /// Fog's colour is sRGB encoded.
    FogColorEncoded,
    /// Where the textbook integral leaves f32's range, the opacity is this share of the greatest. It may be NaN.
    FogOverflow(f64),
    /// Another tone curve is used.
    ToneCurve(ToneCurve),
    /// Exposure is scaled.
    Exposure(f64),
    /// A tone curve's matrices are transposed.
    MatrixTransposed,
    /// A tone curve's result is not clamped.
    ToneClampMissing,
    /// Display encoding is a power of 1/2.2.
    Gamma22,
    /// sRGB encoding is applied this many times.
    Encodings(u8),
    /// Each pixel shows what is this far right of and below its centre.
    PixelOffset([f64; 2]),
    /// On this grid, every point takes the lights of the first cluster of its slice.
    ClusterXyDropped([u32; 3]),
    /// On this grid, a cluster's count of lights wraps at 256.
    ClusterCount8Bit([u32; 3]),
    /// Lights whose range crosses the near plane are in no cluster.
    ClusterNearSlice,
    /// Every light falls off as the inverse square, whatever its decay.
    DecayIgnored,
    /// The diffuse lobe has another weight.
    DiffuseWeight(DiffuseWeight),
    /// Display encoding is another.
    Encoding(Encoding),
    /// Fog of any kind follows another distance.
    FogDistance(FogDistance),
    /// Fog has another curve of the same fields: `linear` and `smoothstep` swap, as do the other three.
    FogKind(FogKind),
    /// A normal map's green points down the image, as in Direct3D's tools.
    NormalGreenFlipped,
    /// Normals go through the model matrix, in place of its inverse transpose.
    NormalMatrixPlain,
    /// A back face keeps its front's normal.
    BackFaceUnflipped,
    /// Every given tangent's w is taken as 1.
    TangentSignIgnored,
    /// Vertex colours are decoded from sRGB at each vertex.
    VertexColorsAsSrgb,
    /// A vertex's four skin weights are in the opposite order.
    WeightsReversed,
    /// This is added to each texture's level of detail.
    MipBias(f64),
    /// Generated mip levels average sRGB codes, and not linear light.
    MipsAveragedEncoded,
    /// Surfaces give off no light.
    EmissionMissing,
    /// Normal maps are not read.
    NormalMapMissing,
    /// No light is shadowed.
    ShadowMissing,
    /// Surfaces that should be lit shadow themselves, by any share.
    ShadowAcne,
    /// Shadow maps have a bias of up to this many metres.
    ShadowBias(f64),
    /// A directional or spot light's map is read mirrored: across it, up it, or both.
    ShadowMapFlipped([bool; 2]),
    /// A directional light's map is read this share of its side across and up from the right place, give or take a third.
    ShadowMapShifted([f64; 2]),
    /// A point light's two faces on this axis of the world give anything.
    ShadowCubeFace(usize),
    /// A masked caster's shadow has no holes.
    ShadowMaskIgnored,
    /// The first shadow dims ambient light and the environment too.
    ShadowDimsIndirect,
    /// The first shadow dims emission too.
    ShadowDimsEmission,
    /// Occlusion dims punctual lights too.
    OcclusionOnDirect,
    /// Occlusion maps are not read.
    OcclusionMissing,
    /// Ambient and hemisphere lights are scaled.
    AmbientGain(f64),
    /// The environment is scaled.
    EnvironmentGain(f64),
    /// The environment's own coordinate along this axis is negated.
    EnvironmentMirrored(usize),
    /// The environment is turned about +Y by this many more degrees.
    EnvironmentTurned(f64),
    /// The environment is decoded from sRGB.
    EnvironmentAsSrgb,
    /// F0's scale and bias under an environment are the same at every angle and roughness.
    EnvironmentTableConstant([f64; 2]),
    /// The specular lobe reflects an environment in one bounce alone.
    EnvironmentMultiscatterMissing,
    /// Materials are drawn without this layer.
    LayerIgnored(MaterialLayer),
    /// This slot's one number is read from another channel: 0 is red, and 3 alpha.
    LayerChannel(LayerSlot, usize),
    /// This slot's texture is not read.
    LayerTextureIgnored(LayerSlot),
    /// The specular factor leaves the reflectance at grazing angles at 1.
    SpecularF90Ignored {
        /// Whether that is so under an environment too, and not only under punctual lights.
        everywhere: bool,
    },
    /// The specular factor scales a metal's reflectance at grazing angles too.
    SpecularDimsMetals,
    /// A specular colour may take a dielectric's reflectance past 1.
    SpecularUnclamped,
    /// The clear coat reflects with the base's F0.
    CoatBaseF0,
    /// The clear coat's multiple scattering gain has the base's F0.
    CoatGainBaseF0,
    /// A clear coat with no normal map follows the base's.
    CoatBaseNormal,
    /// The clear coat does not dim emission.
    CoatUnderEmission,
    /// The clear coat does not dim sheen.
    CoatUnderSheen,
    /// Sheen does not dim the base.
    SheenAddsEnergy,
    /// Anisotropy's direction is turned by this many more degrees.
    AnisotropyTurned(f64),
    /// Anisotropy's direction is mirrored in the tangent.
    AnisotropyMirrored,
    /// This part of what a material with no layers reflects of punctual lights is scaled.
    LobeGain(Reflection, f64),
    /// An interpolated normal keeps its length.
    NormalUnnormalised,
    /// A frame that is found from derivatives follows UV set 0, whichever set the normal map reads.
    FrameFromFirstUvSet,
    /// An opaque surface writes its material's alpha, in place of 1.
    OpaqueKeepsAlpha,
    /// Layers are blended in another way.
    Blending(Blending),
    /// One of a tone curve's matrices is transposed.
    OneMatrixTransposed(ToneMatrix),
    /// Above its toe, display encoding is `scale · x^exponent − offset`.
    EncodingCurve {
        /// sRGB's is 1.055.
        scale: f64,
        /// sRGB's is 1/2.4.
        exponent: f64,
        /// sRGB's is 0.055.
        offset: f64,
    },
}

/// A part of what a surface reflects.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Reflection {
    /// Of Lambert and standard materials.
    Diffuse,
    /// One bounce of the GGX lobe.
    SingleScattering,
    /// Its further bounces.
    MultipleScattering,
    /// Both of those.
    Specular,
}

/// Which lights with a direction a fault touches.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Aimed {
    /// Both kinds, and rectangles.
    All,
    /// Directional lights.
    Directional,
    /// Spots.
    Spot,
    /// Rectangles.
    Rect,
}

impl Aimed {
    fn includes(self, light: &Light) -> bool {
        match light {
            Light::Directional { .. } => matches!(self, Self::All | Self::Directional),
            Light::Spot { .. } => matches!(self, Self::All | Self::Spot),
            Light::Rect { .. } => matches!(self, Self::All | Self::Rect),
            Light::Point { .. } | Light::Ambient { .. } | Light::Hemisphere { .. } => false,
        }
    }
}

/// The model of a renderer that has `faults`.
pub(crate) fn model(settings: &Settings, faults: &[Fault], view: &View) -> Model {
    let mut settings = settings.clone();
    for &fault in faults {
        edits::apply(fault, &mut settings);
    }
    let mut model = Model::new(&settings, view);
    let (outer, inner): (Vec<Fault>, Vec<Fault>) = faults.iter().partition(|&&fault| replacements::is_outermost(fault));
    for fault in inner.into_iter().chain(outer) {
        replacements::apply(fault, &mut model, &settings, view);
    }
    model
}
