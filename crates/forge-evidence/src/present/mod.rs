//! Text for people.

pub mod causes;
pub mod caveats;
pub mod diff;
pub mod github;
pub mod html;
pub mod membership;
mod models;
pub mod not_tried;
mod reproduce;
pub mod results;
mod table;
pub mod views;

use anstyle::{AnsiColor, Style};
use forge_case::error::Error;
use forge_case::text::printable;

use crate::adapter::Incident;
pub use table::Table;

pub const GOOD: Style = AnsiColor::Green.on_default();
pub const BAD: Style = AnsiColor::Red.on_default().bold();
const WARY: Style = AnsiColor::Yellow.on_default().bold();
const FAINT: Style = Style::new().dimmed();

/// A paragraph on a loss of the device `during` some work.
pub fn incident(during: &str, incident: &Incident) -> String {
    format!("{WARY}incident{WARY:#}: {}\n\n", printable(&format!("{during}: {incident}")))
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
