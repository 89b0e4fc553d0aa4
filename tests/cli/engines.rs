//! A sample of each bundled engine. `scripts/engines` runs them in full. These tests fetch the engines.

use serde_json::{Value, json};

use crate::support::*;

fn result<'a>(report: &'a Value, case: &str) -> &'a Value {
    report["results"].as_array().unwrap().iter().find(|result| result["caseId"] == case).unwrap()
}

#[test]
fn babylon_passes_under_its_own_preset_but_for_its_orthographic_view_vector() {
    let line = "run --producer babylon --case point-standard-half-metal linear-fog-ground orthographic-standard --json";
    let report = Desk::new().run(line).exits(1).json();
    assert_eq!((&report["counts"]["pass"], &report["results"][0]["convention"]), (&json!(2), &json!("babylon")));
    assert_eq!(result(&report, "orthographic-standard")["diagnosis"]["causes"][0]["id"], "ortho-view-from-eye");
}

#[test]
fn playcanvas_passes_lambert_cases_and_is_not_tried_on_the_standard_material() {
    let line = "run --producer playcanvas --case spot-lambert-penumbra exp-fog-ground glossy-metal --json";
    let report = Desk::new().run(line).exits(0).json();
    assert_eq!(report["counts"]["pass"], 2);
    assert_eq!(report["notTried"], json!([{ "caseId": "glossy-metal", "lacks": ["standard-material"] }]));
}

#[test]
fn blinn_phong_in_playcanvas_obeys_every_law_but_that_of_the_orthographic_view() {
    let report = Desk::new().run("run --producer playcanvas --case laws --json").exits(1).json();
    assert_eq!(
        (&report["counts"]["pass"], &report["findings"][0]["title"]),
        (&json!(7), &json!("law-broken (uniform)"))
    );
}

#[test]
fn pygfx_passes_under_its_own_preset() {
    Desk::new().run("run --producer pygfx --case standard-curved-metal decay-linear").exits(0);
}

#[test]
fn another_release_of_three_is_judged_by_its_own_preset_and_a_cause_names_it() {
    let desk = Desk::new();
    let line = "run --producer three-webgl --producer-version r188 --case point-standard-rough-metal --json";
    let report = desk.run(line).exits(0).json();
    assert_eq!(report["results"][0]["convention"], "three-r188");
    assert_eq!(report["adapters"][0]["producerVersion"], "0.188.0");

    let report = desk.run(&format!("{line} --convention three-webgl")).exits(1).json();
    assert_eq!(report["results"][0]["diagnosis"]["causes"][0]["parameters"]["convention"], "three-r188");
}

#[test]
fn a_missing_tool_is_blocked_with_what_to_install() {
    for (producer, tool) in [("babylon", "install Node.js"), ("pygfx", "install Python"), ("bevy", "install Rust")] {
        let ended = finish(Desk::new().command(&format!("run --producer {producer} --case box")).env("PATH", ""));
        assert!(ended.stderr.contains(tool), "{}", ended.stderr);
        ended.refuses(3, "producer-unavailable");
    }
}

#[test]
fn a_version_is_a_release_or_a_folder_and_only_for_a_bundled_engine() {
    let desk = Desk::new();
    desk.run("run --producer babylon --producer-version latest").refuses(2, "producer-version-invalid");
    desk.run("run --producer engine --producer-version 1.0.0").refuses(2, "usage-invalid");
}

#[test]
fn conventions_lists_each_preset_with_its_captures_and_a_file_with_its_base() {
    let desk = Desk::new();
    let listed = desk.run("conventions --json").exits(0).json();
    let bevy = listed["conventions"].as_array().unwrap().iter().find(|preset| preset["name"] == "bevy").unwrap();
    assert_eq!((&bevy["choices"]["diffuse"], &bevy["captures"]["producer"]), (&json!("burley-alpha"), &json!("bevy")));

    desk.write("godot.json", &json!({ "base": "bevy", "visibility": "Hammon" }));
    let choices = desk.run("conventions godot.json --json").exits(0).json()["conventions"][0]["choices"].take();
    assert_eq!((&choices["visibility"], &choices["f90"]), (&json!("hammon"), &json!("from-f0")));
    desk.write("loose.json", &json!({ "alphaOffset": 0.5 }));
    desk.run("conventions loose.json").refuses(2, "convention-value-invalid");
}
