//! Judges a row of a large image, where a pixel gets its whole interval only if no witness holds it.

use std::ops::Range;

use forge_oracle::{Candidate, Estimate, Viewer};

use super::band::{Band, RowJudge};
use super::witnesses::Witnesses;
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

impl Viewer for WitnessedRow<'_, '_> {
    fn sift(&mut self, columns: Range<u32>, kind: &Candidate, radiance: &[Estimate]) -> u64 {
        let (witnesses, y) = (Witnesses::new(self.chain, kind, radiance), self.y);
        let accepted = witnesses.holding(self.band.row(y, columns.clone())) & !self.surveyed(&columns);
        if accepted != 0 && self.last_object.replace(kind.object) != Some(kind.object) {
            self.band.tally.doubt.count_alone(kind.object);
            self.band.tally.needs_alpha |= kind.alpha[0] != 1.0;
        }
        for x in self.band.pictured(y, columns.clone()).filter(|x| accepted >> (x - columns.start) & 1 == 1) {
            self.band.paint_unmeasured(Pixel { x, y }, witnesses.value((x - columns.start) as usize));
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
