//! Holds a material's WGSL to the layout that its schema derives.

use std::sync::Arc;

use wgpu::naga;

use crate::asset::{Cooked, MAX_PARAMETER_BYTES, MAX_TEXTURE_SLOTS};
use crate::shaders::{self, ShaderLibrary};
use crate::{CookedMaterial, MaterialSchema, RenderError};

const GROUP: u32 = 2;
const PARAMETERS: &str = "parameters";

/// A name, and what it is declared as.
type Field = (String, String);

impl MaterialSchema {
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
