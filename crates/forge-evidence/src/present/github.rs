//! GitHub Actions' workflow commands.

use forge_case::document::sha256;
use forge_case::text::{counted, printable};

use super::causes;
use crate::expectations::Review;
use crate::report::Report;

pub fn is_running() -> bool {
    std::env::var_os("GITHUB_ACTIONS").is_some_and(|value| value == "true")
}

/// One for each finding, since a step shows only its first ten errors.
pub fn annotations(report: &Report, review: &Review) -> String {
    let mut text = String::new();
    for finding in [causes::findings(report, review), causes::blockers(report, review)].concat() {
        let level = match finding.results.iter().any(|&index| report.results[index].required) {
            _ if finding.is_known => "notice",
            true => "error",
            false => "warning",
        };
        let (results, cases) = (counted(finding.results.len(), "result"), finding.cases(report, 8));
        text += &command(level, &finding.title, &format!("{results} ({cases}): {}", finding.paragraph()));
    }
    for blocker in report.matrices().filter_map(|matrix| matrix.assessment.blocker.as_ref()) {
        text += &command("error", &blocker.code, &blocker.hint);
    }
    text
}

pub fn command(level: &str, title: &str, message: &str) -> String {
    let [title, message] = [title, message].map(|text| printable(text).replace('%', "%25"));
    format!("::{level} title=forge-parity%3A {}::{message}\n", title.replace(':', "%3A").replace(',', "%2C"))
}

/// Keeps the runner from taking users' text for a command. No text can hold its own hash, so none can end the pause.
pub fn inert(text: &str) -> String {
    if !text.contains("::") && !text.contains("##[") {
        return text.into();
    }
    let token = sha256(text.as_bytes());
    format!("::stop-commands::{token}\n{text}::{token}::\n")
}
