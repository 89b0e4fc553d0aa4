//! `forge-parity generate-manifest`

use std::path::PathBuf;

use forge_case::error::{Error, Result, Status};
use forge_case::text::{counted, printable};
use forge_evidence::folder::write_manifest;
use forge_evidence::present::not_tried;

use super::Console;
use super::flags::{Plan, SourceHeadFlag, Where, distinct};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    plan: Plan,
    /// The manifest to write
    #[arg(long, alias = "output-root", value_name = "FILE")]
    output: PathBuf,
    #[command(flatten)]
    adapters: Where,
    #[command(flatten)]
    source: SourceHeadFlag,
}

pub fn execute(arguments: Arguments, console: Console) -> Result<Status> {
    let choice = arguments.adapters.choice(arguments.plan.producer);
    if choice.every_backend {
        let (detail, hint) =
            ("--backend all depends on the machine that runs it", "name them, or give --backend all to `run`");
        return Err(Error::input("usage-invalid", detail, "backends by name, such as vulkan,gl", hint));
    }
    let mut manifest = arguments.plan.manifest(arguments.source.detect(console).head, true, console)?;
    (manifest.backends, manifest.adapters) = (choice.backends, distinct(choice.names));
    if let Some(blobs) = write_manifest(&arguments.output, &manifest)? {
        console.remark(&format!("its meshes and textures are in {}; keep that folder beside it", blobs.display()));
    }

    let matrix = if manifest.membership.is_some() { " and the timing matrix" } else { "" };
    let (cases, file) =
        (counted(manifest.cases.len(), "case") + matrix, printable(&arguments.output.to_string_lossy()));
    let left_out = not_tried::sentence(&manifest.not_tried).map_or(String::new(), |sentence| sentence + "\n");
    console.show(&manifest, || {
        if console.quiet { String::new() } else { format!("declared {cases} in {file}\n{left_out}") }
    })?;
    Ok(Status::Pass)
}
