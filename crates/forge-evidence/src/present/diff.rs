//! What changed between two reports, for the terminal.

use anstyle::Style;
use forge_case::text::{counted, word};

use super::membership::duration;
use super::results::share;
use super::{BAD, GOOD, Table};
use crate::diff::{Diff, Kind, Standing};

pub fn text(diff: &Diff, is_quiet: bool) -> String {
    let mut text = String::new();
    let shown = Vec::from_iter(diff.results.iter().filter(|change| !is_quiet || change.change != Kind::Tolerance));
    if !shown.is_empty() {
        let mut table = Table::new(&["change", "result", "before", "after"]);
        for change in shown {
            let style = match change.change {
                Kind::Regressed | Kind::DifferentFailure => BAD,
                Kind::Improved => GOOD,
                _ => Style::new(),
            };
            let [before, after] =
                [&change.before, &change.after].map(|side| side.as_ref().map_or("-".into(), standing));
            table.styled_row(style, [word(&change.change), change.key.to_string(), before, after]);
        }
        text += &format!("{table}\n");
    }
    if !diff.timings.is_empty() {
        let mut table = Table::new(&["timing", "adapter", ">lights", ">before", ">after", ">ratio"]);
        for change in &diff.timings {
            let [before, after] = [change.before, change.after]
                .map(|side| format!("{} ± {}", duration(side.median_ns), duration(side.spread_ns())));
            let ratio = format!("{:.2}x", change.after.median_ns / change.before.median_ns);
            table.row([
                change.clock.into(),
                change.adapter_label.clone(),
                change.lights.to_string(),
                before,
                after,
                ratio,
            ]);
        }
        text += &format!("{table}\n");
    }
    if is_quiet && text.is_empty() {
        return text;
    }
    text + &format!(
        "{}: {} changed and {} did not; {} moved beyond their spread\n",
        counted(diff.regressions, "regression"),
        counted(diff.results.len(), "result"),
        diff.unchanged,
        counted(diff.timings.len(), "timing")
    )
}

fn standing(Standing { verdict, cause, tolerance_used, .. }: &Standing) -> String {
    let used = tolerance_used.map(|used| format!("{} of tolerance", share(Some(used))));
    Vec::from_iter([Some(word(verdict)), used, cause.clone()].into_iter().flatten()).join(", ")
}
