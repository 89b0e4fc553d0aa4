//! Holds a material's layers to their ranges, and drops those that change nothing.

use std::ops::RangeInclusive;

use glam::Vec3;

use super::resolve::{check_slot, invalid};
use crate::{Layers, RenderError};

/// None if the base material draws the same.
pub(super) fn resolved(given: &Layers) -> Result<Option<Layers>, RenderError> {
    check(given)?;
    let mut layers = given.clone();
    if layers.clearcoat.factor == 0.0 {
        layers.clearcoat = Default::default();
    }
    if layers.sheen.color == Vec3::ZERO {
        layers.sheen = Default::default();
    }
    if layers.anisotropy.strength == 0.0 {
        layers.anisotropy = Default::default();
    }
    if layers.iridescence.factor == 0.0 {
        layers.iridescence = Default::default();
    }
    Ok(Some(layers).filter(|layers| *layers != Layers::default()))
}

fn check(layers: &Layers) -> Result<(), RenderError> {
    let Layers { specular, clearcoat, sheen, anisotropy, iridescence } = layers;
    let within = |field: &str, values: &[f32], range: RangeInclusive<f32>| {
        let stray = values.iter().find(|value| !range.contains(value));
        stray.map_or(Ok(()), |value| Err(invalid(&format!("layers.{field}"), value, format!("within {range:?}"))))
    };
    if specular.ior != 0.0 {
        within("specular.ior", &[specular.ior], 1.0..=f32::MAX)?;
    }
    within("specular.factor", &[specular.factor], 0.0..=1.0)?;
    within("specular.color", &specular.color.to_array(), 0.0..=f32::MAX)?;
    within("clearcoat.factor", &[clearcoat.factor], 0.0..=1.0)?;
    within("clearcoat.roughness", &[clearcoat.roughness], 0.0..=1.0)?;
    within("clearcoat.normal_scale", &[clearcoat.normal_scale], f32::MIN..=f32::MAX)?;
    within("sheen.color", &sheen.color.to_array(), 0.0..=1.0)?;
    within("sheen.roughness", &[sheen.roughness], 0.0..=1.0)?;
    within("anisotropy.strength", &[anisotropy.strength], 0.0..=1.0)?;
    within("anisotropy.rotation_deg", &[anisotropy.rotation_deg], f32::MIN..=f32::MAX)?;
    within("iridescence.factor", &[iridescence.factor], 0.0..=1.0)?;
    within("iridescence.ior", &[iridescence.ior], 1.0..=f32::MAX)?;
    within("iridescence.thickness", &iridescence.thickness, 0.0..=f32::MAX)?;
    let mut slots = layers.slots().into_iter().filter_map(|(field, slot)| Some((field, slot?)));
    slots.try_for_each(|(field, slot)| check_slot(&format!("layers.{field}"), slot))
}
