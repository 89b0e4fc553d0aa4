//! The parts of job.json that this producer reads. docs/producers.md and docs/cases.md give each field's meaning.

use serde::Deserialize;
use serde::de::IgnoredAny;

#[derive(Deserialize)]
pub struct Job {
    pub cases: Vec<Task>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Task {
    pub case_id: String,
    pub color_domain: ColorDomain,
    pub image: String,
    pub scene: Scene,
    pub meshes: Vec<Mesh>,
    gltf: Option<Model>,
    draw_from: Option<String>,
}

impl Task {
    /// The file for Bevy's own loader, if the task is to be drawn that way.
    pub fn model(&self) -> Option<&Model> {
        self.gltf.as_ref().filter(|_| self.is_from_gltf())
    }

    pub fn is_from_gltf(&self) -> bool {
        self.draw_from.as_deref() == Some("gltf")
    }
}

#[derive(Deserialize)]
pub struct Model {
    pub file: String,
    pub animations: Vec<usize>,
    pub time: f32,
    pub variant: Option<usize>,
}

#[derive(Clone, Copy, Deserialize, PartialEq)]
#[serde(rename_all = "camelCase")]
pub enum ColorDomain {
    LinearHdr,
    LinearLdr,
    DisplayEncoded,
}

#[derive(Deserialize)]
pub struct Scene {
    pub width: u32,
    pub height: u32,
    pub background: [f32; 4],
    pub camera: Camera,
    pub lights: Vec<Light>,
    pub fog: Option<Fog>,
    #[serde(default)]
    pub textures: Vec<Texture>,
    pub skybox: Option<IgnoredAny>,
    pub overlay: Option<IgnoredAny>,
    pub environment: Option<IgnoredAny>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Camera {
    pub position: [f32; 3],
    pub target: [f32; 3],
    pub up: [f32; 3],
    #[serde(rename = "type")]
    pub kind: String,
    pub fov_y_deg: Option<f32>,
    pub half_height: Option<f32>,
    pub near: f32,
    pub far: f32,
    pub tonemap: String,
    pub exposure: f32,
    pub antialias: Option<String>,
    pub bloom: Option<IgnoredAny>,
}

/// A field that its kind lacks is left at its default.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Light {
    #[serde(rename = "type")]
    pub kind: String,
    pub color: [f32; 3],
    pub intensity: f32,
    pub position: [f32; 3],
    pub direction: [f32; 3],
    pub range: Option<f32>,
    pub decay: Option<f32>,
    pub inner_cone_deg: f32,
    pub outer_cone_deg: f32,
    pub atmosphere: Option<IgnoredAny>,
    pub shadow: Option<IgnoredAny>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Fog {
    pub kind: Option<String>,
    pub color: [f32; 3],
    pub max_opacity: Option<f32>,
    pub density: Option<f32>,
    pub near: Option<f32>,
    pub far: Option<f32>,
}

#[derive(Deserialize)]
pub struct Texture {
    pub name: String,
    /// Empty if it is a file.
    #[serde(default)]
    pub rows: Vec<String>,
}

#[derive(Deserialize)]
pub struct Mesh {
    pub material: Material,
    #[serde(flatten)]
    pub placed: Triangles,
    pub local: Option<Local>,
}

#[derive(Deserialize)]
pub struct Local {
    pub matrix: [[f32; 4]; 3],
    #[serde(flatten)]
    pub triangles: Triangles,
}

#[derive(Deserialize)]
pub struct Triangles {
    pub positions: Vec<[f32; 3]>,
    pub normals: Vec<[f32; 3]>,
    #[serde(default)]
    pub tangents: Vec<[f32; 4]>,
    pub indices: Vec<[u32; 3]>,
    pub uvs: [Vec<[f32; 2]>; 2],
    pub tints: Vec<[f32; 4]>,
}

/// A field that its kind lacks is left at its default.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Material {
    #[serde(rename = "type")]
    pub kind: String,
    #[serde(alias = "baseColor")]
    pub color: [f32; 3],
    pub metalness: f32,
    pub roughness: f32,
    pub texture: Option<Slot>,
    pub metalness_roughness_texture: Option<Slot>,
    pub alpha: Option<Alpha>,
    pub double_sided: bool,
    pub emissive: [f32; 3],
    pub emissive_texture: Option<Slot>,
    pub normal_texture: Option<Slot>,
    pub normal_scale: Option<f32>,
    pub occlusion_texture: Option<Slot>,
    pub layers: Option<IgnoredAny>,
}

impl Material {
    pub fn slots(&self) -> impl Iterator<Item = &Slot> {
        let Self { texture, metalness_roughness_texture, emissive_texture, normal_texture, occlusion_texture, .. } =
            self;
        [texture, metalness_roughness_texture, emissive_texture, normal_texture, occlusion_texture]
            .into_iter()
            .flatten()
    }
}

#[derive(Deserialize)]
pub struct Alpha {
    pub mode: AlphaMode,
    pub opacity: f32,
    pub cutoff: f32,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum AlphaMode {
    Opaque,
    Mask,
    Blend,
    Additive,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Slot {
    pub name: String,
    pub color_space: String,
    pub uv_set: u32,
    pub offset: [f32; 2],
    pub rotation_deg: f32,
    pub scale: [f32; 2],
    pub physical_uv_scale: [f32; 2],
    pub filter: String,
    pub min_filter: Option<String>,
    pub mip_filter: Option<String>,
    pub anisotropy: Option<u32>,
    pub wrap_u: Wrap,
    pub wrap_v: Wrap,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Wrap {
    Repeat,
    Clamp,
    Mirror,
}
