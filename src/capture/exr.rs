//! Captures as OpenEXR files.

use std::io::Cursor;

use anyhow::{bail, ensure};
use exr::meta::MetaData;
use exr::prelude::*;

use super::{Capture, Format};

/// A lossless RGBA file in the capture's own format.
pub fn encode(capture: &Capture) -> Vec<u8> {
    let size = (capture.width as usize, capture.height as usize);
    let at = |Vec2(x, y): Vec2<usize>| capture.pixels[y * size.0 + x];
    let mut file = Cursor::new(Vec::new());
    let written = match capture.format {
        Format::F16 => {
            let channels = SpecificChannels::rgba(|place| <(_, _, _, _)>::from(at(place).map(f16::from_f32)));
            Image::from_encoded_channels(size, Encoding::SMALL_LOSSLESS, channels)
                .write()
                .non_parallel()
                .to_buffered(&mut file)
        }
        Format::F32 => {
            let channels = SpecificChannels::rgba(|place| <(_, _, _, _)>::from(at(place)));
            Image::from_encoded_channels(size, Encoding::SMALL_LOSSLESS, channels)
                .write()
                .non_parallel()
                .to_buffered(&mut file)
        }
    };
    written.expect("an image of a valid size encodes into memory");
    file.into_inner()
}

/// Refuses any other size before it allocates.
pub fn decode(bytes: &[u8], width: u32, height: u32) -> anyhow::Result<Capture> {
    let metadata = MetaData::read_from_buffered(bytes, false)?;
    let [header] = &metadata.headers[..] else { bail!("it has several parts") };
    let Vec2(found_width, found_height) = header.layer_size;
    let is_expected_size = (found_width, found_height) == (width as usize, height as usize);
    ensure!(is_expected_size, "it is {found_width}×{found_height}, and the case is {width}×{height}");
    let format = match header.channels.uniform_sample_type {
        Some(SampleType::F16) => Format::F16,
        Some(SampleType::F32) => Format::F32,
        _ => bail!("its channels are not all half or all float"),
    };
    let image = (read().no_deep_data().largest_resolution_level())
        .rgba_channels(
            |size, _| vec![[f32::NAN; 4]; size.area()],
            move |pixels, Vec2(x, y), pixel: (f32, f32, f32, f32)| pixels[y * found_width + x] = pixel.into(),
        )
        .first_valid_layer()
        .all_attributes()
        .non_parallel()
        .from_buffered(Cursor::new(bytes))?;
    Ok(Capture { width, height, format, pixels: image.layer_data.channel_data.pixels })
}
