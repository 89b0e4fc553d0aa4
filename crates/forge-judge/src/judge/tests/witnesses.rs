//! Witnesses against the whole intervals that they stand in for.

use std::collections::HashMap;
use std::ops::Range;

use forge_case::case::workload::ProfileName;
use forge_case::case::{self, Case};
use forge_oracle::{Candidate, Convention, Estimate, Sampling, Viewer};
use proptest::prelude::*;
use proptest::test_runner::{RngSeed, TestRunner};
use rayon::prelude::*;
use serde_json::json;

use super::{WEBGPU, case_of, standing};
use crate::capture::{Capture, Format, Store};
use crate::judge::witnessed::with_radiance;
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
            let witness = radiance.get(at).map_or(*kind, |&own| with_radiance(kind, own));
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

fn large_case() -> Case {
    let standard = json!({ "type": "standard", "baseColor": [0.8, 0.6, 0.4], "metalness": 0.3, "roughness": 0.3 });
    let ramp = json!({ "type": "gradient", "color": [0.1, 0.2, 0.9], "endColor": [0.9, 0.5, 0.1], "axis": [1, 0] });
    case_of(json!({
        "width": 1100,
        "height": 240,
        "camera": { "position": [0.4, 3, 6], "target": [0, 0.8, 0], "fovYDeg": 16 },
        "objects": [
            { "quad": { "center": [0, 0, 0], "u": [3, 0, 0], "v": [0, 0, -3] }, "material": standard },
            { "quad": { "center": [1, 1, -2], "u": [1.5, 0, 0.5], "v": [0, 1.5, 0] }, "material": ramp },
            { "sphere": { "center": [-1, 0.8, 0], "radius": 1 }, "material": standard },
        ],
        "lights": [
            { "type": "directional", "direction": [0.3, -1, -0.5] },
            { "type": "spot", "position": [0, 5, 2], "direction": [0, -1, -0.7], "intensity": 60, "innerConeDeg": 20 },
        ],
    }))
}

fn judged(judge: Judge, capture: &Capture) -> Judgement {
    judge.judge(WEBGPU, capture, &Store::throughout(judge.case.color_domain, capture.format), Sampling::default())
}

#[test]
fn a_large_image_with_small_faults_gets_the_same_verdict_at_every_pixel() {
    let case = large_case();
    let (oracle, [width, height]) = (oracle(&case, WEBGPU), [case.scene.width, case.scene.height]);
    let row = |y: u32| {
        let mut row = Vec::new();
        oracle.scan(y, 0..width, |_, found| {
            let ([red, green, blue], [alpha, ..]) = (found[0].radiance.value(), found[0].alpha);
            row.push([red, green, blue, alpha].map(|channel| channel as f32));
        });
        row
    };
    let exact =
        Capture::new([width, height], Format::F32, true, (0..height).into_par_iter().flat_map_iter(row).collect());
    let quick = judged(Judge::with_witnesses(&case), &exact);
    assert_eq!((standing(&quick), quick.figures.surveyed_pixels.is_some()), ("pass", true));

    let mut brighter = exact.clone();
    brighter.pixels.iter_mut().for_each(|pixel| pixel[1] *= 1.01);
    let [whole, quick] = [Judge::new(&case), Judge::with_witnesses(&case)].map(|judge| judged(judge, &brighter));
    assert_eq!((standing(&quick), quick.figures.judged_pixels), ("fail", Some(550 * 120)));
    let is_on_grid = |at: usize| at.is_multiple_of(2) && (at / width as usize).is_multiple_of(2);
    assert!((0..whole.failed.len()).all(|at| quick.failed[at] == (whole.failed[at] && is_on_grid(at))));

    // From well inside any tolerance to far outside it.
    let fault = (0..exact.pixels.len(), 0..4_usize, -6.0..-0.5, any::<bool>());
    let config = ProptestConfig { cases: 2, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() };
    let outcome = TestRunner::new(config).run(&prop::collection::vec(fault, 4000).no_shrink(), |faults| {
        let mut capture = exact.clone();
        for (pixel, channel, exponent, is_gain) in faults {
            let error = 10_f32.powf(exponent as f32);
            capture.pixels[pixel][channel] *= if is_gain { 1.0 + error } else { 1.0 - error };
        }
        let [whole, quick] = [Judge::new(&case), Judge::with_witnesses(&case)].map(|judge| judged(judge, &capture));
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
