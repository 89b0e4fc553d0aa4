//! Two cases from whose pictures a GPU's sub-pixel and sub-texel precision can be read.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use forge_case::case::Case;
use forge_case::document;
use forge_judge::capture::Capture;
use serde_json::{Value, json};

/// No API allows fewer bits, and f32 could not place a probe for many more.
pub const BITS: RangeInclusive<u32> = 4..=12;
const SIDE: u32 = 64;
/// A vertex this many steps from a pixel's centre is snapped onto it, whether the rasteriser rounds or truncates.
const WITHIN_A_STEP: f64 = 0.45;
/// The ramp crosses this share of the way from one texel to the next, so that each pixel is 2⁻¹² of it.
const RAMP: f64 = 1.0 / 16.0;
const RAMP_PIXELS: u32 = 256;

/// One metre is one pixel.
fn case(id: &str, [width, height]: [u32; 2], mut scene: Value) -> Case {
    scene["camera"] = json!({ "type": "orthographic", "position": [0, 0, 4], "halfHeight": height / 2 });
    (scene["width"], scene["height"]) = (json!(width), json!(height));
    document::from_value(json!({ "schemaVersion": 1, "caseId": id, "scene": scene })).expect("a probe is a valid case")
}

/// The middle pixel of the square that tests for so many bits.
fn middle(bits: u32) -> [u32; 2] {
    [4 + 6 * (bits - BITS.start()), SIDE / 2]
}

/// Squares, each of which reaches just past the centres of 3×3 pixels. Snapped onto them, it loses a row and a column.
pub fn subpixel_probe() -> Case {
    let square = |bits: u32| {
        let [x, y] = middle(bits).map(|at| f64::from(at) + 0.5 - f64::from(SIDE / 2));
        let half = 1.0 + WITHIN_A_STEP / f64::from(1 << bits);
        json!({ "quad": { "center": [x, -y, 0], "u": [half, 0, 0], "v": [0, half, 0] }, "material": { "type": "unlit" } })
    };
    case("probe-subpixel", [SIDE; 2], json!({ "objects": Value::from_iter(BITS.map(square)) }))
}

/// None if the squares are not there.
pub fn subpixel_bits(capture: &Capture) -> Option<u32> {
    let is_lit = |x: u32, y: u32| capture.pixels[(y * SIDE + x) as usize][1] > 0.5;
    let is_whole = |[x, y]: [u32; 2]| (x - 1..=x + 1).all(|x| (y - 1..=y + 1).all(|y| is_lit(x, y)));
    let are_drawn = BITS.map(middle).all(|[x, y]| is_lit(x, y) && !is_lit(x, y + 3));
    are_drawn.then(|| BITS.into_iter().find(|&bits| !is_whole(middle(bits))).unwrap_or(*BITS.end()))
}

/// A ramp from the middle of a black texel towards a white one, which a texture unit climbs in steps.
pub fn subtexel_probe() -> Case {
    let slot = json!({ "name": "ramp", "colorSpace": "linear", "offset": [0.25, 0], "scale": [RAMP / 2.0, 1], "wrapU": "clamp" });
    let quad = json!({ "center": [0, 0, 0], "u": [RAMP_PIXELS / 2, 0, 0], "v": [0, 2, 0] });
    let scene = json!({
        "textures": [{ "name": "ramp", "rows": ["000000 ffffff"] }],
        "objects": [{ "quad": quad, "material": { "type": "unlit", "texture": slot } }],
    });
    case("probe-subtexel", [RAMP_PIXELS, 4], scene)
}

/// None if it is no such ramp.
pub fn subtexel_bits(capture: &Capture) -> Option<u32> {
    let row =
        Vec::from_iter(capture.pixels[RAMP_PIXELS as usize..][..RAMP_PIXELS as usize].iter().map(|pixel| pixel[1]));
    let steps = BTreeSet::from_iter(row.iter().map(|value| value.to_bits())).len() - 1;
    let is_ramp = row.is_sorted() && steps > 0 && f64::from(row[row.len() - 1]) < 1.5 * RAMP;
    is_ramp.then(|| (libm::log2(steps as f64 / RAMP).round() as u32).clamp(*BITS.start(), *BITS.end()))
}
