//! Where interpolation lands on a triangle that reaches behind the eye.
//!
//! A rasteriser may snap a triangle's vertices before it clips them, as SwiftShader does. A vertex
//! behind the eye has a negative weight on screen, so its snap is amplified rather than averaged and
//! can move the shaded point by whole pixels. The snap is known, so the point is computed, not bounded.

use glam::DVec3;

use super::{Polygon, View};

/// A triangle, and the same with its vertices snapped on screen.
pub(super) struct Drift {
    exact: [DVec3; 3],
    snapped: [DVec3; 3],
}

impl Drift {
    /// One for each triangle into which `face` may be split that has a vertex behind the eye.
    pub fn all(face: &Polygon, view: &View, step: f64) -> Box<[Self]> {
        let is_behind = |corner: &DVec3| view.pixel_size(*corner) < 0.0;
        if !face.points().any(|corner| is_behind(&corner)) {
            return Box::default();
        }
        let snap = |corner: DVec3| {
            let pixel = view.project(corner);
            let moved = ((pixel / step).round() * step - pixel) * view.pixel_size(corner);
            if moved.is_finite() { corner + DVec3::new(moved.x, -moved.y, 0.0) } else { corner }
        };
        let corners: Vec<DVec3> = face.points().collect();
        let triangles = if corners.len() == 3 { 1 } else { corners.len() };
        (0..triangles)
            .map(|first| [0, 1, 2].map(|offset| corners[(first + offset) % corners.len()]))
            .filter(|exact| exact.iter().any(is_behind))
            .map(|exact| Self { exact, snapped: exact.map(snap) })
            .collect()
    }

    pub fn overlaps(&self, patch: &Polygon) -> bool {
        !(0..3).fold(patch.clone(), |part, corner| part.clip(|point| weight(self.exact, corner, point))).is_empty()
    }

    /// The points that are shaded in place of those of `patch`.
    pub fn apply(&self, patch: &Polygon, view: &View) -> Option<Polygon> {
        let shaded = |point: DVec3| {
            let hit = view.cast(view.project(point), self.snapped[0], normal(self.snapped))?;
            let shaded: DVec3 = (0..3).map(|corner| self.exact[corner] * weight(self.snapped, corner, hit)).sum();
            (-shaded.z >= view.near / 2.0).then_some(shaded)
        };
        patch.points().map(shaded).collect()
    }
}

fn normal([a, b, c]: [DVec3; 3]) -> DVec3 {
    (b - a).cross(c - a)
}

/// The barycentric coordinate of `point` for one corner.
fn weight(triangle: [DVec3; 3], corner: usize, point: DVec3) -> f64 {
    let whole = normal(triangle);
    normal([point, triangle[(corner + 1) % 3], triangle[(corner + 2) % 3]]).dot(whole) / whole.length_squared()
}
