//! Makes each mip level from the one before it.

use std::sync::LazyLock;

use glam::{Vec4, vec4};

use crate::ColorSpace;
use crate::asset::{Texels, level_sizes};

/// Steps of linear light in the table that encodes. The darkest sRGB step spans 20 of them.
const LINEAR_STEPS: f32 = 65535.0;

/// The sRGB curve of IEC 61966-2-1, as tables to and from those steps.
struct Srgb {
    decoded: [f32; 256],
    encoded: Vec<u8>,
}

static SRGB: LazyLock<Srgb> = LazyLock::new(|| {
    let decode = |value: f32| if value <= 0.04045 { value / 12.92 } else { ((value + 0.055) / 1.055).powf(2.4) };
    let mut encoded = Vec::new();
    for byte in 0..=u8::MAX {
        let halfway_to_next = decode((f32::from(byte) + 0.5) / 255.0);
        encoded.resize((halfway_to_next * LINEAR_STEPS).ceil() as usize, byte);
    }
    Srgb { decoded: std::array::from_fn(|byte| decode(byte as f32 / 255.0) * LINEAR_STEPS), encoded }
});

/// The two texels of a row or column that are either side of a smaller texel's centre.
#[derive(Clone, Copy)]
struct Taps {
    near: usize,
    far: usize,
    far_weight: f32,
}

/// Every level after the first.
pub(super) fn generate(texels: &Texels, space: ColorSpace) -> Vec<Vec<u8>> {
    let mut levels = Vec::<Vec<u8>>::new();
    for (from, to) in level_sizes(texels.size).zip(level_sizes(texels.size).skip(1)) {
        levels.push(halve(levels.last().unwrap_or(&texels.bytes), from, to, space));
    }
    levels
}

fn halve(bytes: &[u8], from: [u32; 2], to: [u32; 2], space: ColorSpace) -> Vec<u8> {
    let texels = bytes.as_chunks().0;
    if space != ColorSpace::Srgb {
        let decode = |[red, green, blue, alpha]: [u8; 4]| vec4(red.into(), green.into(), blue.into(), alpha.into());
        return resample(texels, from, to, decode, |mean| (mean + 0.5).as_u8vec4().into());
    }
    let Srgb { decoded, encoded } = &*SRGB;
    let decode = |[red, green, blue, alpha]: [u8; 4]| {
        vec4(decoded[red as usize], decoded[green as usize], decoded[blue as usize], alpha.into())
    };
    let encode = |mean: Vec4| {
        let step = (mean + 0.5).as_uvec4();
        [encoded[step.x as usize], encoded[step.y as usize], encoded[step.z as usize], step.w as u8]
    };
    resample(texels, from, to, decode, encode)
}

/// One bilinear read at each new texel's centre, as a GPU's blit makes. Where the sides are even, that is a 2×2 box.
fn resample(
    texels: &[[u8; 4]],
    from: [u32; 2],
    to: [u32; 2],
    decode: impl Fn([u8; 4]) -> Vec4,
    encode: impl Fn(Vec4) -> [u8; 4],
) -> Vec<u8> {
    let [columns, rows] = [0, 1].map(|axis| taps(from[axis], to[axis]));
    let width = from[0] as usize;
    let mut resampled = Vec::with_capacity(columns.len() * rows.len());
    for row in &rows {
        let upper = &texels[row.near * width..][..width];
        let lower = &texels[row.far * width..][..width];
        for column in &columns {
            let above = decode(upper[column.near]).lerp(decode(upper[column.far]), column.far_weight);
            let below = decode(lower[column.near]).lerp(decode(lower[column.far]), column.far_weight);
            resampled.push(encode(above.lerp(below, row.far_weight)));
        }
    }
    resampled.into_flattened()
}

fn taps(from: u32, to: u32) -> Vec<Taps> {
    let taps_of = |texel: u32| {
        let center = (f64::from(texel) + 0.5) * f64::from(from) / f64::from(to) - 0.5;
        let near = center as usize;
        Taps { near, far: (near + 1).min(from as usize - 1), far_weight: center.fract() as f32 }
    };
    (0..to).map(taps_of).collect()
}

#[test]
fn a_flat_image_keeps_its_value_at_every_level() {
    for space in [ColorSpace::Srgb, ColorSpace::Linear] {
        for byte in 0..=u8::MAX {
            let texels = Texels { size: [7, 2], layers: 1, bytes: vec![byte; 4 * 7 * 2], mipmaps: Vec::new() };
            assert_eq!(generate(&texels, space), [vec![byte; 4 * 3], vec![byte; 4]]);
        }
    }
}
