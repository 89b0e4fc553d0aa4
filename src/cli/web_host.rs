//! `forge-parity web-host`

use std::ffi::OsString;

use forge_case::error::{Error, Result, Status};

use super::Console;
use crate::producer::bundled;

#[derive(clap::Args)]
pub struct Arguments {
    /// MODULE [--import NAME=PATH]... [--import-map FILE] [--serve FOLDER]... [--webgpu] JOB
    #[arg(required = true, trailing_var_arg = true, allow_hyphen_values = true, value_name = "WORDS")]
    words: Vec<OsString>,
}

pub fn execute(Arguments { words }: Arguments, console: Console) -> Result<Status> {
    let ended = bundled::web_host(&|text| console.complain(text))?.args(words).status().map_err(|cause| {
        Error::input("producer-not-started", format!("cannot start node: {cause}"), "Node.js on PATH", "install it")
    })?;
    Ok(match ended.code() {
        Some(0) => Status::Pass,
        Some(2) => Status::BadInput,
        _ => Status::Failed,
    })
}
