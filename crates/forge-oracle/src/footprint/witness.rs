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
            let roughness = match self.normals.is_smooth() {
                true => roughness::at_pixel(own, place, &self.normals, pixel, convention),
                false => self.roughness,
            };
            SurfacePoint { position, normal: self.normals.at(position), roughness }
        }));
        centres.lit.resize(centres.points.len(), Color::ZERO);
        self.shader.lit_exactly(&self.surface, &centres.points, &mut centres.lit);
        let given_off = self.surface.model.given_off(&self.surface.inputs);
        centres.radiance.clear();
        centres.radiance.extend(
            centres
                .points
                .iter()
                .zip(&centres.lit)
                .map(|(point, &lit)| self.fogged(Interval::exact(lit + given_off), point.position)),
        );
    }

    /// The hull of its one point at each end of what its textures and shadows may give.
    ///
    /// None if that is unlikely to hold the pixel. Unless it `needs_value`, the value is only one of those ends.
    pub fn witness_at_point(&self, needs_value: bool) -> Option<Interval<Color>> {
        let ends = self.ends().filter(|_| self.frame.is_none() && self.coatings.is_none())?;
        let point = self.point(self.patch.middle());
        let sample = |surface| self.hull(surface, &[point]);
        let mut range = sample(&ends[0]);
        range.include(&sample(&ends[1]));
        if needs_value {
            range.value = sample(&self.surface).value;
        }
        Some(range)
    }

    /// The same with samples at `places` too, which are in the pixel's box, and at the ends of roughness and of a normal map.
    pub fn witness_among(&self, places: [DVec3; 4]) -> Interval<Color> {
        if self.coatings.is_some() {
            return self.shade(self.patch.middle());
        }
        let points = self.variations(places);
        let mut range = self.hull(&self.surface, &points);
        self.ends().iter().flatten().for_each(|end| range.include(&self.hull(end, &points)));
        range
    }

    /// The surface at its darkest and at its brightest. None if those are the same.
    fn ends(&self) -> Option<[Surface; 2]> {
        let Interval { value, low, high } = &self.inputs;
        let is_in_band = self.surface.shades.iter().any(|shade| matches!(shade, Shade::Band { .. }));
        let is_ranged = (low.color, low.emission, low.metalness) != (high.color, high.emission, high.metalness);
        let end = |&SurfaceInputs { color, emission, .. }: &SurfaceInputs, metalness, is_blocked| Surface {
            inputs: SurfaceInputs { color, emission, metalness, ..*value },
            shades: self.surface.shades.map(|shade| shade.settled(is_blocked)),
            ..self.surface
        };
        // Away from its highlights, a metal is the darker.
        (is_in_band || is_ranged).then(|| [end(low, high.metalness, true), end(high, low.metalness, false)])
    }

    /// Its value is the first point's.
    fn hull<const COUNT: usize>(&self, surface: &Surface, points: &[SurfacePoint; COUNT]) -> Interval<Color> {
        let (mut lit, unlit) = ([Color::ZERO; COUNT], surface.unlit(&surface.inputs));
        self.shader.lit_exactly(surface, points, &mut lit);
        if self.shader.fog.is_none() {
            let mut range = Interval::exact(lit[0]);
            lit.iter().for_each(|&one| range.include(&Interval::exact(one)));
            return unlit + range;
        }
        let sample = |at: usize| self.fogged(unlit + Interval::exact(lit[at]), points[at].position);
        let mut range = sample(0);
        (1..COUNT).for_each(|at| range.include(&sample(at)));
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

    #[inline(always)]
    fn fogged(&self, leaving: Interval<Color>, point: DVec3) -> Interval<Color> {
        if self.shader.fog.is_none() {
            return leaving;
        }
        let opacity = self.shader.fog_opacity(point, self.body.position_error, self.view);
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
