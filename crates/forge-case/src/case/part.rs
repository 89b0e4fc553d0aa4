//! One entity of a scene, and edits to it.

use forge_oracle::scene::{Camera, Fog, Light, Object, Scene};
use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use crate::document::{self, Flaw};

#[derive(Clone, Debug)]
pub enum Part {
    Camera(Box<Camera>),
    Object(Box<Object>),
    Light(Box<Light>),
    Fog(Fog),
}

impl Part {
    /// Each with the name by which a step knows it.
    pub fn all_of(scene: &Scene) -> impl Iterator<Item = (String, Self)> {
        let objects = scene.objects.iter().enumerate().map(|(at, object)| {
            (object.name.clone().unwrap_or(format!("objects[{at}]")), Self::Object(object.clone().into()))
        });
        let lights =
            scene.lights.iter().enumerate().map(|(at, &light)| (format!("lights[{at}]"), Self::Light(light.into())));
        let camera = ("camera".into(), Self::Camera(scene.camera.clone().into()));
        [camera].into_iter().chain(objects).chain(lights).chain(scene.fog.map(|fog| ("fog".into(), Self::Fog(fog))))
    }

    /// A scene without its objects, lights and fog.
    pub fn stage(scene: &Scene) -> Scene {
        let mut stage = scene.clone();
        (stage.objects, stage.lights, stage.fog) = Default::default();
        stage
    }

    pub fn edited(&self, set: &Map<String, Value>) -> Result<Self, Flaw> {
        Ok(match self {
            Self::Camera(camera) => Self::Camera(patched(&**camera, set)?.into()),
            Self::Object(object) => Self::Object(patched(&**object, set)?.into()),
            Self::Light(light) => Self::Light(patched(light, set)?),
            Self::Fog(fog) => Self::Fog(patched_fog(*fog, set)?),
        })
    }

    /// Fog may be anything, since refusing it is the engine's job. `stage` is a valid scene with nothing in it.
    pub(super) fn check(&self, stage: &Scene) -> Result<(), Flaw> {
        let mut scene = stage.clone();
        match self {
            Self::Camera(camera) => scene.camera = (**camera).clone(),
            Self::Object(object) => {
                // Its parent is not in this scene.
                let mut orphan = (**object).clone();
                orphan.parent = None;
                scene.objects.push(orphan);
            }
            Self::Light(light) => scene.lights.push(**light),
            Self::Fog(_) => {}
        }
        scene.validate().map_err(|error| {
            Flaw::value(error.field.split_once('.').map_or("", |path| path.1), error.actual, error.allowed, error.hint)
        })
    }
}

fn patched<T: Serialize + DeserializeOwned + JsonSchema>(whole: &T, set: &Map<String, Value>) -> Result<T, Flaw> {
    let (before, patch) = (document::to_value(whole), set.clone().into());
    let mut after = before.clone();
    json_patch::merge(&mut after, &patch);
    let mut probe = after.clone();
    restore_idle_nulls(&mut probe, &before, &patch);
    match (probe != after).then(|| document::part_from_value::<T>(probe)) {
        Some(Err(flaw)) if flaw.is_unknown_field() => Err(flaw),
        _ => document::part_from_value(after),
    }
}

/// A merge drops a null that removed nothing, though its name may be misspelt.
fn restore_idle_nulls(after: &mut Value, before: &Value, patch: &Value) {
    let (Some(after), Some(patch)) = (after.as_object_mut(), patch.as_object()) else { return };
    for (name, change) in patch {
        match after.get_mut(name) {
            Some(field) => restore_idle_nulls(field, &before[name], change),
            None if before.get(name).is_none() => drop(after.insert(name.clone(), Value::Null)),
            None => {}
        }
    }
}

/// JSON has no NaN or infinity, so they are checked as zeros and put back afterwards.
fn patched_fog(mut fog: Fog, set: &Map<String, Value>) -> Result<Fog, Flaw> {
    fn not_finite(value: &Value) -> Option<f64> {
        value.as_str()?.parse().ok().filter(|number: &f64| !number.is_finite())
    }
    fn zeroed(value: &Value) -> Value {
        match value {
            Value::Array(items) => items.iter().map(zeroed).collect(),
            _ => not_finite(value).map_or(value.clone(), |_| 0.into()),
        }
    }
    if let Some(name) = ["kind", "near", "far"].into_iter().find(|name| set.contains_key(*name)) {
        return Err(Flaw::value(name, "given", "left out of an edit", "a sequence has only height fog"));
    }
    let typed = patched(&Fog::default(), &set.iter().map(|(name, value)| (name.clone(), zeroed(value))).collect())?;
    for (name, value) in set {
        match &**name {
            "color" => fog.color = std::array::from_fn(|at| not_finite(&value[at]).unwrap_or(typed.color[at])),
            "density" => fog.density = not_finite(value).unwrap_or(typed.density),
            "heightFalloff" => fog.height_falloff = not_finite(value).unwrap_or(typed.height_falloff),
            "maxOpacity" => fog.max_opacity = not_finite(value).unwrap_or(typed.max_opacity),
            _ => {}
        }
    }
    Ok(fog)
}
