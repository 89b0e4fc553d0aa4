//! Light that comes from more than one direction: ambient light, the environment, and rectangles.
//!
//! It changes slowly across a patch, so it is bounded once for all of it.

use glam::DVec3;

use super::ambient::{Ambient, Hemisphere};
use super::area::Rect;
use super::cone::{cosine, subtended};
use super::energy::{self, Arriving, Leaving, Reflectivity, open_to_reflection};
use super::environment::{Reflection, Surroundings};
use super::errors::DIRECTION_ERROR;
use super::microfacet::DirectionalAlbedo;
use super::{Region, Shader, Surface, SurfacePoint, albedo, dfg};
use crate::convention::{AlbedoSource, EnvironmentEnergy, FacingAway, Occlusion};
use crate::geometry::{NormalCone, View};
use crate::number::{Color, Interval, Real};
use crate::scene::{Light, Projection};
use crate::surface::{ShadingModel, SurfaceInputs};

const BLACK: Interval<Color> = Interval::exact(Color::ZERO);

/// In view space.
pub(crate) struct Indirect {
    ambient: Ambient,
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
    /// The most by which the mirror direction changes from one pixel to the next.
    pub turning: f64,
}

impl Indirect {
    pub fn new(lights: &[Light], environment: Option<Surroundings>, view: &View) -> Self {
        let mut all = Self { ambient: Ambient::default(), rects: Vec::new(), environment, fixed_albedo: None };
        let to_view = |direction: [f64; 3]| view.direction_to_view(direction.into());
        for (index, light) in lights.iter().enumerate() {
            match *light {
                Light::Ambient { color, intensity } => all.ambient.uniform += Color::from(color) * intensity,
                Light::Hemisphere { color, ground_color, intensity, up } => {
                    let [ground, sky] = [ground_color, color].map(|own| Color::from(own) * intensity);
                    all.ambient.hemispheres.push(Hemisphere { up: to_view(up).normalize(), ground, sky });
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

    pub fn is_absent(&self) -> bool {
        !self.surrounds() && self.rects.is_empty()
    }

    /// Whether there is any light for occlusion to dim.
    pub fn surrounds(&self) -> bool {
        !self.ambient.is_black() || self.environment.is_some()
    }
}

impl Spread<'_> {
    /// The region's cone, about the exact normal.
    pub(super) fn normals(&self, surface: &Surface) -> NormalCone {
        let turn = 2.0 * libm::asin((self.region.normals.axis.distance(self.point.normal) / 2.0).min(1.0));
        NormalCone {
            axis: self.point.normal,
            angle: self.region.normals.angle + turn + surface.normal_error + DIRECTION_ERROR,
        }
    }
}

impl Shader {
    /// The direction to the eye, and the radians by which it may differ across `spread`.
    pub(super) fn toward_eye(&self, spread: &Spread, surface: &Surface) -> (DVec3, f64) {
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
    pub(super) fn albedos(
        &self,
        roughness: Interval,
        n_dot_v: Interval,
    ) -> (DirectionalAlbedo<f64>, Vec<DirectionalAlbedo<f64>>) {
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

    /// What arrives at a surface with that specular lobe. `turning` is as in [`Spread`].
    pub(super) fn arriving(&self, reflection: &Reflection, turning: f64) -> Interval<Arriving> {
        let convention = &self.terms.convention;
        let of_environment = self.indirect.environment.as_ref().map(|environment| {
            [environment.diffuse(reflection.normals, convention), environment.specular(reflection, convention)]
        });
        self.with_ambient(of_environment, reflection, turning)
    }

    /// `of_environment` is its diffuse and its specular light.
    pub(super) fn with_ambient(
        &self,
        of_environment: Option<[Interval<Color>; 2]>,
        reflection: &Reflection,
        turning: f64,
    ) -> Interval<Arriving> {
        let (convention, ambient) = (&self.terms.convention, self.indirect.ambient.diffuse(reflection.normals));
        let [diffuse, mut specular] = of_environment.unwrap_or([BLACK; 2]);
        if convention.ambient_specular {
            specular = specular + self.indirect.ambient.specular(reflection, turning);
        }
        if convention.environment_energy == EnvironmentEnergy::Gain {
            // Babylon.js fades to irradiance as α rises.
            let alpha = reflection.roughness.high.square();
            specular.include(&specular.zip(diffuse, |sharp, blurred| sharp.lerp(blurred, alpha)));
        }
        ambient.zip(diffuse, |one, other| (one, other)).zip(specular, |(ambient, diffuse), specular| Arriving {
            ambient,
            diffuse,
            specular,
        })
    }

    pub(super) fn occlusion(&self, surface: &Surface) -> Occlusion {
        let form = self.terms.convention.occlusion;
        // Only Babylon.js's curve does anything with no map.
        if surface.has_occlusion_map || form == Occlusion::Squared { form } else { Occlusion::Plain }
    }

    /// From 0 to 1, for a cosine that may be negative.
    pub(super) fn n_dot_v(&self, facing: Interval) -> Interval {
        if self.terms.convention.facing_away == FacingAway::Clamped { facing } else { facing.abs() }.saturate()
    }

    /// What ambient light and the environment add, after occlusion.
    pub fn surrounding(&self, surface: &Surface, inputs: &Interval<SurfaceInputs>, spread: &Spread) -> Interval<Color> {
        let normals = spread.normals(surface);
        if surface.model == ShadingModel::Lambert {
            let environment = self.indirect.environment.as_ref();
            let diffuse = environment.map_or(BLACK, |environment| environment.diffuse(normals, &self.terms.convention));
            return (self.indirect.ambient.diffuse(normals) + diffuse).times(inputs.map(|inputs| inputs.color));
        }
        let (roughness, (toward_eye, eye_error)) = (spread.region.roughness, self.toward_eye(spread, surface));
        let reflection = Reflection { normals, toward_eye, eye_error, roughness, f0: inputs.value.f0() };
        let light = self.arriving(&reflection, spread.turning);
        self.leaving_under(surface, inputs, light, cosine(normals, toward_eye, eye_error), roughness)
    }

    /// What a standard material reflects of `light`. `facing` is N·V, before it is clamped.
    pub(super) fn leaving_under(
        &self,
        surface: &Surface,
        inputs: &Interval<SurfaceInputs>,
        light: Interval<Arriving>,
        facing: Interval,
        roughness: Interval,
    ) -> Interval<Color> {
        let (form, (exact, extremes)) = (self.occlusion(surface), self.albedos(roughness, self.n_dot_v(facing)));
        let open = open_to_reflection(inputs.value.occlusion, facing.value, roughness.value, form);
        let mut range = Interval::exact(self.leaving_exactly(&inputs.value, exact, light.value, [open], form)[0]);
        let metals = [inputs.low.metalness, inputs.high.metalness];
        for (end, light, facing) in [(inputs.low, light.low, facing.low), (inputs.high, light.high, facing.high)] {
            let opens = [roughness.low, roughness.high].map(|own| open_to_reflection(end.occlusion, facing, own, form));
            for &metalness in &metals[..1 + usize::from(metals[0] != metals[1])] {
                for &albedo in &extremes {
                    let totals = self.leaving_exactly(&SurfaceInputs { metalness, ..end }, albedo, light, opens, form);
                    totals.into_iter().for_each(|total| range.include(&Interval::exact(total)));
                }
            }
        }
        range
    }

    /// For each share of the specular lobe that occlusion may leave.
    #[inline(always)]
    pub(super) fn leaving_exactly<const COUNT: usize>(
        &self,
        inputs: &SurfaceInputs,
        albedo: DirectionalAlbedo<f64>,
        light: Arriving,
        opens: [f64; COUNT],
        form: Occlusion,
    ) -> [Color; COUNT] {
        let leaving = energy::leaving(inputs, Reflectivity::plain(inputs), albedo, light, &self.terms.convention);
        opens.map(|open| {
            let Leaving { diffuse, specular } = leaving.occluded(inputs, inputs.f0(), open, form);
            diffuse + specular
        })
    }
}
