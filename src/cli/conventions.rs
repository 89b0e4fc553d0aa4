//! `forge-parity conventions`

use forge_case::convention::{AUTHORITY, Choice, Named, each_choice};
use forge_case::error::{Result, Status};
use forge_case::text::{counted, printable};
use forge_judge::calibration::{CalibrationStore, PresetCaptures};
use forge_oracle::Convention;
use serde_json::{Map, Value, json};

use super::Console;

#[derive(clap::Args)]
pub struct Arguments {
    /// Show every choice of these [default: each built-in one, by how it differs from three-webgpu]
    #[arg(value_name = "NAME|FILE")]
    names: Vec<String>,
}

pub fn execute(Arguments { names }: Arguments, console: Console) -> Result<Status> {
    let is_whole = !names.is_empty();
    let names = if is_whole { names } else { Convention::ALL.iter().map(|(name, _)| (*name).into()).collect() };
    let conventions = names.iter().map(|name| Named::resolve(name)).collect::<Result<Vec<_>>>()?;
    console.show(&json!({ "conventions": Value::from_iter(conventions.iter().map(to_json)) }), || {
        Vec::from_iter(conventions.iter().map(|convention| to_text(convention, is_whole))).join("\n")
    })?;
    Ok(Status::Pass)
}

fn captures(name: &str) -> Option<PresetCaptures> {
    PresetCaptures::read(&CalibrationStore(None), name).ok()
}

fn to_json(Named { name, choices, .. }: &Named) -> Value {
    let choices = Map::from_iter(each_choice(choices, choices).into_iter().map(|choice| (choice.name, choice.value)));
    let captures = captures(name)
        .map(|own| json!({ "producer": own.producer, "version": own.version, "frames": own.captures.len() }));
    json!({ "name": name, "about": Convention::summary(name), "captures": captures, "choices": choices })
}

fn to_text(Named { name, choices, .. }: &Named, is_whole: bool) -> String {
    let mut text = format!("{}: {}\n", printable(name), Convention::summary(name).unwrap_or("from a file"));
    if let Some(PresetCaptures { producer, version, captures, .. }) = captures(name) {
        text += &format!("  calibrated on {} of {producer} {version}\n", counted(captures.len(), "frame"));
    }
    let is_whole = is_whole || name == AUTHORITY;
    if !is_whole {
        text += &format!("  as {AUTHORITY}, but for:\n");
    }
    for Choice { name, value, taken } in each_choice(choices, &Convention::THREE_WEBGPU) {
        if is_whole || taken != Convention::THREE_WEBGPU {
            text += &format!("    {name:19} {}\n", shown(&value));
        }
    }
    text
}

/// A choice's value, for people.
pub fn shown(value: &Value) -> String {
    value.as_f64().map(forge_case::text::number).or(value.as_str().map(String::from)).unwrap_or(value.to_string())
}
