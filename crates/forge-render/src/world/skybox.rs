//! An image of all that is far away.

use crate::{ColorSpace, Filter, RenderError, Texture};

/// Drawn in place of the clear colour, and fogged along a ray as long as the camera's far distance.
///
/// At most one entity of the resource owner may have it.
///
/// ```
/// use forge_render::*;
///
/// let blue = Texture::new(1, 1, vec![90, 140, 230, 255])?;
/// World::new().spawn((Skybox::new([&blue; 6], ColorSpace::Srgb)?,));
/// # Ok::<(), RenderError>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Skybox {
    pub(crate) cube: Texture,
    /// What the faces' colours hold.
    pub color_space: ColorSpace,
    /// Linear by default.
    pub filter: Filter,
    /// A gain; 1 by default.
    pub intensity: f32,
}

impl Skybox {
    /// The faces are +X, −X, +Y, −Y, +Z and −Z, laid out as graphics APIs lay out a cube map.
    ///
    /// # Errors
    /// `texture-invalid`, unless they are squares of one size.
    pub fn new(faces: [&Texture; 6], color_space: ColorSpace) -> Result<Self, RenderError> {
        let side = faces[0].size()[0];
        if let Some(odd) = faces.iter().find(|face| face.size() != [side; 2]) {
            let [width, height] = odd.size();
            return Err(RenderError::TextureInvalid { width, height, bytes: odd.0.bytes.len() });
        }
        let cube = Texture::layered([side; 2], 6, faces.map(|face| &face.0.bytes[..]).concat())?;
        Ok(Self { cube, color_space, filter: Filter::Linear, intensity: 1.0 })
    }
}
