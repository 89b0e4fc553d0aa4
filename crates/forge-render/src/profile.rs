//! The CPU's time in each phase of a frame, recorded only on request.

use std::time::Duration;

use web_time::Instant;

/// One of a frame's three phases on the CPU.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Phase {
    /// From worlds to a snapshot.
    Extract,
    /// From that to a graph and GPU resources.
    Prepare,
    /// From those to a submitted command buffer.
    Record,
}

/// One phase of one accepted frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PhaseSample {
    /// The number that [`Renderer::draw`](crate::Renderer::draw) returned.
    pub frame: u64,
    /// Which phase.
    pub phase: Phase,
    /// On the monotonic clock.
    pub duration: Duration,
}

/// What a capture recorded.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Profile {
    /// In order.
    pub samples: Vec<PhaseSample>,
    /// Frames past the capture's limit, which were not recorded.
    pub dropped_frames: u64,
}

#[derive(Default)]
pub(crate) struct Profiler {
    /// Frames still to record; none with no capture.
    room: Option<usize>,
    profile: Profile,
}

/// The phases of one frame. The default records nothing.
#[derive(Default)]
pub(crate) struct Laps {
    frame: u64,
    since: Option<Instant>,
    samples: Vec<PhaseSample>,
}

impl Profiler {
    pub fn capturing(max_frames: usize) -> Self {
        Self { room: Some(max_frames), profile: Profile::default() }
    }

    pub fn start(&self, frame: u64) -> Laps {
        Laps { frame, since: self.room.filter(|&room| room > 0).map(|_| Instant::now()), samples: Vec::new() }
    }

    pub fn keep(&mut self, laps: Laps) {
        self.profile.dropped_frames += u64::from(self.room == Some(0));
        self.profile.samples.extend(laps.samples);
        self.room = self.room.map(|room| room.saturating_sub(1));
    }

    pub fn finish(self) -> Profile {
        self.profile
    }
}

impl Laps {
    pub fn end(&mut self, phase: Phase) {
        let Some(since) = &mut self.since else { return };
        let duration = std::mem::replace(since, Instant::now()).elapsed();
        match self.samples.iter_mut().find(|sample| sample.phase == phase) {
            Some(sample) => sample.duration += duration,
            None => self.samples.push(PhaseSample { frame: self.frame, phase, duration }),
        }
    }
}
