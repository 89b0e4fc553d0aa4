//! Witnesses against the whole intervals that they stand in for.

use std::collections::HashMap;
use std::ops::Range;

use forge_case::case::workload::ProfileName;
use forge_case::case::{self, Case};
use forge_oracle::{Candidate, Convention, Estimate, Sampling, Viewer};
use proptest::prelude::*;
use proptest::test_runner::{RngSeed, TestRunner};
use rayon::prelude::*;
use serde_json::{Value, json};

use super::{WEBGPU, case_of, standing};
use crate::capture::{Capture, Format, Store};
use crate::judge::{Judge, Judgement, oracle};

/// Refuses every witness, and holds it to the candidates that follow.
#[derive(Default)]
struct Sceptic {
    /// By column.
    witnesses: HashMap<u32, Vec<Candidate>>,
    witnessed: usize,
    pixels: usize,
    /// Each witness that accepts more than its pixel does, or hides another object.
    wrong: Vec<String>,
}

impl Viewer for Sceptic {
    fn wants_witness(&mut self, _: u32) -> bool {
        true
    }

    fn sift(&mut self, columns: Range<u32>, kind: &Candidate, radiance: &[Estimate]) -> u64 {
        for (at, x) in columns.enumerate() {
            let mut witness = *kind;
            witness.radiance = radiance.get(at).copied().unwrap_or(kind.radiance);
            self.witnesses.entry(x).or_default().extend((!witness.radiance.low()[0].is_nan()).then_some(witness));
        }
        0
    }

    fn judge(&mut self, x: u32, candidates: &[Candidate]) {
        let witnesses = self.witnesses.remove(&x).unwrap_or_default();
        let (low, high) = (candidates[0].radiance.low(), candidates[0].radiance.high());
        let is_part = |witness: &Candidate| {
            let (least, most) = (witness.radiance.low(), witness.radiance.high());
            (0..3).all(|at| least[at] >= low[at] && most[at] <= high[at])
                && witness.alpha == candidates[0].alpha
                && candidates.iter().all(|candidate| candidate.object == witness.object)
        };
        let describe = |own: &Candidate| format!("column {x}: {:?} is not in {low:?} to {high:?}", own.radiance);
        self.wrong.extend(witnesses.iter().filter(|own| !is_part(own)).map(describe));
        self.witnessed += usize::from(candidates[0].is_subject && !witnesses.is_empty());
        self.pixels += usize::from(candidates[0].is_subject);
    }
}

#[test]
fn every_witness_in_the_bundled_cases_is_part_of_its_pixels_interval() {
    let cases = case::known(ProfileName::default()).unwrap().into_iter().map(|entry| entry.case);
    let cases = Vec::from_iter(cases.filter(|case| !case.is_sequence() && case.pixel_count() <= 256 * 256));
    let conventions = [WEBGPU, Convention::THREE_WEBGL, Convention::BABYLON, Convention::BEVY];
    let try_case = |(index, case): (usize, &Case)| {
        let (oracle, mut sceptic) = (oracle(case, conventions[index % conventions.len()]), Sceptic::default());
        let mut wrong = Vec::new();
        for y in (3..case.scene.height).step_by(11) {
            oracle.show(y, &mut sceptic);
            wrong.extend(sceptic.wrong.drain(..).map(|wrong| format!("{}, row {y}, {wrong}", case.case_id)));
        }
        (wrong.into_iter().next(), sceptic.witnessed, sceptic.pixels)
    };
    let tried: Vec<_> = cases.par_iter().enumerate().map(try_case).collect();
    assert_eq!(Vec::from_iter(tried.iter().filter_map(|own| own.0.clone())), [""; 0]);
    let [witnessed, pixels] = tried.iter().fold([0, 0], |[some, all], own| [some + own.1, all + own.2]);
    assert!(2 * witnessed > pixels, "{witnessed} of {pixels}");
}

#[test]
fn so_is_one_whose_neighbour_looks_along_the_horizon() {
    let case = case_of(json!({
        "width": 64,
        "height": 33,
        "camera": { "position": [0, 1, 0], "target": [0, 1, -1], "fovYDeg": 50, "far": 200 },
        "textures": [{ "name": "checks", "rows": ["000000 ffffff 000000", "ffffff 000000 ffffff", "000000 ffffff 000000"] }],
        "objects": [{
            "quad": { "center": [0, 0, -50], "u": [60, 0, 0], "v": [0, 0, -49] },
            "material": { "type": "unlit", "texture": { "name": "checks", "colorSpace": "linear", "filter": "linear" } },
        }],
    }));
    let mut sceptic = Sceptic::default();
    oracle(&case, WEBGPU).show(17, &mut sceptic);
    assert_eq!((sceptic.wrong.first(), sceptic.witnessed), (None, 64));
}

fn large_case(objects: Value, sun_shadow: Value, environment: Value) -> Case {
    let code = |x: u32, y: u32| (x / 2 * 31 + y / 2 * 977).wrapping_mul(0x9e37_79b9);
    let rows = |texel: &dyn Fn(u32) -> String| {
        Vec::from_iter((0..64).map(|y| Vec::from_iter((0..64).map(|x| texel(code(x, y)))).join(" ")))
    };
    case_of(json!({
        "width": 1100,
        "height": 240,
        "camera": { "position": [0.4, 3, 6], "target": [0, 0.8, 0], "fovYDeg": 16 },
        "textures": [
            { "name": "noise", "rows": rows(&|code| format!("{:06x}{:02x}", code >> 8, 255 * (code >> 5 & 1))) },
            { "name": "bumps", "rows": rows(&|code| format!("{:04x}f0", 0x7070 + (code >> 16 & 0x1f1f))) },
        ],
        "objects": objects,
        "environment": environment,
        "lights": [
            { "type": "directional", "direction": [0.3, -1, -0.5], "shadow": sun_shadow },
            { "type": "spot", "position": [0, 5, 2], "direction": [0, -1, -0.7], "intensity": 60, "innerConeDeg": 20 },
        ],
    }))
}

/// A floor, a wall and a ball.
fn objects([floor, wall, ball]: [&Value; 3]) -> Value {
    json!([
        { "quad": { "center": [0, 0, 0], "u": [3, 0, 0], "v": [0, 0, -3] }, "material": floor },
        { "quad": { "center": [1, 1, -2], "u": [1.5, 0, 0.5], "v": [0, 1.5, 0] }, "material": wall },
        { "sphere": { "center": [-1, 0.8, 0], "radius": 1 }, "material": ball },
    ])
}

fn judged(judge: Judge, capture: &Capture) -> Judgement {
    judge.judge(WEBGPU, capture, &Store::throughout(judge.case.color_domain, capture.format), Sampling::default())
}

fn exact_capture(case: &Case) -> Capture {
    let (oracle, [width, height]) = (oracle(case, WEBGPU), [case.scene.width, case.scene.height]);
    let row = |y: u32| {
        let mut row = Vec::new();
        oracle.scan(y, 0..width, |_, found| {
            let ([red, green, blue], [alpha, ..]) = (found[0].radiance.value(), found[0].alpha);
            row.push([red, green, blue, alpha].map(|channel| channel as f32));
        });
        row
    };
    Capture::new([width, height], Format::F32, true, (0..height).into_par_iter().flat_map_iter(row).collect())
}

#[test]
fn a_large_plain_image_gets_the_same_verdict_at_every_pixel() {
    let standard = json!({ "type": "standard", "baseColor": [0.8, 0.6, 0.4], "metalness": 0.3, "roughness": 0.3 });
    let ramp = json!({ "type": "gradient", "color": [0.1, 0.2, 0.9], "endColor": [0.9, 0.5, 0.1], "axis": [1, 0] });
    let case = large_case(objects([&standard, &ramp, &standard]), Value::Null, Value::Null);
    let (exact, width) = (exact_capture(&case), case.scene.width);
    let quick = judged(Judge::with_witnesses(&case), &exact);
    assert_eq!((standing(&quick), quick.figures.surveyed_pixels.is_some()), ("pass", true));

    let mut brighter = exact.clone();
    brighter.pixels.iter_mut().for_each(|pixel| pixel[1] *= 1.01);
    let [whole, quick] = [Judge::new(&case), Judge::with_witnesses(&case)].map(|judge| judged(judge, &brighter));
    assert_eq!((standing(&quick), quick.figures.judged_pixels), ("fail", Some(184 * 40)));
    let is_on_grid = |at: usize| (at % width as usize).is_multiple_of(6) && (at / width as usize).is_multiple_of(6);
    assert!((0..whole.failed.len()).all(|at| quick.failed[at] == (whole.failed[at] && is_on_grid(at))));
    // Its pictures are whole, though only that grid is judged.
    let codes = whole.previews.expected.iter().zip(quick.previews.expected.iter());
    assert!(codes.into_iter().all(|(whole, quick)| whole.abs_diff(*quick) <= 1));
    assert!(whole.previews.observed == quick.previews.observed);

    assert_small_faults_get_the_same_verdicts(&case, &exact, 2);
}

#[test]
fn so_does_one_with_textures_a_mask_a_shadow_and_an_environment() {
    let slot =
        |name: &str, space: &str| json!({ "name": name, "colorSpace": space, "mipFilter": "linear", "scale": [9, 4] });
    let floor = json!({ "type": "standard", "roughness": 0.5, "texture": slot("noise", "srgb") });
    let wall = json!({ "type": "lambert", "texture": slot("noise", "srgb"), "alpha": { "mode": "mask" } });
    let ball = json!({
        "type": "standard",
        "metalness": 1,
        "roughness": 0.8,
        "metalnessRoughnessTexture": slot("bumps", "linear"),
        "normalTexture": slot("bumps", "linear"),
    });
    let case = large_case(objects([&floor, &wall, &ball]), json!({}), json!({ "color": [0.3, 0.2, 0.1] }));
    assert_small_faults_get_the_same_verdicts(&case, &exact_capture(&case), 1);
}

#[test]
fn a_large_image_that_lacks_a_doubtful_shadow_is_blocked() {
    let grey = json!({ "type": "lambert" });
    let mut objects = objects([&grey; 3]);
    // Engines differ on whether a one-sided sheet casts a shadow.
    objects[1]["quad"] = json!({ "center": [1, 1, -1], "u": [0.5, 0, 0], "v": [0, 0, -0.5] });
    objects.as_array_mut().unwrap().pop();
    let [case, bare] = [json!({}), Value::Null].map(|shadow| large_case(objects.clone(), shadow, Value::Null));
    let standings =
        [&case, &bare].map(|drawn| standing(&judged(Judge::with_witnesses(&case), &exact_capture(drawn))).to_owned());
    assert_eq!(standings, ["pass", "capture-in-doubt"]);
}

#[test]
fn no_witness_holds_a_value_past_the_ceiling_of_a_declared_format() {
    let material = json!({ "type": "unlit", "color": [70_000, 1, 1] });
    let case = large_case(objects([&material; 3]), Value::Null, Value::Null);
    let mut capture = exact_capture(&case);
    for (at, pixel) in capture.pixels.iter_mut().enumerate() {
        pixel[0] = if at % 1009 == 0 { pixel[0] } else { pixel[0].min(65504.0) };
    }
    let stores = Store::behind(case.color_domain, Format::F32, Some(Format::F16));
    let [whole, quick] = [Judge::new(&case), Judge::with_witnesses(&case)]
        .map(|judge| judge.judge(WEBGPU, &capture, &stores, Sampling::default()));
    assert!(whole.figures.failed_pixels > 100 && whole.failed == quick.failed);
}

fn assert_small_faults_get_the_same_verdicts(case: &Case, exact: &Capture, trials: u32) {
    // From well inside any tolerance to far outside it.
    let fault = (0..exact.pixels.len(), 0..4_usize, -6.0..-0.5, any::<bool>());
    let config = ProptestConfig { cases: trials, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() };
    let outcome = TestRunner::new(config).run(&prop::collection::vec(fault, 4000).no_shrink(), |faults| {
        let mut capture = exact.clone();
        for (pixel, channel, exponent, is_gain) in faults {
            let error = 10_f32.powf(exponent as f32);
            capture.pixels[pixel][channel] *= if is_gain { 1.0 + error } else { 1.0 - error };
        }
        let [whole, quick] = [Judge::new(case), Judge::with_witnesses(case)].map(|judge| judged(judge, &capture));
        prop_assert!((500..3500).contains(&whole.figures.failed_pixels));
        prop_assert!(whole.failed == quick.failed);
        prop_assert_eq!(&whole.diagnosis, &quick.diagnosis);
        prop_assert_eq!(whole.figures.worst_pixel, quick.figures.worst_pixel);
        prop_assert_eq!(whole.figures.displaced_pixels, quick.figures.displaced_pixels);
        let [all, surveyed] = [whole, quick].map(|own| own.figures.coverage.unwrap().one_percent);
        prop_assert!((all - surveyed).abs() < 0.02, "{all} and {surveyed}");
        Ok(())
    });
    assert!(outcome.is_ok(), "{:.300}", outcome.unwrap_err().to_string());
}
