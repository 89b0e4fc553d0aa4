//! Why a capture failed. A cause is a claim with evidence: the oracle, with that fault switched on, accepts the capture.

mod fit;
mod inquiry;
mod story;
#[cfg(test)]
mod tests;

use forge_case::case::Case;
use forge_oracle::Convention;

use super::{Cause, Chain, Pixel};
use crate::capture::Capture;
use crate::faults::{self, Context, Model, Step, Suspect};
use inquiry::{Inquiry, Theory};

/// A larger image is checked on evenly spaced rows that hold about this many.
const MAX_CHECKED_PIXELS: usize = 1 << 17;
/// How many of the single faults that come closest are tried with a second one.
const LEADS: usize = 3;
/// The cost of an error of about a third of one per cent at every witness.
const FAINT: f64 = 1.0;

pub struct Failure<'a> {
    pub case: &'a Case,
    pub convention: Convention,
    pub chain: Chain<'a>,
    pub capture: &'a Capture,
    /// For each pixel.
    pub failed: &'a [bool],
    pub worst: Pixel,
}

impl Failure<'_> {
    /// Every fault that explains the capture, those with fewest fitted numbers first; failing that, a pair.
    pub fn causes(&self) -> Vec<Cause> {
        let suspects = faults::suspects(&Context {
            case: self.case,
            convention: self.convention,
            capture: self.capture,
            domain: self.chain.domain,
            stores: self.chain.stores,
        });
        let mut inquiry = Inquiry::new(self);
        let mut proven = Vec::<Theory>::new();
        let mut leads = Vec::new();
        let mut not_ruled_out = None;
        let is_faint = inquiry.cost(&Theory::default()) < FAINT;
        for suspect in suspects.iter().filter(|suspect| suspect.model.sign.is_none()) {
            let is_named = |id: &str| proven.iter().any(|theory| theory.suspects[0].id == id);
            if is_named(suspect.id)
                || suspect.model.implied_by.is_some_and(is_named)
                || suspect.model.is_generic && !is_faint && proven.iter().any(|theory| theory.numbers.is_empty())
            {
                continue;
            }
            let (cost, theory) = inquiry.best_fit(Theory::default(), suspect);
            match inquiry.prove(&theory) {
                Some(theory) if suspect.model.is_vague && cost >= 0.5 * inquiry.cost(&Theory::default()) => {
                    not_ruled_out = Some(theory)
                }
                Some(theory) => proven.push(theory),
                None => leads.push((cost, theory)),
            }
        }
        if proven.is_empty() {
            proven = by_their_signs(&inquiry, &suspects);
        }
        if proven.is_empty() {
            proven.extend(pair(&mut inquiry, leads));
        }
        let decoy = decoy();
        if proven.iter().any(|theory| !theory.numbers.is_empty())
            && let (_, rival) = inquiry.best_fit(Theory::default(), &decoy)
            && inquiry.prove(&rival).is_some()
        {
            proven.retain(|theory| theory.numbers.is_empty());
        }
        proven.sort_by_key(|theory| theory.numbers.len());
        // It is too weak to name by itself, but no other cause may be given as the only one that fits.
        if !proven.is_empty()
            && proven.iter().all(|theory| theory.suspects.len() == 1 && !theory.suspects[0].model.is_vague)
        {
            proven.extend(not_ruled_out);
        }
        proven.iter().flat_map(Theory::causes).collect()
    }

    fn row_step(&self) -> usize {
        self.case.pixel_count().div_ceil(MAX_CHECKED_PIXELS)
    }

    pub fn pixels_checked(&self) -> u64 {
        (self.capture.height as usize).div_ceil(self.row_step()) as u64 * u64::from(self.capture.width)
    }
}

/// The first form of each such fault that the wrong pixels show, and that the rest of the capture allows.
fn by_their_signs<'s>(inquiry: &Inquiry, suspects: &'s [Suspect]) -> Vec<Theory<'s>> {
    let mut proven = Vec::<Theory>::new();
    for suspect in suspects {
        let Some(sign) = &suspect.model.sign else { continue };
        let theory = Theory { suspects: vec![suspect], numbers: Vec::new() };
        if proven.iter().all(|named| named.suspects[0].id != suspect.id)
            && inquiry.shows(sign)
            && inquiry.holds(&theory)
        {
            proven.push(theory);
        }
    }
    proven
}

/// Two faults can mimic far more than one, so at most one of them may have fitted numbers.
fn pair<'s>(inquiry: &mut Inquiry, mut leads: Vec<(f64, Theory<'s>)>) -> Option<Theory<'s>> {
    let unexplained = inquiry.cost(&Theory::default());
    leads.retain(|(cost, theory)| *cost != unexplained && theory.suspects[0].model.may_pair);
    leads.sort_by(|a, b| a.0.total_cmp(&b.0));
    let partners: Vec<&Suspect> = leads.iter().map(|(_, theory)| theory.suspects[0]).collect();
    let mut tried = Vec::new();
    leads.retain(|(_, theory)| (theory.suspects[0].model.is_plausible)(&theory.numbers));
    leads.retain(|(_, theory)| {
        !tried.contains(&theory.suspects[0].id) && {
            tried.push(theory.suspects[0].id);
            true
        }
    });
    for (_, lead) in leads.iter().take(LEADS) {
        let is_other = |partner: &&&Suspect| {
            partner.id != lead.suspects[0].id && (lead.numbers.is_empty() || !partner.model.is_fitted())
        };
        for partner in partners.iter().filter(is_other) {
            if inquiry.is_exhausted() {
                return None;
            }
            let (_, theory) = inquiry.best_fit(lead.clone(), partner);
            if let Some(both) = inquiry.prove(&theory) {
                // A fault that is not needed is not a cause.
                return Some(both.halves().into_iter().find(|half| inquiry.holds(half)).unwrap_or(both));
            }
        }
    }
    None
}

/// Shading that varies slowly across the frame. It is never named, but on a small subject it can pass for a gain.
fn decoy() -> Suspect {
    let model = Model::fitted(&["strength"], [[0.0]], |strength| Step::Vignette(strength[0]));
    Suspect { id: "", hint: String::new(), model }
}
