//! What a model uses that would change its picture, and that the oracle does not draw.

use anyhow::{Result, ensure};
use gltf::material::AlphaMode;
use gltf::{Node, Primitive, Semantic};

pub(super) fn is_known_extension(name: &str) -> bool {
    matches!(name, "KHR_lights_punctual" | "KHR_materials_unlit")
}

/// The library's own validation reads a primitive's positions before it checks that they exist.
pub(super) fn check_indices(root: &gltf::json::Root) -> Result<()> {
    let attributes =
        root.meshes.iter().flat_map(|mesh| &mesh.primitives).flat_map(|primitive| primitive.attributes.values());
    for accessor in attributes {
        ensure!(accessor.value() < root.accessors.len(), "a mesh names accessor {accessor}, which does not exist");
    }
    Ok(())
}

pub(super) fn of_node(node: &Node) -> Vec<String> {
    let weights = node.weights().or(node.mesh().and_then(|mesh| mesh.weights())).unwrap_or_default();
    let used = [(node.skin().is_some(), "skins"), (weights.iter().any(|&weight| weight != 0.0), "morph-targets")];
    named(used, node.extensions())
}

pub(super) fn of_primitive(primitive: &Primitive) -> Vec<String> {
    let material = primitive.material();
    let pbr = material.pbr_metallic_roughness();
    let is_textured = pbr.base_color_texture().is_some()
        || pbr.metallic_roughness_texture().is_some()
        || material.normal_texture().is_some()
        || material.occlusion_texture().is_some()
        || material.emissive_texture().is_some();
    let used = [
        (is_textured, "textures"),
        (primitive.get(&Semantic::Colors(0)).is_some(), "vertex-colors"),
        (
            material.alpha_mode() != AlphaMode::Opaque && (pbr.base_color_factor()[3] < 1.0 || is_textured),
            "transparency",
        ),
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
