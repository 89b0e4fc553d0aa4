//! A glTF material, and the images that it reads, in the form of a case.

use std::collections::BTreeMap;
use std::io::Cursor;

use anyhow::{Context, Result, bail};
use forge_oracle::scene::{Material, Texture};
use serde::Deserialize;
use serde_json::{Value, json};

use super::data::Data;
use super::features::Omissions;
use super::format::{self, Sampler, TextureInfo, TextureTransform, extension, item};
use super::layers::{EXTENSIONS, Holds, place};

const MAX_SIDE: u32 = 4096;

// The specification's names for OpenGL's constants.
pub(super) const NEAREST: u32 = 9728;
pub(super) const LINEAR: u32 = 9729;
pub(super) const CLAMP_TO_EDGE: u32 = 33071;
pub(super) const MIRRORED_REPEAT: u32 = 33648;
pub(super) const REPEAT: u32 = 10497;
/// Each minifying filter, as a slot's `minFilter` and `mipFilter`.
pub(super) const MINIFYING: [(u32, &str, &str); 6] = [
    (NEAREST, "nearest", "none"),
    (LINEAR, "linear", "none"),
    (9984, "nearest", "nearest"),
    (9985, "linear", "nearest"),
    (9986, "nearest", "linear"),
    (9987, "linear", "linear"),
];

pub(super) struct Materials<'a> {
    data: &'a Data<'a>,
    /// By the index of the image. None is too large.
    textures: BTreeMap<usize, Option<Texture>>,
}

pub(super) struct Imported {
    pub material: Material,
    /// The model's UV sets that its slots read, which it knows as 0 and 1.
    pub uv_sets: Vec<u32>,
}

impl<'a> Materials<'a> {
    pub fn new(data: &'a Data) -> Self {
        Self { data, textures: BTreeMap::new() }
    }

    pub fn into_textures(self) -> Vec<Texture> {
        self.textures.into_values().flatten().collect()
    }

    /// With no index, it is the specification's default material.
    pub fn import(&mut self, index: Option<usize>, omissions: &mut Omissions) -> Result<Imported> {
        let default = format::Material::default();
        let material = index.map_or(Ok(&default), |index| item(&self.data.root.materials, index, "material"))?;
        omissions.lack_unknown(&material.extensions);
        let pbr = &material.pbr_metallic_roughness;
        let [red, green, blue, opacity] = pbr.base_color_factor.unwrap_or([1.0; 4]);
        let mut slots = vec![("texture", &pbr.base_color_texture, "srgb")];

        let mut described = json!({ "type": "unlit", "color": [red, green, blue] });
        if !material.extensions.contains_key("KHR_materials_unlit") {
            described = json!({
                "type": "standard",
                "baseColor": [red, green, blue],
                "metalness": pbr.metallic_factor.unwrap_or(1.0),
                "roughness": pbr.roughness_factor.unwrap_or(1.0),
            });
            slots.push(("metalnessRoughnessTexture", &pbr.metallic_roughness_texture, "linear"));
            if material.normal_texture.is_some() && omissions.keeps("normal-maps") {
                slots.push(("normalTexture", &material.normal_texture, "linear"));
            }
            if material.emissive_factor != [0.0; 3] && omissions.keeps("emission") {
                let strength = emissive_strength(material, omissions);
                described["emissive"] = json!(material.emissive_factor.map(|channel| channel * strength));
                slots.push(("emissiveTexture", &material.emissive_texture, "srgb"));
            }
            slots.push(("occlusionTexture", &material.occlusion_texture, "linear"));
        }
        described["doubleSided"] = json!(material.double_sided);
        described["alpha"] = match material.alpha_mode.as_deref() {
            None | Some("OPAQUE") => json!({}),
            Some("MASK") => {
                json!({ "mode": "mask", "opacity": opacity, "cutoff": material.alpha_cutoff.unwrap_or(0.5) })
            }
            Some("BLEND") => json!({ "mode": "blend", "opacity": opacity }),
            Some(other) => bail!("{other:.20} is not an alpha mode"),
        };

        let mut uv_sets = Vec::new();
        for (field, info, color_space) in slots {
            let Some(info) = info else { continue };
            let Some(mut slot) = self.slot(info, &mut uv_sets, omissions)? else { continue };
            slot["colorSpace"] = json!(color_space);
            described[field] = slot;
            match field {
                "normalTexture" => described["normalScale"] = json!(info.scale.unwrap_or(1.0)),
                "occlusionTexture" => described["occlusionStrength"] = json!(info.strength.unwrap_or(1.0)),
                _ => {}
            }
        }
        if described["type"] == "standard" {
            described["layers"] = self.layers(material, &mut uv_sets, omissions)?;
        }
        let material: Material = serde_json::from_value(described).context("an extension is malformed")?;
        if uv_sets.is_empty() && material.tangent_uv_set().is_some() {
            uv_sets.push(0);
        }
        Ok(Imported { material, uv_sets })
    }

    /// Null if it has none.
    fn layers(
        &mut self,
        material: &format::Material,
        uv_sets: &mut Vec<u32>,
        omissions: &mut Omissions,
    ) -> Result<Value> {
        let mut layers = Value::Null;
        for known in &EXTENSIONS {
            let Some(given) = material.extensions.get(known.name).filter(|_| omissions.keeps(known.name)) else {
                continue;
            };
            let layer = &mut layers[known.layer];
            for &(name, pointer, holds) in known.properties {
                let value = match (holds, given.get(name)) {
                    (Holds::Plain(_), Some(value)) => value.clone(),
                    (Holds::Plain(default), None) => default.parse()?,
                    (_, None) => continue,
                    (Holds::Radians, Some(angle)) => {
                        angle.as_f64().map_or(angle.clone(), |angle| json!(angle.to_degrees()))
                    }
                    (Holds::Texture(color_space), Some(info)) => {
                        let info =
                            TextureInfo::deserialize(info).with_context(|| format!("its {name} is malformed"))?;
                        let Some(mut slot) = self.slot(&info, uv_sets, omissions)? else { continue };
                        if pointer == "/normalTexture" {
                            layer["normalScale"] = json!(info.scale.unwrap_or(1.0));
                        }
                        slot["colorSpace"] = json!(color_space);
                        slot
                    }
                };
                *place(layer, pointer) = value;
            }
        }
        Ok(layers)
    }

    /// None if it is omitted.
    fn slot(&mut self, info: &TextureInfo, uv_sets: &mut Vec<u32>, omissions: &mut Omissions) -> Result<Option<Value>> {
        if !omissions.keeps("textures") {
            return Ok(None);
        }
        let root = self.data.root;
        let texture = item(&root.textures, info.index, "texture")?;
        let webp = texture.extensions.get("EXT_texture_webp").and_then(|webp| webp["source"].as_u64());
        let Some(image) = webp.map(|index| index as usize).or(texture.source) else {
            omissions.lack_unknown(&texture.extensions);
            return Ok(None);
        };
        let transform: TextureTransform = extension(&info.extensions, "KHR_texture_transform")?.unwrap_or_default();
        let set = transform.tex_coord.unwrap_or(info.tex_coord);
        let own_set = uv_sets.iter().position(|&known| known == set).unwrap_or(uv_sets.len());
        if own_set > 1 {
            omissions.lack("further-uv-sets");
            return Ok(None);
        }
        let Some(name) = self.texture_name(image)? else {
            omissions.lack("large-textures");
            return Ok(None);
        };
        if own_set == uv_sets.len() {
            uv_sets.push(set);
        }
        let mut slot = match texture.sampler {
            Some(index) => filtering(item(&root.samplers, index, "sampler")?),
            None => filtering(&Sampler::default()),
        };
        slot["name"] = json!(name);
        slot["uvSet"] = json!(own_set);
        slot["offset"] = json!(transform.offset);
        slot["scale"] = json!(transform.scale.unwrap_or([1.0; 2]));
        slot["rotationDeg"] = json!(transform.rotation.to_degrees());
        Ok(Some(slot))
    }

    /// None if the image is too large, which its header shows.
    fn texture_name(&mut self, index: usize) -> Result<Option<String>> {
        if !self.textures.contains_key(&index) {
            let file = self.data.image(index)?;
            let reader = image::ImageReader::new(Cursor::new(&file)).with_guessed_format()?;
            let (width, height) = reader.into_dimensions().with_context(|| format!("cannot read image {index}"))?;
            let fits = width.max(height) <= MAX_SIDE;
            self.textures.insert(index, fits.then(|| Texture::encoded(format!("image-{index}"), file)));
        }
        Ok(self.textures[&index].as_ref().map(|texture| texture.name.clone()))
    }
}

fn emissive_strength(material: &format::Material, omissions: &mut Omissions) -> f64 {
    const NAME: &str = "KHR_materials_emissive_strength";
    let strength = material.extensions.get(NAME).and_then(|own| own["emissiveStrength"].as_f64());
    strength.filter(|_| omissions.keeps(NAME)).unwrap_or(1.0)
}

/// The specification leaves unstated filters to the viewer. Viewers choose trilinear filtering.
fn filtering(sampler: &Sampler) -> Value {
    let filter = if sampler.mag_filter == Some(NEAREST) { "nearest" } else { "linear" };
    let stated = MINIFYING.into_iter().find(|(code, ..)| sampler.min_filter == Some(*code));
    let (_, min_filter, mip_filter) = stated.unwrap_or(MINIFYING[5]);
    let [wrap_u, wrap_v] = [sampler.wrap_s, sampler.wrap_t].map(|wrap| match wrap {
        Some(CLAMP_TO_EDGE) => "clamp",
        Some(MIRRORED_REPEAT) => "mirror",
        _ => "repeat",
    });
    let min_filter = (min_filter != filter).then_some(min_filter);
    json!({ "filter": filter, "minFilter": min_filter, "mipFilter": mip_filter, "wrapU": wrap_u, "wrapV": wrap_v })
}
