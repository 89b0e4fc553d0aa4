//! Large meshes and textures are stored once, and all that names them still works.

use std::fs;

use serde_json::{Value, json};

use crate::support::*;

/// A textured square of 800 triangles.
fn write_case(desk: &Desk, id: &str, edit: impl FnOnce(&mut Value)) {
    let grid = || (0..21).flat_map(|y| (0..21).map(move |x| [f64::from(x) / 20.0, f64::from(y) / 20.0]));
    let corners = (0..20).flat_map(|y| (0..20).map(move |x| 21 * y + x));
    let mesh = json!({
        "positions": Vec::from_iter(grid().map(|[x, y]| [2.0 * x - 1.0, 2.0 * y - 1.0, 0.0])),
        "uvs": Vec::from_iter(grid()),
        "indices": Vec::from_iter(corners.flat_map(|at| [[at, at + 1, at + 22], [at, at + 22, at + 21]])),
    });
    let material = json!({ "type": "unlit", "texture": { "name": "paint", "colorSpace": "srgb" } });
    let mut case = json!({
        "schemaVersion": 1,
        "caseId": id,
        "scene": {
            "camera": { "position": [0, 0, 3], "fovYDeg": 40 },
            "objects": [{ "mesh": mesh, "material": material }],
            "textures": [{ "name": "paint", "rows": ["e04020 20c060", "3050f0 f0e080"] }],
        },
    });
    edit(&mut case);
    desk.write(&format!("{id}.json"), &case);
}

fn two_cases() -> Desk {
    let desk = Desk::new();
    write_case(&desk, "one", |_| {});
    write_case(&desk, "two", |case| case["scene"]["width"] = json!(48));
    desk
}

fn hash_of(desk: &Desk, file: &str) -> Value {
    desk.run(&format!("list --case {file} --json")).exits(0).json()["cases"][0]["caseHash"].take()
}

#[test]
fn cases_share_their_blobs_and_a_moved_folder_reproduces_a_failure_with_the_same_hash() {
    let desk = two_cases();
    write_case(&desk, "two", |case| case["budget"] = json!({ "roiMax": 1e-12 }));
    let printed = desk.run("run --case one.json two.json --output out").exits(1).stdout;
    let report = desk.read("out/report.json");
    let blobs = files(&desk.path("out/blobs"));
    assert_eq!(blobs.len(), 2);
    for (name, _) in blobs {
        let described = describe(&desk.path("out"), &format!("blobs/{}", name.display()));
        assert!(described["sha256"] == *name.file_stem().unwrap().to_str().unwrap());
        assert!(report["blobs"].as_array().unwrap().contains(&described));
    }
    assert!(desk.path("out/manifest.json").metadata().unwrap().len() < 8000);

    let resolved = format!("out/{}", report["results"][0]["artifacts"]["case"]["path"].as_str().unwrap());
    assert_eq!(hash_of(&desk, &resolved), hash_of(&desk, "one.json"));
    for (format, file) in [("case", &*resolved), ("manifest", "out/manifest.json"), ("report", "out/report.json")] {
        jsonschema::validate(&read(&project(&format!("schemas/{format}.schema.json"))), &desk.read(file)).unwrap();
    }

    let elsewhere = Desk::new();
    elsewhere.copy_in(&desk.path("out"), "out");
    elsewhere.run("validate out").exits(1);
    let (_, command) = printed.lines().find(|line| line.contains("reproduce:")).unwrap().split_once(" run ").unwrap();
    let again = elsewhere.run(&format!("run {command} --json")).exits(1).json();
    assert_eq!(again["results"][0]["rawHash"], report["results"][2]["rawHash"]);
}

#[test]
fn a_manifest_with_blobs_is_sharded_and_merged_and_has_the_hash_of_its_inline_form() {
    let desk = two_cases();
    let planned = desk.run("generate-manifest --case one.json two.json --output plan.json --json").exits(0);
    assert!(planned.stderr.contains("plan.blobs"), "{}", planned.stderr);
    desk.write("inline.json", &planned.json());
    assert_eq!(["inline.json", "plan.json"].map(|file| desk.read(file)["schemaVersion"].take()), [1, 2]);
    desk.run("run --manifest plan.json --shard 1/2 --output a").exits(0);
    desk.run("run --manifest inline.json --shard 2/2 --output b").exits(0);
    desk.run("merge a b --output all").exits(0);
    assert!(files(&desk.path("all/blobs")) == files(&desk.path("plan.blobs")));
    desk.run("validate all --manifest plan.json").exits(0);
    desk.run("validate all --manifest inline.json").exits(0);

    desk.run("generate-manifest --case one.json --output all/manifest.json").exits(0);
    desk.run("validate all --manifest plan.json").exits(0);
    desk.run("run --case box --output all").exits(0);
    assert!(!desk.path("all/blobs").exists());
}

#[test]
fn a_damaged_or_missing_blob_is_named_by_run_and_by_validate() {
    let desk = two_cases();
    desk.run("run --case one.json --output out").exits(0);
    let (name, mut contents) = files(&desk.path("out/blobs")).remove(0);
    let file = desk.path("out/blobs").join(name);
    contents[30] ^= 1;
    fs::write(&file, contents).unwrap();
    desk.run("validate out").refuses(4, "artifact-changed");
    desk.run("run --case out/resolved").refuses(2, "blob-invalid");
    fs::remove_file(&file).unwrap();
    desk.run("validate out").refuses(4, "artifact-missing");
    desk.run("run --manifest out/manifest.json").refuses(2, "blob-missing");
}

#[test]
fn evidence_cannot_lean_on_blobs_outside_its_folder() {
    let desk = two_cases();
    desk.run("run --case one.json --output out").exits(0);
    desk.copy_in(&desk.path("out/blobs"), "outside");
    desk.edit("out/manifest.json", |manifest| manifest["cases"][0]["case"]["blobs"]["folder"] = json!("../outside"));
    desk.run("validate out").refuses(4, "artifact-unlisted");
}

#[test]
fn a_job_keeps_its_meshes_and_textures_inline() {
    let desk = two_cases();
    desk.run("run --case one.json --output out").exits(0);
    desk.run("export --case out/resolved --output job").exits(0);
    let job = desk.read("job/job.json");
    for scene in [&job["cases"][0]["scene"], &job["manifest"]["cases"][0]["case"]["scene"]] {
        assert_eq!(scene["objects"][0]["mesh"]["positions"].as_array().unwrap().len(), 441);
        assert_eq!(scene["textures"][0]["rows"][1], "3050f0 f0e080");
    }
    assert_eq!([&job["schemaVersion"], &job["manifest"]["schemaVersion"]], [1, 1]);
}

#[test]
fn a_run_whose_files_could_not_be_read_back_is_refused_before_it_draws() {
    let desk = Desk::new();
    // Each is a few bytes as it is typed, and hundreds with its defaults.
    let ball = json!({ "sphere": { "center": [0, 0, 0], "radius": 1, "segments": 3, "rings": 2 }, "material": { "type": "lambert" } });
    write_case(&desk, "crowd", |case| case["scene"]["objects"] = json!(vec![ball; 80_000]));
    desk.run("run --case crowd.json --output out").refuses(2, "case-too-large");

    let long = Vec::from_iter((0..20).map(|index| format!("long-{index}")));
    for id in &long {
        write_case(&desk, id, |case| case["phases"] = json!([{ "name": "still", "frames": 10_000 }]));
    }
    desk.run("run --case 'long-*.json' --output out").refuses(2, "report-too-large");
    assert!(!desk.path("out/report.json").exists());
}
