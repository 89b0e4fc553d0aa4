//! The timing matrix: evidence that the GPU's light binning was really timed, and that timing changed nothing.

pub mod fingerprint;
mod gates;
pub mod plan;
pub mod record;
mod timer;
pub mod timing;

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::adapter::{AdapterRecord, Incident};
use crate::artifact::Artifact;
pub use fingerprint::Fingerprint;
pub use gates::{Assessment, Gate};
pub(crate) use gates::{Audit, Sound};
pub use plan::{Carrier, Declared, Mode, Plan};
pub use record::{Binner, Device, Record};
pub use timer::TimerProbe;
pub use timing::{CpuIntervals, Quartiles, Sample, Ticks};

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
