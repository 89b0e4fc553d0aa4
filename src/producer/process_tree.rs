//! A program and all that it starts, which end together: a process group on Unix, and a job object on Windows.

use std::io;
use std::process::{Command, ExitStatus};

/// Dropping it ends whatever is still running.
pub struct ProcessTree {
    #[cfg(unix)]
    root: std::process::Child,
    #[cfg(windows)]
    job: Box<dyn process_wrap::std::ChildWrapper>,
}

#[cfg(unix)]
impl ProcessTree {
    pub fn spawn(mut command: Command) -> io::Result<Self> {
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        Ok(Self { root: command.spawn()? })
    }

    /// How the program itself ended, if it has, whatever it left running.
    pub fn try_wait(&mut self) -> io::Result<Option<ExitStatus>> {
        self.root.try_wait()
    }
}

#[cfg(unix)]
impl Drop for ProcessTree {
    /// They are asked first, so that one can close its browser.
    fn drop(&mut self) {
        use std::time::{Duration, Instant};

        use nix::sys::signal::{Signal, killpg};

        let group = nix::unistd::Pid::from_raw(self.root.id() as i32);
        let asked = Instant::now();
        let _ = killpg(group, Signal::SIGTERM);
        while matches!(self.try_wait(), Ok(None)) && asked.elapsed() < Duration::from_secs(1) {
            std::thread::sleep(Duration::from_millis(5));
        }
        let _ = killpg(group, Signal::SIGKILL);
        // It may have left its group.
        let _ = self.root.kill();
        let _ = self.root.wait();
    }
}

#[cfg(windows)]
impl ProcessTree {
    /// The program starts suspended, so that nothing it starts can miss the job.
    pub fn spawn(command: Command) -> io::Result<Self> {
        use process_wrap::std::{CommandWrap, JobObject};

        Ok(Self { job: CommandWrap::from(command).wrap(JobObject).spawn()? })
    }

    /// How the program itself ended, if it has. The job's own `try_wait` would also wait for what it left running.
    pub fn try_wait(&mut self) -> io::Result<Option<ExitStatus>> {
        self.job.inner_mut().try_wait()
    }
}

#[cfg(windows)]
impl Drop for ProcessTree {
    /// Waits for them all, since a folder cannot be removed while one has a file of it open.
    fn drop(&mut self) {
        if self.job.start_kill().is_ok() {
            let _ = self.job.wait();
        }
    }
}
