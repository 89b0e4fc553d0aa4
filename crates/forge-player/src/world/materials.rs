//! A case's textures and materials, as the engine's.

use std::cell::OnceCell;
use std::collections::HashMap;

use forge_oracle::scene::{self, Scene};
use forge_render::glam::{Affine2, DVec2, Vec2, Vec3};
use forge_render::{
    AlphaMode, ColorSpace, CookedMaterial, Filter, Handle, Material, MaterialSchema, RenderError, Skybox, Texture,
    TextureSlot, World, Wrap,
};

use super::layers::layers;
use super::{SAME_VERSION, vector};

const OCCLUSION: &str = "occlusion_texture";
/// The engine's names, in the order of a material's `slots`.
const SLOTS: [&str; 5] =
    ["color_texture", "metalness_roughness_texture", "emissive_texture", "normal_texture", OCCLUSION];

/// What one world's objects share.
pub(super) struct MaterialCache {
    /// Each is made when it is first used.
    textures: HashMap<String, (scene::Texture, OnceCell<Result<Texture, RenderError>>)>,
    parents: HashMap<String, Handle<Material>>,
    gradient: Option<CookedMaterial>,
    /// False only if no light that occlusion dims can ever reach them.
    may_be_occluded: bool,
}

impl MaterialCache {
    pub fn new(world: &mut World, scene: &Scene, may_be_occluded: bool) -> Result<Self, RenderError> {
        let texture = |described: &scene::Texture| (described.name.clone(), (described.clone(), OnceCell::new()));
        let mut this = Self {
            textures: scene.textures.iter().map(texture).collect(),
            parents: HashMap::new(),
            gradient: None,
            may_be_occluded,
        };
        for named in &scene.materials {
            let handle = world.add_material(this.material(&named.material)?);
            this.parents.insert(named.name.clone(), handle);
        }
        Ok(this)
    }

    pub fn skybox(&self, scene: &Scene) -> Result<Option<Skybox>, RenderError> {
        let Some(described) = &scene.skybox else { return Ok(None) };
        let faces = described.faces.iter().map(|name| self.texture(name)).collect::<Result<Vec<_>, _>>()?;
        let mut skybox = Skybox::new(std::array::from_fn(|face| &faces[face]), color_space(described.color_space))?;
        (skybox.filter, skybox.intensity) = (filter(described.filter), described.intensity as f32);
        Ok(Some(skybox))
    }

    /// Inheritance is left to the engine.
    pub fn material(&mut self, described: &scene::Material) -> Result<Material, RenderError> {
        let mut alpha = Some(described.alpha());
        let mut material = match *described {
            scene::Material::Unlit { color, .. } => Material::unlit(vector(color)),
            scene::Material::Lambert { color, .. } => Material::lambert(vector(color)),
            scene::Material::Standard {
                base_color,
                metalness,
                roughness,
                emissive,
                normal_scale,
                occlusion_strength,
                ..
            } => Material::standard(vector(base_color), metalness as f32, roughness as f32)
                .with("emissive", vector(emissive))
                .with("normal_scale", normal_scale as f32)
                .with("occlusion_strength", occlusion_strength as f32),
            scene::Material::Gradient { color, end_color, axis, offset, .. } => (Material::new(self.gradient()?)
                .with("color", vector(color)))
            .with("end_color", vector(end_color))
            .with("axis", pair(axis))
            .with("offset", offset as f32),
            scene::Material::Inherited { ref from, color, metalness, roughness, alpha: own, .. } => {
                alpha = own;
                let child = color
                    .into_iter()
                    .fold(Material::inheriting(&self.parents[from]), |child, color| child.with("color", vector(color)));
                let numbers = [("metalness", metalness), ("roughness", roughness)]
                    .into_iter()
                    .filter_map(|(name, value)| Some((name, value? as f32)));
                numbers.fold(child, |child, (name, value)| child.with(name, value))
            }
            _ => unreachable!("{SAME_VERSION}"),
        };
        for (name, slot) in SLOTS.into_iter().zip(described.slots()) {
            // Where occlusion changes no pixel, an image file is not read for it alone.
            let is_needed =
                |slot: &&scene::TextureSlot| name != OCCLUSION || self.may_be_occluded || self.is_at_hand(&slot.name);
            if let Some(slot) = slot.filter(is_needed) {
                material = material.with(name, self.slot(slot)?);
            }
        }
        if let Some(described) = described.layers() {
            material = material.with_layers(layers(described, |slot| self.slot(slot))?);
        }
        if described.is_double_sided() {
            material = material.with_double_sided(true);
        }
        let Some(alpha) = alpha else { return Ok(material) };
        Ok(material.with("opacity", alpha.opacity as f32).with_alpha(match alpha.mode {
            scene::AlphaMode::Opaque => AlphaMode::Opaque,
            scene::AlphaMode::Mask => AlphaMode::Mask(alpha.cutoff as f32),
            scene::AlphaMode::Blend => AlphaMode::Blend,
            scene::AlphaMode::Additive => AlphaMode::Additive,
            _ => unreachable!("{SAME_VERSION}"),
        }))
    }

    pub fn slot(&self, described: &scene::TextureSlot) -> Result<TextureSlot, RenderError> {
        let mut slot = TextureSlot::new(&self.texture(&described.name)?, color_space(described.color_space));
        // With v down, a turn that is counter-clockwise in the image is a negative one.
        let angle = -described.rotation_deg.to_radians() as f32;
        slot.uv_transform = Affine2::from_scale_angle_translation(pair(described.scale), angle, pair(described.offset));
        (slot.uv_set, slot.physical_uv_scale, slot.filter) =
            (described.uv_set, pair(described.physical_uv_scale), filter(described.filter));
        slot.wrap = [described.wrap_u, described.wrap_v].map(|wrap| match wrap {
            scene::Wrap::Clamp => Wrap::Clamp,
            scene::Wrap::Mirror => Wrap::Mirror,
            _ => Wrap::Repeat,
        });
        slot.min_filter = described.min_filter.map(filter);
        slot.mip_filter = match described.mip_filter {
            scene::MipFilter::None => None,
            scene::MipFilter::Nearest => Some(Filter::Nearest),
            scene::MipFilter::Linear => Some(Filter::Linear),
            _ => unreachable!("{SAME_VERSION}"),
        };
        slot.anisotropy = described.anisotropy as u16;
        Ok(slot)
    }

    fn texture(&self, name: &str) -> Result<Texture, RenderError> {
        let (described, made) = &self.textures[name];
        let make = || {
            let [width, height] = described.size();
            let rgba = described.texels().into_flattened();
            let mipmaps = Vec::from_iter(described.level_texels().into_iter().map(Vec::into_flattened));
            match mipmaps.is_empty() {
                true => Texture::new(width, height, rgba),
                false => Texture::with_mipmaps(width, height, rgba, mipmaps),
            }
        };
        made.get_or_init(make).clone()
    }

    fn is_at_hand(&self, name: &str) -> bool {
        let (described, made) = &self.textures[name];
        described.data.is_none() || made.get().is_some()
    }

    /// The order of its fields leaves gaps, so that a wrong offset shows.
    fn gradient(&mut self) -> Result<&CookedMaterial, RenderError> {
        let schema = || {
            (MaterialSchema::new().value("offset", 0.0).value("color", Vec3::ONE).value("axis", Vec2::X))
                .value("end_color", Vec3::ONE)
                .value("opacity", 1.0)
                .optional_texture("color_texture")
        };
        let cooked = self.gradient.take().map_or_else(|| schema().cook(include_str!("gradient.wgsl")), Ok)?;
        Ok(self.gradient.insert(cooked))
    }
}

pub(super) fn pair(components: [f64; 2]) -> Vec2 {
    DVec2::from(components).as_vec2()
}

fn color_space(described: scene::ColorSpace) -> ColorSpace {
    if described == scene::ColorSpace::Srgb { ColorSpace::Srgb } else { ColorSpace::Linear }
}

fn filter(described: scene::Filter) -> Filter {
    if described == scene::Filter::Nearest { Filter::Nearest } else { Filter::Linear }
}
