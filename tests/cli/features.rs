//! Features, and the cases that are not tried for lack of them.

use std::fs;

use serde_json::json;

use crate::support::*;

#[test]
fn a_producer_that_declares_nothing_is_given_no_later_feature() {
    let desk = Desk::new();
    let export = |flags: &str| desk.run(&format!("export --case box 'exp*-fog-ground' --output job --json {flags}"));
    let exported = export("").exits(0).json();
    assert_eq!((&exported["cases"], exported["notTried"].as_array().unwrap().len()), (&json!(1), 2));
    assert_eq!(export("--features all").exits(0).json()["cases"], 3);
    assert_eq!(export("--features stock-fog,-exp-fog").exits(0).json()["notTried"][0]["lacks"], json!(["exp-fog"]));
    assert_eq!(export("--features -sky,exp-fog").exits(0).json()["cases"], 2);
    export("--features fogg").refuses(2, "feature-unknown");
}

#[test]
fn what_was_not_tried_is_counted_in_each_view_and_cannot_be_edited_away() {
    let desk = Desk::new();
    let printed = desk.run("run --case box linear-fog-ground --output out").exits(0).stdout;
    let sentence = "1 case not tried, since the producer lacks linear-fog (1)";
    assert!(printed.contains(sentence) && printed.contains("2 passed"), "{printed}");
    assert!(fs::read_to_string(desk.path("out/summary.md")).unwrap().contains(sentence));
    assert!(fs::read_to_string(desk.path("out/report.html")).unwrap().contains("linear-fog-ground"));
    desk.run("validate out").exits(0);
    desk.edit("out/report.json", |report| report["notTried"] = json!([]));
    desk.run("validate out").refuses(4, "summary-mismatch");
}

#[test]
fn a_run_in_which_nothing_could_be_tried_does_not_pass() {
    let ended = Desk::new().run("run --case stock-fog");
    assert!(ended.stderr.contains("linear-fog"), "{}", ended.stderr);
    ended.refuses(2, "usage-invalid");
}

#[test]
fn an_unsupported_case_is_forgiven_only_by_an_entry_that_says_so() {
    let desk = Desk::new();
    desk.write("mine.json", &read(&project("cases/stock-fog/exp-fog-dense.json")));
    let run = |entry| {
        desk.write("known.json", &json!({ "failures": [entry] }));
        desk.run("run --case mine.json box --expectations known.json --output out")
    };
    run(json!({ "case": "exp-*", "reason": "later" })).exits(3);
    let forgiven = run(json!({ "case": "exp-*", "cause": "case-unsupported", "reason": "later" })).exits(0);
    assert!(forgiven.stdout.contains("2 blocked (2 known)"), "{}", forgiven.stdout);
    desk.run("validate out").exits(3);
    desk.run("validate out --expectations known.json").exits(0);
    run(json!({ "case": "*", "cause": "case-unsupported", "reason": "box passes" })).exits(1);
}
