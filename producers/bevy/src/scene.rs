//! A task as Bevy's entities.

use std::f32::consts::PI;

use bevy::asset::RenderAssetUsages;
use bevy::camera::{Exposure, Hdr, RenderTarget, ScalingMode};
use bevy::mesh::{Indices, PrimitiveTopology};
use bevy::prelude::*;
use bevy::render::render_resource::Face;
use bevy::render::view::{ColorGrading, ColorGradingGlobal, DebandDither, Tonemapping};

use crate::job::{self, ColorDomain, Task};
use crate::material;

/// Bevy spreads a light's lumens over the whole sphere, even a spot's.
const LUMENS_PER_CANDELA: f32 = 4.0 * PI;

/// Every point and spot light has a range. At this one, in metres, the window is 1 in f32 for the first kilometre.
const ENDLESS_RANGE: f32 = 1e5;

pub struct Spawned {
    /// The parent of all the rest.
    pub root: Entity,
    /// In the job's order.
    pub meshes: Vec<Entity>,
}

pub fn spawn(world: &mut World, task: &Task, target: &Handle<Image>) -> Spawned {
    let root = world.spawn((Transform::IDENTITY, Visibility::Visible)).id();
    let described = &task.scene.camera;
    let pose = Transform::from_translation(described.position.into())
        .looking_at(described.target.into(), Vec3::from(described.up));
    set_output(&mut world.spawn((Camera3d::default(), projection(described), pose, ChildOf(root))), task, target);
    for light in &task.scene.lights {
        insert_light(&mut world.spawn(ChildOf(root)), light);
    }
    let meshes = task.meshes.iter().flat_map(|mesh| spawn_mesh(world, mesh, &task.scene, root));
    Spawned { root, meshes: meshes.collect() }
}

/// One entity, or for a blended double-sided mesh one for its backs and then one for its fronts.
fn spawn_mesh(world: &mut World, mesh: &job::Mesh, scene: &job::Scene, root: Entity) -> Vec<Entity> {
    let local = mesh.local.as_ref().and_then(|local| Some((without_shear(local.matrix)?, &local.triangles)));
    let (pose, triangles) = local.unwrap_or((Transform::IDENTITY, &mesh.placed));
    let mut shape = geometry(triangles);
    if mesh.material.normal_texture.is_some() && triangles.tangents.is_empty() {
        // As the glTF loader does. It too goes on without them.
        shape.generate_tangents().unwrap_or_else(|error| warn!("{error}"));
    }
    let shape = Mesh3d(world.add_asset(shape));
    let surface = material::build(world, &mesh.material, scene);

    // Bevy leaves a mirrored mesh's winding to its material.
    let is_mirrored = pose.scale.element_product() < 0.0;
    let (front, back) = if is_mirrored { (Face::Back, Face::Front) } else { (Face::Front, Face::Back) };
    let culled = match (surface.double_sided, surface.alpha_mode) {
        (false, _) => vec![Some(back)],
        (true, AlphaMode::Blend) => vec![Some(front), Some(back)],
        (true, _) => vec![None],
    };
    let spawn_side = |cull_mode| {
        let side =
            MeshMaterial3d::<StandardMaterial>(world.add_asset(StandardMaterial { cull_mode, ..surface.clone() }));
        world.spawn((shape.clone(), side, pose, ChildOf(root))).id()
    };
    culled.into_iter().map(spawn_side).collect()
}

/// The matrix with those rows, unless it has shear, which a `Transform` cannot hold.
fn without_shear([x, y, z]: [[f32; 4]; 3]) -> Option<Transform> {
    let matrix = Mat4::from_cols_array_2d(&[x, y, z, [0.0, 0.0, 0.0, 1.0]]).transpose();
    let pose = Transform::from_matrix(matrix);
    pose.to_matrix().abs_diff_eq(matrix, 1e-6 * pose.scale.abs().max_element()).then_some(pose)
}

/// Bevy's curve for a camera's, and the gain ahead of it. Its AgX is a table of another formula.
pub fn tone_curve(camera: &job::Camera) -> Option<(Tonemapping, f32)> {
    Some(match camera.tonemap.as_str() {
        "none" => (Tonemapping::None, 1.0),
        "linear" => (Tonemapping::Linear, camera.exposure),
        "reinhard" => (Tonemapping::Reinhard, camera.exposure),
        "reinhard-luminance" => (Tonemapping::ReinhardLuminance, camera.exposure),
        "aces-hill" => (Tonemapping::AcesFitted, camera.exposure),
        "aces-filmic" => (Tonemapping::AcesFitted, camera.exposure / 0.6),
        "somewhat-boring" => (Tonemapping::SomewhatBoringDisplayTransform, camera.exposure),
        "neutral" => (Tonemapping::KhronosPbrNeutral, camera.exposure),
        _ => return None,
    })
}

pub fn fog_falloff(fog: &job::Fog) -> Option<FogFalloff> {
    Some(match fog.kind.as_deref()? {
        "linear" => FogFalloff::Linear { start: fog.near?, end: fog.far? },
        "exp" => FogFalloff::Exponential { density: fog.density? },
        "exp2" => FogFalloff::ExponentialSquared { density: fog.density? },
        _ => return None,
    })
}

fn distance_fog(fog: &job::Fog) -> Option<DistanceFog> {
    let color = material::linear(fog.color).with_alpha(fog.max_opacity.unwrap_or(1.0));
    Some(DistanceFog { color, falloff: fog_falloff(fog)?, ..default() })
}

/// Gives a camera its target, background, fog and tone curve.
pub fn set_output(camera: &mut EntityWorldMut, task: &Task, target: &Handle<Image>) {
    let [red, green, blue, alpha] = task.scene.background;
    let background = Color::linear_rgba(red, green, blue, alpha);
    let curve = tone_curve(&task.scene.camera).filter(|_| task.color_domain != ColorDomain::LinearHdr);
    let (tonemapping, gain) = curve.unwrap_or((Tonemapping::None, 1.0));
    if let Some(fog) = task.scene.fog.as_ref().and_then(distance_fog) {
        camera.insert(fog);
    }
    camera.insert((
        Camera { clear_color: background.into(), ..default() },
        RenderTarget::from(target.clone()),
        Hdr,
        Msaa::Off,
        DebandDither::Disabled,
        // Lit colour is multiplied by 2^−EV100 / 1.2.
        Exposure { ev100: -1.2f32.log2() },
        tonemapping,
        ColorGrading { global: ColorGradingGlobal { exposure: gain.log2(), ..default() }, ..default() },
    ));
}

fn projection(camera: &job::Camera) -> Projection {
    let job::Camera { near, far, .. } = *camera;
    if camera.kind == "perspective" {
        let fov = camera.fov_y_deg.unwrap_or_default().to_radians();
        let near_clip_plane = Vec4::new(0.0, 0.0, -1.0, -near);
        return PerspectiveProjection { fov, near, far, near_clip_plane, ..default() }.into();
    }
    let scaling_mode = ScalingMode::FixedVertical { viewport_height: 2.0 * camera.half_height.unwrap_or_default() };
    OrthographicProjection { scaling_mode, near, far, ..OrthographicProjection::default_3d() }.into()
}

fn geometry(mesh: &job::Triangles) -> Mesh {
    let mut made = Mesh::new(PrimitiveTopology::TriangleList, RenderAssetUsages::default())
        .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, mesh.positions.clone())
        .with_inserted_attribute(Mesh::ATTRIBUTE_NORMAL, mesh.normals.clone())
        .with_inserted_indices(Indices::U32(mesh.indices.concat()));
    for (attribute, uvs) in [Mesh::ATTRIBUTE_UV_0, Mesh::ATTRIBUTE_UV_1].into_iter().zip(&mesh.uvs) {
        if !uvs.is_empty() {
            made.insert_attribute(attribute, uvs.clone());
        }
    }
    if !mesh.tangents.is_empty() {
        made.insert_attribute(Mesh::ATTRIBUTE_TANGENT, mesh.tangents.clone());
    }
    if !mesh.tints.is_empty() {
        made.insert_attribute(Mesh::ATTRIBUTE_COLOR, mesh.tints.clone());
    }
    made
}

fn insert_light(entity: &mut EntityWorldMut, light: &job::Light) {
    let color = material::linear(light.color);
    let intensity = light.intensity * LUMENS_PER_CANDELA;
    let range = light.range.unwrap_or(ENDLESS_RANGE);
    let placed = Transform::from_translation(light.position.into());
    if light.kind == "point" {
        entity.insert((placed, PointLight { color, intensity, range, ..default() }));
        return;
    }
    let direction = Vec3::from(light.direction).normalize();
    entity.insert(placed.looking_to(direction, direction.any_orthonormal_vector()));
    if light.kind == "spot" {
        let inner_angle = light.inner_cone_deg.to_radians();
        let outer_angle = light.outer_cone_deg.to_radians();
        entity.insert(SpotLight { color, intensity, range, inner_angle, outer_angle, ..default() });
    } else {
        entity.insert(DirectionalLight { color, illuminance: light.intensity, ..default() });
    }
}
