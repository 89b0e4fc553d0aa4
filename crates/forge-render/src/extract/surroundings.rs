//! The `Environment` that lights a frame, held to the sky that it shares a world with.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use glam::{DQuat, Vec3};

use super::environment::{Sky, SunlitAir};
use crate::asset::RadianceImage;
use crate::world::{Checker, Radiance};
use crate::{Environment, RenderError, World};

#[derive(Clone)]
pub(crate) struct Surroundings {
    /// None if it is the same in every direction.
    pub detail: Option<Detail>,
    /// The intensity; times the colour, if it has no detail.
    pub gain: Vec3,
    pub rotation: DQuat,
    pub is_background: bool,
}

/// What is prefiltered.
#[derive(Clone)]
pub(crate) enum Detail {
    Harmonics([Vec3; 9]),
    Image(Arc<RadianceImage>),
    Air(SunlitAir),
}

impl Surroundings {
    /// `side_limit` is the device's, for a texture.
    pub(super) fn find(world: &World, sky: Option<&Sky>, side_limit: u32) -> Result<Option<Self>, RenderError> {
        let all = world.all_visible::<Environment>();
        let Some((entity, environment)) = all.first() else { return Ok(None) };
        let Environment { ref radiance, intensity, rotation, is_background } = *environment;
        let is_image_in_air = matches!((radiance, sky), (Radiance::Image(_), Some(Sky::Air(_))));
        if all.len() > 1 || is_image_in_air || (is_background && sky.is_some()) {
            return Err(RenderError::EnvironmentSourceConflict { sources: all.len() + usize::from(sky.is_some()) });
        }

        let check = Checker(*entity);
        let mut gain = Vec3::splat(check.amount("Environment.intensity", intensity)?);
        let expected = "a finite quaternion that is not zero";
        check.require(rotation.length().is_normal(), "Environment.rotation", &rotation, expected)?;
        let detail = match (radiance, sky) {
            (Radiance::Constant(color), _) => {
                gain *= check.color("Environment radiance", *color)?;
                None
            }
            (Radiance::Harmonics(terms), _) => {
                let is_finite = terms.iter().all(|term| term.is_finite());
                check.require(is_finite, "Environment harmonics", terms, "finite coefficients")?;
                Some(Detail::Harmonics(*terms))
            }
            (Radiance::Image(image), _) => {
                let [width, height] = image.size;
                let sizes = format_args!("{width}×{height}, and this device allows {side_limit} a side");
                let fits = width.max(height) <= side_limit;
                check.require(fits, "Environment image", &sizes, "a size within the device's limit")?;
                Some(Detail::Image(Arc::clone(image)))
            }
            (Radiance::Atmosphere, Some(Sky::Air(sunlit))) => Some(Detail::Air(*sunlit)),
            (Radiance::Atmosphere, _) => return Err(RenderError::EnvironmentAtmosphereMissing { entity: *entity }),
        };
        Ok(Some(Self { detail, gain, rotation: rotation.as_dquat().normalize(), is_background }))
    }
}

impl Detail {
    pub fn signature(&self) -> u64 {
        match self {
            Self::Image(image) => image.signature,
            Self::Air(sunlit) => sunlit.signature(),
            Self::Harmonics(terms) => {
                let mut hasher = DefaultHasher::new();
                terms.map(|term| term.to_array().map(f32::to_bits)).hash(&mut hasher);
                hasher.finish()
            }
        }
    }
}
