//! A file that a report vouches for.

use std::path::{Path, PathBuf};

use forge_case::document::{read_limited, sha256};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::problem::Problem;

/// An 8192 × 8192 float EXR that does not compress is just over 1 GiB.
pub(crate) const MAX_BYTES: u64 = 2 << 30;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Artifact {
    /// From the report's folder, with forward slashes.
    pub path: String,
    pub bytes: u64,
    pub sha256: String,
}

impl Artifact {
    pub(crate) fn describing(path: String, contents: &[u8]) -> Self {
        Self { path, bytes: contents.len() as u64, sha256: sha256(contents) }
    }

    /// Every artifact anywhere in a report, each once.
    pub(crate) fn all_in(report: &Value) -> Vec<Self> {
        let (mut found, mut pending) = (Vec::new(), vec![report]);
        while let Some(value) = pending.pop() {
            match value {
                Value::Object(fields) if fields.contains_key("sha256") => found.extend(Self::deserialize(value)),
                Value::Object(fields) => pending.extend(fields.values()),
                Value::Array(items) => pending.extend(items),
                _ => {}
            }
        }
        found.sort();
        found.dedup();
        found
    }

    /// The file's contents, if it is inside `root`, which is canonical, and is as described.
    pub fn read(&self, root: &Path) -> Result<Vec<u8>, Problem> {
        let file = self.locate(root)?;
        let size = file.metadata().ok().filter(|metadata| metadata.is_file()).map(|metadata| metadata.len());
        let size = size.ok_or_else(|| Problem::new("artifact-missing", &self.path, "it is not a plain file"))?;
        if size != self.bytes {
            let message = format!("it has {size} bytes, and the report says {}", self.bytes);
            return Err(Problem::new("artifact-changed", &self.path, message));
        }
        let contents =
            read_limited(&file, MAX_BYTES).map_err(|error| Problem::new("artifact-missing", &self.path, error))?;
        if sha256(&contents) != self.sha256 {
            return Err(Problem::new("artifact-changed", &self.path, "its SHA-256 is not the one in the report"));
        }
        Ok(contents)
    }

    fn locate(&self, root: &Path) -> Result<PathBuf, Problem> {
        let outside = || Problem::new("artifact-outside-folder", &self.path, "the path leaves the report's folder");
        if self.path.contains(['\\', ':']) || self.path.split('/').any(|part| matches!(part, "" | "." | "..")) {
            return Err(outside());
        }
        let file = root
            .join(&self.path)
            .canonicalize()
            .map_err(|cause| Problem::new("artifact-missing", &self.path, cause))?;
        if file.starts_with(root) { Ok(file) } else { Err(outside()) }
    }
}
