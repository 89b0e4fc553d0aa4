//! Shadows, against rays worked by hand and against a simulated shadow map.

use forge_oracle::scene::Scene;
use forge_oracle::{Convention, Fault, Oracle};
use glam::{DVec3, dvec3};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

const SIDE: u32 = 24;
const LIT: [f64; 3] = [1.0; 3];
const DARK: [f64; 3] = [0.0; 3];

/// A floor from −3 to 3 in 24×24 pixels, seen from just above it, so that no caster is in view.
fn oracle(light: Value, caster: Value) -> Oracle {
    let scene: Scene = serde_json::from_value(json!({
        "width": SIDE, "height": SIDE,
        "camera": { "type": "orthographic", "position": [0, 0.01, 0], "up": [0, 0, -1], "halfHeight": 3, "near": 0 },
        "textures": [{ "name": "half", "rows": ["ffffffff ffffff00"] }],
        "objects": [{ "quad": { "center": [0, 0, 0], "u": [3, 0, 0], "v": [0, 0, -3] }, "material": { "type": "lambert" } }, caster],
        "lights": [light],
    }))
    .unwrap();
    Oracle::new(&scene, Convention::THREE_WEBGPU).unwrap()
}

/// At the pixel that holds that point of the floor.
fn shadow(oracle: &Oracle, x: f64, z: f64) -> [f64; 3] {
    let [column, row] = [x, z].map(|metres| ((metres + 3.0) * 4.0) as u32);
    oracle.explain(column, row).lights[0].shadow.unwrap()
}

fn sun() -> Value {
    json!({ "type": "directional", "direction": [1, -1, 0], "shadow": {} })
}

/// It is 1 m above the floor, and 2 m a side.
fn sheet(material: Value) -> Value {
    json!({ "quad": { "center": [-1, 1, 0], "u": [1, 0, 0], "v": [0, 0, -1] }, "material": material })
}

fn solid_sheet() -> Value {
    sheet(json!({ "type": "unlit", "doubleSided": true }))
}

#[test]
fn the_sun_moves_a_shadow_and_a_lamp_spreads_it() {
    let under_sun = oracle(sun(), solid_sheet());
    assert_eq!([-1.3, -0.7, 0.7, 1.3].map(|x| shadow(&under_sun, x, 0.5)), [LIT, DARK, DARK, LIT]);
    assert_eq!(under_sun.radiance(12, 12)[0], 0.0);
    for kind in [json!({ "type": "point" }), json!({ "type": "spot", "direction": [0, -1, 0], "outerConeDeg": 70 })] {
        let mut lamp = kind;
        (lamp["position"], lamp["shadow"]) = (json!([-1, 3, 0]), json!({ "mapSize": 4096 }));
        let under_lamp = oracle(lamp, solid_sheet());
        assert_eq!([-2.8, -2.2, 0.2, 0.8].map(|x| shadow(&under_lamp, x, 0.5)), [LIT, DARK, DARK, LIT]);
    }
}

#[test]
fn what_engines_differ_on_is_in_doubt() {
    let blocked_or_not = [0.0, 0.0, 1.0];
    let one_sided = sheet(json!({ "type": "unlit" }));
    let blended = sheet(json!({ "type": "unlit", "doubleSided": true, "alpha": { "mode": "blend" } }));
    for caster in [one_sided, blended] {
        assert_eq!(shadow(&oracle(sun(), caster), 0.0, 0.0), blocked_or_not);
    }
    let mut small_map = sun();
    small_map["shadow"] = json!({ "center": [2, 0, 2], "radius": 1 });
    assert_eq!(shadow(&oracle(small_map, solid_sheet()), 0.0, 0.0), blocked_or_not);
    let mut unbiased = sun();
    unbiased["shadow"] = json!({ "bias": 0, "normalBias": 0 });
    assert_eq!(shadow(&oracle(unbiased, solid_sheet()), 2.0, 2.0), [1.0, 0.0, 1.0]);
}

#[test]
fn a_mask_and_each_flag_let_light_through() {
    let texture = json!({ "name": "half", "colorSpace": "srgb", "filter": "nearest" });
    let masked = oracle(
        sun(),
        sheet(json!({ "type": "unlit", "doubleSided": true, "texture": texture, "alpha": { "mode": "mask" } })),
    );
    assert_eq!([-0.5, 0.5].map(|x| shadow(&masked, x, 0.0)), [DARK, LIT]);
    assert_eq!(shadow(&masked.with_faults(&[Fault::ShadowMaskIgnored]), 0.5, 0.0), DARK);
    let mut ghost = solid_sheet();
    ghost["castShadow"] = json!(false);
    assert_eq!(shadow(&oracle(sun(), ghost), 0.0, 0.0), LIT);
}

/// The least depth along `forward` at which a ray meets the floor, or a box that is not turned.
fn depth_of(from: DVec3, forward: DVec3, [least, most]: [DVec3; 2]) -> f64 {
    let [one, other] = [least, most].map(|corner| (corner - from) / forward);
    let (enters, leaves) = (one.min(other).max_element(), one.max(other).min_element());
    let floor = -from.y / forward.y;
    if enters <= leaves { enters.min(floor) } else { floor }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 40, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn every_tap_of_a_real_shadow_map_agrees_wherever_the_oracle_is_certain(
        [x, z] in prop::array::uniform2(-2.0..2.0_f64),
        height in 0.05..1.5_f64,
        turn in 0.0..6.3_f64,
        map_size in 128..1024_u32,
    ) {
        let (forward, texel) = (dvec3(x, -1.0, z).normalize(), 10.0 / f64::from(map_size));
        let (bias, normal_bias) = (2.0 * texel, 3.2 * texel);
        let light = json!({
            "type": "directional", "direction": forward.to_array(),
            "shadow": { "mapSize": map_size, "bias": bias, "normalBias": normal_bias },
        });
        let caster = json!({ "box": { "center": [0, height + 0.5, 0], "size": [2, 1, 1.5] }, "material": { "type": "unlit" } });
        let corners = [dvec3(-1.0, height, -0.75), dvec3(1.0, height + 1.0, 0.75)];
        let oracle = oracle(light, caster);
        let (one, other) = forward.any_orthonormal_pair();
        let across = one * libm::cos(turn) + other * libm::sin(turn);
        let axes = [across, forward.cross(across)];

        let mut certain = 0;
        for pixel in 0..SIDE * SIDE {
            let explained = oracle.explain(pixel % SIDE, pixel / SIDE);
            let [_, least, most] = explained.lights[0].shadow.unwrap();
            certain += u32::from(least == most);
            let lookup = DVec3::from(explained.surface.unwrap().position) + DVec3::Y * normal_bias - forward * bias;
            for tap in 0..16 {
                // The 4×4 texels of a 3×3 tent.
                let centre = |axis: usize, step: i32| ((lookup.dot(axes[axis]) / texel - 0.5).floor() + f64::from(step) - 0.5) * texel;
                let from = axes[0] * centre(0, tap % 4) + axes[1] * centre(1, tap / 4);
                let is_lit = lookup.dot(forward) <= depth_of(from, forward, corners);
                prop_assert!((least..=most).contains(&f64::from(is_lit)), "pixel {pixel}");
            }
        }
        prop_assert!(certain > SIDE * SIDE / 2);
    }
}

#[test]
fn a_bulb_inside_the_near_plane_casts_no_shadow() {
    let lamp = json!({ "type": "point", "position": [0, 2, 0], "shadow": {} });
    let bulb = json!({ "sphere": { "center": [0, 2, 0], "radius": 0.05 }, "material": { "type": "unlit" } });
    assert_eq!(shadow(&oracle(lamp, bulb), 1.0, 0.5), LIT);
}
