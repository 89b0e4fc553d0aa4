//! Neighbouring pixels of a row whose central rays meet one facet, and what their witnesses share.

use std::ops::Range;

use glam::{DVec2, DVec3};

use crate::candidate::Candidate;
use crate::estimate::Estimate;
use crate::geometry::{
    Body, Facet, Geometry, Interpolant, Normals, Scanline, ShadowMap, TangentFrame, View, diagonals,
};
use crate::model::Model;
use crate::number::{Color, Interval};
use crate::oracle::Oracle;
use crate::paint::Effort;
use crate::rounding::with_part_of_allowance;
use crate::shading::{ExactPoint, Surface};
use crate::surface::SurfaceInputs;

/// Of the allowance for a shader's arithmetic. The whole interval has the same centre, summed in another order.
pub(super) const CENTRE_ALLOWANCE: f64 = 0.9;
/// The same for a hull of samples, which may read a table between the knots at which the whole interval does.
pub(super) const HULL_ALLOWANCE: f64 = 0.25;

pub(super) struct Run<'a> {
    pub geometry: &'a Geometry,
    pub view: &'a View,
    pub model: &'a Model,
    pub facet: &'a Facet,
    pub body: &'a Body,
    line: &'a Scanline<'a>,
    pub columns: Range<u32>,
    /// Pixels from each centre that are surely on the facet, and in the pixel's box.
    reach: f64,
    pub interpolant: Interpolant,
    pub normals: Normals,
    /// It is there if a normal map is read.
    pub frame: Option<TangentFrame<'a>>,
    /// Its inputs are the material's factors.
    pub surface: Surface,
    /// All of each witness but its radiance.
    pub kind: Candidate,
}

/// It is kept from one run of a row to the next, to save allocating.
#[derive(Default)]
pub(super) struct Scratch {
    pub points: Vec<ExactPoint>,
    /// What the punctual lights add to each of those.
    pub lit: Vec<Color>,
    pub radiance: Vec<Estimate>,
}

impl<'a> Run<'a> {
    /// None for a material with layers, whose bounds need a whole patch, and where a normal map's frame is noise.
    pub fn new(
        oracle: &'a Oracle,
        line: &'a Scanline,
        facet: u32,
        columns: Range<u32>,
        fills_boxes: bool,
    ) -> Option<Self> {
        let (geometry, model) = (&*oracle.geometry, &oracle.model);
        let (view, body, facet) = (&geometry.view, geometry.body_of(facet), &geometry.facets[facet as usize]);
        let first = facet.cast(body, view, line.pixel(columns.start.into())).filter(|_| body.paint.layers.is_none())?;
        let normals = Normals::new(facet, body, &model.framing).simplified();
        let frame = body.paint.normal_map.map(|map| {
            TangentFrame::new(
                (facet, body, view),
                normals,
                map,
                first,
                (&model.framing, &model.shader.terms.convention),
            )
        });
        let opacity = || model.shader.fog_opacity(first, body.position_error, view);
        frame.is_none_or(|frame| frame.error < 1.0).then(|| Self {
            geometry,
            view,
            model,
            facet,
            body,
            line,
            columns,
            reach: if fills_boxes { body.shift } else { 0.0 },
            interpolant: Interpolant::new(facet, body, model.binding),
            normals,
            frame,
            surface: Surface::new(body, body.paint.factors, &model.binding),
            kind: Candidate {
                object: Some(body.object),
                opaque_object: Some(body.object),
                is_subject: true,
                alpha: [1.0; 3],
                late_fog: model.late_fog.map(|_| model.shader.deferred_fog(opacity(), body.paint.medium)),
                ..oracle.background()
            },
        })
    }

    #[inline(always)]
    pub fn pixel(&self, x: u32) -> DVec2 {
        self.line.pixel(x.into())
    }

    #[inline(always)]
    pub fn cast(&self, pixel: DVec2) -> DVec3 {
        self.facet.cast(self.body, self.view, pixel).unwrap_or(DVec3::NAN)
    }

    /// What a pixel shows, and then its two neighbours in a quad.
    #[inline(always)]
    pub fn quad(&self, pixel: DVec2) -> [DVec3; 3] {
        let toward = diagonals(pixel, self.view).next().expect("a pixel is in a quad");
        // A ray along the horizon meets no plane. The whole interval puts such a neighbour at the eye too.
        let neighbour = |step: DVec2| self.facet.cast(self.body, self.view, pixel + step).unwrap_or(DVec3::ZERO);
        [self.cast(pixel), neighbour(toward.with_y(0.0)), neighbour(toward.with_x(0.0))]
    }

    #[inline(always)]
    pub fn inputs(&self, quad @ [here, beside, above]: [DVec3; 3], effort: Effort) -> Interval<SurfaceInputs> {
        if self.body.paint.is_uniform {
            return Interval::exact(self.surface.inputs);
        }
        // Under perspective a step to the next pixel may overstate the change within the box, by less than this share.
        let excess = 4.0 * (beside.z - here.z).abs().max((above.z - here.z).abs()) / -here.z;
        let reach = self.reach * if self.view.is_perspective { (0.99 - excess).max(0.0) } else { 0.99 };
        self.body.paint.inputs_at(&self.interpolant.spot(quad, reach), effort, self.model.binding)
    }

    pub fn is_lit(&self) -> bool {
        !self.surface.model.lobes().is_empty()
    }

    pub fn is_surrounded(&self) -> bool {
        self.is_lit() && self.model.shader.indirect.surrounds()
    }

    /// Those that may keep light from it.
    pub fn shadow_maps(&self) -> impl Iterator<Item = &'a ShadowMap> + use<'a> {
        let is_shadowed = self.is_lit() && self.body.receives_shadow;
        self.model.shader.shadow_maps().filter(move |_| is_shadowed)
    }

    #[inline(always)]
    pub fn fogged(&self, leaving: Interval<Color>, point: DVec3) -> Interval<Color> {
        let shader = &self.model.shader;
        if shader.fog.is_none() {
            return leaving;
        }
        let opacity = shader.fog_opacity(point, self.body.position_error, self.view);
        shader.fogged(leaving, opacity, self.surface.medium, self.surface.is_additive)
    }
}

/// With that part of the allowance for a shader's arithmetic.
#[inline(always)]
pub(super) fn witness(radiance: Interval<Color>, allowance: f64) -> Estimate {
    Estimate(with_part_of_allowance(radiance, allowance))
}
