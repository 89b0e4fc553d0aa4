//! three.js r184's reflectance functions, in units of 1/sr.

use std::f64::consts::{FRAC_1_PI, PI};

use glam::DVec3;

use super::dfg;
use crate::estimate::{Estimate, Factor, ROUNDING, saturate};
use crate::fault::Model;
use crate::{Convention, Fresnel, Multiscatter};

const DIELECTRIC_REFLECTANCE: f64 = 0.04;
/// Absolute f32 error of (N·H)², which GGX subtracts from 1.
const COSINE_SQUARED_ERROR: f64 = 8.0 * ROUNDING;

/// Clamped cosines between the normal, light, view and half vectors.
pub(crate) struct Angles {
    nl: f64,
    nv: f64,
    nh: f64,
    vh: f64,
    /// Radians by which L or V may be off.
    error: f64,
    /// Radians by which H may be off. It grows as L comes to oppose V.
    half_error: f64,
}

impl Angles {
    pub fn new(normal: DVec3, light: DVec3, view: DVec3, error: f64) -> Self {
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

#[derive(Clone, Copy)]
pub(crate) struct Lobes {
    pub diffuse: DVec3,
    pub specular: Estimate,
    pub multiscatter: Estimate,
}

impl Lobes {
    pub const NONE: Self = Self { diffuse: DVec3::ZERO, specular: Estimate::ZERO, multiscatter: Estimate::ZERO };

    pub fn total(&self) -> Estimate {
        Estimate::point(self.diffuse) + self.specular + self.multiscatter
    }
}

pub(crate) fn lambert(albedo: DVec3) -> Lobes {
    Lobes { diffuse: albedo * FRAC_1_PI, ..Lobes::NONE }
}

/// Lambert, GGX, and the energy that single scattering loses. Fresnel does not dim the diffuse term.
pub(crate) fn standard(
    base: DVec3,
    metalness: f64,
    roughness: Factor,
    angles: &Angles,
    Model { convention, flaws, .. }: &Model,
) -> Lobes {
    let f0 = base * metalness + DIELECTRIC_REFLECTANCE * (1.0 - metalness);
    let edge = match convention.fresnel {
        // Karis 2013's spherical-Gaussian form of the other.
        Fresnel::Exponential => libm::exp2((-5.55473 * angles.vh - 6.98316) * angles.vh),
        Fresnel::Schlick => libm::pow(1.0 - angles.vh, 5.0),
    };
    let alpha_squared = if flaws.roughness_unsquared {
        roughness * roughness
    } else {
        (roughness * roughness) * (roughness * roughness)
    };
    let microfacets = distribution(alpha_squared, angles)
        * uncertain_visibility(
            alpha_squared,
            angles,
            if flaws.smith_separable { separable_visibility } else { visibility },
        );
    let fresnel = f0 * (1.0 - edge) + edge;

    let mut multiscatter = multiscatter(f0, roughness.value, angles, convention);
    if roughness.low < roughness.high {
        for roughness in dfg::knots(roughness.low, roughness.high) {
            multiscatter.include(&self::multiscatter(f0, roughness, angles, convention));
        }
    }
    Lobes {
        specular: Estimate::point(fresnel) * microfacets,
        multiscatter,
        ..lambert(base * (1.0 - metalness) * if flaws.diffuse_fresnel { 1.0 - fresnel } else { DVec3::ONE })
    }
}

/// GGX (Walter et al. 2007). Its denominator cancels in f32, but only near a smooth surface's highlight.
fn distribution(alpha_squared: Factor, angles: &Angles) -> Factor {
    let cos_squared = angles.nh * angles.nh;
    let sin_squared = 1.0 - cos_squared;
    let error = COSINE_SQUARED_ERROR + 2.0 * sin_squared.sqrt() * angles.half_error;
    let ggx = |alpha_squared: f64, error: f64| {
        let root = (sin_squared + cos_squared * alpha_squared + error).max(alpha_squared / 2.0);
        alpha_squared / (PI * root * root)
    };
    // As a function of roughness, GGX peaks where α² = tan²θ.
    let brightest = (sin_squared / cos_squared.max(f64::MIN_POSITIVE)).clamp(alpha_squared.low, alpha_squared.high);
    Factor {
        value: ggx(alpha_squared.value, 0.0),
        low: ggx(alpha_squared.low, error).min(ggx(alpha_squared.high, error)),
        high: ggx(brightest, -error),
    }
}

/// Height-correlated Smith masking over 4 (N·L)(N·V) (Heitz 2014).
pub(super) fn visibility(alpha_squared: f64, nl: f64, nv: f64) -> f64 {
    let root = |cosine: f64| (alpha_squared + (1.0 - alpha_squared) * cosine * cosine).sqrt();
    0.5 / (nl * root(nv) + nv * root(nl)).max(1e-6)
}

fn separable_visibility(alpha_squared: f64, nl: f64, nv: f64) -> f64 {
    let side = |cosine: f64| cosine + (alpha_squared + (1.0 - alpha_squared) * cosine * cosine).sqrt();
    1.0 / (side(nl) * side(nv))
}

/// Visibility falls as any of its arguments grows.
fn uncertain_visibility(
    alpha_squared: Factor,
    &Angles { nl, nv, error, .. }: &Angles,
    visibility: fn(f64, f64, f64) -> f64,
) -> Factor {
    Factor {
        value: visibility(alpha_squared.value, nl, nv),
        low: visibility(alpha_squared.high, nl + error, nv + error),
        high: visibility(alpha_squared.low, saturate(nl - error), saturate(nv - error)),
    }
}

/// Energy compensation after Fdez-Agüera 2019, widened by what texture filtering does to the table.
fn multiscatter(f0: DVec3, roughness: f64, angles: &Angles, convention: &Convention) -> Estimate {
    let (view, light) = (dfg::sample(roughness, angles.nv), dfg::sample(roughness, angles.nl));
    let single = |entry: &dfg::Sample| f0 * entry.value.x + entry.value.y;
    let missing = |entry: &dfg::Sample| 1.0 - entry.value.element_sum();
    let lost = missing(&view) * missing(&light);
    let average = f0 + (1.0 - f0) * 0.047619;
    let bounce = match convention.multiscatter {
        Multiscatter::ThreeWebgpu => average * average,
        Multiscatter::ThreeWebgl => average,
        Multiscatter::None => return Estimate::ZERO,
    };
    let denominator = 1.0 - lost * bounce + 1e-6;

    let gain = average * lost / denominator;
    let slope_by_lost = single(&view) * single(&light) * average / (denominator * denominator);
    let filtering = |entry: &dfg::Sample, other: &dfg::Sample| {
        let (by_single, by_missing) = (single(other) * gain, slope_by_lost * missing(other));
        (f0 * by_single - by_missing).abs() * entry.error.x + (by_single - by_missing).abs() * entry.error.y
    };
    Estimate::point(single(&view) * single(&light) * gain).widened(filtering(&view, &light) + filtering(&light, &view))
}
