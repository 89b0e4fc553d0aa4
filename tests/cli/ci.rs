//! Known failures, the files for other tools, and `diff`, on frames of real three.js.

use std::fs;

use serde_json::{Value, json};

use crate::support::*;

const COMPARE: &str = "compare --captures . --case grazing --case many-lights --case box --convention three-webgl";
const TWO: &str = "compare --captures . --case grazing --case many-lights --convention three-webgl";

/// `grazing` passes, `many-lights` has the wrong decay, and `box` has no image.
fn desk() -> Desk {
    let desk = Desk::new();
    fs::copy(frame("grazing.webgl-lavapipe.f32"), desk.path("grazing.exr")).unwrap();
    fs::copy(frame("many-lights.webgl-lavapipe.f32.decay1"), desk.path("many-lights.exr")).unwrap();
    desk.write("producer.json", &json!({ "name": "mine", "adapter": "Some GPU", "driver": "Mesa 24.1" }));
    desk
}

fn text(desk: &Desk, file: &str) -> String {
    fs::read_to_string(desk.path("reports/latest").join(file)).unwrap()
}

/// The element within each test case, if there is one.
fn junit(desk: &Desk) -> Value {
    let xml = text(desk, "junit.xml");
    let document = roxmltree::Document::parse(&xml).unwrap();
    let tests = document.descendants().filter(|node| node.has_tag_name("testcase"));
    tests.map(|test| json!(test.first_element_child().map(|child| child.tag_name().name()))).collect()
}

#[test]
fn only_the_listed_failure_with_the_listed_cause_is_forgiven() {
    let desk = desk();
    for (mut entry, status, ruling) in [
        (json!({}), 0, json!("known-failure")),
        (
            json!({ "case": "MANY-*", "adapter": "some gpu", "driver": "mesa 24", "cause": "decay" }),
            0,
            json!("known-failure"),
        ),
        (json!({ "cause": "decay (exponent 1)" }), 0, json!("known-failure")),
        (json!({ "cause": "decay (exponent 3)" }), 1, json!("different-cause")),
        (json!({ "cause": "decay with gain" }), 1, json!("different-cause")),
        (json!({ "cause": "none" }), 1, json!("different-cause")),
        (json!({ "case": "*" }), 1, json!("unexpected-pass")),
        (json!({ "driver": "Mesa 23" }), 1, json!(null)),
        (json!({ "adapter": "other" }), 1, json!(null)),
        (json!({ "backend": "metal" }), 1, json!(null)),
    ] {
        entry["reason"] = json!("our falloff is linear");
        entry.as_object_mut().unwrap().entry("case").or_insert(json!("many-lights"));
        desk.write("known.json", &json!({ "failures": [entry] }));
        let printed = desk.run(&format!("{TWO} --expectations known.json --json")).exits(status).json();
        assert_eq!(printed["expectations"]["results"][0]["status"], ruling, "{entry}");
        assert_eq!(junit(&desk).as_array().unwrap().contains(&json!("failure")), status == 1, "{entry}");
        assert_eq!(desk.read("reports/latest/report.json")["verdict"], "fail");
        assert_eq!(desk.read("reports/latest/report.intoto.json")["predicate"]["result"], "FAILED");
        desk.run("validate --expectations known.json").exits(status);
    }
    desk.run("validate").exits(1);
}

#[test]
fn missing_evidence_is_never_forgiven_and_an_entry_needs_a_reason() {
    let desk = desk();
    desk.write("known.json", &json!({ "failures": [{ "case": "{box,many-lights}", "reason": "later" }] }));
    desk.run(&format!("{COMPARE} --expectations known.json")).exits(3);
    assert_eq!(junit(&desk), json!([null, "skipped", "error"]));
    desk.write("known.json", &json!({ "failures": [{ "case": "box", "reason": " " }] }));
    desk.run(&format!("{COMPARE} --expectations known.json")).refuses(2, "expectations-value-invalid");
}

#[test]
fn the_statement_binds_the_report_the_manifest_and_the_commit() {
    let (desk, commit) = (desk(), "ab".repeat(20));
    desk.run(&format!("{COMPARE} --source-head {commit}")).exits(1);
    let statement = desk.read("reports/latest/report.intoto.json");
    let digest = |file| json!({ "sha256": describe(&desk.path("reports/latest"), file)["sha256"] });
    assert_eq!(
        statement["subject"],
        json!([{ "name": "report.json", "digest": digest("report.json") }, { "digest": { "gitCommit": commit } }])
    );
    assert_eq!(statement["predicate"]["configuration"][0]["digest"], digest("manifest.json"));
    assert_eq!(
        ["passedTests", "failedTests"].map(|list| statement["predicate"][list].as_array().unwrap().len()),
        [1, 2]
    );

    desk.run(&format!("{COMPARE} --source-head {commit} --shard 1/3")).exits(0);
    assert_eq!(desk.read("reports/latest/report.intoto.json")["subject"].as_array().unwrap().len(), 1);
}

#[test]
fn users_text_stays_text_in_xml_markdown_and_the_runners_log() {
    let (desk, name) = (desk(), "::error::<b>|[x](y)&]]>\u{ffff}\n::warning::100% ##[error]");
    desk.write("producer.json", &json!({ "name": name.replace('\n', " ") }));
    desk.write("known.json", &json!({ "failures": [{ "case": "many-lights", "reason": name }] }));
    let mut command = desk.command(&format!("{COMPARE} --expectations known.json"));
    let log = finish(command.env("GITHUB_ACTIONS", "true").env("GITHUB_STEP_SUMMARY", "step.md")).exits(3).stdout;

    let token = log.lines().next().unwrap().strip_prefix("::stop-commands::").unwrap();
    let commands = Vec::from_iter(log.split_once(&format!("\n::{token}::\n")).unwrap().1.lines());
    assert_eq!(Vec::from_iter(commands.iter().map(|line| line.split_once(' ').unwrap().0)), ["::notice", "::error"]);
    assert!(commands[0].contains("100%25"), "{log}");
    assert_eq!(junit(&desk).as_array().unwrap().len(), 3);
    let summary = text(&desk, "summary.md");
    assert!(summary.contains(r"&lt;b&gt;\|\[x\](y)&amp;") && !summary.contains("<b>"), "{summary}");
    assert_eq!(fs::read_to_string(desk.path("step.md")).unwrap().trim(), summary.trim());
}

#[test]
fn a_file_of_one_of_our_names_that_is_someone_elses_is_kept() {
    for file in ["junit.xml", "summary.md", "report.intoto.json", "report.html"] {
        let desk = desk();
        desk.run(COMPARE).exits(1);
        desk.run(COMPARE).exits(1);
        fs::write(desk.path("reports/latest").join(file), "mine").unwrap();
        desk.run(COMPARE).refuses(2, "output-not-ours");
        assert_eq!(text(&desk, file), "mine");
    }
}

#[test]
fn diff_names_what_changed_and_fails_only_on_a_regression() {
    let desk = desk();
    desk.run(&format!("{COMPARE} --output broken")).exits(1);
    fs::copy(frame("many-lights.webgl-lavapipe.f32"), desk.path("many-lights.exr")).unwrap();
    desk.write("producer.json", &json!({ "name": "mine", "adapter": "Another GPU" }));
    desk.run(&format!("{TWO} --output mended")).exits(0);
    let changes = |line: &str, status| -> Value {
        let diff = desk.run(&format!("diff {line} --json")).exits(status).json();
        diff["results"]
            .as_array()
            .unwrap()
            .iter()
            .map(|change| json!([change["caseId"], change["change"], change["after"]["cause"]]))
            .collect()
    };
    assert_eq!(changes("broken broken/report.json", 0), json!([]));
    assert_eq!(changes("broken mended", 0), json!([["many-lights", "improved", null], ["box", "removed", null]]));
    assert_eq!(
        changes("mended broken", 1),
        json!([["many-lights", "regressed", "decay (exponent 1)"], ["box", "added", "capture-missing"]])
    );

    desk.copy_in(&desk.path("mended"), "nearer");
    desk.edit("nearer/report.json", |report| report["results"][0]["toleranceUsed"] = json!(0.99));
    assert_eq!(changes("mended nearer", 0), json!([["grazing", "tolerance", null]]));
}

#[cfg(unix)]
#[test]
fn a_result_that_varies_is_never_green_even_if_each_run_is_right_or_it_is_listed() {
    let desk = Desk::new();
    let [first, second] = ["lavapipe", "swiftshader"].map(|driver| frame(&format!("grazing.webgpu-{driver}.f32")));
    let script = format!("f='{first}'; [ -e ran ] && f='{second}'; touch ran; cp \"$f\" \"${{1%/*}}/grazing.exr\"");
    fs::write(desk.path("draw.sh"), script).unwrap();
    desk.write("known.json", &json!({ "failures": [{ "case": "grazing", "reason": "flaky" }] }));
    let line = "run --case grazing --producer-cmd 'sh draw.sh' --repeat 3";
    let ended = desk.run(&format!("{line} --expectations known.json")).exits(1);
    assert!(ended.stdout.contains("result-varies"), "{}", ended.stdout);
    desk.run("validate").exits(1);
    desk.run(line).exits(0);
}

#[test]
fn completions_know_the_flags() {
    for shell in ["bash", "zsh", "fish", "powershell"] {
        assert!(Desk::new().run(&format!("completions {shell}")).exits(0).stdout.contains("expectations"));
    }
}
