//! What a run says is wrong with the example producer, once that has been spoiled.

use std::process::Command;

use serde_json::json;

use crate::support::*;

const CASES: &str =
    "--case directional-alone point-alone point-near-field spot-alone spot-lambert-penumbra unlit-layout";
/// No fault of the catalogue has this curve.
const ODD_CONE: (&str, &str) = ("t * t * (3 - 2 * t)", "Math.sin((t * Math.PI) / 2)");

#[test]
fn a_fault_with_no_name_is_placed_first_in_the_terminal_the_summary_and_the_page() {
    let desk = Desk::new();
    let printed = desk.run(&format!("run {CASES} {} --output out", desk.producer(&[ODD_CONE]))).exits(1).stdout;
    let sentence = "All 2 that fail have a spot light, unlike the 4 results that passed.";
    assert!(printed.starts_with(&format!("no cause named, in 2 results\n  {sentence}")), "{printed}");
    for view in ["summary.md", "report.html"] {
        assert!(std::fs::read_to_string(desk.path("out").join(view)).unwrap().contains(sentence));
    }
    let finding = desk.read("out/report.json")["findings"][0].take();
    assert_eq!((&finding["results"], &finding["place"]["shared"]), (&json!([3, 4]), &json!(["spot-light"])));

    desk.run("validate out").exits(1);
    desk.edit("out/report.json", |report| report["findings"][0]["place"]["shared"] = json!(["fog"]));
    desk.run("validate out").refuses(4, "summary-mismatch");
}

#[test]
fn merged_shards_have_the_findings_of_one_whole_run() {
    let desk = Desk::new();
    let dim =
        ("return light.intensity * share;", "return light.intensity * share * (light.type === 'spot' ? 0.9 : 1);");
    let run = format!("run {CASES} {}", desk.producer(&[dim]));
    let whole = desk.run(&format!("{run} --output whole --json")).exits(1).json();
    assert_eq!(whole["findings"][0]["title"], "field-scaled (k 0.9, field lights[].intensity, of spot)");
    for shard in 1..=6 {
        desk.run(&format!("{run} --shard {shard}/6 --output {shard}"));
    }
    assert_eq!(desk.read("4/report.json")["findings"][0]["causes"][0]["id"], "gain");
    assert_eq!(desk.run("merge 1 2 3 4 5 6 --output all --json").exits(1).json()["findings"], whole["findings"]);
    desk.run("validate all").exits(1);
}

#[cfg(unix)]
#[test]
fn the_command_to_reproduce_runs_one_result_of_the_users_producer_from_any_folder_and_spares_the_report() {
    let desk = Desk::new();
    desk.write("mine.json", &json!({ "name": "babylon", "roughnessFloor": 0.1 }));
    let run = format!("run {CASES} {} --convention mine.json --output reports/repro", desk.producer(&[ODD_CONE]));
    let printed = desk.run(&run).exits(1).stdout;
    let before = files(&desk.path("reports/repro"));

    let (_, command) = printed.lines().find_map(|line| line.split_once("reproduce: ")).unwrap();
    finish(Command::new("sh").args(["-c", command]).current_dir("/").env_remove("GITHUB_ACTIONS")).exits(1);
    assert!(files(&desk.path("reports/repro")) == before);
    let (again, first) = (desk.read("reports/repro-again/report.json"), desk.read("reports/repro/report.json"));
    assert_eq!(
        (&again["counts"]["total"], &again["results"][0]["rawHash"]),
        (&json!(1), &first["results"][3]["rawHash"])
    );
    assert_eq!(desk.read("reports/repro-again/manifest.json")["conventionChoices"]["roughnessFloor"], 0.1);
}
