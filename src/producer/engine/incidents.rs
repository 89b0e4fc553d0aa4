//! Losses of a device that nothing planned, as the report records them.

use forge_evidence::adapter::Incident;
use forge_render::{DeviceStatus, RenderError, Renderer};

/// Work that loses the device this often is the likely cause, and is given up.
pub(super) const MAX_ATTEMPTS: usize = 3;

/// Devices that were lost as they opened, just before the renderer got the one that it has.
pub(super) fn while_opening(renderer: &Renderer) -> Vec<Incident> {
    let latest = renderer.scene().recovery.incidents.into_iter().rev().take_while(|loss| loss.generation == 0);
    latest.map(|loss| Incident { code: loss.cause.code().into(), generation: 0, recovered: true }).collect()
}

/// Does `work` with a new renderer, and all over again with another if that leaves it with no device.
///
/// Returns what the last attempt gave, or why there was no renderer for it.
pub(super) fn on_fresh_device<T>(
    open: impl Fn() -> Result<Renderer, RenderError>,
    incidents: &mut Vec<Incident>,
    mut work: impl FnMut(&mut Renderer, &mut Vec<Incident>) -> T,
) -> Result<T, RenderError> {
    let mut renderer = open()?;
    let mut attempts = 0;
    loop {
        attempts += 1;
        incidents.extend(while_opening(&renderer));
        let outcome = work(&mut renderer, incidents);
        let Some(loss) = standing_loss(&renderer) else { return Ok(outcome) };
        let Some(next) = (attempts < MAX_ATTEMPTS).then(&open).and_then(Result::ok) else {
            incidents.push(loss);
            return Ok(outcome);
        };
        incidents.push(Incident { recovered: true, ..loss });
        renderer = next;
    }
}

/// The loss that has left `renderer` with no device, if one has.
fn standing_loss(renderer: &Renderer) -> Option<Incident> {
    let recovery = renderer.scene().recovery;
    let (cause, generation) = match &recovery.failure {
        _ if recovery.status == DeviceStatus::Live => return None,
        // What was lost is the replacement for a device that a sequence destroyed.
        Some(RenderError::RestoreFailed { cause, .. }) if matches!(**cause, RenderError::DeviceLost { .. }) => {
            (&**cause, recovery.generation + 1)
        }
        _ => (&recovery.incidents.last()?.cause, recovery.generation),
    };
    Some(Incident { code: cause.code().into(), generation, recovered: false })
}
