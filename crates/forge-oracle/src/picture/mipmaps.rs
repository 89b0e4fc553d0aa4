//! Every code that a generator may store in a mip level, from the level before it.

use std::array::from_fn;

use glam::{I64Vec2, U8Vec4};

use super::transfer::{PLAIN, SRGB, Transfer, WHITE};
use super::{Codes, Level};
use crate::number::Interval;

/// Texels by which a generator's bilinear weights may be off along each axis.
const WEIGHT_ERROR: f64 = 1.0 / 256.0;

/// What is averaged in red, green and blue. Alpha is always its codes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Averaging {
    Codes,
    /// The light that sRGB codes stand for.
    Light,
}

/// The level after `source`.
pub(super) fn halved(source: Level, averaging: Averaging) -> Vec<Codes> {
    let size = (source.size / 2).max(I64Vec2::ONE);
    let is_even = source.size.to_array().iter().all(|&side| side == 1 || side % 2 == 0);
    let srgb = (averaging == Averaging::Light).then(|| &*SRGB);
    let mut texels = Vec::with_capacity(size.element_product() as usize);
    for y in 0..size.y {
        texels.extend((0..size.x).map(|x| {
            let tap =
                |right, down| source.before_rounding(I64Vec2::new(2 * x + right, 2 * y + down).min(source.size - 1));
            if is_even {
                return boxed([tap(0, 0), tap(1, 0), tap(0, 1), tap(1, 1)], srgb);
            }
            let taps = from_fn(|down| from_fn(|right| tap(right as i64, down as i64)));
            resampled(&taps, [footprints(x, source.size.x), footprints(y, source.size.y)], srgb)
        }));
    }
    texels
}

/// The mean of 2×2 texels. Each end of the range only rises with each texel, so it is found from their own ends.
#[inline]
fn boxed(texels: [Codes; 4], srgb: Option<&Transfer>) -> Codes {
    let [a, b, c, d] = texels;
    let is_flat = a.low == a.high && [b, c, d] == [a; 3];
    if is_flat {
        return a;
    }
    let [mut value, mut low, mut high] = [[0; 4]; 3];
    for channel in 0..4 {
        let of = |end: fn(Codes) -> U8Vec4| [end(a)[channel], end(b)[channel], end(c)[channel], end(d)[channel]];
        let (own, least, most) = (of(|codes| codes.value), of(|codes| codes.low), of(|codes| codes.high));
        (value[channel], low[channel], high[channel]) = match srgb.filter(|_| channel < 3) {
            // Half a code for the decode and half for the store: either code beside the exact mean.
            Some(srgb) => {
                let mean = |[a, b, c, d]: [u8; 4]| (srgb.light(a) + srgb.light(b) + srgb.light(c) + srgb.light(d)) / 4;
                (srgb.nearest(mean(own)), srgb.floor(mean(least)), srgb.ceiling(mean(most)))
            }
            // A filter may round to 8 bits, either way, after each of its two interpolations.
            None => {
                let sum: u16 = own.into_iter().map(u16::from).sum();
                (((sum + 2) / 4) as u8, cut_short(least), !cut_short(most.map(|code| !code)))
            }
        };
    }
    Interval::new(value.into(), low.into(), high.into())
}

/// The least mean that rounding each midpoint down gives, along rows or columns first.
#[inline]
fn cut_short([a, b, c, d]: [u8; 4]) -> u8 {
    a.midpoint(b).midpoint(c.midpoint(d)).min(a.midpoint(c).midpoint(b.midpoint(d)))
}

/// The weights of texels 2i, 2i + 1 and 2i + 2 in texel i of the next level, for each kind of generator.
///
/// One takes a bilinear sample at the new texel's centre, one averages its whole area, and one drops the odd texel.
fn footprints(index: i64, side: i64) -> [[f64; 3]; 3] {
    let pair = [0.5, 0.5, 0.0];
    if side % 2 == 0 || side == 1 {
        return [pair; 3];
    }
    let (index, half, side) = (index as f64, (side / 2) as f64, side as f64);
    let centre = 0.5 + (index + 0.5) / half;
    let bilinear = [0.0, 1.0, 2.0].map(|tap| 1.0 - f64::abs(centre - tap).min(1.0));
    [bilinear, [(half - index) / side, half / side, (index + 1.0) / side], pair]
}

/// The hull of what each kind of generator makes of 3×3 texels. The value is the first's.
fn resampled(taps: &[[Codes; 3]; 3], [across, down]: [[[f64; 3]; 3]; 2], srgb: Option<&Transfer>) -> Codes {
    let [least, most] = super::extremes(taps.as_flattened().iter().copied());
    let mut texel = Interval::exact(U8Vec4::ZERO);
    for channel in 0..4 {
        let (transfer, roundings) = srgb.filter(|_| channel < 3).map_or((&*PLAIN, 1), |srgb| (srgb, 0));
        let means = |end: fn(&Codes) -> U8Vec4| {
            let light = taps.map(|row| row.map(|codes| f64::from(transfer.light(end(&codes)[channel]))));
            let mix = |weights: [f64; 3], [a, b, c]: [f64; 3]| weights[0] * a + weights[1] * b + weights[2] * c;
            [0, 1, 2].map(|kind| mix(down[kind], light.map(|row| mix(across[kind], row))))
        };
        let slack = 2.0 * WEIGHT_ERROR * f64::from(transfer.light(most[channel]) - transfer.light(least[channel]));
        let whole = |light: f64| (light.round() as u32).min(WHITE);
        let low = whole(means(|codes| codes.low).into_iter().fold(f64::INFINITY, f64::min) - slack);
        let high = whole(means(|codes| codes.high).into_iter().fold(0.0, f64::max) + slack);
        texel.value[channel] = transfer.nearest(whole(means(|codes| codes.value)[0]));
        texel.low[channel] = transfer.floor(low).saturating_sub(roundings).max(least[channel]);
        texel.high[channel] = transfer.ceiling(high).saturating_add(roundings).min(most[channel]);
    }
    texel
}
