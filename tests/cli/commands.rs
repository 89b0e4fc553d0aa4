use approx::assert_relative_eq;
use serde_json::json;

use crate::support::*;

#[test]
fn explain_gives_the_closed_form_and_its_terms() {
    let desk = Desk::new();
    let scene = json!({
        "width": 1, "height": 1,
        "camera": { "position": [0, 0, 4], "fovYDeg": 40 },
        "objects": [{ "quad": { "center": [0, 0, 0], "u": [1, 0, 0], "v": [0, 1, 0] }, "material": { "type": "lambert" } }],
        "lights": [{ "type": "point", "position": [0, 0, 2], "intensity": 8, "range": 4 }],
    });
    desk.write("lamp.json", &json!({ "schemaVersion": 1, "caseId": "lamp", "scene": scene }));
    let account = desk.run("explain --case=lamp.json --pixel 0,0 --json").exits(0).json();
    let window = (15.0 / 16.0) * (15.0 / 16.0);
    assert_relative_eq!(account["expected"][0].as_f64().unwrap(), 2.0 * window / std::f64::consts::PI, epsilon = 1e-12);
    assert_eq!(account["lights"][0]["window"], window);
    desk.run("explain --case lamp.json --pixel 1,0").refuses(2, "pixel-out-of-range");
    desk.run("explain --case fog --pixel 1,0").refuses(2, "selection-ambiguous");
}

#[test]
fn with_json_an_error_is_one_document() {
    let desk = Desk::new();
    for (line, code) in [("list --json --case fgo", "selection-empty"), ("list --json --colour", "usage-invalid")] {
        let error = desk.run(line).exits(2).json()["error"].take();
        assert_eq!(error["code"], code);
        assert!(["detail", "expected", "hint"].iter().all(|field| error[field].is_string()), "{error}");
    }
}

#[test]
fn an_oversized_case_is_refused_unread() {
    let desk = Desk::new();
    std::fs::File::create(desk.path("huge.json")).unwrap().set_len(1 << 32).unwrap();
    desk.run("list --case huge.json").refuses(2, "file-too-large");
}

#[test]
fn a_manifest_replaces_only_an_earlier_manifest() {
    let desk = Desk::new();
    desk.run("generate-manifest --case fog --output m.json").exits(0);
    desk.run("generate-manifest --case box --output m.json").exits(0);
    assert_eq!(desk.read("m.json")["cases"][0]["caseId"], "box");
    desk.write("notes.json", &json!({ "mine": true }));
    desk.run("generate-manifest --case box --output notes.json").refuses(2, "output-not-ours");
    assert_eq!(desk.read("notes.json"), json!({ "mine": true }));
}

#[test]
fn a_closed_pipe_is_not_an_error() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    assert_eq!(finish(Desk::new().command("list").stdout(writer)).exits(0).stderr, "");
}
