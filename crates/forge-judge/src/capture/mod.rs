//! An image that a renderer made, and the precision that it was made with.

pub mod exr;
mod format;
pub mod npy;
mod pfm;
mod png;
mod read;
#[cfg(test)]
mod tests;

use forge_case::case::ColorDomain;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

pub use format::Format;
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

    pub fn middle_mut(&mut self) -> &mut [f32; 4] {
        &mut self.pixels[(self.height / 2 * self.width + self.width / 2) as usize]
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
