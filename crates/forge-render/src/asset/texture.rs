//! Images, and how a material's slot reads one.

use std::sync::Arc;

use glam::{Affine2, Vec2};

/// An RGBA image of 8 bits a channel, with straight alpha. Clones share the texels.
///
/// Unless it is given mipmaps, they are made for a slot that has a [`mip_filter`](TextureSlot::mip_filter).
#[derive(Clone)]
pub struct Texture(pub(crate) Arc<Texels>);

pub(crate) struct Texels {
    pub size: [u32; 2],
    /// 1, or the 6 faces of a cube.
    pub layers: u32,
    pub bytes: Vec<u8>,
    /// Every level after the first, or none.
    pub mipmaps: Vec<Vec<u8>>,
}

/// The size of each mip level, down to 1×1.
pub(crate) fn level_sizes(first: [u32; 2]) -> impl Iterator<Item = [u32; 2]> {
    std::iter::successors(Some(first), |size| (*size != [1, 1]).then(|| size.map(|side| (side / 2).max(1))))
}

impl Texture {
    /// Texels across and down.
    pub fn size(&self) -> [u32; 2] {
        self.0.size
    }
}

impl PartialEq for Texture {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl std::fmt::Debug for Texture {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "Texture({}×{})", self.0.size[0], self.0.size[1])
    }
}

/// What a texture's red, green and blue hold. Alpha is always linear.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ColorSpace {
    /// Encoded colour, which is decoded before it is filtered.
    Srgb,
    /// Plain numbers from 0 to 1.
    Linear,
}

/// How a texture is read between texels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Filter {
    /// The texel that holds the point.
    Nearest,
    /// The four nearest, weighted.
    Linear,
}

/// How a texture is read outside 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Wrap {
    /// It tiles.
    Repeat,
    /// Its edge goes on.
    Clamp,
    /// It tiles, and every other tile is reversed.
    Mirror,
}

/// A texture, and how one slot of a material reads it: at `physical_uv_scale · uv_transform(uv)`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct TextureSlot {
    /// The image.
    pub texture: Texture,
    /// What its colours hold.
    pub color_space: ColorSpace,
    /// Which of the mesh's UV sets it follows: 0, the default, or 1.
    pub uv_set: u32,
    /// The identity by default.
    pub uv_transform: Affine2,
    /// The share of the texture that the picture fills, where it is padded; 1 by default.
    pub physical_uv_scale: Vec2,
    /// Where a texel is larger than a pixel. Linear by default.
    pub filter: Filter,
    /// Where a texel is smaller than a pixel. None, the default, means `filter`.
    pub min_filter: Option<Filter>,
    /// Between mip levels. None, the default, reads only the first level.
    pub mip_filter: Option<Filter>,
    /// The most samples along a slanted footprint, from 1, the default, to 16. It needs all three filters to be linear.
    pub anisotropy: u16,
    /// Along u and v; repeating by default.
    pub wrap: [Wrap; 2],
}

/// As in WebGPU.
pub(crate) const MAX_ANISOTROPY: u16 = 16;

/// The part of a slot that a sampler holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Sampling {
    pub mag_filter: Filter,
    pub min_filter: Filter,
    pub mip_filter: Option<Filter>,
    pub anisotropy: u16,
    pub wrap: [Wrap; 2],
}

impl Sampling {
    pub const CLAMPED: Self = Self {
        mag_filter: Filter::Linear,
        min_filter: Filter::Linear,
        mip_filter: None,
        anisotropy: 1,
        wrap: [Wrap::Clamp; 2],
    };

    /// Whether what it reads depends on how many texels a pixel covers.
    pub fn needs_derivatives(self) -> bool {
        self.mip_filter.is_some() || self.min_filter != self.mag_filter
    }
}

/// How a texture is stored on the device for one slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Storage {
    pub color_space: ColorSpace,
    pub has_mipmaps: bool,
}

impl TextureSlot {
    /// A slot with the defaults.
    pub fn new(texture: &Texture, color_space: ColorSpace) -> Self {
        Self {
            texture: texture.clone(),
            color_space,
            uv_set: 0,
            uv_transform: Affine2::IDENTITY,
            physical_uv_scale: Vec2::ONE,
            filter: Filter::Linear,
            min_filter: None,
            mip_filter: None,
            anisotropy: 1,
            wrap: [Wrap::Repeat; 2],
        }
    }

    /// From a mesh's UV to the texture's.
    pub fn uv_mapping(&self) -> Affine2 {
        Affine2::from_scale(self.physical_uv_scale) * self.uv_transform
    }

    pub(crate) fn sampling(&self) -> Sampling {
        let min_filter = self.min_filter.unwrap_or(self.filter);
        let is_trilinear = [Some(self.filter), Some(min_filter), self.mip_filter] == [Some(Filter::Linear); 3];
        let anisotropy = if is_trilinear { self.anisotropy.clamp(1, MAX_ANISOTROPY) } else { 1 };
        Sampling { mag_filter: self.filter, min_filter, mip_filter: self.mip_filter, anisotropy, wrap: self.wrap }
    }

    pub(crate) fn storage(&self) -> Storage {
        Storage { color_space: self.color_space, has_mipmaps: self.mip_filter.is_some() }
    }
}
