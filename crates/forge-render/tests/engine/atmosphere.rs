use forge_render::glam::Vec3;
use forge_render::*;

use crate::scene::*;

fn under_sky() -> (Scene, Entity) {
    let mut scene = Scene::new();
    scene.world.despawn(scene.wall).unwrap();
    let sun =
        scene.world.spawn((Atmosphere::default(), DirectionalLight::new(Vec3::ONE, 10.0, Vec3::new(1.0, -1.0, 1.0))));
    (scene, sun)
}

#[test]
fn a_sky_is_baked_once_and_again_after_a_loss_to_the_same_bits() {
    let (mut scene, _) = under_sky();
    let (first, has_bake) = (scene.pixels(), |scene: &Scene| scene.passes().contains(&"atmosphere-bake".into()));
    assert!(has_bake(&scene) && first.iter().all(|pixel| pixel[2] > 0.01));
    assert!(scene.pixels() == first && !has_bake(&scene));

    scene.renderer.destroy_device();
    scene.draw().unwrap_err();
    assert_eq!(scene.renderer.scene().environment.state, EnvironmentState::RebuildPending);
    scene.renderer.recover().unwrap();
    assert_eq!(scene.renderer.read_back(ColorDomain::LinearHdr).unwrap().pixels, first);
    assert!(scene.pixels() == first && !has_bake(&scene));
    let EnvironmentInspection { state, source, generation, bytes, rebuilds, .. } = scene.renderer.scene().environment;
    assert_eq!(
        (state, source, generation, bytes, rebuilds),
        (EnvironmentState::Ready, Some(EnvironmentSource::Atmosphere), Some(2), 6 * 128 * 128 * 8, 2)
    );
}

#[test]
fn each_error_keeps_the_last_good_sky_and_is_recovered_from() {
    let (mut scene, sun) = under_sky();
    let (good, light) = (scene.pixels(), scene.world.get::<DirectionalLight>(sun).unwrap());
    let active = scene.renderer.scene().environment.active_signature;
    let refuses = |scene: &mut Scene, code: &str| {
        assert_eq!(scene.draw().unwrap_err().code(), code);
        let EnvironmentInspection { state, failure, active_signature, .. } = scene.renderer.scene().environment;
        assert_eq!((state, failure.unwrap().code(), active_signature), (EnvironmentState::Failed, code, active));
        assert_eq!(scene.renderer.read_back(ColorDomain::LinearHdr).unwrap().pixels, good);
    };

    let image =
        scene.world.spawn((Skybox::new([&Texture::new(1, 1, vec![9; 4]).unwrap(); 6], ColorSpace::Linear).unwrap(),));
    refuses(&mut scene, "environment-source-conflict");
    scene.world.despawn(image).unwrap();

    scene.world.remove::<DirectionalLight>(sun).unwrap();
    refuses(&mut scene, "atmosphere-sun-missing");
    scene.world.insert(sun, light).unwrap();

    let spoilers: [(fn(&mut Atmosphere), _); 3] = [
        (|air| air.resolution = 1 << 20, "atmosphere-capability-insufficient"),
        (|air| air.turbidity = 0.5, "component-invalid"),
        (|air| air.mie_directional_g = f32::NAN, "component-invalid"),
    ];
    for (spoil, code) in spoilers {
        scene.world.update(sun, spoil).unwrap();
        refuses(&mut scene, code);
        scene.world.insert(sun, Atmosphere::default()).unwrap();
    }
    assert!(scene.pixels() == good && scene.renderer.scene().environment.rebuilds == 1);

    let sound = scene.patch("atmosphere_pass", "fn bake_face", "broken");
    scene.world.update(sun, |air: &mut Atmosphere| air.turbidity = 9.0).unwrap();
    refuses(&mut scene, "atmosphere-producer-failed");
    let desired = scene.renderer.scene().environment.desired_signature;
    scene.renderer.replace_shader("atmosphere_pass", sound).unwrap();
    assert!(scene.pixels() != good && desired != active);
    assert_eq!(scene.renderer.scene().environment.active_signature, desired);
}
