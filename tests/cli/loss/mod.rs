//! Losses that the driver reports. These tests fail without lavapipe and a C compiler.

mod driver;
mod library;
mod rehearsal;
mod sweep;

use serde_json::json;

use driver::{Call, Driver, Loss};
use rehearsal::{Rehearsal, Tally, incidents};

const FORWARD: &str = "run --case fog-uniform --pipeline urp";
const DEFERRED: &str = "run --case fog-uniform --pipeline hdrp";
const SEQUENCE: &str = "run --case recovery-readback-pending --pipeline hdrp";
const MATRIX: &str = "run --case membership-timing --pipeline hdrp";
const FALSIFY: &str = "falsify --fault fog-twice --case fog-uniform";

const RECORDED: Tally = Tally { lost: 1, recorded: 1 };

impl Rehearsal {
    /// The first call of a function on a device.
    fn while_opening(&self, device: usize, name: &str) -> Call {
        self.calm.calls_of(device).find(|call| call.name == name).expect(name).clone()
    }

    /// The first once the device is open. The function's `KHR` form counts too.
    fn first(&self, device: usize, name: &str) -> Call {
        self.calm.calls_once_open(device).find(|call| call.name.starts_with(name)).expect(name).clone()
    }
}

#[test]
fn a_loss_in_a_wait_a_submit_or_a_query_is_recovered_from_and_recorded() {
    for (line, loss) in [(FORWARD, Loss::Once), (DEFERRED, Loss::Lasting)] {
        let rehearsal = Rehearsal::of(line);
        for name in ["vkWaitSemaphores", "vkQueueSubmit", "vkGetSemaphoreCounterValue"] {
            assert_eq!(rehearsal.survives(loss, &[rehearsal.first(1, name)]), RECORDED, "{name}");
        }
    }
}

#[test]
fn a_loss_that_wgpu_unwraps_is_recovered_from_with_no_panic_shown() {
    let rehearsal = Rehearsal::of(FORWARD);
    for name in ["vkBeginCommandBuffer", "vkCreateRenderPass", "vkCreateFramebuffer"] {
        assert_eq!(rehearsal.survives(Loss::Lasting, &[rehearsal.first(1, name)]), RECORDED, "{name}");
    }
    // One of these ends the frame's uploads, and wgpu then panics as the queue is dropped.
    let before_submit = rehearsal.calm.calls_once_open(1).take_while(|call| !call.is_submit());
    let ends = Vec::from_iter(before_submit.filter(|call| call.name == "vkEndCommandBuffer"));
    assert_eq!(rehearsal.survives_each(Loss::Lasting, ends.into_iter().rev().take(2)), Tally { lost: 2, recorded: 2 });
}

#[test]
fn work_that_a_reset_threw_away_is_never_judged() {
    let rehearsal = Rehearsal::of(FORWARD);
    // The frame, and its copy to the CPU.
    let submits = rehearsal.calm.calls_once_open(1).filter(|call| call.is_submit()).take(2);
    assert_eq!(rehearsal.survives_each(Loss::Silent, submits), Tally { lost: 2, recorded: 2 });
}

#[test]
fn a_device_that_is_lost_as_it_opens_is_replaced_by_one_with_the_same_features() {
    let rehearsal = Rehearsal::of("run --case blend-linear --pipeline urp --format f32");
    for name in ["vkCreateDevice", "vkAllocateMemory"] {
        assert_eq!(rehearsal.survives(Loss::Lasting, &[rehearsal.while_opening(1, name)]), RECORDED, "{name}");
    }
    // After this one, dropping the queue would crash in the driver.
    let before_submit = rehearsal.calm.calls.iter().take_while(|call| !call.is_submit());
    let semaphore = before_submit.filter(|call| call.name == "vkCreateSemaphore").last();
    assert_eq!(rehearsal.survives_each(Loss::Lasting, semaphore), RECORDED);
}

#[test]
fn a_loss_while_a_device_is_closed_changes_nothing() {
    let rehearsal = Rehearsal::of(FORWARD);
    let closing = rehearsal.calm.calls.iter().rev().take(3);
    assert_eq!(rehearsal.survives_each(Loss::Lasting, closing), Tally { lost: 3, recorded: 0 });
}

#[test]
fn a_gpu_that_never_comes_back_blocks_its_results_in_a_valid_report() {
    let rehearsal = Rehearsal::of(FORWARD);
    let blocked = |call| {
        let everywhere = Call { device: 0, ..call };
        let report = rehearsal.run(Loss::Lasting, &[everywhere]).ended.exits(3).json();
        rehearsal.driver.desk.run("validate").exits(3);
        (report["results"][0]["reason"]["code"].clone(), incidents(&report))
    };
    let unreplaced = json!({ "code": "device-lost", "generation": 1, "recovered": false });
    assert_eq!(blocked(rehearsal.first(1, "vkCreateImage")), (json!("restore-failed"), vec![unreplaced]));
    assert_eq!(blocked(rehearsal.while_opening(1, "vkCreateDevice")), (json!("device-request-failed"), vec![]));
}

#[test]
fn a_sequence_starts_again_even_if_what_is_lost_replaces_a_device_that_it_destroyed() {
    let rehearsal = Rehearsal::of(SEQUENCE);
    // The first device is for cases of one frame, and the second is the sequence's own.
    let opening = [1, 3].map(|device| rehearsal.while_opening(device, "vkCreateDevice"));
    let drawing = [2, 3].map(|device| rehearsal.first(device, "vkQueueSubmit"));
    assert_eq!(rehearsal.survives_each(Loss::Lasting, opening.iter().chain(&drawing)), Tally { lost: 4, recorded: 4 });
}

#[test]
fn the_timing_matrix_makes_an_attempt_or_the_timers_probe_again() {
    // One device draws the cases, 51 make attempts and one replaces the first of those. The probe's is next.
    let in_a_frame = |device| Call { device, number: 300, name: String::new(), is_lost: true };
    let driver = Driver::build();
    let traced = driver.run(MATRIX, Loss::Lasting, &[in_a_frame(2), in_a_frame(54)]);
    let printed = traced.ended.exits(0).stdout;
    assert!(printed.contains("timer: device-lost on device 1, which was replaced"), "{printed}");

    let matrix = &driver.desk.read("reports/latest/report.json")["membership"];
    let first = matrix["records"][0]["id"].as_str().unwrap();
    let replaced = json!([{ "code": "device-lost", "generation": 1, "recovered": true }]);
    assert_eq!(matrix["incidents"], json!({ first: replaced, "timer": replaced }));
    assert!(matrix["completeMatrixReady"] == true && matrix["timer"].is_object());
    driver.desk.run("validate").exits(0);
}

#[test]
fn falsify_draws_a_planted_frame_again_and_says_so() {
    let rehearsal = Rehearsal::of(FALSIFY);
    let last_copy = rehearsal.points(Loss::Silent).into_iter().nth_back(1).unwrap();
    assert_eq!(rehearsal.survives(Loss::Silent, std::slice::from_ref(&last_copy)), RECORDED);
    let printed = rehearsal.driver.run(FALSIFY, Loss::Silent, &[last_copy]).ended.exits(0).stdout;
    assert!(printed.contains("device-lost on device 1, which was replaced"), "{printed}");
}
