//! The inputs of a material's layers, from their factors and textures.

use std::sync::Arc;

use glam::{DVec2, DVec4, dvec2};

use super::slot::Sampler;
use super::{Binding, Images, NormalMap, Site};
use crate::number::{Color, Interval, Real};
use crate::scene::{Anisotropy, LayerSlot, Layers, MaterialLayer};
use crate::surface::{Grain, LayerInputs};

/// How a material's layers reach the shader.
#[derive(Clone, Copy)]
pub(crate) struct LayerBinding {
    /// By [`MaterialLayer`].
    pub is_drawn: [bool; MaterialLayer::ALL.len()],
    /// By [`LayerSlot`].
    pub is_read: [bool; LayerSlot::ALL.len()],
    /// A slot, and the channel that is read in place of its own.
    pub other_channel: Option<(LayerSlot, usize)>,
    /// Radians that are added to anisotropy's direction.
    pub turn: f64,
    /// What multiplies that direction's part along the bitangent.
    pub bitangent_sign: f64,
}

impl LayerBinding {
    pub const AS_GIVEN: Self = Self {
        is_drawn: [true; MaterialLayer::ALL.len()],
        is_read: [true; LayerSlot::ALL.len()],
        other_channel: None,
        turn: 0.0,
        bitangent_sign: 1.0,
    };

    fn drawn<'a, T>(&self, layer: MaterialLayer, given: &'a Option<T>) -> Option<&'a T> {
        given.as_ref().filter(|_| self.is_drawn[layer as usize])
    }
}

pub(crate) struct LayerPaint {
    given: Layers,
    samplers: Vec<(LayerSlot, Sampler)>,
}

impl LayerPaint {
    pub(super) fn new(given: &Layers, images: &Images, subtexel_step: f64) -> Self {
        let samplers = given
            .slots()
            .map(|(name, slot)| (name, Sampler::new(slot, Arc::clone(&images[&*slot.name]), subtexel_step)));
        Self { given: given.clone(), samplers: samplers.collect() }
    }

    pub(super) fn needs_derivatives(&self) -> bool {
        self.samplers.iter().any(|(_, sampler)| sampler.needs_derivatives())
    }

    fn sampler(&self, slot: LayerSlot, binding: &Binding) -> Option<&Sampler> {
        let (_, sampler) = self.samplers.iter().find(|(own, _)| *own == slot)?;
        binding.layers.is_read[slot as usize].then_some(sampler)
    }

    pub fn coat_normal_map(&self, binding: &Binding) -> Option<NormalMap> {
        let (sampler, coat) = (self.sampler(LayerSlot::ClearcoatNormal, binding)?, self.given.clearcoat.as_ref()?);
        Some(NormalMap { uv_set: sampler.uv_set, transform: sampler.transform, scale: coat.normal_scale })
    }

    pub fn inputs(&self, site: &Site, binding: &Binding) -> LayerInputs {
        let read = |slot| Some(site.read(self.sampler(slot, binding)?, *binding));
        let texel = |slot| read(slot).unwrap_or(Interval::exact(DVec4::ONE));
        let color = |slot, factor: [f64; 3]| texel(slot).map(|texel| texel.truncate() * Color::from(factor));
        let number = |slot: LayerSlot, factor: f64| {
            let other = binding.layers.other_channel.filter(|(misread, _)| *misread == slot);
            let channel = other.map(|(_, channel)| channel % 4).or(slot.channel()).unwrap_or_default();
            texel(slot).map(|texel| texel[channel] * factor)
        };
        let (given, layers) = (&self.given, &binding.layers);
        let (none, white) = (Interval::exact(0.0), Interval::exact(Color::ONE));
        let ior = layers.drawn(MaterialLayer::Ior, &given.ior).copied().unwrap_or(1.5);
        let specular = layers.drawn(MaterialLayer::Specular, &given.specular);
        let coat = layers.drawn(MaterialLayer::Clearcoat, &given.clearcoat);
        let sheen = layers.drawn(MaterialLayer::Sheen, &given.sheen);
        let anisotropy = layers.drawn(MaterialLayer::Anisotropy, &given.anisotropy);
        let film = layers.drawn(MaterialLayer::Iridescence, &given.iridescence);
        LayerInputs {
            plain_f0: ((ior - 1.0) / (ior + 1.0)).square(),
            specular: specular.map_or(Interval::exact(1.0), |own| number(LayerSlot::Specular, own.factor)),
            specular_color: specular.map_or(white, |own| color(LayerSlot::SpecularColor, own.color)),
            coat: coat.map_or(none, |own| number(LayerSlot::Clearcoat, own.factor)),
            coat_roughness: coat.map_or(none, |own| number(LayerSlot::ClearcoatRoughness, own.roughness)),
            coat_normal_texel: color(LayerSlot::ClearcoatNormal, [1.0; 3]),
            sheen_color: sheen.map_or(Interval::exact(Color::ZERO), |own| color(LayerSlot::SheenColor, own.color)),
            sheen_roughness: sheen.map_or(none, |own| number(LayerSlot::SheenRoughness, own.roughness)),
            grain: anisotropy.map(|own| grain(own, read(LayerSlot::Anisotropy), layers)),
            film: film.map_or(none, |own| number(LayerSlot::Iridescence, own.factor)),
            film_ior: film.map_or(1.0, |own| own.ior),
            film_thickness: film.map_or(none, |own| {
                let [start, end] = own.thickness;
                number(LayerSlot::IridescenceThickness, 1.0) * (end - start) + start
            }),
        }
    }
}

fn grain(given: &Anisotropy, texel: Option<Interval<DVec4>>, binding: &LayerBinding) -> Grain {
    const RIGHT_ROUND: f64 = 2.0;
    let texel = texel.unwrap_or(Interval::exact(DVec4::new(1.0, 0.5, 1.0, 1.0)));
    let Interval { value, low, high } = texel.map(|texel| dvec2(texel.x, texel.y) * 2.0 - 1.0);
    let own = value.normalize_or(DVec2::X);
    // A box that lies to one side of the origin is widest, as seen from there, at its corners.
    let corners = [low, high, low.with_x(high.x), high.with_x(low.x)];
    let away = |corner: DVec2| if corner.dot(own) > 0.0 { corner.normalize().distance(own) } else { RIGHT_ROUND };
    let (sin, cos) = libm::sincos(given.rotation_deg.to_radians() + binding.turn);
    Grain {
        strength: texel.map(|texel| texel.z * given.strength),
        direction: dvec2(cos, sin).rotate(own) * dvec2(1.0, binding.bitangent_sign),
        error: corners.into_iter().map(away).fold(0.0, f64::max),
        is_off: given.strength == 0.0,
    }
}
