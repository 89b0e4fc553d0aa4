//! `forge-player` for a page, with its requests and replies as JSON. `producers/engine` runs it.

#![cfg(target_family = "wasm")]

use forge_case::error::Reason;
use forge_player::protocol::{Answer, Reply, State, reason};
use forge_render::{Adapter, Backend};
use wasm_bindgen::prelude::*;
use web_sys::HtmlCanvasElement;

/// One renderer, or why there is none.
#[wasm_bindgen]
pub struct Session(Result<forge_player::Session, Reason>);

/// Tells this build of the engine from another.
#[wasm_bindgen]
pub fn build() -> String {
    forge_player::BUILD.into()
}

#[wasm_bindgen]
impl Session {
    /// `backend` is `webgpu` or `webgl`.
    pub async fn open(canvas: HtmlCanvasElement, backend: String, opening: String) -> Result<Session, JsError> {
        console_error_panic_hook::set_once();
        let opening = serde_json::from_str(&opening)?;
        let backends = [if backend == "webgpu" { Backend::WebGpu } else { Backend::Gl }];
        let opened =
            async { forge_player::Session::open(&Adapter::for_canvas(&canvas, &backends).await?, opening).await };
        Ok(Self(opened.await.map_err(reason)))
    }

    /// The request `null` asks only how it stands.
    pub async fn reply(&mut self, request: String) -> Result<String, JsError> {
        let reply = match (&mut self.0, serde_json::from_str(&request)?) {
            (Ok(session), Some(request)) => session.reply(request).await,
            (Ok(session), None) => Reply { outcome: Ok(Answer::default()), state: session.state() },
            (Err(reason), _) => Reply { outcome: Err(reason.clone()), state: State::default() },
        };
        Ok(serde_json::to_string(&reply)?)
    }
}
