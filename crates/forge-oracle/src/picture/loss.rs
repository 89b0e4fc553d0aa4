//! What two correct decoders of one file may differ by.

use glam::{I64Vec2, U8Vec4, Vec3A};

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
    pub fn rounding(self, level: usize) -> U8Vec4 {
        self.codes.map(|codes| codes.min(*MIP_ROUNDING_ALLOWANCE.get(level).unwrap_or(&COMPONENT_CODES))).into()
    }
}

/// One texel of an image with subsampled chroma, from a decoder that interpolates it or one that repeats it.
///
/// Ours mixes 3/4 of a chroma sample with 1/4 of the next. So the sample itself is half as far beyond this texel as the
/// texel across the sample's border is behind it, along either axis or both.
#[inline]
pub(super) fn upsampled(texels: &[[u8; 4]], size: I64Vec2, at: I64Vec2) -> Codes {
    let texel = |x: i64, y: i64| texels[(y * size.x + x) as usize];
    let value = texel(at.x, at.y);
    let across = (at + (at & 1) * 2 - 1).max(I64Vec2::ZERO).min(size - 1);
    let (own, opposite) = (chroma(value), chroma(texel(across.x, across.y)));
    let (beside, above) = (chroma(texel(across.x, at.y)), chroma(texel(at.x, across.y)));
    let (x, y) = ((own - beside) * 0.5, (own - above) * 0.5);
    let both = x + y + (own - beside - above + opposite) * 0.25;
    let (least, most) = (x.min(y).min(both), x.max(y).max(both));
    let value = U8Vec4::from(value);
    if (-least).max(most).cmplt(Vec3A::ONE).all() {
        return Interval::exact(value);
    }
    let codes = |by: Vec3A| U8Vec4::new(by.x as u8, by.y as u8, by.z as u8, 0);
    Interval::new(value, value.saturating_sub(codes(-least)), value.saturating_add(codes(most)))
}

/// Red, green and blue less luma, in codes. With weights in 256ths, f32 holds each step exactly.
#[inline(always)]
fn chroma([red, green, blue, _]: [u8; 4]) -> Vec3A {
    let luma = i32::from(red) * LUMA[0] + i32::from(green) * LUMA[1] + i32::from(blue) * LUMA[2];
    Vec3A::new(red.into(), green.into(), blue.into()) - luma as f32 / 256.0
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
