//! A texture as a PNG file: RGB if its texels have six digits, and RGBA if they have eight.

use std::io::Cursor;

use anyhow::{Result, ensure};
use forge_oracle::scene::Texture;
use image::codecs::png::{PngDecoder, PngEncoder};
use image::{ColorType, ImageDecoder, ImageEncoder, Limits};

const MAX_SIDE: u32 = 4096;

pub(super) fn bytes_in_memory(texture: &Texture) -> u64 {
    texture.rows.iter().map(|row| row.len() as u64).sum()
}

/// None unless every row is spelt as [`fill`] spells it, since a case's hash covers the spelling.
pub(super) fn take(texture: &mut Texture) -> Option<Vec<u8>> {
    let [width, height] = texture.size();
    let digits = texture.rows.first()?.split(' ').next()?.len();
    let color = if digits == 6 { ColorType::Rgb8 } else { ColorType::Rgba8 };
    let mut texels = Vec::new();
    for row in &texture.rows {
        let bytes = hex::decode(row.replace(' ', "")).ok()?;
        if spell(&bytes, color) != *row || bytes.len() != width as usize * usize::from(color.bytes_per_pixel()) {
            return None;
        }
        texels.extend(bytes);
    }
    let mut file = Vec::new();
    PngEncoder::new(&mut file).write_image(&texels, width, height, color.into()).ok()?;
    texture.rows = Vec::new();
    Some(file)
}

fn spell(row: &[u8], color: ColorType) -> String {
    let digits = hex::encode(row);
    let texels = digits.as_bytes().chunks(2 * usize::from(color.bytes_per_pixel()));
    String::from_utf8_lossy(&Vec::from_iter(texels).join(&b' ')).into()
}

fn open(file: &[u8]) -> Result<PngDecoder<Cursor<&[u8]>>> {
    let decoder = PngDecoder::with_limits(Cursor::new(file), Limits::default())?;
    let (width, height) = decoder.dimensions();
    ensure!(width.max(height) <= MAX_SIDE, "it is {width}×{height}, and a texture is at most {MAX_SIDE} a side");
    ensure!(matches!(decoder.color_type(), ColorType::Rgb8 | ColorType::Rgba8), "it is not 8-bit RGB or RGBA");
    Ok(decoder)
}

pub(super) fn bytes_to_fill(file: &[u8]) -> Result<u64> {
    let decoder = open(file)?;
    let (width, height) = decoder.dimensions();
    let spaces = u64::from(width.saturating_sub(1)) * u64::from(height);
    Ok(2 * decoder.total_bytes() + spaces)
}

pub(super) fn fill(texture: &mut Texture, file: &[u8]) -> Result<()> {
    let decoder = open(file)?;
    let color = decoder.color_type();
    let row_bytes = decoder.dimensions().0 as usize * usize::from(color.bytes_per_pixel());
    let mut texels = vec![0; decoder.total_bytes() as usize];
    decoder.read_image(&mut texels)?;
    texture.rows = texels.chunks(row_bytes.max(1)).map(|row| spell(row, color)).collect();
    Ok(())
}
