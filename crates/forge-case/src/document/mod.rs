//! JSON files as people save them: read against a type's schema, with errors that give a position.

mod canonical;
mod conform;
mod position;
mod pretty;
mod schema;
mod synonyms;
mod syntax;

use std::fmt::Display;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::error::{Error, Reason, Result, Status};
pub use canonical::{canonical_hash, canonical_hash_by_item, sha256};
pub use conform::{letters, suggest};
pub use schema::Schema;

/// The first version of every format, and the only one of most.
pub const SCHEMA_VERSION: u32 = 1;

/// A type that is stored as a JSON file.
pub trait Document: Serialize + DeserializeOwned {
    /// What messages and error codes call it.
    const KIND: &str;
    /// The size limit, in MiB.
    const MAX_MIB: u64;
    /// This version and every earlier one can be read.
    const LATEST_VERSION: u32 = SCHEMA_VERSION;

    fn schema() -> &'static Schema;

    /// Checks what the schema cannot express.
    fn check(&self) -> Result<(), Flaw> {
        Ok(())
    }
}

/// A fault at one place in a document.
#[derive(Debug)]
pub struct Flaw {
    /// Such as `scene.lights[2].direction`.
    pub path: String,
    code: Code,
    /// What follows the path in the message.
    complaint: String,
    allowed: String,
    hint: String,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Code {
    Value,
    UnknownField,
    MissingField,
}

impl Flaw {
    pub fn value(path: &str, actual: impl ToString, allowed: impl ToString, hint: impl ToString) -> Self {
        let (allowed, hint) = (allowed.to_string(), hint.to_string());
        let complaint = format!("is {}, but must be {allowed}", actual.to_string());
        Self { path: path.into(), code: Code::Value, complaint, allowed, hint }
    }

    /// The same flaw, seen from the value that holds this one at `step`.
    pub fn within(self, step: &str) -> Self {
        let joint = if self.path.is_empty() || self.path.starts_with('[') { "" } else { "." };
        Self { path: format!("{step}{joint}{}", self.path), ..self }
    }

    /// The same flaw, for a file that has at `to` what a case has at `from`.
    pub fn moved(self, from: &str, to: &str) -> Self {
        Self { path: self.path.replacen(from, to, 1), ..self }
    }

    pub fn is_unknown_field(&self) -> bool {
        self.code == Code::UnknownField
    }

    pub fn into_error(self, kind: &str) -> Error {
        let field = self.path.strip_prefix("scene.").unwrap_or(&self.path);
        let code = match self.code {
            Code::Value if field.starts_with("fog.") => "fog-parameters-invalid".into(),
            Code::Value => format!("{kind}-value-invalid"),
            Code::UnknownField => format!("{kind}-field-unknown"),
            Code::MissingField => format!("{kind}-field-missing"),
        };
        let subject = if field.is_empty() { format!("the {kind}") } else { field.into() };
        Reason::new(&code, format!("{subject} {}", self.complaint), self.allowed, self.hint).ending(Status::BadInput)
    }
}

/// The bytes of a file, which is refused unread if it is larger than `max_bytes`.
pub fn read_limited(path: &Path, max_bytes: u64) -> Result<Vec<u8>> {
    let unreadable = |cause| Error::unreadable(path, cause);
    let too_large = || {
        let limit = format!("at most {} MiB", max_bytes.div_ceil(1 << 20));
        let detail = format!("{} is too large: the limit is {limit}", path.display());
        Error::input("file-too-large", detail, limit, "check that it is the right file, or split it")
    };
    let file = File::open(path).map_err(unreadable)?;
    let size = file.metadata().map_err(unreadable)?.len();
    if size > max_bytes {
        return Err(too_large());
    }
    // A pipe has no size to check first.
    let mut bytes = Vec::with_capacity(size as usize);
    file.take(max_bytes + 1).read_to_end(&mut bytes).map_err(unreadable)?;
    if bytes.len() as u64 > max_bytes { Err(too_large()) } else { Ok(bytes) }
}

pub fn read<T: Document>(path: &Path) -> Result<T> {
    parse(&read_limited(path, T::MAX_MIB << 20)?, &path.display().to_string())
}

/// A file that may be of any version, or damaged in any way but its syntax.
pub fn read_untyped<T: Document>(path: &Path) -> Result<Value> {
    untyped::<T>(&read_limited(path, T::MAX_MIB << 20)?, &path.display().to_string())
}

pub fn untyped<T: Document>(bytes: &[u8], name: &str) -> Result<Value> {
    syntax::parse(&decode(bytes, T::KIND).map_err(|error| error.at(name))?, T::KIND, name)
}

/// `name` is what errors call the file.
pub fn parse<T: Document>(bytes: &[u8], name: &str) -> Result<T> {
    parse_with(bytes, name, |_| Ok(()))
}

/// `expand` may change the value before it is checked.
pub fn parse_with<T: Document>(bytes: &[u8], name: &str, expand: impl FnOnce(&mut Value) -> Result<()>) -> Result<T> {
    parse_and_complete(bytes, name, expand, |_| Ok(()))
}

/// `complete` then adds what other files hold, between the schema's checks and the type's own.
pub fn parse_and_complete<T: Document>(
    bytes: &[u8],
    name: &str,
    expand: impl FnOnce(&mut Value) -> Result<()>,
    complete: impl FnOnce(&mut T) -> Result<()>,
) -> Result<T> {
    let text = decode(bytes, T::KIND).map_err(|error| error.at(name))?;
    let in_file = |error: Error| if error.place.is_some() { error } else { error.at(name) };
    let at_field = |flaw: Flaw| {
        let (line, column) = position::locate(&text, &flaw.path, flaw.is_unknown_field());
        flaw.into_error(T::KIND).at(format!("{name}:{line}:{column}"))
    };
    let mut value = syntax::parse(&text, T::KIND, name)?;
    expand(&mut value).map_err(in_file)?;
    let mut typed: T = typed(value).map_err(at_field)?;
    complete(&mut typed).map_err(in_file)?;
    typed.check().map_err(at_field)?;
    Ok(typed)
}

pub fn from_value<T: Document>(value: Value) -> Result<T, Flaw> {
    let typed: T = typed(value)?;
    typed.check().map(|()| typed)
}

fn typed<T: Document>(value: Value) -> Result<T, Flaw> {
    check_version(&value, T::LATEST_VERSION)?;
    conformed(T::schema(), value)
}

/// Reads what is only ever a part of a document.
pub fn part_from_value<T: DeserializeOwned + schemars::JsonSchema>(value: Value) -> Result<T, Flaw> {
    conformed(&Schema::of::<T>(), value)
}

fn conformed<T: DeserializeOwned>(schema: &Schema, mut value: Value) -> Result<T, Flaw> {
    conform::conform(schema, &mut value)?;
    serde_json::from_value(value)
        .map_err(|cause| Flaw::value("", format!("wrong ({cause})"), "what its schema says", "see schemas/"))
}

fn decode<'a>(bytes: &'a [u8], kind: &str) -> Result<std::borrow::Cow<'a, str>> {
    let (text, _, is_damaged) = encoding_rs::UTF_8.decode(bytes);
    if is_damaged || text.contains('\0') {
        let expected = "UTF-8, or UTF-16 with a byte-order mark";
        let detail = format!("the file's encoding is not {expected}");
        return Err(Error::input(&format!("{kind}-encoding-invalid"), detail, expected, "save it as UTF-8"));
    }
    Ok(text)
}

/// Comes first, since a later version's new fields would otherwise be reported as slips.
fn check_version(value: &Value, latest: u32) -> Result<(), Flaw> {
    match value.get("schemaVersion").and_then(Value::as_f64) {
        Some(version) if !(1..=latest).any(|known| f64::from(known) == version) => {
            let allowed = if latest == 1 { "1".into() } else { format!("from 1 to {latest}") };
            Err(Flaw::value("schemaVersion", version, allowed, "a later version needs a later forge-parity"))
        }
        _ => Ok(()),
    }
}

pub fn to_value(value: &impl Serialize) -> Value {
    serde_json::to_value(value).expect("our types have string keys and no failing serialiser")
}

/// Indented JSON that ends with a newline.
pub fn to_text(value: &impl Serialize) -> String {
    value_to_text(&to_value(value))
}

/// The same, unless it is too large to be read back. `what` and `hint` are for that error.
pub fn to_readable_text<T: Document>(document: &T, what: &str, hint: &str) -> Result<String> {
    let text = to_text(document);
    check_size::<T>(text.len() as u64, what, hint).map(|()| text)
}

pub fn check_size<T: Document>(bytes: u64, what: &str, hint: &str) -> Result<()> {
    let limit = T::MAX_MIB << 20;
    if bytes > limit { Err(too_large(T::KIND, what, bytes, limit, hint)) } else { Ok(()) }
}

pub fn too_large(kind: &str, what: impl Display, bytes: u64, limit: u64, hint: &str) -> Error {
    let allowed = format!("at most {} MiB", limit >> 20);
    let detail = format!("{what} would take {} MiB, and may take {allowed}", bytes.div_ceil(1 << 20));
    Error::input(&format!("{kind}-too-large"), detail, allowed, hint)
}

/// As [`to_text`], with no copy of a value that may be large.
pub fn value_to_text(value: &Value) -> String {
    let mut text = String::new();
    pretty::write(value, 0, &mut text);
    text + "\n"
}
