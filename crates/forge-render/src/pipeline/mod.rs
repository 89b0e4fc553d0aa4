//! Builds a frame's graph: a pipeline draws the scene, features add to it, and the output chain follows.

mod custom;
mod hdrp;
mod output;
mod urp;

use std::sync::{Arc, Weak};

use glam::Vec4;

use crate::clusters::{Binner, LightBoxes};
use crate::extract::Snapshot;
use crate::{
    Call, ColorDomain, ColorTexture, Data, DepthTexture, FrameSettings, Graph, PipelineId, RenderError, Skybox,
    TextureSlot,
};
pub(crate) use custom::Custom;
pub use custom::RenderPipeline;
pub(crate) use hdrp::Binning;

/// What a feature draws into.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Targets {
    /// Scene radiance, with every mesh drawn. To process it, read it into a new target and put that here.
    pub scene: ColorTexture,
    /// The depth of the opaque meshes.
    pub depth: DepthTexture,
    pub(crate) display: ColorTexture,
}

impl Targets {
    /// Linear light after the tone curve, for overlays. They are not fogged.
    pub fn display(&self) -> ColorTexture {
        self.display
    }
}

/// A graph that still lacks its output chain.
#[derive(Clone)]
pub(crate) struct Draft {
    pub graph: Graph,
    pub targets: Targets,
    binning: Option<Arc<Binning>>,
}

pub(crate) struct FramePlan {
    pub graph: Graph,
    /// The texture that holds each domain that is exported.
    pub domains: Vec<(ColorDomain, ColorTexture)>,
    pub binning: Option<Arc<Binning>>,
}

impl Draft {
    /// `custom` draws the scene for a pipeline that is not built in.
    pub fn new(
        (snapshot, settings): (&Snapshot, &FrameSettings),
        binner: Binner,
        stamp: u64,
        custom: impl FnOnce(&'static str, &mut Graph) -> Result<(ColorTexture, DepthTexture), RenderError>,
    ) -> Result<Self, RenderError> {
        let mut graph = Graph::new([settings.width, settings.height], settings.format.texture_format(), stamp);
        graph.clear_color = snapshot.view.camera.clear_color.min(Vec4::splat(settings.format.ceiling()));
        graph.sky = snapshot.sky.as_ref().map(sky);
        let mut binning = None;
        let (scene, depth) = match settings.pipeline {
            PipelineId::Urp => urp::draw_scene(&mut graph),
            PipelineId::Hdrp => {
                let boxes = LightBoxes::new(&snapshot.lights.local, &snapshot.view, settings);
                let lists = binning.insert(Arc::new(hdrp::bin_lights(&mut graph, boxes, binner)));
                hdrp::draw_scene(&mut graph, lists, !snapshot.transparent.is_empty())
            }
            PipelineId::Custom(id) => custom(id, &mut graph)?,
        };
        let targets = Targets { scene, depth, display: graph.color("linear-ldr") };
        Ok(Self { graph, targets, binning })
    }

    pub fn finish(self, last: ColorDomain) -> FramePlan {
        let Self { mut graph, targets, binning } = self;
        graph.author = Default::default();
        let mut domains = output::append(&mut graph, targets);
        domains.retain(|&(domain, _)| domain <= last);
        domains.iter().for_each(|&(_, texture)| graph.export(texture.0));
        FramePlan { graph, domains, binning }
    }

    /// Whether it could be scheduled, were every domain wanted.
    pub fn check(&self) -> Result<(), RenderError> {
        self.clone().finish(ColorDomain::DisplayEncoded).graph.schedule().map(drop)
    }
}

fn sky(Skybox { cube, color_space, filter, intensity }: &Skybox) -> Call {
    let gain = Data { token: Weak::new(), words: Arc::new(vec![intensity.to_bits()]) };
    Call::full_screen("sky_pass")
        .reading(&gain)
        .reading(&TextureSlot { filter: *filter, ..TextureSlot::new(cube, *color_space) })
}
