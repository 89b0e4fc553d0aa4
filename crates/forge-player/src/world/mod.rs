//! Builds the engine's world from a case's scene.

mod layers;
mod lights;
mod materials;
mod meshes;
mod objects;
mod overlay;

use std::collections::HashMap;

use forge_case::case::Part;
use forge_oracle::scene::{self, Scene};
use forge_render::glam::{DVec3, DVec4, Vec3};
use forge_render::{
    AntiAliasing, Bloom, Camera, Entity, Fog, RenderError, ToneCurve, Transform, TransparentSort, World,
};

use materials::MaterialCache;
use objects::SpawnedObject;
pub(crate) use overlay::OverlayFeature;
use overlay::Panel;

pub(crate) const SAME_VERSION: &str = "this crate is released with its libraries, so they have no other variant";

/// A world, and what a case's parts have become in it.
pub(crate) struct CaseWorld {
    pub world: World,
    /// The case's scene, for what its parts share.
    shared: Scene,
    material_cache: MaterialCache,
    objects: HashMap<Entity, SpawnedObject>,
    /// Objects by name. One may be spawned early, for a child that comes before it.
    named: HashMap<String, Entity>,
}

pub(crate) fn world(scene: &Scene) -> Result<World, RenderError> {
    let is_ambient =
        |light: &scene::Light| matches!(light, scene::Light::Ambient { .. } | scene::Light::Hemisphere { .. });
    let has_indirect_light = scene.environment.is_some() || scene.lights.iter().any(is_ambient);
    let mut case_world = CaseWorld::new(scene, has_indirect_light)?;
    for (_, part) in Part::all_of(scene) {
        let entity = case_world.spawn(&part);
        case_world.apply(entity, &part)?;
    }
    Ok(case_world.world)
}

impl CaseWorld {
    /// Every world has the scene's sky and environment, so that any may own the resources.
    pub fn new(scene: &Scene, may_have_indirect_light: bool) -> Result<Self, RenderError> {
        let mut world = World::new();
        let shared = Part::stage(scene);
        let material_cache = MaterialCache::new(&mut world, scene, may_have_indirect_light)?;
        material_cache.skybox(scene)?.into_iter().for_each(|skybox| _ = world.spawn((skybox,)));
        lights::environment(scene)?.into_iter().for_each(|environment| _ = world.spawn((environment,)));
        scene.overlay.into_iter().for_each(|overlay| _ = world.spawn((Panel(overlay),)));
        Ok(Self { world, shared, material_cache, objects: HashMap::new(), named: HashMap::new() })
    }

    pub fn spawn(&mut self, part: &Part) -> Entity {
        match part {
            Part::Object(object) if object.name.is_some() => {
                self.entity_named(object.name.as_deref().unwrap_or_default())
            }
            _ => self.world.spawn(()),
        }
    }

    fn entity_named(&mut self, name: &str) -> Entity {
        *self.named.entry(name.into()).or_insert_with(|| self.world.spawn(()))
    }

    pub fn despawn(&mut self, entity: Entity) -> Result<(), RenderError> {
        self.named.retain(|_, named| *named != entity);
        self.objects.remove(&entity).map_or(Ok(()), |mut spawned| spawned.despawn(&mut self.world))?;
        self.world.despawn(entity)
    }

    /// Gives an entity the components of `part`, in place of any that it has.
    pub fn apply(&mut self, entity: Entity, part: &Part) -> Result<(), RenderError> {
        match part {
            Part::Camera(described) => {
                self.world.insert(entity, camera(described, self.shared.background))?;
                self.world.insert(entity, placement(described))
            }
            Part::Object(object) => {
                let parent = object.parent.as_deref().map(|name| self.entity_named(name));
                let spawned =
                    self.objects.entry(entity).or_insert_with(|| SpawnedObject::spawn(&mut self.world, entity));
                spawned.apply(&mut self.world, (object, parent), &self.shared, &mut self.material_cache)
            }
            Part::Light(light) => lights::insert(&mut self.world, entity, **light),
            Part::Fog(described) => self.world.insert(entity, fog(*described)),
        }
    }
}

fn vector(components: [f64; 3]) -> Vec3 {
    DVec3::from(components).as_vec3()
}

/// The view is turned before it is moved, since f32 would lose the direction to a target close to a distant eye.
fn placement(camera: &scene::Camera) -> Transform {
    let view = DVec3::from(camera.target) - DVec3::from(camera.position);
    let mut transform = Transform::looking_at(Vec3::ZERO, view.as_vec3(), vector(camera.up));
    transform.translation = vector(camera.position);
    transform
}

fn camera(described: &scene::Camera, background: [f64; 4]) -> Camera {
    let mut camera = match described.half_height {
        Some(half_height) => Camera::orthographic(half_height as f32),
        None => Camera::perspective(described.fov_y_deg.unwrap_or_default() as f32),
    };
    (camera.near, camera.far) = (described.near as f32, described.far as f32);
    (camera.exposure, camera.white_point) = (described.exposure as f32, described.white_point as f32);
    camera.clear_color = DVec4::from(background).as_vec4();
    camera.transparent_sort = match described.sort {
        scene::Sort::LayerZ => TransparentSort::LayerZ,
        scene::Sort::LayerY => TransparentSort::LayerY,
        scene::Sort::LayerYz => TransparentSort::LayerYz(described.yz_alpha as f32),
        scene::Sort::Distance => TransparentSort::Distance,
        _ => unreachable!("{SAME_VERSION}"),
    };
    camera.history_version = described.history_version;
    camera.anti_aliasing = match described.antialias {
        scene::Antialias::None => AntiAliasing::None,
        scene::Antialias::Fxaa => AntiAliasing::Fxaa,
        scene::Antialias::Msaa => AntiAliasing::Msaa,
        scene::Antialias::Taa => AntiAliasing::Taa,
        _ => unreachable!("{SAME_VERSION}"),
    };
    camera.bloom = described.bloom.map(|described| {
        let (mut bloom, unset) = (Bloom::default(), scene::Bloom::default());
        set_unless_default([
            (&mut bloom.threshold, described.threshold, unset.threshold),
            (&mut bloom.intensity, described.intensity, unset.intensity),
        ]);
        bloom
    });
    camera.tonemap = match described.tonemap {
        scene::ToneCurve::None => ToneCurve::None,
        scene::ToneCurve::Linear => ToneCurve::Linear,
        scene::ToneCurve::Reinhard => ToneCurve::Reinhard,
        scene::ToneCurve::Cineon => ToneCurve::Cineon,
        scene::ToneCurve::AcesFilmic => ToneCurve::AcesFilmic,
        scene::ToneCurve::Agx => ToneCurve::Agx,
        scene::ToneCurve::Neutral => ToneCurve::Neutral,
        scene::ToneCurve::ReinhardExtended => ToneCurve::ReinhardExtended,
        scene::ToneCurve::AcesHill => ToneCurve::AcesHill,
        scene::ToneCurve::AcesNarkowicz => ToneCurve::AcesNarkowicz,
        scene::ToneCurve::Exponential => ToneCurve::Exponential,
        scene::ToneCurve::Hable => ToneCurve::Hable,
        scene::ToneCurve::Hejl => ToneCurve::Hejl,
        scene::ToneCurve::ReinhardLuminance => ToneCurve::ReinhardLuminance,
        scene::ToneCurve::SomewhatBoring => ToneCurve::SomewhatBoring,
        _ => unreachable!("{SAME_VERSION}"),
    };
    camera
}

fn fog(described: scene::Fog) -> Fog {
    let (mut fog, unset) = (Fog::default(), scene::Fog::default());
    if described.color != unset.color {
        fog.color = vector(described.color);
    }
    set_unless_default([
        (&mut fog.density, described.density, unset.density),
        (&mut fog.height_falloff, described.height_falloff, unset.height_falloff),
        (&mut fog.max_opacity, described.max_opacity, unset.max_opacity),
    ]);
    fog
}

/// A field at its default is left to the engine, so that the engine's own defaults are judged too.
fn set_unless_default<const FIELDS: usize>(fields: [(&mut f32, f64, f64); FIELDS]) {
    fields
        .into_iter()
        .filter(|(_, value, default)| value != default)
        .for_each(|(field, value, _)| *field = value as f32);
}
