//! One step of a run's diagnosis: the explanation that adds most to the faults that are known.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde_json::json;

use super::{ONLY, Objections, Run, is_local};
use crate::judge::Cause;
use crate::judge::titles::title;

/// Of the explanations that the pictures have of their own, the commonest so many are tried on the others.
const MAX_OWN: usize = 16;
/// How many pictures get the further search in one step.
const MAX_SEARCHED: usize = 4;
/// How many explanations are tried on the whole run, before that search and again after it.
const MAX_TRIALS: usize = 12;
const MAX_RIVALS: usize = 5;

/// An explanation that no picture contradicts.
#[derive(Clone)]
pub struct Finding {
    pub causes: Vec<Cause>,
    /// Single faults that would do as well.
    pub rivals: Vec<Cause>,
    /// Whether any of its numbers could have been made to fit.
    pub is_free: bool,
    /// The exhibits that it explains, and that the known faults did not.
    pub explained: Vec<usize>,
    /// With it and the known faults.
    pub objections: Objections,
    /// For each exhibit that is still wrong, whether it would change that picture.
    pub touches: Vec<bool>,
}

struct Candidate {
    causes: Vec<Cause>,
    /// Exhibits that it is proven to explain.
    proven: Vec<usize>,
    is_free: bool,
    state: State,
}

enum State {
    New,
    /// These exhibits did not contradict it at a glance.
    Screened(Vec<usize>),
    Standing(Finding),
    Fallen,
}

pub struct Search<'a> {
    run: &'a Run<'a>,
    known: &'a [Cause],
    objections: &'a Objections,
    candidates: Vec<Candidate>,
    /// By an explanation's title, a case that contradicts it.
    contradictions: &'a mut BTreeMap<String, String>,
}

impl Finding {
    pub fn is_confined(&self) -> bool {
        is_confined(&self.causes)
    }
}

fn is_confined(causes: &[Cause]) -> bool {
    causes.iter().any(|cause| cause.parameters.contains_key(ONLY))
}

/// Whether two causes are one fault, perhaps with other numbers or in another form.
fn is_kin(one: &Cause, other: &Cause) -> bool {
    one.id == other.id && one.parameters.get("field") == other.parameters.get("field")
}

impl Candidate {
    fn support(&self) -> usize {
        match &self.state {
            State::Screened(hopes) => hopes.len(),
            State::Standing(finding) => finding.explained.len(),
            State::New | State::Fallen => 0,
        }
    }
}

impl<'a> Search<'a> {
    pub fn new(
        run: &'a Run<'a>,
        known: &'a [Cause],
        objections: &'a Objections,
        contradictions: &'a mut BTreeMap<String, String>,
    ) -> Self {
        let mut search = Self { run, known, objections, candidates: Vec::new(), contradictions };
        for index in search.wrong() {
            for causes in run.exhibits[index].explanations().filter(|causes| !is_local(causes)) {
                search.propose(causes, known.is_empty().then_some(index));
            }
        }
        search.candidates.sort_by_key(|candidate| Reverse(candidate.proven.len()));
        search.candidates.truncate(MAX_OWN);
        search
    }

    pub fn best(mut self) -> Option<Finding> {
        self.run.left_open(self.objections).next()?;
        let mut best = self.best_candidate();
        let so_far = best.and_then(|index| self.finding(index)).filter(|finding| !finding.is_confined());
        let open = Vec::from_iter(self.run.left_open(so_far.map_or(self.objections, |finding| &finding.objections)));
        if !open.is_empty() {
            self.search_further(open);
            best = self.best_candidate();
        }
        let rivals = self.rivals_of(best?);
        Some(Finding { rivals, ..self.finding(best?)?.clone() })
    }

    fn wrong(&self) -> Vec<usize> {
        (0..self.objections.len()).filter(|&index| self.objections[index].is_some()).collect()
    }

    fn finding(&self, index: usize) -> Option<&Finding> {
        if let State::Standing(finding) = &self.candidates[index].state { Some(finding) } else { None }
    }

    /// The known faults, and then `causes`.
    fn with_known(&self, causes: &[Cause]) -> Vec<Cause> {
        [self.known, causes].concat()
    }

    fn propose(&mut self, causes: &[Cause], proven: Option<usize>) {
        let alone = causes.iter().map(|cause| Cause { with: None, ..cause.clone() });
        let causes = Vec::from_iter(alone.filter(|cause| !self.known.contains(cause)));
        // One fault does not have two sets of numbers, unless each is confined to its own part of a scene.
        let repeats =
            |cause: &Cause| self.known.iter().any(|known| is_kin(known, cause) && known.scope() == cause.scope());
        match self.candidates.iter_mut().find(|candidate| candidate.causes == causes) {
            Some(candidate) => candidate.proven.extend(proven),
            None if causes.is_empty() || causes.iter().any(repeats) => {}
            None => self.candidates.push(Candidate {
                causes,
                proven: Vec::from_iter(proven),
                is_free: false,
                state: State::New,
            }),
        }
    }

    /// The simplest pictures are the likeliest to show one fault alone. Others, for their variety, may show another.
    fn search_further(&mut self, mut open: Vec<usize>) {
        let (run, known, objections) = (self.run, self.known, self.objections);
        open.sort_by_key(|&index| (run.traits[index].len(), run.exhibits[index].case.pixel_count()));
        let count = open.len().min(MAX_SEARCHED);
        let chosen = Vec::from_iter((0..count).map(|rank| open[rank * open.len() / count]));
        let found = run
            .each(&chosen, |index| run.hear(index, known.iter(), |own| Some(own.search(known, objections[index]?)))?);
        for (index, explanations) in chosen.into_iter().zip(found) {
            explanations.into_iter().flatten().for_each(|causes| self.propose(&causes, Some(index)));
        }
    }

    /// Tries the most promising on the whole run, until none could beat one that stands.
    fn best_candidate(&mut self) -> Option<usize> {
        for trials in 0.. {
            self.screen();
            let may_lead = |candidate: &Candidate| trials < MAX_TRIALS || matches!(candidate.state, State::Standing(_));
            let hopeful = self.candidates.iter().enumerate().filter(|(_, own)| own.support() > 0 && may_lead(own));
            let (leader, _) = hopeful.min_by_key(|(_, candidate)| self.rank(candidate))?;
            if self.finding(leader).is_some() {
                return Some(leader);
            }
            self.try_out(leader);
        }
        None
    }

    /// The least comes first.
    fn rank(&self, candidate @ Candidate { causes, is_free, .. }: &Candidate) -> impl Ord + use<> {
        let is_new_kind = !causes.iter().any(|cause| self.known.iter().any(|known| is_kin(known, cause)));
        (Reverse(candidate.support()), is_confined(causes), causes.len(), is_new_kind, *is_free)
    }

    fn screen(&mut self) {
        let new =
            Vec::from_iter((0..self.candidates.len()).filter(|&at| matches!(self.candidates[at].state, State::New)));
        if new.is_empty() {
            return;
        }
        let (wrong, candidates) = (self.wrong(), || new.iter().map(|&at| &self.candidates[at]));
        let glances = self.run.each(&wrong, |index| {
            let causes = candidates().flat_map(|candidate| &candidate.causes).chain(self.known);
            self.run.hear(index, causes, |hearing| {
                let glance = |Candidate { causes, proven, .. }: &Candidate| {
                    let may_fit =
                        || hearing.quick_objection(&self.with_known(causes), self.objections[index]).is_none();
                    (proven.contains(&index) || hearing.applies(causes) && may_fit(), hearing.is_free(causes))
                };
                Vec::from_iter(candidates().map(glance))
            })
        });
        for (column, &at) in new.iter().enumerate() {
            let own = || wrong.iter().zip(&glances).filter_map(|(&index, row)| Some((index, row.as_ref()?[column])));
            self.candidates[at].is_free = own().any(|(_, (_, is_free))| is_free);
            self.candidates[at].state =
                State::Screened(own().filter(|(_, (fits, _))| *fits).map(|own| own.0).collect());
        }
    }

    /// Holds a screened candidate to every exhibit.
    fn try_out(&mut self, at: usize) {
        let Candidate { causes, proven, is_free, state } = &self.candidates[at];
        let (State::Screened(hopes), all) = (state, self.with_known(causes)) else { return };
        let heard = self.run.each(&Vec::from_iter(0..self.objections.len()), |index| {
            let (before, has_passed) = (self.objections[index], self.run.exhibits[index].diagnosis.is_none());
            if proven.contains(&index) {
                return (None, true);
            }
            let heard = self.run.hear(index, all.iter(), |hearing| match before {
                _ if !hearing.applies(causes) => (before, false),
                None if has_passed => (hearing.quick_objection(&all, None), false),
                None => (hearing.objection(&all), false),
                Some(_) if hopes.contains(&index) => (hearing.objection(&all), true),
                Some(_) => (hearing.quick_objection(&all, before), hearing.tells_apart(self.known, &all)),
            });
            heard.unwrap_or((before, false))
        });
        let (objections, touches): (Objections, _) = heard.into_iter().unzip();
        let changed = |was_wrong: bool| {
            let is_it = |&index: &usize| {
                self.objections[index].is_some() == was_wrong && objections[index].is_some() != was_wrong
            };
            Vec::from_iter((0..objections.len()).filter(is_it))
        };
        let (explained, spoiled) = (changed(true), changed(false));
        let Some(&first) = spoiled.first() else {
            let (causes, is_free) = (causes.clone(), *is_free);
            self.candidates[at].state =
                State::Standing(Finding { causes, rivals: Vec::new(), is_free, explained, objections, touches });
            return;
        };
        self.contradictions.entry(title(causes)).or_insert_with(|| self.run.exhibits[first].case.case_id.clone());
        let confined = self.confined(&self.candidates[at], &explained, &spoiled);
        self.candidates[at].state = State::Fallen;
        if let Some(cause) = confined {
            explained.into_iter().for_each(|index| self.propose(std::slice::from_ref(&cause), Some(index)));
        }
    }

    /// The same fault in one kind of case alone, as when one variant of a shader has it. A few pictures must show it.
    fn confined(&self, candidate: &Candidate, explained: &[usize], spoiled: &[usize]) -> Option<Cause> {
        let ([cause], traits) = (&candidate.causes[..], &self.run.traits) else { return None };
        if is_confined(&candidate.causes) || explained.len() < if candidate.is_free { 3 } else { 2 } {
            return None;
        }
        let parts_them = |name: &&String| {
            explained.iter().all(|&index| traits[index].contains(*name))
                && spoiled.iter().all(|&index| !traits[index].contains(*name))
        };
        let rarest = traits[explained[0]]
            .iter()
            .filter(parts_them)
            .min_by_key(|name| traits.iter().filter(|own| own.contains(*name)).count())?;
        let mut cause = cause.clone();
        cause.parameters.insert(ONLY.into(), json!(rarest));
        Some(cause)
    }

    /// Other single faults that explain just the same exhibits.
    fn rivals_of(&mut self, best: usize) -> Vec<Cause> {
        let Some(Finding { causes, explained, .. }) = self.finding(best).cloned() else { return Vec::new() };
        let mut order = Vec::from_iter(0..self.candidates.len());
        order.sort_by_key(|&at| self.rank(&self.candidates[at]));
        let (mut rivals, mut trials) = (Vec::<Cause>::new(), 0);
        for at in order {
            let candidate = &self.candidates[at];
            let [cause] = &candidate.causes[..] else { continue };
            let is_listed = causes.iter().chain(&rivals).any(|listed| is_kin(listed, cause));
            if is_listed || candidate.support() < explained.len() || rivals.len() == MAX_RIVALS || trials == MAX_TRIALS
            {
                continue;
            }
            let cause = cause.clone();
            trials += 1;
            self.try_out(at);
            rivals.extend(self.finding(at).filter(|finding| finding.explained == explained).map(|_| cause));
        }
        rivals
    }
}
