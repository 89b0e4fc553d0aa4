//! An image file, decoded once.

use std::borrow::Cow;
use std::io::Cursor;
use std::sync::{Arc, OnceLock};

use base64::prelude::{BASE64_STANDARD, Engine};
use image::{ImageFormat, ImageReader};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Loss, Picture, RadianceMap};

const TEXTURE_FORMATS: &[ImageFormat] = &[ImageFormat::Png, ImageFormat::Jpeg, ImageFormat::WebP];
const RADIANCE_FORMATS: &[ImageFormat] = &[ImageFormat::Hdr, ImageFormat::OpenExr];

/// A PNG, JPEG or WebP file, or an environment's HDR or EXR file. As in glTF, its colour profile and orientation are ignored.
///
/// Clones share the bytes and what is decoded from them.
#[derive(Clone)]
pub struct EncodedImage(Arc<Contents>);

struct Contents {
    bytes: Vec<u8>,
    picture: OnceLock<Result<Arc<Picture>, String>>,
    radiance: OnceLock<Result<Arc<RadianceMap>, String>>,
}

impl EncodedImage {
    /// Nothing is read until it is needed. [`Scene::validate`](crate::scene::Scene::validate) refuses a broken file.
    pub fn new(bytes: Vec<u8>) -> Self {
        Self(Arc::new(Contents { bytes, picture: OnceLock::new(), radiance: OnceLock::new() }))
    }

    /// The file.
    pub fn bytes(&self) -> &[u8] {
        &self.0.bytes
    }

    fn reader(&self, formats: &[ImageFormat]) -> Result<ImageReader<Cursor<&[u8]>>, String> {
        match image::guess_format(self.bytes()) {
            Ok(format) if formats.contains(&format) => Ok(ImageReader::with_format(Cursor::new(self.bytes()), format)),
            _ => Err("it does not start as one of them does".into()),
        }
    }

    /// Texels across and down, from the header alone.
    pub(crate) fn size(&self) -> Result<[u32; 2], String> {
        self.reader(TEXTURE_FORMATS)?.into_dimensions().map(Into::into).map_err(|error| error.to_string())
    }

    pub(crate) fn picture(&self) -> Result<&Arc<Picture>, &str> {
        self.0.picture.get_or_init(|| self.decode().map(Arc::new)).as_ref().map_err(String::as_str)
    }

    /// As [`Self::size`], for an environment.
    pub(crate) fn radiance_size(&self) -> Result<[u32; 2], String> {
        self.reader(RADIANCE_FORMATS)?.into_dimensions().map(Into::into).map_err(|error| error.to_string())
    }

    pub(crate) fn radiance(&self) -> Result<&Arc<RadianceMap>, &str> {
        let decode = || {
            let image = self.reader(RADIANCE_FORMATS)?.decode().map_err(|error| error.to_string())?.into_rgb32f();
            if image.iter().any(|channel| !channel.is_finite()) {
                return Err("some of its texels are infinite or NaN".into());
            }
            // Lossy compression and resampling leave texels slightly below zero.
            let texels = image.as_chunks::<3>().0.iter().map(|texel| texel.map(|channel| channel.max(0.0))).collect();
            Ok(Arc::new(RadianceMap { size: image.dimensions().into(), texels }))
        };
        self.0.radiance.get_or_init(decode).as_ref().map_err(String::as_str)
    }

    fn decode(&self) -> Result<Picture, String> {
        let reader = self.reader(TEXTURE_FORMATS)?;
        let loss = match reader.format() {
            Some(ImageFormat::Jpeg) => Loss::of_jpeg(self.bytes()),
            Some(ImageFormat::WebP) => Loss::of_webp(self.bytes()),
            _ => Loss::of_png(self.bytes()),
        };
        let image = reader.decode().map_err(|error| error.to_string())?;
        let texels = match image.as_rgb8() {
            Some(rgb) => rgb.as_chunks().0.iter().map(|&[red, green, blue]| [red, green, blue, 255]).collect(),
            None => image.to_rgba8().as_chunks().0.into(),
        };
        Ok(Picture { loss, ..Picture::new([image.width(), image.height()], texels, Vec::new()) })
    }
}

impl PartialEq for EncodedImage {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0) || self.bytes() == other.bytes()
    }
}

impl std::fmt::Debug for EncodedImage {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "EncodedImage({} bytes)", self.bytes().len())
    }
}

impl Serialize for EncodedImage {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&BASE64_STANDARD.encode(self.bytes()))
    }
}

impl<'de> Deserialize<'de> for EncodedImage {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let bytes = BASE64_STANDARD.decode(String::deserialize(deserializer)?);
        bytes.map(Self::new).map_err(|error| serde::de::Error::custom(format_args!("expected base64: {error}")))
    }
}

impl JsonSchema for EncodedImage {
    fn schema_name() -> Cow<'static, str> {
        "EncodedImage".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "description": "An image file, as base64.", "type": "string" })
    }
}
