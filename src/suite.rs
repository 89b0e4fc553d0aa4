//! Runs a manifest: produces, judges and stores each result, with cases in parallel.

use std::io::Cursor;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread;

use image::{ImageFormat, RgbImage};
use indicatif::ProgressBar;

use crate::calibration::{AUTHORITY_FILE, Backing, Calibration, Shelf};
use crate::capture::exr;
use crate::case::Case;
use crate::document;
use crate::error::{Error, Reason, Result, Status};
use crate::evidence::{
    Artifact, Artifacts, AuthorityRecord, CaseResult, Distance, Folder, Key, Manifest, Outcome, Provenance,
};
use crate::judge::Judge;
use crate::membership::{self, Context, Membership};
use crate::present::html::Images;
use crate::present::slug;
use crate::producer::{AdapterRecord, Produced, Producer};

/// A case with more pixels than this keeps every core busy by itself, so it runs alone to save memory.
pub const LARGE_PIXELS: usize = 1 << 20;

pub struct Suite<'a> {
    manifest: &'a Manifest,
    folder: &'a Folder,
    shelf: &'a Shelf,
    calibration: Calibration,
    pub authority: Option<AuthorityRecord>,
    pub adapters: Vec<AdapterRecord>,
    pub producer_log: Option<Artifact>,
    pub images: Images,
    producers: Vec<Mutex<Box<dyn Producer>>>,
}

pub fn interrupted() -> Error {
    let (detail, hint) = ("the run was interrupted", "any earlier report in the folder is unchanged");
    Reason::new("interrupted", detail, "a run that finishes", hint).ending(Status::Interrupted)
}

impl<'a> Suite<'a> {
    pub fn new(
        manifest: &'a Manifest,
        producers: Vec<Box<dyn Producer>>,
        shelf: &'a Shelf,
        folder: &'a Folder,
    ) -> Result<Self> {
        let file = shelf.read(AUTHORITY_FILE);
        let calibration = Calibration::new(file.as_deref(), &shelf.name_of(AUTHORITY_FILE));
        let artifact = file.map(|file| folder.stage("calibration/authority", "json", &file)).transpose()?;
        let log = Some(producers[0].log()).filter(|log| !log.is_empty());
        Ok(Self {
            producer_log: log.map(|log| folder.stage("logs/producer", "txt", log)).transpose()?,
            manifest,
            folder,
            shelf,
            authority: artifact.map(|artifact| AuthorityRecord::new(&calibration, artifact)),
            calibration,
            images: Images::default(),
            adapters: producers.iter().map(|producer| producer.adapter().clone()).collect(),
            producers: producers.into_iter().map(Mutex::new).collect(),
        })
    }

    /// Results in the manifest's order. Setting `stop` ends the run after the cases in hand.
    pub fn run(&self, progress: &ProgressBar, stop: &AtomicBool) -> Result<Vec<CaseResult>> {
        let cases = &self.manifest.cases;
        let (next, large_turn) = (AtomicUsize::new(0), Mutex::new(()));
        let work = || {
            let mut done = Vec::new();
            while let index = next.fetch_add(1, Ordering::Relaxed)
                && let Some(declared) = cases.get(index)
            {
                let _turn = (declared.case.pixel_count() > LARGE_PIXELS).then(|| lock(&large_turn));
                progress.set_message(declared.case_id.clone());
                let results =
                    if stop.load(Ordering::Relaxed) { Err(interrupted()) } else { self.run_case(&declared.case) };
                if results.is_err() {
                    next.store(cases.len(), Ordering::Relaxed);
                }
                done.push((index, results));
                progress.inc(1);
            }
            done
        };
        // Plain threads rather than rayon's, which would start further cases while they wait for rows.
        let mut done: Vec<_> = thread::scope(|scope| {
            let workers: Vec<_> = (0..rayon::current_num_threads().min(8)).map(|_| scope.spawn(work)).collect();
            workers
                .into_iter()
                .flat_map(|worker| worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
                .collect()
        });
        done.sort_by_key(|&(index, _)| index);
        Ok(done.into_iter().map(|(_, results)| results).collect::<Result<Vec<_>>>()?.concat())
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
        let collected = membership::run(
            (rig, &adapters[0]),
            (plan, manifest.formats[0], source_head),
            self.folder,
            progress,
            stop,
        )?;
        let assessment =
            collected.assess(Context { root: &self.folder.staging(), manifest, plan, source_head, adapters, results });
        Ok(Some(Membership { assessment, collected }))
    }

    fn run_case(&self, case: &Case) -> Result<Vec<CaseResult>> {
        let (name, judge) = (slug(&case.case_id), Judge::new(case));
        let standing = self.manifest.standing(&self.adapters[0].producer, case);
        let backing = self.calibration.back(&judge, standing, |pair| self.shelf.read(&pair.path));
        let shared = Artifacts {
            case: self.folder.stage(&format!("resolved/{name}"), "json", document::to_text(case).as_bytes())?,
            paired_capture: match &backing {
                Backing::Paired(file) => Some(self.folder.stage(&format!("calibration/{name}"), "exr", file)?),
                _ => None,
            },
            capture: None,
            expected: None,
            observed: None,
            difference: None,
        };
        let mut results = Vec::new();
        for (adapter, producer) in self.adapters.iter().zip(&self.producers) {
            let mut previous: Option<(Key, Produced)> = None;
            for key in self.manifest.keys(case, adapter) {
                let produced = lock(producer).produce(case, &key);
                let baseline = previous.take().filter(|(other, _)| Distance::baseline(&key).as_ref() == Some(other));
                let pipeline_distance = baseline
                    .zip(produced.as_ref().ok())
                    .map(|((_, other), ours)| Distance::between(&ours.capture, &other.capture));
                let result = self.record(&judge, key.clone(), adapter, &backing, &produced, shared.clone())?;
                results.push(CaseResult { pipeline_distance, ..result });
                previous = produced.ok().map(|produced| (key, produced));
            }
        }
        Ok(results)
    }

    fn record(
        &self,
        judge: &Judge,
        key: Key,
        adapter: &AdapterRecord,
        backing: &Backing,
        produced: &Result<Produced, Reason>,
        mut artifacts: Artifacts,
    ) -> Result<CaseResult> {
        let case = judge.case;
        let provenance =
            |format, generation| Provenance::new(case, &key, adapter, format, generation, self.authority.as_ref());
        let blocked = |reason, artifacts| {
            Ok(CaseResult::new(
                case,
                key.clone(),
                Outcome::not_captured(reason),
                provenance(None, None),
                None,
                artifacts,
            ))
        };
        let (capture, provenance) = match produced {
            Ok(Produced { capture, generation }) => (capture, provenance(Some(capture.format), *generation)),
            Err(reason) => return blocked(reason.clone(), artifacts),
        };
        let judgement = judge.diagnose(self.manifest.convention(), capture, &provenance.stages, adapter.subpixel_bits);
        if let Some(compression) = capture.lossy.filter(|_| judgement.diagnosis.is_some()) {
            let detail = format!("the image does not fit, but its lossy {compression} compression may be the cause");
            return blocked(
                Reason::new("capture-lossy", detail, "a lossless file", "save it with ZIP or PIZ"),
                artifacts,
            );
        }
        let files = [
            ("capture.exr", exr::encode(capture)),
            ("expected.png", png(&judgement.previews.expected)),
            ("observed.png", png(&judgement.previews.observed)),
            ("difference.png", png(&judgement.previews.difference)),
        ];
        let way = slug(&key.way().join("-"));
        let staged = self.folder.stage_together(&format!("results/{}/{way}", slug(&case.case_id)), files)?;
        [artifacts.capture, artifacts.expected, artifacts.observed, artifacts.difference] = staged.map(Some);
        let outcome = Outcome::judged(case, &key.convention, backing, &judgement);
        let (result, worst) = (
            CaseResult::new(case, key, outcome, provenance, Some(capture.raw_hash()), artifacts),
            judgement.figures.worst_pixel,
        );
        self.images
            .add(&result.key, result.outcome.verdict, worst, || judge.plate(capture, &result.provenance.stages, worst));
        Ok(result)
    }
}

/// A panic in one worker is raised again when it is joined, so poison adds nothing.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn png(image: &RgbImage) -> Vec<u8> {
    let mut file = Cursor::new(Vec::new());
    image.write_to(&mut file, ImageFormat::Png).expect("an RGB image encodes into memory");
    file.into_inner()
}
