//! How finely a GPU places its samples.

/// Pixels. Vulkan, OpenGL and so WebGPU promise no more than 4 bits of sub-pixel precision.
pub const COARSEST_SUBPIXEL_STEP: f64 = 1.0 / 16.0;

/// Texels. Direct3D 11 and Vulkan 1.4 promise 8 bits of sub-texel precision.
const USUAL_SUBTEXEL_STEP: f64 = 1.0 / 256.0;

/// The fixed-point steps of a rasteriser and its texture units.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Sampling {
    /// Pixels to which a vertex is snapped.
    pub subpixel_step: f64,
    /// Texels to which a texture coordinate is snapped.
    pub subtexel_step: f64,
}

impl Default for Sampling {
    /// 4 bits of sub-pixel precision, and 8 of sub-texel precision.
    fn default() -> Self {
        Self { subpixel_step: COARSEST_SUBPIXEL_STEP, subtexel_step: USUAL_SUBTEXEL_STEP }
    }
}

impl Sampling {
    /// For a renderer that declares so many bits of either precision. Each is held to between 4 and 16.
    pub fn declared(subpixel_bits: Option<u32>, subtexel_bits: Option<u32>) -> Self {
        let step = |bits: u32| 1.0 / f64::from(1 << bits.clamp(4, 16));
        Self {
            subpixel_step: subpixel_bits.map_or(COARSEST_SUBPIXEL_STEP, step),
            subtexel_step: subtexel_bits.map_or(USUAL_SUBTEXEL_STEP, step),
        }
    }

    /// No graphics API allows fewer than 4 bits of either, so a coarser step earns no more slack.
    pub(crate) fn conforming(self) -> Self {
        let held = |step: f64| COARSEST_SUBPIXEL_STEP.min(step).max(1.0 / 65536.0);
        Self { subpixel_step: held(self.subpixel_step), subtexel_step: held(self.subtexel_step) }
    }
}
