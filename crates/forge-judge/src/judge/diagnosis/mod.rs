//! Why a capture failed. A cause is a claim with evidence: the oracle, with that fault switched on, accepts the capture.

mod fit;
mod inquiry;
pub mod run;
mod story;
mod terms;
#[cfg(test)]
mod tests;
mod theory;

use forge_case::case::Case;
use forge_oracle::{Convention, Fault};

use super::{Cause, Chain};
use crate::capture::Capture;
use crate::faults::{self, Context, Model, Step, Suspect};
use inquiry::Inquiry;
use story::Story;
pub use terms::Term;
use theory::Theory;

/// A larger image is checked on evenly spaced rows that hold about this many.
const MAX_CHECKED_PIXELS: usize = 1 << 17;
/// How many of the single faults that come closest are tried with a second one.
const LEADS: usize = 3;
/// The cost of an error of about a third of one per cent at every witness.
const FAINT: f64 = 1.0;
/// The effort after which no more pairs are tried on a picture.
const MAX_EFFORT: u64 = 600_000;
/// The same for the further search, which few pictures get.
const MAX_FURTHER_EFFORT: u64 = 5_000_000;

/// A capture, and what it is held to.
pub struct Picture<'a> {
    pub case: &'a Case,
    pub convention: Convention,
    pub chain: Chain<'a>,
    pub capture: &'a Capture,
}

/// A picture that is wrong, even for a renderer with the `known` faults.
pub struct Failure<'a> {
    pub picture: &'a Picture<'a>,
    pub known: Vec<Step>,
    /// For each pixel.
    pub failed: &'a [bool],
    pub worst: [u32; 2],
}

impl Picture<'_> {
    fn context(&self) -> Context<'_> {
        let &Self { case, convention, capture, chain: Chain { domain, stores, .. } } = self;
        Context { case, convention, capture, domain, stores }
    }

    /// Whether a renderer that follows `convention` may have drawn it. Most that may not are refused at a glance.
    pub fn fits(&self, convention: Convention) -> bool {
        let (story, width) =
            (Story::new(self, vec![Step::Render(Fault::Convention(convention))]), self.capture.width as usize);
        spread(32, self.capture.pixels.len()).all(|at| story.allows([(at % width) as u32, (at / width) as u32]))
            && story.first_objection().is_none()
    }

    fn row_step(&self) -> usize {
        self.case.pixel_count().div_ceil(MAX_CHECKED_PIXELS)
    }

    pub fn pixels_checked(&self) -> u64 {
        (self.capture.height as usize).div_ceil(self.row_step()) as u64 * u64::from(self.capture.width)
    }
}

impl<'a> Failure<'a> {
    /// Every usual fault that explains the capture, those with fewest fitted numbers first; failing that, a pair.
    pub fn causes(&self) -> Vec<Cause> {
        let suspects = faults::suspects(&self.picture.context());
        let mut inquiry = self.inquiry();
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
        drop_mimics(&mut inquiry, &mut proven);
        // It is too weak to name by itself, but no other cause may be given as the only one that fits.
        if !proven.is_empty()
            && proven.iter().all(|theory| theory.suspects.len() == 1 && !theory.suspects[0].model.is_vague)
        {
            proven.extend(not_ruled_out);
        }
        proven.iter().flat_map(Theory::causes).collect()
    }

    /// Every form of every fault that explains what the known ones leave; failing that, one of them with a gain.
    fn further_explanations(&self) -> Vec<Vec<Cause>> {
        let mut suspects = faults::suspects_among(&self.picture.context(), |_| true);
        suspects.retain(|suspect| suspect.model.may_pair || self.known.is_empty());
        // If the effort runs out, it does so among those that cost most and prove least.
        suspects.sort_by_key(|suspect| suspect.model.is_fitted());
        let mut inquiry = self.inquiry();
        let (mut proven, mut leads) = (Vec::<Theory>::new(), Vec::new());
        for suspect in &suspects {
            let is_implied = |id| proven.iter().any(|theory| theory.suspects[0].id == id && suspect.model.is_fitted());
            if inquiry.effort() > MAX_FURTHER_EFFORT || suspect.model.implied_by.is_some_and(is_implied) {
                continue;
            }
            let (cost, theory) = inquiry.best_fit(Theory::default(), suspect);
            match inquiry.prove(&theory) {
                Some(theory) => proven.push(theory),
                None => leads.push((cost, theory)),
            }
        }
        if proven.is_empty() {
            proven.extend(with_gain(&mut inquiry, leads));
        }
        drop_mimics(&mut inquiry, &mut proven);
        proven.iter().flat_map(Theory::wordings).collect()
    }

    fn inquiry(&'a self) -> Inquiry<'a> {
        let mut inquiry = Inquiry::new(self);
        inquiry.is_thin = self.is_flat() && self.terms().contains(&Term::Specular);
        inquiry
    }

    fn story(&self, steps: Vec<Step>) -> Story<'a> {
        Story::new(self.picture, [self.known.clone(), steps].concat())
    }

    /// The worst, and about `count` of the others that failed.
    fn wrong_pixels(&self, count: usize) -> Vec<[u32; 2]> {
        let width = self.picture.capture.width as usize;
        let mut ranks = Vec::from_iter(spread(count, self.failed.iter().filter(|&&failed| failed).count()));
        ranks.sort_unstable();
        let failed = (0..self.failed.len()).filter(|&index| self.failed[index]).enumerate();
        let chosen = failed.filter(|(rank, _)| ranks.binary_search(rank).is_ok());
        [self.worst]
            .into_iter()
            .chain(chosen.map(|(_, index)| [(index % width) as u32, (index / width) as u32]))
            .collect()
    }

    /// Whether all that is wrong should have been one colour.
    fn is_flat(&self) -> bool {
        let correct = self.story(Vec::new());
        let worst = correct.expects(self.worst);
        self.wrong_pixels(8).into_iter().all(|pixel| worst.holds(correct.expects(pixel).value))
    }
}

/// Up to `wanted` indices below `count`. Steps of the golden ratio spread evenly, and never fall in with a width.
fn spread(wanted: usize, count: usize) -> impl Iterator<Item = usize> {
    (0..wanted.min(count)).map(move |at| ((at as f64 * 0.618_033_988_749_895 + 0.3).fract() * count as f64) as usize)
}

/// Puts those with fewest fitted numbers first, and drops all that have any if a decoy fits too.
fn drop_mimics(inquiry: &mut Inquiry, proven: &mut Vec<Theory>) {
    let decoy = decoy();
    if proven.iter().any(|theory| !theory.numbers.is_empty())
        && let (_, rival) = inquiry.best_fit(Theory::default(), &decoy)
        && inquiry.prove(&rival).is_some()
    {
        proven.retain(|theory| theory.numbers.is_empty());
    }
    proven.sort_by_key(|theory| theory.numbers.len());
}

/// The gain that comes closest, with any other fault.
fn with_gain<'s>(inquiry: &mut Inquiry, mut leads: Vec<(f64, Theory<'s>)>) -> Option<Theory<'s>> {
    let unexplained = inquiry.cost(&Theory::default());
    let gains = leads.iter().filter(|(_, theory)| theory.suspects[0].id == "gain");
    // Where scopes tie, the first is the likeliest.
    let least = gains.clone().map(|(cost, _)| *cost).fold(f64::INFINITY, f64::min);
    let gain = gains.clone().find(|(cost, _)| *cost <= 1.01 * least)?.1.clone();
    leads.retain(|(cost, theory)| {
        *cost != unexplained && theory.suspects[0].model.may_pair && theory.suspects[0].id != "gain"
    });
    for (_, partner) in leads {
        if inquiry.effort() > MAX_FURTHER_EFFORT {
            return None;
        }
        let (_, theory) = inquiry.best_fit(gain.clone(), partner.suspects[0]);
        if let Some(both) = inquiry.prove(&theory) {
            return Some(needed_of(both, inquiry));
        }
    }
    None
}

/// A fault that is not needed is not a cause.
fn needed_of<'s>(pair: Theory<'s>, inquiry: &Inquiry) -> Theory<'s> {
    pair.halves().into_iter().find(|half| inquiry.holds(half)).unwrap_or(pair)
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
            if inquiry.effort() > MAX_EFFORT {
                return None;
            }
            let (_, theory) = inquiry.best_fit(lead.clone(), partner);
            if let Some(both) = inquiry.prove(&theory) {
                return Some(needed_of(both, inquiry));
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
