//! The ambient, hemisphere and rectangular lights of every world.

use glam::{DMat3, DVec3, Vec3};

use crate::world::Checker;
use crate::{AmbientLight, HemisphereLight, RectLight, RenderError, World};

pub(crate) const MAX_RECT_LIGHTS: usize = 16;

/// The sum of the ambient and hemisphere lights. A surface's irradiance is `mean + slope · normal`, in world space.
#[derive(Clone, Copy)]
pub(crate) struct Ambient {
    pub mean: DVec3,
    pub slope: DMat3,
}

/// In world space.
#[derive(Clone, Copy)]
pub(crate) struct Rect {
    pub radiance: Vec3,
    pub center: DVec3,
    pub half_edges: [DVec3; 2],
}

impl Ambient {
    pub const DARK: Self = Self { mean: DVec3::ZERO, slope: DMat3::ZERO };

    /// None if there is no such light.
    pub(super) fn extract(worlds: &[&World]) -> Result<Option<Self>, RenderError> {
        let mut sum = None;
        for world in worlds {
            for (entity, light) in world.all_visible::<AmbientLight>() {
                let irradiance = Checker(entity).strength(light.color, light.intensity)?;
                sum.get_or_insert(Self::DARK).mean += irradiance.as_dvec3();
            }
            for (entity, light) in world.all_visible::<HemisphereLight>() {
                let check = Checker(entity);
                let sky = check.strength(light.sky_color, light.intensity)?.as_dvec3();
                let ground = check.strength(light.ground_color, light.intensity)?.as_dvec3();
                let up = check.unit("HemisphereLight.up", light.up)?;
                let swing = (sky - ground) / 2.0;
                let sum = sum.get_or_insert(Self::DARK);
                sum.mean += ground + swing;
                sum.slope += DMat3::from_cols(swing * up.x, swing * up.y, swing * up.z);
            }
        }
        Ok(sum)
    }
}

impl Rect {
    pub(super) fn new(check: Checker, world: &World, light: RectLight) -> Result<Self, RenderError> {
        let [u, v] = light.half_edges;
        let spans_an_area = u.cross(v).length_squared().is_normal();
        check.require(spans_an_area, "RectLight.half_edges", &light.half_edges, "finite edges that span an area")?;
        Ok(Self {
            radiance: check.strength(light.color, light.intensity)?,
            center: check.placement(world)?.model.translation,
            half_edges: light.half_edges.map(Vec3::as_dvec3),
        })
    }
}
