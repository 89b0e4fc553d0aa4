//! Rectangular lights: Lambert's formula for a polygon, and the specular lobe's integral over one.

use std::f64::consts::TAU;

use glam::DVec3;

use super::microfacet::lobe_times_cosine;
use crate::convention::AreaHorizon;
use crate::geometry::Polygon;
use crate::number::Color;

/// A cell is split while it subtends more than this share of the angle over which the lobe changes there.
const CELL_SHARE: f64 = 0.3;
/// Halvings of a cell, which bound the work for a point that touches the light.
const DEEPEST: u32 = 48;

/// In view space.
#[derive(Clone, Copy)]
pub(crate) struct Rect {
    /// Its index in the scene's lights.
    pub index: usize,
    pub radiance: Color,
    pub center: DVec3,
    /// Half of each edge.
    pub edges: [DVec3; 2],
}

impl Rect {
    fn faces(&self, point: DVec3) -> bool {
        self.edges[0].cross(self.edges[1]).dot(point - self.center) > 0.0
    }

    /// The share of a surface's cosine-weighted hemisphere that it fills.
    pub fn form_factor(&self, point: DVec3, normal: DVec3, horizon: AreaHorizon) -> f64 {
        if !self.faces(point) {
            return 0.0;
        }
        let [u, v] = self.edges;
        let corners = Polygon::from_iter([u + v, u - v, -u - v, v - u].map(|corner| self.center + corner - point));
        match horizon {
            AreaHorizon::Clipped => {
                vector_irradiance(&corners.clip(|corner| corner.dot(normal)), arc_over_sine).dot(normal).max(0.0)
            }
            // Hill and Heitz 2016: the sphere that has the same vector irradiance, roughly clipped.
            AreaHorizon::Sphere => {
                let vector = vector_irradiance(&corners, fitted_arc_over_sine);
                ((vector.length_squared() + vector.dot(normal)) / (vector.length() + 1.0)).max(0.0)
            }
        }
    }

    /// The share of its radiance that one bounce off GGX sends to the eye.
    pub fn reflected(&self, point: DVec3, normal: DVec3, toward_eye: DVec3, alpha: f64, f0: Color) -> Color {
        let mirror = (-toward_eye).reflect(normal);
        // A grazing lobe is narrower across than along.
        let width = alpha * normal.dot(toward_eye).clamp(0.25, 1.0);
        let mut sum = Color::ZERO;
        let mut waiting = Vec::from_iter(self.faces(point).then_some((self.center - point, self.edges, 0)));
        while let Some((middle, [u, v], depth)) = waiting.pop() {
            let (toward, distance) = middle.normalize_and_length();
            let [long, short] = if u.length_squared() > v.length_squared() { [u, v] } else { [v, u] };
            let scale = toward.distance(mirror).max(width).min(0.5);
            if 2.0 * long.length() > CELL_SHARE * scale * distance && depth < DEEPEST {
                waiting.extend([-0.5, 0.5].map(|side| (middle + long * side, [long / 2.0, short], depth + 1)));
            } else {
                let solid_angle = 4.0 * u.cross(v).dot(toward).abs() / (distance * distance).max(f64::MIN_POSITIVE);
                sum += lobe_times_cosine(normal, toward_eye, toward, alpha, f0) * solid_angle.min(TAU);
            }
        }
        sum
    }
}

/// Lambert 1760: each edge adds its arc, along the normal of its plane through the point. Corners wind clockwise from there.
fn vector_irradiance(corners: &Polygon, arc_over_sine: fn(f64) -> f64) -> DVec3 {
    let edge = |(from, to): (DVec3, DVec3)| {
        let (from, to) = (from.normalize_or_zero(), to.normalize_or_zero());
        from.cross(to) * arc_over_sine(from.dot(to).clamp(-1.0, 1.0))
    };
    corners.edges().map(edge).sum()
}

/// θ / (2π sin θ).
fn arc_over_sine(cosine: f64) -> f64 {
    let sine = (1.0 - cosine * cosine).sqrt();
    if sine < 1e-7 && cosine > 0.0 { 1.0 / TAU } else { libm::atan2(sine, cosine) / (TAU * sine.max(1e-7)) }
}

/// Hill and Heitz's rational fit to that, as three.js has it.
fn fitted_arc_over_sine(cosine: f64) -> f64 {
    let size = cosine.abs();
    let acute = (0.8543985 + (0.4965155 + 0.0145206 * size) * size) / (3.417594 + (4.1616724 + size) * size);
    if cosine > 0.0 { acute } else { 0.5 / (1.0 - cosine * cosine).max(1e-7).sqrt() - acute }
}
