//! `accept`, and known failures that get worse.

use serde_json::json;

use crate::support::*;

const RUN: &str = "run --case point-alone point-lambert-range spot-alone";
const NO_WINDOW: (&str, &str) = ("if (light.range)", "if (false)");
const DIM_IN_RANGE: (&str, &str) =
    ("return light.intensity * share;", "return light.intensity * share * (light.range ? 0.9 : 1);");

#[test]
fn an_accepted_failure_is_forgiven_until_its_picture_changes() {
    let desk = Desk::new();
    let run = format!("{RUN} {}", desk.producer(&[NO_WINDOW]));
    desk.run(&format!("{run} --output before")).exits(1);
    assert_eq!(desk.run("accept before --output known.json --json").exits(0).json()["accepted"], 1);
    desk.run(&format!("{run} --expectations known.json")).exits(0);

    desk.producer(&[NO_WINDOW, DIM_IN_RANGE]);
    let worse = desk.run(&format!("{run} --expectations known.json --output after --json")).exits(1).json();
    assert_eq!(worse["expectations"]["results"][0]["status"], "different-failure");
    assert_eq!(desk.run("diff before after --json").exits(1).json()["results"][0]["change"], "different-failure");

    desk.edit("known.json", |known| known["failures"][0]["signature"] = json!("not base64!"));
    desk.run("validate after --expectations known.json").refuses(2, "expectations-value-invalid");
}

#[test]
fn accepting_again_keeps_reasons_and_other_entries_and_replaces_no_other_file() {
    let desk = Desk::new();
    desk.run(&format!("{RUN} {}", desk.producer(&[NO_WINDOW]))).exits(1);
    let entries = json!([{ "case": "point-*", "reason": "bug 12" }, { "case": "box", "reason": "bug 13" }]);
    desk.write("known.json", &json!({ "failures": entries }));
    desk.run("accept --output known.json").exits(0);
    let known = desk.read("known.json")["failures"].take();
    assert_eq!(
        (&known[0], &known[1]["case"], &known[1]["reason"]),
        (&entries[1], &json!("point-lambert-range"), &json!("bug 12"))
    );

    desk.write("package.json", &json!({ "name": "mine" }));
    desk.run("accept --output package.json").exits(2);
    assert_eq!(desk.read("package.json"), json!({ "name": "mine" }));
}

#[test]
fn a_first_release_entry_with_no_cause_still_forgives_what_has_since_gained_one() {
    let desk = Desk::new();
    let run = format!(
        "run --case spot-lambert-penumbra point-alone {}",
        desk.producer(&[(
            "unit(light.direction)) - outer",
            "unit(light.direction.map((axis, at) => at == 0 ? -axis : axis))) - outer"
        )])
    );
    desk.write(
        "known.json",
        &json!({ "schemaVersion": 1, "failures": [{ "case": "spot-lambert-penumbra", "cause": "none", "reason": "bug 14" }] }),
    );
    let report = desk.run(&format!("{run} --expectations known.json --json")).exits(0).json();
    assert_eq!(report["findings"][0]["causes"][0]["parameters"]["field"], "lights[].direction[0]");
}

#[test]
fn a_strict_diff_fails_on_a_result_that_has_gone() {
    let desk = Desk::new();
    let producer = desk.producer(&[]);
    desk.run(&format!("{RUN} {producer} --output before")).exits(0);
    desk.run(&format!("run --case point-alone {producer} --output after")).exits(0);
    desk.run("diff before after").exits(0);
    desk.run("diff before after --strict").exits(1);
}
