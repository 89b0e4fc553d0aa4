//! Captures that lack an object where the surface behind it is accepted too.

use super::*;
use crate::wording;

fn quad(center: [f64; 3], u: [f64; 3], v: [f64; 3], color: [f64; 3]) -> Value {
    json!({ "quad": { "center": center, "u": u, "v": v }, "material": { "type": "unlit", "color": color } })
}

/// A red rug on a grey floor, and the floor alone.
fn rug(height: f64, half_depth: f64) -> [Case; 2] {
    let floor = quad([0.0; 3], [4.0, 0.0, 0.0], [0.0, 0.0, -4.0], [0.5; 3]);
    let mut rug = quad([0.0, height, 0.0], [1.5, 0.0, 0.0], [0.0, 0.0, -half_depth], [0.9, 0.05, 0.05]);
    rug["name"] = json!("rug");
    [json!([floor, rug]), json!([floor])]
        .map(|objects| case_of(json!({ "camera": { "position": [0, 1.7, 5], "fovYDeg": 45 }, "objects": objects })))
}

fn diagnosed(case: &Case, capture: &Capture, subpixel_bits: Option<u32>) -> Judgement {
    let stores = Store::throughout(case.color_domain, capture.format);
    Judge::new(case).diagnose(WEBGPU, capture, &stores, Sampling::declared(subpixel_bits, None))
}

#[test]
fn a_missing_rug_is_blocked_by_name_and_each_remedy_that_is_offered_fails_it() {
    let [mut case, mut bare] = rug(0.005, 1.5);
    assert_eq!(standing(&diagnosed(&case, &exact_frame(&case), None)), "pass");
    let judgement = diagnosed(&case, &exact_frame(&bare), None);
    let Reason { code, detail, hint, .. } = judgement.gap.unwrap();
    assert_eq!(code, "capture-in-doubt");
    assert!(detail.starts_with("objects[1] (\"rug\") is not shown"), "{detail}");
    assert!(
        hint.contains("3 times each way") && hint.contains("sub-pixel bits (8") && !hint.contains("plane"),
        "{hint}"
    );

    assert_eq!(standing(&diagnosed(&case, &exact_frame(&bare), Some(8))), "fail");
    for scene in [&mut case.scene, &mut bare.scene] {
        (scene.width, scene.height) = (3 * scene.width, 3 * scene.height);
    }
    assert_eq!(standing(&diagnosed(&case, &exact_frame(&bare), None)), "fail");
}

#[test]
fn the_expected_picture_has_the_rug_that_the_capture_lacks() {
    let [case, bare] = rug(0.005, 1.5);
    let Previews { expected, observed, .. } = verdict(&case, WEBGPU, &exact_frame(&bare)).previews;
    assert_eq!(expected, verdict(&case, WEBGPU, &exact_frame(&case)).previews.observed);
    assert_ne!(expected, observed);
}

#[test]
fn a_rug_that_is_half_missing_or_too_thin_for_a_square_is_blocked() {
    let [case, bare] = rug(0.005, 1.5);
    let mut half = exact_frame(&case);
    half.pixels[..32 * 64].copy_from_slice(&exact_frame(&bare).pixels[..32 * 64]);
    assert_eq!(standing(&verdict(&case, WEBGPU, &half)), "capture-in-doubt");

    let [case, bare] = rug(0.005, 0.2);
    assert_eq!(standing(&verdict(&case, WEBGPU, &exact_frame(&bare))), "capture-in-doubt");
}

#[test]
fn a_poster_lost_to_the_depth_buffer_is_told_to_move_the_clip_planes() {
    let wall = quad([0.0; 3], [9.0, 0.0, 0.0], [0.0, 9.0, 0.0], [0.5; 3]);
    let poster = quad([0.0, 0.0, 0.01], [0.5, 0.0, 0.0], [0.0, 0.5, 0.0], [0.9, 0.0, 0.0]);
    let camera = json!({ "type": "orthographic", "position": [0, 0, 5], "halfHeight": 1, "far": 1e6 });
    let [case, bare] =
        [json!([wall, poster]), json!([wall])].map(|objects| case_of(json!({ "camera": camera, "objects": objects })));
    let hint = diagnosed(&case, &exact_frame(&bare), None).gap.unwrap().hint;
    assert!(hint.contains("a nearer far plane") && !hint.contains("pixel"), "{hint}");
}

#[test]
fn a_fine_mask_is_blocked_if_it_is_missing_or_ignored() {
    let wall = quad([0.0, 0.0, -1.0], [9.0, 0.0, 0.0], [0.0, 9.0, 0.0], [0.5; 3]);
    let scene = |mode: Option<&str>| {
        let mut fence = quad([0.0; 3], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [1.0; 3]);
        fence["material"]["texture"] =
            json!({ "name": "t", "colorSpace": "srgb", "filter": "nearest", "scale": [431, 431] });
        fence["material"]["alpha"] = json!({ "mode": mode });
        case_of(json!({
            "camera": { "position": [0, 0, 5], "fovYDeg": 45 },
            "textures": [{ "name": "t", "rows": ["1ea01e00 1ea01eff", "1ea01eff 1ea01eff"] }],
            "objects": if mode.is_some() { json!([wall, fence]) } else { json!([wall]) },
        }))
    };
    let judged = |mode| standing(&verdict(&scene(Some("mask")), WEBGPU, &exact_frame(&scene(mode)))).to_owned();
    assert_eq!([Some("mask"), Some("opaque"), None].map(judged), ["pass", "capture-in-doubt", "capture-in-doubt"]);
}

#[test]
fn a_whole_edge_that_falls_the_other_way_passes() {
    // Its right edge is a thirtieth of a pixel to one side of a column of centres, or to the other.
    let [case, snapped] = [1.0, -1.0].map(|side: f64| {
        let camera = json!({ "type": "orthographic", "position": [0, 0, 5], "halfHeight": 32 });
        let panel = quad([side / 30.0, 0.0, 0.0], [20.5, 0.0, 0.0], [0.0, 20.0, 0.0], [0.9; 3]);
        case_of(json!({ "camera": camera, "objects": [panel] }))
    });
    let judgement = verdict(&case, WEBGPU, &exact_frame(&snapped));
    assert_eq!((standing(&judgement), judgement.figures.displaced_pixels), ("pass", Some(2 * 40)));
}

#[test]
fn either_of_two_coplanar_surfaces_passes_and_the_earlier_is_noted() {
    let [case, bare] = rug(0.0, 1.5);
    let judgement = verdict(&case, WEBGPU, &exact_frame(&bare));
    assert_eq!(standing(&judgement), "pass");
    assert!(wording::caveats(&judgement.figures)[0].contains("coplanar"));
}

#[test]
fn a_capture_that_lacks_a_shadow_or_a_rectangle_is_blocked_though_no_pixel_of_it_is_wrong() {
    let floor =
        |material| json!({ "quad": { "center": [0, 0, 0], "u": [3, 0, 0], "v": [0, 0, -3] }, "material": material });
    let scene = |objects, lights| {
        case_of(json!({ "camera": { "position": [0, 5, 3], "fovYDeg": 45 }, "objects": objects, "lights": lights }))
    };
    let sun = json!({ "type": "directional", "direction": [1, -1, 0] });
    let shading = json!({ "type": "directional", "direction": [1, -1, 0], "shadow": {} });
    let rect = json!({ "type": "rect", "center": [0, 3, -2], "u": [0.5, 0, 0], "v": [0, 0, 0.5], "intensity": 5 });

    // Engines differ on whether a one-sided sheet casts a shadow.
    let sheet = json!([
        floor(json!({ "type": "lambert" })),
        quad([-1.0, 1.0, 0.0], [0.5, 0.0, 0.0], [0.0, 0.0, -0.5], [1.0; 3])
    ]);
    let metal = json!([floor(json!({ "type": "standard", "metalness": 1, "roughness": 0.7 }))]);
    for (objects, lights) in [(sheet, json!([shading])), (metal, json!([sun, rect]))] {
        let (case, bare) = (scene(objects.clone(), lights), scene(objects, json!([sun])));
        assert_eq!(standing(&verdict(&case, WEBGPU, &exact_frame(&case))), "pass");
        assert_eq!(standing(&verdict(&case, WEBGPU, &exact_frame(&bare))), "capture-in-doubt");
    }
}
