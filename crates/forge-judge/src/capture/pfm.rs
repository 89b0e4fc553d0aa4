//! Portable float maps: four words of header, then f32 rows from the bottom up.

use forge_case::error::Reason;

use super::read::{check_size, damaged, unsupported};
use super::{Capture, Format};

const MAX_HEADER_BYTES: usize = 4096;

pub(super) fn decode(bytes: &[u8], size: [u32; 2]) -> Result<Capture, Reason> {
    let ([kind, width, height, scale], header_end) =
        header(&bytes[..bytes.len().min(MAX_HEADER_BYTES)]).ok_or_else(|| damaged("its header is cut short"))?;
    let channels = match kind {
        "PF" => 3,
        "PF4" => 4,
        _ => return Err(unsupported(format!("it is a PFM file of kind {kind}, which is not colour"))),
    };
    let bad_header = || damaged(format!("its header reads {width} {height} {scale}"));
    check_size([width.parse().map_err(|_| bad_header())?, height.parse().map_err(|_| bad_header())?], size)?;
    // Only the sign matters. Writers disagree on what the size of the scale means, and most readers ignore it.
    let scale = scale.parse::<f64>().ok().filter(|scale| scale.is_normal()).ok_or_else(bad_header)?;
    let read = if scale < 0.0 { f32::from_le_bytes } else { f32::from_be_bytes };

    // The data is counted from the end, since its first byte may itself look like the white space that ends the header.
    let row_bytes = size[0] as usize * channels * 4;
    let rest = &bytes[header_end..];
    let split = rest.len().checked_sub(row_bytes * size[1] as usize).map(|gap| rest.split_at(gap));
    let Some((b"\n" | b"\r\n" | b"\r" | b" " | b" \n", data)) = split else {
        return Err(damaged("its length is not that of its pixels"));
    };
    let pixel = |bytes: &[u8]| {
        std::array::from_fn(|channel| bytes.as_chunks().0.get(channel).map_or(1.0, |&value| read(value)))
    };
    let pixels = data.rchunks(row_bytes).flat_map(|row| row.chunks(channels * 4).map(pixel)).collect();
    Ok(Capture::new(size, Format::F32, channels == 4, pixels))
}

/// The words, and where the last one ends.
fn header(bytes: &[u8]) -> Option<([&str; 4], usize)> {
    let (mut words, mut rest) = (Vec::new(), bytes);
    while words.len() < 4 {
        rest = rest.trim_ascii_start();
        let is_comment = rest.starts_with(b"#");
        let word;
        (word, rest) = rest.split_at(
            rest.iter().position(|byte| if is_comment { *byte == b'\n' } else { byte.is_ascii_whitespace() })?,
        );
        if !is_comment {
            words.push(std::str::from_utf8(word).ok()?);
        }
    }
    Some((words.try_into().ok()?, bytes.len() - rest.len()))
}
