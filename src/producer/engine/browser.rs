//! The engine as WebAssembly in headless Chromium, which `producers/engine` drives.

use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use forge_case::error::{Reason, Result, Status};
use forge_case::text::word;
use forge_evidence::adapter::{AdapterRecord, Backend, ProducerKind};
use forge_player::protocol::{Answer, Opening, Reply, Request, State};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::carrier::{Carrier, Session};
use crate::producer::dialogue::Dialogue;
use crate::producer::job::Description;
use crate::producer::{EngineOptions, bundled};

const FOLDER_VARIABLE: &str = "FORGE_PARITY_WEB";
const BUILD_HINT: &str =
    "in a checkout of this version, run scripts/build-web, and set FORGE_PARITY_WEB to the folder that it names";
/// For Chromium to start, and on top of the engine's own limit on a wait.
const GRACE: Duration = Duration::from_secs(120);

pub(super) struct Browser {
    record: AdapterRecord,
    line: Arc<Line>,
    sessions: AtomicU64,
    /// A page may hold only 16 WebGL contexts, and loses the oldest to the next.
    turn: Mutex<()>,
}

struct Line {
    dialogue: Mutex<Dialogue>,
    limit: Duration,
}

struct BrowserSession {
    line: Arc<Line>,
    number: u64,
    opening: String,
    state: State,
}

#[derive(Deserialize)]
struct Greeting {
    build: String,
    description: Description,
}

impl Browser {
    pub fn start(backend: Backend, options: &EngineOptions) -> Result<Self> {
        let unavailable = |detail: String| {
            Reason::new("producer-unavailable", detail, "the engine, built for browsers", BUILD_HINT)
                .ending(Status::Blocked)
        };
        let folder = built_folder().ok_or_else(|| unavailable("the engine has not been built for browsers".into()))?;
        let mut command = bundled::engine_in_browser(&word(&backend), options.announce)?;
        command.arg(&folder);
        let blocked = |reason: Reason| reason.ending(Status::Blocked);
        let dialogue = Mutex::new(Dialogue::start(command).map_err(blocked)?);
        let line = Arc::new(Line { dialogue, limit: GRACE.saturating_add(options.wait_limit.unwrap_or_default()) });
        let Greeting { build, description } = line.ask(&json!({ "greet": true })).map_err(blocked)?;
        if build != forge_player::BUILD {
            let detail =
                format!("{} holds build {build} of the engine, and this is {}", folder.display(), forge_player::BUILD);
            return Err(unavailable(detail));
        }
        let (producer, producer_version) = (word(&ProducerKind::Engine), env!("CARGO_PKG_VERSION").into());
        let record = AdapterRecord { producer, producer_version, ..description.record() };
        Ok(Self { record, line, sessions: AtomicU64::new(0), turn: Mutex::new(()) })
    }
}

/// A binary in a checkout's build folder finds it beside that.
fn built_folder() -> Option<PathBuf> {
    let beside = || Some(std::env::current_exe().ok()?.parent()?.parent()?.join("web"));
    let folder = std::env::var_os(FOLDER_VARIABLE).map(PathBuf::from).or_else(beside)?;
    std::path::absolute(folder).ok().filter(|folder| folder.join("forge_player_web_bg.wasm").is_file())
}

impl Line {
    fn ask<T: DeserializeOwned>(&self, message: &Value) -> Result<T, Reason> {
        let answer =
            self.dialogue.lock().unwrap_or_else(PoisonError::into_inner).ask(&message.to_string(), self.limit)?;
        let answer = serde_json::from_str::<Result<T, String>>(&answer).unwrap_or_else(|error| Err(error.to_string()));
        answer.map_err(|said| {
            let detail = format!("the engine failed in the browser: {said}");
            Reason::new("producer-failed", detail, "an answer", "run the case again, or on a native adapter")
        })
    }
}

impl Carrier for Browser {
    fn record(&self) -> &AdapterRecord {
        &self.record
    }

    fn open(&self, opening: Opening) -> Result<Box<dyn Session>, Reason> {
        let (line, number) = (Arc::clone(&self.line), self.sessions.fetch_add(1, Ordering::Relaxed));
        let mut session = BrowserSession { line, number, opening: json!(opening).to_string(), state: State::default() };
        session.send(None)?;
        Ok(Box::new(session))
    }

    fn turn(&self) -> Option<MutexGuard<'_, ()>> {
        Some(self.turn.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

impl BrowserSession {
    /// The page is given text, since JavaScript's numbers would not carry every integer.
    fn send(&mut self, request: Option<Request>) -> Result<Answer, Reason> {
        let request = serde_json::to_string(&request).expect("a request has no map whose keys are not text");
        let reply: Reply =
            self.line.ask(&json!({ "session": self.number, "opening": self.opening, "request": request }))?;
        self.state = reply.state;
        reply.outcome
    }
}

impl Session for BrowserSession {
    fn ask(&mut self, request: Request) -> Result<Answer, Reason> {
        self.send(Some(request))
    }

    fn state(&self) -> &State {
        &self.state
    }
}

impl Drop for BrowserSession {
    fn drop(&mut self) {
        drop(self.line.ask::<()>(&json!({ "close": self.number })));
    }
}
