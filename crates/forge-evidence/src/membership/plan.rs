//! Every attempt of the matrix and its expected outcome, declared before any is made.

use std::collections::BTreeMap;

use forge_case::case::workload::{self, Profile, ProfileName};
use forge_case::text::word;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::record::{AttemptStatus, QUERY_UNSUPPORTED};

/// GPU attempts at each of the workload's light counts.
const REPEATS: [u32; 4] = [5, 5, 5, 1];
const CONTROL_LIGHTS: u32 = 128;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "MembershipPlan")]
pub struct Plan {
    pub identity: Identity,
    pub attempts: Vec<Declared>,
    pub references: Vec<Declared>,
}

/// What every record must be of.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Identity {
    pub source_head: Option<String>,
    /// The graphics layer that carries the work.
    pub carrier: String,
    pub workload: String,
    pub profile: Profile,
    /// The hash of each of the workload's cases.
    pub artifact_hashes: BTreeMap<String, String>,
}

/// One run of the workload on a fresh device.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[schemars(rename = "DeclaredAttempt")]
pub struct Declared {
    pub id: String,
    /// The attempt that a reference vouches for.
    pub parent: Option<String>,
    pub kind: Option<ReferenceKind>,
    pub lights: u32,
    pub mode: Mode,
    pub carrier: Carrier,
    pub expected_status: AttemptStatus,
    pub expected_reason: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum ReferenceKind {
    /// Its membership hash must equal its parent's.
    CpuMembership,
    /// Its pixel hash must equal its parent's.
    TimingOmittedPixel,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Mode {
    Gpu,
    CpuControl,
    Omitted,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Carrier {
    Native,
    /// The native adapter, with WebGL2's limits and no optional feature.
    Webgl2,
    /// wgpu's noop backend.
    Null,
}

impl Plan {
    pub fn new(profile: ProfileName, source_head: Option<String>) -> Self {
        let (mut attempts, mut references) = (Vec::new(), Vec::new());
        for (lights, repeats) in workload::LIGHT_COUNTS.into_iter().zip(REPEATS) {
            for repeat in 1..=repeats {
                let id = format!("gpu-{lights}-{repeat}");
                for (kind, mode) in [
                    (ReferenceKind::CpuMembership, Mode::CpuControl),
                    (ReferenceKind::TimingOmittedPixel, Mode::Omitted),
                ] {
                    let reference = Declared::new(format!("{id}-{}", word(&kind)), lights, mode, Carrier::Native);
                    references.push(Declared { parent: Some(id.clone()), kind: Some(kind), ..reference });
                }
                attempts.push(Declared::new(id, lights, Mode::Gpu, Carrier::Native));
            }
        }
        for (mode, carrier) in [
            (Mode::CpuControl, Carrier::Native),
            (Mode::CpuControl, Carrier::Webgl2),
            (Mode::Gpu, Carrier::Webgl2),
            (Mode::Gpu, Carrier::Null),
        ] {
            let id = format!("{}-{CONTROL_LIGHTS}-{}", word(&mode), word(&carrier));
            attempts.push(Declared::new(id, CONTROL_LIGHTS, mode, carrier));
        }
        let identity = Identity {
            source_head,
            carrier: "wgpu".into(),
            workload: "nine-cubes-seed-13".into(),
            profile: profile.profile(),
            artifact_hashes: profile.cases().iter().map(|case| (case.case_id.clone(), case.hash())).collect(),
        };
        Self { identity, attempts, references }
    }

    pub fn references_of<'a>(&'a self, id: &'a str) -> impl Iterator<Item = &'a Declared> {
        self.references.iter().filter(move |reference| reference.parent.as_deref() == Some(id))
    }

    /// The identity of a run of `source_head`, which the plan itself may leave open.
    pub fn identity_at(&self, source_head: Option<&str>) -> Identity {
        Identity { source_head: source_head.map(String::from), ..self.identity.clone() }
    }
}

impl Declared {
    fn new(id: String, lights: u32, mode: Mode, carrier: Carrier) -> Self {
        let expected_reason = (mode == Mode::Gpu && carrier != Carrier::Native).then(|| QUERY_UNSUPPORTED.to_owned());
        let expected_status = AttemptStatus::of(mode, expected_reason.as_deref());
        Self { id, parent: None, kind: None, lights, mode, carrier, expected_status, expected_reason }
    }
}
