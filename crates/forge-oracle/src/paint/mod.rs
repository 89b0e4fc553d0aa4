//! A material's colour, alpha, metalness and roughness over the part of a face that a pixel may sample.

mod atmosphere;
mod sampler;
mod sky;

use std::collections::HashMap;
use std::sync::Arc;

use glam::{DVec2, DVec4};

use crate::number::{Color, Interval, Real};
use crate::rounding::ROUNDING;
use crate::scene::{Alpha, ColorSpace, Material, Medium, Part, Scene};
use crate::surface::{ShadingModel, SurfaceInputs};
use sampler::{Image, Sampler};
pub(crate) use sky::Sky;

pub(crate) type Images<'a> = HashMap<&'a str, Arc<Image>>;

/// An allowance for the relative error of an attribute that is interpolated with perspective correction.
const INTERPOLATION_ALLOWANCE: f64 = 16.0 * ROUNDING;

/// How a slot's settings reach the texture unit.
#[derive(Clone, Copy)]
pub(crate) struct Binding {
    pub color_space: fn(ColorSpace) -> ColorSpace,
    pub uv_set: fn(usize) -> usize,
}

impl Binding {
    pub const AS_GIVEN: Self = Self { color_space: |given| given, uv_set: |given| given };
}

/// What a mesh gives a material at one point.
#[derive(Clone, Copy)]
pub(crate) struct Attributes {
    pub uvs: [Option<DVec2>; 2],
    pub tint: DVec4,
}

/// A part's material, ready to be read.
pub(crate) struct Paint {
    pub model: ShadingModel,
    pub alpha: Alpha,
    pub medium: Medium,
    /// The inputs before any texture or vertex colour.
    factors: SurfaceInputs,
    /// For colour, and for metalness and roughness.
    samplers: [Option<Sampler>; 2],
    gradient: Option<Gradient>,
    is_uniform: bool,
}

#[derive(Clone, Copy)]
struct Gradient {
    end_color: Color,
    axis: DVec2,
    offset: f64,
}

pub(crate) fn images(scene: &Scene) -> Images<'_> {
    scene.textures.iter().map(|texture| (&*texture.name, Arc::new(Image::new(texture)))).collect()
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
        };
        let (model, factors, gradient) = match *material {
            Material::Unlit { color, .. } => (ShadingModel::Unlit, matte(color), None),
            Material::Lambert { color, .. } => (ShadingModel::Lambert, matte(color), None),
            Material::Standard { base_color, metalness, roughness, .. } => {
                (ShadingModel::Standard, SurfaceInputs { metalness, roughness, ..matte(base_color) }, None)
            }
            Material::Gradient { color, end_color, axis, offset, .. } => {
                let gradient = Gradient { end_color: end_color.into(), axis: axis.into(), offset };
                (ShadingModel::Lambert, matte(color), Some(gradient))
            }
            Material::Inherited { .. } => unreachable!("a part's material is resolved"),
        };
        let samplers = material
            .textures()
            .map(|slot| slot.map(|slot| Sampler::new(slot, Arc::clone(&images[&*slot.name]), subtexel_step)));
        let is_uniform = !is_tinted && material.uv_sets().next().is_none();
        Self { model, alpha, medium: *medium, factors, samplers, gradient, is_uniform }
    }

    /// None unless they are the same everywhere.
    pub fn uniform_inputs(&self) -> Option<SurfaceInputs> {
        self.is_uniform.then_some(self.factors)
    }

    /// The inputs at `at`, and the range of each over the convex hull of that and `around`.
    pub fn inputs(&self, at: Attributes, around: &[Attributes], binding: Binding) -> Interval<SurfaceInputs> {
        let factors = self.factors;
        let hull = |of: &dyn Fn(&Attributes, f64) -> DVec4| {
            let mut range = Interval::exact(of(&at, 0.0));
            for point in around.iter().chain([&at]) {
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
        let [color_texel, finish_texel] = self.samplers.each_ref().map(|sampler| {
            let Some(sampler) = sampler else { return Interval::exact(DVec4::ONE) };
            let uv_set = (binding.uv_set)(sampler.uv_set);
            let uv = |point: &Attributes| point.uvs[uv_set].or(point.uvs[sampler.uv_set]).unwrap_or_default();
            sampler.read(uv(&at), around.iter().map(uv), binding)
        });
        base.times(tint).times(color_texel).zip(finish_texel, |color, finish| SurfaceInputs {
            color: color.truncate(),
            alpha: color.w,
            metalness: finish.z * factors.metalness,
            roughness: finish.y * factors.roughness,
        })
    }
}
