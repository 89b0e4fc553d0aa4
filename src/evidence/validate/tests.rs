use super::*;
use crate::evidence::REPORT_FILE;

/// The problems that the next judge would find in the stored report, once it is edited.
fn codes_under_a_later_judge(edit: impl FnOnce(&mut Report)) -> Vec<String> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("reports/v1").canonicalize().unwrap();
    let mut stored = Stored::read(&root.join(REPORT_FILE), &root).unwrap();
    let report = &mut stored.report;
    edit(report);
    (report.verdict, report.counts) = summarise(&report.results, None);
    let problems = check(&root, &stored, &Demands::default(), JUDGE_VERSION + 1);
    problems.into_iter().map(|problem| problem.code).collect()
}

#[test]
fn a_later_judge_forgives_figures_but_not_verdicts_or_files() {
    let refigured = |report: &mut Report| report.results[0].outcome.figures.as_mut().unwrap().roi_max *= 2.0;
    assert_eq!(codes_under_a_later_judge(refigured), [""; 0]);
    let overturned = |report: &mut Report| report.results[0].outcome.verdict = crate::evidence::Verdict::Fail;
    assert_eq!(codes_under_a_later_judge(overturned), [JUDGE_CHANGED]);
    let resized = |report: &mut Report| report.results[0].artifacts.capture.as_mut().unwrap().bytes += 1;
    assert_eq!(codes_under_a_later_judge(resized), ["artifact-changed"]);
}
