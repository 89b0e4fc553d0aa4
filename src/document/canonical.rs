//! Hashes that depend on what a document means, not on how it was typed.

use serde_json::Value;
use sha2::{Digest, Sha256};

use super::schema::{Schema, variant};

pub fn sha256(bytes: &[u8]) -> String {
    hex::encode(Sha256::digest(bytes))
}

/// Keys are sorted and defaults left out, so that a new optional field changes no old hash.
pub fn canonical_hash(schema: &Schema, value: &Value) -> String {
    let mut text = String::new();
    write(schema, schema.root(), value, &mut text);
    sha256(text.as_bytes())
}

fn write(schema: &Schema, node: &Value, value: &Value, text: &mut String) {
    match value {
        Value::Object(fields) => {
            let node = schema.resolve(node);
            let properties = &variant(node, value).unwrap_or(node)["properties"];
            let mut kept: Vec<_> = fields
                .iter()
                .filter(|&(name, field)| !field.is_null() && properties[name]["default"] != *field)
                .collect();
            kept.sort_by_key(|&(name, _)| name);
            text.push('{');
            for (name, field) in kept {
                text.push_str(&format!("{name}:"));
                write(schema, &properties[name], field, text);
                text.push(',');
            }
            text.push('}');
        }
        Value::Array(items) => {
            let node = &schema.resolve(node)["items"];
            text.push('[');
            for item in items {
                write(schema, node, item, text);
                text.push(',');
            }
            text.push(']');
        }
        // The bits, since libraries change how they print numbers. Adding zero turns −0 into 0.
        Value::Number(number) => {
            text.push_str(&format!("{:016x}", (number.as_f64().unwrap_or_default() + 0.0).to_bits()));
        }
        Value::String(string) => text.push_str(&format!("{}\"{string}", string.len())),
        Value::Bool(_) | Value::Null => text.push_str(&value.to_string()),
    }
}
