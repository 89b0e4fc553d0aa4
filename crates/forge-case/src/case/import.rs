//! What a case keeps of the model that it was imported from.

use std::sync::Arc;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::error::Reason;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Import {
    pub model: ModelRecord,
    /// For an engine's own loader, unless the case holds more than glTF can add to the model.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub for_loader: Option<ModelFile>,
    /// Why the model cannot be judged. The scene is then empty, and each result is blocked.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub refusal: Option<Reason>,
}

/// A glTF model, and how it was read.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct ModelRecord {
    /// Without its folder.
    pub file: String,
    /// Of that one file; empty if it could not be read. The case's hash covers the files that it names.
    pub sha256: String,
    pub notes: Vec<String>,
    /// Features of the model that the scene is without.
    pub left_out: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct ModelFile {
    /// The model's own data as one .glb file, with the case's camera and lights added.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<String>")]
    pub glb: Option<Bytes>,
    /// The indices of the animations to play.
    pub animations: Vec<usize>,
    /// Seconds into them.
    pub time: f64,
    /// The index of the material variant.
    pub variant: Option<usize>,
}

/// A file, which JSON holds as base64. Clones share it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Bytes(pub Arc<[u8]>);

impl From<Vec<u8>> for Bytes {
    fn from(bytes: Vec<u8>) -> Self {
        Self(bytes.into())
    }
}

impl TryFrom<String> for Bytes {
    type Error = base64::DecodeError;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        BASE64_STANDARD.decode(text).map(Self::from)
    }
}

impl From<Bytes> for String {
    fn from(Bytes(bytes): Bytes) -> Self {
        BASE64_STANDARD.encode(bytes)
    }
}
