//! Judges a row of a large image, where a pixel gets its whole interval only if no witness holds it.

use forge_case::case::ColorDomain;
use forge_oracle::{Candidate, Viewer};

use super::band::{Band, RowJudge};
use super::{Accepted, Chain, Pixel, survey};

pub(super) struct WitnessedRow<'a, 'b> {
    chain: &'a Chain<'a>,
    band: &'a mut Band<'b>,
    row: RowJudge<'a>,
    y: u32,
    next_surveyed: u32,
    stride: u32,
    /// A wrong pixel's neighbour is mostly wrong too, and its witness would be wasted.
    has_just_failed: bool,
    background: Accepted,
    /// What the last witness that held was of.
    last_object: Option<Option<usize>>,
}

impl<'a, 'b> WitnessedRow<'a, 'b> {
    pub fn new(chain: &'a Chain<'a>, band: &'a mut Band<'b>, y: u32, stride: u32) -> Self {
        Self {
            chain,
            row: RowJudge::new(chain),
            y,
            next_surveyed: survey::first_in_row(stride, y),
            stride,
            band,
            has_just_failed: false,
            background: chain.carry(&chain.oracle.background()),
            last_object: None,
        }
    }

    #[inline]
    fn value_if_held(&self, witness: &Candidate, observed: [f64; 4]) -> Option<[f64; 4]> {
        if !witness.is_subject {
            return self.background.holds(observed).then_some(self.background.value);
        }
        // A store only widens a range, so radiance that is within it already needs no carrying.
        let ([red, green, blue], low, high) =
            (witness.radiance.value(), witness.radiance.low(), witness.radiance.high());
        let is_within = (0..3).all(|channel| (low[channel]..=high[channel]).contains(&observed[channel]));
        if is_within && observed[3] == witness.alpha[0] && self.chain.domain == ColorDomain::LinearHdr {
            return Some([red, green, blue, observed[3]]);
        }
        Some(self.chain.carry(witness)).filter(|accepted| accepted.holds(observed)).map(|accepted| accepted.value)
    }
}

impl Viewer for WitnessedRow<'_, '_> {
    fn wants_witness(&mut self, x: u32) -> bool {
        let is_surveyed = x == self.next_surveyed;
        if is_surveyed {
            self.next_surveyed += self.stride;
        }
        !is_surveyed && !self.has_just_failed
    }

    fn needs_value(&self, x: u32) -> bool {
        self.band.is_pictured(Pixel { x, y: self.y })
    }

    fn accepts(&mut self, x: u32, witness: &Candidate) -> bool {
        let place = Pixel { x, y: self.y };
        let Some(expected) = self.value_if_held(witness, self.band.observed(place)) else { return false };
        if self.last_object.replace(witness.object) != Some(witness.object) {
            self.band.tally.doubt.count_alone(witness.object);
            self.band.tally.needs_alpha |= witness.alpha[0] != 1.0;
        }
        self.band.paint_witnessed(place, expected);
        true
    }

    fn judge(&mut self, x: u32, candidates: &[Candidate]) {
        let place = Pixel { x, y: self.y };
        self.row.judge(self.band, place, candidates);
        self.has_just_failed = self.band.has_failed(place);
    }
}
