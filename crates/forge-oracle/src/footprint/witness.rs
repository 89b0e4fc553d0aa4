//! Exact samples of what one pixel may show. A continuous surface takes every value between two of them.

use std::array::from_fn;
use std::f64::consts::FRAC_1_SQRT_2;

use glam::{DVec2, DVec3};

use super::Footprint;
use crate::geometry::Shade;
use crate::number::{Color, Interval, LANES};
use crate::shading::{Surface, SurfacePoint, roughness};
use crate::surface::SurfaceInputs;

/// The signs of a square's corners.
const SIGNS: [[bool; 2]; 4] = [[false, false], [true, true], [true, false], [false, true]];

impl Footprint<'_> {
    /// Whether [`Self::centres`] serves its facet: nothing differs from pixel to pixel but position and normal.
    pub fn is_plain(&self) -> bool {
        self.body.paint.is_uniform && self.coatings.is_none() && self.shader.indirect.is_absent()
    }

    /// The radiance at the centre of each of `pixels` of its facet, with no range but that of fog's arithmetic.
    pub fn centres(&self, pixels: impl Iterator<Item = DVec2>, centres: &mut Centres) {
        let (place, convention) = ((self.facet, self.body, self.view), &self.shader.terms.convention);
        let own = Interval::exact(self.inputs.value.roughness);
        centres.points.clear();
        centres.points.extend(pixels.map(|pixel| {
            let position = self.facet.cast(self.body, self.view, pixel).unwrap_or(DVec3::NAN);
            let roughness = match self.body.is_smooth() {
                true => roughness::at_pixel(own, place, &self.normals, pixel, convention),
                false => self.roughness,
            };
            SurfacePoint { position, normal: self.normals.at(position), roughness }
        }));
        centres.lit.resize(centres.points.len(), Color::ZERO);
        self.shader.lit_exactly(&self.surface, &centres.points, &mut centres.lit);
        let given_off = self.surface.model.given_off(&self.surface.inputs);
        centres.radiance.clear();
        centres.radiance.extend(centres.points.iter().zip(&centres.lit).map(|(point, &lit)| {
            let leaving = Interval::exact(lit + given_off);
            self.opacity_at(point.position).map_or(leaving, |opacity| self.fogged(leaving, opacity))
        }));
    }

    /// The hull of samples at its one point and at `places`, which are in the pixel's box.
    ///
    /// They take the ends of what the point's textures, roughness and shadows may be.
    pub fn witness(&self, places: [DVec3; 4]) -> Interval<Color> {
        if self.coatings.is_some() {
            return self.shade(self.patch.middle());
        }
        let points = self.variations(places);
        let opacities = points.each_ref().map(|point| self.opacity_at(point.position));
        let hull = |surface: &Surface| {
            let (mut lit, unlit) = ([Color::ZERO; LANES], surface.unlit(&surface.inputs));
            self.shader.lit_exactly(surface, &points, &mut lit);
            let sample = |lane: usize| {
                let leaving = unlit + Interval::exact(lit[lane]);
                opacities[lane].map_or(leaving, |opacity| self.fogged(leaving, opacity))
            };
            let mut range = sample(0);
            (1..LANES).for_each(|lane| range.include(&sample(lane)));
            range
        };
        let mut range = hull(&self.surface);
        let Interval { value, low, high } = self.inputs;
        let is_in_band = self.surface.shades.iter().any(|shade| matches!(shade, Shade::Band { .. }));
        if is_in_band || (low.color, low.emission, low.metalness) != (high.color, high.emission, high.metalness) {
            // Away from its highlights, a metal is the darker.
            for (end, metalness, is_blocked) in [(low, high.metalness, true), (high, low.metalness, false)] {
                let inputs = SurfaceInputs { color: end.color, emission: end.emission, metalness, ..value };
                let shades = self.surface.shades.map(|shade| shade.settled(is_blocked));
                range.include(&hull(&Surface { inputs, shades, ..self.surface }));
            }
        }
        range
    }

    /// The exact point, and then each place at one end of roughness and most of them at the other.
    fn variations(&self, places: [DVec3; 4]) -> [SurfacePoint; LANES] {
        let (centre, normals) = (self.patch.middle(), self.normals_at(places));
        from_fn(|lane| {
            let roughness = if lane % 2 == 0 { self.roughness.low } else { self.roughness.high };
            match lane {
                0 => SurfacePoint { position: centre, normal: normals[4], roughness: self.roughness },
                _ => SurfacePoint {
                    position: places[lane / 2],
                    normal: normals[lane / 2],
                    roughness: Interval::exact(roughness),
                },
            }
        })
    }

    /// One that the pixel may have for each place, and then its exact one.
    fn normals_at(&self, places: [DVec3; 4]) -> [DVec3; 5] {
        let centre = self.patch.middle();
        if let Some(frame) = &self.frame {
            let Interval { value, low, high } = self.inputs.map(|inputs| inputs.normal_texel);
            let end = |axis: usize, is_high: bool| if is_high { high[axis] } else { low[axis] };
            let corner = |&[x, y]: &[bool; 2]| DVec3::new(end(0, x), end(1, y), value.z);
            return frame.normals(centre, from_fn(|at| SIGNS.get(at).map_or(value, corner)));
        }
        let exact = self.normals.at(centre);
        if self.body.has_derived_normals {
            let tilt = self.normals.derivative_error(self.facet, self.body, self.view, centre).min(1.0) / 2.0;
            let (across, up) = exact.any_orthonormal_pair();
            let step = |is_high: bool| FRAC_1_SQRT_2 * if is_high { tilt } else { -tilt };
            let tilted = |&[x, y]: &[bool; 2]| (exact + across * step(x) + up * step(y)).normalize();
            return from_fn(|at| SIGNS.get(at).map_or(exact, tilted));
        }
        from_fn(|at| places.get(at).map_or(exact, |&place| self.normals.at(place)))
    }

    /// None with no fog.
    fn opacity_at(&self, point: DVec3) -> Option<Interval> {
        self.shader.fog.is_some().then(|| self.shader.fog_opacity(point, self.body.position_error, self.view))
    }

    fn fogged(&self, leaving: Interval<Color>, opacity: Interval) -> Interval<Color> {
        self.shader.fogged(leaving, opacity, self.surface.medium, self.surface.is_additive)
    }
}

/// The centres of some pixels. It is kept from one stretch of a row to the next, to save allocating.
#[derive(Default)]
pub(crate) struct Centres {
    points: Vec<SurfacePoint>,
    lit: Vec<Color>,
    pub radiance: Vec<Interval<Color>>,
}
