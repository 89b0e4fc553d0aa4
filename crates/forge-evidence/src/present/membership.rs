//! The timing matrix, for the terminal.

use forge_case::text::{printable, word};

use super::results::problems;
use super::{GOOD, Table, WARY, incident};
use crate::membership::{Gate, Membership};

pub(super) fn duration(ns: f64) -> String {
    if ns < 1e6 { format!("{:.1} µs", ns / 1e3) } else { format!("{:.2} ms", ns / 1e6) }
}

pub fn timings(Membership { assessment, collected }: &Membership) -> String {
    let (adapter, counts) = (&collected.adapter, assessment.counts);
    let mut table = Table::new(&[">lights", ">samples", ">GPU median", ">spread", ">CPU binner", ">list entries", ""]);
    for at in &assessment.by_lights {
        let cells = [
            Some(at.lights.to_string()),
            at.gpu.map(|gpu| gpu.samples.to_string()),
            at.gpu.map(|gpu| duration(gpu.median_ns)),
            at.gpu.map(|gpu| duration(gpu.spread_ns())),
            at.cpu_binning.map(|cpu| duration(cpu.median_ns)),
            at.attempted_total.map(|total| total.to_string()),
            Some(if at.overflow { "overflow" } else { "" }.into()),
        ];
        table.row(cells.map(|cell| cell.unwrap_or("-".into())));
    }
    let mut text = printable(&format!(
        "hdrp-cluster-membership on {} ({} timings)",
        adapter.adapter,
        word(&adapter.adapter_class)
    ));
    text += &format!("\n{table}");
    if let Some(probe) = &collected.timer {
        let [small, large] = [&probe.small, &probe.large].map(|load| load.medians_ns().map(duration));
        let finding = if assessment.timer_responsive {
            "it follows work"
        } else {
            "it does not follow work, so the GPU times above cannot be trusted"
        };
        text += &format!(
            "timer: {} for a small load, and {} for one that took {}; {finding}\n",
            small[0], large[0], large[1]
        );
    }
    text += &format!(
        "{} records and {} references: {} accepted GPU, {} accepted control, {} refused\n",
        counts.top_level, counts.nested, counts.accepted_gpu, counts.accepted_control, counts.refused
    );
    for gate in [Gate::TruthfulnessReady, Gate::CompleteMatrixReady, Gate::OptimizationReleaseReady] {
        text += &match assessment.against(gate) {
            [] => format!("{:25} {GOOD}yes{GOOD:#}\n", word(&gate)),
            reasons => format!("{:25} {WARY}no{WARY:#}: {}\n", word(&gate), printable(&reasons.join(", "))),
        };
    }
    text + "\n"
}

/// What befell the matrix, and what keeps it from passing.
pub fn findings(Membership { assessment, collected }: &Membership) -> String {
    let incidents = collected.incidents.iter().flat_map(|(id, losses)| losses.iter().map(|loss| incident(id, loss)));
    let blocked = assessment.blocker.iter().map(|blocker| {
        let [code, hint, reasons] =
            [&blocker.code, &blocker.hint, &assessment.against(Gate::CompleteMatrixReady).join(", ")]
                .map(|text| printable(text));
        format!(
            "{WARY}blocked[{code}]{WARY:#}: {} GPU attempts were accepted\n  reasons: {reasons}\n  hint: {hint}\n\n",
            blocker.accepted_gpu
        )
    });
    incidents.collect::<String>() + &problems(&assessment.errors) + &blocked.collect::<String>()
}
