//! Judges and diagnoses the frames that one plant changed, as a run would.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use forge_case::case::Case;
use forge_judge::capture::{Capture, Store};
use forge_judge::judge::run::{self, Exhibit};
use forge_judge::judge::{Judge, oracle};
use forge_oracle::{Convention, Oracle, Sampling};

use super::Catch;

const CONVENTION: Convention = Convention::THREE_WEBGPU;

/// Keeps each case's judge and oracle from one plant to the next.
pub(super) struct Bench<'a> {
    cases: &'a [Case],
    judges: Vec<Mutex<Judge<'a>>>,
    oracles: Vec<OnceLock<Arc<Oracle>>>,
}

impl<'a> Bench<'a> {
    pub fn new(cases: &'a [Case]) -> Self {
        let judges = cases.iter().map(Judge::new).map(Mutex::new).collect();
        Self { cases, judges, oracles: cases.iter().map(|_| OnceLock::new()).collect() }
    }

    /// Each frame is of the case with that index.
    pub fn catches(&self, frames: &[(usize, Capture)]) -> Vec<Catch> {
        let judged = Vec::from_iter(frames.iter().map(|(at, capture)| {
            let stores = Store::throughout(self.cases[*at].color_domain, capture.format);
            let judge = self.judges[*at].lock().unwrap_or_else(PoisonError::into_inner);
            let judgement = judge.diagnose(CONVENTION, capture, &stores, Sampling::default());
            (&self.cases[*at], stores, judgement.figures, judgement.diagnosis)
        }));
        let (heard, exhibits): (Vec<usize>, Vec<Exhibit>) = (judged.iter().enumerate())
            .filter(|(_, (case, .., diagnosis))| Exhibit::is_admissible(case, diagnosis.as_ref()))
            .map(|(index, (case, stores, figures, own))| {
                (index, Exhibit { case, stores, figures, diagnosis: own.as_ref() })
            })
            .unzip();
        let open = |index: usize| {
            let (at, capture) = &frames[heard[index]];
            Some((
                Arc::clone(self.oracles[*at].get_or_init(|| oracle(&self.cases[*at], CONVENTION).into())),
                capture.clone(),
            ))
        };
        let weighed = run::weigh(CONVENTION, &exhibits, &open);
        let catch = |(index, (case, .., alone)): (usize, &(&Case, _, _, Option<_>))| {
            let diagnosis = heard.binary_search(&index).map_or(alone, |at| &weighed[at]).as_ref()?;
            Some(Catch { case_id: case.case_id.clone(), causes: diagnosis.causes.clone() })
        };
        judged.iter().enumerate().filter_map(catch).collect()
    }
}
