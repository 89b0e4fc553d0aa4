use serde_json::{Value, json};

use crate::support::*;

const CASES: &str = "--case 'fog-q-*' grazing many-lights box";

fn sharded(desk: &Desk, flags: &str, name: &str, count: u32) {
    for index in 1..=count {
        desk.run(&format!("run {flags} --shard {index}/{count} --output {name}{index}")).exits(0);
    }
}

#[test]
fn three_shards_merge_to_the_report_of_a_single_run() {
    let desk = Desk::new();
    desk.run(&format!("generate-manifest {CASES} --output plan.json")).exits(0);
    sharded(&desk, "--manifest plan.json", "s", 3);
    let mut single = desk.run("run --manifest plan.json --json").exits(0).json();
    let mut merged = desk.run("merge s3 s1/report.json s2 --output all --json").exits(0).json();
    desk.run("validate all --manifest plan.json").exits(0);
    assert_eq!(merged["run"].take()["parts"][0]["shard"], json!({ "index": 3, "count": 3 }));
    single["run"] = Value::Null;
    assert!(merged == single);
    let [single, merged] =
        ["reports/latest", "all"].map(|folder| std::fs::read(desk.path(folder).join("report.html")).unwrap());
    assert!(merged == single);
}

#[test]
fn a_shard_is_valid_but_never_stands_for_the_whole() {
    let desk = Desk::new();
    desk.run(&format!("generate-manifest {CASES} --output plan.json")).exits(0);
    desk.run("run --manifest plan.json --shard 2/3 --output s").exits(0);
    assert!(desk.run("validate s").exits(0).stdout.contains("shard 2/3 alone"));
    desk.run("validate s --manifest plan.json --shard 2/3").exits(0);
    desk.run("validate s --manifest plan.json").refuses(3, "shard-missing");
    desk.run("validate s --shard 1/3").refuses(3, "shard-missing");
    desk.edit("s/report.json", |report| report["shard"] = Value::Null);
    desk.run("validate s").refuses(4, "result-missing");
    desk.run("run --case box --shard 0/3").exits(2);
}

#[test]
fn gaps_repeats_and_mixtures_are_refused_and_nothing_is_written() {
    let desk = Desk::new();
    sharded(&desk, "--case box grazing --source-head aaaaaaa", "s", 3);
    desk.run("run --case box grazing --source-head aaaaaaa --shard 1/2 --output half").exits(0);
    desk.run("run --case box grazing --source-head bbbbbbb --shard 2/3 --output commit").exits(0);
    desk.run("run --case box many-lights --source-head aaaaaaa --shard 2/3 --output cases").exits(0);
    desk.copy_in(&desk.path("s2"), "edited");
    desk.edit("edited/report.json", |report| report["results"][0]["toleranceUsed"] = json!(0));
    for (inputs, code) in [
        ("s1 s2", "shard-missing"),
        ("s1 s2 s3 s2", "shard-repeated"),
        ("half s1 s2 s3", "result-repeated"),
        ("half s3", "result-missing"),
        ("s1 commit s3", "source-head-mismatch"),
        ("s1 cases s3", "manifest-mismatch"),
        ("s1 edited s3", "result-mismatch"),
    ] {
        desk.run(&format!("merge {inputs} --output all")).refuses(4, code);
        assert!(!desk.path("all/report.json").exists());
    }
    desk.run("merge s1 s2 s3 --output s1").exits(0);
    desk.run("validate s1 --source-head aaaaaaa").exits(0);
}

#[test]
fn backends_run_apart_merge_only_when_all_that_the_manifest_needs_are_there() {
    let desk = Desk::new();
    desk.run("generate-manifest --case box grazing --backend vulkan,gl --output plan.json").exits(0);
    sharded(&desk, "--manifest plan.json --backend vulkan", "v", 2);
    sharded(&desk, "--manifest plan.json --backend gl", "g", 1);
    desk.run("validate g1 --manifest plan.json").refuses(3, "shard-missing");
    desk.run("merge v1 v2").refuses(4, "adapter-missing");
    desk.run("merge v1 g1").refuses(4, "shard-missing");
    assert_eq!(desk.run("merge v1 v2 g1 --json").exits(0).json()["counts"]["pass"], 8);
    desk.run("validate reports/merged --manifest plan.json").exits(0);
}

#[test]
fn each_machine_keeps_its_own_timing_matrix() {
    let desk = Desk::new();
    desk.run("run --case membership-timing --backend vulkan --output v").exits(0);
    desk.run("run --case membership-timing --backend gl --output g").exits(0);
    let merged = desk.run("merge v g --json").exits(0).json();
    assert_eq!(
        [&merged["membership"], &merged["furtherMembership"][0]].map(|matrix| &matrix["adapter"]["backend"]),
        ["vulkan", "gl"]
    );
    desk.run("validate reports/merged").exits(0);

    desk.copy_in(&desk.path("v"), "slower");
    desk.edit("slower/report.json", |report| {
        let [slowed, spread] = report["membership"]["byLights"].as_array_mut().unwrap().first_chunk_mut().unwrap();
        slowed["gpu"]["medianNs"] = json!(1e12);
        (spread["gpu"]["medianNs"], spread["gpu"]["upperQuartileNs"]) = (json!(1e12), json!(2e12));
    });
    let timings = desk.run("diff v slower --json").exits(0).json()["timings"].take();
    assert_eq!((timings.as_array().unwrap().len(), &timings[0]["lights"]), (1, &json!(32)));
}
