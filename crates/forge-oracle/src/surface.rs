//! What a material gives to shading, once its textures are read.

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
}

impl<T: Copy> SurfaceInputs<T> {
    #[inline(always)]
    pub fn with_roughness<U>(&self, roughness: U) -> SurfaceInputs<U> {
        SurfaceInputs { color: self.color, alpha: self.alpha, metalness: self.metalness, roughness }
    }
}

/// Which lobes and which indirect term a material has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ShadingModel {
    Unlit,
    Lambert,
    Standard,
}
