//! How a light sees the scene: a matrix from the world to each of its maps. Depth is reversed, as the camera's is.

use glam::{DMat3, DMat4, DVec3, dvec4};

use crate::Shadow;
use crate::extract::Light;
use crate::view::View;

/// The finest first, and the whole sphere's last. A cascade that would be no finer than that is left out.
pub(super) fn of_directional(light: &Light, shadow: &Shadow, view: &View, frame_size: [u32; 2]) -> Vec<DMat4> {
    let turn = facing(light.direction);
    let center = turn * shadow.center.as_dvec3();
    let radius = f64::from(shadow.radius);
    // Every cascade holds the whole sphere's depths, so that each has the same casters.
    let square = |middle: DVec3, half_side: f64| {
        let to_clip = DMat4::from_translation(DVec3::Z / 2.0)
            * DMat4::from_scale(DVec3::new(half_side, half_side, 2.0 * radius).recip());
        to_clip * DMat4::from_translation(-middle.with_z(center.z)) * DMat4::from_mat3(turn)
    };

    // The splits do not depend on where the camera is, so texels keep their size as it moves.
    let near = f64::from(view.camera.near);
    let depth = (f64::from(view.camera.far) - near).min(2.0 * radius);
    let split = |number: u32| near + depth * (f64::from(number) / f64::from(shadow.cascades)).powi(2);
    let half_diagonal = view.half_extent(frame_size[0], frame_size[1]).length();
    let cascade = |number: u32| {
        let (start, end) = (split(number - 1), split(number));
        let half_side = (half_diagonal * if view.is_perspective() { end } else { 1.0 }).hypot((end - start) / 2.0);
        let middle = view.eye + view.rotation.transpose() * DVec3::NEG_Z * (start + end) / 2.0;
        // Moving by whole texels keeps the edges of shadows from crawling.
        let texel = 2.0 * half_side / f64::from(shadow.map_size);
        (half_side < radius).then(|| square((turn * middle / texel).round() * texel, half_side))
    };
    (1..shadow.cascades).filter_map(cascade).chain([square(center, radius)]).collect()
}

/// A spot's one map, or a point light's six in the order of `cube_face` in `lighting/shadows.wgsl`.
pub(super) fn of_local(light: &Light, shadow: &Shadow) -> Vec<DMat4> {
    let (near, far) = (f64::from(shadow.near), f64::from(shadow.far));
    let scale = near / (far - near);
    let cone = |axis: DVec3, tangent: f64| {
        let projection = DMat4::from_cols(
            dvec4(1.0 / tangent, 0.0, 0.0, 0.0),
            dvec4(0.0, 1.0 / tangent, 0.0, 0.0),
            dvec4(0.0, 0.0, scale, -1.0),
            dvec4(0.0, 0.0, scale * far, 0.0),
        );
        projection * DMat4::from_mat3(facing(axis)) * DMat4::from_translation(-light.position)
    };
    match light.cone {
        Some((_, cos_outer)) => vec![cone(light.direction, cos_outer.acos().tan().max(1e-8))],
        None => DVec3::AXES.into_iter().flat_map(|axis| [cone(axis, 1.0), cone(-axis, 1.0)]).collect(),
    }
}

/// Turns the world so that `forward` is −Z, with +Y as near to up as that allows.
fn facing(forward: DVec3) -> DMat3 {
    let right = forward.cross(DVec3::Y).normalize_or(DVec3::X);
    DMat3::from_cols(right, right.cross(forward), -forward).transpose()
}
