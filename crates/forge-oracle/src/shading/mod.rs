//! The radiance of points of a surface, and how far f32 arithmetic may move it.
//!
//! `brdf`, `microfacet`, `albedo`, `attenuation`, `energy`, `area`, `fog` and `stock_fog` hold the formulas.
//! `light`, `lighting`, `cone`, `indirect`, `under_rect` and `bounds` give them intervals, and `exact` none.
//! `layered` has both for glTF's layers. `indirect_witness` has parts of the intervals of `indirect`.

mod albedo;
mod ambient;
mod area;
pub(crate) mod attenuation;
pub(crate) mod bounds;
pub(crate) mod brdf;
mod cone;
mod dfg;
mod energy;
pub(crate) mod environment;
mod errors;
mod exact;
pub(crate) mod fog;
mod indirect;
mod indirect_witness;
pub(crate) mod layered;
pub(crate) mod light;
mod lighting;
pub(crate) mod microfacet;
pub(crate) mod roughness;
pub(crate) mod stock_fog;
pub(crate) mod terms;
#[cfg(test)]
mod tests;
mod under_rect;

use fearless_simd::Level;
use glam::DVec3;

use crate::geometry::{Body, Shade, ShadowMap, View};
use crate::number::{Color, Interval, on_lanes, one_by_one};
use crate::paint::Binding;
use crate::scene::{AlphaMode, Fog, Light, MAX_SHADOWS, Medium, Projection};
use crate::surface::{ShadingModel, SurfaceInputs};
pub(crate) use cone::Region;
use environment::Surroundings;
pub(crate) use exact::ExactPoint;
use indirect::Indirect;
pub(crate) use indirect::Spread;
use light::ViewLight;
use lighting::Sums;
use terms::Terms;

/// What the points that are shaded together share.
#[derive(Clone, Copy)]
pub(crate) struct Surface {
    pub model: ShadingModel,
    pub inputs: SurfaceInputs,
    pub medium: Medium,
    pub is_additive: bool,
    pub has_occlusion_map: bool,
    /// Metres by which f32 may misplace a point.
    pub position_error: f64,
    /// Radians by which f32 may turn its normal, beyond what it does to any direction.
    pub normal_error: f64,
    /// Metres within which a point may be on either side of a cone's edge.
    pub cone_blur: f64,
    /// For each light that has a shadow.
    pub shades: [Shade; MAX_SHADOWS],
    /// The share of every punctual light that is left, which only a fault makes less than all.
    pub direct_share: Option<Interval>,
    /// What ambient light, the environment and rectangles add, over the whole patch.
    pub indirect: Interval<Color>,
}

impl Surface {
    /// With every light reaching it, and no indirect light yet.
    pub fn new(body: &Body, inputs: SurfaceInputs, binding: &Binding) -> Self {
        Self {
            model: body.paint.model,
            inputs,
            medium: body.paint.medium,
            is_additive: body.paint.alpha.mode == AlphaMode::Additive,
            has_occlusion_map: binding.reads_occlusion && body.paint.has_occlusion_map(),
            position_error: body.position_error,
            normal_error: body.normal_error,
            cone_blur: 0.0,
            shades: [Shade::Lit; MAX_SHADOWS],
            direct_share: None,
            indirect: Interval::exact(Color::ZERO),
        }
    }

    /// The share of a light that reaches it. None is all.
    #[inline(always)]
    pub fn share_of(&self, light: &ViewLight) -> Option<Interval> {
        let Some(map) = &light.shadow else { return self.direct_share };
        Some(self.shades[map.slot].share().times(self.direct_share.unwrap_or(Interval::exact(1.0))))
    }

    /// The radiance that leaves it whatever the punctual lights do, with these inputs.
    #[inline(always)]
    pub fn unlit(&self, inputs: &SurfaceInputs) -> Interval<Color> {
        self.indirect + Interval::exact(self.model.given_off(inputs))
    }
}

/// A point to shade, in view space.
#[derive(Clone, Copy)]
pub(crate) struct SurfacePoint {
    pub position: DVec3,
    pub normal: DVec3,
    /// The material's roughness after its floor and the surface's curvature.
    pub roughness: Interval,
}

/// A scene's lights and fog in view space, and the terms that they are shaded with.
pub(crate) struct Shader {
    /// The punctual ones.
    pub lights: Vec<ViewLight>,
    pub indirect: Indirect,
    pub fog: Option<Fog>,
    /// Whether fog is left for a step after the tone curve.
    pub defers_fog: bool,
    pub terms: Terms,
    /// It gives the direction to the eye.
    pub projection: Projection,
    pub instructions: Level,
}

impl Shader {
    pub fn new(
        (lights, environment): (&[Light], Option<Surroundings>),
        fog: Option<Fog>,
        projection: Projection,
        terms: Terms,
        view: &View,
    ) -> Self {
        let indirect = Indirect::new(lights, environment, view);
        let maps = Vec::from_iter(ShadowMap::all(lights, view));
        let punctual = lights.iter().enumerate().filter_map(|(index, light)| {
            let shadow = maps.iter().find(|(own, _)| *own == index).map(|&(_, map)| map);
            ViewLight::new(index, light, shadow, view, &terms.convention)
        });
        Self {
            lights: punctual.collect(),
            indirect,
            fog,
            defers_fog: false,
            terms,
            projection,
            instructions: Level::new(),
        }
    }

    pub fn shadow_maps(&self) -> impl Iterator<Item = &ShadowMap> {
        self.lights.iter().filter_map(|light| light.shadow.as_ref())
    }

    /// Writes the radiance that reaches the camera from each point.
    pub fn shade(&self, surface: &Surface, points: &[SurfacePoint], view: &View, radiance: &mut [Interval<DVec3>]) {
        self.leaving(surface, points, radiance);
        if self.fog.is_some() {
            for (radiance, point) in radiance.iter_mut().zip(points) {
                let opacity = self.fog_opacity(point.position, surface.position_error, view);
                *radiance = self.fogged(*radiance, opacity, surface.medium, surface.is_additive);
            }
        }
    }

    /// As [`Self::shade`], before fog.
    pub fn leaving(&self, surface: &Surface, points: &[SurfacePoint], radiance: &mut [Interval<DVec3>]) {
        if surface.model.lobes().is_empty() {
            return radiance.fill(Interval::exact(surface.model.given_off(&surface.inputs)));
        }
        let mut sums = Sums { shader: self, surface, points, radiance };
        if points.len() == 1 { one_by_one(&mut sums) } else { on_lanes(self.instructions, &mut sums) }
    }

    /// Of the fog in front of `position`.
    pub fn fog_opacity(&self, position: DVec3, position_error: f64, view: &View) -> Interval {
        let Some(fog) = &self.fog else { return Interval::exact(0.0) };
        let path = (self.terms.fog_path)(position, view);
        match &self.terms.fog_opacity {
            Some(replacement) => replacement(&path, position_error),
            None => fog::opacity_along(fog, &path, position_error, &self.terms.convention),
        }
    }

    /// Light that is added fades towards zero, since what is behind it has the fog's colour already.
    pub fn fogged(
        &self,
        leaving: Interval<DVec3>,
        opacity: Interval,
        medium: Medium,
        is_additive: bool,
    ) -> Interval<DVec3> {
        let Some(fog) = self.fog.filter(|_| !self.defers_fog) else { return leaving };
        self.blend_fog(leaving, if is_additive { DVec3::ZERO } else { fog.color.into() }, opacity, medium)
    }

    /// The share of the fog's colour that a later step mixes in, if one does.
    pub fn deferred_fog(&self, opacity: Interval, medium: Medium) -> Interval {
        self.blend_fog(Interval::exact(DVec3::ZERO), DVec3::ONE, opacity, medium).map(|share| share.x)
    }

    fn blend_fog(&self, leaving: Interval<DVec3>, color: DVec3, opacity: Interval, medium: Medium) -> Interval<DVec3> {
        match &self.terms.fog_blend {
            Some(replacement) => replacement(medium, leaving, color, opacity),
            None => fog::blend(leaving, color, opacity),
        }
    }
}
