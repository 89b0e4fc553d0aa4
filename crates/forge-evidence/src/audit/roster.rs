//! Checks that records and plan match one to one, and that each reference is a fresh run for its own parent.

use std::collections::HashSet;

use super::{Collected, Placed, output_mismatch};
use crate::membership::plan::{Plan, ReferenceKind};
use crate::membership::record::{Files, Output, Record};
use crate::problem::Problem;

pub(super) fn check(collected: &Collected, placed: &[Placed], plan: &Plan) -> Vec<Problem> {
    let mut problems = Vec::new();
    for (list, declared, records, code) in [
        ("records", &plan.attempts, &collected.records, "terminal-record-incomplete"),
        ("references", &plan.references, &collected.references, "reference-missing"),
    ] {
        let missing = declared.iter().filter(|declared| !records.iter().any(|record| record.id == declared.id));
        problems.extend(missing.map(|declared| {
            Problem::new(code, format!("membership.{list}"), format!("there is no record of {}", declared.id))
        }));
    }

    let (mut ids, mut paths, mut serials, mut readings) =
        (HashSet::new(), HashSet::new(), HashSet::new(), HashSet::new());
    for (index, (at, record)) in placed.iter().enumerate() {
        let is_reference = index >= collected.records.len();
        let Files { record: own, profile, membership, pixel } = &record.artifacts;
        let ticks = record.timing.as_ref().and_then(|timing| timing.gpu.as_ref());
        let repeats = [
            (!ids.insert(&record.id), "id"),
            ([own, profile, membership, pixel].iter().filter(|file| !paths.insert(&file.path)).count() > 0, "files"),
            (record.provenance.as_ref().is_some_and(|device| !serials.insert(device.serial)), "device"),
            (
                ticks.is_some_and(|gpu| {
                    !readings.insert((&gpu.median.begin_ticks, &gpu.median.end_ticks, gpu.spread_ns.to_bits()))
                }),
                "ticks",
            ),
        ];
        if let Some((_, what)) = repeats.into_iter().find(|repeat| repeat.0) {
            let code = if is_reference { "reference-reused" } else { "record-repeated" };
            problems.push(Problem::new(code, at, format!("{} has the {what} of an earlier record", record.id)));
        }
        problems.extend(check_declaration(record, at, plan, is_reference));
        problems.extend(check_against_parent(record, at, collected));
    }
    problems
}

fn check_declaration(record: &Record, at: &str, plan: &Plan, is_reference: bool) -> Option<Problem> {
    let id = &record.id;
    let problem = |code, message: String| Some(Problem::new(code, at, message));
    let Some(declared) =
        if is_reference { &plan.references } else { &plan.attempts }.iter().find(|declared| declared.id == *id)
    else {
        return problem("record-undeclared", format!("the manifest does not declare {id} here"));
    };
    let owed: Vec<&String> = plan.references_of(id).map(|reference| &reference.id).collect();
    if record.parent != declared.parent {
        return problem(
            "reference-cross-parent",
            format!("{id} names {} as its parent", record.parent.as_deref().unwrap_or("nothing")),
        );
    }
    if let Some(foreign) = record.references.iter().find(|listed| !owed.contains(listed)) {
        return problem("reference-cross-parent", format!("{id} lists {foreign}, which is not its own"));
    }
    if record.references.iter().collect::<HashSet<_>>().len() < record.references.len() {
        return problem("reference-reused", format!("{id} lists a reference twice"));
    }
    if let Some(unlisted) = owed.iter().find(|owed| !record.references.contains(owed)) {
        return problem("reference-missing", format!("{id} does not list {unlisted}"));
    }
    if (record.kind, record.lights, record.mode, record.carrier)
        != (declared.kind, declared.lights, declared.mode, declared.carrier)
    {
        return problem(
            "provenance-mismatch",
            format!("the mode, carrier or lights of {id} are not those in the manifest"),
        );
    }
    None
}

fn check_against_parent(reference: &Record, at: &str, collected: &Collected) -> Option<Problem> {
    let parent = collected.records.iter().find(|record| Some(&record.id) == reference.parent.as_ref())?;
    let (ours, theirs) = (reference.output.as_ref()?, parent.output.as_ref()?);
    let vouched = match reference.kind? {
        ReferenceKind::CpuMembership => Output { pixel_hash: ours.pixel_hash.clone(), ..theirs.clone() },
        ReferenceKind::TimingOmittedPixel => Output { pixel_hash: theirs.pixel_hash.clone(), ..ours.clone() },
    };
    output_mismatch(at, ours, &vouched, &format!("the same as in {}", parent.id))
}
