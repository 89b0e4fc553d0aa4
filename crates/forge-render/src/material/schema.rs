//! A material's parameters, and the layout that follows from them.

use std::ops::RangeInclusive;
use std::sync::Arc;

use glam::{Vec2, Vec3, Vec4};
use wgpu::naga;

use crate::shaders::{self, ShaderLibrary};
use crate::{RenderError, TextureSlot};

/// One slot of a uniform buffer on any device.
pub(crate) const MAX_PARAMETER_BYTES: u32 = 256;
/// As in `material.wgsl`.
pub(crate) const MAX_TEXTURE_SLOTS: usize = 7;
const GROUP: u32 = 2;
const PARAMETERS: &str = "parameters";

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
    pub(super) fn shape(&self) -> (&'static str, u32, u32) {
        match self {
            Self::F32(_) => ("f32", 4, 4),
            Self::U32(_) => ("u32", 4, 4),
            Self::Vec2(_) => ("vec2<f32>", 8, 8),
            Self::Vec3(_) => ("vec3<f32>", 12, 16),
            Self::Vec4(_) => ("vec4<f32>", 16, 16),
            Self::Texture(_) => ("texture_2d<f32>", 0, 1),
        }
    }

    pub(super) fn floats(&self) -> &[f32] {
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
/// `NAME_sampler` from binding 2 on, and defines `fn paint(point: MaterialPoint) -> Paint`. The engine
/// lights, fogs and blends the result on every pipeline.
///
/// | WGSL | |
/// |---|---|
/// | `MaterialPoint` | `position` and `normal` in view space; `uvs`, with set 0 in `xy` and set 1 in `zw` |
/// | `Paint` | `color`, `alpha`, `metalness`, `roughness`, and `shading`: `UNLIT`, `LAMBERT` or `STANDARD` |
/// | `sample_slot(index, texture, sampler, point)` | The linear RGBA of the schema's texture with that index |
///
/// ```
/// use forge_render::{glam::Vec3, *};
///
/// let stripes = MaterialSchema::new().value("count", 8.0).value("ink", Vec3::X).cook(
///     "struct Parameters { count: f32, ink: vec3f }
///      @group(2) @binding(1) var<uniform> parameters: Parameters;
///      fn paint(point: MaterialPoint) -> Paint {
///          let is_ink = fract(point.uvs.x * parameters.count) < 0.5;
///          return Paint(select(vec3f(1.0), parameters.ink, is_ink), 1.0, 0.0, 1.0, LAMBERT);
///      }",
/// )?;
/// let mut world = World::new();
/// let blue = world.add_material(Material::new(&stripes).with("ink", Vec3::Z));
/// let fine_blue = world.add_material(Material::inheriting(&blue).with("count", 32.0));
/// # Ok::<(), RenderError>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct MaterialSchema {
    pub(super) values: Vec<Value>,
    /// Each with whether it may be left empty.
    pub(super) textures: Vec<(String, bool)>,
}

#[derive(Clone, Debug)]
pub(super) struct Value {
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

/// A name, and what it is declared as.
type Field = (String, String);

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

    /// Checks `wgsl` against the layout that this schema derives.
    ///
    /// # Errors
    /// `material-shader-invalid`, or `material-schema-mismatch`, which names the first field that differs.
    pub fn cook(self, wgsl: &str) -> Result<CookedMaterial, RenderError> {
        self.cook_source(Some(wgsl.into()))
    }

    pub(super) fn cook_source(self, source: Option<Arc<str>>) -> Result<CookedMaterial, RenderError> {
        let mismatch = |field: &str, schema: &str, shader: &str| RenderError::MaterialSchemaMismatch {
            field: field.into(),
            schema: schema.into(),
            shader: shader.into(),
        };
        if let Some(value) =
            self.values.iter().find(|value| value.offset + value.default.shape().1 > MAX_PARAMETER_BYTES)
        {
            return Err(mismatch(&value.name, &format!("at byte {}", value.offset), "limited to 256 bytes"));
        }
        if let Some((name, _)) = self.textures.get(MAX_TEXTURE_SLOTS) {
            return Err(mismatch(name, "the eighth texture", "limited to seven"));
        }
        let substitutes = Vec::from_iter(source.as_deref().map(|source| (shaders::MATERIAL, source)));
        let composed = ShaderLibrary::default().compose("forward_pass", &substitutes)?;
        let (module, _) =
            shaders::analyse(&composed.source).map_err(|message| RenderError::MaterialShaderInvalid { message })?;

        let (derived, reflected) = (self.fields(), reflect(&module));
        let find = |fields: &[Field], name: &str| {
            fields.iter().find(|field| field.0 == name).map_or("absent".into(), |field| field.1.clone())
        };
        for (name, declared) in &derived {
            if *declared != find(&reflected, name) {
                return Err(mismatch(name, declared, &find(&reflected, name)));
            }
        }
        if let Some((name, declared)) = reflected.iter().find(|field| !derived.contains(field)) {
            return Err(mismatch(name, "absent", declared));
        }
        let layout_identity = Vec::from_iter(derived.iter().map(|field| &*field.1)).join("; ");
        Ok(CookedMaterial(Arc::new(Cooked { schema: self, source, layout_identity })))
    }

    fn bytes(&self) -> u32 {
        self.values.last().map_or(0, |last| last.offset + last.default.shape().1)
    }

    fn fields(&self) -> Vec<Field> {
        let block = (!self.values.is_empty()).then(|| (PARAMETERS.into(), "uniform at binding 1".into()));
        let values = self
            .values
            .iter()
            .map(|value| (value.name.clone(), format!("{} at byte {}", value.default.shape().0, value.offset)));
        let textures = self.textures.iter().zip((2..).step_by(2)).flat_map(|((name, _), binding)| {
            [
                (name.clone(), format!("texture_2d<f32> at binding {binding}")),
                (format!("{name}_sampler"), format!("sampler at binding {}", binding + 1)),
            ]
        });
        block.into_iter().chain(values).chain(textures).collect()
    }
}

/// What the shader declares in the material's group, past the engine's own binding 0.
fn reflect(module: &naga::Module) -> Vec<Field> {
    use naga::common::wgsl::TypeContext;
    let (mut fields, types) = (Vec::new(), module.to_ctx());
    for (_, global) in module.global_variables.iter() {
        let Some(binding) = global.binding.filter(|at| at.group == GROUP && at.binding > 0).map(|at| at.binding) else {
            continue;
        };
        let name = global.name.clone().unwrap_or_default();
        match (&module.types[global.ty].inner, global.space) {
            (naga::TypeInner::Struct { members, .. }, naga::AddressSpace::Uniform) => {
                fields.push((name, format!("uniform at binding {binding}")));
                fields.extend(members.iter().map(|member| {
                    (
                        member.name.clone().unwrap_or_default(),
                        format!("{} at byte {}", types.type_to_string(member.ty), member.offset),
                    )
                }));
            }
            _ => fields.push((name, format!("{} at binding {binding}", types.type_to_string(global.ty)))),
        }
    }
    fields
}

impl CookedMaterial {
    /// Equal for kinds whose types, offsets and texture slots are, which then share a bind-group layout.
    pub fn layout_identity(&self) -> &str {
        &self.0.layout_identity
    }
}
