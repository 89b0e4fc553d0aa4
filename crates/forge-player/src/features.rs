//! The features that draw a case's particles and overlay.

use std::sync::Arc;

use forge_oracle::scene::Scene;
use forge_particles::ParticleFeature;
use forge_render::{GpuSceneState, Lane, Owners, RenderError, RenderFeature, Renderer, World};

use crate::world::OverlayFeature;

/// Unless they are there already.
pub(crate) fn install(renderer: &mut Renderer) -> Result<(), RenderError> {
    if renderer.scene().features.is_empty() {
        renderer.install_feature(&Arc::new(ParticleFeature))?;
        renderer.install_feature(&Arc::new(OverlayFeature))?;
    }
    Ok(())
}

/// The engine draws on without a feature that fails or a lane that it lacks. Such a frame is no evidence for a case that needs it.
pub(crate) async fn draw(
    renderer: &mut Renderer,
    worlds: &[&World],
    owners: Owners,
    scene: &Scene,
) -> Result<u64, RenderError> {
    let has_particles = scene.objects.iter().any(|object| object.particles.is_some());
    if has_particles || scene.overlay.is_some() {
        install(renderer)?;
    }
    renderer.set_feature_enabled(ParticleFeature.identity(), has_particles);
    renderer.set_feature_enabled(OverlayFeature.identity(), scene.overlay.is_some());
    let frame = renderer.draw_async(worlds, owners).await?;
    let inspection = renderer.scene();
    if inspection.persistent.gpu_state == GpuSceneState::Unsupported && renderer.settings().lane != Lane::Auto {
        renderer.read_culling_async().await?;
    }
    inspection.features.into_iter().find_map(|feature| feature.failure).map_or(Ok(frame), Err)
}
