//! Measures what 200 device losses cost, beside a bare wgpu loop that creates and destroys as many devices.
//!
//! `cargo bench -p forge-render --bench recovery`. It reads memory from `/proc`, so it needs Linux.

use std::error::Error;
use std::process::Command;
use std::time::Instant;

use forge_render::glam::Vec3;
use forge_render::*;

const WARM_UP: usize = 10;
const CYCLES: usize = 200;

type Outcome<T = ()> = Result<T, Box<dyn Error>>;

fn main() -> Outcome {
    match std::env::args().nth(1).as_deref() {
        Some("engine") => engine(),
        Some("bare") => bare(),
        // Each has a process to itself, so that neither reuses memory that the other freed.
        _ => ["engine", "bare"].into_iter().try_for_each(|side| {
            // glibc keeps freed memory in a heap for each thread. With one heap, growth is a leak.
            run(side, &[]).and_then(|()| run(side, &[("MALLOC_ARENA_MAX", "1")]))
        }),
    }
}

fn run(side: &str, variables: &[(&str, &str)]) -> Outcome {
    variables.iter().for_each(|(name, value)| println!("With {name}={value}:"));
    let status = Command::new(std::env::current_exe()?).arg(side).envs(variables.iter().copied()).status()?;
    if status.success() { Ok(()) } else { Err(format!("{side}: {status}").into()) }
}

fn measure(name: &str, mut cycle: impl FnMut() -> Outcome) -> Outcome {
    let megabytes = || -> Outcome<f64> {
        let status = std::fs::read_to_string("/proc/self/status")?;
        let kilobytes = status.split_whitespace().skip_while(|word| *word != "VmRSS:").nth(1);
        Ok(kilobytes.ok_or("no VmRSS")?.parse::<f64>()? / 1024.0)
    };
    (0..WARM_UP).try_for_each(|_| cycle())?;
    let (before, started) = (megabytes()?, Instant::now());
    (0..CYCLES).try_for_each(|_| cycle())?;
    let each = started.elapsed() / CYCLES as u32;
    println!("{name}: {:+.1} MB in {CYCLES} cycles, {each:.1?} each", megabytes()? - before);
    Ok(())
}

fn engine() -> Outcome {
    let (mut world, adapter) = (World::new(), Adapter::best()?);
    let (mesh, paint) = (world.add_mesh(Mesh::cuboid(Vec3::ONE)), world.add_material(Material::lambert(Vec3::ONE)));
    world.spawn((MeshRenderer::new(mesh, paint), Fog::default(), Transform::at(Vec3::NEG_Z * 3.0)));
    world.spawn((Camera::perspective(40.0), PointLight::new(Vec3::ONE, 9.0)));
    let (mut renderer, mut policy) = (Renderer::new(&adapter, FrameSettings::new(64, 64))?, RecoveryPolicy::default());
    policy.max_in_window = usize::MAX;
    renderer.set_recovery_policy(policy);
    renderer.draw(&[&world], Owners::default())?;

    let state = |renderer: &mut Renderer| -> Outcome<_> {
        Ok((renderer.read_back(ColorDomain::LinearHdr)?.pixels, renderer.scene().gpu.resources))
    };
    let first = state(&mut renderer)?;
    println!("{} ({:?}); {:?} after every cycle", adapter.info().name, adapter.info().class, first.1);
    measure("forge-render, with its scene drawn again", || {
        renderer.destroy_device();
        renderer.recover()?;
        if state(&mut renderer)? == first { Ok(()) } else { Err("pixels or resource counts changed".into()) }
    })
}

fn bare() -> Outcome {
    let (adapter, mut kept) = (Adapter::best()?, None);
    measure("bare wgpu", || {
        let mut descriptor = wgpu::InstanceDescriptor::new_without_display_handle();
        descriptor.backends = wgpu::Backends::from_comma_list(adapter.info().backend.name());
        let found = pollster::block_on(wgpu::Instance::new(descriptor).request_adapter(&Default::default()))?;
        let (device, _queue) = pollster::block_on(found.request_device(&wgpu::DeviceDescriptor {
            required_limits: wgpu::Limits::downlevel_webgl2_defaults(),
            ..Default::default()
        }))?;
        device.destroy();
        kept.replace(found);
        Ok(())
    })
}
