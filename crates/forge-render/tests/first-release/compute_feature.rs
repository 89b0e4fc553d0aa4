//! A feature whose compute pass places fireflies, which a graphics pass then draws into the fog.
//!
//! `cargo run -p forge-render --example compute_feature`

mod pillars;

use std::sync::Arc;

use forge_render::*;

const WORKGROUPS: u32 = 8;

const SCATTER: &str = "
@group(1) @binding(0) var<storage, read_write> places: array<vec4f>;

@compute @workgroup_size(64)
fn scatter(@builtin(global_invocation_id) id: vec3u) {
    let spread = fract(f32(id.x) * vec3f(0.819173, 0.671044, 0.549700));
    places[id.x] = vec4f(spread * vec3f(12.0, 4.0, -60.0) + vec3f(-6.0, 0.3, 5.0), 0.05);
}";

const GLOW: &str = "
#import fog

struct Fragment { @builtin(position) pixel: vec4f, @location(0) position: vec3f, @location(1) offset: vec2f }

@vertex
fn place(@builtin(vertex_index) corner: u32, @location(0) instance: vec4f) -> Fragment {
    let offset = vec2f(vec2u(corner & 1u, corner >> 1u)) * 4.0 - 1.0;
    let position = view.rotation * (instance.xyz - view.eye) + vec3f(offset * instance.w, 0.0);
    return Fragment(view.projection * vec4f(position, 1.0), position, offset);
}

@fragment
fn shade(fragment: Fragment) -> @location(0) vec4f {
    return scene_layer(vec4f(9.0, 7.0, 1.0, 1.0 - length(fragment.offset)), fragment.position, true);
}";

struct Fireflies;

impl RenderFeature for Fireflies {
    type Frame = Vec<Program>;

    fn identity(&self) -> &'static str {
        "example::fireflies"
    }

    fn requires(&self) -> &[Capability] {
        &[Capability::Compute, Capability::Blending]
    }

    fn shaders(&self) -> &[(&'static str, &'static str)] {
        &[("scatter", SCATTER), ("glow", GLOW)]
    }

    fn extract(&self, _: &Extraction) -> FeatureResult<Self::Frame> {
        Ok(Vec::new())
    }

    fn prepare(&self, programs: &mut Self::Frame, preparation: &mut Preparation) -> FeatureResult {
        programs.extend([preparation.program("scatter")?, preparation.program("glow")?]);
        Ok(())
    }

    fn contribute(&self, programs: &Self::Frame, graph: &mut Graph, targets: &mut Targets) -> FeatureResult {
        let places = graph.buffer("places", WORKGROUPS * 64 * 4);
        let scatter = Call::dispatch(&programs[0], "scatter", [WORKGROUPS, 1, 1]).bind("places", places);
        graph.add(Pass::new("scatter").call(scatter))?;
        let glow = Call::draw(&programs[1]).instances(places).vertex_count(3).blended();
        Ok(graph.add(Pass::new("glow").writes(targets.scene).tests_depth(targets.depth).call(glow))?)
    }
}

fn main() -> pillars::Outcome {
    let renderer = Renderer::new(&Adapter::best()?, FrameSettings::new(640, 360))?;
    pillars::draw_and_save(renderer.with_feature(&Arc::new(Fireflies))?, "fireflies.png")
}
