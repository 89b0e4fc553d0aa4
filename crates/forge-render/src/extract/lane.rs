//! Whether the GPU or the CPU culls a frame's opaque rows.

use crate::gpu::Gpu;
use crate::persistent::Draws;
use crate::rows::TransformRow;
use crate::{GpuSceneState, Lane};

/// With fewer opaque rows, the passes of the cull cost more than they save.
const LEAST_FOR_GPU_LANE: usize = 256;

pub(super) fn choose(lane: Lane, Draws { tables, inspection, .. }: &Draws, gpu: &Gpu) -> GpuSceneState {
    let least = match lane {
        Lane::Cpu => usize::MAX,
        Lane::Auto => LEAST_FOR_GPU_LANE,
        Lane::Gpu | Lane::GpuOcclusion => 1,
    };
    let rows = tables.transforms.len().max(tables.capacity as usize);
    match gpu.can_cull((rows * size_of::<TransformRow>()) as u64) {
        _ if inspection.opaque < least => GpuSceneState::Inactive,
        true => GpuSceneState::Resident,
        false => GpuSceneState::Unsupported,
    }
}
