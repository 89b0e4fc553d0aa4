//! The inputs, normals and axes of a layered material, over part of a facet.

use glam::{DAffine2, DVec3};

use super::Footprint;
use crate::convention::AnisotropyAxes;
use crate::geometry::{Framing, NormalCone, TangentFrame};
use crate::number::{Color, Interval};
use crate::paint::{LayerPaint, NormalMap, Site};
use crate::shading::layered::{Axes, Layered};
use crate::shading::roughness;
use crate::surface::LayerInputs;

/// What is the same across a patch.
pub(super) struct Coatings<'a> {
    inputs: LayerInputs,
    coat_roughness: Interval,
    /// It is there if the coat has a normal map.
    coat_frame: Option<TangentFrame<'a>>,
    /// It is there if the surface is anisotropic.
    grain_frame: Option<TangentFrame<'a>>,
}

impl Coatings<'_> {
    pub fn has_normal_map(&self) -> bool {
        self.coat_frame.is_some()
    }
}

/// The same normals and more, about another axis.
fn about(cone: NormalCone, axis: DVec3) -> NormalCone {
    NormalCone { axis, angle: cone.angle + 2.0 * libm::asin((cone.axis.distance(axis) / 2.0).min(1.0)) }
}

impl<'a> Footprint<'a> {
    pub(super) fn coatings(&self, paint: &LayerPaint, site: &Site, framing: &Framing) -> Coatings<'a> {
        let (place, convention) = ((self.facet, self.body, self.view), &self.shader.terms.convention);
        let frame = |map| TangentFrame::new(place, self.normals, map, self.patch.middle(), (framing, convention));
        let (inputs, coat_map) = (paint.inputs(site, self.binding), paint.coat_normal_map(self.binding));
        let unmapped = NormalMap { uv_set: 0, transform: DAffine2::IDENTITY, scale: 1.0 };
        // glTF's sample code and Babylon.js keep their axes at no strength. three.js and pygfx leave the layer out.
        let grain = inputs.grain.filter(|grain| !grain.is_off || convention.anisotropy_axes == AnisotropyAxes::Crossed);
        Coatings {
            inputs,
            coat_roughness: roughness::at_pixel(inputs.coat_roughness, place, &self.normals, self.pixel, convention),
            coat_frame: coat_map.filter(|_| framing.reads_normal_maps).map(frame),
            grain_frame: grain.map(|_| frame(self.body.paint.normal_map.or(coat_map).unwrap_or(unmapped))),
        }
    }

    /// Its values are those at `middle`, and its ranges hold over the hull of `around`. None if it has no layers.
    pub fn layered(&self, middle: DVec3, around: &[DVec3]) -> Option<Layered> {
        let Coatings { inputs: layers, coat_roughness, coat_frame, grain_frame } = self.coatings.as_deref()?;
        let mut region = self.region(middle, around);
        region.normals = about(region.normals, self.point(middle).normal);
        let own = self.cone(coat_frame.as_ref(), layers.coat_normal_texel, middle, around);
        let coat_normals = match coat_frame {
            Some(frame) => about(own, frame.normal(middle, layers.coat_normal_texel.value)),
            None => (self.shader.terms.layering.coat_normals)(own, region.normals),
        };
        let axes = grain_frame.zip(layers.grain).map(|(frame, grain)| {
            let drift = |&point: &DVec3| {
                let change = frame.at(point) - frame.at(middle);
                change.x_axis.length().max(change.y_axis.length()).max(change.z_axis.length())
            };
            let drift = around.iter().map(drift).fold(0.0, f64::max) + frame.error + self.body.normal_error;
            let form = self.shader.terms.convention.anisotropy_axes;
            let is_rebuilt = form == AnisotropyAxes::Rebuilt && frame.is_from_vertices();
            let (mut frame, mut drift) = (frame.at(middle), drift);
            if is_rebuilt {
                let normals = NormalCone { angle: region.normals.angle + self.body.normal_error, ..region.normals };
                (frame, drift) = Axes::rebuilt(frame, drift, normals);
            }
            Axes::new(frame, drift, &grain, form)
        });
        Some(Layered {
            region,
            inputs: self.inputs,
            layers: *layers,
            coat_normals,
            coat_roughness: *coat_roughness,
            axes,
        })
    }

    /// The radiance that reaches the camera from `patch`, with the value at its middle.
    pub(super) fn through_fog(&self, patch: &Layered, around: &[DVec3]) -> Interval<Color> {
        let at = |point: DVec3| self.shader.fog_opacity(point, self.body.position_error, self.view);
        let mut opacity = at(patch.region.middle);
        around.iter().for_each(|&point| opacity.include(&at(point)));
        let leaving = self.shader.leaving_layers(&self.surface, patch);
        self.shader.fogged(leaving, opacity, self.surface.medium, self.surface.is_additive)
    }
}
