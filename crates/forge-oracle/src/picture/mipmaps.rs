//! Every code that a generator may store in a mip level, from the level before it.

use std::array::from_fn;

use glam::{I64Vec2, U8Vec4};

use super::transfer::{PLAIN, SRGB, Transfer, WHITE};
use super::{Codes, Level, Row};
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
    let mut rows = [Row::default(), Row::default()];
    for y in 0..size.y {
        if is_even {
            (0..2).for_each(|down| source.read_row((2 * y + down as i64).min(source.size.y - 1), &mut rows[down]));
            boxed(&rows, srgb, &mut texels);
            continue;
        }
        texels.extend((0..size.x).map(|x| {
            let tap =
                |right, down| source.before_rounding(I64Vec2::new(2 * x + right, 2 * y + down).min(source.size - 1));
            let taps = from_fn(|down| from_fn(|right| tap(right as i64, down as i64)));
            resampled(&taps, [footprints(x, source.size.x), footprints(y, source.size.y)], srgb)
        }));
    }
    texels
}

/// Adds the mean of each 2×2 texels of two rows. A mean only rises with each texel, so each end comes from their own.
fn boxed([upper, lower]: &[Row; 2], srgb: Option<&Transfer>, texels: &mut Vec<Codes>) {
    let [value, low, high] = [[&upper.value, &lower.value], [&upper.low, &lower.low], [&upper.high, &lower.high]];
    // A filter may round to 8 bits, either way, after each of its two interpolations.
    let mut plain = Row {
        value: by_code(value, |[a, b, c, d]| {
            ((u16::from(a) + u16::from(b) + u16::from(c) + u16::from(d) + 2) / 4) as u8
        }),
        low: by_code(low, cut_short),
        high: by_code(high, |[a, b, c, d]| !cut_short([!a, !b, !c, !d])),
    };
    // Half a code for the decode and half for the store: either code beside the exact mean.
    if let Some(srgb) = srgb {
        by_light(value, srgb, Transfer::nearest, &mut plain.value);
        by_light(low, srgb, Transfer::floor, &mut plain.low);
        by_light(high, srgb, Transfer::ceiling, &mut plain.high);
    }
    let ends = plain.value.iter().zip(&plain.low).zip(&plain.high);
    texels.extend(ends.map(|((&value, &low), &high)| Interval::new(value.into(), low.into(), high.into())));
}

/// `mean` of each channel of each 2×2 texels.
#[inline(always)]
fn by_code([upper, lower]: [&Vec<[u8; 4]>; 2], mean: impl Fn([u8; 4]) -> u8) -> Vec<[u8; 4]> {
    // At every texel, since a loop over bytes in order is one that the compiler makes vector code of.
    let (upper, lower) = (upper.as_flattened(), lower.as_flattened());
    let taps = upper.iter().zip(&upper[4..]).zip(lower.iter().zip(&lower[4..]));
    let means = Vec::from_iter(taps.map(|((&a, &b), (&c, &d))| mean([a, b, c, d])));
    means.as_chunks().0.iter().step_by(2).copied().collect()
}

/// Replaces red, green and blue in `means` with `code` of the mean light.
#[inline(always)]
fn by_light(
    [upper, lower]: [&Vec<[u8; 4]>; 2],
    srgb: &Transfer,
    code: fn(&Transfer, u32) -> u8,
    means: &mut [[u8; 4]],
) {
    for ((&[a, b], &[c, d]), mean) in upper.as_chunks().0.iter().zip(lower.as_chunks().0).zip(means) {
        // The mean of equal codes is right as it is.
        if [b, c, d] != [a; 3] {
            for at in 0..3 {
                mean[at] =
                    code(srgb, (srgb.light(a[at]) + srgb.light(b[at]) + srgb.light(c[at]) + srgb.light(d[at])) / 4);
            }
        }
    }
}

/// The least mean that rounding each midpoint down gives, along rows or columns first.
#[inline(always)]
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
