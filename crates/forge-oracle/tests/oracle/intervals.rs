//! Intervals against brute force.

use forge_oracle::scene::{Camera, Scene};
use forge_oracle::{Convention, Estimate, Oracle, ToneMapper};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

const SIDE: u32 = 12;
/// At this many times the size, the three middle pixels of each block are within 1/16 of its centre.
const ZOOM: u32 = 17;

fn vector(reach: f64) -> impl Strategy<Value = [f64; 3]> {
    [-reach..reach, -reach..reach, -reach..reach]
}

fn color() -> impl Strategy<Value = [f64; 3]> {
    [0.05..1.0, 0.05..1.0, 0.05..1.0]
}

/// Flat shapes only, since a curved surface's roughness depends on the size of a pixel.
fn object() -> impl Strategy<Value = Value> {
    let material = (color(), 0.0..1.0, 0.0..1.0).prop_map(|(color, metalness, roughness)| {
        json!({ "type": "standard", "baseColor": color, "metalness": metalness, "roughness": roughness })
    });
    (any::<bool>(), vector(1.0), vector(3.0), vector(3.0), material).prop_map(|(is_box, center, u, v, material)| {
        let (size, turn) = (u.map(|side| side.abs() + 0.01), v.map(|angle| angle * 60.0));
        match is_box {
            true => json!({ "box": { "center": center, "size": size, "rotationDeg": turn }, "material": material }),
            false => json!({ "quad": { "center": center, "u": u, "v": v }, "material": material }),
        }
    })
}

/// The same, textured, in any alpha mode.
fn coated() -> impl Strategy<Value = Value> {
    let word = |words: &'static [&str]| prop::sample::select(words);
    let (mode, filter) = (word(&["opaque", "mask", "blend", "additive"]), word(&["nearest", "linear"]));
    (object(), mode, filter, word(&["repeat", "clamp", "mirror"]), vector(3.0)).prop_map(|(mut object, mode, filter, wrap, [u, v, turn])| {
        let slot = |space| json!({ "name": "t", "colorSpace": space, "filter": filter, "wrapU": wrap, "scale": [u, v], "rotationDeg": 30.0 * turn });
        let material = &mut object["material"];
        (material["texture"], material["metalnessRoughnessTexture"], material["alpha"]) = (slot("srgb"), slot("linear"), json!({ "mode": mode }));
        object
    })
}

fn light() -> impl Strategy<Value = Value> {
    (0..3, vector(3.0), 1.0..8.0, 5.0..60.0_f64, 0.0..1.5_f64).prop_map(|(kind, position, range, outer, inner)| {
        let direction = position.map(|axis| -axis);
        match kind {
            0 => json!({ "type": "directional", "direction": direction }),
            1 => json!({ "type": "point", "position": position, "range": range, "intensity": 9 }),
            _ => json!({
                "type": "spot", "position": position, "direction": direction, "intensity": 9,
                "outerConeDeg": outer, "innerConeDeg": outer * inner.min(1.0),
            }),
        }
    })
}

fn ball() -> impl Strategy<Value = Value> {
    (vector(1.0), 0.0..1.0).prop_map(|(center, roughness)| {
        json!({ "sphere": { "center": center, "radius": 0.9 }, "material": { "type": "standard", "roughness": roughness } })
    })
}

/// Lights only a few pixels of the plane z = −1, on the middle row of a large image.
fn pinprick() -> impl Strategy<Value = Value> {
    (any::<bool>(), -2.0..2.0).prop_map(|(is_spot, x)| match is_spot {
        true => json!({ "type": "spot", "position": [x, 0, 0], "direction": [0, 0, -1], "innerConeDeg": 0.2, "outerConeDeg": 0.2 }),
        false => json!({ "type": "point", "position": [x, 0, -0.995], "range": 0.008 }),
    })
}

fn oracle(scene: &Value, side: u32) -> Oracle {
    let mut scene: Scene = serde_json::from_value(scene.clone()).unwrap();
    (scene.width, scene.height) = (side, side);
    Oracle::new(&scene, Convention::THREE_WEBGPU).unwrap()
}

fn holds(range: &Estimate, color: &[f64]) -> bool {
    (0..3).all(|channel| (range.low()[channel]..=range.high()[channel]).contains(&color[channel]))
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 64, failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn every_ray_near_a_pixel_centre_is_in_one_of_its_intervals(
        objects in prop::collection::vec(prop_oneof![object(), coated()], 1..4),
        lights in prop::collection::vec(light(), 1..4),
        density in prop_oneof![Just(0.0), 0.0..0.3],
    ) {
        let scene = json!({
            "camera": { "position": [0.3, 1, 4], "fovYDeg": 50, "near": 2, "far": 6 },
            "textures": [{ "name": "t", "rows": ["f0804020 20ff80ff", "4090c0a0 c060ff60"] }],
            "objects": objects, "lights": lights, "fog": { "density": density, "heightFalloff": 0.4 },
        });
        let (coarse, fine) = (oracle(&scene, SIDE), oracle(&scene, SIDE * ZOOM));
        let mut missed = Vec::new();
        for y in 0..SIDE {
            coarse.scan(y, 0..SIDE, |x, candidates| {
                for ray in 0..9 {
                    let color = fine.radiance(x * ZOOM + 7 + ray % 3, y * ZOOM + 7 + ray / 3);
                    if !candidates.iter().any(|candidate| holds(&candidate.radiance, &color) && (color[3] - candidate.alpha[0]).abs() < 1e-9) {
                        missed.push((x, y, color));
                    }
                }
            });
        }
        prop_assert_eq!(missed, []);
    }

    #[test]
    #[expect(deprecated, reason = "it was released")]
    fn every_margin_of_a_stretch_is_inside_the_exact_interval(
        objects in prop::collection::vec(prop_oneof![3 => object(), 1 => ball()], 1..4),
        lights in prop::collection::vec(prop_oneof![light(), pinprick()], 1..5),
        density in prop_oneof![Just(0.0), 0.0..0.3],
    ) {
        let floor = json!({ "quad": { "center": [0, 0, -1], "u": [9, 0, 0], "v": [0, 9, 0] }, "material": objects[0]["material"] });
        let scene = json!({
            "camera": { "position": [0, 0, 4], "fovYDeg": 50 },
            "objects": ([objects, vec![floor]].concat()), "lights": lights, "fog": { "density": density, "heightFalloff": 0.4 },
        });
        let (oracle, mut missed, mut covered) = (oracle(&scene, 2001), Vec::new(), 0);
        let row = oracle.row(1000);
        for stretch in row.stretches(1e-4) {
            covered += stretch.columns.len();
            row.scan(stretch.columns.clone(), |x, candidates| {
                let (inner, exact) = (stretch.at(x).radiance, candidates[0].radiance);
                if !holds(&exact, &inner.low().map(|low| low + 1e-12)) || !holds(&exact, &inner.high().map(|high| high - 1e-12)) {
                    missed.push((x, inner, exact));
                }
            });
        }
        prop_assert!(missed.is_empty(), "{} pixels, such as {:?}", missed.len(), missed[0]);
        prop_assert!(covered > 500, "only {covered} pixels are covered");
    }

    #[test]
    fn a_tone_curve_maps_every_colour_of_a_box_into_its_interval(
        stops in [-8.0..6.0, -8.0..6.0, -8.0..6.0],
        width in prop_oneof![0.0..0.01, 0.0..0.2, 0.0..4.0],
        shares in prop::collection::vec([0.0..1.0, 0.0..1.0, 0.0..1.0], 50),
    ) {
        let low: [f64; 3] = stops.map(libm::exp2);
        let radiance = Estimate::new(low, low, low.map(|channel| channel * (1.0 + width)));
        for curve in [
            "linear", "reinhard", "cineon", "aces-filmic", "agx", "neutral", "reinhard-extended", "aces-hill",
            "aces-narkowicz", "exponential", "hable", "hejl", "reinhard-luminance", "somewhat-boring",
        ] {
            let camera: Camera = serde_json::from_value(json!({ "position": [0, 0, 1], "tonemap": curve })).unwrap();
            let mapper = ToneMapper::new(&camera, Convention::THREE_WEBGPU);
            let range = mapper.carry(radiance);
            for share in &shares {
                let inside = std::array::from_fn(|channel| low[channel] * (1.0 + width * share[channel]));
                prop_assert!(holds(&range, &mapper.apply(inside)), "{curve}: {inside:?} is outside {range:?}");
            }
        }
    }
}

#[test]
fn a_triangle_far_smaller_than_the_box_is_a_candidate_and_one_outside_it_is_not() {
    let objects_at = |offset: f64| {
        let corners = [[offset, 0.01, 0.0], [offset + 1e-3, 0.01, 0.0], [offset, 0.011, 0.0]];
        let scene = json!({
            "camera": { "type": "orthographic", "position": [0, 0, 1], "halfHeight": 0.5 },
            "objects": [{ "mesh": { "positions": corners }, "material": { "type": "unlit" } }],
        });
        let mut objects = Vec::new();
        oracle(&scene, 1).scan(0, 0..1, |_, candidates| objects.extend(candidates.iter().map(|found| found.object)));
        objects
    };
    assert_eq!(objects_at(0.02), [None, Some(0)]);
    assert_eq!(objects_at(0.07), [None]);
}

#[test]
fn the_valley_at_one_lights_terminator_is_accepted_while_another_fades() {
    // The normal is +Z at about x = 0.86, between the samples of a box from −1 to 1.
    let normals = [[-0.418, 0.0, 1.0], [0.382, 0.0, 1.0], [-0.018, 0.0, 1.0]]
        .map(|own| glam::DVec3::from(own).normalize().to_array());
    let scene = json!({
        "camera": { "type": "orthographic", "position": [0, 0, 1], "halfHeight": 8 },
        "objects": [{
            "mesh": { "positions": [[-20, -20, 0], [20, -20, 0], [0, 30, 0]], "normals": normals },
            "material": { "type": "lambert", "color": [1, 1, 1] },
        }],
        "lights": [
            { "type": "directional", "direction": [-1, 0, 0], "intensity": 4 },
            { "type": "directional", "direction": [0.6, 0, -0.8], "intensity": 1 },
        ],
    });
    let (mut least, valley) = (f64::NAN, 0.8 / std::f64::consts::PI);
    oracle(&scene, 1).scan(0, 0..1, |_, candidates| least = candidates[0].radiance.low()[0]);
    assert!((0.9999 * valley..=valley).contains(&least), "{least} and {valley}");
}
