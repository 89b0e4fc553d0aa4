use forge_case::layout::REPORT_FILE;
use forge_judge::outcome::Verdict;

use super::*;
use crate::problem::JUDGE_CHANGED;
use crate::report::CaseResult;

fn project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}

/// The problems that the next judge would find in the report in `folder`, once it is edited.
fn codes_under_a_later_judge(folder: &Path, edit: impl FnOnce(&mut Stored)) -> Vec<String> {
    let root = folder.canonicalize().unwrap();
    let mut stored = Stored::read(&root.join(REPORT_FILE), &root).unwrap();
    edit(&mut stored);
    (stored.report.verdict, stored.report.counts) = summarise(&stored.report.results, None);
    let problems = check(&root, &stored, &Demands::default(), JUDGE_VERSION + 1);
    problems.into_iter().map(|problem| problem.code).collect()
}

#[test]
fn a_later_judge_forgives_figures_but_not_verdicts_or_files() {
    let codes = |edit: fn(&mut CaseResult)| {
        codes_under_a_later_judge(&project("reports/v1"), |stored| edit(&mut stored.report.results[0]))
    };
    assert_eq!(codes(|result| result.outcome.figures.as_mut().unwrap().roi_max *= 2.0), [""; 0]);
    assert_eq!(codes(|result| result.outcome.verdict = Verdict::Fail), [JUDGE_CHANGED]);
    assert_eq!(codes(|result| result.artifacts.capture.as_mut().unwrap().bytes += 1), ["artifact-changed"]);
}

#[test]
fn a_later_judge_still_holds_the_statement_the_views_and_the_files_to_the_report() {
    let varied = project("tests/fixtures/first-release/red");
    assert_eq!(codes_under_a_later_judge(&varied, |_| {}), [""; 0]);
    let codes = codes_under_a_later_judge(&varied, |stored| {
        let result = &mut stored.report.results[0];
        result.variation = None;
        result.outcome.verdict = Verdict::Pass;
    });
    // The page and the summary. A red `junit.xml` may honestly stand beside a pass that was listed as a failure.
    assert_eq!(codes, ["statement-mismatch", "view-mismatch", "view-mismatch", "artifact-unlisted"]);
}

#[test]
fn a_later_judge_forgives_the_figures_of_a_sequence_but_not_its_labels() {
    let codes = |edit: fn(&mut CaseResult)| {
        codes_under_a_later_judge(&project("reports/v2"), |stored| {
            edit(stored.report.results.iter_mut().find(|result| !result.trace.is_empty()).unwrap())
        })
    };
    assert_eq!(codes(|result| result.trace[0].tolerance_used = Some(0.123)), [""; 0]);
    assert_eq!(codes(|result| result.required = false), ["result-mismatch"]);
}
