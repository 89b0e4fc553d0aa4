//! All that a run must produce, declared before it runs.

use std::collections::{BTreeSet, HashSet};
use std::hash::Hash;
use std::sync::LazyLock;

use forge_case::case::blobs::PACKED_VERSION;
use forge_case::case::{Case, Feature, Pipeline};
use forge_case::convention::{self, Named};
use forge_case::document::{self, Document, Flaw, SCHEMA_VERSION, Schema};
use forge_judge::calibration::Standing;
use forge_judge::capture::Format;
use forge_judge::judge::Judge;
use forge_oracle::Convention;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Key, Shard};
use crate::adapter::{AdapterRecord, Backend, ProducerKind};
use crate::membership::Plan;

pub const MAX_REPEATS: u32 = 100;

/// A forge-parity manifest. Each adapter of a run owes a result for every case, pipeline and format.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Manifest {
    pub kind: Kind,
    /// 2 if any case has `blobs`, and otherwise 1. The manifest's hash is that of its version 1.
    pub schema_version: u32,
    /// The commit that the run must be of; null for any.
    pub source_head: Option<String>,
    pub producer: ProducerKind,
    /// Another version of a bundled producer's engine, or the path of a checkout, in place of the lockfile's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub producer_version: Option<String>,
    /// What the producer draws from; by default, glTF for a model if the producer has a loader, and otherwise meshes.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub scene: Option<SceneForm>,
    pub convention: String,
    /// What that convention is, unless it is built in.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub convention_choices: Option<Convention>,
    /// Bits of sub-pixel precision from the convention's file, for a producer that declares none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 4, max = 16))]
    pub subpixel_bits: Option<u32>,
    /// The same of sub-texel precision.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 4, max = 16))]
    pub subtexel_bits: Option<u32>,
    /// Empty unless the producer is the engine.
    pub pipelines: Vec<Pipeline>,
    /// An external producer may have none, and is then judged by the format of its files.
    pub formats: Vec<Format>,
    /// Backends that must each appear in the report.
    #[serde(default)]
    pub backends: Vec<Backend>,
    /// Adapter labels that must each appear in the report.
    #[serde(default)]
    pub adapters: Vec<String>,
    /// How many times each result is drawn. One that varies fails.
    #[serde(default = "once")]
    #[schemars(range(min = 1, max = MAX_REPEATS))]
    pub repeat: u32,
    /// Whether every pixel of a large image gets its whole interval, though a witness would pass it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub measure_all: bool,
    pub cases: Vec<Declared>,
    /// Bundled cases that were selected, and left out.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub not_tried: Vec<NotTried>,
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

/// A case in full, so that a manifest needs no other file but its blobs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Declared {
    pub case_id: String,
    pub case_hash: String,
    pub case: Case,
}

/// One of the two ways in which a job gives a case's geometry.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
pub enum SceneForm {
    /// Lists of triangles.
    Meshes,
    /// A .glb file, for the engine's own loader.
    Gltf,
}

/// A case that needs features which the producer lacks. It has no result, and is never a pass.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct NotTried {
    pub case_id: String,
    pub lacks: Vec<Feature>,
}

impl Manifest {
    /// Every pipeline, in f16, under the authority's convention, on any adapter.
    pub fn new(producer: ProducerKind, cases: impl IntoIterator<Item = Case>, source_head: Option<String>) -> Self {
        let declare = |case: Case| Declared { case_id: case.case_id.clone(), case_hash: case.hash(), case };
        Self {
            kind: Kind::Manifest,
            schema_version: SCHEMA_VERSION,
            source_head,
            producer,
            producer_version: None,
            scene: None,
            not_tried: Vec::new(),
            convention: convention::AUTHORITY.into(),
            convention_choices: None,
            subpixel_bits: None,
            subtexel_bits: None,
            pipelines: if producer == ProducerKind::Engine { vec![Pipeline::Urp, Pipeline::Hdrp] } else { Vec::new() },
            formats: if producer == ProducerKind::External { Vec::new() } else { vec![Format::F16] },
            backends: Vec::new(),
            adapters: Vec::new(),
            repeat: 1,
            measure_all: false,
            cases: cases.into_iter().map(declare).collect(),
            membership: None,
        }
    }

    pub fn judge<'a>(&self, case: &'a Case) -> Judge<'a> {
        if self.measure_all { Judge::new(case) } else { Judge::with_witnesses(case) }
    }

    /// Only the cases of `shard`, as a job for another program.
    pub fn share(&self, shard: Option<Shard>) -> Self {
        let own: HashSet<&String> = shard.unwrap_or(Shard::WHOLE).cases(self).map(|case| &case.case_id).collect();
        let mut share = self.clone();
        share.cases.retain(|declared| own.contains(&declared.case_id));
        share
    }

    pub fn hash(&self) -> String {
        let cases = self.cases.iter().map(|Declared { case_id, case_hash, case }| {
            serde_json::json!({ "caseId": case_id, "caseHash": case_hash, "case": case.to_hashed_value() })
        });
        document::canonical_hash_by_item(Self::schema(), &document::to_value(&self.without_cases()), "cases", cases)
    }

    pub fn without_cases(&self) -> Self {
        Self { cases: Vec::new(), ..self.clone() }
    }

    pub fn convention(&self) -> Convention {
        self.convention_choices
            .or(Convention::named(&self.convention))
            .expect("a manifest's convention is checked as it is read")
    }

    pub fn set_convention(&mut self, Named { name, choices, subpixel_bits, subtexel_bits }: Named) {
        (self.subpixel_bits, self.subtexel_bits) = (subpixel_bits, subtexel_bits);
        self.convention_choices = (Convention::named(&name) != Some(choices)).then_some(choices);
        self.convention = name;
    }

    /// An adapter as it describes itself, with the convention's bits where it declares none.
    pub fn record_of(&self, adapter: &AdapterRecord) -> AdapterRecord {
        let (subpixel_bits, subtexel_bits) =
            (adapter.subpixel_bits.or(self.subpixel_bits), adapter.subtexel_bits.or(self.subtexel_bits));
        AdapterRecord { subpixel_bits, subtexel_bits, ..adapter.clone() }
    }

    pub fn declared_formats(&self) -> Vec<Option<Format>> {
        if self.formats.is_empty() { vec![None] } else { self.formats.iter().copied().map(Some).collect() }
    }

    /// The results that `adapter` owes for `case`.
    pub fn keys(&self, case: &Case, adapter: &AdapterRecord) -> Vec<Key> {
        let key = |format, pipeline| Key {
            case_id: case.case_id.clone(),
            producer: adapter.producer.clone(),
            adapter_label: adapter.adapter_label.clone(),
            backend: adapter.backend,
            pipeline,
            format,
            convention: self.convention.clone(),
        };
        let pipelines: BTreeSet<Option<Pipeline>> = match &self.pipelines[..] {
            [] => [None].into(),
            declared => declared.iter().copied().filter(|&pipeline| case.runs_on(pipeline)).map(Some).collect(),
        };
        let formats = self.declared_formats().into_iter();
        formats.flat_map(|format| pipelines.iter().map(move |&pipeline| key(format, pipeline))).collect()
    }

    /// A result's key as [`Self::keys`] gives it, without a format that only its file showed.
    pub fn as_declared(&self, key: &Key) -> Key {
        Key { format: key.format.filter(|_| !self.formats.is_empty()), ..key.clone() }
    }

    /// `paired` binds neither three.js itself nor a convention that is not its own.
    pub fn standing<'a>(&self, producer: &'a str, case: &Case) -> Standing<'a> {
        let is_bound = case.paired && !convention::is_of_three(producer) && convention::is_of_three(&self.convention);
        Standing { producer, is_bound }
    }
}

impl Document for Manifest {
    const KIND: &str = "manifest";
    const MAX_MIB: u64 = 256;
    const LATEST_VERSION: u32 = PACKED_VERSION;

    fn schema() -> &'static Schema {
        static SCHEMA: LazyLock<Schema> = LazyLock::new(Schema::of::<Manifest>);
        &SCHEMA
    }

    fn check(&self) -> Result<(), Flaw> {
        const REGENERATE: &str = "edit the case files, and run generate-manifest again";
        let is_defined = match self.convention_choices {
            Some(_) => !convention::is_reserved(&self.convention),
            None => Convention::named(&self.convention).is_some(),
        };
        if !is_defined {
            let allowed = "a built-in name, or another name with conventionChoices";
            return Err(Flaw::value("convention", format!("{:?}", self.convention), allowed, REGENERATE));
        }
        convention::check_choices(&self.convention()).map_err(|flaw| flaw.within("conventionChoices"))?;
        match self.producer {
            ProducerKind::Engine => check_distinct("pipelines", self.pipelines.iter())?,
            _ if self.pipelines.is_empty() => {}
            _ => return Err(Flaw::value("pipelines", "not empty", "empty for this producer", REGENERATE)),
        }
        if self.producer != ProducerKind::External || !self.formats.is_empty() {
            check_distinct("formats", self.formats.iter())?;
        }
        if !self.formats.iter().all(|format| format.is_renderable()) {
            return Err(Flaw::value("formats", "a file's format", "f16 or f32", REGENERATE));
        }
        check_distinct("cases", self.cases.iter().map(|declared| &declared.case_id))?;
        for (index, Declared { case_id, case_hash, case }) in self.cases.iter().enumerate() {
            let at = format!("cases[{index}]");
            case.check().map_err(|flaw| flaw.within("case").within(&at))?;
            if !self.pipelines.is_empty() && !self.pipelines.iter().any(|&pipeline| case.runs_on(pipeline)) {
                return Err(Flaw::value(&at, "for another pipeline", "a case that is drawn", REGENERATE));
            }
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

fn once() -> u32 {
    1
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
