//! JSON that is indented, with each list of plain values on one line.

use std::fmt::Write;

use serde_json::Value;

pub(super) fn write(value: &Value, depth: usize, text: &mut String) {
    let nests = |item: &Value| item.is_object() || item.is_array();
    match value {
        Value::Object(fields) if !fields.is_empty() => {
            block(['{', '}'], fields.iter().map(|(name, field)| (Some(name), field)), depth, text)
        }
        Value::Array(items) if items.iter().any(nests) => {
            block(['[', ']'], items.iter().map(|item| (None, item)), depth, text)
        }
        Value::Array(items) => {
            text.push('[');
            for (index, item) in items.iter().enumerate() {
                let _ = write!(text, "{}{item}", if index == 0 { "" } else { ", " });
            }
            text.push(']');
        }
        plain => drop(write!(text, "{plain}")),
    }
}

fn block<'a>(
    [open, close]: [char; 2],
    entries: impl Iterator<Item = (Option<&'a String>, &'a Value)>,
    depth: usize,
    text: &mut String,
) {
    text.push(open);
    for (index, (name, value)) in entries.enumerate() {
        let _ = write!(text, "{}\n{:indent$}", if index == 0 { "" } else { "," }, "", indent = 2 * depth + 2);
        if let Some(name) = name {
            let _ = write!(text, "{}: ", Value::from(name.as_str()));
        }
        write(value, depth + 1, text);
    }
    let _ = write!(text, "\n{:indent$}{close}", "", indent = 2 * depth);
}
