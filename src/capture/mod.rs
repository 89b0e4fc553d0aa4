//! An image that a renderer made, and the precision that it was made with.

pub mod exr;
mod npy;
mod pfm;
mod png;
mod read;
#[cfg(test)]
mod tests;

use clap::ValueEnum;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::case::ColorDomain;
pub use read::{ENDINGS, Original, read};

/// RGBA pixels, top row first.
#[derive(Clone, Debug, PartialEq)]
pub struct Capture {
    pub width: u32,
    pub height: u32,
    /// How the pixels were stored.
    pub format: Format,
    /// Without it, alpha is 1 and is not judged.
    pub has_alpha: bool,
    /// A compression that lost more than `format` does.
    pub lossy: Option<&'static str>,
    /// A file that holds just these pixels, and so can be kept as it is.
    pub original: Option<Original>,
    pub pixels: Vec<[f32; 4]>,
}

impl Capture {
    pub fn new([width, height]: [u32; 2], format: Format, has_alpha: bool, pixels: Vec<[f32; 4]>) -> Self {
        Self { width, height, format, has_alpha, lossy: None, original: None, pixels }
    }

    /// Bit for bit, so that a NaN equals itself.
    pub fn is_identical(&self, other: &Self) -> bool {
        let bytes = |capture| bytemuck::cast_slice::<[f32; 4], u8>(capture);
        (self.width, self.format) == (other.width, other.format) && bytes(&self.pixels) == bytes(&other.pixels)
    }

    /// The SHA-256 of the pixels as little-endian f32, whatever file holds them.
    pub fn raw_hash(&self) -> String {
        let (mut hasher, mut bytes) = (Sha256::new(), [[0; 4]; 4096]);
        for run in self.pixels.as_flattened().chunks(bytes.len()) {
            bytes.iter_mut().zip(run).for_each(|(bytes, channel)| *bytes = channel.to_le_bytes());
            hasher.update(bytes[..run.len()].as_flattened());
        }
        hex::encode(hasher.finalize())
    }
}

/// How a channel is stored. A renderer may hold linear colour only in the first two.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema, ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    /// Half floats.
    F16,
    /// Single floats.
    F32,
    /// Single floats cut to 24 bits, by EXR's PXR24 compression.
    #[value(skip)]
    F24,
    /// 8-bit codes from 0 to 1.
    #[value(skip)]
    Unorm8,
    /// 16-bit codes from 0 to 1.
    #[value(skip)]
    Unorm16,
}

impl Format {
    pub fn is_renderable(self) -> bool {
        matches!(self, Self::F16 | Self::F32)
    }

    pub fn grid(self) -> Grid {
        let (steps, least_normal, ceiling) = match self {
            Self::F16 => (1024.0, 1.0 / 16384.0, 65504.0),
            Self::F24 => (32768.0, f64::from(f32::MIN_POSITIVE), f64::from(f32::MAX)),
            Self::F32 => (8388608.0, f64::from(f32::MIN_POSITIVE), f64::from(f32::MAX)),
            // Codes are evenly spaced, as floats are below their least normal. A capture holds each to f32's precision.
            Self::Unorm8 => (254.99, 1.0, 1.0),
            Self::Unorm16 => (65000.0, 1.0, 1.0),
        };
        Grid { steps, step: 1.0 / steps, least_normal, ceiling }
    }

    /// The format of the EXR file that keeps such a capture in the evidence.
    pub fn filed_as(self) -> Self {
        if self == Self::F16 { Self::F16 } else { Self::F32 }
    }
}

/// The values that a format can hold.
#[derive(Clone, Copy)]
pub struct Grid {
    /// From one power of two to the next.
    pub steps: f64,
    step: f64,
    least_normal: f64,
    pub ceiling: f64,
}

impl Grid {
    /// The unit in the last place of `value`. Plain comparisons vectorise, where `f64::min` does not.
    #[inline(always)]
    pub fn unit(&self, value: f64) -> f64 {
        let capped = if value.abs() < self.ceiling { value.abs() } else { self.ceiling };
        let normal = if capped > self.least_normal { capped } else { self.least_normal };
        f64::from_bits(normal.to_bits() >> 52 << 52) * self.step
    }
}

/// The format in which an image was held at one domain.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Store {
    pub domain: ColorDomain,
    pub format: Format,
}

impl Store {
    /// The stores of a renderer that holds every domain up to `last` in `format`.
    pub fn throughout(last: ColorDomain, format: Format) -> Vec<Self> {
        last.chain().iter().map(|&domain| Self { domain, format }).collect()
    }

    /// The stores behind a file. Unless it is `declared`, the renderer's precision follows the file's.
    pub fn behind(domain: ColorDomain, file: Format, declared: Option<Format>) -> Vec<Self> {
        let held =
            declared.unwrap_or(if matches!(file, Format::F32 | Format::F24) { Format::F32 } else { Format::F16 });
        let mut stores = Self::throughout(domain, held);
        stores.extend((file != held && file != Format::F32).then_some(Self { domain, format: file }));
        stores
    }
}
