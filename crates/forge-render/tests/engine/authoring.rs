use ab_glyph::{Font as _, OutlineCurve, ScaleFont};
use forge_render::authoring::{Font, Sheet, Sprite, Text};
use forge_render::glam::{Vec2, Vec3};
use forge_render::*;

use crate::scene::*;

const FONT: &[u8] = epaint_default_fonts::HACK_REGULAR;

/// In square lines, by the shoelace formula on a glyph that has only straight edges.
fn area(character: char) -> f32 {
    let font = ab_glyph::FontRef::try_from_slice(FONT).unwrap();
    let twice = |curve: &OutlineCurve| match curve {
        OutlineCurve::Line(from, to) => from.x * to.y - to.x * from.y,
        _ => panic!("{character} is curved"),
    };
    let units: f32 = font.outline(font.glyph_id(character)).unwrap().curves.iter().map(twice).sum();
    units.abs() / 2.0 * font.as_scaled(1.0).h_scale_factor().powi(2)
}

#[test]
fn an_outline_font_lays_down_as_much_ink_as_its_outlines_hold_and_is_fogged_once() {
    let (mut scene, font) = (Scene::new(), Font::outline(FONT, 32.0, 'A'..='Z').unwrap());
    let (ink, mut fog) = (scene.world.add_material(font.material(Vec3::X)), Fog::default());
    (fog.color, fog.density) = (Vec3::ZERO, 0.1);
    scene.world.insert(scene.camera, Camera::orthographic(2.0)).and(scene.world.insert(scene.camera, fog)).unwrap();
    let text = scene.world.spawn((Text::new("H E\nLT", &font, ink, 1.0), Transform::at(Vec3::new(-1.5, 1.5, -5.0))));
    scene.renderer.configure(FrameSettings::new(200, 200)).unwrap();
    scene.draw().unwrap();
    let pixels = scene.renderer.read_back(ColorDomain::LinearHdr).unwrap().pixels;
    let [upper, lower] = [25..75, 75..125]
        .map(|rows| pixels[200 * rows.start..200 * rows.end].iter().map(|pixel| pixel[0]).sum::<f32>());
    for (drawn, line) in [(upper, "HE"), (lower, "LT")] {
        approx::assert_relative_eq!(
            drawn / (50.0 * 50.0),
            line.chars().map(area).sum::<f32>() * (-0.5_f32).exp(),
            max_relative = 0.02
        );
    }

    scene.world.update(text, |text: &mut Text| text.string = "h".into()).unwrap();
    assert_eq!(scene.red(), Err("component-invalid"));
    scene.world.update(text, |text: &mut Text| text.string.clear()).unwrap();
    assert_eq!(scene.red(), Ok(0.0));
    assert_eq!(Font::outline(b"no font", 32.0, []).unwrap_err().code(), "font-invalid");
    assert_eq!(Font::outline(FONT, 2000.0, 'A'..='Z').unwrap_err().code(), "font-invalid");
}

#[test]
fn a_sprite_loops_through_its_own_frames() {
    let mut sprite = Sprite::new(World::new().reserve_material(), Vec2::ONE);
    (sprite.sheet, sprite.first_frame, sprite.frame_count, sprite.frames_per_second) =
        (Sheet::new(4, 2), 2, Some(3), 10.0);
    let frames = [0.0, 0.15, 0.25, 0.35, -0.05].map(|seconds| {
        sprite.seconds = seconds;
        sprite.current_frame()
    });
    assert_eq!(frames, [2, 3, 4, 2, 4]);
}
