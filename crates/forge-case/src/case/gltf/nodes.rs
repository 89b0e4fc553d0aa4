//! Walks a glTF scene's hierarchy, and gathers what it holds in the form of a case.

use std::collections::{BTreeMap, HashSet};

use anyhow::{Context, Result, bail, ensure};
use glam::{DAffine3, DMat4, DQuat, DVec3};
use gltf::camera::Projection;
use gltf::khr_lights_punctual::{Kind, Light};
use gltf::scene::Transform;
use gltf::{Document, Node, buffer};
use serde_json::{Value, json};

use super::features;
use super::materials::Materials;
use super::mesh::{MAX_TRIANGLES, Triangles, short};

#[derive(Default)]
pub(super) struct Contents {
    /// With its width over its height.
    pub camera: Option<(Value, f64)>,
    pub objects: Vec<Value>,
    /// The node of each object, as messages name it.
    pub nodes: Vec<String>,
    pub lights: Vec<Value>,
    pub textures: Vec<Value>,
    /// Each feature that cannot be judged, and where it was first met.
    pub unjudged: BTreeMap<String, String>,
    /// What else the file holds, which does not change this one picture.
    pub notes: Vec<String>,
    /// The least and greatest corner of all meshes.
    bounds: Option<[DVec3; 2]>,
    triangles: usize,
}

impl Contents {
    pub fn of(
        document: &Document,
        buffers: &[buffer::Data],
        mut materials: Materials,
        wanted_camera: Option<&str>,
    ) -> Result<Self> {
        let scene = document.default_scene().or(document.scenes().next()).context("it has no scene")?;
        let (mut contents, mut cameras, mut seen) = (Self::default(), Vec::new(), HashSet::new());
        let mut pending: Vec<(Node, DAffine3)> = scene.nodes().map(|node| (node, DAffine3::IDENTITY)).collect();
        pending.reverse();
        while let Some((node, parent)) = pending.pop() {
            ensure!(seen.insert(node.index()), "node {} has two parents, or is its own ancestor", node.index());
            let to_world = parent * local_transform(&node);
            contents.add_meshes(&node, to_world, buffers, &mut materials)?;
            contents.lights.extend(node.light().map(|light| describe_light(&light, to_world)));
            cameras.extend(
                node.camera().map(|camera| (node.name().or(camera.name()).unwrap_or("unnamed"), camera, to_world)),
            );
            pending.extend(Vec::from_iter(node.children()).into_iter().rev().map(|child| (child, to_world)));
        }

        contents.textures = materials.textures.into_values().collect();
        for feature in features::of_scene(&scene) {
            contents.unjudged.entry(feature).or_insert("the scene".into());
        }

        let names = Vec::from_iter(cameras.iter().map(|camera| format!("{:?}", camera.0))).join(", ");
        let chosen = cameras.iter().find(|(name, camera, _)| {
            wanted_camera.is_none_or(|wanted| *name == wanted || camera.name() == Some(wanted))
        });
        if let (Some(wanted), None) = (wanted_camera, chosen) {
            bail!("it has no camera {wanted:?}; its cameras are [{names}]");
        }
        contents.camera = chosen.map(|(_, camera, to_world)| contents.describe_camera(&camera.projection(), *to_world));
        let unseen = document
            .extensions_used()
            .filter(|name| !features::is_known_extension(name) && !contents.unjudged.contains_key(*name));
        contents.notes = [
            (cameras.len() > 1 && wanted_camera.is_none())
                .then(|| format!("of the model's cameras, {names}, the first is used")),
            (document.scenes().len() > 1)
                .then(|| format!("of the model's scenes, only scene {} is drawn", scene.index())),
            materials
                .wants_mipmaps
                .then(|| "the model's textures are read with their magnification filter alone, and no mipmaps".into()),
            (document.animations().len() > 0).then(|| "the model's animations are not played".into()),
        ]
        .into_iter()
        .flatten()
        .chain(unseen.map(|name| format!("the model's {name} is not read")))
        .collect();
        Ok(contents)
    }

    fn add_meshes(
        &mut self,
        node: &Node,
        to_world: DAffine3,
        buffers: &[buffer::Data],
        materials: &mut Materials,
    ) -> Result<()> {
        let mut unjudged = features::of_node(node);
        for primitive in node.mesh().iter().flat_map(|mesh| mesh.primitives()) {
            unjudged.extend(features::of_primitive(&primitive));
            let Some(front) = Triangles::read(&primitive, buffers, to_world)? else {
                unjudged.push("points-and-lines".into());
                continue;
            };
            for &position in &front.positions {
                self.bounds =
                    Some(self.bounds.map_or([position; 2], |[least, most]| [least.min(position), most.max(position)]));
            }
            self.triangles += front.indices.len().max(front.positions.len() / 3);
            ensure!(self.triangles <= MAX_TRIANGLES, "it has more than {MAX_TRIANGLES} triangles, which is the limit");
            let (material, back) = (
                materials.describe(&primitive.material(), &mut unjudged)?,
                primitive.material().double_sided().then(|| front.back()),
            );
            let is_textured = ["texture", "metalnessRoughnessTexture"].iter().any(|slot| material[slot].is_object());
            let sides = [Some(front), back].into_iter().flatten().filter(|side| !side.indices.is_empty());
            self.objects.extend(sides.map(|side| json!({ "mesh": side.to_json(is_textured), "material": material })));
        }
        let label = node.name().map_or(format!("node {}", node.index()), |name| format!("node {name:?}"));
        self.nodes.resize(self.objects.len(), label.clone());
        for feature in unjudged {
            self.unjudged.entry(feature).or_insert_with(|| label.clone());
        }
        Ok(())
    }

    /// The middle and radius of a sphere round all meshes.
    fn sphere(&self) -> (DVec3, f64) {
        let [least, most] = self.bounds.unwrap_or_default();
        ((least + most) / 2.0, (least.distance(most) / 2.0).max(1e-3))
    }

    fn describe_camera(&self, projection: &Projection, to_world: DAffine3) -> (Value, f64) {
        let (eye, [up, back]) =
            (to_world.translation, [DVec3::Y, DVec3::Z].map(|axis| (to_world.matrix3 * axis).normalize_or_zero()));
        let mut camera = json!({ "position": eye.to_array(), "target": (eye - back).to_array(), "up": up.to_array() });
        let (aspect, near, far) = match projection {
            Projection::Perspective(lens) => {
                (camera["type"], camera["fovYDeg"]) = (json!("perspective"), json!(short(lens.yfov()).to_degrees()));
                (lens.aspect_ratio().unwrap_or(1.0), lens.znear(), lens.zfar())
            }
            Projection::Orthographic(lens) => {
                (camera["type"], camera["halfHeight"]) = (json!("orthographic"), json!(short(lens.ymag())));
                (lens.xmag() / lens.ymag(), lens.znear(), Some(lens.zfar()))
            }
        };
        // An infinite far plane draws the same as one well past everything.
        let (middle, radius) = self.sphere();
        let beyond_all = (10.0 * (eye.distance(middle) + radius)).max(1000.0);
        (camera["near"], camera["far"]) = (json!(short(near)), json!(far.map_or(beyond_all, short)));
        (camera, aspect.into())
    }

    pub fn framing_camera(&self) -> Value {
        let (middle, radius) = self.sphere();
        let eye = middle + DVec3::new(1.2, 1.0, 2.7) * radius;
        json!({ "type": "perspective", "position": eye.to_array(), "target": middle.to_array(), "fovYDeg": 40, "near": radius / 10.0, "far": radius * 100.0 })
    }

    pub fn is_lit(&self) -> bool {
        self.objects.iter().any(|object| object["material"]["type"] != "unlit")
    }
}

fn local_transform(node: &Node) -> DAffine3 {
    match node.transform() {
        Transform::Matrix { matrix } => {
            DAffine3::from_mat4(DMat4::from_cols_array_2d(&matrix.map(|column| column.map(short))))
        }
        Transform::Decomposed { translation, rotation, scale } => {
            let rotation = DQuat::from_array(rotation.map(short)).normalize();
            DAffine3::from_scale_rotation_translation(scale.map(short).into(), rotation, translation.map(short).into())
        }
    }
}

/// A light shines along its node's −Z. Scale changes neither its intensity nor its range.
fn describe_light(light: &Light, to_world: DAffine3) -> Value {
    let mut described = json!({ "color": light.color().map(short), "intensity": short(light.intensity()) });
    if !matches!(light.kind(), Kind::Point) {
        described["direction"] = json!((to_world.matrix3 * DVec3::NEG_Z).normalize_or_zero().to_array());
    }
    if !matches!(light.kind(), Kind::Directional) {
        (described["position"], described["range"]) =
            (json!(to_world.translation.to_array()), json!(light.range().map(short)));
    }
    described["type"] = json!(match light.kind() {
        Kind::Directional => "directional",
        Kind::Point => "point",
        Kind::Spot { inner_cone_angle, outer_cone_angle } => {
            // π/2 as an f32 is a little over a right angle.
            let degrees =
                |radians: f32| if radians == std::f32::consts::FRAC_PI_2 { 90.0 } else { short(radians).to_degrees() };
            (described["innerConeDeg"], described["outerConeDeg"]) =
                (json!(degrees(inner_cone_angle)), json!(degrees(outer_cone_angle)));
            "spot"
        }
    });
    described
}
