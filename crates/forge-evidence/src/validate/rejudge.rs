//! Derives each result again from its files, and compares it with what the report says.

use std::collections::HashMap;
use std::path::Path;

use forge_case::case::{Case, blobs};
use forge_case::document;
use forge_case::text::word;
use forge_judge::calibration::{AUTHORITY_FILE, Backing, Calibration};
use forge_judge::capture::{Capture, exr};
use forge_judge::judge::{Diagnosis, Judge};
use forge_judge::sequence::{DrawnFrame, SequenceJudge};
use rayon::prelude::*;

use super::{files, leeway, pictures};
use crate::adapter::ProducerKind;
use crate::artifact::Artifact;
use crate::assemble::{Assembler, Judged};
use crate::present::html::Images;
use crate::problem::{JUDGE_CHANGED, Problem, compare};
use crate::report::{AuthorityRecord, CaseResult, Distance, Key, Manifest, Report};

struct Evidence<'a> {
    root: &'a Path,
    report: &'a Report,
    calibration: Calibration,
    manifest: &'a Manifest,
    /// An earlier judge's figures and pictures need not match to the bit.
    is_same_judge: bool,
    images: Option<&'a Images>,
}

/// Checks the results of one case, in the report's order.
struct CaseCheck<'a> {
    evidence: &'a Evidence<'a>,
    judge: Judge<'a>,
    sequence_judge: Option<SequenceJudge<'a>>,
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
    // Large cases are judged one at a time, so that memory does not grow with the number of cores.
    let (large, small): (Vec<_>, Vec<_>) = report.share().cases(manifest).partition(|case| case.is_large());
    problems.par_extend(small.into_par_iter().flat_map_iter(check_case));
    problems.extend(large.into_iter().flat_map(check_case));
    problems
}

impl Evidence<'_> {
    fn check_case(&self, case: &Case, indices: &[usize]) -> Vec<Problem> {
        let timeline = case.timeline();
        let mut check = CaseCheck {
            evidence: self,
            // An earlier judge's figures are of every pixel.
            judge: if self.is_same_judge { self.manifest.judge(case) } else { Judge::new(case) },
            sequence_judge: timeline.as_ref().map(|timeline| SequenceJudge::new(case, timeline)),
            results: indices.iter().map(|&index| &self.report.results[index]).collect(),
            last: None,
        };
        let backed_by = |&index: &usize| {
            let CaseResult { artifacts, key, .. } = &self.report.results[index];
            (&artifacts.case, &artifacts.paired_capture, &key.producer)
        };
        let mut problems = Vec::new();
        for group in indices.chunk_by(|one, next| backed_by(one) == backed_by(next)) {
            let backing = match self.backing(&check.judge, &self.report.results[group[0]]) {
                Ok(backing) => backing,
                Err(problem) => {
                    problems.push(problem);
                    continue;
                }
            };
            for &index in group {
                problems
                    .extend(check.result(&self.report.results[index], &backing, &format!("results[{index}]")).err());
            }
        }
        problems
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
}

impl CaseCheck<'_> {
    fn result(&mut self, stored: &CaseResult, backing: &Backing, at: &str) -> Result<(), Problem> {
        let &Evidence { root, report, manifest, is_same_judge, images, .. } = self.evidence;
        let case = self.judge.case;
        let key = manifest.as_declared(&stored.key);
        let adapter = &stored.provenance.adapter;
        if !report.adapters.contains(adapter) || !manifest.keys(case, adapter).contains(&key) {
            return Err(Problem::new(
                "result-mismatch",
                format!("{at}.provenance"),
                "it is not that of the result's adapter",
            ));
        }
        let assembler = Assembler {
            manifest,
            authority: report.authority.as_ref(),
            case,
            key: &key,
            adapter,
            backing,
            resolved_case: &stored.artifacts.case,
            paired_capture: stored.artifacts.paired_capture.as_ref(),
            images,
        };

        let mut picture_check = Ok(());
        let derived = match (&stored.artifacts.capture, &stored.outcome.reason) {
            (Some(capture), _) => {
                let (judged, pipeline_distance) = self.judge_again(&assembler, stored, capture, at)?;
                let listed = pictures::listed(&stored.artifacts, at)?;
                picture_check = pictures::check(root, &listed, is_same_judge.then_some(&judged.previews));
                CaseResult { pipeline_distance, ..judged.filed(case, listed, Some(capture.clone())) }
            }
            (None, Some(reason)) => assembler.blocked(reason.clone()),
            (None, None) => {
                return Err(Problem::new("artifact-missing", at, "only a blocked result may have no capture"));
            }
        };

        // Neither a loss of the device nor a repeat that differed can be derived from the judged images.
        if let Some(other) = stored.variation.as_ref().and_then(|variation| variation.capture.as_ref()) {
            other.read(root)?;
        }
        let mut derived =
            CaseResult { incidents: stored.incidents.clone(), ..derived.varying(stored.variation.clone()) };
        // What the rest of the run made of its causes is checked once every picture has been.
        let mut stored = stored.clone();
        stored.outcome.diagnosis.iter_mut().for_each(Diagnosis::unweigh);
        let stored = &stored;
        if is_same_judge || derived.outcome.figures.is_none() {
            leeway::adopt_wording(&mut derived.outcome, &stored.outcome);
        } else {
            leeway::adopt_figures(&mut derived, stored, at)?;
        }
        // A wrong figure says more than the wrong picture that goes with it.
        compare("result-mismatch", at, stored, &derived).map_or(picture_check, Err)
    }

    /// Also gives the distance from the other pipeline's capture.
    fn judge_again(
        &mut self,
        assembler: &Assembler,
        stored: &CaseResult,
        capture: &Artifact,
        at: &str,
    ) -> Result<(Judged, Option<Distance>), Problem> {
        let load = |artifact: &Artifact, shot: &Case| self.evidence.load(artifact, shot, stored);
        if let Some(judge) = &self.sequence_judge {
            return Ok((assembler.sequence(judge, &frames_of(stored, judge, at)?, load)?, None));
        }
        let capture = load(capture, self.judge.case)?;
        let is_of_engine = self.evidence.manifest.producer == ProducerKind::Engine;
        let generation = is_of_engine.then(|| stored.provenance.device_generation.unwrap_or(0).max(1));
        let judged = assembler.single(&self.judge, &capture, generation);
        let distance = self.distance(&capture, stored);
        self.last = Some((stored.key.clone(), capture));
        Ok((judged, distance))
    }

    fn distance(&self, capture: &Capture, stored: &CaseResult) -> Option<Distance> {
        let baseline = Distance::baseline(&stored.key)?;
        if let Some((_, other)) = self.last.as_ref().filter(|(key, _)| *key == baseline) {
            return Some(Distance::between(capture, other));
        }
        let other = self.results.iter().find(|other| other.key == baseline)?;
        match self.evidence.load(other.artifacts.capture.as_ref()?, self.judge.case, other) {
            Ok(other) => Some(Distance::between(capture, &other)),
            // It is reported with its own result.
            Err(_) => stored.pipeline_distance,
        }
    }
}

/// A sequence's frames as the report lists them, if it lists as many as the case has.
fn frames_of(stored: &CaseResult, judge: &SequenceJudge, at: &str) -> Result<Vec<DrawnFrame<Artifact>>, Problem> {
    let moments = &judge.timeline.moments;
    let image_count: usize = moments.iter().map(|moment| moment.stages.len()).sum();
    if stored.trace.len() != moments.len() || stored.captures.len() != image_count {
        let message = format!("it must have a trace of {} frames, and {image_count} captures", moments.len());
        return Err(Problem::new("frame-missing", at, message));
    }
    let mut images = stored.captures.iter().map(|capture| capture.artifact.clone());
    let mut frames = Vec::new();
    for (record, moment) in stored.trace.iter().zip(moments) {
        frames.push(DrawnFrame {
            facts: record.facts.clone(),
            images: images.by_ref().take(moment.stages.len()).collect(),
        });
    }
    Ok(frames)
}
