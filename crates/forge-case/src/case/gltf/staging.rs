//! Gives a case the camera, image size and lights that it leaves to its model.

use anyhow::{Result, bail};
use forge_oracle::scene::{Camera, Material, Scene};
use glam::DVec3;
use serde_json::{Value, json};

use super::NameOrIndex;
use super::format::{Root, item};
use super::nodes::Contents;
use super::view::{Axes, View, has_aspect, image_size};
use crate::document;

/// Unless a case names it, a camera in which the model's rectangle fills less of the frame than this is moved closer.
const LEAST_SHARE_FILLED: f64 = 0.08;

/// Adds to `scene` what its own fields do not say. Returns how many of its lights, at the end, are the model's.
pub(super) fn stage(
    scene: &mut Value,
    root: &Root,
    contents: &Contents,
    wanted: Option<&NameOrIndex>,
    notes: &mut Vec<String>,
) -> Result<usize> {
    let given = |name| scene[name].as_f64().filter(|side| *side > 0.0);
    let given = [given("width"), given("height")];
    let given_aspect = given[0].zip(given[1]).map(|(width, height)| width / height);
    let is_placed = !scene["camera"]["position"].is_null();
    let points = vertices(contents);

    let mut view = match own_view(root, contents, wanted, &points, notes)? {
        Some(own) if wanted.is_some() || is_placed || own.share_filled(&points) >= LEAST_SHARE_FILLED => own,
        Some(own) => {
            notes.push(
                "the model is small in its own camera's view, so that was moved closer; name the camera to keep it"
                    .into(),
            );
            View::framing(&points, own.axes, given_aspect)
        }
        None if is_placed => {
            let mut view = View::framing(&points, Axes::three_quarters(), given_aspect.or(Some(1.0)));
            // Its clip planes and its roll suit only the place that it chose.
            let reach = view.camera["far"].as_f64().unwrap_or(1.0);
            let eye = serde_json::from_value::<[f64; 3]>(scene["camera"]["position"].clone()).unwrap_or_default();
            let distance = DVec3::from(eye).distance(middle(&points).into());
            view.camera = json!({ "type": "perspective", "fovYDeg": 40, "target": middle(&points), "near": reach / 100.0, "far": distance + reach * 10.0 });
            view
        }
        None => {
            notes.push("the model has no camera, so one was placed to see all of it".into());
            View::framing(&points, Axes::three_quarters(), given_aspect)
        }
    };
    if !scene["objects"].is_null() {
        // Clip planes that fit the model would cut off what the case adds, such as a floor.
        let usual = Camera::perspective([0.0, 0.0, 1.0], [0.0; 3], 40.0);
        let [near, far] = ["near", "far"].map(|plane| view.camera[plane].as_f64());
        view.camera["near"] = json!(near.map_or(usual.near, |near| near.min(usual.near)));
        view.camera["far"] = json!(far.map_or(usual.far, |far| far.max(usual.far)));
    }
    set_size(scene, given, view.aspect, notes);
    set_camera(scene, view.camera);

    let is_lit = contents.objects.iter().any(|object| !matches!(object.material, Some(Material::Unlit { .. })));
    if contents.lights.is_empty() && scene["lights"].is_null() && scene["environment"].is_null() && is_lit {
        notes.push("the model has no light, so two directional ones were added".into());
        scene["lights"] = axes_of(&scene["camera"]).unwrap_or(view.axes).lights().into();
    }
    match &mut scene["lights"] {
        Value::Array(own) => own.extend(contents.lights.iter().cloned()),
        absent @ Value::Null => *absent = contents.lights.clone().into(),
        _ => {}
    }
    Ok(contents.lights.len())
}

/// In the world, with morph targets and skins applied.
fn vertices(contents: &Contents) -> Vec<DVec3> {
    let mut scene = Scene::new(Camera::perspective([0.0, 0.0, 1.0], [0.0; 3], 40.0));
    let mut points = Vec::new();
    for object in &contents.objects {
        let mut bare = object.clone();
        bare.material = Some(Material::unlit([1.0; 3]));
        scene.objects = vec![bare];
        // The case's own check refuses one that is not valid, with its node's name.
        if scene.validate().is_ok() {
            points.extend(scene.parts().iter().flat_map(|part| scene.triangles(part).positions).map(DVec3::from));
        }
    }
    points
}

fn middle(points: &[DVec3]) -> [f64; 3] {
    let extreme = |of: fn(DVec3, DVec3) -> DVec3| points.iter().copied().reduce(of).unwrap_or_default();
    extreme(DVec3::min).midpoint(extreme(DVec3::max)).into()
}

fn own_view(
    root: &Root,
    contents: &Contents,
    wanted: Option<&NameOrIndex>,
    points: &[DVec3],
    notes: &mut Vec<String>,
) -> Result<Option<View>> {
    let mut cameras = Vec::new();
    for &(node, to_world) in &contents.cameras {
        let node = &root.nodes[node];
        let camera = item(&root.cameras, node.camera.unwrap_or_default(), "camera")?;
        cameras.push(([node.name.as_deref(), camera.name.as_deref()], camera, to_world));
    }
    let label = |(index, (names, ..)): (usize, &([Option<&str>; 2], _, _))| {
        names[0].or(names[1]).map_or(index.to_string(), |name| format!("{name:?}"))
    };
    let listed = Vec::from_iter(cameras.iter().enumerate().map(label)).join(", ");
    let is_wanted = |(index, (names, ..)): &(usize, &([Option<&str>; 2], _, _))| {
        wanted.is_none_or(|wanted| names.iter().any(|name| wanted.is(*index, *name)))
    };
    match (cameras.iter().enumerate().find(is_wanted), wanted) {
        (Some((_, &(_, camera, to_world))), _) => {
            notes.extend(
                (cameras.len() > 1 && wanted.is_none())
                    .then(|| format!("of the model's cameras, {listed}, the first is used")),
            );
            View::of_camera(camera, to_world, points).map(Some)
        }
        (None, Some(wanted)) => {
            bail!(super::Unmatched(format!("it has no camera {wanted}; its cameras are [{listed}]")))
        }
        (None, None) => Ok(None),
    }
}

fn set_size(scene: &mut Value, given: [Option<f64>; 2], stated_aspect: Option<f64>, notes: &mut Vec<String>) {
    let aspect = stated_aspect.unwrap_or(1.0).clamp(1.0 / 64.0, 64.0);
    let size = match given {
        [Some(width), Some(height)] => [width, height],
        [Some(width), None] => [width, (width / aspect).round().max(1.0)],
        [None, Some(height)] => [(height * aspect).round().max(1.0), height],
        [None, None] => image_size(aspect),
    };
    let [width, height] = size;
    if let Some(aspect) = stated_aspect.filter(|&aspect| !has_aspect(size, aspect)) {
        notes.push(format!(
            "the camera's aspect ratio is {aspect:.5}, and the view has that of its {width}×{height} pixels"
        ));
    }
    for (name, side) in [("width", width), ("height", height)] {
        if scene[name].is_null() {
            scene[name] = json!(side);
        }
    }
}

/// The case's own fields win.
fn set_camera(scene: &mut Value, mut camera: Value) {
    // Viewers sort blended surfaces so.
    camera["sort"] = json!("distance");
    let kind = |kind: &Value| kind.as_str().map(document::letters);
    match &scene["camera"] {
        Value::Object(own) => {
            if own.get("type").is_some_and(|own| kind(own) != kind(&camera["type"])) {
                camera
                    .as_object_mut()
                    .into_iter()
                    .for_each(|fields| fields.retain(|name, _| name != "fovYDeg" && name != "halfHeight"));
            }
            own.iter().for_each(|(name, field)| camera[name] = field.clone());
        }
        Value::Null => {}
        _ => return,
    }
    scene["camera"] = camera;
}

fn axes_of(camera: &Value) -> Option<Axes> {
    let vector = |name| serde_json::from_value::<[f64; 3]>(camera.get(name)?.clone()).ok().map(DVec3::from);
    Some(Axes::new(vector("position")? - vector("target")?, vector("up").unwrap_or(DVec3::Y)))
}
