//! three.js r184's table of directional albedo, regenerated from its definition.

use std::f64::consts::TAU;
use std::sync::LazyLock;

use fearless_simd::Level;
use glam::{DVec2, dvec2};
use half::f16;

use super::microfacet::{DirectionalAlbedo, schlick, smith};
use crate::convention::SmithVisibility;
use crate::number::{Interval, LaneWork, PerPoint, on_lanes};

const SIDE: usize = 16;
/// three's table was made with this many samples; a better integral would not match it.
const SAMPLES: u32 = 4096;

/// (scale, bias) of F0, by cosine and then roughness.
static TABLE: LazyLock<[[DVec2; SIDE]; SIDE]> = LazyLock::new(|| {
    let azimuths = Vec::from_iter((0..SAMPLES).map(|n| libm::sin(TAU * f64::from(n) / f64::from(SAMPLES))));
    let heights = Vec::from_iter((0..SAMPLES).map(|n| f64::from(n.reverse_bits()) / 4_294_967_296.0));
    let mut tabulation = Tabulation { points: [&azimuths, &heights], table: [[DVec2::ZERO; SIDE]; SIDE] };
    on_lanes(Level::new(), &mut tabulation);
    tabulation.table
});

struct Tabulation<'a> {
    points: [&'a [f64]; 2],
    table: [[DVec2; SIDE]; SIDE],
}

impl LaneWork for Tabulation<'_> {
    #[inline(always)]
    fn run<P: PerPoint>(&mut self, zero: P) {
        for (row, texels) in self.table.iter_mut().enumerate() {
            for (column, texel) in texels.iter_mut().enumerate() {
                *texel = integrate(zero, texel_centre(column), texel_centre(row), self.points);
            }
        }
    }
}

pub(super) struct Sample<P> {
    pub albedo: DirectionalAlbedo<P>,
    /// How far a texture unit's filtering may be from it.
    pub error: DirectionalAlbedo<P>,
}

fn texel_centre(index: usize) -> f64 {
    (index as f64 + 0.5) / SIDE as f64
}

/// The split-sum integral (Karis 2013), over Hammersley points given as sines of azimuth and radical inverses.
#[inline(always)]
fn integrate<P: PerPoint>(zero: P, roughness: f64, n_dot_v: f64, [azimuths, heights]: [&[f64]; 2]) -> DVec2 {
    let alpha_squared = zero.constant(roughness).square().square();
    let sin_v = (1.0 - n_dot_v * n_dot_v).sqrt();
    let mut sum = DVec2::ZERO;
    for (azimuths, heights) in azimuths.chunks_exact(P::COUNT).zip(heights.chunks_exact(P::COUNT)) {
        let mut azimuth = zero;
        let mut height = zero;
        for point in 0..P::COUNT {
            azimuth.set(point, azimuths[point]);
            height.set(point, heights[point]);
        }
        let n_dot_h = (height.one_minus() / ((alpha_squared - 1.0) * height + 1.0)).sqrt();
        let v_dot_h = n_dot_h.square().one_minus().sqrt() * sin_v * azimuth + n_dot_h * n_dot_v;
        let n_dot_l = v_dot_h * 2.0 * n_dot_h - n_dot_v;
        let grazing = schlick(v_dot_h);
        let weight = smith(alpha_squared, n_dot_l, zero.constant(n_dot_v), SmithVisibility::Correlated)
            * 4.0
            * v_dot_h
            * n_dot_l
            / n_dot_h;
        for point in (0..P::COUNT).filter(|&point| n_dot_l.get(point) > 0.0) {
            sum += dvec2(1.0 - grazing.get(point), grazing.get(point)) * weight.get(point);
        }
    }
    (sum / f64::from(SAMPLES)).map(nearest_half)
}

/// `f16::from_f64` rounds once or twice depending on the CPU; going through f32 is the same everywhere.
fn nearest_half(value: f64) -> f64 {
    f16::from_f32(value as f32).to_f64()
}

/// Where a coordinate falls along one axis of the table.
struct Location<P> {
    /// The first of the two texels that are mixed.
    texel: P,
    /// The second's share.
    weight: P,
    /// How far off that share may be. Past the outer texels' centres nothing is mixed.
    error: P,
}

#[inline(always)]
fn locate<P: PerPoint>(coordinate: P, subtexel_step: f64) -> Location<P> {
    let last = SIDE as f64 - 1.0;
    let place = (coordinate * SIDE as f64 - 0.5).at_least(0.0).at_most(last);
    let texel = place.floor().at_most(last - 1.0);
    let zero = place.constant(0.0);
    let error = place.min(-place + last).select_at_most(zero, zero, place.constant(subtexel_step));
    Location { texel, weight: place - texel, error }
}

#[inline(always)]
pub(super) fn sample<P: PerPoint>(roughness: P, cosine: P, subtexel_step: f64) -> Sample<P> {
    let across = locate(roughness, subtexel_step);
    let down = locate(cosine, subtexel_step);
    let table = &*TABLE;
    let done = cosine.constant(f64::INFINITY);
    let mut cells = down.texel * SIDE as f64 + across.texel;
    let mut value = [done; 2];
    let mut error = [done; 2];
    // Points that are shaded together nearly always share a cell, so each cell serves all of its points at once.
    for _ in 0..P::COUNT {
        let cell = cells.least();
        let here = cells.constant(cell);
        let row = usize::from(cell as u8) / SIDE;
        let column = usize::from(cell as u8) % SIDE;
        let above = &table[row][column..];
        let below = &table[row + 1][column..];
        for part in 0..2 {
            let upper_slope = above[1][part] - above[0][part];
            let lower_slope = below[1][part] - below[0][part];
            let upper = across.weight * upper_slope + above[0][part];
            let lower = across.weight * lower_slope + below[0][part];
            let slope = down.weight * (lower_slope - upper_slope) + upper_slope;
            let missed = (lower - upper).abs() * down.error + slope.abs() * across.error;
            value[part] = cells.select_at_most(here, upper + (lower - upper) * down.weight, value[part]);
            error[part] = cells.select_at_most(here, missed, error[part]);
        }
        cells = cells.select_at_most(here, done, cells);
        if !cells.any_below(done) {
            break;
        }
    }
    Sample {
        albedo: DirectionalAlbedo { scale: value[0], bias: value[1] },
        error: DirectionalAlbedo { scale: error[0], bias: error[1] },
    }
}

/// In texels from the first's centre, and held to the last's.
fn place(coordinate: f64, error: f64) -> f64 {
    (coordinate * SIDE as f64 - 0.5 + error).clamp(0.0, SIDE as f64 - 1.0)
}

#[inline(always)]
fn at_place(table: &[[DVec2; SIDE]; SIDE], across: f64, down: f64) -> DirectionalAlbedo<f64> {
    let (column, row) = ((across as u8).min(SIDE as u8 - 2), (down as u8).min(SIDE as u8 - 2));
    let along =
        |row: &[DVec2; SIDE]| row[usize::from(column)].lerp(row[usize::from(column) + 1], across - f64::from(column));
    let mixed = along(&table[usize::from(row)]).lerp(along(&table[usize::from(row) + 1]), down - f64::from(row));
    DirectionalAlbedo { scale: mixed.x, bias: mixed.y }
}

/// [`sample`] for one point, with no error.
pub(super) fn filtered(roughness: f64, cosine: f64) -> DirectionalAlbedo<f64> {
    at_place(&TABLE, place(roughness, 0.0), place(cosine, 0.0))
}

/// Visits each place in a box, grown by a sub-texel step, at which a bilinear function of the table may be extreme.
#[inline(always)]
pub(super) fn for_each_extreme(
    roughness: Interval,
    cosine: Interval,
    subtexel_step: f64,
    mut visit: impl FnMut(DirectionalAlbedo<f64>),
) {
    let table = &*TABLE;
    let (left, right) = (place(roughness.low, -subtexel_step), place(roughness.high, subtexel_step));
    let (top, bottom) = (place(cosine.low, -subtexel_step), place(cosine.high, subtexel_step));
    for row in top as u8..bottom as u8 + 2 {
        for column in left as u8..right as u8 + 2 {
            visit(at_place(table, f64::from(column).max(left).min(right), f64::from(row).max(top).min(bottom)));
        }
    }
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
