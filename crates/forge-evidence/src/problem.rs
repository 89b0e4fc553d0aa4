//! The ways in which evidence may not be what it claims.

use std::fmt::Display;

use forge_case::document;
use forge_case::error::Status;
use serde::Serialize;
use serde_json::Value;

/// The one problem that is nobody's fault, and so blocks rather than invalidates.
pub(crate) const JUDGE_CHANGED: &str = "judge-changed";

/// One way in which evidence is not what it claims to be.
#[derive(Clone, Debug, PartialEq, Serialize, serde::Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Problem {
    pub code: String,
    /// A file, or a field of the report.
    pub path: String,
    pub message: String,
}

impl Problem {
    pub fn new(code: &str, path: impl Display, message: impl Display) -> Self {
        Self { code: code.into(), path: path.to_string(), message: message.to_string() }
    }

    pub fn status(&self) -> Status {
        if self.code == JUDGE_CHANGED { Status::Blocked } else { Status::Invalid }
    }
}

/// Names the first field in which what is stored differs from what the evidence gives.
pub fn compare<T: Serialize + PartialEq>(code: &str, path: &str, stored: &T, derived: &T) -> Option<Problem> {
    if stored == derived {
        return None;
    }
    let Difference { path, stored, derived } =
        Difference::between(path, &document::to_value(stored), &document::to_value(derived));
    Some(Problem::new(code, path, format!("the report says {stored}, but the evidence gives {derived}")))
}

/// The first field in which two unequal values differ, and the start of what each has there.
pub(crate) struct Difference {
    pub path: String,
    pub stored: String,
    pub derived: String,
}

impl Difference {
    pub fn between(path: &str, stored: &Value, derived: &Value) -> Self {
        let inner = match (stored, derived) {
            (Value::Object(ours), Value::Object(theirs)) => (theirs.keys().chain(ours.keys()))
                .find(|&name| stored[name] != derived[name])
                .map(|name| Self::between(&format!("{path}.{name}"), &stored[name], &derived[name])),
            (Value::Array(ours), Value::Array(theirs)) => (0..ours.len().max(theirs.len()))
                .find(|&index| stored[index] != derived[index])
                .map(|index| Self::between(&format!("{path}[{index}]"), &stored[index], &derived[index])),
            _ => None,
        };
        let start = |value: &Value| value.to_string().chars().take(100).collect();
        inner.unwrap_or_else(|| Self { path: path.into(), stored: start(stored), derived: start(derived) })
    }
}
