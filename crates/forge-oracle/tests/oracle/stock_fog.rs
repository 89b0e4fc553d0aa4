//! Stock fog against values worked by hand, and against f32.

use approx::assert_relative_eq;
use forge_oracle::scene::{Camera, Fog, FogKind, Material, Object, Scene};
use forge_oracle::{Candidate, Convention, Fault, FogDistance, FogStage, Oracle, srgb};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

const WHITE: [f64; 3] = [1.0; 3];

/// A black wall at `depth` metres. The right-hand pixel sees it 5/4 as far along its ray, and shows the fog's opacity.
fn wall(fog: Fog, depth: f64, convention: Convention) -> Oracle {
    let mut scene =
        Scene::new(Camera::perspective([0.0; 3], [0.0, 0.0, -1.0], 2.0 * libm::atan(0.75 / 4095.0).to_degrees()));
    (scene.width, scene.height) = (4096, 1);
    (scene.camera.near, scene.camera.far) = (1.0, 101.0);
    scene.objects.push(Object::quad(
        [0.0, 0.0, -depth],
        [depth, 0.0, 0.0],
        [0.0, depth, 0.0],
        Material::unlit([0.0; 3]),
    ));
    scene.fog = Some(fog);
    Oracle::new(&scene, convention).unwrap()
}

fn shown(oracle: &Oracle) -> Candidate {
    let mut found = None;
    oracle.scan(0, 4095..4096, |_, candidates| found = Some(candidates[0]));
    found.unwrap()
}

fn opacity(oracle: &Oracle) -> f64 {
    shown(oracle).radiance.value()[0]
}

#[test]
fn each_kind_has_its_curve_of_the_conventions_distance() {
    let linear = Fog::linear(WHITE, 2.0, 10.0);
    for (fog, convention, expected) in [
        (linear, Convention::THREE_WEBGPU, 0.25),
        (Fog::smoothstep(WHITE, 2.0, 10.0), Convention::THREE_R188, 0.15625),
        (Fog::exp(WHITE, 0.5), Convention::THREE_R188, 1.0 - libm::exp(-2.0)),
        (Fog::exp2(WHITE, 0.125), Convention::THREE_R188, 1.0 - libm::exp(-0.25)),
        (linear, Convention::BEVY, 0.375),
        (linear, Convention::BABYLON, 1.0 - libm::pow(0.625, 2.2)),
        (linear, Convention::PLAYCANVAS, (3.03 - 2.0) / 8.0),
        (Fog::height(WHITE, 0.2, 0.0), Convention::BABYLON, 1.0 - libm::exp(-1.0)),
    ] {
        let oracle = wall(fog, 4.0, convention);
        assert_relative_eq!(opacity(&oracle), expected, max_relative = 1e-9);
        let terms = oracle.explain(4095, 0).fog.unwrap();
        assert_relative_eq!(terms.opacity, expected, max_relative = 1e-9);
        assert_relative_eq!(1.0 - libm::exp(-terms.optical_depth), expected, max_relative = 1e-9);
    }
}

#[test]
fn faults_in_fog_apply_to_stock_fog() {
    let linear = Fog::linear(WHITE, 2.0, 10.0);
    for (fog, convention, fault, expected) in [
        (linear, Convention::BEVY, Fault::FogViewDepth, 0.25),
        (linear, Convention::THREE_R188, Fault::FogDistance(FogDistance::Radial), 0.375),
        (linear, Convention::THREE_R188, Fault::FogKind(FogKind::Smoothstep), 0.15625),
        (linear, Convention::THREE_R188, Fault::FogTwice, 0.4375),
        (linear, Convention::BABYLON, Fault::FogMissing, 0.0),
        (Fog::exp(WHITE, 0.125), Convention::THREE_R188, Fault::FogSquared, 1.0 - libm::exp(-0.25)),
    ] {
        assert_relative_eq!(opacity(&wall(fog, 4.0, convention).with_faults(&[fault])), expected, max_relative = 1e-9);
    }
}

#[test]
fn fog_at_the_display_stage_mixes_encoded_values() {
    let mut convention = Convention::THREE_WEBGL;
    convention.fog_stage = FogStage::Display;
    let oracle = wall(Fog::linear([0.5; 3], 2.0, 10.0), 4.0, convention);
    let candidate = shown(&oracle);
    assert_eq!(candidate.radiance.value(), [0.0; 3]);
    let encoded = oracle.encode(oracle.map_tone(candidate.radiance, &candidate));
    assert_relative_eq!(encoded.value()[0], 0.25 * srgb::encode(0.5), max_relative = 1e-9);
    assert!(encoded.high()[0] - encoded.low()[0] < 1e-4);
}

#[test]
fn a_field_that_the_kind_ignores_or_lacks_is_refused() {
    let refused = |fog: Value| {
        let scene = json!({ "camera": { "position": [0, 0, 1], "fovYDeg": 40 }, "fog": fog });
        serde_json::from_value::<Scene>(scene).unwrap().validate().err().map(|error| error.field)
    };
    for (fog, field) in [
        (json!({ "near": 1 }), "fog.near"),
        (json!({ "kind": "exp", "far": 1 }), "fog.far"),
        (json!({ "kind": "exp2", "heightFalloff": 0.1 }), "fog.heightFalloff"),
        (json!({ "kind": "exp", "maxOpacity": 0.5 }), "fog.maxOpacity"),
        (json!({ "kind": "linear", "near": 1, "far": 2, "density": 0.5 }), "fog.density"),
        (json!({ "kind": "linear", "far": 2 }), "fog.near"),
        (json!({ "kind": "smoothstep", "near": 2, "far": 2 }), "fog.far"),
    ] {
        assert_eq!(refused(fog).as_deref(), Some(field));
    }
    assert_eq!(refused(json!(Fog::smoothstep(WHITE, 0.0, 2.0))), None);
}

#[test]
fn the_first_releases_fog_and_lights_are_written_as_they_were() {
    assert_eq!(
        json!(Fog::default()),
        json!({ "color": ([0.5; 3]), "density": 0.01, "heightFalloff": 0.0, "maxOpacity": 1.0 })
    );
    let light = json!({ "type": "point", "color": WHITE, "intensity": 2.0, "position": WHITE, "range": null });
    assert_eq!(json!(forge_oracle::scene::Light::point(WHITE, 2.0)), light);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn fog_in_f32_is_accepted_and_one_percent_more_is_not(
        depth in 1.5..80.0_f64,
        near in 0.0..60.0_f64,
        span in 0.01..100.0_f64,
        density in 0.001..0.2_f64,
    ) {
        let engines = [
            (Convention::THREE_R188, depth as f32, 1.0),
            (Convention::BABYLON, (depth as f32).hypot(0.75 * depth as f32), 2.2),
            (Convention::PLAYCANVAS, (1.01 - 1.01 / depth as f32) * depth as f32, 1.0),
        ];
        for (convention, distance, power) in engines {
            let far = near + span;
            let left = ((far as f32 - distance) / (far as f32 - near as f32)).clamp(0.0, 1.0);
            let thickness = density as f32 * distance;
            for (fog, transmittance) in [
                (Fog::linear(WHITE, near, far), left),
                (Fog::smoothstep(WHITE, near, far), left * left * (3.0 - 2.0 * left)),
                (Fog::exp(WHITE, density), (-thickness).exp()),
                (Fog::exp2(WHITE, density), (-thickness * thickness).exp()),
            ] {
                let range = shown(&wall(fog, depth, convention)).radiance;
                let drawn = f64::from(1.0 - transmittance.powf(power));
                prop_assert!((range.low()[0]..=range.high()[0]).contains(&drawn), "{fog:?}: {drawn} is outside {range:?}");
                prop_assert!(drawn < 0.1 || span < 5.0 || 1.01 * drawn > range.high()[0], "{fog:?}: {range:?}");
            }
        }
    }
}
