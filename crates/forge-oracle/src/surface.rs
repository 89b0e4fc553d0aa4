//! What a material gives to shading, once its textures are read.

use glam::{DVec2, DVec3};

use crate::number::{Color, Interval, Real, Rgb};

/// The inputs of every lobe. Each comes from a factor, times any texture and any vertex colour.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct SurfaceInputs {
    /// An albedo, a metal's reflectance, or an unlit surface's radiance.
    pub color: Color,
    pub alpha: f64,
    pub metalness: f64,
    /// Perceptual roughness, of which GGX's α is the square.
    pub roughness: f64,
    /// Radiance that it gives off.
    pub emission: Color,
    /// What a normal map returns, from 0 to 1. It means nothing without one.
    pub normal_texel: DVec3,
    /// The share of indirect light that reaches it: 1 is open.
    pub occlusion: f64,
}

/// What the lobes read of those, at each of the points that are shaded together.
///
/// A patch is shaded at each end of the ranges of colour and metalness, so they are exact here. Radiance may peak
/// inside a range of roughness, so that has the number type of the formula.
#[derive(Clone, Copy)]
pub(crate) struct LobeInputs<T: Real> {
    pub color: Rgb<T::Exact>,
    pub metalness: T::Exact,
    pub roughness: T,
}

impl SurfaceInputs {
    #[inline(always)]
    pub fn with_roughness<T: Real>(&self, roughness: T) -> LobeInputs<T> {
        let like = roughness.value();
        LobeInputs { color: Rgb::constant(self.color, like), metalness: like.constant(self.metalness), roughness }
    }
}

/// Which lobes and which indirect term a material has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ShadingModel {
    Unlit,
    Lambert,
    Standard,
}

/// The inputs of a material's layers, each over a whole patch. A layer that is absent has a factor of 0.
#[derive(Clone, Copy, Debug)]
pub(crate) struct LayerInputs {
    /// What the index of refraction alone reflects at normal incidence.
    pub plain_f0: f64,
    pub specular: Interval,
    pub specular_color: Interval<Color>,
    pub coat: Interval,
    pub coat_roughness: Interval,
    /// What the coat's normal map returns, from 0 to 1.
    pub coat_normal_texel: Interval<DVec3>,
    pub sheen_color: Interval<Color>,
    pub sheen_roughness: Interval,
    /// None unless the specular lobe is anisotropic, if only with a strength of 0.
    pub grain: Option<Grain>,
    pub film: Interval,
    pub film_ior: f64,
    /// Nanometres.
    pub film_thickness: Interval,
}

/// Anisotropy, in tangent space.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Grain {
    pub strength: Interval,
    /// A unit vector.
    pub direction: DVec2,
    /// The distance from that to any other that it may be.
    pub error: f64,
    /// The material's own strength is 0, so an engine may leave the layer out.
    pub is_off: bool,
}
