use std::fs;
use std::process::Stdio;

use serde_json::{Value, json};

use crate::support::*;

fn write_case(desk: &Desk, file: &str, edit: impl FnOnce(&mut Value)) {
    let mut case = read(&project("cases/geometry/box.json"));
    case["paired"] = json!(false);
    edit(&mut case);
    desk.write(file, &case);
}

#[test]
fn every_bundled_case_passes_and_validates_on_every_backend() {
    let desk = Desk::new();
    let report = desk.run("run --backend all --json").exits(0).json();
    let cases = desk.run("list --json").json()["cases"].take();
    assert_eq!(report["counts"]["pass"], report["counts"]["total"]);
    let is_left_out = |group: &Value| group == "membership-timing" || group == "stock-fog";
    for case in cases.as_array().unwrap().iter().filter(|case| !is_left_out(&case["group"])) {
        let result = report["results"].as_array().unwrap().iter().find(|result| result["caseId"] == case["caseId"]);
        assert_eq!(result.unwrap()["parity"], case["paired"], "{}", case["caseId"]);
    }
    for result in report["results"].as_array().unwrap() {
        assert_eq!(result["pipelineDistance"].is_object(), result["pipeline"] == "hdrp" && result["trace"].is_null());
    }
    desk.run("validate reports/latest").exits(0);
}

#[test]
fn extreme_but_legal_values_pass() {
    let desk = Desk::new();
    write_case(&desk, "thin.json", |case| {
        case["scene"]["fog"] = json!({ "density": 1e-30, "heightFalloff": 75 });
    });
    write_case(&desk, "blinding.json", |case| {
        (case["caseId"], case["scene"]["lights"][0]["intensity"]) = (json!("blinding"), json!(1e7));
    });
    let report = desk.run("run --case . --output out --json").exits(0).json();
    assert!(report["results"].as_array().unwrap().iter().all(|result| result["sensitivity"].as_f64() > Some(1e-4)));
    // The evidence is now among the cases, and is not taken for any.
    desk.run("run --case . --output out").exits(0);
}

#[test]
fn every_bundled_case_passes_in_f32_where_that_can_be_drawn() {
    let desk = Desk::new();
    if desk.run("adapters --json").exits(0).json()["adapters"][0]["formats"] == json!(["f16", "f32"]) {
        desk.run("run --format f32 --quiet").exits(0);
    } else {
        let report = desk.run("run --case box --format f32 --json").exits(3).json();
        assert_eq!(report["results"][0]["reason"]["code"], "format-unsupported");
    }
}

#[test]
fn equal_runs_write_equal_bytes_and_a_manifest_runs_what_it_declares() {
    let desk = Desk::new();
    desk.run("generate-manifest --case box --case grazing --source-head abcdef012 --output m.json").exits(0);
    for folder in ["a", "b"] {
        desk.run(&format!("run --manifest m.json --output-root={folder}")).exits(0);
        desk.run(&format!("validate {folder} --manifest m.json --source-head abcdef0")).exits(0);
        desk.edit(&format!("{folder}/report.json"), |report| report["run"] = Value::Null);
        std::fs::remove_file(desk.path(&format!("{folder}/report.intoto.json"))).unwrap();
    }
    assert!(files(&desk.path("a")) == files(&desk.path("b")));
    desk.run("run --manifest m.json --source-head 111111111").refuses(2, "source-head-mismatch");
}

#[test]
fn a_failure_prints_a_command_that_reproduces_it_and_cannot_be_edited_into_a_pass() {
    let desk = Desk::new();
    write_case(&desk, "it's tight.json", |case| case["budget"] = json!({ "roiMax": 1e-12 }));
    let printed = desk.run("run --case \"it's tight.json\" --output 'my out'").exits(1).stdout;
    let (_, command) = printed.lines().find(|line| line.contains("reproduce:")).unwrap().split_once(" run ").unwrap();
    desk.run(&format!("run {command}")).exits(1);

    desk.run("validate 'my out'").exits(1);
    desk.edit("my out/report.json", |report| {
        for result in report["results"].as_array_mut().unwrap() {
            (result["verdict"], result["diagnosis"]) = (json!("pass"), Value::Null);
        }
        report["verdict"] = json!("pass");
        (report["counts"]["pass"], report["counts"]["fail"]) = (report["counts"]["total"].clone(), json!(0));
    });
    desk.run("validate 'my out'").refuses(4, "result-mismatch");
}

#[test]
fn missing_evidence_blocks() {
    let desk = Desk::new();
    write_case(&desk, "dark.json", |case| case["scene"]["lights"] = json!([]));
    write_case(&desk, "stale.json", |case| (case["paired"], case["scene"]["width"]) = (json!(true), json!(65)));
    fs::create_dir(desk.path("empty")).unwrap();
    for (flags, code) in [
        ("--case dark.json", "case-insensitive"),
        ("--case stale.json", "paired-capture-stale"),
        ("--case box --calibration empty", "authority-missing"),
    ] {
        assert_eq!(desk.run(&format!("run --json {flags}")).exits(3).json()["results"][0]["reason"]["code"], code);
        desk.run("validate").exits(3);
    }
    for (field, value) in [("expectDark", true), ("required", false)] {
        write_case(&desk, "dark.json", |case| (case["scene"]["lights"], case[field]) = (json!([]), json!(value)));
        desk.run("run --case dark.json").exits(0);
    }
}

#[test]
fn with_no_adapter_the_run_is_blocked_and_writes_nothing() {
    let desk = Desk::new();
    let ended = finish(desk.command("run --case fog").env("WGPU_BACKEND", "none"));
    assert!(ended.stderr.contains("install"), "{}", ended.stderr);
    ended.refuses(3, "adapter-unavailable");
    assert!(!desk.path("reports").exists());
}

#[test]
fn a_new_run_removes_its_own_old_files_and_no_others() {
    let desk = Desk::new();
    desk.run("run --case box --output out").exits(0);
    desk.write("out/results/notes.json", &json!("mine"));
    desk.run("run --case grazing --output out").exits(0);
    assert!(!desk.path("out/results/box").exists());
    assert_eq!(desk.read("out/results/notes.json"), "mine");
    assert_eq!(desk.read("out/report.json")["run"]["otherFiles"], json!(["results/notes.json"]));

    desk.run("generate-manifest --case box --output out/manifest.json").exits(0);
    desk.run("validate out").exits(0);
    fs::File::options().write(true).open(desk.path("out/report.json")).unwrap().set_len(100).unwrap();
    desk.run("run --manifest out/manifest.json --output out").exits(0);

    desk.write("report.json", &json!({ "mine": true }));
    desk.run("run --case box --output .").refuses(2, "output-not-ours");
    assert_eq!(desk.read("report.json"), json!({ "mine": true }));
}

#[cfg(unix)]
#[test]
fn a_refused_interrupted_or_killed_run_leaves_the_previous_report_whole() {
    let desk = Desk::new();
    desk.run("run --case box --output out").exits(0);
    let before = fs::read(desk.path("out/report.json")).unwrap();
    write_case(&desk, "bad.json", |case| case["scene"]["width"] = json!(0));
    desk.run("run --case fog --case bad.json --output out").exits(2);

    write_case(&desk, "slow.json", |case| {
        case["caseId"] = json!("slow");
        (case["scene"]["width"], case["scene"]["height"]) = (json!(1200), json!(1200));
    });
    for (signal, status) in [("-INT", Some(130)), ("-KILL", None)] {
        let mut child = desk.command("run --case slow.json fog --output out").stderr(Stdio::null()).spawn().unwrap();
        while !desk.path("out/.forge-parity-staging/resolved").exists() {
            assert!(child.try_wait().unwrap().is_none(), "the run ended before it could be stopped");
            std::thread::yield_now();
        }
        std::process::Command::new("sh").args(["-c", &format!("kill {signal} {}", child.id())]).status().unwrap();
        assert_eq!(child.wait().unwrap().code(), status);
        assert!(fs::read(desk.path("out/report.json")).unwrap() == before);
        desk.run("validate out").exits(0);
    }

    // A limit on file size fails writes as a full disk does.
    let full = format!(
        "trap '' XFSZ; ulimit -f 40; exec '{}' run --case fog --output out",
        env!("CARGO_BIN_EXE_forge-parity")
    );
    finish(std::process::Command::new("sh").args(["-c", &full]).current_dir(desk.path("")))
        .refuses(2, "output-unwritable");
    desk.run("run --case box --output out/report.json/inner").refuses(2, "output-unwritable");
    assert!(fs::read(desk.path("out/report.json")).unwrap() == before);
    desk.run("validate out").exits(0);

    let lock = fs::File::open(desk.path("out/.forge-parity.lock")).unwrap();
    lock.lock().unwrap();
    desk.run("run --case box --output out").refuses(2, "output-busy");
    lock.unlock().unwrap();
    desk.run("run --case box --output out").exits(0);
}

#[test]
fn under_the_gltf_convention_our_ranges_and_cones_fail_and_nothing_is_parity() {
    let report =
        Desk::new().run("run --case 'point-*' 'spot-alone' --pipeline urp --convention glTF --json").exits(1).json();
    for result in report["results"].as_array().unwrap() {
        let light = read(&project(&format!("cases/direct-light/{}.json", result["caseId"].as_str().unwrap())))["scene"]
            ["lights"][0]
            .take();
        let differs = light["range"].is_number() || light["type"] == "spot";
        assert_eq!(
            (&result["verdict"], &result["parity"]),
            (&json!(if differs { "fail" } else { "pass" }), &json!(false)),
            "{light}"
        );
    }
}

#[test]
fn files_in_the_forgeax_formats_run_with_their_budgets_and_pipelines() {
    let desk = Desk::new();
    let frame = |side: u32| json!({ "width": side, "height": side, "background": [0, 0, 0, 1] });
    let lamp = |light: Value, budget: f64| json!({ "caseId": "lamp", "pipeline": { "identity": "hdrp" }, "light": light, "scene": frame(64), "budget": { "roiMax": budget } });
    let point = json!({ "kind": "point", "color": [0.5, 0.75, 1], "intensity": 8, "range": 5 });
    desk.write("lamp.json", &lamp(point.clone(), 0.05));
    let results = desk.run("run --case lamp.json --json").exits(0).json()["results"].take();
    assert_eq!(
        (results.as_array().unwrap().len(), &results[0]["pipeline"], &results[0]["parity"]),
        (1, &json!("hdrp"), &json!(true))
    );
    desk.write("lamp.json", &lamp(point, 1e-9));
    desk.run("run --case lamp.json").exits(1);
    desk.write(
        "lamp.json",
        &lamp(json!({ "kind": "spot", "color": [1, 1, 1], "intensity": 8, "direction": [0, 0, 1] }), 0.05),
    );
    assert!(desk.run("run --case lamp.json").exits(3).stdout.contains("case-insensitive"));
    desk.write("lamp.json", &lamp(json!({ "kind": "point", "color": [1, 1, 1], "intensity": -1 }), 0.05));
    assert!(desk.run("run --case lamp.json").exits(2).stderr.contains("light.intensity is -1"));

    desk.write("tone.json", &json!({ "colorDomain": "linearHdr", "scene": frame(4), "exposure": 1, "modes": ["linear", "agx"], "samples": [[16, 8, 2]] }));
    let results = desk.run("run --case tone.json --json").exits(0).json()["results"].take();
    assert!(
        results
            .as_array()
            .unwrap()
            .iter()
            .all(|result| result["parity"] == true && result["colorDomain"] == "displayEncoded")
    );
}

#[test]
fn a_large_image_is_surveyed_unless_all_of_it_is_to_be_measured() {
    let desk = Desk::new();
    let mut case = read(&project("cases/direct-light/point-standard-dielectric.json"));
    (case["caseId"], case["paired"]) = (json!("large"), json!(false));
    (case["scene"]["width"], case["scene"]["height"]) = (json!(600), json!(480));
    desk.write("large.json", &case);
    let [surveyed, whole] = ["", "--measure-all"].map(|flag| {
        desk.run(&format!("run --case large.json --pipeline urp --format f32 {flag}")).exits(0);
        desk.run("validate").exits(0);
        desk.read("reports/latest/report.json")["results"][0].take()
    });
    assert_eq!(whole["surveyedPixels"], json!(null));
    assert!((15_000..17_000).contains(&surveyed["surveyedPixels"].as_u64().unwrap()));
    let share = |result: &Value| result["coverage"]["onePercent"].as_f64().unwrap();
    assert!((share(&surveyed) - share(&whole)).abs() < 0.01);
}

#[test]
fn the_engine_in_a_browser_is_blocked_until_it_is_built() {
    let desk = Desk::new();
    for producer in ["engine-webgpu", "engine-webgl"] {
        let mut command = desk.command(&format!("run --case unlit-layout --producer {producer}"));
        let ended = finish(command.env("FORGE_PARITY_WEB", desk.path("web"))).exits(3);
        assert!(ended.stderr.contains("scripts/build-web"), "{}", ended.stderr);
    }
}
