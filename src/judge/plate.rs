//! The numbers behind a result's pictures, on a grid of pixels that is small enough for a web page.

use rayon::prelude::*;

use super::given::Given;
use super::reference::Reference;
use super::{Chain, Interval, Pixel};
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
        let Self { first, step, .. } = Self::grid(capture, worst);
        let columns = (first.x..capture.width).step_by(step as usize);
        let row = |y: u32| {
            let mut pixels = Vec::new();
            let mut keep = |x: u32, candidates: &[_]| {
                let observed = capture.pixels[y as usize * capture.width as usize + x as usize];
                if x % step == first.x {
                    pixels.push((
                        chain.choose(chain.carry(&candidates[0]), &candidates[1..], observed.map(f64::from)).0,
                        observed,
                    ));
                }
            };
            if reference.is_kept() {
                reference.scan(y, keep);
            } else {
                let row = chain.oracle.row(y);
                columns.clone().for_each(|x| row.scan(x..x + 1, &mut keep));
            }
            pixels
        };
        let pixels = (first.y..capture.height).into_par_iter().step_by(step as usize).flat_map_iter(row).collect();
        Self { pixels, ..Self::grid(capture, worst) }
    }

    pub(super) fn of_given(given: &Given, capture: &Capture, worst: Pixel) -> Self {
        let grid @ Self { first, step, .. } = Self::grid(capture, worst);
        let row =
            |y: u32| (first.x..capture.width).step_by(step as usize).map(move |x| (y * capture.width + x) as usize);
        let pixel = |at: usize| (given.choose(at, capture.pixels[at].map(f64::from)), capture.pixels[at]);
        Self { pixels: (first.y..capture.height).step_by(step as usize).flat_map(row).map(pixel).collect(), ..grid }
    }

    fn grid(capture: &Capture, worst: Pixel) -> Self {
        let step = capture.width.max(capture.height).div_ceil(MAX_SIDE);
        let first = Pixel { x: worst.x % step, y: worst.y % step };
        Self { first, step, columns: (capture.width - first.x).div_ceil(step) as usize, pixels: Vec::new() }
    }
}
