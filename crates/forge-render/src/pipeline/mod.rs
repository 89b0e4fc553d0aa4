//! Builds a frame's graph: a pipeline draws the scene, features add to it, and the output chain follows.

mod cull;
mod custom;
mod features;
mod hdrp;
pub(crate) mod lighting;
mod output;
mod sky;
mod taa;
mod urp;

use std::sync::Arc;

use glam::Vec4;

use crate::clusters::{Binner, LightBoxes};
use crate::extract::Snapshot;
use crate::readback::Image;
use crate::{
    AntiAliasing, Bloom, ColorDomain, ColorTexture, Coverage, DepthTexture, FrameSettings, GpuSceneState, Graph, Lane,
    PipelineId, RenderError, Targets,
};
#[cfg(test)]
pub(crate) use cull::CullUniform;
pub(crate) use custom::Custom;
pub use custom::RenderPipeline;
pub(crate) use features::Features;
pub(crate) use hdrp::Binning;
pub(crate) use lighting::PREFILTER;
pub(crate) use sky::BAKE;

/// A graph that still lacks its output chain.
#[derive(Clone)]
pub(crate) struct Draft {
    pub graph: Graph,
    pub targets: Targets,
    binning: Option<Arc<Binning>>,
    history: Option<taa::History>,
    bloom: Option<Bloom>,
    uncovered: Vec<&'static str>,
}

pub(crate) struct FramePlan {
    pub graph: Graph,
    /// The texture that holds each image that is exported.
    pub images: Vec<(Image, ColorTexture)>,
    pub binning: Option<Arc<Binning>>,
    /// Those that drew part of the scene under TAA with no declared coverage.
    pub uncovered: Vec<&'static str>,
}

impl Draft {
    /// `custom` draws the scene for a pipeline that is not built in.
    pub fn new(
        (snapshot, settings): (&Snapshot, &FrameSettings),
        binner: Binner,
        stamp: u64,
        custom: impl FnOnce(&'static str, &mut Graph) -> Result<(ColorTexture, DepthTexture, Coverage), RenderError>,
    ) -> Result<Self, RenderError> {
        let (camera, mut graph) = (
            &snapshot.view.camera,
            Graph::new([settings.width, settings.height], settings.format.texture_format(), stamp),
        );
        (graph.clear_color, graph.anti_aliasing) =
            (camera.clear_color.min(Vec4::splat(settings.format.ceiling())), camera.anti_aliasing);
        graph.sky = snapshot.sky.as_ref().map(|sky| sky::call(&mut graph, sky));
        let samples_centres = matches!(camera.anti_aliasing, AntiAliasing::None | AntiAliasing::Fxaa)
            && !matches!(settings.pipeline, PipelineId::Custom(_));
        let tests_occlusion = settings.lane == Lane::GpuOcclusion && samples_centres;
        graph.culled =
            (snapshot.lane == GpuSceneState::Resident).then(|| cull::append(&mut graph, snapshot, tests_occlusion));
        lighting::append(&mut graph, snapshot);

        let (history, mut binning, mut coverage) = (taa::draw_motion(&mut graph, snapshot), None, Coverage::Exact);
        let first = graph.pass_count();
        let (scene, depth) = match settings.pipeline {
            PipelineId::Urp => urp::draw_scene(&mut graph),
            PipelineId::Hdrp => {
                let boxes = LightBoxes::new(&snapshot.lights.local, &snapshot.view, settings);
                let lists = binning.insert(Arc::new(hdrp::bin_lights(&mut graph, boxes, binner)));
                hdrp::draw_scene(&mut graph, lists, snapshot)
            }
            PipelineId::Custom(id) => {
                let built = custom(id, &mut graph)?;
                coverage = built.2;
                (built.0, built.1)
            }
        };
        let display = graph.color("linear-ldr");
        let targets = Targets { scene, depth, display: graph.steadied(display) };
        let mut draft = Self { graph, targets, binning, history, bloom: camera.bloom, uncovered: Vec::new() };
        draft.cover((settings.pipeline.name(), coverage), scene, first);
        Ok(draft)
    }

    /// Accounts to TAA for the passes from `first` on, which one producer added when the scene was in `scene`.
    pub fn cover(&mut self, (name, coverage): (&'static str, Coverage), scene: ColorTexture, first: usize) {
        let draws_scene = self.targets.scene != scene || self.graph.passes_into(scene, first).next().is_some();
        match (&mut self.history, coverage) {
            (Some(_), Coverage::Reactive) => {
                let replacement = Some(self.targets.scene).filter(|&now| now != scene);
                [scene].into_iter().chain(replacement).for_each(|target| self.graph.mark_reactive(target, first));
            }
            (Some(history), Coverage::Undeclared) if draws_scene => {
                history.weight_limit = 0.0;
                self.uncovered.push(name);
            }
            _ => {}
        }
    }

    pub fn finish(self, last: ColorDomain) -> FramePlan {
        let Self { mut graph, targets, binning, history, bloom, uncovered } = self;
        graph.author = Default::default();
        let reached =
            output::append(&mut graph, targets, history, bloom).into_iter().filter(|&(domain, ..)| domain <= last);
        let images = Vec::from_iter(reached.map(|(_, image, texture)| (image, texture)));
        images.iter().for_each(|&(_, texture)| graph.export(texture.0));
        FramePlan { graph, images, binning, uncovered }
    }

    /// Whether it could be scheduled, were every domain wanted.
    pub fn check(&self) -> Result<(), RenderError> {
        self.clone().finish(ColorDomain::DisplayEncoded).graph.schedule().map(drop)
    }
}
