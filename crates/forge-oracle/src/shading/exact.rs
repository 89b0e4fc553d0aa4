//! What the punctual lights add to points that each have their own material, with no range round it.

use std::borrow::Borrow;

use super::brdf::Lobe;
use super::lighting::Points;
use super::{Shader, Surface, SurfacePoint, dfg, microfacet};
use crate::convention::Multiscatter;
use crate::number::{Color, LaneWork, PerPoint, Rgb, Triple, on_wide_lanes, one_by_one};
use crate::surface::LobeInputs;

/// One choice of everything that a correct renderer may shade a pixel with.
#[derive(Clone, Copy)]
pub(crate) struct ExactPoint {
    /// Only the value of its roughness is read.
    pub point: SurfacePoint,
    pub color: Color,
    pub metalness: f64,
    /// A bit for each shadow map that keeps its light from it.
    pub shadows: u8,
}

impl Borrow<SurfacePoint> for ExactPoint {
    #[inline(always)]
    fn borrow(&self) -> &SurfacePoint {
        &self.point
    }
}

struct Sums<'a> {
    shader: &'a Shader,
    surface: &'a Surface,
    points: &'a [ExactPoint],
    radiance: &'a mut [Color],
}

impl LaneWork for Sums<'_> {
    #[inline(always)]
    fn run<P: PerPoint>(&mut self, zero: P) {
        for (points, radiance) in self.points.chunks(P::COUNT).zip(self.radiance.chunks_mut(P::COUNT)) {
            let Triple([red, green, blue]) = self.shader.sum_lights_exactly(zero, self.surface, points);
            for (point, radiance) in radiance.iter_mut().enumerate() {
                *radiance = Color::new(red.get(point), green.get(point), blue.get(point));
            }
        }
    }
}

impl Shader {
    /// The inputs of `surface` are not read, and it must be lit. No lobe may have been replaced.
    pub fn lit_exactly(&self, surface: &Surface, points: &[ExactPoint], radiance: &mut Vec<Color>) {
        radiance.clear();
        radiance.resize(points.len(), Color::ZERO);
        let mut sums = Sums { shader: self, surface, points, radiance };
        match points.len() {
            _ if surface.model.lobes().is_empty() => {}
            1 => one_by_one(&mut sums),
            _ => on_wide_lanes(self.instructions, &mut sums),
        }
    }

    /// The ends of each interval are never read, so the compiler leaves them out.
    #[inline(always)]
    fn sum_lights_exactly<P: PerPoint>(&self, zero: P, surface: &Surface, exact: &[ExactPoint]) -> Rgb<P> {
        let (points, convention) = (Points::new(zero, exact, self.projection), &self.terms.convention);
        let black = Rgb::constant(Color::ZERO, zero);
        let mut inputs = LobeInputs { color: black, metalness: zero, roughness: points.roughness.value };
        for index in 0..P::COUNT {
            let point = &exact[index.min(exact.len() - 1)];
            for channel in 0..3 {
                inputs.color.0[channel].set(index, point.color[channel]);
            }
            inputs.metalness.set(index, point.metalness);
        }
        let (mut sum, mut albedo_to_eye) = (black, None);
        for light in &self.lights {
            if !light.may_reach(points.position, surface.position_error) {
                continue;
            }
            let incidence = self.incidence(light, surface, &points);
            let mut share = incidence.share.value;
            if let Some(map) = &light.shadow {
                let mut reaching = zero;
                for (index, point) in exact.iter().enumerate() {
                    reaching.set(index, f64::from(!point.shadows >> map.slot & 1));
                }
                share = share * reaching;
            }
            if !zero.any_below(share) {
                continue;
            }
            let angles = points.angles(&incidence, convention).exact();
            let (mut previous, mut reflectance) = (black, black);
            for lobe in surface.model.lobes() {
                previous = match (lobe, convention.multiscatter) {
                    // The table is slow to read, and one of its two readings serves every light.
                    (Lobe::Multiscatter, form @ (Multiscatter::ThreeWebgpu | Multiscatter::ThreeWebgl)) => {
                        let to_eye = match albedo_to_eye {
                            Some(known) => known,
                            None => *albedo_to_eye.insert(dfg::sample(inputs.roughness, angles.n_dot_v, 0.0).albedo),
                        };
                        let to_light = dfg::sample(inputs.roughness, angles.n_dot_l, 0.0).albedo;
                        microfacet::multiple_scattering(inputs.f0(), [to_eye, to_light], form)
                    }
                    _ => lobe.reflectance(&inputs, &angles, previous, convention, 0.0),
                };
                reflectance = reflectance + previous;
            }
            sum = sum + reflectance * (Rgb::constant(light.strength, share) * share);
        }
        sum
    }
}
