//! What one attempt or reference left behind.

use forge_case::document;
use forge_judge::capture::Capture;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::fingerprint::Fingerprint;
use super::plan::{Carrier, Identity, Mode, ReferenceKind};
use super::timing::{Sample, Timing};
use crate::adapter::AdapterClass;
use crate::artifact::Artifact;

pub const QUERY_UNSUPPORTED: &str = "timestamp-query-unsupported";

/// Every reason that a record may give. The list is closed.
pub const REASONS: [(&str, AttemptStatus); 14] = [
    (QUERY_UNSUPPORTED, AttemptStatus::Refused),
    ("timestamp-period-unavailable", AttemptStatus::Refused),
    ("timestamp-write-unavailable", AttemptStatus::Refused),
    ("capture-timeout", AttemptStatus::TimedOut),
    ("invalid-options", AttemptStatus::Incomplete),
    ("capture-capacity-exhausted", AttemptStatus::Incomplete),
    ("capture-already-active", AttemptStatus::Incomplete),
    ("queue-submit-failed", AttemptStatus::Incomplete),
    ("queue-completion-failed", AttemptStatus::Incomplete),
    ("readback-map-failed", AttemptStatus::Incomplete),
    ("device-lost", AttemptStatus::Incomplete),
    ("stale-device-generation", AttemptStatus::Incomplete),
    ("capture-disposed", AttemptStatus::Incomplete),
    ("timestamp-range-invalid", AttemptStatus::Incomplete),
];

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum AttemptStatus {
    /// The GPU was timed.
    Accepted,
    /// A run that claims no GPU time finished.
    AcceptedControl,
    Refused,
    TimedOut,
    Incomplete,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[schemars(rename = "AttemptRecord")]
pub struct Record {
    pub id: String,
    pub parent: Option<String>,
    pub kind: Option<ReferenceKind>,
    /// The ids of its own references.
    pub references: Vec<String>,
    pub lights: u32,
    pub mode: Mode,
    pub carrier: Carrier,
    pub status: AttemptStatus,
    /// A code, unless it was accepted.
    pub reason: Option<String>,
    /// What the engine said of that reason.
    pub detail: Option<String>,
    pub identity: Identity,
    /// Null if no device could be opened.
    pub provenance: Option<Device>,
    /// Null if it did not finish, or timing was omitted.
    pub timing: Option<Timing>,
    /// Null if it did not finish.
    pub output: Option<Output>,
    pub artifacts: Files,
}

/// A device, as it described itself when the attempt ended.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Device {
    /// Counts the devices that the matrix opened, from 1.
    pub serial: u32,
    pub backend: String,
    pub adapter: String,
    pub driver: String,
    pub adapter_class: AdapterClass,
    pub has_compute: bool,
    pub has_timestamps: bool,
    /// How many it made.
    pub timestamp_queries: u64,
    /// How many it drew, warm-up included.
    pub frames: u64,
    /// What binned the last of them.
    pub binner: Option<Binner>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Binner {
    Gpu,
    Cpu,
}

/// What the last frame made.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Output {
    /// The SHA-256 of the `membership` file.
    pub membership_hash: String,
    /// As a result's `rawHash`.
    pub pixel_hash: String,
    pub attempted_total: u32,
    pub overflow: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Files {
    /// This record, less this one descriptor. It is written last.
    pub record: Artifact,
    /// Every sample.
    pub profile: Artifact,
    /// The fingerprint of the light lists, or JSON null.
    pub membership: Artifact,
    /// The frame as EXR, or JSON null.
    pub pixel: Artifact,
}

/// The contents of a `profile` file.
#[derive(Serialize, Deserialize)]
pub struct Samples {
    pub id: String,
    pub samples: Vec<Sample>,
}

impl AttemptStatus {
    pub fn of(mode: Mode, reason: Option<&str>) -> Self {
        match reason {
            None if mode == Mode::Gpu => Self::Accepted,
            None => Self::AcceptedControl,
            Some(code) => REASONS.iter().find(|known| known.0 == code).map_or(Self::Incomplete, |known| known.1),
        }
    }

    pub fn is_finished(self) -> bool {
        matches!(self, Self::Accepted | Self::AcceptedControl)
    }
}

impl Output {
    /// `file` holds `lists`.
    pub fn new(file: &Artifact, lists: &Fingerprint, frame: &Capture) -> Self {
        let (attempted_total, overflow) = (lists.attempted_total, lists.overflow);
        Self { membership_hash: file.sha256.clone(), pixel_hash: frame.raw_hash(), attempted_total, overflow }
    }
}

impl Record {
    /// What its `record` file holds.
    pub fn as_filed(&self) -> Value {
        let mut value = document::to_value(self);
        value["artifacts"].as_object_mut().and_then(|files| files.shift_remove("record"));
        value
    }
}
