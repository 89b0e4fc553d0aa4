//! The timing matrix's attempts, each on a fresh device.

use std::time::Duration;

use forge_case::case::workload::Profile;
use forge_case::case::{Case, Pipeline};
use forge_case::error::Reason;
use forge_evidence::adapter::Incident;
use forge_evidence::membership::{
    Binner, Carrier, CpuIntervals, Declared, Device, Fingerprint, Mode, Sample, Ticks, TimerProbe,
};
use forge_judge::capture::Format;
use forge_render::{self as render, Adapter, Owners, RenderError, Renderer, TimingFailure, TimingMode, TimingOptions};

use super::{Engine, adapter, capture, incidents, settings, spawn};
use crate::matrix::{Measured, Rig, Trial};

/// A software adapter compiles its shaders within the first frame.
const TIMEOUT: Duration = Duration::from_secs(30);

impl Rig for Engine {
    fn attempt(&self, declared: &Declared, case: &Case, format: Format, profile: Profile) -> Trial {
        let open = || {
            let adapter = match declared.carrier {
                Carrier::Native => self.adapter.clone(),
                Carrier::Webgl2 => self.adapter.clone().limited_to_webgl2(),
                Carrier::Null => Adapter::null()?,
            };
            Renderer::new(&adapter, settings(case, Pipeline::Hdrp, format))
        };
        let mut incidents = Vec::new();
        let tried = incidents::on_fresh_device(open, &mut incidents, |renderer, _| {
            let result = measure(renderer, declared.mode, case, profile);
            (result, device(renderer))
        });
        match tried {
            Ok((result, device)) => Trial { incidents, device: Some(device), result },
            Err(error) => Trial { incidents, device: None, result: Err(not_drawn(error)) },
        }
    }

    fn probe_timer(&self, case: &Case, format: Format, incidents: &mut Vec<Incident>) -> Option<TimerProbe> {
        let open = || Renderer::new(&self.adapter, settings(case, Pipeline::Hdrp, format));
        let probed = incidents::on_fresh_device(open, incidents, |renderer, _| {
            // The clock is tested as it is used. lavapipe 22's follows work only until the device first draws.
            renderer.draw(&[&spawn::world(&case.scene).ok()?], Owners::default()).ok()?;
            renderer.read_clusters().ok()?;
            renderer.set_timing(options(Mode::Gpu)).ok()?;
            TimerProbe::measure(|load| renderer.time_known_load(load).ok().map(sample))
        });
        probed.ok()?
    }
}

fn options(mode: Mode) -> TimingOptions {
    let mut options = TimingOptions::new(match mode {
        Mode::Gpu => TimingMode::Gpu,
        Mode::CpuControl => TimingMode::CpuControl,
        Mode::Omitted => TimingMode::Omitted,
    });
    options.timeout = TIMEOUT;
    options
}

fn measure(renderer: &mut Renderer, mode: Mode, case: &Case, profile: Profile) -> Result<Measured, Reason> {
    renderer.set_timing(options(mode)).map_err(not_timed)?;
    let (world, mut samples) = (spawn::world(&case.scene).map_err(not_drawn)?, Vec::new());
    for frame in 0..profile.warm_up_frames + profile.frames {
        let capture = (mode != Mode::Omitted).then(|| renderer.begin_capture()).transpose().map_err(not_timed)?;
        renderer.draw(&[&world], Owners::default()).map_err(not_drawn)?;
        let timing = capture.map(|capture| renderer.finish_capture(capture)).transpose().map_err(not_timed)?;
        samples.extend(timing.filter(|_| frame >= profile.warm_up_frames).map(sample));
    }
    let lists = renderer.read_clusters().map_err(not_drawn)?;
    let fingerprint = Fingerprint::new(
        lists.light_count,
        lists.grid,
        &lists.offsets_and_counts,
        lists.attempted_total,
        lists.capacity,
        &lists.light_indices,
    );
    let readback = renderer.read_back(render::ColorDomain::LinearHdr).map_err(not_drawn)?;
    Ok(Measured { samples, fingerprint, capture: capture(readback) })
}

fn sample(timing: render::Timing) -> Sample {
    let ns = |duration: Duration| duration.as_nanos() as f64;
    Sample {
        gpu: timing.gpu.and_then(|gpu| Ticks::new(gpu.begin_ticks, gpu.end_ticks, gpu.period_ns.into())),
        cpu: CpuIntervals {
            binning_ns: timing.binning.map(ns),
            encode_ns: ns(timing.encode),
            submit_ns: ns(timing.submit),
            queue_wait_ns: ns(timing.queue_wait),
            readback_wait_ns: timing.readback_wait.map(ns),
        },
    }
}

fn device(renderer: &Renderer) -> Device {
    let render::SceneInspection { gpu, clusters, frame, .. } = renderer.scene();
    Device {
        serial: 0,
        backend: gpu.adapter.backend.name().into(),
        adapter_class: adapter::class(&gpu.adapter),
        adapter: gpu.adapter.name,
        driver: gpu.adapter.driver,
        has_compute: gpu.has_compute,
        has_timestamps: gpu.has_timestamps,
        timestamp_queries: gpu.timestamp_queries,
        frames: frame,
        binner: clusters.map(|clusters| if clusters.binner == render::Binner::Gpu { Binner::Gpu } else { Binner::Cpu }),
    }
}

fn not_timed(failure: TimingFailure) -> Reason {
    Reason::new(failure.code(), "the engine would not time this device", "", "")
}

fn not_drawn(error: RenderError) -> Reason {
    let failure = match error {
        RenderError::DeviceLost { .. } => TimingFailure::DeviceLost,
        RenderError::GpuTimeout { .. } => TimingFailure::CaptureTimeout,
        RenderError::ReadbackMapFailed => TimingFailure::ReadbackMapFailed,
        _ => TimingFailure::QueueSubmitFailed,
    };
    Reason::new(failure.code(), &error, error.expected(), error.hint())
}
