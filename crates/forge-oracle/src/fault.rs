//! Mistakes that renderers make, which the oracle can make too so that a wrong capture can be explained.

use glam::{DVec2, DVec3};

use crate::scene::{Camera, Fog, Light, Medium, ToneCurve};
use crate::{ConeCurve, Convention, Fresnel, Multiscatter, RangeWindow, srgb};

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
    /// The diffuse lobe is dimmed by Fresnel's term.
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
    /// Optical depth is squared, as in three's `FogExp2`.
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
}

/// Which lights with a direction a fault touches.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Aimed {
    /// Both kinds.
    All,
    /// Directional lights.
    Directional,
    /// Spots.
    Spot,
}

impl Aimed {
    pub(crate) fn includes(self, light: &Light) -> bool {
        match light {
            Light::Directional { .. } => self != Self::Spot,
            Light::Spot { .. } => self != Self::Directional,
            Light::Point { .. } => false,
        }
    }
}

/// All that shading reads of a scene and a convention, with any faults.
#[derive(Clone)]
pub(crate) struct Model {
    pub lights: Vec<Light>,
    pub fog: Option<Fog>,
    pub camera: Camera,
    pub convention: Convention,
    pub flaws: Flaws,
    /// Texels by which a lookup in the albedo table may be off.
    pub subtexel_step: f64,
}

/// Faults that no scene or convention can express. The default is none.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Flaws {
    pub decay: Option<f64>,
    pub attenuation_cutoff: f64,
    pub attenuation_half: bool,
    pub attenuation_truncates: bool,
    pub unnormalised: Option<Aimed>,
    pub diffuse_fresnel: bool,
    pub smith_separable: bool,
    pub roughness_unsquared: bool,
    pub view_from_eye: bool,
    pub fog_twice: bool,
    pub fog_in: Option<(Medium, u8)>,
    pub srgb_as_linear: bool,
    pub other_uv_set: bool,
    pub fog_view_depth: bool,
    pub fog_squared: bool,
    pub fog_alters_alpha: bool,
    pub fog_after_tone: bool,
    pub fog_overflow: Option<f64>,
    pub matrix_transposed: bool,
    pub tone_unclamped: bool,
    pub gamma_22: bool,
    pub encodings: Option<u8>,
    pub pixel_offset: DVec2,
    pub cluster_grid: Option<[u32; 3]>,
    pub cluster_xy_dropped: bool,
    pub cluster_count_8_bit: bool,
    pub cluster_near_slice: bool,
}

impl Model {
    pub fn commit(&mut self, fault: Fault) {
        let Self { lights, fog, camera, convention, flaws, .. } = self;
        let mut edit_fog = |edit: fn(&mut Fog)| fog.iter_mut().for_each(edit);
        match fault {
            Fault::LightGain(gain) => lights.iter_mut().for_each(|light| dim(light, gain.into())),
            Fault::Window(window) => convention.range_window = window,
            Fault::Decay(exponent) => flaws.decay = Some(exponent),
            Fault::NearClampMissing => convention.near_clamp = 1e-6,
            Fault::AttenuationCutoff(least) => flaws.attenuation_cutoff = least,
            Fault::AttenuationHalf { truncates, flushes } => {
                (flaws.attenuation_half, flaws.attenuation_truncates) = (true, truncates);
                flaws.attenuation_cutoff = if flushes { 1.0 / 16384.0 } else { 0.0 };
            }
            Fault::LightMissing(index) => lights.get_mut(index).into_iter().for_each(|light| dim(light, DVec3::ZERO)),
            Fault::Cone(curve) => convention.cone = curve,
            Fault::ConeAngle(factor) => {
                reshape_cones(lights, |cone| cone.map(|angle| (angle * factor).clamp(0.0, 180.0)))
            }
            Fault::PenumbraInverted => reshape_cones(lights, |[inner, outer]| [outer - inner, outer]),
            Fault::DirectionUnnormalised(aimed) => flaws.unnormalised = Some(aimed),
            Fault::DirectionFlipped(aimed) => {
                for light in lights.iter_mut().filter(|light| aimed.includes(light)) {
                    if let Light::Directional { direction, .. } | Light::Spot { direction, .. } = light {
                        *direction = direction.map(|axis| -axis);
                    }
                }
            }
            Fault::Multiscatter(form) => convention.multiscatter = form,
            Fault::Fresnel(form) => convention.fresnel = form,
            Fault::DiffuseFresnel => flaws.diffuse_fresnel = true,
            Fault::SmithSeparable => flaws.smith_separable = true,
            Fault::RoughnessUnsquared => flaws.roughness_unsquared = true,
            Fault::RoughnessFloor(floor) => convention.roughness_floor = floor.clamp(1e-3, 1.0),
            Fault::OrthoViewFromEye => flaws.view_from_eye = true,
            Fault::Convention(other) => *convention = other,
            Fault::FogMissing => edit_fog(|fog| fog.density = 0.0),
            Fault::FogTwice => flaws.fog_twice = true,
            Fault::FogIn(medium, times) => flaws.fog_in = Some((medium, times)),
            Fault::SrgbTextureAsLinear => flaws.srgb_as_linear = true,
            Fault::OtherUvSet => flaws.other_uv_set = true,
            Fault::FogViewDepth => flaws.fog_view_depth = true,
            Fault::FogSquared => flaws.fog_squared = true,
            Fault::FogHeightIgnored => edit_fog(|fog| fog.height_falloff = 0.0),
            Fault::FogMaxOpacityIgnored => edit_fog(|fog| fog.max_opacity = 1.0),
            Fault::FogAltersAlpha => flaws.fog_alters_alpha = true,
            Fault::FogAfterTone => flaws.fog_after_tone = true,
            Fault::FogColorEncoded => edit_fog(|fog| fog.color = fog.color.map(srgb::encode)),
            Fault::FogOverflow(share) => flaws.fog_overflow = Some(share),
            Fault::ToneCurve(curve) => camera.tonemap = curve,
            Fault::Exposure(gain) => camera.exposure *= gain,
            Fault::MatrixTransposed => flaws.matrix_transposed = true,
            Fault::ToneClampMissing => flaws.tone_unclamped = true,
            Fault::Gamma22 => flaws.gamma_22 = true,
            Fault::Encodings(count) => flaws.encodings = Some(count),
            Fault::PixelOffset(offset) => flaws.pixel_offset = offset.into(),
            Fault::ClusterXyDropped(grid) => (flaws.cluster_grid, flaws.cluster_xy_dropped) = (Some(grid), true),
            Fault::ClusterCount8Bit(grid) => (flaws.cluster_grid, flaws.cluster_count_8_bit) = (Some(grid), true),
            Fault::ClusterNearSlice => flaws.cluster_near_slice = true,
        }
    }
}

fn dim(light: &mut Light, gain: DVec3) {
    let (Light::Directional { color, .. } | Light::Point { color, .. } | Light::Spot { color, .. }) = light;
    *color = (DVec3::from(*color) * gain.max(DVec3::ZERO)).into();
}

fn reshape_cones(lights: &mut [Light], reshape: impl Fn([f64; 2]) -> [f64; 2]) {
    for light in lights {
        if let Light::Spot { inner_cone_deg, outer_cone_deg, .. } = light {
            [*inner_cone_deg, *outer_cone_deg] = reshape([*inner_cone_deg, *outer_cone_deg]);
        }
    }
}
