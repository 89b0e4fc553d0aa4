//! The last stage of a frame: a graph becomes one command buffer.

use super::pool::{Held, Pool};
use super::programs::{ComputeKey, Programs, RenderKey, Workshop};
use super::{ColorTexture, Graph, GraphListing, Pass, Resource, ResourceId, WordList, Work};
use crate::RenderError;
use crate::gpu::Gpu;
use crate::prepare::Prepared;
use crate::shaders::ShaderLibrary;
use crate::timing::Stopwatch;

/// Owns the transient resources and pipelines that successive graphs share.
#[derive(Default)]
pub(crate) struct Recorder {
    pool: Pool,
    programs: Programs,
}

impl Recorder {
    /// `stopwatch` is started and stopped round the graph's timed pass.
    pub fn record(
        &mut self,
        gpu: &Gpu,
        shaders: &ShaderLibrary,
        prepared: &Prepared,
        graph: &Graph,
        stopwatch: Option<&Stopwatch>,
    ) -> Result<(wgpu::CommandBuffer, GraphListing), RenderError> {
        let order = graph.schedule()?;
        let used: Vec<Resource> = order.iter().flat_map(|pass| pass.resources()).map(|id| graph.resource(id)).collect();
        self.pool.keep(gpu, &used);
        for (id, words) in &graph.uploads {
            self.pool.get(graph.resource(*id)).inspect(|held| held.upload(gpu, words));
        }

        let mut encoder = gpu.device.create_command_encoder(&wgpu::CommandEncoderDescriptor { label: Some("frame") });
        let shop = Workshop { gpu, shaders, prepared };
        let mut frame = Frame { shop, graph, pool: &self.pool, programs: &mut self.programs };
        for pass in &order {
            match pass.work {
                Work::Compute(module) => {
                    frame.compute(pass, module, stopwatch.filter(|_| pass.is_timed), &mut encoder)?
                }
                _ => frame.render(pass, &mut encoder)?,
            }
        }
        stopwatch.inspect(|stopwatch| stopwatch.resolve(&mut encoder));
        Ok((encoder.finish(), GraphListing::new(graph, &order)))
    }

    /// The texture behind a resource of the graph last recorded, unless its pass was culled.
    pub fn texture(&self, graph: &Graph, texture: ColorTexture) -> Option<wgpu::Texture> {
        Some(self.pool.get(graph.resource(texture.0))?.view()?.texture().clone())
    }

    /// The like for a list that is held in a buffer.
    pub fn buffer(&self, graph: &Graph, list: WordList) -> Option<wgpu::Buffer> {
        self.pool.get(graph.resource(list.0))?.buffer().cloned()
    }

    pub fn forget_programs(&mut self) {
        self.programs = Programs::default();
    }
}

struct Frame<'a> {
    shop: Workshop<'a>,
    graph: &'a Graph,
    pool: &'a Pool,
    programs: &'a mut Programs,
}

impl<'a> Frame<'a> {
    fn held(&self, id: ResourceId) -> &'a Held {
        self.pool.get(self.graph.resource(id)).expect("the pool holds all that a scheduled pass uses")
    }

    fn compute(
        &mut self,
        pass: &Pass,
        module: &'static str,
        stopwatch: Option<&Stopwatch>,
        encoder: &mut wgpu::CommandEncoder,
    ) -> Result<(), RenderError> {
        let (inputs, resources): (Vec<_>, Vec<_>) =
            pass.bound().map(|id| self.held(id).binding(pass.reads.contains(&id))).unzip();
        let timestamp_writes = stopwatch.map(Stopwatch::writes);
        let mut commands =
            encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label: Some(pass.name), timestamp_writes });
        let gpu = self.shop.gpu;
        commands.set_bind_group(0, &self.shop.prepared.bindings, &[]);
        commands.set_bind_group(
            1,
            &gpu.bind(pass.name, &gpu.layout(wgpu::ShaderStages::COMPUTE, &inputs), resources),
            &[],
        );
        for &(entry_point, workgroups) in &pass.dispatches {
            let key = ComputeKey { module, entry_point, inputs: inputs.clone() };
            commands.set_pipeline(&self.programs.compute(self.shop, &key)?);
            commands.dispatch_workgroups(workgroups, 1, 1);
        }
        Ok(())
    }

    fn render(&mut self, pass: &Pass, encoder: &mut wgpu::CommandEncoder) -> Result<(), RenderError> {
        let (inputs, resources): (Vec<_>, Vec<_>) = pass.bound().map(|id| self.held(id).binding(true)).unzip();
        let attachments: Vec<Attachment> =
            pass.writes.iter().filter_map(|write| Some((self.held(write.resource).view()?, write.clear))).collect();
        let targets = attachments.iter().map(|(view, _)| view.texture().format()).collect();
        let mut key = RenderKey { work: pass.work, inputs, targets, is_mirrored: false };
        let pipeline = self.programs.render(self.shop, &key)?;
        let Workshop { gpu, prepared, .. } = self.shop;

        let mut commands = begin(pass.name, &attachments, encoder);
        commands.set_pipeline(&pipeline);
        commands.set_bind_group(0, &prepared.bindings, &[]);
        commands.set_bind_group(1, &gpu.bind(pass.name, &pipeline.get_bind_group_layout(1), resources), &[]);
        if let Work::FullScreen(_) = pass.work {
            commands.draw(0..3, 0..1);
            return Ok(());
        }
        for batch in &prepared.geometry.batches {
            if batch.is_mirrored != key.is_mirrored {
                key.is_mirrored = batch.is_mirrored;
                commands.set_pipeline(&self.programs.render(self.shop, &key)?);
            }
            prepared.geometry.draw(&mut commands, batch);
        }
        Ok(())
    }
}

/// A target, and what it is cleared to.
type Attachment<'a> = (&'a wgpu::TextureView, Option<wgpu::Color>);

fn begin<'e>(name: &str, attachments: &[Attachment], encoder: &'e mut wgpu::CommandEncoder) -> wgpu::RenderPass<'e> {
    fn operations<V>(clear: Option<V>) -> wgpu::Operations<V> {
        wgpu::Operations { load: clear.map_or(wgpu::LoadOp::Load, wgpu::LoadOp::Clear), store: wgpu::StoreOp::Store }
    }
    let (depth, colors): (Vec<Attachment>, Vec<Attachment>) =
        attachments.iter().partition(|(view, _)| view.texture().format().has_depth_aspect());
    let color = |(view, clear)| {
        Some(wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops: operations(clear) })
    };
    encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        label: Some(name),
        color_attachments: &colors.into_iter().map(color).collect::<Vec<_>>(),
        depth_stencil_attachment: depth.first().map(|&(view, clear)| wgpu::RenderPassDepthStencilAttachment {
            view,
            depth_ops: Some(operations(clear.map(|clear| clear.r as f32))),
            stencil_ops: None,
        }),
        ..Default::default()
    })
}
