//! The numbers behind a result's pictures, on a grid of pixels that is small enough for a web page.

use rayon::prelude::*;

use super::band::RowJudge;
use super::choice::Choice;
use super::coverage::{PixelCoverage, scaled};
use super::given::Given;
use super::reference::Reference;
use super::{Accepted, Catch, Chain, Mark, Pixel};
use crate::capture::Capture;

const MAX_SIDE: u32 = 256;
/// For a large image that has passed. Its grid must be shaded afresh, and is seldom looked at.
const SPARSE_SIDE: u32 = 128;

#[derive(Clone)]
pub struct PreviewGrid {
    /// The grid is every `step`th pixel from `first`, which puts the worst pixel on it.
    pub first: Pixel,
    pub step: u32,
    pub columns: usize,
    /// Row by row.
    pub pixels: Vec<GridPixel>,
}

#[derive(Clone)]
pub struct GridPixel {
    /// What the ray through its centre sees.
    pub expected: [f64; 4],
    /// The one that it was held to, which may be of another surface.
    pub interval: Accepted,
    pub observed: [f32; 4],
    /// The share of its tolerance that it uses.
    pub share: f64,
    /// Its colour in the picture of the difference.
    pub difference: [u8; 3],
    pub catch: Catch,
}

impl GridPixel {
    pub(super) fn new(choices: &[Choice], coverage: PixelCoverage, observed: [f32; 4]) -> Self {
        let exact = observed.map(f64::from);
        let chosen = Choice::best(choices, exact);
        let share = chosen.interval.share_used(exact);
        Self {
            expected: choices[0].interval.value,
            interval: chosen.interval,
            observed,
            share,
            difference: Mark::shown(Mark::of(chosen, exact, share), share),
            catch: coverage.least(choices[0].is_subject),
        }
    }
}

impl PreviewGrid {
    pub(super) fn finest_step(capture: &Capture) -> u32 {
        capture.width.max(capture.height).div_ceil(MAX_SIDE)
    }

    /// `pixels` are every `step`th from the top left.
    pub(super) fn of_judged(capture: &Capture, step: u32, pixels: Vec<GridPixel>) -> Self {
        Self { first: Pixel { x: 0, y: 0 }, step, columns: capture.width.div_ceil(step) as usize, pixels }
    }

    pub(super) fn new(reference: &Reference, chain: &Chain, capture: &Capture, worst: Pixel, is_sparse: bool) -> Self {
        let grid @ Self { first, step, .. } =
            Self::grid(capture, worst, if is_sparse { SPARSE_SIDE } else { MAX_SIDE });
        let columns = (first.x..capture.width).step_by(step as usize);
        let row = |y: u32| {
            let (mut pixels, mut row) = (Vec::new(), RowJudge::new(chain));
            let mut keep = |x: u32, candidates: &[_]| {
                if x % step == first.x {
                    let (choices, coverage) = row.choices(candidates);
                    let observed = capture.pixels[y as usize * capture.width as usize + x as usize];
                    pixels.push(GridPixel::new(choices, coverage, observed));
                }
            };
            if reference.is_kept() {
                reference.scan(y, keep);
            } else {
                chain.oracle.scan_among(y, columns.clone(), &mut keep);
            }
            pixels
        };
        let pixels = (first.y..capture.height).into_par_iter().step_by(step as usize).flat_map_iter(row).collect();
        Self { pixels, ..grid }
    }

    pub(super) fn of_given(given: &Given, capture: &Capture, worst: Pixel) -> Self {
        let grid @ Self { first, step, .. } = Self::grid(capture, worst, MAX_SIDE);
        let row =
            |y: u32| (first.x..capture.width).step_by(step as usize).map(move |x| (y * capture.width + x) as usize);
        let pixel = |at: usize| {
            let choices = &given.pixels[at];
            let coverage = PixelCoverage::measure(choices, |gain| scaled(choices[0].interval.value, gain));
            GridPixel::new(choices, coverage, capture.pixels[at])
        };
        Self { pixels: (first.y..capture.height).step_by(step as usize).flat_map(row).map(pixel).collect(), ..grid }
    }

    fn grid(capture: &Capture, worst: Pixel, side: u32) -> Self {
        let step = capture.width.max(capture.height).div_ceil(side);
        let first = Pixel { x: worst.x % step, y: worst.y % step };
        Self { first, step, columns: (capture.width - first.x).div_ceil(step) as usize, pixels: Vec::new() }
    }
}
