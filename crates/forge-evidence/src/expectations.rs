//! Known failures. They change the exit status and what CI shows, and never the evidence.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use forge_case::case::Pipeline;
use forge_case::document::{Document, Flaw, SCHEMA_VERSION, Schema};
use forge_judge::capture::Format;
use forge_judge::outcome::Verdict;
use globset::GlobBuilder;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::adapter::Backend;
use crate::report::titles::titles;
use crate::report::{CaseResult, Report};

/// A forge-parity list of known failures.
#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Expectations {
    /// Where an editor finds this schema. It has no other effect.
    #[serde(rename = "$schema", default, skip_serializing_if = "Option::is_none")]
    editor_schema: Option<String>,
    /// The version of the format: 1.
    #[serde(default = "current_version")]
    schema_version: u32,
    failures: Vec<Known>,
}

/// It applies to the results that match every field that it has.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Known {
    /// A case id, or a glob over ids.
    case: String,
    /// Part of the adapter's name or label.
    adapter: Option<String>,
    /// Part of the driver's name and version.
    driver: Option<String>,
    backend: Option<Backend>,
    pipeline: Option<Pipeline>,
    format: Option<Format>,
    /// As a run prints it, with or without its numbers; `none` if no cause is named. Left out, any cause is forgiven.
    /// `case-unsupported` forgives a result that is blocked for that reason.
    cause: Option<String>,
    /// Why it is accepted for now.
    reason: String,
}

/// How a report stands against the known failures.
#[derive(Debug, Default)]
pub struct Review {
    /// By the index of the result.
    pub rulings: BTreeMap<usize, Ruling>,
    /// Indices of the entries that apply to no result.
    pub unused: Vec<usize>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Ruling {
    pub status: Ruled,
    /// The entry's index, reason and cause.
    pub entry: usize,
    pub reason: String,
    pub cause: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Ruled {
    KnownFailure,
    UnexpectedPass,
    DifferentCause,
}

impl Document for Expectations {
    const KIND: &str = "expectations";
    const MAX_MIB: u64 = 4;

    fn schema() -> &'static Schema {
        static SCHEMA: LazyLock<Schema> = LazyLock::new(Schema::of::<Expectations>);
        &SCHEMA
    }

    fn check(&self) -> Result<(), Flaw> {
        for (index, Known { case, adapter, driver, cause, reason, .. }) in self.failures.iter().enumerate() {
            let optional = "leave it out to match any";
            for (field, text, hint) in [
                ("case", Some(case), "use a case id, or * for all"),
                ("reason", Some(reason), "say why it is accepted, such as with a link to the bug"),
                ("adapter", adapter.as_ref(), optional),
                ("driver", driver.as_ref(), optional),
                ("cause", cause.as_ref(), optional),
            ] {
                if text.is_some_and(|text| text.trim().is_empty()) {
                    return Err(Flaw::value(&format!("failures[{index}].{field}"), "empty", "some text", hint));
                }
            }
        }
        Ok(())
    }
}

impl Expectations {
    pub fn review(&self, report: &Report) -> Review {
        let mut review = Review::default();
        for (entry, known) in self.failures.iter().enumerate() {
            let case = known.case.trim();
            let glob = GlobBuilder::new(case).case_insensitive(true).build().map(|glob| glob.compile_matcher());
            let is_named = |id: &str| id == case || glob.as_ref().is_ok_and(|glob| glob.is_match(id));
            let mut results = (report.results.iter().enumerate())
                .filter(|(_, result)| is_named(&result.key.case_id) && known.is_for(result))
                .peekable();
            review.unused.extend(results.peek().is_none().then_some(entry));
            for (index, result) in results {
                let status = match result.outcome.verdict {
                    Verdict::Pass => Ruled::UnexpectedPass,
                    Verdict::Fail if result.variation.is_none() && known.explains(result) => Ruled::KnownFailure,
                    Verdict::Fail if result.variation.is_none() => Ruled::DifferentCause,
                    Verdict::Blocked if known.is_of_unsupported(result) => Ruled::KnownFailure,
                    _ => continue,
                };
                if !review.forgives(index) {
                    let (reason, cause) = (known.reason.clone(), known.cause.clone());
                    review.rulings.insert(index, Ruling { status, entry, reason, cause });
                }
            }
        }
        review
    }
}

impl Known {
    fn is_for(&self, CaseResult { key, provenance, .. }: &CaseResult) -> bool {
        let is_in = |part: &Option<String>, texts: &[&String]| {
            let part = part.as_deref().unwrap_or_default().trim().to_lowercase();
            texts.iter().any(|text| text.to_lowercase().contains(&part))
        };
        is_in(&self.adapter, &[&provenance.adapter.adapter, &key.adapter_label])
            && is_in(&self.driver, &[&provenance.adapter.driver])
            && self.backend.is_none_or(|backend| backend == key.backend)
            && self.pipeline.is_none_or(|pipeline| Some(pipeline) == key.pipeline)
            && self.format.is_none_or(|format| Some(format) == key.format)
    }

    /// No other missing evidence can be forgiven.
    fn is_of_unsupported(&self, result: &CaseResult) -> bool {
        const CODE: &str = "case-unsupported";
        self.cause.as_ref().is_some_and(|cause| cause.trim().eq_ignore_ascii_case(CODE))
            && result.outcome.reason.as_ref().is_some_and(|reason| reason.code == CODE)
    }

    fn explains(&self, result: &CaseResult) -> bool {
        let Some(cause) = self.cause.as_ref().map(|cause| cause.trim().to_lowercase()) else { return true };
        let (listed, titles) = (BTreeSet::from_iter(cause.split(" with ")), titles(result));
        let fits = |title: &String| {
            let title = title.to_lowercase();
            let is_listed = |fault: &&str| {
                listed.contains(fault) || fault.split_once(" (").is_some_and(|(id, _)| listed.contains(id))
            };
            let faults = Vec::from_iter(title.split(" with "));
            faults.len() == listed.len() && faults.iter().all(is_listed)
        };
        if titles.is_empty() { ["none", "no cause named"].contains(&&*cause) } else { titles.iter().any(fits) }
    }
}

impl Review {
    pub fn forgives(&self, result: usize) -> bool {
        self.rulings.get(&result).is_some_and(|ruling| ruling.status == Ruled::KnownFailure)
    }

    /// What the exit status follows.
    pub fn verdict(&self, report: &Report) -> Verdict {
        let required = report.results.iter().enumerate().filter(|(_, result)| result.required);
        let ruled = required.map(|(index, result)| match self.rulings.get(&index) {
            Some(Ruling { status: Ruled::KnownFailure, .. }) => Verdict::Pass,
            Some(_) => Verdict::Fail,
            None => result.outcome.verdict,
        });
        ruled.chain(report.matrices().map(|matrix| matrix.assessment.verdict())).max().unwrap_or(Verdict::Pass)
    }
}

fn current_version() -> u32 {
    SCHEMA_VERSION
}
