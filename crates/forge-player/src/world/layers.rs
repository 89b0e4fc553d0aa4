//! A material's layers, as the engine's.

use forge_oracle::scene::{self, LayerSlot};
use forge_render::{Layers, RenderError, TextureSlot};

use super::vector;

pub(super) fn layers(
    described: &scene::Layers,
    slot_of: impl Fn(&scene::TextureSlot) -> Result<TextureSlot, RenderError>,
) -> Result<Layers, RenderError> {
    let slot = |slot| described.slot(slot).map(&slot_of).transpose();
    let mut layers = Layers::default();
    if let Some(ior) = described.ior {
        layers.specular.ior = ior as f32;
    }
    if let Some(specular) = &described.specular {
        layers.specular.factor = specular.factor as f32;
        layers.specular.texture = slot(LayerSlot::Specular)?;
        layers.specular.color = vector(specular.color);
        layers.specular.color_texture = slot(LayerSlot::SpecularColor)?;
    }
    if let Some(clearcoat) = &described.clearcoat {
        layers.clearcoat.factor = clearcoat.factor as f32;
        layers.clearcoat.texture = slot(LayerSlot::Clearcoat)?;
        layers.clearcoat.roughness = clearcoat.roughness as f32;
        layers.clearcoat.roughness_texture = slot(LayerSlot::ClearcoatRoughness)?;
        layers.clearcoat.normal_texture = slot(LayerSlot::ClearcoatNormal)?;
        layers.clearcoat.normal_scale = clearcoat.normal_scale as f32;
    }
    if let Some(sheen) = &described.sheen {
        layers.sheen.color = vector(sheen.color);
        layers.sheen.color_texture = slot(LayerSlot::SheenColor)?;
        layers.sheen.roughness = sheen.roughness as f32;
        layers.sheen.roughness_texture = slot(LayerSlot::SheenRoughness)?;
    }
    if let Some(anisotropy) = &described.anisotropy {
        layers.anisotropy.strength = anisotropy.strength as f32;
        layers.anisotropy.rotation_deg = anisotropy.rotation_deg as f32;
        layers.anisotropy.texture = slot(LayerSlot::Anisotropy)?;
    }
    if let Some(iridescence) = &described.iridescence {
        layers.iridescence.factor = iridescence.factor as f32;
        layers.iridescence.texture = slot(LayerSlot::Iridescence)?;
        layers.iridescence.ior = iridescence.ior as f32;
        layers.iridescence.thickness = iridescence.thickness.map(|nanometres| nanometres as f32);
        layers.iridescence.thickness_texture = slot(LayerSlot::IridescenceThickness)?;
    }
    Ok(layers)
}
