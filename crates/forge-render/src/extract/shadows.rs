//! The lights that have shadows.

use crate::world::Checker;
use crate::{RenderError, Shadow, World};

pub(crate) const MAX_SHADOWS: usize = 8;
/// Past this, one perspective map has no useful texels near its axis.
const WIDEST_CONE_DEG: f32 = 80.0;

/// A light's shadow, and its index among the directional lights or the local ones.
#[derive(Clone, Copy)]
pub(crate) struct LightShadow {
    pub is_directional: bool,
    pub index: usize,
    pub shadow: Shadow,
}

/// The entity's shadow, if it has one. `side_limit` is the device's, for a texture.
pub(super) fn find(check: Checker, world: &World, side_limit: u32) -> Result<Option<Shadow>, RenderError> {
    let Some(shadow) = world.get::<Shadow>(check.0) else { return Ok(None) };
    let Shadow { map_size, filter_size, bias, normal_bias, center, radius, cascades, near, far } = shadow;
    let sizes = format_args!("{map_size}, and this device allows {side_limit}");
    check.require((16..=side_limit).contains(&map_size), "Shadow.map_size", &sizes, "from 16 to the device's limit")?;
    check.require((1..=8).contains(&filter_size), "Shadow.filter_size", &filter_size, "from 1 to 8")?;
    check.amount("Shadow.bias", bias)?;
    check.amount("Shadow.normal_bias", normal_bias)?;
    check.require(center.is_finite(), "Shadow.center", &center, "three finite numbers")?;
    check.require(radius > 0.0 && radius.is_normal(), "Shadow.radius", &radius, "a finite number above 0")?;
    check.require((1..=4).contains(&cascades), "Shadow.cascades", &cascades, "from 1 to 4")?;
    check.require(near > 0.0 && near.is_normal(), "Shadow.near", &near, "a finite number above 0")?;
    check.require(far > near && far.is_finite(), "Shadow.far", &far, "finite, and beyond near")?;
    Ok(Some(shadow))
}

pub(super) fn check_cone(check: Checker, outer_deg: f32) -> Result<(), RenderError> {
    check.require(outer_deg <= WIDEST_CONE_DEG, "SpotLight.outer_cone_deg", &outer_deg, "at most 80, with a Shadow")
}
