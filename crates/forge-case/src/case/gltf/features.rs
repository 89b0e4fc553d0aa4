//! What a model uses that would change its picture: whether it can be judged, and whether the case leaves it out.

use std::collections::BTreeMap;

use super::format::Extensions;
use super::layers::EXTENSIONS;
use crate::document::{Flaw, suggest};

/// What a case may leave out, apart from extensions.
const NAMES: [&str; 10] = [
    "emission",
    "further-joints",
    "further-uv-sets",
    "large-textures",
    "morph-targets",
    "normal-maps",
    "points-and-lines",
    "skins",
    "textures",
    "vertex-colors",
];

/// The extensions that are read, besides those of layers.
const READ: [&str; 11] = [
    "EXT_mesh_gpu_instancing",
    "EXT_meshopt_compression",
    "EXT_texture_webp",
    "KHR_draco_mesh_compression",
    "KHR_lights_punctual",
    "KHR_materials_emissive_strength",
    "KHR_materials_unlit",
    "KHR_materials_variants",
    "KHR_mesh_quantization",
    "KHR_meshopt_compression",
    "KHR_texture_transform",
];

/// Extensions that hold no part of a picture.
const METADATA: [&str; 4] = ["EXT_mesh_features", "EXT_structural_metadata", "KHR_xmp", "KHR_xmp_json_ld"];

pub(super) fn check_names(left_out: &[String]) -> Result<(), Flaw> {
    // An extension's name starts with its vendor and an underscore.
    let is_extension = |name: &str| name.split_once('_').is_some_and(|(vendor, _)| vendor == vendor.to_uppercase());
    let Some(at) = left_out.iter().position(|name| !NAMES.contains(&&**name) && !is_extension(name)) else {
        return Ok(());
    };
    let hint = suggest(&left_out[at], &NAMES).unwrap_or_else(|| "remove it".into());
    let allowed = format!("the name of an extension, or one of {}", NAMES.join(", "));
    Err(Flaw::value(&format!("leaveOut[{at}]"), format!("{:?}", left_out[at]), allowed, hint))
}

pub(super) fn is_understood(extension: &str) -> bool {
    READ.contains(&extension) || METADATA.contains(&extension) || EXTENSIONS.iter().any(|layer| layer.name == extension)
}

/// Each feature that the scene goes without, with where it was first met.
pub(super) struct Omissions<'a> {
    asked: &'a [String],
    /// What is being read, as messages name it.
    pub place: String,
    pub met: BTreeMap<String, String>,
}

impl<'a> Omissions<'a> {
    pub fn new(asked: &'a [String]) -> Self {
        Self { asked, place: "the scene".into(), met: BTreeMap::new() }
    }

    /// Notes a feature that cannot be judged.
    pub fn lack(&mut self, feature: &str) {
        self.met.entry(feature.into()).or_insert_with(|| self.place.clone());
    }

    /// Whether a feature that can be judged, and that is in use here, is to be drawn.
    pub fn keeps(&mut self, feature: &str) -> bool {
        let is_left_out = self.asked.iter().any(|asked| asked == feature);
        if is_left_out {
            self.lack(feature);
        }
        !is_left_out
    }

    pub fn lack_unknown(&mut self, extensions: &Extensions) {
        extensions.keys().filter(|name| !is_understood(name)).for_each(|name| self.lack(name));
    }

    /// Those that the case did not ask to leave out.
    pub fn unasked(&self) -> impl Iterator<Item = (&String, &String)> {
        self.met.iter().filter(|(feature, _)| !self.asked.contains(feature))
    }
}
