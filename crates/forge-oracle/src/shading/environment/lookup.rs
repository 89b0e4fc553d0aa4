//! Reads an equirectangular image between its texels, at a point or over a cone of directions.

use std::f64::consts::{PI, TAU};

use glam::{DVec2, DVec3, dvec2};

use crate::number::{Color, Interval};
use crate::picture::RadianceMap;

/// Texels of an equirectangular image, which may be made as they are read.
pub(super) trait Texels {
    fn size(&self) -> [u32; 2];
    /// `index` counts along each row from the top.
    fn texel(&self, index: usize) -> Color;
}

impl Texels for RadianceMap {
    fn size(&self) -> [u32; 2] {
        self.size
    }

    fn texel(&self, index: usize) -> Color {
        self.texels[index].map(f64::from).into()
    }
}

/// It wraps across, and is clamped at the poles.
#[inline(always)]
fn texel(image: &impl Texels, x: i64, y: i64) -> Color {
    let [width, height] = image.size().map(i64::from);
    let x = if (0..width).contains(&x) { x } else { x.rem_euclid(width) };
    image.texel((y.clamp(0, height - 1) * width + x) as usize)
}

/// `at` is in texels from the first one's centre.
fn filtered(image: &impl Texels, at: DVec2) -> Color {
    let (first, share) = (at.floor().as_i64vec2(), at - at.floor());
    let row = |y: i64| match share.x {
        0.0 => texel(image, first.x, y),
        _ => texel(image, first.x, y).lerp(texel(image, first.x + 1, y), share.x),
    };
    if share.y == 0.0 { row(first.y) } else { row(first.y).lerp(row(first.y + 1), share.y) }
}

fn in_texels(image: &impl Texels, place: DVec2) -> DVec2 {
    place * DVec2::from(image.size().map(f64::from)) - 0.5
}

/// `place` is from 0 to 1, across and down.
pub(super) fn bilinear(image: &impl Texels, place: DVec2) -> Color {
    filtered(image, in_texels(image, place))
}

/// The directions within `angle` radians of `axis`.
#[derive(Clone, Copy)]
pub(super) struct Cone {
    pub axis: DVec3,
    pub angle: f64,
}

impl Cone {
    pub fn widened(self, angle: f64) -> Self {
        Self { angle: self.angle + angle, ..self }
    }
}

/// The value along a cone's axis, and the range within it.
///
/// A bilinear filter is at its extremes on a box's edges or at texel centres.
pub(super) fn over_cone(image: &impl Texels, Cone { axis, angle }: Cone) -> Interval<Color> {
    let place = RadianceMap::place(axis);
    let (radius, sine) = ((1.0 - axis.y * axis.y).max(0.0).sqrt(), libm::sin(angle.min(PI / 2.0)));
    let across = if sine < radius { libm::asin(sine / radius) } else { PI };
    let half = dvec2(across / TAU, angle / PI);
    let least = in_texels(image, (place - half).max(dvec2(-1.0, 0.0)));
    let most = in_texels(image, (place + half).min(dvec2(2.0, 1.0)));
    let stops = |axis: usize| {
        (least[axis].ceil() as i64..=most[axis].floor() as i64).map(|stop| stop as f64).chain([least[axis], most[axis]])
    };
    let mut range = Interval::exact(bilinear(image, place));
    for y in stops(1) {
        stops(0).for_each(|x| range.include(&Interval::exact(filtered(image, dvec2(x, y)))));
    }
    range
}
