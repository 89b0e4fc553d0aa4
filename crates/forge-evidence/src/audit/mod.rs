//! Finds every way in which the matrix is not what it claims. It checks measured values, and trusts no label.

mod claims;
mod files;
mod roster;

use std::collections::HashMap;
use std::path::Path;

use forge_case::case::workload;
use rayon::prelude::*;

use crate::adapter::AdapterRecord;
use crate::membership::record::{Output, Record};
use crate::membership::{Assessment, Audit, Collected, Fingerprint, Plan, Sound};
use crate::problem::Problem;
use crate::report::{CaseResult, Manifest};

/// The rest of the evidence, which the matrix is held to.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    /// Canonical.
    pub root: &'a Path,
    pub manifest: &'a Manifest,
    pub plan: &'a Plan,
    pub source_head: Option<&'a str>,
    pub adapters: &'a [AdapterRecord],
    pub results: &'a [CaseResult],
}

/// A run and `validate` both reach their conclusion here, from the files.
pub fn assess(collected: &Collected, context: Context) -> Assessment {
    Assessment::new(collected, &audit(collected, context))
}

/// A record, and its place in the report.
type Placed<'a> = (String, &'a Record);

fn audit<'a>(collected: &'a Collected, context: Context) -> Audit<'a> {
    let place = |list: &'static str| move |(index, record)| (format!("membership.{list}[{index}]"), record);
    let (records, references) = (collected.records.iter().enumerate(), collected.references.iter().enumerate());
    let placed: Vec<Placed> = records.map(place("records")).chain(references.map(place("references"))).collect();
    let mut errors = roster::check(collected, &placed, context.plan);
    errors.extend(claims::check_run(collected, context));

    let side = context.plan.identity.profile.side;
    let workloads: HashMap<u32, _> = (workload::LIGHT_COUNTS.into_par_iter())
        .map(|lights| (lights, workload::case(lights, side)))
        .map(|(lights, case)| (lights, (Fingerprint::expected(&case), case)))
        .collect();
    let check = |(at, record): &Placed<'a>| {
        let mut problems = claims::check(record, at, collected, context);
        let contents =
            workloads.get(&record.lights).map(|workload| files::check(record, at, workload, context, &mut problems));
        (*record, problems, contents)
    };
    let ends_as_declared = |id: &str| {
        let declared = context.plan.attempts.iter().chain(&context.plan.references).find(|declared| declared.id == id);
        let record = placed.iter().find(|(_, record)| record.id == id);
        declared.zip(record).is_some_and(|(declared, (_, record))| {
            (record.status, &record.reason) == (declared.expected_status, &declared.expected_reason)
        })
    };
    let mut sound = Vec::new();
    for (record, problems, contents) in placed.par_iter().map(check).collect::<Vec<_>>() {
        if let Some((samples, is_drawn_right)) = contents.filter(|_| problems.is_empty()) {
            let is_as_expected = record.references.iter().chain([&record.id]).all(|id| ends_as_declared(id));
            sound.push(Sound { record, samples, is_as_expected, is_drawn_right });
        }
        errors.extend(problems);
    }
    Audit { errors, sound }
}

fn output_mismatch(at: &str, claimed: &Output, actual: &Output, whose: &str) -> Option<Problem> {
    let (code, what) = match claimed {
        _ if claimed == actual => return None,
        Output { pixel_hash, .. } if *pixel_hash != actual.pixel_hash => ("pixel-output-mismatch", "frame is"),
        _ => ("membership-output-mismatch", "light lists are"),
    };
    Some(Problem::new(code, format!("{at}.output"), format!("its {what} not {whose}")))
}
