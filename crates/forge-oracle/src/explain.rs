//! Every term behind one pixel's value.

use glam::{DVec2, DVec3};
use serde::Serialize;

use crate::candidate::Candidate;
use crate::convention::{FogDistance, FogStage};
use crate::estimate::Estimate;
use crate::footprint::Footprint;
use crate::geometry::View;
use crate::layers::Layer;
use crate::number::{Color, Interval};
use crate::scene::{FogKind, INVERSE_SQUARE};
use crate::shading::brdf::Lobe;
use crate::shading::layered::{Layered, LayeredLobes};
use crate::shading::light::{Source, ViewLight};
use crate::shading::stock_fog::StockCurve;
use crate::shading::{Shader, Surface, SurfacePoint, fog};
use crate::surface::{ShadingModel, SurfaceInputs};

/// What the central ray of a pixel sees, and why. Vectors are in world space.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Explanation {
    /// The surface hit; none for the background.
    pub surface: Option<SurfaceTerms>,
    /// One entry for each of the scene's punctual lights, if the surface is lit.
    pub lights: Vec<LightTerms>,
    /// One for ambient light and the environment together, and one for each rectangular light.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub indirect: Vec<IndirectTerms>,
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
    /// The same before its normal map, if it has one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unmapped_normal: Option<[f64; 3]>,
    /// Whether it is the back of a double-sided face.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_back: bool,
    /// The radiance that it gives off, unless that is black.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub emission: Option<[f64; 3]>,
    /// For each texture whose reading depends on its size on screen.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub levels: Vec<LevelTerms>,
    /// The unit vector towards the eye.
    pub toward_eye: [f64; 3],
    /// Metres along the camera's axis.
    pub view_depth: f64,
    /// A standard material's roughness after its floor and the surface's curvature.
    pub roughness: Option<f64>,
    /// The inputs of its layers, if it has any.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub layers: Option<MaterialLayerTerms>,
    /// What leaves the surface, before fog.
    pub radiance: [f64; 3],
}

/// A material's layers at one point, with their textures read. One that is absent has a factor of 0.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct MaterialLayerTerms {
    /// What the dielectric reflects at normal incidence.
    pub dielectric_f0: [f64; 3],
    /// The specular factor.
    pub specular: f64,
    /// The clear coat's factor.
    pub clearcoat: f64,
    /// Its roughness, after its floor and the surface's curvature.
    pub clearcoat_roughness: f64,
    /// Its unit normal.
    pub clearcoat_normal: [f64; 3],
    /// Black is no sheen.
    pub sheen_color: [f64; 3],
    /// The sheen's roughness.
    pub sheen_roughness: f64,
    /// The strength of anisotropy.
    pub anisotropy: f64,
    /// Its direction, along the tangent and the bitangent.
    pub anisotropy_direction: [f64; 2],
    /// The film's factor.
    pub iridescence: f64,
    /// Its thickness in nanometres.
    pub iridescence_thickness: f64,
}

/// A texture's level of detail λ: log₂ of the texels that a pixel spans. At 0 or below, it is magnified.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct LevelTerms {
    /// The material's field, as a case names it.
    pub slot: &'static str,
    /// By the ideal scale factor.
    pub level: f64,
    /// The least and greatest that a correct texture unit may choose.
    pub range: [f64; 2],
}

/// How one point of a surface reflects light, once its textures are read.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(tag = "type", rename_all = "kebab-case", rename_all_fields = "camelCase")]
#[non_exhaustive]
#[expect(missing_docs, reason = "each is as in a material")]
pub enum Reflectance {
    #[non_exhaustive]
    Unlit { color: [f64; 3] },
    #[non_exhaustive]
    Lambert { color: [f64; 3] },
    #[non_exhaustive]
    Standard { base_color: [f64; 3], metalness: f64, roughness: f64 },
}

/// One light: `radiance = strength · falloff · window · cone · shadow · nDotL · (diffuse + specular + multiscatter)`.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct LightTerms {
    /// Its index in the scene's lights.
    pub light: usize,
    /// The unit vector towards the light.
    pub toward_light: [f64; 3],
    /// Metres to a point or spot light.
    pub distance: Option<f64>,
    /// Colour times intensity.
    pub strength: [f64; 3],
    /// The light's decay, unless that is 2.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub decay: Option<f64>,
    /// The fade with distance.
    pub falloff: f64,
    /// The fade towards the light's range.
    pub window: f64,
    /// The fade towards the edge of a spot.
    pub cone: f64,
    /// If it has a shadow: 1 or 0 by the exact ray, and then the least and most that a shadow map may give.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shadow: Option<[f64; 3]>,
    /// The clamped cosine of incidence.
    pub n_dot_l: f64,
    /// The diffuse lobe with its weight, in 1/sr. All three lobes are 0 where no light arrives.
    pub diffuse: [f64; 3],
    /// The GGX lobe, in 1/sr.
    pub specular: [f64; 3],
    /// The energy compensation, in 1/sr.
    pub multiscatter: [f64; 3],
    /// Sheen, in 1/sr, which is added to those three. Each of the four is dimmed by the layers above it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sheen: Option<[f64; 3]>,
    /// The clear coat's lobe in 1/sr, and the N·L by which it is multiplied in place of `nDotL`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub clearcoat: Option<([f64; 3], f64)>,
    /// What this light adds to the pixel, before fog.
    pub radiance: [f64; 3],
}

/// Light from more than one direction.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct IndirectTerms {
    /// A rectangle's index in the scene's lights; none for ambient light and the environment.
    pub light: Option<usize>,
    /// The value of the occlusion map, which dims only those two, unless it is 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub occlusion: Option<f64>,
    /// What it adds to the pixel before fog, by the true integral.
    pub radiance: [f64; 3],
    /// The least and most that are accepted for that.
    pub range: [[f64; 3]; 2],
}

/// The fog along a ray: `radiance = mix(surface, color, opacity)`.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct FogTerms {
    /// Stock fog's curve; none for height fog.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stock: Option<StockFogTerms>,
    /// Metres to the surface: along the ray for height fog, and as the convention measures them for stock fog.
    pub distance: f64,
    /// The height at which the ray starts.
    pub start_height: f64,
    /// The height at which it ends.
    pub end_height: f64,
    /// The integral of density along the ray. For stock fog it is −ln(1 − opacity), and at most 708.4.
    pub optical_depth: f64,
    /// The share of fog colour in the result.
    pub opacity: f64,
    /// The fog's colour.
    pub color: [f64; 3],
}

/// Stock fog: `opacity = 1 − transmittance^power`.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct StockFogTerms {
    /// Which curve it is.
    pub kind: FogKind,
    /// How the distance was measured.
    pub measure: FogDistance,
    /// The share that the curve lets through at that distance.
    pub transmittance: f64,
    /// The convention's `fogPower`.
    pub power: f64,
    /// When it is mixed in. At `display`, radiance lacks it.
    pub stage: FogStage,
}

impl Explanation {
    pub(crate) fn background(radiance: [f64; 4]) -> Self {
        Self {
            surface: None,
            lights: Vec::new(),
            indirect: Vec::new(),
            fog: None,
            is_sky: false,
            layers: Vec::new(),
            radiance,
        }
    }

    /// `blank` is any candidate, to carry the result so far.
    pub(crate) fn lay(&mut self, layer: &Layer, blank: Candidate) {
        let [red, green, blue, alpha] = self.radiance;
        let blended = layer.over(&Candidate {
            radiance: Estimate(Interval::exact(DVec3::new(red, green, blue))),
            alpha: [alpha; 3],
            ..blank
        });
        self.radiance = blended.radiance.0.value.extend(blended.alpha[0]).into();
        self.layers.push(LayerTerms {
            object: layer.object,
            color: layer.color.value.into(),
            alpha: layer.alpha.value,
            is_additive: layer.is_additive,
        });
    }
}

pub(crate) fn surface(footprint: &Footprint, position: DVec3, shader: &Shader, view: &View) -> Explanation {
    let point = footprint.point(position);
    let surface = &footprint.surface;
    let lights = if surface.model.lobes().is_empty() { &[] } else { &shader.lights[..] };
    let patch = footprint.layered(position, &[]);
    let lights = lights.iter().map(|light| {
        let plain = light_terms(light, surface, point, shader, view);
        match patch.and_then(|patch| shader.layered_lobes(surface, &patch, light.index)) {
            Some(lobes) => with_layers(plain, &lobes),
            None => plain,
        }
    });
    let mut leaving = [Interval::exact(Color::ZERO)];
    match &patch {
        Some(patch) => leaving[0] = shader.leaving_layers(surface, patch),
        None => shader.leaving(surface, &[point], &mut leaving),
    }
    Explanation {
        surface: Some(SurfaceTerms {
            object: footprint.object(),
            material: reflectance(surface),
            position: (view.eye + view.direction_to_world(position)).into(),
            normal: view.direction_to_world(point.normal).into(),
            unmapped_normal: footprint.frame.map(|_| view.direction_to_world(footprint.normals.at(position)).into()),
            is_back: footprint.is_back(),
            emission: Some(surface.inputs.emission.into()).filter(|&emission| emission != [0.0; 3]),
            levels: level_terms(footprint),
            toward_eye: view.direction_to_world(view.toward_eye(position)).into(),
            view_depth: -position.z,
            roughness: (surface.model == ShadingModel::Standard).then_some(point.roughness.value),
            layers: patch.map(|patch| layer_terms(&patch, view)),
            radiance: leaving[0].value.into(),
        }),
        lights: lights.collect(),
        indirect: if surface.model.lobes().is_empty() { Vec::new() } else { indirect_terms(footprint) },
        fog: fog_terms(position, shader, view),
        is_sky: false,
        layers: Vec::new(),
        radiance: footprint.shade(position).value.extend(1.0).into(),
    }
}

fn layer_terms(Layered { layers, coat_normals, coat_roughness, .. }: &Layered, view: &View) -> MaterialLayerTerms {
    MaterialLayerTerms {
        dielectric_f0: ((layers.specular_color.value * layers.plain_f0).min(Color::ONE) * layers.specular.value).into(),
        specular: layers.specular.value,
        clearcoat: layers.coat.value,
        clearcoat_roughness: coat_roughness.value,
        clearcoat_normal: view.direction_to_world(coat_normals.axis).into(),
        sheen_color: layers.sheen_color.value.into(),
        sheen_roughness: layers.sheen_roughness.value,
        anisotropy: layers.grain.map_or(0.0, |grain| grain.strength.value),
        anisotropy_direction: layers.grain.map_or([1.0, 0.0], |grain| grain.direction.into()),
        iridescence: layers.film.value,
        iridescence_thickness: layers.film_thickness.value,
    }
}

fn with_layers(plain: LightTerms, lobes: &LayeredLobes) -> LightTerms {
    LightTerms {
        diffuse: lobes.diffuse.into(),
        specular: lobes.specular.into(),
        multiscatter: lobes.multiscatter.into(),
        sheen: (lobes.sheen != Color::ZERO).then_some(lobes.sheen.into()),
        clearcoat: (lobes.coat_n_dot_l > 0.0).then_some((lobes.coat.into(), lobes.coat_n_dot_l)),
        radiance: lobes.radiance.value.into(),
        ..plain
    }
}

fn indirect_terms(footprint: &Footprint) -> Vec<IndirectTerms> {
    let terms = footprint.received().into_iter().map(|received| IndirectTerms {
        light: received.rect,
        occlusion: Some(footprint.surface.inputs.occlusion).filter(|&open| open != 1.0 && received.rect.is_none()),
        radiance: received.radiance.value.into(),
        range: [received.radiance.low.into(), received.radiance.high.into()],
    });
    terms.collect()
}

fn level_terms(footprint: &Footprint) -> Vec<LevelTerms> {
    let slots = ["texture", "metalnessRoughnessTexture", "emissiveTexture", "normalTexture", "occlusionTexture"];
    let terms = |slot, level: Interval| LevelTerms { slot, level: level.value, range: [level.low, level.high] };
    slots.into_iter().zip(footprint.levels()).filter_map(|(slot, level)| Some(terms(slot, level?))).collect()
}

fn reflectance(surface: &Surface) -> Reflectance {
    let SurfaceInputs { color, metalness, roughness, .. } = surface.inputs;
    match surface.model {
        ShadingModel::Unlit => Reflectance::Unlit { color: color.into() },
        ShadingModel::Lambert => Reflectance::Lambert { color: color.into() },
        ShadingModel::Standard => Reflectance::Standard { base_color: color.into(), metalness, roughness },
    }
}

fn light_terms(light: &ViewLight, surface: &Surface, point: SurfacePoint, shader: &Shader, view: &View) -> LightTerms {
    let factors = shader.light_factors(light, surface, point);
    let mut terms = LightTerms {
        light: light.index,
        shadow: light
            .shadow
            .map(|map| surface.shades[map.slot].share())
            .map(|share| [share.value, share.low, share.high]),
        toward_light: view.direction_to_world(factors.toward_light).into(),
        distance: light.distance(point.position),
        decay: match light.source {
            Source::Distant { .. } => None,
            Source::Local { fading, .. } => (fading.decay != INVERSE_SQUARE).then_some(fading.decay),
        },
        strength: light.strength.into(),
        falloff: factors.falloff,
        window: factors.window,
        cone: factors.cone,
        n_dot_l: factors.n_dot_l,
        diffuse: [0.0; 3],
        specular: [0.0; 3],
        multiscatter: [0.0; 3],
        sheen: None,
        clearcoat: None,
        radiance: factors.radiance.into(),
    };
    for (lobe, reflectance) in factors.lobes {
        match lobe {
            Lobe::Lambert | Lobe::Diffuse => terms.diffuse = reflectance.into(),
            Lobe::Specular => terms.specular = reflectance.into(),
            Lobe::Multiscatter => terms.multiscatter = reflectance.into(),
        }
    }
    terms
}

pub(crate) fn sky(radiance: DVec3, pixel: DVec2, shader: &Shader, view: &View) -> Explanation {
    Explanation {
        is_sky: true,
        fog: fog_terms(view.far_along(pixel), shader, view),
        ..Explanation::background(radiance.extend(1.0).into())
    }
}

fn fog_terms(position: DVec3, shader: &Shader, view: &View) -> Option<FogTerms> {
    let fog = shader.fog?;
    let convention = &shader.terms.convention;
    let path = (shader.terms.fog_path)(position, view);
    let opacity = shader.fog_opacity(position, 0.0, view).value;
    let stock = StockCurve::of(&fog).map(|curve| StockFogTerms {
        kind: fog.kind,
        measure: convention.fog_distance,
        transmittance: curve.transmittance(path.length),
        power: convention.fog_power,
        stage: convention.fog_stage,
    });
    let optical_depth = match &stock {
        Some(stock) => libm::log(libm::pow(stock.transmittance, stock.power).max(f64::MIN_POSITIVE)).abs(),
        None => fog::optical_depth(&fog, &path),
    };
    Some(FogTerms {
        stock,
        distance: path.length,
        start_height: path.start_height,
        end_height: path.end_height,
        optical_depth,
        opacity,
        color: fog.color,
    })
}
