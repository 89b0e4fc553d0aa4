//! The command line. Each command parses, calls the library and prints.

mod accept;
mod adapters;
mod calibrate;
mod compare;
mod completions;
mod conclusion;
mod conventions;
mod diff;
mod explain;
mod explanation;
mod export;
mod falsification;
mod falsify;
mod flags;
mod generate_manifest;
mod identify;
mod init;
mod judging;
mod list;
mod merge;
mod producer_flag;
mod run;
mod schema;
mod validate;
mod web_host;

use std::ffi::OsString;
use std::io::{ErrorKind, Write, stderr, stdout};
use std::process::ExitCode;

use clap::{Parser, Subcommand};
use forge_case::error::{Error, Result, Status};
use forge_case::{case, document};
use forge_evidence::present::{self, github};
use serde::Serialize;
use serde_json::{Value, json};

use judging::Invocation;

/// Checks that a renderer's lighting, fog and tone mapping are numerically right.
#[derive(Parser)]
#[command(
    name = "forge-parity",
    version,
    after_help = "Exit status: 0 pass, 1 a case failed, 2 bad usage or input, 3 blocked, 4 evidence invalid."
)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    console: Console,
}

#[derive(Subcommand)]
enum Command {
    /// Write a producer, a case and a workflow to start from. Nothing is overwritten
    Init(init::Arguments),
    /// Render cases, judge them, and write evidence
    Run(run::Arguments),
    /// Judge another renderer's images, with no GPU
    Compare(compare::Arguments),
    /// Write a job that another renderer can draw
    Export(export::Arguments),
    /// Declare all that a run must produce, before it runs
    GenerateManifest(generate_manifest::Arguments),
    /// Check evidence again, with no GPU
    Validate(validate::Arguments),
    /// Join shards, backends and machines into one report
    Merge(merge::Arguments),
    /// Show what changed between two reports
    Diff(diff::Arguments),
    /// Write a report's failures down as known, so that only new and different ones fail
    Accept(accept::Arguments),
    /// Find the convention that a renderer follows, and write it to a file
    Identify(identify::Arguments),
    /// Show the oracle's value at a pixel, and every term behind it
    Explain(explain::Arguments),
    /// Plant faults in the engine, to prove that the cases catch and name them
    Falsify(falsify::Arguments),
    /// Record the calibration again from a real engine, or check it for drift
    Calibrate(calibrate::Arguments),
    /// Draw a job with your web engine in headless Chromium; for --producer-cmd
    WebHost(web_host::Arguments),
    /// List cases
    List(list::Arguments),
    /// List the built-in conventions, and what each chooses
    Conventions(conventions::Arguments),
    /// List graphics adapters, best first
    Adapters,
    /// Print the JSON Schema of a file format
    Schema(schema::Arguments),
    /// Print a shell's completion script
    Completions(completions::Arguments),
}

#[derive(clap::Args, Clone, Copy)]
#[command(next_help_heading = "Output")]
struct Console {
    /// Print one JSON document instead of text
    #[arg(long, global = true)]
    json: bool,
    /// Print only what did not pass
    #[arg(long, short, global = true)]
    quiet: bool,
}

impl Console {
    /// Prints whichever form was asked for.
    fn show(self, json: &impl Serialize, text: impl FnOnce() -> String) -> Result<()> {
        self.show_file(json, &if self.json { String::new() } else { for_log(&text()) })
    }

    /// As [`Self::show`], for text that is to be saved, and so must be left as it is.
    fn show_file(self, json: &impl Serialize, text: &str) -> Result<()> {
        // GitHub's runner takes `##[` for a command anywhere in a line. In JSON it can only be inside a string.
        let text = if self.json { &document::to_text(json).replace("##[", "#\\u0023[") } else { text };
        let mut stdout = anstream::stdout().lock();
        match stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()) {
            // A reader that has seen enough changes no verdict.
            Err(cause) if cause.kind() != ErrorKind::BrokenPipe => {
                Err(Error::unwritable("standard output".as_ref(), cause))
            }
            _ => Ok(()),
        }
    }

    fn complain(self, text: &str) {
        let _ = anstream::stderr().write_all(for_log(text).as_bytes());
    }

    /// A workflow command. The runner reads both streams, and with `--json` stdout is taken.
    fn command(self, text: &str) {
        let _ = if self.json { stderr().write_all(text.as_bytes()) } else { stdout().write_all(text.as_bytes()) };
    }

    fn note(self, entry: &case::Entry) {
        entry.notes.iter().for_each(|note| self.remark(&format!("{}: {note}", entry.file.display())));
    }

    fn remark(self, note: &str) {
        self.complain(&format!("note: {}\n", forge_case::text::printable(note)));
    }

    fn fail(self, error: &Error) -> Status {
        self.complain(&present::error(error));
        if github::is_running() {
            let _ = stderr().write_all(github::command("error", &error.reason.code, &error.to_string()).as_bytes());
        }
        let _ = self.show(&json!({ "error": error_json(error) }), String::new);
        error.status
    }
}

fn for_log(text: &str) -> String {
    if github::is_running() { github::inert(text) } else { text.into() }
}

fn error_json(error: &Error) -> Value {
    let reason = &error.reason;
    json!({ "code": reason.code, "detail": error.to_string(), "expected": reason.expected, "hint": reason.hint, "place": error.place })
}

/// Runs the command line, whose first word is the program's name, and returns its exit status.
pub fn run(command_line: impl IntoIterator<Item = OsString>) -> ExitCode {
    let words: Vec<OsString> = command_line.into_iter().collect();
    let Arguments { command, console } = match Arguments::try_parse_from(&words) {
        Ok(arguments) => arguments,
        Err(refusal) => return usage(&refusal, words.iter().any(|word| word == "--json")).into(),
    };
    let ended = match command {
        Command::Init(arguments) => init::execute(arguments, words[0].as_ref(), console),
        Command::WebHost(arguments) => web_host::execute(arguments, console),
        Command::Run(arguments) => run::execute(arguments, Invocation::new(console, &words)),
        Command::Compare(arguments) => compare::execute(arguments, Invocation::new(console, &words)),
        Command::Export(arguments) => export::execute(arguments, console),
        Command::Falsify(arguments) => falsify::execute(arguments, console),
        Command::Calibrate(arguments) => calibrate::execute(arguments, console),
        Command::GenerateManifest(arguments) => generate_manifest::execute(arguments, console),
        Command::Validate(arguments) => validate::execute(arguments, console),
        Command::Explain(arguments) => explain::execute(arguments, console),
        Command::List(arguments) => list::execute(arguments, console),
        Command::Conventions(arguments) => conventions::execute(arguments, console),
        Command::Schema(arguments) => schema::execute(arguments, console),
        Command::Merge(arguments) => merge::execute(arguments, Invocation::new(console, &words)),
        Command::Diff(arguments) => diff::execute(arguments, console),
        Command::Accept(arguments) => accept::execute(arguments, console),
        Command::Identify(arguments) => identify::execute(arguments, console),
        Command::Completions(arguments) => completions::execute(arguments, console),
        Command::Adapters => adapters::execute(console),
    };
    ended.unwrap_or_else(|error| console.fail(&error)).into()
}

fn usage(refusal: &clap::Error, json: bool) -> Status {
    if !refusal.use_stderr() || !json {
        let _ = refusal.print();
        return if refusal.use_stderr() { Status::BadInput } else { Status::Pass };
    }
    let message = refusal.to_string();
    let detail: Vec<&str> = message.split("\n\n").next().unwrap_or_default().split_whitespace().skip(1).collect();
    let error = Error::input("usage-invalid", detail.join(" "), "a valid command line", "see --help");
    Console { json, quiet: false }.fail(&error)
}
