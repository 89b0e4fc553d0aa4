//! From scene radiance to the display: exposure and tone curve, then sRGB.

use crate::graph::{ColorTexture, Graph, Pass, Work};
use crate::{ColorDomain, ColorFormat};

pub(super) fn append(graph: &mut Graph, scene: ColorTexture, format: ColorFormat) -> Vec<(ColorDomain, ColorTexture)> {
    let [toned, encoded] = ["linear-ldr", "display-encoded"].map(|name| graph.color(name, format.texture_format()));
    let clear = Some(wgpu::Color::TRANSPARENT);
    graph.add(Pass::new("tone", Work::FullScreen("tone_pass")).reads(scene).writes(toned, clear));
    graph.add(Pass::new("encode", Work::FullScreen("encode_pass")).reads(toned).writes(encoded, clear));
    vec![(ColorDomain::LinearHdr, scene), (ColorDomain::LinearLdr, toned), (ColorDomain::DisplayEncoded, encoded)]
}
