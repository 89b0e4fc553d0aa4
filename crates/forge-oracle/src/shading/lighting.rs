//! The sum of a scene's lights at one point of a surface, or at several.

use std::borrow::Borrow;

use glam::DVec3;

use super::brdf::{Angles, Lobe, lambert};
use super::errors::{DIRECTION_ERROR, SINE_SQUARED_ERROR};
use super::light::{Incoming, ViewLight};
use super::{Shader, Surface, SurfacePoint};
use crate::convention::{Convention, Diffuse, FacingAway};
use crate::number::{Color, Exact, Interval, LaneWork, PerPoint, Real, Rgb, Triple};
use crate::scene::Projection;

/// Points that are shaded together. Lanes that have no point of their own repeat the last.
pub(super) struct Points<P> {
    pub position: Triple<P>,
    normal: Triple<P>,
    toward_eye: Triple<P>,
    pub roughness: Interval<P>,
}

/// One light as each point receives it.
pub(super) struct Incidence<P> {
    incoming: Incoming<P>,
    /// Radians by which the direction to the light, or to the eye, may be off.
    angle_error: P,
    n_dot_l: Interval<P>,
    /// The share of the light's strength that falls on the surface.
    pub share: Interval<P>,
}

/// The exact factors of what one light adds to one point.
pub(crate) struct LightFactors {
    pub toward_light: DVec3,
    pub falloff: f64,
    pub window: f64,
    pub cone: f64,
    pub n_dot_l: f64,
    /// Empty where no light arrives.
    pub lobes: Vec<(Lobe, Color)>,
    pub radiance: Color,
}

/// The radiance that leaves each point.
pub(super) struct Sums<'a> {
    pub shader: &'a Shader,
    pub surface: &'a Surface,
    pub points: &'a [SurfacePoint],
    pub radiance: &'a mut [Interval<Color>],
}

impl LaneWork for Sums<'_> {
    #[inline(always)]
    fn run<P: PerPoint>(&mut self, zero: P) {
        for (points, radiance) in self.points.chunks(P::COUNT).zip(self.radiance.chunks_mut(P::COUNT)) {
            self.shader.sum_lights(zero, self.surface, points, radiance);
        }
    }
}

impl<P: PerPoint> Points<P> {
    #[inline(always)]
    pub fn new(zero: P, points: &[impl Borrow<SurfacePoint>], projection: Projection) -> Self {
        let mut position = Triple([zero; 3]);
        let mut normal = Triple([zero; 3]);
        let mut roughness = Interval::exact(zero);
        for index in 0..P::COUNT {
            let point = points[index.min(points.len() - 1)].borrow();
            for axis in 0..3 {
                position.0[axis].set(index, point.position[axis]);
                normal.0[axis].set(index, point.normal[axis]);
            }
            roughness.set(index, point.roughness);
        }
        let toward_eye = match projection {
            Projection::Perspective => position * -position.length().recip(),
            Projection::Orthographic => Triple::constant(DVec3::Z, zero),
        };
        Self { position, normal, toward_eye, roughness }
    }

    /// From 0 to 1.
    #[inline(always)]
    fn n_dot_v(&self, convention: &Convention) -> P {
        match convention.facing_away {
            FacingAway::Clamped => self.normal.dot(self.toward_eye).saturate(),
            FacingAway::Absolute | FacingAway::OneSided => self.normal.dot(self.toward_eye).abs().saturate(),
        }
    }

    #[inline(always)]
    pub fn angles(&self, incidence: &Incidence<P>, convention: &Convention) -> Angles<Interval<P>> {
        let error = incidence.angle_error;
        let sum = incidence.incoming.toward_light + self.toward_eye;
        let length = sum.length().max(error);
        let sin_squared_h = (self.normal.dot(sum) / length).saturate().square().one_minus();
        // Radians by which H may be off. It grows as L comes to oppose V.
        let half_error = error * 2.0 / length;
        Angles {
            n_dot_h: Interval::around(self.normal.dot(sum) / length, half_error),
            light_size: Interval::exact(incidence.incoming.inverse_distance * convention.light_radius),
            n_dot_l: incidence.n_dot_l,
            n_dot_v: Interval::around(self.n_dot_v(convention), error).at_least(convention.least_n_dot_v).at_most(1.0),
            // It is half the length of L + V, which nothing magnifies, so the allowance for arithmetic covers it.
            v_dot_h: Interval::exact((self.toward_eye.dot(sum) / length).saturate()),
            sin_squared_h: Interval::around(
                sin_squared_h,
                sin_squared_h.sqrt() * half_error * 2.0 + SINE_SQUARED_ERROR,
            ),
            are_wide: false,
        }
    }
}

/// The same interval for every point.
#[inline(always)]
fn spread<P: Exact>(interval: Interval, like: P) -> Interval<P> {
    Interval::new(like.constant(interval.value), like.constant(interval.low), like.constant(interval.high))
}

impl<P: Exact> Incidence<P> {
    #[inline(always)]
    fn is_lit(&self) -> bool {
        self.angle_error.constant(0.0).any_below(self.share.high)
    }
}

impl Shader {
    /// Writes the radiance that leaves each point. `zero` gives the number type, which must have room for them all.
    #[inline(always)]
    fn sum_lights<P: PerPoint>(
        &self,
        zero: P,
        surface: &Surface,
        points: &[SurfacePoint],
        radiance: &mut [Interval<DVec3>],
    ) {
        let lists = match &self.terms.light_list {
            Some(list) => points.iter().map(|point| list(point.position)).collect(),
            None => Vec::new(),
        };
        let points = Points::new(zero, points, self.projection);
        let unlit = surface.unlit(&surface.inputs);
        let channel = |channel: usize| Interval::new(unlit.value[channel], unlit.low[channel], unlit.high[channel]);
        let mut sum = Triple([spread(channel(0), zero), spread(channel(1), zero), spread(channel(2), zero)]);
        for (index, light) in self.lights.iter().enumerate() {
            if !light.may_reach(points.position, surface.position_error) {
                continue;
            }
            let mut incidence = self.incidence(light, surface, &points);
            if !lists.is_empty() {
                let mut listed = zero;
                for (point, is_listed) in lists.iter().enumerate() {
                    listed.set(point, is_listed[index].into());
                }
                incidence.share = incidence.share.times(Interval::exact(listed));
            }
            if incidence.is_lit() {
                sum = sum + self.reflected(light, &incidence, surface, &points);
            }
        }
        for (point, radiance) in radiance.iter_mut().enumerate() {
            *radiance = sum.get(point);
        }
    }

    #[inline(always)]
    pub(super) fn incidence<P: PerPoint>(
        &self,
        light: &ViewLight,
        surface: &Surface,
        points: &Points<P>,
    ) -> Incidence<P> {
        let incoming = light.incoming(points.position, surface, &self.terms);
        let angle_error = incoming.direction_error + (DIRECTION_ERROR + surface.normal_error);
        let n_dot_l = Interval::around(points.normal.dot(incoming.toward_light), angle_error);
        let n_dot_l = n_dot_l.at_least(self.terms.convention.least_n_dot_l).at_most(1.0);
        let share = incoming.attenuation.falloff.times(incoming.attenuation.window).times(incoming.cone).times(n_dot_l);
        let share = match surface.share_of(light) {
            Some(reaching) => share.times(spread(reaching, angle_error)),
            None => share,
        };
        Incidence { incoming, angle_error, n_dot_l, share }
    }

    /// The radiance that one light adds to each point.
    #[inline(always)]
    fn reflected<P: PerPoint>(
        &self,
        light: &ViewLight,
        incidence: &Incidence<P>,
        surface: &Surface,
        points: &Points<P>,
    ) -> Rgb<Interval<P>> {
        let share = incidence.share;
        let reflectance = match surface.model.lobes() {
            // The angles would take longer than all the rest.
            [Lobe::Lambert]
                if self.terms.convention.lambert_material == Diffuse::Lambert && self.terms.lobe_gains.is_empty() =>
            {
                Rgb::exactly(lambert(Rgb::constant(surface.inputs.color, share.value)))
            }
            lobes => {
                let inputs = surface.inputs.with_roughness(points.roughness);
                let angles = points.angles(incidence, &self.terms.convention);
                let mut sum = Rgb::constant(Color::ZERO, share);
                self.terms.for_each_lobe(
                    lobes,
                    &inputs,
                    &angles,
                    #[inline(always)]
                    |_, reflectance| sum = sum + reflectance,
                );
                sum
            }
        };
        reflectance.times(Rgb::constant(light.strength, share)).times(Triple([share; 3]))
    }

    pub fn light_factors(&self, light: &ViewLight, surface: &Surface, point: SurfacePoint) -> LightFactors {
        let points = Points::new(0.0, &[point], self.projection);
        let incidence = self.incidence(light, surface, &points);
        let inputs = surface.inputs.with_roughness(point.roughness);
        let angles = points.angles(&incidence, &self.terms.convention);
        let mut lobes = Vec::new();
        if incidence.is_lit() {
            self.terms.for_each_lobe(surface.model.lobes(), &inputs, &angles, |lobe, reflectance| {
                lobes.push((lobe, reflectance.get(0).value))
            });
        }
        let reflectance: Color = lobes.iter().map(|(_, reflectance)| reflectance).sum();
        let Incoming { toward_light, attenuation, cone, .. } = incidence.incoming;
        LightFactors {
            toward_light: toward_light.0.into(),
            falloff: attenuation.falloff.value,
            window: attenuation.window.value,
            cone: cone.value,
            n_dot_l: incidence.n_dot_l.value,
            lobes,
            radiance: reflectance * light.strength * incidence.share.value,
        }
    }
}
