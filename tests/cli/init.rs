//! A new user's first steps: `init`, the tutorial and the action.

use std::fs;
use std::path::Path;
use std::process::Command;

use crate::support::*;

/// As typed in a terminal, with forge-parity installed.
fn shell(desk: &Desk, script: &str) -> Command {
    let folder = Path::new(env!("CARGO_BIN_EXE_forge-parity")).parent().unwrap().to_owned();
    let path = std::env::var_os("PATH").unwrap();
    let mut bash = Command::new("bash");
    bash.args(["-c", script]).current_dir(desk.path(".")).env_remove("GITHUB_ACTIONS");
    bash.env("PATH", std::env::join_paths([folder].into_iter().chain(std::env::split_paths(&path))).unwrap());
    bash.env("CARGO_TARGET_DIR", Path::new(env!("CARGO_TARGET_TMPDIR")).join("init"));
    bash
}

fn assert_starts_with_a_pass(desk: &Desk, init: &str, producer: &str) {
    let printed = desk.run(init).exits(0).stdout;
    assert!(printed.contains(&format!("wrote parity/{producer}")), "{printed}");
    let run = finish(&mut shell(desk, printed.lines().last().unwrap())).exits(0).stdout;
    assert!(run.contains("lamp") && run.contains("0 failed, 0 blocked"), "{run}");
}

#[test]
fn a_web_project_starts_with_a_pass() {
    let desk = Desk::new();
    fs::write(desk.path("package.json"), "{}").unwrap();
    assert_starts_with_a_pass(&desk, "init", "render.mjs");
}

#[test]
fn a_rust_project_in_another_folder_starts_with_a_pass() {
    assert_starts_with_a_pass(&Desk::new(), "init 'my engine' --language rust", "src/main.rs");
}

#[test]
fn init_overwrites_nothing() {
    let desk = Desk::new();
    desk.run("init").exits(0);
    fs::write(desk.path("parity/render.py"), "mine").unwrap();
    fs::remove_file(desk.path("parity/cases/lamp.json")).unwrap();
    let again = desk.run("init --json").exits(0).json();
    assert_eq!(again["written"], serde_json::json!(["parity/cases/lamp.json"]));
    assert_eq!(fs::read_to_string(desk.path("parity/render.py")).unwrap(), "mine");
}

/// Each `sh` block is run, and each line of a `text` block after it must be in what it printed.
#[test]
fn the_tutorials_commands_print_what_it_shows() {
    let (desk, tutorial) = (Desk::new(), fs::read_to_string(project("docs/tutorial.md")).unwrap());
    let (mut printed, mut lines_shown) = (String::new(), 0);
    for (language, block) in tutorial.split("```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap()) {
        if language == "sh" {
            let Ended { status, stdout, stderr } = finish(&mut shell(&desk, block));
            assert!(status <= 1, "{block}{stderr}");
            printed = stdout + &stderr;
        } else if language == "text" {
            for line in block.lines().map(str::trim).filter(|line| !["", "..."].contains(line)) {
                assert!(printed.contains(line), "{line}\nis not in\n{printed}");
                lines_shown += 1;
            }
        }
    }
    assert!(lines_shown > 10);
}

#[test]
fn the_action_runs_the_workflows_producer_and_writes_the_summary() {
    let desk = Desk::new();
    desk.run("init").exits(0);
    let workflow = fs::read_to_string(desk.path(".github/workflows/parity.yml")).unwrap();
    let input = |name| workflow.lines().find_map(|line| line.trim().strip_prefix(name)).unwrap();
    fs::rename(desk.path("parity/cases"), desk.path("my $(cases)")).unwrap();
    let mut action = shell(&desk, "bash \"$0\"");
    action.arg(project("scripts/action")).envs([
        ("GITHUB_ACTIONS", "true"),
        ("GITHUB_STEP_SUMMARY", "summary.md"),
        ("INPUT_BINARY", "forge-parity"),
        ("INPUT_OUTPUT", "out"),
        ("INPUT_PRODUCER_CMD", input("producer-cmd: ")),
        ("INPUT_ARGUMENTS", &input("arguments: ").replace("parity/cases", "\n'my $(cases)'")),
    ]);
    finish(&mut action).exits(0);
    assert!(fs::read_to_string(desk.path("summary.md")).unwrap().contains("forge-parity pass: 5 passed"));
    desk.run("validate out").exits(0);
}

#[test]
fn a_field_under_another_engines_name_is_answered_with_ours() {
    let (desk, mut case) = (Desk::new(), read(&project("cases/geometry/box.json")));
    case["scene"]["objects"][0]["material"] = serde_json::json!({ "type": "standard", "color": [1, 1, 1] });
    desk.write("case.json", &case);
    let refusal = desk.run("list --case case.json").exits(2).stderr;
    assert!(refusal.contains("did you mean \"baseColor\"?"), "{refusal}");
}

#[test]
fn a_scene_with_no_light_is_told_from_one_seen_from_behind() {
    let desk = Desk::new();
    desk.run("init").exits(0);
    let lamp = fs::read_to_string(desk.path("parity/cases/lamp.json")).unwrap();
    let unlit = format!("{}\"lights\": []}}}}", lamp.split_once("\"lights\"").unwrap().0);
    for (case, cause) in [(unlit, "has no light"), (lamp.replace("[0, 3, 4]", "[0, -3, 4]"), "seen from behind")] {
        fs::write(desk.path("case.json"), case).unwrap();
        let printed = desk.run("run --producer-cmd 'python3 parity/render.py' --case case.json").exits(3).stdout;
        assert!(printed.contains(cause), "{printed}");
    }
}
