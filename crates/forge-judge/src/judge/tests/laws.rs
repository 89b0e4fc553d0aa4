//! Laws, against the oracle's own pictures under every preset and with faults.

use forge_oracle::Fault;
use forge_oracle::scene::Light;

use super::*;

fn cases() -> Vec<Case> {
    let laws = forge_case::case::bundled().unwrap().iter().filter(|entry| entry.group == Some("laws"));
    laws.map(|entry| entry.case.clone()).collect()
}

fn frame(oracle: &Oracle) -> Capture {
    let pixel = |at: u32| oracle.radiance(at % 64, at / 64).map(|channel| channel as f32);
    Capture::new([64; 2], Format::F32, true, (0..64 * 64).map(pixel).collect())
}

/// The laws that the frames of `draw` break, once for each case.
fn broken(draw: impl Fn(&Case) -> Capture) -> Vec<String> {
    let diagnoses = cases().into_iter().filter_map(|case| verdict(&case, WEBGPU, &draw(&case)).diagnosis);
    diagnoses.flat_map(|diagnosis| diagnosis.laws_broken).collect()
}

#[test]
fn every_preset_and_a_wrong_lobe_obey_every_law() {
    for case in cases() {
        let presets = Convention::ALL.iter().map(|&(_, preset)| Fault::Convention(preset));
        for fault in presets.chain([Fault::SmithSeparable, Fault::Decay(1.0), Fault::LightGain([3.0; 3])]) {
            let judgement = verdict(&case, WEBGPU, &frame(&oracle(&case, WEBGPU).with_faults(&[fault])));
            assert!(standing(&judgement) == "pass" && judgement.is_sensitive, "{} with {fault:?}", case.case_id);
        }
    }
}

#[test]
fn each_law_is_broken_by_its_own_kind_of_fault() {
    let with = |fault| broken(|case| frame(&oracle(case, WEBGPU).with_faults(&[fault])));
    assert_eq!(with(Fault::OrthoViewFromEye), ["uniform"]);
    assert!(with(Fault::PixelOffset([1.0, 0.0])).contains(&"mirror".into()));

    let after = |change: fn(usize, f32) -> f32| {
        broken(|case| {
            let mut capture = exact_frame(case);
            (0..)
                .zip(&mut capture.pixels)
                .for_each(|(at, pixel)| pixel[..3].iter_mut().for_each(|own| *own = change(at, *own)));
            capture
        })
    };
    assert_eq!(after(|_, value| value.min(1.0)), ["linear"; 2]);
    assert_eq!(after(|_, value| libm::powf(value, 0.97)), ["additive", "linear", "linear", "reciprocal"]);
    assert_eq!(after(|at, value| value * (1.0 + (at % 64) as f32 / 640.0)).len(), cases().len());

    let lights_stay_put = broken(|case| {
        let mut case = case.clone();
        for light in &mut case.scene.lights {
            if let Light::Spot { position, .. } = light {
                position[2] *= 0.99;
            }
        }
        exact_frame(&case)
    });
    assert_eq!(lights_stay_put, ["moved", "turned"]);
}

#[test]
fn a_frame_of_one_grey_fails_every_law_case() {
    for case in cases() {
        let grey = Capture::new([64; 2], Format::F16, true, vec![[0.25, 0.25, 0.25, 1.0]; 64 * 64]);
        assert_eq!(standing(&verdict(&case, WEBGPU, &grey)), "fail", "{}", case.case_id);
    }
}
