//! The verdict on one image. A run, `validate` and `Check` all reach it here.

use forge_case::case::Case;
use forge_case::convention;
use forge_case::error::{Reason, Status};
use forge_oracle::{Convention, Sampling};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::calibration::Backing;
use crate::capture::{Capture, Store};
use crate::insensitive;
use crate::judge::{Diagnosis, Figures, Judge, Judgement, Mismatch, Previews};

/// How a result stands, best first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[must_use]
#[non_exhaustive]
pub enum Verdict {
    /// Every pixel is one that a correct renderer may draw.
    Pass,
    /// Evidence is missing, or would prove nothing.
    Blocked,
    /// The renderer is wrong.
    Fail,
}

impl From<Verdict> for Status {
    fn from(verdict: Verdict) -> Self {
        match verdict {
            Verdict::Pass => Self::Pass,
            Verdict::Blocked => Self::Blocked,
            Verdict::Fail => Self::Failed,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Confidence {
    /// A capture of real three.js drawing the same case also fits the oracle.
    High,
    /// The oracle alone.
    Medium,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Outcome {
    pub verdict: Verdict,
    /// Why the result is blocked; otherwise null.
    pub reason: Option<Reason>,
    pub confidence: Confidence,
    /// True only for a pass with high confidence, under one of three's conventions.
    pub parity: bool,
    /// Absent if nothing was captured.
    #[serde(flatten)]
    pub figures: Option<Figures>,
    /// Null unless something is wrong.
    pub diagnosis: Option<Diagnosis>,
}

/// What a capture is held to, besides its case.
#[derive(Clone, Copy)]
pub struct Terms<'a> {
    /// The convention's name.
    pub convention: &'a str,
    pub choices: Convention,
    pub backing: &'a Backing,
}

impl Terms<'_> {
    /// Judges and diagnoses a capture that passed through `stores`.
    pub fn assess(self, judge: &Judge, capture: &Capture, stores: &[Store], sampling: Sampling) -> (Outcome, Previews) {
        let judgement = judge.diagnose(self.choices, capture, stores, sampling);
        (Outcome::judged(judge.case, self, &judgement), judgement.previews)
    }
}

impl Outcome {
    pub(crate) fn judged(case: &Case, Terms { convention, backing, .. }: Terms, judgement: &Judgement) -> Self {
        let (verdict, reason) = match backing {
            Backing::Missing(reason) => (Verdict::Blocked, Some(reason.clone())),
            _ if judgement.diagnosis.is_some() => (Verdict::Fail, None),
            _ if judgement.gap.is_some() => (Verdict::Blocked, judgement.gap.clone()),
            _ if judgement.is_sensitive || case.expect_dark => (Verdict::Pass, None),
            _ => (Verdict::Blocked, Some(insensitive::reason(&case.scene, judgement.figures.coverage.as_ref()))),
        };
        let is_paired = matches!(backing, Backing::Paired(_));
        Self {
            verdict,
            reason,
            confidence: if is_paired { Confidence::High } else { Confidence::Medium },
            parity: is_paired && verdict == Verdict::Pass && convention::is_of_three(convention),
            figures: Some(judgement.figures.clone()),
            diagnosis: judgement.diagnosis.clone(),
        }
    }

    /// Facts that are wrong fail a result whatever its pixels.
    pub fn overruled(self, mismatches: Vec<Mismatch>) -> Self {
        if mismatches.is_empty() {
            return self;
        }
        let mut failed = self.failed();
        failed.diagnosis.get_or_insert_default().mismatches = mismatches;
        failed
    }

    pub fn failed(self) -> Self {
        Self {
            verdict: Verdict::Fail,
            reason: None,
            parity: false,
            diagnosis: Some(self.diagnosis.unwrap_or_default()),
            ..self
        }
    }

    /// The producer gave no capture.
    pub fn not_captured(reason: Reason) -> Self {
        let (verdict, confidence) = (Verdict::Blocked, Confidence::Medium);
        Self { verdict, reason: Some(reason), confidence, parity: false, figures: None, diagnosis: None }
    }
}
