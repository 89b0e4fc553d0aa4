use forge_render::glam::{Affine3A, Vec3};
use forge_render::*;

use crate::scene::*;

const FAR_AWAY: f32 = 100.0;

/// A triangle round the middle pixel, once it has been moved `FAR_AWAY` to the left.
fn out_of_view() -> Mesh {
    Mesh::faceted(&[[[FAR_AWAY - 0.9, -0.4, 0.0], [FAR_AWAY + 0.9, -0.4, 0.0], [FAR_AWAY, 0.9, 0.0]]]).unwrap()
}

fn moving(positions: &[[f32; 3]]) -> MorphTarget {
    let mut target = MorphTarget::default();
    target.positions = positions.into();
    target
}

fn lit_scene(mesh: Mesh) -> Scene {
    let mut scene = Scene::in_metres();
    scene.light_by_normal();
    scene.paint_wall(Material::lambert(Vec3::ONE));
    scene.shape_wall(mesh);
    scene
}

fn shift(x: f32) -> Affine3A {
    Affine3A::from_translation(Vec3::X * x)
}

#[test]
fn a_skin_of_300_joints_brings_a_mesh_into_view() {
    let mesh = out_of_view().with_joints(vec![[299, 0, 150, 7]; 3], vec![[0.5, 0.25, 0.125, 0.125]; 3]).unwrap();
    let mut scene = lit_scene(mesh);
    scene.assert_shows([0.0; 3]);
    // −75 − 20 − 10 + 5.
    let mut joints = vec![Affine3A::IDENTITY; 300];
    [joints[299], joints[0], joints[150], joints[7]] = [-150.0, -80.0, -80.0, 40.0].map(shift);
    scene.world.insert(scene.wall, Skin::new(joints)).unwrap();
    scene.assert_shows([0.0, 0.0, 1.0]);
    scene.world.remove::<Skin>(scene.wall).unwrap();
    scene.assert_shows([0.0; 3]);
}

#[test]
fn weights_that_do_not_sum_to_1_are_used_as_given_and_are_not_culled() {
    let mesh = Mesh::rectangle(4.0, 4.0).with_joints(vec![[0; 4]; 4], vec![[0.125; 4]; 4]).unwrap();
    let mut scene = lit_scene(mesh);
    scene.world.insert(scene.wall, Skin::new([shift(2.0 * FAR_AWAY)])).unwrap();
    scene.world.update(scene.wall, |place: &mut Transform| place.translation.x = -FAR_AWAY).unwrap();
    scene.assert_shows([0.0, 0.0, 1.0]);
}

#[test]
fn a_negative_weight_takes_a_mesh_beyond_all_its_joints_and_into_view() {
    let mut scene =
        lit_scene(out_of_view().with_joints(vec![[0, 1, 0, 0]; 3], vec![[2.0, -1.0, 0.0, 0.0]; 3]).unwrap());
    scene.world.insert(scene.wall, Skin::new([shift(0.0), shift(FAR_AWAY)])).unwrap();
    scene.assert_shows([0.0, 0.0, 1.0]);
}

#[test]
fn the_last_of_70_morph_targets_brings_a_mesh_into_view_by_a_negative_weight() {
    let unused = (0..69).fold(out_of_view(), |mesh, _| mesh.with_morph_target(moving(&[[0.0, 9.0, 0.0]; 3])).unwrap());
    let mut scene = lit_scene(unused.with_morph_target(moving(&[[FAR_AWAY / 2.0, 0.0, 0.0]; 3])).unwrap());
    for (weight, expected) in [(-1.0, 0.0), (-2.0, 1.0), (0.0, 0.0)] {
        scene.world.insert(scene.wall, MorphWeights::new([0.0; 69].into_iter().chain([weight]))).unwrap();
        scene.assert_shows([0.0, 0.0, expected]);
    }
}

/// The morph makes the normal (0.75, 0, 1), and the joint turns X to Y.
fn morphed_and_skinned() -> Scene {
    let mut target = MorphTarget::default();
    target.normals = vec![[1.5, 0.0, 0.0]; 4];
    let mesh = Mesh::rectangle(4.0, 4.0).with_morph_target(target).unwrap();
    let mut scene = lit_scene(mesh.with_joints(vec![[0; 4]; 4], vec![[1.0, 0.0, 0.0, 0.0]; 4]).unwrap());
    scene.world.insert(scene.wall, MorphWeights::new([0.5])).unwrap();
    scene.world.insert(scene.wall, Skin::new([Affine3A::from_rotation_z(std::f32::consts::FRAC_PI_2)])).unwrap();
    scene
}

#[test]
fn a_normal_is_morphed_and_then_skinned() {
    morphed_and_skinned().assert_shows([0.0, 0.6, 0.8]);
}

#[test]
fn a_pose_is_drawn_with_msaa_and_on_a_device_with_no_storage_buffers() {
    let mut scene = morphed_and_skinned();
    scene.renderer =
        Renderer::new(&Adapter::best().unwrap().limited_to_webgl2(), FrameSettings::new(SIDE, SIDE)).unwrap();
    scene.edit_camera(|camera| camera.anti_aliasing = AntiAliasing::Msaa);
    scene.draw().unwrap();
    assert!(Vec3::from_slice(&scene.middle()).abs_diff_eq(Vec3::new(0.0, 0.6, 0.8), 2e-3), "{:?}", scene.middle());
}

#[test]
fn a_pose_and_generated_mipmaps_survive_a_device_loss() {
    let mut scene = morphed_and_skinned();
    let mut slot = TextureSlot::new(&Texture::new(64, 64, [51; 4].repeat(64 * 64)).unwrap(), ColorSpace::Linear);
    slot.mip_filter = Some(Filter::Linear);
    scene.paint_wall(Material::lambert(Vec3::splat(5.0)).with("color_texture", slot));
    scene.draw().unwrap();
    scene.renderer.destroy_device();
    assert_eq!(scene.red(), Err("device-lost"));
    scene.renderer.recover().unwrap();
    scene.assert_shows([0.0, 0.6, 0.8]);
}

#[test]
fn a_faceted_mesh_takes_the_normal_of_its_deformed_face() {
    let mesh = Mesh::faceted(&[[[-4.0, -2.0, 0.0], [4.0, -2.0, 0.0], [0.0, 4.0, 0.0]]]).unwrap();
    let mut scene = lit_scene(mesh.with_morph_target(moving(&[[0.0, 0.0, 3.0], [0.0, 0.0, -3.0], [0.0; 3]])).unwrap());
    scene.world.insert(scene.wall, MorphWeights::new([1.0])).unwrap();
    scene.assert_shows([0.6, 0.0, 0.8]);
}

#[test]
fn entities_that_share_a_mesh_keep_their_own_poses() {
    let mut scene = lit_scene(out_of_view().with_morph_target(moving(&[[-1.0, 0.0, 0.0]; 3])).unwrap());
    let (renderer, place) =
        (scene.world.get::<MeshRenderer>(scene.wall).unwrap(), scene.world.get::<Transform>(scene.wall).unwrap());
    scene.world.insert(scene.wall, MorphWeights::new([FAR_AWAY + 3.0])).unwrap();
    scene.world.spawn((renderer, place, MorphWeights::new([FAR_AWAY - 2.0])));
    let pixels = scene.pixels();
    let middle_row = &pixels[(SIDE * (SIDE / 2)) as usize..][..SIDE as usize];
    assert_eq!(Vec::from_iter((0..middle_row.len()).filter(|&x| middle_row[x][2] > 0.5)), [1, 6]);
}

#[test]
fn a_change_of_pose_is_motion_for_one_frame() {
    let mut scene = lit_scene(Mesh::rectangle(4.0, 4.0).with_joints(vec![[0; 4]; 4], vec![[0.25; 4]; 4]).unwrap());
    scene.edit_camera(|camera| camera.anti_aliasing = AntiAliasing::Taa);
    for (x, metres_moved) in [(0.0, 0.0), (0.9, 0.9), (0.9, 0.0), (0.45, -0.45)] {
        scene.world.insert(scene.wall, Skin::new([shift(x)])).unwrap();
        scene.draw().unwrap();
        let motion = scene.renderer.read_tap(Tap::Motion).unwrap().pixels[(SIDE * SIDE / 2) as usize];
        approx::assert_abs_diff_eq!(motion[0], metres_moved / SIDE as f32, epsilon = 2e-4);
    }
}

#[test]
fn a_pose_that_does_not_fit_its_mesh_fails_the_frame_with_the_counts() {
    let mesh = out_of_view().with_morph_target(MorphTarget::default()).unwrap();
    let mut scene = lit_scene(mesh.with_joints(vec![[0, 2, 0, 0]; 3], vec![[0.25; 4]; 3]).unwrap());
    scene.world.insert(scene.wall, Skin::new([Affine3A::IDENTITY; 2])).unwrap();
    assert!(scene.draw().unwrap_err().to_string().ends_with("2 joints, and the mesh names joint 2"));
    scene.world.insert(scene.wall, MorphWeights::new([0.0; 3])).unwrap();
    assert!(scene.draw().unwrap_err().to_string().ends_with("3 weights for 1 targets"));
}
