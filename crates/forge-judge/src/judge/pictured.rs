//! A row of a plainly wrong image, of which a grid is judged and the rest is only pictured.

use std::ops::Range;

use forge_oracle::{Candidate, Estimate, Viewer};

use super::band::{Band, RowJudge};
use super::witnesses::Witnesses;
use super::{Chain, GridPixel, Pixel};

pub(super) struct PicturedRow<'a, 'b> {
    chain: &'a Chain<'a>,
    band: &'a mut Band<'b>,
    row: RowJudge<'a>,
    y: u32,
    /// Of the grid.
    step: u32,
}

impl<'a, 'b> PicturedRow<'a, 'b> {
    pub fn new(chain: &'a Chain<'a>, band: &'a mut Band<'b>, y: u32, step: u32) -> Self {
        Self { chain, band, row: RowJudge::new(chain), y, step }
    }

    fn is_judged(&self, x: u32) -> bool {
        self.y.is_multiple_of(self.step) && x.is_multiple_of(self.step)
    }
}

impl Viewer for PicturedRow<'_, '_> {
    fn needs(&self, x: u32) -> bool {
        self.band.pictured(self.y, x..x + 1).next().is_some()
    }

    fn sift(&mut self, columns: Range<u32>, kind: &Candidate, radiance: &[Estimate]) -> u64 {
        let (mut left, witnesses) = (0, Witnesses::new(self.chain, kind, radiance));
        for x in self.band.pictured(self.y, columns.clone()) {
            let at = (x - columns.start) as usize;
            match self.is_judged(x) || !witnesses.has(at) {
                true => left |= 1 << at,
                false => self.band.paint_unmeasured(Pixel { x, y: self.y }, witnesses.value(at)),
            }
        }
        !left
    }

    fn wants_witness(&mut self, x: u32) -> bool {
        !self.is_judged(x)
    }

    fn judge(&mut self, x: u32, candidates: &[Candidate]) {
        let place = Pixel { x, y: self.y };
        if !self.is_judged(x) {
            return self.band.paint_unmeasured(place, self.chain.carry(&candidates[0]).value);
        }
        self.row.judge(self.band, place, candidates);
        let (choices, coverage) = self.row.choices(candidates);
        let pixel = GridPixel::new(choices, coverage, self.band.row(self.y, x..x + 1)[0]);
        self.band.grid.push(pixel);
    }
}
