//! Wrong directions and wrong attenuation.

use std::panic::{RefUnwindSafe, UnwindSafe};

use glam::DVec3;
use half::f16;

use super::Aimed;
use crate::number::Interval;
use crate::scene::Light;
use crate::shading::Shader;
use crate::shading::attenuation::Attenuation;
use crate::shading::light::Source;

const LEAST_NORMAL_HALF: f64 = 1.0 / 16384.0;
/// The bits of an f64's mantissa that an f16 lacks.
const DROPPED_BITS: u32 = 42;

pub(super) fn keep_lengths(shader: &mut Shader, given: &[Light], aimed: Aimed) {
    for (light, given) in shader
        .lights
        .iter_mut()
        .zip(given.iter().filter(|light| light.is_punctual()))
        .filter(|(_, given)| aimed.includes(given))
    {
        let (Light::Directional { direction, .. } | Light::Spot { direction, .. }) = *given else { continue };
        let unit = match &mut light.source {
            Source::Distant { toward_light } => toward_light,
            Source::Local { cone: Some(cone), .. } => &mut cone.axis,
            Source::Local { cone: None, .. } => continue,
        };
        *unit = unit.normalize() * DVec3::from(direction).length();
    }
}

pub(super) fn cut_off(shader: &mut Shader, least: f64) {
    coarsen(shader, move |share| share.map(|end| if end < least { 0.0 } else { end }));
}

pub(super) fn hold_in_half(shader: &mut Shader, truncates: bool, flushes: bool) {
    let half = |value: f64| f16::from_f32(value as f32).to_f64();
    coarsen(shader, move |Interval { value, low, high }| {
        let value = if truncates { f64::from_bits(value.to_bits() >> DROPPED_BITS << DROPPED_BITS) } else { value };
        // Drivers may round or truncate, and may flush what is below the least normal.
        let low = if low < 6.2e-5 { 0.0 } else { low * (1.0 - 1.0 / 2048.0) };
        Interval::new(value, low, high).map(half)
    });
    if flushes {
        cut_off(shader, LEAST_NORMAL_HALF);
    }
}

/// Changes the product of falloff and window.
fn coarsen(
    shader: &mut Shader,
    change: impl Fn(Interval) -> Interval + Send + Sync + RefUnwindSafe + UnwindSafe + 'static,
) {
    let convention = shader.terms.convention;
    let before = shader.terms.attenuation.take();
    shader.terms.attenuation = Some(Box::new(move |distance, fading| {
        let Attenuation { falloff, window } = match &before {
            Some(term) => term(distance, fading),
            None => Attenuation::at(distance, fading, &convention),
        };
        Attenuation { falloff: change(falloff.times(window)), window: Interval::exact(1.0) }
    }));
}
