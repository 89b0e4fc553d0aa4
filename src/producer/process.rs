//! Runs another program with no shell, a time limit, and its output kept.

use std::io::{self, Read, Seek, SeekFrom};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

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
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    let (mut child, started) =
        (command.stdin(Stdio::null()).stdout(log.try_clone()?).stderr(log.try_clone()?).spawn()?, Instant::now());
    let status = loop {
        match child.try_wait()? {
            None if started.elapsed() < limit && !stop.load(Ordering::Relaxed) => {
                std::thread::sleep(Duration::from_millis(5))
            }
            status => break status,
        }
    };
    end_family(&mut child);

    log.seek(SeekFrom::Start(log.metadata()?.len().saturating_sub(MAX_LOG_BYTES)))?;
    let mut kept = Vec::new();
    log.take(MAX_LOG_BYTES).read_to_end(&mut kept)?;
    Ok(Ended { status, log: kept })
}

/// Ends the program and all that it started. They are asked first, so that one can close its browser.
fn end_family(child: &mut Child) {
    #[cfg(unix)]
    {
        use nix::sys::signal::{Signal, killpg};
        let (group, asked) = (nix::unistd::Pid::from_raw(child.id() as i32), Instant::now());
        let _ = killpg(group, Signal::SIGTERM);
        while matches!(child.try_wait(), Ok(None)) && asked.elapsed() < Duration::from_secs(1) {
            std::thread::sleep(Duration::from_millis(5));
        }
        let _ = killpg(group, Signal::SIGKILL);
    }
    let _ = child.kill();
    let _ = child.wait();
}

impl Ended {
    /// The last lines that it printed, on one line.
    pub fn last_words(&self) -> String {
        let text = String::from_utf8_lossy(&self.log[self.log.len().saturating_sub(600)..]);
        let lines: Vec<&str> = text.lines().map(str::trim).filter(|line| !line.is_empty()).collect();
        lines[lines.len().saturating_sub(4)..].join(" | ")
    }
}
