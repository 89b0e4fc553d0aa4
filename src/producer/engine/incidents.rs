//! Losses of a device that nothing planned, as the report records them.

use forge_case::error::Reason;
use forge_evidence::adapter::Incident;
use forge_player::protocol::{Opening, State};

use super::carrier::{Carrier, Session};

/// Work that loses the device this often is the likely cause, and is given up.
pub(super) const MAX_ATTEMPTS: usize = 3;
const LOST: &str = "device-lost";

pub(super) fn is_loss(reason: &Reason) -> bool {
    [LOST, "gpu-timeout"].contains(&&*reason.code)
}

/// Devices that were lost as they opened, just before the renderer got the one that it has.
pub(super) fn while_opening(state: &State) -> Vec<Incident> {
    vec![Incident { code: LOST.into(), generation: 0, recovered: true }; state.opening_losses]
}

/// Does `work` with a new renderer, and all over again with another if that leaves it with no device.
///
/// Returns what the last attempt gave, or why there was no renderer for it.
pub(super) fn on_fresh_device<T>(
    carrier: &dyn Carrier,
    opening: Opening,
    incidents: &mut Vec<Incident>,
    mut work: impl FnMut(&mut dyn Session, &mut Vec<Incident>) -> T,
) -> Result<T, Reason> {
    let mut session = carrier.open(opening)?;
    let mut attempts = 0;
    loop {
        attempts += 1;
        incidents.extend(while_opening(session.state()));
        let outcome = work(&mut *session, incidents);
        let Some((code, generation)) = session.state().standing_loss.clone() else { return Ok(outcome) };
        let next = (attempts < MAX_ATTEMPTS).then(|| carrier.open(opening)).and_then(Result::ok);
        incidents.push(Incident { code, generation, recovered: next.is_some() });
        let Some(next) = next else { return Ok(outcome) };
        session = next;
    }
}
