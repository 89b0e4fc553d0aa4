//! three.js r184's reflectance functions, in units of 1/sr.

use std::f64::consts::{FRAC_1_PI, PI};

use fearless_simd::prelude::*;
use glam::DVec3;

use super::lanes::{Lanes, Triple, exp2, saturate};
use super::{COSINE_ERROR, dfg};
use crate::estimate::{Factor, ROUNDING};
use crate::fault::Model;
use crate::{Fresnel, Multiscatter};

const DIELECTRIC_REFLECTANCE: f64 = 0.04;
/// Absolute f32 error of 1 − (N·H)² (1 − α²): twice the cosine's, and three roundings.
const COSINE_SQUARED_ERROR: f64 = 2.0 * COSINE_ERROR + 3.0 * ROUNDING;

/// Clamped cosines between the normal, light, view and half vectors.
pub(super) struct Angles<S: Simd> {
    nl: Lanes<S>,
    nv: Lanes<S>,
    nh: Lanes<S>,
    vh: Lanes<S>,
    /// Radians by which L or V may be off.
    error: Lanes<S>,
    /// Radians by which H may be off. It grows as L comes to oppose V.
    half_error: Lanes<S>,
}

impl<S: Simd> Angles<S> {
    #[inline(always)]
    pub fn new(normal: Triple<S>, light: Triple<S>, view: Triple<S>, error: Lanes<S>) -> Self {
        let sum = light + view;
        let length = sum.length().max(error);
        Self {
            nl: saturate(normal.dot(light)),
            nv: saturate(normal.dot(view)),
            nh: saturate(normal.dot(sum) / length),
            vh: saturate(view.dot(sum) / length),
            error,
            half_error: 2.0 * error / length,
        }
    }
}

pub(super) struct Lobes<S: Simd> {
    pub diffuse: Triple<S>,
    pub specular: Factor<Triple<S>>,
    pub multiscatter: Factor<Triple<S>>,
}

impl<S: Simd> Lobes<S> {
    #[inline(always)]
    pub fn total(&self) -> Factor<Triple<S>> {
        Factor::exact(self.diffuse) + self.specular + self.multiscatter
    }
}

#[inline(always)]
pub(super) fn lambert<S: Simd>(simd: S, albedo: DVec3) -> Lobes<S> {
    let none = Factor::exact(Triple::splat(simd, DVec3::ZERO));
    Lobes { diffuse: Triple::splat(simd, albedo * FRAC_1_PI), specular: none, multiscatter: none }
}

/// Lambert, GGX, and the energy that single scattering loses. Fresnel does not dim the diffuse term.
#[inline(always)]
pub(super) fn standard<S: Simd>(
    (base, metalness): (DVec3, f64),
    roughness: Factor<Lanes<S>>,
    angles: &Angles<S>,
    model @ Model { convention, flaws, .. }: &Model,
) -> Lobes<S> {
    let (simd, f0) = (angles.vh.simd, base * metalness + DIELECTRIC_REFLECTANCE * (1.0 - metalness));
    let edge = match convention.fresnel {
        // Karis 2013's spherical-Gaussian form of the other.
        Fresnel::Exponential => exp2((-5.55473 * angles.vh - 6.98316) * angles.vh),
        Fresnel::Schlick => {
            let squared = (1.0 - angles.vh) * (1.0 - angles.vh);
            squared * squared * (1.0 - angles.vh)
        }
    };
    let alpha = roughness * roughness;
    let alpha_squared = if flaws.roughness_unsquared { alpha } else { alpha * alpha };
    let microfacets =
        distribution(alpha_squared, angles) * uncertain_visibility(alpha_squared, angles, flaws.smith_separable);
    let fresnel = Triple::splat(simd, f0) * (1.0 - edge) + edge;

    let mut lobes = Lobes { specular: Factor::exact(fresnel) * microfacets, ..lambert(simd, base * (1.0 - metalness)) };
    if flaws.diffuse_fresnel {
        lobes.diffuse = lobes.diffuse * fresnel.complement();
    }
    if convention.multiscatter != Multiscatter::None {
        lobes.multiscatter = multiscatter(f0, roughness.value, angles, model);
        if roughness.low.simd_lt(roughness.high).any_true() {
            for knot in dfg::knots(roughness.low.reduce_min(), roughness.high.reduce_max()) {
                let roughness = roughness.low.max(knot).min(roughness.high);
                lobes.multiscatter.include(&multiscatter(f0, roughness, angles, model));
            }
        }
    }
    lobes
}

/// GGX (Walter et al. 2007). Its denominator cancels in f32, but only near a smooth surface's highlight.
#[inline(always)]
fn distribution<S: Simd>(alpha_squared: Factor<Lanes<S>>, angles: &Angles<S>) -> Factor<Lanes<S>> {
    let cos_squared = angles.nh * angles.nh;
    let sin_squared = 1.0 - cos_squared;
    let error = COSINE_SQUARED_ERROR + 2.0 * sin_squared.sqrt() * angles.half_error;
    // As a function of roughness, GGX peaks where α² = tan²θ.
    let brightest = (sin_squared / cos_squared.max(f64::MIN_POSITIVE)).max(alpha_squared.low).min(alpha_squared.high);
    Factor {
        value: ggx(alpha_squared.value, cos_squared, 0.0 * error),
        low: ggx(alpha_squared.low, cos_squared, error).min(ggx(alpha_squared.high, cos_squared, error)),
        high: ggx(brightest, cos_squared, -error),
    }
}

#[inline(always)]
fn ggx<S: Simd>(alpha_squared: Lanes<S>, cos_squared: Lanes<S>, error: Lanes<S>) -> Lanes<S> {
    let root = (1.0 - cos_squared + cos_squared * alpha_squared + error).max(0.5 * alpha_squared);
    alpha_squared / (PI * root * root)
}

/// Height-correlated Smith masking over 4 (N·L)(N·V) (Heitz 2014), or the separable form.
#[inline(always)]
pub(super) fn visibility<S: Simd>(alpha_squared: Lanes<S>, [nl, nv]: [Lanes<S>; 2], is_separable: bool) -> Lanes<S> {
    let by_light = (alpha_squared + (1.0 - alpha_squared) * nl * nl).sqrt();
    let by_view = (alpha_squared + (1.0 - alpha_squared) * nv * nv).sqrt();
    if is_separable { 1.0 / ((nl + by_light) * (nv + by_view)) } else { 0.5 / (nl * by_view + nv * by_light).max(1e-6) }
}

/// Visibility falls as any of its arguments grows.
#[inline(always)]
fn uncertain_visibility<S: Simd>(
    alpha_squared: Factor<Lanes<S>>,
    &Angles { nl, nv, error, .. }: &Angles<S>,
    is_separable: bool,
) -> Factor<Lanes<S>> {
    Factor {
        value: visibility(alpha_squared.value, [nl, nv], is_separable),
        low: visibility(alpha_squared.high, [nl + error, nv + error], is_separable),
        high: visibility(alpha_squared.low, [saturate(nl - error), saturate(nv - error)], is_separable),
    }
}

/// Energy compensation after Fdez-Agüera 2019, widened by what texture filtering does to the table.
#[inline(always)]
fn multiscatter<S: Simd>(f0: DVec3, roughness: Lanes<S>, angles: &Angles<S>, model: &Model) -> Factor<Triple<S>> {
    let average = f0 + (1.0 - f0) * 0.047619;
    let bounce = if model.convention.multiscatter == Multiscatter::ThreeWebgpu { average * average } else { average };
    let simd = roughness.simd;
    let (f0, average, bounce) = (Triple::splat(simd, f0), Triple::splat(simd, average), Triple::splat(simd, bounce));

    // Towards the eye, and towards the light.
    let sides = [
        dfg::sample(roughness, angles.nv, model.subtexel_step),
        dfg::sample(roughness, angles.nl, model.subtexel_step),
    ];
    let single = [f0 * sides[0].scale + sides[0].bias, f0 * sides[1].scale + sides[1].bias];
    let missing = [1.0 - (sides[0].scale + sides[0].bias), 1.0 - (sides[1].scale + sides[1].bias)];
    let lost = missing[0] * missing[1];
    let denominator = (bounce * lost).complement() + Lanes::splat(simd, 1e-6);
    let gain = average * lost / denominator;
    let slope_by_lost = single[0] * single[1] * average / (denominator * denominator);

    let (value, mut error) = (single[0] * single[1] * gain, Triple::splat(simd, DVec3::ZERO));
    for (own, other) in [(0, 1), (1, 0)] {
        let (by_single, by_missing) = (single[other] * gain, slope_by_lost * missing[other]);
        let [scale_error, bias_error] = sides[own].error;
        error =
            error + ((f0 * by_single - by_missing).abs() * scale_error + (by_single - by_missing).abs() * bias_error);
    }
    Factor { value, low: value - error, high: value + error }
}
