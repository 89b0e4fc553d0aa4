//! The one-line command that draws and judges a result again.

use std::path::Path;

use forge_case::case;
use forge_case::text::word;
use forge_oracle::Convention;

use super::command_line;
use crate::report::{CaseResult, Report};

/// With this process's own name and choice of driver, for evidence in `folder`.
pub fn as_typed_here(report: &Report, result: &CaseResult, folder: &Path) -> String {
    let drivers = ["VK_ICD_FILENAMES", "VK_DRIVER_FILES"].into_iter();
    let drivers = drivers.filter_map(|name| Some(format!("{name}={} ", command_line([&*std::env::var(name).ok()?]))));
    let program = std::env::args_os().next().unwrap_or_default();
    drivers.collect::<String>() + &command(report, &program.to_string_lossy(), result, folder)
}

/// The case comes from the evidence unless it is bundled, so the command still works once its file has changed.
pub fn command(report: &Report, program: &str, result: &CaseResult, folder: &Path) -> String {
    let key = &result.key;
    let is_engine = key.pipeline.is_some();
    let words = report.command_of(result);
    let has_flag = |flag: &str| words.iter().any(|word| word.split('=').next() == Some(flag));
    // Only the command itself names a user's renderer, checkout or convention file.
    let is_stock = is_engine || has_flag("--producer") && !has_flag("--producer-version");
    if !is_stock || Convention::named(&key.convention).is_none() {
        return command_line([program].into_iter().chain(words.iter().skip(1).map(String::as_str)));
    }
    let resolved = folder.join(&result.artifacts.case.path);
    let case = if is_bundled(result) { key.case_id.as_str().into() } else { resolved.to_string_lossy() };
    let [pipeline, backend, format] = [word(&key.pipeline), word(&key.backend), word(&key.format)];
    let mut flags = vec![("--case", &*case)];
    if is_engine {
        flags.extend([("--pipeline", &*pipeline), ("--backend", &backend), ("--adapter", &key.adapter_label)]);
    } else {
        flags.push(("--producer", &key.producer));
    }
    let repeat = result.variation.as_ref().map(|variation| variation.run.to_string());
    flags.extend(repeat.as_deref().map(|repeat| ("--repeat", repeat)));
    flags.extend([("--format", &*format), ("--convention", &key.convention), ("--output", "reports/repro")]);
    command_line([program, "run"].into_iter().chain(flags.into_iter().flat_map(<[&str; 2]>::from)))
}

fn is_bundled(result: &CaseResult) -> bool {
    let mut cases = case::bundled().unwrap_or_default().iter().map(|entry| &entry.case);
    cases.any(|case| case.case_id == result.key.case_id && case.hash() == result.case_hash)
}
