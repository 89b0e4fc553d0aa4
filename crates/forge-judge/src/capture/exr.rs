//! Captures as OpenEXR files.

use std::io::{Cursor, Read, Seek};
use std::sync::{Mutex, PoisonError};

use exr::block::UncompressedBlock;
use exr::block::lines::LineRef;
use exr::meta::BlockDescription;
use exr::meta::header::Header;
use exr::prelude::{Compression, Encoding, Image, SampleType, SpecificChannels, Vec2, WritableImage, f16};
use forge_case::error::Reason;
use rayon::prelude::*;

use super::read::{check_size, damaged, unsupported};
use super::{Capture, Format};

/// Twice the largest image, to leave room for overscan.
const MAX_STORED_SIDE: usize = 16384;

/// A lossless file, with alpha if the capture has it.
pub fn encode(capture: &Capture) -> Vec<u8> {
    let (size, mut file) = ((capture.width as usize, capture.height as usize), Cursor::new(Vec::new()));
    macro_rules! write_as {
        ($channels:ident, $sample:expr, $($channel:literal),*) => {{
            let pixel = |Vec2(x, y): Vec2<usize>| ($($sample(capture.pixels[y * size.0 + x][$channel])),*);
            let image = Image::from_encoded_channels(size, Encoding::SMALL_LOSSLESS, SpecificChannels::$channels(pixel));
            image.write().non_parallel().to_buffered(&mut file)
        }};
    }
    let written = match (capture.format.filed_as(), capture.has_alpha) {
        (Format::F16, true) => write_as!(rgba, f16::from_f32, 0, 1, 2, 3),
        (Format::F16, false) => write_as!(rgb, f16::from_f32, 0, 1, 2),
        (_, true) => write_as!(rgba, f32::from, 0, 1, 2, 3),
        (_, false) => write_as!(rgb, f32::from, 0, 1, 2),
    };
    written.expect("an image of a valid size encodes into memory");
    file.into_inner()
}

/// Red, green and blue channels that share a part and a prefix.
struct Layer {
    name: String,
    part: usize,
    /// Indices into the part's channels, with alpha's last if there is one.
    channels: Vec<usize>,
}

pub fn decode(bytes: &[u8], size: [u32; 2], layer: Option<&str>) -> Result<Capture, Reason> {
    read(Cursor::new(bytes), size, layer).map(|(capture, _)| capture)
}

/// Refuses any other size before it allocates. Also says whether the file holds nothing but the capture, losslessly.
pub fn read(file: impl Read + Seek + Send, size: [u32; 2], layer: Option<&str>) -> Result<(Capture, bool), Reason> {
    let reader = exr::block::read(file, false).map_err(refusal)?;
    let Layer { part, channels, .. } = choose(reader.headers(), layer)?;
    let meta = reader.meta_data().clone();
    let header = &meta.headers[part];
    let (format, lossy) = precision(header, &channels)?;
    let corner = place(header, size)?;

    let [width, height] = size.map(|side| side as usize);
    // Outside its data window an image is transparent black.
    let mut pixels: Vec<[f32; 4]> = bytemuck::zeroed_vec(width * height);
    if channels.len() == 3 {
        pixels.par_iter_mut().with_min_len(1 << 16).for_each(|pixel| pixel[3] = 1.0);
    }
    let rows = Vec::from_iter(pixels.chunks_mut(width).map(Mutex::new));
    // Returns how many of the capture's samples the line has.
    let store = |line: LineRef| {
        let Some(channel) = channels.iter().position(|&index| index == line.location.channel) else { return 0 };
        let [x, y] = [corner[0] + line.location.position.0 as i64, corner[1] + line.location.position.1 as i64];
        if let Some(row) = usize::try_from(y).ok().and_then(|y| rows.get(y)) {
            let mut row = row.lock().unwrap_or_else(PoisonError::into_inner);
            let (targets, skipped) =
                (row.iter_mut().skip(x.max(0) as usize).map(|pixel| &mut pixel[channel]), (-x).max(0) as usize);
            let floats = line.value.as_chunks().0.iter().skip(skipped).map(|&bytes| f32::from_ne_bytes(bytes));
            let halves = line.value.as_chunks().0.iter().skip(skipped).map(|&bytes| f16::from_ne_bytes(bytes));
            match (header.channels.list[line.location.channel].sample_type, format) {
                (SampleType::F16, _) => targets.zip(halves).for_each(|(target, sample)| *target = sample.to_f32()),
                (_, Format::F16) => {
                    targets.zip(floats).for_each(|(target, sample)| *target = f16::from_f32(sample).to_f32())
                }
                _ => targets.zip(floats).for_each(|(target, sample)| *target = sample),
            }
        }
        line.location.sample_count
    };
    let unpack = |chunk: exr::error::Result<_>| {
        Ok(UncompressedBlock::decompress_chunk(chunk?, &meta, false)?.lines(&header.channels).map(store).sum::<usize>())
    };
    let chunks =
        reader.filter_chunks(false, |_, _, block| block.layer == part && block.level == Vec2(0, 0)).map_err(refusal)?;
    let samples: exr::error::Result<usize> =
        if width * height > 1 << 16 { chunks.par_bridge().map(unpack).sum() } else { chunks.map(unpack).sum() };
    if samples.map_err(refusal)? != header.layer_size.area() * channels.len() {
        return Err(damaged("some of its blocks are missing"));
    }
    let is_plain = meta.headers.len() == 1
        && header.channels.list.len() == channels.len()
        && lossy.is_none()
        && format.is_renderable();
    Ok((Capture { lossy, ..Capture::new(size, format, channels.len() == 4, pixels) }, is_plain))
}

fn refusal(error: exr::error::Error) -> Reason {
    match error {
        exr::error::Error::NotSupported(what) => {
            unsupported(format!("it uses a part of EXR that cannot be read: {what}"))
        }
        other => damaged(other),
    }
}

fn layers(headers: &[Header]) -> Vec<Layer> {
    let mut layers = Vec::new();
    for (part, header) in headers.iter().enumerate() {
        let names: Vec<String> = header.channels.list.iter().map(|channel| channel.name.to_string()).collect();
        let split: Vec<(&str, &str)> = names.iter().map(|name| name.rsplit_once('.').unwrap_or(("", name))).collect();
        let is = |ending: &str, color: &str| [color, &color[..1]].iter().any(|name| ending.eq_ignore_ascii_case(name));
        for &(prefix, _) in split.iter().filter(|(_, ending)| is(ending, "red")) {
            let find = |color| split.iter().position(|&(other, ending)| other == prefix && is(ending, color));
            let channels: Vec<usize> = ["red", "green", "blue", "alpha"].into_iter().map_while(find).collect();
            let part_name =
                header.own_attributes.layer_name.as_ref().filter(|_| headers.len() > 1 && prefix.is_empty());
            let name = part_name.map_or(prefix.to_owned(), ToString::to_string);
            layers.extend((channels.len() >= 3).then_some(Layer { name, part, channels }));
        }
    }
    layers
}

/// Channels with no prefix are a file's main image.
fn choose(headers: &[Header], wanted: Option<&str>) -> Result<Layer, Reason> {
    let mut layers = layers(headers);
    let only = (layers.len() == 1 && wanted.is_none()).then_some(0);
    if let Some(index) = only.or_else(|| layers.iter().position(|layer| layer.name == wanted.unwrap_or_default())) {
        return Ok(layers.swap_remove(index));
    }
    if layers.is_empty() {
        let channels =
            headers.iter().flat_map(|header| &header.channels.list).take(20).map(|channel| channel.name.to_string());
        return Err(unsupported(format!(
            "it has no R, G and B channels, only {}",
            Vec::from_iter(channels).join(", ")
        )));
    }
    let names = layers.iter().take(20).map(|layer| format!("{:?}", layer.name)).collect::<Vec<_>>().join(", ");
    let (code, detail) = match wanted {
        Some(wanted) => ("capture-layer-missing", format!("it has no layer {wanted:?}, only {names}")),
        None => ("capture-layer-ambiguous", format!("it has several colour layers: {names}")),
    };
    Err(Reason::new(code, detail, "one colour layer", "name one with --layer, or as \"layer\" in producer.json"))
}

fn precision(header: &Header, channels: &[usize]) -> Result<(Format, Option<&'static str>), Reason> {
    let has = |kind, channels: &[usize]| channels.iter().any(|&index| header.channels.list[index].sample_type == kind);
    if header.deep || has(SampleType::U32, channels) {
        return Err(unsupported(if header.deep {
            "it holds deep data"
        } else {
            "its colour channels are 32-bit integers"
        }));
    }
    let is_half = has(SampleType::F16, &channels[..3]);
    let format = if is_half { Format::F16 } else { Format::F32 };
    Ok(match header.compression {
        Compression::PXR24 if !is_half => (Format::F24, None),
        Compression::B44 | Compression::B44A if is_half => (format, Some("B44")),
        Compression::DWAA(_) | Compression::DWAB(_) => (format, Some("DWA")),
        _ => (format, None),
    })
}

/// Where the data window's corner is in the image, which is the display window or else the data window itself.
fn place(header: &Header, size: [u32; 2]) -> Result<[i64; 2], Reason> {
    let (display, data) = (header.shared_attributes.display_window, header.data_window());
    let sides = |Vec2(width, height): Vec2<usize>| [width as u64, height as u64];
    let tile = if let BlockDescription::Tiles(tiles) = header.blocks { tiles.tile_size } else { Vec2(1, 1) };
    if [data.size, tile].iter().any(|size| size.0.max(size.1) > MAX_STORED_SIDE) {
        check_size(sides(data.size), size)?;
        return Err(unsupported(format!("its tiles are {}×{}", tile.0, tile.1)));
    }
    match check_size(sides(display.size), size) {
        Ok(()) => Ok([
            i64::from(data.position.0) - i64::from(display.position.0),
            i64::from(data.position.1) - i64::from(display.position.1),
        ]),
        Err(reason) => check_size(sides(data.size), size).map(|()| [0, 0]).map_err(|_| reason),
    }
}
