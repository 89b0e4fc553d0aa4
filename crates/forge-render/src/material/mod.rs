//! Materials: a cooked schema or a parent, and the values that are set on it.

mod resolve;
mod schema;
mod texture;

use std::sync::LazyLock;

use glam::Vec3;

use crate::Handle;
pub(crate) use resolve::Resolved;
pub use schema::{CookedMaterial, MaterialSchema, Parameter};
pub(crate) use schema::{MAX_PARAMETER_BYTES, MAX_TEXTURE_SLOTS};
pub(crate) use texture::Texels;
pub use texture::{ColorSpace, Filter, Texture, TextureSlot, Wrap};

/// As in `surface.wgsl`.
const LAMBERT: u32 = 1;
const STANDARD: u32 = 2;

/// What a material does with its alpha.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum AlphaMode {
    /// Nothing: the surface hides what is behind it, and writes an alpha of 1.
    #[default]
    Opaque,
    /// The surface is opaque where its alpha is at least this, and absent elsewhere.
    Mask(f32),
    /// The colour is fogged, premultiplied and laid over what is behind it, in linear light.
    Blend,
    /// The colour times alpha is added. Fog fades it towards zero, and the target's alpha is kept.
    Additive,
}

impl AlphaMode {
    pub(crate) fn is_transparent(self) -> bool {
        matches!(self, Self::Blend | Self::Additive)
    }

    /// As in `material.wgsl`.
    pub(crate) fn number(self) -> u32 {
        match self {
            Self::Opaque => 0,
            Self::Mask(_) => 1,
            Self::Blend => 2,
            Self::Additive => 3,
        }
    }
}

/// How a surface looks. Its values are checked against its schema when a frame first draws it.
///
/// The built-in kinds share these parameters.
///
/// | Parameter | Type | |
/// |---|---|---|
/// | `color`, `opacity` | `Vec3`, `f32` | Linear RGB, not negative; 0 to 1 |
/// | `metalness`, `roughness` | `f32` | 0 to 1. Only the standard material has them |
/// | `color_texture` | [`TextureSlot`] | Multiplies colour and opacity |
/// | `metalness_roughness_texture` | [`TextureSlot`] | Blue multiplies metalness, and green roughness |
///
/// ```
/// use forge_render::{glam::Vec3, *};
///
/// let leaf = Texture::new(2, 1, vec![40, 160, 30, 255, 0, 0, 0, 0])?;
/// let foliage = Material::lambert(Vec3::ONE)
///     .with("color_texture", TextureSlot::new(&leaf, ColorSpace::Srgb))
///     .with_alpha(AlphaMode::Mask(0.5));
/// # Ok::<(), RenderError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Material {
    base: Base,
    values: Vec<(String, Parameter)>,
    alpha: Option<AlphaMode>,
}

#[derive(Clone, Debug)]
enum Base {
    Cooked(CookedMaterial),
    Parent(Handle<Material>),
}

/// Immutable, so sharing it between renderers is not shared state.
static BUILT_IN: LazyLock<CookedMaterial> = LazyLock::new(|| {
    let schema = (MaterialSchema::new().value_within("color", Vec3::ONE, 0.0..=f32::MAX))
        .value_within("opacity", 1.0, 0.0..=1.0)
        .value_within("metalness", 0.0, 0.0..=1.0)
        .value_within("roughness", 1.0, 0.0..=1.0)
        .value("shading", 0_u32)
        .optional_texture("color_texture")
        .optional_texture("metalness_roughness_texture");
    schema.cook_source(None).expect("the built-in material agrees with its shader")
});

impl Material {
    /// A material of a kind, with that schema's defaults.
    pub fn new(kind: &CookedMaterial) -> Self {
        Self { base: Base::Cooked(kind.clone()), values: Vec::new(), alpha: None }
    }

    /// A material that follows `parent`, of the same world, in all that it does not set itself.
    pub fn inheriting(parent: &Handle<Self>) -> Self {
        Self { base: Base::Parent(parent.clone()), values: Vec::new(), alpha: None }
    }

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

    /// Sets a parameter or a texture slot.
    #[must_use]
    pub fn with(mut self, name: &str, value: impl Into<Parameter>) -> Self {
        self.values.retain(|(known, _)| known != name);
        self.values.push((name.into(), value.into()));
        self
    }

    /// Sets the alpha mode.
    #[must_use]
    pub fn with_alpha(self, mode: AlphaMode) -> Self {
        Self { alpha: Some(mode), ..self }
    }
}
