//! The formats in which a channel may be stored, and the values that each can hold.

use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Serialize};

/// How a channel is stored. A renderer may hold linear colour only in the first two.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[serde(into = "String", try_from = "String")]
pub enum Format {
    /// Half floats.
    F16,
    /// Single floats.
    F32,
    /// Single floats cut to 24 bits, by EXR's PXR24 compression.
    #[cfg_attr(feature = "clap", value(skip))]
    F24,
    /// Codes from 0 to 1, of 1 to 16 bits.
    #[cfg_attr(feature = "clap", value(skip))]
    Unorm(u8),
}

impl Format {
    fn all() -> impl Iterator<Item = Self> {
        [Self::F16, Self::F32, Self::F24].into_iter().chain((1..=16).map(Self::Unorm))
    }

    pub fn is_renderable(self) -> bool {
        matches!(self, Self::F16 | Self::F32)
    }

    pub fn grid(self) -> Grid {
        let single =
            |step| Grid { step, least_normal: f32::MIN_POSITIVE.into(), ceiling: f32::MAX.into(), has_infinity: true };
        match self {
            Self::F16 => Grid { step: 1.0 / 1024.0, least_normal: 1.0 / 16384.0, ceiling: 65504.0, has_infinity: true },
            Self::F24 => single(1.0 / 32768.0),
            Self::F32 => single(f32::EPSILON.into()),
            // Codes are evenly spaced, as floats are below their least normal. A capture holds each to f32's precision.
            Self::Unorm(bits) => {
                let step = 1.0 / f64::from((1 << bits) - 1) + f64::from(f32::EPSILON);
                Grid { step, least_normal: 1.0, ceiling: 1.0, has_infinity: false }
            }
        }
    }

    /// The format of the EXR file that keeps such a capture in the evidence.
    pub fn filed_as(self) -> Self {
        if self == Self::F16 { Self::F16 } else { Self::F32 }
    }
}

impl From<Format> for String {
    fn from(format: Format) -> Self {
        match format {
            Format::F16 => "f16".into(),
            Format::F32 => "f32".into(),
            Format::F24 => "f24".into(),
            Format::Unorm(bits) => format!("unorm{bits}"),
        }
    }
}

impl TryFrom<String> for Format {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        Self::all().find(|&format| String::from(format) == name).ok_or_else(|| format!("{name:?} is not a format"))
    }
}

impl JsonSchema for Format {
    fn schema_name() -> Cow<'static, str> {
        "Format".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({
            "description": "Half or single floats, floats cut to 24 bits by EXR's PXR24 compression, or codes of so many bits.",
            "type": "string",
            "enum": Vec::from_iter(Self::all()),
        })
    }
}

/// The values that a format can hold.
#[derive(Clone, Copy)]
pub struct Grid {
    /// The unit in the last place of 1.
    pub step: f64,
    least_normal: f64,
    pub ceiling: f64,
    pub has_infinity: bool,
}

impl Grid {
    /// The unit in the last place of `value`.
    pub fn unit(&self, value: f64) -> f64 {
        let normal = value.abs().min(self.ceiling).max(self.least_normal);
        f64::from_bits(normal.to_bits() >> 52 << 52) * self.step
    }

    /// What a store that rounds makes of `value`.
    pub fn nearest(&self, value: f64) -> f64 {
        let unit = self.unit(value);
        ((value / unit).round() * unit).min(self.ceiling)
    }
}
