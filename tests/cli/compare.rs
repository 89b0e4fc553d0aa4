use std::fs;

use exr::prelude::read_first_rgba_layer_from_file;
use serde_json::{Value, json};

use crate::support::*;

/// Rows of RGBA, top first.
fn pixels(file: impl AsRef<std::path::Path>) -> Vec<Vec<[f32; 4]>> {
    let blank = |size: exr::math::Vec2<usize>, _: &_| vec![vec![[0.0; 4]; size.0]; size.1];
    let set = |rows: &mut Vec<Vec<[f32; 4]>>, at: exr::math::Vec2<usize>, pixel: (f32, f32, f32, f32)| {
        rows[at.1][at.0] = pixel.into()
    };
    read_first_rgba_layer_from_file(file, blank, set).unwrap().layer_data.channel_data.pixels
}

fn pfm(rows: &[Vec<[f32; 4]>]) -> Vec<u8> {
    let values = rows.iter().rev().flatten().flat_map(|pixel| &pixel[..3]).flat_map(|value| value.to_be_bytes());
    format!("PF\n{} {}\n1.0\n", rows[0].len(), rows.len()).bytes().chain(values).collect()
}

fn npy(rows: &[Vec<[f32; 4]>]) -> Vec<u8> {
    let header = format!("{{'descr': '<f4', 'fortran_order': False, 'shape': ({}, {}, 4)}}", rows.len(), rows[0].len());
    let values = rows.iter().flatten().flatten().flat_map(|value| value.to_le_bytes());
    b"\x93NUMPY\x01\x00\x76\x00".iter().copied().chain(format!("{header:117}\n").bytes()).chain(values).collect()
}

fn codes(report: &Value) -> Value {
    report["results"].as_array().unwrap().iter().map(|result| result["reason"]["code"].clone()).collect()
}

#[test]
fn every_correct_three_frame_passes_in_each_file_format() {
    let frames = files(&project("tests/fixtures/three-r184"));
    for kind in [
        "webgl-lavapipe.f32",
        "webgl-swiftshader.f16",
        "webgpu-lavapipe.f16",
        "webgpu-lavapipe.f32",
        "webgpu-swiftshader.f32",
    ] {
        for ending in ["exr", "pfm", "npy"] {
            let (desk, mut cases) = (Desk::new(), String::new());
            for (name, contents) in &frames {
                let Some(id) = name.to_str().unwrap().strip_suffix(&format!(".{kind}.exr")) else { continue };
                let rows = pixels(frame(&format!("{id}.{kind}")));
                let file = match ending {
                    "exr" => contents.clone(),
                    "pfm" => pfm(&rows),
                    _ => npy(&rows),
                };
                fs::write(desk.path(&format!("{id}.{ending}")), file).unwrap();
                cases += &format!(" --case {id}");
            }
            let (renderer, format) = (kind.split('-').next().unwrap(), &kind[kind.len() - 3..]);
            let declared = if ending == "exr" { String::new() } else { format!("--format {format}") };
            let report = desk
                .run(&format!("compare --captures . {cases} --convention three-{renderer} {declared} --json"))
                .exits(0)
                .json();
            assert!(
                report["results"]
                    .as_array()
                    .unwrap()
                    .iter()
                    .all(|result| result["parity"] == true && result["format"] == format)
            );
        }
    }
}

#[test]
fn one_image_is_judged_at_its_own_precision_and_its_evidence_validates() {
    let desk = Desk::new();
    desk.run(&format!(
        "compare --case many-lights '{}' --convention three-webgl",
        frame("many-lights.webgl-lavapipe.f32.decay1")
    ))
    .exits(1);
    desk.run("validate").exits(1);
    desk.run(&format!("compare --case grazing '{}'", frame("many-lights.webgpu-lavapipe.f32")))
        .refuses(2, "capture-size-mismatch");

    fs::write(desk.path("halves.pfm"), pfm(&pixels(frame("many-lights.webgpu-lavapipe.f16")))).unwrap();
    desk.run("compare --case many-lights halves.pfm").exits(1);
    desk.run("compare --case many-lights halves.pfm --format f16").exits(0);
    desk.run("validate").exits(0);

    for (driver, status) in [("lavapipe", 0), ("swiftshader", 1)] {
        desk.run(&format!(
            "compare --case many-lights '{}' --subpixel-bits 8",
            frame(&format!("many-lights.webgpu-{driver}.f32"))
        ))
        .exits(status);
        desk.run("validate").exits(status);
    }
}

#[test]
fn png_codes_may_be_one_off_and_no_more() {
    let desk = Desk::new();
    let authority = read(&project("calibration/three-r184-finite-range-authority.json"));
    let pair =
        authority["captures"].as_array().unwrap().iter().find(|pair| pair["caseId"] == "tone-agx-unit-srgb").unwrap();
    let rows = pixels(project("calibration").join(pair["path"].as_str().unwrap()));
    let color = |x: u32, y: u32, top: f32| [0, 1, 2].map(|channel| rows[y as usize][x as usize][channel] * top);
    image::RgbImage::from_fn(64, 32, |x, y| color(x, y, 255.0).map(|code| code as u8).into())
        .save(desk.path("cut.png"))
        .unwrap();
    image::RgbImage::from_fn(64, 32, |x, y| color(x, y, 255.0).map(|code| (code + 2.5) as u8).into())
        .save(desk.path("bright.png"))
        .unwrap();
    image::ImageBuffer::from_fn(64, 32, |x, y| image::Rgb(color(x, y, 65535.0).map(|code| code.round() as u16)))
        .save(desk.path("deep.png"))
        .unwrap();
    for (file, status) in [("cut.png", 0), ("bright.png", 1), ("deep.png", 0), ("deep.png --format f32", 0)] {
        desk.run(&format!("compare --case tone-agx-unit-srgb {file}")).exits(status);
        desk.run("validate").exits(status);
    }
    desk.run("compare --case tone-agx-unit-ldr cut.png").refuses(2, "capture-domain-mismatch");
}

#[test]
fn an_exported_job_is_judged_on_the_images_that_are_new() {
    let desk = Desk::new();
    let deliver = |task: usize, id: &str| {
        let image = desk.read("job/job.json")["cases"][task]["image"].take();
        fs::copy(frame(&format!("{id}.webgpu-lavapipe.f32")), desk.path("job").join(image.as_str().unwrap())).unwrap();
    };
    desk.run("export --case grazing many-lights --output job").exits(0);
    jsonschema::validate(&read(&project("schemas/job.schema.json")), &desk.read("job/job.json")).unwrap();
    deliver(0, "grazing");
    desk.write("job/producer.json", &json!({ "name": "mine <b>", "version": "2", "adapter": "Some GPU (rev 2)" }));
    let report = desk.run("compare --captures job --json").exits(3).json();
    assert_eq!(
        (codes(&report), &report["results"][0]["adapterLabel"]),
        (json!([null, "capture-missing"]), &json!("some-gpu"))
    );
    desk.run("validate").exits(3);

    fs::copy(frame("many-lights.webgpu-lavapipe.f32"), desk.path("job/many-lights.exr")).unwrap();
    desk.run("export --case grazing many-lights --output job").exits(0);
    let report = desk.run("compare --captures job --json").exits(3).json();
    assert_eq!(
        (codes(&report), &report["adapters"][0]["producer"]),
        (json!(["capture-missing", "capture-stale"]), &json!("unknown"))
    );
    deliver(1, "many-lights");
    assert_eq!(codes(&desk.run("compare --captures job --json").exits(3).json()), json!(["capture-missing", null]));
    desk.write("job/producer.json", &json!({ "subpixelBits": 2 }));
    desk.run("compare --captures job").refuses(2, "producer-value-invalid");
}

#[cfg(unix)]
#[test]
fn a_producer_that_misbehaves_blocks_its_cases_and_its_words_are_kept() {
    let desk = Desk::new();
    let [first, second] = ["grazing", "many-lights"]
        .map(|id| format!("cp '{}' \"${{1%/*}}/{id}.exr\"", frame(&format!("{id}.webgpu-lavapipe.f32"))));
    for (script, expected) in [
        (format!("{first}; {second}"), json!([null, null])),
        (format!("{first}; exit 7"), json!([null, "producer-failed"])),
        (format!("{first}; {second}; kill -SEGV $$"), json!(["producer-failed", "producer-failed"])),
        (format!("{first}; sleep 600 & sleep 600"), json!([null, "producer-timeout"])),
        ("true".into(), json!(["capture-missing", "capture-missing"])),
        (format!("{first}; {second}; touch -t 200001010000 \"${{1%/*}}/grazing.exr\""), json!(["capture-stale", null])),
        (
            format!("{first}; {second}; echo 1 > \"${{1%/*}}/grazing.exr\""),
            json!(["capture-encoding-unsupported", null]),
        ),
    ] {
        fs::write(desk.path("my renderer.sh"), format!("echo last words >&2; {script}")).unwrap();
        let status = if expected == json!([null, null]) { 0 } else { 3 };
        let line = "run --case grazing many-lights --producer-cmd \"sh 'my renderer.sh'\" --producer-timeout 2 --output out --json";
        let report = desk.run(line).exits(status).json();
        assert_eq!(codes(&report), expected, "{script}");
        let log = fs::read_to_string(desk.path("out").join(report["producerLog"]["path"].as_str().unwrap())).unwrap();
        assert!(log.starts_with("last words"));
        desk.run("validate out").exits(status);
    }
    desk.run("run --case box --producer-cmd ./absent --output out").refuses(2, "producer-not-started");
}

#[test]
fn a_convention_file_changes_single_choices_and_is_never_parity() {
    let (desk, image) = (Desk::new(), frame("point-standard-rough-metal.webgl-lavapipe.f32"));
    let compare = format!("compare --case point-standard-rough-metal '{image}' --json --convention");
    desk.run(&format!("{compare} three-webgpu")).exits(1);
    desk.write("mine.json", &json!({ "multiscatter": "three-webgl" }));
    let result = desk.run(&format!("{compare} mine.json")).exits(0).json()["results"][0].take();
    assert_eq!((&result["convention"], &result["parity"]), (&json!("mine.json"), &json!(false)));
    fs::remove_file(desk.path("mine.json")).unwrap();
    desk.run("validate").exits(0);

    desk.write("sly.json", &json!({ "name": "three-webgpu", "multiscatter": "three-webgl" }));
    desk.run(&format!("{compare} sly.json")).refuses(2, "convention-value-invalid");
    desk.run(&format!("{compare} glft")).refuses(2, "convention-unknown");
}
