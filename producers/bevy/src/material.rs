//! A job's material as Bevy's `StandardMaterial`.

use bevy::asset::RenderAssetUsages;
use bevy::image::{ImageAddressMode, ImageSampler, ImageSamplerDescriptor};
use bevy::math::Affine2;
use bevy::mesh::UvChannel;
use bevy::prelude::*;
use bevy::render::render_resource::{Extent3d, TextureDimension, TextureFormat};

use crate::job::{self, Slot, Wrap};

pub fn build(world: &mut World, surface: &job::Material, scene: &job::Scene) -> StandardMaterial {
    let (alpha_mode, opacity) = surface.alpha.as_ref().map_or((AlphaMode::Opaque, 1.0), alpha);
    let mut image = |slot: &Option<Slot>| slot.as_ref().map(|slot| world.add_asset(texture(slot, scene)));
    let standard = StandardMaterial {
        base_color: linear(surface.color).with_alpha(opacity),
        base_color_texture: image(&surface.texture),
        base_color_channel: uv_channel(&surface.texture),
        metallic: surface.metalness,
        perceptual_roughness: surface.roughness,
        metallic_roughness_texture: image(&surface.metalness_roughness_texture),
        metallic_roughness_channel: uv_channel(&surface.metalness_roughness_texture),
        emissive: linear(surface.emissive).into(),
        emissive_texture: image(&surface.emissive_texture),
        emissive_channel: uv_channel(&surface.emissive_texture),
        normal_map_texture: image(&surface.normal_texture),
        normal_map_channel: uv_channel(&surface.normal_texture),
        occlusion_texture: image(&surface.occlusion_texture),
        occlusion_channel: uv_channel(&surface.occlusion_texture),
        uv_transform: surface.slots().next().map_or(Affine2::IDENTITY, uv_transform),
        double_sided: surface.double_sided,
        unlit: surface.kind == "unlit",
        alpha_mode,
        ..default()
    };
    if surface.kind == "lambert" {
        // Bevy has no Lambert lobe. With no reflectance only its diffuse lobe is left, which is Burley's.
        return StandardMaterial { reflectance: 0.0, perceptual_roughness: 1.0, ..standard };
    }
    standard
}

pub fn linear([red, green, blue]: [f32; 3]) -> Color {
    Color::linear_rgb(red, green, blue)
}

/// glTF's angle is the opposite of glam's.
pub fn uv_transform(slot: &Slot) -> Affine2 {
    let angle = -slot.rotation_deg.to_radians();
    Affine2::from_scale(slot.physical_uv_scale.into())
        * Affine2::from_scale_angle_translation(slot.scale.into(), angle, slot.offset.into())
}

fn alpha(alpha: &job::Alpha) -> (AlphaMode, f32) {
    match alpha.mode {
        job::AlphaMode::Opaque => (AlphaMode::Opaque, 1.0),
        job::AlphaMode::Mask => (AlphaMode::Mask(alpha.cutoff), alpha.opacity),
        job::AlphaMode::Blend => (AlphaMode::Blend, alpha.opacity),
        job::AlphaMode::Additive => (AlphaMode::Add, alpha.opacity),
    }
}

fn uv_channel(slot: &Option<Slot>) -> UvChannel {
    if slot.as_ref().is_some_and(|slot| slot.uv_set == 1) { UvChannel::Uv1 } else { UvChannel::Uv0 }
}

fn texture(slot: &Slot, scene: &job::Scene) -> Image {
    let found = scene.textures.iter().find(|texture| texture.name == slot.name);
    let rows = &found.expect("a job's slots name its textures").rows;
    let codes: Vec<u8> = rows.iter().flat_map(|row| row.split_whitespace()).flat_map(texel).collect();
    let size =
        Extent3d { width: (codes.len() / 4 / rows.len()) as u32, height: rows.len() as u32, depth_or_array_layers: 1 };
    let format = if slot.color_space == "srgb" { TextureFormat::Rgba8UnormSrgb } else { TextureFormat::Rgba8Unorm };
    let filtering =
        if slot.filter == "nearest" { ImageSamplerDescriptor::nearest() } else { ImageSamplerDescriptor::linear() };

    let mut image = Image::new(size, TextureDimension::D2, codes, format, RenderAssetUsages::default());
    image.sampler = ImageSampler::Descriptor(ImageSamplerDescriptor {
        address_mode_u: address_mode(slot.wrap_u),
        address_mode_v: address_mode(slot.wrap_v),
        ..filtering
    });
    image
}

/// The codes of `rrggbb` or `rrggbbaa`.
fn texel(digits: &str) -> [u8; 4] {
    let rgba = format!("{:f<8}", digits.trim_start_matches('#'));
    u32::from_str_radix(&rgba, 16).expect("a job's texels are hexadecimal").to_be_bytes()
}

fn address_mode(wrap: Wrap) -> ImageAddressMode {
    match wrap {
        Wrap::Repeat => ImageAddressMode::Repeat,
        Wrap::Clamp => ImageAddressMode::ClampToEdge,
        Wrap::Mirror => ImageAddressMode::MirrorRepeat,
    }
}
