//! A case's objects, as the engine's components. Which material a slot gets, visibility and order are left to the engine.

use forge_oracle::scene::{self, Object, Scene};
use forge_particles::{Emitter, Launch, Particle, Path, Simulation};
use forge_render::authoring::{Font, Sheet, Sprite, Text, Tilemap};
use forge_render::glam::{DAffine3, DQuat, DVec3, EulerRot, Vec2};
use forge_render::{
    Entity, Handle, Instances, Layer, Material, MeshRenderer, ModelMatrix, Parent, RenderError, ShadowRole, Transform,
    Visibility, World,
};

use super::materials::{MaterialCache, pair};
use super::meshes;
use super::{SAME_VERSION, vector};

/// An object is two entities, since its children take its visibility and not its place.
pub(super) struct SpawnedObject {
    node: Entity,
    body: Entity,
    /// The body's children, if each copy is an entity.
    copies: Vec<Entity>,
    /// One for each slot, kept through edits so that objects which tie in a sort keep their order.
    materials: Vec<Handle<Material>>,
    /// The object as it was last written to the world.
    applied: Option<Object>,
}

impl SpawnedObject {
    pub fn spawn(world: &mut World, node: Entity) -> Self {
        Self { node, body: world.spawn((Parent(node),)), copies: Vec::new(), materials: Vec::new(), applied: None }
    }

    pub fn despawn(&mut self, world: &mut World) -> Result<(), RenderError> {
        self.copies.drain(..).chain([self.body]).try_for_each(|entity| world.despawn(entity))
    }

    /// Writes only what has changed, as an application would.
    pub fn apply(
        &mut self,
        world: &mut World,
        (object, parent): (&Object, Option<Entity>),
        shared: &Scene,
        material_cache: &mut MaterialCache,
    ) -> Result<(), RenderError> {
        let before = self.applied.replace(object.clone());
        if before.as_ref().is_some_and(|before| !shared.is_same_body(before, object)) {
            self.despawn(world)?;
            self.body = world.spawn((Parent(self.node),));
        }
        let visibility = match object.visibility {
            scene::Visibility::Hidden => Visibility::Hidden,
            scene::Visibility::Visible => Visibility::Visible,
            _ => Visibility::Inherited,
        };
        let origin = origin(object, shared);
        let matrix = model_matrix(object, origin);
        set(world, self.node, parent.map(Parent))?;
        set(world, self.node, Some(visibility))?;
        set(world, self.body, matrix.is_none().then(|| posed(object, origin)))?;
        set(world, self.body, matrix)?;
        match (before.filter(|before| shared.is_same_body(before, object)), &object.material) {
            (None, _) => self.insert_body(world, object, origin, shared, material_cache)?,
            (Some(before), Some(paint)) if before.material != object.material => {
                self.assign_material(world, 0, material_cache.material(paint)?)?;
            }
            _ => {}
        }
        if let Some(motion) = object.particles.as_ref().and_then(|particles| particles.motion) {
            world.update(self.body, |emitter: &mut Emitter| {
                emitter.simulation.iter_mut().for_each(|simulation| simulation.seconds = motion.seconds as f32)
            })?;
        }
        let (skin, morph_weights) = (meshes::skin(object), meshes::morph_weights(object));
        let mut shadow_role = ShadowRole::default();
        shadow_role.casts = object.cast_shadow;
        shadow_role.receives = object.receive_shadow;
        self.copies.iter().chain([&self.body]).try_for_each(|&entity| {
            set(world, entity, Some(shadow_role).filter(|role| *role != ShadowRole::default()))?;
            set(world, entity, skin.clone())?;
            set(world, entity, morph_weights.clone())
        })
    }

    fn insert_body(
        &mut self,
        world: &mut World,
        object: &Object,
        origin: DVec3,
        shared: &Scene,
        material_cache: &mut MaterialCache,
    ) -> Result<(), RenderError> {
        let body = self.body;
        world.insert(body, Layer(object.layer))?;
        let Some(described) = &object.material else {
            return self.insert_mesh(world, object, origin, shared, material_cache);
        };
        let resolved = shared.resolve(described);
        if let Some(particles) = &object.particles {
            return world.insert(body, emitter(particles, &resolved, material_cache)?);
        }
        let (material, sheet) =
            (self.assign_material(world, 0, material_cache.material(described)?)?, |[columns, rows]: [u32; 2]| {
                Sheet::new(columns as u16, rows as u16)
            });
        if let Some(described) = object.sprite {
            let mut sprite = Sprite::new(material, pair(described.size));
            (sprite.pivot, sprite.sheet, sprite.first_frame) =
                (pair(described.pivot), sheet(described.sheet), described.first_frame);
            (sprite.frames_per_second, sprite.seconds) = (described.frames_per_second as f32, described.seconds);
            world.insert(body, sprite)
        } else if let Some((text, atlas)) = object.text.as_ref().zip(resolved.textures()[0]) {
            let font = Font::bitmap(&material_cache.slot(atlas)?.texture, sheet(text.sheet), &text.characters)?;
            world.insert(body, Text::new(&text.string, &font, material, text.line_height as f32))
        } else if let Some(described) = &object.tilemap {
            let mut tilemap = Tilemap::new(
                material,
                sheet(described.sheet),
                described.tiles.first().map_or(1, Vec::len),
                described.tiles.concat(),
            );
            tilemap.tile_size = pair(described.tile_size);
            world.insert(body, tilemap)
        } else {
            self.insert_mesh(world, object, origin, shared, material_cache)
        }
    }

    fn insert_mesh(
        &mut self,
        world: &mut World,
        object: &Object,
        origin: DVec3,
        shared: &Scene,
        material_cache: &mut MaterialCache,
    ) -> Result<(), RenderError> {
        let (triangles, runs) = shared.all_triangles(object);
        if triangles.indices.is_empty() {
            return Ok(());
        }
        let mut mesh = meshes::mesh(object, triangles, origin)?;
        if !object.skin.is_empty() {
            mesh = mesh.with_sort_origin(vector(object.anchor()))?;
        }
        let (mut defaults, mut overrides) = (Vec::new(), Vec::new());
        for (slot, submesh) in object.mesh.iter().flat_map(|mesh| &mesh.submeshes).enumerate() {
            let chosen = [
                (&mut defaults, submesh.material.as_ref()),
                (&mut overrides, object.overrides.get(slot).and_then(Option::as_ref)),
            ];
            for (at, (handles, described)) in chosen.into_iter().enumerate() {
                handles.push(
                    described
                        .map(|described| {
                            self.assign_material(world, 2 * slot + at, material_cache.material(described)?)
                        })
                        .transpose()?,
                );
            }
        }
        if runs.is_empty() {
            overrides.push(self.materials.first().cloned());
        } else {
            mesh = mesh.with_submeshes(&Vec::from_iter(runs.into_iter().zip(0..)))?.with_slots(defaults);
        }
        let renderer = MeshRenderer::with_overrides(world.add_mesh(mesh), overrides);
        let places = object.copies.iter().flat_map(scene::Copies::offsets).map(|offset| Transform::at(vector(offset)));
        if object.copies.is_some_and(|copies| !copies.instanced) {
            self.copies = places
                .map(|place| world.spawn((Parent(self.body), renderer.clone(), place, Layer(object.layer))))
                .collect();
            return Ok(());
        }
        set(world, self.body, object.copies.map(|_| Instances::new(places)))?;
        world.insert(self.body, renderer)
    }

    fn assign_material(
        &mut self,
        world: &mut World,
        slot: usize,
        material: Material,
    ) -> Result<Handle<Material>, RenderError> {
        while self.materials.len() <= slot {
            self.materials.push(world.reserve_material());
        }
        world.set_material(&self.materials[slot], material).map(|()| self.materials[slot].clone())
    }
}

fn set<C: Clone + PartialEq + Send + Sync + 'static>(
    world: &mut World,
    entity: Entity,
    component: Option<C>,
) -> Result<(), RenderError> {
    match component {
        same if same == world.get(entity) => Ok(()),
        Some(component) => world.insert(entity, component),
        None => world.remove::<C>(entity).map(drop),
    }
}

/// The point of an object that its vertices are given from.
///
/// An opaque mesh stays where it is, so that its vertices are rounded only once. So does one that its joints move.
fn origin(object: &Object, shared: &Scene) -> DVec3 {
    let is_flat = object.sprite.is_some() || object.text.is_some() || object.tilemap.is_some();
    let is_sorted = is_flat || object.materials().any(|material| shared.resolve(material).alpha().is_blended());
    match object.matrix {
        _ if !is_sorted || !object.skin.is_empty() => DVec3::ZERO,
        Some(_) => object.anchor().into(),
        None => vector(object.anchor()).as_dvec3(),
    }
}

/// The pose and the matrix together, if there is a matrix. Its translation is f32, as a `Transform`'s is.
fn model_matrix(object: &Object, origin: DVec3) -> Option<ModelMatrix> {
    object.matrix?;
    let mut matrix = meshes::affine(object.transforms().first()?) * DAffine3::from_translation(origin);
    matrix.translation = matrix.translation.as_vec3().as_dvec3();
    Some(ModelMatrix::new(matrix))
}

/// For a shape whose vertices are given from `origin`.
fn posed(object: &Object, origin: DVec3) -> Transform {
    let ([x, y, z], anchor) = (object.pose.rotation_deg.map(f64::to_radians), DVec3::from(object.anchor()));
    let turn = DQuat::from_euler(EulerRot::XYZ, x, y, z);
    let swing = turn * ((origin - anchor) * DVec3::from(object.pose.scale)) - (origin - anchor);
    let mut transform = Transform::at((origin + swing + DVec3::from(object.pose.translation)).as_vec3());
    transform.rotation = turn.as_quat();
    transform.scale = vector(object.pose.scale);
    transform
}

fn emitter(
    described: &scene::Particles,
    material: &scene::Material,
    material_cache: &MaterialCache,
) -> Result<Emitter, RenderError> {
    let (scene::Material::Unlit { color, alpha, .. }, [texture, _]) = (material, material.textures()) else {
        unreachable!("particles are checked to be unlit")
    };
    let path = match (described.path, &described.mesh) {
        (scene::ParticlePath::Billboard, _) => Path::Billboard,
        (scene::ParticlePath::Mesh, Some(mesh)) => {
            let corner = |at: u32| {
                (
                    vector(mesh.positions[at as usize]),
                    mesh.uvs.as_ref().map_or(Vec2::ZERO, |uvs| pair(uvs[at as usize])),
                )
            };
            let in_threes =
                || (0..mesh.positions.len() as u32 / 3).map(|at| [3 * at, 3 * at + 1, 3 * at + 2]).collect();
            Path::Mesh(
                mesh.indices.clone().unwrap_or_else(in_threes).into_iter().map(|corners| corners.map(corner)).collect(),
            )
        }
        (scene::ParticlePath::Ribbon, _) => Path::Ribbon(vector(described.facing.unwrap_or_default())),
        (scene::ParticlePath::Trail, _) => Path::Trail,
        (scene::ParticlePath::Beam, _) => Path::Beam,
        _ => unreachable!("{SAME_VERSION}"),
    };
    let particle = |point: &scene::Particle| {
        let tint = (vector(point.color) * vector(*color)).extend((point.opacity * alpha.opacity) as f32);
        Particle::new(vector(point.position), point.size as f32, tint)
    };
    let launch = |point: &scene::Particle| {
        let mut launch = Launch::new(particle(point), vector(point.velocity));
        launch.born = point.born as f32;
        launch.lifetime = point.lifetime.map_or(launch.lifetime, |seconds| seconds as f32);
        launch
    };
    let mut emitter = match described.motion {
        Some(motion) => {
            let launches = Vec::from_iter(described.points.iter().map(launch));
            let mut simulation = Simulation::new(&launches).expect("a case's limits are within a simulation's");
            simulation.acceleration = vector(motion.acceleration);
            Emitter::simulated(path, simulation)
        }
        None => Emitter::new(path, described.points.iter().map(particle).collect()),
    };
    (emitter.texture, emitter.is_additive) =
        (texture.map(|slot| material_cache.slot(slot)).transpose()?, alpha.mode == scene::AlphaMode::Additive);
    Ok(emitter)
}
