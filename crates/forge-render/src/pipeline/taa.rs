//! TAA's two passes: the motion payload, and the resolve.

use glam::Vec4;

use crate::extract::Snapshot;
use crate::prepare::MeshSet;
use crate::{Call, ColorTexture, Graph, Pass};

/// No motion, no depth, and wholly reactive.
const NOTHING_DRAWN: Vec4 = Vec4::new(0.0, 0.0, -1.0, 1.0);

/// This frame's targets, each with that of the frame before.
#[derive(Clone, Copy)]
pub(super) struct History {
    pub motion: [ColorTexture; 2],
    color: [ColorTexture; 2],
    pub weight_limit: f32,
}

pub(super) fn draw_motion(graph: &mut Graph, snapshot: &Snapshot) -> Option<History> {
    let weight_limit = snapshot.taa.as_ref()?.weight_limit();
    let motion = graph.with_history("taa-motion", Some(wgpu::TextureFormat::Rgba16Float), snapshot.frame);
    let (payload, depth) = (graph.steadied(motion[0]), graph.depth("taa-depth"));
    let calls =
        [Call::meshes("motion_pass", MeshSet::Opaque), Call::meshes("motion_pass", MeshSet::Transparent).marking()];
    graph.push(Pass::new("taa-motion").clears(payload, NOTHING_DRAWN).clears_depth(depth).calls(calls));
    graph.motion = Some((payload, depth));
    Some(History { motion, color: graph.with_history("taa-history", None, snapshot.frame), weight_limit })
}

pub(super) fn resolve(
    graph: &mut Graph,
    scene: ColorTexture,
    History { motion, color, weight_limit }: History,
) -> ColorTexture {
    let limit = graph.uniform("taa-limit", &[weight_limit; 4]);
    let call = Call::full_screen("taa_pass")
        .reading(limit)
        .reading(scene)
        .reading(motion[0])
        .reading(color[1])
        .reading(motion[1]);
    graph.push(Pass::new("taa-resolve").clears(color[0], Vec4::ZERO).call(call));
    color[0]
}
