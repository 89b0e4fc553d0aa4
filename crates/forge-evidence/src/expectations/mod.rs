//! Known failures. They change the exit status and what CI shows, and never the evidence.

mod accept;
mod first_release;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use forge_case::case::Pipeline;
use forge_case::document::{Document, Flaw, SCHEMA_VERSION, Schema};
use forge_judge::capture::Format;
use forge_judge::judge::Diagnosis;
use forge_judge::outcome::Verdict;
use globset::GlobBuilder;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::adapter::Backend;
use crate::report::titles::{titles, titles_by};
use crate::report::{CaseResult, Report, Signature};
pub use accept::Accepted;

/// A forge-parity list of known failures.
#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Expectations {
    /// Where an editor finds this schema. It has no other effect.
    #[serde(rename = "$schema", default, skip_serializing_if = "Option::is_none")]
    editor_schema: Option<String>,
    /// The version of the format: 1, or 2 if any entry has a signature.
    #[serde(default = "current_version")]
    schema_version: u32,
    failures: Vec<Known>,
}

/// It applies to the results that match every field that it has.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Known {
    /// A case id, or a glob over ids.
    case: String,
    /// Part of the adapter's name or label.
    #[serde(skip_serializing_if = "Option::is_none")]
    adapter: Option<String>,
    /// Part of the driver's name and version.
    #[serde(skip_serializing_if = "Option::is_none")]
    driver: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    backend: Option<Backend>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pipeline: Option<Pipeline>,
    #[serde(skip_serializing_if = "Option::is_none")]
    format: Option<Format>,
    /// As a run prints it, with or without its numbers; `none` if no cause is named. Left out, any cause is forgiven.
    /// `case-unsupported` forgives a result that is blocked for that reason.
    #[serde(skip_serializing_if = "Option::is_none")]
    cause: Option<String>,
    /// Why it is accepted for now.
    reason: String,
    /// How the picture is wrong, as `accept` writes it. Any other wrong picture is then not forgiven.
    #[serde(skip_serializing_if = "Option::is_none")]
    signature: Option<Signature>,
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
    DifferentFailure,
}

impl Document for Expectations {
    const KIND: &str = "expectations";
    const MAX_MIB: u64 = 4;
    const LATEST_VERSION: u32 = 2;

    fn schema() -> &'static Schema {
        static SCHEMA: LazyLock<Schema> = LazyLock::new(Schema::of::<Expectations>);
        &SCHEMA
    }

    fn check(&self) -> Result<(), Flaw> {
        for (index, Known { case, adapter, driver, cause, reason, signature, .. }) in self.failures.iter().enumerate() {
            if signature.as_ref().is_some_and(|signature| !signature.is_well_formed()) {
                let (field, hint) =
                    (format!("failures[{index}].signature"), "run `forge-parity accept` again, or leave it out");
                return Err(Flaw::value(&field, "damaged", "what `accept` wrote", hint));
            }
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
            let mut results = known.results_in(report).peekable();
            review.unused.extend(results.peek().is_none().then_some(entry));
            for (index, result) in results {
                let status = match result.outcome.verdict {
                    Verdict::Pass => Ruled::UnexpectedPass,
                    Verdict::Fail if result.variation.is_some() => continue,
                    Verdict::Fail if !known.explains(result, self.schema_version) => Ruled::DifferentCause,
                    Verdict::Fail if !known.looks_like(result) => Ruled::DifferentFailure,
                    Verdict::Fail => Ruled::KnownFailure,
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
    /// With their indices.
    fn results_in<'r>(&'r self, report: &'r Report) -> impl Iterator<Item = (usize, &'r CaseResult)> {
        let case = self.case.trim();
        let glob = GlobBuilder::new(case).case_insensitive(true).build().map(|glob| glob.compile_matcher());
        let is_named = move |id: &str| id == case || glob.as_ref().is_ok_and(|glob| glob.is_match(id));
        report
            .results
            .iter()
            .enumerate()
            .filter(move |(_, result)| is_named(&result.key.case_id) && self.is_for(result))
    }

    fn looks_like(&self, result: &CaseResult) -> bool {
        self.signature.as_ref().is_none_or(|known| result.signature.as_ref().is_some_and(|own| known.matches(own)))
    }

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

    /// What the picture is called by itself counts too, so that an entry holds whichever other cases are run.
    fn explains(&self, result: &CaseResult, version: u32) -> bool {
        let Some(cause) = self.cause.as_ref().map(|cause| cause.trim().to_lowercase()) else { return true };
        let alone = |diagnosis: &Diagnosis| diagnosis.causes_alone.clone().unwrap_or_else(|| diagnosis.causes.clone());
        let mut namings = vec![titles(result), titles_by(result, alone)];
        namings.extend((version == 1).then(|| titles_by(result, |own| first_release::named_of(&alone(own)))));
        let listed = BTreeSet::from_iter(cause.split(" with "));
        let fits = |title: &String| {
            let title = title.to_lowercase();
            let is_listed = |fault: &&str| {
                listed.contains(fault) || fault.split_once(" (").is_some_and(|(id, _)| listed.contains(id))
            };
            let faults = Vec::from_iter(title.split(" with "));
            faults.len() == listed.len() && faults.iter().all(is_listed)
        };
        let is_none = ["none", "no cause named"].contains(&&*cause);
        namings.iter().any(|titles| if titles.is_empty() { is_none } else { titles.iter().any(fits) })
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
