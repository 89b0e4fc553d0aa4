//! Measures the CPU's time to submit a frame of many objects on the GPU lane, beside one draw call for each.
//!
//! `cargo bench -p forge-render --bench scene`. `benches/scene` runs it beside three.js.

use std::error::Error;
use std::time::{Duration, Instant};

use forge_render::glam::Vec3;
use forge_render::*;

const MATERIALS: usize = 8;
const MOVED: usize = 100;
/// The journal holds 4,096 writes.
const OVERFLOWING: usize = 5000;

type Outcome<T = ()> = Result<T, Box<dyn Error>>;

/// Boxes that are all in view. Neighbours differ in material, so that the CPU lane can join no two draws.
struct Field {
    world: World,
    boxes: Vec<Entity>,
    renderer: Renderer,
}

impl Field {
    fn new(objects: usize, lane: Lane) -> Outcome<Self> {
        let (mut world, side) = (World::new(), (objects as f32).sqrt().ceil() as usize);
        let mesh = world.add_mesh(Mesh::cuboid(Vec3::splat(0.5)));
        let paints = Vec::from_iter(
            (0..MATERIALS).map(|at| world.add_material(Material::lambert(Vec3::splat(0.2 + 0.1 * at as f32)))),
        );
        let place = |at: usize| {
            Transform::at(
                Vec3::new((at % side) as f32, (at / side) as f32, 0.0) - Vec3::new(0.5, 0.5, 0.0) * side as f32,
            )
        };
        let boxes = (0..objects)
            .map(|at| world.spawn((MeshRenderer::new(mesh.clone(), paints[at % MATERIALS].clone()), place(at))))
            .collect();
        world.spawn((Camera::orthographic(0.6 * side as f32), Transform::at(Vec3::Z * 10.0)));
        world.spawn((DirectionalLight::new(Vec3::ONE, 3.0, Vec3::NEG_ONE),));
        let mut settings = FrameSettings::new(256, 256);
        settings.lane = lane;
        Ok(Self { world, boxes, renderer: Renderer::new(&Adapter::best()?, settings)? })
    }

    /// Moves so many boxes, and times the draw. The GPU is idle before it, and is not waited for within it.
    fn frame(&mut self, moved: usize) -> Outcome<(Duration, PersistentInspection)> {
        for at in 0..moved {
            self.world.update(self.boxes[at * self.boxes.len() / moved], |place: &mut Transform| {
                place.translation.z -= 0.001
            })?;
        }
        let started = Instant::now();
        self.renderer.draw(&[&self.world], Owners::default())?;
        let took = started.elapsed();
        self.renderer.read_back(ColorDomain::LinearHdr)?;
        Ok((took, self.renderer.scene().persistent))
    }

    fn median(&mut self, name: &str, frames: usize, moved: usize) -> Outcome<f64> {
        let mut runs = (0..frames).map(|_| self.frame(moved)).collect::<Outcome<Vec<_>>>()?;
        runs.sort_by_key(|run| run.0);
        let (took, PersistentInspection { upload_bytes, draw_calls, entities_walked, .. }) = &runs[frames / 2];
        let (objects, milliseconds) = (self.boxes.len(), took.as_secs_f64() * 1e3);
        println!("| {name} | {objects} | {milliseconds:.3} | {entities_walked} | {upload_bytes} | {draw_calls} |");
        Ok(milliseconds)
    }
}

fn main() -> Outcome {
    let AdapterInfo { name, class, .. } = Adapter::best()?.info().clone();
    println!(
        "{name} ({class:?})\n\n| Frame | Objects | CPU ms | Entities read | Bytes uploaded | Draws |\n|---|---|---|---|---|---|"
    );
    let (mut still, mut rebuilt, mut memory, mut moved) = (Vec::new(), Vec::new(), Vec::new(), 0.0);
    for objects in [1000, 10_000, 100_000] {
        let before = megabytes();
        let mut field = Field::new(objects, Lane::Gpu)?;
        field.frame(0)?;
        memory.push(megabytes().zip(before).map(|(now, before)| (now - before).round()));
        still.push(field.median("still", 21, 0)?);
        moved = field.median("100 moved", 21, MOVED)?;
        rebuilt.push(field.median("rebuilt after overflow", 5, OVERFLOWING)?);
    }
    let mut plain = Field::new(100_000, Lane::Cpu)?;
    plain.frame(0)?;
    let plain = plain.median("still, a draw for each", 5, 0)?;
    println!("\nstill, 100,000 over 1,000: {:.2}×", still[2] / still[0]);
    println!("100 moved over a rebuild: {:.2}%", 100.0 * moved / rebuilt[2]);
    println!("a draw for each over the GPU lane: {:.0}×", plain / still[2]);
    println!("rebuild, 100,000 over 10,000: {:.1}×", rebuilt[2] / rebuilt[1]);
    println!("MB added by each field, with its world and its driver: {memory:?}");
    Ok(())
}

/// Only Linux says.
fn megabytes() -> Option<f64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    Some(status.split_whitespace().skip_while(|word| *word != "VmRSS:").nth(1)?.parse::<f64>().ok()? / 1024.0)
}
