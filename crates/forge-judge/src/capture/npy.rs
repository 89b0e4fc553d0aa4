//! NumPy arrays, with channels last or first.

use forge_case::error::Reason;
use half::f16;
use npyz::{DType, NpyFile, TypeChar, WriteOptions, WriterBuilder};

use super::read::{check_size, damaged, unsupported};
use super::{Capture, Format};

/// RGB along each row from the top, as an array of (height, width, 3).
pub fn encode([width, height]: [u32; 2], texels: &[[f32; 3]]) -> Vec<u8> {
    let mut file = Vec::new();
    let array =
        WriteOptions::new().default_dtype().shape(&[height.into(), width.into(), 3]).writer(&mut file).begin_nd();
    let written =
        array.and_then(|mut array| array.extend(texels.as_flattened().iter().copied()).and_then(|()| array.finish()));
    written.expect("an array of that shape is written into memory");
    file
}

pub(super) fn decode(bytes: &[u8], size: [u32; 2]) -> Result<Capture, Reason> {
    // The reader allocates whatever a later version's header claims for itself.
    if let Some(&[2..=u8::MAX, _, a, b, c, d]) = bytes.get(6..12)
        && u32::from_le_bytes([a, b, c, d]) as usize > bytes.len()
    {
        return Err(damaged("its header is longer than the file"));
    }
    let file = NpyFile::new(bytes).map_err(damaged)?;
    let (shape, strides) = (file.shape().to_vec(), file.strides().to_vec());
    // A batch of one is common in machine-learning code.
    let first = usize::from(matches!(shape[..], [1, _, _, _]));
    let [rows, columns, channels] = match shape[first..] {
        [height, width, 3 | 4] if [width, height] == size.map(u64::from) => [0, 1, 2],
        [3 | 4, _, 5..=u64::MAX] => [1, 2, 0],
        [3 | 4, height, width] if [width, height] == size.map(u64::from) => [1, 2, 0],
        [_, _, 3 | 4] => [0, 1, 2],
        _ => return Err(unsupported(format!("its shape is {shape:?}, and not (height, width, 3 or 4)"))),
    }
    .map(|axis| first + axis);
    check_size([shape[columns], shape[rows]], size)?;

    let dtype = file.dtype();
    let kind = if let DType::Plain(plain) = &dtype { Some((plain.type_char(), plain.size_field())) } else { None };
    let (format, values) = match kind {
        Some((TypeChar::Float, 2)) => (Format::F16, widen(file, f16::to_f32)?),
        Some((TypeChar::Float, 4)) => (Format::F32, widen(file, |value: f32| value)?),
        Some((TypeChar::Float, 8)) => (Format::F32, widen(file, |value: f64| value as f32)?),
        Some((TypeChar::Uint, 1)) => (Format::Unorm(8), widen(file, |code: u8| f32::from(code) / 255.0)?),
        Some((TypeChar::Uint, 2)) => (Format::Unorm(16), widen(file, |code: u16| f32::from(code) / 65535.0)?),
        _ => return Err(unsupported(format!("its dtype is {}, and not a float, uint8 or uint16", dtype.descr()))),
    };
    let pixel = |at: u64| {
        let start = at / shape[columns] * strides[rows] + at % shape[columns] * strides[columns];
        [0, 1, 2, 3].map(|channel| {
            if channel < shape[channels] { values[(start + channel * strides[channels]) as usize] } else { 1.0 }
        })
    };
    Ok(Capture::new(size, format, shape[channels] == 4, (0..shape[rows] * shape[columns]).map(pixel).collect()))
}

fn widen<T: npyz::Deserialize>(file: NpyFile<&[u8]>, to_f32: fn(T) -> f32) -> Result<Vec<f32>, Reason> {
    file.data::<T>().map_err(damaged)?.map(|value| value.map(to_f32).map_err(damaged)).collect()
}
