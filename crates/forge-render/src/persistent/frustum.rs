//! The planes that both lanes cull with, and the CPU lane's test. `cull_pass.wgsl` has its twin.

use glam::{DMat4, DVec4, Mat3, Vec3, Vec4, dvec4};

use crate::rows::{PrimitiveRow, TransformRow};
use crate::view::View;

/// Pixels by which each side is moved out, for jitter and snapped vertices.
const MARGIN: f64 = 1.0;
/// Of the magnitude of the coordinates, for f32 rounding here and in the vertex stage.
const SLACK: f32 = 1e-5;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Frustum {
    /// With world directions, about the eye. Each has a unit normal that points in.
    pub planes: [Vec4; 6],
    eye: Vec3,
}

impl Frustum {
    pub fn new(view: &View, [width, height]: [u32; 2]) -> Self {
        let half = view.half_extent(width, height);
        let half = half + 2.0 * MARGIN * half.y / f64::from(height);
        let side = |x: f64, y: f64, half: f64| {
            if view.is_perspective() { dvec4(x, y, -half, 0.0) } else { dvec4(x, y, 0.0, half) }
        };
        let planes = [
            side(1.0, 0.0, half.x),
            side(-1.0, 0.0, half.x),
            side(0.0, 1.0, half.y),
            side(0.0, -1.0, half.y),
            dvec4(0.0, 0.0, -1.0, -f64::from(view.camera.near)),
            dvec4(0.0, 0.0, 1.0, view.camera.far.into()),
        ];
        let to_world =
            |plane: DVec4| (view.rotation.transpose() * plane.truncate()).extend(plane.w) / plane.truncate().length();
        Self { planes: planes.map(|plane| to_world(plane).as_vec4()), eye: view.eye.as_vec3() }
    }

    /// What `from_eye` keeps, which takes world offsets from the view's eye to clip space.
    pub fn of_clip(from_eye: DMat4, view: &View) -> Self {
        let [x, y, z, w] = [0, 1, 2, 3].map(|row| from_eye.row(row));
        let planes = [w + x, w - x, w + y, w - y, z, w - z].map(|plane| (plane / plane.truncate().length()).as_vec4());
        Self { planes, eye: view.eye.as_vec3() }
    }

    pub fn may_see(&self, primitive: &PrimitiveRow, transform: &TransformRow) -> bool {
        let rows = [transform.model_x, transform.model_y, transform.model_z].map(Vec4::from);
        let [x, y, z] = rows.map(Vec4::truncate);
        let (model, translation) = (Mat3::from_cols(x, y, z).transpose(), Vec3::from(rows.map(|row| row.w)));
        let (center, half_size) = (Vec3::from(primitive.center), Vec3::from(primitive.half_size));
        let from_eye = model * center + (translation - self.eye);
        let slack = SLACK * (model.abs() * (center.abs() + half_size) + (translation - self.eye).abs()).element_sum();
        !self.planes.iter().any(|plane| {
            let reach = (model.transpose() * plane.truncate()).abs().dot(half_size);
            plane.dot(from_eye.extend(1.0)) + reach + slack < 0.0
        })
    }
}
