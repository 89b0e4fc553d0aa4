//! The first stage of a frame: worlds become one validated snapshot, with no GPU in sight.

mod broad_lights;
mod environment;
mod fog;
mod lane;
mod lights;
mod shadows;
mod surroundings;
mod temporal;

use crate::gpu::Gpu;
use crate::persistent::{Draws, PersistentScene, ShadingNeeds};
use crate::view::View;
use crate::{FrameSettings, GpuSceneState, Owners, RenderError, World};
pub(crate) use broad_lights::{Ambient, MAX_RECT_LIGHTS};
pub(crate) use environment::{Baked, EnvironmentTracker, Sky};
pub use environment::{EnvironmentInspection, EnvironmentSource, EnvironmentState};
pub use fog::FogInspection;
pub(crate) use fog::{FogCandidate, FogState};
pub(crate) use lights::{Light, Lights, MAX_DIRECTIONAL_LIGHTS, MAX_LOCAL_LIGHTS};
pub(crate) use shadows::{LightShadow, MAX_SHADOWS};
pub(crate) use surroundings::{Detail, Surroundings};
pub use temporal::{HistoryReset, TemporalInspection, TemporalRecovery};
pub(crate) use temporal::{Taa, Temporal};

/// Everything that one frame draws. Every pipeline reads the same one.
pub(crate) struct Snapshot {
    /// The number that it will have if it is accepted, wrapped.
    pub frame: u32,
    pub view: View,
    pub lights: Lights,
    pub fog: FogCandidate,
    pub sky: Option<Sky>,
    pub surroundings: Option<Surroundings>,
    pub taa: Option<Taa>,
    pub draws: Draws,
    /// `Resident` if the GPU lane draws the opaque rows.
    pub lane: GpuSceneState,
}

impl Snapshot {
    pub fn shading_needs(&self) -> ShadingNeeds {
        ShadingNeeds {
            has_shadows: !self.lights.shadows.is_empty(),
            has_indirect_light: self.lights.ambient.is_some() || self.surroundings.is_some(),
        }
    }
}

/// What extraction remembers from frame to frame. Each part has its last known good, and proposes the next.
#[derive(Default)]
pub(crate) struct Extractor {
    pub scene: PersistentScene,
    pub fog: FogState,
    pub environment: EnvironmentTracker,
    pub temporal: Temporal,
}

impl Extractor {
    pub fn extract(
        &mut self,
        (worlds, owners): (&[&World], Owners),
        settings: &FrameSettings,
        gpu: &Gpu,
        frame: u64,
    ) -> Result<Snapshot, RenderError> {
        let owner = |owner: usize| worlds.get(owner).ok_or(RenderError::OwnerMissing { owner, worlds: worlds.len() });
        let (view, resources, frame) = (View::extract(owner(owners.camera)?)?, owner(owners.resources)?, frame as u32);
        let side_limit = gpu.device.limits().max_texture_dimension_2d;
        let lights = Lights::extract(worlds, side_limit)?;
        let (sky, surroundings) = self.environment.propose(resources, side_limit)?;
        let (draws, fog) = (self.scene.update(worlds, &view, frame)?, self.fog.propose(resources, owners.resources));
        let taa = self.temporal.propose(&view, settings, gpu.generation, self.fog.is_changed_by(&fog));
        Ok(Snapshot {
            frame,
            lane: lane::choose(settings.lane, &draws, gpu),
            view,
            lights,
            fog,
            sky,
            surroundings,
            taa,
            draws,
        })
    }
}
