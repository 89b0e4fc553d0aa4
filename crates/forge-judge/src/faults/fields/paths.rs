//! Finds the fields of a scene by their paths in a case, and changes them.

use std::collections::BTreeMap;

use forge_case::document::to_value;
use forge_oracle::scene::{Object, Scene};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::faults::record::materials_mut;

/// In a path, it stands for every texture slot of a material.
const ANY_SLOT: &str = "*";
/// These say what a thing is, or what it is called.
const NOT_SETTINGS: [&str; 5] = ["type", "name", "parent", "from", "tonemap"];

/// A kind of part of a scene, which is changed as JSON.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Root {
    Lights,
    Materials,
    Fog,
    Environment,
    Skybox,
    Overlay,
    Background,
    Camera,
    Objects,
}

/// One field of every part of a kind.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Field {
    pub root: Root,
    /// Only the parts of this type, such as `spot`.
    pub of: Option<String>,
    pub path: Vec<String>,
}

/// The fields that are the same places of one scene, the most general first, with a value from each place.
pub(super) struct Found {
    pub fields: Vec<Field>,
    pub values: Vec<Value>,
}

impl Root {
    const ALL: [Self; 9] = [
        Self::Lights,
        Self::Materials,
        Self::Fog,
        Self::Environment,
        Self::Skybox,
        Self::Overlay,
        Self::Background,
        Self::Camera,
        Self::Objects,
    ];

    fn prefix(self) -> &'static str {
        match self {
            Self::Lights => "lights[].",
            Self::Materials => "objects[].material.",
            Self::Fog => "fog.",
            Self::Environment => "environment.",
            Self::Skybox => "skybox.",
            Self::Overlay => "overlay.",
            Self::Background => "",
            Self::Camera => "camera.",
            Self::Objects => "objects[].",
        }
    }

    /// Lets `change` edit each such part. It is false if one can no longer be read.
    fn edit(self, scene: &mut Scene, change: &mut dyn FnMut(&mut Value)) -> bool {
        match self {
            Self::Lights => scene.lights.iter_mut().all(|light| through_json(light, change)),
            Self::Materials => materials_mut(scene).all(|material| through_json(material, change)),
            Self::Fog => scene.fog.iter_mut().all(|fog| through_json(fog, change)),
            Self::Skybox => scene.skybox.iter_mut().all(|skybox| through_json(skybox, change)),
            Self::Overlay => scene.overlay.iter_mut().all(|overlay| through_json(overlay, change)),
            Self::Camera => through_json(&mut scene.camera, change),
            Self::Environment => scene.environment.iter_mut().all(|environment| {
                let file = environment.data.take();
                let is_read = through_json(environment, change);
                environment.data = file;
                is_read
            }),
            Self::Background => {
                let mut holder = json!({ "background": scene.background });
                change(&mut holder);
                scene.background = serde_json::from_value(holder["background"].take()).unwrap_or([0.0, 0.0, 0.0, 1.0]);
                true
            }
            Self::Objects => scene.objects.iter_mut().all(|object| {
                let Object { mesh, material, overrides, .. } = object;
                let apart = (mesh.take(), material.take(), std::mem::take(overrides));
                let is_read = through_json(object, change);
                (object.mesh, object.material, object.overrides) = apart;
                is_read
            }),
        }
    }
}

fn through_json<T: Serialize + DeserializeOwned>(part: &mut T, change: &mut dyn FnMut(&mut Value)) -> bool {
    let mut value = to_value(part);
    // It is left out at its default, which a renderer may misread as well as any other value.
    if value.get("normalTexture").is_some() && value.get("normalScale").is_none() {
        value["normalScale"] = json!(1.0);
    }
    change(&mut value);
    serde_json::from_value(value).map(|changed| *part = changed).is_ok()
}

/// The types that a part is of, the most general first. None is every type.
fn types_of(root: Root, part: &Value) -> Vec<Option<String>> {
    let own = part["type"].as_str().filter(|_| root != Root::Camera).or(part["kind"].as_str());
    let wider: &[&str] = match own {
        Some("point" | "spot") => &["punctual", "point or spot"],
        Some("directional") => &["punctual"],
        _ => &[],
    };
    [None].into_iter().chain(wider.iter().copied().chain(own).map(|name| Some(name.into()))).collect()
}

fn is_slot(value: &Value) -> bool {
    value.get("colorSpace").is_some() && value.get("uvSet").is_some()
}

impl Field {
    /// As a case has it, such as `lights[].color`.
    pub fn name(&self) -> String {
        format!("{}{}", self.root.prefix(), self.path.join("."))
    }

    pub fn key(&self) -> &str {
        self.path.last().map_or("", String::as_str)
    }

    /// Replaces each value of the field, or removes it where `change` gives none. False if that leaves no scene.
    pub fn edit(&self, scene: &mut Scene, change: &dyn Fn(Value) -> Option<Value>) -> bool {
        self.root.edit(scene, &mut |part| {
            if types_of(self.root, part).contains(&self.of) {
                edit_at(part, &self.path, change);
            }
        })
    }

    /// Every field that the scene gives a value.
    pub fn all_in(scene: &Scene) -> Vec<Found> {
        let mut places = BTreeMap::<Self, Vec<(usize, Vec<String>, Value)>>::new();
        let mut scene = scene.clone();
        for root in Root::ALL {
            let mut index = 0;
            root.edit(&mut scene, &mut |part| {
                index += 1;
                let types = types_of(root, part);
                walk(part, &mut Vec::new(), &mut |path, is_in_slot, value| {
                    let in_any_slot = is_in_slot.then(|| vec![ANY_SLOT.into(), path[path.len() - 1].clone()]);
                    for own in in_any_slot.into_iter().chain([path.to_vec()]) {
                        for of in types.clone() {
                            let field = Self { root, of, path: own.clone() };
                            places.entry(field).or_default().push((index, path.to_vec(), value.clone()));
                        }
                    }
                });
            });
        }
        let mut found = BTreeMap::<_, Found>::new();
        for (field, places) in places {
            let (at, values): (Vec<_>, _) =
                places.into_iter().map(|(index, path, value)| ((index, path), value)).unzip();
            found.entry((field.root, at)).or_insert(Found { fields: Vec::new(), values }).fields.push(field);
        }
        found.into_values().collect()
    }
}

fn walk(holder: &Value, path: &mut Vec<String>, visit: &mut dyn FnMut(&[String], bool, &Value)) {
    let settings = holder.as_object().into_iter().flatten();
    for (key, value) in settings.filter(|(key, value)| !NOT_SETTINGS.contains(&key.as_str()) && !value.is_null()) {
        path.push(key.clone());
        visit(path, is_slot(holder), value);
        walk(value, path, visit);
        path.pop();
    }
}

fn edit_at(holder: &mut Value, path: &[String], change: &dyn Fn(Value) -> Option<Value>) {
    let Some(fields) = holder.as_object_mut() else { return };
    match path {
        [key] => {
            if let Some(changed) = fields.remove(key).filter(|value| !value.is_null()).and_then(change) {
                fields.insert(key.clone(), changed);
            }
        }
        [any, rest @ ..] if any == ANY_SLOT => {
            fields.values_mut().for_each(|inner| edit_at(inner, if is_slot(inner) { rest } else { path }, change))
        }
        [key, rest @ ..] => fields.get_mut(key).into_iter().for_each(|inner| edit_at(inner, rest, change)),
        [] => {}
    }
}
