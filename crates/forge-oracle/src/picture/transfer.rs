//! Between 8-bit codes and the light that they stand for, in whole numbers so that the mean of equal texels is exact.

use std::array::from_fn;
use std::sync::LazyLock;

/// The light of code 255.
pub(super) const WHITE: u32 = 1 << 24;
/// There are more buckets than the 3,295 steps of sRGB's darkest code, so each holds one code's start at most.
const BUCKET: u32 = WHITE / 4096;

pub(super) struct Transfer {
    /// Of each code, and then one past white.
    light: [u32; 257],
    /// The greatest code at or below the start of each bucket.
    floors: Vec<u8>,
}

pub(super) static SRGB: LazyLock<Transfer> = LazyLock::new(|| Transfer::new(decode_srgb));
pub(super) static PLAIN: LazyLock<Transfer> = LazyLock::new(|| Transfer::new(|code| code));

impl Transfer {
    fn new(decode: fn(f64) -> f64) -> Self {
        let light: [u32; 257] = from_fn(|code| (decode(code as f64 / 255.0) * f64::from(WHITE)).round() as u32);
        let floor = |bucket| (light.partition_point(|&light| light <= bucket * BUCKET) - 1) as u8;
        Self { light, floors: (0..=WHITE / BUCKET).map(floor).collect() }
    }

    #[inline]
    pub fn light(&self, code: u8) -> u32 {
        self.light[usize::from(code)]
    }

    #[inline]
    pub fn floor(&self, light: u32) -> u8 {
        let code = self.floors[(light / BUCKET) as usize];
        code + u8::from(self.light[usize::from(code) + 1] <= light)
    }

    #[inline]
    pub fn ceiling(&self, light: u32) -> u8 {
        let code = self.floor(light);
        code + u8::from(self.light(code) < light)
    }

    #[inline]
    pub fn nearest(&self, light: u32) -> u8 {
        let code = self.floor(light);
        code + u8::from(self.light(code) + self.light[usize::from(code) + 1] <= 2 * light)
    }
}

pub(crate) fn decode_srgb(encoded: f64) -> f64 {
    if encoded <= 0.04045 { encoded / 12.92 } else { libm::pow((encoded + 0.055) / 1.055, 2.4) }
}
