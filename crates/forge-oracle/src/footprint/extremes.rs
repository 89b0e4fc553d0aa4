//! The places in a patch at which radiance may be extreme, though a grid of samples shows no sign of it.

use glam::DVec3;

use super::Footprint;
use crate::geometry::Polygon;
use crate::number::{Color, Interval};
use crate::shading::brdf::Lobe;
use crate::shading::light::{Source, ViewLight};

/// A peak more than this many patch radii away is monotonic across the patch.
const PEAK_REACH: f64 = 3.0;
/// Of false position. A measure is so nearly linear along one edge of a patch that each gains about two digits.
const CREASE_STEPS: usize = 3;

impl Footprint<'_> {
    /// Zero at the middle of a light's highlight.
    fn off_mirror(&self, light: &ViewLight, point: DVec3) -> DVec3 {
        light.toward(point) + self.view.toward_eye(point).reflect(self.normals.at(point))
    }

    /// Shades the points at which a light, a cone or a highlight peaks, however narrow it is, and those on any crease.
    pub(super) fn include_extremes(&self, polygon: &Polygon, range: &mut Interval<Color>) {
        let middle = self.point(polygon.centroid());
        let radius = polygon.extent(|point| point.distance(middle.position)).1;
        let turning = polygon.extent(|point| self.normals.at(point).distance(middle.normal)).1;
        let view_turning = radius / middle.position.length();

        let (convention, mut places) = (&self.shader.terms.convention, Vec::new());
        // `miss` is zero at the peak, and changes by at most `spread` from the middle of the patch.
        let peak = |miss: &dyn Fn(DVec3) -> DVec3, spread: f64| {
            (miss(middle.position).length() < PEAK_REACH * spread).then(|| least_miss(polygon, miss))
        };
        // Where one light starts to rise while the rest fall, their sum has a valley too sharp for a parabola.
        let crease = |measure: &dyn Fn(DVec3) -> f64, spread: f64| match measure(middle.position).abs() < 2.0 * spread {
            true => Vec::from_iter(crossings(polygon, measure)),
            false => Vec::new(),
        };
        for light in &self.shader.lights {
            let toward_light = |point| light.toward(point);
            let mut light_turning = 0.0;
            match &light.source {
                Source::Distant { .. } => {}
                Source::Local { position, fading, cone } => {
                    let distance = position.distance(middle.position);
                    if fading.range.is_some_and(|range| distance - radius > range) {
                        continue;
                    }
                    light_turning = radius / distance;
                    // A range just longer than the light's height lights a small disc round its foot.
                    let foot = *position - self.facet.normal * self.facet.normal.dot(*position - middle.position);
                    places.extend(peak(&|point| point - foot, radius));
                    for knot in fading.creases(convention) {
                        places.extend(crease(&|point| position.distance(point) - knot, radius));
                    }
                    if let Some(cone) = cone {
                        places.extend(peak(&|point| toward_light(point) + cone.axis, light_turning));
                        for knot in cone.creases(convention) {
                            places.extend(crease(&|point| toward_light(point).dot(cone.axis) + knot, light_turning));
                        }
                    }
                }
            }
            if self.surface.model.lobes().contains(&Lobe::Specular) {
                let spread = light_turning + view_turning + 2.0 * turning;
                places.extend(peak(&|point| self.off_mirror(light, point), spread));
            }
            places.extend(crease(&|point| self.normals.at(point).dot(toward_light(point)), light_turning + turning));
        }
        places.into_iter().for_each(|place| range.include(&self.shade(place)));
    }
}

/// The point of `polygon` at which a nearly linear `miss` is shortest.
fn least_miss(polygon: &Polygon, miss: &dyn Fn(DVec3) -> DVec3) -> DVec3 {
    let middle = polygon.centroid();
    let at_middle = miss(middle);
    let mut best = (at_middle.length_squared(), middle);
    let mut consider = |point: DVec3| {
        let length = miss(point).length_squared();
        if length < best.0 {
            best = (length, point);
        }
    };
    for (from, to) in polygon.edges() {
        let (at_from, at_to) = (miss(from), miss(to));
        let step = at_to - at_from;
        let along = -at_from.dot(step) / step.length_squared().max(f64::MIN_POSITIVE);
        consider(from + (to - from) * along.clamp(0.0, 1.0));

        // Least squares within the triangle that this edge makes with the middle.
        let (a, b) = (at_from - at_middle, at_to - at_middle);
        let normal = a.cross(b);
        let (s, t) = (b.cross(at_middle).dot(normal), at_middle.cross(a).dot(normal));
        let area = normal.length_squared();
        if area > 0.0 && s >= 0.0 && t >= 0.0 && s + t <= area {
            consider(middle + ((from - middle) * s + (to - middle) * t) / area);
        }
    }
    best.1
}

/// The points at which `measure` passes through zero on the edges of `polygon`.
fn crossings(polygon: &Polygon, measure: &dyn Fn(DVec3) -> f64) -> impl Iterator<Item = DVec3> {
    polygon.edges().filter_map(|(from, to)| {
        let mut ends = [from, to].map(|point| (point, measure(point)));
        let mut crossing = None;
        for _ in 0..CREASE_STEPS {
            let [(from, at_from), (to, at_to)] = ends;
            if at_from * at_to >= 0.0 {
                break;
            }
            let point = *crossing.insert(from.lerp(to, at_from / (at_from - at_to)));
            let at_point = measure(point);
            ends[usize::from(at_point * at_to > 0.0)] = (point, at_point);
        }
        crossing
    })
}
