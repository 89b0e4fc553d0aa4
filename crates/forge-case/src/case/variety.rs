//! Real bugs hide at values that nobody tried, so these tests hold the bundled cases to a variety of them.

use std::collections::BTreeSet;

use forge_oracle::scene::Scene;
use serde_json::Value;

use super::{Case, bundled};
use crate::document::{Document, to_value};
use crate::text::word;

/// The name of a type, with its variant if it has several, and the name of a field.
type Field = (String, String);

/// A kind of object in the schema.
struct Shape {
    name: String,
    variant: Option<&'static Value>,
    fields: &'static serde_json::Map<String, Value>,
}

fn scenes() -> Vec<Scene> {
    let shots = |case: &Case| case.timeline().map_or(vec![case.clone()], |timeline| timeline.shots);
    bundled().unwrap().iter().flat_map(|entry| shots(&entry.case)).map(|shot| shot.scene).collect()
}

fn shapes(schema: &'static Value, name: &str) -> Vec<Shape> {
    if let Some(reference) = schema["$ref"].as_str() {
        return shapes(Case::schema().root().pointer(&reference[1..]).unwrap(), reference.rsplit('/').next().unwrap());
    }
    let choices = ["oneOf", "anyOf"].into_iter().filter_map(|key| schema[key].as_array()).flatten();
    let mut found = Vec::from_iter(choices.chain(schema.get("items")).flat_map(|inner| shapes(inner, name)));
    if let Some(fields) = schema["properties"].as_object() {
        let variant = schema["properties"]["type"].get("const");
        let name = variant.map_or(name.into(), |variant| format!("{name} {variant}"));
        found.push(Shape { name, variant, fields });
    }
    found
}

fn every_field(schema: &'static Value, found: &mut BTreeSet<Field>) {
    for shape in shapes(schema, "") {
        for (field, inner) in shape.fields {
            if found.insert((shape.name.clone(), field.clone())) {
                every_field(inner, found);
            }
        }
    }
}

/// Calls `visit` with each field of `value` that is not at its default.
fn walk(value: &Value, schema: &'static Value, visit: &mut impl FnMut(Field, &Value)) {
    let Some(object) = value.as_object() else {
        let items = value.as_array().into_iter().flatten();
        return items.filter(|item| item.is_object()).for_each(|item| walk(item, schema, visit));
    };
    for shape in shapes(schema, "").into_iter().filter(|shape| shape.variant.is_none_or(|tag| *tag == value["type"])) {
        for (field, own) in object.iter().filter(|(field, own)| shape.fields[*field]["default"] != **own) {
            visit((shape.name.clone(), field.clone()), own);
            walk(own, &shape.fields[field], visit);
        }
    }
}

/// The fields of a scene that `is_chosen`, and to which no bundled case gives a value that `is_varied`.
fn unvaried(is_chosen: impl Fn(&str) -> bool, is_varied: impl Fn(&Value) -> bool) -> BTreeSet<Field> {
    let schema = &Case::schema().root()["properties"]["scene"];
    let mut left = BTreeSet::new();
    every_field(schema, &mut left);
    left.retain(|(_, field)| is_chosen(field));
    assert!(left.len() > 5);
    for scene in scenes() {
        walk(&to_value(&scene), schema, &mut |field, value| _ = is_varied(value) && left.remove(&field));
    }
    left
}

#[test]
fn every_field_has_a_value_that_is_not_its_default() {
    // Reading a case turns each `file` into `data`.
    assert_eq!(unvaried(|field| field != "file", |_| true), [].into());
}

#[test]
fn every_direction_has_a_value_off_the_axes() {
    let is_direction = |field: &str| ["direction", "up", "u", "v", "facing", "axis", "rotationDeg"].contains(&field);
    let is_oblique = |value: &Value| match value.as_array() {
        Some(components) => components.iter().all(|component| *component != 0.0),
        None => value.as_f64().is_some_and(|degrees| degrees % 90.0 != 0.0),
    };
    assert_eq!(unvaried(is_direction, is_oblique), [].into());
}

#[test]
fn every_material_is_drawn_in_every_alpha_mode() {
    let definitions = &Case::schema().root()["$defs"];
    let modes = definitions["AlphaMode"]["oneOf"].as_array().unwrap().len();
    let materials = shapes(&definitions["Material"], "").len();
    let mut crossed = BTreeSet::new();
    for scene in scenes() {
        for material in scene.objects.iter().flat_map(|object| object.materials()) {
            crossed.insert((to_value(material)["type"].to_string(), word(&scene.resolve(material).alpha().mode)));
        }
    }
    assert_eq!(crossed.len(), materials * modes, "{crossed:?}");
}
