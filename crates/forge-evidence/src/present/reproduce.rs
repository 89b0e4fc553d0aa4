//! The one-line command that draws and judges one result again, and leaves its report as it is.

use std::path::{Path, PathBuf};

use forge_case::case;
use forge_case::layout::MANIFEST_FILE;
use forge_case::text::word;
use forge_oracle::Convention;

use super::command_line;
use crate::report::{CaseResult, Report};

/// Two, since the report may itself be in the first.
const OUTPUTS: [&str; 2] = ["reports/repro", "reports/repro-again"];

/// With this process's own name and choice of driver, for evidence in `folder`.
pub fn as_typed_here(report: &Report, result: &CaseResult, folder: &Path) -> String {
    let drivers = ["VK_ICD_FILENAMES", "VK_DRIVER_FILES"].into_iter();
    let drivers = drivers.filter_map(|name| Some(format!("{name}={} ", command_line([&*std::env::var(name).ok()?]))));
    let mut program = PathBuf::from(std::env::args_os().next().unwrap_or_default());
    let mut folder = folder.to_owned();
    let directory = directory(report, result);
    if directory.is_some_and(|own| std::env::current_dir().is_ok_and(|here| here != Path::new(own))) {
        let absolute = |path: &Path| std::path::absolute(path).unwrap_or(path.into());
        folder = absolute(&folder);
        program = if program.components().count() > 1 { absolute(&program) } else { program };
    }
    change_to(directory) + &drivers.collect::<String>() + &command(report, &program.to_string_lossy(), result, &folder)
}

/// From the page's own folder, unless it says another.
pub fn for_page(report: &Report, result: &CaseResult) -> String {
    let directory = directory(report, result);
    let output = value_of(&report.run.command, "--output").or(value_of(&report.run.command, "--output-root"));
    let output = output.unwrap_or(if report.run.parts.is_empty() { "reports/latest" } else { "reports/merged" });
    let folder = match (directory, report.run.directory.as_deref()) {
        (None, _) => PathBuf::new(),
        (own, Some(written_from)) if own != Some(written_from) => Path::new(written_from).join(output),
        _ => output.into(),
    };
    change_to(directory) + &command(report, "forge-parity", result, &folder)
}

/// Where the command must be run, if it names a user's own program or files.
fn directory<'r>(report: &'r Report, result: &CaseResult) -> Option<&'r str> {
    let (words, directory) = report.command_of(result);
    directory.filter(|_| !is_stock(words, result))
}

fn change_to(directory: Option<&str>) -> String {
    directory.map_or(String::new(), |directory| format!("{} && ", command_line(["cd", directory])))
}

/// Whether flags alone say what drew and judged it.
fn is_stock(words: &[String], CaseResult { key, .. }: &CaseResult) -> bool {
    let has = |flag| value_of(words, flag).is_some();
    let is_bundled = key.pipeline.is_some() || has("--producer") && !has("--producer-version") && !has("--scene");
    let is_preset = |name: &str| Convention::named(&name.to_lowercase()).is_some();
    let follows_preset = is_preset(&key.convention) && value_of(words, "--convention").is_none_or(is_preset);
    is_bundled && follows_preset && !has("--features") && !has("--calibration")
}

/// The case comes from the evidence unless it is bundled, so the command still works once its file has changed.
fn command(report: &Report, program: &str, result: &CaseResult, folder: &Path) -> String {
    let (key, (words, _)) = (&result.key, report.command_of(result));
    let [resolved, manifest] =
        [&*result.artifacts.case.path, MANIFEST_FILE].map(|file| folder.join(file).to_string_lossy().into_owned());
    let case = if is_bundled(result) { &key.case_id } else { &resolved };
    let [pipeline, backend, format] = [word(&key.pipeline), word(&key.backend), word(&key.format)];
    let repeat = result.variation.as_ref().map(|variation| variation.run.to_string());
    let given =
        |flags: &[&'static str]| Vec::from_iter(flags.iter().filter_map(|&flag| Some((flag, value_of(words, flag)?))));

    let is_compared = words.iter().skip(1).find(|word| !word.starts_with('-')).is_some_and(|word| word == "compare");
    let (mut flags, mut image) = (Vec::new(), None);
    if is_compared {
        flags.push(("--case", &**case));
        flags.extend(given(&["--captures", "--convention", "--format", "--precision", "--layer", "--calibration"]));
        flags.extend(given(&["--subpixel-bits", "--subtexel-bits"]));
        image = positional(words);
    } else if is_stock(words, result) {
        flags.extend([("--case", &**case), ("--format", &*format), ("--convention", &key.convention)]);
        flags.extend(key.pipeline.is_none().then_some(("--producer", &*key.producer)));
        flags.extend(repeat.as_deref().map(|repeat| ("--repeat", repeat)));
    } else {
        // The manifest holds the convention, the producer's version and the case itself.
        flags.extend([("--manifest", &*manifest), ("--case", &key.case_id)]);
        flags.extend(given(&["--producer-cmd", "--producer-timeout", "--calibration"]));
        let has_several_formats =
            report.results.iter().any(|other| other.key.case_id == key.case_id && other.key.format != key.format);
        flags.extend(has_several_formats.then_some(("--format", &*format)));
    }
    if key.pipeline.is_some() {
        flags.extend([("--pipeline", &*pipeline), ("--backend", &backend), ("--adapter", &key.adapter_label)]);
    }
    flags.push(("--output", OUTPUTS[usize::from(folder.ends_with(OUTPUTS[0]))]));
    let verb = if is_compared { "compare" } else { "run" };
    command_line([program, verb].into_iter().chain(image).chain(flags.into_iter().flat_map(<[&str; 2]>::from)))
}

fn value_of<'w>(words: &'w [String], flag: &str) -> Option<&'w str> {
    words.iter().enumerate().find_map(|(at, word)| match word.strip_prefix(flag)? {
        "" => words.get(at + 1).map(String::as_str),
        joined => joined.strip_prefix('='),
    })
}

/// `compare`'s image: the word that is neither a flag, nor a flag's value, nor the command.
fn positional(words: &[String]) -> Option<&str> {
    let takes_value =
        |word: &str| word.starts_with("--") && !word.contains('=') && !["--", "--json", "--quiet"].contains(&word);
    let mut free = words.windows(2).filter(|pair| !takes_value(&pair[0]) && !pair[1].starts_with('-'));
    free.nth(1).map(|pair| &*pair[1])
}

fn is_bundled(result: &CaseResult) -> bool {
    case::bundled_case(&result.key.case_id).is_some_and(|case| case.hash() == result.case_hash)
}
