//! A wgpu rasteriser with three.js r184's lights and tone curves, and height fog.
//!
//! Spawn entities in a [`World`], draw it with a [`Renderer`], and read back any [`ColorDomain`].
//! A frame runs *extract* (world to validated snapshot), *prepare* (snapshot to GPU resources) and
//! *record* (one graph, one submit). Nothing it proposes is accepted unless the submit succeeds.
//!
//! ```
//! use forge_render::glam::Vec3;
//! use forge_render::*;
//!
//! let mut world = World::new();
//! let mesh = world.add_mesh(Mesh::cuboid(Vec3::ONE));
//! let material = world.add_material(Material::unlit(Vec3::new(2.0, 1.0, 0.5)));
//! world.spawn((MeshRenderer::new(mesh, material),));
//! world.spawn((Camera::perspective(40.0), Transform::looking_at(Vec3::Z * 4.0, Vec3::ZERO, Vec3::Y)));
//!
//! let mut renderer = Renderer::new(&Adapter::best()?, FrameSettings::new(33, 33))?;
//! renderer.draw(&[&world], Owners::default())?;
//! let image = renderer.read_back(ColorDomain::LinearHdr)?;
//! assert_eq!(image.pixels[16 * 33 + 16], [2.0, 1.0, 0.5, 1.0]);
//! # Ok::<(), RenderError>(())
//! ```

#[cfg(feature = "authoring")]
pub mod authoring;
mod clusters;
mod error;
mod extract;
mod feature;
mod gpu;
mod graph;
mod inspect;
mod material;
mod persistent;
mod pipeline;
mod prepare;
mod profile;
mod readback;
mod recovery;
mod renderer;
mod settings;
mod shaders;
mod timing;
mod world;

pub use clusters::{Binner, ClusterMembership};
pub use error::RenderError;
pub use extract::{
    EnvironmentInspection, EnvironmentSource, EnvironmentState, HistoryReset, TemporalInspection, TemporalRecovery,
};
pub use feature::{
    Capabilities, Capability, Coverage, Extraction, FeatureInspection, FeatureResult, FeatureState, Preparation,
    RenderFeature, Stage,
};
pub use glam;
pub use gpu::{Adapter, AdapterClass, AdapterInfo, Backend};
pub use graph::{
    Binding, Buffer, Call, ColorTexture, Data, DepthTexture, Graph, GraphListing, Pass, PassListing, Program,
};
pub use inspect::{ClusterInspection, DrawInspection, FogInspection, GpuInspection, ResourceCounts, SceneInspection};
pub use material::{
    AlphaMode, ColorSpace, CookedMaterial, Filter, Material, MaterialSchema, Parameter, Texture, TextureSlot, Wrap,
};
pub use persistent::{Culling, GpuSceneState, PersistentInspection, RebuildReason};
pub use pipeline::{RenderPipeline, Targets};
pub use profile::{Phase, PhaseSample, Profile};
pub use readback::{PendingReadback, Readback};
pub use recovery::{DeviceEvent, DeviceStage, DeviceStatus, FrameCounts, Incident, RecoveryInspection, RecoveryPolicy};
pub use renderer::{Owners, Renderer};
pub use settings::{ColorDomain, ColorFormat, FrameSettings, Lane, PipelineId, Tap};
pub use timing::{GpuInterval, Timing, TimingCapture, TimingFailure, TimingMode, TimingOptions};
pub use world::{
    AntiAliasing, Atmosphere, Bloom, Camera, DirectionalLight, Entity, Fog, Handle, Instances, Layer, Mesh,
    MeshRenderer, Parent, PointLight, Projection, Skybox, SpotLight, ToneCurve, Transform, TransparentSort, Visibility,
    VisibilityLookup, VisibilitySource, World,
};
