//! Images, and how they are read.

use std::sync::Arc;

use glam::{DAffine2, DMat2, DVec2};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{EncodedImage, Scene, is_default, one, ones};
use crate::picture::Picture;

/// An image of 8 bits a channel, with straight alpha. It has either `rows` or `data`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(transform = allow_file)]
#[non_exhaustive]
pub struct Texture {
    /// Unique among the scene's.
    pub name: String,
    /// From the top, where v is 0. Each is texels with spaces between, as rrggbb or rrggbbaa in hexadecimal.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub rows: Vec<String>,
    /// The rows of each further mip level down to 1×1, in place of generated ones. Each side is half the last, rounded down.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub levels: Vec<Vec<String>>,
    /// A PNG, JPEG or WebP file, as base64.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub data: Option<EncodedImage>,
}

/// A case's reader turns `file` into `data`, so only the schema knows of it.
pub(super) fn allow_file(schema: &mut schemars::Schema) {
    let description = "The path of the image, from the case's folder, in place of `data`.";
    if let Some(properties) = schema.get_mut("properties") {
        properties["file"] = schemars::json_schema!({ "description": description, "type": "string" }).into();
    }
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
    /// How it is read between texels, where a texel is larger than a pixel.
    #[serde(default)]
    pub filter: Filter,
    /// The same where a texel is smaller than a pixel. Without it, `filter` serves for both.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub min_filter: Option<Filter>,
    /// How it is read between mip levels.
    #[serde(default, skip_serializing_if = "is_default")]
    pub mip_filter: MipFilter,
    /// The most samples that may be taken along a pixel's footprint, 1 to 16.
    #[serde(default = "isotropic", skip_serializing_if = "is_isotropic")]
    #[schemars(range(min = 1, max = 16))]
    pub anisotropy: u32,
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

/// How a texture is read between mip levels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum MipFilter {
    /// Only the image itself is read.
    #[default]
    None,
    /// The nearest level.
    Nearest,
    /// The two nearest, weighted.
    Linear,
}

fn isotropic() -> u32 {
    1
}

fn is_isotropic(anisotropy: &u32) -> bool {
    *anisotropy == 1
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
    /// From the bytes of a PNG, JPEG or WebP file.
    pub fn encoded(name: impl Into<String>, bytes: Vec<u8>) -> Self {
        Self { name: name.into(), rows: Vec::new(), levels: Vec::new(), data: Some(EncodedImage::new(bytes)) }
    }

    /// Texels across and down.
    pub fn size(&self) -> [u32; 2] {
        self.data.as_ref().map_or_else(|| size_of_rows(&self.rows), |file| file.size().unwrap_or_default())
    }

    /// RGBA along each row from the top. The scene must be valid.
    pub fn texels(&self) -> Vec<[u8; 4]> {
        let decoded = |file: &EncodedImage| file.picture().map(|picture| picture.texels().into()).unwrap_or_default();
        self.data.as_ref().map_or_else(|| texels_of_rows(&self.rows), decoded)
    }

    /// A file's is shared by every clone of the scene, with the levels that have been made of it.
    pub(crate) fn picture(&self) -> Arc<Picture> {
        let decoded = self.data.as_ref().and_then(|file| file.picture().ok().cloned());
        decoded.unwrap_or_else(|| Arc::new(Picture::new(self.size(), self.texels(), self.level_texels())))
    }

    /// The same for each of `levels`, so from mip level 1 on.
    pub fn level_texels(&self) -> Vec<Vec<[u8; 4]>> {
        self.levels.iter().map(|rows| texels_of_rows(rows)).collect()
    }
}

pub(super) fn size_of_rows(rows: &[String]) -> [u32; 2] {
    [rows.first().map_or(0, |row| row.split_whitespace().count()), rows.len()].map(|side| side as u32)
}

fn texels_of_rows(rows: &[String]) -> Vec<[u8; 4]> {
    rows.iter().flat_map(|row| row.split_whitespace()).map(|word| texel(word).unwrap_or_default()).collect()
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

    /// The same with its scale after its turn, where glTF has it before.
    pub(crate) fn mapping_scaled_last(&self) -> DAffine2 {
        let unturned = Self { rotation_deg: 0.0, ..self.clone() };
        unturned.mapping() * DAffine2::from_angle(-self.rotation_deg.to_radians())
    }
}

impl Scene {
    /// The texture of that name.
    pub fn texture(&self, name: &str) -> Option<&Texture> {
        self.textures.iter().find(|texture| texture.name == name)
    }
}
