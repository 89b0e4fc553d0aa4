use forge_render::glam::Vec3;
use forge_render::*;

use crate::scene::*;

fn frame(red: u8) -> Texture {
    Texture::new(2, 2, [red, 0, 0, 255].repeat(4)).unwrap()
}

#[test]
fn each_frame_of_a_video_is_shown_and_the_last_survives_a_loss() {
    let (mut scene, mut shown) = (Scene::new(), frame(0));
    scene.paint_wall(Material::unlit(Vec3::ONE).with("color_texture", TextureSlot::new(&shown, ColorSpace::Linear)));
    let mut textures = Vec::new();
    for red in [51, 102, 153, 204, 255, 51] {
        let next = frame(red);
        assert_eq!(scene.world.replace_texture(&shown, &next), 1);
        shown = next;
        assert!((scene.red().unwrap() - f32::from(red) / 255.0).abs() < 1e-3, "{red}");
        textures.push(scene.renderer.scene().gpu.resources.textures);
    }
    assert!(textures[2..].iter().all(|&count| count == textures[2]), "{textures:?}");
    scene.renderer.destroy_device();
    scene.renderer.recover().unwrap();
    assert!((scene.middle()[0] - 0.2).abs() < 1e-3);
}
