//! Ambient light, environments and rectangular lights, against closed forms.

use std::f64::consts::PI;
use std::io::Cursor;

use approx::assert_relative_eq;
use forge_oracle::scene::{EncodedImage, Scene};
use forge_oracle::{Convention, EnvironmentEnergy, Oracle};
use glam::{DVec3, dvec3};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

/// One pixel, which sees the origin along the normal of a plane.
fn scene(normal: DVec3, material: Value, lighting: Value) -> Scene {
    let (u, v) = normal.any_orthonormal_pair();
    let mut scene = json!({
        "width": 1, "height": 1,
        "camera": { "type": "orthographic", "position": normal.to_array(), "up": v.to_array(), "halfHeight": 0.001 },
        "objects": [{ "quad": { "center": [0, 0, 0], "u": u.to_array(), "v": normal.cross(u).to_array() }, "material": material }],
    });
    scene.as_object_mut().unwrap().extend(lighting.as_object().unwrap().clone());
    serde_json::from_value(scene).unwrap()
}

fn red(scene: &Scene, convention: Convention) -> f64 {
    Oracle::new(scene, convention).unwrap().radiance(0, 0)[0]
}

fn white() -> Value {
    json!({ "type": "lambert" })
}

fn metal(roughness: f64) -> Value {
    json!({ "type": "standard", "metalness": 1, "roughness": roughness })
}

/// With an EXR file of that radiance for its environment.
fn under_image(mut scene: Scene, radiance: impl Fn(DVec3) -> f64) -> Scene {
    let image = image::Rgb32FImage::from_fn(128, 64, |x, y| {
        let (sin, cos) = libm::sincos((f64::from(x) - 63.5) * PI / 64.0);
        let (radius, height) = libm::sincos((f64::from(y) + 0.5) * PI / 64.0);
        [radiance(dvec3(radius * cos, height, radius * sin)) as f32; 3].into()
    });
    let mut file = Cursor::new(Vec::new());
    image.write_to(&mut file, image::ImageFormat::OpenExr).unwrap();
    let environment = scene.environment.as_mut().unwrap();
    (environment.color, environment.data) = (None, Some(EncodedImage::new(file.into_inner())));
    scene
}

#[test]
fn ambient_and_hemisphere_light_are_irradiance() {
    let lights = json!({ "lights": [
        { "type": "ambient", "intensity": 2 },
        { "type": "hemisphere", "color": [4, 4, 4], "groundColor": [1, 1, 1], "up": [0, 3, 0] },
    ] });
    let tilted = scene(dvec3(0.8, 0.6, 0.0), white(), lights);
    assert_relative_eq!(red(&tilted, Convention::THREE_WEBGPU), (2.0 + 1.0 + 3.0 * 0.8) / PI, max_relative = 1e-12);
}

#[test]
fn a_white_metal_gives_back_a_constant_environment_whole_and_one_bounce_has_its_known_albedo() {
    let furnace = |roughness| scene(DVec3::Z, metal(roughness), json!({ "environment": { "color": [2, 2, 2] } }));
    for convention in [Convention::THREE_WEBGPU, Convention::THREE_R188, Convention::BABYLON] {
        for roughness in [0.1, 0.5, 1.0] {
            assert_relative_eq!(red(&furnace(roughness), convention), 2.0, max_relative = 1e-5);
        }
    }
    let mut once = Convention::BABYLON;
    once.environment_energy = EnvironmentEnergy::SingleBounce;
    assert_relative_eq!(red(&furnace(1.0), once), 2.0 * (1.0 - std::f64::consts::LN_2), max_relative = 3e-3);
}

#[test]
fn an_environment_turns_counter_clockwise_and_a_mirror_shows_it() {
    // A quarter turn takes +X to −Z.
    let turned = scene(DVec3::NEG_Z, metal(0.0), json!({ "environment": { "color": [1, 1, 1], "rotationDeg": 90 } }));
    assert_relative_eq!(
        red(&under_image(turned, |toward| 2.0 + toward.x), Convention::THREE_WEBGPU),
        3.0,
        max_relative = 2e-3
    );
}

#[test]
fn a_square_light_has_its_closed_form_and_a_boundless_one_is_a_furnace() {
    let square = |half: f64| json!({ "lights": [{ "type": "rect", "center": [0, 0, 1], "u": [0, half, 0], "v": [half, 0, 0] }] });
    // Four rectangles, each with a corner above the point (Howell's catalogue, B-3).
    let side = 1.0 / 2.0_f64.sqrt();
    let expected = 4.0 / PI * side * libm::atan(side);
    for convention in [Convention::GLTF_SPEC, Convention::THREE_WEBGPU] {
        assert_relative_eq!(red(&scene(DVec3::Z, white(), square(1.0)), convention), expected, max_relative = 1e-4);
    }
    assert_relative_eq!(
        red(&scene(DVec3::Z, metal(0.5), square(1000.0)), Convention::GLTF_SPEC),
        0.916,
        max_relative = 0.01
    );
    assert_eq!(red(&scene(DVec3::NEG_Z, white(), square(1.0)), Convention::GLTF_SPEC), 0.0);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 12, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn harmonics_and_their_image_both_scale_the_bands_by_two_thirds_and_a_quarter(
        normal in prop::array::uniform3(0.1..1.0),
        [linear, quadratic] in prop::array::uniform2(-0.4..0.4),
    ) {
        let normal = DVec3::from(normal).normalize() * dvec3(1.0, -1.0, 1.0);
        let expected = 1.0 + linear * normal.y * 2.0 / 3.0 + quadratic * normal.x * normal.z / 4.0;
        let mut terms = [[0.0; 3]; 9];
        for (term, scale, square) in [(0, 1.0, 1.0), (1, linear, 3.0), (7, quadratic, 15.0)] {
            terms[term] = [scale * (4.0 * PI / square).sqrt(); 3];
        }
        let given = scene(normal, white(), json!({ "environment": { "harmonics": terms } }));
        prop_assert!((red(&given, Convention::GLTF_SPEC) - expected).abs() < 1e-12);
        let blank = scene(normal, white(), json!({ "environment": { "color": [1, 1, 1] } }));
        let drawn = under_image(blank, |toward| 1.0 + linear * toward.y + quadratic * toward.x * toward.z);
        prop_assert!((red(&drawn, Convention::GLTF_SPEC) - expected).abs() < 3e-3);
    }
}
