//! What cannot be derived again from the captures is bound by the statement, and by the report's list of files.

use std::fs;

use serde_json::{Value, json};

use crate::support::*;

const VIEWS: [&str; 3] = ["report.html", "junit.xml", "summary.md"];
const COMPARE: &str = "compare --case many-lights --convention three-webgl";

/// A failing run in `red` and a passing one in `green`, as today's binary writes them.
fn of_today() -> Desk {
    let desk = Desk::new();
    for (name, folder, status) in [("f32.decay1", "red", 1), ("f32", "green", 0)] {
        let image = frame(&format!("many-lights.webgl-lavapipe.{name}"));
        desk.run(&format!("{COMPARE} '{image}' --output {folder}")).exits(status);
    }
    desk
}

/// The same as release 0.1.0 wrote them. Its `red` fails because the second of two good images differed.
fn of_first_release() -> Desk {
    let desk = Desk::new();
    desk.copy_in(&project("tests/fixtures/first-release"), "");
    desk
}

#[track_caller]
fn codes(desk: &Desk, folder: &str) -> Vec<String> {
    let errors = desk.run(&format!("validate {folder} --json")).exits(4).json()["errors"].take();
    let mut codes =
        Vec::from_iter(errors.as_array().unwrap().iter().map(|error| error["code"].as_str().unwrap().into()));
    codes.dedup();
    codes
}

fn call_it_a_pass(report: &mut Value) {
    let result = &mut report["results"][0];
    result.as_object_mut().unwrap().remove("variation").unwrap();
    result["verdict"] = json!("pass");
    result["diagnosis"] = Value::Null;
    result["parity"] = json!(result["confidence"] == "high");
    report.as_object_mut().unwrap().remove("findings");
    report["verdict"] = json!("pass");
    report["counts"] = json!({ "total": 1, "pass": 1, "fail": 0, "blocked": 0 });
}

#[test]
fn a_deleted_variation_is_refused_in_a_report_of_the_first_release() {
    let desk = of_first_release();
    desk.run("validate red").exits(1);
    desk.edit("red/report.json", call_it_a_pass);
    assert_eq!(codes(&desk, "red"), ["statement-mismatch", "view-mismatch", "artifact-unlisted"]);
}

#[cfg(unix)]
#[test]
fn a_deleted_variation_is_refused_even_if_it_left_no_image() {
    let desk = Desk::new();
    let image = frame("grazing.webgpu-lavapipe.f32");
    fs::write(desk.path("draw.sh"), format!("[ -e ran ] || cp '{image}' \"${{1%/*}}/grazing.exr\"; touch ran"))
        .unwrap();
    desk.run("run --case grazing --producer-cmd 'sh draw.sh' --repeat 2 --output red").exits(1);
    desk.run("validate red").exits(1);
    desk.edit("red/report.json", call_it_a_pass);
    assert_eq!(codes(&desk, "red"), ["statement-mismatch"]);
}

#[test]
fn a_failing_report_cannot_be_relabelled_as_an_empty_shard() {
    for desk in [of_today(), of_first_release()] {
        desk.edit("red/report.json", |report| {
            report["shard"] = json!({ "index": 2, "count": 2 });
            report["results"] = json!([]);
            report["verdict"] = json!("pass");
            report["counts"] = json!({ "total": 0, "pass": 0, "fail": 0, "blocked": 0 });
        });
        let codes = codes(&desk, "red");
        for code in ["shard-mismatch", "statement-mismatch", "artifact-unlisted"] {
            assert!(codes.contains(&code.into()), "{codes:?}");
        }
    }
}

#[test]
fn an_honest_empty_shard_validates_even_over_a_failing_run() {
    let desk = of_today();
    let image = frame("many-lights.webgl-lavapipe.f32.decay1");
    for flag in ["--shard 2/2", "--shard=3/3"] {
        desk.run(&format!("{COMPARE} '{image}' {flag} --output red")).exits(0);
        assert_eq!(desk.run("validate red --json").exits(0).json()["counts"]["total"], 0);
    }
}

#[test]
fn another_adapter_or_commit_is_refused_though_the_report_agrees_with_itself() {
    let edits: [fn(&mut Value); 3] = [
        |report| report["sourceHead"] = json!("ab".repeat(20)),
        |report| report["sourceDirty"] = json!(false),
        |report| {
            report["adapters"][0]["adapter"] = json!("A faster GPU");
            report["results"][0]["provenance"]["adapter"] = json!("A faster GPU");
        },
    ];
    for edit in edits {
        for desk in [of_today(), of_first_release()] {
            desk.edit("red/report.json", edit);
            assert_eq!(codes(&desk, "red")[0], "statement-mismatch");
        }
    }
}

#[test]
fn a_green_view_or_statement_copied_over_a_failing_run_is_refused() {
    for desk in [of_today(), of_first_release()] {
        for name in VIEWS.into_iter().chain(["report.intoto.json"]) {
            desk.copy_in(&desk.path("red"), "mixed");
            desk.run("validate mixed").exits(1);
            fs::copy(desk.path("green").join(name), desk.path("mixed").join(name)).unwrap();
            let code = if VIEWS.contains(&name) { "view-mismatch" } else { "statement-mismatch" };
            assert_eq!(codes(&desk, "mixed"), [code], "{name}");
        }
    }
}

#[test]
fn a_statement_that_is_about_this_report_must_also_say_what_it_says() {
    for (pointer, value) in [
        ("/predicate/result", json!("PASSED")),
        ("/predicate/failedTests", json!([])),
        ("/predicate/configuration/0/digest/sha256", json!("00")),
    ] {
        let desk = of_today();
        desk.edit("red/report.intoto.json", |statement| *statement.pointer_mut(pointer).unwrap() = value);
        assert_eq!(codes(&desk, "red"), ["statement-mismatch"]);
    }
}

#[test]
fn views_may_be_left_behind_but_the_statement_may_not() {
    let desk = of_today();
    VIEWS.iter().for_each(|name| fs::remove_file(desk.path("green").join(name)).unwrap());
    desk.run("validate green").exits(0);
    fs::remove_file(desk.path("green/report.intoto.json")).unwrap();
    assert_eq!(codes(&desk, "green"), ["artifact-missing"]);
    desk.edit("green/report.json", |report| report["schemaVersion"] = json!(1));
    assert_eq!(codes(&desk, "green"), ["report-value-invalid"]);
}

#[test]
fn a_file_under_one_of_the_folders_own_names_must_be_listed_unless_a_file_manager_left_it() {
    for desk in [of_today(), of_first_release()] {
        for path in ["notes.txt", "mine/notes.txt", "results/.DS_Store", "results/a/Thumbs.db", "resolved/._a.json"] {
            fs::create_dir_all(desk.path("red").join(path).parent().unwrap()).unwrap();
            desk.write(&format!("red/{path}"), &json!("mine"));
        }
        desk.run("validate red").exits(1);
        for folder in ["results/a", "frames", "resolved", "calibration", "logs", "membership"] {
            let path = format!("red/{folder}/.observed.png");
            fs::create_dir_all(desk.path("red").join(folder)).unwrap();
            desk.write(&path, &json!("green"));
            assert_eq!(codes(&desk, "red"), ["artifact-unlisted"], "{folder}");
            fs::remove_file(desk.path(&path)).unwrap();
        }
    }
}

#[test]
fn a_run_over_the_first_releases_evidence_keeps_a_changed_file_and_says_that_it_is_not_evidence() {
    let desk = of_first_release();
    let changed = desk.read("red/report.json")["results"][0]["artifacts"]["observed"]["path"].take();
    let file = format!("red/{}", changed.as_str().unwrap());
    desk.write(&file, &json!("annotated"));
    let ended =
        desk.run(&format!("{COMPARE} '{}' --output red --json", frame("many-lights.webgl-lavapipe.f32"))).exits(0);
    assert!(ended.stderr.contains("kept 1 file"), "{}", ended.stderr);
    assert_eq!(ended.json()["run"]["otherFiles"], json!([changed]));
    assert_eq!(desk.read(&file), "annotated");
    desk.run("validate red").exits(0);
}
