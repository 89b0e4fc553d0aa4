use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};
use serde_json::json;

use super::lanes::{Lanes, exp2};
use crate::{Convention, Oracle};

#[test]
fn the_series_for_a_power_of_two_is_as_close_as_it_says() {
    for power in (0..=1300).map(|hundredths| f64::from(-hundredths) / 100.0) {
        let found = dispatch!(Level::new(), simd => exp2(Lanes::splat(simd, power))[0]);
        assert!((found / libm::exp2(power) - 1.0).abs() < 1e-13, "{power}");
    }
}

#[test]
fn the_plainest_instructions_give_the_same_bits_as_the_widest() {
    let scene = json!({
        "width": 24,
        "height": 24,
        "camera": { "position": [0, 1, 3], "fovYDeg": 45 },
        "objects": [{ "sphere": { "center": [0, 0, 0], "radius": 1 }, "material": { "type": "standard", "roughness": 0.2 } }],
        "lights": [
            { "type": "directional", "direction": [1, -1, -0.2] },
            { "type": "spot", "position": [0, 2, 2], "direction": [0, -1, -1], "range": 2.5, "outerConeDeg": 15 },
        ],
    });
    let candidates = |instructions| {
        let mut oracle =
            Oracle::new(&serde_json::from_value(scene.clone()).unwrap(), Convention::THREE_WEBGPU).unwrap();
        oracle.shader.instructions = instructions;
        let mut all = Vec::new();
        (0..24).for_each(|y| oracle.scan(y, 0..24, |_, found| all.extend_from_slice(found)));
        all
    };
    let widest = candidates(Level::new());
    assert!(widest.iter().filter(|candidate| candidate.radiance.value()[0] > 0.01).count() > 100);
    assert!(widest == candidates(Level::baseline()));
}
