//! Causes named for frames of real three.js, spoiled here.

use std::f32::consts::PI;

use forge_case::case::{Case, ColorDomain};

use crate::capture::{Capture, Store};
use crate::judge::tests::{WEBGPU, exact_frame, half_frame, project, three_frame};
use crate::judge::{Judge, oracle};
use crate::wording::label;

fn causes(case: &Case, convention: forge_oracle::Convention, capture: &Capture) -> Vec<String> {
    let stores = Store::throughout(case.color_domain, capture.format);
    let diagnosis = Judge::new(case).diagnose(convention, capture, &stores, Default::default()).diagnosis;
    diagnosis.expect("the capture must fail").causes.iter().map(label).collect()
}

fn scale(capture: &mut Capture, gain: impl Fn(usize) -> f32) {
    for (at, pixel) in capture.pixels.iter_mut().enumerate() {
        pixel[..3].iter_mut().for_each(|channel| *channel *= gain(at));
    }
}

#[test]
fn three_with_a_decay_of_1_is_named_so() {
    let (case, convention, capture) =
        three_frame(&project("tests/fixtures/three-r184/many-lights.webgl-lavapipe.f32.decay1.exr"));
    assert_eq!(causes(&case, convention, &capture), ["decay (exponent 1)"]);
}

#[test]
fn the_other_three_renderer_is_named_so() {
    let (case, _, capture) =
        three_frame(&project("tests/fixtures/three-r184/point-standard-rough-metal.webgl-lavapipe.f32.exr"));
    assert!(causes(&case, WEBGPU, &capture).contains(&"other-convention (convention three-webgl)".into()));
}

#[test]
fn a_gain_of_pi_is_named_alone_and_beside_a_flip() {
    let (case, _, mut capture) = three_frame(&project("tests/fixtures/three-r184/many-lights.webgpu-lavapipe.f32.exr"));
    scale(&mut capture, |_| PI);
    assert_eq!(causes(&case, WEBGPU, &capture), ["gain (k 3.14159, scope image)"]);
    capture.pixels = capture.pixels.rchunks(64).flatten().copied().collect();
    let mut pair = causes(&case, WEBGPU, &capture);
    pair.sort();
    assert_eq!(pair, ["gain (k 3.14159, scope image)", "y-flip"]);
}

#[test]
fn what_is_not_in_the_catalogue_is_not_named() {
    let ramp: fn(usize) -> f32 = |at| 1.0 - (at % 64) as f32 / 640.0;
    let stripes: fn(usize) -> f32 = |at| 1.0 + (at % 3) as f32 / 50.0;
    for id in ["many-lights", "point-lambert-range", "spot-lambert-penumbra", "directional-lambert-tilted"] {
        for gain in [ramp, stripes, |at| if at == 32 * 64 + 32 { 2.0 } else { 1.0 }] {
            let (case, mut capture) = half_frame(id);
            scale(&mut capture, gain);
            assert_eq!(causes(&case, WEBGPU, &capture), [""; 0], "{id}");
        }
    }
}

#[test]
fn a_gain_in_the_sky_alone_and_a_swap_in_the_surfaces_alone_are_told_apart() {
    let mut case = Case::bundled("sky-sun-behind-objects");
    case.color_domain = ColorDomain::LinearHdr;
    let (oracle, width) = (oracle(&case, WEBGPU), case.scene.width);
    let is_sky = |at: usize| oracle.explain(at as u32 % width, at as u32 / width).is_sky;

    let mut bright = exact_frame(&case);
    scale(&mut bright, |at| if is_sky(at) { 1.5 } else { 1.0 });
    assert_eq!(causes(&case, WEBGPU, &bright), ["gain (k 1.5, scope sky)"]);

    let mut swapped = exact_frame(&case);
    swapped.pixels.iter_mut().enumerate().filter(|(at, _)| !is_sky(*at)).for_each(|(_, pixel)| pixel.swap(0, 2));
    assert_eq!(causes(&case, WEBGPU, &swapped)[0], "channel-swap (order BGR, scope surfaces)");
}
