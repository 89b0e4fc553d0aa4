//! Simulated particles, against the closed form of their motion. With no adapter these tests fail.

use std::sync::Arc;

use forge_particles::{Emitter, Launch, Particle, ParticleFeature, Path, Simulation};
use forge_render::glam::{Vec3, Vec4};
use forge_render::*;

const WIDTH: u32 = 256;

/// One row of pixels, each a metre wide, with pixel 0 at x = 0.
struct Track {
    world: World,
    emitter: Entity,
    renderer: Renderer,
}

fn launch(x: f32, speed: f32) -> Launch {
    Launch::new(Particle::new(Vec3::new(x, 0.0, -5.0), 0.9, Vec4::ONE), Vec3::X * speed)
}

impl Track {
    fn on(adapter: &Adapter, launches: &[Launch]) -> Self {
        let mut world = World::new();
        world.spawn((Camera::orthographic(0.5), Transform::at(Vec3::X * (WIDTH as f32 - 1.0) / 2.0)));
        let emitter = world.spawn((Emitter::simulated(Path::Billboard, Simulation::new(launches).unwrap()),));
        let renderer = Renderer::new(adapter, FrameSettings::new(WIDTH, 1)).unwrap();
        Self { world, emitter, renderer: renderer.with_feature(&Arc::new(ParticleFeature)).unwrap() }
    }

    fn at(&mut self, seconds: f32, acceleration: f32) -> Vec<usize> {
        let edit = |emitter: &mut Emitter| {
            let simulation = emitter.simulation.as_mut().unwrap();
            (simulation.seconds, simulation.acceleration) = (seconds, Vec3::X * acceleration);
        };
        self.world.update(self.emitter, edit).unwrap();
        self.renderer.draw(&[&self.world], Owners::default()).unwrap();
        self.lit()
    }

    fn lit(&mut self) -> Vec<usize> {
        let pixels = self.renderer.read_back(ColorDomain::LinearHdr).unwrap().pixels;
        (0..pixels.len()).filter(|&x| pixels[x][0] > 0.5).collect()
    }
}

#[test]
fn a_particle_keeps_the_speed_that_an_earlier_acceleration_gave_it() {
    let mut track = Track::on(&Adapter::best().unwrap(), &[launch(1.0, 3.0)]);
    // x = 1 + 3t + t² until t = 4, and then 29 + 11(t − 4).
    let seen = [(1.0, 2.0), (4.0, 2.0), (5.0, 0.0), (7.0, 0.0)].map(|(seconds, push)| track.at(seconds, push));
    assert_eq!(seen, [[5], [29], [40], [62]]);
}

#[test]
fn only_the_living_are_drawn_from_every_workgroup() {
    let timed = |at: usize| {
        let mut launch = launch(at as f32, 0.0);
        (launch.born, launch.lifetime) = ((at % 5) as f32, 2.0);
        launch
    };
    let mut track = Track::on(&Adapter::best().unwrap(), &Vec::from_iter((0..200).map(timed)));
    for seconds in 0..8 {
        let alive = Vec::from_iter((0..200).filter(|at| (at % 5..at % 5 + 2).contains(&seconds)));
        assert_eq!(track.at(seconds as f32, 0.0), alive, "at {seconds} s");
    }
}

#[test]
fn the_frame_that_a_recovery_restores_has_caught_up() {
    let mut track = Track::on(&Adapter::best().unwrap(), &[launch(1.0, 3.0)]);
    assert_eq!([track.at(1.0, 2.0), track.at(4.0, 2.0)], [[5], [29]]);
    track.renderer.destroy_device();
    track.renderer.recover().unwrap();
    assert_eq!([track.lit(), track.at(5.0, 2.0)], [[29], [41]]);
}

#[test]
fn a_device_with_no_compute_says_why_it_draws_none() {
    let mut track = Track::on(&Adapter::best().unwrap().limited_to_webgl2(), &[launch(1.0, 3.0)]);
    assert!(track.at(1.0, 0.0).is_empty());
    let failure = track.renderer.scene().features[0].failure.clone().unwrap();
    assert!(failure.to_string().contains("needs compute shaders"), "{failure}");
}

#[test]
fn a_launch_that_is_not_finite_is_refused_by_its_number() {
    let refusal = Simulation::new(&[launch(0.0, 1.0), launch(0.0, f32::NAN)]).unwrap_err();
    assert!(refusal.to_string().starts_with("in launch 1,"), "{refusal}");
}
