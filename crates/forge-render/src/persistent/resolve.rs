//! Flattens a material's ancestry, and holds its values to its schema.

use super::layers;
use crate::asset::{Base, MAX_ANISOTROPY, MAX_PARAMETER_BYTES, STANDARD};
use crate::{AlphaMode, CookedMaterial, Layers, Material, Parameter, RenderError, TextureSlot, World};

/// A longer ancestry is taken for a cycle.
const MAX_GENERATIONS: usize = 64;
const VALID_SLOT: &str = "a texture, on UV set 0 or 1, with a finite transform";

/// What a frame's lights ask of a surface, beyond the inputs that every light reads.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct ShadingNeeds {
    pub has_shadows: bool,
    pub has_indirect_light: bool,
}

/// A material as a shader reads it.
#[derive(Debug)]
pub(crate) struct Resolved {
    pub kind: CookedMaterial,
    pub words: [u32; MAX_PARAMETER_BYTES as usize / 4],
    /// One for each of the schema's textures.
    pub textures: Vec<Option<TextureSlot>>,
    pub alpha: AlphaMode,
    pub is_double_sided: bool,
    /// None unless one of them changes the material.
    pub layers: Option<Layers>,
    /// Whether its shader may set `emissive`, `tangent_normal` and `occlusion`.
    pub may_emit: bool,
    pub may_map_normals: bool,
    pub may_occlude: bool,
    /// The places of its ancestors in the world's store.
    pub parents: Vec<usize>,
}

impl Resolved {
    pub fn new(material: &Material, world: &World) -> Result<Self, RenderError> {
        // The child comes first, and so wins.
        let (mut ancestry, mut parents) = (vec![material], Vec::new());
        let kind = loop {
            match &ancestry[ancestry.len() - 1].base {
                Base::Cooked(kind) => break kind,
                Base::Parent(parent) => {
                    parents.push(parent.index);
                    let found = world.materials.get(parent).filter(|_| ancestry.len() < MAX_GENERATIONS);
                    ancestry.push(found.ok_or_else(|| RenderError::MaterialParentInvalid { parent: parent.clone() })?);
                }
            }
        };
        let schema = &kind.0.schema;
        let set = || ancestry.iter().flat_map(|material| &material.values);
        let find = |name: &str| set().find(|value| value.0 == name).map(|value| &value.1);
        let is_declared = |name: &String| {
            schema.values.iter().any(|value| value.name == *name) || schema.textures.iter().any(|slot| slot.0 == *name)
        };
        if let Some((name, value)) = set().find(|value| !is_declared(&value.0)) {
            return Err(invalid(name, value, "a parameter of the schema".into()));
        }

        let mut words = [0; _];
        for declared in &schema.values {
            let (value, wanted) = (find(&declared.name).unwrap_or(&declared.default), declared.default.shape().0);
            if value.shape().0 != wanted || !value.floats().iter().all(|float| declared.range.contains(float)) {
                return Err(invalid(&declared.name, value, format!("a {wanted} within {:?}", declared.range)));
            }
            let own = if let Parameter::U32(word) = value {
                std::slice::from_ref(word)
            } else {
                bytemuck::cast_slice(value.floats())
            };
            words[declared.offset as usize / 4..][..own.len()].copy_from_slice(own);
        }
        let texture = |(name, is_optional): &(String, bool)| match find(name) {
            None if *is_optional => Ok(None),
            Some(Parameter::Texture(slot)) => check_slot(name, slot).map(|()| Some(slot.clone())),
            other => Err(invalid(name, &other, VALID_SLOT.into())),
        };
        let alpha = ancestry.iter().find_map(|material| material.alpha).unwrap_or_default();
        if matches!(alpha, AlphaMode::Mask(cutoff) if !cutoff.is_finite()) {
            return Err(invalid("alpha", &alpha, "a finite cut-off".into()));
        }
        // Inputs are set by name, so a shader that never names one leaves it at its default.
        let (may_emit, may_map_normals, may_occlude) = match &kind.0.source {
            Some(source) => {
                (source.contains("emissive"), source.contains("tangent_normal"), source.contains("occlusion"))
            }
            None => (
                find("emissive").is_some_and(|color| color.floats().iter().any(|&channel| channel > 0.0)),
                find("normal_texture").is_some(),
                find("occlusion_texture").is_some(),
            ),
        };
        let given_layers = ancestry.iter().find_map(|material| material.layers.as_deref());
        let resolved = Self {
            kind: kind.clone(),
            words,
            textures: schema.textures.iter().map(texture).collect::<Result<_, _>>()?,
            alpha,
            is_double_sided: ancestry.iter().find_map(|material| material.is_double_sided).unwrap_or_default(),
            layers: given_layers.map_or(Ok(None), layers::resolved)?,
            may_emit,
            may_map_normals,
            may_occlude,
            parents,
        };
        if resolved.layers.is_some() && resolved.shading() != Some(STANDARD) {
            return Err(invalid("layers", &format_args!("set"), "left out of any but the standard material".into()));
        }
        Ok(resolved)
    }

    /// Whether its users are sorted, and which UV sets their meshes need.
    pub fn demands(&self) -> (bool, [bool; 2]) {
        let of_layers = || self.layers.iter().flat_map(Layers::slots).filter_map(|(_, slot)| slot);
        let is_read = |set| self.textures.iter().flatten().chain(of_layers()).any(|slot| slot.uv_set == set);
        (self.alpha.is_transparent(), [0, 1].map(is_read))
    }

    /// The slot of that name, if it is filled.
    pub fn texture(&self, name: &str) -> Option<&TextureSlot> {
        self.textures[self.kind.0.schema.textures.iter().position(|slot| slot.0 == name)?].as_ref()
    }

    /// Only the built-in kind says ahead of its shader.
    pub fn shading(&self) -> Option<u32> {
        let built_in = Some(&self.kind.0).filter(|kind| kind.source.is_none())?;
        let parameter = built_in.schema.values.iter().find(|value| value.name == "shading")?;
        Some(self.words[parameter.offset as usize / 4])
    }

    pub fn may_be_specular(&self) -> bool {
        self.shading().is_none_or(|shading| shading >= STANDARD)
    }

    /// A bit for each texture slot that is filled, and passes `test`.
    pub fn slot_bits(&self, test: impl Fn(&TextureSlot) -> bool) -> u32 {
        self.textures.iter().zip(0..).map(|(slot, at)| u32::from(slot.as_ref().is_some_and(&test)) << at).sum()
    }
}

pub(super) fn check_slot(name: &str, slot: &TextureSlot) -> Result<(), RenderError> {
    if !(1..=MAX_ANISOTROPY).contains(&slot.anisotropy) {
        return Err(invalid(&format!("{name}.anisotropy"), &slot.anisotropy, format!("from 1 to {MAX_ANISOTROPY}")));
    }
    if slot.uv_set >= 2 || !slot.uv_mapping().is_finite() {
        return Err(invalid(name, slot, VALID_SLOT.into()));
    }
    Ok(())
}

pub(super) fn invalid(field: &str, actual: &dyn std::fmt::Debug, allowed: String) -> RenderError {
    RenderError::MaterialParameterInvalid { field: field.into(), actual: format!("{actual:?}"), allowed }
}
