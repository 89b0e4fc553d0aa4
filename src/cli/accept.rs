//! `forge-parity accept`

use std::path::PathBuf;

use forge_case::document;
use forge_case::error::{Error, Result, Status};
use forge_case::text::{counted, printable};
use forge_evidence::expectations::{Accepted, Expectations};
use forge_evidence::folder::write_atomically;
use forge_evidence::report::{Report, report_file};
use serde_json::json;

use super::Console;

#[derive(clap::Args)]
pub struct Arguments {
    /// A report.json, or its folder
    #[arg(default_value = "reports/latest")]
    report: PathBuf,
    /// The known failures to write. If the file exists, it keeps its reasons, and its entries for other results
    #[arg(long, value_name = "FILE")]
    output: PathBuf,
}

pub fn execute(Arguments { report, output }: Arguments, console: Console) -> Result<Status> {
    let report: Report = document::read(&report_file(&report))?;
    let is_written = output.metadata().is_ok_and(|metadata| metadata.len() > 0);
    let earlier = if is_written { document::read(&output)? } else { Expectations::default() };
    let Accepted { expectations, forgiven, unforgiven } = earlier.accepting(&report);
    let text = document::to_readable_text(&expectations, "the list of known failures", "accept fewer results at once")?;
    write_atomically(&output, text.as_bytes()).map_err(|cause| Error::unwritable(&output, cause))?;

    if let [first, ..] = &unforgiven[..] {
        let results = counted(unforgiven.len(), "result");
        console.remark(&format!("left out {results} that varied or lacked evidence, such as {first}"));
    }
    console.show(
        &json!({ "file": output.to_string_lossy(), "accepted": forgiven, "unforgiven": unforgiven }),
        || {
            let (results, file) = (counted(forgiven, "result"), printable(&output.to_string_lossy()));
            let text =
                format!("{file} forgives {results}. Write each one's reason there, and pass it as --expectations\n");
            if console.quiet { String::new() } else { text }
        },
    )?;
    Ok(Status::Pass)
}
