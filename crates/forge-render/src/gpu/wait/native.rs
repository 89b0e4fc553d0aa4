//! Waiting in a native program. wgpu tells of finished work only while it is polled, so each wait blocks its thread.

use std::cell::Cell;
use std::time::Duration;

use futures_channel::oneshot;
use wgpu::wgc::device::WaitIdleError;
use wgpu::wgt::PollType;

use super::device::queue_refusal;
use super::unwind::catch_driver_error;
use super::{Gpu, WaitFailure};
use crate::RenderError;

const NATIVE: &str = "every native backend is one of wgpu-core's";

#[derive(Clone, Copy)]
pub(crate) struct Submission(wgpu::wgc::SubmissionIndex);

#[derive(Default)]
pub(super) struct Waiting {
    latest: Cell<Option<Submission>>,
}

pub(super) async fn sleep(duration: Duration) {
    std::thread::sleep(duration);
}

impl Gpu {
    /// Within [`Gpu::checked`], checks one part by itself, so that its error is the one that is returned.
    pub fn checked_apart<T>(&self, work: impl FnOnce() -> Result<T, RenderError>) -> Result<T, RenderError> {
        let (result, objection) = self.scoped(work);
        if self.is_lost() {
            return Err(self.lose());
        }
        pollster::block_on(objection).map_or(result, Err)
    }

    pub(super) async fn deferred_objection(&self) -> Option<RenderError> {
        None
    }

    /// Goes through wgpu-core, whose index a poll needs.
    pub fn submit(&self, commands: wgpu::CommandBuffer) -> Result<Submission, RenderError> {
        let index = self.queue.as_core().expect(NATIVE).submit(&[commands.as_core().expect(NATIVE)]);
        let submission = Submission(index.ok_or_else(queue_refusal)?);
        self.waiting.latest.set(Some(submission));
        Ok(submission)
    }

    /// A host's own work is not waited for.
    pub async fn wait_at_most(&self, submission: Option<Submission>, limit: Duration) -> Result<(), WaitFailure> {
        let submission = submission.or(self.waiting.latest.get().filter(|_| self.adapter.is_of_host()));
        let submission_index = submission.map(|Submission(index)| index);
        self.poll(PollType::Wait { submission_index, timeout: Some(limit) }).map(drop)
    }

    /// What a callback sent by the time that `submission` was done.
    pub(super) async fn answer<T>(
        &self,
        mut receiver: oneshot::Receiver<T>,
        submission: Submission,
    ) -> Result<Option<T>, RenderError> {
        self.wait(Some(submission)).await?;
        Ok(receiver.try_recv().ok().flatten())
    }

    /// Fails unless the device outlived the work that has been waited for.
    ///
    /// A wait may succeed for work that a reset threw away. The driver then tells of the loss at the next submit.
    pub(super) async fn confirm(&self) -> Result<(), RenderError> {
        let (index, _) = self.scoped(|| Ok(self.queue.as_core().expect(NATIVE).submit(&[])));
        self.wait(Some(Submission(index?.ok_or_else(|| self.lose())?))).await
    }

    /// Lets wgpu run its callbacks.
    pub(super) fn glance(&self) {
        _ = self.poll(PollType::Poll);
    }

    /// A lost device is not busy, although its queue may never empty.
    pub fn is_busy(&self) -> bool {
        match self.waiting.latest.get().filter(|_| self.adapter.is_of_host()) {
            Some(Submission(index)) => {
                let at_once = PollType::Wait { submission_index: Some(index), timeout: Some(Duration::ZERO) };
                self.poll(at_once).is_err_and(|failure| failure == WaitFailure::Timeout)
            }
            None => self.poll(PollType::Poll).is_ok_and(|status| !status.is_queue_empty()),
        }
    }

    /// The callback of a host's device is the host's.
    pub(super) fn is_lost_untold(&self) -> bool {
        self.adapter.is_of_host() && !self.device.as_core().expect(NATIVE).is_valid()
    }

    pub(super) fn give_up(&self) {
        if !self.adapter.is_of_host() {
            self.device.as_core().expect(NATIVE).destroy();
        }
    }

    /// Dropping it frees it.
    pub fn release(&self) {}

    pub fn destroy(&self) {
        self.device.destroy();
    }

    /// Goes through wgpu-core, since `wgpu::Device::poll` panics at the error that tells of a loss.
    fn poll(&self, how: PollType<wgpu::wgc::SubmissionIndex>) -> Result<wgpu::PollStatus, WaitFailure> {
        let device = self.device.as_core().expect(NATIVE);
        let polled = if self.is_lost() { None } else { catch_driver_error(|| device.poll(how)) };
        match polled.filter(|_| !self.is_lost()) {
            Some(Ok(status)) => Ok(status),
            Some(Err(WaitIdleError::Timeout)) => Err(WaitFailure::Timeout),
            Some(Err(WaitIdleError::WrongSubmissionIndex(..))) => Err(WaitFailure::Other),
            _ => {
                self.lose();
                Err(WaitFailure::Lost)
            }
        }
    }
}
