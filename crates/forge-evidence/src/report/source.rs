//! Which commit of the user's code a run is evidence for.

use std::process::Command;

#[derive(Clone, Debug, Default)]
pub struct Source {
    /// None outside a git repository.
    pub head: Option<String>,
    /// Whether a tracked file differs from the commit. None unless that commit is checked out here.
    pub is_dirty: Option<bool>,
}

impl Source {
    /// `declared`, or else what git says of the current folder. `remark` is told what could not be found out, and why.
    pub fn detect(declared: Option<String>, remark: impl Fn(&str)) -> Self {
        // Not an error, since other version control systems name their revisions otherwise.
        if let Some(declared) = declared.as_ref().filter(|declared| !looks_like_commit(declared)) {
            remark(&format!(
                "--source-head is {declared:?}, which is not a commit's hash of 7 to 64 hexadecimal digits. It is \
                 recorded as it is; `git rev-parse` gives the hash for a name"
            ));
        }
        let head = git(&["rev-parse", "--verify", "HEAD"]).inspect_err(|refusal| {
            if is_in_repository() {
                remark(&match declared {
                    Some(_) => format!("git would not say whether the tree has changes: {refusal}"),
                    None => format!("git would not name the commit: {refusal}; or pass --source-head"),
                });
            }
        });
        let is_meant = |head: &String| declared.as_ref().is_none_or(|declared| Self::is_same_commit(head, declared));
        let Some(head) = head.ok().filter(is_meant) else {
            return Self { head: declared, is_dirty: None };
        };
        let changes = git(&["--no-optional-locks", "status", "--porcelain", "--untracked-files=no"])
            .inspect_err(|refusal| remark(&format!("git would not say whether the tree has changes: {refusal}")));
        Self { head: declared.or(Some(head)), is_dirty: changes.ok().map(|changes| !changes.is_empty()) }
    }

    /// Either may be abbreviated, as git does, to seven digits or more.
    pub fn is_same_commit(one: &str, other: &str) -> bool {
        let (one, other) = (one.to_lowercase(), other.to_lowercase());
        one == other || one.len().min(other.len()) >= 7 && (one.starts_with(&other) || other.starts_with(&one))
    }
}

fn looks_like_commit(text: &str) -> bool {
    (7..=64).contains(&text.len()) && text.bytes().all(|digit| digit.is_ascii_hexdigit())
}

/// Decided without git, which may be absent. Outside a repository, having no commit needs no remark.
fn is_in_repository() -> bool {
    let here = std::env::current_dir().unwrap_or_default();
    std::env::var_os("GIT_DIR").is_some() || here.ancestors().any(|folder| folder.join(".git").exists())
}

/// What git printed; or else why it refused, and how to mend that.
fn git(arguments: &[&str]) -> Result<String, String> {
    // Its refusals are recognised in English.
    let output = Command::new("git").args(arguments).env("LC_ALL", "C").output();
    let output = output.map_err(|cause| format!("it could not be started ({cause}). Install git"))?;
    if output.status.success() {
        return Ok(String::from_utf8_lossy(&output.stdout).trim().into());
    }
    let said = String::from_utf8_lossy(&output.stderr);
    let complaint = said.lines().next().unwrap_or("it failed with no message").trim_start_matches("fatal: ");
    Err(match said.lines().map(str::trim).find(|line| line.starts_with("git config ")) {
        Some(command) => format!("{complaint}. If you trust that folder, run `{command}`"),
        None if complaint == "Needed a single revision" => "the repository has no commit yet. Make one".into(),
        None => format!("{complaint}. Mend that until `git {}` works here", arguments.join(" ")),
    })
}
