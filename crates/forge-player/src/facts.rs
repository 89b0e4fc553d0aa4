//! What the engine says of a frame, in a case's words.

use forge_case::case::{Counters, Facts, Reset};
use forge_render::{Culling, GpuSceneState, HistoryReset, Lane, RenderError, Renderer, SceneInspection};

use crate::world::SAME_VERSION;

/// All but what the readback and the errors tell. Counters are read only of a frame that `is_accepted`.
pub(crate) async fn of(renderer: &mut Renderer, is_accepted: bool) -> Result<Facts, RenderError> {
    let SceneInspection { fog, temporal, environment, persistent, draws, lasting, .. } = renderer.scene();
    let has_culled = is_accepted && persistent.gpu_state == GpuSceneState::Resident;
    let Culling { candidates, occluded, visible, .. } =
        if has_culled { renderer.read_culling_async().await? } else { Culling::default() };
    let counters = Counters {
        rebuilds: Some(persistent.rebuilds),
        entities_walked: Some(persistent.entities_walked),
        upload_bytes: Some(persistent.upload_bytes),
        gpu_rows: Some(candidates as u64),
        occluded: Some(occluded as u64),
        visible: Some(visible as u64),
        cpu_rows: Some(persistent.cpu_rows as u64),
        seeded_buffers: Some(lasting.seeded).filter(|&seeded| seeded > 0),
    };
    let surplus_rows = (candidates + persistent.cpu_rows) as i64 - (draws.opaque + draws.transparent) as i64;
    Ok(Facts {
        enabled: fog.enabled,
        resource_owner: fog.resource_owner,
        revision: fog.revision,
        reactive: fog.reactive,
        failure: fog.failure.as_ref().map(describe),
        history_frames: temporal.history_frames,
        history_reset: temporal.last_reset.map(reset),
        holds_history: temporal.history_bytes > 0,
        sky_bakes: environment.rebuilds,
        surplus_rows: if is_accepted { surplus_rows } else { 0 },
        counters: Some(counters).filter(|_| is_accepted && renderer.settings().lane != Lane::Auto),
        ..Facts::default()
    })
}

fn reset(reason: HistoryReset) -> Reset {
    match reason {
        HistoryReset::FirstFrame => Reset::FirstFrame,
        HistoryReset::Recovery => Reset::Recovery,
        HistoryReset::CameraSwitch => Reset::CameraSwitch,
        HistoryReset::HistoryVersion => Reset::HistoryVersion,
        HistoryReset::Projection => Reset::Projection,
        HistoryReset::Resize => Reset::Resize,
        _ => unreachable!("{SAME_VERSION}"),
    }
}

/// With the field spelt as a case spells it.
fn describe(failure: &RenderError) -> String {
    match failure {
        RenderError::FogParametersInvalid { field, .. } => {
            format!("{} {}", failure.code(), field.replace("_f", "F").replace("_o", "O"))
        }
        _ => failure.code().into(),
    }
}
