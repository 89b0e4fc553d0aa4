//! The timing matrix's attempts, each on a fresh device.

use std::borrow::Cow;
use std::time::Duration;

use forge_case::case::workload::Profile;
use forge_case::case::{Case, Pipeline};
use forge_case::error::Reason;
use forge_case::text::word;
use forge_evidence::adapter::{AdapterClass, AdapterRecord, Incident};
use forge_evidence::membership::{
    Binner, Carrier, CpuIntervals, Declared, Device, Fingerprint, Mode, Sample, Ticks, TimerProbe,
};
use forge_judge::capture::Format;
use forge_player::protocol::{self, Answer, Clock, DeviceKind, Opening, Request, State};

use super::{Engine, capture, incidents, way};
use crate::matrix::{Measured, Rig, Trial};

impl Rig for Engine {
    fn attempt(&self, declared: &Declared, case: &Case, format: Format, profile: Profile) -> Trial {
        let kind = match declared.carrier {
            Carrier::Native => DeviceKind::Full,
            Carrier::Webgl2 => DeviceKind::Webgl2Limits,
            Carrier::Null => DeviceKind::Null,
        };
        let clock = match declared.mode {
            Mode::Gpu => Clock::Gpu,
            Mode::CpuControl => Clock::Cpu,
            Mode::Omitted => Clock::None,
        };
        let (opening, way) = (Opening { device: kind, ..Opening::default() }, way(case, Pipeline::Hdrp, format));
        let mut incidents = Vec::new();
        let tried = incidents::on_fresh_device(&*self.carrier, opening, &mut incidents, |session, _| {
            let answer = session.ask(Request::Measure { scene: Cow::Borrowed(&case.scene), way, clock, profile });
            (answer.map(measured), device(self.carrier.record(), session.state()))
        });
        match tried {
            Ok((result, device)) => Trial { incidents, device: Some(device), result: result.map_err(as_recorded) },
            Err(reason) => Trial { incidents, device: None, result: Err(as_recorded(reason)) },
        }
    }

    fn probe_timer(&self, case: &Case, format: Format, incidents: &mut Vec<Incident>) -> Option<TimerProbe> {
        let way = way(case, Pipeline::Hdrp, format);
        let probed = incidents::on_fresh_device(&*self.carrier, Opening::default(), incidents, |session, _| {
            session.ask(Request::WarmUp { scene: Cow::Borrowed(&case.scene), way }).ok()?;
            TimerProbe::measure(|load| session.ask(Request::TimeKnownLoad(load)).ok()?.samples.pop().map(sample))
        });
        probed.ok()?
    }
}

/// A record's reasons are a closed list, which has no word for a device or a browser that did not start.
fn as_recorded(reason: Reason) -> Reason {
    match forge_evidence::membership::record::REASONS.iter().any(|(code, _)| *code == reason.code) {
        true => reason,
        false => Reason { code: "queue-submit-failed".into(), ..reason },
    }
}

fn measured(Answer { mut images, samples, lists, .. }: Answer) -> Measured {
    let fingerprint = Fingerprint::new(
        lists.light_count,
        lists.grid,
        &lists.offsets_and_counts,
        lists.attempted_total,
        lists.capacity,
        &lists.light_indices,
    );
    Measured { samples: samples.into_iter().map(sample).collect(), fingerprint, capture: capture(images.remove(0)) }
}

fn sample(timing: protocol::Sample) -> Sample {
    let ns = |duration: Duration| duration.as_nanos() as f64;
    Sample {
        gpu: timing.ticks.and_then(|(begin, end, period_ns)| Ticks::new(begin, end, period_ns.into())),
        cpu: CpuIntervals {
            binning_ns: timing.binning.map(ns),
            encode_ns: ns(timing.encode),
            submit_ns: ns(timing.submit),
            queue_wait_ns: ns(timing.queue_wait),
            readback_wait_ns: timing.readback_wait.map(ns),
        },
    }
}

/// WebGPU tells the engine less of its adapter than it tells a page, so a browser's is as its record has it.
fn device(record: &AdapterRecord, state: &State) -> Device {
    let own = state.adapter.clone();
    let (backend, adapter, driver, adapter_class) = match record.backend.is_of_browser() && own.backend != "noop" {
        true => (word(&record.backend), record.adapter.clone(), record.driver.clone(), record.adapter_class),
        false if own.is_hardware => (own.backend, own.name, own.driver, AdapterClass::Hardware),
        false => (own.backend, own.name, own.driver, AdapterClass::Software),
    };
    Device {
        serial: 0,
        backend,
        adapter,
        driver,
        adapter_class,
        has_compute: state.has_compute,
        has_timestamps: state.has_timestamps,
        timestamp_queries: state.timestamp_queries,
        frames: state.frames,
        binner: state.is_binned_on_gpu.map(|is_on_gpu| if is_on_gpu { Binner::Gpu } else { Binner::Cpu }),
    }
}
