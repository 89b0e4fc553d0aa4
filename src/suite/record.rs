//! Turns one case into its results, and stages their files.

use std::fs::File;
use std::io::{BufReader, Cursor};
use std::sync::atomic::AtomicBool;

use image::{ImageFormat, RgbImage};

use super::{Suite, lock};
use crate::calibration::Backing;
use crate::capture::{Capture, Original, exr};
use crate::case::Case;
use crate::error::{Error, Reason, Result};
use crate::evidence::{Artifact, Artifacts, CaseResult, Distance, Draft, Key, Outcome, Provenance, Screening, Seen};
use crate::judge::Judge;
use crate::present::slug;
use crate::producer::{AdapterRecord, Produced};

/// What one result is of.
struct Entry<'a> {
    case: &'a Case,
    key: &'a Key,
    adapter: &'a AdapterRecord,
    backing: &'a Backing,
    /// Those that every result of the case shares.
    artifacts: &'a Artifacts,
}

impl Suite<'_> {
    pub(super) fn run_case(&self, case: &Case, stop: &AtomicBool) -> Result<Vec<CaseResult>> {
        let (name, judge, timeline) = (slug(&case.case_id), Judge::new(case), case.timeline());
        let screening = timeline.as_ref().map(|timeline| Screening::new(case, timeline));
        let standing = self.manifest.standing(&self.adapters[0].producer, case);
        let backing = self.calibration.back(&judge, standing, |pair| self.shelf.read(&pair.path));
        let artifacts = Artifacts {
            case: self.resolved[&*case.case_id].clone(),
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
            let (keys, mut previous) = (self.manifest.keys(case, adapter), None::<(Key, Capture)>);
            let entry = |key| Entry { case, key, adapter, backing: &backing, artifacts: &artifacts };
            if let Some(screening) = &screening {
                let player = lock(producer).player();
                for (key, ((seen, variation), incidents)) in
                    keys.iter().zip(self.play_all(&player, (case, screening.timeline), &keys, stop)?)
                {
                    let result = match seen {
                        Ok(seen) => self.record_sequence(&entry(key), screening, &seen)?,
                        Err(reason) => self.blocked(&entry(key), reason),
                    };
                    let incidents = [lock(producer).take_incidents(), incidents].concat();
                    results.push(CaseResult { incidents, ..result.varying(variation) });
                }
                continue;
            }
            for key in &keys {
                let (entry, mut producer) = (entry(key), lock(producer));
                let (produced, variation) = self.draw(&mut **producer, case, key)?;
                let incidents = { producer }.take_incidents();
                let baseline = previous.take().filter(|(other, _)| Distance::baseline(key).as_ref() == Some(other));
                let pipeline_distance = baseline
                    .zip(produced.as_ref().ok())
                    .map(|((_, other), ours)| Distance::between(&ours.capture, &other));
                let result = match &produced {
                    Ok(produced) => self.record(&entry, &judge, produced, None)?,
                    Err(reason) => self.blocked(&entry, reason.clone()),
                };
                results.push(CaseResult { pipeline_distance, incidents, ..result.varying(variation) });
                previous = produced.ok().map(|produced| (key.clone(), produced.capture));
            }
        }
        Ok(results)
    }

    fn record_sequence(&self, entry: &Entry, screening: &Screening, seen: &[Seen]) -> Result<CaseResult> {
        let staging = self.folder.staging();
        let load = |artifact: &Artifact, shot: &Case| {
            let file = artifact.read(&staging).map_err(|problem| Error::unwritable(&staging, problem.message))?;
            exr::decode(&file, [shot.scene.width, shot.scene.height], None)
                .map_err(|reason| Error::unwritable(&staging, reason.detail))
        };
        let (reel, (judge, capture)) =
            screening.judge((self.manifest, entry.key, entry.backing), seen, load, Some(&self.images))?;
        let (facts, artifact) = reel.worst();
        let result =
            self.record(entry, &judge, &Produced { capture, generation: Some(facts.generation) }, Some(artifact))?;
        Ok(reel.complete(result))
    }

    fn blocked(&self, &Entry { case, key, adapter, artifacts, .. }: &Entry, reason: Reason) -> CaseResult {
        let provenance = Provenance::new(case, key, adapter, None, None, self.authority.as_ref());
        CaseResult::new(case, key.clone(), Outcome::not_captured(reason), provenance, None, artifacts.clone())
    }

    /// `frame` is the capture's file, if it is one of a sequence's and so is staged already.
    fn record(
        &self,
        entry: &Entry,
        judge: &Judge,
        Produced { capture, generation }: &Produced,
        frame: Option<&Artifact>,
    ) -> Result<CaseResult> {
        let &Entry { case, key, adapter, backing, .. } = entry;
        let provenance =
            Provenance::new(case, key, adapter, Some(capture.format), *generation, self.authority.as_ref());
        let (mut file, mut raw_hash) = (None, None);
        let judgement = rayon::in_place_scope(|scope| {
            scope.spawn(|_| file = frame.is_none().then(|| self.draft_capture(capture)));
            scope.spawn(|_| raw_hash = Some(capture.raw_hash()));
            judge.diagnose(self.manifest.convention(), capture, &provenance.stages, adapter.sampling())
        });
        if let Some(compression) = capture.lossy.filter(|_| judgement.diagnosis.is_some()) {
            let detail = format!("the image does not fit, but its lossy {compression} compression may be the cause");
            return Ok(
                self.blocked(entry, Reason::new("capture-lossy", detail, "a lossless file", "save it with ZIP or PIZ"))
            );
        }
        let previews = &judgement.previews;
        let mut files = Vec::new();
        for (name, image) in [
            ("expected.png", &previews.expected),
            ("observed.png", &previews.observed),
            ("difference.png", &previews.difference),
        ] {
            files.push((name, self.folder.draft(&*png(image))?));
        }
        files.extend(file.transpose()?.map(|file| ("capture.exr", file)));
        let stem = format!("results/{}/{}", slug(&case.case_id), slug(&key.way().join("-")));
        let (mut staged, mut artifacts) =
            (self.folder.stage_together(&stem, files)?.into_iter().chain(frame.cloned()), entry.artifacts.clone());
        [artifacts.expected, artifacts.observed, artifacts.difference, artifacts.capture] =
            [(); 4].map(|()| staged.next());

        let (outcome, worst) =
            (Outcome::judged(case, &key.convention, backing, &judgement), judgement.figures.worst_pixel);
        let result = CaseResult::new(case, key.clone(), outcome, provenance, raw_hash, artifacts);
        if frame.is_none() {
            self.images.add(&result.key, None, result.outcome.verdict, worst, || {
                judge.plate(capture, &result.provenance.stages, worst)
            });
        }
        Ok(result)
    }

    fn draft_capture(&self, capture: &Capture) -> Result<Draft> {
        let copy = |original: &Original| {
            let copy = self.folder.draft(BufReader::with_capacity(1 << 18, File::open(&original.path).ok()?));
            original.is_unchanged().then_some(copy)
        };
        capture.original.as_ref().and_then(copy).unwrap_or_else(|| self.folder.draft(&*exr::encode(capture)))
    }
}

fn png(image: &RgbImage) -> Vec<u8> {
    let mut file = Cursor::new(Vec::new());
    image.write_to(&mut file, ImageFormat::Png).expect("an RGB image encodes into memory");
    file.into_inner()
}
