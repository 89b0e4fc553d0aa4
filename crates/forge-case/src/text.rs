//! Names and numbers as they are written for people, and in paths.

use serde::Serialize;

use crate::document;

/// The name that a plain enum value has in JSON and on the command line.
pub fn word(value: &impl Serialize) -> String {
    document::to_value(value).as_str().unwrap_or_default().into()
}

/// A name that is safe in a path on every system.
pub fn slug(text: &str) -> String {
    let words = text.split(|character: char| !character.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let mut slug = words.collect::<Vec<_>>().join("-").to_lowercase();
    slug.truncate(60);
    let is_numbered_device = slug.len() == 4 && ["com", "lpt"].contains(&slug.trim_end_matches(char::is_numeric));
    // Windows reserves the names of its devices.
    if is_numbered_device || ["", "con", "prn", "aux", "nul"].contains(&&*slug) { slug + "_" } else { slug }
}

/// Keeps users' text from moving the cursor or changing colours, and out of what XML forbids.
pub fn printable(text: &str) -> String {
    text.replace(|character: char| character.is_control() || matches!(character, '\u{fffe}' | '\u{ffff}'), " ")
}

/// About six significant digits, without trailing zeros.
pub fn number(value: f64) -> String {
    let rounded: f64 = format!("{value:.5e}").parse().unwrap_or(value);
    if rounded == 0.0 || (1e-3..1e6).contains(&rounded.abs()) {
        (rounded + 0.0).to_string()
    } else {
        format!("{rounded:e}")
    }
}

pub fn numbers(values: impl IntoIterator<Item = impl Into<Option<f64>>>) -> String {
    let shown = values.into_iter().map(|value| value.into().map_or("not finite".into(), number));
    format!("[{}]", shown.collect::<Vec<_>>().join(", "))
}

/// "1 result", "2 results".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
