//! Pipelines, built from a call's declaration and kept for later frames.

use std::collections::HashMap;
use std::hash::Hash;

use super::call::Raster;
use crate::RenderError;
use crate::gpu::Gpu;
use crate::prepare::{LightingVariant, MeshVariant, Prepared, Stream, Variant};
use crate::shaders::ShaderLibrary;

/// What decides a pipeline's shader and layout.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct ShaderKey {
    pub module: &'static str,
    pub inputs: Vec<wgpu::BindGroupLayoutEntry>,
    pub material: Option<Variant>,
    pub mesh: Option<MeshVariant>,
    pub lighting: LightingVariant,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct RenderKey {
    pub shader: ShaderKey,
    pub streams: Vec<Stream>,
    pub targets: Vec<wgpu::TextureFormat>,
    pub samples: u32,
    pub raster: Raster,
}

/// What pipelines are built from.
#[derive(Clone, Copy)]
pub(super) struct PipelineBuilder<'a> {
    pub gpu: &'a Gpu,
    pub shaders: &'a ShaderLibrary,
    pub prepared: &'a Prepared,
}

/// A pipeline, and the modules that went into it.
type Built<P> = (P, Vec<String>);

struct Cached<P> {
    built: Built<P>,
    /// The count of lookups at its last.
    last_use: u64,
}

#[derive(Default)]
pub(super) struct Programs {
    render: HashMap<RenderKey, Cached<wgpu::RenderPipeline>>,
    compute: HashMap<(ShaderKey, &'static str), Cached<wgpu::ComputePipeline>>,
    lookups: u64,
}

impl Programs {
    pub fn render(&mut self, builder: PipelineBuilder, key: &RenderKey) -> Result<wgpu::RenderPipeline, RenderError> {
        cached((&mut self.render, &mut self.lookups), builder.gpu, key, || builder.render(key))
    }

    pub fn compute(
        &mut self,
        builder: PipelineBuilder,
        key: ShaderKey,
        entry_point: &'static str,
    ) -> Result<wgpu::ComputePipeline, RenderError> {
        let key = (key, entry_point);
        cached((&mut self.compute, &mut self.lookups), builder.gpu, &key, || builder.compute(&key.0, entry_point))
    }

    pub fn forget(&mut self, is_stale: impl Fn(&str) -> bool) {
        self.render.retain(|_, Cached { built: (_, modules), .. }| !modules.iter().any(|name| is_stale(name)));
        self.compute.retain(|_, Cached { built: (_, modules), .. }| !modules.iter().any(|name| is_stale(name)));
    }

    /// Keeps so many of those that were used last.
    pub fn trim(&mut self, kept: usize) {
        let (render, compute) = (self.render.values(), self.compute.values());
        let mut uses = Vec::from_iter(render.map(|own| own.last_use).chain(compute.map(|own| own.last_use)));
        uses.sort_unstable();
        let Some(&newest_dropped) = uses.iter().nth_back(kept) else { return };
        self.render.retain(|_, own| own.last_use > newest_dropped);
        self.compute.retain(|_, own| own.last_use > newest_dropped);
    }
}

fn cached<K: Clone + Eq + Hash, P: Clone>(
    (cache, lookups): (&mut HashMap<K, Cached<P>>, &mut u64),
    gpu: &Gpu,
    key: &K,
    build: impl FnOnce() -> Result<Built<P>, RenderError>,
) -> Result<P, RenderError> {
    *lookups += 1;
    if let Some(known) = cache.get_mut(key) {
        known.last_use = *lookups;
        return Ok(known.built.0.clone());
    }
    // Checked apart from the frame, so that the first error names the shader and nothing broken is kept.
    let built = gpu.checked_apart(build)?;
    let pipeline = built.0.clone();
    cache.insert(key.clone(), Cached { built, last_use: *lookups });
    Ok(pipeline)
}

impl PipelineBuilder<'_> {
    fn parts(self, key: &ShaderKey) -> Result<Built<(wgpu::ShaderModule, wgpu::PipelineLayout)>, RenderError> {
        self.check_texture_budget(key)?;
        let mut substitutes = Vec::from_iter(key.material.iter().flat_map(Variant::substitutes));
        substitutes.extend(key.mesh.iter().flat_map(MeshVariant::substitutes));
        substitutes.extend((!self.gpu.has_compute()).then(|| ("cluster_list", "#import cluster_list_texels".into())));
        substitutes.extend(key.lighting.substitutes());
        let composed = self
            .shaders
            .compose(key.module, &Vec::from_iter(substitutes.iter().map(|(name, source)| (*name, &**source))))?;

        let (device, label, inputs) = (&self.gpu.device, Some(key.module), self.gpu.layout(&key.inputs));
        let material = key.material.as_ref().map(|variant| &variant.layout);
        let mesh = key.mesh.as_ref().map(|variant| &variant.layout);
        // A caster may have a pose and no material.
        let mut groups = vec![Some(&self.prepared.layout), Some(&inputs), material, mesh];
        while groups.pop_if(|group| group.is_none()).is_some() {}
        let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            label,
            bind_group_layouts: &groups,
            immediate_size: 0,
        });
        Ok(((self.gpu.shader_module(key.module, &composed.source), layout), composed.modules))
    }

    /// The limit is for each stage, but OpenGL numbers the textures of all stages together.
    fn check_texture_budget(self, key: &ShaderKey) -> Result<(), RenderError> {
        let Some(textures) = key.material.as_ref().map(|variant| variant.texture_count) else { return Ok(()) };
        let of_pass = key.inputs.iter().filter(|entry| matches!(entry.ty, wgpu::BindingType::Texture { .. })).count();
        let of_mesh = key.mesh.as_ref().map_or(0, |_| MeshVariant::TEXTURE_COUNT);
        let others = Prepared::TEXTURE_COUNT + of_pass as u32 + of_mesh;
        let limit = self.gpu.device.limits().max_sampled_textures_per_shader_stage.saturating_sub(others);
        if textures > limit { Err(RenderError::MaterialTextureBudgetExceeded { textures, limit }) } else { Ok(()) }
    }

    fn compute(self, key: &ShaderKey, entry_point: &str) -> Result<Built<wgpu::ComputePipeline>, RenderError> {
        let ((module, layout), modules) = self.parts(key)?;
        let descriptor = wgpu::ComputePipelineDescriptor {
            label: Some(key.module),
            layout: Some(&layout),
            module: &module,
            entry_point: Some(entry_point),
            compilation_options: Default::default(),
            cache: None,
        };
        Ok((self.gpu.device.create_compute_pipeline(&descriptor), modules))
    }

    fn render(
        self,
        RenderKey { shader, streams, targets, samples, raster }: &RenderKey,
    ) -> Result<Built<wgpu::RenderPipeline>, RenderError> {
        let (depth, colors): (Vec<_>, Vec<_>) =
            targets.iter().copied().partition(wgpu::TextureFormat::has_depth_aspect);
        if raster.is_blended && !colors.iter().all(|&format| self.gpu.blends(format)) {
            return Err(RenderError::BlendingUnsupported);
        }
        let blend = raster.is_blended.then_some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING);
        let write_mask = if raster.is_marking { wgpu::ColorWrites::ALPHA } else { wgpu::ColorWrites::ALL };
        let targets =
            Vec::from_iter(colors.into_iter().map(|format| Some(wgpu::ColorTargetState { format, blend, write_mask })));
        let buffers = Vec::from_iter(streams.iter().map(|stream| {
            let step_mode =
                if stream.is_per_instance { wgpu::VertexStepMode::Instance } else { wgpu::VertexStepMode::Vertex };
            Some(wgpu::VertexBufferLayout { array_stride: stream.stride(), step_mode, attributes: &stream.attributes })
        }));
        let ((module, layout), mut modules) = self.parts(shader)?;
        let mut fragment = module.clone();
        if raster.is_marking {
            let composed = self.shaders.compose("reactive_pass", &[])?;
            fragment = self.gpu.shader_module("reactive_pass", &composed.source);
            modules.extend(composed.modules);
        }
        let descriptor = wgpu::RenderPipelineDescriptor {
            label: Some(shader.module),
            layout: Some(&layout),
            vertex: wgpu::VertexState {
                module: &module,
                entry_point: None,
                compilation_options: Default::default(),
                buffers: &buffers,
            },
            fragment: Some(wgpu::FragmentState {
                module: &fragment,
                entry_point: None,
                compilation_options: Default::default(),
                targets: &targets,
            }),
            primitive: wgpu::PrimitiveState {
                front_face: if raster.is_mirrored { wgpu::FrontFace::Cw } else { wgpu::FrontFace::Ccw },
                cull_mode: raster.culled_face,
                ..Default::default()
            },
            depth_stencil: depth.first().map(|&format| wgpu::DepthStencilState {
                format,
                depth_write_enabled: Some(raster.writes_depth),
                depth_compare: Some(wgpu::CompareFunction::GreaterEqual),
                stencil: Default::default(),
                bias: Default::default(),
            }),
            multisample: wgpu::MultisampleState { count: *samples, ..Default::default() },
            multiview_mask: None,
            cache: None,
        };
        Ok((self.gpu.device.create_render_pipeline(&descriptor), modules))
    }
}
