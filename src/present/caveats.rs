//! What a result that did not fail leaves unproven.

use std::collections::HashSet;

use crate::evidence::{CaseResult, Report, Verdict};
use crate::judge::{Channels, Coverage, Figures};

/// Of an image. Edges of textures and of light leave less than this loose.
const NOTABLY_LOOSE: f64 = 0.1;
const LOW_COVERAGE: f64 = 0.5;
/// Fewer are where two surfaces cross.
const NOTABLY_COPLANAR: u64 = 16;

/// Rounded down, so that it never claims too much.
pub(super) fn percent(share: f64) -> String {
    format!("{}%", (share * 100.0 + 1e-9).floor())
}

pub fn of(figures: &Figures) -> Vec<String> {
    let looseness = (figures.loose_share > NOTABLY_LOOSE).then(|| {
        format!("{} of the image is judged only to within a factor of two or worse", percent(figures.loose_share))
    });
    let coplanar = figures.coplanar_pixels.filter(|&pixels| pixels >= NOTABLY_COPLANAR).map(|pixels| {
        format!(
            "{pixels} pixels show the earlier of two coplanar surfaces. Either is right, so the later may be missing"
        )
    });
    [figures.coverage.as_ref().and_then(low_coverage), looseness, coplanar].into_iter().flatten().collect()
}

fn low_coverage(coverage: &Coverage) -> Option<String> {
    const WIDE: &str = "fine textures, steep shading and coarse formats widen intervals";
    let Coverage { five_percent, black, flattened, .. } = *coverage;
    if five_percent >= LOW_COVERAGE {
        let weak = coverage.weakest_object?;
        let share = percent(weak.five_percent);
        return Some(format!(
            "only {share} of objects[{}], in {} pixels, would catch a 5% error; {WIDE}",
            weak.object, weak.pixels
        ));
    }
    let wide = 1.0 - five_percent - black - flattened;
    let why = if wide >= black.max(flattened) {
        WIDE.into()
    } else if black >= flattened {
        format!("{} is black", percent(black))
    } else {
        format!("{} is clipped, or flattened by the tone curve", percent(flattened))
    };
    Some(format!("only {} of the subject would catch a 5% error; {why}", percent(five_percent)))
}

/// Each case once, with the caveats of its first result that has any.
pub(super) fn by_case(report: &Report) -> Vec<(&str, Vec<String>)> {
    let mut noted = HashSet::new();
    let unfailed = report.results.iter().filter(|result| result.outcome.verdict != Verdict::Fail);
    let caveats = unfailed.filter_map(|result| Some((&*result.key.case_id, of(result.outcome.figures.as_ref()?))));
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
