//! Materials: a cooked schema or a parent, and the values that are set on it.

use super::{CookedMaterial, Handle, Layers, Parameter, Texture};

/// As in `shading/inputs.wgsl`.
pub(crate) const LAMBERT: u32 = 1;
pub(crate) const STANDARD: u32 = 2;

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
/// | `color_texture` | [`TextureSlot`](crate::TextureSlot) | Multiplies colour and opacity |
/// | `metalness_roughness_texture` | [`TextureSlot`](crate::TextureSlot) | Blue multiplies metalness, and green roughness |
/// | `emissive`, `emissive_texture` | `Vec3`, [`TextureSlot`](crate::TextureSlot) | Their product is radiance that the surface adds; black by default |
/// | `normal_texture`, `normal_scale` | [`TextureSlot`](crate::TextureSlot), `f32` | A tangent-space normal map with green up, as in glTF; the scale multiplies its x and y |
/// | `occlusion_texture`, `occlusion_strength` | [`TextureSlot`](crate::TextureSlot), `f32` | Red, and 0 to 1. They dim only ambient light and the environment |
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
    pub(crate) base: Base,
    pub(crate) values: Vec<(String, Parameter)>,
    pub(crate) alpha: Option<AlphaMode>,
    pub(crate) is_double_sided: Option<bool>,
    pub(crate) layers: Option<Box<Layers>>,
}

#[derive(Clone, Debug)]
pub(crate) enum Base {
    Cooked(CookedMaterial),
    Parent(Handle<Material>),
}

impl Material {
    /// A material of a kind, with that schema's defaults.
    pub fn new(kind: &CookedMaterial) -> Self {
        Self { base: Base::Cooked(kind.clone()), values: Vec::new(), alpha: None, is_double_sided: None, layers: None }
    }

    /// A material that follows `parent`, of the same world, in all that it does not set itself.
    pub fn inheriting(parent: &Handle<Self>) -> Self {
        Self {
            base: Base::Parent(parent.clone()),
            values: Vec::new(),
            alpha: None,
            is_double_sided: None,
            layers: None,
        }
    }

    /// Sets a parameter or a texture slot.
    #[must_use]
    pub fn with(mut self, name: &str, value: impl Into<Parameter>) -> Self {
        self.values.retain(|(known, _)| known != name);
        self.values.push((name.into(), value.into()));
        self
    }

    /// The same with `new` wherever it reads `old`, if it does anywhere.
    pub(crate) fn replacing(&self, old: &Texture, new: &Texture) -> Option<Self> {
        let mut changed = self.clone();
        let of_values = changed.values.iter_mut().filter_map(|(_, value)| match value {
            Parameter::Texture(slot) => Some(slot),
            _ => None,
        });
        let slots = of_values.chain(changed.layers.iter_mut().flat_map(|layers| layers.slots_mut()));
        let mut has_changed = false;
        for slot in slots.filter(|slot| slot.texture == *old) {
            slot.texture = new.clone();
            has_changed = true;
        }
        has_changed.then_some(changed)
    }

    /// Sets the alpha mode.
    #[must_use]
    pub fn with_alpha(self, mode: AlphaMode) -> Self {
        Self { alpha: Some(mode), ..self }
    }

    /// Sets the layers, in place of all that it would inherit. Only the standard material may have them.
    #[must_use]
    pub fn with_layers(self, layers: Layers) -> Self {
        Self { layers: Some(Box::new(layers)), ..self }
    }

    /// Whether back faces are drawn too, with their normal, tangent and bitangent negated. They are not by default.
    ///
    /// A blended submesh draws its backs, and then its fronts.
    #[must_use]
    pub fn with_double_sided(self, is_double_sided: bool) -> Self {
        Self { is_double_sided: Some(is_double_sided), ..self }
    }
}
