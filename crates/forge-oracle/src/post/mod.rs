//! What each stage of post-processing must give for the very images that it was given.
//!
//! The inputs are exact, so the ranges hold only the stage's own rounding. They leave out its last store.

mod bloom;
mod fxaa;
mod taa;
#[cfg(test)]
mod tests;

use glam::{DVec2, DVec4, I64Vec2, dvec3};

pub use crate::estimate::Bounds;
use crate::number::Interval;
use crate::rounding::ROUNDING;
pub use bloom::bloom;
pub use fxaa::fxaa;
pub use taa::{Resolve, jitter};

/// An allowance for a few dozen f32 operations, of the largest value that went into a result.
const FILTER_ALLOWANCE: f64 = 64.0 * ROUNDING;

/// An image that a stage reads. Past an edge is the edge's texel, and a value that is not finite is taken as 0.
#[derive(Clone, Copy)]
pub struct Image<'a> {
    size: I64Vec2,
    pixels: &'a [[f32; 4]],
}

impl<'a> Image<'a> {
    /// RGBA, top row first.
    ///
    /// # Panics
    /// Unless there are one or more whole rows.
    pub fn new(width: u32, pixels: &'a [[f32; 4]]) -> Self {
        assert!(!pixels.is_empty() && pixels.len().is_multiple_of(width as usize), "an image has whole rows");
        Self { size: I64Vec2::new(width.into(), pixels.len() as i64 / i64::from(width)), pixels }
    }

    /// One pixel, with no range round it.
    pub fn exactly(&self, pixel: [u32; 2]) -> Bounds {
        Bounds::of(Interval::exact(self.at(place(pixel))))
    }

    fn at(&self, texel: I64Vec2) -> DVec4 {
        let texel = texel.clamp(I64Vec2::ZERO, self.size - 1);
        self.pixels[(texel.y * self.size.x + texel.x) as usize]
            .map(|channel| if channel.is_finite() { channel.into() } else { 0.0 })
            .into()
    }

    /// The 3×3 texels round one, in reading order.
    fn block(&self, middle: I64Vec2) -> [DVec4; 9] {
        std::array::from_fn(|at| self.at(middle + I64Vec2::new(at as i64 % 3, at as i64 / 3) - 1))
    }
}

fn place([x, y]: [u32; 2]) -> I64Vec2 {
    I64Vec2::new(x.into(), y.into())
}

/// The four texels round a point, each with its weight. The centre of the first texel is at 0.
fn taps(point: DVec2) -> [(I64Vec2, f64); 4] {
    [(0, 0), (1, 0), (0, 1), (1, 1)].map(|step| {
        let texel = point.floor().as_i64vec2() + I64Vec2::from(step);
        (texel, (1.0 - (texel.as_dvec2() - point).abs()).element_product())
    })
}

/// Rec. 709.
fn luminance(color: DVec4) -> f64 {
    color.truncate().dot(dvec3(0.2126, 0.7152, 0.0722))
}
