//! `forge-parity run`

use std::ffi::OsString;
use std::path::PathBuf;

use forge_case::error::{Error, Result, Status};
use forge_case::text::word;
use forge_evidence::adapter::ProducerKind;
use forge_evidence::report::{Manifest, Source};

use super::flags::{Plan, SourceHeadFlag, TimeLimit, Where, distinct};
use super::judging::{Destination, Invocation};
use crate::producer::bundled::{self, Launch};
use crate::producer::{AdapterChoice, EngineOptions, Producer, Program, Words, engine};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    plan: Plan,
    /// Run what this manifest declares; or with --case ID, and any --pipeline or --format, that part of it
    #[arg(long, value_name = "FILE", conflicts_with_all = Plan::FLAGS)]
    manifest: Option<PathBuf>,
    /// Your own renderer. It is given a job's path as its last argument, with no shell
    #[arg(long, value_name = "CMD", conflicts_with = "producer")]
    producer_cmd: Option<String>,
    #[command(flatten)]
    limit: TimeLimit,
    /// Rehearse a loss: destroy the engine's device after each of these draws, counted from 1
    #[arg(long, value_name = "N", value_delimiter = ',', value_parser = clap::value_parser!(u64).range(1..))]
    lose_device_at: Vec<u64>,
    #[command(flatten)]
    adapters: Where,
    #[command(flatten)]
    source: SourceHeadFlag,
    #[command(flatten)]
    destination: Destination,
}

pub fn execute(mut arguments: Arguments, invocation: Invocation) -> Result<Status> {
    let console = invocation.console;
    let mut source = arguments.source.detect(console);
    let (choice, limit) = (arguments.adapters.choice(arguments.plan.producer), arguments.limit.producer_timeout);
    let mut manifest = match &arguments.manifest {
        Some(file) => {
            let manifest = arguments.plan.part_of(Manifest::read(file)?, source.head.clone())?;
            if arguments.plan.producer.is_some_and(|producer| producer.kind != manifest.producer) {
                let detail = format!("the manifest is for the producer {}", word(&manifest.producer));
                return Err(Error::input(
                    "usage-invalid",
                    detail,
                    "flags that suit the manifest",
                    "leave out --producer",
                ));
            }
            agree_on_source(&manifest, &mut source).map_err(|error| error.at(file.display()))?;
            manifest
        }
        None => {
            arguments.plan.producer =
                arguments.producer_cmd.as_ref().map(|_| ProducerKind::External.into()).or(arguments.plan.producer);
            arguments.plan.manifest(source.head.clone(), false, console)?
        }
    };
    let misused =
        |detail: String, hint| Err(Error::input("usage-invalid", detail, "flags that suit the producer", hint));
    let announce = |text: &str| console.complain(text);
    let options =
        EngineOptions { wait_limit: Some(limit), lose_device_at: arguments.lose_device_at, announce: Some(&announce) };
    let (kind, destination) = (manifest.producer, arguments.destination);
    let share = || manifest.share(destination.shard);
    match (bundled::row(kind, None).launch, &arguments.producer_cmd) {
        (Launch::Engine, None) => {
            let producers = match &arguments.manifest {
                // A shard may run on just one of the adapters. `merge` requires them all.
                Some(_) if destination.shard.is_some() && choice != AdapterChoice::default() => {
                    engine::open(&choice, &options)?
                }
                Some(file) => open_declared(&manifest, choice, &options).map_err(|error| error.at(file.display()))?,
                None => {
                    let producers = engine::open(&choice, &options)?;
                    manifest.backends = distinct(producers.iter().map(|producer| producer.adapter().backend));
                    manifest.adapters =
                        distinct(producers.iter().map(|producer| producer.adapter().adapter_label.clone()));
                    producers
                }
            };
            invocation.judge(&manifest, source, destination, |_| Ok(producers))
        }
        _ if choice != AdapterChoice::default() || !options.lose_device_at.is_empty() => {
            misused("--backend, --adapter and --lose-device-at are only for the engine".into(), "leave them out")
        }
        (Launch::Command, Some(command)) => {
            let words = Words { words: split(command)?, engine: None };
            let share = share();
            invocation.judge(&manifest, source, destination, |stop| {
                repeated(&manifest, || Program::run(&words, &share, limit, stop))
            })
        }
        (Launch::Command, None) => misused("an external producer needs a command".into(), "add --producer-cmd"),
        (_, Some(_)) => {
            misused(format!("the manifest is for the producer {}", word(&kind)), "generate it with --producer external")
        }
        (Launch::Package(_), None) => {
            let share = share();
            invocation.judge(&manifest, source, destination, |stop| {
                repeated(&manifest, || bundled::run(&share, limit, stop, &announce))
            })
        }
    }
}

fn repeated(manifest: &Manifest, run: impl Fn() -> Result<Program>) -> Result<Vec<Box<dyn Producer>>> {
    Ok(vec![Box::new((0..manifest.repeat).map(|_| run()).collect::<Result<Vec<_>>>()?)])
}

/// Quotes work as in a POSIX shell. Windows separates folders with what that takes for an escape.
pub fn split(command: &str) -> Result<Vec<OsString>> {
    let words = shlex::split(&if cfg!(windows) { command.replace('\\', "/") } else { command.into() });
    let words = words.filter(|words| !words.is_empty()).ok_or_else(|| {
        let detail = format!("--producer-cmd is {command:?}, which is empty or has an open quote");
        Error::input("usage-invalid", detail, "a program and its arguments", "for example: \"python3 render.py\"")
    })?;
    Ok(words.into_iter().map(OsString::from).collect())
}

fn agree_on_source(manifest: &Manifest, source: &mut Source) -> Result<()> {
    let Some(declared) = &manifest.source_head else { return Ok(()) };
    let head = source.head.get_or_insert_with(|| declared.clone());
    if Source::is_same_commit(head, declared) {
        return Ok(());
    }
    let detail = format!("the manifest is for commit {declared}, and this run is of {head}");
    let hint = "check out that commit, pass it as --source-head, or run generate-manifest again";
    Err(Error::input("source-head-mismatch", detail, "the manifest's commit", hint))
}

/// Flags may add adapters to those that the manifest requires, and never take one away.
fn open_declared(
    manifest: &Manifest,
    mut choice: AdapterChoice,
    options: &EngineOptions,
) -> Result<Vec<Box<dyn Producer>>> {
    choice.backends = distinct(choice.backends.into_iter().chain(manifest.backends.iter().copied()));
    choice.names.extend(manifest.adapters.iter().cloned());
    let producers = engine::open(&choice, options)?;
    let labels = distinct(producers.iter().map(|producer| producer.adapter().adapter_label.as_str()));
    if let Some(label) = manifest.adapters.iter().find(|label| !labels.contains(&label.as_str())) {
        let detail =
            format!("the manifest requires the adapter label {label:?}, and the nearest is {}", labels.join(" or "));
        return Err(Error::input(
            "adapter-label-unknown",
            detail,
            "a whole label",
            "`forge-parity adapters` shows the labels",
        ));
    }
    Ok(producers)
}
