//! Exponential height fog, integrated along the view ray.

use glam::DVec3;

use crate::estimate::{Estimate, Factor, ROUNDING};
use crate::fault::Flaws;
use crate::geometry::View;
use crate::scene::Fog;

/// Absolute f32 error of `1 − exp(−τ)`. The stable form of the integral was measured within 8e-7.
const OPACITY_ERROR: f64 = 16.0 * ROUNDING;

/// A straight ray through the fog.
pub(crate) struct Path {
    pub start_height: f64,
    pub end_height: f64,
    /// Euclidean metres, not view depth.
    pub length: f64,
}

impl Path {
    pub fn to(point: DVec3, view: &View) -> Self {
        let origin = view.ray_origin(point);
        Self {
            start_height: view.world_height(origin),
            end_height: view.world_height(point),
            length: origin.distance(point),
        }
    }
}

/// The integral of density along `path`, measured from its denser end so that nothing cancels.
pub(crate) fn optical_depth(fog: &Fog, path: &Path) -> f64 {
    // Far below y = 0 the exponential is infinite, and zero times that must still be zero.
    if fog.density == 0.0 || path.length == 0.0 {
        return 0.0;
    }
    let decay = fog.height_falloff * (path.end_height - path.start_height).abs();
    let mean_share = if decay == 0.0 { 1.0 } else { -libm::expm1(-decay) / decay };
    let densest = fog.density * libm::exp(-fog.height_falloff * path.start_height.min(path.end_height));
    (densest * path.length * mean_share).min(f64::MAX)
}

pub(crate) fn opacity(fog: &Fog, optical_depth: f64) -> f64 {
    fog.max_opacity * -libm::expm1(-optical_depth)
}

/// The opacity along `path`, with the range that f32 may move it through.
pub(crate) fn cover(fog: &Fog, path: &Path, position_error: f64, flaws: &Flaws) -> Factor {
    // The textbook form takes the density at the ray's start, and grows it along the ray.
    let exponents = [path.start_height, path.start_height - path.end_height].map(|height| fog.height_falloff * height);
    if let Some(share) = flaws.fog_overflow.filter(|_| exponents[0].abs().max(exponents[1]) > 87.0) {
        return Factor::exact(fog.max_opacity * share);
    }
    let depth = optical_depth(fog, path);
    if depth == 0.0 {
        return Factor::exact(0.0);
    }
    let (depth, power) = if flaws.fog_squared { ((depth * depth).min(f64::MAX), 2.0) } else { (depth, 1.0) };
    let value = opacity(fog, depth);
    // A misplaced end changes τ through its height and its distance; dOpacity = (max − opacity) dτ.
    let relative_error = power * position_error * (fog.height_falloff + 1.0 / path.length);
    let error = OPACITY_ERROR + (fog.max_opacity - value) * depth * relative_error;
    Factor { value, low: value - error, high: value + error }
}

pub(crate) fn mix(surface: Estimate, fog: &Fog, opacity: Factor) -> Estimate {
    let (color, error) = (DVec3::from(fog.color), (opacity.high - opacity.value).max(opacity.value - opacity.low));
    (surface * DVec3::splat(1.0 - opacity.value) + Estimate::point(color * opacity.value))
        .widened((color - surface.value).abs() * error)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn simpson(fog: &Fog, path: &Path) -> f64 {
        const STEPS: u32 = 4000;
        let weighted = (0..=STEPS).map(|step| {
            let height = path.start_height + (path.end_height - path.start_height) * f64::from(step) / f64::from(STEPS);
            let weight = if step == 0 || step == STEPS { 1.0 } else { f64::from(2 + step % 2 * 2) };
            weight * fog.density * libm::exp(-fog.height_falloff * height)
        });
        weighted.sum::<f64>() * path.length / f64::from(STEPS) / 3.0
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn closed_form_equals_numerical_quadrature(
            density in 1e-4..1.0,
            height_falloff in prop_oneof![Just(0.0), 1e-9..1e-6, 0.0..0.5],
            start_height in -20.0..60.0,
            rise in prop_oneof![Just(0.0), -1e-7..1e-7, -1.0..1.0],
            length in 0.01..100.0,
        ) {
            let fog = Fog { density, height_falloff, ..Fog::default() };
            let path = Path { start_height, end_height: start_height + rise * length, length };
            prop_assert!((optical_depth(&fog, &path) / simpson(&fog, &path) - 1.0).abs() < 1e-8);
        }
    }

    #[test]
    fn overflowing_density_is_opaque_unless_it_is_zero() {
        let path = Path { start_height: -1e4, end_height: -1e4, length: 5.0 };
        let shade = |density| {
            let fog = Fog { density, height_falloff: 1.0, ..Fog::default() };
            mix(Estimate::point(DVec3::ONE), &fog, cover(&fog, &path, 1e-3, &Flaws::default()))
        };
        assert_eq!(shade(0.0), Estimate::point(DVec3::ONE));
        assert_eq!(shade(0.1).value, DVec3::splat(0.5));
        assert!(shade(0.1).high.max_element() < 0.50001);
    }
}
