//! Read-only facts about a renderer. None holds a GPU handle, and all are bounded in size.

use crate::{
    AdapterInfo, Binner, DrawInspection, EnvironmentInspection, FeatureInspection, FogInspection, GraphListing,
    LastingInspection, PersistentInspection, RecoveryInspection, RenderError, ResourceCounts, TemporalInspection,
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
    /// The buffers that they keep on the device.
    pub lasting: LastingInspection,
    /// The device.
    pub gpu: GpuInspection,
    /// Its losses and replacements.
    pub recovery: RecoveryInspection,
    /// What the last accepted frame ran.
    pub graph: GraphListing,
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
    /// How many shaders of installed features it holds ready.
    pub compiled_ahead: usize,
    /// What is alive on it.
    pub resources: ResourceCounts,
}
