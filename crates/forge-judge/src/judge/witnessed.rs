//! Judges a row of a large image, where a pixel gets its whole interval only if no witness holds it.

use forge_oracle::{Candidate, Viewer};

use super::band::{Band, RowJudge};
use super::{Accepted, Chain, Pixel};

pub(super) struct WitnessedRow<'a, 'b> {
    chain: &'a Chain<'a>,
    band: &'a mut Band<'b>,
    row: RowJudge<'a>,
    y: u32,
    next_surveyed: u32,
    /// A wrong pixel's neighbour is mostly wrong too, and its witness would be wasted.
    has_just_failed: bool,
    background: Accepted,
    /// What the last witness that held was of.
    last_object: Option<Option<usize>>,
}

impl<'a, 'b> WitnessedRow<'a, 'b> {
    pub fn new(chain: &'a Chain<'a>, band: &'a mut Band<'b>, y: u32) -> Self {
        Self {
            chain,
            row: RowJudge::new(chain),
            y,
            next_surveyed: band.survey.first_in_row(y),
            band,
            has_just_failed: false,
            background: chain.carry(&chain.oracle.background()),
            last_object: None,
        }
    }
}

impl Viewer for WitnessedRow<'_, '_> {
    fn wants_witness(&mut self, x: u32) -> bool {
        let is_surveyed = x == self.next_surveyed;
        if is_surveyed {
            self.next_surveyed += self.band.survey.stride;
        }
        !is_surveyed && !self.has_just_failed
    }

    fn accepts(&mut self, x: u32, witness: &Candidate) -> bool {
        let place = Pixel { x, y: self.y };
        let accepted = if witness.is_subject { &self.chain.carry(witness) } else { &self.background };
        if !accepted.holds(self.band.observed(place)) {
            return false;
        }
        if self.last_object.replace(witness.object) != Some(witness.object) {
            self.band.tally.doubt.count_alone(witness.object);
            self.band.tally.needs_alpha |= witness.alpha[0] != 1.0;
        }
        self.band.paint_witnessed(place, accepted.value);
        true
    }

    fn judge(&mut self, x: u32, candidates: &[Candidate]) {
        let place = Pixel { x, y: self.y };
        self.row.judge(self.band, place, candidates);
        self.has_just_failed = self.band.has_failed(place);
    }
}
