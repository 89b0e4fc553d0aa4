//! The radiance of one point of a surface, and how far f32 arithmetic may move it.

pub(crate) mod brdf;
mod dfg;
pub(crate) mod fog;
pub(crate) mod light;
pub(crate) mod roughness;

use glam::DVec3;

use crate::Convention;
use crate::estimate::{Estimate, Factor, ROUNDING, saturate};
use crate::geometry::View;
use crate::scene::{Fog, Material, Scene};
use brdf::{Angles, Lobes};
use light::{Arrival, Lamp};

/// Radians by which f32 may turn a unit vector that was stored, transformed and normalised.
const DIRECTION_ERROR: f64 = 8.0 * ROUNDING;

/// A point to shade, in view space.
pub(crate) struct SurfacePoint {
    pub position: DVec3,
    pub normal: DVec3,
    pub toward_eye: DVec3,
    pub material: Material,
    /// The material's roughness after its floor and the surface's curvature.
    pub roughness: Factor,
    /// Metres by which f32 may misplace the point.
    pub position_error: f64,
    /// Metres within which the point may be on either side of a cone's edge.
    pub cone_blur: f64,
}

/// What one light adds to one point.
pub(crate) struct Contribution {
    pub arrival: Arrival,
    pub incidence: Factor,
    pub lobes: Lobes,
    pub radiance: Estimate,
}

/// A scene's lights and fog, in view space.
pub(crate) struct Shader {
    pub lamps: Vec<Lamp>,
    pub fog: Option<Fog>,
    pub convention: Convention,
}

impl Shader {
    pub fn new(scene: &Scene, view: &View, convention: Convention) -> Self {
        Self {
            lamps: scene.lights.iter().map(|light| Lamp::new(light, view, &convention)).collect(),
            fog: scene.fog,
            convention,
        }
    }

    /// The radiance that reaches the camera.
    pub fn shade(&self, point: &SurfacePoint, view: &View) -> Estimate {
        let leaving = self.leaving(point);
        match &self.fog {
            Some(fog) => fog::apply(fog, &fog::Path::to(point.position, view), leaving, point.position_error),
            None => leaving,
        }
    }

    /// The radiance that leaves the surface, before fog.
    pub fn leaving(&self, point: &SurfacePoint) -> Estimate {
        if let Material::Unlit { color } = point.material {
            return Estimate::point(color.into());
        }
        self.lamps.iter().fold(Estimate::ZERO, |sum, lamp| sum + self.contribution(lamp, point).radiance)
    }

    pub fn contribution(&self, lamp: &Lamp, point: &SurfacePoint) -> Contribution {
        let arrival = lamp.arrival(point, &self.convention);
        let angle_error = DIRECTION_ERROR + arrival.direction_error;
        let incidence = Factor::through(saturate, point.normal.dot(arrival.toward_light), angle_error);
        let share = arrival.falloff * arrival.window * arrival.cone * incidence;
        let lobes = match point.material {
            _ if share.high == 0.0 => Lobes::NONE,
            Material::Unlit { .. } => Lobes::NONE,
            Material::Lambert { color } => brdf::lambert(color.into()),
            Material::Standard { base_color, metalness, .. } => {
                let angles = Angles::new(point.normal, arrival.toward_light, point.toward_eye, angle_error);
                brdf::standard(base_color.into(), metalness, point.roughness, &angles, &self.convention)
            }
        };
        Contribution { radiance: lobes.total() * lamp.strength * share, arrival, incidence, lobes }
    }
}
