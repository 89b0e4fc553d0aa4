//! The feature that draws every visible emitter.

use forge_render::glam::{DAffine3, DVec3};
use forge_render::{
    Call, Capability, ColorSpace, Coverage, Extraction, FeatureResult, Graph, Pass, Preparation, RenderFeature,
    Targets, Texture, TextureSlot,
};

use crate::layout::Layout;
use crate::simulation::Step;
use crate::{Emitter, Path};

/// Install it in a renderer to draw [`Emitter`]s. It needs a colour format that can be blended.
#[derive(Clone, Copy, Debug, Default)]
pub struct ParticleFeature;

/// One emitter on its way through a frame.
pub struct Batch {
    layout: Layout,
    texture: Option<TextureSlot>,
    is_solid: bool,
    step: Option<Step>,
    call: Option<Call>,
}

const MODULES: &[(&str, &str)] = &[
    ("particle", include_str!("shaders/particle.wgsl")),
    ("particle_beam", include_str!("shaders/particle_beam.wgsl")),
    ("particle_billboard", include_str!("shaders/particle_billboard.wgsl")),
    ("particle_mesh", include_str!("shaders/particle_mesh.wgsl")),
    ("particle_ribbon", include_str!("shaders/particle_ribbon.wgsl")),
    ("particle_trail", include_str!("shaders/particle_trail.wgsl")),
    ("particles/simulate", include_str!("shaders/simulate.wgsl")),
];

impl Batch {
    fn new(emitter: Emitter, placement: DAffine3, eye: DVec3) -> Result<Self, &'static str> {
        let layout = Layout::new(&emitter, placement, eye)?;
        let vertex_count = match &emitter.path {
            Path::Billboard => Ok(6),
            Path::Mesh(triangles) => Ok(3 * triangles.len()),
            _ => Err("only billboards and meshes can be simulated"),
        };
        let step =
            emitter.simulation.map(|simulation| Step::new(simulation, placement, eye, vertex_count?)).transpose()?;
        Ok(Self { layout, is_solid: matches!(emitter.path, Path::Mesh(_)), texture: emitter.texture, step, call: None })
    }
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
        MODULES
    }

    fn extract(&self, extraction: &Extraction) -> FeatureResult<Vec<Batch>> {
        let mut batches = Vec::new();
        for world in extraction.worlds {
            for (entity, emitter) in world.all_visible::<Emitter>() {
                if emitter.simulation.is_some() || !emitter.particles.is_empty() {
                    let batch = Batch::new(emitter, world.placement(entity)?, extraction.eye);
                    batches.push(batch.map_err(|fault| format!("in the emitter of {entity:?}, {fault}"))?);
                }
            }
        }
        Ok(batches)
    }

    fn prepare(&self, batches: &mut Vec<Batch>, preparation: &mut Preparation) -> FeatureResult {
        let blank = TextureSlot::new(&Texture::new(1, 1, vec![0; 4])?, ColorSpace::Linear);
        for Batch { layout, texture, is_solid, step, call } in batches {
            step.iter_mut().try_for_each(|step| step.prepare(preparation))?;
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
        let (mut dispatches, mut draws) = (Vec::new(), Vec::new());
        for (step, draw) in batches.iter().filter_map(|batch| Some((&batch.step, batch.call.clone()?))) {
            match step.as_ref().map(|step| step.contribute(graph, draw.clone())) {
                Some((own, draw)) => {
                    dispatches.extend(own);
                    draws.push(draw);
                }
                None => draws.push(draw),
            }
        }
        if !dispatches.is_empty() {
            graph.add(Pass::new("particles-simulate").calls(dispatches))?;
        }
        if !draws.is_empty() {
            graph.add(Pass::new("particles").writes(targets.scene).tests_depth(targets.depth).calls(draws))?;
        }
        Ok(())
    }
}
