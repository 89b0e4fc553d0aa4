//! Every value that a texture unit may return for a box of coordinates.

use std::sync::Arc;

use glam::{DAffine2, DVec2, DVec4, I64Vec2};

use super::Swatch;
use crate::estimate::ROUNDING;
use crate::scene::{ColorSpace, Filter, Texture, TextureSlot, Wrap};
use crate::srgb;

/// Texture units may hold a coordinate's fraction in 8 bits.
const SUBTEXEL_STEP: f64 = 1.0 / 256.0;
/// A box of more texels than this may hold any value.
const MAX_TEXELS_READ: f64 = 4096.0;
const CODE: f64 = 1.0 / 255.0;

pub(crate) struct Image {
    pub size: I64Vec2,
    texels: Vec<[u8; 4]>,
}

/// How texels become values.
#[derive(Clone, Copy)]
pub(crate) struct Decoding {
    pub color_space: ColorSpace,
    pub filter: Filter,
}

/// A material's slot.
pub(crate) struct Sampler {
    image: Arc<Image>,
    pub uv_set: usize,
    mapping: DAffine2,
    decoding: Decoding,
    wrap: [Wrap; 2],
}

impl Image {
    pub fn new(texture: &Texture) -> Self {
        Self { size: texture.size().map(i64::from).into(), texels: texture.texels() }
    }

    /// Graphics APIs let an sRGB decode be off by half a code.
    pub fn texel(&self, at: I64Vec2, color_space: ColorSpace) -> Swatch {
        let codes = DVec4::from(self.texels[(at.y * self.size.x + at.x) as usize].map(f64::from)) / 255.0;
        let decoded =
            |miss: f64| codes.truncate().map(|code| srgb::decode((code + miss).clamp(0.0, 1.0))).extend(codes.w);
        match color_space {
            ColorSpace::Linear => Swatch::exact(codes),
            ColorSpace::Srgb => Swatch { value: decoded(0.0), low: decoded(-CODE / 2.0), high: decoded(CODE / 2.0) },
        }
    }
}

impl Decoding {
    /// `at` and the box are in texels, from the image's corner.
    pub fn read(self, at: DVec2, bounds: [DVec2; 2], texel: impl Fn(I64Vec2) -> Swatch) -> Swatch {
        let mut range = self.filtered(at, bounds, texel, 1.0);
        if self.filter == Filter::Linear {
            // A filter may round to the texture's own 8 bits after each of its two interpolations. sRGB needs more, and gets 12.
            let color = if self.color_space == ColorSpace::Srgb { CODE / 16.0 } else { CODE };
            let rounding = 2.0 * DVec4::new(color, color, color, CODE);
            (range.low, range.high) =
                ((range.low - rounding).max(DVec4::ZERO), (range.high + rounding).min(DVec4::ONE));
        }
        range
    }

    /// The same with exact arithmetic, for texels of at most `ceiling`.
    pub fn filtered(
        self,
        at: DVec2,
        [least, most]: [DVec2; 2],
        texel: impl Fn(I64Vec2) -> Swatch,
        ceiling: f64,
    ) -> Swatch {
        let slack = SUBTEXEL_STEP + 8.0 * ROUNDING * least.abs().max(most.abs());
        let (least, most) = (least.min(at) - slack, most.max(at) + slack);
        let sample = |point: DVec2| match self.filter {
            Filter::Nearest => texel(point.floor().as_i64vec2()),
            Filter::Linear => {
                let (corner, weight) = ((point - 0.5).floor().as_i64vec2(), (point - 0.5).fract_gl());
                let row = |y| texel(corner + I64Vec2::new(0, y)).mix(texel(corner + I64Vec2::new(1, y)), weight.x);
                row(0).mix(row(1), weight.y)
            }
        };
        let mut range = sample(at);
        if (most - least + 1.0).element_product() > MAX_TEXELS_READ {
            return Swatch { low: DVec4::ZERO, high: DVec4::splat(ceiling), ..range };
        }
        // Both filters are at their extremes on the box's edges or at texel centres.
        let stops = |axis: usize| {
            let centres =
                ((least[axis] - 0.5).ceil() as i64..=(most[axis] - 0.5).floor() as i64).map(|texel| texel as f64 + 0.5);
            centres.chain([least[axis], most[axis]])
        };
        stops(0).flat_map(|x| stops(1).map(move |y| DVec2::new(x, y))).for_each(|point| range.include(&sample(point)));
        range
    }
}

impl Sampler {
    pub fn new(slot: &TextureSlot, image: Arc<Image>) -> Self {
        Self {
            uv_set: slot.uv_set as usize,
            mapping: DAffine2::from_scale(image.size.as_dvec2()) * slot.mapping(),
            decoding: Decoding { color_space: slot.color_space, filter: slot.filter },
            wrap: [slot.wrap_u, slot.wrap_v],
            image,
        }
    }

    /// The value at `uv`, and the range over the box that holds it and `around`.
    pub fn read(&self, uv: DVec2, around: impl Iterator<Item = DVec2>, is_read_as_linear: bool) -> Swatch {
        let at = self.mapping.transform_point2(uv);
        let bounds = around
            .map(|uv| self.mapping.transform_point2(uv))
            .fold([at; 2], |[least, most], point| [least.min(point), most.max(point)]);
        let color_space = if is_read_as_linear { ColorSpace::Linear } else { self.decoding.color_space };
        Decoding { color_space, ..self.decoding }.read(at, bounds, |texel| {
            self.image.texel(
                [0, 1].map(|axis| wrapped(texel[axis], self.image.size[axis], self.wrap[axis])).into(),
                color_space,
            )
        })
    }
}

fn wrapped(texel: i64, size: i64, wrap: Wrap) -> i64 {
    match wrap {
        Wrap::Repeat => texel.rem_euclid(size),
        Wrap::Clamp => texel.clamp(0, size - 1),
        Wrap::Mirror => texel.rem_euclid(2 * size).min(2 * size - 1 - texel.rem_euclid(2 * size)),
    }
}
