//! Light from far away in every direction.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use glam::{Quat, Vec3};

use crate::RenderError;
use crate::asset::RadianceImage;

/// Lights every Lambert and standard surface from all round. Nothing shadows it, and occlusion dims it.
///
/// At most one entity of the resource owner may have it. Any source but a constant is prefiltered on the GPU when it
/// changes; its intensity and rotation cost nothing to change.
///
/// ```
/// use forge_render::*;
///
/// let sky_over_ground = [[0.4, 0.6, 1.0], [0.4, 0.6, 1.0], [0.1, 0.1, 0.1], [0.1, 0.1, 0.1]];
/// let mut environment = Environment::image(2, 2, &sky_over_ground)?;
/// environment.is_background = true;
/// World::new().spawn((environment,));
/// # Ok::<(), RenderError>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Environment {
    pub(crate) radiance: Radiance,
    /// A gain; 1 by default.
    pub intensity: f32,
    /// Turns it as it would turn an object.
    pub rotation: Quat,
    /// Whether it is also drawn and fogged as a [`Skybox`](crate::Skybox) is. There may then be no other sky. False by default.
    pub is_background: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Radiance {
    Constant(Vec3),
    Harmonics([Vec3; 9]),
    Image(Arc<RadianceImage>),
    Atmosphere,
}

impl Environment {
    /// The same linear RGB from every direction.
    pub fn constant(radiance: Vec3) -> Self {
        Self::of(Radiance::Constant(radiance))
    }

    /// The coefficients of radiance in the real spherical harmonics 1, y, z, x, xy, yz, 3z² − 1, xz and x² − y², each
    /// normalised and with a positive sign. Where their sum is negative, it is taken as 0.
    pub fn harmonics(coefficients: [Vec3; 9]) -> Self {
        Self::of(Radiance::Harmonics(coefficients))
    }

    /// An equirectangular image of linear RGB. +Y is its first row, +X its middle, and +Z a quarter of its width right of that.
    ///
    /// Clones share the texels. It cannot be in a world that has an [`Atmosphere`](crate::Atmosphere).
    ///
    /// # Errors
    /// `environment-image-invalid`, unless there are `width` × `height` texels, at least one, and all are finite and not negative.
    pub fn image(width: u32, height: u32, texels: &[[f32; 3]]) -> Result<Self, RenderError> {
        let invalid = |flaw| RenderError::EnvironmentImageInvalid { width, height, flaw };
        if texels.is_empty() || texels.len() as u64 != u64::from(width) * u64::from(height) {
            return Err(invalid(format!("{} texels", texels.len())));
        }
        let is_radiance = |texel: &[f32; 3]| texel.iter().all(|channel| (0.0..=f32::MAX).contains(channel));
        if let Some(index) = texels.iter().position(|texel| !is_radiance(texel)) {
            return Err(invalid(format!("{:?} at texel {index}", texels[index])));
        }
        let mut hasher = DefaultHasher::new();
        (width, bytemuck::cast_slice::<_, u8>(texels)).hash(&mut hasher);
        let texels = texels.iter().map(|&[red, green, blue]| [red, green, blue, 0.0]).collect();
        Ok(Self::of(Radiance::Image(Arc::new(RadianceImage {
            size: [width, height],
            texels,
            signature: hasher.finish(),
        }))))
    }

    /// The sky of the same world's [`Atmosphere`](crate::Atmosphere), without the sun's disc.
    pub fn atmosphere() -> Self {
        Self::of(Radiance::Atmosphere)
    }

    fn of(radiance: Radiance) -> Self {
        Self { radiance, intensity: 1.0, rotation: Quat::IDENTITY, is_background: false }
    }
}
