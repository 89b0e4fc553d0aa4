use std::fs;
use std::path::PathBuf;
use std::sync::LazyLock;

use serde_json::{Value, json};

use crate::support::*;

/// A copy of a report of today's judge, in `out`. An earlier judge's figures and pictures are not held to today's.
fn stored() -> Desk {
    static FILES: LazyLock<Vec<(PathBuf, Vec<u8>)>> = LazyLock::new(|| {
        let desk = Desk::new();
        desk.run("run --case fog-ground-and-wall point-lambert-range --output out").exits(0);
        files(&desk.path("out"))
    });
    let desk = Desk::new();
    desk.write_all(FILES.iter().cloned(), "out");
    desk
}

fn artifact(desk: &Desk, result: usize, name: &str) -> String {
    desk.read("out/report.json")["results"][result]["artifacts"][name]["path"].as_str().unwrap().into()
}

/// Copies the last result's file over the first's.
fn swap(desk: &Desk, name: &str) -> String {
    let last = desk.read("out/report.json")["results"].as_array().unwrap().len() - 1;
    let [to, from] = [0, last].map(|result| artifact(desk, result, name));
    fs::copy(desk.path("out").join(from), desk.path("out").join(&to)).unwrap();
    to
}

#[track_caller]
fn assert_refused(code: &str, edit: impl FnOnce(&mut Value)) {
    let desk = stored();
    desk.edit("out/report.json", edit);
    desk.run("validate out").refuses(4, code);
}

#[test]
fn the_committed_report_validates_elsewhere_with_no_adapter() {
    let desk = Desk::new();
    desk.copy_in(&project("reports/v1"), "out");
    for line in ["validate out --json", "validate out/report.json --json --manifest out/manifest.json"] {
        let report = finish(desk.command(line).env("WGPU_BACKEND", "none")).exits(0).json();
        assert_eq!((&report["valid"], &report["verdict"]), (&json!(true), &json!("pass")));
    }
}

#[test]
fn a_flipped_byte_or_a_missing_file_is_found_in_every_artifact() {
    let desk = stored();
    for (path, mut contents) in files(&desk.path("out")).into_iter().filter(|file| file.0.iter().count() > 1) {
        let (file, middle) = (desk.path("out").join(path), contents.len() / 2);
        contents[middle] ^= 1;
        fs::write(&file, &contents).unwrap();
        desk.run("validate out").refuses(4, "artifact-changed");
        fs::remove_file(&file).unwrap();
        desk.run("validate out").refuses(4, "artifact-missing");
        contents[middle] ^= 1;
        fs::write(&file, &contents).unwrap();
    }
}

#[test]
fn a_swapped_artifact_is_found_even_with_its_hashes_fixed_up() {
    for (name, code) in [("capture", "result-mismatch"), ("observed", "preview-mismatch"), ("case", "case-mismatch")] {
        let desk = stored();
        let path = swap(&desk, name);
        desk.run("validate out").refuses(4, "artifact-changed");
        desk.edit("out/report.json", |report| {
            let (forged, results) = (describe(&desk.path("out"), &path), report["results"].as_array_mut().unwrap());
            if name == "capture" {
                results[0]["rawHash"] = results[results.len() - 1]["rawHash"].clone();
                results[0]["captures"][0]["artifact"] = forged.clone();
            }
            results[0]["artifacts"][name] = forged;
        });
        desk.run("validate out").refuses(4, code);
    }
}

#[test]
fn any_edited_claim_is_found() {
    for (pointer, value, code) in [
        ("/results/0/verdict", json!("fail"), "result-mismatch"),
        ("/results/0/analyticMax", json!(1e-9), "result-mismatch"),
        ("/results/0/observed/1", json!(0.5), "result-mismatch"),
        ("/results/0/sensitivity", json!(1e-9), "result-mismatch"),
        ("/results/0/required", json!(false), "result-mismatch"),
        ("/results/0/provenance/adapterClass", json!("unknown"), "result-mismatch"),
        ("/results/0/provenance/subpixelStep", json!(0.5), "result-mismatch"),
        ("/results/0/format", json!("f32"), "result-undeclared"),
        ("/results/1/pipelineDistance/maxAbsolute", json!(0.5), "result-mismatch"),
        ("/verdict", json!("blocked"), "summary-mismatch"),
        ("/counts/pass", json!(99), "summary-mismatch"),
        ("/manifestHash", json!("00"), "manifest-mismatch"),
        ("/judgeVersion", json!(999), "judge-version-unknown"),
        ("/results", json!([]), "result-missing"),
    ] {
        assert_refused(code, |report| *report.pointer_mut(pointer).unwrap() = value);
    }
}

#[test]
fn a_dropped_or_repeated_result_is_found() {
    assert_refused("result-missing", |report| drop(report["results"].as_array_mut().unwrap().pop()));
    assert_refused("result-repeated", |report| report["results"][1] = report["results"][0].clone());
}

#[test]
fn a_path_that_leaves_the_folder_is_refused_though_the_file_there_is_right() {
    let desk = stored();
    let inside = desk.path("out").join(artifact(&desk, 0, "expected"));
    fs::rename(&inside, desk.path("elsewhere.png")).unwrap();
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(desk.path("elsewhere.png"), inside).unwrap();
        desk.run("validate out").refuses(4, "artifact-outside-folder");
    }
    for path in [json!("../elsewhere.png"), json!(desk.path("elsewhere.png"))] {
        desk.edit("out/report.json", |report| report["results"][0]["artifacts"]["expected"]["path"] = path);
        desk.run("validate out").refuses(4, "artifact-outside-folder");
    }
}

#[test]
fn evidence_of_another_manifest_or_commit_is_refused() {
    let desk = stored();
    desk.run("generate-manifest --case box --output other.json").exits(0);
    desk.run("validate out --manifest other.json").refuses(4, "manifest-mismatch");
    desk.run("validate out --source-head 0123456789").refuses(4, "source-head-mismatch");
    desk.run("validate out --require-gate valid").refuses(3, "gate-not-ready");
    desk.run("validate nowhere").refuses(2, "file-unreadable");
}
