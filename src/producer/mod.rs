//! Whatever makes a capture.

#[cfg(feature = "engine")]
pub mod engine;
#[cfg(not(feature = "engine"))]
#[path = "no_engine.rs"]
pub mod engine;

pub mod bundled;
mod command;
#[cfg(feature = "engine")]
mod dialogue;
mod files;
pub mod job;
mod process;
mod process_tree;

use std::ops::ControlFlow;
use std::time::Duration;

use forge_case::case::{Case, Facts, Timeline};
use forge_case::error::Reason;
use forge_case::text::slug;
use forge_evidence::adapter::{AdapterRecord, Backend, Incident};
use forge_evidence::report::Key;
use forge_judge::capture::Capture;

use crate::matrix::Rig;
pub use command::{Program, Words};
pub use files::Delivery;

/// One renderer on one adapter.
pub trait Producer: Send {
    fn adapter(&self) -> &AdapterRecord;

    /// A failure blocks this result alone.
    fn produce(&mut self, case: &Case, key: &Key) -> Result<Produced, Reason>;

    /// The same result in a later run, counted from 1.
    fn produce_again(&mut self, case: &Case, key: &Key, _run: usize) -> Result<Produced, Reason> {
        self.produce(case, key)
    }

    /// What draws sequences.
    fn player(&mut self) -> Result<Box<dyn Player>, Reason> {
        let detail = "only the engine draws a case that has phases, anti-aliasing or bloom";
        Err(Reason::new("case-unsupported", detail, "a case that the producer can draw", "select other cases"))
    }

    /// Losses of the device since this was last called.
    fn take_incidents(&mut self) -> Vec<Incident> {
        Vec::new()
    }

    /// Anything that it was asked to do and, by the end of the run, had not.
    fn remark(&self) -> Option<String> {
        None
    }

    /// What it printed, if it is another program.
    fn log(&self) -> &[u8] {
        &[]
    }

    /// What runs the timing matrix, if this producer can.
    fn rig(&self) -> Option<&dyn Rig> {
        None
    }
}

/// Draws a sequence on a device of its own, so several can play at once.
pub trait Player: Sync {
    fn play(
        &self,
        sequence: (&Case, &Timeline),
        key: &Key,
        incidents: &mut Vec<Incident>,
        audience: Audience,
    ) -> Result<(), Reason>;
}

/// Is given each frame's stages with its number, which goes back to 0 if the sequence starts again.
pub type Audience<'a> = &'a mut dyn FnMut(usize, Facts, Vec<Capture>) -> ControlFlow<()>;

#[derive(Default)]
#[cfg_attr(not(feature = "engine"), expect(dead_code, reason = "only the engine reads them"))]
pub struct EngineOptions<'a> {
    /// For any one wait on the GPU.
    pub wait_limit: Option<Duration>,
    /// Draws, counted from 1, whose device is destroyed before they are read.
    pub lose_device_at: Vec<u64>,
    /// Is told of a download.
    pub announce: Option<&'a dyn Fn(&str)>,
}

pub struct Produced {
    pub capture: Capture,
    /// Which of the engine's devices drew it, counted from 1.
    pub generation: Option<u64>,
}

impl From<Capture> for Produced {
    fn from(capture: Capture) -> Self {
        Self { capture, generation: None }
    }
}

/// An adapter's label. Drivers put versions and trademark signs in brackets.
fn label(name: &str) -> String {
    let mut depth = 0;
    let is_outside = |&character: &char| {
        depth += i32::from(character == '(') - i32::from(character == ')');
        depth == 0
    };
    slug(&name.chars().filter(is_outside).collect::<String>())
}

/// Which adapters to use.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct AdapterChoice {
    /// The best adapter of each of these. If none is named, the best of all.
    pub backends: Vec<Backend>,
    /// Also the best adapter of every other backend that has one.
    pub every_backend: bool,
    /// Parts of names or labels. Each must match an adapter, and no others are used.
    pub names: Vec<String>,
}
