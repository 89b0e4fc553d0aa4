//! What a run says of all that it could not see.

use std::fs;

use serde_json::{Value, json};

use crate::support::*;

fn quad(center: [f64; 3], half_side: f64, material: Value) -> Value {
    json!({ "quad": { "center": center, "u": [half_side, 0, 0], "v": [0, 0, -half_side] }, "material": material })
}

fn write_case(desk: &Desk, name: &str, objects: Value) {
    let scene = json!({
        "camera": { "position": [0, 1.7, 5], "fovYDeg": 45 },
        "textures": [{ "name": "weave", "rows": ["e0e0e0 c0c0c0", "c0c0c0 e0e0e0"] }],
        "objects": objects,
    });
    desk.write(&format!("{name}.json"), &json!({ "schemaVersion": 1, "caseId": name, "scene": scene }));
}

#[test]
fn a_missing_rug_is_blocked_in_evidence_that_validates_and_fails_with_declared_bits() {
    let desk = Desk::new();
    let floor = quad([0.0; 3], 4.0, json!({ "type": "unlit", "color": [0.5, 0.5, 0.5] }));
    let rug = quad([0.0, 0.005, 0.0], 1.5, json!({ "type": "unlit", "color": [0.9, 0.1, 0.1] }));
    write_case(&desk, "rug", json!([floor, rug]));
    write_case(&desk, "bare", json!([floor]));
    desk.run("run --case rug.json").exits(0);

    let bare = desk.run("run --case bare.json --output bare --json").exits(0).json();
    let capture = bare["results"][0]["artifacts"]["capture"]["path"].as_str().unwrap();
    let said = desk.run(&format!("compare --case rug.json bare/{capture} --output out")).exits(3).stdout;
    assert!(said.contains("blocked[capture-in-doubt]: objects[1] is not shown"), "{said}");
    desk.run("validate out").exits(3);

    let line = format!("compare --case rug.json bare/{capture} --subpixel-bits 8 --subtexel-bits 4 --output out");
    desk.run(&line).exits(1);
    desk.run("validate out").exits(1);
    assert_eq!(desk.read("out/report.json")["results"][0]["provenance"]["subtexelBits"], 4);
}

#[test]
fn low_coverage_is_noted_in_the_terminal_the_summary_and_the_page() {
    let desk = Desk::new();
    let weave = json!({ "type": "unlit", "texture": { "name": "weave", "colorSpace": "srgb", "scale": [9000, 9000] } });
    write_case(
        &desk,
        "woven",
        json!([quad([0.0; 3], 4.0, weave), quad([0.0, 1.0, 2.0], 0.4, json!({ "type": "unlit" }))]),
    );
    let said = desk.run("run --case woven.json --output out").exits(0).stdout;
    let share = desk.read("out/report.json")["results"][0]["coverage"]["fivePercent"].as_f64().unwrap();
    assert!(0.0 < share && share < 0.5, "{share}");

    let note = format!("only {}% of the subject would catch a 5% error", (100.0 * share) as u32);
    let [summary, page] =
        ["summary.md", "report.html"].map(|name| fs::read_to_string(desk.path("out").join(name)).unwrap());
    assert_eq!([said, summary, page].map(|text| text.contains(&note)), [true; 3]);
}
