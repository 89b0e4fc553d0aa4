//! scripts/test plants the whole catalogue. These test the command itself.

use serde_json::json;

use crate::support::*;

#[test]
fn a_fault_that_no_case_catches_fails_the_trial() {
    let desk = Desk::new();
    let finding = |cases: &str, status| {
        let table = desk.run(&format!("falsify --fault fog-twice --json --case {cases}")).exits(status).json();
        assert_eq!(table, desk.read("reports/falsify/falsify.json"));
        table["plants"][0].clone()
    };
    assert_eq!(finding("box", 1)["finding"], "survived");
    let caught = finding("box fog-uniform", 0);
    assert_eq!((&caught["finding"], &caught["caughtBy"][0]["caseId"]), (&json!("named"), &json!("fog-uniform")));
    desk.run("falsify --fault fog-twise").refuses(2, "fault-unknown");
}

#[test]
fn a_control_that_fails_a_case_is_a_false_alarm() {
    let desk = Desk::new();
    let mut case = read(&project("cases/geometry/box.json"));
    case["budget"] = json!({ "roiMax": 1e-12 });
    desk.write("tight.json", &case);
    let table = desk.run("falsify --fault unchanged --case tight.json --json").exits(1).json();
    assert_eq!(table["plants"][0]["finding"], "false-alarm");
}

#[test]
fn a_fault_that_is_caught_but_not_named_fails_the_trial() {
    let desk = Desk::new();
    // The plant moves the objects and not the sky, which no one offset explains.
    let table = desk.run("falsify --fault pixel-offset --case sky-sun-behind-objects --json").exits(1).json();
    assert_eq!(table["plants"][0]["finding"], "caught");
}

#[test]
fn a_fault_of_the_sample_is_planted_again_in_a_large_image() {
    let table = Desk::new().run("falsify --fault non-finite --case unlit-layout --json").exits(0).json();
    let findings =
        Vec::from_iter(table["large"].as_array().unwrap().iter().map(|large| (&large["id"], &large["finding"])));
    assert_eq!(findings, [(&json!("non-finite"), &json!("named")), (&json!("unchanged"), &json!("passed"))]);
}
