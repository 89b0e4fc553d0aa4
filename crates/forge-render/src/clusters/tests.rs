use std::cell::RefCell;

use glam::{DVec3, Vec3};
use proptest::prelude::*;
use proptest::test_runner::{RngSeed, TestRunner};

use crate::*;

const NEAR: f64 = 0.25;
const FAR: f64 = 40.0;

/// The point at fractions of the view's width, height and logarithmic depth, for an image twice as wide as high.
fn point_at([across, up, away]: [f64; 3], is_perspective: bool) -> DVec3 {
    let depth = NEAR * (FAR / NEAR).powf(away);
    let half_height = if is_perspective { depth } else { 5.0 };
    DVec3::new((2.0 * across - 1.0) * 2.0 * half_height, (2.0 * up - 1.0) * half_height, -depth)
}

#[test]
fn both_binners_agree_and_list_every_light_that_reaches_a_point() {
    let light = ([-12.0..12.0_f32, -8.0..8.0, -45.0..5.0], prop::option::weighted(0.97, 0.01..6.0_f32));
    let scenes = (
        any::<bool>(),
        prop_oneof![8 => [1..20_u32, 1..12, 1..30], 1 => Just([64, 1, 64]), 1 => Just([64, 64, 64])],
        prop_oneof![prop::collection::vec(light.clone(), 0..40), prop::collection::vec(light, 250..=256)],
        prop::collection::vec([0.0..1.0, 0.0..1.0, 0.0..1.0], 2000),
    );
    let renderer = RefCell::new(Renderer::new(&Adapter::best().unwrap(), FrameSettings::new(2, 1)).unwrap());
    let config = ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 60, max_shrink_iters: 0, ..Default::default() };
    let checked = TestRunner::new(config).run(&scenes, |(is_perspective, grid, lights, points)| {
        let mut world = World::new();
        let camera = if is_perspective { Camera::perspective(90.0) } else { Camera::orthographic(5.0) };
        world.spawn((Camera { near: NEAR as f32, far: FAR as f32, ..camera },));
        for &(position, range) in &lights {
            world.spawn((PointLight { range, ..PointLight::new(Vec3::ONE, 1.0) }, Transform::at(position.into())));
        }
        let [gpu, cpu] = [TimingMode::Omitted, TimingMode::CpuControl].map(|mode| {
            let settings = FrameSettings { pipeline: PipelineId::Hdrp, cluster_grid: grid, ..FrameSettings::new(2, 1) };
            let mut renderer = renderer.borrow_mut();
            renderer.configure(settings).unwrap();
            renderer.set_timing(TimingOptions::new(mode)).unwrap();
            renderer.draw(&[&world], Owners::default()).unwrap();
            renderer.read_clusters().unwrap()
        });
        prop_assert_eq!((gpu.binner, cpu.binner), (Binner::Gpu, Binner::Cpu));
        prop_assert!(ClusterMembership { binner: Binner::Cpu, ..gpu } == cpu, "the binners differ");
        let fits = cpu.attempted_total <= cpu.capacity;
        prop_assert_eq!(cpu.light_indices.len() as u32, if fits { cpu.attempted_total } else { 0 });

        for fractions in points.into_iter().filter(|_| fits) {
            let [x, y, z] = [0, 1, 2].map(|axis| (fractions[axis] * f64::from(grid[axis])) as u32);
            let [offset, count] = cpu.offsets_and_counts[((z * grid[1] + y) * grid[0] + x) as usize];
            let list = &cpu.light_indices[offset as usize..][..count as usize];
            prop_assert!(list.is_sorted_by(|a, b| a < b));
            for (&(position, range), index) in lights.iter().zip(0..) {
                let distance = point_at(fractions, is_perspective).distance(Vec3::from(position).into());
                prop_assert!(range.is_some_and(|range| distance > range.into()) || list.contains(&index));
            }
        }
        Ok(())
    });
    checked.unwrap_or_else(|failure| panic!("{:.500}", failure.to_string()));
}

#[test]
fn a_small_light_is_in_one_cluster_and_an_unseen_one_in_none() {
    let mut world = World::new();
    world.spawn((Camera { near: NEAR as f32, far: FAR as f32, ..Camera::perspective(90.0) },));
    let inside = point_at([3.5 / 16.0, 7.5 / 9.0, 12.5 / 24.0], true).as_vec3();
    for position in [Vec3::Z, Vec3::new(9.0, 0.0, -1.0), inside] {
        world.spawn((PointLight { range: Some(0.01), ..PointLight::new(Vec3::ONE, 1.0) }, Transform::at(position)));
    }
    let settings = FrameSettings { pipeline: PipelineId::Hdrp, ..FrameSettings::new(2, 1) };
    let mut renderer = Renderer::new(&Adapter::best().unwrap(), settings).unwrap();
    renderer.draw(&[&world], Owners::default()).unwrap();
    let clusters = renderer.read_clusters().unwrap();
    assert_eq!((clusters.offsets_and_counts[(12 * 9 + 7) * 16 + 3], clusters.light_indices), ([0, 1], vec![2]));
}
