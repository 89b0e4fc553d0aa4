//! The radiance of points of a surface, and how far f32 arithmetic may move it.

mod brdf;
mod clusters;
mod dfg;
pub(crate) mod fog;
mod lanes;
pub(crate) mod light;
mod lighting;
pub(crate) mod roughness;
#[cfg(test)]
mod tests;

use fearless_simd::{Level, dispatch};
use glam::DVec3;

use crate::estimate::{Estimate, Factor, ROUNDING};
use crate::fault::Model;
use crate::geometry::View;
use crate::paint::Reflectance;
use crate::scene::{Fog, Medium};
use lanes::LANES;
use light::Lamp;

/// Radians by which f32 may turn a unit vector that was stored, transformed and normalised.
const DIRECTION_ERROR: f64 = 8.0 * ROUNDING;
/// Relative error of 1 / |v|: half of a dot product's three roundings, and the 2 ULP that WGSL allows `inverseSqrt`.
const INVERSE_LENGTH_ERROR: f64 = (1.5 + 4.0) * ROUNDING;
/// Relative error of |v|, which WGSL lets a driver find from that by a division of 2.5 ULP.
const LENGTH_ERROR: f64 = INVERSE_LENGTH_ERROR + 5.0 * ROUNDING;
/// Absolute error of a cosine near 1: two vectors that were scaled by their inverse lengths, and their dot product.
const COSINE_ERROR: f64 = 2.0 * (INVERSE_LENGTH_ERROR + ROUNDING) + 3.0 * ROUNDING;

/// What the points that are shaded together share.
#[derive(Clone, Copy)]
pub(crate) struct Surface {
    pub material: Reflectance,
    pub medium: Medium,
    pub is_additive: bool,
    /// Metres by which f32 may misplace a point.
    pub position_error: f64,
    /// Metres within which a point may be on either side of a cone's edge.
    pub cone_blur: f64,
}

/// A point to shade, in view space.
#[derive(Clone, Copy)]
pub(crate) struct SurfacePoint {
    pub position: DVec3,
    pub normal: DVec3,
    /// The material's roughness after its floor and the surface's curvature.
    pub roughness: Factor,
}

/// A scene's lights and fog, in view space.
pub(crate) struct Shader {
    pub lamps: Vec<Lamp>,
    pub model: Model,
    lookup: Option<clusters::Lookup>,
    instructions: Level,
}

impl Shader {
    pub fn new(model: Model, view: &View) -> Self {
        let lamps: Vec<Lamp> = model.lights.iter().map(|light| Lamp::new(light, view, &model)).collect();
        Self { lookup: clusters::Lookup::new(&lamps, view, model.flaws), lamps, model, instructions: Level::new() }
    }

    /// Writes the radiance that reaches the camera from each point. Eight take as long as one.
    pub fn shade(&self, surface: &Surface, points: &[SurfacePoint], view: &View, radiance: &mut [Estimate]) {
        self.leaving(surface, points, view, radiance);
        for (radiance, point) in radiance.iter_mut().zip(points).filter(|_| self.model.fog.is_some()) {
            let place = (point.position, surface.position_error);
            *radiance = self.fogged(*radiance, (surface.medium, surface.is_additive), place, view);
        }
    }

    /// As [`Self::shade`], before fog.
    pub fn leaving(&self, surface: &Surface, points: &[SurfacePoint], view: &View, radiance: &mut [Estimate]) {
        if let Reflectance::Unlit { color } = surface.material {
            return radiance.fill(Estimate::point(color.into()));
        }
        for (points, radiance) in points.chunks(LANES).zip(radiance.chunks_mut(LANES)) {
            dispatch!(self.instructions, simd => self.sum_lights(simd, surface, points, view, radiance));
        }
    }

    /// Light that is added fades towards zero, since what is behind it has the fog's colour already.
    pub fn fogged(
        &self,
        leaving: Estimate,
        (medium, is_additive): (Medium, bool),
        (position, position_error): (DVec3, f64),
        view: &View,
    ) -> Estimate {
        let flaws = &self.model.flaws;
        let Some(fog) = self.model.fog.filter(|_| !flaws.fog_after_tone) else { return leaving };
        let fog = if is_additive { Fog { color: [0.0; 3], ..fog } } else { fog };
        let times =
            flaws.fog_in.filter(|fault| fault.0 == medium).map_or(1 + u8::from(flaws.fog_twice), |fault| fault.1);
        let opacity = self.opacity(position, position_error, view);
        (0..times).fold(leaving, |color, _| fog::mix(color, &fog, opacity))
    }

    /// Of the fog in front of `position`.
    pub fn opacity(&self, position: DVec3, position_error: f64, view: &View) -> Factor {
        let Some(fog) = &self.model.fog else { return Factor::exact(0.0) };
        let (mut path, flaws) = (fog::Path::to(position, view), &self.model.flaws);
        if flaws.fog_view_depth {
            path.length = -position.z;
        }
        fog::cover(fog, &path, position_error, flaws)
    }
}
