//! `forge-parity compare`

use std::path::{Path, PathBuf};

use forge_case::case::{Feature, Features};
use forge_case::document;
use forge_case::error::{Error, Result, Status};
use forge_case::text::word;
use forge_evidence::report::Manifest;
use forge_judge::capture::{self, Format};

use super::flags::{ConventionFlag, FeaturesFlag, MeasureFlag, Plan, SourceHeadFlag};
use super::judging::{Destination, Invocation};
use crate::producer::job::{Description, JOB_FILE, Job};
use crate::producer::{Delivery, Producer};

#[derive(clap::Args)]
pub struct Arguments {
    /// The case that IMAGE is of. With --captures, the cases to judge [default: those of its job]
    #[arg(long = "case", value_name = "SEL")]
    cases: Vec<String>,
    /// An EXR, PFM, NPY or PNG file
    #[arg(requires = "cases", required_unless_present = "captures")]
    image: Option<PathBuf>,
    /// A folder with an exported job and its images, or with images named for their cases
    #[arg(long, value_name = "DIR", conflicts_with = "image")]
    captures: Option<PathBuf>,
    /// The coarsest format in which the renderer held colour [default: as the file shows]
    #[arg(long, alias = "precision", ignore_case = true)]
    format: Option<Format>,
    /// The rasteriser's bits of sub-pixel precision. More make the intervals narrower [default: 4]
    #[arg(long, value_name = "BITS", value_parser = clap::value_parser!(u32).range(4..=16))]
    subpixel_bits: Option<u32>,
    /// The texture units' bits of sub-texel precision [default: 8]
    #[arg(long, value_name = "BITS", value_parser = clap::value_parser!(u32).range(4..=16))]
    subtexel_bits: Option<u32>,
    /// The colour layer, for EXR files that have several
    #[arg(long, value_name = "NAME")]
    layer: Option<String>,
    #[command(flatten)]
    measure: MeasureFlag,
    #[command(flatten)]
    convention: ConventionFlag,
    #[command(flatten)]
    features: FeaturesFlag,
    #[command(flatten)]
    source: SourceHeadFlag,
    #[command(flatten)]
    destination: Destination,
}

pub fn execute(arguments: Arguments, invocation: Invocation) -> Result<Status> {
    let source = arguments.source.detect(invocation.console);
    // People also name the job's file.
    let folder = arguments.captures.map(|path| if path.is_file() { path.with_file_name("") } else { path });
    let job = folder.as_deref().map(|folder| read_job(folder, arguments.cases.is_empty())).transpose()?.flatten();
    let (round, leftovers) = job.as_ref().map(|job| (job.round, job.leftovers.clone())).unwrap_or_default();
    let mut description =
        folder.as_deref().map(|folder| Description::read(folder, &leftovers)).transpose()?.unwrap_or_default();
    description.subpixel_bits = arguments.subpixel_bits.or(description.subpixel_bits);
    description.subtexel_bits = arguments.subtexel_bits.or(description.subtexel_bits);
    description.layer = arguments.layer.or(description.layer);

    let chosen = arguments.convention.convention.as_ref().map(|_| arguments.convention.get_or("")).transpose()?;
    let mut manifest = match &job {
        Some(job) if arguments.cases.is_empty() && arguments.features.features.is_empty() => job.manifest.clone(),
        Some(_) if arguments.cases.is_empty() => {
            let detail = "--features has no effect on the cases of a job";
            return Err(Error::input("usage-invalid", detail, "--features with --case", "give it to `export`"));
        }
        _ => {
            // Whoever gives an image of a case, or exported a job with it, has its features.
            let shown = match &job {
                Some(job) => job.manifest.cases.iter().flat_map(|declared| declared.case.needs()).collect(),
                None if arguments.image.is_some() => Feature::ALL.iter().copied().collect(),
                None => Features::new(),
            };
            let features = FeaturesFlag {
                features: shown.iter().map(word).chain(arguments.features.features).collect(),
                ..arguments.features
            };
            let plan = Plan::external(arguments.cases, None, arguments.convention, features);
            let selected = plan.manifest(None, false, invocation.console)?;
            let base = job.as_ref().map_or(&selected, |job| &job.manifest).clone();
            Manifest { cases: selected.cases, not_tried: selected.not_tried, ..base }
        }
    };
    manifest.measure_all |= arguments.measure.measure_all;
    manifest.source_head.clone_from(&source.head);
    chosen.into_iter().for_each(|convention| manifest.set_convention(convention));
    manifest.formats = arguments.format.map_or(manifest.formats, |format| vec![format]);

    let record = description.record();
    let producer: Box<dyn Producer> = match (folder, arguments.image, &manifest.cases[..]) {
        (Some(folder), ..) => Box::new((record, Delivery { folder, description, leftovers, round, started: None })),
        (_, Some(image), [only]) => {
            let capture = capture::read(&image, &only.case, description.layer.as_deref());
            Box::new((record, Some(capture.map_err(|reason| reason.ending(Status::BadInput))?)))
        }
        (.., several) => {
            let detail = format!("--case selects {} cases, and there is one image", several.len());
            let hint = format!("name one, such as {}, or use --captures", several[0].case_id);
            return Err(Error::input("selection-ambiguous", detail, "one case", hint));
        }
    };
    invocation.judge(&manifest, source, arguments.destination, |_| Ok(vec![producer]))
}

fn read_job(folder: &Path, is_needed: bool) -> Result<Option<Job>> {
    let file = folder.join(JOB_FILE);
    folder.join(".").read_dir().map_err(|cause| Error::unreadable(folder, cause))?;
    match file.exists() {
        false if is_needed => {
            let hint = "use the folder that `export` wrote, or name the cases with --case";
            Err(Error::input("job-missing", format!("there is no {}", file.display()), "an exported job", hint))
        }
        exists => exists.then(|| document::read(&file)).transpose(),
    }
}
