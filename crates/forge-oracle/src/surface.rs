//! What a material gives to shading, once its textures are read.

use glam::DVec3;

use crate::number::Color;

/// The inputs of every lobe. Each comes from a factor, times any texture and any vertex colour.
///
/// A patch is shaded at each end of the ranges of colour and metalness, so they are exact here. Radiance may peak
/// inside a range of roughness, so that has the number type of the formula.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct SurfaceInputs<T = f64> {
    /// An albedo, a metal's reflectance, or an unlit surface's radiance.
    pub color: Color,
    pub alpha: f64,
    pub metalness: f64,
    /// Perceptual roughness, of which GGX's α is the square.
    pub roughness: T,
    /// Radiance that it gives off.
    pub emission: Color,
    /// What a normal map returns, from 0 to 1. It means nothing without one.
    pub normal_texel: DVec3,
    /// The share of indirect light that reaches it: 1 is open.
    pub occlusion: f64,
}

impl<T: Copy> SurfaceInputs<T> {
    #[inline(always)]
    pub fn with_roughness<U>(&self, roughness: U) -> SurfaceInputs<U> {
        let Self { color, alpha, metalness, emission, normal_texel, occlusion, .. } = *self;
        SurfaceInputs { color, alpha, metalness, roughness, emission, normal_texel, occlusion }
    }
}

/// Which lobes and which indirect term a material has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ShadingModel {
    Unlit,
    Lambert,
    Standard,
}
