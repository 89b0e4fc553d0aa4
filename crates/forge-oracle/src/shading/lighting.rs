//! The sum of a scene's lights at up to eight points of one surface.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};
use glam::DVec3;

use super::brdf::{self, Angles, Lobes};
use super::lanes::{LANES, Lanes, Triple, saturate, through};
use super::light::{Arrival, Lamp};
use super::{DIRECTION_ERROR, Shader, Surface, SurfacePoint};
use crate::LightTerms;
use crate::estimate::{Estimate, Factor};
use crate::geometry::View;
use crate::paint::Reflectance;

/// Lanes that have no point of their own repeat the last.
struct Points<S: Simd> {
    simd: S,
    position: Triple<S>,
    normal: Triple<S>,
    toward_eye: Triple<S>,
    roughness: Factor<Lanes<S>>,
}

/// What one light adds to each point.
struct Contribution<S: Simd> {
    arrival: Arrival<S>,
    incidence: Factor<Lanes<S>>,
    lobes: Lobes<S>,
    radiance: Factor<Triple<S>>,
}

impl<S: Simd> Points<S> {
    #[inline(always)]
    fn new(simd: S, points: &[SurfacePoint], has_eye: bool) -> Self {
        let mut columns = [Lanes::splat(simd, 0.0); 9];
        for lane in 0..LANES {
            let SurfacePoint { position: at, normal, roughness } = points[lane.min(points.len() - 1)];
            let row = [at.x, at.y, at.z, normal.x, normal.y, normal.z, roughness.value, roughness.low, roughness.high];
            for (column, value) in columns.iter_mut().zip(row) {
                column[lane] = value;
            }
        }
        let [x, y, z, normal @ .., value, low, high] = columns;
        let position = Triple([x, y, z]);
        let toward_eye = if has_eye { position * (-1.0 / position.length()) } else { Triple::splat(simd, DVec3::Z) };
        Self { simd, position, normal: Triple(normal), toward_eye, roughness: Factor { value, low, high } }
    }
}

impl Shader {
    fn has_eye(&self, view: &View) -> bool {
        view.is_perspective || self.model.flaws.view_from_eye
    }

    #[inline(always)]
    pub(super) fn sum_lights<S: Simd>(
        &self,
        simd: S,
        surface: &Surface,
        points: &[SurfacePoint],
        view: &View,
        radiance: &mut [Estimate],
    ) {
        let lanes = Points::new(simd, points, self.has_eye(view));
        let lists = Vec::from_iter(
            self.lookup.iter().flat_map(|lookup| points.iter().map(|point| lookup.at(point.position, view))),
        );
        let mut sum = Factor::exact(Triple::splat(simd, DVec3::ZERO));
        for (index, lamp) in self.lamps.iter().enumerate() {
            if lamp.may_reach(simd, lanes.position, surface.position_error) {
                let mut added = self.contribution(lamp, surface, &lanes).radiance;
                if !lists.is_empty() {
                    let is_listed = |lane: usize| lists.get(lane).is_some_and(|is_listed| is_listed(index));
                    added = added * Factor::exact(Lanes::from_fn(simd, |lane| f64::from(is_listed(lane))));
                }
                sum = sum + added;
            }
        }
        for (lane, radiance) in radiance.iter_mut().enumerate().take(points.len()) {
            *radiance = sum.lane(lane);
        }
    }

    #[inline(always)]
    fn contribution<S: Simd>(&self, lamp: &Lamp, surface: &Surface, points: &Points<S>) -> Contribution<S> {
        let (simd, arrival) = (points.simd, lamp.arrival(points.simd, points.position, surface, &self.model));
        let angle_error = DIRECTION_ERROR + arrival.direction_error;
        let incidence = through!(|cosine| saturate(cosine), points.normal.dot(arrival.toward_light), angle_error);
        let share = arrival.falloff * arrival.window * arrival.cone * incidence;
        let is_lit = share.high.simd_gt(0.0).any_true();
        let lobes = match surface.material {
            Reflectance::Lambert { color } if is_lit => brdf::lambert(simd, color.into()),
            Reflectance::Standard { base_color, metalness, .. } if is_lit => {
                let angles = Angles::new(points.normal, arrival.toward_light, points.toward_eye, angle_error);
                brdf::standard((base_color.into(), metalness), points.roughness, &angles, &self.model)
            }
            _ => brdf::lambert(simd, DVec3::ZERO),
        };
        let radiance = lobes.total() * Factor::exact(Triple::splat(simd, lamp.strength)) * share;
        Contribution { arrival, incidence, lobes, radiance }
    }

    /// What one lamp adds to one point.
    pub fn terms(&self, lamp: &Lamp, surface: &Surface, point: SurfacePoint, view: &View) -> LightTerms {
        dispatch!(Level::baseline(), simd => {
            let Contribution { arrival, incidence, lobes, radiance } =
                self.contribution(lamp, surface, &Points::new(simd, &[point], self.has_eye(view)));
            LightTerms {
                toward_light: view.direction_to_world(arrival.toward_light.lane(0)).into(),
                distance: lamp.distance(point.position),
                strength: lamp.strength.into(),
                falloff: arrival.falloff.value[0],
                window: arrival.window.value[0],
                cone: arrival.cone.value[0],
                n_dot_l: incidence.value[0],
                diffuse: lobes.diffuse.lane(0).into(),
                specular: lobes.specular.value.lane(0).into(),
                multiscatter: lobes.multiscatter.value.lane(0).into(),
                radiance: radiance.value.lane(0).into(),
            }
        })
    }
}
