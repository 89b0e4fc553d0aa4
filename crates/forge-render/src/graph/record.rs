//! The last stage of a frame: a graph becomes one command buffer.

use std::collections::HashMap;

use wgpu::TextureUsages;

use super::programs::{ProgramKey, Programs};
use super::{ColorTexture, Graph, GraphListing, Pass, Resource, ResourceId, Work, Write};
use crate::RenderError;
use crate::gpu::Gpu;
use crate::prepare::{FLOAT_TEXELS, Prepared, texel_binding};
use crate::shaders::ShaderLibrary;

/// Owns the transient resources and pipelines that successive graphs share.
#[derive(Default)]
pub(crate) struct Recorder {
    pool: HashMap<Resource, wgpu::TextureView>,
    programs: Programs,
}

impl Recorder {
    pub fn record(
        &mut self,
        gpu: &Gpu,
        shaders: &ShaderLibrary,
        prepared: &Prepared,
        graph: &Graph,
    ) -> Result<(wgpu::CommandBuffer, GraphListing), RenderError> {
        let order = graph.schedule()?;
        let used: Vec<Resource> =
            order.iter().flat_map(|pass| pass.resources()).map(|id| graph.resources[id]).collect();
        self.pool.retain(|resource, _| used.contains(resource));
        for resource in used {
            self.pool.entry(resource).or_insert_with(|| allocate(gpu, &resource));
        }

        let mut encoder = gpu.device.create_command_encoder(&wgpu::CommandEncoderDescriptor { label: Some("frame") });
        let mut frame = Frame { gpu, shaders, prepared, graph, pool: &self.pool, programs: &mut self.programs };
        for pass in &order {
            frame.render(pass, &mut encoder)?;
        }
        Ok((encoder.finish(), GraphListing::new(graph, &order)))
    }

    /// The texture behind a resource of the graph last recorded, unless its pass was culled.
    pub fn texture(&self, graph: &Graph, texture: ColorTexture) -> Option<wgpu::Texture> {
        self.pool.get(&graph.resources[texture.0]).map(|view| view.texture().clone())
    }

    pub fn forget_programs(&mut self) {
        self.programs = Programs::default();
    }
}

fn allocate(gpu: &Gpu, resource: &Resource) -> wgpu::TextureView {
    let mut usage = TextureUsages::RENDER_ATTACHMENT;
    if !resource.format.has_depth_aspect() {
        usage |= TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_SRC;
    }
    gpu.texture(resource.name, resource.size, resource.format, usage).create_view(&Default::default())
}

struct Frame<'a> {
    gpu: &'a Gpu,
    shaders: &'a ShaderLibrary,
    prepared: &'a Prepared,
    graph: &'a Graph,
    pool: &'a HashMap<Resource, wgpu::TextureView>,
    programs: &'a mut Programs,
}

impl<'a> Frame<'a> {
    fn view(&self, resource: ResourceId) -> &'a wgpu::TextureView {
        &self.pool[&self.graph.resources[resource]]
    }

    fn render(&mut self, pass: &Pass, encoder: &mut wgpu::CommandEncoder) -> Result<(), RenderError> {
        let mut key = ProgramKey {
            work: pass.work,
            inputs: pass.reads.iter().map(|_| texel_binding(FLOAT_TEXELS)).collect(),
            targets: pass.writes.iter().map(|write| self.graph.resources[write.resource].format).collect(),
            is_mirrored: false,
        };
        let program = self.programs.get(self.gpu, self.shaders, self.prepared, &key)?;
        let inputs = pass.reads.iter().map(|&read| wgpu::BindingResource::TextureView(self.view(read)));
        let inputs = self.gpu.bind(pass.name, &program.inputs, inputs);

        let mut commands = self.begin(pass, encoder);
        commands.set_pipeline(&program.pipeline);
        commands.set_bind_group(0, &self.prepared.bindings, &[]);
        commands.set_bind_group(1, &inputs, &[]);
        match pass.work {
            Work::FullScreen(_) => commands.draw(0..3, 0..1),
            Work::Meshes(_) => {
                for batch in &self.prepared.geometry.batches {
                    if batch.is_mirrored != key.is_mirrored {
                        key.is_mirrored = batch.is_mirrored;
                        commands
                            .set_pipeline(&self.programs.get(self.gpu, self.shaders, self.prepared, &key)?.pipeline);
                    }
                    self.prepared.geometry.draw(&mut commands, batch);
                }
            }
        }
        Ok(())
    }

    fn begin<'e>(&self, pass: &Pass, encoder: &'e mut wgpu::CommandEncoder) -> wgpu::RenderPass<'e> {
        fn operations<V>(clear: Option<V>) -> wgpu::Operations<V> {
            wgpu::Operations {
                load: clear.map_or(wgpu::LoadOp::Load, wgpu::LoadOp::Clear),
                store: wgpu::StoreOp::Store,
            }
        }
        let is_depth = |write: &&Write| self.graph.resources[write.resource].format.has_depth_aspect();
        let color = |write: &Write| {
            let view = self.view(write.resource);
            Some(wgpu::RenderPassColorAttachment {
                view,
                depth_slice: None,
                resolve_target: None,
                ops: operations(write.clear),
            })
        };
        let colors: Vec<_> = pass.writes.iter().filter(|write| !is_depth(write)).map(color).collect();
        encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some(pass.name),
            color_attachments: &colors,
            depth_stencil_attachment: pass.writes.iter().find(is_depth).map(|write| {
                wgpu::RenderPassDepthStencilAttachment {
                    view: self.view(write.resource),
                    depth_ops: Some(operations(write.clear.map(|clear| clear.r as f32))),
                    stencil_ops: None,
                }
            }),
            ..Default::default()
        })
    }
}
