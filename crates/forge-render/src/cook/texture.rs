//! Textures from an application's texels.

use std::sync::Arc;

use crate::asset::Texels;
use crate::{RenderError, Texture};

impl Texture {
    /// `rgba` holds the rows from the top, where v is 0.
    ///
    /// # Errors
    /// `texture-invalid`, unless there are four bytes for each of one or more texels.
    pub fn new(width: u32, height: u32, rgba: Vec<u8>) -> Result<Self, RenderError> {
        Self::layered([width, height], 1, rgba)
    }

    pub(crate) fn layered(size @ [width, height]: [u32; 2], layers: u32, bytes: Vec<u8>) -> Result<Self, RenderError> {
        if bytes.is_empty() || bytes.len() as u128 != 4 * u128::from(width) * u128::from(height) * u128::from(layers) {
            return Err(RenderError::TextureInvalid { width, height, bytes: bytes.len() });
        }
        Ok(Self(Arc::new(Texels { size, layers, bytes })))
    }
}
