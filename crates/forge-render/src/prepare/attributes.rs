//! Bind group 3 of a mesh that has tangents, colours or a pose.
//!
//! The vertex stage reads them from textures. The instance rows leave only two vertex attributes free, and not every
//! device has storage buffers there.

use std::cell::OnceCell;
use std::sync::{Arc, Weak};

use bytemuck::{Pod, Zeroable};
use glam::Mat4;
use wgpu::{BufferUsages, ShaderStages, TextureFormat, TextureUsages};

use super::Uploads;
use super::resident::Copies;
use crate::gpu::{Gpu, Held};
use crate::persistent::{Deformation, Pose, Submesh};
use crate::{Mesh, MorphTarget};

type Texel = [u32; 4];

/// `MeshState` of `geometry/attributes.wgsl`, which says what each field is.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct MeshUniform {
    pub tangents: u32,
    pub colors: u32,
    pub joints: u32,
    pub weights: u32,
    pub morph_positions: u32,
    pub morph_normals: u32,
    pub morph_tangents: u32,
    pub positions: u32,
    pub vertex_count: u32,
    pub target_count: u32,
    pub pose_before: u32,
    pub moved_at: u32,
}

/// Meshes that agree in this share a pipeline.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct MeshVariant {
    /// The constants of `geometry/variant.wgsl`.
    flags: [(&'static str, bool); 7],
    pub layout: wgpu::BindGroupLayout,
}

#[derive(Clone)]
pub(crate) struct BoundAttributes {
    pub variant: MeshVariant,
    pub bindings: wgpu::BindGroup,
}

#[derive(Default)]
pub(super) struct MeshAttributes {
    /// Each with where its lists start.
    textures: Copies<Mesh, (), (Held, MeshUniform)>,
    at_rest: Copies<Mesh, (), BoundAttributes>,
    /// By the mesh's address, which the weak reference keeps from being used again.
    deformed: Copies<Deformation, usize, (BoundAttributes, Weak<Mesh>)>,
    layout: OnceCell<wgpu::BindGroupLayout>,
}

impl MeshVariant {
    /// Its attributes and its poses.
    pub const TEXTURE_COUNT: u32 = 2;

    /// Modules that take the place of the library's.
    pub fn substitutes(&self) -> [(&'static str, String); 2] {
        let constants = self.flags.iter().map(|(name, value)| format!("const {name} = {value};\n")).collect();
        [("geometry/plain", "#import geometry/attributes".into()), ("geometry/variant", constants)]
    }
}

impl MeshAttributes {
    /// None for a mesh that needs only its vertex buffer.
    pub fn get(&self, gpu: &Gpu, uploads: &Uploads, submesh: &Submesh) -> Option<BoundAttributes> {
        let mesh = &submesh.mesh.0;
        let Some(deformation) = submesh.deformation.as_ref().map(|same| &same.0) else {
            let is_plain = mesh.attributes.tangents.is_empty() && mesh.attributes.colors.is_empty();
            return (!is_plain).then(|| self.at_rest.get(mesh, (), || self.bind(gpu, uploads, mesh, None)));
        };
        let bind = || (self.bind(gpu, uploads, mesh, Some(deformation)), Arc::downgrade(mesh));
        Some(self.deformed.get(deformation, Arc::as_ptr(mesh).addr(), bind).0)
    }

    fn bind(
        &self,
        gpu: &Gpu,
        uploads: &Uploads,
        mesh: &Arc<Mesh>,
        deformation: Option<&Deformation>,
    ) -> BoundAttributes {
        let (attributes, mut state) = self.textures.get(mesh, (), || {
            let (texels, state) = pack_mesh(mesh);
            (upload(gpu, uploads, texels), state)
        });
        let mut poses = Vec::new();
        if let Some(Deformation { now, before, moved_at, .. }) = deformation {
            poses.extend(pack_pose(now));
            state.target_count = now.morph_weights.len() as u32;
            state.pose_before = poses.len() as u32;
            state.moved_at = *moved_at;
            poses.extend(pack_pose(before));
        }
        uploads.count(size_of_val(&state));
        let uniform = Held::Buffer(gpu.upload("mesh-state", bytemuck::bytes_of(&state), BufferUsages::UNIFORM));
        let held = [uniform, attributes, upload(gpu, uploads, poses)];
        let layout = self.layout.get_or_init(|| gpu.layout_of(ShaderStages::VERTEX, &held));
        BoundAttributes {
            bindings: gpu.bind("mesh-attributes", layout, held.iter().zip(0..)),
            variant: MeshVariant { flags: flags(mesh, deformation), layout: layout.clone() },
        }
    }

    pub fn sweep(&mut self) {
        self.textures.sweep();
        self.at_rest.sweep();
        self.deformed.sweep();
    }
}

type Moves = fn(&MorphTarget) -> &[[f32; 3]];

const MOVES: [Moves; 3] = [|target| &target.positions, |target| &target.normals, |target| &target.tangents];

fn is_morphed(mesh: &Mesh, moves: Moves) -> bool {
    mesh.attributes.morphs.iter().any(|morph| !moves(&morph.target).is_empty())
}

fn flags(mesh: &Mesh, deformation: Option<&Deformation>) -> [(&'static str, bool); 7] {
    let [positions, normals, tangents] = MOVES.map(|moves| is_morphed(mesh, moves));
    [
        ("HAS_TANGENTS", !mesh.attributes.tangents.is_empty()),
        ("HAS_COLORS", !mesh.attributes.colors.is_empty()),
        ("HAS_SKIN", deformation.is_some_and(|deformation| !deformation.now.joints.is_empty())),
        ("MORPHS_POSITIONS", positions),
        ("MORPHS_NORMALS", normals),
        ("MORPHS_TANGENTS", tangents),
        ("IS_FACETED", mesh.attributes.is_faceted && deformation.is_some()),
    ]
}

/// The mesh's lists end to end, and where each starts.
fn pack_mesh(mesh: &Mesh) -> (Vec<Texel>, MeshUniform) {
    let attributes = &mesh.attributes;
    let count = mesh.vertices.len();
    let mut state = MeshUniform { vertex_count: count as u32, ..Zeroable::zeroed() };
    let mut texels = Vec::new();
    let mut append = |list: &[Texel]| {
        texels.extend_from_slice(list);
        (texels.len() - list.len()) as u32
    };
    state.tangents = append(bytemuck::cast_slice(&attributes.tangents));
    state.colors = append(bytemuck::cast_slice(&attributes.colors));
    if let Some(influences) = &attributes.influences {
        state.joints = append(&influences.joints);
        state.weights = append(bytemuck::cast_slice(&influences.weights));
    }
    let padded = |[x, y, z]: [f32; 3]| [x.to_bits(), y.to_bits(), z.to_bits(), 0];
    let starts = [&mut state.morph_positions, &mut state.morph_normals, &mut state.morph_tangents];
    for (start, moves) in starts.into_iter().zip(MOVES).filter(|&(_, moves)| is_morphed(mesh, moves)) {
        *start = texels.len() as u32;
        for morph in &attributes.morphs {
            let end = texels.len() + count;
            texels.extend(moves(&morph.target).iter().copied().map(padded));
            texels.resize(end, [0; 4]);
        }
    }
    if attributes.is_faceted {
        state.positions = texels.len() as u32;
        texels.extend(mesh.vertices.iter().map(|vertex| padded(vertex.position)));
    }
    (texels, state)
}

/// A texel for each morph weight, and then the three rows of each joint.
fn pack_pose(pose: &Pose) -> impl Iterator<Item = Texel> {
    let rows = pose.joints.iter().flat_map(|&joint| [0, 1, 2].map(|row| Mat4::from(joint).row(row).to_array()));
    pose.morph_weights.iter().map(|&weight| [weight; 4]).chain(rows).map(bytemuck::cast)
}

/// Folds a list into rows that are as long as the device allows.
fn upload(gpu: &Gpu, uploads: &Uploads, mut texels: Vec<Texel>) -> Held {
    let width = texels.len().clamp(1, gpu.device.limits().max_texture_dimension_2d as usize);
    let height = texels.len().div_ceil(width).max(1);
    texels.resize(width * height, [0; 4]);
    uploads.count(size_of_val(&texels[..]));
    let usage = TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_DST;
    let descriptor =
        Gpu::describe_texture("mesh-attributes", [width as u32, height as u32], TextureFormat::Rgba32Uint, usage);
    let texture = gpu.device.create_texture(&descriptor);
    gpu.write_texels(&texture, bytemuck::cast_slice(&texels));
    Held::Texture(texture.create_view(&Default::default()))
}
