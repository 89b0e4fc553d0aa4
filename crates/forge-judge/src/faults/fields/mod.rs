//! Families of faults, each of which any field of a scene may have.

mod paths;

use std::f64::consts::PI;
use std::sync::Arc;

use forge_case::case::Case;
use forge_oracle::scene::{Material, Mesh, Scene};
use forge_oracle::{Encoding, srgb};
use serde_json::{Value, json};

use super::record::{draws, materials_mut};
use super::{Context, Model, Plant, Record, Step};
use paths::{Field, Found, Root};

const FAMOUS_FACTORS: [(f64, &str); 8] = [
    (-1.0, "the field's sign is reversed; check its handedness, or which way it turns"),
    (PI, "the factor is π: the field is in other units"),
    (1.0 / PI, "the factor is 1/π: the field is in other units"),
    (4.0 * PI, "the factor is 4π: candela are converted to lumens"),
    (PI / 180.0, "the factor is π/180: degrees are converted to radians twice"),
    (180.0 / PI, "the factor is 180/π: degrees are taken for radians"),
    (2.0, "the factor is 2: a half size or a half angle is taken for the whole, or the other way about"),
    (0.5, "the factor is 1/2: a whole size or a whole angle is taken for the half, or the other way about"),
];

const DIM_HINT: &str = "an intensity below this goes through the gamma curve with the colour; multiply after decoding";
const FAMOUS_UNITS: [(f64, &str); 4] = [(1.0, DIM_HINT), (PI, DIM_HINT), (4.0 * PI, DIM_HINT), (16.0 * PI, DIM_HINT)];

type Curve = (&'static str, fn(f64) -> f64);

const CURVES: [Curve; 4] = [
    ("srgb-decoded", |value| Encoding::Srgb.decode(value)),
    ("srgb-encoded", srgb::encode),
    ("power-2.2", |value| Encoding::Power22.decode(value)),
    ("power-1/2.2", |value| Encoding::Power22.encode(value)),
];

/// The values of each choice that a field may have.
const CHOICES: [&[&str]; 4] = [
    &["srgb", "linear"],
    &["repeat", "clamp", "mirror"],
    &["nearest", "linear"],
    &["opaque", "mask", "blend", "additive"],
];

pub(super) fn records() -> Vec<Record> {
    let is_glossy = |case: &Case| case.traits().contains("low-roughness");
    let has_mask = |case: &Case| draws(case, |_, material| material.alpha().cutoff != 0.5);
    let has_wrap =
        |case: &Case| draws(case, |_, material| material.all_slots().any(|own| own.wrap_u != Default::default()));
    vec![
        Record::new("field-ignored", "the picture is right for this field's default; it does not reach the shader")
            .models(|context| [each_field(context, ignored), ignored_in_meshes(context)].into_iter().flatten())
            .planted(plant(Root::Materials, "alpha.cutoff", |_| None).only(has_mask)),
        Record::new("field-colour-space", "the field is linear, and needs no conversion")
            .models(|context| [each_field(context, curved), curved_in_meshes(context)].into_iter().flatten())
            .planted(plant(Root::Materials, "baseColor", |own| Some(mapped(own, CURVES[0].1))).only(is_glossy)),
        Record::new("field-misread", "the picture is right for this other value of the field")
            .models(|context| each_field(context, misread))
            .planted(plant(Root::Materials, "*.wrapU", |_| Some(json!("mirror"))).only(has_wrap)),
        Record::new("field-scaled", "the field is in other units, or is applied twice")
            .models(|context| each_field(context, scaled))
            .planted(
                plant(Root::Fog, "density", |own| Some(mapped(own, |density| density * 2.2)))
                    .only(|case| case.scene.fog.is_some() && !case.scene.lights.is_empty()),
            ),
    ]
}

fn plant(root: Root, path: &str, change: fn(Value) -> Option<Value>) -> Plant {
    let field = Field { root, of: None, path: path.split('.').map(String::from).collect() };
    Plant { scene: Box::new(move |case| _ = field.edit(&mut case.scene, &change)), ..Plant::default() }
}

/// Encodes every colour of the materials and the lights as sRGB.
pub(super) fn encode_colors(scene: &mut Scene) {
    let paths = [(Root::Lights, "color"), (Root::Lights, "groundColor"), (Root::Materials, "color")];
    for (root, key) in paths.into_iter().chain([(Root::Materials, "baseColor"), (Root::Materials, "emissive")]) {
        Field { root, of: None, path: vec![key.into()] }.edit(scene, &|color| Some(mapped(color, srgb::encode)));
    }
    let slots = materials_mut(scene).filter_map(|material| match material {
        Material::Unlit { texture, .. } | Material::Lambert { texture, .. } | Material::Standard { texture, .. } => {
            texture.as_mut()
        }
        _ => None,
    });
    slots.for_each(|slot| slot.color_space = forge_oracle::scene::ColorSpace::Linear);
}

/// A model's form has only what `models` gave it, and gains its field here.
fn each_field(context: &Context, models: fn(&Found) -> Vec<Model>) -> Vec<Model> {
    let named = |found: &Found, model: Model| {
        let form = |field: &Field| {
            let mut form = model.form.clone();
            form["field"] = json!(field.name() + form["field"].as_str().unwrap_or_default());
            field.of.iter().for_each(|of| form["of"] = json!(of));
            form
        };
        let mut synonyms = Vec::from_iter(found.fields.iter().map(form));
        Model { form: synonyms.remove(0), synonyms, ..model }
    };
    let fields = Field::all_in(&context.case.scene);
    fields.iter().flat_map(|found| models(found).into_iter().map(move |model| named(found, model))).collect()
}

fn changing(field: &Field, change: impl Fn(Value) -> Option<Value> + Send + Sync + 'static) -> Step {
    let field = field.clone();
    Step::Misread(Arc::new(move |scene| field.edit(scene, &change)))
}

/// A number, or the first three of a list, so that an alpha is left alone.
fn mapped(mut value: Value, map: impl Fn(f64) -> f64) -> Value {
    let numbers = if let Value::Array(items) = &mut value { &mut items[..] } else { std::slice::from_mut(&mut value) };
    for number in numbers.iter_mut().take(3) {
        *number = number.as_f64().map_or(number.clone(), |own| json!(map(own)));
    }
    value
}

/// The numbers of a value that is a measure or a list of them. A whole number is a count.
fn measures(value: &Value) -> Vec<f64> {
    let items = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
    items.iter().filter(|item| item.is_f64()).filter_map(Value::as_f64).collect()
}

fn is_color(field: &Field) -> bool {
    field.key().ends_with("olor") || ["emissive", "background"].contains(&field.key())
}

fn ignored(Found { fields, .. }: &Found) -> Vec<Model> {
    vec![Model::new(changing(&fields[0], |_| None))]
}

fn scaled(Found { fields, values }: &Found) -> Vec<Model> {
    let field = fields[0].clone();
    let is_set = |axis: usize| values.iter().any(|value| measures(value).get(axis).is_some_and(|&own| own != 0.0));
    // A light's intensity scales its colour.
    if !(0..3).any(is_set) || field.root == Root::Lights && field.key() == "color" {
        return Vec::new();
    }
    let negated = |axis: usize| {
        let negate = move |mut value: Value| {
            value[axis] = json!(-value[axis].as_f64()?);
            Some(value)
        };
        Model::new(changing(&field, negate)).form(json!({ "field": format!("[{axis}]"), "k": -1.0 }))
    };
    let axes = (0..3).filter(|&axis| values[0].is_array() && !is_color(&field) && is_set(axis));
    let mut models = Vec::from_iter(axes.map(negated));

    let mut starts = vec![[0.9], [0.5], [2.0], [-1.0]];
    starts.extend([[PI / 180.0], [180.0 / PI]].into_iter().filter(|_| field.key().ends_with("Deg")));
    let step = move |k: &[f64]| {
        let k = k[0];
        changing(&field, move |value| Some(mapped(value, |own| own * k)))
    };
    // A factor this near to 1 would fit many small errors.
    let fitted = Model::fitted(&["k"], starts, step).only(|k| (k[0] - 1.0).abs() >= 0.005);
    models.push(Model { famous: &FAMOUS_FACTORS, ..fitted });
    models
}

fn curved(Found { fields, .. }: &Found) -> Vec<Model> {
    let field = fields[0].clone();
    if field.root == Root::Lights && field.key() == "intensity" {
        let step = move |unit: &[f64]| {
            let unit = unit[0];
            let dimmed = move |own: f64| if own < unit { unit * Encoding::Power22.decode(own / unit) } else { own };
            changing(&field, move |value| Some(mapped(value, dimmed)))
        };
        let model = Model::fitted(&["below"], [1.0, PI, 4.0 * PI, 16.0 * PI, 1000.0].map(|unit| [unit]), step);
        return vec![Model {
            famous: &FAMOUS_UNITS,
            ..model.form(json!({ "curve": "power-2.2" })).only(|unit| unit[0] > 0.0)
        }];
    }
    let may_be_converted = is_color(&field) || ["roughness", "metalness", "opacity"].contains(&field.key());
    let model = |(name, curve): Curve| {
        Model::new(changing(&field, move |value| Some(mapped(value, curve)))).form(json!({ "curve": name }))
    };
    CURVES.into_iter().filter(|_| may_be_converted).map(model).collect()
}

fn misread(Found { fields, values }: &Found) -> Vec<Model> {
    let is_among = |choices: &&&[&str]| values.iter().all(|value| choices.iter().any(|choice| value == choice));
    let mut others = Vec::from_iter(CHOICES.iter().filter(is_among).flat_map(|choices| choices.iter()));
    others.retain(|choice| values.iter().any(|value| value != *choice));
    let model = |&choice: &&'static str| {
        Model::new(changing(&fields[0], move |_| Some(json!(choice)))).form(json!({ "as": choice }))
    };
    others.into_iter().map(model).collect()
}

/// A mesh is too large to be changed as JSON. `field` is within it.
fn in_meshes(context: &Context, field: &str, edit: impl Fn(&mut Mesh) + Send + Sync + 'static) -> Option<Model> {
    let changes = |mesh: &Mesh| {
        let mut changed = mesh.clone();
        edit(&mut changed);
        changed != *mesh
    };
    context.case.scene.objects.iter().filter_map(|object| object.mesh.as_ref()).any(changes).then(|| {
        let step = Step::edit(move |scene| scene.objects.iter_mut().flat_map(|own| &mut own.mesh).for_each(&edit));
        Model::new(step).form(json!({ "field": format!("objects[].mesh.{field}") }))
    })
}

fn ignored_in_meshes(context: &Context) -> Vec<Model> {
    let mut models = Vec::new();
    let mut add = |field, edit: fn(&mut Mesh)| models.extend(in_meshes(context, field, edit));
    add("normals", |mesh| (mesh.normals, mesh.tangents) = (None, None));
    add("tangents", |mesh| mesh.tangents = None);
    add("colors", |mesh| mesh.colors = None);
    add("colors[][3]", |mesh| mesh.colors.iter_mut().flatten().for_each(|color| color[3] = 1.0));
    add("morphTargets[].normals", |mesh| mesh.morph_targets.iter_mut().for_each(|own| own.normals = None));
    add("morphTargets[].tangents", |mesh| mesh.morph_targets.iter_mut().for_each(|own| own.tangents = None));
    models
}

fn curved_in_meshes(context: &Context) -> Vec<Model> {
    let model = |(field, channels): (&str, std::ops::Range<usize>), (name, curve): Curve| {
        let mut model = in_meshes(context, field, move |mesh| {
            let values = mesh.colors.iter_mut().flatten().flat_map(|color| &mut color[channels.clone()]);
            values.for_each(|value| *value = curve(*value).min(value.max(1.0)));
        })?;
        model.form["curve"] = json!(name);
        Some(model)
    };
    CURVES
        .into_iter()
        .flat_map(|curve| [model(("colors", 0..3), curve), model(("colors[][3]", 3..4), curve)])
        .flatten()
        .collect()
}
