//! Builds the engine's world from a case's scene.

use forge_oracle::scene::{self, Scene};
use forge_render::glam::{DVec3, DVec4, Vec3};
use forge_render::{
    Camera, DirectionalLight, Entity, Fog, Material, Mesh, MeshRenderer, PointLight, RenderError, SpotLight, ToneCurve,
    Transform, World,
};

use crate::case::Part;

const SAME_VERSION: &str = "the oracle is pinned to this crate's version, so it has no other variant";

pub(super) fn world(scene: &Scene) -> Result<World, RenderError> {
    let mut world = World::new();
    for (_, part) in Part::all_of(scene) {
        let entity = world.spawn(());
        dress(&mut world, entity, &part, scene.background)?;
    }
    Ok(world)
}

/// Gives an entity the components of `part`, in place of any that it has.
pub(super) fn dress(world: &mut World, entity: Entity, part: &Part, background: [f64; 4]) -> Result<(), RenderError> {
    match part {
        Part::Camera(described) => {
            world.insert(entity, camera(described, background))?;
            world.insert(entity, placement(described))
        }
        Part::Object(object) => {
            let triangles = object.triangles();
            if triangles.indices.is_empty() {
                drop(world.remove::<MeshRenderer>(entity));
                return Ok(());
            }
            let narrow = |points: &[[f64; 3]]| points.iter().map(|&point| vector(point).into()).collect::<Vec<_>>();
            let mesh = world.add_mesh(Mesh::new(
                &narrow(&triangles.positions),
                &narrow(&triangles.normals),
                triangles.indices,
            )?);
            let material = world.add_material(material(object.material));
            world.insert(entity, MeshRenderer::new(mesh, material))
        }
        Part::Light(light) => dress_light(world, entity, *light),
        Part::Fog(described) => world.insert(entity, fog(*described)),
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
    camera.tonemap = match described.tonemap {
        scene::ToneCurve::None => ToneCurve::None,
        scene::ToneCurve::Linear => ToneCurve::Linear,
        scene::ToneCurve::Reinhard => ToneCurve::Reinhard,
        scene::ToneCurve::Cineon => ToneCurve::Cineon,
        scene::ToneCurve::AcesFilmic => ToneCurve::AcesFilmic,
        scene::ToneCurve::Agx => ToneCurve::Agx,
        scene::ToneCurve::Neutral => ToneCurve::Neutral,
        scene::ToneCurve::ReinhardExtended => ToneCurve::ReinhardExtended,
        _ => unreachable!("{SAME_VERSION}"),
    };
    camera
}

fn material(material: scene::Material) -> Material {
    match material {
        scene::Material::Unlit { color, .. } => Material::unlit(vector(color)),
        scene::Material::Lambert { color, .. } => Material::lambert(vector(color)),
        scene::Material::Standard { base_color, metalness, roughness, .. } => {
            Material::standard(vector(base_color), metalness as f32, roughness as f32)
        }
        _ => unreachable!("{SAME_VERSION}"),
    }
}

fn dress_light(world: &mut World, entity: Entity, light: scene::Light) -> Result<(), RenderError> {
    // An edit may change the kind of light.
    drop((
        world.remove::<DirectionalLight>(entity),
        world.remove::<PointLight>(entity),
        world.remove::<SpotLight>(entity),
    ));
    match light {
        scene::Light::Directional { color, intensity, direction, .. } => {
            world.insert(entity, DirectionalLight::new(vector(color), intensity as f32, vector(direction)))
        }
        scene::Light::Point { color, intensity, position, range, .. } => {
            let mut light = PointLight::new(vector(color), intensity as f32);
            light.range = range.map(|range| range as f32);
            world.insert(entity, light).and(world.insert(entity, Transform::at(vector(position))))
        }
        scene::Light::Spot { color, intensity, position, direction, range, inner_cone_deg, outer_cone_deg, .. } => {
            let mut light = SpotLight::new(vector(color), intensity as f32, vector(direction));
            light.range = range.map(|range| range as f32);
            (light.inner_cone_deg, light.outer_cone_deg) = (inner_cone_deg as f32, outer_cone_deg as f32);
            world.insert(entity, light).and(world.insert(entity, Transform::at(vector(position))))
        }
        _ => unreachable!("{SAME_VERSION}"),
    }
}

/// A field at its default is left to the engine, so that the engine's own defaults are judged too.
fn fog(described: scene::Fog) -> Fog {
    let (mut fog, unset) = (Fog::default(), scene::Fog::default());
    if described.color != unset.color {
        fog.color = vector(described.color);
    }
    for (field, value, default) in [
        (&mut fog.density, described.density, unset.density),
        (&mut fog.height_falloff, described.height_falloff, unset.height_falloff),
        (&mut fog.max_opacity, described.max_opacity, unset.max_opacity),
    ] {
        if value != default {
            *field = value as f32;
        }
    }
    fog
}
