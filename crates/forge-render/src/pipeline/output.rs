//! From scene radiance to the display: the resolve, bloom, exposure and the tone curve, FXAA, and then sRGB.

use glam::Vec4;

use super::taa::{self, History};
use crate::readback::Image;
use crate::{AntiAliasing, Bloom, Call, ColorDomain, ColorTexture, Graph, Pass, Tap, Targets};

/// Returns each image that can be read back, with the domain that a frame must reach to have it.
pub(super) fn append(
    graph: &mut Graph,
    targets: Targets,
    history: Option<History>,
    bloom: Option<Bloom>,
) -> Vec<(ColorDomain, Image, ColorTexture)> {
    use ColorDomain::{DisplayEncoded, LinearHdr, LinearLdr};
    let (mut scene, display) = (graph.resolve("msaa-resolve", targets.scene), targets.display);
    let mut images = vec![(LinearHdr, Image::Tap(Tap::Scene), scene)];
    if let Some(history) = history {
        scene = taa::resolve(graph, scene, history);
        images.extend([
            (LinearHdr, Image::Tap(Tap::Motion), history.motion[0]),
            (LinearHdr, Image::Tap(Tap::Resolved), scene),
        ]);
    }
    if let Some(bloom) = bloom {
        scene = glow(graph, scene, bloom);
    }
    let toned = if graph.anti_aliasing == AntiAliasing::Fxaa { graph.color("toned") } else { display };
    fill(graph, "tone", toned, Call::full_screen("tone_pass").reading(scene));
    if toned != display {
        fill(graph, "fxaa", display, Call::full_screen("fxaa_pass").reading(toned));
        images.push((LinearLdr, Image::Tap(Tap::Toned), toned));
    }
    let encoded = graph.color("display-encoded");
    fill(graph, "encode", encoded, Call::full_screen("encode_pass").reading(display));
    images.extend(
        [(LinearHdr, scene), (LinearLdr, display), (DisplayEncoded, encoded)]
            .map(|(domain, texture)| (domain, Image::Domain(domain), texture)),
    );
    images
}

fn glow(graph: &mut Graph, scene: ColorTexture, Bloom { threshold, intensity }: Bloom) -> ColorTexture {
    let [bright, across, blurred] =
        ["bloom-bright", "bloom-across", "bloom-blurred"].map(|name| graph.half_color(name));
    let bloomed = graph.color("bloomed");
    for (name, module, parameters, sources, target) in [
        ("bloom-bright", "bloom_bright_pass", [threshold, 0.0], &[scene][..], bright),
        ("bloom-across", "bloom_blur_pass", [1.0, 0.0], &[bright], across),
        ("bloom-down", "bloom_blur_pass", [0.0, 1.0], &[across], blurred),
        ("bloom-add", "bloom_add_pass", [intensity, 0.0], &[scene, blurred], bloomed),
    ] {
        let call = Call::full_screen(module).reading(graph.uniform("bloom", &[parameters; 2]));
        fill(graph, name, target, sources.iter().copied().fold(call, Call::reading));
    }
    bloomed
}

fn fill(graph: &mut Graph, name: &'static str, target: ColorTexture, call: Call) {
    graph.push(Pass::new(name).clears(target, Vec4::ZERO).call(call));
}
