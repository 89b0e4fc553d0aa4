//! What the examples share: a scene, and a way to save a frame.

use forge_render::glam::{Vec3, Vec4};
use forge_render::*;

pub type Outcome = Result<(), Box<dyn std::error::Error>>;

/// To the path on the command line, or else `name`.
#[allow(dead_code, reason = "the window has nothing to save")]
pub fn draw_and_save(mut renderer: Renderer, name: &str) -> Outcome {
    let path = std::env::args_os().nth(1).unwrap_or(name.into());
    renderer.on_error(|error| eprintln!("{error}"));
    renderer.draw(&[&world()], Owners::default())?;

    let frame = renderer.read_back(ColorDomain::DisplayEncoded)?;
    let bytes: Vec<u8> = frame.pixels.as_flattened().iter().map(|channel| (channel * 255.0).round() as u8).collect();
    image::save_buffer(&path, &bytes, frame.width, frame.height, image::ColorType::Rgba8)?;
    println!("drew {} on {}", path.display(), renderer.scene().gpu.adapter.name);
    Ok(())
}

pub fn world() -> World {
    let mut world = World::new();
    let ground = world.add_mesh(Mesh::cuboid(Vec3::new(180.0, 0.2, 180.0)));
    let pillar = world.add_mesh(Mesh::cuboid(Vec3::new(1.0, 6.0, 1.0)));
    let earth = world.add_material(Material::lambert(Vec3::new(0.2, 0.25, 0.15)));
    let stone = world.add_material(Material::standard(Vec3::new(0.7, 0.6, 0.5), 0.0, 0.4));
    world.spawn((MeshRenderer::new(ground, earth),));
    for row in 0..12_u8 {
        for x in [-3.5, 3.5] {
            let place = Transform::at(Vec3::new(x, 3.0, -6.0 * f32::from(row)));
            world.spawn((MeshRenderer::new(pillar.clone(), stone.clone()), place));
        }
    }
    world.spawn((DirectionalLight::new(Vec3::new(1.0, 0.9, 0.8), 1.5, Vec3::new(0.6, -0.5, -0.4)),));
    world.spawn((PointLight::new(Vec3::new(1.0, 0.4, 0.1), 30.0), Transform::at(Vec3::new(0.0, 1.5, -1.0))));

    let mut fog = Fog::default();
    (fog.color, fog.density, fog.height_falloff) = (Vec3::new(0.5, 0.6, 0.7), 0.06, 0.3);
    world.spawn((fog,));

    let mut camera = Camera::perspective(45.0);
    (camera.far, camera.tonemap, camera.clear_color) = (200.0, ToneCurve::AcesFilmic, Vec4::new(0.5, 0.6, 0.7, 1.0));
    world.spawn((camera, Transform::looking_at(Vec3::new(1.0, 3.0, 11.0), Vec3::new(0.0, 2.0, -10.0), Vec3::Y)));
    world
}
