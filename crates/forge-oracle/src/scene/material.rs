//! How a surface looks.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{LayerSlot, Layers, Scene, TextureSlot, is_default, is_one, one, white};

/// How a surface reflects light.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "type", rename_all = "kebab-case", rename_all_fields = "camelCase", deny_unknown_fields)]
#[non_exhaustive]
pub enum Material {
    /// Ignores lights.
    #[non_exhaustive]
    Unlit {
        /// The radiance; it may exceed 1.
        #[serde(default = "white")]
        color: [f64; 3],
        /// Multiplies colour and opacity.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        texture: Option<Box<TextureSlot>>,
        /// Masking or blending.
        #[serde(default, skip_serializing_if = "is_default")]
        alpha: Alpha,
        /// Whether backs are drawn too, with their normal, tangent and bitangent negated.
        #[serde(default, skip_serializing_if = "is_default")]
        double_sided: bool,
    },
    /// Perfectly diffuse.
    #[non_exhaustive]
    Lambert {
        /// The albedo.
        #[serde(default = "white")]
        color: [f64; 3],
        /// Multiplies colour and opacity.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        texture: Option<Box<TextureSlot>>,
        /// Masking or blending.
        #[serde(default, skip_serializing_if = "is_default")]
        alpha: Alpha,
        /// Whether backs are drawn too, with their normal, tangent and bitangent negated.
        #[serde(default, skip_serializing_if = "is_default")]
        double_sided: bool,
    },
    /// three.js's `MeshStandardMaterial`.
    #[non_exhaustive]
    Standard {
        /// A dielectric's albedo, or a metal's reflectance, 0 to 1.
        #[serde(default = "white")]
        base_color: [f64; 3],
        /// 0 for a dielectric, to 1 for a metal.
        #[serde(default)]
        metalness: f64,
        /// Perceptual roughness, 0 to 1.
        #[serde(default = "one")]
        roughness: f64,
        /// Multiplies colour and opacity.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        texture: Option<Box<TextureSlot>>,
        /// Blue multiplies metalness, and green roughness.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        metalness_roughness_texture: Option<Box<TextureSlot>>,
        /// Masking or blending.
        #[serde(default, skip_serializing_if = "is_default")]
        alpha: Alpha,
        /// Whether backs are drawn too, with their normal, tangent and bitangent negated.
        #[serde(default, skip_serializing_if = "is_default")]
        double_sided: bool,
        /// Radiance that it gives off; it may exceed 1.
        #[serde(default, skip_serializing_if = "is_default")]
        emissive: [f64; 3],
        /// Multiplies `emissive`.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        emissive_texture: Option<Box<TextureSlot>>,
        /// Normals in tangent space, as in glTF: green is up the image.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        normal_texture: Option<Box<TextureSlot>>,
        /// Multiplies the x and y of the map's normals.
        #[serde(default = "one", skip_serializing_if = "is_one")]
        normal_scale: f64,
        /// Red dims ambient light and the environment.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        occlusion_texture: Option<Box<TextureSlot>>,
        /// How much of that dimming applies, 0 to 1.
        #[serde(default = "one", skip_serializing_if = "is_one")]
        occlusion_strength: f64,
        /// glTF's material extensions: a clear coat, sheen, anisotropy and the rest.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        layers: Option<Box<Layers>>,
    },
    /// Lambert, with the albedo `mix(color, endColor, sat(uv · axis + offset))` on UV set 0. It stands for a custom shader.
    #[non_exhaustive]
    Gradient {
        /// The albedo where the ramp starts.
        #[serde(default = "white")]
        color: [f64; 3],
        /// The albedo where it ends.
        end_color: [f64; 3],
        /// How fast it rises along u and v.
        axis: [f64; 2],
        /// Its height at the origin.
        #[serde(default)]
        offset: f64,
        /// Multiplies colour and opacity.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        texture: Option<Box<TextureSlot>>,
        /// Masking or blending.
        #[serde(default, skip_serializing_if = "is_default")]
        alpha: Alpha,
    },
    /// One of the scene's named materials, but for the fields that are given here.
    #[non_exhaustive]
    Inherited {
        /// The parent's name.
        from: String,
        /// Its colour or base colour.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        color: Option<[f64; 3]>,
        /// For a standard parent.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        metalness: Option<f64>,
        /// For a standard parent.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        roughness: Option<f64>,
        /// Its colour texture.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        texture: Option<Box<TextureSlot>>,
        /// Masking or blending, as a whole.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        alpha: Option<Alpha>,
    },
}

/// A material that others can inherit from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct NamedMaterial {
    /// Unique among them.
    pub name: String,
    /// It may inherit from one that comes before it.
    pub material: Material,
}

/// A surface's alpha is its opacity times its texture's.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields, default)]
#[non_exhaustive]
pub struct Alpha {
    /// What is done with it.
    pub mode: AlphaMode,
    /// 0 to 1.
    pub opacity: f64,
    /// The least alpha that a mask keeps.
    pub cutoff: f64,
}

/// What a material does with its alpha.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum AlphaMode {
    /// Nothing. The surface writes an alpha of 1.
    #[default]
    Opaque,
    /// Below the cut-off the surface is absent, and elsewhere it is opaque.
    Mask,
    /// Its colour is fogged, premultiplied, and laid over what is behind it.
    Blend,
    /// Its colour times alpha is added, and fades to zero in fog. The image's alpha is kept.
    Additive,
}

impl Default for Alpha {
    fn default() -> Self {
        Self { mode: AlphaMode::Opaque, opacity: 1.0, cutoff: 0.5 }
    }
}

impl Alpha {
    /// Whether it is drawn over what is behind it.
    pub fn is_blended(&self) -> bool {
        matches!(self.mode, AlphaMode::Blend | AlphaMode::Additive)
    }
}

impl Material {
    /// Of a submesh with no default and no override.
    pub(crate) fn neutral() -> Self {
        Self::lambert([0.5; 3])
    }

    /// Its own, without any that it inherits.
    pub fn alpha(&self) -> Alpha {
        match self {
            Self::Unlit { alpha, .. }
            | Self::Lambert { alpha, .. }
            | Self::Standard { alpha, .. }
            | Self::Gradient { alpha, .. } => *alpha,
            Self::Inherited { alpha, .. } => alpha.unwrap_or_default(),
        }
    }

    /// Its own slots for colour, and for metalness and roughness.
    pub fn textures(&self) -> [Option<&TextureSlot>; 2] {
        match self {
            Self::Standard { texture, metalness_roughness_texture, .. } => {
                [texture.as_deref(), metalness_roughness_texture.as_deref()]
            }
            Self::Unlit { texture, .. }
            | Self::Lambert { texture, .. }
            | Self::Gradient { texture, .. }
            | Self::Inherited { texture, .. } => [texture.as_deref(), None],
        }
    }

    /// Its own slots for colour, metalness and roughness, emission, normals and occlusion.
    pub fn slots(&self) -> [Option<&TextureSlot>; 5] {
        let [color, finish] = self.textures();
        match self {
            Self::Standard { emissive_texture, normal_texture, occlusion_texture, .. } => {
                [color, finish, emissive_texture.as_deref(), normal_texture.as_deref(), occlusion_texture.as_deref()]
            }
            _ => [color, finish, None, None, None],
        }
    }

    /// Its own layers.
    pub fn layers(&self) -> Option<&Layers> {
        match self {
            Self::Standard { layers, .. } => layers.as_deref(),
            _ => None,
        }
    }

    /// Each of [`Self::slots`] that is given, and then those of its layers.
    pub fn all_slots(&self) -> impl Iterator<Item = &TextureSlot> {
        self.slots()
            .into_iter()
            .flatten()
            .chain(self.layers().into_iter().flat_map(Layers::slots).map(|(_, slot)| slot))
    }

    /// The UV set that tangents are made from, where a shape gives none. None if it needs no tangents.
    pub fn tangent_uv_set(&self) -> Option<usize> {
        let [_, _, _, normal, _] = self.slots();
        let map = normal.or_else(|| self.layers()?.slot(LayerSlot::ClearcoatNormal));
        map.map(|slot| slot.uv_set as usize).or_else(|| self.layers()?.anisotropy.as_ref().map(|_| 0))
    }

    /// Whether its backs are drawn, without what it inherits.
    pub fn is_double_sided(&self) -> bool {
        match self {
            Self::Unlit { double_sided, .. }
            | Self::Lambert { double_sided, .. }
            | Self::Standard { double_sided, .. } => *double_sided,
            Self::Gradient { .. } | Self::Inherited { .. } => false,
        }
    }

    /// Which UV sets it reads.
    pub(crate) fn uv_sets(&self) -> impl Iterator<Item = usize> {
        let own = matches!(self, Self::Gradient { .. }).then_some(0);
        self.all_slots().map(|slot| slot.uv_set as usize).chain(own).chain(self.tangent_uv_set())
    }

    /// With all that it inherits from `named`. None if an ancestor is missing, or lacks a field that is set.
    pub(crate) fn resolved(&self, named: &[NamedMaterial]) -> Option<Self> {
        let Self::Inherited {
            from,
            color: own_color,
            metalness: own_metalness,
            roughness: own_roughness,
            texture: own_texture,
            alpha: own_alpha,
        } = self
        else {
            return Some(self.clone());
        };
        let at = named.iter().position(|parent| parent.name == *from)?;
        let mut resolved = named[at].material.resolved(&named[..at])?;
        match &mut resolved {
            Self::Standard { metalness, roughness, .. } => {
                (*metalness, *roughness) = (own_metalness.unwrap_or(*metalness), own_roughness.unwrap_or(*roughness))
            }
            _ if own_metalness.or(*own_roughness).is_some() => return None,
            _ => {}
        }
        let (Self::Unlit { color, texture, alpha, .. }
        | Self::Lambert { color, texture, alpha, .. }
        | Self::Standard { base_color: color, texture, alpha, .. }
        | Self::Gradient { color, texture, alpha, .. }) = &mut resolved
        else {
            return None;
        };
        (*color, *alpha, *texture) =
            (own_color.unwrap_or(*color), own_alpha.unwrap_or(*alpha), own_texture.clone().or(texture.take()));
        Some(resolved)
    }
}

impl Scene {
    /// `material` with all that it inherits. The scene must be valid.
    pub fn resolve(&self, material: &Material) -> Material {
        material.resolved(&self.materials).unwrap_or_else(Material::neutral)
    }
}
