//! Counters of the persistent scene.

use crate::RenderError;

/// The renderer's copy of its worlds. Counts of frames and rebuilds are totals; the rest are of the last accepted frame.
///
/// ```
/// use forge_render::{glam::Vec3, *};
///
/// let mut world = World::new();
/// let (mesh, paint) = (world.add_mesh(Mesh::cuboid(Vec3::ONE)), world.add_material(Material::unlit(Vec3::ONE)));
/// world.spawn((MeshRenderer::new(mesh, paint), Instances::new((0..500).map(|at| Transform::at(Vec3::X * at as f32)))));
/// world.spawn((Camera::perspective(45.0),));
/// let mut renderer = Renderer::new(&Adapter::best()?, FrameSettings::new(64, 64))?;
/// renderer.draw(&[&world], Owners::default())?;
/// renderer.draw(&[&world], Owners::default())?;
/// let counters = renderer.scene().persistent;
/// assert_eq!((counters.entities_walked, counters.upload_bytes, counters.batches), (0, 0, 1));
/// # Ok::<(), RenderError>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct PersistentInspection {
    /// The identities of the first 16 worlds, as they were drawn. Each is given at attach, and never given again.
    pub worlds: Vec<u64>,
    /// How often a whole world has been read.
    pub rebuilds: u64,
    /// Why one last was.
    pub last_rebuild: Option<RebuildReason>,
    /// Frames in which no row changed.
    pub no_change_frames: u64,
    /// Frames in which some did, with no rebuild.
    pub delta_frames: u64,
    /// Entities that were read.
    pub entities_walked: u64,
    /// Entities and materials whose rows were added or changed.
    pub updates: u64,
    /// Entities whose rows were removed.
    pub removals: u64,
    /// Writes of rows, meshes and materials' parameters to the device.
    pub upload_ranges: u64,
    /// Their size.
    pub upload_bytes: u64,
    /// Different combinations of submesh, material and winding.
    pub batches: usize,
    /// Rows left to the GPU's cull.
    pub candidates: usize,
    /// Rows left to the CPU's loop, transparent ones among them.
    pub cpu_rows: usize,
    /// Draws that were recorded for one pass over all rows.
    pub draw_calls: usize,
    /// How the GPU lane stands.
    pub gpu_state: GpuSceneState,
}

/// Why a whole world was read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum RebuildReason {
    /// The frame before did not draw it.
    Attached,
    /// It had more than 4,096 writes between two frames.
    JournalOverflow,
}

/// How the GPU lane stands.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum GpuSceneState {
    /// It was not chosen.
    #[default]
    Inactive,
    /// The device lacks compute or indirect draws, or cannot bind so many rows. The CPU lane draws instead.
    Unsupported,
    /// The tables are on the device.
    Resident,
    /// They were lost with a device or a failed frame, and will be uploaded again.
    RebuildPending,
    /// The renderer has no device, and will get none.
    Error,
}

/// What the GPU's cull did with a frame's rows, as it counted them itself.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Culling {
    /// Rows that it tested.
    pub candidates: usize,
    /// Those in the frustum that the depth pyramid hid.
    pub occluded: usize,
    /// Those that were drawn.
    pub visible: usize,
    /// Batches whose visible rows did not fit their list, so that some were not drawn.
    pub overflowed: usize,
}

impl Culling {
    /// The size of `Draw` in `cull_pass.wgsl`, which starts with the arguments of an indirect draw.
    pub(crate) const DRAW_WORDS: usize = 9;

    pub(crate) fn from_words(words: &[u32]) -> Self {
        let total = |word: usize| words.chunks_exact(Self::DRAW_WORDS).map(|draw| draw[word] as usize).sum();
        Self { visible: total(1), candidates: total(6), occluded: total(7), overflowed: total(8) }
    }
}

/// The meshes of the last accepted frame.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct DrawInspection {
    /// Opaque and masked submeshes.
    pub opaque: usize,
    /// Blended and additive submeshes.
    pub transparent: usize,
    /// Entities that were skipped, before any work on their materials.
    pub hidden: usize,
    /// The first 16 things that were passed over. Listeners hear of each as it joins this list.
    pub warnings: Vec<RenderError>,
    /// How many more there are.
    pub omitted_warnings: usize,
}
