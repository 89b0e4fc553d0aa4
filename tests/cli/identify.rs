//! `identify`, on a real engine and on the example producer with other choices.

use serde_json::json;

use crate::support::*;

const SQUARED_CONE: (&str, &str) = ("t * t * (3 - 2 * t)", "t * t");

#[test]
fn a_producer_with_a_choice_of_its_own_passes_under_the_file_that_is_written() {
    let desk = Desk::new();
    let producer = desk.producer(&[SQUARED_CONE, ("Math.max(squared, 0.01)", "Math.max(squared, 0.0025)")]);
    let identity = desk.run(&format!("identify {producer} --features none --output mine.json --json")).exits(0).json();
    let file = desk.read("mine.json");
    assert_eq!((&file["nearClamp"], &identity["convention"]), (&json!(0.05), &file));

    let run = format!("run --case 'spot-[ahn]*' point-inside-near-clamp {producer}");
    desk.run(&run).exits(1);
    let report = desk.run(&format!("{run} --convention mine.json --json")).exits(0).json();
    assert_eq!(report["adapters"][0]["subpixelBits"], 12);
}

#[test]
fn a_fault_is_reported_and_never_becomes_a_choice() {
    let desk = Desk::new();
    let producer = desk.producer(&[("Math.max(squared, 0.01)", "Math.max(Math.sqrt(squared), 0.01)")]);
    let printed = desk.run(&format!("identify {producer} --features none --output mine.json")).exits(1).stdout;
    assert!(
        printed.contains("falloff fits no legitimate choice") && printed.contains("decay (exponent 1)"),
        "{printed}"
    );
    assert_eq!(desk.read("mine.json")["falloff"], json!(null));
}

#[test]
fn a_file_that_identify_did_not_write_is_kept() {
    let desk = Desk::new();
    desk.write("mine.json", &json!({ "base": "gltf" }));
    desk.run(&format!("identify {} --output mine.json", desk.producer(&[]))).refuses(2, "output-not-ours");
}

#[test]
fn playcanvas_is_found_to_follow_its_own_preset_on_a_rasteriser_of_4_bits() {
    let identity = Desk::new().run("identify --producer playcanvas --output found.json --json").exits(0).json();
    let file = identity["convention"].as_object().unwrap();
    assert_eq!((&file["base"], &file["subpixelBits"]), (&json!("playcanvas"), &json!(4)));
    assert_eq!(
        Vec::from_iter(file.keys()),
        ["schemaVersion", "identifiedFrom", "base", "subpixelBits", "subtexelBits"]
    );
}
