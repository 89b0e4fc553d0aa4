//! Textures from an application's texels.

use std::sync::Arc;

use crate::asset::{Texels, level_sizes};
use crate::{RenderError, Texture};

impl Texture {
    /// `rgba` holds the rows from the top, where v is 0.
    ///
    /// # Errors
    /// `texture-invalid`, unless there are four bytes for each of one or more texels.
    pub fn new(width: u32, height: u32, rgba: Vec<u8>) -> Result<Self, RenderError> {
        Self::layered([width, height], 1, rgba)
    }

    /// With its own `mipmaps`: every further level down to 1×1. Each has half the sides of the last, rounded down.
    ///
    /// # Errors
    /// `texture-invalid`, with the size of the first level that is wrong. A level past the last has a size of 0×0.
    pub fn with_mipmaps(width: u32, height: u32, rgba: Vec<u8>, mipmaps: Vec<Vec<u8>>) -> Result<Self, RenderError> {
        let size = [width, height];
        check_bytes(size, 1, rgba.len())?;
        let mut levels = mipmaps.iter();
        level_sizes(size).skip(1).try_for_each(|size| check_bytes(size, 1, levels.next().map_or(0, Vec::len)))?;
        levels.try_for_each(|spare| check_bytes([0, 0], 1, spare.len()))?;
        Ok(Self(Arc::new(Texels { size, layers: 1, bytes: rgba, mipmaps })))
    }

    pub(crate) fn layered(size: [u32; 2], layers: u32, bytes: Vec<u8>) -> Result<Self, RenderError> {
        check_bytes(size, layers, bytes.len())?;
        Ok(Self(Arc::new(Texels { size, layers, bytes, mipmaps: Vec::new() })))
    }
}

fn check_bytes([width, height]: [u32; 2], layers: u32, bytes: usize) -> Result<(), RenderError> {
    if bytes == 0 || bytes as u128 != 4 * u128::from(width) * u128::from(height) * u128::from(layers) {
        return Err(RenderError::TextureInvalid { width, height, bytes });
    }
    Ok(())
}
