//! Text for people.

pub mod causes;
pub mod caveats;
pub mod diff;
pub mod explanation;
pub mod falsification;
pub mod github;
pub mod html;
pub mod membership;
mod reproduce;
pub mod results;
mod table;
pub mod views;

use anstyle::{AnsiColor, Style};
use serde::Serialize;

use crate::document;
use crate::error::Error;
pub use table::Table;

const GOOD: Style = AnsiColor::Green.on_default();
const BAD: Style = AnsiColor::Red.on_default().bold();
const WARY: Style = AnsiColor::Yellow.on_default().bold();
const FAINT: Style = Style::new().dimmed();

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

/// A paragraph on a loss of the device `during` some work.
fn incident(during: &str, incident: &crate::producer::Incident) -> String {
    format!("{WARY}incident{WARY:#}: {}\n\n", printable(&format!("{during}: {incident}")))
}

/// Keeps users' text from moving the cursor or changing colours, and out of what XML forbids.
pub fn printable(text: &str) -> String {
    text.replace(|character: char| character.is_control() || matches!(character, '\u{fffe}' | '\u{ffff}'), " ")
}

/// A command that can be pasted into a POSIX shell.
pub fn command_line<'a>(words: impl IntoIterator<Item = &'a str>) -> String {
    let quote = |word: &str| shlex::try_quote(&printable(word)).map(String::from).unwrap_or_default();
    words.into_iter().map(quote).collect::<Vec<_>>().join(" ")
}

pub fn error(error: &Error) -> String {
    let reason = &error.reason;
    let place: String = error.place.iter().map(|place| format!("  in {}\n", printable(place))).collect();
    format!(
        "{BAD}error[{}]{BAD:#}: {}\n{place}  hint: {}\n",
        reason.code,
        printable(&reason.detail),
        printable(&reason.hint)
    )
}

/// About six significant digits, without trailing zeros.
fn number(value: f64) -> String {
    let rounded: f64 = format!("{value:.5e}").parse().unwrap_or(value);
    if rounded == 0.0 || (1e-3..1e6).contains(&rounded.abs()) {
        (rounded + 0.0).to_string()
    } else {
        format!("{rounded:e}")
    }
}

fn numbers(values: impl IntoIterator<Item = impl Into<Option<f64>>>) -> String {
    let shown = values.into_iter().map(|value| value.into().map_or("not finite".into(), number));
    format!("[{}]", shown.collect::<Vec<_>>().join(", "))
}

/// "1 result", "2 results".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
