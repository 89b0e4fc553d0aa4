//! What a run says when it cannot learn the commit.

use std::process::Command;

use serde_json::Value;

use crate::support::*;

const PLAN: &str = "generate-manifest --case box --output plan.json";

/// With the desk as its home, so that it reads and writes no real configuration.
fn at_home(desk: &Desk, mut command: Command) -> Command {
    command.current_dir(desk.path("")).env("GIT_CONFIG_GLOBAL", desk.path("gitconfig")).env("GIT_CONFIG_NOSYSTEM", "1");
    command
}

fn git(desk: &Desk, line: &str) -> String {
    finish(at_home(desk, Command::new("git")).args(shlex::split(line).unwrap())).exits(0).stdout.trim().into()
}

#[test]
fn a_repository_of_another_owner_is_named_with_a_command_that_mends_it() {
    let desk = Desk::new();
    git(&desk, "init");
    git(&desk, "-c user.name=A -c user.email=a@example.com commit --allow-empty --message first");
    let plan =
        || finish(at_home(&desk, desk.command(PLAN)).env("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")).exits(0).stderr;

    let note = plan();
    assert!(note.contains("git would not name the commit: detected dubious ownership"), "{note}");
    assert_eq!(desk.read("plan.json")["sourceHead"], Value::Null);
    git(&desk, note.split('`').nth(1).unwrap().strip_prefix("git ").unwrap());
    assert_eq!(plan(), "");
    assert_eq!(desk.read("plan.json")["sourceHead"], git(&desk, "rev-parse HEAD"));
}

#[test]
fn having_no_commit_is_remarked_on_only_inside_a_repository() {
    let desk = Desk::new();
    assert_eq!(desk.run(PLAN).exits(0).stderr, "");
    git(&desk, "init");
    assert!(desk.run(PLAN).exits(0).stderr.contains("has no commit yet"));
    assert!(finish(desk.command(PLAN).env("PATH", "")).exits(0).stderr.contains("Install git"));
}

#[test]
fn a_source_head_that_is_no_hash_is_kept_with_a_note() {
    let desk = Desk::new();
    assert!(desk.run(&format!("{PLAN} --source-head main")).exits(0).stderr.contains("not a commit's hash"));
    assert_eq!(desk.read("plan.json")["sourceHead"], "main");
    assert_eq!(desk.run(&format!("{PLAN} --source-head ABCDEF0")).exits(0).stderr, "");
}
