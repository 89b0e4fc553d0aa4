//! The timing matrix: evidence that the GPU's light binning was really timed, and that timing changed nothing.

mod audit;
mod fingerprint;
mod gates;
mod matrix;
mod plan;
mod record;
mod timer;
mod timing;

use std::collections::BTreeMap;
use std::path::Path;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::evidence::{Artifact, CaseResult, Manifest};
use crate::producer::{AdapterRecord, Incident};
pub use gates::{Assessment, Gate};
pub use matrix::{Rig, run};
pub use plan::{Plan, ProfileName};
use record::Record;
pub use timer::TimerProbe;
pub use timing::Quartiles;
#[cfg(feature = "engine")]
pub use {
    fingerprint::Fingerprint,
    matrix::{Measured, Trial},
    plan::{Carrier, Declared, Mode, Profile},
    record::{Binner, Device},
    timing::{CpuIntervals, Sample, Ticks},
};

/// What a run of the matrix collected.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Collected {
    /// The native adapter.
    pub adapter: AdapterRecord,
    /// Null if that adapter has no timestamps.
    pub timer: Option<TimerProbe>,
    /// A file that holds `timer`.
    #[serde(rename = "timerArtifact")]
    pub timer_artifact: Artifact,
    /// One for each attempt.
    pub records: Vec<Record>,
    /// Two for each GPU attempt on the native adapter.
    pub references: Vec<Record>,
    /// Losses of a device, by the id of the record that was being made, or `timer`. Each was begun again on another.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub incidents: BTreeMap<String, Vec<Incident>>,
}

/// The timing matrix, and what follows from it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[schemars(deny_unknown_fields)]
pub struct Membership {
    #[serde(flatten)]
    pub assessment: Assessment,
    #[serde(flatten)]
    pub collected: Collected,
}

/// The rest of the evidence, which the matrix is held to.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    /// Canonical.
    pub root: &'a Path,
    pub manifest: &'a Manifest,
    pub plan: &'a Plan,
    pub source_head: Option<&'a str>,
    pub adapters: &'a [AdapterRecord],
    pub results: &'a [CaseResult],
}

impl Collected {
    /// A run and `validate` both reach their conclusion here, from the files.
    pub fn assess(&self, context: Context) -> Assessment {
        Assessment::new(self, &audit::audit(self, context))
    }
}
