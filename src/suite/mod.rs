//! Runs a manifest: produces, judges and stores each result, with cases in parallel.

mod draw;
mod record;

use std::cmp::Reverse;
use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread;

use forge_case::case::Case;
use forge_case::error::{Result, interrupted};
use forge_evidence::adapter::AdapterRecord;
use forge_evidence::artifact::Artifact;
use forge_evidence::audit::{self, Context};
use forge_evidence::folder::{Folder, StagedManifest};
use forge_evidence::membership::Membership;
use forge_evidence::present::html::Images;
use forge_evidence::report::{AuthorityRecord, CaseResult, Manifest};
use forge_evidence::weighing::weigh;
use forge_judge::calibration::{AUTHORITY_FILE, Calibration, CalibrationStore};
use indicatif::ProgressBar;

use crate::matrix;
use crate::producer::Producer;

const CASES_BETWEEN_TRIMS: usize = 8;

pub struct Suite<'a> {
    manifest: &'a Manifest,
    /// The file of each case, by its id.
    resolved: &'a HashMap<&'a str, Artifact>,
    folder: &'a Folder,
    store: &'a CalibrationStore,
    calibration: Calibration,
    pub authority: Option<AuthorityRecord>,
    pub adapters: Vec<AdapterRecord>,
    pub producer_log: Option<Artifact>,
    pub images: Images,
    producers: Vec<Mutex<Box<dyn Producer>>>,
}

impl<'a> Suite<'a> {
    pub fn new(
        staged: &'a StagedManifest,
        producers: Vec<Box<dyn Producer>>,
        store: &'a CalibrationStore,
        folder: &'a Folder,
    ) -> Result<Self> {
        let file = store.read(AUTHORITY_FILE);
        let calibration = Calibration::new(file.as_deref(), &store.name_of(AUTHORITY_FILE));
        let artifact = file.map(|file| folder.stage("calibration/authority", "json", &file)).transpose()?;
        let log = Some(producers[0].log()).filter(|log| !log.is_empty());
        Ok(Self {
            producer_log: log.map(|log| folder.stage("logs/producer", "txt", log)).transpose()?,
            manifest: staged.manifest,
            resolved: &staged.resolved,
            folder,
            store,
            authority: artifact.map(|artifact| AuthorityRecord::new(&calibration, artifact)),
            calibration,
            images: Images::default(),
            adapters: producers.iter().map(|producer| staged.manifest.record_of(producer.adapter())).collect(),
            producers: producers.into_iter().map(Mutex::new).collect(),
        })
    }

    /// Results in the order of `cases`. Setting `stop` ends the run after the cases in hand.
    pub fn run(&self, cases: &[&Case], progress: &ProgressBar, stop: &AtomicBool) -> Result<Vec<CaseResult>> {
        let (next, large_turn) = (AtomicUsize::new(0), Mutex::new(()));
        // Large cases go before results fill memory. A long sequence that started last would leave cores idle.
        let mut queue = Vec::from_iter(cases.iter().enumerate());
        let frames = |case: &Case| case.phases.iter().map(|phase| u64::from(phase.frames)).sum::<u64>();
        queue.sort_by_cached_key(|(_, case)| Reverse((case.is_large(), frames(case))));
        let work = || {
            let mut done = Vec::new();
            while let Some(&(index, case)) = queue.get(next.fetch_add(1, Ordering::Relaxed)) {
                let _turn = case.is_large().then(|| lock(&large_turn));
                progress.set_message(case.case_id.clone());
                let results =
                    if stop.load(Ordering::Relaxed) { Err(interrupted()) } else { self.run_case(case, progress, stop) };
                if results.is_err() {
                    next.store(cases.len(), Ordering::Relaxed);
                }
                if case.is_large() || case.is_sequence() || index.is_multiple_of(CASES_BETWEEN_TRIMS) {
                    release_free_memory();
                }
                done.push((index, results));
                progress.inc(1);
            }
            done
        };
        let mut done =
            Vec::from_iter(side_by_side((0..rayon::current_num_threads().min(8)).map(|_| work)).into_iter().flatten());
        done.sort_by_key(|&(index, _)| index);
        let mut results = done.into_iter().map(|(_, results)| results).collect::<Result<Vec<_>>>()?.concat();
        progress.set_message("diagnosing the run");
        weigh(self.manifest, &mut results, &self.folder.staging());
        Ok(results)
    }

    pub fn remarks(&self) -> impl Iterator<Item = String> {
        self.producers.iter().filter_map(|producer| lock(producer).remark())
    }

    /// The timing matrix, if one is declared. It follows the cases, whose `results` vouch for its frames.
    pub fn run_matrix(
        &self,
        source_head: Option<&str>,
        results: &[CaseResult],
        progress: &ProgressBar,
        stop: &AtomicBool,
    ) -> Result<Option<Membership>> {
        let (manifest, adapters, producer) = (self.manifest, &self.adapters[..], lock(&self.producers[0]));
        let (Some(plan), Some(rig)) = (&manifest.membership, producer.rig()) else { return Ok(None) };
        progress.inc_length((plan.attempts.len() + plan.references.len()) as u64);
        let collected =
            matrix::run((rig, &adapters[0]), (plan, manifest.formats[0], source_head), self.folder, progress, stop)?;
        let assessment = audit::assess(
            &collected,
            Context { root: &self.folder.staging(), manifest, plan, source_head, adapters, results },
        );
        Ok(Some(Membership { assessment, collected }))
    }
}

/// glibc has a heap for each thread, and each device brings its own threads. What they free stays resident until this.
///
/// Fewer heaps would do as well, but Mesa 22.3's lavapipe has crashed with two.
fn release_free_memory() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    #[expect(unsafe_code, reason = "it takes no pointer, and locks each heap as it goes")]
    unsafe {
        nix::libc::malloc_trim(0);
    }
}

/// A panic in one worker is raised again when it is joined, so poison adds nothing.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// On plain threads rather than rayon's, which would start further cases while they wait for rows.
fn side_by_side<T: Send>(jobs: impl Iterator<Item = impl FnOnce() -> T + Send>) -> Vec<T> {
    thread::scope(|scope| {
        let workers = Vec::from_iter(jobs.map(|job| scope.spawn(job)));
        workers
            .into_iter()
            .map(|worker| worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
            .collect()
    })
}
