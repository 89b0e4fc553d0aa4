//! The feature that draws every visible emitter.

use forge_render::{
    Call, Capability, ColorSpace, Coverage, Extraction, FeatureResult, Graph, Pass, Preparation, RenderFeature,
    Targets, Texture, TextureSlot,
};

use crate::layout::Layout;
use crate::{Emitter, Path};

/// Install it in a renderer to draw [`Emitter`]s. It needs a colour format that can be blended.
#[derive(Clone, Copy, Debug, Default)]
pub struct ParticleFeature;

/// One emitter on its way through a frame.
pub struct Batch {
    layout: Layout,
    texture: Option<TextureSlot>,
    is_solid: bool,
    call: Option<Call>,
}

macro_rules! modules {
    ($($name:literal),*) => { &[$(($name, include_str!(concat!("shaders/", $name, ".wgsl")))),*] };
}

impl RenderFeature for ParticleFeature {
    type Frame = Vec<Batch>;

    fn identity(&self) -> &'static str {
        "forge-particles"
    }

    fn requires(&self) -> &[Capability] {
        &[Capability::Blending]
    }

    fn coverage(&self) -> Coverage {
        Coverage::Reactive
    }

    fn shaders(&self) -> &[(&'static str, &'static str)] {
        modules![
            "particle",
            "particle_beam",
            "particle_billboard",
            "particle_mesh",
            "particle_ribbon",
            "particle_trail"
        ]
    }

    fn extract(&self, extraction: &Extraction) -> FeatureResult<Vec<Batch>> {
        let mut batches = Vec::new();
        for world in extraction.worlds {
            for (entity, emitter) in
                world.all_visible::<Emitter>().into_iter().filter(|(_, emitter)| !emitter.particles.is_empty())
            {
                let layout = Layout::new(&emitter, world.placement(entity)?, extraction.eye)
                    .map_err(|fault| format!("in the emitter of {entity:?}, {fault}"))?;
                batches.push(Batch {
                    layout,
                    is_solid: matches!(emitter.path, Path::Mesh(_)),
                    texture: emitter.texture,
                    call: None,
                });
            }
        }
        Ok(batches)
    }

    fn prepare(&self, batches: &mut Vec<Batch>, preparation: &mut Preparation) -> FeatureResult {
        let blank = TextureSlot::new(&Texture::new(1, 1, vec![0; 4])?, ColorSpace::Linear);
        for Batch { layout, texture, is_solid, call } in batches {
            let mut draw = (Call::draw(&preparation.program(layout.module)?).blended())
                .bind("emitter", &preparation.floats(&layout.uniform))
                .bind("image", texture.as_ref().unwrap_or(&blank))
                .vertices(&preparation.floats(&layout.vertices));
            if !layout.instances.is_empty() {
                draw = draw.instances(&preparation.floats(&layout.instances));
            }
            *call = Some(if *is_solid { draw.culling_backs() } else { draw });
        }
        Ok(())
    }

    fn contribute(&self, batches: &Vec<Batch>, graph: &mut Graph, targets: &mut Targets) -> FeatureResult {
        if !batches.is_empty() {
            let calls = batches.iter().filter_map(|batch| batch.call.clone());
            graph.add(Pass::new("particles").writes(targets.scene).tests_depth(targets.depth).calls(calls))?;
        }
        Ok(())
    }
}
