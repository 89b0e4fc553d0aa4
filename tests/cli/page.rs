//! Reports of each kind, for the scripts of tests/browser to read in real Chromium.

use std::fs;

use serde_json::json;

use crate::support::*;

#[test]
fn a_page_of_captures_can_be_read_by_mouse_touch_and_keyboard() {
    let desk = Desk::new();
    let mut case = read(&project("cases/geometry/box.json"));
    (case["caseId"], case["about"]) = (json!("</script><img src=x onerror=alert(1)>"), json!("<b>bold</b>"));
    desk.write("odd.json", &case);
    desk.write("producer.json", &json!({ "name": "<b>mine</b>" }));
    fs::copy(frame("many-lights.webgl-lavapipe.f32.decay1"), desk.path("many-lights.exr")).unwrap();
    fs::copy(frame("grazing.webgl-lavapipe.f32"), desk.path("grazing.exr")).unwrap();
    let not_numbers = [b"PF\n72 40\n-1.0\n".to_vec(), f32::NAN.to_le_bytes().repeat(72 * 40 * 3)].concat();
    fs::write(desk.path("unlit-layout.pfm"), not_numbers).unwrap();
    desk.run(
        "compare --captures . --case grazing --case odd.json --case many-lights --case unlit-layout \
         --convention three-webgl --output out",
    )
    .exits(1);
    browse("page", &desk.path("out/report.html"));
}

#[cfg(feature = "engine")]
#[test]
fn a_merged_page_marks_known_failures_and_filters_its_columns() {
    let desk = Desk::new();
    let mut case = read(&project("cases/direct-light/point-alone.json"));
    (case["caseId"], case["paired"], case["budget"]) = (json!("tight"), json!(false), json!({ "analyticMax": 2e-5 }));
    desk.write("tight.json", &case);
    let failures = json!([
        { "case": "tight", "format": "f16", "reason": "too tight for f16" },
        { "case": "box", "reason": "mended since" },
    ]);
    desk.write("known.json", &json!({ "failures": failures }));
    desk.run("generate-manifest --case tight.json box fog-ground-and-wall --format f16,f32 --output plan.json")
        .exits(0);
    desk.run("run --manifest plan.json --shard 1/2 --output one");
    desk.run("run --manifest plan.json --shard 2/2 --output two");
    desk.run("merge one two --expectations known.json --output out").exits(1);
    browse("columns", &desk.path("out/report.html"));
}

#[cfg(feature = "engine")]
#[test]
fn a_failing_sequence_opens_on_its_worst_frame() {
    let (desk, mut case) = (Desk::new(), read(&project("cases/fog/fog-failed-submit.json")));
    let fog = |color: f64| json!([{ "type": "edit", "name": "fog", "set": { "color": [color, color, color] } }]);
    case["phases"] = json!([{ "name": "dim", "frames": 2, "steps": fog(0.5) }, { "name": "bright", "frames": 2, "steps": fog(50.0) }]);
    case["budget"] = json!({ "analyticMax": 0.002 });
    desk.write("case.json", &case);
    desk.run("run --case case.json --pipeline urp --output out").exits(1);
    browse("failing-sequence", &desk.path("out/report.html"));
}
