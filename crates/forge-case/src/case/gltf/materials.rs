//! A glTF material, and the images that it reads, in the form of a case.

use std::collections::BTreeMap;
use std::io::Cursor;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use base64::Engine;
use gltf::image::Source;
use gltf::material::AlphaMode;
use gltf::texture::{Info, MagFilter, MinFilter, WrappingMode};
use gltf::{Material, buffer};
use serde_json::{Value, json};

use super::MAX_BYTES;
use super::mesh::short;
use crate::document::read_limited;

/// A resolved case must still be a case file, at nine bytes a texel.
const MAX_TEXELS: u64 = 1_400_000;
const MAX_SIDE: u32 = 2048;

pub(super) struct Materials<'a> {
    buffers: &'a [buffer::Data],
    folder: &'a Path,
    left_out: &'a [String],
    /// By the index of the image.
    pub textures: BTreeMap<usize, Value>,
    texels: u64,
    pub wants_mipmaps: bool,
}

impl<'a> Materials<'a> {
    pub fn new(buffers: &'a [buffer::Data], folder: &'a Path, left_out: &'a [String]) -> Self {
        Self { buffers, folder, left_out, textures: BTreeMap::new(), texels: 0, wants_mipmaps: false }
    }

    /// Features that it must go without are added to `unjudged`.
    pub fn describe(&mut self, material: &Material, unjudged: &mut Vec<String>) -> Result<Value> {
        let pbr = material.pbr_metallic_roughness();
        let [red, green, blue, opacity] = pbr.base_color_factor().map(short);
        let mut described = match material.unlit() {
            true => json!({ "type": "unlit", "color": [red, green, blue] }),
            false => {
                json!({ "type": "standard", "baseColor": [red, green, blue], "metalness": short(pbr.metallic_factor()), "roughness": short(pbr.roughness_factor()) })
            }
        };
        match material.alpha_mode() {
            AlphaMode::Opaque => {}
            AlphaMode::Mask => {
                described["alpha"] = json!({ "mode": "mask", "opacity": opacity, "cutoff": short(material.alpha_cutoff().unwrap_or(0.5)) })
            }
            AlphaMode::Blend => described["alpha"] = json!({ "mode": "blend", "opacity": opacity }),
        }
        let finish = pbr.metallic_roughness_texture().filter(|_| !material.unlit());
        for (field, info, color_space) in
            [("texture", pbr.base_color_texture(), "srgb"), ("metalnessRoughnessTexture", finish, "linear")]
        {
            match info.map(|info| self.slot(&info, color_space)).transpose()? {
                Some(Ok(slot)) => described[field] = slot,
                Some(Err(feature)) => unjudged.push(feature.into()),
                None => {}
            }
        }
        Ok(described)
    }

    /// Or else the feature that stands in its way.
    fn slot(&mut self, info: &Info, color_space: &str) -> Result<Result<Value, &'static str>> {
        let (sampler, transform) = (info.texture().sampler(), info.texture_transform());
        let uv_set = transform.as_ref().and_then(|transform| transform.tex_coord()).unwrap_or(info.tex_coord());
        match () {
            () if self.left_out.iter().any(|feature| feature == "textures") => return Ok(Err("textures")),
            () if uv_set > 1 => return Ok(Err("further-uv-sets")),
            () => {}
        }
        let image = info.texture().source();
        let index = image.index();
        if !self.textures.contains_key(&index) {
            let Some(rows) = self.rows(image.source()).with_context(|| format!("cannot read image {index}"))? else {
                return Ok(Err("large-textures"));
            };
            self.textures.insert(index, json!({ "name": format!("image-{index}"), "rows": rows }));
        }
        let is_nearest = sampler.mag_filter() == Some(MagFilter::Nearest);
        self.wants_mipmaps |=
            sampler.min_filter() != Some(if is_nearest { MinFilter::Nearest } else { MinFilter::Linear });
        let [wrap_u, wrap_v] = [sampler.wrap_s(), sampler.wrap_t()].map(|wrap| match wrap {
            WrappingMode::Repeat => "repeat",
            WrappingMode::ClampToEdge => "clamp",
            WrappingMode::MirroredRepeat => "mirror",
        });
        let filter = if is_nearest { "nearest" } else { "linear" };
        let mut slot = json!({ "name": format!("image-{index}"), "colorSpace": color_space, "uvSet": uv_set, "filter": filter, "wrapU": wrap_u, "wrapV": wrap_v });
        if let Some(transform) = transform {
            (slot["offset"], slot["scale"]) =
                (json!(transform.offset().map(short)), json!(transform.scale().map(short)));
            slot["rotationDeg"] = json!(short(transform.rotation()).to_degrees());
        }
        Ok(Ok(slot))
    }

    /// None if it is too large, which its header shows.
    fn rows(&mut self, source: Source) -> Result<Option<Vec<String>>> {
        let file = match source {
            Source::View { view, .. } => {
                let buffer = self
                    .buffers
                    .get(view.buffer().index())
                    .and_then(|data| data.get(view.offset()..view.offset() + view.length()));
                buffer.context("it is outside its buffer")?.to_vec()
            }
            Source::Uri { uri, .. } => match uri.strip_prefix("data:").and_then(|data| data.split_once(";base64,")) {
                Some((_, data)) => base64::prelude::BASE64_STANDARD.decode(data)?,
                None => {
                    ensure!(!uri.contains("://"), "{uri:.60} is not a file beside the model");
                    read_limited(&self.folder.join(&*urlencoding::decode(uri)?), MAX_BYTES)?
                }
            },
        };
        let reader = || image::ImageReader::new(Cursor::new(&file)).with_guessed_format();
        let (width, height) = reader()?.into_dimensions()?;
        let texels = self.texels + u64::from(width) * u64::from(height);
        if texels > MAX_TEXELS || width.max(height) > MAX_SIDE {
            return Ok(None);
        }
        self.texels = texels;
        let image = reader()?.decode()?.into_rgba8();
        Ok(Some(
            image
                .chunks(4 * width as usize)
                .map(|row| Vec::from_iter(row.chunks(4).map(hex::encode)).join(" "))
                .collect(),
        ))
    }
}
