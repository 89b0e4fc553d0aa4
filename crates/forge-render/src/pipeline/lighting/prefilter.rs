//! The passes that blur an environment for each roughness. They run only while the device lacks their result.

use bytemuck::{Pod, Zeroable};
use glam::Vec4;

use crate::extract::Detail;
use crate::graph::Tile;
use crate::{Binding, Call, ColorTexture, Data, Graph, Pass};

pub(crate) const PREFILTER: &str = "environment-prefilter";

/// Texels round each level of `lighting/environment.wgsl`. Level n is for a GGX α of 2⁻ⁿ.
const LEVEL_WIDTHS: [u32; 6] = [64, 64, 64, 128, 128, 256];
/// Those of `prefilter/pyramid.wgsl`.
const PYRAMID_WIDTHS: [u32; 5] = [256, 128, 64, 32, 16];
/// The most that a mirror shows of an image.
const SHARPEST_WIDTH: u32 = 1024;
/// From this α up, a lobe is smooth across the texels that `prefilter/wide_lobe_pass.wgsl` sums.
const WIDE_ALPHA: f32 = 0.25;

/// `Level` of `prefilter/equirect.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct LevelUniform {
    pub size: [f32; 2],
    pub top: f32,
    pub alpha: f32,
}

pub(super) struct Prefiltered {
    /// The source itself.
    pub sharp: ColorTexture,
    pub levels: ColorTexture,
    pub layout: [LevelUniform; LEVEL_WIDTHS.len()],
}

pub(super) fn append(graph: &mut Graph, detail: &Detail) -> Prefiltered {
    let signature = detail.signature();
    let width = match detail {
        Detail::Image(image) => image.size[0].next_power_of_two().clamp(PYRAMID_WIDTHS[0], SHARPEST_WIDTH),
        Detail::Harmonics(_) | Detail::Air(_) => PYRAMID_WIDTHS[0],
    };
    let ([whole], size) = stacked([width]);
    let sharp = graph.baked("environment-sharp", size, signature);
    let call = match detail {
        Detail::Image(image) => whole.drawn_by("prefilter/image_pass").reading(Binding::radiance(image)),
        Detail::Air(sunlit) => whole.drawn_by("prefilter/atmosphere_pass").reading(&Data::of(&sunlit.uniform())),
        Detail::Harmonics(terms) => whole
            .drawn_by("prefilter/harmonics_pass")
            .reading(&Data::of(&terms.map(|term| term.extend(0.0).to_array()))),
    };
    graph.push(Pass::new("environment-source").clears(sharp, Vec4::ZERO).call(call).baking(sharp));

    let (layout, size) = stacked(LEVEL_WIDTHS);
    let levels = graph.baked("environment-prefiltered", size, signature);
    let step = |name, target| Pass::new(name).clears(target, Vec4::ZERO).baking(levels);
    let reduce = |level: LevelUniform, source: ColorTexture| level.drawn_by("prefilter/reduce_pass").reading(source);
    let mut base = sharp;
    // Straight from a large image, a texel of the smallest copy would take more turns of a loop than some drivers allow.
    if width > PYRAMID_WIDTHS[0] {
        let ([reduced], size) = stacked([PYRAMID_WIDTHS[0]]);
        base = graph.unkept("environment-reduced", size);
        graph.push(step("environment-reduce", base).call(reduce(reduced, sharp)));
    }
    let (copies, size) = stacked(PYRAMID_WIDTHS);
    let pyramid = graph.unkept("environment-pyramid", size);
    graph.push(step("environment-pyramid", pyramid).calls(copies.map(|copy| reduce(copy, base))));

    let copies = Data::of(&copies);
    let convolve = |level: LevelUniform| {
        let module = if level.alpha >= WIDE_ALPHA { "prefilter/wide_lobe_pass" } else { "prefilter/narrow_lobe_pass" };
        level.drawn_by(module).reading(&copies).reading(pyramid)
    };
    graph.push(step(PREFILTER, levels).calls(layout.map(convolve)));
    Prefiltered { sharp, levels, layout }
}

/// Images of those widths one under another, and the size of the texture that holds them.
fn stacked<const COUNT: usize>(widths: [u32; COUNT]) -> ([LevelUniform; COUNT], [u32; 2]) {
    let mut size = [0; 2];
    let levels = std::array::from_fn(|number| {
        let (width, top) = (widths[number], size[1]);
        size = [size[0].max(width), top + width / 2];
        LevelUniform { size: [width as f32, width as f32 / 2.0], top: top as f32, alpha: 0.5_f32.powi(number as i32) }
    });
    (levels, size)
}

impl LevelUniform {
    fn drawn_by(self, module: &'static str) -> Call {
        let tile = Tile { layer: 0, corner: [0, self.top as u32], size: self.size.map(|side| side as u32) };
        Call::full_screen(module).within(tile).reading(&Data::of(&self))
    }
}
