//! What a material's layers add to its bind group, and the WGSL that reads it.

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3};

use super::materials::SlotUniform;
use super::resident::Resident;
use crate::Layers;
use crate::asset::LAYER_SLOTS;
use crate::gpu::{Gpu, Held};

/// The one after that of `layer_parameters`.
const FIRST_TEXTURE_BINDING: usize = 13;

/// `LayerParameters` of `layers/parameters.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct LayersUniform {
    pub specular_color: [f32; 3],
    pub specular: f32,
    pub sheen_color: [f32; 3],
    pub sheen_roughness: f32,
    pub ior: f32,
    pub clearcoat: f32,
    pub clearcoat_roughness: f32,
    pub clearcoat_normal_scale: f32,
    pub anisotropy_turn: [f32; 2],
    pub anisotropy: f32,
    pub iridescence: f32,
    pub iridescence_thickness: [f32; 2],
    pub iridescence_ior: f32,
    padding: u32,
    pub slots: [SlotUniform; LAYER_SLOTS],
}

/// Layers that agree in this share a pipeline.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct LayersVariant {
    has_clearcoat: bool,
    has_clearcoat_normal_map: bool,
    has_sheen: bool,
    has_anisotropy: bool,
    has_anisotropy_map: bool,
    has_iridescence: bool,
    tangent_uv_set: u32,
    reads: [Option<Read>; LAYER_SLOTS],
}

/// How a filled slot is read.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Read {
    /// Which of the layers' textures, with its sampler.
    texture: usize,
    is_minified: bool,
}

impl LayersUniform {
    pub(super) fn new(layers: &Layers) -> Self {
        let Layers { specular, clearcoat, sheen, anisotropy, iridescence } = layers;
        Self {
            specular_color: specular.color.into(),
            specular: specular.factor,
            sheen_color: sheen.color.into(),
            sheen_roughness: sheen.roughness,
            ior: specular.ior,
            clearcoat: clearcoat.factor,
            clearcoat_roughness: clearcoat.roughness,
            clearcoat_normal_scale: clearcoat.normal_scale,
            anisotropy_turn: Vec2::from_angle((anisotropy.rotation_deg % 360.0).to_radians()).into(),
            anisotropy: anisotropy.strength,
            iridescence: iridescence.factor,
            iridescence_thickness: iridescence.thickness,
            iridescence_ior: iridescence.ior,
            padding: 0,
            slots: layers.slots().map(|(_, slot)| slot.map_or(SlotUniform::zeroed(), SlotUniform::new)),
        }
    }
}

impl LayersVariant {
    /// With each texture and its sampler. A stage may have only 16, so slots that read one alike share it.
    pub fn new(
        gpu: &Gpu,
        resident: &Resident,
        layers: &Layers,
        base_normal_uv_set: Option<u32>,
    ) -> (Self, Vec<[Held; 2]>) {
        let mut textures = Vec::new();
        let reads = layers.slots().map(|(_, slot)| {
            let slot = slot?;
            let held = resident.slot(gpu, slot);
            let texture = textures.iter().position(|known| *known == held).unwrap_or(textures.len());
            if texture == textures.len() {
                textures.push(held);
            }
            Some(Read { texture, is_minified: slot.sampling().needs_derivatives() })
        });
        let coat_normal_uv_set = layers.clearcoat.normal_texture.as_ref().map(|slot| slot.uv_set);
        let variant = Self {
            has_clearcoat: layers.clearcoat.factor > 0.0,
            has_clearcoat_normal_map: coat_normal_uv_set.is_some(),
            has_sheen: layers.sheen.color != Vec3::ZERO,
            has_anisotropy: layers.anisotropy.strength > 0.0,
            has_anisotropy_map: layers.anisotropy.texture.is_some(),
            has_iridescence: layers.iridescence.factor > 0.0,
            tangent_uv_set: base_normal_uv_set.or(coat_normal_uv_set).unwrap_or(0),
            reads,
        };
        (variant, textures)
    }

    pub fn needs_tangents(&self) -> bool {
        self.has_clearcoat_normal_map || self.has_anisotropy
    }

    /// Modules that take the place of the library's.
    pub fn substitutes(&self) -> [(&'static str, String); 3] {
        [
            ("layers/none", "#import layers/stack".into()),
            ("layers/no_inputs", "#import layers/inputs".into()),
            ("layers/variant", self.constants() + &self.texels()),
        ]
    }

    fn constants(&self) -> String {
        let Self { has_clearcoat, has_clearcoat_normal_map, has_sheen, has_anisotropy, .. } = self;
        let Self { has_anisotropy_map, has_iridescence, tangent_uv_set, .. } = self;
        format!(
            "#import layers/parameters
            const HAS_CLEARCOAT = {has_clearcoat};
            const HAS_CLEARCOAT_NORMAL_MAP = {has_clearcoat_normal_map};
            const HAS_SHEEN = {has_sheen};
            const HAS_ANISOTROPY = {has_anisotropy};
            const HAS_ANISOTROPY_MAP = {has_anisotropy_map};
            const HAS_IRIDESCENCE = {has_iridescence};
            const TANGENT_UV_SET = {tangent_uv_set}u;\n"
        )
    }

    fn texels(&self) -> String {
        let count = self.reads.iter().flatten().map(|read| read.texture + 1).max().unwrap_or(0);
        let bindings = String::from_iter((0..count).map(|texture| {
            let binding = FIRST_TEXTURE_BINDING + 2 * texture;
            format!(
                "@group(2) @binding({binding}) var layer_texture_{texture}: texture_2d<f32>;
                @group(2) @binding({}) var layer_sampler_{texture}: sampler;\n",
                binding + 1
            )
        }));
        let texels = Vec::from_iter(self.reads.iter().enumerate().map(|(slot, read)| {
            let Some(Read { texture, is_minified }) = *read else { return "vec4f(1.0)".into() };
            let place = format!("layer_texture_{texture}, layer_sampler_{texture}, layer_uv({slot}u, point)");
            if is_minified { format!("sample_minified({place})") } else { format!("textureSampleLevel({place}, 0.0)") }
        }));
        let texels = texels.join(", ");
        format!("{bindings}fn layer_texels(point: MaterialPoint) -> LayerTexels {{ return LayerTexels({texels}); }}")
    }
}
