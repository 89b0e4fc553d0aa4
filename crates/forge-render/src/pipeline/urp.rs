//! `forgeax::urp`: one forward pass.

use crate::graph::{ColorTexture, Graph, Pass, Work};

pub(super) fn draw_scene(graph: &mut Graph, scene: ColorTexture, background: wgpu::Color) {
    let depth = graph.depth("depth");
    graph.add(
        Pass::new("urp-forward", Work::Meshes("forward_pass")).writes(scene, Some(background)).clears_depth(depth),
    );
}
