//! A scene as a .glb file, wherever glTF can express it.

use std::io::Cursor;

use forge_oracle::scene::{
    AlphaMode, Camera, ColorSpace, Filter, Light, Material, Mesh, Object, Part, Scene, Sort, Texture, TextureSlot, Wrap,
};
use glam::{DAffine3, DMat3, DMat4, DQuat, DVec3};
use serde_json::{Value, json};

use super::container::{Binary, push};
use super::layers::{EXTENSIONS, Holds};
use super::materials::{CLAMP_TO_EDGE, LINEAR, MINIFYING, MIRRORED_REPEAT, NEAREST, REPEAT};
use crate::text::word;

/// The name of the node that has the case's camera.
const CAMERA_NODE: &str = "forge-parity-camera";
const FLOAT: u32 = 5126;
const UNSIGNED_SHORT: u32 = 5123;
const UNSIGNED_INT: u32 = 5125;

/// The background, the environment, the fog and the tone curve are never in it, and a producer takes them from the scene.
pub fn scene_to_glb(scene: &Scene) -> Option<Vec<u8>> {
    let parts = scene.parts();
    if !sorts_as_loaders_do(scene, &parts) || scene.skybox.is_some() || scene.overlay.is_some() {
        return None;
    }
    let root = json!({ "asset": { "version": "2.0", "generator": "forge-parity" }, "scene": 0, "scenes": [{}] });
    let mut writer = Writer { scene, root, binary: Binary::default(), images: Vec::new() };
    add_camera(&mut writer.root, 0, scene);
    scene.lights.iter().try_for_each(|light| add_light(&mut writer.root, 0, light))?;
    parts.iter().try_for_each(|part| writer.add_part(part))?;
    Some(writer.binary.into_glb(writer.root))
}

/// glTF has no order of drawing. Loaders draw blended meshes from far to near, by the middle of their bounds.
fn sorts_as_loaders_do(scene: &Scene, parts: &[Part]) -> bool {
    let blended = Vec::from_iter(parts.iter().filter(|part| part.material.alpha().is_blended()));
    let distance = |part: &Part| {
        let points = Vec::from_iter(scene.triangles(part).positions.into_iter().map(DVec3::from));
        let extreme = |of: fn(DVec3, DVec3) -> DVec3| points.iter().copied().reduce(of).unwrap_or_default();
        extreme(DVec3::min).midpoint(extreme(DVec3::max)).distance(scene.camera.position.into()) as f32
    };
    blended.len() < 2
        || scene.camera.sort == Sort::Distance && blended.into_iter().map(distance).is_sorted_by(|far, near| far > near)
}

fn add_root_node(root: &mut Value, scene: usize, node: Value) -> usize {
    let index = push(&mut root["nodes"], node);
    push(&mut root["scenes"][scene]["nodes"], json!(index));
    index
}

fn declare(root: &mut Value, extension: &str) {
    if !root["extensionsUsed"].as_array().is_some_and(|used| used.contains(&json!(extension))) {
        push(&mut root["extensionsUsed"], json!(extension));
    }
}

/// The rotation that turns −Z to `forward`.
fn facing(forward: DVec3, up: DVec3) -> [f64; 4] {
    let back = -forward.normalize();
    let right = up.cross(back).normalize_or(back.any_orthonormal_vector());
    DQuat::from_mat3(&DMat3::from_cols(right, back.cross(right), back)).to_array()
}

pub(super) fn add_camera(root: &mut Value, index: usize, scene: &Scene) {
    let &Camera { position, target, up, near, far, half_height, fov_y_deg, .. } = &scene.camera;
    let aspect = f64::from(scene.width) / f64::from(scene.height);
    let (kind, mut lens) = match half_height {
        Some(half) => ("orthographic", json!({ "xmag": half * aspect, "ymag": half })),
        None => ("perspective", json!({ "aspectRatio": aspect, "yfov": fov_y_deg.unwrap_or_default().to_radians() })),
    };
    lens["znear"] = json!(near);
    lens["zfar"] = json!(far);
    let camera = push(&mut root["cameras"], json!({ "name": CAMERA_NODE, "type": kind, kind: lens }));
    let rotation = facing(DVec3::from(target) - DVec3::from(position), up.into());
    add_root_node(
        root,
        index,
        json!({ "name": CAMERA_NODE, "camera": camera, "translation": position, "rotation": rotation }),
    );
}

pub(super) fn add_light(root: &mut Value, scene: usize, light: &Light) -> Option<()> {
    const NAME: &str = "KHR_lights_punctual";
    let (mut described, position, direction, range) = match *light {
        _ if light.shadow().is_some() => return None,
        Light::Directional { direction, atmosphere: None, .. } => {
            (json!({ "type": "directional" }), [0.0; 3], direction, None)
        }
        Light::Point { position, range, decay: 2.0, .. } => {
            (json!({ "type": "point" }), position, [0.0, 0.0, -1.0], range)
        }
        Light::Spot {
            position, direction, range, decay: 2.0, inner_cone_deg: inner, outer_cone_deg: outer, ..
        } if inner < outer => {
            let spot = json!({ "innerConeAngle": inner.to_radians(), "outerConeAngle": outer.to_radians() });
            (json!({ "type": "spot", "spot": spot }), position, direction, range)
        }
        _ => return None,
    };
    // glTF's colours stop at 1.
    let own = crate::document::to_value(light);
    let color: [f64; 3] = serde_json::from_value(own["color"].clone()).ok()?;
    let peak = color.into_iter().fold(1.0, f64::max);
    described["color"] = json!(color.map(|channel| channel / peak));
    described["intensity"] = json!(own["intensity"].as_f64()? * peak);
    if let Some(range) = range {
        described["range"] = json!(range);
    }
    declare(root, NAME);
    let index = push(&mut root["extensions"][NAME]["lights"], described);
    let rotation = facing(direction.into(), DVec3::Y);
    add_root_node(
        root,
        scene,
        json!({ "translation": position, "rotation": rotation, "extensions": { NAME: { "light": index } } }),
    );
    Some(())
}

/// A node with that matrix, unless it has shear.
fn node_at(rows: [[f64; 4]; 3]) -> Option<Value> {
    let matrix =
        DAffine3::from_mat4(DMat4::from_cols_array_2d(&[rows[0], rows[1], rows[2], [0.0, 0.0, 0.0, 1.0]]).transpose());
    let (scale, rotation, translation) = matrix.to_scale_rotation_translation();
    let rebuilt = DAffine3::from_scale_rotation_translation(scale, rotation, translation);
    rebuilt.abs_diff_eq(matrix, 1e-9 * scale.abs().max_element()).then(
        || json!({ "translation": translation.to_array(), "rotation": rotation.to_array(), "scale": scale.to_array() }),
    )
}

struct Writer<'a> {
    scene: &'a Scene,
    root: Value,
    binary: Binary,
    /// The names of the textures that have been written.
    images: Vec<&'a str>,
}

impl<'a> Writer<'a> {
    fn add_part(&mut self, part: &Part) -> Option<()> {
        let object = &self.scene.objects[part.object];
        let mut node = node_at(part.matrix())?;
        let deformed = object.mesh.as_ref().filter(|_| !object.skin.is_empty() || !object.morph_weights.is_empty());
        let mut primitive = match deformed {
            Some(mesh) if part.triangles.is_none() => self.deformed(object, mesh, &mut node)?,
            _ => self.rigid(part)?,
        };
        primitive["material"] = json!(self.add_material(&part.material)?);
        let mut mesh = json!({ "primitives": [primitive] });
        if deformed.is_some() && part.triangles.is_none() && !object.morph_weights.is_empty() {
            mesh["weights"] = json!(object.morph_weights);
        }
        node["mesh"] = json!(push(&mut self.root["meshes"], mesh));
        add_root_node(&mut self.root, 0, node);
        Some(())
    }

    fn rigid(&mut self, part: &Part) -> Option<Value> {
        let triangles = self.scene.local_triangles(part);
        let is_in_range = triangles.tints.as_flattened().iter().all(|channel| *channel <= 1.0);
        if triangles.indices.is_empty() || !is_in_range {
            return None;
        }
        let mut attributes = json!({});
        self.attribute(&mut attributes, "POSITION", &triangles.positions);
        self.attribute(&mut attributes, "NORMAL", &triangles.normals);
        self.attribute(&mut attributes, "TANGENT", &triangles.tangents);
        self.attribute(&mut attributes, "COLOR_0", &triangles.tints);
        // Sets are numbered without gaps.
        let [first, second] = &triangles.uvs;
        self.attribute(&mut attributes, "TEXCOORD_0", if first.is_empty() { second } else { first });
        self.attribute(&mut attributes, "TEXCOORD_1", second);
        Some(json!({ "attributes": attributes, "indices": self.indices(&triangles.indices) }))
    }

    /// The mesh as it is given, so that the engine morphs and skins it.
    fn deformed(&mut self, object: &Object, mesh: &Mesh, node: &mut Value) -> Option<Value> {
        let unit = |normals: &Vec<[f64; 3]>| normals.iter().all(|&normal| DVec3::from(normal).is_normalized());
        if !mesh.normals.iter().all(unit) {
            return None;
        }
        let mut attributes = json!({});
        self.attribute(&mut attributes, "POSITION", &mesh.positions);
        self.attribute(&mut attributes, "NORMAL", listed(&mesh.normals));
        self.attribute(&mut attributes, "TANGENT", listed(&mesh.tangents));
        self.attribute(&mut attributes, "COLOR_0", listed(&mesh.colors));
        self.attribute(&mut attributes, "TEXCOORD_0", listed(&mesh.uvs));
        self.attribute(&mut attributes, "TEXCOORD_1", listed(&mesh.uvs1));
        if let Some(joints) = mesh.joints.as_ref().filter(|_| !object.skin.is_empty()) {
            let bytes = Vec::from_iter(joints.as_flattened().iter().flat_map(|&joint| (joint as u16).to_le_bytes()));
            attributes["JOINTS_0"] = json!(self.accessor(&bytes, UNSIGNED_SHORT, "VEC4", joints.len()));
            self.attribute(&mut attributes, "WEIGHTS_0", listed(&mesh.weights));
            self.add_skin(object, node)?;
        }
        let mut primitive = json!({ "attributes": attributes });
        if let Some(indices) = &mesh.indices {
            primitive["indices"] = json!(self.indices(indices));
        }
        for target in &mesh.morph_targets {
            let mut displacements = json!({});
            self.attribute(&mut displacements, "POSITION", listed(&target.positions));
            self.attribute(&mut displacements, "NORMAL", listed(&target.normals));
            self.attribute(&mut displacements, "TANGENT", listed(&target.tangents));
            push(&mut primitive["targets"], displacements);
        }
        Some(primitive)
    }

    /// glTF ignores a skinned mesh's own node, so what placed it becomes the joints' parent.
    fn add_skin(&mut self, object: &Object, node: &mut Value) -> Option<()> {
        let mut skeleton = std::mem::replace(node, json!({}));
        // Engines differ on what such a parent does to normals and winding.
        let scale: [f64; 3] = serde_json::from_value(skeleton["scale"].clone()).ok()?;
        if scale.iter().any(|&axis| axis < 0.0 || (axis - scale[0]).abs() > 1e-9) {
            return None;
        }
        let joints = object.skin.iter().map(|&rows| Some(push(&mut self.root["nodes"], node_at(rows)?)));
        let joints: Vec<usize> = joints.collect::<Option<_>>()?;
        skeleton["children"] = json!(joints);
        add_root_node(&mut self.root, 0, skeleton);
        let identities = vec![DMat4::IDENTITY.to_cols_array(); joints.len()];
        let skin = json!({ "joints": joints, "inverseBindMatrices": self.floats(&identities, "MAT4") });
        node["skin"] = json!(push(&mut self.root["skins"], skin));
        Some(())
    }

    fn accessor(&mut self, bytes: &[u8], component_type: u32, kind: &str, count: usize) -> usize {
        let view = self.binary.add_view(&mut self.root, bytes);
        push(
            &mut self.root["accessors"],
            json!({ "bufferView": view, "componentType": component_type, "type": kind, "count": count }),
        )
    }

    fn floats<const WIDTH: usize>(&mut self, elements: &[[f64; WIDTH]], kind: &str) -> usize {
        let bytes = Vec::from_iter(elements.as_flattened().iter().flat_map(|&number| (number as f32).to_le_bytes()));
        self.accessor(&bytes, FLOAT, kind, elements.len())
    }

    fn indices(&mut self, triangles: &[[u32; 3]]) -> usize {
        let bytes = Vec::from_iter(triangles.as_flattened().iter().flat_map(|corner| corner.to_le_bytes()));
        self.accessor(&bytes, UNSIGNED_INT, "SCALAR", 3 * triangles.len())
    }

    /// An empty one is left out.
    fn attribute<const WIDTH: usize>(&mut self, attributes: &mut Value, name: &str, elements: &[[f64; WIDTH]]) {
        if elements.is_empty() {
            return;
        }
        let index = self.floats(elements, &format!("VEC{WIDTH}"));
        attributes[name] = json!(index);
        if name == "POSITION" {
            for (bound, extreme) in [("min", f32::min as fn(f32, f32) -> f32), ("max", f32::max)] {
                let along = |axis: usize| elements.iter().map(|element| element[axis] as f32).reduce(extreme);
                self.root["accessors"][index][bound] = (0..WIDTH).map(along).collect();
            }
        }
    }

    fn add_material(&mut self, material: &Material) -> Option<usize> {
        let mut described = json!({ "doubleSided": material.is_double_sided() });
        let (color, metalness, roughness) = match *material {
            Material::Unlit { color, .. } => {
                self.extend(&mut described, "KHR_materials_unlit", json!({}));
                (color, 0.0, 1.0)
            }
            Material::Standard { base_color, metalness, roughness, emissive, .. } => {
                let strength = emissive.into_iter().fold(1.0, f64::max);
                described["emissiveFactor"] = json!(emissive.map(|channel| channel / strength));
                if strength > 1.0 {
                    self.extend(
                        &mut described,
                        "KHR_materials_emissive_strength",
                        json!({ "emissiveStrength": strength }),
                    );
                }
                (base_color, metalness, roughness)
            }
            _ => return None,
        };
        let alpha = material.alpha();
        if color.iter().any(|channel| *channel > 1.0) || alpha.mode == AlphaMode::Additive {
            return None;
        }
        described["alphaMode"] = json!(word(&alpha.mode).to_uppercase());
        if alpha.mode == AlphaMode::Mask {
            described["alphaCutoff"] = json!(alpha.cutoff);
        }
        let [red, green, blue] = color;
        let mut pbr = json!({ "baseColorFactor": [red, green, blue, alpha.opacity], "metallicFactor": metalness, "roughnessFactor": roughness });

        let [color, finish, emission, normal, occlusion] = material.slots();
        for (is_in_pbr, field, slot, color_space) in [
            (true, "baseColorTexture", color, ColorSpace::Srgb),
            (true, "metallicRoughnessTexture", finish, ColorSpace::Linear),
            (false, "emissiveTexture", emission, ColorSpace::Srgb),
            (false, "normalTexture", normal, ColorSpace::Linear),
            (false, "occlusionTexture", occlusion, ColorSpace::Linear),
        ] {
            let Some(slot) = slot else { continue };
            let owner = if is_in_pbr { &mut pbr } else { &mut described };
            owner[field] = self.texture_info(slot, color_space)?;
        }
        if let Material::Standard { normal_scale, occlusion_strength, .. } = *material {
            for (slot, field, value) in
                [("normalTexture", "scale", normal_scale), ("occlusionTexture", "strength", occlusion_strength)]
            {
                described.get_mut(slot).into_iter().for_each(|info| info[field] = json!(value));
            }
        }
        described["pbrMetallicRoughness"] = pbr;
        self.layers(&mut described, &json!(material.layers()))?;
        Some(push(&mut self.root["materials"], described))
    }

    fn layers(&mut self, material: &mut Value, layers: &Value) -> Option<()> {
        for known in &EXTENSIONS {
            let Some(layer) = layers.get(known.layer) else { continue };
            let mut written = json!({});
            for &(name, pointer, holds) in known.properties {
                let Some(value) = layer.pointer(pointer) else { continue };
                written[name] = match holds {
                    Holds::Plain(_) => value.clone(),
                    Holds::Radians => json!(value.as_f64()?.to_radians()),
                    Holds::Texture(color_space) => {
                        let slot = serde_json::from_value(value.clone()).ok()?;
                        self.texture_info(&slot, serde_json::from_value(json!(color_space)).ok()?)?
                    }
                };
                if pointer == "/normalTexture" {
                    written[name]["scale"] = layer["normalScale"].clone();
                }
            }
            self.extend(material, known.name, written);
        }
        Some(())
    }

    fn extend(&mut self, object: &mut Value, extension: &str, value: Value) {
        declare(&mut self.root, extension);
        object["extensions"][extension] = value;
    }

    /// glTF fixes the colour space of each slot.
    fn texture_info(&mut self, slot: &TextureSlot, color_space: ColorSpace) -> Option<Value> {
        if slot.color_space != color_space || slot.physical_uv_scale != [1.0; 2] || slot.anisotropy != 1 {
            return None;
        }
        let minifying = (word(&slot.min_filter.unwrap_or(slot.filter)), word(&slot.mip_filter));
        let (min_filter, ..) =
            MINIFYING.into_iter().find(|(_, min, mip)| (*min, *mip) == (&*minifying.0, &*minifying.1))?;
        let [wrap_s, wrap_t] = [slot.wrap_u, slot.wrap_v].map(|wrap| match wrap {
            Wrap::Clamp => CLAMP_TO_EDGE,
            Wrap::Mirror => MIRRORED_REPEAT,
            _ => REPEAT,
        });
        let mag_filter = if slot.filter == Filter::Nearest { NEAREST } else { LINEAR };
        let sampler = json!({ "magFilter": mag_filter, "minFilter": min_filter, "wrapS": wrap_s, "wrapT": wrap_t });
        let mut texture = json!({ "sampler": push(&mut self.root["samplers"], sampler) });
        let image = self.image(self.scene.texture(&slot.name)?)?;
        if self.root["images"][image]["mimeType"] == "image/webp" {
            self.extend(&mut texture, "EXT_texture_webp", json!({ "source": image }));
        } else {
            texture["source"] = json!(image);
        }

        let mut info = json!({ "index": push(&mut self.root["textures"], texture), "texCoord": slot.uv_set });
        if (slot.offset, slot.rotation_deg, slot.scale) != ([0.0; 2], 0.0, [1.0; 2]) {
            let transform =
                json!({ "offset": slot.offset, "rotation": slot.rotation_deg.to_radians(), "scale": slot.scale });
            self.extend(&mut info, "KHR_texture_transform", transform);
        }
        Some(info)
    }

    fn image(&mut self, texture: &'a Texture) -> Option<usize> {
        if let Some(index) = self.images.iter().position(|name| *name == texture.name) {
            return Some(index);
        }
        if !texture.levels.is_empty() {
            return None;
        }
        let file = texture.data.as_ref().map_or_else(|| png(texture), |file| file.bytes().to_vec());
        let kind = image::guess_format(&file).ok()?.to_mime_type();
        let view = self.binary.add_view(&mut self.root, &file);
        self.images.push(&texture.name);
        Some(push(&mut self.root["images"], json!({ "bufferView": view, "mimeType": kind })))
    }
}

fn listed<T>(list: &Option<Vec<T>>) -> &[T] {
    list.as_deref().unwrap_or_default()
}

fn png(texture: &Texture) -> Vec<u8> {
    let [width, height] = texture.size();
    let mut file = Cursor::new(Vec::new());
    image::write_buffer_with_format(
        &mut file,
        texture.texels().as_flattened(),
        width,
        height,
        image::ColorType::Rgba8,
        image::ImageFormat::Png,
    )
    .expect("a valid texture encodes into memory");
    file.into_inner()
}
