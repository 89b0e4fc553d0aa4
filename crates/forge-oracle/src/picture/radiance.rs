//! Radiance in every direction, as an equirectangular image.

use std::f64::consts::{PI, TAU};

use glam::{DVec2, DVec3, dvec2, dvec3};

/// An equirectangular image. +Y is its top row, +X its middle, and +Z a quarter of its width right of that.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct RadianceMap {
    /// Texels across and down.
    pub size: [u32; 2],
    /// Linear RGB along each row from the top.
    pub texels: Vec<[f32; 3]>,
}

impl RadianceMap {
    pub(crate) fn of(size: [u32; 2], radiance: impl Fn(DVec3) -> DVec3) -> Self {
        Self { size, texels: Self::directions(size).map(|toward| radiance(toward).as_vec3().into()).collect() }
    }

    /// Towards the centre of each texel.
    pub(crate) fn directions([width, height]: [u32; 2]) -> impl Iterator<Item = DVec3> {
        let size = dvec2(width.into(), height.into());
        (0..height)
            .flat_map(move |y| (0..width).map(move |x| Self::direction((dvec2(x.into(), y.into()) + 0.5) / size)))
    }

    /// `place` is from 0 to 1, across and down.
    pub(crate) fn direction(place: DVec2) -> DVec3 {
        let ((sin, cos), (radius, height)) = (libm::sincos((place.x - 0.5) * TAU), libm::sincos(place.y * PI));
        dvec3(radius * cos, height, radius * sin)
    }

    /// The inverse of [`Self::direction`].
    pub(crate) fn place(toward: DVec3) -> DVec2 {
        dvec2(libm::atan2(toward.z, toward.x) / TAU + 0.5, libm::acos(toward.y.clamp(-1.0, 1.0)) / PI)
    }
}
