use serde_json::{Value, json};

use crate::support::*;

fn write_case(desk: &Desk, phases: Value) {
    let mut case = read(&project("cases/fog/fog-failed-submit.json"));
    case["phases"] = phases;
    desk.write("case.json", &case);
}

#[test]
fn the_lifecycle_is_traced_frame_by_frame_and_no_frame_can_be_swapped_or_dropped() {
    let desk = Desk::new();
    let report = desk.run("run --case fog-lifecycle --pipeline urp --output out --json").exits(0).json();
    let (trace, captures) = (report["results"][0]["trace"].as_array().unwrap(), &report["results"][0]["captures"]);
    let frames = |fact: &str| Vec::from_iter((0..trace.len()).filter(|&frame| trace[frame][fact] == true));
    assert_eq!(
        (trace.len(), frames("reactive"), frames("recovery")),
        (300, vec![30, 60, 90, 120, 180, 195, 270], vec![240])
    );
    assert_eq!([&trace[239]["generation"], &trace[240]["generation"]], [1, 2]);
    assert_eq!(captures[239]["artifact"], captures[269]["artifact"], "recovery changes no bit");
    assert_eq!(files(&desk.path("out/frames")).len(), 9);
    desk.run("validate out").exits(0);
    browse("timeline", &desk.path("out/report.html"));

    let forge = |code, edit: &dyn Fn(&mut Value)| {
        let mut forged = report.clone();
        edit(&mut forged["results"][0]);
        desk.write("out/report.json", &forged);
        desk.run("validate out").refuses(4, code);
    };
    forge("result-mismatch", &|result| result["captures"][60]["artifact"] = captures[59]["artifact"].clone());
    forge("result-mismatch", &|result| result["trace"][61]["reactive"] = json!(true));
    forge("frame-missing", &|result| drop(result["trace"].as_array_mut().unwrap().pop()));
}

#[test]
fn an_expectation_that_is_not_met_fails_the_case() {
    let desk = Desk::new();
    write_case(&desk, json!([{ "name": "only", "frames": 2, "expect": { "revision": 7, "errors": ["device-lost"] } }]));
    let printed = desk.run("run --case case.json").exits(1).stdout;
    assert!(
        printed.contains("frame 1: expect.revision should be 7, and is 1") && printed.contains("expect.errors"),
        "{printed}"
    );
    desk.run("validate").exits(1);
}

#[test]
fn a_known_mismatch_of_facts_does_not_forgive_wrong_pixels() {
    let desk = Desk::new();
    write_case(&desk, json!([{ "name": "only", "frames": 1, "expect": { "revision": 7 } }]));
    desk.write("known.json", &json!({ "failures": [{ "case": "*", "cause": "facts-mismatch", "reason": "later" }] }));
    let line = "run --case case.json --pipeline urp --expectations known.json";
    desk.run(line).exits(0);

    let mut case = desk.read("case.json");
    case["budget"] = json!({ "analyticMax": 0 });
    desk.write("case.json", &case);
    let printed = desk.run(line).exits(1).stdout;
    assert!(printed.contains("the cause is now facts-mismatch with wrong-pixels"), "{printed}");
}

#[test]
fn a_sky_is_baked_once_for_a_new_device_though_a_shader_is_broken_and_a_dark_phase_is_named() {
    let (desk, mut case) = (Desk::new(), read(&project("cases/atmosphere/sky-noon.json")));
    let phase = |step: Value| json!({ "name": "next", "frames": 1, "steps": [step] });
    let aim = |direction| phase(json!({ "type": "edit", "name": "lights[0]", "set": { "direction": direction } }));
    case["phases"] = json!([
        aim([-0.3, -0.6, -0.7]),
        phase(json!({ "type": "fail-submit" })),
        phase(json!({ "type": "lose-device" })),
        { "name": "mended", "frames": 1, "steps": [{ "type": "repair" }], "expect": { "skyBakes": 2 } },
        aim([-0.9, -1.8, -2.1]),
    ]);
    desk.write("case.json", &case);
    desk.run("run --case case.json --pipeline urp").exits(0);

    let away = json!({ "type": "edit", "name": "camera", "set": { "position": [0, 900, 0], "target": [1, 999, 0] } });
    write_case(&desk, json!([{ "name": "seen", "frames": 2 }, { "name": "away", "frames": 1, "steps": [away] }]));
    let printed = desk.run("run --case case.json --pipeline urp").exits(3).stdout;
    assert!(printed.contains("frame 2, of the phase away"), "{printed}");
}

#[test]
fn a_step_that_cannot_be_taken_is_bad_input_with_its_place() {
    let desk = Desk::new();
    for (step, said) in [
        (json!({ "type": "edit", "name": "fgo", "set": {} }), "did you mean \"fog\""),
        (
            json!({ "type": "edit", "name": "fog", "set": { "densty": 1 } }),
            "phases[0].steps[0].set.densty is not a known field",
        ),
        (
            json!({ "type": "edit", "name": "lights[0]", "set": { "intensity": -1 } }),
            "phases[0].steps[0].set.intensity is -1",
        ),
        (json!({ "type": "spawn", "name": "fog", "fog": {} }), "a name that is not in use"),
        (json!({ "type": "edit", "name": "objects[0]", "set": { "poes": null } }), "set.poes is not a known field"),
        (
            json!({ "type": "edit", "name": "objects[0]", "set": { "material": { "textur": null } } }),
            "set.material.textur is not a known field",
        ),
        (json!({ "type": "spawn", "name": "mist", "world": "Main", "fog": {} }), "did you mean \"main\""),
        (json!({ "type": "spawn", "name": "nothing" }), "a spawn of 0 things"),
        (json!({ "type": "detach", "world": "main" }), "despawned or detached"),
        (json!({ "type": "resize", "width": 0, "height": 9 }), "steps[0].width is 0"),
        (json!({ "type": "hold", "frames": 3 }), "fewer than the 3"),
        (json!({ "type": "lose-device" }), "first frame cannot be drawn"),
    ] {
        write_case(&desk, json!([{ "name": "only", "frames": 3, "steps": [step] }]));
        let stderr = desk.run("list --case case.json").exits(2).stderr;
        assert!(stderr.contains(said) && stderr.contains("case.json:1:"), "{stderr}");
    }
}

#[test]
fn a_run_survives_two_losses_and_after_a_third_blocks_what_is_left() {
    let desk = Desk::new();
    let line = "run --case 'fog-q-*' fog-uniform --json --lose-device-at";
    let all = |report: &Value, field: &str| {
        Vec::from_iter(report["results"].as_array().unwrap().iter().map(|result| result[field].clone()))
    };
    let (calm, shaken) = (desk.run(&format!("{line} 99")).exits(0), desk.run(&format!("{line} 2,4")).exits(0));
    assert!(calm.stderr.contains("99 was never reached") && !shaken.stderr.contains("never reached"));
    let (calm, shaken) = (calm.json(), shaken.json());
    assert_eq!(all(&calm, "rawHash"), all(&shaken, "rawHash"));
    assert_eq!(all(&shaken, "incidents").iter().filter(|incidents| incidents[0]["recovered"] == true).count(), 2);
    desk.run("validate").exits(0);

    let ended = desk.run(&format!("{line} 2,4,6")).exits(3).json();
    assert_eq!(ended["counts"], json!({ "total": 6, "pass": 3, "fail": 0, "blocked": 3 }));
    assert!(all(&ended, "reason").iter().all(|reason| reason.is_null() || reason["code"] == "too-many-losses"));
    desk.run("validate").exits(3);
}
