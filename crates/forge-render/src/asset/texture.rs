//! Images, and how a material's slot reads one.

use std::sync::Arc;

use glam::{Affine2, Vec2};

/// An RGBA image of 8 bits a channel, with straight alpha and no mipmaps. Clones share the texels.
#[derive(Clone)]
pub struct Texture(pub(crate) Arc<Texels>);

pub(crate) struct Texels {
    pub size: [u32; 2],
    /// 1, or the 6 faces of a cube.
    pub layers: u32,
    pub bytes: Vec<u8>,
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
    /// Linear by default.
    pub filter: Filter,
    /// Along u and v; repeating by default.
    pub wrap: [Wrap; 2],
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
            wrap: [Wrap::Repeat; 2],
        }
    }

    /// From a mesh's UV to the texture's.
    pub fn uv_mapping(&self) -> Affine2 {
        Affine2::from_scale(self.physical_uv_scale) * self.uv_transform
    }
}
