//! The range of radiance over the patch of surface that a pixel may sample.

mod extremes;
mod layered;
mod receiving;

use std::rc::Rc;

use arrayvec::ArrayVec;
use glam::{DVec2, DVec3};

use crate::geometry::{Body, Facet, Geometry, NormalCone, Normals, Patch, Polygon, TangentFrame, View};
use crate::model::Model;
use crate::number::{Color, Interval, overshoot};
use crate::paint::Binding;
use crate::shading::light::Source;
use crate::shading::{Region, Shader, Surface, SurfacePoint, roughness};
use crate::surface::SurfaceInputs;
use layered::Coatings;

const BLACK: Interval<Color> = Interval::exact(Color::ZERO);
/// A cone that changes by more than this across a patch is an edge, which no parabola follows.
const ABRUPT_CONE_CHANGE: f64 = 0.5;

/// One facet as one pixel sees it.
#[derive(Clone)]
pub(crate) struct Footprint<'a> {
    view: &'a View,
    shader: &'a Shader,
    body: &'a Body,
    facet: &'a Facet,
    patch: &'a Patch,
    pub inputs: Interval<SurfaceInputs>,
    pub surface: Surface,
    roughness: Interval,
    pub normals: Normals,
    /// It is there if a normal map is read.
    pub frame: Option<TangentFrame<'a>>,
    /// It is there if the material has layers.
    coatings: Option<Rc<Coatings<'a>>>,
    pixel: DVec2,
    binding: &'a Binding,
}

impl<'a> Footprint<'a> {
    pub fn new(geometry: &'a Geometry, model: &'a Model, patch: &'a Patch, pixel: DVec2) -> Self {
        Self::over_hull(geometry, model, patch, pixel, patch.as_shaded().corners())
    }

    /// For exact values alone, so no texture's range is sought.
    pub fn at_middle(geometry: &'a Geometry, model: &'a Model, patch: &'a Patch, pixel: DVec2) -> Self {
        Self::over_hull(geometry, model, patch, pixel, std::iter::empty())
    }

    /// Its inputs' ranges hold over the hull of `around`.
    fn over_hull(
        geometry: &'a Geometry,
        model: &'a Model,
        patch: &'a Patch,
        pixel: DVec2,
        around: impl Iterator<Item = DVec3>,
    ) -> Self {
        let Model { shader, binding, framing, .. } = model;
        let view = &geometry.view;
        let facet = &geometry.facets[patch.facet as usize];
        let body = &geometry.bodies[facet.body];
        let patch = patch.as_shaded();
        let uniform = body.paint.uniform_inputs(*binding).map(Interval::exact);
        let site = (uniform.is_none() || body.paint.layers.is_some())
            .then(|| facet.site((body, view), (pixel, patch.middle()), around, *binding));
        let inputs = uniform.or_else(|| Some(body.paint.inputs(site.as_ref()?, *binding))).expect("one or the other");
        let normals = Normals::new(facet, body, framing);
        let frame = body.paint.normal_map.filter(|_| framing.reads_normal_maps).map(|map| {
            TangentFrame::new((facet, body, view), normals, map, patch.middle(), (framing, &shader.terms.convention))
        });
        let mut footprint = Self {
            inputs,
            normals,
            frame,
            coatings: None,
            pixel,
            binding,
            surface: Surface {
                direct_share: model.occludes_lights.then(|| inputs.map(|inputs| inputs.occlusion)),
                ..Surface::new(body, inputs.value, binding)
            },
            view,
            shader,
            body,
            facet,
            patch,
            roughness: roughness::at_pixel(
                inputs.map(|inputs| inputs.roughness),
                (facet, body, view),
                &normals,
                pixel,
                &shader.terms.convention,
            ),
        };
        if let (Some(layers), Some(site)) = (&body.paint.layers, &site) {
            footprint.coatings = Some(Rc::new(footprint.coatings(layers, site, framing)));
        }
        footprint.receive(geometry, model);
        footprint
    }

    pub fn object(&self) -> usize {
        self.body.object
    }

    pub fn is_back(&self) -> bool {
        self.facet.is_back
    }

    /// λ for colour, metalness and roughness, emission, normals and occlusion.
    pub fn levels(&self) -> [Option<Interval>; 5] {
        let (middle, corners) = (self.patch.middle(), self.patch.corners());
        let site = self.facet.site((self.body, self.view), (self.pixel, middle), corners, *self.binding);
        self.body.paint.levels(&site, *self.binding)
    }

    pub fn point(&self, position: DVec3) -> SurfacePoint {
        let normal = match &self.frame {
            Some(frame) => frame.normal(position, self.inputs.value.normal_texel),
            None => self.normals.at(position),
        };
        SurfacePoint { position, normal, roughness: self.roughness }
    }

    pub fn shade(&self, position: DVec3) -> Interval<Color> {
        if let Some(patch) = self.layered(position, &[]) {
            return self.through_fog(&patch, &[]);
        }
        let mut radiance = [BLACK];
        self.shader.shade(&self.surface, &[self.point(position)], self.view, &mut radiance);
        radiance[0]
    }

    /// Radiance over the whole patch. The value is the central ray's if that hits it, else its middle's.
    pub fn radiance(&self, is_hit: bool) -> Interval<Color> {
        let radiance = self.over_inputs(&self.patch.polygon, self.patch.centre, is_hit);
        if self.patch.is_unbounded {
            Interval { low: DVec3::ZERO, high: DVec3::splat(f32::MAX.into()), ..radiance }
        } else {
            radiance
        }
    }

    /// The fog's opacity over the patch and wherever else it may be shaded.
    pub fn fog_opacity(&self) -> Interval {
        let at = |point: DVec3| self.shader.fog_opacity(point, self.body.position_error, self.view);
        let mut range = at(self.patch.middle());
        self.patch.corners().for_each(|corner| range.include(&at(corner)));
        range
    }

    /// Radiance over each other place that may be shaded.
    pub fn strays(&self) -> impl Iterator<Item = Interval<Color>> {
        self.patch.strays.iter().map(|polygon| self.over_inputs(polygon, None, false))
    }

    /// Radiance rises with each channel of colour and emission, so their ranges are covered at the ends, as is that of metalness.
    fn extreme_inputs(&self) -> impl Iterator<Item = SurfaceInputs> {
        let Interval { value, low, high } = self.inputs;
        let metals = [low.metalness, high.metalness].into_iter().take(1 + usize::from(low.metalness != high.metalness));
        [low, high].into_iter().flat_map(move |SurfaceInputs { color, emission, .. }| {
            metals.clone().map(move |metalness| SurfaceInputs { color, emission, metalness, ..value })
        })
    }

    fn over_inputs(&self, polygon: &Polygon, centre: Option<DVec3>, is_hit: bool) -> Interval<Color> {
        if self.coatings.is_some() {
            return self.over_layers(polygon, centre, is_hit);
        }
        if self.frame.is_some() || self.body.has_derived_normals && !self.surface.model.lobes().is_empty() {
            return self.over_cone(polygon, centre, is_hit);
        }
        let blurred = self.blurred(polygon);
        let mut range = blurred.over(polygon, centre, is_hit);
        for inputs in self.extreme_inputs().filter(|inputs| *inputs != self.inputs.value) {
            let surface = Surface { inputs, ..blurred.surface };
            range.include(&Self { surface, ..blurred.clone() }.over(polygon, centre, is_hit));
        }
        range
    }

    /// Every normal in the hull of `around`, with any of `texels` if there is a frame for them.
    fn cone(
        &self,
        frame: Option<&TangentFrame>,
        texels: Interval<DVec3>,
        middle: DVec3,
        around: &[DVec3],
    ) -> NormalCone {
        let mut normals = match frame {
            Some(frame) => frame.cone(middle, around.iter().copied(), texels),
            None => {
                let axis = self.normals.at(middle);
                let chord = around.iter().map(|&point| self.normals.at(point).distance(axis)).fold(0.0, f64::max);
                NormalCone { axis, angle: 2.0 * libm::asin((chord / 2.0).min(1.0)) }
            }
        };
        if self.body.has_derived_normals {
            normals.angle += self.normals.derivative_error(self.facet, self.body, self.view, middle);
        }
        normals
    }

    /// Every point and normal in the hull of `around`.
    fn region(&self, middle: DVec3, around: &[DVec3]) -> Region {
        let normals = self.cone(self.frame.as_ref(), self.inputs.map(|inputs| inputs.normal_texel), middle, around);
        let radius = around.iter().map(|point| point.distance(middle)).fold(0.0, f64::max);
        Region { middle, radius, normals, roughness: self.roughness }
    }

    fn over_layers(&self, polygon: &Polygon, centre: Option<DVec3>, is_hit: bool) -> Interval<Color> {
        let around = Vec::from_iter(polygon.points().chain(centre));
        let middle = centre.filter(|_| is_hit).unwrap_or_else(|| polygon.centroid());
        self.layered(middle, &around).map_or(BLACK, |patch| self.through_fog(&patch, &around))
    }

    /// For a normal that is in doubt by more than the patch turns. Samples would add nothing to one bound on it all.
    fn over_cone(&self, polygon: &Polygon, centre: Option<DVec3>, is_hit: bool) -> Interval<Color> {
        let middle = polygon.centroid();
        // Some rasterisers test coverage with snapped vertices but interpolate with exact ones.
        let region = self.region(middle, &Vec::from_iter(polygon.points().chain(centre)));
        let mut inputs = ArrayVec::<SurfaceInputs, 4>::from_iter(self.extreme_inputs());
        inputs.truncate(if self.inputs.low == self.inputs.high { 1 } else { inputs.len() });
        let mut bound = self.shader.leaving_region(&self.surface, &region, &inputs);
        if self.shader.fog.is_some() {
            bound = self.shader.fogged(bound, self.fog_opacity(), self.surface.medium, self.surface.is_additive);
        }
        let mut range = self.shade(centre.filter(|_| is_hit).unwrap_or(middle));
        range.include(&bound);
        range
    }

    /// Where a cone's edge cuts the patch, other lights may be at their extreme on either side of it.
    fn blurred(&self, polygon: &Polygon) -> Self {
        let is_cut = self.shader.lights.iter().any(|light| {
            let Source::Local { position, cone: Some(cone), .. } = &light.source else { return false };
            let (least, most) = polygon.extent(|point| (point - *position).normalize_or_zero().dot(cone.axis));
            let convention = &self.shader.terms.convention;
            cone.share(most, convention) - cone.share(least, convention) > ABRUPT_CONE_CHANGE
        });
        let middle = polygon.centroid();
        let cone_blur = if is_cut { 2.0 * polygon.extent(|point| point.distance(middle)).1 } else { 0.0 };
        Self { surface: Surface { cone_blur, ..self.surface }, ..self.clone() }
    }

    fn over(&self, polygon: &Polygon, centre: Option<DVec3>, is_hit: bool) -> Interval<Color> {
        let is_unlit = self.surface.model.lobes().is_empty();
        if is_unlit && self.shader.fog.is_none() {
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
            self.include_extremes(polygon, &mut range);
        }
        range
    }

    /// The hull of the middle, corners and edge midpoints, plus what a parabola can hide between them.
    fn over_grid(&self, polygon: &Polygon, middle: Interval<Color>) -> Interval<Color> {
        let count = polygon.points().len();
        let mut range = middle;
        let mut rim = DVec3::ZERO;
        let mut points = ArrayVec::<SurfacePoint, 24>::new();
        polygon.edges().for_each(|(from, to)| points.extend([self.point(from), self.point((from + to) / 2.0)]));
        let mut shades = ArrayVec::<Interval<Color>, 24>::new();
        shades.extend(points.iter().map(|_| BLACK));
        self.shader.shade(&self.surface, &points, self.view, &mut shades);
        for (index, [start, halfway]) in shades.as_chunks().0.iter().enumerate() {
            let end = &shades[if index + 1 == count { 0 } else { 2 * index + 2 }];
            let mut edge = *halfway;
            edge.include(start);
            edge.include(end);
            range.include(&edge.bulged(overshoot(start.value, halfway.value, end.value)));
            rim += halfway.value / count as f64;
        }
        // A dome's top is at most an eighth of both second differences above the best sample.
        range.bulged((middle.value - rim) / 2.0)
    }
}
