//! The last stage of a frame: a graph becomes one command buffer.

use glam::Vec4;
use wgpu::{BufferUsages, Face};

use super::call::{Raster, Source, Work};
use super::groups::Groups;
use super::pool::{self, Kept, Pool};
use super::programs::{PipelineBuilder, Programs, RenderKey, ShaderKey};
use super::{Buffer, Call, Culled, Graph, GraphListing, Pass, PingPong, Resource, ResourceId, Shape, Tile};
use crate::RenderError;
use crate::gpu::{Gpu, Held};
use crate::prepare::{Batch, Geometry, LightingVariant, MeshSet, Prepared};
use crate::shaders::ShaderLibrary;
use crate::timing::Stopwatch;

/// Owns the transient resources and pipelines that successive graphs share.
#[derive(Default)]
pub(crate) struct Recorder {
    pool: Pool,
    programs: Programs,
    groups: Groups,
}

impl Recorder {
    /// Records the passes of the features that `is_wanted`; the engine's are those of none.
    ///
    /// `stopwatch` is started and stopped round the graph's timed pass.
    pub fn record(
        &mut self,
        (gpu, shaders, prepared, kept): (&Gpu, &ShaderLibrary, &Prepared, &Kept),
        graph: &Graph,
        is_wanted: impl Fn(Option<&str>) -> bool,
        stopwatch: Option<&Stopwatch>,
    ) -> Result<(wgpu::CommandBuffer, GraphListing), RenderError> {
        let mut order = graph.schedule()?;
        let is_baked =
            |pass: &Pass| pass.bakes.is_some_and(|result| kept.textures.contains_key(&graph.resource(result)));
        order.retain(|pass| is_wanted(pass.feature) && !is_baked(pass));
        let used: Vec<Resource> = order.iter().flat_map(|pass| pass.resources()).map(|id| graph.resource(id)).collect();
        let mut encoder = gpu.encoder("frame");
        self.borrow_lasting(gpu, graph, &used, kept, &mut encoder);
        self.pool.keep(gpu, &used, kept);
        for (id, words) in &graph.uploads {
            self.pool.get(graph.resource(*id)).inspect(|held| pool::upload(gpu, held, words));
        }
        self.zero_scratch(graph, &mut encoder);
        let builder = PipelineBuilder { gpu, shaders, prepared };
        let mut frame =
            Frame { builder, graph, pool: &self.pool, programs: &mut self.programs, groups: &mut self.groups };
        for pass in &order {
            match pass.attachments.first().map(|target| graph.resource(target.resource)) {
                None => frame.compute(pass, stopwatch.filter(|_| pass.is_timed), &mut encoder)?,
                Some(cube @ Resource { shape: Shape::Cube { .. }, .. }) => {
                    let as_baker = |cause: RenderError| {
                        if cause.is_loss() {
                            cause
                        } else {
                            RenderError::AtmosphereProducerFailed { cause: cause.into() }
                        }
                    };
                    frame.bake(pass, cube, &mut encoder).map_err(as_baker)?;
                }
                Some(Resource { shape: Shape::DepthLayers { .. }, .. }) => frame.fill_layers(pass, &mut encoder)?,
                Some(_) => frame.render(pass, &mut encoder)?,
            }
        }
        self.groups.end_frame();
        prepared.resident.drop_spares();
        Ok((encoder.finish(), GraphListing::new(graph, &order)))
    }

    fn borrow_lasting(
        &mut self,
        gpu: &Gpu,
        graph: &Graph,
        used: &[Resource],
        kept: &Kept,
        encoder: &mut wgpu::CommandEncoder,
    ) {
        kept.lasting.sweep();
        for (buffer, PingPong { before, after }) in &graph.lasting {
            let [before, after] = [before, after].map(|half| graph.resource(half.0));
            if used.contains(&before) || used.contains(&after) {
                let halves = kept.lasting.halves(gpu, buffer);
                self.pool.lend(before, &halves[0]);
                self.pool.lend(after, &halves[1]);
                if used.contains(&after) {
                    encoder.copy_buffer_to_buffer(&halves[0], 0, &halves[1], 0, None);
                }
            }
        }
    }

    fn zero_scratch(&self, graph: &Graph, encoder: &mut wgpu::CommandEncoder) {
        for &resource in &graph.resources {
            match (resource.shape, self.pool.get(resource)) {
                (Shape::Scratch { .. }, Some(Held::Buffer(buffer))) => encoder.clear_buffer(buffer, 0, None),
                (Shape::Storage { .. }, Some(Held::Texture(view))) => {
                    begin(resource.name, &[(view, Some(Vec4::ZERO))], None, encoder);
                }
                _ => {}
            }
        }
    }

    /// What is behind a resource of the graph last recorded, unless its pass was culled.
    pub fn held(&self, graph: &Graph, id: ResourceId) -> Option<&Held> {
        self.pool.get(graph.resource(id))
    }

    /// Keeps what that graph leaves for the next.
    pub fn accept(&self, graph: &Graph, kept: &mut Kept) {
        let held = |&id: &ResourceId| Some((graph.resource(id), self.held(graph, id)?.clone()));
        kept.textures = graph.kept.iter().filter_map(held).collect();
        for (buffer, halves) in &graph.lasting {
            kept.lasting.accept(buffer, self.held(graph, halves.after.0).is_some());
        }
    }

    pub fn forget_scratch(&mut self) {
        self.pool.forget_scratch();
        self.groups = Groups::default();
    }

    /// Drops the pipelines that were built from such a module.
    pub fn forget_programs(&mut self, is_stale: impl Fn(&str) -> bool) {
        self.programs.forget(is_stale);
    }

    pub fn trim(&mut self, kept_pipelines: usize) {
        self.programs.trim(kept_pipelines);
        if self.pool.forget_shadow_maps() {
            self.groups = Groups::default();
        }
    }
}

pub(super) struct Frame<'a> {
    pub builder: PipelineBuilder<'a>,
    pub graph: &'a Graph,
    pub pool: &'a Pool,
    pub programs: &'a mut Programs,
    groups: &'a mut Groups,
}

impl<'a> Frame<'a> {
    /// The GPU lane's visible rows, and the arguments of its draws.
    pub fn lists(&self, culled: Option<Culled>) -> Option<(&'a wgpu::Buffer, &'a wgpu::Buffer)> {
        let buffer = |Buffer(id)| self.pool.get(self.graph.resource(id))?.buffer();
        culled.and_then(|Culled { rows, draws }| buffer(rows).zip(buffer(draws)))
    }

    /// The buffer that holds an indirect call's counts, and their offset in it.
    fn arguments(&self, call: &Call) -> Option<(&'a wgpu::Buffer, u64)> {
        let (Buffer(id), first_word) = call.arguments?;
        Some((self.pool.get(self.graph.resource(id))?.buffer()?, 4 * u64::from(first_word)))
    }

    /// `usage` is what [`Data`](super::Data) is uploaded for.
    fn held(&self, source: &Source, usage: BufferUsages) -> Held {
        let PipelineBuilder { gpu, prepared: Prepared { resident, tables, .. }, .. } = self.builder;
        match source {
            Source::Resource(id) => {
                self.pool.get(self.graph.resource(*id)).expect("the pool holds all that a scheduled pass uses").clone()
            }
            Source::Data(data) => resident.words(gpu, &data.words, usage),
            Source::Texture(texture, storage) => resident.texture(gpu, texture, *storage),
            Source::Radiance(image) => resident.radiance(gpu, image),
            Source::Comparison => resident.comparison(gpu),
            Source::Table(table) => Held::Buffer(tables.buffer(*table).clone()),
            Source::Sampler(sampling) => resident.sampler(gpu, *sampling),
        }
    }

    /// Bind group 1.
    fn bind(&mut self, call: &Call) -> (ShaderKey, wgpu::BindGroup) {
        let usage = |is_storage| if is_storage { BufferUsages::STORAGE } else { BufferUsages::UNIFORM };
        let held = Vec::from_iter(call.bound.iter().map(|bound| self.held(&bound.source, usage(bound.is_storage))));
        let inputs = Vec::from_iter(call.bound.iter().zip(&held).map(|(bound, held)| wgpu::BindGroupLayoutEntry {
            binding: bound.number,
            visibility: bound.stages,
            ty: held.binding_type(bound.is_written),
            count: None,
        }));
        let group = self.groups.get(self.builder.gpu, call.module, (inputs.clone(), held));
        let lighting = if call.is_lit() { self.builder.prepared.lighting } else { LightingVariant::default() };
        (ShaderKey { module: call.module, inputs, material: None, mesh: None, lighting }, group)
    }

    fn compute(
        &mut self,
        pass: &Pass,
        stopwatch: Option<&Stopwatch>,
        encoder: &mut wgpu::CommandEncoder,
    ) -> Result<(), RenderError> {
        let timestamp_writes = stopwatch.map(Stopwatch::writes);
        let mut commands =
            encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label: Some(pass.name), timestamp_writes });
        commands.set_bind_group(0, self.builder.prepared.bindings(false), &[]);
        for call in &pass.calls {
            let Work::Dispatch(entry_point, [x, y, z]) = call.work else { continue };
            let (key, group) = self.bind(call);
            commands.set_pipeline(&self.programs.compute(self.builder, key, entry_point)?);
            commands.set_bind_group(1, &group, &[]);
            match self.arguments(call) {
                Some((buffer, offset)) => commands.dispatch_workgroups_indirect(buffer, offset),
                None => commands.dispatch_workgroups(x, y, z),
            }
        }
        Ok(())
    }

    fn bake(&mut self, pass: &Pass, cube: Resource, encoder: &mut wgpu::CommandEncoder) -> Result<(), RenderError> {
        let Some(texture) = self.pool.get(cube).and_then(Held::view).map(wgpu::TextureView::texture) else {
            return Ok(());
        };
        pass.calls.chunks(1).zip(0..).try_for_each(|(call, face)| {
            self.fill(pass, call, &[(&pool::layer_view(texture, face), Some(Vec4::ZERO))], encoder)
        })
    }

    fn render(&mut self, pass: &Pass, encoder: &mut wgpu::CommandEncoder) -> Result<(), RenderError> {
        let view = |id| self.pool.get(self.graph.resource(id))?.view();
        let attachments: Vec<Attachment> =
            pass.attachments.iter().filter_map(|write| Some((view(write.resource)?, write.clear))).collect();
        self.fill(pass, &pass.calls, &attachments, encoder)
    }

    pub fn fill(
        &mut self,
        pass: &Pass,
        calls: &[Call],
        attachments: &[Attachment],
        encoder: &mut wgpu::CommandEncoder,
    ) -> Result<(), RenderError> {
        let targets = Vec::from_iter(attachments.iter().map(|(view, _)| view.texture().format()));
        let samples = attachments.first().map_or(1, |(view, _)| view.texture().sample_count());

        let resolved = pass.resolved.and_then(|id| self.pool.get(self.graph.resource(id))?.view());
        let mut commands = begin(pass.name, attachments, resolved, encoder);
        let is_steady = pass.attachments.iter().any(|write| self.graph.steady.contains(&write.resource));
        commands.set_bind_group(0, self.builder.prepared.bindings(is_steady), &[]);
        for call in calls.iter().filter(|call| !call.counts.contains(&Some(0))) {
            let (shader, group) = self.bind(call);
            commands.set_bind_group(1, &group, &[]);
            if let Some(Tile { corner: [left, top], size: [width, height], .. }) = call.tile {
                commands.set_viewport(left as f32, top as f32, width as f32, height as f32, 0.0, 1.0);
                commands.set_scissor_rect(left, top, width, height);
            }
            let streams = call.streams.iter().map(|(_, stream)| stream.clone()).collect();
            let key = RenderKey { shader, streams, targets: targets.clone(), samples, raster: call.raster };
            match call.work {
                Work::Meshes(set) => self.draw_meshes((set, call.culled), key, &mut commands)?,
                Work::Casters(frustum) => self.draw_casters(&frustum, call.culled, key, &mut commands)?,
                _ => self.draw(call, &key, &mut commands)?,
            }
        }
        Ok(())
    }

    fn draw(&mut self, call: &Call, key: &RenderKey, commands: &mut wgpu::RenderPass) -> Result<(), RenderError> {
        commands.set_pipeline(&self.programs.render(self.builder, key)?);
        for ((source, _), slot) in call.streams.iter().zip(0..) {
            commands.set_vertex_buffer(
                slot,
                self.held(source, BufferUsages::VERTEX).buffer().map(|buffer| buffer.slice(..)),
            );
        }
        let [vertices, instances] = call.counts.map(|count| 0..count.unwrap_or(1));
        let indices = call.indices.clone().map(|indices| self.held(&Source::Data(indices), BufferUsages::INDEX));
        let indices = indices.as_ref().and_then(Held::buffer);
        indices.inspect(|indices| commands.set_index_buffer(indices.slice(..), wgpu::IndexFormat::Uint32));
        match (indices, self.arguments(call)) {
            (Some(_), Some((buffer, offset))) => commands.draw_indexed_indirect(buffer, offset),
            (Some(_), None) => commands.draw_indexed(vertices, 0, instances),
            (None, Some((buffer, offset))) => commands.draw_indirect(buffer, offset),
            (None, None) => commands.draw(vertices, instances),
        }
        Ok(())
    }

    fn draw_meshes(
        &mut self,
        (set, culled): (MeshSet, Option<Culled>),
        mut key: RenderKey,
        commands: &mut wgpu::RenderPass,
    ) -> Result<(), RenderError> {
        let Prepared { geometry, tables, .. } = self.builder.prepared;
        let lists = self.lists(culled);
        let has_shadows = key.shader.lighting.has_shadows;
        key.streams = Geometry::streams();
        let mut bind = |batch: &Batch, culled_face: Option<Face>, commands: &mut wgpu::RenderPass| {
            let material = Some(&batch.material.variant);
            let mesh = batch.attributes.as_ref().map(|attributes| &attributes.variant);
            let raster = Raster { is_mirrored: batch.is_mirrored, culled_face, ..key.raster };
            let receives = has_shadows && batch.shadow_role.receives;
            if key.shader.lighting.has_shadows != receives
                || key.shader.material.as_ref() != material
                || key.shader.mesh.as_ref() != mesh
                || key.raster != raster
            {
                key.shader.material = material.cloned();
                key.shader.mesh = mesh.cloned();
                key.shader.lighting.has_shadows = receives;
                key.raster = raster;
                commands.set_pipeline(&self.programs.render(self.builder, &key)?);
            }
            batch.bind(commands);
            Ok::<_, RenderError>(())
        };
        let unseen_face = |batch: &Batch| (!batch.material.variant.is_double_sided).then_some(Face::Back);
        if let Some((rows, draws)) = lists {
            for batch in geometry.opaque_batches(set) {
                bind(batch, unseen_face(batch), commands)?;
                batch.draw_culled(commands, rows, draws);
            }
        }
        for (batch, runs) in geometry.runs(set) {
            if !batch.draws_sides_apart() {
                bind(batch, unseen_face(batch), commands)?;
                batch.draw_runs(commands, tables.buffer(0), runs);
                continue;
            }
            for row in runs.iter().cloned().flatten() {
                for culled_face in [Face::Front, Face::Back] {
                    bind(batch, Some(culled_face), commands)?;
                    batch.draw_runs(commands, tables.buffer(0), std::slice::from_ref(&(row..row + 1)));
                }
            }
        }
        Ok(())
    }
}

/// A target, and what it is cleared to.
type Attachment<'a> = (&'a wgpu::TextureView, Option<Vec4>);

fn begin<'e>(
    name: &str,
    attachments: &[Attachment],
    resolve_target: Option<&wgpu::TextureView>,
    encoder: &'e mut wgpu::CommandEncoder,
) -> wgpu::RenderPass<'e> {
    fn operations<V>(clear: Option<V>) -> wgpu::Operations<V> {
        wgpu::Operations { load: clear.map_or(wgpu::LoadOp::Load, wgpu::LoadOp::Clear), store: wgpu::StoreOp::Store }
    }
    let (depth, colors): (Vec<Attachment>, Vec<Attachment>) =
        attachments.iter().partition(|(view, _)| view.texture().format().has_depth_aspect());
    let color = |(view, clear): Attachment<'_>| {
        let clear = clear.map(|color| color.as_dvec4().to_array()).map(|[r, g, b, a]| wgpu::Color { r, g, b, a });
        (view.clone(), operations(clear))
    };
    let colors = Vec::from_iter(colors.into_iter().map(color));
    let colors = colors.iter().map(|(view, ops)| {
        Some(wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target, ops: *ops })
    });
    encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        label: Some(name),
        color_attachments: &Vec::from_iter(colors),
        depth_stencil_attachment: depth.first().map(|&(view, clear)| wgpu::RenderPassDepthStencilAttachment {
            view,
            depth_ops: Some(operations(clear.map(|clear| clear.x))),
            stencil_ops: None,
        }),
        ..Default::default()
    })
}
