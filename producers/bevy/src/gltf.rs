//! A task's .glb file, as Bevy's own loader reads it.

use std::fs;
use std::path::Path;
use std::time::{Duration, Instant};

use bevy::asset::RecursiveDependencyLoadState;
use bevy::prelude::*;
use bevy::world_serialization::WorldInstanceSpawner;
use serde_json::Value;

use crate::Result;
use crate::job::{Model, Task};
use crate::scene::{self, Spawned};

const CAMERA_NODE: &str = "forge-parity-camera";
const LONGEST_LOAD: Duration = Duration::from_secs(300);

/// Those that bevy_gltf's documentation lists as unsupported.
const LACKING_EXTENSIONS: [&str; 6] = [
    "EXT_mesh_gpu_instancing",
    "EXT_meshopt_compression",
    "EXT_texture_webp",
    "KHR_animation_pointer",
    "KHR_draco_mesh_compression",
    "KHR_mesh_quantization",
];

/// bevy_gltf reads some of these, but no convention describes how Bevy draws them.
const LAYER_EXTENSIONS: [&str; 6] = [
    "KHR_materials_anisotropy",
    "KHR_materials_clearcoat",
    "KHR_materials_ior",
    "KHR_materials_iridescence",
    "KHR_materials_sheen",
    "KHR_materials_specular",
];

/// What the loader lacks to read a model, if anything. It reports an unreadable file itself.
pub fn lack(model: &Model, folder: &Path) -> Option<String> {
    if model.variant.is_some() {
        return Some("Bevy's loader has no KHR_materials_variants".into());
    }
    let glb = fs::read(folder.join(&model.file)).ok()?;
    // The JSON follows the file's header and its chunk's.
    let root: Value = serde_json::Deserializer::from_slice(glb.get(20..)?).into_iter().next()?.ok()?;
    let used = root["extensionsUsed"].as_array()?;
    let first_used = |names: &[&'static str]| names.iter().copied().find(|&name| used.iter().any(|one| one == name));
    if let Some(lacking) = first_used(&LACKING_EXTENSIONS) {
        return Some(format!("Bevy's loader has no {lacking}"));
    }
    first_used(&LAYER_EXTENSIONS).map(|layer| format!("this producer draws no {layer}"))
}

pub fn spawn(app: &mut App, model: &Model, task: &Task, target: &Handle<Image>) -> Result<Spawned> {
    let handle = load(app, &model.file)?;
    let world = app.world_mut();
    let loaded = world.resource::<Assets<Gltf>>().get(&handle).ok_or("the model was not loaded")?;
    let scene = loaded.default_scene.as_ref().or(loaded.scenes.first()).ok_or("the model has no scene")?.clone();
    let clips = Vec::from_iter(model.animations.iter().map(|&index| loaded.animations[index].clone()));

    let entities = world.resource_scope(|world, mut spawner: Mut<WorldInstanceSpawner>| -> Result<Vec<Entity>> {
        let instance = spawner.spawn_sync(world, scene.id())?;
        let entities = spawner.iter_instance_entities(instance).collect();
        spawner.unregister_instance(instance);
        Ok(entities)
    })?;
    let root = world.spawn((Transform::IDENTITY, Visibility::Visible, Held(handle))).id();
    let (graph, nodes) = AnimationGraph::from_clips(clips);
    let graph = world.add_asset(graph);
    for entity in entities {
        let mut entity = world.entity_mut(entity);
        if !entity.contains::<ChildOf>() {
            entity.insert(ChildOf(root));
        }
        if let Some(mut player) = entity.get_mut::<AnimationPlayer>() {
            for &node in &nodes {
                player.play(node).set_seek_time(model.time).pause();
            }
            entity.insert(AnimationGraphHandle(graph.clone()));
        }
        if entity.get::<Name>().is_some_and(|name| name.as_str() == CAMERA_NODE) {
            scene::set_output(&mut entity, task, target);
        } else if let Some(mut camera) = entity.get_mut::<Camera>() {
            camera.is_active = false;
        }
    }
    Ok(Spawned { root, meshes: Vec::new() })
}

/// Keeps a model's assets for as long as its entities.
#[derive(Component)]
struct Held(#[expect(dead_code)] Handle<Gltf>);

fn load(app: &mut App, file: &str) -> Result<Handle<Gltf>> {
    let server = app.world().resource::<AssetServer>().clone();
    let handle = server.load(file.to_owned());
    let started = Instant::now();
    while started.elapsed() < LONGEST_LOAD {
        app.update();
        match server.recursive_dependency_load_state(&handle) {
            RecursiveDependencyLoadState::Loaded => return Ok(handle),
            // A backtrace may follow the first line.
            RecursiveDependencyLoadState::Failed(error) => {
                return Err(error.to_string().lines().take(1).collect::<String>().into());
            }
            _ => {}
        }
    }
    Err("Bevy did not finish loading the model".into())
}
