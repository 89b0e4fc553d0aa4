//! All that a run must produce, declared before it runs.

use std::collections::{BTreeSet, HashSet};
use std::hash::Hash;
use std::sync::LazyLock;

use forge_oracle::Convention;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Key;
use crate::capture::Format;
use crate::case::Case;
use crate::document::{self, Document, Flaw, SCHEMA_VERSION, Schema};
use crate::membership::Plan;
use crate::producer::{AdapterRecord, Backend, ENGINE, Pipeline};

/// A forge-parity manifest. Each adapter of a run owes a result for every case, pipeline and format.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Manifest {
    pub kind: Kind,
    pub schema_version: u32,
    /// The commit that the run must be of; null for any.
    pub source_head: Option<String>,
    pub producer: String,
    pub convention: String,
    pub pipelines: Vec<Pipeline>,
    pub formats: Vec<Format>,
    /// Backends that must each appear in the report.
    #[serde(default)]
    pub backends: Vec<Backend>,
    /// Adapter labels that must each appear in the report.
    #[serde(default)]
    pub adapters: Vec<String>,
    pub cases: Vec<Declared>,
    /// The timing matrix, which runs on the first adapter and in the first format.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub membership: Option<Plan>,
}

/// Marks the file as ours, so that a later run may replace it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub enum Kind {
    #[serde(rename = "forge-parity-manifest")]
    Manifest,
}

/// A case in full, so that a manifest needs no other file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Declared {
    pub case_id: String,
    pub case_hash: String,
    pub case: Case,
}

impl Manifest {
    /// Every pipeline, in f16, under the authority's convention, on any adapter.
    pub fn new(cases: impl IntoIterator<Item = Case>, source_head: Option<String>) -> Self {
        let declare = |case: Case| Declared { case_id: case.case_id.clone(), case_hash: case.hash(), case };
        Self {
            kind: Kind::Manifest,
            schema_version: SCHEMA_VERSION,
            source_head,
            producer: ENGINE.into(),
            convention: Convention::THREE_WEBGPU.name().into(),
            pipelines: clap::ValueEnum::value_variants().to_vec(),
            formats: vec![Format::F16],
            backends: Vec::new(),
            adapters: Vec::new(),
            cases: cases.into_iter().map(declare).collect(),
            membership: None,
        }
    }

    pub fn hash(&self) -> String {
        document::canonical_hash(Self::schema(), &document::to_value(self))
    }

    pub fn convention(&self) -> Convention {
        Convention::named(&self.convention).expect("a manifest's convention is checked as it is read")
    }

    /// The results that `adapter` owes for `case`.
    pub fn keys(&self, case: &Case, adapter: &AdapterRecord) -> Vec<Key> {
        let key = |format, pipeline| Key {
            case_id: case.case_id.clone(),
            producer: self.producer.clone(),
            adapter_label: adapter.adapter_label.clone(),
            backend: adapter.backend,
            pipeline,
            format,
            convention: self.convention.clone(),
        };
        let pipelines = BTreeSet::from_iter(&self.pipelines);
        self.formats.iter().flat_map(|&format| pipelines.iter().map(move |&&pipeline| key(format, pipeline))).collect()
    }
}

impl Document for Manifest {
    const KIND: &str = "manifest";
    const MAX_MIB: u64 = 256;

    fn schema() -> &'static Schema {
        static SCHEMA: LazyLock<Schema> = LazyLock::new(Schema::of::<Manifest>);
        &SCHEMA
    }

    fn check(&self) -> Result<(), Flaw> {
        const REGENERATE: &str = "edit the case files, and run generate-manifest again";
        if self.producer != ENGINE {
            return Err(Flaw::value("producer", format!("{:?}", self.producer), ENGINE, REGENERATE));
        }
        if Convention::named(&self.convention).is_none() {
            let known: Vec<_> = Convention::ALL.iter().map(Convention::name).collect();
            return Err(Flaw::value("convention", format!("{:?}", self.convention), known.join(" or "), REGENERATE));
        }
        check_distinct("pipelines", self.pipelines.iter())?;
        check_distinct("formats", self.formats.iter())?;
        check_distinct("cases", self.cases.iter().map(|declared| &declared.case_id))?;
        for (index, Declared { case_id, case_hash, case }) in self.cases.iter().enumerate() {
            let at = format!("cases[{index}]");
            case.check().map_err(|flaw| flaw.within("case").within(&at))?;
            for (field, stated, actual) in [("caseId", case_id, &case.case_id), ("caseHash", case_hash, &case.hash())] {
                if stated != actual {
                    let allowed = format!("that of the case beside it, {actual:?}");
                    return Err(Flaw::value(field, format!("{stated:?}"), allowed, REGENERATE).within(&at));
                }
            }
        }
        let Some(plan) = &self.membership else { return Ok(()) };
        let is_declared = |hash: &String| self.cases.iter().any(|declared| declared.case_hash == *hash);
        if *plan != Plan::new(plan.identity.profile.name, self.source_head.clone())
            || !plan.identity.artifact_hashes.values().all(is_declared)
            || !self.pipelines.contains(&Pipeline::Hdrp)
        {
            let allowed = "the whole matrix, with the manifest's sourceHead, its four cases and the hdrp pipeline";
            return Err(Flaw::value("membership", "altered", allowed, "run generate-manifest again"));
        }
        Ok(())
    }
}

/// An empty list would declare no result, and so pass with nothing checked.
fn check_distinct<T: Eq + Hash>(field: &str, items: impl ExactSizeIterator<Item = T>) -> Result<(), Flaw> {
    let count = items.len();
    let actual = match items.collect::<HashSet<_>>().len() {
        0 => "empty",
        distinct if distinct < count => "a list with a repeat",
        _ => return Ok(()),
    };
    Err(Flaw::value(field, actual, "one or more different entries", "run generate-manifest again"))
}
