//! Derives each result again from its files, and compares it with what the report says.

use std::collections::HashMap;
use std::io::Cursor;
use std::path::Path;

use image::codecs::png::PngDecoder;
use image::{DynamicImage, ImageDecoder, RgbImage};
use rayon::prelude::*;

use super::{JUDGE_CHANGED, Problem, compare};
use crate::calibration::{AUTHORITY_FILE, Backing, Calibration};
use crate::capture::{Capture, exr};
use crate::case::Case;
use crate::document;
use crate::evidence::{Artifacts, AuthorityRecord, CaseResult, Distance, Manifest, Outcome, Provenance, Report};
use crate::judge::{Judge, Previews};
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
}

pub(super) fn check(root: &Path, manifest: &Manifest, report: &Report, is_same_judge: bool) -> Vec<Problem> {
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
    let evidence = Evidence { root, report, calibration, manifest, is_same_judge };
    let check_case = |case: &Case| evidence.check_case(case, results_of.get(&*case.case_id).map_or(&[], Vec::as_slice));
    // Large images are judged one at a time, so that memory does not grow with the number of cores.
    let (large, small): (Vec<_>, Vec<_>) =
        manifest.cases.iter().map(|declared| &declared.case).partition(|case| case.pixel_count() > LARGE_PIXELS);
    problems.par_extend(small.into_par_iter().flat_map_iter(check_case));
    problems.extend(large.into_iter().flat_map(check_case));
    problems
}

impl Evidence<'_> {
    fn check_case(&self, case: &Case, indices: &[usize]) -> Vec<Problem> {
        let (judge, mut shared) = (Judge::new(case), None);
        let siblings: Vec<&CaseResult> = indices.iter().map(|&index| &self.report.results[index]).collect();
        let check = |&index: &usize| {
            let (stored, at) = (&self.report.results[index], format!("results[{index}]"));
            let files = (&stored.artifacts.case, &stored.artifacts.paired_capture, &stored.key.producer);
            shared.take_if(|(checked, _)| *checked != files);
            let (_, backing) = shared.get_or_insert_with(|| (files, self.backing(&judge, stored)));
            backing
                .as_ref()
                .map_err(Problem::clone)
                .and_then(|backing| self.check_result(&judge, backing, stored, &siblings, &at))
                .err()
        };
        indices.iter().filter_map(check).collect()
    }

    /// Checks the files that every result of a case shares.
    fn backing(&self, judge: &Judge, CaseResult { artifacts, key, .. }: &CaseResult) -> Result<Backing, Problem> {
        let case = judge.case;
        let resolved = document::parse::<Case>(&artifacts.case.read(self.root)?, &artifacts.case.path);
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

    fn check_result(
        &self,
        judge: &Judge,
        backing: &Backing,
        stored: &CaseResult,
        siblings: &[&CaseResult],
        at: &str,
    ) -> Result<(), Problem> {
        let (case, key) = (judge.case, self.manifest.as_declared(&stored.key));
        let adapter = (self.report.adapters.iter())
            .find(|adapter| (&adapter.adapter_label, adapter.backend) == (&key.adapter_label, key.backend));
        let Some(adapter) = adapter else { return Ok(()) };
        let capture = self.capture_of(case, stored)?;
        let is_drawn_here = capture.is_some() && self.manifest.producer == ProducerKind::Engine;
        let generation = is_drawn_here.then(|| stored.provenance.device_generation.unwrap_or(0).max(1));
        let format = capture.as_ref().map(|capture| capture.format);
        let provenance = Provenance::new(case, &key, adapter, format, generation, self.report.authority.as_ref());

        let (mut outcome, mut previews, mut pipeline_distance, mut artifacts) =
            (None, None, None, stored.artifacts.clone());
        if let Some(capture) = &capture {
            let judgement =
                judge.diagnose(self.manifest.convention(), capture, &provenance.stages, adapter.subpixel_bits);
            outcome = Some(Outcome::judged(case, &key.convention, backing, &judgement));
            previews = Some(judgement.previews);
            let baseline =
                Distance::baseline(&key).and_then(|baseline| siblings.iter().find(|other| other.key == baseline));
            pipeline_distance = match baseline.map(|other| self.capture_of(case, other)) {
                Some(Ok(Some(other))) => Some(Distance::between(capture, &other)),
                // It is reported with its own result.
                Some(Err(_)) => stored.pipeline_distance,
                _ => None,
            };
        } else {
            (artifacts.expected, artifacts.observed, artifacts.difference) = (None, None, None);
        }
        let raw_hash = capture.as_ref().map(Capture::raw_hash);
        let outcome = outcome.or_else(|| stored.outcome.reason.clone().map(Outcome::not_captured));
        let outcome =
            outcome.ok_or_else(|| Problem::new("artifact-missing", at, "only a blocked result may have no capture"))?;

        let outcome = self.as_stored(outcome, &stored.outcome, at)?;
        let derived =
            CaseResult { pipeline_distance, ..CaseResult::new(case, key, outcome, provenance, raw_hash, artifacts) };
        compare("result-mismatch", at, stored, &derived).map_or(Ok(()), Err)?;
        previews.map_or(Ok(()), |previews| self.check_previews(&previews, &stored.artifacts, at))
    }

    fn capture_of(&self, case: &Case, result: &CaseResult) -> Result<Option<Capture>, Problem> {
        let Some(artifact) = &result.artifacts.capture else { return Ok(None) };
        let wrong = |message| Problem::new("capture-mismatch", &artifact.path, message);
        let capture = exr::decode(&artifact.read(self.root)?, [case.scene.width, case.scene.height], None)
            .map_err(|reason| wrong(reason.detail))?;
        let claimed =
            if self.manifest.producer == ProducerKind::External { result.provenance.format } else { result.key.format };
        match claimed.filter(|claimed| claimed.filed_as() == capture.format) {
            Some(format) => Ok(Some(Capture { format, ..capture })),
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

fn shows(png: &[u8], image: &RgbImage) -> bool {
    let decoder = PngDecoder::new(Cursor::new(png)).ok().filter(|decoder| decoder.dimensions() == image.dimensions());
    decoder
        .and_then(|decoder| DynamicImage::from_decoder(decoder).ok())
        .is_some_and(|decoded| decoded.as_rgb8() == Some(image))
}
