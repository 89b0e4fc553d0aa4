//! Builds a frame's graph: a pipeline draws the scene, and the output chain follows it.

mod hdrp;
mod output;
mod urp;

use crate::clusters::{Binner, LightBoxes};
use crate::extract::Snapshot;
use crate::graph::{ColorTexture, Graph};
use crate::{ColorDomain, FrameSettings, PipelineId};
pub(crate) use hdrp::Binning;

pub(crate) struct FramePlan {
    pub graph: Graph,
    /// The texture that holds each domain that is exported.
    pub domains: Vec<(ColorDomain, ColorTexture)>,
    pub binning: Option<Binning>,
}

pub(crate) fn build(snapshot: &Snapshot, settings: &FrameSettings, binner: Binner) -> FramePlan {
    let mut graph = Graph::new(settings.width, settings.height);
    let scene = graph.color("linear-hdr", settings.format.texture_format());
    let [r, g, b, a] =
        snapshot.view.camera.clear_color.to_array().map(|channel| channel.min(settings.format.ceiling()).into());
    let background = wgpu::Color { r, g, b, a };
    let binning = match settings.pipeline {
        PipelineId::Urp => {
            urp::draw_scene(&mut graph, scene, background);
            None
        }
        PipelineId::Hdrp => {
            let boxes = LightBoxes::new(&snapshot.lights.local, &snapshot.view, settings);
            Some(hdrp::draw_scene(&mut graph, scene, background, boxes, binner))
        }
    };

    let mut domains = output::append(&mut graph, scene, settings.format);
    domains.retain(|&(domain, _)| domain <= settings.output);
    domains.iter().for_each(|&(_, texture)| graph.export(texture));
    FramePlan { graph, domains, binning }
}
