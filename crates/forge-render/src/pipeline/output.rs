//! From scene radiance to the display: exposure and tone curve, then sRGB.

use glam::Vec4;

use super::Targets;
use crate::{Call, ColorDomain, ColorTexture, Graph, Pass};

pub(super) fn append(graph: &mut Graph, Targets { scene, display, .. }: Targets) -> Vec<(ColorDomain, ColorTexture)> {
    let (scene, encoded) = (graph.resolve("msaa-resolve", scene), graph.color("display-encoded"));
    graph.push(Pass::new("tone").clears(display, Vec4::ZERO).call(Call::full_screen("tone_pass").reading(scene)));
    graph.push(Pass::new("encode").clears(encoded, Vec4::ZERO).call(Call::full_screen("encode_pass").reading(display)));
    vec![(ColorDomain::LinearHdr, scene), (ColorDomain::LinearLdr, display), (ColorDomain::DisplayEncoded, encoded)]
}
