//! Validates components as a frame reads them.

use std::fmt::Debug;

use glam::{DAffine3, DQuat, DVec3, Vec3};

use super::{Ancestry, ModelMatrix, Transform, World};
use crate::{Entity, RenderError};

/// Validates the fields of one entity's components.
#[derive(Clone, Copy)]
pub(crate) struct Checker(pub Entity);

/// Where an entity is in its world.
pub(crate) struct Placement {
    pub model: DAffine3,
    /// With no scale.
    pub rotation: DQuat,
}

impl Checker {
    pub fn require(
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

    pub fn amount(self, field: &'static str, amount: f32) -> Result<f32, RenderError> {
        self.require(amount.is_finite() && amount >= 0.0, field, &amount, "a finite number >= 0").map(|()| amount)
    }

    pub fn color(self, field: &'static str, color: Vec3) -> Result<Vec3, RenderError> {
        let holds = color.is_finite() && color.min_element() >= 0.0;
        self.require(holds, field, &color, "three finite numbers >= 0").map(|()| color)
    }

    /// A light's colour times its intensity.
    pub fn strength(self, color: Vec3, intensity: f32) -> Result<Vec3, RenderError> {
        Ok(self.color("light color", color)? * self.amount("light intensity", intensity)?)
    }

    /// Directions are normalised here, and nowhere after.
    pub fn unit(self, field: &'static str, direction: Vec3) -> Result<DVec3, RenderError> {
        let unit = direction.as_dvec3().normalize_or_zero();
        self.require(unit != DVec3::ZERO, field, &direction, "a finite direction that is not zero").map(|()| unit)
    }

    pub fn placement(self, world: &World) -> Result<Placement, RenderError> {
        Self::placement_along(world, &world.ancestry(self.0))
    }

    /// An entity in a cycle is placed as if it had no parent.
    pub fn placement_along(
        world: &World,
        Ancestry { entities, is_cycle, .. }: &Ancestry,
    ) -> Result<Placement, RenderError> {
        let own = Self(entities[0]).local_placement(world)?;
        entities[1..].iter().filter(|_| !is_cycle).try_fold(own, |child, &parent| {
            let parent = Self(parent).local_placement(world)?;
            Ok(Placement { model: parent.model * child.model, rotation: parent.rotation * child.rotation })
        })
    }

    fn local_placement(self, world: &World) -> Result<Placement, RenderError> {
        let placed = self.transform(world.get(self.0).unwrap_or_default())?;
        let Some(ModelMatrix(matrix)) = world.get(self.0) else { return Ok(placed) };
        let is_invertible = matrix.matrix3.determinant().is_normal() && matrix.matrix3.inverse().as_mat3().is_finite();
        let holds = is_invertible && matrix.as_affine3a().is_finite();
        self.require(holds, "ModelMatrix", &matrix, "a finite matrix that has an inverse")?;
        let (_, rotation, _) = matrix.to_scale_rotation_translation();
        Ok(Placement { model: matrix * placed.model, rotation: rotation.normalize() * placed.rotation })
    }

    pub fn transform(self, Transform { translation, rotation, scale }: Transform) -> Result<Placement, RenderError> {
        self.require(translation.is_finite(), "Transform.translation", &translation, "three finite numbers")?;
        self.require(
            rotation.length().is_normal(),
            "Transform.rotation",
            &rotation,
            "a finite quaternion that is not zero",
        )?;
        let holds = scale.to_array().iter().all(|axis| axis.is_normal());
        self.require(holds, "Transform.scale", &scale, "three finite numbers that are not zero")?;
        let rotation = rotation.as_dquat().normalize();
        Ok(Placement {
            model: DAffine3::from_scale_rotation_translation(scale.as_dvec3(), rotation, translation.as_dvec3()),
            rotation,
        })
    }
}
