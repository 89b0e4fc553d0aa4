//! The pixels of a large image that get their whole intervals whatever they hold, so that shares of them are unbiased.

use super::Pixel;

/// Enough to give a share of the frame to about half a per cent.
const PIXELS: usize = 1 << 14;

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Survey {
    /// Pixels from one to the next along a row.
    pub stride: u32,
}

impl Survey {
    pub const WHOLE: Self = Self { stride: 1 };

    pub fn of(pixel_count: usize) -> Self {
        Self { stride: pixel_count.div_ceil(PIXELS) as u32 }
    }

    /// Steps of the golden ratio from row to row fall in with no pattern of a scene.
    pub fn first_in_row(self, y: u32) -> u32 {
        ((u64::from(y.wrapping_mul(0x9e37_79b9)) * u64::from(self.stride)) >> 32) as u32
    }

    pub fn holds(self, Pixel { x, y }: Pixel) -> bool {
        self == Self::WHOLE || x % self.stride == self.first_in_row(y)
    }
}
