//! PNG files, whose codes are taken as they are stored, to their significant bits.

use std::array::from_fn;
use std::io::Cursor;

use forge_case::error::Reason;
use image::codecs::png::PngDecoder;
use image::{DynamicImage, ImageDecoder};
use png::ColorType;

use super::read::{check_size, damaged};
use super::{Capture, Format};

pub(super) fn decode(bytes: &[u8], size: [u32; 2]) -> Result<Capture, Reason> {
    let decoder = PngDecoder::new(Cursor::new(bytes)).map_err(damaged)?;
    check_size(<[u32; 2]>::from(decoder.dimensions()).map(u64::from), size)?;
    let has_alpha = decoder.color_type().has_alpha();
    let bits = significant_bits(png::Decoder::new(Cursor::new(bytes)).read_info().map_err(damaged)?.info());
    let codes = DynamicImage::from_decoder(decoder).map_err(damaged)?.into_rgba16();
    // The significant bits are the high ones, whatever the writer filled the rest with.
    let value = |code: u16, bits: u8| f32::from(code >> (16 - bits)) / f32::from(u16::MAX >> (16 - bits));
    let pixels: Vec<[f32; 4]> =
        codes.pixels().map(|pixel| from_fn(|channel| value(pixel[channel], bits[channel]))).collect();

    // An alpha of 0 or 1 is exact in any number of bits.
    let rounded_channels = if pixels.iter().any(|pixel| pixel[3].fract() != 0.0) { 4 } else { 3 };
    let coarsest = bits[..rounded_channels].iter().copied().fold(16, u8::min);
    Ok(Capture::new(size, Format::Unorm(coarsest), has_alpha, pixels))
}

/// Of red, green, blue and alpha: those of the `sBIT` chunk, or else all that are stored.
fn significant_bits(info: &png::Info) -> [u8; 4] {
    let depth = if info.color_type == ColorType::Indexed { 8 } else { info.bit_depth as u8 };
    let bits = match info.sbit.as_deref() {
        Some(&[grey]) => [grey, grey, grey, depth],
        Some(&[grey, alpha]) => [grey, grey, grey, alpha],
        Some(&[red, green, blue]) => [red, green, blue, depth],
        Some(&[red, green, blue, alpha]) => [red, green, blue, alpha],
        _ => [depth; 4],
    };
    bits.map(|bits| bits.clamp(1, depth))
}
