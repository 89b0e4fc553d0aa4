//! Makes each declared attempt, one at a time so that none disturbs another's timing, and files its record.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering};

use forge_case::case::Case;
use forge_case::case::workload::{self, Profile};
use forge_case::document;
use forge_case::error::{Reason, Result, interrupted};
use forge_evidence::adapter::{AdapterRecord, Incident};
use forge_evidence::folder::Folder;
use forge_evidence::membership::Collected;
use forge_evidence::membership::TimerProbe;
use forge_evidence::membership::fingerprint::Fingerprint;
use forge_evidence::membership::plan::{Declared, Plan};
use forge_evidence::membership::record::{AttemptStatus, Device, Files, Output, Record, Samples};
use forge_evidence::membership::timing::{Sample, Timing};
use forge_judge::capture::{Capture, Format, exr};
use indicatif::ProgressBar;

/// A renderer that can open fresh devices, and time its light binning on them.
///
/// After a loss of the device, each method starts again on another.
pub trait Rig {
    fn attempt(&self, declared: &Declared, case: &Case, format: Format, profile: Profile) -> Trial;

    /// On a device that has drawn `case`.
    fn probe_timer(&self, case: &Case, format: Format, incidents: &mut Vec<Incident>) -> Option<TimerProbe>;
}

pub struct Trial {
    /// Losses on the way. The other fields are of the last device alone.
    pub incidents: Vec<Incident>,
    pub device: Option<Device>,
    /// A failure's code is one of the closed list.
    pub result: Result<Measured, Reason>,
}

pub struct Measured {
    /// Without the warm-up.
    pub samples: Vec<Sample>,
    pub fingerprint: Fingerprint,
    pub capture: Capture,
}

pub fn run(
    (rig, adapter): (&dyn Rig, &AdapterRecord),
    (plan, format, source_head): (&Plan, Format, Option<&str>),
    folder: &Folder,
    progress: &ProgressBar,
    stop: &AtomicBool,
) -> Result<Collected> {
    let (profile, mut serials) = (plan.identity.profile, 1..);
    let mut incidents = BTreeMap::<String, Vec<Incident>>::new();
    let mut attempt = |declared: &Declared| {
        if stop.load(Ordering::Relaxed) {
            return Err(interrupted());
        }
        progress.set_message(declared.id.clone());
        let mut trial = rig.attempt(declared, &workload::case(declared.lights, profile.side), format, profile);
        incidents.insert(declared.id.clone(), trial.incidents.clone());
        trial.device = trial.device.zip(serials.next()).map(|(device, serial)| Device { serial, ..device });
        progress.inc(1);
        file(declared, trial, plan, source_head, folder)
    };
    let records = plan.attempts.iter().map(&mut attempt).collect::<Result<_>>()?;
    let references = plan.references.iter().map(&mut attempt).collect::<Result<_>>()?;
    let case = workload::case(workload::LIGHT_COUNTS[0], profile.side);
    let timer = rig.probe_timer(&case, format, incidents.entry("timer".into()).or_default());
    incidents.retain(|_, losses| !losses.is_empty());
    let timer_artifact = folder.stage("membership/timer", "json", document::to_text(&timer).as_bytes())?;
    Ok(Collected { adapter: adapter.clone(), timer, timer_artifact, records, references, incidents })
}

fn file(declared: &Declared, trial: Trial, plan: &Plan, source_head: Option<&str>, folder: &Folder) -> Result<Record> {
    let stage = |name: &str, ending, contents: &[u8]| {
        folder.stage(&format!("membership/{}/{name}", declared.id), ending, contents)
    };
    let (measured, reason) = (trial.result.as_ref().ok(), trial.result.as_ref().err());
    let samples =
        Samples { id: declared.id.clone(), samples: measured.map_or(Vec::new(), |measured| measured.samples.clone()) };
    let profile = stage("profile", "json", document::to_text(&samples).as_bytes())?;
    let lists = document::to_value(&measured.map(|measured| &measured.fingerprint)).to_string();
    let membership = stage("membership", "json", lists.as_bytes())?;
    let pixel = match measured {
        Some(measured) => stage("pixel", "exr", &exr::encode(&measured.capture))?,
        None => stage("pixel", "json", b"null")?,
    };
    let mut record = Record {
        id: declared.id.clone(),
        parent: declared.parent.clone(),
        kind: declared.kind,
        references: plan.references_of(&declared.id).map(|reference| reference.id.clone()).collect(),
        lights: declared.lights,
        mode: declared.mode,
        carrier: declared.carrier,
        status: AttemptStatus::of(declared.mode, reason.map(|reason| &*reason.code)),
        reason: reason.map(|reason| reason.code.clone()),
        detail: reason.map(|reason| reason.detail.clone()),
        identity: plan.identity_at(source_head),
        provenance: trial.device,
        timing: Timing::of(&samples.samples),
        output: measured.map(|measured| Output::new(&membership, &measured.fingerprint, &measured.capture)),
        // The record's own descriptor is not in its file, so any will do until that is written.
        artifacts: Files { record: profile.clone(), profile, membership, pixel },
    };
    record.artifacts.record = stage("record", "json", document::to_text(&record.as_filed()).as_bytes())?;
    Ok(record)
}
