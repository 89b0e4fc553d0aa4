//! Faults in how shadow maps are read.

use glam::{DVec2, DVec3};

use crate::geometry::{Shade, ShadowMap};
use crate::model::Model;
use crate::shading::Shader;
use crate::shadowing::Shadowing;

/// The share of its own length by which a shift may be off, so that a few of them stand for all.
const SHIFT_SLACK: f64 = 1.0 / 3.0;
/// Radians across a seam within which a filter may read the next face.
const SEAM: f64 = 0.05;

fn maps(shader: &mut Shader) -> impl Iterator<Item = &mut ShadowMap> {
    shader.lights.iter_mut().filter_map(|light| light.shadow.as_mut())
}

/// A caster that is nearer than the declared bias may still shade, so what is lit for certain does not change.
pub(super) fn raise_bias(shader: &mut Shader, metres: f64) {
    maps(shader).for_each(|map| map.further_bias = metres);
}

pub(super) fn flip(shadowing: &mut Shadowing, flips: [bool; 2]) {
    shadowing.lookup.0 = DVec2::from(flips.map(|flips| if flips { -1.0 } else { 1.0 })).extend(1.0);
}

pub(super) fn shift(model: &mut Model, shift: [f64; 2]) {
    model.shadowing.lookup.1 = DVec2::from(shift).extend(0.0);
    for map in maps(&mut model.shader).filter(|map| map.is_parallel()) {
        map.further_reach = DVec2::from(shift).length() * SHIFT_SLACK * 2.0 * map.declared.radius;
    }
}

pub(super) fn lose_faces(shadowing: &mut Shadowing, axis: usize) {
    fn outcome<const AXIS: usize>(shade: Shade, map: &ShadowMap, local: DVec3) -> Shade {
        let is_on_faces = local[AXIS].abs() >= (1.0 - 2.0 * SEAM) * local.abs().max_element();
        if map.is_cube() && is_on_faces { shade.doubted() } else { shade }
    }
    shadowing.outcome = [outcome::<0>, outcome::<1>, outcome::<2>][axis % 3];
}
