//! glTF's layers against their specifications: reciprocity, energy, and the base material at a factor of zero.

use std::f64::consts::{FRAC_PI_2, PI, TAU};

use approx::{assert_abs_diff_eq, assert_relative_eq};
use forge_oracle::scene::Scene;
use forge_oracle::{Convention, LightTerms, Oracle};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

fn direction(polar: f64, azimuth: f64) -> [f64; 3] {
    let (radius, height) = libm::sincos(polar);
    [radius * libm::cos(azimuth), radius * libm::sin(azimuth), height]
}

fn sun(toward: [f64; 3], intensity: f64) -> Value {
    json!({ "type": "directional", "direction": toward.map(|axis| -axis), "intensity": intensity })
}

fn material(color: [f64; 3], metalness: f64, roughness: f64, layers: Value) -> Value {
    json!({ "type": "standard", "baseColor": color, "metalness": metalness, "roughness": roughness, "layers": layers })
}

/// The middle of the plane z = 0, whose tangent is +X.
fn plane(material: &Value, eye: [f64; 3], lights: &[Value]) -> Value {
    json!({
        "camera": { "type": "orthographic", "position": eye, "halfHeight": 1e-3 },
        "objects": [{ "quad": { "center": [0, 0, 0], "u": [1, 0, 0], "v": [0, 1, 0] }, "material": material }],
        "lights": lights,
    })
}

fn oracle(scene: Value, convention: Convention) -> Oracle {
    Oracle::new(&serde_json::from_value::<Scene>(scene).unwrap(), convention).unwrap()
}

fn lit(material: &Value, eye: [f64; 3], lights: &[Value], convention: Convention) -> Vec<LightTerms> {
    let terms = |lights: &[Value]| oracle(plane(material, eye, lights), convention).explain(32, 32).lights;
    lights.chunks(1024).flat_map(terms).collect()
}

/// The red that is reflected of a uniform white sky, by the midpoint rule.
fn albedo(material: &Value, n_dot_v: f64, convention: Convention) -> f64 {
    const STEPS: u32 = 96;
    let light = |index: u32| {
        let [polar, azimuth] = [(index / STEPS, FRAC_PI_2), (index % STEPS, TAU)]
            .map(|(step, span)| span * (f64::from(step) + 0.5) / f64::from(STEPS));
        sun(direction(polar, azimuth), libm::sin(polar) * FRAC_PI_2 * TAU / f64::from(STEPS * STEPS))
    };
    let sky = Vec::from_iter((0..STEPS * STEPS).map(light));
    lit(material, direction(libm::acos(n_dot_v), 0.4), &sky, convention).iter().map(|light| light.radiance[0]).sum()
}

fn above() -> impl Strategy<Value = [f64; 3]> {
    (0.05..1.45, 0.0..TAU).prop_map(|(polar, azimuth)| direction(polar, azimuth))
}

fn color() -> impl Strategy<Value = [f64; 3]> {
    [0.05..1.0, 0.05..1.0, 0.05..1.0]
}

/// Those whose specifications are reciprocal. A coat dims its base at N·V alone, and a film's colour follows N·V.
fn reciprocal_layers() -> impl Strategy<Value = Value> {
    (1.0..2.5, 0.0..1.0, color(), 0.1..1.0, 0.0..1.0, 0.0..360.0).prop_map(|(ior, factor, tint, fibres, strength, turn)| {
        json!({
            "ior": ior,
            "specular": { "factor": factor, "color": tint },
            "sheen": { "color": tint, "roughness": fibres },
            "anisotropy": { "strength": strength, "rotationDeg": turn },
        })
    })
}

fn any_layers() -> impl Strategy<Value = Value> {
    (reciprocal_layers(), 0.0..1.0, 0.1..1.0, 0.0..900.0).prop_map(|(mut layers, factor, roughness, thickness)| {
        layers["clearcoat"] = json!({ "factor": factor, "roughness": roughness });
        layers["iridescence"] = json!({ "factor": factor, "thickness": [0, thickness] });
        layers
    })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 48, failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn the_light_and_the_eye_may_change_places(
        (one, other) in (above(), above()),
        (color, metalness, roughness) in (color(), 0.0..1.0, 0.2..1.0),
        layers in reciprocal_layers(),
    ) {
        let material = material(color, metalness, roughness, layers);
        let brdf = |light: [f64; 3], eye| {
            lit(&material, eye, &[sun(light, 1.0)], Convention::GLTF_SPEC)[0].radiance.map(|radiance| radiance / light[2])
        };
        assert_relative_eq!(brdf(one, other)[..], brdf(other, one)[..], max_relative = 1e-9);
    }

    #[test]
    fn the_lobe_of_threes_and_of_babylons_coat_is_reciprocal((one, other) in (above(), above()), roughness in 0.2..1.0) {
        let material = material([0.0; 3], 0.0, 1.0, json!({ "clearcoat": { "roughness": roughness } }));
        let mut kelemen = Convention::GLTF_SPEC;
        kelemen.coat_lobe = Convention::BABYLON.coat_lobe;
        // Babylon's has a gain of 0.04 (1/E − 1) at N·V, and E is at least 0.3.
        for (convention, share) in [(Convention::THREE_WEBGPU, 1e-9), (kelemen, 0.1)] {
            let coat = |light, eye| lit(&material, eye, &[sun(light, 1.0)], convention)[0].clearcoat.unwrap().0[0];
            assert_relative_eq!(coat(one, other), coat(other, one), max_relative = share);
        }
    }

    #[test]
    fn layers_at_a_factor_of_zero_leave_the_base_material(
        (light, eye) in (above(), above()),
        (color, metalness, roughness) in (color(), 0.0..1.0, 0.1..1.0),
    ) {
        let neutral = json!({
            "ior": 1.5,
            "specular": {},
            "clearcoat": { "factor": 0, "roughness": 0.3 },
            "sheen": { "color": [0, 0, 0] },
            "anisotropy": { "strength": 0, "rotationDeg": 30 },
            "iridescence": { "factor": 0 },
        });
        for &(name, convention) in Convention::ALL {
            let radiance = |layers: Value| {
                let mut scene = plane(&material(color, metalness, roughness, layers), eye, &[sun(light, 2.0)]);
                scene["environment"] = json!({ "color": [0.3, 0.2, 0.1] });
                oracle(scene, convention).radiance(32, 32)
            };
            let (base, layered) = (radiance(Value::Null), radiance(neutral.clone()));
            prop_assert!((0..3).all(|at| (layered[at] / base[at] - 1.0).abs() < 1e-6), "{name}: {layered:?}, {base:?}");
        }
    }

    #[test]
    fn every_ray_near_a_pixel_centre_is_in_its_interval(
        (color, metalness, roughness) in (color(), 0.0..1.0, 0.1..1.0),
        layers in any_layers(),
        lamp in above(),
        convention in prop::sample::select(Convention::ALL),
    ) {
        const SIDE: u32 = 6;
        // At this many times the size, the three middle pixels of each block are within 1/16 of its centre.
        const ZOOM: u32 = 17;
        let at_size = |side: u32| {
            let mut scene = plane(&material(color, metalness, roughness, layers.clone()), [0.0; 3], &[]);
            (scene["width"], scene["height"]) = (json!(side), json!(side));
            scene["camera"] = json!({ "position": [0.2, -0.5, 1], "fovYDeg": 45 });
            scene["lights"] = json!([{ "type": "point", "position": lamp }]);
            scene["environment"] = json!({ "color": [0.1, 0.2, 0.3] });
            oracle(scene, convention.1)
        };
        let (coarse, fine, mut missed) = (at_size(SIDE), at_size(SIDE * ZOOM), Vec::new());
        for y in 0..SIDE {
            coarse.scan(y, 0..SIDE, |x, candidates| {
                let mut rays = (0..9).map(|ray| fine.radiance(x * ZOOM + 7 + ray % 3, y * ZOOM + 7 + ray / 3));
                missed.extend(rays.find(|color| {
                    let ranges = candidates.iter().map(|candidate| (candidate.radiance.low(), candidate.radiance.high()));
                    !ranges.into_iter().any(|(low, high)| (0..3).all(|at| (low[at]..=high[at]).contains(&color[at])))
                }));
            });
        }
        prop_assert!(missed.is_empty(), "{missed:?}");
    }
}

#[test]
fn an_index_of_2_reflects_a_ninth_head_on_and_a_specular_colour_scales_that() {
    let up = direction(1e-4, 0.0);
    let specular = |layers| lit(&material([0.0; 3], 0.0, 1.0, layers), up, &[sun(up, 1.0)], Convention::GLTF_SPEC)[0].specular;
    // At roughness 1, D is 1/π and V is 1/4.
    let f0 = |layers| specular(layers).map(|lobe| lobe * 4.0 * PI);
    assert_relative_eq!(f0(json!({ "ior": 2 }))[0], 1.0 / 9.0, max_relative = 1e-6);
    let tinted = f0(json!({ "ior": 2, "specular": { "factor": 0.5, "color": [0.9, 18, 0] } }));
    assert_abs_diff_eq!(tinted[..], [0.05, 0.5, 0.0][..], epsilon = 1e-6);
}

#[test]
fn a_film_of_the_air_or_of_no_thickness_leaves_the_reflectance_head_on() {
    let up = direction(1e-4, 0.0);
    let specular = |layers| lit(&material([0.0; 3], 0.0, 1.0, layers), up, &[sun(up, 1.0)], Convention::GLTF_SPEC)[0].specular;
    for film in [json!({ "ior": 1 }), json!({ "thickness": [0, 0] })] {
        // The specification keeps the round trip above 1e-5, which leaves a ripple of twice its root.
        assert_abs_diff_eq!(specular(json!({ "iridescence": film }))[1] * 4.0 * PI, 0.04, epsilon = 7e-3);
    }
}

#[test]
fn a_quarter_wave_film_of_the_mean_index_hides_green() {
    let up = direction(1e-4, 0.0);
    let ior = 1.5_f64.sqrt();
    let green = |thickness: f64| {
        let layers = json!({ "iridescence": { "ior": ior, "thickness": [0, thickness] } });
        lit(&material([0.0; 3], 0.0, 1.0, layers), up, &[sun(up, 1.0)], Convention::GLTF_SPEC)[0].specular[1] * 4.0 * PI
    };
    assert!(green(550.0 / 4.0 / ior) < 0.002);
    assert_abs_diff_eq!(green(550.0 / 2.0 / ior), 0.04, epsilon = 0.005);
}

#[test]
fn sheen_takes_from_a_white_base_what_it_reflects() {
    // With a specular factor of 0, the base is Lambert's and reflects everything.
    let mut at_view = Convention::GLTF_SPEC;
    at_view.sheen_albedo = Convention::BABYLON.sheen_albedo;
    for (roughness, n_dot_v) in [(0.4, 0.9), (0.7, 0.5), (1.0, 0.25)] {
        let velvet = material([1.0; 3], 0.0, 1.0, json!({ "specular": { "factor": 0 }, "sheen": { "roughness": roughness } }));
        assert_abs_diff_eq!(albedo(&velvet, n_dot_v, at_view), 1.0, epsilon = 5e-3);
        // glTF dims by the greater of the two albedos, and so loses a little.
        assert!((0.7..1.005).contains(&albedo(&velvet, n_dot_v, Convention::GLTF_SPEC)));
    }
}

#[test]
fn a_coat_adds_no_energy_to_a_white_base() {
    for (roughness, n_dot_v) in [(0.35, 0.95), (0.6, 0.5), (1.0, 0.2)] {
        let layers = json!({ "specular": { "factor": 0 }, "clearcoat": { "roughness": roughness } });
        let reflected = albedo(&material([1.0; 3], 0.0, 1.0, layers), n_dot_v, Convention::GLTF_SPEC);
        let fresnel = 0.04 + 0.96 * libm::pow(1.0 - n_dot_v, 5.0);
        assert!((1.0 - fresnel..1.001).contains(&reflected), "{reflected}");
    }
}

#[test]
fn anisotropy_at_its_greatest_roughness_has_the_known_albedo_and_otherwise_loses_energy() {
    let brushed = |roughness, strength| material([1.0; 3], 1.0, roughness, json!({ "anisotropy": { "strength": strength } }));
    // 1 − v ln(1 + 1/v), since α is 1 along both axes.
    assert_abs_diff_eq!(albedo(&brushed(1.0, 0.7), 0.5, Convention::GLTF_SPEC), 0.450694, epsilon = 1e-3);
    let [plain, stretched] = [0.0, 0.8].map(|strength| albedo(&brushed(0.5, strength), 0.5, Convention::GLTF_SPEC));
    assert_abs_diff_eq!(plain, 0.857, epsilon = 2e-3);
    assert!((0.45..plain).contains(&stretched), "{stretched}");
}
