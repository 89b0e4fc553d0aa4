//! Rewrites an imported model for a producer that lacks some of its features, as far as that can be done.

use forge_oracle::scene::{Material, Mesh, Object, Part, Scene, Texture};
use serde_json::Value;

use super::{Case, Feature, Features};
use crate::document;
use crate::error::Reason;
use crate::text::word;

impl Case {
    /// Meshes move into world space and images become rows, which keeps the picture. Dropping mipmaps does not, so it is noted.
    pub fn lower_to(&mut self, features: &Features) {
        let lacks = self.lacks(features);
        let scene = &mut self.scene;
        let deforming = [Feature::Scale, Feature::Skins, Feature::MorphTargets, Feature::DoubleSided];
        if deforming.iter().any(|feature| lacks.contains(feature)) {
            flatten(scene, lacks.contains(&Feature::DoubleSided));
        }
        if lacks.contains(&Feature::Occlusion) {
            drop_fields(scene, &["occlusionTexture", "occlusionStrength"]);
        }
        if lacks.contains(&Feature::Mipmaps) {
            drop_fields(scene, &["minFilter", "mipFilter"]);
            if let Some(import) = &mut self.import {
                let note =
                    "the producer lacks mipmaps, so the model's textures are read with their magnifying filter alone";
                import.model.notes.push(note.into());
                import.for_loader = None;
            }
        }
        if lacks.contains(&Feature::ImageFiles) {
            scene.textures.iter_mut().for_each(spell_out);
        }
    }

    /// Makes each result of an imported model `blocked`, and drops what it would have drawn.
    pub fn refuse(&mut self, reason: Reason) {
        let Some(import) = &mut self.import else { return };
        import.refusal = Some(reason);
        import.for_loader = None;
        self.scene.objects.clear();
        self.scene.textures.clear();
        self.scene.materials.clear();
        self.scene.skybox = None;
        self.phases.clear();
    }

    /// Lowers it, or else refuses it.
    pub fn fit_to(&mut self, features: &Features) {
        if self.import.is_none() || self.lacks(features).is_empty() {
            return;
        }
        let is_lit_indirectly =
            [Feature::AmbientLight, Feature::Environment].iter().any(|own| self.needs().contains(own));
        let mut cannot_lower =
            vec![Feature::NormalMaps, Feature::Emission, Feature::VertexColors, Feature::StandardMaterial];
        cannot_lower.extend(is_lit_indirectly.then_some(Feature::Occlusion));
        let lacks = Vec::from_iter(self.lacks(features).iter().filter(|lack| cannot_lower.contains(lack)).map(word));
        if lacks.is_empty() {
            return self.lower_to(features);
        }
        let detail = format!("the model needs features that the producer lacks: {}", lacks.join(", "));
        let hint =
            format!("if it does draw them, add --features {}; or else leave them out in a case", lacks.join(","));
        self.refuse(Reason::new("case-unsupported", detail, "a model that the producer can draw", hint));
    }
}

fn flatten(scene: &mut Scene, splits_sides: bool) {
    let mut flat = vec![None; scene.objects.len()];
    for part in scene.parts() {
        let object = &scene.objects[part.object];
        if object.mesh.is_some() && object.copies.is_none() && part.triangles.is_none() {
            flat[part.object] = Some(in_world(scene, &part));
        }
    }
    let mut objects = Vec::new();
    for (original, flat) in std::mem::take(&mut scene.objects).into_iter().zip(flat) {
        match flat {
            Some(front) if splits_sides && front.material.as_ref().is_some_and(Material::is_double_sided) => {
                objects.extend([back_of(&front), front]);
            }
            flat => objects.push(flat.unwrap_or(original)),
        }
    }
    scene.objects = objects;
    if splits_sides {
        drop_fields(scene, &["doubleSided"]);
    }
}

fn in_world(scene: &Scene, part: &Part) -> Object {
    let original = &scene.objects[part.object];
    let triangles = scene.triangles(part);
    fn listed<T>(list: Vec<T>) -> Option<Vec<T>> {
        Some(list).filter(|list| !list.is_empty())
    }
    let mut mesh = Mesh::new(triangles.positions);
    mesh.normals = original.mesh.as_ref().and_then(|mesh| mesh.normals.as_ref()).map(|_| triangles.normals);
    mesh.indices = Some(triangles.indices);
    [mesh.uvs, mesh.uvs1] = triangles.uvs.map(listed);
    mesh.colors = listed(triangles.tints);
    mesh.tangents = listed(triangles.tangents);
    if mesh.positions.is_empty() {
        return original.clone();
    }
    let mut object = Object::mesh(Vec::new(), part.material.clone());
    object.mesh = Some(mesh);
    object.name.clone_from(&original.name);
    object.layer = original.layer;
    object.cast_shadow = original.cast_shadow;
    object.receive_shadow = original.receive_shadow;
    object
}

fn back_of(front: &Object) -> Object {
    let mut back = front.clone();
    back.name = None;
    if let Some(mesh) = &mut back.mesh {
        mesh.indices.iter_mut().flatten().for_each(|corners| corners.reverse());
        mesh.normals.iter_mut().flatten().for_each(|normal| *normal = normal.map(|axis| -axis));
        mesh.tangents.iter_mut().flatten().for_each(|tangent| *tangent = tangent.map(|axis| -axis));
    }
    back
}

/// From each object's material and its slots.
fn drop_fields(scene: &mut Scene, names: &[&str]) {
    fn drop_from(value: &mut Value, names: &[&str]) {
        let Some(fields) = value.as_object_mut() else { return };
        fields.retain(|name, _| !names.contains(&name.as_str()));
        fields.values_mut().for_each(|field| drop_from(field, names));
    }
    for material in scene.objects.iter_mut().filter_map(|object| object.material.as_mut()) {
        let mut value = document::to_value(material);
        drop_from(&mut value, names);
        *material = serde_json::from_value(value).expect("each of those fields has a default");
    }
}

fn spell_out(texture: &mut Texture) {
    if texture.data.is_some() {
        let row = |texels: &[[u8; 4]]| Vec::from_iter(texels.iter().map(hex::encode)).join(" ");
        texture.rows = texture.texels().chunks(texture.size()[0] as usize).map(row).collect();
        texture.data = None;
    }
}
