//! The state machine that owns a renderer's device. It reads no clock and calls no GPU.

use std::collections::VecDeque;
use std::time::Duration;

use super::{DeviceEvent, DeviceStage, DeviceStatus, FrameCounts, Incident, RecoveryInspection, RecoveryPolicy};
use crate::RenderError;

const MAX_EVENTS: usize = 64;
const MAX_INCIDENTS: usize = 4;

enum State<D> {
    Live(D),
    Lost,
    Replacing { since: Duration },
    Failed(RenderError),
    Disposed,
}

pub(crate) struct Lifecycle<D> {
    pub policy: RecoveryPolicy,
    state: State<D>,
    generation: u64,
    /// When each replacement that may still be within the window began.
    replacements: VecDeque<Duration>,
    frames: FrameCounts,
    events: VecDeque<DeviceEvent>,
    incidents: VecDeque<Incident>,
}

impl<D> Lifecycle<D> {
    pub fn new(device: D, policy: RecoveryPolicy) -> Self {
        Self {
            policy,
            state: State::Live(device),
            generation: 1,
            replacements: VecDeque::new(),
            frames: FrameCounts::default(),
            events: [DeviceEvent { generation: 1, stage: DeviceStage::Live, at: Duration::ZERO }].into(),
            incidents: VecDeque::new(),
        }
    }

    pub fn device(&self) -> Result<&D, RenderError> {
        if let State::Live(device) = &self.state { Ok(device) } else { Err(self.refusal()) }
    }

    pub fn device_mut(&mut self) -> Result<&mut D, RenderError> {
        let refusal = self.refusal();
        if let State::Live(device) = &mut self.state { Ok(device) } else { Err(refusal) }
    }

    fn refusal(&self) -> RenderError {
        match &self.state {
            State::Failed(failure) => failure.clone(),
            State::Disposed => RenderError::RendererDisposed,
            _ => RenderError::DeviceLost { generation: self.generation },
        }
    }

    pub fn failure(&self) -> Option<RenderError> {
        matches!(self.state, State::Failed(_)).then(|| self.refusal())
    }

    /// The number of the frame that the device is working on.
    pub fn pending(&self) -> Option<u64> {
        (self.frames.pending == 1).then_some(self.frames.submitted)
    }

    /// Returns the new frame's number; none, and the frame counts as skipped, if the device cannot take one.
    pub fn begin_frame(&mut self) -> Option<u64> {
        if self.pending().is_some() || self.device().is_err() {
            self.frames.skipped += 1;
            return None;
        }
        (self.frames.submitted, self.frames.pending) = (self.frames.submitted + 1, 1);
        self.pending()
    }

    /// Word of any frame but the pending one comes too late to count.
    pub fn end_frame(&mut self, frame: u64, is_complete: bool) {
        if self.pending() == Some(frame) {
            self.frames.pending = 0;
            *if is_complete { &mut self.frames.completed } else { &mut self.frames.failed } += 1;
        }
    }

    /// Gives up the device, if one was live.
    pub fn lose(&mut self, now: Duration, cause: RenderError) -> Option<D> {
        self.device().ok()?;
        let device = self.enter(State::Lost, now);
        let incident = Incident { generation: self.generation, at: now, cause, frames: self.frames };
        push_bounded(&mut self.incidents, incident, MAX_INCIDENTS);

        let RecoveryPolicy { window, max_in_window, max_in_lifetime, .. } = self.policy;
        self.replacements.retain(|&began| now.saturating_sub(began) < window);
        if self.replacements.len() >= max_in_window || max_in_lifetime.is_some_and(|most| self.generation > most) {
            self.enter(State::Failed(RenderError::TooManyLosses { losses: self.generation }), now);
        }
        device
    }

    /// Devices that were lost as they opened were never accepted, so they have no generation and use up no replacement.
    pub fn note_opening_losses(&mut self, now: Duration, losses: usize) {
        for _ in 0..losses {
            let cause = RenderError::DeviceLost { generation: 0 };
            let incident = Incident { generation: 0, at: now, cause, frames: self.frames };
            push_bounded(&mut self.incidents, incident, MAX_INCIDENTS);
        }
    }

    /// Returns the generation that the replacement will have.
    pub fn begin_replacement(&mut self, now: Duration) -> Result<u64, RenderError> {
        match self.state {
            State::Lost => {}
            State::Live(_) => return Err(RenderError::RecoverNotNeeded),
            _ => return Err(self.refusal()),
        }
        self.replacements.push_back(now);
        self.enter(State::Replacing { since: now }, now);
        Ok(self.generation + 1)
    }

    /// For one whose future was dropped. It still counts against the policy.
    pub fn abandon_replacement(&mut self) {
        if matches!(self.state, State::Replacing { .. }) {
            self.state = State::Lost;
        }
    }

    /// Succeeds only while a replacement is under way and has time left.
    pub fn keep_waiting(&mut self, now: Duration) -> Result<(), RenderError> {
        let State::Replacing { since } = self.state else { return Err(self.refusal()) };
        if now.saturating_sub(since) < self.policy.deadline {
            return Ok(());
        }
        self.enter(State::Failed(RenderError::RestoreTimeout { limit: self.policy.deadline }), now);
        Err(self.refusal())
    }

    /// A replacement that is late, or was not asked for, is dropped.
    pub fn finish_replacement(&mut self, now: Duration, built: Result<D, RenderError>) -> Result<u64, RenderError> {
        self.keep_waiting(now)?;
        self.generation += u64::from(built.is_ok());
        let failed = |cause| State::Failed(RenderError::RestoreFailed { cause: Box::new(cause) });
        self.enter(built.map_or_else(failed, State::Live), now);
        self.device().map(|_| self.generation)
    }

    pub fn dispose(&mut self, now: Duration) {
        if !matches!(self.state, State::Disposed) {
            self.enter(State::Disposed, now);
        }
    }

    /// Returns the device that was live.
    fn enter(&mut self, state: State<D>, at: Duration) -> Option<D> {
        let stage = match state {
            State::Live(_) => DeviceStage::Live,
            State::Lost => DeviceStage::Lost,
            State::Replacing { .. } => DeviceStage::Replacing,
            State::Failed(_) => DeviceStage::Failed,
            State::Disposed => DeviceStage::Disposed,
        };
        push_bounded(&mut self.events, DeviceEvent { generation: self.generation, stage, at }, MAX_EVENTS);
        self.frames.cancelled += std::mem::take(&mut self.frames.pending);
        if let State::Live(device) = std::mem::replace(&mut self.state, state) { Some(device) } else { None }
    }

    pub fn inspect(&self) -> RecoveryInspection {
        RecoveryInspection {
            status: match self.state {
                State::Live(_) => DeviceStatus::Live,
                State::Lost | State::Replacing { .. } => DeviceStatus::Lost,
                State::Failed(_) => DeviceStatus::Failed,
                State::Disposed => DeviceStatus::Disposed,
            },
            generation: self.generation,
            failure: self.failure(),
            frames: self.frames,
            events: self.events.iter().copied().collect(),
            incidents: self.incidents.iter().cloned().collect(),
        }
    }
}

fn push_bounded<T>(list: &mut VecDeque<T>, entry: T, capacity: usize) {
    if list.len() == capacity {
        list.pop_front();
    }
    list.push_back(entry);
}
