//! Another program that stays running, and answers each line that it is given with one of its own.

use std::fs::File;
use std::io::{self, BufRead, BufReader, PipeWriter, Write};
use std::process::Command;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;

use forge_case::error::Reason;

use super::process::{Ended, tail};
use super::process_tree::ProcessTree;

pub struct Dialogue {
    input: PipeWriter,
    output: Receiver<String>,
    log: File,
    /// A late answer would be taken for the next question's, so none is asked after this.
    failure: Option<Reason>,
    _tree: ProcessTree,
}

impl Dialogue {
    pub fn start(command: Command) -> Result<Self, Reason> {
        let program = command.get_program().display().to_string();
        Self::spawn(command).map_err(|cause| {
            Reason::new(
                "producer-not-started",
                format!("cannot start {program}: {cause}"),
                "a program on PATH",
                "install it",
            )
        })
    }

    fn spawn(mut command: Command) -> io::Result<Self> {
        let ((its_input, input), (answers, its_output), log) = (io::pipe()?, io::pipe()?, tempfile::tempfile()?);
        command.stdin(its_input).stdout(its_output).stderr(log.try_clone()?);
        let tree = ProcessTree::spawn(command)?;
        let (sender, output) = mpsc::channel();
        std::thread::spawn(move || {
            BufReader::new(answers).lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
        });
        Ok(Self { input, output, log, failure: None, _tree: tree })
    }

    pub fn ask(&mut self, line: &str, limit: Duration) -> Result<String, Reason> {
        self.failure.clone().map_or(Ok(()), Err)?;
        // If it has ended, the lack of an answer says so.
        drop(writeln!(self.input, "{line}"));
        self.output.recv_timeout(limit).map_err(|silence| {
            let said = Ended { status: None, log: tail(&mut self.log).unwrap_or_default() }.last_words();
            let reason = match silence {
                RecvTimeoutError::Timeout => {
                    let detail =
                        format!("the producer gave no answer in {}: {said}", humantime::format_duration(limit));
                    Reason::new("producer-timeout", detail, "an answer", "raise --producer-timeout if it was only slow")
                }
                RecvTimeoutError::Disconnected => Reason::new(
                    "producer-failed",
                    format!("the producer ended: {said}"),
                    "an answer",
                    "mend what it says",
                ),
            };
            self.failure.insert(reason).clone()
        })
    }
}
