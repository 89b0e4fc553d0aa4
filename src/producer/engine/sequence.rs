//! Has a sequence played, frame by frame.

use std::borrow::Cow;
use std::sync::Arc;

use forge_case::case::{Case, Timeline};
use forge_case::error::Reason;
use forge_evidence::adapter::Incident;
use forge_evidence::report::Key;
use forge_player::protocol::{Answer, Opening, Request};

use super::carrier::{Carrier, Session};
use super::{capture, in_flags, incidents, pipeline_and_format, refuse_unless_drawn, way};
use crate::producer::{Audience, Player};

pub(super) struct SequencePlayer {
    pub carrier: Arc<dyn Carrier>,
    pub opening: Opening,
}

impl Player for SequencePlayer {
    /// After a loss that it did not plan, a sequence starts again.
    fn play(
        &self,
        (case, timeline): (&Case, &Timeline),
        key: &Key,
        incidents: &mut Vec<Incident>,
        audience: Audience,
    ) -> Result<(), Reason> {
        timeline.shots.iter().try_for_each(refuse_unless_drawn)?;
        let (pipeline, format) = pipeline_and_format(key);
        let attempt = |session: &mut dyn Session, incidents: &mut Vec<Incident>| {
            session.ask(Request::BeginSequence { case: Cow::Borrowed(case), way: way(case, pipeline, format) })?;
            for frame in 0..timeline.moments.len() {
                let Answer { facts, images, .. } = session.ask(Request::NextFrame)?;
                if facts.recovery {
                    incidents.extend(incidents::while_opening(session.state()));
                }
                if audience(frame, facts, images.into_iter().map(capture).collect()).is_break() {
                    break;
                }
            }
            Ok(())
        };
        let _turn = self.carrier.turn();
        incidents::on_fresh_device(&*self.carrier, self.opening, incidents, attempt).flatten().map_err(in_flags)
    }
}
