//! A material's inputs over the part of a face that a pixel may sample.

mod atmosphere;
mod detail;
mod layers;
mod sampler;
mod sky;
mod slot;
mod window;
mod witness;

use std::collections::HashMap;
use std::sync::Arc;

use glam::{DAffine2, DVec2, DVec3, DVec4};

use crate::number::{Color, Interval, Real};
use crate::picture::Picture;
use crate::rounding::ROUNDING;
use crate::scene::{Alpha, ColorSpace, Material, Medium, Part, Scene};
use crate::surface::{ShadingModel, SurfaceInputs};
pub(crate) use atmosphere::Daylight;
pub(crate) use detail::UvSteps;
use layers::LayerBinding;
pub(crate) use layers::LayerPaint;
pub(crate) use sky::Sky;
use slot::Sampler;
pub(crate) use witness::{Effort, Spot};

pub(crate) type Images<'a> = HashMap<&'a str, Arc<Picture>>;

/// An allowance for the relative error of an attribute that is interpolated with perspective correction.
pub(crate) const INTERPOLATION_ALLOWANCE: f64 = 16.0 * ROUNDING;

/// How a material's settings and a mesh's colours reach the shader.
#[derive(Clone, Copy)]
pub(crate) struct Binding {
    pub color_space: fn(ColorSpace) -> ColorSpace,
    pub uv_set: fn(usize) -> usize,
    /// The space that its mip levels were made for.
    pub mip_color_space: fn(ColorSpace) -> ColorSpace,
    /// Levels added to λ.
    pub mip_bias: f64,
    /// What is done to a mesh's colour at each vertex.
    pub vertex_color: fn(DVec4) -> DVec4,
    pub emission_gain: f64,
    /// False where there is no light for an occlusion map to dim, which saves reading it.
    pub reads_occlusion: bool,
    pub layers: LayerBinding,
}

impl Binding {
    pub const AS_GIVEN: Self = Self {
        color_space: |given| given,
        uv_set: |given| given,
        mip_color_space: |given| given,
        mip_bias: 0.0,
        vertex_color: |given| given,
        emission_gain: 1.0,
        reads_occlusion: false,
        layers: LayerBinding::AS_GIVEN,
    };
}

/// What a mesh gives a material at one point.
#[derive(Clone, Copy)]
pub(crate) struct Attributes {
    pub uvs: [Option<DVec2>; 2],
    pub tint: DVec4,
}

/// Where a material is read.
pub(crate) struct Site {
    pub at: Attributes,
    /// Ranges hold over the convex hull of these and `at`.
    pub around: Vec<Attributes>,
    /// It is given if the material needs derivatives.
    pub steps: Option<UvSteps>,
}

/// What a tangent frame needs to know of a normal map.
#[derive(Clone, Copy)]
pub(crate) struct NormalMap {
    pub uv_set: usize,
    pub transform: DAffine2,
    pub scale: f64,
}

/// A part's material, ready to be read.
pub(crate) struct Paint {
    pub model: ShadingModel,
    pub alpha: Alpha,
    pub medium: Medium,
    /// The inputs before any texture or vertex colour.
    pub factors: SurfaceInputs,
    /// For colour, metalness and roughness, emission, normals and occlusion.
    samplers: [Option<Sampler>; 5],
    occlusion_strength: f64,
    pub normal_map: Option<NormalMap>,
    pub layers: Option<Box<LayerPaint>>,
    pub is_double_sided: bool,
    pub needs_derivatives: bool,
    gradient: Option<Gradient>,
    /// Whether it has no textures, gradient or vertex colours.
    pub is_uniform: bool,
}

#[derive(Clone, Copy)]
struct Gradient {
    end_color: Color,
    axis: DVec2,
    offset: f64,
}

pub(crate) fn images(scene: &Scene) -> Images<'_> {
    scene.textures.iter().map(|texture| (&*texture.name, texture.picture())).collect()
}

impl Gradient {
    /// The colour at `uv`, when that is off by the share `error`. The ramp magnifies it.
    fn at(self, start_color: Color, uv: DVec2, error: f64) -> Color {
        let magnitude = (uv.abs() + 1.0).dot(self.axis.abs()) + self.offset.abs();
        start_color.lerp(self.end_color, (uv.dot(self.axis) + self.offset + error * magnitude).saturate())
    }
}

impl Paint {
    pub fn new(Part { material, medium, .. }: &Part, images: &Images, is_tinted: bool, subtexel_step: f64) -> Self {
        let alpha = material.alpha();
        let matte = |color: [f64; 3]| SurfaceInputs {
            color: color.into(),
            alpha: alpha.opacity,
            metalness: 0.0,
            roughness: 1.0,
            emission: Color::ZERO,
            normal_texel: DVec3::ONE,
            occlusion: 1.0,
        };
        let (model, factors, gradient) = match *material {
            Material::Unlit { color, .. } => (ShadingModel::Unlit, matte(color), None),
            Material::Lambert { color, .. } => (ShadingModel::Lambert, matte(color), None),
            Material::Standard { base_color, metalness, roughness, emissive, .. } => (
                ShadingModel::Standard,
                SurfaceInputs { metalness, roughness, emission: emissive.into(), ..matte(base_color) },
                None,
            ),
            Material::Gradient { color, end_color, axis, offset, .. } => {
                let gradient = Gradient { end_color: end_color.into(), axis: axis.into(), offset };
                (ShadingModel::Lambert, matte(color), Some(gradient))
            }
            Material::Inherited { .. } => unreachable!("a part's material is resolved"),
        };
        let samplers = material
            .slots()
            .map(|slot| slot.map(|slot| Sampler::new(slot, Arc::clone(&images[&*slot.name]), subtexel_step)));
        let normal_map = match (material, &samplers) {
            (&Material::Standard { normal_scale: scale, .. }, [.., Some(sampler), _]) => {
                Some(NormalMap { uv_set: sampler.uv_set, transform: sampler.transform, scale })
            }
            _ => None,
        };
        let layers = material.layers().map(|layers| Box::new(LayerPaint::new(layers, images, subtexel_step)));
        Self {
            model,
            alpha,
            medium: *medium,
            factors,
            normal_map,
            is_double_sided: material.is_double_sided(),
            needs_derivatives: samplers.iter().flatten().any(Sampler::needs_derivatives)
                || layers.as_ref().is_some_and(|layers| layers.needs_derivatives()),
            layers,
            is_uniform: !is_tinted && gradient.is_none() && material.all_slots().next().is_none(),
            samplers,
            occlusion_strength: if let Material::Standard { occlusion_strength, .. } = material {
                *occlusion_strength
            } else {
                0.0
            },
            gradient,
        }
    }

    /// `material` is the one that it was made from.
    pub fn scale_uvs_last(&mut self, material: &Material) {
        for (sampler, slot) in self.samplers.iter_mut().flatten().zip(material.slots().into_iter().flatten()) {
            sampler.set_transform(slot.mapping_scaled_last());
        }
        if let (Some(map), [.., Some(sampler), _]) = (&mut self.normal_map, &self.samplers) {
            map.transform = sampler.transform;
        }
    }

    pub fn has_occlusion_map(&self) -> bool {
        self.samplers[4].is_some()
    }

    /// None unless they are the same everywhere.
    pub fn uniform_inputs(&self, binding: Binding) -> Option<SurfaceInputs> {
        self.is_uniform
            .then(|| SurfaceInputs { emission: self.factors.emission * binding.emission_gain, ..self.factors })
    }

    pub fn inputs(&self, site: &Site, binding: Binding) -> Interval<SurfaceInputs> {
        self.with_texels(self.color(site, binding), |slot| self.texel(slot, site, binding), binding)
    }

    /// `texel` gives what each of its other slots returns.
    #[inline(always)]
    fn with_texels(
        &self,
        color: Interval<DVec4>,
        texel: impl Fn(usize) -> Interval<DVec4>,
        binding: Binding,
    ) -> Interval<SurfaceInputs> {
        let (factors, finish, emission, normal) = (self.factors, texel(1), texel(2), texel(3));
        let open = if binding.reads_occlusion { texel(4) } else { Interval::exact(DVec4::ONE) };
        let glow_and_normal = emission.zip(normal, |emission, normal| (emission.truncate(), normal.truncate()));
        let reflectance =
            color.zip(finish.zip(open, |finish, open| finish.with_x(open.x)), |color, finish| (color, finish));
        reflectance.zip(glow_and_normal, |(color, finish), (emission, normal_texel)| SurfaceInputs {
            color: color.truncate(),
            alpha: color.w,
            metalness: finish.z * factors.metalness,
            roughness: finish.y * factors.roughness,
            emission: emission * factors.emission * binding.emission_gain,
            normal_texel,
            occlusion: 1.0 + self.occlusion_strength * (finish.x - 1.0),
        })
    }

    /// Colour and alpha alone.
    pub fn color(&self, site: &Site, binding: Binding) -> Interval<DVec4> {
        let factors = self.factors;
        let hull = |of: &dyn Fn(&Attributes, f64) -> DVec4| {
            let mut range = Interval::exact(of(&site.at, 0.0));
            for point in site.around.iter().chain([&site.at]) {
                range.include(&Interval::exact(of(point, -INTERPOLATION_ALLOWANCE)));
                range.include(&Interval::exact(of(point, INTERPOLATION_ALLOWANCE)));
            }
            range
        };
        let base = hull(&|point, error| {
            let ramp = |gradient: Gradient| gradient.at(factors.color, point.uvs[0].unwrap_or_default(), error);
            self.gradient.map_or(factors.color, ramp).extend(factors.alpha)
        });
        let tint = hull(&|point, error| (point.tint * (1.0 + error)).max(DVec4::ZERO));
        base.times(tint).times(self.texel(0, site, binding))
    }

    /// λ for each of its samplers that has one.
    pub fn levels(&self, site: &Site, binding: Binding) -> [Option<Interval>; 5] {
        self.samplers.each_ref().map(|sampler| {
            let sampler = sampler.as_ref()?;
            let set = site.uv_set(sampler, binding);
            Some(sampler.level(&sampler.footprint(site.at.uvs[set]?, set, site.steps.as_ref())?, binding))
        })
    }

    fn texel(&self, slot: usize, site: &Site, binding: Binding) -> Interval<DVec4> {
        self.samplers[slot].as_ref().map_or(Interval::exact(DVec4::ONE), |sampler| site.read(sampler, binding))
    }
}

impl Site {
    fn read(&self, sampler: &Sampler, binding: Binding) -> Interval<DVec4> {
        let set = self.uv_set(sampler, binding);
        let uv = |point: &Attributes| point.uvs[set].unwrap_or_default();
        let footprint = sampler.footprint(uv(&self.at), set, self.steps.as_ref());
        sampler.read(uv(&self.at), self.around.iter().map(uv), footprint, binding)
    }

    fn uv_set(&self, sampler: &Sampler, binding: Binding) -> usize {
        Some((binding.uv_set)(sampler.uv_set)).filter(|&set| self.at.uvs[set].is_some()).unwrap_or(sampler.uv_set)
    }
}
