//! Pictures for people. No verdict depends on them.

use std::sync::LazyLock;

use forge_oracle::srgb;
use half::f16;
use image::RgbImage;
use rayon::prelude::*;

use super::Interval;
use crate::case::{Case, ColorDomain};

/// The sRGB code of each half float from 0 to 1.
static CODES: LazyLock<Vec<u8>> =
    LazyLock::new(|| (0..=f16::ONE.to_bits()).map(|bits| code(srgb::encode(f16::from_bits(bits).to_f64()))).collect());

pub struct Previews {
    domain: ColorDomain,
    pub expected: RgbImage,
    pub observed: RgbImage,
    /// Greys pass, from black (exact) to mid grey (all of the tolerance).
    /// Orange is too bright, blue too dark, and white not finite.
    pub difference: RgbImage,
}

pub(super) struct PreviewRow<'a> {
    domain: ColorDomain,
    images: [&'a mut [u8]; 3],
}

impl Previews {
    pub(super) fn new(case: &Case) -> Self {
        let blank = || RgbImage::new(case.scene.width, case.scene.height);
        Self { domain: case.color_domain, expected: blank(), observed: blank(), difference: blank() }
    }

    pub(super) fn rows(&mut self) -> impl IndexedParallelIterator<Item = PreviewRow<'_>> {
        let (domain, stride) = (self.domain, self.expected.width() as usize * 3);
        let [expected, observed, difference] =
            [&mut self.expected, &mut self.observed, &mut self.difference].map(|image| image.par_chunks_mut(stride));
        (expected, observed, difference).into_par_iter().map(move |images| PreviewRow { domain, images: images.into() })
    }
}

impl PreviewRow<'_> {
    pub fn paint(&mut self, x: usize, interval: &Interval, observed: [f64; 4]) {
        let colors = [self.display(interval.value), self.display(observed), difference(interval, observed)];
        for (image, color) in self.images.iter_mut().zip(colors) {
            image[3 * x..3 * x + 3].copy_from_slice(&color);
        }
    }

    fn display(&self, [red, green, blue, _]: [f64; 4]) -> [u8; 3] {
        let encode = |linear: f64| CODES[usize::from(f16::from_f32(linear as f32).to_bits()).min(CODES.len() - 1)];
        [red, green, blue].map(|channel| if channel > 0.0 { channel } else { 0.0 }).map(|channel| match self.domain {
            // Radiance has no white, so it is compressed to keep highlights apart.
            ColorDomain::LinearHdr => encode(1.0 - 1.0 / (1.0 + channel)),
            ColorDomain::LinearLdr => encode(channel),
            ColorDomain::DisplayEncoded => code(channel),
        })
    }
}

fn code(encoded: f64) -> u8 {
    (encoded * 255.0 + 0.5) as u8
}

fn difference(interval: &Interval, observed: [f64; 4]) -> [u8; 3] {
    match interval.share_used(observed) {
        share if interval.holds(observed) => [(share.abs() * 96.0) as u8; 3],
        _ if observed.iter().any(|channel| !channel.is_finite()) => [255; 3],
        share if share > 0.0 => [255, 170, 40],
        _ => [60, 130, 255],
    }
}
