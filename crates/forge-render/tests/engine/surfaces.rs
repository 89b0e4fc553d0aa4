use std::f32::consts::PI;

use forge_render::glam::{Affine2, DAffine3, DMat3, DVec3, Quat, Vec2, Vec3};
use forge_render::*;

use crate::scene::*;

fn flat_slot([red, green, blue]: [u8; 3]) -> TextureSlot {
    TextureSlot::new(&Texture::new(1, 1, vec![red, green, blue, 255]).unwrap(), ColorSpace::Linear)
}

/// The texel is (0.2, 0.6, 1), and the scale makes that (0.4, 1.2, 1), whose length is √2.6.
fn bumped() -> Material {
    Material::lambert(Vec3::ONE).with("normal_texture", flat_slot([153, 204, 255])).with("normal_scale", 2.0)
}

fn bump([x, y, z]: [f32; 3]) -> [f32; 3] {
    [x, y, z].map(|axis| axis / 2.6_f32.sqrt())
}

fn lit_scene(material: Material) -> Scene {
    let mut scene = Scene::in_metres();
    scene.light_by_normal();
    scene.paint_wall(material);
    scene
}

fn turn_wall(scene: &mut Scene, rotation: Quat) {
    scene.world.update(scene.wall, |place: &mut Transform| place.rotation = rotation).unwrap();
}

#[test]
fn emission_adds_to_reflected_light_and_takes_the_forward_pass_of_hdrp() {
    let mut scene = lit_scene(Material::lambert(Vec3::splat(0.5)));
    scene.assert_shows([0.0, 0.0, 0.5]);
    assert!(!scene.passes().contains(&"hdrp-forward".into()));
    let glowing = Material::lambert(Vec3::splat(0.5)).with("emissive", Vec3::new(10.0, 1.0, 2.0));
    scene.paint_wall(glowing.with("emissive_texture", flat_slot([51, 255, 102])));
    scene.assert_shows([2.0, 1.0, 1.3]);
    assert!(scene.passes().contains(&"hdrp-forward".into()));

    let (mesh, green) =
        (scene.world.add_mesh(Mesh::rectangle(2.0, 2.0)), scene.world.add_material(Material::unlit(Vec3::Y)));
    scene.world.spawn((MeshRenderer::new(mesh, green), Transform::at(Vec3::NEG_Z * 5.0)));
    scene.assert_shows([0.0, 1.0, 0.0]);
}

#[test]
fn a_custom_material_may_emit_and_tilt_its_normal() {
    let source = "fn material_inputs(point: MaterialPoint) -> SurfaceInputs {
        var inputs = default_inputs();
        inputs.shading = LAMBERT;
        inputs.emissive = vec3f(0.0, 2.0, 0.0);
        inputs.tangent_normal = vec3f(3.0, 0.0, 4.0);
        inputs.normal_map_uv = point.uvs.xy;
        return inputs;
    }";
    lit_scene(Material::new(&MaterialSchema::new().cook(source).unwrap())).assert_shows([0.6, 2.0, 0.8]);
}

#[test]
fn occlusion_does_not_dim_direct_light() {
    lit_scene(Material::lambert(Vec3::ONE).with("occlusion_texture", flat_slot([0; 3]))).assert_shows([0.0, 0.0, 1.0]);
}

#[test]
fn without_tangents_red_is_along_u_and_green_is_up_the_image() {
    lit_scene(bumped()).assert_shows(bump([0.4, 1.2, 1.0]));
}

#[test]
fn without_tangents_the_frame_follows_the_slot_and_its_shorter_gradient_shrinks() {
    let mut slot = flat_slot([153, 204, 255]);
    slot.uv_transform = Affine2::from_scale(Vec2::new(2.0, 1.0));
    // (0.4, 0.6, 1) has a length of √1.52.
    lit_scene(bumped().with("normal_texture", slot)).assert_shows([0.4, 0.6, 1.0].map(|axis| axis / 1.52_f32.sqrt()));
}

#[test]
fn the_bitangent_is_normal_cross_tangent_times_the_sign() {
    let mut scene = lit_scene(bumped());
    // Z × Y is −X, which no sun lights.
    for (sign, expected) in [(1.0, [0.0, 0.4, 1.0]), (-1.0, [1.2, 0.4, 1.0])] {
        scene.shape_wall(Mesh::rectangle(4.0, 4.0).with_tangents(vec![[0.0, 3.0, 0.0, sign]; 4]).unwrap());
        scene.assert_shows(bump(expected));
    }
}

#[test]
fn a_back_face_is_culled_or_else_has_its_whole_frame_negated() {
    let mut scene = lit_scene(bumped());
    // Half a turn about Y makes the frame (−X, Y, −Z), and negating that gives (X, −Y, Z).
    turn_wall(&mut scene, Quat::from_rotation_y(PI));
    scene.assert_shows([0.0; 3]);
    scene.paint_wall(bumped().with_double_sided(true));
    scene.assert_shows(bump([0.4, 0.0, 1.0]));
    scene.shape_wall(Mesh::rectangle(4.0, 4.0).with_tangents(vec![[1.0, 0.0, 0.0, 1.0]; 4]).unwrap());
    scene.assert_shows(bump([0.4, 0.0, 1.0]));
}

#[test]
fn a_blended_double_sided_mesh_draws_its_backs_first() {
    // A red front is listed before a green back.
    let corners = [[-3.0, -3.0, 0.0], [3.0, -3.0, 0.0], [0.0, 3.0, 0.0]];
    let mesh = Mesh::faceted(&[corners, [corners[0], corners[2], corners[1]]]).unwrap();
    let mut scene = Scene::in_metres();
    scene.shape_wall(mesh.with_colors([[[1.0, 0.0, 0.0, 0.5]; 3], [[0.0, 1.0, 0.0, 0.5]; 3]].concat()).unwrap());
    scene.paint_wall(Material::unlit(Vec3::ONE).with_alpha(AlphaMode::Blend).with_double_sided(true));
    scene.assert_shows([0.5, 0.25, 0.0]);
}

#[test]
fn vertex_colors_are_interpolated_and_their_alpha_is_masked() {
    let mut scene = Scene::in_metres();
    let (left, right) = ([1.0, 0.0, 0.5, 0.2], [0.0, 1.0, 0.5, 0.6]);
    scene.shape_wall(Mesh::rectangle(4.0, 4.0).with_colors(vec![left, right, right, left]).unwrap());
    for (cutoff, expected) in [(0.39, [0.5, 1.0, 2.0]), (0.41, [0.0; 3])] {
        scene.paint_wall(Material::unlit(Vec3::new(1.0, 2.0, 4.0)).with_alpha(AlphaMode::Mask(cutoff)));
        scene.assert_shows(expected);
    }
}

#[test]
fn normals_go_through_the_inverse_transpose_of_a_mirroring_shear() {
    let mut scene = lit_scene(Material::lambert(Vec3::ONE).with_double_sided(true));
    // X goes to (−4, 0, 3), so the wall faces (3, 0, 4).
    let matrix = DMat3::from_cols(DVec3::new(-4.0, 0.0, 3.0), DVec3::Y, DVec3::Z);
    scene.world.insert(scene.wall, ModelMatrix::new(DAffine3::from_mat3(matrix))).unwrap();
    scene.assert_shows([0.6, 0.0, 0.8]);
    scene.paint_wall(Material::lambert(Vec3::ONE));
    scene.assert_shows([0.6, 0.0, 0.8]);

    scene.world.insert(scene.wall, ModelMatrix::new(DAffine3::from_scale(DVec3::new(1.0, 0.0, 1.0)))).unwrap();
    assert_eq!(scene.red(), Err("component-invalid"));
}

#[test]
fn a_bad_attribute_is_refused_by_its_list_and_index() {
    let mesh = || Mesh::rectangle(1.0, 1.0);
    let mut colors = vec![[1.0; 4]; 4];
    colors[2][1] = -0.5;
    for (refused, expected) in [
        (mesh().with_colors(colors), "colors is wrong at element 2"),
        (mesh().with_joints(vec![[0; 4]; 4], vec![[f32::NAN; 4]; 4]), "weights is wrong at element 0"),
        (mesh().with_tangents(vec![[1.0; 4]; 3]), "tangents is wrong at element 3"),
        (mesh().with_tangents(vec![[0.5; 4]; 4]), "tangents is wrong at element 0"),
    ] {
        assert_eq!(refused.unwrap_err().to_string(), format!("the mesh's {expected}"));
    }
}
