//! Where the engine runs: in this process, or in a browser.

use std::sync::MutexGuard;

use forge_case::error::Reason;
use forge_evidence::adapter::AdapterRecord;
use forge_player::protocol::{Answer, Opening, Request, State, reason};
use forge_render::Adapter;

/// One adapter, on which renderers can be opened.
pub(super) trait Carrier: Send + Sync {
    fn record(&self) -> &AdapterRecord;

    fn open(&self, opening: Opening) -> Result<Box<dyn Session>, Reason>;

    /// Held while a sequence plays, where only one at a time may.
    fn turn(&self) -> Option<MutexGuard<'_, ()>> {
        None
    }
}

/// One renderer.
pub(super) trait Session: Send {
    fn ask(&mut self, request: Request) -> Result<Answer, Reason>;

    /// As of its last answer.
    fn state(&self) -> &State;
}

pub(super) struct Native {
    pub adapter: Adapter,
    pub record: AdapterRecord,
}

struct NativeSession {
    session: forge_player::Session,
    state: State,
}

impl Carrier for Native {
    fn record(&self) -> &AdapterRecord {
        &self.record
    }

    fn open(&self, opening: Opening) -> Result<Box<dyn Session>, Reason> {
        let session = pollster::block_on(forge_player::Session::open(&self.adapter, opening)).map_err(reason)?;
        Ok(Box::new(NativeSession { state: session.state(), session }))
    }
}

impl Session for NativeSession {
    fn ask(&mut self, request: Request) -> Result<Answer, Reason> {
        let reply = pollster::block_on(self.session.reply(request));
        self.state = reply.state;
        reply.outcome
    }

    fn state(&self) -> &State {
        &self.state
    }
}
