//! The parts of a glTF 2.0 document that decide its picture. Whatever else a file holds is ignored, as the specification asks.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

pub(super) type Extensions = Map<String, Value>;
/// Accessors, by the name of their attribute.
pub(super) type Attributes = BTreeMap<String, usize>;

/// Declares structs in which any field may be left out.
macro_rules! objects {
    ($($name:ident { $($(#[$attribute:meta])* $field:ident: $type:ty,)* })*) => {$(
        #[derive(Default, Deserialize)]
        #[serde(rename_all = "camelCase", default)]
        pub(super) struct $name {
            $($(#[$attribute])* pub $field: $type,)*
        }
    )*};
}

objects! {
    Root {
        asset: Asset,
        extensions_used: Vec<String>,
        extensions_required: Vec<String>,
        extensions: Extensions,
        scene: Option<usize>,
        scenes: Vec<Scene>,
        nodes: Vec<Node>,
        cameras: Vec<Camera>,
        meshes: Vec<Mesh>,
        skins: Vec<Skin>,
        animations: Vec<Animation>,
        materials: Vec<Material>,
        textures: Vec<Texture>,
        samplers: Vec<Sampler>,
        images: Vec<Image>,
        accessors: Vec<Accessor>,
        buffer_views: Vec<BufferView>,
        buffers: Vec<Buffer>,
    }
    Asset {
        version: String,
        min_version: Option<String>,
    }
    Scene {
        nodes: Vec<usize>,
        extensions: Extensions,
    }
    Node {
        name: Option<String>,
        children: Vec<usize>,
        matrix: Option<[f64; 16]>,
        translation: Option<[f64; 3]>,
        rotation: Option<[f64; 4]>,
        scale: Option<[f64; 3]>,
        weights: Option<Vec<f64>>,
        mesh: Option<usize>,
        skin: Option<usize>,
        camera: Option<usize>,
        extensions: Extensions,
    }
    Camera {
        name: Option<String>,
        perspective: Option<Lens>,
        orthographic: Option<Lens>,
    }
    Lens {
        aspect_ratio: Option<f64>,
        yfov: f64,
        xmag: f64,
        ymag: f64,
        znear: f64,
        zfar: Option<f64>,
    }
    Light {
        #[serde(rename = "type")]
        kind: String,
        color: Option<[f64; 3]>,
        intensity: Option<f64>,
        range: Option<f64>,
        spot: Spot,
    }
    Spot {
        inner_cone_angle: f64,
        outer_cone_angle: Option<f64>,
    }
    Mesh {
        primitives: Vec<Primitive>,
        weights: Vec<f64>,
    }
    Primitive {
        attributes: Attributes,
        indices: Option<usize>,
        material: Option<usize>,
        mode: Option<u32>,
        targets: Vec<Attributes>,
        extensions: Extensions,
    }
    Skin {
        joints: Vec<usize>,
        inverse_bind_matrices: Option<usize>,
    }
    Animation {
        name: Option<String>,
        channels: Vec<Channel>,
        samplers: Vec<Keyframes>,
    }
    Channel {
        sampler: usize,
        target: Target,
    }
    Target {
        node: Option<usize>,
        path: String,
    }
    Keyframes {
        input: usize,
        output: usize,
        interpolation: Option<String>,
    }
    Material {
        pbr_metallic_roughness: MetallicRoughness,
        normal_texture: Option<TextureInfo>,
        occlusion_texture: Option<TextureInfo>,
        emissive_texture: Option<TextureInfo>,
        emissive_factor: [f64; 3],
        alpha_mode: Option<String>,
        alpha_cutoff: Option<f64>,
        double_sided: bool,
        extensions: Extensions,
    }
    MetallicRoughness {
        base_color_factor: Option<[f64; 4]>,
        base_color_texture: Option<TextureInfo>,
        metallic_factor: Option<f64>,
        roughness_factor: Option<f64>,
        metallic_roughness_texture: Option<TextureInfo>,
    }
    TextureInfo {
        index: usize,
        tex_coord: u32,
        scale: Option<f64>,
        strength: Option<f64>,
        extensions: Extensions,
    }
    TextureTransform {
        offset: [f64; 2],
        rotation: f64,
        scale: Option<[f64; 2]>,
        tex_coord: Option<u32>,
    }
    Texture {
        source: Option<usize>,
        sampler: Option<usize>,
        extensions: Extensions,
    }
    Sampler {
        mag_filter: Option<u32>,
        min_filter: Option<u32>,
        wrap_s: Option<u32>,
        wrap_t: Option<u32>,
    }
    Image {
        uri: Option<String>,
        buffer_view: Option<usize>,
    }
    Accessor {
        buffer_view: Option<usize>,
        byte_offset: usize,
        component_type: u32,
        normalized: bool,
        count: usize,
        #[serde(rename = "type")]
        kind: String,
        sparse: Option<Sparse>,
    }
    Sparse {
        count: usize,
        indices: SparseList,
        values: SparseList,
    }
    SparseList {
        buffer_view: usize,
        byte_offset: usize,
        component_type: u32,
    }
    BufferView {
        buffer: usize,
        byte_offset: usize,
        byte_length: usize,
        byte_stride: Option<usize>,
        extensions: Extensions,
    }
    Buffer {
        uri: Option<String>,
        byte_length: u64,
    }
    Meshopt {
        buffer: usize,
        byte_offset: usize,
        byte_length: usize,
        byte_stride: usize,
        count: usize,
        mode: String,
        filter: Option<String>,
    }
    Draco {
        buffer_view: usize,
        attributes: BTreeMap<String, u32>,
    }
    Instancing {
        attributes: Attributes,
    }
    Variants {
        variants: Vec<Variant>,
        mappings: Vec<VariantMapping>,
    }
    Variant {
        name: String,
    }
    VariantMapping {
        material: usize,
        variants: Vec<usize>,
    }
}

/// `kind` is what the message calls an item of `list`.
pub(super) fn item<'a, T>(list: &'a [T], index: usize, kind: &str) -> Result<&'a T> {
    list.get(index).with_context(|| format!("it names {kind} {index}, which does not exist"))
}

pub(super) fn extension<T: DeserializeOwned>(extensions: &Extensions, name: &str) -> Result<Option<T>> {
    extensions
        .get(name)
        .map(|value| T::deserialize(value).with_context(|| format!("its {name} is malformed")))
        .transpose()
}

impl Node {
    /// As messages name it.
    pub fn label(&self, index: usize) -> String {
        self.name.as_ref().map_or(format!("node {index}"), |name| format!("node {name:?}"))
    }
}
