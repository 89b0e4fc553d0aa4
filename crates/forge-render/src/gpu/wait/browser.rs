//! Waiting in a browser, where nothing may block, and error scopes resolve in a later task.

use std::cell::RefCell;
use std::sync::Arc;
use std::time::Duration;

use futures_channel::oneshot;
use futures_lite::future;
pub(super) use gloo_timers::future::sleep;
use web_time::Instant;

use super::device::{Objection, queue_refusal};
use super::{Gpu, WaitFailure};
use crate::RenderError;

/// How often WebGL is asked whether its work is done. WebGPU says so itself.
const POLL_INTERVAL: Duration = Duration::from_millis(1);

/// A browser's queue tells only when all that it has been given is done.
#[derive(Clone, Copy)]
pub(crate) struct Submission;

#[derive(Default)]
pub(super) struct Waiting {
    /// Each submission holds a clone until it is done.
    in_flight: Arc<()>,
    deferred: RefCell<Vec<Objection>>,
}

impl Gpu {
    /// Within [`Gpu::checked`], checks one part by itself, so that its error is the one that is returned.
    pub fn checked_apart<T>(&self, work: impl FnOnce() -> Result<T, RenderError>) -> Result<T, RenderError> {
        let (result, objection) = self.scoped(work);
        self.waiting.deferred.borrow_mut().push(objection);
        result
    }

    pub(super) async fn deferred_objection(&self) -> Option<RenderError> {
        let mut first = None;
        for objection in self.waiting.deferred.take() {
            first = first.or(objection.await);
        }
        first
    }

    pub fn submit(&self, commands: wgpu::CommandBuffer) -> Result<Submission, RenderError> {
        // WebGPU gives no index even for a good submit, and tells of a bad one through the error scopes.
        if self.queue.submit([commands]).is_none() && self.adapter.webgl().is_some() {
            return Err(queue_refusal());
        }
        let token = Arc::clone(&self.waiting.in_flight);
        self.queue.on_submitted_work_done(move || drop(token));
        Ok(Submission)
    }

    pub async fn wait_at_most(&self, _: Option<Submission>, limit: Duration) -> Result<(), WaitFailure> {
        let (sender, receiver) = oneshot::channel();
        self.queue.on_submitted_work_done(move || _ = sender.send(()));
        self.receive(receiver, limit).await?.ok_or(WaitFailure::Other)
    }

    /// What a callback sends once the queue has come to it.
    pub(super) async fn answer<T>(
        &self,
        receiver: oneshot::Receiver<T>,
        _: Submission,
    ) -> Result<Option<T>, RenderError> {
        self.receive(receiver, self.wait_limit).await.map_err(|failure| self.error_of(failure))
    }

    /// A browser loses a device before it lets any wait on that device end.
    pub(super) async fn confirm(&self) -> Result<(), RenderError> {
        if self.is_lost() { Err(self.lose()) } else { Ok(()) }
    }

    /// Lets wgpu run its callbacks.
    pub(super) fn glance(&self) {
        if !self.is_lost() {
            _ = self.device.poll(wgpu::PollType::Poll);
        }
    }

    pub fn is_busy(&self) -> bool {
        self.glance();
        !self.is_lost() && Arc::strong_count(&self.waiting.in_flight) > 1
    }

    /// wgpu does not notice that a WebGL context is lost.
    pub(super) fn is_lost_untold(&self) -> bool {
        self.adapter.webgl().is_some_and(|webgl| webgl.is_lost())
    }

    pub(super) fn give_up(&self) {
        if !self.adapter.is_of_host() && self.adapter.webgl().is_none() {
            self.device.destroy();
        }
    }

    /// Frees its memory now, rather than when the browser next collects garbage.
    pub fn release(&self) {
        self.give_up();
    }

    pub fn destroy(&self) {
        match self.adapter.webgl() {
            Some(webgl) => webgl.lose(),
            None => self.device.destroy(),
        }
    }

    /// None if the sender was dropped.
    async fn receive<T>(&self, mut receiver: oneshot::Receiver<T>, limit: Duration) -> Result<Option<T>, WaitFailure> {
        let started = Instant::now();
        loop {
            self.glance();
            let pause = async {
                sleep(POLL_INTERVAL).await;
                None
            };
            match future::or(async { Some((&mut receiver).await) }, pause).await {
                _ if self.is_lost() => return Err(WaitFailure::Lost),
                Some(answer) => return Ok(answer.ok()),
                None if started.elapsed() >= limit => return Err(WaitFailure::Timeout),
                None => {}
            }
        }
    }
}
