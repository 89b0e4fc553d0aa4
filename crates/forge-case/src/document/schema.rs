//! The JSON Schema of a stored type, and how to step through it.

use schemars::JsonSchema;
use serde_json::Value;

/// Keywords that say nothing of which values are allowed.
const ANNOTATIONS: [&str; 6] = ["$schema", "default", "description", "format", "title", "writeOnly"];
/// Those that `conform` holds a value to, besides the ones that hold further schemas.
const CONSTRAINTS: [&str; 8] =
    ["$ref", "const", "enum", "maxItems", "minItems", "required", "type", "x-infinity-is-null"];

pub struct Schema(Value);

impl Schema {
    /// # Panics
    /// If the type's schema has a keyword that is not checked here, and so would be published but not enforced.
    pub fn of<T: JsonSchema>() -> Self {
        let schema = schemars::schema_for!(T).to_value();
        if let Some(keyword) = unknown_keyword(&schema) {
            panic!("the schema of {} uses {keyword}, which is not checked", T::schema_name());
        }
        Self(schema)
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

fn unknown_keyword(node: &Value) -> Option<&str> {
    let is_integer = node["type"] == "integer" || node["type"][0] == "integer";
    node.as_object()?.iter().find_map(|(keyword, value)| match (keyword.as_str(), value) {
        ("$defs" | "properties", Value::Object(schemas)) => schemas.values().find_map(unknown_keyword),
        ("anyOf" | "oneOf", Value::Array(schemas)) => schemas.iter().find_map(unknown_keyword),
        ("additionalProperties" | "items", schema) => unknown_keyword(schema),
        ("maximum" | "minimum", _) if is_integer => None,
        (keyword, _) => (!ANNOTATIONS.contains(&keyword) && !CONSTRAINTS.contains(&keyword)).then_some(keyword),
    })
}

#[test]
#[should_panic(expected = "uses maximum, which is not checked")]
fn a_limit_that_would_not_be_enforced_is_refused() {
    #[derive(JsonSchema)]
    struct Lamp {
        #[schemars(range(max = 1.0))]
        _share: f64,
    }
    Schema::of::<Vec<Lamp>>();
}
