//! Checks a value against its schema, and respells what has only one meaning.

use serde_json::{Map, Value};

use super::schema::{Schema, variant};
use super::{Code, Flaw, synonyms};
use crate::error::nearest;

pub(super) fn conform(schema: &Schema, value: &mut Value) -> Result<(), Flaw> {
    walk(schema, schema.root(), value)
}

fn walk(schema: &Schema, declared: &Value, value: &mut Value) -> Result<(), Flaw> {
    let is_infinite = |text: &str| matches!(&*letters(text), "inf" | "infinity") && !text.starts_with('-');
    if value.as_str().is_some_and(|text| declared["x-infinity-is-null"] == true && is_infinite(text)) {
        *value = Value::Null;
    }
    let node = schema.resolve(declared);
    if value.is_null() && (declared["anyOf"].is_array() || node["type"][1] == "null") {
        return Ok(());
    }
    if value.is_string() && node["type"][1] == "string" {
        return Ok(());
    }
    if let Some(variants) = node["oneOf"].as_array() {
        return choose_variant(schema, node, variants, value);
    }
    if let Some(words) = node["enum"].as_array() {
        return choose_word(&words.iter().filter_map(Value::as_str).collect::<Vec<_>>(), value);
    }
    let wrong = |value: &Value, allowed: &str| Flaw::value("", describe(value), allowed, type_hint(declared, value));
    match (node["type"].as_str().or(node["type"][0].as_str()), value) {
        (Some("object"), Value::Object(fields)) => walk_fields(schema, node, fields),
        (Some("array"), Value::Array(items)) if has_allowed_length(node, items.len()) => {
            walk_items(schema, &node["items"], items)
        }
        (Some("integer"), value) if node["format"] == "int32" => {
            let whole = value.as_f64().filter(|n| n.fract() == 0.0).and_then(|n| i32::try_from(n as i64).ok());
            *value = whole.ok_or_else(|| wrong(value, "a whole number within ±2147483647"))?.into();
            Ok(())
        }
        (Some("integer"), value) => {
            let widest = if node["format"] == "uint32" { u32::MAX.into() } else { u64::MAX };
            let (least, most) = (node["minimum"].as_u64().unwrap_or(0), node["maximum"].as_u64().unwrap_or(widest));
            // Scripts often write 64.0.
            let whole = value.as_u64().or(value.as_f64().filter(|n| *n >= 0.0 && n.fract() == 0.0).map(|n| n as u64));
            let whole = whole.filter(|whole| (least..=most).contains(whole));
            *value = whole.ok_or_else(|| wrong(value, &format!("a whole number from {least} to {most}")))?.into();
            Ok(())
        }
        (Some("number"), Value::Number(_))
        | (Some("string"), Value::String(_))
        | (Some("boolean"), Value::Bool(_))
        | (None, _) => Ok(()),
        (Some("number"), value) => Err(wrong(value, "a finite number")),
        (Some("string"), value) => Err(Flaw::value("", describe(value), "text", "put it in quotes")),
        (Some("boolean"), value) => Err(wrong(value, "true or false")),
        (Some("array"), value) => Err(wrong(value, &describe_list(node))),
        (Some(_), value) => Err(wrong(value, "an object in braces")),
    }
}

fn walk_items(schema: &Schema, declared: &Value, items: &mut [Value]) -> Result<(), Flaw> {
    // Most of a mesh is numbers, so the schema is asked about them once.
    let takes_numbers = declared["type"] == "number";
    (items.iter_mut().enumerate())
        .filter(|(_, item)| !(takes_numbers && item.is_number()))
        .try_for_each(|(index, item)| walk(schema, declared, item).map_err(|flaw| flaw.within(&format!("[{index}]"))))
}

fn walk_fields(schema: &Schema, node: &Value, fields: &mut Map<String, Value>) -> Result<(), Flaw> {
    let Some(properties) = node["properties"].as_object() else {
        let entry = &node["additionalProperties"];
        return fields
            .iter_mut()
            .try_for_each(|(name, field)| walk(schema, entry, field).map_err(|flaw| flaw.within(name)));
    };
    if let Some(name) = fields.keys().find(|&name| !properties.contains_key(name)) {
        let known: Vec<&str> = properties.keys().map(String::as_str).collect();
        let allowed = format!("one of {}", known.join(", "));
        let absent: Vec<&str> = known.iter().copied().filter(|&known| !fields.contains_key(known)).collect();
        let hint = synonyms::suggest(name, &absent).or_else(|| suggest(name, &absent));
        let hint = hint.unwrap_or_else(|| format!("remove it; a field here is {allowed}"));
        return Err(Flaw {
            path: name.clone(),
            code: Code::UnknownField,
            complaint: "is not a known field".into(),
            allowed,
            hint,
        });
    }
    let mut required = node["required"].as_array().into_iter().flatten().filter_map(Value::as_str);
    if let Some(name) = required.find(|&name| !fields.contains_key(name)) {
        return Err(missing(name, format!("add it. {}", summary(&properties[name]))));
    }
    (fields.iter_mut())
        .try_for_each(|(name, field)| walk(schema, &properties[name], field).map_err(|flaw| flaw.within(name)))
}

fn missing(name: &str, hint: String) -> Flaw {
    Flaw {
        path: name.into(),
        code: Code::MissingField,
        complaint: "is missing".into(),
        allowed: format!("a field {name}"),
        hint,
    }
}

/// Either words that each have a description, or objects told apart by their `type`.
fn choose_variant(schema: &Schema, node: &Value, variants: &[Value], value: &mut Value) -> Result<(), Flaw> {
    let tags: Vec<&str> =
        variants.iter().filter_map(|variant| variant["properties"]["type"]["const"].as_str()).collect();
    if tags.is_empty() {
        let words = variants
            .iter()
            .flat_map(|variant| variant["enum"].as_array().into_iter().flatten().chain([&variant["const"]]));
        return choose_word(&words.filter_map(Value::as_str).collect::<Vec<_>>(), value);
    }
    let hint = format!("give it a type: {}", tags.join(", "));
    let Value::Object(fields) = value else {
        return Err(Flaw::value("", describe(value), "an object in braces", hint));
    };
    choose_word(&tags, fields.get_mut("type").ok_or_else(|| missing("type", hint))?)
        .map_err(|flaw| flaw.within("type"))?;
    variant(node, value).map_or(Ok(()), |chosen| walk(schema, chosen, value))
}

/// `ACESFilmic`, `aces_filmic` and `aces-filmic` are one word.
fn choose_word(words: &[&str], value: &mut Value) -> Result<(), Flaw> {
    let typed = value.as_str().unwrap_or_default();
    if words.contains(&typed) {
        return Ok(());
    }
    let Some(&word) = words.iter().find(|word| letters(word) == letters(typed)) else {
        let hint = suggest(typed, words).unwrap_or_else(|| "letter case does not matter".into());
        return Err(Flaw::value("", describe(value), format!("one of {}", words.join(", ")), hint));
    };
    *value = word.into();
    Ok(())
}

pub fn letters(word: &str) -> String {
    word.chars().filter(|character| character.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

pub fn suggest(typed: &str, names: &[&str]) -> Option<String> {
    let begun = Vec::from_iter(names.iter().filter(|name| name.starts_with(&format!("{typed}-"))));
    if begun.len() > 1 {
        let quoted = Vec::from_iter(begun.iter().map(|name| format!("{name:?}")));
        return Some(format!("did you mean {}?", quoted.join(" or ")));
    }
    nearest(typed, names.iter().copied()).first().map(|name| format!("did you mean {name:?}?"))
}

fn has_allowed_length(node: &Value, length: usize) -> bool {
    (node["minItems"].as_u64().unwrap_or(0)..=node["maxItems"].as_u64().unwrap_or(u64::MAX)).contains(&(length as u64))
}

fn describe_list(node: &Value) -> String {
    match (node["minItems"].as_u64(), node["maxItems"].as_u64()) {
        (Some(least), Some(most)) if least == most => format!("a list of {least}"),
        (Some(least), Some(most)) => format!("a list of {least} to {most}"),
        (Some(least), None) => format!("a list of {least} or more"),
        _ => "a list in square brackets".into(),
    }
}

fn describe(value: &Value) -> String {
    match value {
        Value::Array(items) => format!("a list of {}", items.len()),
        Value::Object(_) => "an object".into(),
        Value::String(text) if matches!(&**text, "Infinity" | "-Infinity" | "NaN") => text.clone(),
        Value::String(text) => format!("{:?}", text.chars().take(60).collect::<String>()),
        other => other.to_string(),
    }
}

fn type_hint(declared: &Value, value: &Value) -> String {
    match value {
        Value::String(text) if text.trim().parse::<f64>().is_ok_and(f64::is_finite) || text.parse::<bool>().is_ok() => {
            "remove the quotes".into()
        }
        Value::String(text) if text.starts_with('#') => "colours are linear RGB, such as [1, 0.5, 0]".into(),
        Value::Null => "give a value or leave the field out; some scripts write NaN as null".into(),
        _ => summary(declared).into(),
    }
}

fn summary(node: &Value) -> &str {
    node["description"].as_str().and_then(|text| text.lines().next()).unwrap_or("Correct the value.")
}
