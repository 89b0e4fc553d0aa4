//! The unlit, Lambert and standard materials, which are cooked as any other is.

use std::sync::LazyLock;

use glam::Vec3;

use crate::asset::{LAMBERT, STANDARD};
use crate::{CookedMaterial, Material, MaterialSchema};

/// Immutable, so sharing it between renderers is not shared state.
static BUILT_IN: LazyLock<CookedMaterial> = LazyLock::new(|| {
    let schema = (MaterialSchema::new().value_within("color", Vec3::ONE, 0.0..=f32::MAX))
        .value_within("opacity", 1.0, 0.0..=1.0)
        .value_within("metalness", 0.0, 0.0..=1.0)
        .value_within("roughness", 1.0, 0.0..=1.0)
        .value("shading", 0_u32)
        .value("normal_scale", 1.0)
        .value_within("emissive", Vec3::ZERO, 0.0..=f32::MAX)
        .value_within("occlusion_strength", 1.0, 0.0..=1.0)
        .optional_texture("color_texture")
        .optional_texture("metalness_roughness_texture")
        .optional_texture("emissive_texture")
        .optional_texture("normal_texture")
        .optional_texture("occlusion_texture");
    schema.cook_source(None).expect("the built-in material agrees with its shader")
});

impl Material {
    /// Shows `color` whatever the lights. It is still fogged.
    pub fn unlit(color: Vec3) -> Self {
        Self::new(&BUILT_IN).with("color", color)
    }

    /// A perfect diffuser of albedo `color`.
    pub fn lambert(color: Vec3) -> Self {
        Self::unlit(color).with("shading", LAMBERT)
    }

    /// three.js's `MeshStandardMaterial`. Metalness and roughness run from 0 to 1.
    pub fn standard(base_color: Vec3, metalness: f32, roughness: f32) -> Self {
        Self::unlit(base_color).with("shading", STANDARD).with("metalness", metalness).with("roughness", roughness)
    }

    /// What a slot with no default and no override is drawn with: Lambert, in mid grey.
    pub fn neutral() -> Self {
        Self::lambert(Vec3::splat(0.5))
    }
}
