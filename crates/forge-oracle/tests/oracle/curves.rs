//! The tone curves and the encoding of other engines, against their formulas in f32.

use forge_oracle::scene::{Camera, Scene, ToneCurve};
use forge_oracle::{Convention, Estimate, Oracle, ToneMapper};
use glam::{DVec3, Mat3, Vec3, vec3};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const LUMA: Vec3 = vec3(0.2126, 0.7152, 0.0722);

fn hill(x: Vec3) -> Vec3 {
    let input = Mat3::from_cols_array(&[0.59719, 0.076, 0.0284, 0.35458, 0.90834, 0.13383, 0.04823, 0.01566, 0.83777]);
    let output =
        Mat3::from_cols_array(&[1.60475, -0.10208, -0.00327, -0.53108, 1.10813, -0.07276, -0.07367, -0.00605, 1.07602]);
    let v = input * x;
    (output * ((v * (v + 0.0245786) - 0.000090537) / (v * (0.983729 * v + 0.432951) + 0.238081)))
        .clamp(Vec3::ZERO, Vec3::ONE)
}

fn hable(x: Vec3) -> Vec3 {
    (x * (0.15 * x + 0.05) + 0.004) / (x * (0.15 * x + 0.5) + 0.06) - 0.02 / 0.3
}

fn hejl(x: Vec3) -> Vec3 {
    let h = (x - 0.004).max(Vec3::ZERO);
    (h * (0.275 * h + 0.0375) + 0.0025) / (h * (0.22 * h + 0.3) + 0.06) - 1.25 / 30.0
}

fn somewhat_boring(x: Vec3) -> Vec3 {
    let curve = |value: f32| 1.0 - (-value).exp();
    let luma = x.dot(LUMA);
    let vivid = curve(2.4 * x.dot(vec3(-0.1146, -0.3854, 0.5)).hypot(x.dot(vec3(0.5, -0.4542, -0.0458))));
    let paler = x.lerp(Vec3::splat(luma), (0.8 * (vivid - 0.7)).max(0.0).powi(2));
    0.97 * (x * (curve(luma) / luma.max(1e-5))).lerp(paler.map(curve), vivid * vivid)
}

fn exactly(color: Vec3) -> Estimate {
    let color = color.as_dvec3().into();
    Estimate::new(color, color, color)
}

fn holds(range: &Estimate, color: Vec3) -> bool {
    color.as_dvec3().cmpge(range.low().into()).all() && color.as_dvec3().cmple(range.high().into()).all()
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn each_curve_accepts_its_formula_in_f32_and_little_else(
        brightness in -14.0..6.0_f32,
        tint in [-4.0..0.0_f32, -4.0..0.0, -4.0..0.0],
        exposure in 0.2..3.0_f64,
    ) {
        let radiance = (Vec3::from(tint) + brightness).map(f32::exp2);
        let x = radiance * exposure as f32;
        let narkowicz = x * (2.51 * x + 0.03) / (x * (2.43 * x + 0.59) + 0.14);
        for (curve, drawn) in [
            (ToneCurve::AcesHill, hill(x)),
            (ToneCurve::AcesNarkowicz, narkowicz),
            (ToneCurve::Linear, x),
            (ToneCurve::Exponential, 1.0 - (-1.590579 * x).map(f32::exp2)),
            (ToneCurve::Hable, hable(x) * (1.0 / hable(Vec3::splat(11.2)))),
            (ToneCurve::Hejl, hejl(x)),
            (ToneCurve::ReinhardLuminance, x * (x.dot(LUMA) / (1.0 + x.dot(LUMA)) / x.dot(LUMA))),
            (ToneCurve::SomewhatBoring, somewhat_boring(x)),
        ] {
            let mut camera = Camera::perspective([0.0, 0.0, 1.0], [0.0; 3], 40.0);
            (camera.tonemap, camera.exposure) = (curve, exposure);
            let range = ToneMapper::new(&camera, Convention::BEVY).carry(exactly(radiance));
            prop_assert!(holds(&range, drawn), "{curve:?}: {drawn} is outside {range:?}");
            let width = (DVec3::from(range.high()) - DVec3::from(range.low())).max_element();
            prop_assert!(width < 5e-4, "{curve:?}: {range:?}");
        }
    }

    #[test]
    fn babylon_encodes_by_a_power_and_not_by_srgb(linear in 0.001..0.2_f32) {
        let scene = Scene::new(Camera::perspective([0.0, 0.0, 1.0], [0.0; 3], 40.0));
        let range = Oracle::new(&scene, Convention::BABYLON).unwrap().encode(exactly(Vec3::splat(linear)));
        prop_assert!(holds(&range, Vec3::splat(linear.powf(1.0 / 2.2))));
        prop_assert!(!holds(&range, Vec3::splat(forge_oracle::srgb::encode(linear.into()) as f32)));
    }
}

#[test]
fn narkowiczs_curve_passes_one_only_where_the_display_clamps() {
    let mut camera = Camera::perspective([0.0, 0.0, 1.0], [0.0; 3], 40.0);
    camera.tonemap = ToneCurve::AcesNarkowicz;
    let [clamped, ..] = ToneMapper::new(&camera, Convention::THREE_WEBGPU).apply([1e6; 3]);
    let [unclamped, ..] = ToneMapper::new(&camera, Convention::PLAYCANVAS).apply([1e6; 3]);
    assert_eq!(clamped, 1.0);
    approx::assert_relative_eq!(unclamped, 2.51 / 2.43, max_relative = 1e-6);
}
