use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

pub fn project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// A frame that real three.js drew.
pub fn frame(name: &str) -> String {
    project(&format!("tests/fixtures/three-r184/{name}.exr")).to_str().unwrap().into()
}

/// An empty folder outside any repository, in which commands run.
pub struct Desk(TempDir);

pub struct Ended {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Desk {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.0.path().join(path)
    }

    /// Words are split as a shell would.
    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_forge-parity"));
        command.args(shlex::split(line).unwrap()).current_dir(&self.0).env_remove("GITHUB_ACTIONS");
        command
    }

    pub fn run(&self, line: &str) -> Ended {
        finish(&mut self.command(line))
    }

    /// Writes the example producer with some of its text replaced, and gives the flag that runs it.
    pub fn producer(&self, edits: &[(&str, &str)]) -> &'static str {
        let mut script = fs::read_to_string(project("producers/example/render.mjs")).unwrap();
        for (from, to) in edits {
            assert_eq!(script.matches(from).count(), 1, "{from}");
            script = script.replace(from, to);
        }
        fs::write(self.path("mine.mjs"), script).unwrap();
        "--producer-cmd 'node mine.mjs'"
    }

    pub fn read(&self, path: &str) -> Value {
        read(&self.path(path))
    }

    pub fn write(&self, path: &str, value: &Value) {
        fs::write(self.path(path), value.to_string()).unwrap();
    }

    pub fn edit(&self, path: &str, edit: impl FnOnce(&mut Value)) {
        let mut value = self.read(path);
        edit(&mut value);
        self.write(path, &value);
    }

    pub fn copy_in(&self, folder: &Path, to: &str) {
        self.write_all(files(folder), to);
    }

    pub fn write_all(&self, files: impl IntoIterator<Item = (PathBuf, Vec<u8>)>, to: &str) {
        for (path, contents) in files {
            let file = self.path(to).join(path);
            fs::create_dir_all(file.parent().unwrap()).unwrap();
            fs::write(file, contents).unwrap();
        }
    }
}

impl Ended {
    #[track_caller]
    pub fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, status, "{:.3000}{}", self.stdout, self.stderr);
        self
    }

    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap()
    }

    #[track_caller]
    pub fn refuses(self, status: i32, code: &str) {
        let ended = self.exits(status);
        assert!(ended.stderr.contains(&format!("error[{code}]")), "{}", ended.stderr);
    }
}

pub fn finish(command: &mut Command) -> Ended {
    let output = command.output().unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    // A command that a signal ended has no code.
    Ended { status: output.status.code().unwrap_or(-1), stdout, stderr }
}

/// Runs a script of tests/browser. It needs `npm ci` in producers/host, which scripts/test runs.
pub fn browse(script: &str, page: &Path) {
    finish(Command::new("node").arg(project(&format!("tests/browser/{script}.mjs"))).arg(page)).exits(0);
}

pub fn read(file: &Path) -> Value {
    serde_json::from_slice(&fs::read(file).unwrap()).unwrap()
}

/// Every file under `folder`, by its path from there.
pub fn files(folder: &Path) -> Vec<(PathBuf, Vec<u8>)> {
    let found = walkdir::WalkDir::new(folder).sort_by_file_name().into_iter().map(Result::unwrap);
    (found.filter(|found| found.file_type().is_file()))
        .map(|file| (file.path().strip_prefix(folder).unwrap().into(), fs::read(file.path()).unwrap()))
        .collect()
}

/// An artifact's descriptor, as a forger would recompute it.
pub fn describe(folder: &Path, path: &str) -> Value {
    let contents = fs::read(folder.join(path)).unwrap();
    let hash = hex::encode(<sha2::Sha256 as sha2::Digest>::digest(&contents));
    serde_json::json!({ "path": path, "bytes": contents.len(), "sha256": hash })
}
