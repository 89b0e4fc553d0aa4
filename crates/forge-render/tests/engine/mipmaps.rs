use forge_render::glam::{Affine2, Vec2, Vec3};
use forge_render::*;

use crate::scene::*;

/// The wall is four pixels wide, and the middle one is at `uv`.
fn minify(scene: &mut Scene, slot: &TextureSlot, texels_a_pixel: f32, uv: f32) {
    let mut slot = slot.clone();
    let scale = 4.0 * texels_a_pixel / slot.texture.size()[0] as f32;
    slot.uv_transform = Affine2::from_scale_angle_translation(Vec2::splat(scale), 0.0, Vec2::splat(uv - scale / 2.0));
    scene.paint_wall(Material::unlit(Vec3::ONE).with("color_texture", slot));
}

fn mipmapped(texture: &Texture, space: ColorSpace, mip_filter: Filter) -> TextureSlot {
    let mut slot = TextureSlot::new(texture, space);
    slot.mip_filter = Some(mip_filter);
    slot
}

/// Red, then green, then blue.
fn color_of_each_level() -> Texture {
    let mipmaps = vec![[0, 255, 0, 255].repeat(4), vec![0, 0, 255, 255]];
    Texture::with_mipmaps(4, 4, [255, 0, 0, 255].repeat(16), mipmaps).unwrap()
}

fn greys(width: u32, height: u32, values: &[u8]) -> Texture {
    Texture::new(width, height, values.iter().flat_map(|&grey| [grey, grey, grey, 255]).collect()).unwrap()
}

#[test]
fn each_doubling_of_the_footprint_reads_the_next_level() {
    let mut scene = Scene::in_metres();
    let slot = mipmapped(&color_of_each_level(), ColorSpace::Linear, Filter::Nearest);
    for (texels_a_pixel, expected) in [(1.0, Vec3::X), (2.0, Vec3::Y), (4.0, Vec3::Z), (64.0, Vec3::Z)] {
        minify(&mut scene, &slot, texels_a_pixel, 0.5);
        scene.assert_shows(expected.into());
    }
}

#[test]
fn a_linear_mip_filter_blends_two_levels() {
    let mut scene = Scene::in_metres();
    minify(&mut scene, &mipmapped(&color_of_each_level(), ColorSpace::Linear, Filter::Linear), 2_f32.sqrt(), 0.5);
    scene.draw().unwrap();
    // Drivers approximate log2.
    assert!(Vec3::from_slice(&scene.middle()).abs_diff_eq(Vec3::new(0.5, 0.5, 0.0), 0.1), "{:?}", scene.middle());
}

#[test]
fn a_slot_with_no_mip_filter_reads_only_the_first_level() {
    let mut scene = Scene::in_metres();
    minify(&mut scene, &TextureSlot::new(&color_of_each_level(), ColorSpace::Linear), 4.0, 0.5);
    scene.assert_shows([1.0, 0.0, 0.0]);
}

#[test]
fn generated_levels_average_srgb_in_linear_light() {
    let mut scene = Scene::in_metres();
    let checker = greys(2, 2, &[0, 255, 255, 0]);
    // A half is stored as sRGB 188, which is 0.5029, or as 128 / 255.
    for (space, mean) in [(ColorSpace::Srgb, 0.5029), (ColorSpace::Linear, 0.502)] {
        minify(&mut scene, &mipmapped(&checker, space, Filter::Nearest), 8.0, 0.25);
        scene.assert_shows([mean; 3]);
    }
}

#[test]
fn an_odd_side_is_halved_about_its_middle() {
    let mut scene = Scene::in_metres();
    // The two texels of level 1 are centred 0.75 and 3.25 texels after the first: 30 and 150.
    let slot = mipmapped(&greys(5, 1, &[0, 40, 255, 120, 240]), ColorSpace::Linear, Filter::Nearest);
    minify(&mut scene, &slot, 16.0, 0.5);
    scene.assert_shows([90.0 / 255.0; 3]);
}

#[test]
fn the_min_filter_applies_only_where_a_pixel_covers_more_than_a_texel() {
    let mut scene = Scene::in_metres();
    let mut slot = TextureSlot::new(&greys(2, 2, &[0, 255, 0, 255]), ColorSpace::Linear);
    slot.min_filter = Some(Filter::Nearest);
    for (texels_a_pixel, expected) in [(0.25, 0.75), (4.0, 1.0)] {
        minify(&mut scene, &slot, texels_a_pixel, 0.625);
        scene.assert_shows([expected; 3]);
    }
}

#[test]
fn anisotropy_is_from_1_to_16_with_any_filters() {
    let mut scene = Scene::in_metres();
    for mip_filter in [Filter::Nearest, Filter::Linear] {
        let mut slot = mipmapped(&greys(2, 2, &[51; 4]), ColorSpace::Linear, mip_filter);
        slot.anisotropy = 16;
        minify(&mut scene, &slot, 2.0, 0.5);
        scene.assert_shows([0.2; 3]);
        slot.anisotropy = 17;
        minify(&mut scene, &slot, 2.0, 0.5);
        assert!(scene.draw().unwrap_err().to_string().contains("color_texture.anisotropy is 17"));
    }
}

#[test]
fn a_wrong_chain_is_refused_with_the_size_of_its_first_wrong_level() {
    for (lengths, expected) in [(&[8][..], (1, 1, 0)), (&[12, 4], (2, 1, 12)), (&[8, 4, 4], (0, 0, 4))] {
        let mipmaps = lengths.iter().map(|&length| vec![0; length]).collect();
        let error = Texture::with_mipmaps(5, 3, vec![0; 60], mipmaps).unwrap_err();
        let RenderError::TextureInvalid { width, height, bytes, .. } = error else { panic!("{error}") };
        assert_eq!((width, height, bytes), expected);
    }
}
