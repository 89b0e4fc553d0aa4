//! The radiance of one point of a surface, and how far f32 arithmetic may move it.

pub(crate) mod brdf;
mod clusters;
mod dfg;
pub(crate) mod fog;
pub(crate) mod light;
pub(crate) mod roughness;

use glam::DVec3;

use crate::estimate::{Estimate, Factor, ROUNDING, saturate};
use crate::fault::Model;
use crate::geometry::View;
use crate::paint::Reflectance;
use crate::scene::{Fog, Medium};
use brdf::{Angles, Lobes};
use light::{Arrival, Lamp};

/// Radians by which f32 may turn a unit vector that was stored, transformed and normalised.
const DIRECTION_ERROR: f64 = 8.0 * ROUNDING;

/// A point to shade, in view space.
pub(crate) struct SurfacePoint {
    pub position: DVec3,
    pub normal: DVec3,
    pub toward_eye: DVec3,
    pub material: Reflectance,
    pub medium: Medium,
    pub is_additive: bool,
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
    pub model: Model,
    lookup: Option<clusters::Lookup>,
}

impl Shader {
    pub fn new(model: Model, view: &View) -> Self {
        let lamps: Vec<Lamp> = model.lights.iter().map(|light| Lamp::new(light, view, &model)).collect();
        Self { lookup: clusters::Lookup::new(&lamps, view, model.flaws), lamps, model }
    }

    /// The radiance that reaches the camera.
    pub fn shade(&self, point: &SurfacePoint, view: &View) -> Estimate {
        self.fogged(
            self.leaving(point, view),
            (point.medium, point.is_additive),
            (point.position, point.position_error),
            view,
        )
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

    /// The radiance that leaves the surface, before fog.
    pub fn leaving(&self, point: &SurfacePoint, view: &View) -> Estimate {
        if let Reflectance::Unlit { color } = point.material {
            return Estimate::point(color.into());
        }
        let is_listed = self.lookup.as_ref().map(|lookup| lookup.at(point.position, view));
        let lamps = self.lamps.iter().enumerate().filter(|(index, lamp)| {
            lamp.may_reach(point) && is_listed.as_ref().is_none_or(|is_listed| is_listed(*index))
        });
        lamps.fold(Estimate::ZERO, |sum, (_, lamp)| sum + self.contribution(lamp, point).radiance)
    }

    pub fn contribution(&self, lamp: &Lamp, point: &SurfacePoint) -> Contribution {
        let arrival = lamp.arrival(point, &self.model);
        let angle_error = DIRECTION_ERROR + arrival.direction_error;
        let incidence = Factor::through(saturate, point.normal.dot(arrival.toward_light), angle_error);
        let share = arrival.falloff * arrival.window * arrival.cone * incidence;
        let lobes = match point.material {
            _ if share.high == 0.0 => Lobes::NONE,
            Reflectance::Unlit { .. } => Lobes::NONE,
            Reflectance::Lambert { color } => brdf::lambert(color.into()),
            Reflectance::Standard { base_color, metalness, .. } => {
                let toward_eye =
                    if self.model.flaws.view_from_eye { -point.position.normalize() } else { point.toward_eye };
                let angles = Angles::new(point.normal, arrival.toward_light, toward_eye, angle_error);
                brdf::standard(base_color.into(), metalness, point.roughness, &angles, &self.model)
            }
        };
        Contribution { radiance: lobes.total() * lamp.strength * share, arrival, incidence, lobes }
    }
}
