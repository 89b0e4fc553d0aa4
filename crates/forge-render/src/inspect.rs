//! Read-only facts about a renderer. None holds a GPU handle, and all are bounded in size.

use crate::{
    AdapterInfo, Binner, Entity, EnvironmentInspection, FeatureInspection, Fog, GraphListing, PersistentInspection,
    RecoveryInspection, RenderError, TemporalInspection,
};

/// The state of a renderer after its last accepted frame.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct SceneInspection {
    /// How many frames have been accepted.
    pub frame: u64,
    /// The fog in force.
    pub fog: FogInspection,
    /// The sky.
    pub environment: EnvironmentInspection,
    /// Anti-aliasing.
    pub temporal: TemporalInspection,
    /// The renderer's copy of the worlds.
    pub persistent: PersistentInspection,
    /// The light lists, if the pipeline has any.
    pub clusters: Option<ClusterInspection>,
    /// What was drawn of the worlds.
    pub draws: DrawInspection,
    /// Those installed, in order, and then the last 16 to be uninstalled.
    pub features: Vec<FeatureInspection>,
    /// The device.
    pub gpu: GpuInspection,
    /// Its losses and replacements.
    pub recovery: RecoveryInspection,
    /// What the last accepted frame ran.
    pub graph: GraphListing,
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

/// The fog that the last accepted frame drew.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct FogInspection {
    /// Whether there was any.
    pub enabled: bool,
    /// The index of the world that it came from.
    pub resource_owner: Option<usize>,
    /// The entity that it came from.
    pub entity: Option<Entity>,
    /// Its parameters.
    pub values: Option<Fog>,
    /// Rises whenever the accepted values change.
    pub revision: u64,
    /// True on just the frame in which `revision` rose.
    pub reactive: bool,
    /// Why the world's own fog is being passed over for the last known good.
    pub failure: Option<RenderError>,
}

/// How the last accepted frame binned its lights.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ClusterInspection {
    /// On the GPU or the CPU.
    pub binner: Binner,
    /// The entries that all lists need together.
    pub demand: u32,
    /// `hdrp-index-list-overflow` if they did not fit. The frame is still right, but slower.
    pub failure: Option<RenderError>,
}

/// The device that a renderer draws with.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct GpuInspection {
    /// Its adapter.
    pub adapter: AdapterInfo,
    /// False once it is lost or disposed.
    pub live: bool,
    /// Whether it has compute shaders and storage buffers.
    pub has_compute: bool,
    /// Whether it has real timestamp queries.
    pub has_timestamps: bool,
    /// How many timestamp queries have been made on it.
    pub timestamp_queries: u64,
    /// What is alive on it.
    pub resources: ResourceCounts,
}

/// Objects that wgpu has not yet freed, its own among them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ResourceCounts {
    /// Every device that this renderer has opened and that something still holds. The other counts are of the live one.
    pub devices: usize,
    /// Buffers.
    pub buffers: usize,
    /// Textures.
    pub textures: usize,
    /// Bind groups.
    pub bind_groups: usize,
    /// Render and compute pipelines.
    pub pipelines: usize,
}
