//! Which kinds of light a frame's shaders are compiled for.

use crate::extract::Snapshot;

/// Lit calls that agree in this share a pipeline. A frame compiles nothing for a kind of light that it lacks.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct LightingVariant {
    /// As in `lighting_variant.wgsl`.
    is_full: bool,
    pub has_shadows: bool,
    has_indirect_light: bool,
    has_prefiltered_environment: bool,
    has_rects: bool,
}

/// The library's modules as they are.
impl Default for LightingVariant {
    fn default() -> Self {
        Self {
            is_full: true,
            has_shadows: false,
            has_indirect_light: false,
            has_prefiltered_environment: false,
            has_rects: false,
        }
    }
}

impl LightingVariant {
    pub(super) fn new(snapshot: &Snapshot, may_be_specular: bool) -> Self {
        let needs = snapshot.shading_needs();
        Self {
            is_full: !snapshot.lights.local.is_empty() || may_be_specular,
            has_shadows: needs.has_shadows,
            has_indirect_light: needs.has_indirect_light,
            has_prefiltered_environment: snapshot.surroundings.as_ref().is_some_and(|own| own.detail.is_some()),
            has_rects: !snapshot.lights.rects.is_empty(),
        }
    }

    /// Modules that take the place of the library's.
    pub fn substitutes(self) -> impl Iterator<Item = (&'static str, String)> {
        let choices = [
            (self.has_shadows, "lighting/no_shadows", "lighting/shadows"),
            (self.has_indirect_light, "lighting/no_indirect", "lighting/indirect"),
            (self.has_prefiltered_environment, "lighting/constant_environment", "lighting/environment"),
            (self.has_rects, "lighting/no_rects", "lighting/rects"),
        ];
        let chosen =
            choices.into_iter().filter(|choice| choice.0).map(|(_, stub, real)| (stub, format!("#import {real}")));
        chosen.chain([("lighting_variant", format!("const HAS_FULL_LIGHTING = {};", self.is_full))])
    }
}
