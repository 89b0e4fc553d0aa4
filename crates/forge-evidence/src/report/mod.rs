//! `report.json`, and the manifest that it answers.

mod distance;
pub mod findings;
pub(crate) mod manifest;
mod packing;
mod place;
mod shard;
mod signature;
mod source;
pub mod titles;

use std::fmt::{self, Display};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use forge_case::case::import::ModelRecord;
use forge_case::case::{Case, ColorDomain, Pipeline, Stage};
use forge_case::document::{self, Document, Flaw, Schema};
use forge_case::error::Result;
use forge_case::layout::REPORT_FILE;
use forge_case::text::word;
use forge_judge::calibration::Calibration;
use forge_judge::capture::{Format, Store};
use forge_judge::judge::JUDGE_VERSION;
use forge_judge::outcome::{Outcome, Verdict};
use forge_judge::sequence::FrameRecord;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::adapter::{AdapterRecord, Backend, Incident, ProducerKind};
use crate::artifact::Artifact;
use crate::membership::Membership;
pub use distance::Distance;
pub use findings::Finding;
pub use manifest::{MAX_REPEATS, Manifest, NotTried, SceneForm};
pub use place::Place;
pub use shard::Shard;
pub use signature::Signature;
pub use source::Source;

/// Exists only while a new manifest stands beside the old report.
pub(crate) const PREVIOUS_MANIFEST_FILE: &str = ".previous-manifest.json";

/// People name either a report or its folder.
pub fn report_file(path: &Path) -> PathBuf {
    if path.is_dir() { path.join(REPORT_FILE) } else { path.into() }
}

/// A forge-parity report.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Report {
    pub kind: Kind,
    /// 2. Version 1 lists no blobs or views, and validates without its in-toto statement.
    pub schema_version: u32,
    /// Figures are reproduced exactly only by the same version of the judge.
    pub judge_version: u32,
    /// The commit that was run; null outside a repository.
    pub source_head: Option<String>,
    /// Whether tracked files differed from that commit; null if that is not known.
    pub source_dirty: Option<bool>,
    /// The hash of the manifest's canonical form.
    pub manifest_hash: String,
    /// The share of the manifest that was run, if `--shard` chose one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shard: Option<Shard>,
    /// The worst verdict of the required results and the timing matrix.
    pub verdict: Verdict,
    pub counts: Counts,
    /// What is wrong, and where it lives. Judge 1 wrote none.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub findings: Vec<Finding>,
    /// As in the manifest: cases that need features which the producer lacks.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub not_tried: Vec<NotTried>,
    /// Null if the authority was missing.
    pub authority: Option<AuthorityRecord>,
    pub adapters: Vec<AdapterRecord>,
    /// What the producer printed, if it is another program.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub producer_log: Option<Artifact>,
    /// The meshes and textures of the manifest's cases.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub blobs: Vec<Artifact>,
    pub results: Vec<CaseResult>,
    /// The timing matrix, if the manifest declares one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub membership: Option<Membership>,
    /// Those of further machines, after `merge`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub further_membership: Vec<Membership>,
    pub run: RunFacts,
}

/// Marks the file as ours, so that a later run may replace it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub enum Kind {
    #[serde(rename = "forge-parity-report")]
    Report,
}

/// Results, by verdict.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Counts {
    pub total: u64,
    pub pass: u64,
    pub fail: u64,
    pub blocked: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct AuthorityRecord {
    /// Null unless it is ready.
    pub id: Option<String>,
    /// `ready` or `blocked`.
    pub status: String,
    /// A copy of the file.
    pub artifact: Artifact,
}

/// With measured timings, the only part of a report that differs between equal runs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct RunFacts {
    /// RFC 3339, in UTC.
    pub started_at: String,
    pub seconds: f64,
    pub host: String,
    pub command: Vec<String>,
    /// The folder in which that was run.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub directory: Option<String>,
    /// The runs that `merge` joined.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub parts: Vec<Part>,
    /// The files beside the report that show it to people and to other tools.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub views: Vec<Artifact>,
    /// Files that were already under the folder's own names, and that were not ours to delete. They are not evidence.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub other_files: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Part {
    pub started_at: String,
    pub seconds: f64,
    pub host: String,
    pub command: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub directory: Option<String>,
    pub shard: Option<Shard>,
    pub adapters: Vec<AdapterRecord>,
    pub case_ids: Vec<String>,
}

/// What tells one result from every other.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Key {
    pub case_id: String,
    pub producer: String,
    pub adapter_label: String,
    pub backend: Backend,
    /// Null unless the producer is the engine.
    pub pipeline: Option<Pipeline>,
    /// The one that the manifest declares, or else that of the file. Null if there is neither.
    pub format: Option<Format>,
    pub convention: String,
}

/// One case, drawn one way.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(deny_unknown_fields)]
pub struct CaseResult {
    #[serde(flatten)]
    pub key: Key,
    pub case_hash: String,
    /// The glTF model that the case was taken from.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub model: Option<ModelRecord>,
    pub color_domain: ColorDomain,
    /// Whether it counts towards the report's verdict.
    pub required: bool,
    #[serde(flatten)]
    pub outcome: Outcome,
    /// How its picture is wrong, if it is. Judge 1 wrote none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub signature: Option<Signature>,
    /// On an hdrp result whose case urp also drew.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pipeline_distance: Option<Distance>,
    pub provenance: Provenance,
    /// The SHA-256 of the capture's RGBA as little-endian f32, top row first.
    pub raw_hash: Option<String>,
    pub artifacts: Artifacts,
    /// Every image that was judged.
    pub captures: Vec<CaptureRecord>,
    /// The frame of a sequence that the figures and pictures are of.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub worst_frame: Option<u32>,
    /// Each frame of a sequence.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub trace: Vec<FrameRecord>,
    /// Losses of the device while it was being drawn. After each it was drawn again, if that was possible.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub incidents: Vec<Incident>,
    /// The first repeat that differed, which fails the result.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub variation: Option<Variation>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Variation {
    /// Counted from 1, which is the run that was judged.
    pub run: u32,
    /// The first image that differed; null if that run gave none.
    pub capture: Option<Artifact>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(deny_unknown_fields)]
pub struct Provenance {
    #[serde(flatten)]
    pub adapter: AdapterRecord,
    /// That of the image as it was delivered; null if there is none.
    pub format: Option<Format>,
    /// Each store that the image passed through. Each widens the intervals.
    pub stages: Vec<Store>,
    /// Pixels to which the rasteriser may snap a vertex.
    pub subpixel_step: f64,
    /// Null unless the engine captured it.
    pub device_generation: Option<u64>,
    pub authority_id: Option<String>,
    pub authority_hash: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Artifacts {
    /// The case, with every default filled in.
    pub case: Artifact,
    /// The EXR file behind the result's numbers.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub capture: Option<Artifact>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub expected: Option<Artifact>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub observed: Option<Artifact>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub difference: Option<Artifact>,
    /// Real three.js drawing the same case.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub paired_capture: Option<Artifact>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct CaptureRecord {
    /// Counted from 0.
    pub frame: u32,
    pub stage: Stage,
    pub domain: ColorDomain,
    pub artifact: Artifact,
}

impl Document for Report {
    const KIND: &str = "report";
    const MAX_MIB: u64 = 256;
    const LATEST_VERSION: u32 = 2;

    fn schema() -> &'static Schema {
        static SCHEMA: LazyLock<Schema> = LazyLock::new(Schema::of::<Report>);
        &SCHEMA
    }

    fn check(&self) -> Result<(), Flaw> {
        // Otherwise a later report could shed its checks by calling itself older.
        let lists_more = !(self.blobs.is_empty() && self.run.views.is_empty() && self.run.other_files.is_empty());
        if self.is_first_version() && lists_more {
            return Err(Flaw::value("schemaVersion", 1, "2 in a report that lists views or blobs", "run it again"));
        }
        match self.shard {
            Some(shard) if !shard.is_valid() => {
                Err(Flaw::value("shard", shard, "one of 1 to its count", "run it again"))
            }
            _ => Ok(()),
        }
    }
}

impl Report {
    pub fn new(
        manifest: &Manifest,
        source: Source,
        authority: Option<AuthorityRecord>,
        adapters: Vec<AdapterRecord>,
        results: Vec<CaseResult>,
        matrices: Vec<Membership>,
        run: RunFacts,
    ) -> Self {
        let (verdict, counts) = summarise(&results, &matrices);
        let mut matrices = matrices.into_iter();
        Self {
            kind: Kind::Report,
            schema_version: Self::LATEST_VERSION,
            judge_version: JUDGE_VERSION,
            source_head: source.head,
            source_dirty: source.is_dirty,
            manifest_hash: manifest.hash(),
            verdict,
            counts,
            findings: findings::findings(manifest, &results),
            not_tried: manifest.not_tried.clone(),
            authority,
            adapters,
            producer_log: None,
            blobs: Vec::new(),
            results,
            membership: matrices.next(),
            further_membership: matrices.collect(),
            shard: None,
            run,
        }
    }

    /// Refuses a run whose report is sure to be too large to be read back. What is written is measured again.
    pub fn check_room(manifest: &Manifest, shard: Shard, adapters: &[AdapterRecord]) -> Result<()> {
        // A little less than the least that each takes in the file.
        const RESULT_BYTES: usize = 1_000;
        const FRAME_BYTES: usize = 500;
        const CAPTURE_BYTES: usize = 300;
        let of_case = |case: &Case| {
            let played = case.timeline().filter(|_| manifest.producer == ProducerKind::Engine);
            let moments = played.map(|timeline| timeline.moments).unwrap_or_default();
            let trace: usize = moments.iter().map(|moment| FRAME_BYTES + moment.stages.len() * CAPTURE_BYTES).sum();
            let results: usize = adapters.iter().map(|adapter| manifest.keys(case, adapter).len()).sum();
            (RESULT_BYTES + trace) as u64 * results as u64
        };
        document::check_size::<Self>(shard.cases(manifest).map(of_case).sum(), "the report", Self::SHRINK)
    }

    pub(crate) const SHRINK: &str = "run fewer cases, frames or adapters into one folder";

    pub(crate) fn is_first_version(&self) -> bool {
        self.schema_version == 1
    }

    pub fn share(&self) -> Shard {
        self.shard.unwrap_or(Shard::WHOLE)
    }

    pub fn matrices(&self) -> impl Iterator<Item = &Membership> {
        self.membership.iter().chain(&self.further_membership)
    }

    /// The command that drew `result`, and the folder in which it was run.
    pub fn command_of(&self, result: &CaseResult) -> (&[String], Option<&str>) {
        let drew = |part: &&Part| {
            part.adapters.contains(&result.provenance.adapter) && part.case_ids.contains(&result.key.case_id)
        };
        let RunFacts { command, directory, parts, .. } = &self.run;
        parts
            .iter()
            .find(drew)
            .map_or((command, directory.as_deref()), |part| (&part.command, part.directory.as_deref()))
    }
}

pub(crate) fn summarise<'a>(
    results: &[CaseResult],
    matrices: impl IntoIterator<Item = &'a Membership>,
) -> (Verdict, Counts) {
    let count = |verdict| results.iter().filter(|result| result.outcome.verdict == verdict).count() as u64;
    let [pass, fail, blocked] = [Verdict::Pass, Verdict::Fail, Verdict::Blocked].map(count);
    let worst = results.iter().filter(|result| result.required).map(|result| result.outcome.verdict);
    let worst = worst.chain(matrices.into_iter().map(|matrix| matrix.assessment.verdict())).max();
    (worst.unwrap_or(Verdict::Pass), Counts { total: results.len() as u64, pass, fail, blocked })
}

impl AuthorityRecord {
    pub fn new(calibration: &Calibration, artifact: Artifact) -> Self {
        let id = calibration.authority().map(|authority| authority.authority_id.clone());
        Self { status: if id.is_some() { "ready" } else { "blocked" }.into(), id, artifact }
    }
}

impl Provenance {
    /// The precision follows from the `declared` key, the adapter and the file, and from nothing else that a report says.
    pub fn new(
        case: &Case,
        declared: &Key,
        adapter: &AdapterRecord,
        format: Option<Format>,
        device_generation: Option<u64>,
        authority: Option<&AuthorityRecord>,
    ) -> Self {
        Self {
            adapter: adapter.clone(),
            format,
            stages: format.map_or(Vec::new(), |file| {
                Store::behind(case.color_domain, file, declared.format.or(adapter.precision))
            }),
            subpixel_step: adapter.sampling().subpixel_step,
            device_generation,
            authority_id: authority.and_then(|authority| authority.id.clone()),
            authority_hash: authority.map(|authority| authority.artifact.sha256.clone()),
        }
    }
}

impl CaseResult {
    pub(crate) fn new(
        case: &Case,
        key: Key,
        outcome: Outcome,
        provenance: Provenance,
        raw_hash: Option<String>,
        artifacts: Artifacts,
    ) -> Self {
        Self {
            key: Key { format: key.format.or(provenance.format), ..key },
            case_hash: case.hash(),
            model: case.import.as_ref().map(|import| import.model.clone()),
            color_domain: case.color_domain,
            required: case.required,
            outcome,
            signature: None,
            pipeline_distance: None,
            provenance,
            raw_hash,
            captures: Vec::new(),
            artifacts,
            worst_frame: None,
            trace: Vec::new(),
            incidents: Vec::new(),
            variation: None,
        }
    }

    pub fn varying(self, variation: Option<Variation>) -> Self {
        Self { outcome: if variation.is_some() { self.outcome.failed() } else { self.outcome }, variation, ..self }
    }
}

impl CaptureRecord {
    /// The image that a frame's figures are of. `captures` are those of its sequence.
    pub fn of_frame<'c>(captures: &'c [Self], record: &FrameRecord) -> &'c Artifact {
        let of_frame = &captures[captures.partition_point(|capture| capture.frame < record.frame)..];
        &of_frame.iter().find(|capture| capture.stage == record.stage).unwrap_or(&of_frame[0]).artifact
    }

    pub(crate) fn new(frame: u32, stage: Stage, case: &Case, artifact: Artifact) -> Self {
        Self { frame, stage, domain: stage.domain(case.color_domain), artifact }
    }
}

impl Key {
    /// How the case was drawn, in the words that apply.
    pub fn way(&self) -> Vec<String> {
        let first = self.pipeline.map_or(self.producer.clone(), |pipeline| word(&pipeline));
        let words = [first, self.adapter_label.clone(), word(&self.backend), word(&self.format)];
        words.into_iter().filter(|word| !word.is_empty() && word != "unknown").collect()
    }
}

impl Display for Key {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self.way().join(", ") {
            way if way.is_empty() => write!(formatter, "{}", self.case_id),
            way => write!(formatter, "{} ({way})", self.case_id),
        }
    }
}
