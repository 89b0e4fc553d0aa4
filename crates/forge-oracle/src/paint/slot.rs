//! A material's texture slot: which levels it may read, with which filter, and the hull of what they give.

use std::sync::Arc;

use arrayvec::ArrayVec;
use glam::{DAffine2, DVec2, DVec4, I64Vec2, U8Vec4};

use super::Binding;
use super::detail::{TexelFootprint, UvSteps};
use super::sampler::{CODE, Decoding, MAX_TEXELS_READ, averaging, decoded, decoded_range, rounding, texel_count};
use super::window::Window;
use crate::number::{Interval, Real};
use crate::picture::{self, Averaging, Level, Picture};
use crate::scene::{ColorSpace, Filter, MipFilter, TextureSlot, Wrap};

/// In a box of more texels than this, those on its edge count whole, which is quicker and barely wider.
const MAX_TEXELS_FILTERED: f64 = 64.0;
/// Two roundings at 12 bits. By no more than this can a weighted sum leave the range of its texels.
pub(super) const OVERSHOOT: f64 = CODE / 8.0;

pub(crate) struct Sampler {
    pub(super) picture: Arc<Picture>,
    pub uv_set: usize,
    /// From UVs to the unit square of the texture.
    pub transform: DAffine2,
    /// From UVs to texels of level 0.
    pub(super) mapping: DAffine2,
    /// With the magnifying filter.
    pub(super) decoding: Decoding,
    pub(super) min_filter: Filter,
    pub(super) mip_filter: MipFilter,
    anisotropy: f64,
    wrap: [Wrap; 2],
}

/// One read, in texels of level 0.
#[derive(Clone, Copy)]
struct Lookup {
    at: DVec2,
    bounds: [DVec2; 2],
    color_space: ColorSpace,
    averaging: Averaging,
}

/// What one level or a blend of two gives.
#[derive(Clone, Copy)]
struct Filtered {
    /// With exact arithmetic.
    range: Interval<DVec4>,
    /// The range of the texels that went into it.
    texels: Interval<DVec4>,
    /// How many interpolations in a row may each have been rounded.
    roundings: f64,
}

impl Sampler {
    pub fn new(slot: &TextureSlot, picture: Arc<Picture>, subtexel_step: f64) -> Self {
        Self {
            uv_set: slot.uv_set as usize,
            transform: slot.mapping(),
            mapping: DAffine2::from_scale(picture.size.as_dvec2()) * slot.mapping(),
            decoding: Decoding { color_space: slot.color_space, filter: slot.filter, subtexel_step },
            min_filter: slot.min_filter.unwrap_or(slot.filter),
            mip_filter: slot.mip_filter,
            anisotropy: slot.anisotropy.into(),
            wrap: [slot.wrap_u, slot.wrap_v],
            picture,
        }
    }

    pub fn set_transform(&mut self, transform: DAffine2) {
        (self.transform, self.mapping) = (transform, DAffine2::from_scale(self.picture.size.as_dvec2()) * transform);
    }

    /// Whether what it returns depends on how fast its coordinates change.
    pub fn needs_derivatives(&self) -> bool {
        self.mip_filter != MipFilter::None || self.min_filter != self.decoding.filter || self.anisotropy > 1.0
    }

    /// None if it needs no derivatives. `set` is the UV set that `uv` is from.
    pub fn footprint(&self, uv: DVec2, set: usize, steps: Option<&UvSteps>) -> Option<TexelFootprint> {
        let magnitude = self.mapping.matrix2.abs() * uv.abs() + self.mapping.translation.abs();
        Some(TexelFootprint::new(steps.filter(|_| self.needs_derivatives())?, set, self.mapping.matrix2, magnitude))
    }

    /// λ, before it is held to the levels that exist.
    pub fn level(&self, footprint: &TexelFootprint, binding: Binding) -> Interval {
        footprint.level(self.anisotropy) + binding.mip_bias
    }

    /// The value at `uv`, and the range over the box that holds it and `around`.
    pub fn read(
        &self,
        uv: DVec2,
        around: impl Iterator<Item = DVec2>,
        footprint: Option<TexelFootprint>,
        binding: Binding,
    ) -> Interval<DVec4> {
        let at = self.mapping.transform_point2(uv);
        let bounds = around
            .map(|uv| self.mapping.transform_point2(uv))
            .fold([at; 2], |[least, most], point| [least.min(point), most.max(point)]);
        let color_space = (binding.color_space)(self.decoding.color_space);
        let averaging = averaging((binding.mip_color_space)(color_space));
        let lookup = Lookup { at, bounds, color_space, averaging };
        match footprint {
            Some(footprint) => {
                let reach = if self.anisotropy > 1.0 { footprint.reach() } else { DVec2::ZERO };
                let bounds = [bounds[0] - reach, bounds[1] + reach];
                self.over_levels(Lookup { bounds, ..lookup }, self.level(&footprint, binding))
            }
            None if self.picture.is_exact() => self.read_base(lookup),
            None => self.in_level(lookup, 0, self.decoding.filter).rounded(color_space),
        }
    }

    fn read_base(&self, Lookup { at, bounds, color_space, .. }: Lookup) -> Interval<DVec4> {
        let (level, decoding) = (self.picture.base(), Decoding { color_space, ..self.decoding });
        let texel = |texel| decoded(level.codes(self.wrapped(texel, level.size)).value, color_space);
        if texel_count(bounds) <= MAX_TEXELS_FILTERED {
            return decoding.read(at, bounds, texel);
        }
        let mut range = decoding.read(at, [at; 2], texel);
        for codes in self.extremes(level, decoding.grown(bounds)) {
            range.include(&decoding.read(at, [at; 2], |_| decoded(codes, color_space)));
        }
        range
    }

    /// A blend of levels is linear in λ between whole numbers, so its extremes are at those and at the ends of λ's range.
    fn over_levels(&self, lookup: Lookup, lambda: Interval) -> Interval<DVec4> {
        if lambda.high <= 0.0 {
            return self.in_level(lookup, 0, self.decoding.filter).rounded(lookup.color_space);
        }
        let last = if self.mip_filter == MipFilter::None { 0 } else { self.picture.last_level() };
        let mut held = lambda.at_least(0.0).at_most(last as f64);
        if self.mip_filter == MipFilter::Nearest {
            // A tie may go either way.
            held = Interval::new((held.value - 0.5).ceil(), (held.low - 0.5).ceil(), (held.high + 0.5).floor());
        }
        if self.anisotropy > 1.0 {
            // Vulkan only says that an anisotropic filter should heed the mip filter. llvmpipe reads the finer level alone.
            held = Interval::new(held.value, held.low.floor(), held.high.ceil());
        }
        let first = held.low as usize;
        let levels = (first..=held.high.ceil() as usize).map(|number| self.in_level(lookup, number, self.min_filter));
        let levels: ArrayVec<Filtered, 13> = levels.collect();
        let minified = |lambda: f64| {
            let finer = levels[lambda as usize - first];
            let blend = |share| finer.blended(levels[lambda as usize + 1 - first], share);
            if lambda > lambda.floor() { blend(lambda.fract()) } else { finer }.rounded(lookup.color_space)
        };
        let magnified = || match self.min_filter == self.decoding.filter && first == 0 {
            true => minified(0.0),
            false => self.in_level(lookup, 0, self.decoding.filter).rounded(lookup.color_space),
        };

        let mut range = if lambda.value > 0.0 { minified(held.value) } else { magnified() };
        if lambda.low <= self.magnifies_up_to() {
            range.include(&magnified());
        }
        if lambda.high > 0.0 {
            // Just beside a whole number, a level is still rounded as a blend is.
            let whole = (held.low.ceil() as usize..=held.high as usize).map(|number| {
                let level = levels[number - first];
                let neighbours = levels.iter().filter(|_| self.mip_filter == MipFilter::Linear && levels.len() > 1);
                let texels = neighbours.fold(level.texels, |texels, other| hull(texels, other.texels));
                Filtered { texels, roundings: level.roundings + 1.0, ..level }.rounded(lookup.color_space)
            });
            range = whole.chain([minified(held.low), minified(held.high)]).fold(range, hull);
        }
        range
    }

    /// The λ up to which the magnifying filter may be used. OpenGL ES 2 and OpenGL 3 move it for one pair of filters.
    fn magnifies_up_to(&self) -> f64 {
        let is_moved = (self.decoding.filter, self.min_filter) == (Filter::Linear, Filter::Nearest);
        if is_moved && self.mip_filter != MipFilter::None { 0.5 } else { 0.0 }
    }

    fn in_level(&self, lookup: Lookup, number: usize, filter: Filter) -> Filtered {
        let level = self.picture.level(number, lookup.averaging);
        let scale = level.size.as_dvec2() / self.picture.size.as_dvec2();
        let (at, bounds) = (lookup.at * scale, lookup.bounds.map(|corner| corner * scale));
        let decoding = Decoding { color_space: lookup.color_space, filter, ..self.decoding };
        let texel = |texel| decoded_range(level.codes(self.wrapped(texel, level.size)), lookup.color_space);
        let roundings = if filter == Filter::Linear { 2.0 } else { 0.0 } + f64::from(self.anisotropy > 1.0);

        let grown = decoding.grown(bounds);
        if let Some(window) = Window::new(grown).filter(|_| filter == Filter::Linear) {
            let flat = window.only(|texel| level.codes(self.wrapped(texel, level.size)));
            let [range, texels] = match flat {
                Some(codes) => [decoded_range(codes, lookup.color_space); 2],
                None => window.bilinear(at, texel),
            };
            return Filtered { range, texels, roundings };
        }
        // An anisotropic filter may interpolate whatever the slot asks for.
        let is_plain = filter == Filter::Linear || self.anisotropy == 1.0;
        let [low, high] = self.extremes(level, grown);
        let texels = decoded_range(Interval::new(low, low, high), lookup.color_space);
        let range = match texel_count(grown) <= MAX_TEXELS_FILTERED && is_plain {
            true => decoding.filtered(at, bounds, texel, 1.0),
            false => hull(decoding.filtered(at, [at; 2], texel, 1.0), texels),
        };
        Filtered { range, texels, roundings }
    }

    /// Of every texel that either filter reads within a box.
    fn extremes(&self, level: Level, [least, most]: [DVec2; 2]) -> [U8Vec4; 2] {
        if texel_count([least, most]) > MAX_TEXELS_READ {
            return level.extremes();
        }
        let along = |axis: usize| {
            let texels = (least[axis] - 0.5).floor() as i64..=(most[axis] + 0.5).floor() as i64;
            texels.map(move |texel| wrapped(texel, level.size[axis], self.wrap[axis]))
        };
        let columns = Vec::from_iter(along(0));
        picture::extremes(along(1).flat_map(|y| columns.iter().map(move |&x| level.codes(I64Vec2::new(x, y)))))
    }

    #[inline(always)]
    pub(super) fn wrapped(&self, texel: I64Vec2, size: I64Vec2) -> I64Vec2 {
        I64Vec2::new(wrapped(texel.x, size.x, self.wrap[0]), wrapped(texel.y, size.y, self.wrap[1]))
    }
}

#[inline(always)]
fn wrapped(texel: i64, size: i64, wrap: Wrap) -> i64 {
    match wrap {
        _ if (0..size).contains(&texel) => texel,
        Wrap::Repeat => texel.rem_euclid(size),
        Wrap::Clamp => texel.clamp(0, size - 1),
        Wrap::Mirror => texel.rem_euclid(2 * size).min(2 * size - 1 - texel.rem_euclid(2 * size)),
    }
}

fn hull(mut range: Interval<DVec4>, other: Interval<DVec4>) -> Interval<DVec4> {
    range.include(&other);
    range
}

impl Filtered {
    fn blended(self, coarser: Self, share: f64) -> Self {
        Self {
            range: self.range.zip(coarser.range, |finer, coarser| finer.lerp(coarser, share)),
            texels: hull(self.texels, coarser.texels),
            roundings: self.roundings + 1.0,
        }
    }

    /// Each interpolation may be rounded, but stays between what it mixes.
    fn rounded(self, color_space: ColorSpace) -> Interval<DVec4> {
        let Interval { value, low, high } = self.range.widened(self.roundings * rounding(color_space));
        let limits = self.texels.widened(DVec4::splat(OVERSHOOT));
        Interval::new(value, low.max(limits.low).max(DVec4::ZERO), high.min(limits.high).min(DVec4::ONE))
    }
}
