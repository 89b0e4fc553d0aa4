//! The features that draw a case's particles and overlay.

use std::sync::Arc;

use forge_oracle::scene::Scene;
use forge_particles::ParticleFeature;
use forge_render::{Adapter, FrameSettings, GpuSceneState, Lane, Owners, RenderError, RenderFeature, Renderer, World};

use super::overlay::OverlayFeature;

pub(super) fn renderer(adapter: &Adapter, settings: FrameSettings) -> Result<Renderer, RenderError> {
    Renderer::new(adapter, settings)?.with_feature(&Arc::new(ParticleFeature))?.with_feature(&Arc::new(OverlayFeature))
}

/// The engine draws on without a feature that fails or a lane that it lacks. Such a frame is no evidence for a case that needs it.
pub(super) fn draw(
    renderer: &mut Renderer,
    worlds: &[&World],
    owners: Owners,
    scene: &Scene,
) -> Result<u64, RenderError> {
    renderer
        .set_feature_enabled(ParticleFeature.identity(), scene.objects.iter().any(|object| object.particles.is_some()));
    renderer.set_feature_enabled(OverlayFeature.identity(), scene.overlay.is_some());
    let frame = renderer.draw(worlds, owners)?;
    let inspection = renderer.scene();
    if inspection.persistent.gpu_state == GpuSceneState::Unsupported && renderer.settings().lane != Lane::Auto {
        renderer.read_culling()?;
    }
    inspection.features.into_iter().find_map(|feature| feature.failure).map_or(Ok(frame), Err)
}
