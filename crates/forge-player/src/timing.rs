//! Times the engine's binning of lights. Each failure's code is one that the timing matrix may record.

use std::time::Duration;

use forge_case::case::workload::Profile;
use forge_case::error::Reason;
use forge_oracle::scene::Scene;
use forge_render::{ColorDomain, Owners, RenderError, Renderer, Timing, TimingFailure, TimingMode, TimingOptions};

use crate::protocol::{Answer, Clock, LightLists, Sample, Way};
use crate::world::world;

/// A software adapter compiles its shaders within the first frame.
const TIMEOUT: Duration = Duration::from_secs(30);

pub(crate) async fn measure(
    renderer: &mut Renderer,
    scene: &Scene,
    way: Way,
    clock: Clock,
    profile: Profile,
) -> Result<Answer, Reason> {
    renderer.configure(way.settings(scene)).map_err(not_drawn)?;
    renderer.set_timing(options(clock)).map_err(not_timed)?;
    let (world, mut samples) = (world(scene).map_err(not_drawn)?, Vec::new());
    for frame in 0..profile.warm_up_frames + profile.frames {
        let capture = match clock {
            Clock::None => None,
            Clock::Gpu | Clock::Cpu => Some(renderer.begin_capture_async().await.map_err(not_timed)?),
        };
        renderer.draw_async(&[&world], Owners::default()).await.map_err(not_drawn)?;
        if let Some(capture) = capture {
            let timing = renderer.finish_capture_async(capture).await.map_err(not_timed)?;
            samples.extend((frame >= profile.warm_up_frames).then(|| sample(timing)));
        }
    }
    let read = renderer.read_clusters_async().await.map_err(not_drawn)?;
    let lists = LightLists {
        light_count: read.light_count,
        grid: read.grid,
        offsets_and_counts: read.offsets_and_counts,
        attempted_total: read.attempted_total,
        capacity: read.capacity,
        light_indices: read.light_indices,
    };
    let image = renderer.read_back_async(ColorDomain::LinearHdr).await.map_err(not_drawn)?;
    Ok(Answer { images: vec![image.into()], samples, lists, ..Answer::default() })
}

/// lavapipe 22's clock follows work only until the device first draws.
pub(crate) async fn warm_up(renderer: &mut Renderer, scene: &Scene, way: Way) -> Result<(), Reason> {
    renderer.configure(way.settings(scene)).map_err(not_drawn)?;
    renderer.draw_async(&[&world(scene).map_err(not_drawn)?], Owners::default()).await.map_err(not_drawn)?;
    renderer.read_clusters_async().await.map_err(not_drawn)?;
    renderer.set_timing(options(Clock::Gpu)).map_err(not_timed)
}

pub(crate) async fn known_load(renderer: &mut Renderer, load: u16) -> Result<Sample, Reason> {
    renderer.time_known_load_async(load).await.map(sample).map_err(not_timed)
}

fn options(clock: Clock) -> TimingOptions {
    let mut options = TimingOptions::new(match clock {
        Clock::Gpu => TimingMode::Gpu,
        Clock::Cpu => TimingMode::CpuControl,
        Clock::None => TimingMode::Omitted,
    });
    options.timeout = TIMEOUT;
    options
}

fn sample(Timing { gpu, binning, encode, submit, queue_wait, readback_wait, .. }: Timing) -> Sample {
    let ticks = gpu.map(|gpu| (gpu.begin_ticks, gpu.end_ticks, gpu.period_ns));
    Sample { ticks, binning, encode, submit, queue_wait, readback_wait }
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
