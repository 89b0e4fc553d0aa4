//! A case's overlay, as a feature that any application could write.

use forge_oracle::scene::Overlay;
use forge_render::{Call, Capability, Extraction, FeatureResult, Graph, Pass, Preparation, RenderFeature, Targets};

/// A component of the resource owner.
#[derive(Clone)]
pub(crate) struct Panel(pub Overlay);

pub(crate) struct OverlayFeature;

impl RenderFeature for OverlayFeature {
    type Frame = (Vec<Panel>, Vec<Call>);

    fn identity(&self) -> &'static str {
        "overlay"
    }

    fn requires(&self) -> &[Capability] {
        &[Capability::Blending]
    }

    fn shaders(&self) -> &[(&'static str, &'static str)] {
        &[("overlay", include_str!("overlay.wgsl"))]
    }

    fn extract(&self, extraction: &Extraction) -> FeatureResult<Self::Frame> {
        let panels = extraction.worlds[extraction.owners.resources].all::<Panel>();
        Ok((panels.into_iter().map(|(_, panel)| panel).collect(), Vec::new()))
    }

    fn prepare(&self, (panels, calls): &mut Self::Frame, preparation: &mut Preparation) -> FeatureResult {
        for Panel(Overlay { corner, size, color, opacity, .. }) in panels {
            let bounds = [*corner, *size].concat().into_iter().map(|pixels| pixels as f32);
            let panel = Vec::from_iter(bounds.chain(color.iter().chain([&*opacity]).map(|&channel| channel as f32)));
            calls.push(
                Call::draw(&preparation.program("overlay")?)
                    .bind("panel", &preparation.floats(&panel))
                    .vertex_count(3)
                    .blended(),
            );
        }
        Ok(())
    }

    fn contribute(&self, (_, calls): &Self::Frame, graph: &mut Graph, targets: &mut Targets) -> FeatureResult {
        if !calls.is_empty() {
            graph.add(Pass::new("overlay").writes(targets.display()).calls(calls.clone()))?;
        }
        Ok(())
    }
}
