//! Each material's bind group, and what of it decides a pipeline.

use std::cell::RefCell;
use std::collections::HashMap;
use std::sync::Arc;

use bytemuck::{Pod, Zeroable};

use super::Uploads;
use super::layers::{LayersUniform, LayersVariant};
use super::resident::{Copies, Resident};
use crate::asset::MAX_TEXTURE_SLOTS;
use crate::gpu::{Gpu, Held};
use crate::persistent::Resolved;
use crate::{AlphaMode, ColorSpace, Texture, TextureSlot, shaders};

/// `MaterialState` of `material.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct StateUniform {
    pub cutoff: f32,
    padding: [u32; 3],
    pub slots: [SlotUniform; MAX_TEXTURE_SLOTS],
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct SlotUniform {
    pub u: [f32; 3],
    pub uv_set: u32,
    pub v: [f32; 3],
    padding: u32,
}

/// Materials that agree in this share a pipeline.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Variant {
    source: Option<Arc<str>>,
    alpha_mode: u32,
    shading: u32,
    filled_slots: u32,
    minified_slots: u32,
    has_normal_map: bool,
    layers: Option<LayersVariant>,
    /// In its bind group. Each has a sampler.
    pub texture_count: u32,
    pub is_double_sided: bool,
    pub layout: wgpu::BindGroupLayout,
}

#[derive(Clone)]
pub(crate) struct BoundMaterial {
    pub variant: Variant,
    pub bindings: wgpu::BindGroup,
}

pub(super) struct Materials {
    bound: Copies<Resolved, (), BoundMaterial>,
    /// By layout identity, and the number of bindings, to which layers add.
    layouts: RefCell<HashMap<(String, usize), wgpu::BindGroupLayout>>,
    /// Bound to an empty slot, and never read.
    blank: TextureSlot,
}

impl Variant {
    pub fn is_masked(&self) -> bool {
        self.alpha_mode == AlphaMode::Mask(0.0).number()
    }

    /// Modules that take the place of the library's.
    pub fn substitutes(&self) -> impl Iterator<Item = (&'static str, String)> {
        let Self { alpha_mode, shading, filled_slots, minified_slots, has_normal_map, is_double_sided, .. } = self;
        let needs_tangents = *has_normal_map || self.layers.as_ref().is_some_and(LayersVariant::needs_tangents);
        let constants = format!(
            "const ALPHA_MODE = {alpha_mode}u;
            const SHADING = {shading}u;
            const FILLED_SLOTS = {filled_slots}u;
            const MINIFIED_SLOTS = {minified_slots}u;
            const HAS_NORMAL_MAP = {has_normal_map};
            const NEEDS_TANGENTS = {needs_tangents};
            const IS_DOUBLE_SIDED = {is_double_sided};"
        );
        let source = self.source.iter().map(|source| (shaders::MATERIAL, source.to_string()));
        source.chain([("variant", constants)]).chain(self.layers.iter().flat_map(LayersVariant::substitutes))
    }
}

impl Materials {
    pub fn new() -> Self {
        let blank = Texture::new(1, 1, vec![0; 4]).expect("one texel has four bytes");
        Self {
            bound: Copies::default(),
            layouts: RefCell::default(),
            blank: TextureSlot::new(&blank, ColorSpace::Linear),
        }
    }

    pub fn get(
        &self,
        (gpu, resident, uploads): (&Gpu, &Resident, &Uploads),
        material: &Arc<Resolved>,
    ) -> BoundMaterial {
        self.bound.get(material, (), || {
            let uniform = |bytes: &[u8]| {
                uploads.count(bytes.len());
                Held::Buffer(gpu.upload("material", bytes, wgpu::BufferUsages::UNIFORM))
            };
            let mut held = vec![
                uniform(bytemuck::bytes_of(&StateUniform::new(material))),
                uniform(bytemuck::cast_slice(&material.words)),
            ];
            for slot in material.textures.iter().map(|slot| slot.as_ref().unwrap_or(&self.blank)) {
                held.extend(resident.slot(gpu, slot));
            }
            let layers = material.layers.as_ref().map(|layers| {
                let normal_uv_set = material.texture("normal_texture").map(|slot| slot.uv_set);
                let (variant, textures) = LayersVariant::new(gpu, resident, layers, normal_uv_set);
                held.push(uniform(bytemuck::bytes_of(&LayersUniform::new(layers))));
                held.extend(textures.into_iter().flatten());
                variant
            });
            let mut layouts = self.layouts.borrow_mut();
            let layout = layouts
                .entry((material.kind.layout_identity().into(), held.len()))
                .or_insert_with(|| gpu.layout_of(wgpu::ShaderStages::FRAGMENT, &held));
            BoundMaterial {
                bindings: gpu.bind("material", layout, held.iter().zip(0..)),
                variant: Variant {
                    source: material.kind.0.source.clone(),
                    alpha_mode: material.alpha.number(),
                    shading: material.shading().unwrap_or_default(),
                    filled_slots: material.slot_bits(|_| true),
                    minified_slots: material.slot_bits(|slot| slot.sampling().needs_derivatives()),
                    has_normal_map: material.may_map_normals,
                    layers,
                    texture_count: held.iter().filter_map(Held::view).count() as u32,
                    is_double_sided: material.is_double_sided,
                    layout: layout.clone(),
                },
            }
        })
    }

    pub fn sweep(&mut self) {
        self.bound.sweep();
    }
}

impl StateUniform {
    fn new(material: &Resolved) -> Self {
        let cutoff = if let AlphaMode::Mask(cutoff) = material.alpha { cutoff } else { 0.0 };
        let mut state = Self { cutoff, ..Self::zeroed() };
        for (uniform, slot) in state.slots.iter_mut().zip(&material.textures) {
            let Some(slot) = slot else { continue };
            *uniform = SlotUniform::new(slot);
        }
        state
    }
}

impl SlotUniform {
    pub(super) fn new(slot: &TextureSlot) -> Self {
        let [u, v] = [0, 1].map(|axis| slot.uv_mapping().to_cols_array_2d().map(|column| column[axis]));
        Self { u, uv_set: slot.uv_set, v, padding: 0 }
    }
}
