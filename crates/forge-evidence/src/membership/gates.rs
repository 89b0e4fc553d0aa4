//! What the matrix proves: counts, statistics, and the gates that hold.

use forge_case::case::workload::LIGHT_COUNTS;
use forge_judge::outcome::Verdict;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::plan::Carrier;
use super::record::{AttemptStatus, Record};
use super::timing::{Quartiles, Sample};
use super::{Collected, TimerProbe};
use crate::adapter::AdapterClass;
use crate::problem::Problem;

const GPU_ATTEMPTS: u32 = 16;

/// Each holds only if those before it do.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "clap", value(rename_all = "camelCase"))]
pub enum Gate {
    Valid,
    TruthfulnessReady,
    CompleteMatrixReady,
    OptimizationReleaseReady,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Assessment {
    /// There are no errors. An honest refusal is valid.
    pub valid: bool,
    /// The same as `valid`.
    pub truthfulness_ready: bool,
    /// Also, every attempt ended as declared, with ticks that vary and frames that are right.
    pub complete_matrix_ready: bool,
    /// Also, the timer follows work and the adapter is hardware.
    pub optimization_release_ready: bool,
    pub counts: Counts,
    pub errors: Vec<Problem>,
    /// Null if the matrix is complete.
    pub blocker: Option<Blocker>,
    /// Every reason against each gate.
    pub reasons: Reasons,
    /// Whether a large known load took more ticks than a small one, by enough.
    pub timer_responsive: bool,
    pub by_lights: Vec<ByLights>,
}

/// Records, and the attempts with no error by how they ended.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[schemars(rename = "MembershipCounts")]
pub struct Counts {
    pub top_level: u32,
    pub nested: u32,
    pub accepted_gpu: u32,
    pub accepted_control: u32,
    pub refused: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Blocker {
    pub code: String,
    pub expected: String,
    pub hint: String,
    pub accepted_gpu: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Reasons {
    pub valid: Vec<String>,
    pub truthfulness_ready: Vec<String>,
    pub complete_matrix_ready: Vec<String>,
    pub optimization_release_ready: Vec<String>,
}

/// All samples on the native adapter at one light count.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct ByLights {
    pub lights: u32,
    /// The compute pass, by the GPU's clock.
    pub gpu: Option<Quartiles>,
    /// The CPU's binner.
    pub cpu_binning: Option<Quartiles>,
    pub attempted_total: Option<u32>,
    pub overflow: bool,
}

/// What was found in the matrix's files.
pub(crate) struct Audit<'a> {
    pub errors: Vec<Problem>,
    /// Records in which nothing is wrong.
    pub sound: Vec<Sound<'a>>,
}

pub(crate) struct Sound<'a> {
    pub record: &'a Record,
    pub samples: Vec<Sample>,
    /// Whether it and its references ended as the plan expects.
    pub is_as_expected: bool,
    /// Whether its frame, if it has one, is one that the oracle accepts.
    pub is_drawn_right: bool,
}

impl Assessment {
    pub(crate) fn new(collected: &Collected, Audit { errors, sound }: &Audit) -> Self {
        let attempts = || sound.iter().filter(|sound| sound.record.parent.is_none());
        let count = |status| attempts().filter(|sound| sound.record.status == status).count() as u32;
        let counts = Counts {
            top_level: collected.records.len() as u32,
            nested: collected.references.len() as u32,
            accepted_gpu: count(AttemptStatus::Accepted),
            accepted_control: count(AttemptStatus::AcceptedControl),
            refused: count(AttemptStatus::Refused),
        };
        let by_lights = Vec::from(LIGHT_COUNTS.map(|lights| ByLights::new(lights, sound)));
        let (repeated, largest) = by_lights.split_at(by_lights.len() - 1);
        let timer_responsive = collected.timer.as_ref().is_some_and(TimerProbe::is_responsive);

        let against_truth = extended(&[], errors.iter().map(|error| (false, &*error.code)));
        let unexpected = || sound.iter().filter(|sound| !sound.is_as_expected);
        let conditions = [
            (counts.accepted_gpu == GPU_ATTEMPTS, "accepted-gpu-matrix-incomplete"),
            (unexpected().next().is_none(), "outcome-unexpected"),
            (repeated.iter().all(|at| at.gpu.is_none_or(|gpu| gpu.min_ns < gpu.max_ns)), "ticks-constant"),
            (largest[0].overflow, "overflow-missing"),
            (sound.iter().all(|sound| sound.is_drawn_right), "frame-not-accepted"),
        ];
        let given = unexpected().filter_map(|sound| Some((false, sound.record.reason.as_deref()?)));
        let against_matrix = extended(&against_truth, conditions.into_iter().chain(given));
        let is_hardware = collected.adapter.adapter_class == AdapterClass::Hardware;
        let against_release =
            extended(&against_matrix, [(timer_responsive, "timer-unresponsive"), (is_hardware, "software-adapter")]);

        Self {
            valid: against_truth.is_empty(),
            truthfulness_ready: against_truth.is_empty(),
            complete_matrix_ready: against_matrix.is_empty(),
            optimization_release_ready: against_release.is_empty(),
            counts,
            errors: errors.clone(),
            blocker: (!against_matrix.is_empty()).then(|| Blocker {
                code: "accepted-gpu-matrix-incomplete".into(),
                expected: format!("{GPU_ATTEMPTS} GPU attempts with measured ticks, each with both references"),
                hint: "use an adapter with compute shaders and timestamp queries; each record gives its own reason"
                    .into(),
                accepted_gpu: counts.accepted_gpu,
            }),
            reasons: Reasons {
                valid: against_truth.clone(),
                truthfulness_ready: against_truth,
                complete_matrix_ready: against_matrix,
                optimization_release_ready: against_release,
            },
            timer_responsive,
            by_lights,
        }
    }

    pub fn against(&self, gate: Gate) -> &[String] {
        match gate {
            Gate::Valid => &self.reasons.valid,
            Gate::TruthfulnessReady => &self.reasons.truthfulness_ready,
            Gate::CompleteMatrixReady => &self.reasons.complete_matrix_ready,
            Gate::OptimizationReleaseReady => &self.reasons.optimization_release_ready,
        }
    }

    pub fn verdict(&self) -> Verdict {
        match (self.valid, self.complete_matrix_ready) {
            (false, _) => Verdict::Fail,
            (true, false) => Verdict::Blocked,
            (true, true) => Verdict::Pass,
        }
    }
}

/// `reasons`, then the code of each condition that does not hold, once.
fn extended<'a>(reasons: &[String], conditions: impl IntoIterator<Item = (bool, &'a str)>) -> Vec<String> {
    let mut reasons = reasons.to_vec();
    for (holds, code) in conditions {
        if !holds && !reasons.iter().any(|reason| reason == code) {
            reasons.push(code.into());
        }
    }
    reasons
}

impl ByLights {
    fn new(lights: u32, sound: &[Sound]) -> Self {
        let records =
            || sound.iter().filter(|sound| (sound.record.lights, sound.record.carrier) == (lights, Carrier::Native));
        let samples = || records().flat_map(|sound| &sound.samples);
        let output = records().find_map(|sound| sound.record.output.as_ref());
        Self {
            lights,
            gpu: Quartiles::of(samples().filter_map(|sample| Some(sample.gpu.as_ref()?.duration_ns))),
            cpu_binning: Quartiles::of(samples().filter_map(|sample| sample.cpu.binning_ns)),
            attempted_total: output.map(|output| output.attempted_total),
            overflow: output.is_some_and(|output| output.overflow),
        }
    }
}
