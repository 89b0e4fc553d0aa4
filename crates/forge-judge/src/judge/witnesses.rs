//! The witnesses of some neighbouring pixels, as a capture would hold them.

use forge_case::case::ColorDomain;
use forge_oracle::{Candidate, Estimate};

use super::{Accepted, Chain};

/// Each is known by its place among them.
pub(super) struct Witnesses<'a> {
    chain: &'a Chain<'a>,
    kind: &'a Candidate,
    radiance: &'a [Estimate],
    /// It is there if one serves every pixel.
    shared: Option<Accepted>,
}

impl<'a> Witnesses<'a> {
    /// From what [`Viewer::sift`](forge_oracle::Viewer::sift) is given.
    pub fn new(chain: &'a Chain<'a>, kind: &'a Candidate, radiance: &'a [Estimate]) -> Self {
        Self { chain, kind, radiance, shared: radiance.is_empty().then(|| chain.carry(kind)) }
    }

    pub fn has(&self, at: usize) -> bool {
        self.radiance.get(at).is_none_or(|own| !own.low()[0].is_nan())
    }

    pub fn candidate(&self, at: usize) -> Candidate {
        let mut candidate = *self.kind;
        candidate.radiance = self.radiance.get(at).copied().unwrap_or(candidate.radiance);
        candidate
    }

    /// For a picture. It is the middle of the samples that the witness has at the pixel's centre.
    pub fn value(&self, at: usize) -> [f64; 4] {
        match &self.shared {
            Some(shared) => shared.value,
            None if self.chain.domain == ColorDomain::LinearHdr => {
                let [red, green, blue] = self.radiance[at].value();
                [red, green, blue, self.kind.alpha[0]]
            }
            None => self.chain.carry(&self.candidate(at)).value,
        }
    }

    /// A bit for each of `observed` that its witness holds.
    pub fn holding(&self, observed: &[[f32; 4]]) -> u64 {
        let mut held = 0;
        if let Some(shared) = &self.shared {
            let mut at = 0;
            for alike in observed.chunk_by(|one, next| one.map(f32::to_bits) == next.map(f32::to_bits)) {
                held |= if shared.holds(alike[0].map(f64::from)) { u64::MAX >> (64 - alike.len()) << at } else { 0 };
                at += alike.len();
            }
            return held;
        }
        let is_linear = self.chain.domain == ColorDomain::LinearHdr;
        let ceiling = self.chain.stores.iter().map(|store| store.format.grid().ceiling).fold(f64::INFINITY, f64::min);
        for (at, (radiance, &[red, green, blue, alpha])) in self.radiance.iter().zip(observed).enumerate() {
            // Below its ceiling a store only widens a range, so radiance that is within it already needs no carrying.
            let (low, high, pixel) =
                (radiance.low(), radiance.high(), [red.into(), green.into(), blue.into(), alpha.into()]);
            let is_within = |channel: usize| {
                (low[channel] <= pixel[channel]) & (pixel[channel] <= high[channel]) & (pixel[channel] <= ceiling)
            };
            let holds = is_linear & is_within(0) & is_within(1) & is_within(2) & (pixel[3] == self.kind.alpha[0])
                || self.has(at) && self.chain.carry(&self.candidate(at)).holds(pixel);
            held |= u64::from(holds) << at;
        }
        held
    }
}
