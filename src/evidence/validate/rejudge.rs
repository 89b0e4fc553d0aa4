//! Derives each result again from its files, and compares it with what the report says.

use std::collections::HashMap;
use std::io::Cursor;
use std::path::Path;
use std::rc::Rc;

use image::codecs::png::PngDecoder;
use image::{DynamicImage, ImageDecoder, RgbImage};
use rayon::prelude::*;

use super::{JUDGE_CHANGED, Problem, compare, files};
use crate::calibration::{AUTHORITY_FILE, Backing, Calibration};
use crate::capture::{Capture, exr};
use crate::case::{Case, blobs};
use crate::document;
use crate::evidence::{
    Artifact, Artifacts, AuthorityRecord, CaseResult, Distance, Key, Manifest, Outcome, Provenance, Reel, Report,
    Screening,
};
use crate::judge::{Judge, Previews};
use crate::present::html::Images;
use crate::present::word;
use crate::producer::ProducerKind;
use crate::suite::LARGE_PIXELS;

struct Evidence<'a> {
    root: &'a Path,
    report: &'a Report,
    calibration: Calibration,
    manifest: &'a Manifest,
    /// An earlier judge's figures and pictures need not match to the bit.
    is_same_judge: bool,
    images: Option<&'a Images>,
}

/// The results of one case.
struct Siblings<'a> {
    results: Vec<&'a CaseResult>,
    /// The capture that was checked last, which is as a rule the next one's baseline.
    last: Option<(Key, Capture)>,
}

pub(super) fn check(
    root: &Path,
    manifest: &Manifest,
    report: &Report,
    is_same_judge: bool,
    images: Option<&Images>,
) -> Vec<Problem> {
    let file = match report.authority.as_ref().map(|authority| authority.artifact.read(root)).transpose() {
        Ok(file) => file,
        Err(problem) => return vec![problem],
    };
    let calibration = Calibration::new(file.as_deref(), AUTHORITY_FILE);
    let derived = report.authority.as_ref().map(|stored| AuthorityRecord::new(&calibration, stored.artifact.clone()));
    let code = if is_same_judge { "authority-mismatch" } else { JUDGE_CHANGED };
    let mut problems = Vec::from_iter(compare(code, "authority", &report.authority, &derived));

    let mut results_of = HashMap::<&str, Vec<usize>>::new();
    for (index, result) in report.results.iter().enumerate() {
        results_of.entry(&result.key.case_id).or_default().push(index);
    }
    let evidence = Evidence { root, report, calibration, manifest, is_same_judge, images };
    let check_case = |case: &Case| evidence.check_case(case, results_of.get(&*case.case_id).map_or(&[], Vec::as_slice));
    // Large images are judged one at a time, so that memory does not grow with the number of cores.
    let (large, small): (Vec<_>, Vec<_>) =
        report.share().cases(manifest).partition(|case| case.most_pixels() > LARGE_PIXELS);
    problems.par_extend(small.into_par_iter().flat_map_iter(check_case));
    problems.extend(large.into_iter().flat_map(check_case));
    problems
}

impl Evidence<'_> {
    fn check_case(&self, case: &Case, indices: &[usize]) -> Vec<Problem> {
        let (judge, timeline, mut shared) = (Judge::new(case), case.timeline(), None);
        let screening = timeline.as_ref().map(|timeline| Screening::new(case, timeline));
        let results = indices.iter().map(|&index| &self.report.results[index]).collect();
        let mut siblings = Siblings { results, last: None };
        let check = |&index: &usize| {
            let (stored, at) = (&self.report.results[index], format!("results[{index}]"));
            let files = (&stored.artifacts.case, &stored.artifacts.paired_capture, &stored.key.producer);
            shared.take_if(|(checked, _)| *checked != files);
            let (_, backing) = shared.get_or_insert_with(|| (files, self.backing(&judge, stored)));
            backing
                .as_ref()
                .map_err(Problem::clone)
                .and_then(|backing| {
                    self.check_result((&judge, screening.as_ref()), backing, stored, &mut siblings, &at)
                })
                .err()
        };
        indices.iter().filter_map(check).collect()
    }

    /// Checks the files that every result of a case shares.
    fn backing(&self, judge: &Judge, CaseResult { artifacts, key, .. }: &CaseResult) -> Result<Backing, Problem> {
        let case = judge.case;
        let read_blob = |path: &str| files::read_blob(self.root, self.report, path.strip_prefix("../").unwrap_or(""));
        let unpack = |case: &mut Case| blobs::unpack([case], read_blob);
        let file = artifacts.case.read(self.root)?;
        let resolved = document::parse_and_complete(&file, &artifacts.case.path, |_| Ok(()), unpack);
        if !resolved.is_ok_and(|resolved| resolved == *case) {
            return Err(Problem::new("case-mismatch", &artifacts.case.path, "it is not the case in the manifest"));
        }
        let paired = artifacts.paired_capture.as_ref().map(|artifact| artifact.read(self.root)).transpose()?;
        let backing =
            self.calibration.back(judge, self.manifest.standing(&key.producer, case), |_| paired.map(Into::into));
        match (&artifacts.paired_capture, &backing) {
            (Some(artifact), Backing::Oracle | Backing::Missing(_)) if self.is_same_judge => Err(Problem::new(
                "paired-capture-mismatch",
                &artifact.path,
                "the authority does not pair it with this case",
            )),
            _ => Ok(backing),
        }
    }

    fn check_result<'c>(
        &self,
        (judge, screening): (&Judge<'c>, Option<&Screening<'c>>),
        backing: &Backing,
        stored: &CaseResult,
        siblings: &mut Siblings,
        at: &str,
    ) -> Result<(), Problem> {
        let (case, key, adapter) = (judge.case, self.manifest.as_declared(&stored.key), &stored.provenance.adapter);
        if !self.report.adapters.contains(adapter) || !self.manifest.keys(case, adapter).contains(&key) {
            return Err(Problem::new(
                "result-mismatch",
                format!("{at}.provenance"),
                "it is not that of the result's adapter",
            ));
        }
        let of_stage;
        let (reel, judge, capture) = match screening.filter(|_| stored.artifacts.capture.is_some()) {
            Some(screening) => {
                let (reel, (judge, capture)) = self.replay(screening, backing, stored, at)?;
                of_stage = judge;
                (Some(reel), &*of_stage, Some(capture))
            }
            None => (None, judge, self.capture_of(case, stored)?),
        };
        let is_drawn_here = capture.is_some() && self.manifest.producer == ProducerKind::Engine;
        let generation = reel.as_ref().map(|reel| reel.worst().0.generation).or(stored.provenance.device_generation);
        let (generation, format) =
            (is_drawn_here.then(|| generation.unwrap_or(0).max(1)), capture.as_ref().map(|capture| capture.format));
        let provenance = Provenance::new(case, &key, adapter, format, generation, self.report.authority.as_ref());

        let (mut outcome, mut previews, mut artifacts) = (None, None, stored.artifacts.clone());
        if let Some(capture) = &capture {
            let judgement = judge.diagnose(self.manifest.convention(), capture, &provenance.stages, adapter.sampling());
            let worst = judgement.figures.worst_pixel;
            if let Some(images) = self.images.filter(|_| reel.is_none()) {
                images.add(&stored.key, None, stored.outcome.verdict, worst, || {
                    judge.plate(capture, &provenance.stages, worst)
                });
            }
            (outcome, previews) =
                (Some(Outcome::judged(case, &key.convention, backing, &judgement)), Some(judgement.previews));
        } else {
            (artifacts.expected, artifacts.observed, artifacts.difference) = (None, None, None);
        }
        artifacts.capture = reel.as_ref().map(|reel| reel.worst().1.clone()).or(artifacts.capture);
        let outcome = outcome.or_else(|| stored.outcome.reason.clone().map(Outcome::not_captured));
        let outcome =
            outcome.ok_or_else(|| Problem::new("artifact-missing", at, "only a blocked result may have no capture"))?;

        let mut derived =
            CaseResult::new(case, key, outcome, provenance, capture.as_ref().map(Capture::raw_hash), artifacts);
        match reel {
            Some(reel) => derived = reel.complete(derived),
            None => {
                derived.pipeline_distance =
                    capture.as_ref().and_then(|capture| self.distance(case, capture, stored, siblings));
                siblings.last = capture.map(|capture| (stored.key.clone(), capture));
            }
        }
        stored
            .variation
            .iter()
            .flat_map(|variation| &variation.capture)
            .try_for_each(|other| other.read(self.root).map(drop))?;
        derived = CaseResult { incidents: stored.incidents.clone(), ..derived.varying(stored.variation.clone()) };
        derived.outcome = self.as_stored(derived.outcome, &stored.outcome, at)?;
        if !self.is_same_judge && !derived.trace.is_empty() {
            adopt_worst_frame(&mut derived, stored);
        }
        compare("result-mismatch", at, stored, &derived).map_or(Ok(()), Err)?;
        previews.map_or(Ok(()), |previews| self.check_previews(&previews, &stored.artifacts, at))
    }

    fn replay<'c>(
        &self,
        screening: &Screening<'c>,
        backing: &Backing,
        stored: &CaseResult,
        at: &str,
    ) -> Result<(Reel, (Rc<Judge<'c>>, Capture)), Problem> {
        let moments = &screening.timeline.moments;
        let (frames, images) = (moments.len(), moments.iter().map(|moment| moment.stages.len()).sum());
        if [stored.trace.len(), stored.captures.len()] != [frames, images] {
            return Err(Problem::new(
                "frame-missing",
                at,
                format!("it must have a trace of {frames} frames, and {images} captures"),
            ));
        }
        let mut artifacts = stored.captures.iter().map(|capture| capture.artifact.clone());
        let seen = stored
            .trace
            .iter()
            .zip(moments)
            .map(|(frame, moment)| (frame.facts.clone(), artifacts.by_ref().take(moment.stages.len()).collect()));
        let load = |artifact: &Artifact, shot: &Case| self.load(artifact, shot, stored);
        screening.judge((self.manifest, &stored.key, backing), &Vec::from_iter(seen), load, self.images)
    }

    fn distance(&self, case: &Case, capture: &Capture, stored: &CaseResult, siblings: &Siblings) -> Option<Distance> {
        let baseline = Distance::baseline(&stored.key)?;
        if let Some((_, other)) = siblings.last.as_ref().filter(|(key, _)| *key == baseline) {
            return Some(Distance::between(capture, other));
        }
        match self.capture_of(case, siblings.results.iter().find(|other| other.key == baseline)?) {
            Ok(other) => Some(Distance::between(capture, &other?)),
            // It is reported with its own result.
            Err(_) => stored.pipeline_distance,
        }
    }

    fn capture_of(&self, case: &Case, result: &CaseResult) -> Result<Option<Capture>, Problem> {
        result.artifacts.capture.as_ref().map(|artifact| self.load(artifact, case, result)).transpose()
    }

    fn load(&self, artifact: &Artifact, case: &Case, result: &CaseResult) -> Result<Capture, Problem> {
        let wrong = |message| Problem::new("capture-mismatch", &artifact.path, message);
        let capture = exr::decode(&artifact.read(self.root)?, [case.scene.width, case.scene.height], None)
            .map_err(|reason| wrong(reason.detail))?;
        let claimed =
            if self.manifest.producer == ProducerKind::External { result.provenance.format } else { result.key.format };
        match claimed.filter(|claimed| claimed.filed_as() == capture.format) {
            Some(format) => Ok(Capture { format, ..capture }),
            None => Err(wrong(format!("it holds {}, and the result is for {}", word(&capture.format), word(&claimed)))),
        }
    }

    /// Takes from `stored` whatever may honestly differ from what today's judge finds.
    fn as_stored(&self, mut derived: Outcome, stored: &Outcome, at: &str) -> Result<Outcome, Problem> {
        if !self.is_same_judge && derived.figures.is_some() {
            let claims = |outcome: &Outcome| (outcome.verdict, outcome.parity);
            if claims(&derived) != claims(stored) {
                let message = format!(
                    "an earlier judge said {}, and today's says {}",
                    word(&stored.verdict),
                    word(&derived.verdict)
                );
                return Err(Problem::new(JUDGE_CHANGED, at, message));
            }
            return Ok(stored.clone());
        }
        // Wording changes between releases. A capture that was missing or rejected is not in the evidence to tell which.
        let family = |outcome: &Outcome| {
            outcome
                .reason
                .as_ref()
                .map(|reason| if reason.code.starts_with("paired-") { "paired".into() } else { reason.code.clone() })
        };
        if family(&derived) == family(stored) {
            derived.reason.clone_from(&stored.reason);
        }
        let causes = derived.diagnosis.iter_mut().flat_map(|diagnosis| &mut diagnosis.causes);
        for (derived, stored) in causes.zip(stored.diagnosis.iter().flat_map(|diagnosis| &diagnosis.causes)) {
            derived.hint.clone_from(&stored.hint);
        }
        Ok(derived)
    }

    /// Pixels are compared rather than bytes, since PNG encoders change.
    fn check_previews(&self, previews: &Previews, artifacts: &Artifacts, at: &str) -> Result<(), Problem> {
        for (artifact, derived) in [
            (&artifacts.expected, &previews.expected),
            (&artifacts.observed, &previews.observed),
            (&artifacts.difference, &previews.difference),
        ] {
            let artifact =
                artifact.as_ref().ok_or_else(|| Problem::new("artifact-missing", at, "a picture is not listed"))?;
            let file = artifact.read(self.root)?;
            if self.is_same_judge && !shows(&file, derived) {
                return Err(Problem::new("preview-mismatch", &artifact.path, "it is not the picture of this result"));
            }
        }
        Ok(())
    }
}

/// An earlier judge may have found other figures for each frame, and so another frame to be the worst.
fn adopt_worst_frame(derived: &mut CaseResult, stored: &CaseResult) {
    derived.trace.clone_from(&stored.trace);
    derived.worst_frame = stored.worst_frame;
    derived.raw_hash.clone_from(&stored.raw_hash);
    derived.provenance.device_generation = stored.provenance.device_generation;
    derived.provenance.format = stored.provenance.format;
    derived.provenance.stages.clone_from(&stored.provenance.stages);
    if derived.captures.iter().any(|capture| Some(&capture.artifact) == stored.artifacts.capture.as_ref()) {
        derived.artifacts.capture.clone_from(&stored.artifacts.capture);
    }
}

fn shows(png: &[u8], image: &RgbImage) -> bool {
    let decoder = PngDecoder::new(Cursor::new(png)).ok().filter(|decoder| decoder.dimensions() == image.dimensions());
    decoder
        .and_then(|decoder| DynamicImage::from_decoder(decoder).ok())
        .is_some_and(|decoded| decoded.as_rgb8() == Some(image))
}
