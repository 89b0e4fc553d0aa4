//! Flags that several commands share.

use clap::builder::{NonEmptyStringValueParser, PossibleValuesParser, TypedValueParser};
use clap::{Args, ValueEnum};
use forge_oracle::Convention;

use super::Console;
use crate::capture::Format;
use crate::case::{self, workload};
use crate::error::{Error, Result};
use crate::evidence::Manifest;
use crate::membership::{self, ProfileName};
use crate::present::printable;
use crate::producer::{AdapterChoice, Backend, Pipeline};

/// The flags that decide what a manifest declares.
#[derive(Args)]
pub struct Plan {
    /// A group, case id, tag, glob, case file or folder [default: every bundled case]
    #[arg(long = "case", value_name = "SEL", num_args = 1..)]
    cases: Vec<String>,
    /// The engine's pipeline [default: all]
    #[arg(long, value_delimiter = ',', ignore_case = true)]
    pipeline: Vec<Pipeline>,
    /// How the engine stores colour [default: f16]
    #[arg(long, value_delimiter = ',', ignore_case = true)]
    format: Vec<Format>,
    /// The size of the membership-timing workload [default: standard]
    #[arg(long, ignore_case = true)]
    profile: Option<ProfileName>,
    #[command(flatten)]
    convention: ConventionFlag,
}

impl Plan {
    pub const FLAGS: [&str; 5] = ["cases", "pipeline", "format", "profile", "convention"];

    /// With no selection, `times_by_default` adds the timing matrix to the bundled cases.
    pub fn manifest(self, source_head: Option<String>, times_by_default: bool, console: Console) -> Result<Manifest> {
        let (profile, has_hdrp) = (self.profile.unwrap_or_default(), self.pipeline != [Pipeline::Urp]);
        let is_everything = self.cases.is_empty() && times_by_default && has_hdrp;
        let is_timed =
            is_everything || self.cases.iter().any(|selector| selector.eq_ignore_ascii_case(workload::GROUP));
        if is_timed && !has_hdrp {
            let detail = "membership-timing times a pass that only hdrp has";
            return Err(Error::input("usage-invalid", detail, "the hdrp pipeline", "leave out --pipeline"));
        }
        let entries = if is_everything { case::known(profile)? } else { case::select(&self.cases, profile)? };
        for entry in entries.iter().filter(|entry| entry.case.has_unjudged_curve() && !console.quiet) {
            let file = printable(&entry.file.to_string_lossy());
            console.complain(&format!(
                "note: the tone curve of {file} is not judged, since its colorDomain is linearHdr\n"
            ));
        }
        let mut manifest = Manifest::new(entries.into_iter().map(|entry| entry.case), source_head.clone());
        manifest.membership = is_timed.then(|| membership::Plan::new(profile, source_head));
        manifest.convention = self.convention.get().name().into();
        if !self.pipeline.is_empty() {
            manifest.pipelines = distinct(self.pipeline);
        }
        if !self.format.is_empty() {
            manifest.formats = distinct(self.format);
        }
        Ok(manifest)
    }
}

pub fn distinct<T: Ord>(values: impl IntoIterator<Item = T>) -> Vec<T> {
    values.into_iter().collect::<std::collections::BTreeSet<_>>().into_iter().collect()
}

#[derive(Args)]
pub struct ConventionFlag {
    /// Whose answer is right where correct renderers differ [default: three-webgpu]
    #[arg(long, ignore_case = true, value_parser = convention_parser())]
    convention: Option<Convention>,
}

impl ConventionFlag {
    pub fn get(&self) -> Convention {
        self.convention.unwrap_or(Convention::THREE_WEBGPU)
    }
}

fn convention_parser() -> impl TypedValueParser<Value = Convention> {
    PossibleValuesParser::new(Convention::ALL.iter().map(Convention::name))
        .try_map(|name| Convention::named(&name.to_lowercase()).ok_or("unknown convention"))
}

#[derive(Args)]
pub struct Where {
    /// The graphics API; `all` is each one that has an adapter [default: that of the best adapter]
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
    All,
}

impl Where {
    pub fn choice(self) -> AdapterChoice {
        let named = self.backend.iter().filter_map(|flag| match flag {
            BackendFlag::Vulkan => Some(Backend::Vulkan),
            BackendFlag::Metal => Some(Backend::Metal),
            BackendFlag::Dx12 => Some(Backend::Dx12),
            BackendFlag::Gl => Some(Backend::Gl),
            BackendFlag::All => None,
        });
        AdapterChoice {
            backends: distinct(named),
            every_backend: self.backend.contains(&BackendFlag::All),
            names: self.adapter,
        }
    }
}

#[derive(Args)]
pub struct SourceHeadFlag {
    /// The commit that the evidence is for [default: git's HEAD in the current folder]
    #[arg(long, value_name = "SHA", value_parser = NonEmptyStringValueParser::new())]
    pub source_head: Option<String>,
}
