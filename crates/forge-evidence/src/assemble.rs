//! Makes a result from its images. A run and `validate` both do so here, and differ only in where the files are.

use forge_case::case::{Case, Stage};
use forge_case::error::Reason;
use forge_judge::calibration::Backing;
use forge_judge::capture::Capture;
use forge_judge::judge::{Diagnosis, Judge, PreviewGrid, Previews};
use forge_judge::outcome::{Outcome, Terms, Verdict};
use forge_judge::sequence::{DrawnFrame, ImageStore, SequenceJudge};

use crate::adapter::AdapterRecord;
use crate::artifact::Artifact;
use crate::present::html::Images;
use crate::report::{Artifacts, AuthorityRecord, CaptureRecord, CaseResult, Key, Manifest, Provenance, Signature};

/// All that is known of a result before its images are.
pub struct Assembler<'a> {
    pub manifest: &'a Manifest,
    pub authority: Option<&'a AuthorityRecord>,
    pub case: &'a Case,
    /// As the manifest declares it.
    pub key: &'a Key,
    pub adapter: &'a AdapterRecord,
    pub backing: &'a Backing,
    pub resolved_case: &'a Artifact,
    pub paired_capture: Option<&'a Artifact>,
    /// Is given the result's pixels, if there is to be a page.
    pub images: Option<&'a Images>,
}

/// A result whose pictures are not yet files. Nor is its capture, unless it is a sequence.
pub struct Judged {
    result: CaseResult,
    pub previews: Previews,
}

impl Assembler<'_> {
    /// The producer gave no capture that can be judged.
    pub fn blocked(&self, reason: Reason) -> CaseResult {
        let provenance = Provenance::new(self.case, self.key, self.adapter, None, None, self.authority);
        CaseResult::new(
            self.case,
            self.key.clone(),
            Outcome::not_captured(reason),
            provenance,
            None,
            self.shared_files(),
        )
    }

    /// `generation` is that of the engine's device, if the engine drew it.
    pub fn single(&self, judge: &Judge, capture: &Capture, generation: Option<u64>) -> Judged {
        let judged = self.judge(judge, capture, generation);
        let CaseResult { key, outcome, provenance, .. } = &judged.result;
        if let Some((images, figures)) = self.images.zip(outcome.figures.as_ref()) {
            images.add(key, None, outcome, || judge.preview_grid(capture, &provenance.stages, figures.worst_pixel));
        }
        judged
    }

    /// The result of the worst frame, with the trace of them all.
    pub fn sequence<E>(
        &self,
        judge: &SequenceJudge,
        frames: &[DrawnFrame<Artifact>],
        load: impl Fn(&Artifact, &Case) -> Result<Capture, E>,
    ) -> Result<Judged, E> {
        let store = FrameFiles { load, key: self.key, images: self.images };
        let log = judge.judge(self.terms(), self.key.format, frames, &store)?;
        let worst = &frames[log.worst.frame];
        let Judged { mut result, previews } =
            self.judge(&log.worst.judge, &log.worst.capture, Some(worst.facts.generation.max(1)));

        if result.signature.is_some() {
            // Which frame is the worst may differ from one driver to another.
            let mut failed =
                log.trace.iter().filter(|record| record.verdict == Verdict::Fail).map(|own| own.frame as usize);
            let last_image = |frame: usize| {
                let (images, shot) = (&frames[frame].images, &judge.timeline.shots[judge.timeline.moments[frame].shot]);
                store.load(&images[images.len() - 1], shot)
            };
            let ends = [failed.next(), failed.next_back()].into_iter().flatten().map(last_image);
            result.signature = Some(Signature::of(&ends.collect::<Result<Vec<_>, E>>()?));
        }
        result.outcome = result.outcome.overruled(log.mismatches);
        result.artifacts.capture = Some(worst.images[log.worst.stage_index].clone());
        result.worst_frame = Some(log.worst.frame as u32);
        result.trace = log.trace;
        for (frame, (moment, drawn)) in (0..).zip(judge.timeline.moments.iter().zip(frames)) {
            let record = |(&stage, image): (_, &Artifact)| CaptureRecord::new(frame, stage, self.case, image.clone());
            result.captures.extend(moment.stages.iter().zip(&drawn.images).map(record));
        }
        Ok(Judged { result, previews })
    }

    fn judge(&self, judge: &Judge, capture: &Capture, generation: Option<u64>) -> Judged {
        let provenance =
            Provenance::new(self.case, self.key, self.adapter, Some(capture.format), generation, self.authority);
        let mut raw_hash = None;
        let (outcome, previews) = rayon::in_place_scope(|scope| {
            scope.spawn(|_| raw_hash = Some(capture.raw_hash()));
            self.terms().assess(judge, capture, &provenance.stages, self.adapter.sampling())
        });
        let is_wrong = outcome.diagnosis.as_ref().is_some_and(Diagnosis::faults_pixels);
        let result = CaseResult::new(self.case, self.key.clone(), outcome, provenance, raw_hash, self.shared_files());
        Judged { result: CaseResult { signature: is_wrong.then(|| Signature::of([capture])), ..result }, previews }
    }

    fn terms(&self) -> Terms<'_> {
        Terms { convention: &self.key.convention, choices: self.manifest.convention(), backing: self.backing }
    }

    fn shared_files(&self) -> Artifacts {
        Artifacts {
            case: self.resolved_case.clone(),
            paired_capture: self.paired_capture.cloned(),
            capture: None,
            expected: None,
            observed: None,
            difference: None,
        }
    }
}

impl Judged {
    pub fn outcome(&self) -> &Outcome {
        &self.result.outcome
    }

    /// `pictures` are expected, observed and difference. A sequence has its capture already.
    pub fn filed(self, case: &Case, pictures: [Artifact; 3], capture: Option<Artifact>) -> CaseResult {
        let mut result = self.result;
        let artifacts = &mut result.artifacts;
        [artifacts.expected, artifacts.observed, artifacts.difference] = pictures.map(Some);
        if let Some(capture) = capture.filter(|_| artifacts.capture.is_none()) {
            result.captures.push(CaptureRecord::new(0, Stage::Output, case, capture.clone()));
            artifacts.capture = Some(capture);
        }
        result
    }
}

/// The frames of one result, as files.
struct FrameFiles<'a, Load> {
    load: Load,
    key: &'a Key,
    images: Option<&'a Images>,
}

impl<E, Load: Fn(&Artifact, &Case) -> Result<Capture, E>> ImageStore for FrameFiles<'_, Load> {
    type Image = Artifact;
    type Error = E;

    fn load(&self, image: &Artifact, shot: &Case) -> Result<Capture, E> {
        (self.load)(image, shot)
    }

    fn judged(&self, shot: usize, image: &Artifact, outcome: &Outcome, grid: impl FnOnce() -> PreviewGrid) {
        if let Some(images) = self.images {
            images.add(self.key, Some((shot, image)), outcome, grid);
        }
    }
}
