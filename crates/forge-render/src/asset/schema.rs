//! A material's parameters, and the layout that follows from them.

use std::ops::RangeInclusive;
use std::sync::Arc;

use glam::{Vec2, Vec3, Vec4};

use super::TextureSlot;

/// One slot of a uniform buffer on any device.
pub(crate) const MAX_PARAMETER_BYTES: u32 = 256;
/// As in `material.wgsl`.
pub(crate) const MAX_TEXTURE_SLOTS: usize = 7;

/// The value of a material's parameter.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each is the WGSL type of its name")]
pub enum Parameter {
    F32(f32),
    U32(u32),
    Vec2(Vec2),
    Vec3(Vec3),
    Vec4(Vec4),
    Texture(TextureSlot),
}

macro_rules! parameters {
    ($($variant:ident($type:ty)),*) => { $(impl From<$type> for Parameter { fn from(value: $type) -> Self { Self::$variant(value) } })* };
}
parameters!(F32(f32), U32(u32), Vec2(Vec2), Vec3(Vec3), Vec4(Vec4), Texture(TextureSlot));

impl Parameter {
    /// The WGSL type, its size and its alignment.
    pub(crate) fn shape(&self) -> (&'static str, u32, u32) {
        match self {
            Self::F32(_) => ("f32", 4, 4),
            Self::U32(_) => ("u32", 4, 4),
            Self::Vec2(_) => ("vec2<f32>", 8, 8),
            Self::Vec3(_) => ("vec3<f32>", 12, 16),
            Self::Vec4(_) => ("vec4<f32>", 16, 16),
            Self::Texture(_) => ("texture_2d<f32>", 0, 1),
        }
    }

    pub(crate) fn floats(&self) -> &[f32] {
        match self {
            Self::F32(value) => std::slice::from_ref(value),
            Self::Vec2(value) => &value.as_ref()[..],
            Self::Vec3(value) => &value.as_ref()[..],
            Self::Vec4(value) => &value.as_ref()[..],
            Self::U32(_) | Self::Texture(_) => &[],
        }
    }
}

/// The parameters of a kind of material, in order.
///
/// Its WGSL declares them as `@group(2) @binding(1) var<uniform> parameters`, then each texture and its
/// `NAME_sampler` from binding 2 on, and defines `fn material_inputs(point: MaterialPoint) -> SurfaceInputs`.
/// The engine lights, fogs and blends the result on every pipeline. A material that needs only the fields of `Paint`
/// may define `fn paint(point: MaterialPoint) -> Paint` instead.
///
/// | WGSL | |
/// |---|---|
/// | `MaterialPoint` | `position` and `normal` in view space; `uvs`, with set 0 in `xy` and set 1 in `zw` |
/// | `SurfaceInputs` | `color`, `alpha`, `metalness`, `roughness`, `emissive`, `occlusion`, `tangent_normal` with its `normal_map_uv`, and `shading`: `UNLIT`, `LAMBERT` or `STANDARD`. A release may add fields, so set them by name |
/// | `default_inputs()` | White, opaque, metalness 0, roughness 1 and `STANDARD`, with no emission, occlusion or bump |
/// | `Paint` | `color`, `alpha`, `metalness`, `roughness` and `shading` in that order, and never any more |
/// | `sample_slot(index, texture, sampler, point)` | The linear RGBA of the schema's texture with that index. A slot with mipmaps or two filters takes derivatives, so call it in uniform control flow |
/// | `slot_uv(index, point)` | Where `sample_slot` reads that texture |
///
/// ```
/// use forge_render::{glam::Vec3, *};
///
/// let stripes = MaterialSchema::new().value("count", 8.0).value("ink", Vec3::X).cook(
///     "struct Parameters { count: f32, ink: vec3f }
///      @group(2) @binding(1) var<uniform> parameters: Parameters;
///      fn material_inputs(point: MaterialPoint) -> SurfaceInputs {
///          let is_ink = fract(point.uvs.x * parameters.count) < 0.5;
///          var inputs = default_inputs();
///          inputs.color = select(vec3f(1.0), parameters.ink, is_ink);
///          return inputs;
///      }",
/// )?;
/// let mut world = World::new();
/// let blue = world.add_material(Material::new(&stripes).with("ink", Vec3::Z));
/// let fine_blue = world.add_material(Material::inheriting(&blue).with("count", 32.0));
/// # Ok::<(), RenderError>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct MaterialSchema {
    pub(crate) values: Vec<Value>,
    /// Each with whether it may be left empty.
    pub(crate) textures: Vec<(String, bool)>,
}

#[derive(Clone, Debug)]
pub(crate) struct Value {
    pub name: String,
    pub default: Parameter,
    pub range: RangeInclusive<f32>,
    /// In bytes.
    pub offset: u32,
}

/// A schema whose WGSL has been found to agree with it. Clones share it.
#[derive(Clone, Debug)]
pub struct CookedMaterial(pub(crate) Arc<Cooked>);

#[derive(Debug)]
pub(crate) struct Cooked {
    pub schema: MaterialSchema,
    /// None for the built-in module, which a renderer may replace.
    pub source: Option<Arc<str>>,
    pub layout_identity: String,
}

impl MaterialSchema {
    /// A schema with no parameter.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a parameter of the type of `default`, which may take any finite value.
    #[must_use]
    pub fn value(self, name: &str, default: impl Into<Parameter>) -> Self {
        self.value_within(name, default, f32::MIN..=f32::MAX)
    }

    /// Adds a parameter whose every float must be in `range`.
    #[must_use]
    pub fn value_within(mut self, name: &str, default: impl Into<Parameter>, range: RangeInclusive<f32>) -> Self {
        let default = default.into();
        let offset = self.bytes().next_multiple_of(default.shape().2);
        self.values.push(Value { name: name.into(), default, range, offset });
        self
    }

    /// Adds a texture slot that each material must fill.
    #[must_use]
    pub fn texture(mut self, name: &str) -> Self {
        self.textures.push((name.into(), false));
        self
    }

    /// Adds a texture slot that reads as opaque white while it is empty.
    #[must_use]
    pub fn optional_texture(mut self, name: &str) -> Self {
        self.textures.push((name.into(), true));
        self
    }

    fn bytes(&self) -> u32 {
        self.values.last().map_or(0, |last| last.offset + last.default.shape().1)
    }
}

impl CookedMaterial {
    /// Equal for kinds whose types, offsets and texture slots are, which then share a bind-group layout.
    pub fn layout_identity(&self) -> &str {
        &self.0.layout_identity
    }
}
