//! PNG files, whose codes are taken as they are stored.

use std::io::Cursor;

use image::codecs::png::PngDecoder;
use image::{DynamicImage, ImageDecoder};

use super::read::{check_size, damaged};
use super::{Capture, Format};
use crate::error::Reason;

pub(super) fn decode(bytes: &[u8], size: [u32; 2]) -> Result<Capture, Reason> {
    let decoder = PngDecoder::new(Cursor::new(bytes)).map_err(damaged)?;
    check_size(<[u32; 2]>::from(decoder.dimensions()).map(u64::from), size)?;
    let color = decoder.color_type();
    let format = if color.bytes_per_pixel() == color.channel_count() { Format::Unorm8 } else { Format::Unorm16 };
    let codes = DynamicImage::from_decoder(decoder).map_err(damaged)?.into_rgba16();
    let pixels = codes.pixels().map(|pixel| pixel.0.map(|code| f32::from(code) / 65535.0)).collect();
    Ok(Capture::new(size, format, color.has_alpha(), pixels))
}
