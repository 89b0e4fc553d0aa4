//! What glTF's material extensions add to a standard material.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::TextureSlot;

/// From the top: the clear coat, the sheen, and then the base, whose specular lobe the rest change.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields, default)]
#[non_exhaustive]
pub struct Layers {
    /// The dielectric's index of refraction, from 1; without this it is 1.5. As in glTF, 0 stands for infinity.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ior: Option<f64>,
    /// The strength and tint of the dielectric's reflection.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub specular: Option<Specular>,
    /// A varnish over everything else, emission too.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub clearcoat: Option<Clearcoat>,
    /// The glow of fibres, as on velvet.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sheen: Option<Sheen>,
    /// Highlights that are stretched, as on brushed metal.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub anisotropy: Option<Anisotropy>,
    /// A thin film, as on a soap bubble.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub iridescence: Option<Iridescence>,
}

/// One of the fields of [`Layers`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
#[expect(missing_docs, reason = "each is the field of its name")]
pub enum MaterialLayer {
    Ior,
    Specular,
    Clearcoat,
    Sheen,
    Anisotropy,
    Iridescence,
}

/// As `KHR_materials_specular`. It leaves a metal as it is.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields, default)]
#[non_exhaustive]
pub struct Specular {
    /// Scales the reflection at every angle, 0 to 1.
    pub factor: f64,
    /// Alpha multiplies `factor`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub texture: Option<Box<TextureSlot>>,
    /// Scales the reflectance at normal incidence, which stops at 1. It may exceed 1.
    pub color: [f64; 3],
    /// Multiplies `color`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub color_texture: Option<Box<TextureSlot>>,
}

/// As `KHR_materials_clearcoat`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields, default)]
#[non_exhaustive]
pub struct Clearcoat {
    /// How much of it there is, 0 to 1.
    pub factor: f64,
    /// Red multiplies `factor`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub texture: Option<Box<TextureSlot>>,
    /// Perceptual roughness, 0 to 1.
    pub roughness: f64,
    /// Green multiplies `roughness`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub roughness_texture: Option<Box<TextureSlot>>,
    /// The coat's own normal map. It never follows the base's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub normal_texture: Option<Box<TextureSlot>>,
    /// Multiplies the x and y of that map's normals.
    pub normal_scale: f64,
}

/// As `KHR_materials_sheen`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields, default)]
#[non_exhaustive]
pub struct Sheen {
    /// 0 to 1. Black is none.
    pub color: [f64; 3],
    /// Multiplies `color`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub color_texture: Option<Box<TextureSlot>>,
    /// Perceptual roughness, 0 to 1.
    pub roughness: f64,
    /// Alpha multiplies `roughness`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub roughness_texture: Option<Box<TextureSlot>>,
}

/// As `KHR_materials_anisotropy`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields, default)]
#[non_exhaustive]
pub struct Anisotropy {
    /// 0 to 1. Along its direction, GGX's α goes this share, squared, of the way to 1.
    pub strength: f64,
    /// Degrees from the tangent towards the bitangent.
    pub rotation_deg: f64,
    /// Red and green are a direction in tangent space, which is then turned. Blue multiplies `strength`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub texture: Option<Box<TextureSlot>>,
}

/// As `KHR_materials_iridescence`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields, default)]
#[non_exhaustive]
pub struct Iridescence {
    /// How much of it there is, 0 to 1.
    pub factor: f64,
    /// Red multiplies `factor`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub texture: Option<Box<TextureSlot>>,
    /// The film's index of refraction, from 1.
    pub ior: f64,
    /// Nanometres where the texture's green is 0, and where it is 1. With no texture it is the second.
    pub thickness: [f64; 2],
    /// Green chooses between the two.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub thickness_texture: Option<Box<TextureSlot>>,
}

impl Default for Specular {
    fn default() -> Self {
        Self { factor: 1.0, texture: None, color: [1.0; 3], color_texture: None }
    }
}

impl Default for Clearcoat {
    fn default() -> Self {
        Self {
            factor: 1.0,
            texture: None,
            roughness: 0.0,
            roughness_texture: None,
            normal_texture: None,
            normal_scale: 1.0,
        }
    }
}

impl Default for Sheen {
    fn default() -> Self {
        Self { color: [1.0; 3], color_texture: None, roughness: 0.5, roughness_texture: None }
    }
}

impl Default for Anisotropy {
    fn default() -> Self {
        Self { strength: 1.0, rotation_deg: 0.0, texture: None }
    }
}

impl Default for Iridescence {
    fn default() -> Self {
        Self { factor: 1.0, texture: None, ior: 1.3, thickness: [100.0, 400.0], thickness_texture: None }
    }
}

impl MaterialLayer {
    /// In the order of the fields.
    pub const ALL: &[Self] =
        &[Self::Ior, Self::Specular, Self::Clearcoat, Self::Sheen, Self::Anisotropy, Self::Iridescence];
}

/// One of the texture slots of [`Layers`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[expect(missing_docs, reason = "`field` names each")]
pub enum LayerSlot {
    Specular,
    SpecularColor,
    Clearcoat,
    ClearcoatRoughness,
    ClearcoatNormal,
    SheenColor,
    SheenRoughness,
    Anisotropy,
    Iridescence,
    IridescenceThickness,
}

impl LayerSlot {
    /// In the order of the fields.
    pub const ALL: &[Self] = &[
        Self::Specular,
        Self::SpecularColor,
        Self::Clearcoat,
        Self::ClearcoatRoughness,
        Self::ClearcoatNormal,
        Self::SheenColor,
        Self::SheenRoughness,
        Self::Anisotropy,
        Self::Iridescence,
        Self::IridescenceThickness,
    ];

    /// Its path from a material, as a case names it.
    pub fn field(self) -> &'static str {
        match self {
            Self::Specular => "layers.specular.texture",
            Self::SpecularColor => "layers.specular.colorTexture",
            Self::Clearcoat => "layers.clearcoat.texture",
            Self::ClearcoatRoughness => "layers.clearcoat.roughnessTexture",
            Self::ClearcoatNormal => "layers.clearcoat.normalTexture",
            Self::SheenColor => "layers.sheen.colorTexture",
            Self::SheenRoughness => "layers.sheen.roughnessTexture",
            Self::Anisotropy => "layers.anisotropy.texture",
            Self::Iridescence => "layers.iridescence.texture",
            Self::IridescenceThickness => "layers.iridescence.thicknessTexture",
        }
    }

    /// Which of red, green, blue and alpha holds its one number. None for a colour or a direction.
    pub fn channel(self) -> Option<usize> {
        match self {
            Self::Clearcoat | Self::Iridescence => Some(0),
            Self::ClearcoatRoughness | Self::IridescenceThickness => Some(1),
            Self::Specular | Self::SheenRoughness => Some(3),
            Self::SpecularColor | Self::ClearcoatNormal | Self::SheenColor | Self::Anisotropy => None,
        }
    }
}

impl Layers {
    /// Whether that field is given.
    pub fn has(&self, layer: MaterialLayer) -> bool {
        match layer {
            MaterialLayer::Ior => self.ior.is_some(),
            MaterialLayer::Specular => self.specular.is_some(),
            MaterialLayer::Clearcoat => self.clearcoat.is_some(),
            MaterialLayer::Sheen => self.sheen.is_some(),
            MaterialLayer::Anisotropy => self.anisotropy.is_some(),
            MaterialLayer::Iridescence => self.iridescence.is_some(),
        }
    }

    /// Leaves that field out.
    pub fn remove(&mut self, layer: MaterialLayer) {
        match layer {
            MaterialLayer::Ior => self.ior = None,
            MaterialLayer::Specular => self.specular = None,
            MaterialLayer::Clearcoat => self.clearcoat = None,
            MaterialLayer::Sheen => self.sheen = None,
            MaterialLayer::Anisotropy => self.anisotropy = None,
            MaterialLayer::Iridescence => self.iridescence = None,
        }
    }

    /// That slot, if it is given.
    pub fn slot(&self, slot: LayerSlot) -> Option<&TextureSlot> {
        let given = match slot {
            LayerSlot::Specular => &self.specular.as_ref()?.texture,
            LayerSlot::SpecularColor => &self.specular.as_ref()?.color_texture,
            LayerSlot::Clearcoat => &self.clearcoat.as_ref()?.texture,
            LayerSlot::ClearcoatRoughness => &self.clearcoat.as_ref()?.roughness_texture,
            LayerSlot::ClearcoatNormal => &self.clearcoat.as_ref()?.normal_texture,
            LayerSlot::SheenColor => &self.sheen.as_ref()?.color_texture,
            LayerSlot::SheenRoughness => &self.sheen.as_ref()?.roughness_texture,
            LayerSlot::Anisotropy => &self.anisotropy.as_ref()?.texture,
            LayerSlot::Iridescence => &self.iridescence.as_ref()?.texture,
            LayerSlot::IridescenceThickness => &self.iridescence.as_ref()?.thickness_texture,
        };
        given.as_deref()
    }

    /// Each slot that is given.
    pub fn slots(&self) -> impl Iterator<Item = (LayerSlot, &TextureSlot)> {
        LayerSlot::ALL.iter().filter_map(|&slot| Some((slot, self.slot(slot)?)))
    }
}
