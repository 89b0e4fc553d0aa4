//! Coverage against the pixels that a planted gain really fails.

use super::*;
use crate::wording;

#[test]
fn each_share_is_that_of_the_pixels_which_such_a_gain_fails_both_ways() {
    for id in ["spot-lambert-penumbra", "standard-curved-metal", "clustered-spots"] {
        let case = Case::bundled(id);
        let exact = exact_frame(&case);
        let coverage = verdict(&case, WEBGPU, &exact).figures.coverage.unwrap();
        let oracle = oracle(&case, WEBGPU);
        let is_subject =
            |&at: &usize| oracle.explain(at as u32 % exact.width, at as u32 / exact.width).surface.is_some();
        let subject = Vec::from_iter((0..exact.pixels.len()).filter(is_subject));
        let failed = |gain: f32| {
            let mut capture = exact.clone();
            subject.iter().for_each(|&at| capture.pixels[at][..3].iter_mut().for_each(|channel| *channel *= gain));
            verdict(&case, WEBGPU, &capture).failed
        };
        assert_eq!(coverage.subject_pixels, subject.len() as u64);
        for (error, stated) in
            [(0.01, coverage.one_percent), (0.05, coverage.five_percent), (0.25, coverage.twenty_five_percent)]
        {
            let [up, down] = [failed(1.0 + error), failed(1.0 - error)];
            let caught = subject.iter().filter(|&&at| up[at] && down[at]).count();
            approx::assert_abs_diff_eq!(stated, caught as f64 / subject.len() as f64, epsilon = 1e-3);
        }
        assert!(coverage.one_percent < coverage.twenty_five_percent, "{id}");
    }
}

/// A quad of this material and size in front of a wall that fills the view.
fn coverage_before_a_wall(material: Value, half_side: f64, z: f64) -> Figures {
    let quad = |z: f64, side: f64| json!({ "center": [0, 0, z], "u": [side, 0, 0], "v": [0, side, 0] });
    let case = case_of(json!({
        "camera": { "type": "orthographic", "position": [0, 0, 5], "halfHeight": 1 },
        "textures": [{ "name": "t", "rows": ["e0e0e0 c0c0c0", "c0c0c0 e0e0e0"] }],
        "objects": [
            { "quad": quad(0.0, 2.0), "material": { "type": "unlit", "color": [0.525, 0.525, 0.525] } },
            { "quad": quad(z, half_side), "material": material },
        ],
    }));
    verdict(&case, WEBGPU, &exact_frame(&case)).figures
}

#[test]
fn an_error_that_another_accepted_surface_would_hide_is_not_covered() {
    let coverage =
        coverage_before_a_wall(json!({ "type": "unlit", "color": [0.5, 0.5, 0.5] }), 0.5, 0.0).coverage.unwrap();
    let shares = [coverage.one_percent, coverage.five_percent, coverage.twenty_five_percent, coverage.ambiguous];
    assert_eq!(shares, [1.0, 0.75, 1.0, 0.25]);
}

#[test]
fn a_fine_texture_is_noted_whether_it_is_most_of_the_picture_or_one_small_object() {
    let fine = json!({ "type": "unlit", "texture": { "name": "t", "colorSpace": "srgb", "scale": [900, 900] } });
    let note = |half_side| wording::caveats(&coverage_before_a_wall(fine.clone(), half_side, 1.0)).concat();
    assert!(note(0.75).starts_with("only 43% of the subject would catch a 5% error; fine"), "{}", note(0.75));
    assert!(note(0.25).starts_with("only 0% of objects[1], in 256 pixels"), "{}", note(0.25));
}
