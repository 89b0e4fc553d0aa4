//! Builds a frame's graph: a pipeline draws the scene, and the output chain follows it.

mod output;
mod urp;

use crate::extract::Snapshot;
use crate::graph::{ColorTexture, Graph};
use crate::{ColorDomain, FrameSettings, PipelineId};

/// The graph, and the texture that holds each domain it exports.
pub(crate) fn build(snapshot: &Snapshot, settings: &FrameSettings) -> (Graph, Vec<(ColorDomain, ColorTexture)>) {
    let mut graph = Graph::new(settings.width, settings.height);
    let scene = graph.color("linear-hdr", settings.format.texture_format());
    let [r, g, b, a] =
        snapshot.view.camera.clear_color.to_array().map(|channel| channel.min(settings.format.ceiling()).into());
    let background = wgpu::Color { r, g, b, a };
    match settings.pipeline {
        PipelineId::Urp => urp::draw_scene(&mut graph, scene, background),
    }

    let mut domains = output::append(&mut graph, scene, settings.format);
    domains.retain(|&(domain, _)| domain <= settings.output);
    domains.iter().for_each(|&(_, texture)| graph.export(texture));
    (graph, domains)
}
