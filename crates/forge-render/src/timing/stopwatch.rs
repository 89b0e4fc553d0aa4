//! A pair of GPU timestamps, and their way back to the CPU.

use wgpu::BufferUsages;

use super::{GpuInterval, TimingFailure};
use crate::gpu::Gpu;

const BYTES: u64 = 2 * wgpu::QUERY_SIZE as u64;

pub(crate) struct Stopwatch {
    queries: wgpu::QuerySet,
    resolved: wgpu::Buffer,
    pub(super) readable: wgpu::Buffer,
}

impl Stopwatch {
    /// Why `gpu` cannot time a compute pass, if it cannot.
    pub fn check_support(gpu: &Gpu) -> Result<(), TimingFailure> {
        if !gpu.has_timestamps() {
            return Err(TimingFailure::TimestampQueryUnsupported);
        }
        check_period(gpu.queue.get_timestamp_period())?;
        if gpu.has_compute() { Ok(()) } else { Err(TimingFailure::TimestampWriteUnavailable) }
    }

    pub fn new(gpu: &Gpu) -> Self {
        let descriptor =
            wgpu::QuerySetDescriptor { label: Some("stopwatch"), ty: wgpu::QueryType::Timestamp, count: 2 };
        Self {
            queries: gpu.device.create_query_set(&descriptor),
            resolved: gpu.buffer("ticks", BYTES, BufferUsages::QUERY_RESOLVE | BufferUsages::COPY_SRC),
            readable: gpu.buffer("ticks-readback", BYTES, BufferUsages::MAP_READ | BufferUsages::COPY_DST),
        }
    }

    pub fn writes(&self) -> wgpu::ComputePassTimestampWrites<'_> {
        wgpu::ComputePassTimestampWrites {
            query_set: &self.queries,
            beginning_of_pass_write_index: Some(0),
            end_of_pass_write_index: Some(1),
        }
    }

    /// The timed work must be complete. On newer Apple GPUs, a resolve that is queued sooner races with the writes.
    pub(super) async fn read(&self, gpu: &Gpu) -> Result<GpuInterval, TimingFailure> {
        let copy = gpu.checked(|| {
            let mut encoder = gpu.encoder("stopwatch");
            encoder.resolve_query_set(&self.queries, 0..2, &self.resolved, 0);
            encoder.copy_buffer_to_buffer(&self.resolved, 0, &self.readable, 0, BYTES);
            gpu.submit(encoder.finish())
        });
        let ticks = async { gpu.read_mapped(&self.readable, copy.await?, bytemuck::pod_read_unaligned).await }.await;
        interval(ticks.map_err(|_| TimingFailure::ReadbackMapFailed)?, gpu.queue.get_timestamp_period())
    }
}

fn check_period(period_ns: f32) -> Result<(), TimingFailure> {
    if period_ns.is_finite() && period_ns > 0.0 { Ok(()) } else { Err(TimingFailure::TimestampPeriodUnavailable) }
}

pub(super) fn interval([begin_ticks, end_ticks]: [u64; 2], period_ns: f32) -> Result<GpuInterval, TimingFailure> {
    check_period(period_ns)?;
    // A query that was never written resolves to zero.
    if begin_ticks == 0 || end_ticks <= begin_ticks {
        return Err(TimingFailure::TimestampRangeInvalid);
    }
    Ok(GpuInterval { begin_ticks, end_ticks, period_ns })
}
