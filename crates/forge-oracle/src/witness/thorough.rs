//! The second witness of a pixel: samples at the corners of its box, and at the ends of all that is in doubt.

use std::array::from_fn;
use std::f64::consts::FRAC_1_SQRT_2;

use glam::{DVec2, DVec3};

use super::run::{HULL_ALLOWANCE, Run, Scratch, witness};
use crate::estimate::Estimate;
use crate::geometry::{CORNERS, Receiver};
use crate::number::Interval;
use crate::paint::Effort;
use crate::shading::{ExactPoint, SurfacePoint, roughness};

impl Run<'_> {
    pub fn corners_of_box(&self, x: u32) -> [DVec3; 4] {
        CORNERS.map(|corner| self.cast(self.pixel(x) + corner * self.body.shift))
    }

    /// `places` are in the pixel's box.
    pub fn among(&self, x: u32, places: [DVec3; 4], Scratch { points, lit, .. }: &mut Scratch) -> Estimate {
        let (shader, pixel) = (&self.model.shader, self.pixel(x));
        let quad @ [centre, ..] = self.quad(pixel);
        let inputs = self.inputs(quad, Effort::Thorough);
        let (own, place) = (inputs.map(|inputs| inputs.roughness), (self.facet, self.body, self.view));
        let roughness = roughness::at_pixel(own, place, &self.normals, pixel, &shader.terms.convention);
        let normals = self.normals_at(centre, places, inputs.map(|inputs| inputs.normal_texel));

        // The darkest inputs in the deepest shadow, and the brightest in the least.
        let [most_shadows, fewest_shadows] = self.shadows_at_ends(centre);
        let Interval { low, high, .. } = &inputs;
        let ends = [(low.color, high.metalness, most_shadows), (high.color, low.metalness, fewest_shadows)];
        let is_exact = ends[0] == ends[1];
        points.clear();
        for (color, metalness, shadows) in ends.into_iter().take(2 - usize::from(is_exact)) {
            // The centre, and then each place at one end of roughness and most of them at the other.
            points.extend((0..8).map(|sample| {
                let (position, normal, roughness) = match sample {
                    0 => (centre, normals[0], roughness.value),
                    _ => (places[sample / 2], normals[1 + sample / 2], [roughness.low, roughness.high][sample % 2]),
                };
                let point = SurfacePoint { position, normal, roughness: Interval::exact(roughness) };
                ExactPoint { point, color, metalness, shadows }
            }));
        }
        shader.lit_exactly(&self.surface, points, lit);

        let mut unlit = inputs.map(|inputs| self.surface.model.given_off(&inputs));
        if self.is_surrounded() {
            let turned = if self.frame.is_some() { &normals[..] } else { &normals[..1] };
            let directions = (turned, self.view.toward_eye(centre));
            unlit = unlit + shader.surrounding_among(&self.surface, &inputs, directions, roughness);
        }
        let sample = |at: usize| self.fogged(unlit + Interval::exact(lit[at]), points[at].point.position);
        let mut range = sample(0);
        (1..points.len()).for_each(|at| range.include(&sample(at)));
        // The first samples of the two ends differ only in their inputs and shadows.
        range.value = range.value.midpoint(sample(if is_exact { 0 } else { 8 }).value);
        witness(range, HULL_ALLOWANCE)
    }

    /// As in [`ExactPoint`]: the maps that may keep their light from a point, and those that must.
    ///
    /// The patch's beam is wider, so it is in doubt wherever the point's is.
    fn shadows_at_ends(&self, point: DVec3) -> [u8; 2] {
        self.shadow_maps().fold([0; 2], |[may, must], map| {
            let receiver = Receiver::new((self.facet, self.body), &self.normals, point, &[point]);
            let share = self.geometry.shade(map, &receiver, true, self.model.binding).share();
            [may | u8::from(share.low == 0.0) << map.slot, must | u8::from(share.high == 0.0) << map.slot]
        })
    }

    /// The centre's, and then one that the pixel may have for each place.
    fn normals_at(&self, centre: DVec3, places: [DVec3; 4], texels: Interval<DVec3>) -> [DVec3; 5] {
        let signs = |at: usize| at.checked_sub(1).map_or(DVec2::ZERO, |corner| CORNERS[corner]);
        if let Some(frame) = &self.frame {
            let reach = (texels.high - texels.low) / 2.0;
            return frame.normals(centre, from_fn(|at| texels.value + reach * signs(at).extend(0.0)));
        }
        let exact = self.normals.at(centre);
        if self.body.has_derived_normals {
            let tilt = self.normals.derivative_error(self.facet, self.body, self.view, centre).min(1.0) / 2.0;
            let (across, up) = exact.any_orthonormal_pair();
            return from_fn(|at| {
                (exact + (across * signs(at).x + up * signs(at).y) * tilt * FRAC_1_SQRT_2).normalize()
            });
        }
        from_fn(|at| at.checked_sub(1).map_or(exact, |corner| self.normals.at(places[corner])))
    }
}
