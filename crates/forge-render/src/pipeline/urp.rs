//! `forgeax::urp`: one forward pass.

use crate::{Call, ColorTexture, DepthTexture, Graph, Pass};

pub(super) fn draw_scene(graph: &mut Graph) -> (ColorTexture, DepthTexture) {
    let (scene, depth) = graph.scene();
    let pass = Pass::new("urp-forward").clears(scene, graph.clear_color()).clears_depth(depth);
    graph.push(pass.calls(graph.sky()).calls([Call::opaque_meshes(), Call::transparent_meshes()]));
    (scene, depth)
}
