//! Random histories, each beside a model that keeps everything and derives the state from that.

use std::cell::RefCell;
use std::rc::Rc;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

/// Records its own disposal.
struct Token(u64, Rc<RefCell<Vec<u64>>>);

impl Drop for Token {
    fn drop(&mut self) {
        self.1.borrow_mut().push(self.0);
    }
}

#[derive(Clone, Copy, Debug)]
enum Call {
    Wait(u64),
    Draw,
    /// Of the frame this many before the last.
    End {
        age: u64,
        is_complete: bool,
    },
    Lose,
    Replace,
    Deliver {
        is_built: bool,
    },
    Dispose,
}

fn call() -> impl Strategy<Value = Call> {
    prop_oneof![
        40 => (0..14_u64).prop_map(Call::Wait),
        40 => Just(Call::Draw),
        30 => (0..2_u64, any::<bool>()).prop_map(|(age, is_complete)| Call::End { age, is_complete }),
        30 => Just(Call::Lose),
        60 => Just(Call::Replace),
        90 => prop::bool::weighted(0.98).prop_map(|is_built| Call::Deliver { is_built }),
        1 => Just(Call::Dispose),
    ]
}

#[derive(Default)]
struct Model {
    now: u64,
    live: Option<u64>,
    began: Vec<u64>,
    accepted: u64,
    losses: usize,
    ended: Option<&'static str>,
    /// What became of each frame; none while it is pending.
    fates: Vec<Option<&'static str>>,
    skipped: u64,
}

impl Model {
    fn is_replacing(&self) -> bool {
        self.ended.is_none() && self.began.len() as u64 > self.accepted
    }

    fn give_up_device(&mut self) {
        self.live = None;
        self.fates.iter_mut().for_each(|fate| *fate = fate.or(Some("cancelled")));
    }

    fn apply(&mut self, call: Call, token: u64, policy: RecoveryPolicy) {
        match call {
            Call::Wait(seconds) => self.now += seconds,
            Call::Draw if self.live.is_some() && !self.fates.contains(&None) => self.fates.push(None),
            Call::Draw => self.skipped += 1,
            Call::End { age, is_complete } => {
                if let Some(fate) = self.fates.iter_mut().rev().nth(age as usize) {
                    *fate = fate.or(Some(if is_complete { "completed" } else { "failed" }));
                }
            }
            Call::Lose if self.live.is_some() => {
                self.give_up_device();
                self.losses += 1;
                let recent = self.began.iter().filter(|&&began| began + 60 > self.now).count();
                let is_spent = recent >= policy.max_in_window || Some(self.accepted) == policy.max_in_lifetime;
                self.ended = is_spent.then_some("too-many-losses");
            }
            Call::Replace if self.live.is_none() && self.ended.is_none() && !self.is_replacing() => {
                self.began.push(self.now)
            }
            Call::Deliver { is_built } if self.is_replacing() => match self.began[self.accepted as usize] + 20 {
                deadline if self.now >= deadline => self.ended = Some("restore-timeout"),
                _ if is_built => (self.live, self.accepted) = (Some(token), self.accepted + 1),
                _ => self.ended = Some("restore-failed"),
            },
            Call::Dispose => {
                self.give_up_device();
                self.ended = Some("renderer-disposed");
            }
            Call::Lose | Call::Replace | Call::Deliver { .. } => {}
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn any_history_ends_as_the_model_says(
        calls in prop::collection::vec(call(), 0..400),
        max_in_window in prop::sample::select(vec![0, 2, 2, 5, 99, 99]),
        max_in_lifetime in prop::option::weighted(0.2, 0..6_u64),
    ) {
        let (policy, disposed) = (RecoveryPolicy { max_in_window, max_in_lifetime, ..RecoveryPolicy::default() }, Rc::default());
        let mut lifecycle = Lifecycle::new(Token(0, Rc::clone(&disposed)), policy);
        let (mut model, mut made) = (Model { live: Some(0), ..Model::default() }, vec![0]);
        for (call, token) in calls.into_iter().zip(1..) {
            let now = Duration::from_secs(model.now);
            match call {
                Call::Wait(_) => {}
                Call::Draw => drop(lifecycle.begin_frame()),
                Call::End { age, is_complete } => lifecycle.end_frame((model.fates.len() as u64).saturating_sub(age), is_complete),
                Call::Lose => drop(lifecycle.lose(now, RenderError::DeviceLost { generation: 0 })),
                Call::Replace => {
                    let refusal = lifecycle.begin_replacement(now).err().map(|error| error.code());
                    let busy = model.is_replacing().then_some("device-lost");
                    prop_assert_eq!(refusal, model.ended.or(busy).or(model.live.map(|_| "recover-not-needed")));
                }
                Call::Deliver { is_built } => {
                    made.extend(is_built.then_some(token));
                    let built = is_built.then(|| Token(token, Rc::clone(&disposed)));
                    drop(lifecycle.finish_replacement(now, built.ok_or(RenderError::AdapterUnavailable)));
                }
                Call::Dispose => lifecycle.dispose(now),
            }
            model.apply(call, token, policy);

            let device = lifecycle.device().map(|token| token.0).map_err(|error| error.code());
            prop_assert_eq!(device, model.live.ok_or(model.ended.unwrap_or("device-lost")));
            let RecoveryInspection { generation, frames, events, incidents, .. } = lifecycle.inspect();
            let count = |fate| model.fates.iter().filter(|&&other| other == fate).count() as u64;
            prop_assert_eq!(
                [frames.completed, frames.failed, frames.cancelled, frames.pending, frames.skipped],
                [count(Some("completed")), count(Some("failed")), count(Some("cancelled")), count(None), model.skipped]
            );
            prop_assert!(frames.pending <= 1 && frames.submitted == model.fates.len() as u64);
            prop_assert_eq!((generation, incidents.len()), (1 + model.accepted, model.losses.min(4)));
            prop_assert!(events.len() <= 64 && events.is_sorted_by_key(|event| (event.at, event.generation)));

            let mut accounted: Vec<u64> = disposed.borrow().iter().copied().chain(model.live).collect();
            accounted.sort_unstable();
            prop_assert_eq!(&accounted, &made, "each device is live, or was disposed exactly once");
        }
    }
}

#[test]
fn the_record_keeps_the_latest_events_and_incidents() {
    let mut lifecycle = Lifecycle::new((), RecoveryPolicy::default());
    for now in (0..100).map(|minute| Duration::from_secs(60 * minute)) {
        lifecycle.lose(now, RenderError::GpuOutOfMemory).unwrap();
        lifecycle.begin_replacement(now).unwrap();
        lifecycle.finish_replacement(now, Ok(())).unwrap();
    }
    let RecoveryInspection { events, incidents, .. } = lifecycle.inspect();
    assert_eq!((events.len(), events[63].generation, events[63].stage), (64, 101, DeviceStage::Live));
    assert_eq!(Vec::from_iter(incidents.iter().map(|incident| incident.generation)), [97, 98, 99, 100]);
}
