//! glTF models, as `export` writes them for bundled cases.

use std::fs;

use serde_json::json;

use crate::support::*;

/// Puts that case's model at `path`.
fn model(desk: &Desk, case: &str, path: &str) {
    desk.run(&format!("export --case {case} --features gltf --output job-{case}")).exits(0);
    let job = desk.read(&format!("job-{case}/job.json"));
    let file = desk.path(&format!("job-{case}")).join(job["cases"][0]["gltf"]["file"].as_str().unwrap());
    desk.write_all([(path.into(), fs::read(file).unwrap())], ".");
}

#[test]
fn a_folder_of_models_is_judged_whole_though_one_is_refused_and_two_share_a_name() {
    let desk = Desk::new();
    model(&desk, "skin-four-joints", "models/tube/scene.glb");
    model(&desk, "scale-mirrored", "models/mirrored/scene.glb");
    desk.write("models/future.gltf", &json!({ "asset": { "version": "3.0" } }));

    let report = desk.run("run --case models --pipeline urp --json").exits(3).json();
    let results = report["results"].as_array().unwrap();
    let mut verdicts = Vec::from_iter(results.iter().map(|result| result["verdict"].as_str().unwrap()));
    verdicts.sort_unstable();
    assert_eq!(verdicts, ["blocked", "pass", "pass"]);
    let refused = results.iter().find(|result| result["caseId"] == "future").unwrap();
    assert_eq!(refused["reason"]["code"], "gltf-invalid");

    let hash = describe(&desk.path("models"), "tube/scene.glb")["sha256"].as_str().unwrap()[..12].to_owned();
    for view in ["report.json", "report.html", "summary.md"] {
        let text = fs::read_to_string(desk.path("reports/latest").join(view)).unwrap();
        assert!(text.contains(&hash), "{view} lacks the model's hash");
    }
    fs::remove_dir_all(desk.path("models")).unwrap();
    desk.run("validate").exits(3);
}

#[test]
fn three_and_babylon_draw_a_model_with_their_own_loaders() {
    let desk = Desk::new();
    model(&desk, "normal-map-tangents", "bumps.glb");
    desk.write(
        "small.json",
        &json!({ "schemaVersion": 1, "caseId": "small", "gltf": "bumps.glb", "scene": { "width": 96 } }),
    );
    for producer in ["three-webgl", "babylon"] {
        desk.run(&format!("run --case small.json --producer {producer}")).exits(0);
    }
}

#[test]
fn a_model_past_the_limit_is_refused_with_its_count_and_before_its_buffers_are_read() {
    let desk = Desk::new();
    let model = json!({
        "asset": { "version": "2.0" }, "scenes": [{ "nodes": [0] }], "nodes": [{ "mesh": 0 }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 } }] }],
        "accessors": [{ "componentType": 5126, "type": "VEC3", "count": 9_000_000 }],
    });
    desk.write("huge.gltf", &model);
    let ended = desk.run("run --case huge.gltf");
    assert!(ended.stderr.contains("3000000 triangles"), "{}", ended.stderr);
    ended.refuses(2, "gltf-too-large");
}
