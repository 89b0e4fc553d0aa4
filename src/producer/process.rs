//! Runs another program with no shell, a time limit, and its output kept.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use super::process_tree::ProcessTree;

/// Of what a program prints, only this much of the end is kept.
const MAX_LOG_BYTES: u64 = 1 << 20;

pub struct Ended {
    /// None if it was stopped.
    pub status: Option<ExitStatus>,
    /// Its stdout and stderr together.
    pub log: Vec<u8>,
}

pub fn run(mut command: Command, limit: Duration, stop: &AtomicBool) -> io::Result<Ended> {
    // A pipe would stall a talkative program, and stay open in whatever it leaves running.
    let mut log = tempfile::tempfile()?;
    command.stdin(Stdio::null()).stdout(log.try_clone()?).stderr(log.try_clone()?);
    let mut tree = ProcessTree::spawn(command)?;
    let started = Instant::now();
    let status = loop {
        match tree.try_wait()? {
            None if started.elapsed() < limit && !stop.load(Ordering::Relaxed) => {
                std::thread::sleep(Duration::from_millis(5))
            }
            status => break status,
        }
    };
    drop(tree);

    Ok(Ended { status, log: tail(&mut log)? })
}

pub fn tail(log: &mut File) -> io::Result<Vec<u8>> {
    log.seek(SeekFrom::Start(log.metadata()?.len().saturating_sub(MAX_LOG_BYTES)))?;
    let mut kept = Vec::new();
    log.take(MAX_LOG_BYTES).read_to_end(&mut kept)?;
    Ok(kept)
}

impl Ended {
    /// The last lines that it printed, on one line.
    pub fn last_words(&self) -> String {
        let text = String::from_utf8_lossy(&self.log[self.log.len().saturating_sub(600)..]);
        let lines: Vec<&str> = text.lines().map(str::trim).filter(|line| !line.is_empty()).collect();
        lines[lines.len().saturating_sub(4)..].join(" | ")
    }
}
