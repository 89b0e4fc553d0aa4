//! The lights of every world, in one form.

use glam::{DVec3, Vec3};

use super::broad_lights::{Ambient, MAX_RECT_LIGHTS, Rect};
use super::shadows::{self, LightShadow, MAX_SHADOWS};
use crate::world::Checker;
use crate::{DirectionalLight, PointLight, RectLight, RenderError, Shadow, SpotLight, World};

/// Together they fit the 16 KiB uniform buffer that every device allows.
pub(crate) const MAX_DIRECTIONAL_LIGHTS: usize = 64;
pub(crate) const MAX_LOCAL_LIGHTS: usize = 256;

/// A light in world space.
#[derive(Clone, Copy)]
pub(crate) struct Light {
    /// Colour times intensity.
    pub strength: Vec3,
    pub position: DVec3,
    /// The unit direction of travel.
    pub direction: DVec3,
    pub range: Option<f64>,
    pub decay: f32,
    /// Cosines of a spot's inner and outer angles.
    pub cone: Option<(f64, f64)>,
}

#[derive(Default)]
pub(crate) struct Lights {
    pub directional: Vec<Light>,
    /// Point lights, then spots, for each world in turn.
    pub local: Vec<Light>,
    pub shadows: Vec<LightShadow>,
    pub ambient: Option<Ambient>,
    pub rects: Vec<Rect>,
}

impl Lights {
    /// `side_limit` is the device's, for a texture.
    pub(super) fn extract(worlds: &[&World], side_limit: u32) -> Result<Self, RenderError> {
        let mut lights = Self { ambient: Ambient::extract(worlds)?, ..Self::default() };
        for world in worlds {
            let shadow_of = |entity| shadows::find(Checker(entity), world, side_limit);
            for (entity, light) in world.all_visible::<DirectionalLight>() {
                let check = Checker(entity);
                let direction = check.unit("DirectionalLight.direction", light.direction)?;
                lights.add_shadow(true, shadow_of(entity)?);
                lights.directional.push(Light { direction, ..Light::new(check, light.color, light.intensity)? });
            }
            for (entity, light) in world.all_visible::<PointLight>() {
                lights.add_shadow(false, shadow_of(entity)?);
                lights.local.push(Light::local(Checker(entity), world, light)?);
            }
            for (entity, light) in world.all_visible::<SpotLight>() {
                let spot = Light::spot(Checker(entity), world, light)?;
                let shadow = shadow_of(entity)?;
                shadow.map_or(Ok(()), |_| shadows::check_cone(Checker(entity), light.outer_cone_deg))?;
                lights.add_shadow(false, shadow);
                lights.local.push(spot);
            }
            for (entity, light) in world.all_visible::<RectLight>() {
                lights.rects.push(Rect::new(Checker(entity), world, light)?);
            }
        }
        Ok(lights)
    }

    /// For the next light of that kind.
    fn add_shadow(&mut self, is_directional: bool, shadow: Option<Shadow>) {
        let index = if is_directional { self.directional.len() } else { self.local.len() };
        self.shadows.extend(shadow.map(|shadow| LightShadow { is_directional, index, shadow }));
    }

    pub fn check_budgets(&self, is_clustered: bool) -> Result<(), RenderError> {
        if is_clustered && self.local.len() > MAX_LOCAL_LIGHTS {
            return Err(RenderError::HdrpLightBudgetExceeded { actual: self.local.len(), budget: MAX_LOCAL_LIGHTS });
        }
        for (kind, actual, budget) in [
            ("directional", self.directional.len(), MAX_DIRECTIONAL_LIGHTS),
            ("point or spot", self.local.len(), MAX_LOCAL_LIGHTS),
            ("rectangular", self.rects.len(), MAX_RECT_LIGHTS),
            ("shadowed", self.shadows.len(), MAX_SHADOWS),
        ] {
            if actual > budget {
                return Err(RenderError::LightBudgetExceeded { kind, actual, budget });
            }
        }
        Ok(())
    }
}

impl Light {
    fn new(check: Checker, color: Vec3, intensity: f32) -> Result<Self, RenderError> {
        let strength = check.strength(color, intensity)?;
        Ok(Self { strength, position: DVec3::ZERO, direction: DVec3::ZERO, range: None, decay: 2.0, cone: None })
    }

    fn local(check: Checker, world: &World, light: PointLight) -> Result<Self, RenderError> {
        let range = light.range.filter(|&range| range != 0.0 && range != f32::INFINITY);
        check.require((0.0..=4.0).contains(&light.decay), "light decay", &light.decay, "from 0 to 4")?;
        Ok(Self {
            decay: light.decay,
            position: check.placement(world)?.model.translation,
            range: range.map(|range| check.amount("light range", range)).transpose()?.map(f64::from),
            ..Self::new(check, light.color, light.intensity)?
        })
    }

    fn spot(check: Checker, world: &World, light: SpotLight) -> Result<Self, RenderError> {
        let SpotLight { color, intensity, range, decay, direction, inner_cone_deg: inner, outer_cone_deg: outer } =
            light;
        check.require(outer > 0.0 && outer <= 90.0, "SpotLight.outer_cone_deg", &outer, "above 0 and at most 90")?;
        check.require(
            (0.0..=outer).contains(&inner),
            "SpotLight.inner_cone_deg",
            &inner,
            "from 0 to the outer angle",
        )?;
        let cosine = |degrees: f32| f64::from(degrees).to_radians().cos();
        Ok(Self {
            direction: check.unit("SpotLight.direction", direction)?,
            cone: Some((cosine(inner), cosine(outer))),
            ..Self::local(check, world, PointLight { color, intensity, range, decay })?
        })
    }
}
