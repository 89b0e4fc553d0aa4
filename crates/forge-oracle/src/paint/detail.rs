//! The levels of detail that a texture unit may choose, from how fast its coordinates change across the screen.

use std::f64::consts::SQRT_2;

use arrayvec::ArrayVec;
use glam::{DMat2, DVec2};

use super::INTERPOLATION_ALLOWANCE;
use crate::number::{Interval, Real};

/// Levels. Vulkan promises 4 bits of `mipmapPrecisionBits`.
pub(super) const LEVEL_STEP: f64 = 1.0 / 16.0;
/// Texels a pixel. It keeps a logarithm finite, far below where any level is chosen.
const LEAST_SCALE: f64 = 1.0 / 4_294_967_296.0;

/// Every difference of UVs that a driver may take as a derivative at one pixel.
pub(crate) struct UvSteps {
    /// Along x and along y, for each UV set. The first of each is through the pixel itself.
    pub along: [ArrayVec<[DVec2; 2], 4>; 2],
    /// Pixels by which a step along x, and one along y, may be off along either axis.
    pub skew: DVec2,
}

/// A pixel's footprint in a texture, in texels of level 0.
pub(super) struct TexelFootprint {
    /// The size of the change in u and v, for a step along x and one along y.
    steps: [Interval<DVec2>; 2],
    /// Of the parallelogram that the steps span.
    area: Interval,
}

impl TexelFootprint {
    /// `to_texels` maps UV set `set`. `magnitude` is that of the numbers whose differences these are, in texels.
    pub fn new(uvs: &UvSteps, set: usize, to_texels: DMat2, magnitude: DVec2) -> Self {
        let hull = |axis: usize| {
            let steps = uvs.along[axis].iter().map(|step| to_texels * step[set]);
            let own = Interval::exact(to_texels * uvs.along[axis][0][set]);
            steps.fold(own, |range, step| Interval::new(range.value, range.low.min(step), range.high.max(step)))
        };
        let signed = [hull(0), hull(1)];
        let slope: DVec2 = signed.iter().map(|step| step.high.max(-step.low)).sum();
        let [[ux, vx], [uy, vy]] = [0, 1].map(|axis| {
            let error = slope * uvs.skew[axis] + 2.0 * INTERPOLATION_ALLOWANCE * magnitude;
            [0, 1].map(|part| signed[axis].map(|step| step[part]).widened(error[part]))
        });
        Self {
            steps: [ux.abs().zip(vx.abs(), DVec2::new), uy.abs().zip(vy.abs(), DVec2::new)],
            area: (ux * vy - uy * vx).abs(),
        }
    }

    /// λ, before it is held to the levels that exist.
    ///
    /// Vulkan lets the scale factor of each axis be from max(|du|, |dv|) to √2 (|du| + |dv|). OpenGL has the same least,
    /// and at most the greater |du| plus the greater |dv|. WebGPU runs on both.
    pub fn level(&self, anisotropy: f64) -> Interval {
        let [x, y] = self.steps;
        let by_vulkan = SQRT_2 * x.high.element_sum().max(y.high.element_sum());
        let most = by_vulkan.max(x.high.max(y.high).element_sum());
        let (ideal, least) = (x.value.length().max(y.value.length()), x.low.max(y.low).max_element());
        // Anisotropy divides the long axis by a count of samples. That is at most the ratio of the axes, rounded up to a
        // power of two, and the short axis is at least the area over the long one.
        let short = |area: f64, long: f64| (area / long.max(LEAST_SCALE)).min(long);
        let value = (ideal / anisotropy).max(short(self.area.value, ideal));
        let low = (least / anisotropy).max(short(self.area.low, most).min(least) / 2.0);
        Interval::new(value, low, most).map(|scale| libm::log2(scale.max(LEAST_SCALE))).widened(LEVEL_STEP)
    }

    /// How far from the pixel's point an anisotropic filter may take a sample: to the edge of the footprint.
    pub fn reach(&self) -> DVec2 {
        (self.steps[0].high + self.steps[1].high) / 2.0
    }
}
