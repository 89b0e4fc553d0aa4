//! Pictures for people. No verdict depends on them.

use forge_case::case::ColorDomain;
use forge_oracle::Role;
use image::RgbImage;
use rayon::prelude::*;

use super::choice::Choice;
use super::{Pixel, code};
use crate::capture::Capture;

const MAX_SIDE: u32 = 1024;

pub struct Previews {
    domain: ColorDomain,
    /// Each of their pixels stands for a square this many a side, and shows its first pixel or any failure in it.
    pub(super) step: u32,
    /// What the ray through each pixel's centre sees.
    pub expected: RgbImage,
    pub observed: RgbImage,
    /// Greys pass, from black (exact) to mid grey (all of the tolerance). Each [`Mark`] has a colour.
    pub difference: RgbImage,
}

/// Why a pixel of the difference is not grey.
#[derive(Clone, Copy)]
pub enum Mark {
    /// It passes as another surface than the central ray's.
    Displaced,
    TooBright,
    TooDark,
    NotFinite,
}

impl Mark {
    /// None for a pixel that passes as its central ray's surface. `share` is that of its tolerance which it uses.
    pub(super) fn of(chosen: &Choice, observed: [f64; 4], share: f64) -> Option<Self> {
        match share {
            _ if chosen.interval.holds(observed) => (chosen.role != Role::Central).then_some(Self::Displaced),
            _ if observed.iter().any(|channel| !channel.is_finite()) => Some(Self::NotFinite),
            0.0.. => Some(Self::TooBright),
            _ => Some(Self::TooDark),
        }
    }

    /// What the difference shows for one pixel.
    pub fn shown(mark: Option<Self>, share: f64) -> [u8; 3] {
        mark.map_or([(share.abs().min(1.0) * 96.0) as u8; 3], Self::color)
    }

    /// Those of failures have a channel at 255.
    fn color(self) -> [u8; 3] {
        match self {
            Self::Displaced => [120, 70, 150],
            Self::TooBright => [255, 170, 40],
            Self::TooDark => [60, 130, 255],
            Self::NotFinite => [255; 3],
        }
    }
}

pub(super) struct PreviewRow<'a> {
    domain: ColorDomain,
    pub step: u32,
    images: [&'a mut [[u8; 3]]; 3],
}

impl Previews {
    pub(super) fn step(capture: &Capture) -> u32 {
        capture.width.max(capture.height).div_ceil(MAX_SIDE)
    }

    pub(super) fn blank(capture: &Capture, domain: ColorDomain) -> Self {
        let step = Self::step(capture);
        let blank = || RgbImage::new(capture.width.div_ceil(step), capture.height.div_ceil(step));
        Self { domain, step, expected: blank(), observed: blank(), difference: blank() }
    }

    /// Where only every `step`th pixel was judged, each stands for the square that it is the first of.
    pub(super) fn fill_difference(&mut self, step: u32) {
        let (side, judged) = (step / self.step, self.difference.clone());
        for (x, y, pixel) in self.difference.enumerate_pixels_mut() {
            *pixel = judged[(x - x % side, y - y % side)];
        }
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
    pub fn samples(&self, Pixel { x, y }: Pixel) -> bool {
        self.step == 1 || x.is_multiple_of(self.step) && y.is_multiple_of(self.step)
    }

    /// For the first pixel of a square, before any is marked.
    pub fn paint(&mut self, x: u32, expected: [f64; 4], observed: [f64; 4], share: f64) {
        let at = (x / self.step) as usize;
        self.images[0][at] = self.display(expected);
        self.images[1][at] = self.display(observed);
        self.images[2][at] = Mark::shown(None, share);
    }

    /// A square keeps its first failure, unless a later pixel is not finite.
    pub fn mark(&mut self, x: u32, mark: Mark) {
        let shown = &mut self.images[2][(x / self.step) as usize];
        if matches!(mark, Mark::NotFinite) || !shown.contains(&255) {
            *shown = mark.color();
        }
    }

    fn display(&self, [red, green, blue, _]: [f64; 4]) -> [u8; 3] {
        [red, green, blue].map(|channel| match self.domain {
            // Radiance has no white, so it is compressed to keep highlights apart.
            ColorDomain::LinearHdr => code::of_linear(1.0 - 1.0 / (1.0 + channel.max(0.0))),
            ColorDomain::DisplayEncoded => code::of_encoded(channel),
            _ => code::of_linear(channel),
        })
    }
}
