//! Which pixels of an image get their whole intervals whatever they hold, so that shares of them are unbiased.

use rayon::prelude::*;

use super::{Chain, Pixel, PreviewGrid, Previews};
use crate::capture::Capture;

/// Enough to give a share of the frame to about half a per cent.
const SPREAD_PIXELS: usize = 1 << 14;
/// An image is plainly wrong if as many fail as are in one row of a square grid of this many a side.
const PROBES: u32 = 32;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Survey {
    Whole,
    /// One in `stride` along each row. The rest are judged too, on witnesses where those hold.
    Spread {
        stride: u32,
    },
    /// The first of each square of `step` a side. The rest are not judged, so it is only for an image that has failed.
    Grid {
        step: u32,
    },
}

impl Survey {
    pub fn spread(pixel_count: usize) -> Self {
        Self::Spread { stride: pixel_count.div_ceil(SPREAD_PIXELS) as u32 }
    }

    /// The step of a grid that is fit for the report's page, and whose pixels are all pictured.
    pub fn grid_step(capture: &Capture) -> u32 {
        PreviewGrid::finest_step(capture).next_multiple_of(Previews::step(capture))
    }

    pub fn holds(self, Pixel { x, y }: Pixel) -> bool {
        match self {
            Self::Whole => true,
            Self::Spread { stride } => x % stride == first_in_row(stride, y),
            Self::Grid { step } => x.is_multiple_of(step) && y.is_multiple_of(step),
        }
    }
}

/// Steps of the golden ratio from row to row fall in with no pattern of a scene.
pub(super) fn first_in_row(stride: u32, y: u32) -> u32 {
    ((u64::from(y.wrapping_mul(0x9e37_79b9)) * u64::from(stride)) >> 32) as u32
}

/// Whether many of a few pixels fail. Each is one of [`Survey::Grid`] with that `step`.
pub(super) fn is_plainly_wrong(chain: &Chain, capture: &Capture, step: u32) -> bool {
    let probes = |side: u32| {
        let mut probes = Vec::from_iter((0..PROBES).map(|probe| (2 * probe + 1) * side / (2 * PROBES) / step * step));
        probes.dedup();
        probes
    };
    let failed_in_row = |y: u32| {
        let mut failed = 0;
        chain.oracle.scan_among(y, probes(capture.width).into_iter(), |x, candidates| {
            let observed = capture.pixels[(y * capture.width + x) as usize].map(f64::from);
            failed += u32::from(!candidates.iter().any(|own| chain.carry(own).holds_what_is_left(observed)));
        });
        failed
    };
    probes(capture.height).into_par_iter().map(failed_in_row).sum::<u32>() >= PROBES
}
