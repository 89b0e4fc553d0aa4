//! A browser's adapters. WebGL's belongs to one canvas, and is lost and restored with that canvas's context.

use std::cell::Cell;
use std::rc::Rc;
use std::time::Duration;

use gloo_events::{EventListener, EventListenerOptions};
use web_sys::wasm_bindgen::JsCast;
use web_sys::{HtmlCanvasElement, WebGl2RenderingContext, WebglLoseContext};

use super::adapter::Origin;
use super::wait::sleep;
use crate::{Adapter, Backend, RenderError};

/// How often a lost context is asked whether it is back.
const RESTORE_INTERVAL: Duration = Duration::from_millis(10);

#[derive(Debug)]
pub(super) struct WebGl {
    context: WebGl2RenderingContext,
    /// Asked for beforehand, since a lost context has no extensions.
    loser: Option<WebglLoseContext>,
    /// The browser has told of a loss. A context can be restored only after that.
    has_heard_of_loss: Rc<Cell<bool>>,
    /// The browser restores a context by itself, unless it was lost on purpose.
    was_lost_on_purpose: Cell<bool>,
    _listener: EventListener,
}

impl Adapter {
    /// The browser's adapter on the first of `backends` that it has: [`Backend::WebGpu`], or [`Backend::Gl`] for WebGL2.
    ///
    /// WebGL2 takes the canvas's context at once, so only one renderer at a time may use that adapter.
    ///
    /// # Errors
    /// `adapter-unavailable`.
    pub async fn for_canvas(canvas: &HtmlCanvasElement, backends: &[Backend]) -> Result<Self, RenderError> {
        for &backend in backends {
            if let Some(adapter) = Self::request_for(canvas, backend).await {
                return Ok(adapter);
            }
        }
        Err(RenderError::AdapterUnavailable)
    }

    async fn request_for(canvas: &HtmlCanvasElement, backend: Backend) -> Option<Self> {
        let instance = backend.instance();
        let surface = match backend {
            Backend::WebGpu => None,
            Backend::Gl => Some(instance.create_surface(wgpu::SurfaceTarget::Canvas(canvas.clone())).ok()?),
            _ => return None,
        };
        let options = wgpu::RequestAdapterOptions { compatible_surface: surface.as_ref(), ..Default::default() };
        let inner = instance.request_adapter(&options).await.ok()?;
        let webgl = if backend == Backend::Gl { Some(Rc::new(WebGl::of(canvas)?)) } else { None };
        Some(Self::new(instance, inner, backend, Origin::Canvas(canvas.clone(), webgl)))
    }

    /// Another adapter like this one. WebGPU's gives only one device, and WebGL's objects go with its context.
    pub(super) async fn renewed_for(&self, canvas: &HtmlCanvasElement) -> Option<Self> {
        if let Some(webgl) = self.webgl() {
            webgl.restored().await;
        }
        Self::request_for(canvas, self.info().backend).await
    }

    pub(crate) fn canvas(&self) -> Option<&HtmlCanvasElement> {
        if let Origin::Canvas(canvas, _) = &self.origin { Some(canvas) } else { None }
    }

    pub(super) fn webgl(&self) -> Option<&WebGl> {
        if let Origin::Canvas(_, webgl) = &self.origin { webgl.as_deref() } else { None }
    }
}

impl WebGl {
    fn of(canvas: &HtmlCanvasElement) -> Option<Self> {
        let context: WebGl2RenderingContext = canvas.get_context("webgl2").ok()??.unchecked_into();
        let loser = context.get_extension("WEBGL_lose_context").ok()?.map(JsCast::unchecked_into);
        let has_heard_of_loss = Rc::new(Cell::new(false));
        let flag = Rc::clone(&has_heard_of_loss);
        let options = EventListenerOptions::enable_prevent_default();
        let listener = EventListener::new_with_options(canvas, "webglcontextlost", options, move |event| {
            // By default a lost context stays lost.
            event.prevent_default();
            flag.set(true);
        });
        Some(Self { context, loser, has_heard_of_loss, was_lost_on_purpose: Cell::new(false), _listener: listener })
    }

    /// Its objects stay lost even once the context is back.
    pub fn is_lost(&self) -> bool {
        self.has_heard_of_loss.get() || self.context.is_context_lost()
    }

    pub fn lose(&self) {
        if let Some(loser) = &self.loser {
            self.was_lost_on_purpose.set(true);
            loser.lose_context();
        }
    }

    async fn restored(&self) {
        while self.context.is_context_lost() {
            sleep(RESTORE_INTERVAL).await;
            if self.has_heard_of_loss.get() && self.was_lost_on_purpose.take() {
                self.loser.iter().for_each(WebglLoseContext::restore_context);
            }
        }
    }
}
