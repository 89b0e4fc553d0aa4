//! Directional albedo: the share of light from one direction that a white metal reflects in one bounce.

use std::f64::consts::PI;
use std::sync::OnceLock;

use glam::{DVec2, dvec2, dvec3};

use super::microfacet::{DirectionalAlbedo, masking, schlick, smith};
use crate::convention::SmithVisibility;
use crate::number::{Interval, Real};

/// Cells along roughness and along √(N·V), in which the integral is interpolated.
const CELLS: usize = 64;
const POLAR_STEPS: u32 = 64;
const AZIMUTH_STEPS: u32 = 16;

/// Codes by which rounding to 8 bits moves a texel.
const STORED_ROUNDING: f64 = 0.5;
/// An allowance in codes for the noise of the samples that a table was made from, and for truncating them.
const TABLE_NOISE_ALLOWANCE: f64 = 1.0;
/// Only samples that lose light are noisy, so the allowance shrinks where less than this share is lost.
const NOISY_LOSS: f64 = 0.03;
/// An allowance in codes, over N·V, since albedo changes within one texel of a table's grazing edge.
const TABLE_EDGE_ALLOWANCE: f64 = 0.03;
/// At roughness 1 and normal incidence it is 1 − ln 2, and nowhere less. This is three codes below that.
const LEAST_STORED: f64 = 0.293;

/// The integral, and its part that Fresnel's grazing term weights, at each corner of a cell, found when it is first needed.
static CORNERS: [[OnceLock<DVec2>; CELLS + 1]; CELLS + 1] =
    [const { [const { OnceLock::new() }; CELLS + 1] }; CELLS + 1];

/// Karis 2014's fit of F0's scale and bias, summed. Bevy keeps each of the two above zero.
#[inline(always)]
pub(super) fn karis_fit<T: Real>(roughness: T, n_dot_v: T) -> T {
    const LEAST_TERM: f64 = 0.00005;

    let smoothness = roughness.one_minus();
    let grazing = smoothness.square().min((n_dot_v * -9.28).small_exp2()) * smoothness + roughness * -0.0275 + 0.0425;
    let scale = grazing * -1.04 + roughness * -0.572 + 1.04;
    let bias = grazing * 1.04 + roughness * 0.022 - 0.04;
    // `grazing` cancels in their sum, which is written without it.
    let sum = (roughness * 0.55).one_minus();
    sum + (-scale + LEAST_TERM).at_least(0.0) + (-bias + LEAST_TERM).at_least(0.0)
}

/// The mean weight of the visible normals, which are spread evenly over a spherical cap (Dupuy and Benyoub 2023).
fn integrate(roughness: f64, n_dot_v: f64) -> DVec2 {
    if roughness == 0.0 {
        return dvec2(1.0, schlick(n_dot_v));
    }
    if n_dot_v == 0.0 {
        return integrate(roughness, 1e-6).with_x(1.0);
    }
    let alpha = roughness.square();
    let toward_eye = dvec3((1.0 - n_dot_v.square()).sqrt(), 0.0, n_dot_v);
    let stretch = dvec3(alpha, alpha, 1.0);
    let stretched_eye = (toward_eye * stretch).normalize();
    // One over the share of microfacets that the eye sees, times 2 (N·V).
    let unmasking = n_dot_v + masking(alpha.square(), n_dot_v);
    let (mut lost, mut grazing) = (0.0, 0.0);
    for azimuth in 0..AZIMUTH_STEPS {
        let (sin, cos) = libm::sincos(PI * (f64::from(azimuth) + 0.5) / f64::from(AZIMUTH_STEPS));
        for polar in 0..POLAR_STEPS {
            // Light is lost near the rim of the cap, so the steps are finer there.
            let from_rim = (f64::from(polar) + 0.5) / f64::from(POLAR_STEPS);
            let height = from_rim.square() * (1.0 + stretched_eye.z) - stretched_eye.z;
            let radius = (1.0 - height.square()).sqrt();
            let half = ((dvec3(radius * cos, radius * sin, height) + stretched_eye) * stretch).normalize();
            let n_dot_l = (2.0 * toward_eye.dot(half) * half.z - n_dot_v).max(0.0);
            let kept = 2.0 * n_dot_l * unmasking * smith(alpha.square(), n_dot_l, n_dot_v, SmithVisibility::Correlated);
            lost += (1.0 - kept) * 2.0 * from_rim;
            grazing += kept * schlick(toward_eye.dot(half)) * 2.0 * from_rim;
        }
    }
    let steps = f64::from(POLAR_STEPS * AZIMUTH_STEPS);
    dvec2(1.0 - lost / steps, grazing / steps)
}

/// For GGX with height-correlated masking, within 0.002 unless N·V is below 0.02.
pub(super) fn integrated(roughness: f64, n_dot_v: f64) -> f64 {
    with_grazing_part(roughness, n_dot_v).x
}

fn with_grazing_part(roughness: f64, n_dot_v: f64) -> DVec2 {
    let locate = |coordinate: f64| {
        let place = coordinate.saturate() * CELLS as f64;
        let cell = (place as usize).min(CELLS - 1);
        (cell, place - cell as f64)
    };
    let corner = |row: usize, column: usize| {
        *CORNERS[row][column]
            .get_or_init(|| integrate(column as f64 / CELLS as f64, (row as f64 / CELLS as f64).square()))
    };
    let (column, across) = locate(roughness);
    let (row, down) = locate(n_dot_v.sqrt());
    let along = |row| corner(row, column) * (1.0 - across) + corner(row, column + 1) * across;
    along(row) * (1.0 - down) + along(row + 1) * down
}

/// Both ends of a range of N·V, and each point between at which [`integrated`] bends.
pub(super) fn cosine_knots(low: f64, high: f64) -> impl Iterator<Item = f64> {
    let rows = (low.sqrt() * CELLS as f64).ceil() as usize..=(high.sqrt() * CELLS as f64) as usize;
    rows.map(|row| (row as f64 / CELLS as f64).square()).chain([low, high])
}

/// The integral, and all that a table of 256×256 may hold for it in 8-bit codes of its 1/2.2 power.
pub(super) fn as_stored(roughness: Interval, n_dot_v: f64) -> Interval {
    let at = |roughness: f64| {
        let albedo = integrated(roughness, n_dot_v);
        let noise = TABLE_NOISE_ALLOWANCE * ((1.0 - albedo) / NOISY_LOSS).saturate();
        let codes = STORED_ROUNDING + noise + TABLE_EDGE_ALLOWANCE / n_dot_v.max(1.0 / 512.0);
        // A code is 2.2 · albedo^(1 − 1/2.2) / 255, which the square root bounds.
        Interval::around(albedo, codes * 2.2 / 255.0 * albedo.sqrt()).at_least(LEAST_STORED)
    };
    let mut range = at(roughness.value);
    if roughness.low < roughness.high {
        let knots = (roughness.low * CELLS as f64).ceil() as usize..=(roughness.high * CELLS as f64) as usize;
        for roughness in knots.map(|knot| knot as f64 / CELLS as f64).chain([roughness.low, roughness.high]) {
            range.include(&at(roughness));
        }
    }
    range
}

/// F0's scale and bias by the integral.
pub(super) fn split(roughness: f64, n_dot_v: f64) -> DirectionalAlbedo<f64> {
    let DVec2 { x: albedo, y: bias } = with_grazing_part(roughness, n_dot_v);
    DirectionalAlbedo { scale: albedo - bias, bias }
}

/// That, and the corners of what such a table may hold for them across both ranges.
pub(super) fn split_as_stored(
    roughness: Interval,
    n_dot_v: Interval,
) -> (DirectionalAlbedo<f64>, Vec<DirectionalAlbedo<f64>>) {
    let mut extremes = Vec::new();
    for cosine in cosine_knots(n_dot_v.low, n_dot_v.high) {
        let albedo = as_stored(roughness, cosine);
        let codes = STORED_ROUNDING + TABLE_NOISE_ALLOWANCE + TABLE_EDGE_ALLOWANCE / cosine.max(1.0 / 512.0);
        let biases =
            [roughness.low, roughness.value, roughness.high].map(|roughness| with_grazing_part(roughness, cosine).y);
        let [least, most] = [f64::min, f64::max].map(|pick| biases.into_iter().fold(biases[0], pick));
        let error = codes * 2.2 / 255.0 * most.sqrt();
        for bias in [(least - error).max(0.0), most + error] {
            extremes.extend([albedo.low, albedo.high].map(|albedo| DirectionalAlbedo { scale: albedo - bias, bias }));
        }
    }
    (split(roughness.value, n_dot_v.value), extremes)
}

#[cfg(test)]
mod tests {
    use approx::assert_abs_diff_eq;

    use super::*;

    #[test]
    fn at_roughness_one_the_integral_has_its_closed_form() {
        for n_dot_v in (1..=50).map(|step| f64::from(step) / 50.0) {
            let exact = 1.0 - n_dot_v * libm::log(1.0 + 1.0 / n_dot_v);
            assert_abs_diff_eq!(integrated(1.0, n_dot_v), exact, epsilon = 1e-3);
        }
    }
}
