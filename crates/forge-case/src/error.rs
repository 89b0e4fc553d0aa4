//! How a command ends, and why.

use std::fmt::{self, Display};
use std::path::Path;
use std::process::ExitCode;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Ordered so that the greatest of several is the one to exit with.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    Pass,
    Blocked,
    Failed,
    Invalid,
    BadInput,
    Interrupted,
}

impl From<Status> for ExitCode {
    fn from(status: Status) -> Self {
        Self::from(match status {
            Status::Pass => 0,
            Status::Failed => 1,
            Status::BadInput => 2,
            Status::Blocked => 3,
            Status::Invalid => 4,
            Status::Interrupted => 130,
        })
    }
}

/// Why something could not be done.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Reason {
    /// A stable kebab-case name.
    pub code: String,
    /// What was found.
    pub detail: String,
    /// What should have been the case.
    pub expected: String,
    /// What to do about it.
    pub hint: String,
}

impl Reason {
    pub fn new(code: &str, detail: impl Display, expected: impl Display, hint: impl Display) -> Self {
        Self { code: code.into(), detail: detail.to_string(), expected: expected.to_string(), hint: hint.to_string() }
    }

    /// Ends the command with `status`.
    pub fn ending(self, status: Status) -> Error {
        Error { status, reason: Box::new(self), place: None }
    }
}

/// A reason that ends the command.
#[derive(Clone, Debug)]
pub struct Error {
    pub status: Status,
    pub reason: Box<Reason>,
    /// A file, with its line and column where they are known.
    pub place: Option<String>,
}

pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    pub fn input(code: &str, detail: impl Display, expected: impl Display, hint: impl Display) -> Self {
        Reason::new(code, detail, expected, hint).ending(Status::BadInput)
    }

    pub fn unreadable(path: &Path, cause: impl Display) -> Self {
        let detail = format!("cannot read {}: {cause}", path.display());
        Self::input("file-unreadable", detail, "a readable file", "check the path and its permissions")
    }

    pub fn unwritable(path: &Path, cause: impl Display) -> Self {
        let detail = format!("cannot write {}: {cause}", path.display());
        Self::input(
            "output-unwritable",
            detail,
            "a writable place with room",
            "change --output, or make that place writable and give it room",
        )
    }

    pub fn at(self, place: impl Display) -> Self {
        Self { place: Some(place.to_string()), ..self }
    }
}

impl Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}", self.reason.detail)?;
        self.place.iter().try_for_each(|place| write!(formatter, " (in {place})"))
    }
}

impl std::error::Error for Error {}

pub fn interrupted() -> Error {
    let (detail, hint) = ("the run was interrupted", "any earlier report in the folder is unchanged");
    Reason::new("interrupted", detail, "a run that finishes", hint).ending(Status::Interrupted)
}

/// Up to three of `names` that `typed` may be a slip for, nearest first.
pub fn nearest<'a>(typed: &str, names: impl IntoIterator<Item = &'a str>) -> Vec<&'a str> {
    let typed: String = typed.to_lowercase().chars().take(100).collect();
    // Jaro's measure gives a short word little credit for two swapped letters.
    let likeness = |name: &str| match name.to_lowercase() {
        name if strsim::damerau_levenshtein(&typed, &name) == 1 => 0.99,
        name => strsim::jaro_winkler(&typed, &name),
    };
    let mut scored: Vec<_> = names.into_iter().map(|name| (likeness(name), name)).collect();
    scored.sort_by(|a, b| b.0.total_cmp(&a.0));
    let threshold = scored.first().map_or(0.0, |best| (best.0 - 0.05).max(0.7));
    scored.into_iter().take_while(|&(score, _)| score >= threshold).take(3).map(|(_, name)| name).collect()
}
