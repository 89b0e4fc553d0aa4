//! Every value that a texture unit may return for a box of coordinates in one level.

use std::sync::LazyLock;

use glam::{DVec2, DVec3, DVec4, I64Vec2, U8Vec4};

use crate::number::Interval;
use crate::picture::{Averaging, Codes};
use crate::rounding::ROUNDING;
use crate::scene::{ColorSpace, Filter};
use crate::srgb;

/// A box of more texels than this may hold any value of the image.
pub(super) const MAX_TEXELS_READ: f64 = 4096.0;
pub(super) const CODE: f64 = 1.0 / 255.0;

/// Each sRGB code's value, least and greatest. Graphics APIs let a decode be off by half a code.
static DECODED: LazyLock<[[f64; 3]; 256]> = LazyLock::new(|| {
    let decoded = |code: usize, miss: f64| srgb::decode((code as f64 / 255.0 + miss).clamp(0.0, 1.0));
    std::array::from_fn(|code| [0.0, -CODE / 2.0, CODE / 2.0].map(|miss| decoded(code, miss)))
});

/// The same for a code that is a plain number.
static PLAIN: [[f64; 3]; 256] = {
    let (mut table, mut code) = ([[0.0; 3]; 256], 0);
    while code < table.len() {
        table[code] = [code as f64 / 255.0; 3];
        code += 1;
    }
    table
};

/// How texels become values.
#[derive(Clone, Copy)]
pub(crate) struct Decoding {
    pub color_space: ColorSpace,
    pub filter: Filter,
    /// Texels to which a texture unit may snap a coordinate.
    pub subtexel_step: f64,
}

#[inline]
pub(super) fn decoded(codes: U8Vec4, color_space: ColorSpace) -> Interval<DVec4> {
    decoded_range(Interval::exact(codes), color_space)
}

/// Each code's value, least and greatest, in red, green or blue.
#[inline(always)]
pub(super) fn decoding_table(color_space: ColorSpace) -> &'static [[f64; 3]; 256] {
    if color_space == ColorSpace::Srgb { &DECODED } else { &PLAIN }
}

/// Decoding keeps the order of codes, so each end comes from its own.
#[inline(always)]
pub(super) fn decoded_range(codes: Codes, color_space: ColorSpace) -> Interval<DVec4> {
    let colors = decoding_table(color_space);
    let end = |codes: U8Vec4, end: usize| {
        let channel = |code: u8| colors[usize::from(code)][end];
        DVec4::new(channel(codes.x), channel(codes.y), channel(codes.z), PLAIN[usize::from(codes.w)][end])
    };
    Interval::new(end(codes.value, 0), end(codes.low, 1), end(codes.high, 2))
}

/// A filter may round to the texture's own 8 bits after each interpolation. sRGB needs more, and gets 12.
pub(super) fn rounding(color_space: ColorSpace) -> DVec4 {
    DVec3::splat(if color_space == ColorSpace::Srgb { CODE / 16.0 } else { CODE }).extend(CODE)
}

/// For mip levels that were made in that space.
pub(super) fn averaging(color_space: ColorSpace) -> Averaging {
    match color_space {
        ColorSpace::Srgb => Averaging::Light,
        ColorSpace::Linear => Averaging::Codes,
    }
}

pub(super) fn texel_count([least, most]: [DVec2; 2]) -> f64 {
    (most - least + 1.0).element_product()
}

impl Decoding {
    /// A box of texel coordinates, with what a texture unit's rounding may add.
    pub fn grown(self, [least, most]: [DVec2; 2]) -> [DVec2; 2] {
        let slack = self.subtexel_step + 8.0 * ROUNDING * least.abs().max(most.abs());
        [least - slack, most + slack]
    }

    /// `at` and the box are in texels, from the image's corner.
    pub fn read(self, at: DVec2, bounds: [DVec2; 2], texel: impl Fn(I64Vec2) -> Interval<DVec4>) -> Interval<DVec4> {
        let mut range = self.filtered(at, bounds, texel, 1.0);
        if self.filter == Filter::Linear {
            let rounding = 2.0 * rounding(self.color_space);
            (range.low, range.high) =
                ((range.low - rounding).max(DVec4::ZERO), (range.high + rounding).min(DVec4::ONE));
        }
        range
    }

    /// The same with exact arithmetic, for texels of at most `ceiling`.
    pub fn filtered(
        self,
        at: DVec2,
        [least, most]: [DVec2; 2],
        texel: impl Fn(I64Vec2) -> Interval<DVec4>,
        ceiling: f64,
    ) -> Interval<DVec4> {
        let [least, most] = self.grown([least.min(at), most.max(at)]);
        let sample = |point: DVec2| match self.filter {
            Filter::Nearest => texel(point.floor().as_i64vec2()),
            Filter::Linear => {
                let (corner, weight) = ((point - 0.5).floor().as_i64vec2(), (point - 0.5).fract_gl());
                let mix = |from: Interval<DVec4>, to, share| from.zip(to, |from, to| from.lerp(to, share));
                let row = |y| mix(texel(corner + I64Vec2::new(0, y)), texel(corner + I64Vec2::new(1, y)), weight.x);
                mix(row(0), row(1), weight.y)
            }
        };
        let mut range = sample(at);
        if texel_count([least, most]) > MAX_TEXELS_READ {
            return Interval { low: DVec4::ZERO, high: DVec4::splat(ceiling), ..range };
        }
        // Both filters are at their extremes on the box's edges or at texel centres.
        let stops = |axis: usize| {
            let centres =
                ((least[axis] - 0.5).ceil() as i64..=(most[axis] - 0.5).floor() as i64).map(|texel| texel as f64 + 0.5);
            centres.chain([least[axis], most[axis]])
        };
        stops(0).flat_map(|x| stops(1).map(move |y| DVec2::new(x, y))).for_each(|point| range.include(&sample(point)));
        range
    }
}
