//! `forge-parity list`

use forge_case::case::{self, Entry};
use forge_case::error::{Result, Status};
use forge_case::text::word;
use forge_evidence::present::Table;
use serde_json::json;

use super::Console;

#[derive(clap::Args)]
pub struct Arguments {
    /// A group, case id, tag, glob, case file or folder [default: every bundled case]
    #[arg(long = "case", value_name = "SEL", num_args = 1..)]
    cases: Vec<String>,
}

pub fn execute(arguments: Arguments, console: Console) -> Result<Status> {
    let entries = match &arguments.cases[..] {
        [] => case::known(Default::default())?,
        selectors => case::select(selectors, Default::default())?,
    };
    entries.iter().for_each(|entry| console.note(entry));
    let describe = |Entry { case, group, .. }: &Entry| {
        json!({
            "caseId": case.case_id, "group": group, "about": case.about, "tags": case.tags, "needs": case.needs(),
            "colorDomain": case.color_domain, "required": case.required, "paired": case.paired,
            "frames": case.phases.iter().map(|phase| phase.frames).sum::<u32>().max(1),
            "width": case.scene.width, "height": case.scene.height,
            "caseHash": case.hash(), "sceneHash": case.scene_hash(),
        })
    };
    console.show(&json!({ "cases": entries.iter().map(describe).collect::<Vec<_>>() }), || {
        let mut table = Table::new(&["case", "group", "paired", "needs", "about"]);
        for Entry { case, group, .. } in &entries {
            let paired = if case.paired { "yes" } else { "no" };
            let needs = Vec::from_iter(case.needs().iter().map(word)).join(",");
            let needs = if needs.is_empty() { "-" } else { &needs };
            table.row([&*case.case_id, group.unwrap_or("-"), paired, needs, &case.about].map(String::from));
        }
        table.to_string()
    })?;
    Ok(Status::Pass)
}
