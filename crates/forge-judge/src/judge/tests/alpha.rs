//! Captures with no alpha, and with straight alpha.

use forge_case::case::ColorDomain;
use forge_oracle::srgb;

use super::*;

#[test]
fn a_capture_without_alpha_is_blocked_only_where_the_picture_is_not_opaque() {
    for (id, expected) in [("blend-alpha-output", "capture-alpha-missing"), ("many-lights", "pass")] {
        let case = Case::bundled(id);
        let mut capture = Capture { has_alpha: false, ..exact_frame(&case) };
        capture.pixels.iter_mut().for_each(|pixel| pixel[3] = 1.0);
        let judgement = verdict(&case, WEBGPU, &capture);
        assert_eq!((standing(&judgement), judgement.figures.channels), (expected, Some(Channels::Rgb)));
        capture.pixels[32 * 64 + 32][0] += 1.0;
        assert_eq!(standing(&verdict(&case, WEBGPU, &capture)), "fail");
    }
}

#[test]
fn codes_pass_in_each_way_that_alpha_is_written_and_fail_with_a_gain() {
    let pane = json!({ "type": "unlit", "color": [0.1, 0.05, 0.02], "alpha": { "mode": "blend", "opacity": 0.5 } });
    let mut case = case_of(json!({
        "background": [0, 0, 0, 0], "camera": { "position": [0, 0, 5], "fovYDeg": 45 },
        "objects": [{ "quad": { "center": [0, 0, 0], "u": [1, 0, 0], "v": [0, 1, 0] }, "material": pane }],
    }));
    case.color_domain = ColorDomain::DisplayEncoded;
    type Writer = fn(f64, f64) -> f64;
    let writers: [(Channels, Writer); 3] = [
        (Channels::Rgba, |color, _| srgb::encode(color)),
        (Channels::RgbaStraight, |color, alpha| srgb::encode(color) / alpha),
        (Channels::RgbaStraightLinear, |color, alpha| srgb::encode(color / alpha)),
    ];
    for (channels, write) in writers {
        let judged = |gain: f64| {
            let mut capture = Capture { format: Format::Unorm(8), ..exact_frame(&case) };
            for pixel in capture.pixels.iter_mut().filter(|pixel| pixel[3] > 0.0) {
                let [red, green, blue, alpha] = pixel.map(f64::from);
                let [red, green, blue] = [red, green, blue].map(|color| write(gain * color, alpha));
                *pixel = [red, green, blue, alpha].map(|value| (value * 255.0).round() as f32 / 255.0);
            }
            Judge::new(&case).judge(
                WEBGPU,
                &capture,
                &Store::behind(case.color_domain, capture.format, None),
                Sampling::default(),
            )
        };
        assert_eq!((standing(&judged(1.0)), judged(1.0).figures.channels), ("pass", Some(channels)));
        assert_eq!(standing(&judged(1.15)), "fail", "{channels:?}");
    }
}
