//! The files of a model: its JSON, the binary form that wraps it, and what its URIs name.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use base64::Engine;
use base64::prelude::BASE64_STANDARD_NO_PAD;
use serde_json::{Value, json};

const MAGIC: &[u8; 4] = b"glTF";
const JSON_CHUNK: &[u8; 4] = b"JSON";
const BINARY_CHUNK: &[u8; 4] = b"BIN\0";

/// Reads a whole file, from disk or from the bundled cases.
pub(in crate::case) type ReadFile<'a> = &'a dyn Fn(&Path) -> crate::error::Result<Vec<u8>>;

/// The JSON of a .gltf or .glb file, and the binary chunk of the latter.
pub(super) fn split(file: &[u8]) -> Result<(Value, Option<&[u8]>)> {
    let Some(header) = file.strip_prefix(MAGIC) else {
        let (text, ..) = encoding_rs::UTF_8.decode(file);
        return Ok((serde_json::from_str(&text).context("it is neither binary glTF nor JSON")?, None));
    };
    let word = |bytes: &[u8], at: usize| Some(u32::from_le_bytes(*bytes.get(at..)?.first_chunk()?) as usize);
    let version = word(header, 0).context("the file is cut short")?;
    ensure!(version == 2, "it is binary glTF {version}, and only version 2 can be read");
    let mut rest = word(header, 4).and_then(|length| file.get(12..length)).context("the file is cut short")?;
    let mut chunks = Vec::new();
    while let Some(length) = word(rest, 0) {
        chunks.push((rest.get(4..8), rest.get(8..8 + length).context("a chunk is cut short")?));
        rest = &rest[8 + length..];
    }
    let chunk = |kind: &[u8]| chunks.iter().find(|(own, _)| *own == Some(kind)).map(|(_, contents)| *contents);
    // Some exporters pad it with zeros.
    let text = String::from_utf8_lossy(chunk(JSON_CHUNK).context("it has no JSON chunk")?);
    Ok((serde_json::from_str(text.trim_end_matches('\0')).context("its JSON is malformed")?, chunk(BINARY_CHUNK)))
}

/// The binary chunk of a .glb file that is being written.
#[derive(Default)]
pub(super) struct Binary(Vec<u8>);

impl Binary {
    /// Returns the offset of `bytes`, which suits any component type.
    pub fn append(&mut self, bytes: &[u8]) -> usize {
        let offset = self.0.len();
        self.0.extend(bytes);
        self.0.resize(self.0.len().next_multiple_of(4), 0);
        offset
    }

    /// Adds `bytes` and a buffer view of them, and returns its index.
    pub fn add_view(&mut self, root: &mut Value, bytes: &[u8]) -> usize {
        push(
            &mut root["bufferViews"],
            json!({ "buffer": 0, "byteOffset": self.append(bytes), "byteLength": bytes.len() }),
        )
    }

    /// The whole file. The chunk becomes buffer 0, ahead of any that `root` lists.
    pub fn into_glb(self, mut root: Value) -> Vec<u8> {
        if !self.0.is_empty() {
            let others = root["buffers"].as_array().cloned().unwrap_or_default();
            root["buffers"] = [json!({ "byteLength": self.0.len() })].into_iter().chain(others).collect();
        }
        let mut text = root.to_string().into_bytes();
        text.resize(text.len().next_multiple_of(4), b' ');
        let mut chunks = Vec::new();
        for (kind, contents) in [(JSON_CHUNK, text), (BINARY_CHUNK, self.0)] {
            if !contents.is_empty() {
                chunks.extend([&(contents.len() as u32).to_le_bytes(), kind, &contents[..]].concat());
            }
        }
        [MAGIC, &2_u32.to_le_bytes(), &(12 + chunks.len() as u32).to_le_bytes(), &chunks[..]].concat()
    }
}

/// Adds to a list that may not exist yet, and returns the item's index.
pub(super) fn push(list: &mut Value, item: Value) -> usize {
    if !list.is_array() {
        *list = json!([]);
    }
    let items = list.as_array_mut().expect("it is a list");
    items.push(item);
    items.len() - 1
}

/// The contents of a data URI, or of a file beside the model.
pub(super) fn read_uri(uri: &str, folder: &Path, read: ReadFile) -> Result<Vec<u8>> {
    if let Some((kind, data)) = uri.strip_prefix("data:").and_then(|rest| rest.split_once(',')) {
        if !kind.ends_with(";base64") {
            return Ok(urlencoding::decode_binary(data.as_bytes()).into());
        }
        return BASE64_STANDARD_NO_PAD.decode(data.trim_end_matches('=')).context("a data URI is not base64");
    }
    ensure!(!uri.contains("://"), "{uri:.60} is not a file beside the model, and nothing is downloaded");
    let decoded = urlencoding::decode(uri).map_err(|_| anyhow!("the URI {uri:.60} is not percent-encoded UTF-8"))?;
    // Some exporters write a name that has a per cent sign as it is.
    let [decoded, literal]: [PathBuf; 2] = [&*decoded, uri].map(|name| folder.join(name.replace('\\', "/")));
    read(&decoded).or_else(|error| read(&literal).map_err(|_| anyhow!("{}", error.reason.detail)))
}
