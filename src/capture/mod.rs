//! An image that a renderer made, and the precision that it was made with.

pub mod exr;

use clap::ValueEnum;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::case::ColorDomain;

/// RGBA pixels, top row first.
#[derive(Clone, Debug, PartialEq)]
pub struct Capture {
    pub width: u32,
    pub height: u32,
    /// How the pixels were stored. Widening them to f32 is exact.
    pub format: Format,
    pub pixels: Vec<[f32; 4]>,
}

impl Capture {
    /// The SHA-256 of the pixels as little-endian f32, whatever file holds them.
    pub fn raw_hash(&self) -> String {
        let mut hasher = Sha256::new();
        for run in self.pixels.as_flattened().chunks(4096) {
            hasher.update(run.iter().flat_map(|channel| channel.to_le_bytes()).collect::<Vec<_>>());
        }
        hex::encode(hasher.finalize())
    }
}

/// How a channel is stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema, ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    /// Half floats.
    F16,
    /// Single floats.
    F32,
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
}
