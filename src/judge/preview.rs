//! Pictures for people. No verdict depends on them.

use std::ops::Range;

use image::RgbImage;
use rayon::prelude::*;

use super::{Interval, code};
use crate::case::{Case, ColorDomain};

const MAX_SIDE: u32 = 1024;

pub struct Previews {
    domain: ColorDomain,
    /// Each of their pixels stands for a square this many a side, and shows its first pixel or any failure in it.
    pub(super) step: u32,
    pub expected: RgbImage,
    pub observed: RgbImage,
    /// Greys pass, from black (exact) to mid grey (all of the tolerance).
    /// Orange is too bright, blue too dark, and white not finite.
    pub difference: RgbImage,
}

pub(super) struct PreviewRow<'a> {
    domain: ColorDomain,
    step: u32,
    images: [&'a mut [[u8; 3]]; 3],
}

impl Previews {
    pub(super) fn in_domain(case: &Case, domain: ColorDomain) -> Self {
        let step = case.scene.width.max(case.scene.height).div_ceil(MAX_SIDE);
        let blank = || RgbImage::new(case.scene.width.div_ceil(step), case.scene.height.div_ceil(step));
        Self { domain, step, expected: blank(), observed: blank(), difference: blank() }
    }

    pub(super) fn rows(&mut self) -> impl IndexedParallelIterator<Item = PreviewRow<'_>> {
        let (domain, step, width) = (self.domain, self.step, self.expected.width() as usize);
        let [expected, observed, difference] = [&mut self.expected, &mut self.observed, &mut self.difference]
            .map(|image| image.as_chunks_mut().0.par_chunks_mut(width));
        (expected, observed, difference).into_par_iter().map(move |images| PreviewRow {
            domain,
            step,
            images: images.into(),
        })
    }
}

impl PreviewRow<'_> {
    pub fn samples(&self, [x, y]: [u32; 2]) -> bool {
        self.step == 1 || x.is_multiple_of(self.step) && y.is_multiple_of(self.step)
    }

    pub fn sampled(&self, columns: Range<u32>, y: u32) -> impl Iterator<Item = u32> + use<> {
        let end = if y.is_multiple_of(self.step) { columns.end } else { 0 };
        (columns.start.next_multiple_of(self.step)..end).step_by(self.step as usize)
    }

    pub fn paint(&mut self, x: u32, interval: &Interval, (observed, share): ([f64; 4], f64)) {
        let at = (x / self.step) as usize;
        (self.images[0][at], self.images[1][at]) = (self.display(interval.value), self.display(observed));
        if !self.is_marked(at) {
            self.images[2][at] = [(share.abs().min(1.0) * 96.0) as u8; 3];
        }
    }

    pub fn mark(&mut self, x: u32, interval: &Interval, observed: [f64; 4]) {
        let at = (x / self.step) as usize;
        if observed.iter().any(|channel| !channel.is_finite()) {
            self.images[2][at] = [255; 3];
        } else if !self.is_marked(at) {
            self.images[2][at] = if interval.share_used(observed) > 0.0 { [255, 170, 40] } else { [60, 130, 255] };
        }
    }

    fn is_marked(&self, at: usize) -> bool {
        self.images[2][at].contains(&255)
    }

    fn display(&self, [red, green, blue, _]: [f64; 4]) -> [u8; 3] {
        [red, green, blue].map(|channel| match self.domain {
            // Radiance has no white, so it is compressed to keep highlights apart.
            ColorDomain::LinearHdr => code::of_linear(1.0 - 1.0 / (1.0 + channel.max(0.0))),
            ColorDomain::LinearLdr => code::of_linear(channel),
            ColorDomain::DisplayEncoded => code::of_encoded(channel),
        })
    }
}
