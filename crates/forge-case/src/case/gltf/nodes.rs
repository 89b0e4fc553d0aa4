//! Walks a glTF scene's hierarchy, and gathers what it holds in the form of a case.

use std::collections::BTreeSet;
use std::f64::consts::FRAC_PI_4;

use anyhow::{Context, Result, bail, ensure};
use forge_oracle::scene::{Mesh, Object, Texture};
use glam::{DAffine3, DMat4, DVec3};
use serde::Deserialize;
use serde_json::{Value, json};

use super::animation::{self, NodeState};
use super::data::Data;
use super::features::Omissions;
use super::format::{self, Instancing, Node, Primitive, Variants, extension, item};
use super::materials::Materials;
use super::mesh::{self, Usage};
use super::{MAX_TRIANGLES, Selection, TooLarge};

const INSTANCING: &str = "EXT_mesh_gpu_instancing";

#[derive(Default)]
pub(super) struct Contents {
    pub objects: Vec<Object>,
    /// The node of each object, as messages name it.
    pub labels: Vec<String>,
    pub lights: Vec<Value>,
    pub textures: Vec<Texture>,
    /// Each node that has a camera, and its place.
    pub cameras: Vec<(usize, DAffine3)>,
    /// On what had to be mended.
    pub notes: BTreeSet<String>,
}

struct Walker<'a, 'b> {
    data: &'a Data<'a>,
    states: Vec<NodeState>,
    /// For each node of the scene.
    to_world: Vec<Option<DAffine3>>,
    variant: Option<usize>,
    materials: Materials<'a>,
    omissions: &'a mut Omissions<'b>,
    contents: Contents,
}

pub(super) fn gather(data: &Data, selection: &Selection, omissions: &mut Omissions) -> Result<Contents> {
    let root = data.root;
    let scene = item(&root.scenes, selection.scene, "scene")?;
    omissions.lack_unknown(&scene.extensions);
    let mut states = Vec::from_iter(root.nodes.iter().map(NodeState::at_rest));
    for &index in &selection.animations {
        let played = &root.animations[index];
        if played.channels.iter().any(|channel| channel.target.path == "pointer") {
            omissions.lack("KHR_animation_pointer");
        }
        animation::play(played, selection.time, data, &mut states).with_context(|| format!("in animation {index}"))?;
    }
    let mut walker = Walker {
        data,
        to_world: vec![None; states.len()],
        states,
        variant: selection.variant,
        materials: Materials::new(data),
        omissions,
        contents: Contents::default(),
    };
    let order = walker.place(&scene.nodes)?;
    let triangles =
        order.iter().fold(0_u64, |sum, &index| sum.saturating_add(walker.triangle_count(&root.nodes[index])));
    ensure!(triangles <= MAX_TRIANGLES, TooLarge::new(triangles, "triangles", MAX_TRIANGLES));
    for index in order {
        let label = root.nodes[index].label(index);
        walker.omissions.place.clone_from(&label);
        walker.add_node(index).with_context(|| format!("in {label}"))?;
        walker.contents.labels.resize(walker.contents.objects.len(), label);
    }
    Ok(Contents { textures: walker.materials.into_textures(), ..walker.contents })
}

impl Walker<'_, '_> {
    /// Fills `to_world`, and returns the scene's nodes, each before its children.
    fn place(&mut self, roots: &[usize]) -> Result<Vec<usize>> {
        let mut order = Vec::new();
        let mut pending = Vec::from_iter(roots.iter().rev().map(|&index| (index, DAffine3::IDENTITY)));
        while let Some((index, parent)) = pending.pop() {
            let node = item(&self.data.root.nodes, index, "node")?;
            let to_world = parent * self.states[index].to_parent();
            ensure!(
                self.to_world[index].replace(to_world).is_none(),
                "node {index} has two parents, or is its own ancestor"
            );
            order.push(index);
            pending.extend(node.children.iter().rev().map(|&child| (child, to_world)));
        }
        Ok(order)
    }

    fn triangle_count(&self, node: &Node) -> u64 {
        let root = self.data.root;
        let primitives =
            node.mesh.and_then(|index| root.meshes.get(index)).into_iter().flat_map(|mesh| &mesh.primitives);
        let each = primitives.fold(0_u64, |sum, primitive| sum.saturating_add(primitive.triangle_count(root)));
        let instancing = extension::<Instancing>(&node.extensions, INSTANCING).ok().flatten().unwrap_or_default();
        let counts = instancing.attributes.values().filter_map(|&index| Some(root.accessors.get(index)?.count as u64));
        each.saturating_mul(counts.max().unwrap_or(1))
    }

    fn add_node(&mut self, index: usize) -> Result<()> {
        let root = self.data.root;
        let node = &root.nodes[index];
        let to_world = self.to_world[index].expect("it is in the scene");
        self.omissions.lack_unknown(&node.extensions);
        if node.camera.is_some() {
            self.contents.cameras.push((index, to_world));
        }
        if let Some(light) = node.extensions.get("KHR_lights_punctual").and_then(|own| own["light"].as_u64()) {
            let lights = root.extensions.get("KHR_lights_punctual").and_then(|own| own["lights"].as_array());
            let light = item(lights.map_or(&[][..], |lights| lights), light as usize, "light")?;
            self.contents.lights.push(describe_light(&format::Light::deserialize(light)?, to_world)?);
        }
        let Some(mesh) = node.mesh.map(|mesh| item(&root.meshes, mesh, "mesh")).transpose()? else { return Ok(()) };

        let mut weights = self.states[index].weights.clone().unwrap_or_else(|| mesh.weights.clone());
        if weights.iter().any(|&weight| weight != 0.0) && !self.omissions.keeps("morph-targets") {
            weights.clear();
        }
        let skin = node.skin.filter(|_| self.omissions.keeps("skins")).map(|skin| self.joints(skin)).transpose()?;
        let instances = self.instances(node)?;
        for primitive in &mesh.primitives {
            let Some(mut object) = self.object(primitive, &weights, skin.is_some())? else { continue };
            match &skin {
                // The joints place a skinned mesh, and its own node does not.
                Some(joints) if object.mesh.as_ref().is_some_and(|mesh| mesh.joints.is_some()) => {
                    object.skin.clone_from(joints);
                    self.contents.objects.push(object);
                }
                _ => {
                    self.contents.objects.extend(instances.iter().map(|&instance| placed(&object, to_world * instance)))
                }
            }
        }
        Ok(())
    }

    fn object(&mut self, primitive: &Primitive, weights: &[f64], is_skinned: bool) -> Result<Option<Object>> {
        if !primitive.is_triangles() {
            self.omissions.lack("points-and-lines");
            return Ok(None);
        }
        if !primitive.attributes.contains_key("POSITION") {
            return Ok(None);
        }
        self.omissions.lack_unknown(&primitive.extensions);
        if is_skinned && primitive.attributes.contains_key("JOINTS_1") {
            self.omissions.lack("further-joints");
        }
        let variants: Variants = extension(&primitive.extensions, "KHR_materials_variants")?.unwrap_or_default();
        let mapping =
            variants.mappings.iter().find(|own| self.variant.is_some_and(|chosen| own.variants.contains(&chosen)));
        let imported = self.materials.import(mapping.map(|own| own.material).or(primitive.material), self.omissions)?;

        let targets =
            Vec::from_iter((0..primitive.targets.len().min(weights.len())).filter(|&target| weights[target] != 0.0));
        let usage = Usage {
            uv_sets: &imported.uv_sets,
            has_colors: primitive.attributes.contains_key("COLOR_0") && self.omissions.keeps("vertex-colors"),
            has_tangents: imported.material.tangent_uv_set().is_some(),
            is_skinned,
            targets: &targets,
        };
        let Some(mesh) = mesh::read(primitive, &usage, self.data, &mut self.contents.notes)? else { return Ok(None) };
        let mut object = Object::mesh(Vec::new(), imported.material);
        object.mesh = Some(mesh);
        object.morph_weights = targets.iter().map(|&target| weights[target]).collect();
        Ok(Some(object))
    }

    /// From the mesh's bind pose to the world, for each joint.
    fn joints(&self, skin: usize) -> Result<Vec<[[f64; 4]; 3]>> {
        let skin = item(&self.data.root.skins, skin, "skin")?;
        let inverse_binds = skin.inverse_bind_matrices.map(|index| self.data.elements::<16>(index)).transpose()?;
        let matrix = |(at, &joint): (usize, &usize)| {
            let to_world = item(&self.to_world, joint, "node")?
                .with_context(|| format!("its joint {joint} is not in the scene"))?;
            let inverse_bind = match &inverse_binds {
                Some(matrices) => DMat4::from_cols_array(item(matrices, at, "inverse bind matrix")?),
                None => DMat4::IDENTITY,
            };
            Ok(rows(to_world * DAffine3::from_mat4(inverse_bind)))
        };
        skin.joints.iter().enumerate().map(matrix).collect()
    }

    /// Each place in which the node's mesh is drawn, in the node's space.
    fn instances(&mut self, node: &Node) -> Result<Vec<DAffine3>> {
        let instancing =
            extension::<Instancing>(&node.extensions, INSTANCING)?.filter(|_| self.omissions.keeps(INSTANCING));
        let Some(Instancing { attributes }) = instancing else { return Ok(vec![DAffine3::IDENTITY]) };
        let vectors = |name: &str| attributes.get(name).map_or(Ok(Vec::new()), |&index| self.data.elements::<3>(index));
        let translations = vectors("TRANSLATION")?;
        let scales = vectors("SCALE")?;
        let rotations = attributes.get("ROTATION").map_or(Ok(Vec::new()), |&index| self.data.elements::<4>(index))?;
        let instance = |at: usize| {
            animation::placed(
                translations.get(at).copied().unwrap_or_default(),
                rotations.get(at).copied().unwrap_or([0.0, 0.0, 0.0, 1.0]),
                scales.get(at).copied().unwrap_or([1.0; 3]),
            )
        };
        Ok((0..translations.len().max(rotations.len()).max(scales.len()).max(1)).map(instance).collect())
    }
}

fn rows(matrix: DAffine3) -> [[f64; 4]; 3] {
    [0, 1, 2].map(|row| DMat4::from(matrix).row(row).to_array())
}

fn placed(object: &Object, to_world: DAffine3) -> Object {
    let mut object = object.clone();
    if to_world.matrix3.inverse().is_finite() {
        // A loader leaves a mesh with no normals to derivatives, which the oracle allows for under any matrix.
        let is_flat = object.mesh.as_ref().is_some_and(|mesh| mesh.normals.is_none());
        object.matrix = (is_flat || to_world != DAffine3::IDENTITY).then(|| rows(to_world));
    } else if let Some(mesh) = &mut object.mesh {
        flatten(mesh, to_world);
    }
    object
}

/// A mesh that is scaled flat has no normal matrix, and only the normal of its plane.
fn flatten(mesh: &mut Mesh, to_world: DAffine3) {
    mesh.positions.iter_mut().for_each(|position| *position = to_world.transform_point3((*position).into()).into());
    mesh.normals = None;
    mesh.tangents = None;
    for target in &mut mesh.morph_targets {
        target
            .positions
            .iter_mut()
            .flatten()
            .for_each(|shift| *shift = (to_world.matrix3 * DVec3::from(*shift)).into());
        target.normals = None;
        target.tangents = None;
    }
}

/// A light shines along its node's −Z. Scale changes neither its intensity nor its range.
fn describe_light(light: &format::Light, to_world: DAffine3) -> Result<Value> {
    let position = to_world.translation.to_array();
    let direction = (to_world.matrix3 * DVec3::NEG_Z).normalize_or_zero().to_array();
    // π/2 as an f32 is a little over a right angle.
    let degrees = |radians: f64| if (radians.to_degrees() - 90.0).abs() < 1e-4 { 90.0 } else { radians.to_degrees() };
    let mut described = match &*light.kind {
        "directional" => json!({ "direction": direction }),
        "point" => json!({ "position": position, "range": light.range }),
        "spot" => json!({
            "position": position,
            "direction": direction,
            "range": light.range,
            "innerConeDeg": degrees(light.spot.inner_cone_angle),
            "outerConeDeg": degrees(light.spot.outer_cone_angle.unwrap_or(FRAC_PI_4)),
        }),
        other => bail!("{other:.20} is not a type of light"),
    };
    described["type"] = json!(light.kind);
    described["color"] = json!(light.color.unwrap_or([1.0; 3]));
    described["intensity"] = json!(light.intensity.unwrap_or(1.0));
    Ok(described)
}
