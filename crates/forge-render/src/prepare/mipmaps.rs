//! Makes each mip level from the one before it.

use std::sync::LazyLock;

use crate::ColorSpace;
use crate::asset::{Texels, level_sizes};

/// Steps of linear light in the table that encodes. The darkest sRGB step spans 20 of them.
const LINEAR_STEPS: f32 = 65535.0;

/// The sRGB curve of IEC 61966-2-1, as tables.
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
    Srgb { decoded: std::array::from_fn(|byte| decode(byte as f32 / 255.0)), encoded }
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

/// One bilinear read at each new texel's centre, as a GPU's blit makes. Where the sides are even, that is a 2×2 box.
fn halve(bytes: &[u8], from: [u32; 2], to: [u32; 2], space: ColorSpace) -> Vec<u8> {
    let [columns, rows] = [0, 1].map(|axis| taps(from[axis], to[axis]));
    let srgb = &*SRGB;
    let encoded_channels = if space == ColorSpace::Srgb { 3 } else { 0 };
    let stride = 4 * from[0] as usize;
    let mut halved = Vec::with_capacity(4 * columns.len() * rows.len());
    for row in &rows {
        let upper = &bytes[row.near * stride..][..stride];
        let lower = &bytes[row.far * stride..][..stride];
        for column in &columns {
            for channel in 0..4 {
                let is_encoded = channel < encoded_channels;
                let value = |byte: u8| if is_encoded { srgb.decoded[usize::from(byte)] } else { f32::from(byte) };
                let across = |line: &[u8]| {
                    column.mix(value(line[4 * column.near + channel]), value(line[4 * column.far + channel]))
                };
                let mean = row.mix(across(upper), across(lower));
                halved.push(match is_encoded {
                    true => srgb.encoded[(mean * LINEAR_STEPS + 0.5) as usize],
                    false => (mean + 0.5) as u8,
                });
            }
        }
    }
    halved
}

fn taps(from: u32, to: u32) -> Vec<Taps> {
    let taps_of = |texel: u32| {
        let center = (f64::from(texel) + 0.5) * f64::from(from) / f64::from(to) - 0.5;
        let near = center as usize;
        Taps { near, far: (near + 1).min(from as usize - 1), far_weight: center.fract() as f32 }
    };
    (0..to).map(taps_of).collect()
}

impl Taps {
    fn mix(self, near: f32, far: f32) -> f32 {
        near + (far - near) * self.far_weight
    }
}
