//! The first stage of a frame: worlds become one validated snapshot, with no GPU in sight.

mod draws;
mod fog;
mod lights;
mod view;

use std::fmt::Debug;

use glam::{DQuat, DVec3, Vec3};

use crate::{Entity, Owners, RenderError, Transform, World};
pub(crate) use draws::Draw;
use draws::Mirrors;
pub(crate) use fog::{FogCandidate, FogState};
pub(crate) use lights::{Light, Lights, MAX_DIRECTIONAL_LIGHTS, MAX_LOCAL_LIGHTS};
pub(crate) use view::View;

/// Everything that one frame draws. Every pipeline reads the same one.
pub(crate) struct Snapshot {
    pub view: View,
    pub lights: Lights,
    pub fog: FogCandidate,
    pub draws: Vec<Draw>,
}

/// What extraction remembers from frame to frame.
#[derive(Default)]
pub(crate) struct Extractor {
    mirrors: Mirrors,
}

impl Extractor {
    pub fn extract(&mut self, worlds: &[&World], owners: Owners, fog: &FogState) -> Result<Snapshot, RenderError> {
        let owner = |owner: usize| worlds.get(owner).ok_or(RenderError::OwnerMissing { owner, worlds: worlds.len() });
        Ok(Snapshot {
            view: View::extract(owner(owners.camera)?)?,
            fog: fog.propose(owner(owners.resources)?, owners.resources),
            lights: Lights::extract(worlds)?,
            draws: self.mirrors.update(worlds)?,
        })
    }
}

/// Validates the fields of one entity's components.
#[derive(Clone, Copy)]
struct Checker(Entity);

impl Checker {
    fn require(
        self,
        holds: bool,
        field: &'static str,
        actual: &dyn Debug,
        expected: &'static str,
    ) -> Result<(), RenderError> {
        if holds {
            return Ok(());
        }
        Err(RenderError::ComponentInvalid { entity: self.0, field, actual: format!("{actual:?}"), expected })
    }

    fn amount(self, field: &'static str, amount: f32) -> Result<f32, RenderError> {
        self.require(amount.is_finite() && amount >= 0.0, field, &amount, "a finite number >= 0").map(|()| amount)
    }

    fn color(self, field: &'static str, color: Vec3) -> Result<Vec3, RenderError> {
        let holds = color.is_finite() && color.min_element() >= 0.0;
        self.require(holds, field, &color, "three finite numbers >= 0").map(|()| color)
    }

    /// Directions are normalised here, and nowhere after.
    fn unit(self, field: &'static str, direction: Vec3) -> Result<DVec3, RenderError> {
        let unit = direction.as_dvec3().normalize_or_zero();
        self.require(unit != DVec3::ZERO, field, &direction, "a finite direction that is not zero").map(|()| unit)
    }

    /// The entity's translation, unit rotation and scale.
    fn placement(self, world: &World) -> Result<(DVec3, DQuat, DVec3), RenderError> {
        let Transform { translation, rotation, scale } = world.get(self.0).unwrap_or_default();
        self.require(translation.is_finite(), "Transform.translation", &translation, "three finite numbers")?;
        self.require(
            rotation.length().is_normal(),
            "Transform.rotation",
            &rotation,
            "a finite quaternion that is not zero",
        )?;
        let holds = scale.to_array().iter().all(|axis| axis.is_normal());
        self.require(holds, "Transform.scale", &scale, "three finite numbers that are not zero")?;
        Ok((translation.as_dvec3(), rotation.as_dquat().normalize(), scale.as_dvec3()))
    }
}
