//! Fog's transaction: propose from the world, and accept only after a successful submit.

use crate::{Entity, Fog, RenderError, World};

const MAX_LISTED_ENTITIES: usize = 8;

/// The fog that the last accepted frame drew.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct FogInspection {
    /// Whether there was any.
    pub enabled: bool,
    /// The index of the world that it came from.
    pub resource_owner: Option<usize>,
    /// The entity that it came from.
    pub entity: Option<Entity>,
    /// Its parameters.
    pub values: Option<Fog>,
    /// Rises whenever the accepted values change.
    pub revision: u64,
    /// True on just the frame in which `revision` rose.
    pub reactive: bool,
    /// Why the world's own fog is being passed over for the last known good.
    pub failure: Option<RenderError>,
}

#[derive(Clone, Copy)]
struct Source {
    resource_owner: usize,
    entity: Entity,
    fog: Fog,
}

/// The fog that a frame will draw, should it be submitted.
pub(crate) struct FogCandidate {
    source: Option<Source>,
    /// Why the world's own fog was passed over for the last known good.
    failure: Option<RenderError>,
}

impl FogCandidate {
    pub fn values(&self) -> Option<Fog> {
        self.source.map(|source| source.fog)
    }
}

/// The last known good.
#[derive(Default)]
pub(crate) struct FogState {
    accepted: Option<Source>,
    revision: u64,
    reactive: bool,
    failure: Option<RenderError>,
}

impl FogState {
    pub(super) fn propose(&self, world: &World, resource_owner: usize) -> FogCandidate {
        match find(world, resource_owner) {
            Ok(source) => FogCandidate { source, failure: None },
            Err(failure) => FogCandidate { source: self.accepted, failure: Some(failure) },
        }
    }

    pub fn is_changed_by(&self, candidate: &FogCandidate) -> bool {
        candidate.values() != self.accepted.map(|source| source.fog)
    }

    /// Returns the candidate's failure if the frame before did not have the same one.
    pub fn accept(&mut self, candidate: &FogCandidate) -> Option<RenderError> {
        self.reactive = self.is_changed_by(candidate);
        self.revision += u64::from(self.reactive);
        self.accepted = candidate.source;
        // Messages are compared because a NaN field never equals itself.
        let is_new =
            candidate.failure.as_ref().map(ToString::to_string) != self.failure.as_ref().map(ToString::to_string);
        self.failure.clone_from(&candidate.failure);
        self.failure.clone().filter(|_| is_new)
    }

    pub fn inspect(&self) -> FogInspection {
        FogInspection {
            enabled: self.accepted.is_some(),
            resource_owner: self.accepted.map(|source| source.resource_owner),
            entity: self.accepted.map(|source| source.entity),
            values: self.accepted.map(|source| source.fog),
            revision: self.revision,
            reactive: self.reactive,
            failure: self.failure.clone(),
        }
    }
}

fn find(world: &World, resource_owner: usize) -> Result<Option<Source>, RenderError> {
    match world.all::<Fog>()[..] {
        [] => Ok(None),
        [(entity, fog)] => validate(entity, &fog).map(|()| Some(Source { resource_owner, entity, fog })),
        ref many => Err(RenderError::FogOwnerConflict {
            resource_owner,
            entities: many.iter().take(MAX_LISTED_ENTITIES).map(|(entity, _)| *entity).collect(),
            omitted: many.len().saturating_sub(MAX_LISTED_ENTITIES),
        }),
    }
}

fn validate(entity: Entity, fog: &Fog) -> Result<(), RenderError> {
    let channels = fog.color.to_array().map(|channel| ("color", channel, f32::MAX));
    let scalars = [
        ("density", fog.density, f32::MAX),
        ("height_falloff", fog.height_falloff, f32::MAX),
        ("max_opacity", fog.max_opacity, 1.0),
    ];
    match channels.into_iter().chain(scalars).find(|(_, actual, most)| !(0.0..=*most).contains(actual)) {
        Some((field, actual, _)) => Err(RenderError::FogParametersInvalid { entity, field, actual }),
        None => Ok(()),
    }
}
