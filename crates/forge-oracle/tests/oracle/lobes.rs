//! Lobes against values worked by hand, and against their known integrals.

use std::f64::consts::{FRAC_PI_2, PI};

use approx::{assert_abs_diff_eq, assert_relative_eq};
use forge_oracle::scene::{Camera, Light, Material, Object, Scene};
use forge_oracle::{Convention, Diffuse, F90, LightTerms, Oracle, SmithVisibility};

#[test]
fn burleys_lobe_brightens_a_rough_surface_that_is_lit_from_behind_the_eye() {
    // N·L = N·V = 1/2 and V·H = 1, so each of the two factors is 1 + (2 · roughness − 1/2) / 32.
    let eye = [0.75_f64.sqrt(), 0.0, 0.5];
    let mut scene = Scene::new(Camera::orthographic(eye, [0.0; 3], 0.01));
    scene.objects.push(Object::quad(
        [0.0; 3],
        [1.0, 0.0, 0.0],
        [0.0, 1.0, 0.0],
        Material::standard([1.0; 3], 0.0, 0.75),
    ));
    scene.lights.push(Light::directional(eye.map(|axis| -axis), 1.0));
    for (diffuse, factor) in [(Diffuse::Lambert, 1.0), (Diffuse::Burley, 1.03125), (Diffuse::BurleyAlpha, 1.01953125)] {
        let mut convention = Convention::THREE_WEBGPU;
        convention.diffuse = diffuse;
        let found = Oracle::new(&scene, convention).unwrap().explain(32, 32).lights[0].diffuse[0];
        assert_relative_eq!(found * PI, factor * factor, max_relative = 1e-12);
    }
}

/// The terms of each light at the middle of the plane z = 0, seen at `n_dot_v`.
fn lit(material: Material, n_dot_v: f64, lights: &[Light], convention: Convention) -> Vec<LightTerms> {
    let eye = [(1.0 - n_dot_v * n_dot_v).sqrt(), 0.0, n_dot_v];
    let mut scene = Scene::new(Camera::orthographic(eye, [0.0; 3], 1e-3));
    scene.objects.push(Object::quad([0.0; 3], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0], material));
    let terms = |lights: &[Light]| {
        scene.lights = lights.to_vec();
        Oracle::new(&scene, convention).unwrap().explain(32, 32).lights
    };
    lights.chunks(1024).flat_map(terms).collect()
}

/// What a white metal reflects of a uniform white sky, by the midpoint rule.
fn albedo(roughness: f64, n_dot_v: f64, convention: Convention) -> f64 {
    const STEPS: u32 = 160;
    let light = |index: u32| {
        let polar = FRAC_PI_2 * (f64::from(index / STEPS) + 0.5) / f64::from(STEPS);
        // The lobe is mirrored in y, and narrowest round the mirror direction, where the steps are finest.
        let root = (f64::from(index % STEPS) + 0.5) / f64::from(STEPS);
        let azimuth = PI * root * root;
        let solid_angle = 2.0 * libm::sin(polar) * FRAC_PI_2 * 2.0 * PI * root / f64::from(STEPS * STEPS);
        Light::directional(
            [libm::sin(polar) * libm::cos(azimuth), libm::sin(polar) * libm::sin(azimuth), -libm::cos(polar)],
            solid_angle,
        )
    };
    let sky = Vec::from_iter((0..STEPS * STEPS).map(light));
    lit(Material::standard([1.0; 3], 1.0, roughness), n_dot_v, &sky, convention)
        .iter()
        .map(|light| light.radiance[0])
        .sum()
}

#[test]
fn one_bounce_integrates_to_the_known_albedo() {
    // The last row is 1 − v ln(1 + 1/v). The rest are from a separate quadrature.
    let known = [
        (0.25, [0.996, 0.988, 0.897]),
        (0.5, [0.916, 0.857, 0.891]),
        (0.75, [0.627, 0.663, 0.848]),
        (1.0, [0.306853, 0.450694, 0.760210]),
    ];
    for (roughness, row) in known {
        for (n_dot_v, expected) in [1.0, 0.5, 0.1].into_iter().zip(row) {
            assert_abs_diff_eq!(albedo(roughness, n_dot_v, Convention::GLTF_SPEC), expected, epsilon = 1e-3);
        }
    }
}

#[test]
fn hammons_fit_loses_a_tenth_more() {
    let mut convention = Convention::GLTF_SPEC;
    convention.visibility = SmithVisibility::Hammon;
    assert_abs_diff_eq!(albedo(0.5, 0.5, convention), 0.756, epsilon = 1e-3);
}

#[test]
fn multiple_scattering_restores_what_three_reports() {
    // From pull request 33983 of three.js, good to one in the last place: roughness, N·V, r184, and the gain that replaced it.
    for (roughness, n_dot_v, before, after) in
        [(0.5, 0.5, 0.90, 1.00), (0.75, 0.5, 0.84, 1.00), (1.0, 0.5, 0.72, 0.94), (1.0, 1.0, 0.58, 0.89)]
    {
        assert_abs_diff_eq!(albedo(roughness, n_dot_v, Convention::THREE_WEBGL), before, epsilon = 0.01);
        assert_abs_diff_eq!(albedo(roughness, n_dot_v, Convention::THREE_R188), after, epsilon = 0.01);
    }
}

#[test]
fn bevy_gives_a_lambert_material_burleys_lobe_at_roughness_one() {
    let behind_the_eye = Light::directional([-(0.75_f64.sqrt()), 0.0, -0.5], 1.0);
    let found = lit(Material::lambert([1.0; 3]), 0.5, &[behind_the_eye], Convention::BEVY)[0].diffuse[0];
    assert_relative_eq!(found * PI, 1.046875 * 1.046875, max_relative = 1e-12);
}

#[test]
fn a_gain_from_the_integral_makes_a_white_metal_lose_nothing() {
    for (roughness, n_dot_v) in [(0.3, 0.15), (0.55, 0.9), (0.8, 0.4), (1.0, 1.0)] {
        assert_abs_diff_eq!(albedo(roughness, n_dot_v, Convention::BABYLON), 1.0, epsilon = 2e-3);
    }
}

#[test]
fn f90_from_f0_dims_the_rim_of_a_black_metal_alone() {
    let specular = |color: f64, f90| {
        let mut convention = Convention::GLTF_SPEC;
        convention.f90 = f90;
        let mirrored = Light::directional([0.96_f64.sqrt(), 0.0, -0.2], 1.0);
        lit(Material::standard([color; 3], 1.0, 0.5), 0.2, &[mirrored], convention)[0].specular[0]
    };
    // V·H is 0.2, so Schlick's weight is 0.32768, and an F0 of 0.01 gives an F90 of 0.495.
    let expected = (0.01 + 0.485 * 0.32768) / (0.01 + 0.99 * 0.32768);
    assert_relative_eq!(specular(0.01, F90::FromF0) / specular(0.01, F90::One), expected, max_relative = 1e-9);
    assert_eq!(specular(0.01, F90::FromF0OrMetalness), specular(0.01, F90::One));
    assert_eq!(specular(0.04, F90::FromF0), specular(0.04, F90::One));
}
