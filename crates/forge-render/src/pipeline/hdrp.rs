//! `forgeax::hdrp`: a G-buffer, lights binned into clusters, and one lighting pass.

use std::time::{Duration, Instant};

use crate::clusters::{self, Binner, LightBoxes};
use crate::graph::{ColorTexture, Graph, Pass, WordList, Work};

/// Threads in a workgroup, and words in a mask, of `membership_pass.wgsl`.
const WORKGROUP: u32 = 64;
const MASK_WORDS: u32 = 8;

/// How one frame's lights were binned.
pub(crate) struct Binning {
    pub boxes: LightBoxes,
    pub binner: Binner,
    pub lists: WordList,
    /// What the CPU's binner took, if it ran.
    pub cpu_time: Option<Duration>,
}

pub(super) fn draw_scene(
    graph: &mut Graph,
    scene: ColorTexture,
    background: wgpu::Color,
    boxes: LightBoxes,
    binner: Binner,
) -> Binning {
    let [color, geometry] =
        ["gbuffer-color", "gbuffer-geometry"].map(|name| graph.color(name, wgpu::TextureFormat::Rgba32Uint));
    let (depth, empty) = (graph.depth("depth"), Some(wgpu::Color::TRANSPARENT));
    let store = Pass::new("hdrp-gbuffer", Work::Meshes("gbuffer_pass"));
    graph.add(store.writes(color, empty).writes(geometry, empty).clears_depth(depth));

    let grid = graph.uniform("cluster-grid", &boxes.uniform());
    let lists = graph.words("cluster-lists", clusters::word_count(&boxes));
    let mut cpu_time = None;
    match binner {
        Binner::Gpu => {
            let [x, y, z] = boxes.grid;
            let table_words = (x + y + z) * MASK_WORDS + y * z + 1;
            let tables = graph.words("cluster-tables", table_words);
            let pass = Pass::new("hdrp-cluster-membership", Work::Compute("membership_pass"))
                .dispatches("tabulate", table_words.div_ceil(WORKGROUP))
                .dispatches("fill", boxes.cluster_count().div_ceil(WORKGROUP));
            graph.add(pass.reads(grid).fills(lists).fills(tables).timed());
        }
        Binner::Cpu => {
            let started = Instant::now();
            graph.upload(lists, clusters::bin_on_cpu(&boxes));
            cpu_time = Some(started.elapsed());
        }
    }

    let light = Pass::new("hdrp-lighting", Work::FullScreen("deferred_pass"));
    graph.add(light.reads(grid).reads(lists).reads(color).reads(geometry).writes(scene, Some(background)));
    Binning { boxes, binner, lists, cpu_time }
}
