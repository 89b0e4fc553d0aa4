//! The judge against real three.js, and against faults.

mod alpha;
mod coverage;
mod doubt;
mod laws;
mod witnesses;

use std::path::{Path, PathBuf};

use approx::assert_relative_eq;
use forge_case::document;
use half::f16;
use serde_json::{Value, json};

use super::*;
use crate::capture::{Format, exr};

pub(super) const WEBGPU: Convention = Convention::THREE_WEBGPU;

pub(super) fn project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}

/// `CASE.RENDERER-DRIVER.FORMAT.exr`
pub(super) fn three_frame(file: &Path) -> (Case, Convention, Capture) {
    let name: Vec<&str> = file.file_name().unwrap().to_str().unwrap().split(['.']).collect();
    let case = Case::bundled(name[0]);
    let capture = exr::decode(&std::fs::read(file).unwrap(), [case.scene.width, case.scene.height], None).unwrap();
    (case, if name[1].starts_with("webgl") { Convention::THREE_WEBGL } else { WEBGPU }, capture)
}

fn verdict(case: &Case, convention: Convention, capture: &Capture) -> Judgement {
    Judge::new(case).judge(
        convention,
        capture,
        &Store::throughout(case.color_domain, capture.format),
        Sampling::default(),
    )
}

pub(super) fn half_frame(id: &str) -> (Case, Capture) {
    let (case, _, capture) = three_frame(&project(&format!("tests/fixtures/three-r184/{id}.webgpu-lavapipe.f16.exr")));
    (case, capture)
}

fn edited(id: &str, edit: impl FnOnce(&mut Value)) -> Case {
    let mut case = document::to_value(&Case::bundled(id));
    edit(&mut case);
    document::parse(case.to_string().as_bytes(), id).unwrap()
}

fn case_of(scene: Value) -> Case {
    document::parse(json!({ "schemaVersion": 1, "caseId": "test", "scene": scene }).to_string().as_bytes(), "test")
        .unwrap()
}

/// "fail", "pass", or the code of what blocks it.
fn standing(judgement: &Judgement) -> &str {
    let unfailed = judgement.gap.as_ref().map_or("pass", |gap| &gap.code);
    if judgement.diagnosis.is_some() { "fail" } else { unfailed }
}

pub(super) fn exact_frame(case: &Case) -> Capture {
    let (oracle, width, height) = (oracle(case, WEBGPU), case.scene.width, case.scene.height);
    let pixel = |at: u32| oracle.radiance(at % width, at / width).map(|channel| channel as f32);
    Capture::new([width, height], Format::F32, true, (0..width * height).map(pixel).collect())
}

#[test]
fn every_correct_three_frame_passes_and_the_decay_1_frame_fails() {
    let files = project("tests/fixtures/three-r184").read_dir().unwrap().map(|file| file.unwrap().path());
    let (mut judged, mut rejected) = (0, Vec::new());
    for file in files.filter(|file| file.extension().unwrap() == "exr") {
        let (case, convention, capture) = three_frame(&file);
        judged += 1;
        if verdict(&case, convention, &capture).diagnosis.is_some() {
            rejected.push(file.file_name().unwrap().to_owned());
        }
    }
    assert_eq!(judged, 99);
    assert_eq!(rejected, ["many-lights.webgl-lavapipe.f32.decay1.exr"]);
}

#[test]
fn the_two_three_renderers_are_told_apart_on_rough_metal() {
    let file = project("tests/fixtures/three-r184/point-standard-rough-metal.webgl-lavapipe.f32.exr");
    let (case, _, capture) = three_frame(&file);
    assert!(verdict(&case, WEBGPU, &capture).diagnosis.is_some());
}

#[test]
fn a_gain_of_three_per_mille_fails_on_f16() {
    for id in ["directional-lambert-tilted", "many-lights", "point-lambert-range", "spot-lambert-penumbra"] {
        for gain in [0.997, 1.003] {
            let (case, mut capture) = half_frame(id);
            let background = capture.pixels[0];
            for pixel in capture.pixels.iter_mut().filter(|pixel| **pixel != background) {
                pixel[..3].iter_mut().for_each(|channel| *channel = f16::from_f32(*channel * gain).to_f32());
            }
            assert!(verdict(&case, WEBGPU, &capture).diagnosis.is_some(), "{id} × {gain}");
        }
    }
}

#[test]
fn an_error_at_an_edge_is_measured_from_the_nearest_surface() {
    let half = |x: f64, grey: f64| json!({ "quad": { "center": [x, 0, 0], "u": [1, 0, 0], "v": [0, 1, 0] }, "material": { "type": "unlit", "color": [grey, grey, grey] } });
    let camera = json!({ "type": "orthographic", "position": [0, 0, 1], "halfHeight": 0.5 });
    let case =
        case_of(json!({ "width": 1, "height": 1, "camera": camera, "objects": [half(-0.99, 0.01), half(1.01, 0.5)] }));
    let figures =
        verdict(&case, WEBGPU, &Capture::new([1, 1], Format::F16, true, vec![[0.52, 0.52, 0.52, 1.0]])).figures;
    assert_eq!((figures.failed_pixels, figures.expected[0]), (1, 0.5));
}

#[test]
fn one_pixel_that_is_not_finite_fails_in_any_channel() {
    for (channel, value) in [(0, f32::NAN), (2, f32::INFINITY), (3, f32::NAN)] {
        let (case, mut capture) = half_frame("many-lights");
        capture.pixels[40 * 64 + 30][channel] = value;
        let Judgement { figures, diagnosis, .. } = verdict(&case, WEBGPU, &capture);
        assert_eq!((figures.failed_pixels, figures.worst_pixel), (1, Pixel { x: 30, y: 40 }));
        assert_eq!(diagnosis.unwrap().residual.unwrap().non_finite_pixels, 1);
    }
}

#[test]
fn a_black_frame_fails_every_bundled_case_and_each_is_sensitive() {
    for forge_case::case::Entry { case, .. } in forge_case::case::bundled().unwrap() {
        let pixels = vec![[0.0, 0.0, 0.0, 1.0]; case.pixel_count()];
        let black = Capture::new([case.scene.width, case.scene.height], Format::F16, true, pixels);
        let judgement = verdict(case, WEBGPU, &black);
        assert!(judgement.diagnosis.is_some() && judgement.is_sensitive, "{}", case.case_id);
    }
}

#[test]
fn a_texture_finer_than_a_pixel_is_held_to_its_own_colours_and_is_called_loose_if_they_differ_much() {
    for (scale, dark, is_loose) in [(300, "c03818", false), (9000, "c03818", false), (9000, "200808", true)] {
        let material =
            json!({ "type": "unlit", "texture": { "name": "t", "colorSpace": "srgb", "scale": [scale, scale] } });
        let case = edited("unlit-layout", |case| {
            case["scene"] = json!({
                "width": 8, "height": 8, "camera": { "position": [0, 0, 1], "fovYDeg": 40 },
                "textures": [{ "name": "t", "rows": [format!("d04020 {dark}"), format!("{dark} d04020")] }],
                "objects": [{ "quad": { "center": [0, 0, 0], "u": [0.5, 0, 0], "v": [0, 0.5, 0] }, "material": material }],
            });
        });
        let mut capture = exact_frame(&case);
        let Judgement { figures, diagnosis, .. } = verdict(&case, WEBGPU, &capture);
        assert_eq!((diagnosis, figures.loose_share), (None, f64::from(is_loose)));
        capture.pixels.fill([0.0, 0.5, 0.0, 1.0]);
        assert_eq!(verdict(&case, WEBGPU, &capture).figures.failed_pixels, 64);
    }
}

#[test]
fn an_f16_target_clips_what_is_behind_a_pane_before_it_is_blended() {
    let pane = |z: f64, material: Value| json!({ "quad": { "center": [0, 0, z], "u": [9, 0, 0], "v": [0, 9, 0] }, "material": material });
    let glass = json!({ "type": "unlit", "color": [0, 0, 0], "alpha": { "mode": "blend", "opacity": 0.5 } });
    let lamp = json!({ "type": "unlit", "color": [4e5, 4e5, 4e5] });
    let case = edited("unlit-layout", |case| {
        case["scene"] = json!({
            "width": 1, "height": 1, "camera": { "position": [0, 0, 1], "fovYDeg": 40 },
            "objects": [pane(-2.0, lamp), pane(-1.0, glass.clone()), pane(0.0, glass)],
        });
    });
    let passes = |format, grey: f32| {
        verdict(&case, WEBGPU, &Capture::new([1, 1], format, true, vec![[grey, grey, grey, 1.0]])).diagnosis.is_none()
    };
    assert_eq!([16376.0, 16640.0, 65504.0].map(|grey| passes(Format::F16, grey)), [true, false, false]);
    assert_eq!([16376.0, 1e5].map(|grey| passes(Format::F32, grey)), [false, true]);
}

#[test]
fn the_stated_sensitivity_is_the_gain_at_which_failure_starts() {
    let case = Case::bundled("point-standard-dielectric");
    let exact = exact_frame(&case);
    let sensitivity = verdict(&case, WEBGPU, &exact).figures.sensitivity.unwrap() as f32;
    let fails = |gain: f32| {
        let mut capture = exact.clone();
        for pixel in capture.pixels.iter_mut().filter(|pixel| **pixel != exact.pixels[0]) {
            pixel[..3].iter_mut().for_each(|channel| *channel *= 1.0 + gain);
        }
        verdict(&case, WEBGPU, &capture).diagnosis.is_some()
    };
    assert!(fails(1.02 * sensitivity) && fails(-1.02 * sensitivity));
    assert!(!fails(0.98 * sensitivity) || !fails(-0.98 * sensitivity));
}

#[test]
fn a_large_frame_that_lacks_a_light_fails_at_every_pixel_of_its_thin_pool() {
    let sun = json!({ "type": "directional", "direction": [0, 0, -1] });
    let spot = json!({
        "type": "spot", "position": [0, 0, 1], "direction": [1.5, 0, -1], "range": std::f64::consts::SQRT_2,
        "innerConeDeg": 12, "outerConeDeg": 12.78, "intensity": 2000,
    });
    let lit_by = |lights: Value| {
        case_of(json!({
            "width": 1024, "height": 160, "camera": { "type": "orthographic", "position": [0, 0, 4], "halfHeight": 0.3125 },
            "objects": [{ "mesh": { "positions": [[-1.9, 0, 0], [1.9, -1.9, 0], [1.9, 1.9, 0]] }, "material": { "type": "lambert" } }],
            "lights": lights,
        }))
    };
    let case = lit_by(json!([sun, spot]));
    let right = exact_frame(&case);
    let wrong = exact_frame(&lit_by(json!([sun])));
    let failed = verdict(&case, WEBGPU, &wrong).failed;
    let dark = Vec::from_iter((0..failed.len()).filter(|&at| right.pixels[at][0] > 1.2 * wrong.pixels[at][0]));
    assert!(dark.len() > 300 && dark.iter().all(|&at| failed[at]), "{}", dark.len());
    assert_eq!(standing(&verdict(&case, WEBGPU, &right)), "pass");
}

#[test]
fn an_overflow_of_f16_passes_as_infinity_and_is_blocked_as_nan() {
    let case = case_of(json!({
        "camera": { "type": "orthographic", "position": [0, 0, 4], "halfHeight": 0.5 },
        "objects": [{ "quad": { "center": [0, 0, 0], "u": [0.6, 0, 0], "v": [0, 0.6, 0] }, "material": { "type": "lambert" } }],
        "lights": [{ "type": "point", "position": [0, 0, 0.25], "intensity": 20000 }],
    }));
    let judged = |from: f32, stored: f32| {
        let mut capture = Capture { format: Format::F16, ..exact_frame(&case) };
        let store = |value: f32| if value > from { stored } else { f16::from_f32(value).to_f32() };
        capture.pixels.as_flattened_mut().iter_mut().for_each(|channel| *channel = store(*channel));
        standing(&verdict(&case, WEBGPU, &capture)).to_owned()
    };
    assert_eq!(
        [65504.0, f32::INFINITY, f32::NAN].map(|stored| judged(65504.0, stored)),
        ["pass", "pass", "capture-overflowed"]
    );
    assert_eq!([f32::INFINITY, f32::NAN].map(|stored| judged(50000.0, stored)), ["fail"; 2]);
}

#[test]
fn a_frame_that_shows_nothing_of_its_subject_is_insensitive() {
    let aimed_away = edited("spot-lambert-penumbra", |case| case["scene"]["lights"][0]["direction"] = json!([0, 0, 1]));
    let empty = edited("unlit-layout", |case| case["scene"]["objects"] = json!([]));
    let clipped = edited("point-lambert-no-cutoff", |case| {
        (case["colorDomain"], case["scene"]["camera"]["tonemap"]) = (json!("linearLdr"), json!("linear"));
        case["scene"]["lights"][0]["intensity"] = json!(1e6);
    });
    for case in [aimed_away, empty, clipped] {
        assert!(!verdict(&case, WEBGPU, &exact_frame(&case)).is_sensitive, "{}", case.case_id);
    }
}

#[test]
fn a_budget_can_fail_a_capture_but_never_pass_one() {
    let (_, mut capture) = half_frame("many-lights");
    let with_budget = |limit: f64| edited("many-lights", |case| case["budget"] = json!({ "analyticMax": limit }));
    let diagnosis = verdict(&with_budget(1e-9), WEBGPU, &capture).diagnosis.unwrap();
    assert_eq!((diagnosis.budgets_exceeded, diagnosis.residual), (vec!["analyticMax".into()], None));
    capture.pixels[40 * 64 + 30][0] *= 1.5;
    assert!(verdict(&with_budget(1e3), WEBGPU, &capture).diagnosis.is_some());
}

#[test]
fn the_oracle_meets_every_sample_of_three() {
    let samples: Value =
        serde_json::from_slice(&std::fs::read(project("tests/fixtures/three-r184/samples.json")).unwrap()).unwrap();
    let list = |value: &Value| value.as_array().unwrap().clone();
    let numbers = |value: &Value| -> Vec<f64> { serde_json::from_value(value.clone()).unwrap() };
    let renderers = [("webgpu", WEBGPU), ("webgl", Convention::THREE_WEBGL)];

    let mut checked = 0;
    for scene in [list(&samples["scenes"]), list(&samples["fogScenes"])].concat() {
        let case = Case::bundled(scene["caseId"].as_str().unwrap());
        for (name, convention) in renderers {
            let oracle = oracle(&case, convention);
            for sample in list(&scene["samples"]).iter().filter(|sample| sample[name].is_array()) {
                let terms = oracle.explain(sample["x"].as_u64().unwrap() as u32, sample["y"].as_u64().unwrap() as u32);
                let roughness = terms.surface.and_then(|surface| surface.roughness).unwrap_or(1.0);
                let relative = 2e-4 + 1e-6 / (roughness * roughness * roughness * roughness);
                for (exact, drawn) in terms.radiance.into_iter().zip(numbers(&sample[name])) {
                    assert!((exact - drawn).abs() <= 1e-6 + exact * relative, "{} {sample}", case.case_id);
                }
                if sample["expected"].is_array() {
                    assert_relative_eq!(terms.radiance[..], numbers(&sample["expected"])[..], max_relative = 1e-9);
                }
                checked += 1;
            }
        }
    }
    for curve in list(&samples["tone"]["cases"]) {
        let case = edited("unlit-layout", |case| {
            let camera = &mut case["scene"]["camera"];
            (camera["tonemap"], camera["exposure"]) = (curve["mode"].clone(), curve["exposure"].clone());
        });
        let bound = if curve["mode"] == "AgX" { 3e-5 } else { 5e-7 };
        for (name, convention) in renderers {
            let mapper = forge_oracle::ToneMapper::new(&case.scene.camera, convention);
            for (index, input) in list(&samples["tone"]["inputs"]).iter().enumerate() {
                let linear = mapper.apply(numbers(input).try_into().unwrap());
                for (domain, exact) in [("linearLdr", linear), ("srgb", linear.map(forge_oracle::srgb::encode))] {
                    approx::assert_abs_diff_eq!(exact[..], numbers(&curve[name][domain][index])[..], epsilon = bound);
                    checked += 1;
                }
            }
        }
    }
    assert_eq!(checked, (18 * 2 + 4) * 24 + 18 * 2 * 26 * 2);
}
