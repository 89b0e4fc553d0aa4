//! Producers that run on Node.js. These tests fail without it, or without Chromium.

use std::fs;

use serde_json::{Value, json};

use crate::support::*;

fn verdicts(report: &Value, verdict: &str) -> Vec<String> {
    let results = report["results"].as_array().unwrap().iter().filter(|result| result["verdict"] == verdict);
    results.map(|result| result["caseId"].as_str().unwrap().into()).collect()
}

#[test]
fn the_example_producer_passes_lambert_cases() {
    let script = project("producers/example/render.mjs");
    let line = format!(
        "run --case 'spot-[ahn]*' directional-terminator unlit-layout --producer-cmd \"node '{}'\"",
        script.display()
    );
    Desk::new().run(&line).exits(0);
}

#[test]
fn warp_is_software_under_the_names_that_dawn_and_angle_give_it() {
    let script =
        "import { adapterClass } from './adapter.mjs'; console.log(...process.argv.slice(1).map(adapterClass))";
    let names = ["microsoft-basic-render-driver", "ANGLE (Microsoft, Microsoft Basic Render Driver)", "nvidia-h200"];
    let mut node = std::process::Command::new("node");
    node.current_dir(project("producers/host/src")).args(["--input-type=module", "--eval", script]).args(names);
    assert_eq!(finish(&mut node).exits(0).stdout, "software software hardware\n");
}

#[test]
fn three_webgl_passes_a_case_of_each_group_and_is_paired_with_the_other_renderer() {
    let desk = Desk::new();
    let sample = "many-lights clustered-boundaries decay-linear fog-lit-surfaces smoothstep-fog-ground gltf-textured \
        tone-agx-unit-srgb sort-distance box mip-level-linear normal-map-derived scale-mirrored image-files \
        shadow-point hemisphere-tilted furnace-half-metal rect-lambert";
    let report = desk.run(&format!("run --producer three-webgl --json --case {sample}")).exits(0).json();
    assert_eq!(verdicts(&report, "pass").len(), sample.split_whitespace().count());
    for result in report["results"].as_array().unwrap() {
        // Node.js has no decoder of images, so the other renderer has not drawn that one.
        assert_eq!(result["parity"], result["caseId"] != "image-files", "{result:#}");
    }
    let adapter = &report["adapters"][0];
    assert_eq!((&adapter["backend"], &adapter["source"]["revision"]), (&json!("webgl"), &json!("184")));
    desk.run("validate").exits(0);
}

#[test]
fn each_three_renderer_fails_rough_metal_and_aces_under_the_other_convention() {
    for (producer, other) in [("three-webgpu", "three-webgl"), ("three-webgl", "three-webgpu")] {
        let desk = Desk::new();
        let mut translucent = read(&project("cases/geometry/box.json"));
        (translucent["scene"]["background"], translucent["scene"]["lights"]) =
            (json!([0.2, 0.4, 0.6, 0.5]), json!([{ "type": "point", "position": [0, 0, 4] }]));
        translucent["scene"]["objects"][0]["material"] = json!({ "type": "lambert" });
        translucent["paired"] = json!(false);
        desk.write("translucent.json", &translucent);
        let line = format!(
            "run --producer {producer} --case point-standard-rough-metal tone-aces-filmic-unit-ldr translucent.json --json"
        );
        let own = desk.run(&line).exits(0).json();
        assert_eq!(own["results"][0]["parity"], producer == "three-webgl", "nothing is paired with its own producer");
        let crossed = desk.run(&format!("{line} --convention {other}")).exits(1).json();
        assert_eq!(verdicts(&crossed, "fail"), ["point-standard-rough-metal", "tone-aces-filmic-unit-ldr"]);
    }
}

/// Drawing every scene also shows that three-webgpu passes them all.
#[test]
fn the_calibration_has_not_drifted_and_a_missing_frame_is_the_only_drift_found() {
    let desk = Desk::new();
    desk.copy_in(&project("calibration"), "calibration");
    let pair = desk.read("calibration/three-r184-finite-range-authority.json")["captures"][3].take();
    fs::remove_file(desk.path("calibration").join(pair["path"].as_str().unwrap())).unwrap();
    let drift = desk.run("calibrate --check --output calibration --json").exits(1).json()["drift"].take();
    assert_eq!(drift.as_array().unwrap().len(), 1, "{drift:#}");
    assert_eq!((&drift[0]["code"], &drift[0]["path"]), (&json!("paired-capture-missing"), &pair["caseId"]));
}

#[test]
fn without_node_it_says_what_to_install() {
    let ended = finish(Desk::new().command("run --producer three-webgpu --case box").env("PATH", ""));
    assert!(ended.stderr.contains("install Node.js"), "{}", ended.stderr);
    ended.refuses(3, "producer-unavailable");
}
