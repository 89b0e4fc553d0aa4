//! What a run's passes leave unproven.

use std::collections::HashSet;

use forge_judge::judge::Channels;
use forge_judge::outcome::Verdict;
use forge_judge::wording::{caveats, percent};

use crate::report::{CaseResult, Report};

/// Each case once, with the caveats of its first result that has any.
pub(super) fn by_case(report: &Report) -> Vec<(&str, Vec<String>)> {
    let mut noted = HashSet::new();
    let unfailed = report.results.iter().filter(|result| result.outcome.verdict != Verdict::Fail);
    let caveats = unfailed.filter_map(|result| Some((&*result.key.case_id, caveats(result.outcome.figures.as_ref()?))));
    caveats.filter(|(case, caveats)| !caveats.is_empty() && noted.insert(*case)).collect()
}

/// For a run as a whole: how much its passes cover, and how many lack alpha.
pub(super) fn overall(report: &Report) -> Vec<String> {
    let passes = || report.results.iter().filter(|result| result.outcome.verdict == Verdict::Pass);
    let share = |result: &CaseResult| Some(result.outcome.figures.as_ref()?.coverage?.five_percent);
    let mut shares = Vec::from_iter(passes().filter_map(share));
    shares.sort_by(f64::total_cmp);
    let coverage = shares.first().map(|&least| {
        let median = percent(shares[(shares.len() - 1) / 2]);
        format!(
            "A 5% error would be caught on {median} of the subject in the median pass, and on {} in the weakest",
            percent(least)
        )
    });
    let is_rgb =
        |result: &&CaseResult| result.outcome.figures.as_ref().is_some_and(|own| own.channels == Some(Channels::Rgb));
    let without_alpha = passes().filter(is_rgb).count();
    let alpha = (without_alpha > 0)
        .then(|| format!("Only RGB was judged in {without_alpha} of the passes, whose captures have no alpha"));
    coverage.into_iter().chain(alpha).collect()
}
