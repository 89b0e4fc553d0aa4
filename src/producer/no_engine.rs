//! Stands where the engine would, in a build that only judges and validates.

use forge_case::error::{Error, Reason, Result, Status};
use forge_evidence::adapter::AdapterRecord;

use super::{AdapterChoice, EngineOptions, Producer};

fn absent() -> Error {
    let (detail, expected) = ("this build of forge-parity cannot render", "a build with the `engine` feature");
    Reason::new("engine-not-built", detail, expected, "build without --no-default-features").ending(Status::Blocked)
}

pub fn adapters() -> Result<Vec<(AdapterRecord, bool)>> {
    Err(absent())
}

pub fn open(_: &AdapterChoice, _: &EngineOptions) -> Result<Vec<Box<dyn Producer>>> {
    Err(absent())
}

pub fn subject(_: &AdapterChoice) -> Result<Box<dyn crate::falsify::Subject>> {
    Err(absent())
}
