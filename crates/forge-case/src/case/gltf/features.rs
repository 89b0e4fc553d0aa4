//! What a model uses that would change its picture, and that the oracle does not draw.

use anyhow::{Result, ensure};
use gltf::json::camera::Type;
use gltf::json::validation::Checked;
use gltf::{Node, Primitive, Semantic};

use super::MAX_BYTES;
use crate::document::{Flaw, suggest};

/// What a case may leave out, apart from extensions.
const NAMES: [&str; 9] = [
    "emission",
    "further-uv-sets",
    "large-textures",
    "morph-targets",
    "normal-maps",
    "points-and-lines",
    "skins",
    "textures",
    "vertex-colors",
];

pub(super) fn check_names(left_out: &[String]) -> Result<(), Flaw> {
    // An extension's name starts with its vendor and an underscore.
    let is_extension = |name: &str| name.split_once('_').is_some_and(|(vendor, _)| vendor == vendor.to_uppercase());
    let Some(at) = left_out.iter().position(|name| !NAMES.contains(&&**name) && !is_extension(name)) else {
        return Ok(());
    };
    let hint = suggest(&left_out[at], &NAMES).unwrap_or_else(|| "remove it".into());
    let allowed = format!("the name of an extension, or one of {}", NAMES.join(", "));
    Err(Flaw::value(&format!("leaveOut[{at}]"), format!("{:?}", left_out[at]), allowed, hint))
}

pub(super) fn is_known_extension(name: &str) -> bool {
    matches!(name, "KHR_lights_punctual" | "KHR_materials_unlit" | "KHR_texture_transform")
}

/// What the library would panic on, in its own validation or after it.
pub(super) fn check_structure(root: &gltf::json::Root) -> Result<()> {
    let attributes =
        root.meshes.iter().flat_map(|mesh| &mesh.primitives).flat_map(|primitive| primitive.attributes.values());
    for accessor in attributes {
        ensure!(accessor.value() < root.accessors.len(), "a mesh names accessor {accessor}, which does not exist");
    }
    for image in &root.images {
        let is_placed = image.uri.is_some() || image.buffer_view.is_some() && image.mime_type.is_some();
        ensure!(is_placed, "an image has neither a URI, nor a buffer view and a type");
    }
    for camera in &root.cameras {
        let lens = if camera.type_ == Checked::Valid(Type::Perspective) {
            camera.perspective.is_some()
        } else {
            camera.orthographic.is_some()
        };
        ensure!(lens, "a camera lacks the fields of its type");
    }
    let views = root.buffer_views.iter().flat_map(|view| [view.byte_offset, Some(view.byte_length)]);
    let mut offsets = root.accessors.iter().map(|accessor| accessor.byte_offset).chain(views).flatten();
    ensure!(
        offsets.all(|offset| offset.0 <= MAX_BYTES),
        "an offset or length is past the limit of {} MiB",
        MAX_BYTES >> 20
    );
    Ok(())
}

pub(super) fn of_node(node: &Node) -> Vec<String> {
    let weights = node.weights().or(node.mesh().and_then(|mesh| mesh.weights())).unwrap_or_default();
    let used = [(node.skin().is_some(), "skins"), (weights.iter().any(|&weight| weight != 0.0), "morph-targets")];
    named(used, node.extensions())
}

pub(super) fn of_scene(scene: &gltf::Scene) -> Vec<String> {
    named([], scene.extensions())
}

pub(super) fn of_primitive(primitive: &Primitive) -> Vec<String> {
    let material = primitive.material();
    // Occlusion dims only indirect light, of which there is none.
    let used = [
        (material.normal_texture().is_some() && !material.unlit(), "normal-maps"),
        (primitive.get(&Semantic::Colors(0)).is_some(), "vertex-colors"),
        (material.emissive_factor() != [0.0; 3] && !material.unlit(), "emission"),
    ];
    [named(used, material.extensions()), named([], primitive.extensions())].concat()
}

fn named<const N: usize>(
    used: [(bool, &str); N],
    extensions: Option<&serde_json::Map<String, serde_json::Value>>,
) -> Vec<String> {
    let extensions =
        extensions.into_iter().flat_map(|extensions| extensions.keys()).filter(|name| !is_known_extension(name));
    used.into_iter().filter(|feature| feature.0).map(|feature| feature.1.into()).chain(extensions.cloned()).collect()
}
