//! Turns one case into its results, and stages their files.

use std::fs::File;
use std::io::{BufReader, Cursor};
use std::sync::Mutex;
use std::sync::atomic::AtomicBool;

use forge_case::case::Case;
use forge_case::error::{Error, Reason, Result};
use forge_case::text::slug;
use forge_evidence::artifact::Artifact;
use forge_evidence::assemble::{Assembler, Judged};
use forge_evidence::folder::Draft;
use forge_evidence::report::{CaseResult, Distance, Key};
use forge_judge::calibration::Backing;
use forge_judge::capture::{Capture, Original, exr};
use forge_judge::judge::{Judge, Progress};
use forge_judge::sequence::{DrawnFrame, SequenceJudge};
use image::{ImageFormat, RgbImage};
use indicatif::ProgressBar;

use super::{Suite, lock};
use crate::producer::{Produced, Producer};

/// A smaller image is judged before its progress could be read.
const SLOW_PIXELS: usize = 256 * 256;

type Shared = Mutex<Box<dyn Producer>>;

impl Suite<'_> {
    pub(super) fn run_case(&self, case: &Case, bar: &ProgressBar, stop: &AtomicBool) -> Result<Vec<CaseResult>> {
        let report = |progress| match progress {
            Progress::Judged { .. } if case.pixel_count() < SLOW_PIXELS => {}
            Progress::Judged { percent } => bar.set_message(format!("{}: {percent}% judged", case.case_id)),
            Progress::Diagnosing => bar.set_message(format!("{}: finding the cause", case.case_id)),
        };
        let judge = self.manifest.judge(case).reporting(&report);
        let timeline = case.timeline();
        let sequence_judge = timeline.as_ref().map(|timeline| SequenceJudge::new(case, timeline));
        let standing = self.manifest.standing(&self.adapters[0].producer, case);
        let backing = self.calibration.back(&judge, standing, |pair| self.store.read(&pair.path));
        let paired_capture = match &backing {
            Backing::Paired(file) => {
                Some(self.folder.stage(&format!("calibration/{}", slug(&case.case_id)), "exr", file)?)
            }
            _ => None,
        };
        let mut results = Vec::new();
        for (adapter, producer) in self.adapters.iter().zip(&self.producers) {
            let keys = self.manifest.keys(case, adapter);
            let assembler = |key| Assembler {
                manifest: self.manifest,
                authority: self.authority.as_ref(),
                case,
                key,
                adapter,
                backing: &backing,
                resolved_case: &self.resolved[&*case.case_id],
                paired_capture: paired_capture.as_ref(),
                images: Some(&self.images),
            };
            let assemblers = Vec::from_iter(keys.iter().map(assembler));
            results.extend(match &sequence_judge {
                Some(judge) => self.run_sequences(producer, judge, &assemblers, stop)?,
                None => self.run_singles(producer, &judge, &assemblers)?,
            });
        }
        Ok(results)
    }

    fn run_singles(&self, producer: &Shared, judge: &Judge, assemblers: &[Assembler]) -> Result<Vec<CaseResult>> {
        let mut results = Vec::new();
        let mut previous = None::<(&Key, Capture)>;
        for assembler @ &Assembler { case, key, .. } in assemblers {
            let mut producer = lock(producer);
            let (produced, variation) = self.draw(&mut **producer, case, key)?;
            let incidents = producer.take_incidents();
            drop(producer);

            let baseline = previous.take().filter(|(other, _)| Distance::baseline(key).as_ref() == Some(other));
            let pipeline_distance =
                baseline.zip(produced.as_ref().ok()).map(|((_, other), ours)| Distance::between(&ours.capture, &other));
            let result = match &produced {
                Ok(produced) => self.record_single(assembler, judge, produced)?,
                Err(reason) => assembler.blocked(reason.clone()),
            };
            results.push(CaseResult { pipeline_distance, incidents, ..result.varying(variation) });
            previous = produced.ok().map(|produced| (key, produced.capture));
        }
        Ok(results)
    }

    fn run_sequences(
        &self,
        producer: &Shared,
        judge: &SequenceJudge,
        assemblers: &[Assembler],
        stop: &AtomicBool,
    ) -> Result<Vec<CaseResult>> {
        let Some(Assembler { case, .. }) = assemblers.first() else { return Ok(Vec::new()) };
        let player = lock(producer).player();
        let keys = Vec::from_iter(assemblers.iter().map(|assembler| assembler.key.clone()));
        let playings = self.play_all(&player, (case, judge.timeline), &keys, stop)?;
        let mut results = Vec::new();
        for (assembler, ((frames, variation), incidents)) in assemblers.iter().zip(playings) {
            let result = match frames {
                Ok(frames) => self.record_sequence(assembler, judge, &frames)?,
                Err(reason) => assembler.blocked(reason),
            };
            let incidents = [lock(producer).take_incidents(), incidents].concat();
            results.push(CaseResult { incidents, ..result.varying(variation) });
        }
        Ok(results)
    }

    fn record_single(&self, assembler: &Assembler, judge: &Judge, produced: &Produced) -> Result<CaseResult> {
        let Produced { capture, generation } = produced;
        let mut file = None;
        let judged = rayon::in_place_scope(|scope| {
            scope.spawn(|_| file = Some(self.draft_capture(capture)));
            assembler.single(judge, capture, *generation)
        });
        if let Some(compression) = capture.lossy.filter(|_| judged.outcome().diagnosis.is_some()) {
            let detail = format!("the image does not fit, but its lossy {compression} compression may be the cause");
            return Ok(assembler.blocked(Reason::new(
                "capture-lossy",
                detail,
                "a lossless file",
                "save it with ZIP or PIZ",
            )));
        }
        self.file(assembler, judged, file.transpose()?)
    }

    fn record_sequence(
        &self,
        assembler: &Assembler,
        judge: &SequenceJudge,
        frames: &[DrawnFrame<Artifact>],
    ) -> Result<CaseResult> {
        let staging = self.folder.staging();
        let load = |artifact: &Artifact, shot: &Case| {
            let file = artifact.read(&staging).map_err(|problem| Error::unwritable(&staging, problem.message))?;
            exr::decode(&file, [shot.scene.width, shot.scene.height], None)
                .map_err(|reason| Error::unwritable(&staging, reason.detail))
        };
        self.file(assembler, assembler.sequence(judge, frames, load)?, None)
    }

    /// Stages a result's pictures, with its capture unless that is a frame of a sequence and so is staged already.
    fn file(
        &self,
        &Assembler { case, key, .. }: &Assembler,
        judged: Judged,
        capture: Option<Draft>,
    ) -> Result<CaseResult> {
        let previews = &judged.previews;
        let mut files = Vec::new();
        for (name, image) in [
            ("expected.png", &previews.expected),
            ("observed.png", &previews.observed),
            ("difference.png", &previews.difference),
        ] {
            files.push((name, self.folder.draft(&*png(image))?));
        }
        files.extend(capture.map(|file| ("capture.exr", file)));
        let stem = format!("results/{}/{}", slug(&case.case_id), slug(&key.way().join("-")));
        let mut staged = self.folder.stage_together(&stem, files)?.into_iter();
        let pictures = [(); 3].map(|()| staged.next().expect("each file is staged"));
        Ok(judged.filed(case, pictures, staged.next()))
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
