//! `forge-parity identify`

use std::path::{Path, PathBuf};

use clap::ArgGroup;
use forge_case::case::{Case, Features, features};
use forge_case::convention::{ConventionFile, each_choice};
use forge_case::document;
use forge_case::error::{Error, Result, Status};
use forge_case::text::{printable, word};
use forge_evidence::adapter::ProducerKind;
use forge_evidence::folder::write_atomically;
use forge_evidence::present::{BAD, Table};
use forge_evidence::report::Manifest;
use forge_judge::capture::Format;
use forge_judge::wording::title;
use forge_oracle::Convention;
use serde_json::{Value, json};

use super::Console;
use super::conventions::shown;
use super::flags::TimeLimit;
use super::judging::stop_on_signal;
use crate::identify::{Drawings, Drawn, Identity, Standing, TERMS, probes};
use crate::producer::bundled::{self, Version};
use crate::producer::{Producer, Program, Words};

#[derive(clap::Args)]
#[command(group = ArgGroup::new("renderer").required(true))]
pub struct Arguments {
    /// Your own renderer. It is given a job's path as its last argument, with no shell
    #[arg(long, value_name = "CMD", group = "renderer")]
    producer_cmd: Option<String>,
    /// A bundled engine, in place of your own
    #[arg(long, ignore_case = true, group = "renderer")]
    producer: Option<ProducerKind>,
    /// Another release of that engine, or the folder of a checkout
    #[arg(long, value_name = "VERSION|DIR", requires = "producer")]
    producer_version: Option<String>,
    /// Features to add to the producer's own, or with `-` to remove. It is blamed only for those that it has
    #[arg(long, value_name = "LIST", value_delimiter = ',', allow_hyphen_values = true)]
    features: Vec<String>,
    /// How the renderer stores colour [default: f16; for your own, as its files show]
    #[arg(long, ignore_case = true)]
    format: Option<Format>,
    /// The convention file to write
    #[arg(long, value_name = "FILE")]
    output: PathBuf,
    #[command(flatten)]
    limit: TimeLimit,
}

pub fn execute(arguments: Arguments, console: Console) -> Result<Status> {
    refuse_to_replace(&arguments.output)?;
    let kind = arguments.producer.unwrap_or(ProducerKind::External);
    let version = arguments.producer_version.as_deref().map(|text| Version::parse(text, kind)).transpose()?;
    let declared = features::edited(bundled::row(kind, version.as_ref()).features, &arguments.features)?;
    let probes = probes(&declared)?;
    let (owed, extra): (Vec<_>, Vec<_>) =
        probes.iter().map(|(case, _)| case.clone()).partition(|case| case.lacks(&declared).is_empty());
    let mut drawings = arguments.draw(owed, console)?;
    if drawings.drawn.is_empty() {
        let reason = drawings.missing.into_values().next().expect("some probes need no feature");
        return Err(reason.ending(Status::Blocked));
    }
    // In a job of their own, since a renderer may well stop at a feature that it has never seen.
    if arguments.producer_cmd.is_some() && !extra.is_empty() {
        drawings.drawn.append(&mut arguments.draw(extra, console)?.drawn);
    }

    let identity = drawings.identify(&probes, &declared);
    let file = to_file(&identity, format!("{} {}", drawings.adapter.producer, drawings.adapter.producer_version));
    write_atomically(&arguments.output, document::to_text(&file).as_bytes())
        .map_err(|cause| Error::unwritable(&arguments.output, cause))?;
    console.show(&to_json(&identity, file), || {
        if console.quiet { faults(&identity) } else { to_text(&identity, &declared, &arguments.output) }
    })?;
    let has = |is_it: fn(&Standing) -> bool| identity.terms.iter().any(is_it);
    Ok(match has(|term| matches!(term, Standing::Blocked { .. })) {
        _ if has(|term| matches!(term, Standing::Fault { .. })) => Status::Failed,
        true => Status::Blocked,
        false => Status::Pass,
    })
}

fn refuse_to_replace(output: &Path) -> Result<()> {
    let is_ours = || document::read::<ConventionFile>(output).is_ok_and(|file| file.identified_from.is_some());
    if output.metadata().is_ok_and(|metadata| metadata.len() > 0 || metadata.is_dir()) && !is_ours() {
        let detail = format!("{} exists, and `identify` did not write it", output.display());
        return Err(Error::input("output-not-ours", detail, "a new file", "choose another name"));
    }
    Ok(())
}

impl Arguments {
    fn draw(&self, cases: Vec<Case>, console: Console) -> Result<Drawings> {
        let mut manifest = Manifest::new(self.producer.unwrap_or(ProducerKind::External), cases, None);
        manifest.producer_version.clone_from(&self.producer_version);
        manifest.formats = self.format.map_or(manifest.formats, |format| vec![format]);
        let (limit, stop) = (self.limit.producer_timeout, stop_on_signal());
        let mut program = match &self.producer_cmd {
            Some(command) => {
                Program::run(&Words { words: super::run::split(command)?, engine: None }, &manifest, limit, stop)?
            }
            None => bundled::run(&manifest, limit, stop, &|text| console.complain(text))?,
        };
        let adapter = program.adapter().clone();
        let mut drawings =
            Drawings { adapter: adapter.clone(), drawn: Default::default(), missing: Default::default() };
        for case in manifest.cases.iter().map(|declared| &declared.case) {
            let (id, key) = (case.case_id.clone(), manifest.keys(case, &adapter).remove(0));
            match program.produce(case, &key) {
                Ok(produced) => {
                    _ = drawings.drawn.insert(id, Drawn::new(case.clone(), produced.capture, key.format, &adapter))
                }
                Err(reason) => _ = drawings.missing.insert(id, reason),
            }
        }
        Ok(drawings)
    }
}

fn preset_of(identity: &Identity) -> Convention {
    Convention::named(identity.preset).expect("it is a preset's name")
}

fn to_file(identity: &Identity, producer: String) -> Value {
    let mut file = json!({ "schemaVersion": 1, "identifiedFrom": producer, "base": identity.preset });
    let preset = preset_of(identity);
    for choice in each_choice(&identity.convention, &preset).into_iter().filter(|choice| choice.taken != preset) {
        file[choice.name] = choice.value;
    }
    for (name, bits) in [("subpixelBits", identity.subpixel_bits), ("subtexelBits", identity.subtexel_bits)] {
        bits.into_iter().for_each(|bits| file[name] = json!(bits));
    }
    file
}

fn features_drawn(identity: &Identity, correctly: bool) -> Features {
    identity.features.iter().filter(|(_, is_right)| **is_right == correctly).map(|(&feature, _)| feature).collect()
}

fn to_json(identity: &Identity, file: Value) -> Value {
    let terms = TERMS.iter().zip(&identity.terms).map(|(term, standing)| {
        let mut described = json!(standing);
        (described["term"], described["choices"]) = (json!(term.name), json!(term.choices));
        described
    });
    let features = json!({ "correct": features_drawn(identity, true), "wrong": features_drawn(identity, false) });
    json!({ "convention": file, "nearestPreset": identity.preset, "terms": Value::from_iter(terms), "features": features })
}

fn to_text(identity: &Identity, declared: &Features, output: &Path) -> String {
    let columns = [identity.convention, preset_of(identity), Convention::GLTF_SPEC].map(|own| each_choice(&own, &own));
    let mut table = Table::new(&["term", "choice", "yours", "nearest preset", "gltf-spec"]);
    let mut listed = Vec::new();
    for (term, standing) in TERMS.iter().zip(&identity.terms) {
        for name in term.choices.iter().filter(|_| !matches!(standing, Standing::NotTried)) {
            let [own, preset, gltf] = columns
                .each_ref()
                .map(|all| all.iter().find(|own| own.name == *name).map_or(String::new(), |own| shown(&own.value)));
            if !listed.contains(&name) {
                table.row([
                    term.name.into(),
                    (*name).into(),
                    if matches!(standing, Standing::Fits) { own } else { "?".into() },
                    preset,
                    gltf,
                ]);
                listed.push(name);
            }
        }
    }
    let words = |features: &Features| Vec::from_iter(features.iter().map(word));
    let untried = TERMS.iter().zip(&identity.terms).filter(|(_, standing)| matches!(standing, Standing::NotTried));
    let (right, bits) =
        (features_drawn(identity, true), |bits: Option<u32>| bits.map_or("not measured".into(), |own| own.to_string()));
    let lines = [
        ("nearest preset", identity.preset.into()),
        ("sub-pixel bits", bits(identity.subpixel_bits)),
        ("sub-texel bits", bits(identity.subtexel_bits)),
        (
            "terms not tried, which keep the preset's choices",
            Vec::from_iter(untried.map(|(term, _)| term.name)).join(", "),
        ),
        ("features drawn correctly", words(&right).join(", ")),
        ("features drawn wrongly", words(&(&features_drawn(identity, false) & declared)).join(", ")),
    ];
    let facts = String::from_iter(
        lines.iter().filter(|(_, fact)| !fact.is_empty()).map(|(name, fact)| format!("{name}: {fact}\n")),
    );
    let lacking = declared.iter().filter(|feature| !identity.features.contains_key(feature));
    let changes = words(&(&right - declared)).into_iter().chain(lacking.map(|feature| format!("-{}", word(feature))));
    let changes = Vec::from_iter(changes).join(",");
    let flags = if changes.is_empty() { changes } else { format!(" --features={changes}") };
    let file = printable(&output.to_string_lossy());
    format!("{table}\n{facts}\n{}wrote {file}. To use it, add: --convention {file}{flags}\n", faults(identity))
}

/// The terms that no choice fits, or that were not drawn.
fn faults(identity: &Identity) -> String {
    let describe = |(name, standing): (&str, &Standing)| match standing {
        Standing::Fault { cases, causes } => {
            let hints = String::from_iter(causes.iter().map(|cause| format!("  hint: {}\n", cause.hint)));
            let cause = if causes.is_empty() { "no cause named".into() } else { title(causes) };
            Some(format!(
                "{BAD}fault{BAD:#}: {name} fits no legitimate choice, in {}: {cause}\n{hints}\n",
                cases.join(", ")
            ))
        }
        Standing::Blocked { reason } => {
            let [detail, hint] = [&reason.detail, &reason.hint].map(|text| printable(text));
            Some(format!("{BAD}blocked[{}]{BAD:#}: {name}: {detail}\n  hint: {hint}\n\n", reason.code))
        }
        Standing::Fits | Standing::NotTried => None,
    };
    TERMS.iter().map(|term| term.name).zip(&identity.terms).filter_map(describe).collect()
}
