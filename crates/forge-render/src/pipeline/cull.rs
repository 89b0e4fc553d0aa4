//! The GPU lane: compute passes choose the visible rows of each batch, and write the arguments of its draw.

use bytemuck::{Pod, Zeroable};
use glam::Vec4;

use crate::extract::Snapshot;
use crate::graph::Culled;
use crate::persistent::Frustum;
use crate::prepare::MeshSet;
use crate::rows::TransformRow;
use crate::{Buffer, Call, Culling, Data, Graph, Pass};

/// Threads in a workgroup of `cull_pass.wgsl`, and along each side of one of `pyramid_pass.wgsl`.
const WORKGROUP: u32 = 64;
const TILE: u32 = 8;

/// Those of a cull's two lists, and of its three passes.
type Names = [&'static str; 5];

const VISIBLE: Names = ["visible-rows", "visible-draws", "scene-reset", "scene-cull", "scene-finalize"];
const OCCLUDERS: Names = ["occluder-rows", "occluder-draws", "occluders-reset", "occluders-cull", "occluders-finalize"];
const CASTERS: Names = ["caster-rows", "caster-draws", "casters-reset", "casters-cull", "casters-finalize"];

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct CullUniform {
    pub planes: [[f32; 4]; 6],
    pub mode: u32,
    padding: [u32; 3],
}

/// As in `cull_pass.wgsl`.
#[derive(Clone, Copy, PartialEq)]
enum Mode {
    Frustum = 0,
    Occluders = 1,
    Unoccluded = 2,
}

pub(super) fn append(graph: &mut Graph, snapshot: &Snapshot, tests_occlusion: bool) -> Culled {
    let frustum = Frustum::new(&snapshot.view, graph.size());
    if !tests_occlusion {
        return cull(graph, snapshot, VISIBLE, (frustum, Mode::Frustum), None);
    }
    // The occluders are this frame's, so nothing that moves can be culled wrongly.
    let occluders = Call::meshes("occluder_pass", MeshSet::Opaque).culled_by(cull(
        graph,
        snapshot,
        OCCLUDERS,
        (frustum, Mode::Occluders),
        None,
    ));
    let (depths, depth) =
        (graph.color_as("occluder-depths", wgpu::TextureFormat::R32Uint), graph.depth("occluder-depth"));
    graph.push(Pass::new("occluders").clears(depths, Vec4::ZERO).clears_depth(depth).call(occluders));

    let halved = |size: &[u32; 2]| (*size != [1, 1]).then(|| size.map(|side| side.div_ceil(2)));
    let levels = Vec::from_iter(std::iter::successors(Some(graph.size()), halved));
    let pyramid = graph.words("depth-pyramid", levels.iter().map(|[width, height]| width * height).sum());
    let reduce = |(size, level): (&[u32; 2], u32)| {
        Call::compute_over("pyramid_pass", "reduce", size.map(|side| side.div_ceil(TILE)))
            .reading(&Data::of(&level))
            .reading(depths)
            .filling(pyramid)
    };
    graph.push(Pass::new("depth-pyramid").calls(levels.iter().zip(0..).map(reduce)));
    cull(graph, snapshot, VISIBLE, (frustum, Mode::Unoccluded), Some(pyramid))
}

pub(super) fn for_shadow_map(graph: &mut Graph, snapshot: &Snapshot, frustum: Frustum) -> Culled {
    cull(graph, snapshot, CASTERS, (frustum, Mode::Frustum), None)
}

fn cull(
    graph: &mut Graph,
    snapshot: &Snapshot,
    names: Names,
    (frustum, mode): (Frustum, Mode),
    pyramid: Option<Buffer>,
) -> Culled {
    let [rows, arguments, passes @ ..] = names;
    let (tables, planes) = (&snapshot.draws.tables, frustum.planes.map(Into::into));
    let culled = graph.cull_lists([
        (rows, tables.capacity * size_of::<TransformRow>() as u32 / 4),
        (arguments, (tables.batches.len() * Culling::DRAW_WORDS) as u32),
    ]);
    let uniform = graph.uniform("cull", &CullUniform { planes, mode: mode as u32, padding: [0; 3] });
    let pyramid = pyramid.unwrap_or_else(|| {
        let unread = graph.words("no-pyramid", 1);
        graph.upload(unread, vec![0]);
        unread
    });
    let steps =
        [("reset", tables.batches.len()), ("choose", tables.instances.len()), ("finalize", tables.batches.len())];
    for (name, (entry_point, threads)) in passes.into_iter().zip(steps) {
        let call = Call::compute("cull_pass", entry_point, (threads as u32).div_ceil(WORKGROUP)).reading_tables();
        graph.push(
            Pass::new(name).call(call.reading(uniform).reading(pyramid).filling(culled.rows).filling(culled.draws)),
        );
    }
    culled
}
