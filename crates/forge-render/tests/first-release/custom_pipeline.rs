//! A pipeline that draws with four samples a pixel, resolves them, and grades the result.
//!
//! `cargo run -p forge-render --example custom_pipeline`

mod pillars;

use forge_render::glam::Vec4;
use forge_render::*;

const SEPIA: &str = "
#import full_screen
@group(1) @binding(0) var scene: texture_2d<f32>;

@fragment
fn grade(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let color = textureLoad(scene, vec2i(pixel.xy), 0);
    return vec4f(dot(color.rgb, vec3f(0.2126, 0.7152, 0.0722)) * vec3f(1.3, 0.9, 0.5), color.a);
}";

struct Sepia;

impl RenderPipeline for Sepia {
    fn shaders(&self) -> &[(&'static str, &'static str)] {
        &[("sepia", SEPIA)]
    }

    fn build(&self, preparation: &mut Preparation, graph: &mut Graph) -> FeatureResult<(ColorTexture, DepthTexture)> {
        let (samples, depth) = graph.multisampled("samples", "depth");
        let pass = Pass::new("forward").clears(samples, graph.clear_color()).clears_depth(depth);
        graph.add(pass.calls(graph.sky()).calls([Call::opaque_meshes(), Call::transparent_meshes()]))?;

        let (resolved, graded) = (graph.resolve("resolve", samples), graph.color("graded"));
        let grade = Call::draw(&preparation.program("sepia")?).bind("scene", resolved).vertex_count(3);
        graph.add(Pass::new("grade").clears(graded, Vec4::ZERO).call(grade))?;
        Ok((graded, depth))
    }
}

fn main() -> pillars::Outcome {
    let mut settings = FrameSettings::new(640, 360);
    let mut renderer = Renderer::new(&Adapter::best()?, settings.clone())?;
    settings.pipeline = renderer.register_pipeline("example::sepia", Sepia)?;
    renderer.configure(settings)?;
    pillars::draw_and_save(renderer, "sepia.png")
}
