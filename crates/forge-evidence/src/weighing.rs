//! Gives each failure the causes that agree with the rest of its run.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use forge_judge::capture::{Capture, exr};
use forge_judge::judge::oracle_with;
use forge_judge::judge::run::{self, Exhibit};
use forge_judge::outcome::Verdict;

use crate::report::{CaseResult, Key, Manifest};

/// Each adapter, pipeline and format is diagnosed apart, since each may have its own faults. `root` holds the captures.
pub fn weigh(manifest: &Manifest, results: &mut [CaseResult], root: &Path) {
    results.iter_mut().flat_map(|result| &mut result.outcome.diagnosis).for_each(|diagnosis| diagnosis.unweigh());
    let cases: HashMap<_, _> = manifest.cases.iter().map(|declared| (&*declared.case_id, &declared.case)).collect();
    let mut ways = HashMap::<Key, Vec<usize>>::new();
    for (index, CaseResult { key, outcome, .. }) in results.iter().enumerate() {
        let is_judged = outcome.verdict != Verdict::Blocked && outcome.figures.is_some();
        let case = cases.get(&*key.case_id).filter(|_| is_judged);
        if case.is_some_and(|case| Exhibit::is_admissible(case, outcome.diagnosis.as_ref())) {
            ways.entry(Key { case_id: String::new(), ..manifest.as_declared(key) }).or_default().push(index);
        }
    }
    for indices in ways.into_values() {
        let exhibits = Vec::from_iter(indices.iter().map(|&index| {
            let CaseResult { key, outcome, provenance, .. } = &results[index];
            let figures = outcome.figures.as_ref().expect("it was judged");
            Exhibit {
                case: cases[&*key.case_id],
                stores: &provenance.stages,
                figures,
                diagnosis: outcome.diagnosis.as_ref(),
            }
        }));
        let open = |at: usize| {
            let (CaseResult { artifacts, provenance, .. }, case) = (&results[indices[at]], exhibits[at].case);
            let file = artifacts.capture.as_ref()?.read(root).ok()?;
            let capture = exr::decode(&file, [case.scene.width, case.scene.height], None).ok()?;
            let oracle = oracle_with(case, manifest.convention(), provenance.adapter.sampling());
            Some((Arc::new(oracle), Capture { format: provenance.format?, ..capture }))
        };
        let diagnoses = run::weigh(manifest.convention(), &exhibits, &open);
        indices.iter().zip(diagnoses).for_each(|(&index, diagnosis)| results[index].outcome.diagnosis = diagnosis);
    }
}
