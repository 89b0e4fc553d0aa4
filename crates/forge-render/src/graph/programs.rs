//! Pipelines, built from a pass's declaration and kept for later frames.

use std::collections::HashMap;

use super::Work;
use crate::RenderError;
use crate::gpu::Gpu;
use crate::prepare::{Geometry, Prepared};
use crate::shaders::ShaderLibrary;

/// All that decides a pipeline.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct ProgramKey {
    pub work: Work,
    pub inputs: Vec<wgpu::BindingType>,
    pub targets: Vec<wgpu::TextureFormat>,
    pub is_mirrored: bool,
}

#[derive(Clone)]
pub(super) struct Program {
    pub pipeline: wgpu::RenderPipeline,
    /// The layout of bind group 1.
    pub inputs: wgpu::BindGroupLayout,
}

#[derive(Default)]
pub(super) struct Programs(HashMap<ProgramKey, Program>);

impl Programs {
    pub fn get(
        &mut self,
        gpu: &Gpu,
        shaders: &ShaderLibrary,
        prepared: &Prepared,
        key: &ProgramKey,
    ) -> Result<Program, RenderError> {
        if let Some(program) = self.0.get(key) {
            return Ok(program.clone());
        }
        // Checked apart from the frame, so that the first error names the shader and nothing broken is kept.
        let program = gpu.checked(|| build(gpu, shaders, prepared, key))?;
        self.0.insert(key.clone(), program.clone());
        Ok(program)
    }
}

fn build(gpu: &Gpu, shaders: &ShaderLibrary, prepared: &Prepared, key: &ProgramKey) -> Result<Program, RenderError> {
    let (name, buffers, cull_mode) = match key.work {
        Work::Meshes(name) => (name, &Geometry::LAYOUT[..], Some(wgpu::Face::Back)),
        Work::FullScreen(name) => (name, &[][..], None),
    };
    let source = wgpu::ShaderSource::Wgsl(shaders.compose(name)?.into());
    let module = gpu.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: Some(name), source });
    let inputs = gpu.layout(wgpu::ShaderStages::FRAGMENT, &key.inputs);
    let layout = gpu.device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
        label: Some(name),
        bind_group_layouts: &[Some(&prepared.layout), Some(&inputs)],
        immediate_size: 0,
    });

    let (depth, colors): (Vec<_>, Vec<_>) =
        key.targets.iter().copied().partition(wgpu::TextureFormat::has_depth_aspect);
    let targets: Vec<_> = colors.into_iter().map(|format| Some(format.into())).collect();
    let pipeline = gpu.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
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
    });
    Ok(Program { pipeline, inputs })
}
