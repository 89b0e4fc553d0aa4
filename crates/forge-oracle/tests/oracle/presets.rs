//! Each preset against its engine's formulas, written out again in f32.

use std::f32::consts::PI;

use forge_oracle::scene::{Camera, Light, Material, Object, Scene};
use forge_oracle::{Convention, DiffuseWeight, Estimate, Fault, LightTerms, Oracle};
use glam::{DVec3, Vec3};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;

const RANGE: f32 = 6.0;
const CONE_DEG: [f32; 2] = [10.0, 40.0];

/// The origin, on a plane that is seen down −Z and lit by one spot.
#[derive(Clone, Debug)]
struct Point {
    normal: Vec3,
    light: Vec3,
    axis: Vec3,
    decay: f32,
    color: Vec3,
    metalness: f32,
    roughness: f32,
}

fn point(least_roughness: f32, tilt: f32) -> impl Strategy<Value = Point> {
    let aslant = |reach: f32| [-reach..reach, -reach..reach].prop_map(|[x, y]| Vec3::new(x, y, 1.0).normalize());
    let metalness = prop_oneof![Just(0.0), Just(1.0), 0.0..1.0_f32];
    let material = ([0.05..1.0_f32, 0.05..0.9, 0.05..0.6], metalness, least_roughness..1.0);
    let decay = prop_oneof![Just(2.0), 0.0..4.0_f32];
    (aslant(tilt), aslant(tilt), 0.05..4.0_f32, aslant(0.3), decay, material).prop_map(
        |(normal, toward_light, distance, aside, decay, (color, metalness, roughness))| Point {
            normal,
            light: toward_light * distance,
            axis: (aside.with_z(0.0) - toward_light).normalize(),
            decay,
            color: color.into(),
            metalness,
            roughness,
        },
    )
}

fn oracle(point: &Point, convention: Convention) -> Oracle {
    let wide = |vector: Vec3| vector.as_dvec3().to_array();
    let normal = point.normal.as_dvec3().normalize();
    let u = normal.any_orthonormal_vector() / 9.0;
    let material = Material::standard(wide(point.color), point.metalness.into(), point.roughness.into());
    let spot = Light::spot(wide(point.light), wide(point.axis), CONE_DEG.map(f64::from), 10.0);
    let mut scene = Scene::new(Camera::orthographic([0.0, 0.0, 1.0], [0.0; 3], 1e-5));
    (scene.width, scene.height) = (1, 1);
    scene.objects.push(Object::quad([0.0; 3], u.into(), normal.cross(u).into(), material));
    scene.lights.push(spot.with_range(RANGE.into()).with_decay(point.decay.into()));
    Oracle::new(&scene, convention).unwrap()
}

fn accepted(oracle: &Oracle) -> Estimate {
    let mut found = None;
    oracle.scan(0, 0..1, |_, candidates| found = Some(candidates[0].radiance));
    found.unwrap()
}

fn holds(range: &Estimate, color: DVec3) -> bool {
    color.cmpge(range.low().into()).all() && color.cmple(range.high().into()).all()
}

fn irradiance(engine: &str, point: &Point) -> f32 {
    let distance = point.light.length();
    let spread = distance.powf(point.decay);
    let window = (1.0 - (distance / RANGE).powi(4)).max(0.0);
    let [inner, outer] = CONE_DEG.map(|angle| angle.to_radians().cos());
    let t = ((-point.axis.dot(point.light.normalize()) - outer) / (inner - outer)).clamp(0.0, 1.0);
    let smoothstep = t * t * (3.0 - 2.0 * t);
    10.0 * match engine {
        "gltf" => window * t * t / spread.max(0.01),
        "gltf-spec" => window * t * t / spread,
        "babylon" => window * window * t * t / spread.max(1e-7),
        "bevy" => window * window * t * t / spread.max(1e-4),
        "playcanvas" => window * window * smoothstep / (spread + 1.0),
        _ => window * window * smoothstep / spread.max(0.01),
    }
}

/// What comes from a table is taken from `terms`. The tests of integrals check the tables.
fn draw(engine: &str, point: &Point, terms: &LightTerms) -> Vec3 {
    let Point { normal, color, metalness, roughness, .. } = *point;
    let half = (point.light.normalize() + Vec3::Z).normalize();
    let nl = normal.dot(point.light.normalize()).max(if engine == "babylon" { 1e-7 } else { 0.0 });
    let nv = normal.z;
    let nh = normal.dot(half).clamp(0.0, 1.0);
    let vh = half.z;
    let fifth = |cosine: f32| (1.0 - cosine).powi(5);
    let (alpha, grazing) = match engine {
        "three-r188" | "three-r188-webgpu" => (roughness.max(0.045).powi(2), ((-5.55473 * vh - 6.98316) * vh).exp2()),
        "babylon" => ((roughness + 1e-5 / point.light.length()).min(1.0).powi(2) + 0.0005, fifth(vh)),
        "bevy" => (roughness.max(0.089).powi(2), fifth(vh)),
        "gltf-spec" | "playcanvas" => (roughness * roughness, fifth(vh)),
        _ => (roughness.max(0.0525).powi(2), ((-5.55473 * vh - 6.98316) * vh).exp2()),
    };
    let f0 = Vec3::splat(0.04).lerp(color, metalness);
    let a2 = alpha * alpha;
    let distribution = a2 / (PI * (nh * nh * (a2 - 1.0) + 1.0).powi(2));
    let masking = |cosine: f32| (a2 + (1.0 - a2) * cosine * cosine).sqrt();
    let specular = (f0 + (1.0 - f0) * grazing) * distribution * 0.5 / (nl * masking(nv) + nv * masking(nl));

    let rim = 2.0 * alpha * vh * vh - 0.5;
    let diffuse = color * (1.0 - metalness) / PI
        * match engine {
            "three-r188" | "three-r188-webgpu" | "gltf-spec" => 1.0 - (0.04 + 0.96 * grazing),
            "babylon" => 0.96,
            "bevy" => (1.0 + rim * fifth(nl)) * (1.0 + rim * fifth(nv)),
            _ => 1.0,
        };
    let tabled = DVec3::from(terms.multiscatter);
    let multiscatter = match engine {
        "three-webgpu" | "three-webgl" | "gltf" => tabled.as_vec3(),
        "three-r188" | "three-r188-webgpu" | "babylon" => {
            specular * f0 * (tabled.x / terms.specular[0].max(1e-300)) as f32 / f0.x
        }
        "bevy" => {
            let smooth = 1.0 - roughness;
            let a004 = (smooth * smooth).min((-9.28 * nv).exp2()) * smooth + 0.0425 - 0.0275 * roughness;
            let albedo =
                (1.04 - 0.572 * roughness - 1.04 * a004).max(5e-5) + (1.04 * a004 + 0.022 * roughness - 0.04).max(5e-5);
            specular * f0 * (1.0 / albedo - 1.0)
        }
        _ => Vec3::ZERO,
    };
    (diffuse + specular + multiscatter) * nl * irradiance(engine, point)
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn each_preset_accepts_its_engine_in_f32(point in prop_oneof![point(0.01, 3.0), point(0.01, 0.02)]) {
        for &(engine, convention) in Convention::ALL {
            let oracle = oracle(&point, convention);
            let drawn = draw(engine, &point, &oracle.explain(0, 0).lights[0]).as_dvec3();
            prop_assert!(holds(&accepted(&oracle), drawn), "{engine}: {drawn} is outside {:?}", accepted(&oracle));
        }
    }

    #[test]
    fn no_preset_accepts_a_gain_of_one_percent_but_on_babylons_metals(point in point(0.2, 0.6)) {
        for &(engine, convention) in Convention::ALL {
            let range = accepted(&oracle(&point, convention));
            // A metal's gain is in doubt by the 8-bit table that it comes from: 2.4% at most, when it is white and rough.
            let error = if engine == "babylon" && point.metalness > 0.0 { 0.03 } else { 0.01 };
            for gain in [1.0 - error, 1.0 + error] {
                prop_assert!(!holds(&range, DVec3::from(range.value()) * gain), "{engine} accepts {gain} in {range:?}");
            }
        }
    }

    #[test]
    fn faults_in_lights_and_lobes_leave_a_finite_interval_round_the_value_under_every_preset(point in point(0.0, 2.0)) {
        let faults = [
            Fault::DiffuseFresnel, Fault::SmithSeparable, Fault::RoughnessUnsquared, Fault::RoughnessFloor(0.2),
            Fault::NearClampMissing, Fault::Decay(1.0), Fault::AttenuationCutoff(0.01), Fault::OrthoViewFromEye,
        ];
        for &(engine, convention) in Convention::ALL {
            for fault in faults {
                let range = accepted(&oracle(&point, convention).with_faults(&[fault]));
                prop_assert!(DVec3::from(range.high()).is_finite() && holds(&range, range.value().into()), "{engine}: {fault:?}");
            }
        }
    }
}

fn ordinary_point() -> Point {
    let light = Vec3::new(0.5, 0.0, 2.0);
    Point { normal: Vec3::Z, light, axis: -light, decay: 1.0, color: Vec3::splat(0.5), metalness: 0.0, roughness: 0.02 }
}

#[test]
fn a_fault_takes_the_place_of_the_conventions_own_choice() {
    let point = ordinary_point();
    let with = |convention, fault| oracle(&point, convention).with_faults(&[fault]).explain(0, 0).lights.remove(0);
    let plain = |convention| oracle(&point, convention).explain(0, 0).lights.remove(0);
    // A dielectric's diffuse is not dimmed twice.
    let dimmed = with(Convention::THREE_R188, Fault::DiffuseFresnel).diffuse[0];
    approx::assert_relative_eq!(dimmed, plain(Convention::THREE_R188).diffuse[0], max_relative = 1e-12);
    assert_eq!(
        with(Convention::BABYLON, Fault::DiffuseWeight(DiffuseWeight::None)).diffuse,
        plain(Convention::PYGFX).diffuse
    );
    // Far from the highlight, GGX is nearly proportional to the fourth power of roughness.
    let lowered = with(Convention::BEVY, Fault::RoughnessFloor(0.0445)).specular[0];
    approx::assert_relative_eq!(plain(Convention::BEVY).specular[0] / lowered, 16.0, max_relative = 0.01);
    approx::assert_relative_eq!(with(Convention::PYGFX, Fault::DecayIgnored).falloff, 1.0 / 4.25, max_relative = 1e-12);
}

#[test]
fn a_mirror_under_no_floor_has_a_finite_highlight() {
    let point = Point { light: Vec3::Z, axis: Vec3::NEG_Z, roughness: 0.0, ..ordinary_point() };
    let range = accepted(&oracle(&point, Convention::GLTF_SPEC));
    assert!(DVec3::from(range.high()).is_finite() && holds(&range, range.value().into()), "{range:?}");
}

#[test]
fn a_normal_that_faces_away_is_shaded_as_the_convention_says() {
    let terms = |convention, toward_light: [f64; 3]| {
        let scene = json!({
            "camera": { "type": "orthographic", "position": [0, 0, 1], "halfHeight": 0.01 },
            "objects": [{
                "mesh": { "positions": [[-1, -1, 0], [1, -1, 0], [0, 1, 0]], "normals": ([[0.8, 0.0, -0.6]; 3]) },
                "material": { "type": "standard" },
            }],
            "lights": [{ "type": "directional", "direction": toward_light.map(|axis| -axis) }],
        });
        Oracle::new(&serde_json::from_value(scene).unwrap(), convention).unwrap().explain(32, 32).lights.remove(0)
    };
    // At roughness 1, GGX is 1/π and visibility is 1 / (2 (N·L + N·V)). Here N·L is 0.8, and Fresnel's term nearly 0.04.
    let visibility = |convention| terms(convention, [1.0, 0.0, 0.0]).specular[0] * std::f64::consts::PI / 0.0420693;
    approx::assert_relative_eq!(visibility(Convention::BEVY), 0.5 / 0.8001, max_relative = 1e-4);
    approx::assert_relative_eq!(visibility(Convention::GLTF_SPEC), 0.5 / 1.4, max_relative = 1e-4);
    // N·L is 0.48, so N·H is negative.
    assert_eq!(terms(Convention::GLTF_SPEC, [0.6, 0.8, 0.0]).specular, [0.0; 3]);
    assert!(terms(Convention::BABYLON, [0.6, 0.8, 0.0]).specular[0] > 0.005);
}

#[test]
fn the_first_releases_convention_is_written_as_it_was() {
    let released = r#"{"rangeWindow":"squared","cone":"smoothstep","nearClamp":0.1,"fresnel":"exponential","multiscatter":"three-webgpu","roughnessFloor":0.0525,"curvatureRoughness":true,"aces":"three-webgpu"}"#;
    assert_eq!(serde_json::to_string(&Convention::THREE_WEBGPU).unwrap(), released);
    assert_eq!(serde_json::from_str::<Convention>(released).unwrap(), Convention::THREE_WEBGPU);
}

#[test]
fn every_preset_is_valid_distinct_summarised_and_survives_a_file() {
    for (index, &(name, convention)) in Convention::ALL.iter().enumerate() {
        assert_eq!(convention.validate(), Ok(()));
        assert!(Convention::ALL[..index].iter().all(|earlier| earlier.1 != convention), "{name}");
        assert!(Convention::summary(name).is_some_and(|summary| !summary.contains('\n')));
        assert_eq!(serde_json::from_value::<Convention>(json!(convention)).unwrap(), convention);
    }
}

#[test]
fn a_clamp_that_would_light_the_dark_side_is_refused() {
    let mut convention = Convention::BABYLON;
    convention.least_n_dot_l = 0.1;
    assert_eq!(convention.validate().unwrap_err().field, "leastNDotL");
}
