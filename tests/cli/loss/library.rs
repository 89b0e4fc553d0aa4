//! The engine as an application uses it. The driver is chosen by the environment, so the test runs itself again.

use std::process::Command;
use std::sync::mpsc;
use std::time::{Duration, Instant};

use forge_render::glam::Vec3;
use forge_render::{Adapter, Camera, ColorDomain, FrameSettings, Owners, Renderer, World};
use forge_render::{Material, Mesh, MeshRenderer, Transform};

use super::driver::{Driver, Loss, Traced};

const NAME: &str = "loss::library::a_loop_that_never_waits_hears_of_a_loss_once_and_recovers";

#[test]
fn a_loop_that_never_waits_hears_of_a_loss_once_and_recovers() {
    if let Ok(points) = std::env::var("LOSE_AT") {
        return application(if points.is_empty() { &[] } else { &["device-lost"] });
    }
    let driver = Driver::build();
    let run = |points: &[_]| {
        let mut this_test = Command::new(std::env::current_exe().unwrap());
        this_test.args(["--exact", NAME]);
        let traced = driver.trace(this_test, Loss::Lasting, points);
        Traced { ended: traced.ended.exits(0), ..traced }
    };
    // The first frame's submit, and each query up to the one by which `try_draw` asks whether that frame is done.
    let calm = run(&[]);
    for point in calm.calls_once_open(1).skip_while(|call| !call.is_submit()).take(4) {
        assert_eq!(run(std::slice::from_ref(point)).devices(), 2);
    }
}

fn application(expected_errors: &[&str]) {
    let mut world = World::new();
    let mesh = world.add_mesh(Mesh::rectangle(9.0, 9.0));
    let material = world.add_material(Material::unlit(Vec3::splat(0.25)));
    world.spawn((MeshRenderer::new(mesh, material), Transform::at(Vec3::NEG_Z)));
    world.spawn((Camera::perspective(50.0),));
    let mut renderer = Renderer::new(&Adapter::best().unwrap(), FrameSettings::new(4, 4)).unwrap();
    let (sender, heard) = mpsc::channel();
    renderer.on_error(move |error| sender.send(error.code()).unwrap());

    let started = Instant::now();
    while renderer.scene().frame < 3 {
        assert!(started.elapsed() < Duration::from_secs(30), "every frame is skipped");
        if renderer.try_draw(&[&world], Owners::default()).is_err() {
            assert_eq!(renderer.recover(), Ok(2));
        }
        std::thread::sleep(Duration::from_millis(1));
    }
    assert_eq!(renderer.read_back(ColorDomain::LinearHdr).unwrap().pixels, [[0.25, 0.25, 0.25, 1.0]; 16]);
    assert_eq!(Vec::from_iter(heard.try_iter()), expected_errors);
}
