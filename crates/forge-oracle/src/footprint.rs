//! The range of radiance over the patch of surface that a pixel may sample.

use arrayvec::ArrayVec;
use glam::{DVec2, DVec3};

use crate::estimate::{Estimate, Factor, overshoot};
use crate::geometry::{Body, Facet, Patch, Polygon, Stage, View};
use crate::paint::{Coat, Reflectance};
use crate::scene::AlphaMode;
use crate::shading::light::{Lamp, Source};
use crate::shading::{Shader, Surface, SurfacePoint, roughness};

/// A peak more than this many patch radii away is monotonic across the patch.
const PEAK_REACH: f64 = 3.0;
/// A cone that changes by more than this across a patch is an edge, which no parabola follows.
const ABRUPT_CONE_CHANGE: f64 = 0.5;

/// One facet as one pixel sees it.
pub(crate) struct Footprint<'a> {
    view: &'a View,
    shader: &'a Shader,
    body: &'a Body,
    facet: &'a Facet,
    patch: &'a Patch,
    pub coat: Coat,
    pub surface: Surface,
    roughness: Factor,
}

impl<'a> Footprint<'a> {
    pub fn new(stage: &'a Stage, shader: &'a Shader, patch: &'a Patch, pixel: DVec2) -> Self {
        Self::painted_around(stage, shader, (patch, pixel), patch.as_shaded().corners())
    }

    /// For exact values alone, so no texture's range is sought.
    pub fn at_middle(stage: &'a Stage, shader: &'a Shader, patch: &'a Patch, pixel: DVec2) -> Self {
        Self::painted_around(stage, shader, (patch, pixel), std::iter::empty())
    }

    fn painted_around(
        stage: &'a Stage,
        shader: &'a Shader,
        (patch, pixel): (&'a Patch, DVec2),
        around: impl Iterator<Item = DVec3>,
    ) -> Self {
        let (facet, patch) = (&stage.facets[patch.facet as usize], patch.as_shaded());
        let (view, body) = (&stage.view, &stage.bodies[facet.body]);
        let coat = facet.coat(body, patch.middle(), around, &shader.model.flaws);
        Self {
            coat,
            surface: Surface {
                material: body.paint.reflectance.with(coat.color.value, coat.metalness.value, coat.roughness.value),
                medium: body.paint.medium,
                is_additive: body.paint.alpha.mode == AlphaMode::Additive,
                position_error: body.position_error,
                cone_blur: 0.0,
            },
            view,
            shader,
            body,
            facet,
            patch,
            roughness: roughness::at_pixel(coat.roughness, facet, body, view, pixel, &shader.model.convention),
        }
    }

    pub fn object(&self) -> usize {
        self.body.object
    }

    pub fn point(&self, position: DVec3) -> SurfacePoint {
        SurfacePoint { position, normal: self.facet.shading_normal(self.body, position), roughness: self.roughness }
    }

    pub fn shade(&self, position: DVec3) -> Estimate {
        let mut radiance = [Estimate::ZERO];
        self.shader.shade(&self.surface, &[self.point(position)], self.view, &mut radiance);
        radiance[0]
    }

    /// Radiance over the whole patch. The value is the central ray's if that hits it, else its middle's.
    pub fn radiance(&self, is_hit: bool) -> Estimate {
        let radiance = self.painted(&self.patch.polygon, self.patch.centre, is_hit);
        if self.patch.is_unbounded {
            Estimate { low: DVec3::ZERO, high: DVec3::splat(f32::MAX.into()), ..radiance }
        } else {
            radiance
        }
    }

    /// The fog's opacity over the patch and wherever else it may be shaded.
    pub fn opacity(&self) -> Factor {
        let at = |point: DVec3| self.shader.opacity(point, self.body.position_error, self.view);
        let middle = at(self.patch.middle());
        let corners = self.patch.corners().map(at);
        corners.fold(middle, |range, corner| Factor {
            low: range.low.min(corner.low),
            high: range.high.max(corner.high),
            ..range
        })
    }

    /// Radiance over each other place that may be shaded.
    pub fn strays(&self) -> impl Iterator<Item = Estimate> {
        self.patch.strays.iter().map(|polygon| self.painted(polygon, None, false))
    }

    /// Radiance rises with each channel of colour, so a texture's range is covered at its ends, as is that of metalness.
    fn painted(&self, polygon: &Polygon, centre: Option<DVec3>, is_hit: bool) -> Estimate {
        let (blurred, Coat { color, metalness, roughness }) = (self.blurred(polygon), self.coat);
        let mut range = blurred.over(polygon, centre, is_hit);
        let metals =
            if metalness.low == metalness.high { &[metalness.low][..] } else { &[metalness.low, metalness.high] };
        for (color, &metalness) in
            [color.low, color.high].into_iter().flat_map(|color| metals.iter().map(move |metal| (color, metal)))
        {
            let material = self.surface.material.with(color, metalness, roughness.value);
            if material != self.surface.material {
                let surface = Surface { material, ..blurred.surface };
                range.include(&Self { surface, ..blurred }.over(polygon, centre, is_hit));
            }
        }
        range
    }

    /// Where a cone's edge cuts the patch, other lights may be at their extreme on either side of it.
    fn blurred(&self, polygon: &Polygon) -> Self {
        let is_cut = self.shader.lamps.iter().any(|lamp| {
            let Source::Local { position, cone: Some(cone), .. } = &lamp.source else { return false };
            cone.rise(polygon.extent(|point| (point - *position).normalize_or_zero().dot(cone.axis)))
                > ABRUPT_CONE_CHANGE
        });
        let middle = polygon.centroid();
        let cone_blur = if is_cut { 2.0 * polygon.extent(|point| point.distance(middle)).1 } else { 0.0 };
        Self { surface: Surface { cone_blur, ..self.surface }, ..*self }
    }

    fn over(&self, polygon: &Polygon, centre: Option<DVec3>, is_hit: bool) -> Estimate {
        let is_unlit = matches!(self.surface.material, Reflectance::Unlit { .. });
        if is_unlit && self.shader.model.fog.is_none() {
            return self.shade(polygon.centroid());
        }
        let centre = centre.map(|point| self.shade(point));
        let is_whole_box = polygon.original_edges().next().is_none();
        let middle = centre.filter(|_| is_hit && is_whole_box).unwrap_or_else(|| self.shade(polygon.centroid()));

        let mut range = self.over_grid(polygon, middle);
        // Some rasterisers test coverage with snapped vertices but interpolate with exact ones.
        if let Some(centre) = centre {
            range.include(&centre);
            range.value = if is_hit { centre.value } else { range.value };
        }
        if !is_unlit {
            self.include_peaks(polygon, &mut range);
        }
        range
    }

    /// The hull of the middle, corners and edge midpoints, plus what a parabola can hide between them.
    fn over_grid(&self, polygon: &Polygon, middle: Estimate) -> Estimate {
        let (mut range, mut rim, count) = (middle, DVec3::ZERO, polygon.points().len());
        let mut points = ArrayVec::<SurfacePoint, 24>::new();
        polygon.edges().for_each(|(from, to)| points.extend([self.point(from), self.point((from + to) / 2.0)]));
        let mut shades = ArrayVec::<Estimate, 24>::new();
        shades.extend(points.iter().map(|_| Estimate::ZERO));
        self.shader.shade(&self.surface, &points, self.view, &mut shades);
        for (index, [start, halfway]) in shades.as_chunks().0.iter().enumerate() {
            let (mut edge, end) = (*halfway, &shades[if index + 1 == count { 0 } else { 2 * index + 2 }]);
            edge.include(start);
            edge.include(end);
            range.include(&edge.bulged(overshoot(start.value, halfway.value, end.value)));
            rim += halfway.value / count as f64;
        }
        // A dome's top is at most an eighth of both second differences above the best sample.
        range.bulged((middle.value - rim) / 2.0)
    }

    /// Zero at the middle of a light's highlight.
    pub fn off_mirror(&self, lamp: &Lamp, point: DVec3) -> DVec3 {
        lamp.toward(point) + self.view.toward_eye(point).reflect(self.facet.shading_normal(self.body, point))
    }

    /// Shades the points at which a light, a cone or a highlight peaks, however narrow it is.
    fn include_peaks(&self, polygon: &Polygon, range: &mut Estimate) {
        let middle = self.point(polygon.centroid());
        let radius = polygon.extent(|point| point.distance(middle.position)).1;
        let turning = polygon.extent(|point| self.facet.shading_normal(self.body, point).distance(middle.normal)).1;
        let view_turning = radius / middle.position.length();

        // `miss` is zero at the peak, and changes by at most `spread` from the middle of the patch.
        let mut seek = |miss: &dyn Fn(DVec3) -> DVec3, spread: f64| {
            if miss(middle.position).length() < PEAK_REACH * spread {
                range.include(&self.shade(least_miss(polygon, miss)));
            }
        };
        for lamp in &self.shader.lamps {
            let toward_light = |point| lamp.toward(point);
            let mut light_turning = 0.0;
            if let Source::Local { position, range, cone } = &lamp.source {
                let distance = position.distance(middle.position);
                if range.is_some_and(|range| distance - radius > range) {
                    continue;
                }
                light_turning = radius / distance;
                // A range just longer than the light's height lights a small disc round its foot.
                let foot = *position - self.facet.normal * self.facet.normal.dot(*position - middle.position);
                seek(&|point| point - foot, radius);
                if let Some(cone) = cone {
                    seek(&|point| toward_light(point) + cone.axis, light_turning);
                }
            }
            if matches!(self.surface.material, Reflectance::Standard { .. }) {
                seek(&|point| self.off_mirror(lamp, point), light_turning + view_turning + 2.0 * turning);
            }
        }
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
