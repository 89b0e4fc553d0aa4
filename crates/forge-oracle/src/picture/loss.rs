//! What two correct decoders of one file may differ by.

use std::array::from_fn;

use glam::{I64Vec2, U8Vec4};

use super::Codes;
use crate::number::Interval;

/// Codes by which each of Y, Cb and Cr may differ: the peak error that IEEE 1180 allows an inverse DCT.
const COMPONENT_CODES: u8 = 1;
/// The same in RGB. JFIF's B = Y + 1.772 Cb has the largest gain, 2.772, and the result is rounded.
const CONVERTED_CODES: u8 = 3;
/// An allowance in codes for levels 0 and 1. IEEE 1180 lets about one sample in sixteen be off, so those errors average
/// out: further levels keep only the one code by which a flat colour may be converted differently.
const MIP_ROUNDING_ALLOWANCE: [u8; 2] = [CONVERTED_CODES, 2];
/// JFIF's weights of red, green and blue in Y, in 256ths.
const LUMA: [i32; 3] = [77, 150, 29];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Loss {
    /// By which each channel may differ anywhere.
    codes: [u8; 4],
    /// Whether chroma has fewer samples than luma. No standard says how the rest are made.
    pub is_subsampled: bool,
}

impl Loss {
    pub const NONE: Self = Self { codes: [0; 4], is_subsampled: false };

    fn in_color(codes: u8, is_subsampled: bool) -> Self {
        Self { codes: [codes, codes, codes, 0], is_subsampled }
    }

    /// 16 bits may be rounded to 8, cut short, or kept.
    pub fn of_png(file: &[u8]) -> Self {
        const BIT_DEPTH: usize = 24;
        Self { codes: [u8::from(file.get(BIT_DEPTH) == Some(&16)); 4], is_subsampled: false }
    }

    pub fn of_jpeg(file: &[u8]) -> Self {
        match jpeg_components(file) {
            Some([_]) => Self::in_color(COMPONENT_CODES, false),
            Some([first, rest @ ..]) => Self::in_color(CONVERTED_CODES, rest.iter().any(|other| other[1] != first[1])),
            _ => Self::in_color(CONVERTED_CODES, true),
        }
    }

    /// VP8 fixes Y, U and V exactly. Upsampling may round chroma either way, and B = 1.164 Y + 2.018 U is rounded too.
    pub fn of_webp(file: &[u8]) -> Self {
        let mut rest = file.get(12..).unwrap_or_default();
        while let Some((&[a, b, c, d, size @ ..], body)) = rest.split_first_chunk::<8>() {
            if [a, b, c, d] == *b"VP8L" {
                return Self::NONE;
            }
            let size = u32::from_le_bytes(size);
            rest = body.get(size.saturating_add(size % 2) as usize..).unwrap_or_default();
        }
        Self::in_color(CONVERTED_CODES, true)
    }

    /// Codes by which a decoder's rounding may move each channel of a mip level.
    #[inline(always)]
    pub fn rounding(self, level: usize) -> U8Vec4 {
        U8Vec4::from(self.codes).min(U8Vec4::splat(*MIP_ROUNDING_ALLOWANCE.get(level).unwrap_or(&COMPONENT_CODES)))
    }
}

/// One texel of an image with subsampled chroma, from a decoder that interpolates it or one that repeats it.
///
/// Ours mixes 3/4 of a chroma sample with 1/4 of the next. So the sample itself is half as far beyond this texel as the
/// texel across the sample's border is behind it, along either axis or both.
#[inline(always)]
pub(super) fn upsampled(texels: &[[u8; 4]], size: I64Vec2, at: I64Vec2) -> Codes {
    let texel = |x: i64, y: i64| texels[(y * size.x + x) as usize];
    let value = texel(at.x, at.y);
    let (x, y) = (across(at.x, size.x), across(at.y, size.y));
    let chromas = [value, texel(x, at.y), texel(at.x, y), texel(x, y)].map(chroma);
    let [low, high] = [0, 1]
        .map(|end| U8Vec4::from(from_fn(|channel| ends(value[channel], chromas.map(|chroma| chroma[channel]))[end])));
    Interval::new(value.into(), low, high)
}

/// The ends of [`upsampled`] for a whole row.
pub(super) fn upsample_row(texels: &[[u8; 4]], size: I64Vec2, y: i64, [low, high]: [&mut Vec<[u8; 4]>; 2]) {
    let row = |y: i64| &texels[(y * size.x) as usize..][..size.x as usize];
    let [own, above] = [y, across(y, size.y)].map(|y| Vec::from_iter(row(y).iter().map(|&texel| chroma(texel))));
    let [beside, opposite] =
        [&own, &above].map(|row| Vec::from_iter((0..size.x).map(|x| row[across(x, size.x) as usize])));
    low.resize(size.x as usize, [0; 4]);
    high.resize(size.x as usize, [0; 4]);
    // Channel by channel in order, which the compiler makes vector code of.
    let chromas = (own.as_flattened().iter().zip(beside.as_flattened()))
        .zip(above.as_flattened().iter().zip(opposite.as_flattened()));
    let codes = row(y).as_flattened().iter().zip(low.as_flattened_mut().iter_mut().zip(high.as_flattened_mut()));
    for (((&own, &beside), (&above, &opposite)), (&value, (low, high))) in chromas.zip(codes) {
        [*low, *high] = ends(value, [own, beside, above, opposite]);
    }
}

/// The texel that is across the nearer border of this one's chroma sample.
#[inline(always)]
fn across(texel: i64, side: i64) -> i64 {
    (texel + (texel & 1) * 2 - 1).max(0).min(side - 1)
}

/// Of one channel, from its chroma here and across each border.
#[inline(always)]
fn ends(code: u8, [own, beside, above, opposite]: [i32; 4]) -> [u8; 2] {
    // In 1024ths of a code.
    let (x, y) = (2 * (own - beside), 2 * (own - above));
    let both = x + y + own - beside - above + opposite;
    let codes = |by: i32| (by >> 10).clamp(0, 255) as u8;
    [code.saturating_sub(codes(-x.min(y).min(both))), code.saturating_add(codes(x.max(y).max(both)))]
}

/// Red, green and blue less luma, in 256ths of a code. Alpha has none.
#[inline(always)]
fn chroma([red, green, blue, _]: [u8; 4]) -> [i32; 4] {
    let [red, green, blue] = [i32::from(red), i32::from(green), i32::from(blue)];
    let luma = red * LUMA[0] + green * LUMA[1] + blue * LUMA[2];
    [256 * red - luma, 256 * green - luma, 256 * blue - luma, 0]
}

/// From the frame header: each component's name, sampling factors and table (ITU-T T.81, B.2.2).
fn jpeg_components(file: &[u8]) -> Option<&[[u8; 3]]> {
    let mut rest = file.get(2..)?;
    loop {
        let &[0xff, marker, high, low] = rest.first_chunk()? else { return None };
        let end = 2 + usize::from(u16::from_be_bytes([high, low]));
        match marker {
            0xc0..=0xc2 => return Some(rest.get(10..end)?.as_chunks().0),
            0xff => rest = &rest[1..],
            _ => rest = rest.get(end..)?,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_repeated_chroma_sample_is_within_the_range_of_the_interpolated_one() {
        // Cr steps from 0 to 40 between texels 1 and 2, at a luma of 128. Interpolated, it is 0, 10, 30 and 40.
        let rgb = |cr: f64| [128.0 + 1.402 * cr, 128.0 - 0.714 * cr, 128.0, 255.0].map(|code| code.round() as u8);
        let interpolated = [0.0, 10.0, 30.0, 40.0].map(rgb);
        for (x, repeated) in (0..).zip([0.0, 0.0, 40.0, 40.0].map(rgb).map(U8Vec4::from)) {
            let codes = upsampled(&interpolated, I64Vec2::new(4, 1), I64Vec2::new(x, 0));
            let [low, high] = [codes.value.min(repeated), codes.value.max(repeated)];
            assert!(codes.low.chebyshev_distance(low) <= 1 && codes.high.chebyshev_distance(high) <= 1, "{codes:?}");
        }
    }

    #[test]
    fn a_row_is_upsampled_as_its_texels_are() {
        let size = I64Vec2::new(7, 5);
        let texels = Vec::from_iter((0..35_u32).map(|at| at.wrapping_mul(0x9e37_79b9).to_le_bytes()));
        for y in 0..size.y {
            let [mut low, mut high] = [Vec::new(), Vec::new()];
            upsample_row(&texels, size, y, [&mut low, &mut high]);
            let singly = (0..size.x).map(|x| upsampled(&texels, size, I64Vec2::new(x, y)));
            assert_eq!((low, high), singly.map(|codes| (codes.low.to_array(), codes.high.to_array())).unzip());
        }
    }

    #[test]
    fn the_frame_header_says_whether_chroma_is_subsampled() {
        for (luma_factors, is_subsampled) in [(0x11, false), (0x21, true), (0x22, true)] {
            let comment = [0xff, 0xd8, 0xff, 0xfe, 0, 4, 0xff, 0xc0];
            let frame = [0xff, 0xc2, 0, 17, 8, 0, 16, 0, 16, 3, 1, luma_factors, 0, 2, 0x11, 1, 3, 0x11, 1];
            assert_eq!(Loss::of_jpeg(&[&comment[..], &frame].concat()).is_subsampled, is_subsampled);
        }
    }
}
