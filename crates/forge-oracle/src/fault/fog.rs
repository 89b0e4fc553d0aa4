//! Wrong fog.

use std::panic::{RefUnwindSafe, UnwindSafe};

use crate::model::Model;
use crate::number::{Interval, Real};
use crate::scene::{Fog, FogKind, Medium};
use crate::shading::Shader;
use crate::shading::fog::{Thickness, blend, opacity_along};

/// f32's `exp` overflows or underflows past this.
const LARGEST_EXPONENT: f64 = 87.0;

/// An opacity that has passed through a target, which may be f16.
pub(super) fn stored(opacity: Interval) -> Interval {
    opacity.widened(1e-3)
}

pub(super) fn square_depth(shader: &mut Shader) {
    let Some(fog) = shader.fog else { return };
    match fog.kind {
        FogKind::Height => square_height_fog(shader, fog),
        FogKind::Exp => shader.fog = Some(Fog { kind: FogKind::Exp2, ..fog }),
        FogKind::Exp2 | FogKind::Linear | FogKind::Smoothstep => {}
    }
}

fn square_height_fog(shader: &mut Shader, fog: Fog) {
    shader.terms.fog_opacity = Some(Box::new(move |path, position_error| {
        let Thickness { optical_depth, relative_error } = Thickness::along(path, &fog, position_error);
        Thickness { optical_depth: optical_depth.square().min(f64::MAX), relative_error: 2.0 * relative_error }
            .opacity(&fog)
    }));
}

/// The textbook integral takes the density at the ray's start, and grows it along the ray.
pub(super) fn overflow(shader: &mut Shader, share: f64) {
    let Some(fog) = shader.fog else { return };
    let convention = shader.terms.convention;
    let before = shader.terms.fog_opacity.take();
    shader.terms.fog_opacity = Some(Box::new(move |path, position_error| {
        let exponent = fog.height_falloff * path.start_height.abs().max(path.start_height - path.end_height);
        match &before {
            _ if exponent > LARGEST_EXPONENT => Interval::exact(fog.max_opacity * share),
            Some(term) => term(path, position_error),
            None => opacity_along(&fog, path, position_error, &convention),
        }
    }));
}

pub(super) fn repeat(
    shader: &mut Shader,
    times: impl Fn(Medium) -> u8 + Send + Sync + RefUnwindSafe + UnwindSafe + 'static,
) {
    let before = shader.terms.fog_blend.take();
    shader.terms.fog_blend = Some(Box::new(move |medium, leaving, color, opacity| {
        (0..times(medium)).fold(leaving, |radiance, _| match &before {
            Some(term) => term(medium, radiance, color, opacity),
            None => blend(radiance, color, opacity),
        })
    }));
}

pub(super) fn put_after_tone(model: &mut Model) {
    model.defer_fog(|mapped, color, opacity, _| blend(mapped, color, stored(opacity)));
}
