//! `forge-parity init`

use std::io::Write;
use std::path::{Path, PathBuf};

use clap::ValueEnum;
use forge_case::error::{Error, Result, Status};
use forge_case::text::printable;
use forge_evidence::present::command_line;
use serde_json::json;

use super::Console;

const CASE: (&str, &str) = ("parity/cases/lamp.json", include_str!("../../templates/lamp.json"));
const WORKFLOW: (&str, &str) = (".github/workflows/parity.yml", include_str!("../../templates/parity.yml"));
/// Few enough that even the ray caster in Python takes seconds.
const SELECTION: &str = "--case directional-alone point-alone point-range-window spot-alone parity/cases";

#[derive(clap::Args)]
pub struct Arguments {
    /// The root of your repository
    #[arg(default_value = ".")]
    folder: PathBuf,
    /// What the producer is written for [default: web beside a package.json, rust beside a Cargo.toml, and otherwise python]
    #[arg(long, ignore_case = true)]
    language: Option<Language>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Language {
    /// A module for WebGL 2, which runs in headless Chromium
    #[value(aliases = ["js", "javascript"])]
    Web,
    /// A script that needs only Python's standard library
    Python,
    /// A Cargo package of its own
    Rust,
}

impl Language {
    fn of(folder: &Path) -> Self {
        match ["package.json", "Cargo.toml"].map(|file| folder.join(file).is_file()) {
            [true, _] => Self::Web,
            [_, true] => Self::Rust,
            _ => Self::Python,
        }
    }

    fn files(self) -> &'static [(&'static str, &'static str)] {
        match self {
            Self::Web => &[("parity/render.mjs", include_str!("../../templates/render.mjs"))],
            Self::Python => &[("parity/render.py", include_str!("../../templates/render.py"))],
            Self::Rust => &[
                ("parity/Cargo.toml", include_str!("../../templates/Cargo.toml.in")),
                ("parity/src/main.rs", include_str!("../../templates/render.rs")),
                ("parity/.gitignore", "/target\n"),
            ],
        }
    }

    /// `program` is forge-parity's own name.
    fn command(self, program: &str, is_windows: bool) -> String {
        match self {
            Self::Web => format!("{} web-host parity/render.mjs", command_line([program])),
            Self::Python if is_windows => "python parity/render.py".into(),
            Self::Python => "python3 parity/render.py".into(),
            Self::Rust => "cargo run --quiet --manifest-path parity/Cargo.toml --".into(),
        }
    }
}

/// `program` is the name by which this one was started.
pub fn execute(Arguments { folder, language }: Arguments, program: &Path, console: Console) -> Result<Status> {
    let language = language.unwrap_or_else(|| Language::of(&folder));
    let workflow =
        WORKFLOW.1.replace("PRODUCER", &language.command("forge-parity", false)).replace("SELECTION", SELECTION);
    let (mut written, mut kept) = (Vec::new(), Vec::new());
    for (path, contents) in language.files().iter().copied().chain([CASE, (WORKFLOW.0, &*workflow)]) {
        let file = folder.join(path);
        let is_new = write_new(&file, contents).map_err(|cause| Error::unwritable(&file, cause))?;
        if is_new { &mut written } else { &mut kept }.push(path);
    }

    // The command is for the repository's root, from where a relative path would not find the program.
    let is_here = folder == Path::new(".");
    let moved = std::path::absolute(program).ok().filter(|_| !is_here && program.components().count() > 1);
    let program = moved.as_deref().unwrap_or(program).to_string_lossy();
    let run = command_line([&*program, "run", "--producer-cmd", &language.command(&program, cfg!(windows))]);
    let change =
        if is_here { String::new() } else { format!("{} && ", command_line(["cd", &*folder.to_string_lossy()])) };
    let command = format!("{change}{run} {SELECTION}");
    console.show(&json!({ "written": written, "kept": kept, "command": command }), || {
        let lines = written.iter().map(|path| format!("wrote {path}\n"));
        let lines = lines.chain(kept.iter().map(|path| format!("kept {path}, which was there already\n")));
        format!("{}\nNow run:\n\n  {}\n", lines.collect::<String>(), printable(&command))
    })?;
    Ok(Status::Pass)
}

/// False if there is something of that name.
fn write_new(file: &Path, contents: &str) -> std::io::Result<bool> {
    let parent = file.parent().expect("each file is in a folder");
    std::fs::create_dir_all(parent)?;
    // Opened as an ordinary file is, so that it is not private as a temporary one would be.
    let mut draft = tempfile::Builder::new().make_in(parent, |path| std::fs::File::create_new(path))?;
    draft.write_all(contents.as_bytes())?;
    match draft.persist_noclobber(file) {
        Err(refusal) if refusal.error.kind() == std::io::ErrorKind::AlreadyExists => Ok(false),
        persisted => persisted.map(|_| true).map_err(|refusal| refusal.error),
    }
}
