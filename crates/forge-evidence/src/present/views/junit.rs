//! `junit.xml`: a suite for each adapter. It is red exactly when the exit status is.

use std::collections::HashMap;
use std::io::{self, Write};

use forge_case::text::printable;
use forge_judge::outcome::Verdict;
use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};

use super::{Sources, View};
use crate::membership::{Gate, Membership};
use crate::present::causes::{self, Finding};
use crate::present::results;
use crate::report::CaseResult;

pub const VIEW: View = View {
    file: "junit.xml",
    opening: "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"forge-parity\"",
    write,
};

fn write(Sources { report, review, .. }: &Sources, file: &mut dyn Write) -> io::Result<()> {
    let findings = causes::findings(report, review);
    let finding_of: HashMap<usize, &Finding> =
        findings.iter().rev().flat_map(|finding| finding.results.iter().map(move |&index| (index, finding))).collect();
    let mut junit = quick_junit::Report::new("forge-parity");
    for adapter in &report.adapters {
        let mut suite = TestSuite::new(printable(&results::heading(adapter, report)));
        let own = report.results.iter().enumerate().filter(|(_, result)| result.provenance.adapter == *adapter);
        suite.add_test_cases(own.map(|(index, result)| test(result, finding_of.get(&index).copied())));
        suite.add_test_cases(report.matrices().filter(|matrix| matrix.collected.adapter == *adapter).map(matrix));
        junit.add_test_suite(suite);
    }
    junit.serialize(file).map_err(io::Error::other)
}

fn test(result: &CaseResult, finding: Option<&Finding>) -> TestCase {
    let unmet = |kind, is_gating: bool, title: &str, text: &str| {
        let mut status = if is_gating { TestCaseStatus::non_success(kind) } else { TestCaseStatus::skipped() };
        let description = format!("{}\n{}", printable(text), results::details(result));
        status.set_message(printable(title)).set_description(description);
        status
    };
    let status = match (finding, &result.outcome.reason) {
        (Some(finding), _) => {
            unmet(NonSuccessKind::Failure, result.required && !finding.is_known, &finding.title, &finding.paragraph())
        }
        (None, Some(reason)) => {
            let title = format!("blocked[{}]: {}", reason.code, reason.detail);
            unmet(NonSuccessKind::Error, result.required, &title, &reason.hint)
        }
        (None, None) => TestCaseStatus::success(),
    };
    let mut test = TestCase::new(printable(&result.key.to_string()), status);
    test.set_classname(printable(&result.key.case_id));
    test
}

fn matrix(Membership { assessment, .. }: &Membership) -> TestCase {
    let mut status = match assessment.verdict() {
        Verdict::Pass => TestCaseStatus::success(),
        Verdict::Blocked => TestCaseStatus::non_success(NonSuccessKind::Error),
        _ => TestCaseStatus::non_success(NonSuccessKind::Failure),
    };
    status.set_message(printable(&assessment.against(Gate::CompleteMatrixReady).join(", ")));
    let mut test = TestCase::new("timing matrix", status);
    test.set_classname("membership-timing");
    test
}
