//! The resources that lighting reads, and how they reach every call that lights a surface.

use wgpu::ShaderStages;

use super::call::{Bound, Source};
use super::{Binding, Call, ColorTexture, DepthTexture, Graph, Shape};

impl Graph {
    /// Square layers of depth. Each call of its pass draws into a [`Tile`](super::Tile) of one, in the order of the layers.
    pub(crate) fn depth_layers(&mut self, name: &'static str, side: u32, layers: u32) -> DepthTexture {
        DepthTexture(self.declare(name, Shape::DepthLayers { side, layers }))
    }

    /// Four f32 as the bits of each texel. It outlives a frame that reads it; see [`Pass::baking`](super::Pass::baking).
    pub(crate) fn baked(&mut self, name: &'static str, size: [u32; 2], signature: u64) -> ColorTexture {
        let baked = self.declare(name, Shape::Baked { size, signature });
        self.kept.push(baked);
        ColorTexture(baked)
    }

    /// The same texels, for a step on the way to one.
    pub(crate) fn unkept(&mut self, name: &'static str, size: [u32; 2]) -> ColorTexture {
        ColorTexture(self.declare(name, Shape::Texture { format: wgpu::TextureFormat::Rgba32Uint, size, samples: 1 }))
    }

    /// Binds this in group 1 of each lit call that is added from now on, whoever adds it.
    pub(crate) fn bind_for_lighting(&mut self, number: u32, binding: impl Into<Binding>) {
        self.push_lighting(number, binding.into().source);
    }

    /// The same, with a sampler that compares at the next number.
    pub(crate) fn bind_depths_for_lighting(&mut self, number: u32, depths: DepthTexture) {
        self.push_lighting(number, Source::Resource(depths.0));
        self.push_lighting(number + 1, Source::Comparison);
    }

    fn push_lighting(&mut self, number: u32, source: Source) {
        self.lighting.push(Bound {
            number,
            stages: ShaderStages::FRAGMENT,
            source,
            is_storage: false,
            is_written: false,
        });
    }
}

impl Call {
    pub(super) fn is_lit(&self) -> bool {
        self.program.is_none() && ["forward_pass", "deferred_pass"].contains(&self.module)
    }
}
