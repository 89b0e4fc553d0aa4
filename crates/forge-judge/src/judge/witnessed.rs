//! Judges a row of a large image, where a pixel gets its whole interval only if no witness holds it.

use std::ops::Range;

use forge_case::case::ColorDomain;
use forge_oracle::{Candidate, Estimate, Viewer};

use super::band::{Band, RowJudge};
use super::{Chain, Pixel, survey};

pub(super) struct WitnessedRow<'a, 'b> {
    chain: &'a Chain<'a>,
    band: &'a mut Band<'b>,
    row: RowJudge<'a>,
    y: u32,
    /// The first column that is surveyed, and from each to the next.
    surveyed: (u32, u32),
    /// A wrong pixel's neighbour is mostly wrong too, and its witness would be wasted.
    last_failure: Option<u32>,
    /// What the last witness that held was of.
    last_object: Option<Option<usize>>,
}

impl<'a, 'b> WitnessedRow<'a, 'b> {
    pub fn new(chain: &'a Chain<'a>, band: &'a mut Band<'b>, y: u32, stride: u32) -> Self {
        let surveyed = (survey::first_in_row(stride, y), stride);
        Self { chain, row: RowJudge::new(chain), y, surveyed, band, last_failure: None, last_object: None }
    }

    /// A bit for each of `columns` that is surveyed.
    fn surveyed(&self, columns: &Range<u32>) -> u64 {
        let (first, stride) = self.surveyed;
        let next = (first + stride - columns.start % stride) % stride;
        (next..columns.len() as u32).step_by(stride as usize).map(|at| 1 << at).sum()
    }
}

/// A bit for each of `observed` that its witness holds. They are as in [`Viewer::sift`].
pub(super) fn held(chain: &Chain, observed: &[[f32; 4]], kind: &Candidate, radiance: &[Estimate]) -> u64 {
    let bit = |at: usize, is_held: bool| u64::from(is_held) << at;
    if radiance.is_empty() {
        let accepted = chain.carry(kind);
        let is_like_first = observed.iter().fold(true, |all, pixel| all & (*pixel == observed[0]));
        if is_like_first && accepted.holds(observed[0].map(f64::from)) {
            return u64::MAX >> (64 - observed.len());
        }
        return observed.iter().enumerate().map(|(at, pixel)| bit(at, accepted.holds(pixel.map(f64::from)))).sum();
    }
    let holds = |radiance: &Estimate, observed: [f64; 4]| {
        // A store only widens a range, so radiance that is within it already needs no carrying.
        let (low, high) = (radiance.low(), radiance.high());
        let is_within = (0..3).fold(true, |all, at| all & (low[at] <= observed[at]) & (observed[at] <= high[at]));
        if is_within && observed[3] == kind.alpha[0] && chain.domain == ColorDomain::LinearHdr {
            return true;
        }
        !low[0].is_nan() && chain.carry(&with_radiance(kind, *radiance)).holds(observed)
    };
    radiance.iter().zip(observed).enumerate().map(|(at, (own, pixel))| bit(at, holds(own, pixel.map(f64::from)))).sum()
}

pub(super) fn with_radiance(kind: &Candidate, radiance: Estimate) -> Candidate {
    let mut candidate = *kind;
    candidate.radiance = radiance;
    candidate
}

impl Viewer for WitnessedRow<'_, '_> {
    fn sift(&mut self, columns: Range<u32>, kind: &Candidate, radiance: &[Estimate]) -> u64 {
        let (chain, y) = (self.chain, self.y);
        let accepted = held(chain, self.band.row(y, columns.clone()), kind, radiance) & !self.surveyed(&columns);
        if accepted != 0 && self.last_object.replace(kind.object) != Some(kind.object) {
            self.band.tally.doubt.count_alone(kind.object);
            self.band.tally.needs_alpha |= kind.alpha[0] != 1.0;
        }
        let mut of_kind = None;
        for x in self.band.pictured(y, columns.clone()).filter(|x| accepted >> (x - columns.start) & 1 == 1) {
            let expected = match radiance.get((x - columns.start) as usize) {
                None => *of_kind.get_or_insert_with(|| chain.carry(kind).value),
                Some(own) if chain.domain != ColorDomain::LinearHdr => chain.carry(&with_radiance(kind, *own)).value,
                Some(own) => [own.value()[0], own.value()[1], own.value()[2], kind.alpha[0]],
            };
            self.band.paint_witnessed(Pixel { x, y }, expected);
        }
        accepted
    }

    fn wants_witness(&mut self, x: u32) -> bool {
        self.surveyed(&(x..x + 1)) == 0 && self.last_failure.is_none_or(|failure| failure + 1 < x)
    }

    fn judge(&mut self, x: u32, candidates: &[Candidate]) {
        let place = Pixel { x, y: self.y };
        self.row.judge(self.band, place, candidates);
        if self.band.has_failed(place) {
            self.last_failure = Some(x);
        }
    }
}
