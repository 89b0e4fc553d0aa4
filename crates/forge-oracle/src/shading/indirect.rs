//! Light that comes from more than one direction: ambient light, the environment, and rectangles.
//!
//! It changes slowly across a patch, so it is bounded once for all of it.

use std::f64::consts::{FRAC_1_PI, TAU};

use arrayvec::ArrayVec;
use glam::DVec3;

use super::area::Rect;
use super::cone::{cosine, subtended};
use super::energy::{self, Arriving};
use super::environment::{Reflection, Surroundings};
use super::errors::DIRECTION_ERROR;
use super::microfacet::{DirectionalAlbedo, f0};
use super::{Region, Shader, Surface, SurfacePoint, albedo, dfg};
use crate::convention::{AlbedoSource, EnvironmentEnergy, FacingAway};
use crate::geometry::{NormalCone, View};
use crate::number::{Color, Interval, Real};
use crate::rounding::ROUNDING;
use crate::scene::{Light, Projection};
use crate::surface::{ShadingModel, SurfaceInputs};

const BLACK: Interval<Color> = Interval::exact(Color::ZERO);
/// Absolute error of a form factor in f32: four edges, each a cross product of two rounded unit vectors, over 2π.
const FORM_FACTOR_ERROR: f64 = 4.0 * (2.0 * DIRECTION_ERROR + 4.0 * ROUNDING) / TAU;
/// An allowance for a fitted table of cosine lobes (Heitz et al. 2016), as a share of the true integral.
const FIT_SHARE_ALLOWANCE: f64 = 0.3;
/// Besides that, a share of the material's albedo, over N·V.
const FIT_ALBEDO_ALLOWANCE: f64 = 0.04;
/// For a small light, that share is at most this many form factors, over roughness.
const FIT_SMALL_LIGHT_ALLOWANCE: f64 = 5.0;

/// In view space.
pub(crate) struct Indirect {
    /// Irradiance.
    ambient: Color,
    /// The direction of each one's sky, with the irradiance facing the ground and facing the sky.
    hemispheres: Vec<(DVec3, [Color; 2])>,
    pub rects: Vec<Rect>,
    pub environment: Option<Surroundings>,
    /// F0's scale and bias, in place of any table's.
    pub fixed_albedo: Option<[f64; 2]>,
}

/// A patch, as indirect light needs it.
pub(crate) struct Spread<'a> {
    /// The point whose value is exact.
    pub point: SurfacePoint,
    pub region: Region,
    /// With their normals, before any doubt in a normal map.
    pub corners: &'a [SurfacePoint],
    /// Radians of that doubt.
    pub doubt: f64,
}

impl Indirect {
    pub fn new(lights: &[Light], environment: Option<Surroundings>, view: &View) -> Self {
        let mut all =
            Self { ambient: Color::ZERO, hemispheres: Vec::new(), rects: Vec::new(), environment, fixed_albedo: None };
        let to_view = |direction: [f64; 3]| view.direction_to_view(direction.into());
        for (index, light) in lights.iter().enumerate() {
            match *light {
                Light::Ambient { color, intensity } => all.ambient += Color::from(color) * intensity,
                Light::Hemisphere { color, ground_color, intensity, up } => {
                    all.hemispheres
                        .push((to_view(up).normalize(), [ground_color, color].map(|own| Color::from(own) * intensity)));
                }
                Light::Rect { color, intensity, center, u, v } => all.rects.push(Rect {
                    index,
                    radiance: Color::from(color) * intensity,
                    center: view.point_to_view(center.into()),
                    edges: [u, v].map(to_view),
                }),
                Light::Directional { .. } | Light::Point { .. } | Light::Spot { .. } => {}
            }
        }
        all
    }

    /// Whether there is any light for occlusion to dim.
    pub fn surrounds(&self) -> bool {
        self.ambient != Color::ZERO || !self.hemispheres.is_empty() || self.environment.is_some()
    }

    /// Irradiance over π.
    fn ambient(&self, normals: NormalCone) -> Interval<Color> {
        let hemisphere = |&(up, [ground, sky]): &(DVec3, [Color; 2])| {
            let ends = cosine(normals, up, DIRECTION_ERROR).map(|cosine| ground.lerp(sky, 0.5 + 0.5 * cosine));
            Interval::new(ends.value, ends.low.min(ends.high), ends.low.max(ends.high))
        };
        self.hemispheres.iter().map(hemisphere).fold(Interval::exact(self.ambient), |sum, one| sum + one) * FRAC_1_PI
    }
}

impl Spread<'_> {
    /// The region's cone, about the exact normal.
    fn normals(&self, surface: &Surface) -> NormalCone {
        let turn = 2.0 * libm::asin((self.region.normals.axis.distance(self.point.normal) / 2.0).min(1.0));
        NormalCone {
            axis: self.point.normal,
            angle: self.region.normals.angle + turn + surface.normal_error + DIRECTION_ERROR,
        }
    }

    /// Its corners, and an octagon round the doubt in its normal.
    fn extremes(&self) -> impl Iterator<Item = SurfacePoint> {
        let (across, up) = self.point.normal.any_orthonormal_pair();
        let (out, along) = libm::sincos((self.doubt / libm::cos(TAU / 16.0)).min(TAU / 4.0));
        let rim = (0..8).filter(|_| self.doubt > 0.0).map(move |step| {
            let (sin, cos) = libm::sincos(f64::from(step) * TAU / 8.0);
            SurfacePoint { normal: self.point.normal * along + (across * cos + up * sin) * out, ..self.point }
        });
        self.corners.iter().copied().chain(rim)
    }
}

impl Shader {
    /// The direction to the eye, and the radians by which it may differ across `spread`.
    fn toward_eye(&self, spread: &Spread, surface: &Surface) -> (DVec3, f64) {
        let Region { middle, radius, .. } = spread.region;
        let reach = radius + middle.distance(spread.point.position) + surface.position_error;
        match self.projection {
            Projection::Perspective => {
                (-spread.point.position.normalize(), subtended(reach / middle.length()) + DIRECTION_ERROR)
            }
            Projection::Orthographic => (DVec3::Z, DIRECTION_ERROR),
        }
    }

    /// The exact one, and then those between which every function of F0's scale and bias has its extremes.
    fn albedos(&self, roughness: Interval, n_dot_v: Interval) -> (DirectionalAlbedo<f64>, Vec<DirectionalAlbedo<f64>>) {
        if let Some([scale, bias]) = self.indirect.fixed_albedo {
            return (DirectionalAlbedo { scale, bias }, vec![DirectionalAlbedo { scale, bias }]);
        }
        if self.terms.convention.albedo != AlbedoSource::ThreeTable {
            return albedo::split_as_stored(roughness, n_dot_v);
        }
        let mut extremes = Vec::new();
        dfg::for_each_extreme(roughness, n_dot_v, self.terms.subtexel_step, |albedo| extremes.push(albedo));
        (dfg::filtered(roughness.value, n_dot_v.value), extremes)
    }

    /// What ambient light and the environment add, after occlusion.
    pub fn surrounding(&self, surface: &Surface, inputs: &Interval<SurfaceInputs>, spread: &Spread) -> Interval<Color> {
        let (convention, normals) = (&self.terms.convention, spread.normals(surface));
        let environment = self.indirect.environment.as_ref();
        let ambient = self.indirect.ambient(normals);
        let diffuse = environment.map_or(BLACK, |environment| environment.diffuse(normals, convention));
        if surface.model == ShadingModel::Lambert {
            return (ambient + diffuse).times(inputs.map(|inputs| inputs.color));
        }
        let (roughness, (toward_eye, eye_error)) = (spread.region.roughness, self.toward_eye(spread, surface));
        let n_dot_v = cosine(normals, toward_eye, eye_error);
        let n_dot_v = if convention.facing_away == FacingAway::Clamped { n_dot_v } else { n_dot_v.abs() }.saturate();
        let reflection = Reflection { normals, toward_eye, eye_error, roughness, f0: f0(&inputs.value) };
        let mut specular = environment.map_or(BLACK, |environment| environment.specular(&reflection));
        if convention.environment_energy == EnvironmentEnergy::Gain {
            // Babylon.js fades to irradiance as α rises.
            specular.include(&specular.zip(diffuse, |sharp, blurred| sharp.lerp(blurred, roughness.high.square())));
        }
        let light = ambient
            .zip(diffuse, |one, other| (one, other))
            .zip(specular, |(ambient, diffuse), specular| Arriving { ambient, diffuse, specular });
        let total = |inputs: &SurfaceInputs, albedo, light, n_dot_v, roughness| {
            energy::leaving(inputs, albedo, light, convention).occluded(
                inputs,
                n_dot_v,
                roughness,
                convention.occlusion,
            )
        };
        let (exact, extremes) = self.albedos(roughness, n_dot_v);
        let mut range = Interval::exact(total(&inputs.value, exact, light.value, n_dot_v.value, roughness.value));
        let ends = |low: f64, high: f64| [low, high].into_iter().take(1 + usize::from(low != high));
        for (end, light, n_dot_v) in [(inputs.low, light.low, n_dot_v.low), (inputs.high, light.high, n_dot_v.high)] {
            // Only occlusion reads roughness here.
            let roughnesses = ends(roughness.low, if end.occlusion < 1.0 { roughness.high } else { roughness.low });
            for (metalness, roughness) in ends(inputs.low.metalness, inputs.high.metalness)
                .flat_map(|one| roughnesses.clone().map(move |other| (one, other)))
            {
                let end = SurfaceInputs { metalness, ..end };
                extremes.iter().for_each(|&albedo| {
                    range.include(&Interval::exact(total(&end, albedo, light, n_dot_v, roughness)))
                });
            }
        }
        range
    }

    /// What one rectangle adds.
    pub fn under_rect(
        &self,
        rect: &Rect,
        surface: &Surface,
        inputs: &Interval<SurfaceInputs>,
        spread: &Spread,
    ) -> Interval<Color> {
        let share_at =
            |point: SurfacePoint| rect.form_factor(point.position, point.normal, self.terms.convention.area_horizon);
        let mut share = Interval::exact(share_at(spread.point));
        let shares = ArrayVec::<f64, 32>::from_iter(spread.extremes().take(32).map(share_at));
        shares.iter().for_each(|&one| share.include(&Interval::exact(one)));
        // A dome between the corners rises no further above them than the middle is from their mean.
        let corners = &shares[..spread.corners.len().min(shares.len())];
        let dome = (share.value - corners.iter().sum::<f64>() / corners.len().max(1) as f64).abs();
        let turn = surface.normal_error + surface.position_error / rect.center.distance(spread.point.position);
        let share = share.widened(dome + FORM_FACTOR_ERROR + turn.min(1.0)).at_least(0.0);

        let is_standard = surface.model == ShadingModel::Standard;
        let metalness = inputs.map(|inputs| if is_standard { inputs.metalness } else { 0.0 });
        let mut reflected =
            inputs.map(|inputs| inputs.color).times(share.times(metalness.one_minus()).map(Color::splat));
        if is_standard {
            reflected = reflected + self.highlight(rect, surface, inputs, spread, share.high);
        }
        reflected.times(Interval::exact(rect.radiance))
    }

    /// The true integral, within the error of the usual fitted tables.
    fn highlight(
        &self,
        rect: &Rect,
        surface: &Surface,
        inputs: &Interval<SurfaceInputs>,
        spread: &Spread,
        form_factor: f64,
    ) -> Interval<Color> {
        let (roughness, (toward_eye, _)) = (spread.region.roughness, self.toward_eye(spread, surface));
        let at = |point: SurfacePoint, roughness: f64, inputs: &SurfaceInputs| {
            rect.reflected(point.position, point.normal, toward_eye, roughness.square().max(1e-3), f0(inputs))
        };
        let mut range = Interval::exact(at(spread.point, roughness.value, &inputs.value));
        spread.extremes().for_each(|point| range.include(&Interval::exact(at(point, roughness.value, &inputs.value))));
        if inputs.low != inputs.high || roughness.low != roughness.high {
            for (roughness, inputs) in
                [roughness.low, roughness.high].into_iter().flat_map(|one| [(one, inputs.low), (one, inputs.high)])
            {
                range.include(&Interval::exact(at(spread.point, roughness, &inputs)));
            }
        }
        let n_dot_v = spread.point.normal.dot(toward_eye).max(0.01);
        let albedo = dfg::filtered(roughness.value, n_dot_v);
        let share =
            FIT_ALBEDO_ALLOWANCE.min(FIT_SMALL_LIGHT_ALLOWANCE * form_factor / roughness.low.max(1e-3)) / n_dot_v;
        let floor = (f0(&inputs.high) * albedo.scale + albedo.bias) * share;
        range.widened_by_share(Color::splat(FIT_SHARE_ALLOWANCE)).widened(floor).map(|share| share.max(Color::ZERO))
    }
}
