//! The numbers behind a result's pictures, on a grid of pixels that is small enough for a web page.

use super::reference::Reference;
use super::{Chain, Interval, Pixel, Row};
use crate::capture::Capture;

const MAX_SIDE: u32 = 256;

pub struct Plate {
    /// The grid is every `step`th pixel from `first`, which puts the worst pixel on it.
    pub first: Pixel,
    pub step: u32,
    pub columns: usize,
    /// Row by row: the interval that each pixel was held to, and what was observed.
    pub pixels: Vec<(Interval, [f32; 4])>,
}

impl Plate {
    pub(super) fn new(reference: &Reference, chain: &Chain, capture: &Capture, worst: Pixel) -> Self {
        let step = capture.width.max(capture.height).div_ceil(MAX_SIDE);
        let first = Pixel { x: worst.x % step, y: worst.y % step };
        let (columns, mut pixels) = ((first.x..capture.width).step_by(step as usize), Vec::new());
        for y in (first.y..capture.height).step_by(step as usize) {
            let mut row = Row::new(chain);
            let mut keep = |x: u32, candidates: &[_]| {
                let observed = capture.pixels[y as usize * capture.width as usize + x as usize];
                pixels.push((row.judge_pixel([x, y], candidates, observed.map(f64::from)), observed));
            };
            match step {
                1 => reference.scan(y, keep),
                _ => columns.clone().for_each(|x| chain.oracle.scan(y, x..x + 1, &mut keep)),
            }
        }
        Self { first, step, columns: columns.count(), pixels }
    }
}
