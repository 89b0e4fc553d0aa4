//! Values that a material's inputs may surely take in one pixel, from a few readings of each texture.

use std::array::from_fn;
use std::sync::LazyLock;

use glam::{DMat2, DVec2, DVec4, I64Vec2, Vec3A};

use super::detail::LEVEL_STEP;
use super::sampler::{averaging, decoding_table, rounding};
use super::slot::{OVERSHOOT, Sampler};
use super::{Binding, Paint};
use crate::number::{Interval, Real};
use crate::scene::{ColorSpace, Filter, MipFilter};
use crate::surface::SurfaceInputs;

/// Levels. [`rough_log2`] is within this.
const LOG_ERROR: f64 = 0.008;
/// Levels by which λ may surely be off.
const LEVEL_REACH: f64 = LEVEL_STEP - LOG_ERROR;

/// Of the rounding that a filter is allowed. The rest is far more than these readings lose by being in f32.
const ROUNDING_SHARE: f32 = 0.99;
/// More than the codes by which any decoder may be off.
const MARGIN: usize = 4;

/// For plain codes and for sRGB: the least that each may be decoded to, and the greatest. The first and last repeat.
static DECODED: LazyLock<[[[f32; 256 + 2 * MARGIN]; 2]; 2]> = LazyLock::new(|| {
    [ColorSpace::Linear, ColorSpace::Srgb].map(|color_space| {
        [1, 2].map(|end| from_fn(|at| decoding_table(color_space)[at.saturating_sub(MARGIN).min(255)][end] as f32))
    })
});

/// What a mesh gives a material at a pixel's centre.
pub(crate) struct Spot {
    pub uvs: [DVec2; 2],
    /// For each set, the change to the next pixel of the quad along x, and along y.
    pub steps: [DMat2; 2],
    pub tint: DVec4,
    /// The share of those steps, either way, that is surely in the pixel's box.
    pub reach: f64,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Effort {
    /// Only the two mip levels round the ideal λ are read.
    Quick,
    /// Every level that the pixel's own steps allow.
    Thorough,
}

/// The least and the greatest red, green and blue of some readings.
#[derive(Clone, Copy)]
struct Reading {
    /// With exact arithmetic.
    filtered: [Vec3A; 2],
    /// Of the texels that went into it.
    texels: [Vec3A; 2],
}

impl Paint {
    /// A part of [`Self::inputs`], with its middle as its value. Alpha means nothing, and no fault is heeded.
    #[inline(always)]
    pub fn inputs_at(&self, spot: &Spot, effort: Effort, binding: Binding) -> Interval<SurfaceInputs> {
        let texel = |slot: usize| match &self.samplers[slot] {
            Some(sampler) => {
                let [low, high] = sampler.read_at(spot, effort);
                Interval::between(low.as_dvec3().extend(1.0), high.as_dvec3().extend(1.0))
            }
            None => Interval::exact(DVec4::ONE),
        };
        let base = self.gradient.map_or(self.factors.color, |ramp| ramp.at(self.factors.color, spot.uvs[0], 0.0));
        let tinted = base.extend(1.0) * spot.tint.max(DVec4::ZERO);
        self.with_texels(texel(0).map(|texel| texel * tinted), texel, binding)
    }
}

impl Sampler {
    /// The ends of a part of [`Self::read`].
    fn read_at(&self, spot: &Spot, effort: Effort) -> [Vec3A; 2] {
        let at = self.mapping.transform_point2(spot.uvs[self.uv_set]);
        let DMat2 { x_axis, y_axis } = (self.mapping.matrix2 * spot.steps[self.uv_set]).abs();
        let in_level = |number: usize, filter| self.reading(number, filter, at, (x_axis + y_axis) * spot.reach);
        let ideal_squared = x_axis.length_squared().max(y_axis.length_squared());
        if ideal_squared <= 1.0 || !self.needs_derivatives() {
            return self.rounded(in_level(0, self.decoding.filter), self.decoding.filter, 0.0);
        }
        let last = if self.mip_filter == MipFilter::None { 0.0 } else { self.picture.last_level() as f64 };
        let ideal = (rough_log2(ideal_squared) / 2.0).at_least(0.0).at_most(last);
        if self.mip_filter != MipFilter::Linear {
            return self.rounded(in_level((ideal + 0.5) as usize, self.min_filter), self.min_filter, 0.0);
        }

        // Vulkan allows any scale from the largest change of a coordinate to √2 times the largest sum of two.
        let least = rough_log2(x_axis.max(y_axis).max_element());
        let (low, high) = match effort {
            Effort::Quick => {
                let finer = f64::from(ideal as u8);
                ((least - LEVEL_REACH).max(finer), (least + 0.5 + LEVEL_REACH).min(finer + 1.0))
            }
            Effort::Thorough => {
                let most = rough_log2(x_axis.element_sum().max(y_axis.element_sum())) + 0.5;
                (least - LEVEL_REACH, most + LEVEL_REACH)
            }
        };
        let (low, high) = (low.at_least(0.0).at_most(last), high.at_most(last));
        let mut number = f64::from(low as u8);
        let mut finer = in_level(number as usize, self.min_filter);
        if number >= high {
            return self.rounded(finer, self.min_filter, 0.0);
        }
        let mut all = [Vec3A::INFINITY, Vec3A::NEG_INFINITY];
        while number < high {
            let coarser = in_level(number as usize + 1, self.min_filter);
            let (from, to) = ((low - number).at_least(0.0) as f32, (high - number).at_most(1.0) as f32);
            let blend = |end: usize, share: f32| finer.filtered[end].lerp(coarser.filtered[end], share);
            let filtered = hull([blend(0, from), blend(1, from)], [blend(0, to), blend(1, to)]);
            all = hull(
                all,
                self.rounded(Reading { filtered, texels: hull(finer.texels, coarser.texels) }, self.min_filter, 1.0),
            );
            (number, finer) = (number + 1.0, coarser);
        }
        all
    }

    /// At `at`, and as far within `reach` of it as the same four texels go. Both are in texels of level 0.
    #[inline(always)]
    fn reading(&self, number: usize, filter: Filter, at: DVec2, reach: DVec2) -> Reading {
        let level = self.picture.level(number, averaging(self.decoding.color_space));
        let scale = level.size.as_dvec2() / self.picture.size.as_dvec2();
        let place = if filter == Filter::Linear { at * scale - 0.5 } else { at * scale };
        let first = floor(place);
        let [lows, highs] = level.square(self.wrapped(first, level.size), self.wrapped(first + 1, level.size));

        // A decoder's rounding moves every code alike, which is to read each table from another start.
        let [least, most] = &DECODED[usize::from(self.decoding.color_space == ColorSpace::Srgb)];
        let moved = usize::from(level.rounding.x).min(MARGIN);
        let (least, most) = (&least[MARGIN - moved..][..256], &most[MARGIN + moved..][..256]);
        let decoded = |table: &[f32], [red, green, blue, _]: [u8; 4]| {
            Vec3A::new(table[usize::from(red)], table[usize::from(green)], table[usize::from(blue)])
        };
        if filter == Filter::Nearest || (lows == [lows[0]; 4] && highs == [highs[0]; 4]) {
            let ends = [decoded(least, lows[0]), decoded(most, highs[0])];
            return Reading { filtered: ends, texels: ends };
        }

        let share = place - first.as_dvec2();
        let reach = (reach * scale + self.decoding.subtexel_step).min(share).min(1.0 - share).as_vec2();
        let share = share.as_vec2();
        // The filter is linear along each axis. This gives its value, and the most by which a move along one changes it.
        let filtered = |[a, b, c, d]: [Vec3A; 4]| {
            let (upper, lower) = (a + (b - a) * share.x, c + (d - c) * share.x);
            let across = (b - a) + ((d - c) - (b - a)) * share.y;
            (upper + (lower - upper) * share.y, (across.abs() * reach.x).max((lower - upper).abs() * reach.y))
        };
        let lows = [decoded(least, lows[0]), decoded(least, lows[1]), decoded(least, lows[2]), decoded(least, lows[3])];
        let highs =
            [decoded(most, highs[0]), decoded(most, highs[1]), decoded(most, highs[2]), decoded(most, highs[3])];
        let ((low, fall), (high, rise)) = (filtered(lows), filtered(highs));
        let texels =
            hull(hull([lows[0], highs[0]], [lows[1], highs[1]]), hull([lows[2], highs[2]], [lows[3], highs[3]]));
        Reading { filtered: [low - fall, high + rise], texels }
    }

    /// `blends` is how many roundings follow the filter's own.
    #[inline(always)]
    fn rounded(&self, Reading { filtered, texels }: Reading, filter: Filter, blends: f32) -> [Vec3A; 2] {
        let roundings = blends + if filter == Filter::Linear { 2.0 } else { 0.0 };
        let error = ROUNDING_SHARE * roundings * rounding(self.decoding.color_space).x as f32;
        let overshoot = ROUNDING_SHARE * OVERSHOOT as f32;
        [
            (filtered[0] - error).max(texels[0] - overshoot).max(Vec3A::ZERO),
            (filtered[1] + error).min(texels[1] + overshoot).min(Vec3A::ONE),
        ]
    }
}

#[inline(always)]
fn hull(one: [Vec3A; 2], other: [Vec3A; 2]) -> [Vec3A; 2] {
    [one[0].min(other[0]), one[1].max(other[1])]
}

/// `f64::floor` is a call into a library on a plain x86-64.
#[inline(always)]
fn floor(place: DVec2) -> I64Vec2 {
    let cut = place.as_i64vec2();
    cut - I64Vec2::from(cut.as_dvec2().cmpgt(place))
}

/// The exponent, and a parabola through the ends of the mantissa's logarithm.
#[inline(always)]
fn rough_log2(number: f64) -> f64 {
    let bits = number.to_bits();
    let fraction = f64::from_bits(bits << 12 >> 12 | 1.0_f64.to_bits()) - 1.0;
    f64::from((bits >> 52) as i32 - 1023) + fraction + 0.3466 * fraction * (1.0 - fraction)
}

#[test]
fn the_rough_logarithm_is_as_close_as_it_says() {
    for exact in (-3000..3000).map(|step| f64::from(step) / 997.0) {
        assert!((rough_log2(libm::exp2(exact)) - exact).abs() < LOG_ERROR, "{exact}");
    }
}
