//! Times the membership pass beside its plain form and the CPU's binner.
//!
//! `cargo bench -p forge-render --bench membership`

use std::error::Error;

use forge_render::glam::Vec3;
use forge_render::*;

const WARM_UP: usize = 5;
const SAMPLES: usize = 61;

fn main() -> Result<(), Box<dyn Error>> {
    let adapter = Adapter::best()?;
    let mut settings = FrameSettings::new(1, 1);
    (settings.pipeline, settings.cluster_grid, settings.output) =
        (PipelineId::Hdrp, [16, 9, 64], ColorDomain::LinearHdr);
    let open = |mode| -> Result<Renderer, Box<dyn Error>> {
        let mut renderer = Renderer::new(&adapter, settings.clone())?;
        renderer.set_timing(TimingOptions::new(mode))?;
        Ok(renderer)
    };
    let mut renderers = [open(TimingMode::Gpu)?, open(TimingMode::Gpu)?, open(TimingMode::CpuControl)?];
    renderers[1].replace_shader("membership_pass", include_str!("plain_membership.wgsl").into())?;

    println!(
        "{} ({:?}); median ms of {SAMPLES} interleaved frames of one pixel",
        adapter.info().name,
        adapter.info().class
    );
    println!("lights range    entries | ticks: tuned   plain  ratio | wall: tuned   plain  ratio | CPU binner");
    for (lights, range) in [(32, 6.0), (64, 6.0), (128, 6.0), (256, 6.0), (256, 0.5)] {
        let (world, mut samples) = (world(lights, range), [const { Vec::new() }; 3]);
        for _ in 0..WARM_UP + SAMPLES {
            for (renderer, samples) in renderers.iter_mut().zip(&mut samples) {
                let capture = renderer.begin_capture()?;
                renderer.draw(&[&world], Owners::default())?;
                samples.push(renderer.finish_capture(capture)?);
            }
        }
        let (tuned, plain) = (renderers[0].read_clusters()?, renderers[1].read_clusters()?);
        assert!(tuned == plain, "the two forms must make the same lists");

        let median = |form: usize, milliseconds: fn(&Timing) -> f64| {
            let mut values: Vec<f64> = samples[form][WARM_UP..].iter().map(milliseconds).collect();
            values.sort_by(f64::total_cmp);
            values[SAMPLES / 2]
        };
        let both = |milliseconds| {
            let [tuned, plain] = [0, 1].map(|form| median(form, milliseconds));
            format!("{tuned:12.3} {plain:7.3} {:5.1}x", plain / tuned)
        };
        let ticks = both(|timing| timing.gpu.map_or(f64::NAN, |gpu| gpu.nanoseconds() / 1e6));
        let wall = both(|timing| (timing.submit + timing.queue_wait).as_secs_f64() * 1e3);
        let cpu = median(2, |timing| timing.binning.unwrap_or_default().as_secs_f64() * 1e3);
        println!("{lights:6} {range:5} {:10} | {ticks} |{wall} | {cpu:10.3}", tuned.attempted_total);
    }
    Ok(())
}

/// The lights and camera of the `membership-timing` workload.
fn world(lights: u32, range: f32) -> World {
    let (mut world, mut state) = (World::new(), 13_u32);
    let mut draw = || {
        state = state.wrapping_mul(1_103_515_245).wrapping_add(12_345) & 0x7fff_ffff;
        ((state >> 16) % 100) as f32 * 0.06 - 3.0
    };
    for _ in 0..lights {
        let [x, y, z, ..] = [(); 6].map(|()| draw());
        let mut light = PointLight::new(Vec3::ONE, 1.0);
        light.range = Some(range);
        world.spawn((light, Transform::at(Vec3::new(x, y, z))));
    }
    let mut camera = Camera::perspective(45.0);
    camera.far = 50.0;
    world.spawn((camera, Transform::at(Vec3::new(0.0, 1.5, 6.0))));
    world
}
