//! Checks that what a record says of itself is what its device could have done.

use forge_case::text::word;

use super::{Collected, Context};
use crate::membership::plan::{Carrier, Mode};
use crate::membership::record::{AttemptStatus, Binner, Device, QUERY_UNSUPPORTED, REASONS, Record};
use crate::problem::{Problem, compare};

pub(super) fn check_run(collected: &Collected, context: Context) -> Vec<Problem> {
    let mut problems = Vec::new();
    if !context.adapters.contains(&collected.adapter) {
        problems.push(Problem::new(
            "provenance-mismatch",
            "membership.adapter",
            "it is not one of the report's adapters",
        ));
    }
    let samples = collected.timer.iter().flat_map(|probe| probe.small.samples.iter().chain(&probe.large.samples));
    let fault = samples.filter_map(|sample| sample.gpu.as_ref()?.fault()).next();
    problems.extend(fault.map(|fault| Problem::new("timestamp-range-invalid", "membership.timer", fault)));
    if collected.timer.as_ref().is_some_and(|probe| !probe.is_complete()) {
        problems.push(Problem::new("profile-incomplete", "membership.timer", "samples are missing"));
    }
    let filed =
        collected.timer_artifact.read(context.root).map(|file| serde_json::from_slice(&file).unwrap_or_default());
    problems.extend(
        filed.map_or_else(Some, |filed| compare("provenance-mismatch", "membership.timer", &collected.timer, &filed)),
    );
    problems
}

pub(super) fn check(record: &Record, at: &str, collected: &Collected, context: Context) -> Vec<Problem> {
    let identity = context.plan.identity_at(context.source_head);
    let mut problems =
        Vec::from_iter(compare("provenance-mismatch", &format!("{at}.identity"), &record.identity, &identity));
    let mut require = |holds: bool, code: &str, message: &str| {
        problems.extend((!holds).then(|| Problem::new(code, at, format!("{} {message}", record.id))));
    };

    let (reason, is_finished) = (record.reason.as_deref(), record.status.is_finished());
    let gpu = record.timing.as_ref().and_then(|timing| timing.gpu.as_ref());
    require(
        gpu.is_some() == (record.status == AttemptStatus::Accepted),
        "provenance-mismatch",
        if gpu.is_some() {
            "has GPU ticks, but is not an accepted GPU run"
        } else {
            "is accepted as a GPU run, but has no GPU ticks"
        },
    );
    if let Some(fault) = gpu.and_then(|gpu| gpu.median.fault()) {
        require(false, "timestamp-range-invalid", &format!("is not timed: {fault}"));
    }
    require(
        reason.is_none_or(|reason| REASONS.iter().any(|known| known.0 == reason))
            && record.status == AttemptStatus::of(record.mode, reason)
            && record.output.is_some() == is_finished,
        "terminal-record-incomplete",
        &format!("is {}, which does not follow from its mode, reason and output", word(&record.status)),
    );
    match &record.provenance {
        None => require(
            record.status == AttemptStatus::Incomplete,
            "provenance-missing",
            "does not say what device it ran on",
        ),
        Some(device) => {
            for (holds, message) in device_claims(record, device, collected, context) {
                require(holds, "provenance-mismatch", message);
            }
        }
    }
    problems
}

fn device_claims(
    record: &Record,
    device: &Device,
    collected: &Collected,
    context: Context,
) -> [(bool, &'static str); 6] {
    let (native, profile) = (&collected.adapter, context.plan.identity.profile);
    let is_its_carrier = match record.carrier {
        Carrier::Null => device.backend == "noop" && !device.has_timestamps,
        Carrier::Webgl2 if device.has_compute || device.has_timestamps => false,
        _ => {
            (&device.adapter, &device.driver, device.adapter_class, &device.backend)
                == (&native.adapter, &native.driver, native.adapter_class, &word(&native.backend))
        }
    };
    let (is_finished, is_timed) = (record.status.is_finished(), record.status == AttemptStatus::Accepted);
    let binner = if record.mode == Mode::CpuControl || !device.has_compute { Binner::Cpu } else { Binner::Gpu };
    let queries = if is_timed { device.frames.saturating_mul(2) } else { 0 };
    [
        (is_its_carrier, "did not run on the device that it names"),
        (
            !is_timed || device.has_timestamps && device.has_compute,
            "claims GPU time on a device that cannot measure it",
        ),
        (!is_finished || device.binner == Some(binner), "was not binned as its mode says"),
        (!is_finished || device.timestamp_queries == queries, "did not make the timestamp queries that its mode needs"),
        (
            !is_finished || device.frames == u64::from(profile.warm_up_frames + profile.frames),
            "did not draw the profile's frames",
        ),
        (
            record.reason.as_deref() != Some(QUERY_UNSUPPORTED) || !device.has_timestamps,
            "was refused timestamps by a device that has them",
        ),
    ]
}
