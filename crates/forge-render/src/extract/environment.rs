//! The transaction of the sky and the environment: propose from the world, and accept only after a successful submit.

use std::hash::{DefaultHasher, Hash, Hasher};

use glam::{DVec3, Vec3};

use super::{Detail, Snapshot, Surroundings};
use crate::world::Checker;
use crate::{Atmosphere, DirectionalLight, Entity, RenderError, Skybox, World};

#[derive(Clone)]
pub(crate) enum Sky {
    Image(Skybox),
    Air(SunlitAir),
}

#[derive(Clone, Copy)]
pub(crate) struct SunlitAir {
    pub air: Atmosphere,
    pub toward_sun: DVec3,
    pub sun_color: Vec3,
    pub illuminance: f32,
}

/// The sky and the environment of the last accepted frame.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct EnvironmentInspection {
    /// How it stands.
    pub state: EnvironmentState,
    /// What the sky comes from; or the [`Environment`](crate::Environment), if there is no other sky.
    pub source: Option<EnvironmentSource>,
    /// A hash of the atmosphere and sun that the last attempt at a frame asked for.
    pub desired_signature: Option<u64>,
    /// That of the one which is baked.
    pub active_signature: Option<u64>,
    /// The generation of the device that holds it.
    pub generation: Option<u64>,
    /// The size of its cube map.
    pub bytes: u64,
    /// How many times an atmosphere has been baked.
    pub rebuilds: u64,
    /// How many times an [`Environment`](crate::Environment) has been prefiltered.
    pub prefilters: u64,
    /// What was wrong with either in the last attempt at a frame.
    pub failure: Option<RenderError>,
}

/// How the sky stands.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum EnvironmentState {
    /// There is none.
    #[default]
    Absent,
    /// It is on the device.
    Ready,
    /// It was lost with the device, and recovery will make it again.
    RebuildPending,
    /// The last attempt at a frame was refused because of it.
    Failed,
}

/// What a sky or an environment comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum EnvironmentSource {
    /// A [`Skybox`], or an equirectangular image.
    Image,
    /// An [`Atmosphere`].
    Atmosphere,
    /// One colour.
    Constant,
    /// Spherical harmonics.
    Harmonics,
}

/// Which bakes a frame ran.
#[derive(Clone, Copy)]
pub(crate) struct Baked {
    pub atmosphere: bool,
    pub environment: bool,
}

#[derive(Default)]
pub(crate) struct EnvironmentTracker(EnvironmentInspection);

impl EnvironmentTracker {
    /// `limit` is the device's, for the side of a texture.
    pub(super) fn propose(
        &mut self,
        world: &World,
        limit: u32,
    ) -> Result<(Option<Sky>, Option<Surroundings>), RenderError> {
        let found = find(world);
        self.0.desired_signature = found.as_ref().ok().and_then(|sky| sky.as_ref()?.signature());
        let proposed = found.and_then(|sky| match sky {
            Some(Sky::Air(SunlitAir { air: Atmosphere { resolution, .. }, .. })) if resolution > limit => {
                Err(RenderError::AtmosphereCapabilityInsufficient { resolution, limit })
            }
            sky => Surroundings::find(world, sky.as_ref(), limit).map(|surroundings| (sky, surroundings)),
        });
        self.0.failure = proposed.as_ref().err().cloned();
        proposed
    }

    pub fn abort(&mut self, error: &RenderError) {
        if matches!(error, RenderError::AtmosphereProducerFailed { .. }) {
            self.0.failure = Some(error.clone());
        }
    }

    pub fn accept(&mut self, snapshot: Option<&Snapshot>, generation: u64, baked: Baked) {
        let sky = snapshot.and_then(|snapshot| snapshot.sky.as_ref());
        let surroundings = snapshot.and_then(|snapshot| snapshot.surroundings.as_ref());
        let lighting = surroundings.map(|surroundings| match surroundings.detail {
            None => EnvironmentSource::Constant,
            Some(Detail::Harmonics(_)) => EnvironmentSource::Harmonics,
            Some(Detail::Image(_)) => EnvironmentSource::Image,
            Some(Detail::Air(_)) => EnvironmentSource::Atmosphere,
        });
        (self.0.source, self.0.bytes) = match sky {
            None => (lighting, 0),
            Some(Sky::Image(image)) => (Some(EnvironmentSource::Image), image.cube.0.bytes.len() as u64),
            Some(Sky::Air(sunlit)) => {
                (Some(EnvironmentSource::Atmosphere), 6 * 8 * u64::from(sunlit.air.resolution).pow(2))
            }
        };
        (self.0.active_signature, self.0.generation) =
            (sky.and_then(Sky::signature), self.0.source.map(|_| generation));
        self.0.rebuilds += u64::from(baked.atmosphere);
        self.0.prefilters += u64::from(baked.environment);
    }

    pub fn inspect(&self, has_device: bool) -> EnvironmentInspection {
        let state = match self.0.source {
            _ if self.0.failure.is_some() => EnvironmentState::Failed,
            None => EnvironmentState::Absent,
            Some(_) if has_device => EnvironmentState::Ready,
            Some(_) => EnvironmentState::RebuildPending,
        };
        EnvironmentInspection { state, ..self.0.clone() }
    }
}

impl Sky {
    fn signature(&self) -> Option<u64> {
        if let Self::Air(sunlit) = self { Some(sunlit.signature()) } else { None }
    }
}

impl SunlitAir {
    /// `Air` of `atmosphere.wgsl`.
    pub fn uniform(&self) -> [[f32; 4]; 3] {
        let Atmosphere { turbidity, rayleigh, mie_coefficient, mie_directional_g, sun_angular_radius, .. } = self.air;
        [
            self.toward_sun.as_vec3().extend(self.illuminance).into(),
            self.sun_color.extend(sun_angular_radius).into(),
            [turbidity, rayleigh, mie_coefficient, mie_directional_g],
        ]
    }

    pub fn signature(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        // Adding zero turns −0 into 0.
        (self.uniform().map(|row| row.map(|value| (value + 0.0).to_bits())), self.air.resolution).hash(&mut hasher);
        hasher.finish()
    }

    fn of(world: &World, entity: Entity, air: Atmosphere) -> Result<Self, RenderError> {
        let (check, sun) = (
            Checker(entity),
            world.get::<DirectionalLight>(entity).ok_or(RenderError::AtmosphereSunMissing { entity })?,
        );
        check.require((1.0..=20.0).contains(&air.turbidity), "Atmosphere.turbidity", &air.turbidity, "from 1 to 20")?;
        check.amount("Atmosphere.rayleigh", air.rayleigh)?;
        check.amount("Atmosphere.mie_coefficient", air.mie_coefficient)?;
        let narrowness = air.mie_directional_g;
        check.require(
            (0.0..=0.999).contains(&narrowness),
            "Atmosphere.mie_directional_g",
            &narrowness,
            "from 0 to 0.999",
        )?;
        check.amount("Atmosphere.sun_angular_radius", air.sun_angular_radius)?;
        check.require(air.resolution > 0, "Atmosphere.resolution", &air.resolution, "at least 1")?;
        let toward_sun = -check.unit("DirectionalLight.direction", sun.direction)?;
        Ok(Self { air, toward_sun, sun_color: sun.color, illuminance: sun.intensity })
    }
}

fn find(world: &World) -> Result<Option<Sky>, RenderError> {
    match (&world.all_visible::<Skybox>()[..], &world.all_visible::<Atmosphere>()[..]) {
        ([], []) => Ok(None),
        ([(entity, image)], []) => {
            Checker(*entity).amount("Skybox.intensity", image.intensity).map(|_| Some(Sky::Image(image.clone())))
        }
        ([], &[(entity, air)]) => SunlitAir::of(world, entity, air).map(|sunlit| Some(Sky::Air(sunlit))),
        (images, airs) => Err(RenderError::EnvironmentSourceConflict { sources: images.len() + airs.len() }),
    }
}
