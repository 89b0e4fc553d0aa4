//! Every value that a texture unit may return for a box of coordinates.

use std::sync::{Arc, LazyLock};

use glam::{DAffine2, DVec2, DVec4, I64Vec2, U8Vec4};

use super::Binding;
use crate::number::Interval;
use crate::rounding::ROUNDING;
use crate::scene::{ColorSpace, Filter, Texture, TextureSlot, Wrap};
use crate::srgb;

/// In a box of more texels than this, those on its edge count whole, which is quicker and barely wider.
const MAX_TEXELS_FILTERED: f64 = 64.0;
/// A box of more than this may hold any value of the image.
const MAX_TEXELS_READ: f64 = 4096.0;
const CODE: f64 = 1.0 / 255.0;

/// Each sRGB code's value, least and greatest. Graphics APIs let a decode be off by half a code.
static DECODED: LazyLock<[[f64; 3]; 256]> = LazyLock::new(|| {
    let decoded = |code: usize, miss: f64| srgb::decode((code as f64 / 255.0 + miss).clamp(0.0, 1.0));
    std::array::from_fn(|code| [0.0, -CODE / 2.0, CODE / 2.0].map(|miss| decoded(code, miss)))
});

pub(crate) struct Image {
    pub size: I64Vec2,
    texels: Vec<[u8; 4]>,
    /// The least and greatest code of each channel.
    extremes: [U8Vec4; 2],
}

/// How texels become values.
#[derive(Clone, Copy)]
pub(crate) struct Decoding {
    pub color_space: ColorSpace,
    pub filter: Filter,
    /// Texels to which a texture unit may snap a coordinate.
    pub subtexel_step: f64,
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
        let texels = texture.texels();
        Self { size: texture.size().map(i64::from).into(), extremes: extremes(texels.iter().copied()), texels }
    }

    pub fn texel(&self, at: I64Vec2, color_space: ColorSpace) -> Interval<DVec4> {
        decoded(self.codes(at).into(), color_space)
    }

    fn codes(&self, at: I64Vec2) -> [u8; 4] {
        self.texels[(at.y * self.size.x + at.x) as usize]
    }
}

fn decoded(codes: U8Vec4, color_space: ColorSpace) -> Interval<DVec4> {
    let linear = codes.as_dvec4() / 255.0;
    let end = |end: usize| {
        let channel = |code: u8| DECODED[usize::from(code)][end];
        DVec4::new(channel(codes.x), channel(codes.y), channel(codes.z), linear.w)
    };
    match color_space {
        ColorSpace::Linear => Interval::exact(linear),
        ColorSpace::Srgb => Interval { value: end(0), low: end(1), high: end(2) },
    }
}

fn extremes(texels: impl Iterator<Item = [u8; 4]>) -> [U8Vec4; 2] {
    texels
        .map(U8Vec4::from)
        .fold([U8Vec4::MAX, U8Vec4::MIN], |[least, most], codes| [least.min(codes), most.max(codes)])
}

fn texel_count([least, most]: [DVec2; 2]) -> f64 {
    (most - least + 1.0).element_product()
}

impl Decoding {
    /// A box of texel coordinates, with what a texture unit's rounding may add.
    fn grown(self, [least, most]: [DVec2; 2]) -> [DVec2; 2] {
        let slack = self.subtexel_step + 8.0 * ROUNDING * least.abs().max(most.abs());
        [least - slack, most + slack]
    }

    /// `at` and the box are in texels, from the image's corner.
    pub fn read(self, at: DVec2, bounds: [DVec2; 2], texel: impl Fn(I64Vec2) -> Interval<DVec4>) -> Interval<DVec4> {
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
        texel: impl Fn(I64Vec2) -> Interval<DVec4>,
        ceiling: f64,
    ) -> Interval<DVec4> {
        let [least, most] = self.grown([least.min(at), most.max(at)]);
        let sample = |point: DVec2| match self.filter {
            Filter::Nearest => texel(point.floor().as_i64vec2()),
            Filter::Linear => {
                let (corner, weight) = ((point - 0.5).floor().as_i64vec2(), (point - 0.5).fract_gl());
                let mix = |from: Interval<DVec4>, to, share| from.zip(to, |from, to| from.lerp(to, share));
                let row = |y| mix(texel(corner + I64Vec2::new(0, y)), texel(corner + I64Vec2::new(1, y)), weight.x);
                mix(row(0), row(1), weight.y)
            }
        };
        let mut range = sample(at);
        if texel_count([least, most]) > MAX_TEXELS_READ {
            return Interval { low: DVec4::ZERO, high: DVec4::splat(ceiling), ..range };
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
    pub fn new(slot: &TextureSlot, image: Arc<Image>, subtexel_step: f64) -> Self {
        Self {
            uv_set: slot.uv_set as usize,
            mapping: DAffine2::from_scale(image.size.as_dvec2()) * slot.mapping(),
            decoding: Decoding { color_space: slot.color_space, filter: slot.filter, subtexel_step },
            wrap: [slot.wrap_u, slot.wrap_v],
            image,
        }
    }

    /// The value at `uv`, and the range over the box that holds it and `around`.
    pub fn read(&self, uv: DVec2, around: impl Iterator<Item = DVec2>, binding: Binding) -> Interval<DVec4> {
        let at = self.mapping.transform_point2(uv);
        let bounds = around
            .map(|uv| self.mapping.transform_point2(uv))
            .fold([at; 2], |[least, most], point| [least.min(point), most.max(point)]);
        let color_space = (binding.color_space)(self.decoding.color_space);
        let decoding = Decoding { color_space, ..self.decoding };
        let texel = |texel: I64Vec2| {
            self.image.texel(I64Vec2::new(self.wrapped(texel.x, 0), self.wrapped(texel.y, 1)), color_space)
        };
        if texel_count(bounds) <= MAX_TEXELS_FILTERED {
            return decoding.read(at, bounds, texel);
        }
        let mut range = decoding.read(at, [at; 2], texel);
        for codes in self.extremes(decoding.grown(bounds)) {
            range.include(&decoding.read(at, [at; 2], |_| decoded(codes, color_space)));
        }
        range
    }

    /// Of every texel that either filter reads within a box.
    fn extremes(&self, [least, most]: [DVec2; 2]) -> [U8Vec4; 2] {
        if texel_count([least, most]) > MAX_TEXELS_READ {
            return self.image.extremes;
        }
        let along = |axis: usize| {
            let texels = (least[axis] - 0.5).floor() as i64..=(most[axis] + 0.5).floor() as i64;
            texels.map(move |texel| self.wrapped(texel, axis))
        };
        let columns = Vec::from_iter(along(0));
        extremes(along(1).flat_map(|y| columns.iter().map(move |&x| self.image.codes(I64Vec2::new(x, y)))))
    }

    fn wrapped(&self, texel: i64, axis: usize) -> i64 {
        let size = self.image.size[axis];
        match self.wrap[axis] {
            Wrap::Repeat => texel.rem_euclid(size),
            Wrap::Clamp => texel.clamp(0, size - 1),
            Wrap::Mirror => texel.rem_euclid(2 * size).min(2 * size - 1 - texel.rem_euclid(2 * size)),
        }
    }
}
