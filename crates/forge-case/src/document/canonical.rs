//! Hashes that depend on what a document means, not on how it was typed.

use std::borrow::Borrow;

use serde_json::Value;
use sha2::{Digest, Sha256};

use super::schema::{Schema, variant};

pub fn sha256(bytes: &[u8]) -> String {
    hex::encode(Sha256::digest(bytes))
}

/// Keys are sorted and defaults left out, so that a new optional field changes no old hash.
pub fn canonical_hash(schema: &Schema, value: &Value) -> String {
    let mut hasher = Hasher { schema, state: Sha256::new() };
    hasher.value(schema.root(), value);
    hex::encode(hasher.state.finalize())
}

/// The hash that `object` would have if its empty list `field` held `items`, which are never all in memory.
pub fn canonical_hash_by_item(
    schema: &Schema,
    object: &Value,
    field: &str,
    mut items: impl Iterator<Item = Value>,
) -> String {
    let mut hasher = Hasher { schema, state: Sha256::new() };
    hasher.object(schema.root(), object, |hasher, name, node, value| {
        if name == field { hasher.list(node, &mut items) } else { hasher.value(node, value) }
    });
    hex::encode(hasher.state.finalize())
}

struct Hasher<'a> {
    schema: &'a Schema,
    state: Sha256,
}

impl Hasher<'_> {
    fn value(&mut self, node: &Value, value: &Value) {
        match value {
            Value::Object(_) => self.object(node, value, |hasher, _, node, field| hasher.value(node, field)),
            Value::Array(items) => self.list(node, items.iter()),
            // The bits, since libraries change how they print numbers. Adding zero turns −0 into 0.
            Value::Number(number) => {
                let mut digits = [0; 16];
                hex::encode_to_slice((number.as_f64().unwrap_or_default() + 0.0).to_be_bytes(), &mut digits)
                    .expect("eight bytes are sixteen digits");
                self.state.update(digits);
            }
            Value::String(string) => self.state.update(format!("{}\"{string}", string.len())),
            Value::Bool(_) | Value::Null => self.state.update(value.to_string()),
        }
    }

    /// `write` is given the name, schema and value of each field that counts.
    fn object(&mut self, node: &Value, object: &Value, mut write: impl FnMut(&mut Self, &str, &Value, &Value)) {
        let node = self.schema.resolve(node);
        let properties = &variant(node, object).unwrap_or(node)["properties"];
        let mut kept: Vec<_> = (object.as_object().into_iter().flatten())
            .filter(|&(name, field)| !field.is_null() && properties[name]["default"] != *field)
            .collect();
        kept.sort_by_key(|&(name, _)| name);
        self.state.update("{");
        for (name, field) in kept {
            self.state.update(format!("{name}:"));
            write(self, name, &properties[name], field);
            self.state.update(",");
        }
        self.state.update("}");
    }

    fn list(&mut self, node: &Value, items: impl Iterator<Item = impl Borrow<Value>>) {
        let node = &self.schema.resolve(node)["items"];
        self.state.update("[");
        for item in items {
            self.value(node, item.borrow());
            self.state.update(",");
        }
        self.state.update("]");
    }
}
