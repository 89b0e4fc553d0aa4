//! What is found once for a whole patch: its shadows, and its light from more than one direction.

use std::f64::consts::SQRT_2;

use glam::{DVec2, DVec3};

use super::Footprint;
use crate::geometry::{CORNERS, Geometry, Receiver};
use crate::model::Model;
use crate::number::{Color, Interval};
use crate::shading::{Spread, SurfacePoint};
use crate::surface::SurfaceInputs;

/// What one source of indirect light adds.
pub(crate) struct Received {
    /// The index of a rectangle in the scene's lights. None is ambient light and the environment together.
    pub rect: Option<usize>,
    pub radiance: Interval<Color>,
}

impl Footprint<'_> {
    /// Of every place that may be shaded.
    fn places(&self) -> Vec<DVec3> {
        self.patch.corners().chain([self.patch.middle()]).collect()
    }

    /// Finds its shadows and its indirect light.
    pub(super) fn receive(&mut self, geometry: &Geometry, model: &Model) {
        if self.surface.model.lobes().is_empty() {
            return;
        }
        if self.body.receives_shadow && self.shader.shadow_maps().next().is_some() {
            let receiver = Receiver::new((self.facet, self.body), &self.normals, self.patch.middle(), &self.places());
            for map in self.shader.shadow_maps() {
                self.surface.shades[map.slot] = model.shadowing.shade(geometry, map, receiver, *self.binding);
            }
            if model.shadowing.dims_emission {
                self.dim_emission();
            }
        }
        self.receive_indirect_light(model);
    }

    fn dim_emission(&mut self) {
        let dimmed = |inputs: SurfaceInputs, share| SurfaceInputs { emission: inputs.emission * share, ..inputs };
        self.inputs = self.inputs.zip(self.surface.shades[0].share(), dimmed);
        self.surface.inputs = self.inputs.value;
    }

    fn receive_indirect_light(&mut self, model: &Model) {
        let share = if model.shadowing.dims_indirect { self.surface.shades[0].share() } else { Interval::exact(1.0) };
        for Received { rect, radiance } in self.received() {
            let radiance = if rect.is_none() { radiance.times(share.map(Color::splat)) } else { radiance };
            self.surface.indirect = self.surface.indirect + radiance;
        }
    }

    /// A bound on the mirror direction's change between two pixels of a quad. A normal map may turn it right round.
    fn mirror_turning(&self) -> f64 {
        const RIGHT_ROUND: f64 = 2.0;
        let is_mapped = self.frame.is_some() || self.coatings.as_ref().is_some_and(|own| own.has_normal_map());
        if !self.shader.terms.convention.ambient_specular || is_mapped {
            return RIGHT_ROUND;
        }
        let mirror = |offset: DVec2| {
            let point = self.facet.cast(self.body, self.view, self.pixel + offset)?;
            Some((self.normals.at(point), self.view.toward_eye(point)))
        };
        let change = |offset: DVec2| {
            let ((normal, eye), (other_normal, other_eye)) = (mirror(DVec2::ZERO)?, mirror(offset)?);
            Some(2.0 * normal.distance(other_normal) + eye.distance(other_eye))
        };
        // Leaning towards the normal shortens the mirror direction, and so magnifies its change, by up to √2.
        CORNERS.into_iter().map(|corner| SQRT_2 * change(corner).unwrap_or(RIGHT_ROUND)).fold(0.0, f64::max)
    }

    pub fn received(&self) -> Vec<Received> {
        let indirect = &self.shader.indirect;
        if indirect.is_absent() {
            return Vec::new();
        }
        let (middle, places) = (self.patch.middle(), self.places());
        if let Some(patch) = self.layered(middle, &places) {
            let radiance = self.shader.surrounding_layers(&self.surface, &patch, self.mirror_turning());
            return vec![Received { rect: None, radiance }];
        }
        let region = self.region(middle, &places);
        let corners: Vec<SurfacePoint> =
            self.patch.corners().filter(|_| !indirect.rects.is_empty()).map(|corner| self.point(corner)).collect();
        let is_in_doubt = self.frame.is_some() || self.body.has_derived_normals;
        let doubt = if is_in_doubt { 2.0 * region.normals.angle } else { 0.0 };
        let spread =
            Spread { point: self.point(middle), region, corners: &corners, doubt, turning: self.mirror_turning() };

        let surrounding =
            indirect.surrounds().then(|| (None, self.shader.surrounding(&self.surface, &self.inputs, &spread)));
        let rects = indirect
            .rects
            .iter()
            .map(|rect| (Some(rect.index), self.shader.under_rect(rect, &self.surface, &self.inputs, &spread)));
        surrounding.into_iter().chain(rects).map(|(rect, radiance)| Received { rect, radiance }).collect()
    }
}
