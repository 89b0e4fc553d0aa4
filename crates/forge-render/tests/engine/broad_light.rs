use std::f32::consts::{FRAC_PI_2, PI};

use approx::assert_relative_eq;
use forge_render::glam::{Quat, Vec3};
use forge_render::*;

use crate::scene::*;

fn white_wall() -> Scene {
    let mut scene = Scene::in_metres();
    scene.paint_wall(Material::lambert(Vec3::ONE));
    scene
}

/// Radiance is 2 + z, so a white wall that faces +Z shows 2 + 2/3.
fn brighter_toward_z() -> Environment {
    let texel = |index: u32| {
        let azimuth = ((index % 64) as f32 + 0.5) * PI / 32.0 - PI;
        let from_top = ((index / 64) as f32 + 0.5) * PI / 32.0;
        [2.0 + from_top.sin() * azimuth.sin(); 3]
    };
    Environment::image(64, 32, &Vec::from_iter((0..64 * 32).map(texel))).unwrap()
}

#[test]
fn occlusion_dims_ambient_and_hemisphere_light_and_leaves_a_sun() {
    let mut scene = white_wall();
    let mut hemisphere = HemisphereLight::new(Vec3::Y, Vec3::ZERO, PI);
    hemisphere.up = Vec3::new(0.0, 4.0, 3.0);
    scene.world.spawn((AmbientLight::new(Vec3::X, PI), hemisphere, DirectionalLight::new(Vec3::Z, PI, Vec3::NEG_Z)));
    scene.assert_shows([1.0, 0.8, 1.0]);
    let a_fifth = TextureSlot::new(&Texture::new(1, 1, vec![51; 4]).unwrap(), ColorSpace::Linear);
    scene.paint_wall(Material::lambert(Vec3::ONE).with("occlusion_texture", a_fifth));
    scene.assert_shows([0.2, 0.16, 1.0]);
}

#[test]
fn an_image_is_prefiltered_once_and_again_after_a_loss_to_the_same_bits() {
    let mut scene = white_wall();
    let entity = scene.world.spawn((brighter_toward_z(),));
    let prefilters = |scene: &Scene| scene.renderer.scene().environment.prefilters;
    scene.assert_shows([2.0 + 2.0 / 3.0; 3]);

    let mut turned = brighter_toward_z();
    turned.rotation = Quat::from_rotation_y(FRAC_PI_2);
    turned.intensity = 0.5;
    scene.world.insert(entity, turned).unwrap();
    scene.assert_shows([1.0; 3]);
    assert!(prefilters(&scene) == 1 && !scene.passes().iter().any(|name| name.starts_with("environment")));

    let before = scene.pixels();
    scene.renderer.destroy_device();
    scene.draw().unwrap_err();
    assert_eq!(scene.renderer.scene().environment.state, EnvironmentState::RebuildPending);
    scene.renderer.recover().unwrap();
    assert_eq!(scene.renderer.read_back(ColorDomain::LinearHdr).unwrap().pixels, before);
    assert!(scene.pixels() == before && prefilters(&scene) == 2);

    scene.world.insert(entity, Environment::image(1, 1, &[[1e5; 3]]).unwrap()).unwrap();
    scene.paint_wall(Material::lambert(Vec3::splat(1e-5)));
    assert_relative_eq!(scene.red().unwrap(), 1.0, max_relative = 1e-3);
    assert_eq!(prefilters(&scene), 3);
}

#[test]
fn an_image_with_an_atmosphere_is_a_conflict_that_keeps_the_last_good_one() {
    let mut scene = white_wall();
    scene.world.spawn((brighter_toward_z(),));
    let good = scene.pixels();
    let sun = scene.world.spawn((Atmosphere::default(), DirectionalLight::new(Vec3::ONE, 1.0, Vec3::NEG_Y)));
    assert_eq!(scene.red(), Err("environment-source-conflict"));
    let EnvironmentInspection { state, source, .. } = scene.renderer.scene().environment;
    assert_eq!((state, source), (EnvironmentState::Failed, Some(EnvironmentSource::Image)));
    assert_eq!(scene.renderer.read_back(ColorDomain::LinearHdr).unwrap().pixels, good);
    scene.world.despawn(sun).unwrap();
    assert!(scene.pixels() == good && scene.renderer.scene().environment.prefilters == 1);
}

#[test]
fn each_bad_environment_has_its_code() {
    for (width, texel) in [(2, [1.0; 3]), (1, [0.0, -1.0, 0.0]), (1, [f32::NAN; 3])] {
        assert_eq!(Environment::image(width, 1, &[texel]).unwrap_err().code(), "environment-image-invalid");
    }
    let mut scene = white_wall();
    let entity = scene.world.spawn((Environment::atmosphere(),));
    assert_eq!(scene.red(), Err("environment-atmosphere-missing"));
    let too_wide = Environment::image(1 << 16, 1, &vec![[0.0; 3]; 1 << 16]).unwrap();
    for bad in [Environment::constant(Vec3::NEG_X), Environment::harmonics([Vec3::NAN; 9]), too_wide] {
        scene.world.insert(entity, bad).unwrap();
        assert_eq!(scene.red(), Err("component-invalid"));
    }
    scene.world.spawn((Environment::constant(Vec3::ONE),));
    assert_eq!(scene.red(), Err("environment-source-conflict"));
}

#[test]
fn a_rectangle_gives_its_form_factor_from_its_front_alone() {
    let mut scene = white_wall();
    let place = Transform::at(Vec3::NEG_Z * (WALL_DISTANCE - 1.0));
    let light = scene.world.spawn((RectLight::new(Vec3::ONE, 1.0, [Vec3::Y, Vec3::X]), place));
    // One face of a cube from its middle: (2√2 / π) atan(1 / √2).
    scene.assert_shows([0.5541; 3]);
    scene.world.update(light, |light: &mut RectLight| light.half_edges.reverse()).unwrap();
    scene.assert_shows([0.0; 3]);
    scene.world.update(light, |light: &mut RectLight| light.half_edges = [Vec3::X; 2]).unwrap();
    assert_eq!(scene.red(), Err("component-invalid"));
}
