//! An imported model as one .glb file for an engine's own loader. Its meshes, images and nodes are the model's own bytes.

use anyhow::Result;
use forge_oracle::scene::{Light, Scene};
use serde_json::{Value, json};

use super::container::Binary;
use super::data::{Data, MESHOPT};
use super::write::{add_camera, add_light};

/// Each slot of a material, as a JSON pointer.
const SLOTS: [&str; 5] = [
    "/pbrMetallicRoughness/baseColorTexture",
    "/pbrMetallicRoughness/metallicRoughnessTexture",
    "/normalTexture",
    "/occlusionTexture",
    "/emissiveTexture",
];

/// The model with all of its files inside it, before a case adds to it.
pub(super) struct Repacked {
    root: Value,
    binary: Binary,
    scene: usize,
}

impl Repacked {
    /// None if something that is left out cannot be taken from the file.
    pub fn new(mut root: Value, data: &Data, scene: usize, left_out: &[String]) -> Result<Option<Self>> {
        if !left_out.iter().all(|feature| leave_out(&mut root, feature)) {
            return Ok(None);
        }
        let mut binary = Binary::default();
        join_buffers(&mut root, data, &mut binary);
        for (index, _) in data.root.images.iter().enumerate().filter(|(_, image)| image.uri.is_some()) {
            // An image that nothing draws may be missing.
            let Ok(file) = data.image(index) else { continue };
            let kind = image::guess_format(&file).map_or("image/ktx2", |format| format.to_mime_type());
            root["images"][index] = json!({ "bufferView": binary.add_view(&mut root, &file), "mimeType": kind });
        }
        root["scene"] = json!(scene);
        Ok(Some(Self { root, binary, scene }))
    }

    /// With the case's camera, and the lights that are not the model's. None if glTF cannot express one of those.
    pub fn finish<'a>(mut self, scene: &Scene, lights: impl IntoIterator<Item = &'a Light>) -> Option<Vec<u8>> {
        add_camera(&mut self.root, self.scene, scene);
        for light in lights {
            add_light(&mut self.root, self.scene, light)?;
        }
        Some(self.binary.into_glb(self.root))
    }
}

/// Buffers that have data become the binary chunk. Those that stand in for compressed data follow it.
fn join_buffers(root: &mut Value, data: &Data, binary: &mut Binary) {
    let mut stand_ins = Vec::new();
    let mut places = Vec::new();
    for (index, contents) in data.buffers.iter().enumerate() {
        places.push(match contents {
            Some(contents) => (0, binary.append(contents)),
            None => {
                stand_ins.push(root["buffers"][index].take());
                (stand_ins.len(), 0)
            }
        });
    }
    let shift = |view: &mut Value| {
        let Some(&(buffer, offset)) = view["buffer"].as_u64().and_then(|old| places.get(old as usize)) else { return };
        view["buffer"] = json!(buffer);
        view["byteOffset"] = json!(view["byteOffset"].as_u64().unwrap_or(0).saturating_add(offset as u64));
    };
    for view in each(root, "bufferViews") {
        shift(view);
        MESHOPT.iter().for_each(|name| view.pointer_mut(&format!("/extensions/{name}")).into_iter().for_each(shift));
    }
    remove(root, "/buffers");
    if !stand_ins.is_empty() {
        root["buffers"] = stand_ins.into();
    }
}

fn each<'a>(object: &'a mut Value, list: &str) -> impl Iterator<Item = &'a mut Value> + use<'a> {
    object.get_mut(list).and_then(Value::as_array_mut).into_iter().flatten()
}

fn remove(object: &mut Value, pointer: &str) {
    let (parent, field) = pointer.rsplit_once('/').expect("a pointer starts with a slash");
    object.pointer_mut(parent).and_then(Value::as_object_mut).map(|fields| fields.shift_remove(field));
}

/// Whether it could be done.
fn leave_out(root: &mut Value, feature: &str) -> bool {
    let from_each = |root: &mut Value, list, pointers: &[&str]| {
        each(root, list).for_each(|item| pointers.iter().for_each(|pointer| remove(item, pointer)));
    };
    let from_primitives = |root: &mut Value, pointers: &[&str]| {
        each(root, "meshes").for_each(|mesh| from_each(mesh, "primitives", pointers));
    };
    match feature {
        "textures" => from_each(root, "materials", &SLOTS),
        "normal-maps" => from_each(root, "materials", &["/normalTexture"]),
        "emission" => from_each(root, "materials", &["/emissiveFactor", "/emissiveTexture"]),
        "skins" => from_each(root, "nodes", &["/skin"]),
        "vertex-colors" => from_primitives(root, &["/attributes/COLOR_0"]),
        "further-joints" => from_primitives(root, &["/attributes/JOINTS_1", "/attributes/WEIGHTS_1"]),
        "morph-targets" => {
            from_primitives(root, &["/targets"]);
            from_each(root, "meshes", &["/weights"]);
            from_each(root, "nodes", &["/weights"]);
        }
        "points-and-lines" => remove_points_and_lines(root),
        "further-uv-sets" | "large-textures" | "KHR_texture_basisu" | "KHR_animation_pointer" => return false,
        extension => {
            let pointer = format!("/extensions/{extension}");
            ["scenes", "nodes", "materials"].into_iter().for_each(|list| from_each(root, list, &[&pointer]));
            from_primitives(root, &[&pointer]);
            for list in ["extensionsUsed", "extensionsRequired"] {
                root.get_mut(list)
                    .and_then(Value::as_array_mut)
                    .into_iter()
                    .for_each(|names| names.retain(|name| name != extension));
            }
        }
    }
    true
}

fn remove_points_and_lines(root: &mut Value) {
    let is_triangles = |primitive: &Value| primitive["mode"].as_u64().is_none_or(|mode| mode >= 4);
    let mut emptied = Vec::new();
    for (index, mesh) in each(root, "meshes").enumerate() {
        match mesh.get_mut("primitives").and_then(Value::as_array_mut) {
            Some(primitives) if primitives.iter().any(is_triangles) => primitives.retain(is_triangles),
            // A mesh must have a primitive, so it is its nodes that let it go.
            _ => emptied.push(json!(index)),
        }
    }
    each(root, "nodes").filter(|node| emptied.contains(&node["mesh"])).for_each(|node| remove(node, "/mesh"));
}
