//! Images, and how they are read.

use glam::{DAffine2, DMat2, DVec2};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Scene, one, ones};

/// An image of 8 bits a channel, with straight alpha and no mipmaps.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Texture {
    /// Unique among the scene's.
    pub name: String,
    /// From the top, where v is 0. Each is texels with spaces between, as rrggbb or rrggbbaa in hexadecimal.
    pub rows: Vec<String>,
}

/// How a material reads a texture: at `physicalUvScale · (offset + rotate(scale · uv))`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[non_exhaustive]
pub struct TextureSlot {
    /// One of the scene's textures.
    pub name: String,
    /// What its red, green and blue hold: srgb for colours as images store them, or linear for plain numbers.
    pub color_space: ColorSpace,
    /// Which of the mesh's UV sets it follows.
    #[serde(default)]
    #[schemars(range(max = 1))]
    pub uv_set: u32,
    /// Added last.
    #[serde(default)]
    pub offset: [f64; 2],
    /// Degrees, counter-clockwise in the image, as in glTF's KHR_texture_transform.
    #[serde(default)]
    pub rotation_deg: f64,
    /// Applied first.
    #[serde(default = "ones")]
    pub scale: [f64; 2],
    /// The share of the texture that the picture fills, where it is padded.
    #[serde(default = "ones")]
    pub physical_uv_scale: [f64; 2],
    /// How it is read between texels.
    #[serde(default)]
    pub filter: Filter,
    /// How it is read past 0 and 1 along u.
    #[serde(default)]
    pub wrap_u: Wrap,
    /// The same along v.
    #[serde(default)]
    pub wrap_v: Wrap,
}

/// A cube map, fogged along a ray as long as the camera's far distance.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[non_exhaustive]
pub struct Skybox {
    /// Square textures of one size for +X, −X, +Y, −Y, +Z and −Z, laid out as graphics APIs lay out a cube map.
    pub faces: [String; 6],
    /// What their colours hold.
    pub color_space: ColorSpace,
    /// How they are read between texels.
    #[serde(default)]
    pub filter: Filter,
    /// A gain.
    #[serde(default = "one")]
    pub intensity: f64,
}

/// What a texture's red, green and blue hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum ColorSpace {
    /// Encoded colour, which is decoded before it is filtered.
    Srgb,
    /// Plain numbers.
    Linear,
}

/// How a texture is read between texels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Filter {
    /// The texel that holds the point.
    Nearest,
    /// The four nearest, weighted.
    #[default]
    Linear,
}

/// How a texture is read outside 0 to 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Wrap {
    /// It tiles.
    #[default]
    Repeat,
    /// Its edge goes on.
    Clamp,
    /// It tiles, and every other tile is reversed.
    Mirror,
}

impl Texture {
    /// Texels across and down.
    pub fn size(&self) -> [u32; 2] {
        [self.rows.first().map_or(0, |row| row.split_whitespace().count()), self.rows.len()].map(|side| side as u32)
    }

    /// RGBA along each row from the top. The scene must be valid.
    pub fn texels(&self) -> Vec<[u8; 4]> {
        self.rows.iter().flat_map(|row| row.split_whitespace()).map(|word| texel(word).unwrap_or_default()).collect()
    }
}

pub(super) fn texel(word: &str) -> Option<[u8; 4]> {
    let digits =
        Some(word.trim_start_matches('#')).filter(|digits| digits.bytes().all(|digit| digit.is_ascii_hexdigit()))?;
    match (digits.len(), u32::from_str_radix(digits, 16).ok()?) {
        (6, rgb) => Some((rgb << 8 | 0xff).to_be_bytes()),
        (8, rgba) => Some(rgba.to_be_bytes()),
        _ => None,
    }
}

impl TextureSlot {
    pub(crate) fn mapping(&self) -> DAffine2 {
        let (sin, cos) = libm::sincos(self.rotation_deg.to_radians());
        let turn = DAffine2::from_mat2_translation(DMat2::from_cols_array(&[cos, -sin, sin, cos]), self.offset.into());
        DAffine2::from_scale(DVec2::from(self.physical_uv_scale)) * turn * DAffine2::from_scale(self.scale.into())
    }
}

impl Scene {
    /// The texture of that name.
    pub fn texture(&self, name: &str) -> Option<&Texture> {
        self.textures.iter().find(|texture| texture.name == name)
    }
}
