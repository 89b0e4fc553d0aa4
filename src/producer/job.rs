//! The two files of the producer protocol: the job that we write, and the description that a renderer writes back.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};
use std::time::SystemTime;

use forge_case::case::import::{Bytes, ModelFile};
use forge_case::case::{Case, ColorDomain, scene_to_glb};
use forge_case::document::{self, Document, Flaw, SCHEMA_VERSION, Schema, sha256};
use forge_case::error::{Error, Result};
use forge_case::text::{slug, word};
use forge_evidence::adapter::{AdapterClass, AdapterRecord, Backend, ProducerKind, SourceRecord};
use forge_evidence::folder::{replace_ours_with_text, write_atomically};
use forge_evidence::report::{Manifest, SceneForm};
use forge_judge::capture::{ENDINGS, Format, npy};
use forge_oracle::scene::{Material, Part, Scene, Triangles};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{bundled, label};

pub const JOB_FILE: &str = "job.json";
pub const DESCRIPTION_FILE: &str = "producer.json";
pub const IMAGE_FOLDER: &str = "images";
const MODEL_FOLDER: &str = "models";
const ENVIRONMENT_FOLDER: &str = "environments";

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
    /// The same geometry, camera and lights for an engine's own loader, wherever glTF can express them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    gltf: Option<GltfTask>,
    /// `gltf` if the run asks for that. `meshes` is then empty, as are the scene's objects and textures.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    draw_from: Option<SceneForm>,
    /// The scene's environment as an equirectangular image, before its intensity and rotation.
    ///
    /// It is a .npy file of f32 RGB with +Y in its first row, from the job's folder.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    environment_map: Option<String>,
}

/// The camera is on the node named forge-parity-camera. The background, fog and tone curve are the scene's.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct GltfTask {
    /// A .glb file, from the job's folder.
    file: String,
    /// The indices of the animations to play.
    animations: Vec<usize>,
    /// Seconds into them. Past its end, an animation holds still.
    time: f64,
    /// The index of the material variant, if any.
    variant: Option<usize>,
}

/// A mesh before it is placed.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Local {
    /// The three rows of the matrix that places it. Where that mirrors, fronts wind clockwise once they are placed.
    matrix: [[f64; 4]; 3],
    positions: Vec<[f64; 3]>,
    normals: Vec<[f64; 3]>,
    tangents: Vec<[f64; 4]>,
    indices: Vec<[u32; 3]>,
    uvs: [Vec<[f64; 2]>; 2],
    tints: Vec<[f64; 4]>,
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
    /// Fronts wind counter-clockwise, and backs are drawn only if the material is `doubleSided`.
    indices: Vec<[u32; 3]>,
    /// Sets 0 and 1. One that the material does not read is empty.
    uvs: [Vec<[f64; 2]>; 2],
    /// For particles and vertex colours: RGBA at each position, which multiplies the material's. Otherwise empty.
    tints: Vec<[f64; 4]>,
    /// As in glTF, if the mesh has them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    tangents: Vec<[f64; 4]>,
    /// The same mesh with its matrix, if it has been moved, turned or scaled.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    local: Option<Local>,
}

impl Mesh {
    fn of(scene: &Scene, part: Part) -> Self {
        const IDENTITY: [[f64; 4]; 3] = [[1.0, 0.0, 0.0, 0.0], [0.0, 1.0, 0.0, 0.0], [0.0, 0.0, 1.0, 0.0]];
        let matrix = part.matrix();
        let local = (matrix != IDENTITY).then(|| {
            let Triangles { positions, normals, indices, uvs, tints, tangents, .. } = scene.local_triangles(&part);
            Local { matrix, positions, normals, tangents, indices, uvs, tints }
        });
        let Triangles { positions, normals, indices, uvs, tints, tangents, .. } = scene.triangles(&part);
        Self { object: part.object, material: part.material, positions, normals, indices, uvs, tints, tangents, local }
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

/// A job has no sequence, and no model that was refused.
pub fn is_drawn(case: &Case) -> bool {
    !case.is_sequence() && case.refusal().is_none()
}

/// Writes the job, and returns its path.
pub fn export(manifest: &Manifest, format: Option<Format>, folder: &Path) -> Result<PathBuf> {
    let (mut job, assets) = plan(manifest, format, folder);
    if manifest.producer != ProducerKind::External {
        // Only `compare` reads these, and a model's are large.
        job.manifest = manifest.without_cases();
    }
    write(&document::to_text(&job), &assets, folder)
}

/// The same, unless the job is too large for `compare` to read back.
pub fn export_for_compare(manifest: &Manifest, format: Option<Format>, folder: &Path) -> Result<PathBuf> {
    let hint = "export fewer cases to each folder, or use `run --producer-cmd`";
    let (job, assets) = plan(manifest, format, folder);
    write(&document::to_readable_text(&job, "the job", hint)?, &assets, folder)
}

/// The path and contents of each file that a job names.
type Assets = Vec<(String, Arc<[u8]>)>;

/// An imported model is its own data, and any other case is written as glTF.
fn as_gltf(case: &Case) -> Option<(GltfTask, Arc<[u8]>)> {
    let name = |glb: &[u8]| format!("{MODEL_FOLDER}/{}-{:.12}.glb", slug(&case.case_id), sha256(glb));
    match case.model_file().cloned() {
        Some(ModelFile { glb: Some(Bytes(glb)), animations, time, variant }) => {
            Some((GltfTask { file: name(&glb), animations, time, variant }, glb))
        }
        _ => scene_to_glb(&case.scene)
            .map(|glb| (GltfTask { file: name(&glb), animations: Vec::new(), time: 0.0, variant: None }, glb.into())),
    }
}

fn as_environment_map(scene: &Scene) -> Option<(String, Arc<[u8]>)> {
    let map = forge_oracle::environment_map(scene)?;
    let file = npy::encode(map.size, &map.texels);
    Some((format!("{ENVIRONMENT_FOLDER}/{:.12}.npy", sha256(&file)), file.into()))
}

fn plan(manifest: &Manifest, format: Option<Format>, folder: &Path) -> (Job, Assets) {
    let cases = || manifest.cases.iter().map(|declared| &declared.case).filter(|case| is_drawn(case));
    // A copy of the folder loses the files' times, so an earlier job's images must not have this one's names.
    let is_taken = |round, case| {
        ENDINGS.iter().any(|ending| folder.join(format!("{}.{ending}", image_stem(case, round))).exists())
    };
    let round = (0..).find(|&round| !cases().any(|case| is_taken(round, case))).unwrap_or_default();
    let present = cases()
        .flat_map(|case| images_of(case, folder, round))
        .chain(folder.join(DESCRIPTION_FILE).exists().then(|| DESCRIPTION_FILE.into()));
    let row = bundled::row(manifest.producer, None);
    let mut assets = Assets::new();
    let task = |case: &Case| {
        let is_loaded = row.loads(case, manifest.scene);
        let gltf = as_gltf(case).filter(|_| is_loaded || manifest.producer == ProducerKind::External);
        assets.extend(gltf.iter().map(|(task, glb)| (task.file.clone(), Arc::clone(glb))));
        let environment = as_environment_map(&case.scene);
        assets.extend(environment.clone());
        let mut scene = case.scene.clone();
        scene.environment.iter_mut().for_each(|environment| environment.data = None);
        if is_loaded {
            scene.objects.clear();
            scene.textures.clear();
        }
        Task {
            case_id: case.case_id.clone(),
            color_domain: case.color_domain,
            image: format!("{}.exr", image_stem(case, round)),
            meshes: scene.parts().into_iter().map(|part| Mesh::of(&scene, part)).collect(),
            scene,
            gltf: gltf.map(|(task, _)| task),
            environment_map: environment.map(|(path, _)| path),
            draw_from: is_loaded.then_some(SceneForm::Gltf),
        }
    };
    let job = Job {
        kind: Kind::Job,
        schema_version: SCHEMA_VERSION,
        convention: manifest.convention.clone(),
        format,
        cases: cases().map(task).collect(),
        manifest: manifest.clone(),
        round,
        leftovers: present.map(|name| [name.clone(), stamp(&folder.join(name))]).collect(),
    };
    (job, assets)
}

fn write(text: &str, assets: &Assets, folder: &Path) -> Result<PathBuf> {
    let file = folder.join(JOB_FILE);
    replace_ours_with_text::<Job>(&file, text, Kind::Job)?;
    fs::create_dir_all(folder.join(IMAGE_FOLDER)).map_err(|cause| Error::unwritable(folder, cause))?;
    for (path, contents) in assets {
        let asset = folder.join(path);
        write_atomically(&asset, contents).map_err(|cause| Error::unwritable(&asset, cause))?;
    }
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
