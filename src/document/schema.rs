//! The JSON Schema of a stored type, and how to step through it.

use schemars::JsonSchema;
use serde_json::Value;

pub struct Schema(Value);

impl Schema {
    pub fn of<T: JsonSchema>() -> Self {
        Self(schemars::schema_for!(T).to_value())
    }

    pub fn root(&self) -> &Value {
        &self.0
    }

    /// Follows a reference, and steps into the non-null side of an option.
    pub(super) fn resolve<'a>(&'a self, node: &'a Value) -> &'a Value {
        let referred = node["$ref"].as_str().and_then(|reference| self.0.pointer(reference.trim_start_matches('#')));
        referred.or_else(|| node["anyOf"].get(0)).map_or(node, |next| self.resolve(next))
    }
}

/// The variant of a tagged union that `value` names.
pub(super) fn variant<'a>(node: &'a Value, value: &Value) -> Option<&'a Value> {
    node["oneOf"].as_array()?.iter().find(|variant| variant["properties"]["type"]["const"] == value["type"])
}
