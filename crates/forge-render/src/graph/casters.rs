//! Records the shadow maps.

use glam::Vec4;

use super::call::Raster;
use super::pool::layer_view;
use super::programs::RenderKey;
use super::record::Frame;
use super::{Culled, Pass};
use crate::RenderError;
use crate::gpu::Held;
use crate::persistent::Frustum;
use crate::prepare::{Batch, Geometry, MeshSet, Prepared};

const MASKED: &str = "lighting/masked_caster_pass";

impl Frame<'_> {
    /// One render pass for each layer of the pass's target.
    pub(super) fn fill_layers(&mut self, pass: &Pass, encoder: &mut wgpu::CommandEncoder) -> Result<(), RenderError> {
        let target = self.pool.get(self.graph.resource(pass.attachments[0].resource));
        let Some(texture) = target.and_then(Held::view).map(wgpu::TextureView::texture) else { return Ok(()) };
        let layers =
            pass.calls.chunk_by(|one, next| one.tile.map(|tile| tile.layer) == next.tile.map(|tile| tile.layer));
        layers.zip(0..).try_for_each(|(calls, layer)| {
            self.fill(pass, calls, &[(&layer_view(texture, layer), Some(Vec4::ZERO))], encoder)
        })
    }

    /// Without the GPU lane's lists, the rows are culled here.
    pub(super) fn draw_casters(
        &mut self,
        frustum: &Frustum,
        culled: Option<Culled>,
        solid: RenderKey,
        commands: &mut wgpu::RenderPass,
    ) -> Result<(), RenderError> {
        let Prepared { geometry, tables, .. } = self.builder.prepared;
        let lists = self.lists(culled);
        let solid = RenderKey { streams: Geometry::streams(), ..solid };
        let mut bound = None;
        let mut bind = |batch: &Batch, commands: &mut wgpu::RenderPass| {
            let material = Some(&batch.material.variant).filter(|variant| variant.is_masked());
            let mesh = batch.attributes.as_ref().map(|attributes| &attributes.variant);
            // Only a masked material asks which side it is on.
            let is_mirrored = batch.is_mirrored && material.is_some();
            let wanted = Some((material.cloned(), mesh.cloned(), is_mirrored));
            if bound != wanted {
                let mut key = RenderKey { raster: Raster { is_mirrored, ..solid.raster }, ..solid.clone() };
                key.shader.module = if material.is_some() { MASKED } else { solid.shader.module };
                key.shader.material = material.cloned();
                key.shader.mesh = mesh.cloned();
                commands.set_pipeline(&self.programs.render(self.builder, &key)?);
                bound = wanted;
            }
            batch.bind(commands);
            Ok::<_, RenderError>(())
        };
        if let Some((rows, draws)) = lists {
            for batch in geometry.opaque_batches(MeshSet::Opaque).filter(|batch| batch.shadow_role.casts) {
                bind(batch, commands)?;
                batch.draw_culled(commands, rows, draws);
            }
            return Ok(());
        }
        for (batch, runs) in geometry.casters_within(frustum) {
            bind(batch, commands)?;
            batch.draw_runs(commands, tables.buffer(0), &runs);
        }
        Ok(())
    }
}
