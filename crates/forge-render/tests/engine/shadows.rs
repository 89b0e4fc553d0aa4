use std::f32::consts::PI;

use forge_render::glam::{Affine3A, Vec3};
use forge_render::*;

use crate::scene::*;

const WALL: Vec3 = Vec3::new(0.0, 0.0, -WALL_DISTANCE);
/// Its cosine with the wall's normal is 0.6.
const TOWARD_LIGHT: Vec3 = Vec3::new(0.8, 0.0, 0.6);
/// On the ray from the middle of the wall to the light, and beside the view.
const BLOCKING: Vec3 = Vec3::new(8.0, 0.0, 6.0 - WALL_DISTANCE);
const LIT: [f32; 3] = [0.6; 3];
const DARK: [f32; 3] = [0.0; 3];

fn shadow() -> Shadow {
    let mut shadow = Shadow::default();
    shadow.map_size = 128;
    shadow.normal_bias = 0.8;
    shadow.center = WALL;
    shadow.radius = 12.0;
    shadow
}

/// Returns the sun and the caster.
fn shaded_wall() -> (Scene, Entity, Entity) {
    let mut scene = Scene::in_metres();
    scene.paint_wall(Material::lambert(Vec3::ONE));
    let sun = scene.world.spawn((DirectionalLight::new(Vec3::ONE, PI, -TOWARD_LIGHT), shadow()));
    let caster = scene.world.spawn((Transform::at(BLOCKING),));
    dress(&mut scene, caster, Mesh::rectangle(5.0, 5.0), Material::neutral());
    (scene, sun, caster)
}

fn dress(scene: &mut Scene, caster: Entity, mesh: Mesh, material: Material) {
    let renderer = MeshRenderer::new(scene.world.add_mesh(mesh), scene.world.add_material(material));
    scene.world.insert(caster, renderer).unwrap();
}

fn role(casts: bool, receives: bool) -> ShadowRole {
    let mut role = ShadowRole::default();
    role.casts = casts;
    role.receives = receives;
    role
}

#[test]
fn a_caster_out_of_view_shades_the_wall_unless_either_opts_out() {
    let (mut scene, sun, caster) = shaded_wall();
    scene.assert_shows(DARK);
    scene.world.insert(scene.wall, role(true, false)).unwrap();
    scene.assert_shows(LIT);
    scene.world.remove::<ShadowRole>(scene.wall).unwrap();
    scene.world.insert(caster, role(false, true)).unwrap();
    scene.assert_shows(LIT);

    scene.world.remove::<Shadow>(sun).unwrap();
    scene.draw().unwrap();
    assert!(!scene.passes().contains(&"shadow-maps".into()));
}

#[test]
fn a_caster_is_masked_and_posed_as_it_is_drawn() {
    let (mut scene, _, caster) = shaded_wall();
    let skinned = || Mesh::rectangle(5.0, 5.0).with_joints(vec![[0; 4]; 4], vec![[0.25; 4]; 4]).unwrap();
    let masked = |opacity: f32| Material::neutral().with("opacity", opacity).with_alpha(AlphaMode::Mask(0.5));
    scene.world.insert(caster, Transform::at(BLOCKING + Vec3::Y * 50.0)).unwrap();
    scene.world.insert(caster, Skin::new([Affine3A::from_translation(Vec3::NEG_Y * 50.0)])).unwrap();
    for (material, expected) in [(Material::neutral(), DARK), (masked(0.6), DARK), (masked(0.4), LIT)] {
        dress(&mut scene, caster, skinned(), material);
        scene.assert_shows(expected);
    }
}

#[test]
fn a_point_and_a_spot_have_shadows_under_the_limits_of_webgl2() {
    let (mut scene, sun, caster) = shaded_wall();
    scene.renderer =
        Renderer::new(&Adapter::best().unwrap().limited_to_webgl2(), FrameSettings::new(SIDE, SIDE)).unwrap();
    scene.world.despawn(sun).unwrap();
    // At 20 m, each gives half of the sun's light.
    let place = Transform::at(WALL + TOWARD_LIGHT * 20.0);
    scene.world.spawn((PointLight::new(Vec3::ONE, 200.0 * PI), place, shadow()));
    scene.world.spawn((SpotLight::new(Vec3::ONE, 200.0 * PI, -TOWARD_LIGHT), place, shadow()));
    scene.assert_shows(DARK);
    scene.world.despawn(caster).unwrap();
    scene.assert_shows(LIT);
}

#[test]
fn a_bad_shadow_or_a_ninth_is_refused() {
    let (mut scene, sun, _) = shaded_wall();
    let spoilers: [fn(&mut Shadow); 6] = [
        |shadow| shadow.map_size = 1 << 20,
        |shadow| shadow.filter_size = 0,
        |shadow| shadow.bias = f32::NAN,
        |shadow| shadow.radius = 0.0,
        |shadow| shadow.cascades = 5,
        |shadow| shadow.far = shadow.near,
    ];
    for spoil in spoilers {
        scene.world.update(sun, spoil).unwrap();
        assert_eq!(scene.red(), Err("component-invalid"));
        scene.world.insert(sun, shadow()).unwrap();
    }
    for _ in 0..8 {
        scene.world.spawn((PointLight::new(Vec3::ONE, 1.0), shadow()));
    }
    assert_eq!(scene.red(), Err("light-budget-exceeded"));
}

#[test]
fn trimming_frees_shadow_maps_and_pipelines_and_the_next_frame_is_the_same() {
    let (mut scene, ..) = shaded_wall();
    let draw = |scene: &mut Scene| {
        scene.draw().unwrap();
        (scene.middle(), scene.renderer.scene().gpu.resources)
    };
    draw(&mut scene);
    let (pixel, held) = draw(&mut scene);
    scene.renderer.trim(1);
    let left = scene.renderer.scene().gpu.resources;
    assert_eq!((left.pipelines, left.textures), (1, held.textures - 1), "from {held:?}");
    assert_eq!(draw(&mut scene).0, pixel);
    assert_eq!(draw(&mut scene).1.pipelines, held.pipelines);
}
