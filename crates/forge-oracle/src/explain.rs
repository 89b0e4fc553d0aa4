//! Every term behind one pixel's value.

use glam::{DVec2, DVec3};
use serde::Serialize;

use crate::footprint::Footprint;
use crate::geometry::View;
use crate::layers::Layer;
use crate::shading::{Shader, fog};
use crate::{Candidate, Estimate, Reflectance};

/// What the central ray of a pixel sees, and why. Vectors are in world space.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Explanation {
    /// The surface hit; none for the background.
    pub surface: Option<SurfaceTerms>,
    /// One entry for each of the scene's lights, if the surface is lit.
    pub lights: Vec<LightTerms>,
    /// The fog in front of the surface.
    pub fog: Option<FogTerms>,
    /// Whether the ray ends on the skybox.
    pub is_sky: bool,
    /// The blended surfaces in front, in the order of drawing.
    pub layers: Vec<LayerTerms>,
    /// The result, as `linearHdr` RGBA.
    pub radiance: [f64; 4],
}

/// A blended surface: `radiance = color · alpha + behind · (1 − alpha)`, or `+ behind` if it is additive.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct LayerTerms {
    /// The index in the scene's objects.
    pub object: usize,
    /// Lit and fogged.
    pub color: [f64; 3],
    /// Its opacity times its texture's.
    pub alpha: f64,
    /// Whether it is added.
    pub is_additive: bool,
}

/// The point that a ray hits.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct SurfaceTerms {
    /// The index in the scene's objects.
    pub object: usize,
    /// The object's material there, with its textures read.
    pub material: Reflectance,
    /// Where the ray hits.
    pub position: [f64; 3],
    /// The unit shading normal.
    pub normal: [f64; 3],
    /// The unit vector towards the eye.
    pub toward_eye: [f64; 3],
    /// Metres along the camera's axis.
    pub view_depth: f64,
    /// A standard material's roughness after its floor and the surface's curvature.
    pub roughness: Option<f64>,
    /// What leaves the surface, before fog.
    pub radiance: [f64; 3],
}

/// One light: `radiance = strength · falloff · window · cone · nDotL · (diffuse + specular + multiscatter)`.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct LightTerms {
    /// The unit vector towards the light.
    pub toward_light: [f64; 3],
    /// Metres to a point or spot light.
    pub distance: Option<f64>,
    /// Colour times intensity.
    pub strength: [f64; 3],
    /// The inverse square of the distance.
    pub falloff: f64,
    /// The fade towards the light's range.
    pub window: f64,
    /// The fade towards the edge of a spot.
    pub cone: f64,
    /// The clamped cosine of incidence.
    pub n_dot_l: f64,
    /// The Lambert lobe, in 1/sr. All three lobes are 0 where no light arrives.
    pub diffuse: [f64; 3],
    /// The GGX lobe, in 1/sr.
    pub specular: [f64; 3],
    /// The energy compensation, in 1/sr.
    pub multiscatter: [f64; 3],
    /// What this light adds to the pixel, before fog.
    pub radiance: [f64; 3],
}

/// The fog along a ray: `radiance = mix(surface, color, opacity)`.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct FogTerms {
    /// Euclidean metres from the ray's start to the surface.
    pub distance: f64,
    /// The height at which the ray starts.
    pub start_height: f64,
    /// The height at which it ends.
    pub end_height: f64,
    /// The integral of density along the ray.
    pub optical_depth: f64,
    /// The share of fog colour in the result.
    pub opacity: f64,
    /// The fog's colour.
    pub color: [f64; 3],
}

impl Explanation {
    pub(crate) fn background(radiance: [f64; 4]) -> Self {
        Self { surface: None, lights: Vec::new(), fog: None, is_sky: false, layers: Vec::new(), radiance }
    }

    /// `blank` is any candidate, to carry the result so far.
    pub(crate) fn lay(&mut self, layer: &Layer, blank: Candidate) {
        let [red, green, blue, alpha] = self.radiance;
        let blended = layer.over(&Candidate {
            radiance: Estimate::point(DVec3::new(red, green, blue)),
            alpha: [alpha; 3],
            ..blank
        });
        self.radiance = blended.radiance.value.extend(blended.alpha[0]).into();
        self.layers.push(LayerTerms {
            object: layer.object,
            color: layer.color.value(),
            alpha: layer.alpha.value,
            is_additive: layer.is_additive,
        });
    }
}

pub(crate) fn surface(footprint: &Footprint, position: DVec3, shader: &Shader, view: &View) -> Explanation {
    let (point, surface, mut leaving) = (footprint.point(position), &footprint.surface, [Estimate::ZERO]);
    let lamps = if matches!(surface.material, Reflectance::Unlit { .. }) { &[] } else { &shader.lamps[..] };
    let lights = lamps.iter().map(|lamp| shader.terms(lamp, surface, point, view));
    shader.leaving(surface, &[point], view, &mut leaving);
    Explanation {
        surface: Some(SurfaceTerms {
            object: footprint.object(),
            material: surface.material,
            position: (view.eye + view.direction_to_world(position)).into(),
            normal: view.direction_to_world(point.normal).into(),
            toward_eye: view.direction_to_world(view.toward_eye(position)).into(),
            view_depth: -position.z,
            roughness: matches!(surface.material, Reflectance::Standard { .. }).then_some(point.roughness.value),
            radiance: leaving[0].value(),
        }),
        lights: lights.collect(),
        fog: fog_terms(position, shader, view),
        is_sky: false,
        layers: Vec::new(),
        radiance: footprint.shade(position).value.extend(1.0).into(),
    }
}

pub(crate) fn sky(radiance: DVec3, pixel: DVec2, shader: &Shader, view: &View) -> Explanation {
    Explanation {
        is_sky: true,
        fog: fog_terms(view.far_along(pixel), shader, view),
        ..Explanation::background(radiance.extend(1.0).into())
    }
}

fn fog_terms(position: DVec3, shader: &Shader, view: &View) -> Option<FogTerms> {
    shader.model.fog.map(|fog| {
        let path = fog::Path::to(position, view);
        let optical_depth = fog::optical_depth(&fog, &path);
        FogTerms {
            distance: path.length,
            start_height: path.start_height,
            end_height: path.end_height,
            optical_depth,
            opacity: fog::opacity(&fog, optical_depth),
            color: fog.color,
        }
    })
}
