//! Diagnoses a run as a whole. One renderer drew every picture, so one set of faults must agree with them all.
//!
//! The set grows a step at a time, by whatever explains most and is contradicted by no picture that was right without it.

mod exhibit;
mod step;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::sync::Arc;

use forge_case::case::traits::Traits;
use forge_case::case::{Case, LARGE_PIXELS};
use forge_oracle::{Convention, Oracle};
use rayon::prelude::*;

use super::super::{Cause, Chain, Diagnosis, Figures};
use super::Picture;
use crate::capture::{Capture, Store};
use crate::faults;
use crate::judge::titles::explanations;
use exhibit::Hearing;
use step::{Finding, Search};

/// The parameter of a cause that is confined to the cases with one trait.
pub const ONLY: &str = "only";
const MAX_STEPS: usize = 6;
/// Any fault that loses light gives a few pictures that look like one of these.
const ABSENCES: [&str; 2] = ["black-frame", "light-missing"];

/// One picture of a run, as it was judged alone.
pub struct Exhibit<'a> {
    pub case: &'a Case,
    pub stores: &'a [Store],
    pub figures: &'a Figures,
    /// None if it passed.
    pub diagnosis: Option<&'a Diagnosis>,
}

/// Gives the oracle and the capture of the exhibit with this index. They are too many to hold at once.
pub type Open<'a> = &'a (dyn Fn(usize) -> Option<(Arc<Oracle>, Capture)> + Sync);

/// The pictures that one renderer drew in one way.
pub struct Run<'a> {
    convention: Convention,
    exhibits: &'a [Exhibit<'a>],
    traits: Vec<Traits>,
    open: Open<'a>,
}

/// For each exhibit, a pixel that is wrong for a renderer with some faults. None if they explain it.
type Objections = Vec<Option<[u32; 2]>>;

impl<'a> Exhibit<'a> {
    /// Whether the oracle's faults say anything of such a result.
    pub fn is_admissible(case: &Case, diagnosis: Option<&Diagnosis>) -> bool {
        case.laws.is_empty() && !case.is_sequence() && diagnosis.is_none_or(|own| own.residual.is_some())
    }

    fn explanations(&self) -> impl Iterator<Item = &'a [Cause]> + use<'a> {
        explanations(self.diagnosis.map_or(&[][..], |diagnosis| &diagnosis.causes))
    }

    /// Those of its own explanations that no other picture could confirm or contradict.
    fn local_explanations(&self) -> impl Iterator<Item = &'a [Cause]> + use<'a> {
        self.explanations().filter(|causes| is_local(causes))
    }

    /// Whether the first of its own explanations is of that kind.
    fn is_settled(&self) -> bool {
        self.explanations().next().is_some_and(is_local)
    }
}

fn is_local(causes: &[Cause]) -> bool {
    causes.iter().any(|cause| faults::is_local(&cause.id))
}

/// The diagnosis of each exhibit that failed, in the light of the rest.
pub fn weigh(convention: Convention, exhibits: &[Exhibit], open: Open) -> Vec<Option<Diagnosis>> {
    if exhibits.iter().all(|exhibit| exhibit.diagnosis.is_none()) {
        return vec![None; exhibits.len()];
    }
    let run = Run { convention, exhibits, traits: exhibits.iter().map(|own| own.case.traits()).collect(), open };
    let worst = |Exhibit { diagnosis, figures, .. }: &Exhibit| {
        diagnosis.map(|_| [figures.worst_pixel.x, figures.worst_pixel.y])
    };
    let unexplained = Objections::from_iter(exhibits.iter().map(worst));

    let (mut findings, mut contradictions) = (Vec::<Finding>::new(), BTreeMap::new());
    while findings.len() < MAX_STEPS {
        let known = Vec::from_iter(findings.iter().flat_map(|finding| finding.causes.clone()));
        let objections = findings.last().map_or(&unexplained, |finding| &finding.objections);
        let Some(next) = Search::new(&run, &known, objections, &mut contradictions).best() else { break };
        findings.push(next);
    }
    while findings.pop_if(|last| !run.is_credible(last)).is_some() {}

    let causes = run.each(&Vec::from_iter(0..exhibits.len()), |index| run.causes_of(index, &findings));
    let weighed = |(exhibit, causes): (&Exhibit, Vec<Cause>)| {
        let first = exhibit.explanations().next().map(crate::judge::titles::title).unwrap_or_default();
        Some(exhibit.diagnosis?.clone().weighed(causes, contradictions.get(&first).cloned()))
    };
    exhibits.iter().zip(causes).map(weighed).collect()
}

impl Run<'_> {
    /// Side by side, unless some are large.
    fn each<T: Send>(&self, indices: &[usize], work: impl Fn(usize) -> T + Sync) -> Vec<T> {
        match indices.iter().any(|&index| self.exhibits[index].case.pixel_count() > LARGE_PIXELS) {
            true => indices.iter().map(|&index| work(index)).collect(),
            false => indices.par_iter().map(|&index| work(index)).collect(),
        }
    }

    /// Opens an exhibit, to try any of `causes` on it.
    fn hear<'c, T>(
        &self,
        index: usize,
        causes: impl Iterator<Item = &'c Cause>,
        work: impl FnOnce(&Hearing) -> T,
    ) -> Option<T> {
        let (Exhibit { case, stores, figures, .. }, (oracle, capture)) = (&self.exhibits[index], (self.open)(index)?);
        let chain = Chain { oracle: &oracle, domain: case.color_domain, stores, channels: figures.channels? };
        let picture = Picture { case, convention: self.convention, chain, capture: &capture };
        Some(work(&Hearing::new(&picture, &self.traits[index], causes)))
    }

    /// Those that are wrong, and have no explanation of their own that is beyond doubt.
    fn left_open<'s>(&'s self, objections: &'s Objections) -> impl Iterator<Item = usize> + 's {
        (0..objections.len()).filter(|&index| objections[index].is_some() && !self.exhibits[index].is_settled())
    }

    /// With enough faults to try, one will fit a few pictures of any other by chance. The rest then stay unexplained.
    fn is_credible(&self, finding: &Finding) -> bool {
        let seen = Traits::from_iter(finding.explained.iter().flat_map(|&index| self.traits[index].clone()));
        // A picture with a new trait may well show a second fault.
        let is_like = |index: &usize| self.traits[*index].is_subset(&seen) || finding.is_confined();
        let doubters =
            self.left_open(&finding.objections).filter(|&index| finding.touches[index]).filter(is_like).count();
        let (support, is_whole) = (finding.explained.len(), self.left_open(&finding.objections).next().is_none());
        doubters < if finding.is_confined() { 1 } else { support } && (support > 1 || is_whole || !finding.is_free)
    }

    /// Whether a local explanation may stand. An absence does not, if as many other pictures are left with none.
    fn is_believed(&self, causes: &[Cause], findings: &[Finding]) -> bool {
        let Some(absence) = causes.iter().find(|cause| ABSENCES.contains(&&*cause.id)) else { return true };
        let is_named = |exhibit: &&Exhibit| exhibit.explanations().flatten().any(|cause| cause.id == absence.id);
        let is_open = |&(index, exhibit): &(usize, &Exhibit)| {
            exhibit.diagnosis.is_some()
                && !exhibit.is_settled()
                && findings.iter().all(|own| !own.explained.contains(&index))
        };
        self.exhibits.iter().enumerate().filter(is_open).count() < self.exhibits.iter().filter(is_named).count()
    }

    /// Those of the run's faults that this exhibit needs, and then any other that would do.
    fn causes_of(&self, index: usize, findings: &[Finding]) -> Vec<Cause> {
        let exhibit = &self.exhibits[index];
        let local = exhibit.local_explanations().filter(|causes| self.is_believed(causes, findings)).flatten().cloned();
        let Some(last) = findings.iter().position(|finding| finding.explained.contains(&index)) else {
            return if exhibit.is_settled() { local.collect() } else { Vec::new() };
        };
        let (Finding { causes, rivals, .. }, earlier) = (&findings[last], &findings[..last]);
        let mut needed = Vec::from_iter(earlier.iter().flat_map(|finding| &finding.causes).chain(causes).cloned());
        let mut rivals = rivals.clone();
        if needed.len() > 1 {
            let all = [needed.clone(), rivals.clone()].concat();
            self.hear(index, all.iter(), |hearing| {
                needed = hearing.needed_of(&needed);
                rivals.retain(|rival| needed.len() == 1 && hearing.objection(std::slice::from_ref(rival)).is_none());
            });
        }
        Cause::joined(needed).into_iter().chain(rivals).chain(local.filter(|cause| cause.with.is_none())).collect()
    }
}
