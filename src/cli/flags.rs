//! Flags that several commands share.

use std::time::Duration;

use clap::builder::NonEmptyStringValueParser;
use clap::{Args, ValueEnum};
use forge_case::case::workload::{self, ProfileName};
use forge_case::case::{self, Case, Entry, Feature, Features, Pipeline, features};
use forge_case::convention::Named;
use forge_case::document::Document;
use forge_case::error::{Error, Result};
use forge_evidence::adapter::{Backend, ProducerKind};
use forge_evidence::membership;
use forge_evidence::present::not_tried;
use forge_evidence::report::{MAX_REPEATS, Manifest, NotTried, SceneForm, Source};
use forge_judge::capture::Format;

use super::Console;
use super::producer_flag::ProducerFlag;
use crate::producer::AdapterChoice;
use crate::producer::bundled::{self, Launch, Version};

/// The flags that decide what a manifest declares.
#[derive(Args, Default)]
pub struct Plan {
    /// A group, case id, tag, glob, case file or folder [default: every bundled case]
    #[arg(long = "case", value_name = "SEL", num_args = 1..)]
    pub cases: Vec<String>,
    /// What draws the cases [default: engine]
    #[arg(long, ignore_case = true)]
    pub producer: Option<ProducerFlag>,
    /// Another release of a bundled producer's engine, such as 0.188.0, or the folder of a checkout
    #[arg(long, value_name = "VERSION|DIR", requires = "producer")]
    pub producer_version: Option<String>,
    #[command(flatten)]
    pub features: FeaturesFlag,
    /// The engine's pipeline [default: both]
    #[arg(long, value_delimiter = ',', ignore_case = true)]
    pub pipeline: Vec<Pipeline>,
    /// How the renderer stores colour [default: f16; for your own, as its files show]
    #[arg(long, value_delimiter = ',', ignore_case = true)]
    pub format: Vec<Format>,
    /// The size of the membership-timing workload [default: standard]
    #[arg(long, ignore_case = true)]
    pub profile: Option<ProfileName>,
    /// Draw each result this many times, and fail any that varies [default: 1]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=i64::from(MAX_REPEATS)))]
    pub repeat: Option<u32>,
    #[command(flatten)]
    pub measure: MeasureFlag,
    #[command(flatten)]
    pub convention: ConventionFlag,
}

impl Plan {
    /// Those that cannot go with a manifest.
    pub const FLAGS: [&str; 7] =
        ["repeat", "measure_all", "producer_version", "features", "scene", "profile", "convention"];

    /// The selected cases of `whole`, as a manifest of their own, for any adapter. With none selected, `whole` itself.
    pub fn part_of(&self, mut whole: Manifest, source_head: Option<String>) -> Result<Manifest> {
        let misused = |detail: String, hint| Err(Error::input("usage-invalid", detail, "a part of the manifest", hint));
        if self.cases.is_empty() {
            return match self.pipeline.is_empty() && self.format.is_empty() {
                true => Ok(whole),
                false => {
                    misused("--pipeline and --format go with --manifest only beside --case".into(), "leave them out")
                }
            };
        }
        if let Some(id) = self.cases.iter().find(|id| whole.cases.iter().all(|declared| declared.case_id != **id)) {
            return misused(format!("the manifest has no case {id:?}"), "with --manifest, --case takes whole ids");
        }
        whole.cases.retain(|declared| self.cases.contains(&declared.case_id));
        whole.pipelines.retain(|own| self.pipeline.is_empty() || self.pipeline.contains(own));
        whole.formats.retain(|own| self.format.is_empty() || self.format.contains(own));
        let (backends, adapters, not_tried, membership) = Default::default();
        let part = Manifest { source_head, backends, adapters, not_tried, membership, ..whole };
        let is_declared = self.format.iter().all(|own| part.formats.contains(own))
            && self.pipeline.iter().all(|own| part.pipelines.contains(own));
        match is_declared && part.check().is_ok() {
            true => Ok(part),
            false => misused(
                "the manifest does not draw those cases in that pipeline or format".into(),
                "leave the flag out",
            ),
        }
    }

    /// For a renderer that is not ours to run.
    pub fn external(
        cases: Vec<String>,
        format: Option<Format>,
        convention: ConventionFlag,
        features: FeaturesFlag,
    ) -> Self {
        Self {
            cases,
            features,
            producer: Some(ProducerKind::External.into()),
            format: Vec::from_iter(format),
            convention,
            ..Self::default()
        }
    }

    /// With no selection, `times_by_default` adds the timing matrix to the bundled cases.
    pub fn manifest(self, source_head: Option<String>, times_by_default: bool, console: Console) -> Result<Manifest> {
        let misused =
            |detail: &str, hint| Err(Error::input("usage-invalid", detail, "flags that suit the cases", hint));
        let ProducerFlag { kind: producer, browser } = self.producer.unwrap_or(ProducerKind::Engine.into());
        let profile = self.profile.unwrap_or_default();
        if producer != ProducerKind::Engine && !self.pipeline.is_empty() {
            return misused("--pipeline chooses among the engine's pipelines only", "leave it out");
        }
        let version = self.producer_version.as_deref().map(|text| Version::parse(text, producer)).transpose()?;
        let row = bundled::row(producer, version.as_ref());
        if version.is_some() && !matches!(row.launch, Launch::Package(_)) {
            return misused("--producer-version is only for a bundled engine, such as three-webgl", "leave it out");
        }
        let form = self.features.scene;
        if form == Some(SceneForm::Gltf) && !row.has_loader && producer != ProducerKind::External {
            return misused(
                "this producer has no glTF loader",
                "leave out --scene, or choose three-webgl, babylon or bevy",
            );
        }
        let can_time = producer == ProducerKind::Engine && self.pipeline != [Pipeline::Urp];
        let is_everything = self.cases.is_empty() && times_by_default && can_time;
        let is_timed =
            is_everything || self.cases.iter().any(|selector| selector.eq_ignore_ascii_case(workload::GROUP));
        if is_timed && !can_time {
            return misused(
                "membership-timing times a pass of the engine's hdrp pipeline",
                "leave out --pipeline and --producer",
            );
        }
        let mut entries = if is_everything { case::known(profile)? } else { case::select(&self.cases, profile)? };
        let mut features = features::edited(row.features.clone(), &self.features.features)?;
        if producer != ProducerKind::Engine {
            // A job cannot describe one.
            features.remove(&Feature::Sequences);
        }
        let with_loader = features.iter().chain(Feature::GLTF).copied().collect();
        for Entry { case, notes, .. } in &mut entries {
            let noted = case.import.as_ref().map_or(0, |import| import.model.notes.len());
            case.fit_to(if row.loads(case, form) { &with_loader } else { &features });
            notes.extend(case.import.iter().flat_map(|import| import.model.notes[noted..].to_vec()));
        }
        let not_tried = leave_out(&mut entries, |case| match row.loads(case, form) {
            _ if browser == Some(Backend::Webgl) && case.needs_compute() => [Feature::Compute].into(),
            true if case.is_sequence() || case::scene_to_glb(&case.scene).is_some() => case.lacks(&with_loader),
            true => [Feature::BeyondGltf].into(),
            // A law holds for any BRDF, so an engine may draw it with a lobe that no convention has.
            false if row.has_own_lobe && !case.laws.is_empty() => {
                &case.lacks(&features) - &[Feature::StandardMaterial].into()
            }
            false => case.lacks(&features),
        })?;
        let is_drawn = |entry: &Entry| {
            self.pipeline.is_empty() || self.pipeline.iter().any(|&pipeline| entry.case.runs_on(pipeline))
        };
        for entry in &mut entries {
            entry.notes.extend((!is_drawn(entry)).then(|| "it is left out, since it is for the other pipeline".into()));
            console.note(entry);
        }
        entries.retain(is_drawn);
        if entries.is_empty() {
            return misused("every selected case is for the other pipeline", "leave out --pipeline");
        }

        let mut manifest = Manifest::new(producer, entries.into_iter().map(|entry| entry.case), source_head.clone());
        manifest.repeat = self.repeat.unwrap_or(1);
        manifest.measure_all = self.measure.measure_all;
        manifest.membership = is_timed.then(|| membership::Plan::new(profile, source_head));
        manifest.scene = form;
        manifest.not_tried = not_tried;
        manifest.producer_version = self.producer_version;
        manifest.set_convention(self.convention.get_or(row.convention)?);
        if !self.pipeline.is_empty() {
            manifest.pipelines = distinct(self.pipeline);
        }
        if !self.format.is_empty() {
            manifest.formats = distinct(self.format);
        }
        Ok(manifest)
    }
}

/// Removes the bundled cases that `lacks` finds anything for. A user's own case stays, and is drawn or blocked.
fn leave_out(entries: &mut Vec<Entry>, lacks: impl Fn(&Case) -> Features) -> Result<Vec<NotTried>> {
    let mut not_tried = Vec::new();
    entries.retain(|Entry { case, group, .. }| {
        let lacks = if group.is_some() { lacks(case) } else { Features::new() };
        let is_tried = lacks.is_empty();
        not_tried.extend((!is_tried).then(|| NotTried { case_id: case.case_id.clone(), lacks: Vec::from_iter(lacks) }));
        is_tried
    });
    if !entries.is_empty() {
        return Ok(not_tried);
    }
    let lacking = Vec::from_iter(not_tried::by_feature(&not_tried).into_iter().map(|(feature, _)| feature));
    let all_lack = |feature| not_tried.iter().all(|case| case.lacks.contains(&feature));
    let (detail, hint) = if all_lack(Feature::Compute) {
        ("every selected case needs compute shaders, which WebGL2 lacks".into(), "use --producer engine-webgpu".into())
    } else if all_lack(Feature::Sequences) {
        ("every selected case is a sequence, which only the engine draws".into(), "select other cases".into())
    } else {
        let detail = format!("every selected case needs a feature that the producer lacks: {}", lacking.join(", "));
        (detail, format!("select other cases, or if it does draw these, add --features {}", lacking.join(",")))
    };
    Err(Error::input("usage-invalid", detail, "a case that the producer can draw", hint))
}

pub fn distinct<T: Ord>(values: impl IntoIterator<Item = T>) -> Vec<T> {
    values.into_iter().collect::<std::collections::BTreeSet<_>>().into_iter().collect()
}

#[derive(Args, Default)]
pub struct FeaturesFlag {
    /// Features to add to the producer's own, or with `-` to remove: such as stock-fog,-sky, or `all`
    #[arg(long, value_name = "LIST", value_delimiter = ',', allow_hyphen_values = true)]
    pub features: Vec<String>,
    /// What the producer draws from [default: gltf for a model, if it is a bundled engine with a loader]
    #[arg(long, ignore_case = true)]
    pub scene: Option<SceneForm>,
}

#[derive(Args, Default)]
pub struct MeasureFlag {
    /// In images over 512×512, take the figures from every pixel. It is slower, and gives the same verdicts
    #[arg(long)]
    pub measure_all: bool,
}

#[derive(Args, Default)]
pub struct ConventionFlag {
    /// Whose answer is right where correct renderers differ: a name from `conventions`, or a file
    /// [default: a bundled producer's own, and otherwise three-webgpu]
    #[arg(long, value_name = "NAME|FILE")]
    pub convention: Option<String>,
}

impl ConventionFlag {
    pub fn get_or(&self, default: &str) -> Result<Named> {
        Named::resolve(self.convention.as_deref().unwrap_or(default))
    }
}

#[derive(Args)]
pub struct TimeLimit {
    /// How long a producer may run, or the engine wait for its GPU: seconds, or a time such as 20m
    #[arg(long, value_name = "TIME", default_value = "10m", value_parser = parse_time)]
    pub producer_timeout: Duration,
}

fn parse_time(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    seconds
        .or(humantime::parse_duration(text).ok())
        .filter(|time| !time.is_zero())
        .ok_or("expected a time above 0, such as 90 or 20m")
}

#[derive(Args)]
pub struct Where {
    /// The graphics API; `all` is each native one that has an adapter [default: that of the best adapter]
    #[arg(long, value_delimiter = ',', ignore_case = true)]
    backend: Vec<BackendFlag>,
    /// Part of an adapter's name or driver. In a manifest, its whole label, which `adapters` shows
    #[arg(long, value_name = "TEXT", value_parser = NonEmptyStringValueParser::new())]
    adapter: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum BackendFlag {
    Vulkan,
    Metal,
    Dx12,
    Gl,
    Webgpu,
    Webgl,
    All,
}

impl Where {
    /// `producer` may name a browser's backend too.
    pub fn choice(self, producer: Option<ProducerFlag>) -> AdapterChoice {
        let named = self.backend.iter().filter_map(|flag| match flag {
            BackendFlag::Vulkan => Some(Backend::Vulkan),
            BackendFlag::Metal => Some(Backend::Metal),
            BackendFlag::Dx12 => Some(Backend::Dx12),
            BackendFlag::Gl => Some(Backend::Gl),
            BackendFlag::Webgpu => Some(Backend::Webgpu),
            BackendFlag::Webgl => Some(Backend::Webgl),
            BackendFlag::All => None,
        });
        AdapterChoice {
            backends: distinct(named.chain(producer.and_then(|producer| producer.browser))),
            every_backend: self.backend.contains(&BackendFlag::All),
            names: self.adapter,
        }
    }
}

#[derive(Args)]
pub struct SourceHeadFlag {
    /// The commit that the evidence is for [default: git's HEAD in the current folder]
    #[arg(long, value_name = "SHA", value_parser = NonEmptyStringValueParser::new())]
    source_head: Option<String>,
}

impl SourceHeadFlag {
    pub fn detect(self, console: Console) -> Source {
        Source::detect(self.source_head, |note| console.remark(note))
    }
}
