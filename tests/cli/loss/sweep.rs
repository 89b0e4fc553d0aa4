//! A loss at every call, or at every `LOSS_STRIDE`th. `scripts/lose-devices` runs these.

use super::driver::Loss;
use super::rehearsal::{Rehearsal, Tally};
use super::{DEFERRED, FALSIFY, FORWARD, MATRIX, SEQUENCE};

const LOSSES: [Loss; 3] = [Loss::Once, Loss::Lasting, Loss::Silent];

fn stride() -> usize {
    std::env::var("LOSS_STRIDE").map_or(1, |stride| stride.parse().expect("LOSS_STRIDE is a whole number"))
}

fn report(line: &str, loss: Loss, Tally { lost, recorded }: Tally) {
    println!("{lost:5} survived, {recorded:5} recorded: {loss:?} in {line}");
    assert!(recorded > 0);
}

fn sweep(line: &str) {
    let rehearsal = Rehearsal::of(line);
    for loss in LOSSES {
        report(line, loss, rehearsal.survives_each(loss, rehearsal.points(loss).iter().step_by(stride())));
    }
}

#[test]
#[ignore = "takes minutes"]
fn the_forward_pipeline_survives_a_loss_at_any_call() {
    sweep(FORWARD);
}

#[test]
#[ignore = "takes minutes"]
fn the_deferred_pipeline_survives_a_loss_at_any_call() {
    sweep(DEFERRED);
}

#[test]
#[ignore = "takes minutes"]
fn a_sequence_survives_a_loss_at_any_call() {
    sweep(SEQUENCE);
}

#[test]
#[ignore = "takes minutes"]
fn features_textures_and_the_sky_survive_a_loss_at_any_call() {
    sweep("run --case recovery-everything --pipeline urp");
}

#[test]
#[ignore = "takes minutes"]
fn falsify_survives_a_loss_at_any_call() {
    sweep(FALSIFY);
}

/// A run opens about fifty devices, so each run tries many of an attempt's calls.
#[test]
#[ignore = "takes minutes"]
fn the_timing_matrix_survives_losses_all_through_its_attempts() {
    let rehearsal = Rehearsal::of(MATRIX);
    for loss in LOSSES {
        let mut candidates = rehearsal.points(loss);
        candidates.retain(|call| call.device == 2);
        let offsets = (0..candidates.len().div_ceil(rehearsal.calm.devices())).step_by(stride());
        let tallies = offsets.map(|offset| rehearsal.survives_on_alternate_devices(loss, &candidates, offset));
        report(MATRIX, loss, tallies.sum());
    }
}
