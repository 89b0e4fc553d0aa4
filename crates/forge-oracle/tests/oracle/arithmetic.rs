//! Shaders emulated in f32, as inexactly as WGSL allows.

use forge_oracle::{Convention, Estimate, Multiscatter, Oracle, Sampling, srgb};
use glam::{DVec3, Vec3};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

/// `normalize`, with an `inverseSqrt` that is so many units in the last place off.
fn normalize(vector: Vec3, ulps: i32) -> Vec3 {
    let exact = (1.0 / f64::from(vector.dot(vector)).sqrt()) as f32;
    vector * f32::from_bits(exact.to_bits().wrapping_add_signed(ulps))
}

/// The one pixel of a plane through the origin, seen down −Z.
fn pixel(normal: DVec3, material: Value, light: Value) -> Estimate {
    let u = normal.any_orthonormal_vector();
    let scene = json!({
        "width": 1, "height": 1,
        "camera": { "type": "orthographic", "position": [0, 0, 1], "halfHeight": 1e-5 },
        "objects": [{ "quad": { "center": [0, 0, 0], "u": (u / 9.0).to_array(), "v": (normal.cross(u) / 9.0).to_array() }, "material": material }],
        "lights": [light],
    });
    let mut convention = Convention::THREE_WEBGPU;
    convention.multiscatter = Multiscatter::None;
    let mut found = None;
    let oracle = Oracle::new(&serde_json::from_value(scene).unwrap(), convention).unwrap();
    oracle.scan(0, 0..1, |_, candidates| found = Some(candidates[0].radiance));
    found.unwrap()
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_highlight_is_accepted_with_inverse_sqrt_two_ulp_off(x in -0.6..0.6, y in -0.6..0.6, ulps in -2..=2) {
        let normal = DVec3::new(x, y, 1.0).normalize();
        let mirrored = 2.0 * normal.z * normal - DVec3::Z;
        let material = json!({ "type": "standard", "metalness": 1, "roughness": 0.1 });
        let accepted = pixel(normal, material, json!({ "type": "directional", "direction": (-mirrored).to_array() }));

        // GGX and Smith's masking on a white metal, whose Fresnel term is 1.
        let light = mirrored.as_vec3();
        let normal = normalize(normal.as_vec3(), ulps);
        let nh = normal.dot(normalize(light + Vec3::Z, ulps)).min(1.0);
        let nl = normal.dot(light);
        let nv = normal.z;
        let alpha_squared = 1e-4_f32;
        let root = nh * nh * (alpha_squared - 1.0) + 1.0;
        let masking = |cosine: f32| (alpha_squared + (1.0 - alpha_squared) * cosine * cosine).sqrt();
        let visibility = 0.5 / (nl * masking(nv) + nv * masking(nl));
        let drawn = f64::from(nl * visibility * alpha_squared / (std::f32::consts::PI * root * root));
        prop_assert!((accepted.low()[0]..=accepted.high()[0]).contains(&drawn), "{drawn} is outside {accepted:?}");
    }
}

#[test]
fn a_coordinate_snapped_to_a_sixteenth_of_a_texel_is_accepted_only_where_four_bits_are_declared() {
    // The pixel's centre is 0.53 of the way from a black texel to a white one, which four bits make 0.5.
    let slot = json!({ "name": "t", "colorSpace": "linear", "scale": [0, 0], "offset": [0.515, 0] });
    let scene = json!({
        "width": 1, "height": 1, "camera": { "position": [0, 0, 1], "fovYDeg": 40 },
        "textures": [{ "name": "t", "rows": ["000000 ffffff"] }],
        "objects": [{ "quad": { "center": [0, 0, 0], "u": [1, 0, 0], "v": [0, 1, 0] }, "material": { "type": "unlit", "texture": slot } }],
    });
    let accepts_a_half = |bits| {
        let scene = serde_json::from_value(scene.clone()).unwrap();
        let oracle = Oracle::with_sampling(&scene, Convention::THREE_WEBGPU, Sampling::declared(None, bits)).unwrap();
        let mut least = f64::NAN;
        oracle.scan(0, 0..1, |_, candidates| least = candidates[0].radiance.low()[0]);
        least <= 0.5
    };
    assert_eq!([None, Some(8), Some(4)].map(accepts_a_half), [false, false, true]);
}

#[test]
fn encoded_black_has_an_absolute_tolerance() {
    let black = srgb::carry(Estimate::new([0.0; 3], [0.0; 3], [0.0; 3]));
    assert_eq!((black.low(), black.high()), ([-1e-7; 3], [1e-7; 3]));
}
