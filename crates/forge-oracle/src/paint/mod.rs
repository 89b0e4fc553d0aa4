//! A material's colour, alpha, metalness and roughness over the part of a face that a pixel may sample.

mod atmosphere;
mod sampler;
mod sky;

use std::collections::HashMap;
use std::sync::Arc;

use glam::{DVec2, DVec3, DVec4, dvec2};
use serde::Serialize;

use crate::estimate::{Factor, ROUNDING, saturate};
use crate::fault::Flaws;
use crate::scene::{Alpha, Material, Medium, Part, Scene};
use sampler::{Image, Sampler};
pub(crate) use sky::Sky;

pub(crate) type Images<'a> = HashMap<&'a str, Arc<Image>>;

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

/// Four values that are never negative, each with its range.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Swatch {
    pub value: DVec4,
    pub low: DVec4,
    pub high: DVec4,
}

/// What a mesh gives a material at one point.
#[derive(Clone, Copy)]
pub(crate) struct Attributes {
    pub uvs: [Option<DVec2>; 2],
    pub tint: DVec4,
}

/// A part's material, ready to be read.
pub(crate) struct Paint {
    /// Before any texture.
    pub reflectance: Reflectance,
    pub alpha: Alpha,
    pub medium: Medium,
    /// For colour, and for metalness and roughness.
    samplers: [Option<Sampler>; 2],
    /// The end colour, axis and offset.
    gradient: Option<(DVec3, DVec2, f64)>,
    is_uniform: bool,
}

/// A paint over a patch.
#[derive(Clone, Copy)]
pub(crate) struct Coat {
    /// RGBA.
    pub color: Swatch,
    pub metalness: Factor,
    pub roughness: Factor,
}

pub(crate) fn images(scene: &Scene) -> Images<'_> {
    scene.textures.iter().map(|texture| (&*texture.name, Arc::new(Image::new(texture)))).collect()
}

impl Swatch {
    pub fn exact(value: DVec4) -> Self {
        Self { value, low: value, high: value }
    }

    pub fn include(&mut self, other: &Self) {
        (self.low, self.high) = (self.low.min(other.low), self.high.max(other.high));
    }

    fn mix(self, other: Self, share: f64) -> Self {
        Self {
            value: self.value.lerp(other.value, share),
            low: self.low.lerp(other.low, share),
            high: self.high.lerp(other.high, share),
        }
    }

    fn times(self, other: Self) -> Self {
        Self { value: self.value * other.value, low: self.low * other.low, high: self.high * other.high }
    }

    pub fn channel(&self, channel: usize) -> Factor {
        Factor { value: self.value[channel], low: self.low[channel], high: self.high[channel] }
    }
}

impl Reflectance {
    /// The same kind, with these values.
    pub(crate) fn with(self, color: DVec4, metalness: f64, roughness: f64) -> Self {
        let color = color.truncate().into();
        match self {
            Self::Unlit { .. } => Self::Unlit { color },
            Self::Lambert { .. } => Self::Lambert { color },
            Self::Standard { .. } => Self::Standard { base_color: color, metalness, roughness },
        }
    }
}

impl Paint {
    pub fn new(Part { material, medium, .. }: &Part, images: &Images, is_tinted: bool, subtexel_step: f64) -> Self {
        let (reflectance, gradient) = match *material {
            Material::Unlit { color, .. } => (Reflectance::Unlit { color }, None),
            Material::Lambert { color, .. } => (Reflectance::Lambert { color }, None),
            Material::Standard { base_color, metalness, roughness, .. } => {
                (Reflectance::Standard { base_color, metalness, roughness }, None)
            }
            Material::Gradient { color, end_color, axis, offset, .. } => {
                (Reflectance::Lambert { color }, Some((end_color.into(), axis.into(), offset)))
            }
            Material::Inherited { .. } => unreachable!("a part's material is resolved"),
        };
        let samplers = material
            .textures()
            .map(|slot| slot.map(|slot| Sampler::new(slot, Arc::clone(&images[&*slot.name]), subtexel_step)));
        let is_uniform = !is_tinted && material.uv_sets().next().is_none();
        Self { reflectance, alpha: material.alpha(), medium: *medium, samplers, gradient, is_uniform }
    }

    /// Its colour, and its metalness and roughness.
    fn factors(&self) -> (DVec3, DVec2) {
        match self.reflectance {
            Reflectance::Unlit { color } | Reflectance::Lambert { color } => (DVec3::from(color), dvec2(0.0, 1.0)),
            Reflectance::Standard { base_color, metalness, roughness } => {
                (base_color.into(), dvec2(metalness, roughness))
            }
        }
    }

    /// None unless it is the same everywhere.
    pub fn plain_coat(&self) -> Option<Coat> {
        let (color, finish) = self.factors();
        let color = Swatch::exact(color.extend(self.alpha.opacity));
        self.is_uniform.then_some(Coat {
            color,
            metalness: Factor::exact(finish.x),
            roughness: Factor::exact(finish.y),
        })
    }

    /// The value at `at`, and the range over the convex hull of that and `around`.
    pub fn over(&self, at: Attributes, around: &[Attributes], flaws: &Flaws) -> Coat {
        let (color, finish) = self.factors();
        // Interpolation rounds, and a ramp magnifies that.
        let hull = |of: &dyn Fn(&Attributes, f64) -> DVec4| {
            let mut range = Swatch::exact(of(&at, 0.0));
            let ends =
                around.iter().chain([&at]).flat_map(|point| [-1.0, 1.0].map(|side| of(point, 16.0 * side * ROUNDING)));
            ends.for_each(|end| range.include(&Swatch::exact(end)));
            range
        };
        let base = hull(&|point, error| {
            let ramp = |(end, axis, offset): (DVec3, DVec2, f64)| {
                let uv = point.uvs[0].unwrap_or_default();
                color.lerp(
                    end,
                    saturate(uv.dot(axis) + offset + error * ((uv.abs() + 1.0).dot(axis.abs()) + offset.abs())),
                )
            };
            self.gradient.map_or(color, ramp).extend(self.alpha.opacity)
        });
        let tint = hull(&|point, error| (point.tint * (1.0 + error)).max(DVec4::ZERO));
        let [texel, finish_texel] = self.samplers.each_ref().map(|sampler| {
            let Some(sampler) = sampler else { return Swatch::exact(DVec4::ONE) };
            let uv = |point: &Attributes| {
                point.uvs[sampler.uv_set ^ usize::from(flaws.other_uv_set)]
                    .or(point.uvs[sampler.uv_set])
                    .unwrap_or_default()
            };
            sampler.read(uv(&at), around.iter().map(uv), flaws.srgb_as_linear)
        });
        Coat {
            color: base.times(tint).times(texel),
            metalness: finish_texel.channel(2) * Factor::exact(finish.x),
            roughness: finish_texel.channel(1) * Factor::exact(finish.y),
        }
    }
}
