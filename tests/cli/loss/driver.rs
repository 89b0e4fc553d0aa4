//! Builds `tests/drivers/lossy.c`, and runs commands on it.

use std::fs;
use std::process::Command;

use serde_json::json;

use crate::support::*;

/// The driver's `LOSE_HOW`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Loss {
    Once,
    Lasting,
    Silent,
}

/// One line of the driver's log.
#[derive(Clone, Debug)]
pub struct Call {
    /// Counted from 1, or 0 for every device.
    pub device: usize,
    /// Among that device's calls, from 1.
    pub number: usize,
    pub name: String,
    pub is_lost: bool,
}

pub struct Driver {
    pub desk: Desk,
}

pub struct Traced {
    pub ended: Ended,
    pub calls: Vec<Call>,
}

impl Driver {
    pub fn build() -> Self {
        let desk = Desk::new();
        let library = desk.path("lossy.so");
        // The loader unloads a driver with its last instance, which would restart the count of devices.
        let flags = ["-shared", "-fPIC", "-pthread", "-Wall", "-Werror", "-Wl,-z,nodelete"];
        let source = project("tests/drivers/lossy.c");
        finish(Command::new("cc").args(flags).arg(source).args(["-ldl", "-o"]).arg(&library)).exits(0);
        let driver = json!({ "library_path": library, "api_version": "1.3.0" });
        desk.write("lossy.json", &json!({ "file_format_version": "1.0.0", "ICD": driver }));
        Self { desk }
    }

    /// Runs `command` on this driver alone, and loses a device at each of `points`.
    pub fn trace(&self, mut command: Command, loss: Loss, points: &[Call]) -> Traced {
        let log = self.desk.path("calls.log");
        fs::write(&log, "").unwrap();
        let points = Vec::from_iter(points.iter().map(|call| format!("{}:{}", call.device, call.number)));
        command
            .env("VK_ICD_FILENAMES", self.desk.path("lossy.json"))
            .env("VK_DRIVER_FILES", self.desk.path("lossy.json"))
            .env("WGPU_BACKEND", "vulkan")
            .env_remove("WGPU_ADAPTER_NAME")
            .env("LOSE_AT", points.join(","))
            .env("LOSE_HOW", format!("{loss:?}").to_lowercase())
            .env("LOSE_LOG", &log);
        let ended = finish(&mut command);
        Traced { ended, calls: fs::read_to_string(log).unwrap().lines().map(Call::parse).collect() }
    }

    pub fn run(&self, line: &str, loss: Loss, points: &[Call]) -> Traced {
        self.trace(self.desk.command(line), loss, points)
    }
}

impl Loss {
    /// Whether the driver can lose a device in this way at `call`.
    pub fn suits(self, call: &Call) -> bool {
        match self {
            Self::Lasting => true,
            Self::Once => call.name.contains("Wait") || call.name.starts_with("vkGet") || call.is_submit(),
            Self::Silent => call.is_submit(),
        }
    }
}

impl Call {
    fn parse(line: &str) -> Self {
        let words = Vec::from_iter(line.split(' '));
        Self {
            device: words[0].parse().unwrap(),
            number: words[1].parse().unwrap(),
            name: words[2].into(),
            is_lost: words[3] == "lost",
        }
    }

    pub fn is_submit(&self) -> bool {
        self.name == "vkQueueSubmit"
    }
}

impl Traced {
    pub fn devices(&self) -> usize {
        self.calls.iter().map(|call| call.device).max().unwrap_or(0)
    }

    pub fn losses(&self) -> usize {
        self.calls.iter().filter(|call| call.is_lost).count()
    }

    pub fn calls_of(&self, device: usize) -> impl Iterator<Item = &Call> {
        self.calls.iter().filter(move |call| call.device == device)
    }

    /// Opening ends with a submit, and the query that wgpu makes after each.
    pub fn calls_once_open(&self, device: usize) -> impl Iterator<Item = &Call> {
        self.calls_of(device).skip_while(|call| !call.is_submit()).skip(2)
    }
}
