use forge_render::glam::Vec3;
use forge_render::*;

use crate::scene::*;

#[test]
fn a_hidden_entity_is_counted_and_its_material_is_never_looked_at() {
    let mut scene = Scene::new();
    let group = scene.world.spawn((Visibility::Hidden,));
    scene.world.insert(scene.wall, Parent(group)).unwrap();
    scene.paint_wall(Material::unlit(Vec3::NAN));
    scene.draw().unwrap();
    let draws = scene.renderer.scene().draws;
    assert_eq!((draws.hidden, draws.opaque), (1, 0));
    scene.world.insert(group, Visibility::Inherited).unwrap();
    assert_eq!(scene.red(), Err("material-parameter-invalid"));
}

#[test]
fn a_child_moves_with_its_parent_and_a_hidden_light_is_dark() {
    let mut scene = Scene::new();
    scene.paint_wall(Material::lambert(Vec3::ONE));
    let lamp = scene.world.spawn((PointLight::new(Vec3::ONE, 16.0 * std::f32::consts::PI),));
    let rig = scene.world.spawn((Transform::at(Vec3::Z * 6.0),));
    scene.world.insert(scene.wall, Parent(rig)).unwrap();
    approx::assert_relative_eq!(scene.red().unwrap(), 1.0, max_relative = 1e-3);
    scene.world.insert(rig, Transform::at(Vec3::Z * 2.0)).unwrap();
    approx::assert_relative_eq!(scene.red().unwrap(), 0.25, max_relative = 1e-3);
    scene.world.insert(lamp, Visibility::Hidden).unwrap();
    assert_eq!(scene.red(), Ok(0.0));
}

#[test]
fn a_cycle_or_a_dead_parent_is_a_warning_that_ends_when_it_is_mended() {
    let mut scene = Scene::new();
    scene.paint_wall(Material::unlit(Vec3::ONE));
    let (heard, parent) = (scene.listen(), scene.world.spawn((Parent(scene.wall), Transform::at(Vec3::X * 99.0))));
    scene.world.insert(scene.wall, Parent(parent)).unwrap();
    assert_eq!((scene.red(), heard()), (Ok(1.0), vec!["hierarchy-cycle"; 2]));
    assert_eq!(scene.world.visibility(scene.wall).source, VisibilitySource::Default);
    scene.world.despawn(parent).unwrap();
    assert_eq!((scene.red(), heard()), (Ok(1.0), vec!["hierarchy-parent-dead"]));
    scene.world.remove::<Parent>(scene.wall).unwrap();
    assert_eq!((scene.red(), scene.renderer.scene().draws.warnings), (Ok(1.0), vec![]));
}
