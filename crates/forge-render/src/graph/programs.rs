//! Pipelines, built from a pass's declaration and kept for later frames.

use std::collections::HashMap;
use std::hash::Hash;

use super::Work;
use crate::RenderError;
use crate::gpu::Gpu;
use crate::prepare::{Geometry, Prepared};
use crate::shaders::ShaderLibrary;

/// All that decides a render pipeline.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct RenderKey {
    pub work: Work,
    pub inputs: Vec<wgpu::BindingType>,
    pub targets: Vec<wgpu::TextureFormat>,
    pub is_mirrored: bool,
}

/// All that decides a compute pipeline.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct ComputeKey {
    pub module: &'static str,
    pub entry_point: &'static str,
    pub inputs: Vec<wgpu::BindingType>,
}

/// What pipelines are built from.
#[derive(Clone, Copy)]
pub(super) struct Workshop<'a> {
    pub gpu: &'a Gpu,
    pub shaders: &'a ShaderLibrary,
    pub prepared: &'a Prepared,
}

#[derive(Default)]
pub(super) struct Programs {
    render: HashMap<RenderKey, wgpu::RenderPipeline>,
    compute: HashMap<ComputeKey, wgpu::ComputePipeline>,
}

impl Programs {
    pub fn render(&mut self, shop: Workshop, key: &RenderKey) -> Result<wgpu::RenderPipeline, RenderError> {
        cached(&mut self.render, shop.gpu, key, || shop.render(key))
    }

    pub fn compute(&mut self, shop: Workshop, key: &ComputeKey) -> Result<wgpu::ComputePipeline, RenderError> {
        cached(&mut self.compute, shop.gpu, key, || shop.compute(key))
    }
}

fn cached<K: Clone + Eq + Hash, P: Clone>(
    cache: &mut HashMap<K, P>,
    gpu: &Gpu,
    key: &K,
    build: impl FnOnce() -> Result<P, RenderError>,
) -> Result<P, RenderError> {
    if !cache.contains_key(key) {
        // Checked apart from the frame, so that the first error names the shader and nothing broken is kept.
        cache.insert(key.clone(), gpu.checked(build)?);
    }
    Ok(cache[key].clone())
}

impl Workshop<'_> {
    fn parts(
        self,
        name: &str,
        stage: wgpu::ShaderStages,
        inputs: &[wgpu::BindingType],
    ) -> Result<(wgpu::ShaderModule, wgpu::PipelineLayout), RenderError> {
        let device = &self.gpu.device;
        let source = wgpu::ShaderSource::Wgsl(self.shaders.compose(name, self.gpu.has_compute())?.into());
        let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            label: Some(name),
            bind_group_layouts: &[Some(&self.prepared.layout), Some(&self.gpu.layout(stage, inputs))],
            immediate_size: 0,
        });
        Ok((device.create_shader_module(wgpu::ShaderModuleDescriptor { label: Some(name), source }), layout))
    }

    fn compute(self, key: &ComputeKey) -> Result<wgpu::ComputePipeline, RenderError> {
        let (module, layout) = self.parts(key.module, wgpu::ShaderStages::COMPUTE, &key.inputs)?;
        Ok(self.gpu.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: Some(key.module),
            layout: Some(&layout),
            module: &module,
            entry_point: Some(key.entry_point),
            compilation_options: Default::default(),
            cache: None,
        }))
    }

    fn render(self, key: &RenderKey) -> Result<wgpu::RenderPipeline, RenderError> {
        let (name, buffers, cull_mode) = match key.work {
            Work::Meshes(name) => (name, &Geometry::LAYOUT[..], Some(wgpu::Face::Back)),
            Work::FullScreen(name) | Work::Compute(name) => (name, &[][..], None),
        };
        let (module, layout) = self.parts(name, wgpu::ShaderStages::FRAGMENT, &key.inputs)?;
        let (depth, colors): (Vec<_>, Vec<_>) =
            key.targets.iter().copied().partition(wgpu::TextureFormat::has_depth_aspect);
        let targets: Vec<_> = colors.into_iter().map(|format| Some(format.into())).collect();
        Ok(self.gpu.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some(name),
            layout: Some(&layout),
            vertex: wgpu::VertexState {
                module: &module,
                entry_point: None,
                compilation_options: Default::default(),
                buffers,
            },
            fragment: Some(wgpu::FragmentState {
                module: &module,
                entry_point: None,
                compilation_options: Default::default(),
                targets: &targets,
            }),
            primitive: wgpu::PrimitiveState {
                front_face: if key.is_mirrored { wgpu::FrontFace::Cw } else { wgpu::FrontFace::Ccw },
                cull_mode,
                ..Default::default()
            },
            depth_stencil: depth.first().map(|&format| wgpu::DepthStencilState {
                format,
                depth_write_enabled: Some(true),
                depth_compare: Some(wgpu::CompareFunction::GreaterEqual),
                stencil: Default::default(),
                bias: Default::default(),
            }),
            multisample: Default::default(),
            multiview_mask: None,
            cache: None,
        }))
    }
}
