//! Judges a row of a large image by the oracle's smooth stretches, and exactly wherever they leave any doubt.
//!
//! A stretch's margin lies inside the exact interval, so it can pass a pixel. Only an exact interval fails an image.

use std::array::from_fn;
use std::ops::Range;

use fearless_simd::{Level, dispatch};
use forge_oracle::Stretch;

use super::row::RowJudge;
use super::{Chain, Interval};
use crate::capture::Format;
use crate::case::ColorDomain;

/// Beside a pixel that is this many tolerances out, others that are half as far out are counted as failed unseen.
const FAR_OUT: f64 = 8.0;

pub(super) fn sweep(judge: &mut RowJudge) {
    let (chain, pixels) = (judge.chain, judge.pixels);
    let (row, coarsest) = (chain.oracle.row(judge.y), coarsest_store(chain));
    let exactly = |judge: &mut RowJudge, columns: Range<u32>| {
        let mut last = None;
        if !columns.is_empty() {
            row.scan(columns, |x, candidates| last = Some(judge.exactly(x, candidates)));
        }
        last
    };
    let (mut next, mut shares) = (0, Vec::new());
    // Of the pixels that passed, the nearest to failing and the brightest give the row's figures.
    let mut probes = [(0.0, None); 2];
    for stretch in row.stretches(0.05 / coarsest.grid().steps) {
        let (columns, observed) =
            (stretch.columns.clone(), &pixels[stretch.columns.start as usize..stretch.columns.end as usize]);
        exactly(judge, std::mem::replace(&mut next, columns.end)..columns.start);
        let inner = |x: u32| chain.carry(&stretch.at(x));
        shares.resize(observed.len(), 0.0);
        let error = match chain.domain {
            ColorDomain::LinearHdr => {
                let alpha = inner(columns.start).value[3];
                dispatch!(Level::new(), _ => measure_radiance(&stretch, alpha, coarsest, observed, &mut shares))
            }
            _ => measure(columns.clone().map(inner), observed, &mut shares),
        };
        let first = stretch.at(columns.start);
        judge.tally.note_error(error, first.object.is_some());
        judge.paint_samples(columns.clone(), inner);

        let share = shares.iter().fold(0.0, |worst, &share| if share > worst { share } else { worst });
        let worst = columns.start + shares.iter().position(|&other| other == share).unwrap_or(0) as u32;
        if share <= 1.0 {
            let brightness = first.object.map_or(0.0, |_| first.radiance.value().into_iter().sum());
            for (probe, measure) in probes.iter_mut().zip([share, brightness]) {
                if probe.1.is_none() || measure > probe.0 {
                    *probe = (measure, Some(worst));
                }
            }
            continue;
        }
        let exact_share =
            exactly(judge, worst..worst + 1).map_or(0.0, |exact| exact.share_used(judge.observed(worst)).abs());
        let beyond_doubt =
            if exact_share > FAR_OUT { (FAR_OUT / 2.0 * share / exact_share).max(1.0) } else { f64::NAN };
        for (x, &share) in columns.zip(&shares).filter(|&(x, &share)| x != worst && share > 1.0) {
            if share > beyond_doubt { judge.fail(x, &inner(x)) } else { _ = exactly(judge, x..x + 1) }
        }
    }
    exactly(judge, next..pixels.len() as u32);
    for x in probes.into_iter().filter_map(|probe| probe.1) {
        if !judge.has_failed(x) {
            exactly(judge, x..x + 1);
        }
    }
}

fn coarsest_store(chain: &Chain) -> Format {
    let formats = chain.stores.iter().filter(|store| store.domain == ColorDomain::LinearHdr).map(|store| store.format);
    formats.min_by(|one, other| one.grid().steps.total_cmp(&other.grid().steps)).unwrap_or(Format::F32)
}

/// Writes the share of its margin that each pixel uses, and returns the largest finite error.
fn measure(intervals: impl Iterator<Item = Interval>, observed: &[[f32; 4]], shares: &mut [f64]) -> f64 {
    let mut largest = 0.0_f64;
    for ((interval, observed), share) in intervals.zip(observed).zip(shares) {
        let observed = observed.map(f64::from);
        let used = interval.share_used(observed).abs();
        *share = if interval.holds(observed) { used.min(1.0) } else { used.max(1.0 + 1e-9) };
        largest = largest.max(interval.error(observed));
    }
    largest
}

/// The same for radiance, a pixel to a vector. Nothing is fused or reordered, so every CPU gives the same bits.
#[inline(always)]
fn measure_radiance(stretch: &Stretch, alpha: f64, format: Format, observed: &[[f32; 4]], shares: &mut [f64]) -> f64 {
    let widen = |[red, green, blue]: [f64; 3], alpha: f64| [red, green, blue, alpha];
    let terms: [[f64; 4]; 5] =
        from_fn(|power| widen(stretch.coefficients[power], if power == 0 { alpha } else { 0.0 }));
    let (relative, absolute, grid) = (widen(stretch.relative, 0.0), widen(stretch.absolute, 0.0), format.grid());
    let larger = |one: f64, other: f64| if one > other { one } else { other };
    let (mut largest, mut along) = ([0.0; 4], 0.0);
    for (observed, share) in observed.iter().zip(shares) {
        let mut used = [0.0; 4];
        for lane in 0..4 {
            let term = |power: usize| terms[power][lane];
            let value = (((term(4) * along + term(3)) * along + term(2)) * along + term(1)) * along + term(0);
            let margin = value.abs() * relative[lane] + absolute[lane] + grid.unit(0.99 * value);
            let clipped = if value < grid.ceiling { value } else { grid.ceiling };
            let error = (f64::from(observed[lane]) - clipped).abs();
            // NaN fails both tests.
            let is_measurable = (error < f64::INFINITY) & (margin > 0.0);
            largest[lane] = larger(if error < f64::INFINITY { error } else { 0.0 }, largest[lane]);
            used[lane] = if is_measurable & (value < 0.99 * grid.ceiling) { error / margin } else { f64::INFINITY };
        }
        *share = larger(larger(used[0], used[2]), larger(used[1], used[3]));
        along += 1.0;
    }
    largest.into_iter().fold(0.0, f64::max)
}
