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
    /// `declared`, or else what git says of the current folder.
    pub fn detect(declared: Option<String>) -> Self {
        let is_meant = |head: &String| declared.as_ref().is_none_or(|declared| Self::is_same_commit(head, declared));
        let Some(head) = git(&["rev-parse", "--verify", "HEAD"]).filter(is_meant) else {
            return Self { head: declared, is_dirty: None };
        };
        let changes = git(&["--no-optional-locks", "status", "--porcelain", "--untracked-files=no"]);
        Self { head: declared.or(Some(head)), is_dirty: changes.map(|changes| !changes.is_empty()) }
    }

    /// Either may be abbreviated, as git does, to seven digits or more.
    pub fn is_same_commit(one: &str, other: &str) -> bool {
        let (one, other) = (one.to_lowercase(), other.to_lowercase());
        one == other || one.len().min(other.len()) >= 7 && (one.starts_with(&other) || other.starts_with(&one))
    }
}

fn git(arguments: &[&str]) -> Option<String> {
    let output = Command::new("git").args(arguments).output().ok().filter(|output| output.status.success())?;
    Some(String::from_utf8_lossy(&output.stdout).trim().into())
}
