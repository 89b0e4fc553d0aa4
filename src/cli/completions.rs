//! `forge-parity completions`

use clap::CommandFactory;
use clap_complete::Shell;
use forge_case::error::{Result, Status};
use serde_json::json;

use super::Console;

#[derive(clap::Args)]
pub struct Arguments {
    #[arg(ignore_case = true)]
    shell: Shell,
}

pub fn execute(Arguments { shell }: Arguments, console: Console) -> Result<Status> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut super::Arguments::command(), "forge-parity", &mut script);
    console.show_file(&json!({ "script": String::from_utf8_lossy(&script) }), &String::from_utf8_lossy(&script))?;
    Ok(Status::Pass)
}
