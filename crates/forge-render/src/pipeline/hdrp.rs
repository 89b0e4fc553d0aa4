//! `forgeax::hdrp`: a G-buffer, lights binned into clusters, one lighting pass, and forward ones for what the G-buffer
//! cannot hold.

use std::time::Duration;

use web_time::Instant;

use glam::Vec4;

use crate::clusters::{self, Binner, LightBoxes};
use crate::extract::Snapshot;
use crate::prepare::MeshSet;
use crate::{Buffer, Call, ColorTexture, DepthTexture, Graph, Pass};

/// Threads in a workgroup, and words in a mask, of `membership_pass.wgsl`.
const WORKGROUP: u32 = 64;
const MASK_WORDS: u32 = 8;

/// How one frame's lights were binned.
pub(crate) struct Binning {
    pub boxes: LightBoxes,
    pub binner: Binner,
    grid: Buffer,
    pub lists: Buffer,
    /// What the CPU's binner took, if it ran.
    pub cpu_time: Option<Duration>,
}

pub(super) fn draw_scene(
    graph: &mut Graph,
    Binning { grid, lists, .. }: &Binning,
    snapshot: &Snapshot,
) -> (ColorTexture, DepthTexture) {
    let (draws, needs) = (&snapshot.draws, snapshot.shading_needs());
    let (scene, depth) = graph.scene();
    let [color, geometry] =
        ["gbuffer-color", "gbuffer-geometry"].map(|name| graph.color_as(name, wgpu::TextureFormat::Rgba32Uint));
    let store = Pass::new("hdrp-gbuffer").clears(color, Vec4::ZERO).clears(geometry, Vec4::ZERO).clears_depth(depth);
    graph.push(store.call(Call::meshes("gbuffer_pass", MeshSet::Deferred)));

    let light = Call::full_screen("deferred_pass").reading(*grid).reading(*lists).reading(color).reading(geometry);
    graph.push(Pass::new("hdrp-lighting").clears(scene, graph.clear_color()).calls(graph.sky()).call(light));
    if draws.tables.batches.iter().any(|batch| draws.tables.is_forward_only(batch, needs)) {
        let shade = Call::meshes("forward_pass", MeshSet::ForwardOnly);
        graph.push(Pass::new("hdrp-forward").writes(scene).tests_depth(depth).call(shade));
    }
    if !draws.transparent.is_empty() {
        graph.push(Pass::new("hdrp-transparent").writes(scene).tests_depth(depth).call(Call::transparent_meshes()));
    }
    (scene, depth)
}

pub(super) fn bin_lights(graph: &mut Graph, boxes: LightBoxes, binner: Binner) -> Binning {
    let grid = graph.uniform("cluster-grid", &boxes.uniform());
    let lists = graph.words("cluster-lists", clusters::word_count(&boxes));
    let mut cpu_time = None;
    match binner {
        Binner::Gpu => {
            let [x, y, z] = boxes.grid;
            let table_words = (x + y + z) * MASK_WORDS + y * z + 1;
            let tables = graph.words("cluster-tables", table_words);
            let calls = [("tabulate", table_words), ("fill", boxes.cluster_count())].map(|(entry_point, threads)| {
                Call::compute("membership_pass", entry_point, threads.div_ceil(WORKGROUP))
                    .reading(grid)
                    .filling(lists)
                    .filling(tables)
            });
            graph.push(Pass::new("hdrp-cluster-membership").calls(calls).timed());
        }
        Binner::Cpu => {
            let started = Instant::now();
            graph.upload(lists, clusters::bin_on_cpu(&boxes));
            cpu_time = Some(started.elapsed());
        }
    }
    Binning { boxes, binner, grid, lists, cpu_time }
}
