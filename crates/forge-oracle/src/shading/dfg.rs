//! three.js r184's table of directional albedo, regenerated from its definition.

use std::array::from_fn;
use std::f64::consts::TAU;
use std::sync::LazyLock;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};
use glam::{DVec2, dvec2};
use half::f16;

use super::brdf::visibility;
use super::lanes::{LANES, Lanes};

const SIDE: usize = 16;
/// three's table was made with this many samples; a better integral would not match it.
const SAMPLES: u32 = 4096;

/// (scale, bias) of F0, by cosine and then roughness.
static TABLE: LazyLock<[[DVec2; SIDE]; SIDE]> = LazyLock::new(|| {
    let azimuths = Vec::from_iter((0..SAMPLES).map(|n| libm::sin(TAU * f64::from(n) / f64::from(SAMPLES))));
    let heights = Vec::from_iter((0..SAMPLES).map(|n| f64::from(n.reverse_bits()) / 4_294_967_296.0));
    let texel = |row, column| dispatch!(Level::new(), simd => integrate(simd, texel_centre(column), texel_centre(row), [&azimuths, &heights]));
    from_fn(|row| from_fn(|column| texel(row, column)))
});

pub(super) struct Sample<S: Simd> {
    pub scale: Lanes<S>,
    pub bias: Lanes<S>,
    /// How far a texture unit's filtering may be from each.
    pub error: [Lanes<S>; 2],
}

fn texel_centre(index: usize) -> f64 {
    (index as f64 + 0.5) / SIDE as f64
}

/// The split-sum integral (Karis 2013), over Hammersley points given as sines of azimuth and radical inverses.
#[inline(always)]
fn integrate<S: Simd>(simd: S, roughness: f64, nv: f64, [azimuths, heights]: [&[f64]; 2]) -> DVec2 {
    let alpha_squared = Lanes::splat(simd, (roughness * roughness) * (roughness * roughness));
    let mut sum = DVec2::ZERO;
    for (azimuth, height) in azimuths.chunks(LANES).zip(heights.chunks(LANES)) {
        let (azimuth, height) = (Lanes::from_slice(simd, azimuth), Lanes::from_slice(simd, height));
        let nh = ((1.0 - height) / (1.0 + (alpha_squared - 1.0) * height)).sqrt();
        let vh = (1.0 - nv * nv).sqrt() * (1.0 - nh * nh).sqrt() * azimuth + nv * nh;
        let nl = 2.0 * vh * nh - nv;
        let grazing = (1.0 - vh) * (1.0 - vh);
        let fresnel = grazing * grazing * (1.0 - vh);
        let weight = 4.0 * visibility(alpha_squared, [nl, Lanes::splat(simd, nv)], false) * vh * nl / nh;
        for lane in (0..LANES).filter(|&lane| nl[lane] > 0.0) {
            sum += dvec2(1.0 - fresnel[lane], fresnel[lane]) * weight[lane];
        }
    }
    (sum / f64::from(SAMPLES)).map(nearest_half)
}

/// `f16::from_f64` rounds once or twice depending on the CPU; going through f32 is the same everywhere.
fn nearest_half(value: f64) -> f64 {
    f16::from_f32(value as f32).to_f64()
}

/// The first of the two texels that are mixed, the second's share, and how far off that share may be.
#[inline(always)]
fn locate<S: Simd>(coordinate: Lanes<S>, subtexel_step: f64) -> [Lanes<S>; 3] {
    let (simd, last) = (coordinate.simd, SIDE as f64 - 1.0);
    let texel = (coordinate * SIDE as f64 - 0.5).max(0.0).min(last);
    let (first, is_filtered) = (texel.floor().min(last - 1.0), texel.simd_gt(0.0) & texel.simd_lt(last));
    [first, texel - first, is_filtered.select(Lanes::splat(simd, subtexel_step), Lanes::splat(simd, 0.0))]
}

#[inline(always)]
pub(super) fn sample<S: Simd>(roughness: Lanes<S>, cosine: Lanes<S>, subtexel_step: f64) -> Sample<S> {
    let [columns, across, across_step] = locate(roughness, subtexel_step);
    let [rows, down, down_step] = locate(cosine, subtexel_step);
    let (table, mut value, mut error) = (&*TABLE, [down; 2], [down; 2]);
    // Points that are shaded together nearly always share a cell, so each cell serves all of its lanes at once.
    let mut waiting = u64::MAX >> (64 - LANES);
    while waiting != 0 {
        let lane = waiting.trailing_zeros() as usize;
        let (row, column) = (rows[lane] as usize, columns[lane] as usize);
        let is_here = rows.simd_eq(row as f64) & columns.simd_eq(column as f64);
        waiting &= !(is_here.to_bitmask() | 1 << lane);
        for part in 0..2 {
            let (above, below) = (&table[row][column..], &table[row + 1][column..]);
            let (upper_slope, lower_slope) = (above[1][part] - above[0][part], below[1][part] - below[0][part]);
            let (upper, lower) = (above[0][part] + upper_slope * across, below[0][part] + lower_slope * across);
            let slope = upper_slope + (lower_slope - upper_slope) * down;
            value[part] = is_here.select(upper + (lower - upper) * down, value[part]);
            error[part] = is_here.select((lower - upper).abs() * down_step + slope.abs() * across_step, error[part]);
        }
    }
    Sample { scale: value[0], bias: value[1], error }
}

/// Both ends of a range of roughness, and each point between at which the table's slope changes.
pub(super) fn knots(low: f64, high: f64) -> impl Iterator<Item = f64> {
    (0..SIDE).map(texel_centre).filter(move |&knot| low < knot && knot < high).chain([low, high])
}

#[cfg(test)]
mod tests {
    use approx::assert_relative_eq;

    use super::*;

    #[test]
    fn table_holds_the_numbers_that_three_ships() {
        for (index, scale, bias) in
            [(0, 0.14709473, 0.85205078), (7, 0.84472656, 0.03013611), (15, 0.34521484, 0.0000705123)]
        {
            assert_relative_eq!(TABLE[index][index].x, scale, max_relative = 1e-6);
            assert_relative_eq!(TABLE[index][index].y, bias, max_relative = 1e-6);
        }
    }
}
