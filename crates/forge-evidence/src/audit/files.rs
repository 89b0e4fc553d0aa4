//! Derives a record's timing and output again from its four files.

use forge_case::case::Case;
use forge_judge::capture::{Store, exr};
use forge_judge::judge::Judge;
use forge_judge::outcome::Verdict;
use serde_json::Value;

use super::{Context, output_mismatch};
use crate::membership::fingerprint::Fingerprint;
use crate::membership::plan::Mode;
use crate::membership::record::{Output, Record, Samples};
use crate::membership::timing::{Sample, Timing};
use crate::problem::{Problem, compare};

/// Returns the record's samples, and whether its frame is right.
pub(super) fn check(
    record: &Record,
    at: &str,
    workload: &(Fingerprint, Case),
    context: Context,
    problems: &mut Vec<Problem>,
) -> (Vec<Sample>, bool) {
    let filed = record.artifacts.record.read(context.root).and_then(|file| {
        let filed = serde_json::from_slice::<Value>(&file).unwrap_or_default();
        compare("terminal-record-incomplete", at, &record.as_filed(), &filed).map_or(Ok(()), Err)
    });
    let (samples, is_drawn_right) = (samples(record, at, context), output(record, at, workload, context));
    problems.extend(
        [filed.as_ref().err(), samples.as_ref().err(), is_drawn_right.as_ref().err()].into_iter().flatten().cloned(),
    );
    (samples.unwrap_or_default(), is_drawn_right.unwrap_or_default())
}

fn samples(record: &Record, at: &str, context: Context) -> Result<Vec<Sample>, Problem> {
    let artifact = &record.artifacts.profile;
    let incomplete = |message: String| Problem::new("profile-incomplete", &artifact.path, message);
    let Samples { id, samples } =
        serde_json::from_slice(&artifact.read(context.root)?).map_err(|cause| incomplete(cause.to_string()))?;
    if let Some(fault) = samples.iter().find_map(|sample| sample.gpu.as_ref()?.fault()) {
        return Err(Problem::new("timestamp-range-invalid", &artifact.path, fault));
    }
    let is_sampled = record.status.is_finished() && record.mode != Mode::Omitted;
    let owed = if is_sampled { context.plan.identity.profile.frames as usize } else { 0 };
    let is_of_its_mode = |sample: &&Sample| {
        let intervals = [sample.cpu.encode_ns, sample.cpu.submit_ns, sample.cpu.queue_wait_ns];
        let measured = (sample.gpu.is_some(), sample.cpu.binning_ns.is_some());
        measured == (record.mode == Mode::Gpu, record.mode == Mode::CpuControl) && intervals.iter().all(|ns| *ns >= 0.0)
    };
    let found = samples.iter().filter(is_of_its_mode).count();
    if (&id, found, samples.len()) != (&record.id, owed, owed) {
        return Err(incomplete(format!("it has {found} usable samples of {id}, and {} needs {owed}", record.id)));
    }
    compare("profile-incomplete", &format!("{at}.timing"), &record.timing, &Timing::of(&samples))
        .map_or(Ok(samples), Err)
}

fn output(
    record: &Record,
    at: &str,
    (expected, case): &(Fingerprint, Case),
    context: Context,
) -> Result<bool, Problem> {
    let files = &record.artifacts;
    let (lists, frame) = (files.membership.read(context.root)?, files.pixel.read(context.root)?);
    let Some(claimed) = &record.output else { return Ok(true) };
    if !serde_json::from_slice::<Fingerprint>(&lists).is_ok_and(|found| found == *expected) {
        let message = format!("these are not the light lists that the binning rule gives for {} lights", record.lights);
        return Err(Problem::new("membership-output-mismatch", &files.membership.path, message));
    }
    let capture = exr::decode(&frame, [case.scene.width, case.scene.height], None)
        .map_err(|cause| Problem::new("pixel-output-mismatch", &files.pixel.path, cause.detail))?;
    output_mismatch(at, claimed, &Output::new(&files.membership, expected, &capture), "what its files hold")
        .map_or(Ok(()), Err)?;

    // Equal hashes could all be of a black frame. Nearly always this one was also judged as an ordinary result.
    let mut results = context.results.iter().filter(|result| result.key.case_id == case.case_id);
    Ok(match results.find(|result| result.raw_hash.as_ref() == Some(&claimed.pixel_hash)) {
        Some(result) => result.outcome.verdict == Verdict::Pass,
        None => {
            let stores = Store::throughout(case.color_domain, context.manifest.formats[0]);
            Judge::new(case)
                .judge(context.manifest.convention(), &capture, &stores, Default::default())
                .diagnosis
                .is_none()
        }
    })
}
