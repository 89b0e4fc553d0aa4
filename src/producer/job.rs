//! The two files of the producer protocol: the job that we write, and the description that a renderer writes back.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::SystemTime;

use forge_case::case::{Case, ColorDomain};
use forge_case::document::{self, Document, Flaw, SCHEMA_VERSION, Schema};
use forge_case::error::{Error, Result};
use forge_case::text::{slug, word};
use forge_evidence::adapter::{AdapterClass, AdapterRecord, Backend, SourceRecord};
use forge_evidence::folder::replace_ours_with_text;
use forge_evidence::report::Manifest;
use forge_judge::capture::{ENDINGS, Format};
use forge_oracle::scene::{Material, Part, Scene, Triangles};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::label;

pub const JOB_FILE: &str = "job.json";
pub const DESCRIPTION_FILE: &str = "producer.json";
pub const IMAGE_FOLDER: &str = "images";

/// A forge-parity job: scenes for another renderer to draw.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Job {
    kind: Kind,
    schema_version: u32,
    /// The convention under which the images will be judged.
    convention: String,
    /// The precision to render in; null for the renderer's own choice.
    format: Option<Format>,
    cases: Vec<Task>,
    /// For `compare`. A renderer ignores it.
    pub manifest: Manifest,
    /// For `compare`: what tells this job's images from those of an earlier one in the same folder.
    pub round: u32,
    /// For `compare`: files that were there before the job, each with the time at which it was written.
    pub leftovers: Vec<[String; 2]>,
}

#[derive(Clone, Copy, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "JobKind")]
enum Kind {
    #[serde(rename = "forge-parity-job")]
    Job,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Task {
    case_id: String,
    /// The stage of the output chain to save.
    color_domain: ColorDomain,
    /// The file to write, from the job's folder. Its ending may be changed to .pfm, .npy or .png.
    image: String,
    /// With every default filled in.
    scene: Scene,
    /// All that is visible, in the order of drawing, with materials resolved and shapes turned into triangles.
    meshes: Vec<Mesh>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "Triangles")]
struct Mesh {
    /// The index in the scene's objects.
    object: usize,
    material: Material,
    /// In world space.
    positions: Vec<[f64; 3]>,
    normals: Vec<[f64; 3]>,
    /// Fronts wind counter-clockwise, and backs are not drawn.
    indices: Vec<[u32; 3]>,
    /// Sets 0 and 1. One that the material does not read is empty.
    uvs: [Vec<[f64; 2]>; 2],
    /// For particles: RGBA at each position, which multiplies the material's. Otherwise empty.
    tints: Vec<[f64; 4]>,
}

impl Mesh {
    fn of(scene: &Scene, part: Part) -> Self {
        let Triangles { positions, normals, indices, uvs, tints, .. } = scene.triangles(&part);
        Self { object: part.object, material: part.material, positions, normals, indices, uvs, tints }
    }
}

impl Document for Job {
    const KIND: &str = "job";
    const MAX_MIB: u64 = 512;

    fn schema() -> &'static Schema {
        static SCHEMA: LazyLock<Schema> = LazyLock::new(Schema::of::<Job>);
        &SCHEMA
    }

    fn check(&self) -> Result<(), Flaw> {
        self.manifest.check().map_err(|flaw| flaw.within("manifest"))
    }
}

/// The hash keeps an image of an earlier version of the case from being found.
fn image_stem(case: &Case, round: u32) -> String {
    let suffix = if round == 0 { String::new() } else { format!("-{round}") };
    format!("{IMAGE_FOLDER}/{}-{}{suffix}", slug(&case.case_id), &case.hash()[..8])
}

/// Files of `folder` that have the case's stem, or simply its id, and the ending of an image.
pub fn images_of(case: &Case, folder: &Path, round: u32) -> Vec<String> {
    let named = |stem: String| ENDINGS.map(|ending| format!("{stem}.{ending}"));
    let by_id = (!case.case_id.contains(['/', '\\']))
        .then(|| [case.case_id.clone(), format!("{IMAGE_FOLDER}/{}", case.case_id)]);
    let stems = [image_stem(case, round)].into_iter().chain(by_id.into_iter().flatten());
    let mut found: Vec<String> = stems.flat_map(named).filter(|name| folder.join(name).is_file()).collect();
    // Beside an image of floats, a PNG file is a preview.
    if found.iter().any(|name| !name.ends_with(".png")) {
        found.retain(|name| !name.ends_with(".png"));
    }
    found
}

pub fn written_at(file: &Path) -> Option<SystemTime> {
    file.metadata().ok()?.modified().ok()
}

pub fn stamp(file: &Path) -> String {
    let since_epoch = written_at(file).and_then(|time| time.duration_since(SystemTime::UNIX_EPOCH).ok());
    since_epoch.unwrap_or_default().as_nanos().to_string()
}

/// Writes the job, and returns its path.
pub fn export(manifest: &Manifest, format: Option<Format>, folder: &Path) -> Result<PathBuf> {
    write(&document::to_text(&plan(manifest, format, folder)), folder)
}

/// The same, unless the job is too large for `compare` to read back.
pub fn export_for_compare(manifest: &Manifest, format: Option<Format>, folder: &Path) -> Result<PathBuf> {
    let hint = "export fewer cases to each folder, or use `run --producer-cmd`";
    write(&document::to_readable_text(&plan(manifest, format, folder), "the job", hint)?, folder)
}

fn plan(manifest: &Manifest, format: Option<Format>, folder: &Path) -> Job {
    let cases = || manifest.cases.iter().map(|declared| &declared.case).filter(|case| !case.is_sequence());
    // A copy of the folder loses the files' times, so an earlier job's images must not have this one's names.
    let is_taken = |round, case| {
        ENDINGS.iter().any(|ending| folder.join(format!("{}.{ending}", image_stem(case, round))).exists())
    };
    let round = (0..).find(|&round| !cases().any(|case| is_taken(round, case))).unwrap_or_default();
    let present = cases()
        .flat_map(|case| images_of(case, folder, round))
        .chain(folder.join(DESCRIPTION_FILE).exists().then(|| DESCRIPTION_FILE.into()));
    let task = |case: &Case| Task {
        case_id: case.case_id.clone(),
        color_domain: case.color_domain,
        image: format!("{}.exr", image_stem(case, round)),
        scene: case.scene.clone(),
        meshes: case.scene.parts().into_iter().map(|part| Mesh::of(&case.scene, part)).collect(),
    };
    Job {
        kind: Kind::Job,
        schema_version: SCHEMA_VERSION,
        convention: manifest.convention.clone(),
        format,
        cases: cases().map(task).collect(),
        manifest: manifest.clone(),
        round,
        leftovers: present.map(|name| [name.clone(), stamp(&folder.join(name))]).collect(),
    }
}

fn write(text: &str, folder: &Path) -> Result<PathBuf> {
    let file = folder.join(JOB_FILE);
    replace_ours_with_text::<Job>(&file, text, Kind::Job)?;
    fs::create_dir_all(folder.join(IMAGE_FOLDER)).map_err(|cause| Error::unwritable(folder, cause))?;
    Ok(file)
}

/// What a renderer says of itself, in producer.json.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields, default)]
pub struct Description {
    /// The version of the format: 1.
    schema_version: Option<u32>,
    /// The renderer's name.
    pub name: Option<String>,
    /// Its version.
    version: Option<String>,
    /// The GPU, or whatever else drew.
    adapter: Option<String>,
    /// That adapter's driver.
    driver: Option<String>,
    backend: Option<Backend>,
    adapter_class: Option<AdapterClass>,
    /// The coarsest format that held colour, f16 or f32, if the image files do not show it.
    precision: Option<Format>,
    /// Bits of sub-pixel precision, if there are more than 4. More bits make the intervals narrower.
    #[schemars(range(min = 4, max = 16))]
    pub subpixel_bits: Option<u32>,
    /// Bits of sub-texel precision, if there are not 8. Vulkan before 1.4 allows as few as 4.
    #[schemars(range(min = 4, max = 16))]
    pub subtexel_bits: Option<u32>,
    /// The colour layer, for EXR files that have several.
    pub layer: Option<String>,
    source: Option<SourceRecord>,
    /// For each case that it cannot draw, the case's id and why.
    pub unsupported: std::collections::BTreeMap<String, String>,
}

impl Document for Description {
    const KIND: &str = "producer";
    const MAX_MIB: u64 = 1;

    fn schema() -> &'static Schema {
        static SCHEMA: LazyLock<Schema> = LazyLock::new(Schema::of::<Description>);
        &SCHEMA
    }

    fn check(&self) -> Result<(), Flaw> {
        match self.precision.filter(|format| !format.is_renderable()) {
            Some(format) => {
                Err(Flaw::value("precision", word(&format), "f16 or f32", "a PNG file's own codes are allowed for"))
            }
            None => Ok(()),
        }
    }
}

impl Description {
    /// A renderer that wrote none for this job is unnamed.
    pub fn read(folder: &Path, leftovers: &[[String; 2]]) -> Result<Self> {
        let file = folder.join(DESCRIPTION_FILE);
        if file.exists() && !leftovers.contains(&[DESCRIPTION_FILE.into(), stamp(&file)]) {
            document::read(&file)
        } else {
            Ok(Self::default())
        }
    }

    pub fn record(&self) -> AdapterRecord {
        let stated =
            |text: &Option<String>| text.clone().filter(|text| !text.trim().is_empty()).unwrap_or("unknown".into());
        AdapterRecord {
            producer: stated(&self.name),
            producer_version: stated(&self.version),
            backend: self.backend.unwrap_or(Backend::Unknown),
            adapter_label: label(&stated(&self.adapter)),
            adapter: stated(&self.adapter),
            driver: stated(&self.driver),
            adapter_class: self.adapter_class.unwrap_or(AdapterClass::Unknown),
            precision: self.precision,
            subpixel_bits: self.subpixel_bits,
            subtexel_bits: self.subtexel_bits,
            source: self.source.clone(),
        }
    }
}
