use serde_json::{Value, json};

use crate::support::*;

/// Runs a small lit box on urp, and returns its result.
fn outcome(edit: impl FnOnce(&mut Value)) -> Value {
    let (desk, mut case) = (Desk::new(), read(&project("cases/temporal/taa-resets.json")));
    (case["phases"], case["pipelines"]) = (json!([]), json!(["urp"]));
    edit(&mut case);
    desk.write("case.json", &case);
    serde_json::from_str::<Value>(&desk.run("run --case case.json --json").stdout).unwrap()["results"][0].take()
}

#[test]
fn each_stage_is_captured_and_none_can_be_swapped_or_dropped() {
    let desk = Desk::new();
    let report = desk.run("run --case taa-whole-chain --pipeline hdrp --output out --json").exits(0).json();
    let captures = report["results"][0]["captures"].as_array().unwrap();
    assert_eq!(
        Vec::from_iter(captures[..6].iter().map(|capture| &capture["stage"])),
        ["scene", "motion", "taa", "bloom", "output", "scene"]
    );
    desk.run("validate out").exits(0);

    let forge = |code, edit: &dyn Fn(&mut Value)| {
        let mut forged = report.clone();
        edit(&mut forged["results"][0]["captures"]);
        desk.write("out/report.json", &forged);
        desk.run("validate out").refuses(4, code);
    };
    // Each image of the last frame gives way to that of the frame before.
    for at in 15..20 {
        forge("result-mismatch", &|forged| forged[at]["artifact"] = captures[at - 5]["artifact"].clone());
    }
    forge("frame-missing", &|forged| drop(forged.as_array_mut().unwrap().remove(1)));
}

#[test]
fn a_picture_that_proves_nothing_is_blocked_under_every_effect() {
    for mode in ["msaa", "fxaa", "taa"] {
        let empty =
            outcome(|case| (case["scene"]["camera"]["antialias"], case["scene"]["objects"]) = (json!(mode), json!([])));
        let clipped = outcome(|case| {
            let camera = &mut case["scene"]["camera"];
            (camera["antialias"], camera["tonemap"], camera["exposure"]) = (json!(mode), json!("linear"), json!(1e5));
            case["colorDomain"] = json!("linearLdr");
            case["scene"]["objects"].as_array_mut().unwrap().pop();
        });
        assert_eq!([&empty["reason"]["code"], &clipped["reason"]["code"]], ["case-insensitive"; 2], "{mode}");
    }
    let sky =
        outcome(|case| (case["scene"]["objects"], case["scene"]["lights"][0]["atmosphere"]) = (json!([]), json!({})));
    assert_eq!(sky["verdict"], "pass");
}

#[test]
fn a_budget_is_held_against_the_last_stage_alone() {
    // The payload's depth is over 2, where f16 is coarser than the first of these.
    let verdicts = [8e-4, 1e-6].map(|limit| outcome(|case| case["budget"] = json!({ "analyticMax": limit })));
    assert_eq!(
        [&verdicts[0]["verdict"], &verdicts[1]["verdict"], &verdicts[1]["trace"][0]["stage"]],
        ["pass", "fail", "taa"]
    );
}

#[test]
fn the_engine_and_the_contract_agree_on_aborted_frames_and_on_orphans() {
    let edit = |name: &str, set: Value| json!({ "type": "edit", "name": name, "set": set });
    let moved = |x: f64| json!({ "visibility": "visible", "pose": { "translation": [x, 0, 0] } });
    let child = json!({ "type": "spawn", "name": "lid", "object": { "parent": "crate", "sphere": { "center": [1, 0, 0], "radius": 0.3 }, "material": { "type": "unlit" } } });
    let result = outcome(|case| {
        case["phases"] = json!([
            { "name": "still" },
            { "name": "aborted", "steps": [{ "type": "fail-submit" }, edit("crate", json!({ "visibility": "hidden" })), child] },
            { "name": "back", "steps": [{ "type": "repair" }, edit("crate", moved(0.2))] },
            { "name": "born aborted", "steps": [{ "type": "fail-submit" }, edit("lid", json!({ "sphere": { "radius": 0.4 } }))] },
            { "name": "moved", "steps": [{ "type": "repair" }, edit("lid", moved(0.2))] },
            { "name": "torn down", "steps": [{ "type": "despawn", "name": "crate" }, { "type": "despawn", "name": "lid" }], "expect": { "errors": [] } },
        ]);
    });
    assert_eq!(result["verdict"], "pass", "{}", result["diagnosis"]);
}

#[test]
fn the_deferred_pipeline_blocks_a_case_with_msaa() {
    let result =
        outcome(|case| (case["scene"]["camera"]["antialias"], case["pipelines"]) = (json!("msaa"), json!(["hdrp"])));
    assert_eq!([&result["verdict"], &result["reason"]["code"]], ["blocked", "msaa-unsupported"]);
}

#[test]
fn what_cannot_be_judged_is_refused_with_its_place() {
    let desk = Desk::new();
    for (pointer, field, value, said) in [
        ("/scene", "height", json!(8192), "at most 2097152 with anti-aliasing"),
        ("/scene/objects/1", "name", json!("camera"), "objects[1].name is \"camera\""),
        (
            "/scene/objects/1",
            "copies",
            json!({ "count": [4_000_000_000_u32, 4_000_000_000_u32, 9], "step": [0, 0, 0] }),
            "at most 2000000 triangles",
        ),
        ("/scene/objects/1", "copies", json!({ "count": [1, 0, 1], "step": [1, 1, 1] }), "copies.count"),
        ("/scene/lights/0", "atmosphere", json!({ "turbidity": 0 }), "atmosphere.turbidity is 0"),
        ("/phases/0/expect", "counters", json!({ "gpuRows": 2 }), "a case with no lane"),
    ] {
        let mut case = read(&project("cases/temporal/taa-resets.json"));
        case["scene"]["width"] = json!(512);
        case.pointer_mut(pointer).unwrap()[field] = value;
        desk.write("case.json", &case);
        let stderr = desk.run("list --case case.json").exits(2).stderr;
        assert!(stderr.contains(said) && stderr.contains("case.json:1:"), "{stderr}");
    }
}
