//! A wgpu rasteriser with three.js r184's lights and tone curves, shadows, environments and height fog.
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

#![cfg_attr(target_family = "wasm", expect(clippy::arc_with_non_send_sync, reason = "wgpu is `Send` only natively"))]

mod asset;
mod capability;
mod clusters;
mod cook;
mod entity;
mod error;
mod extract;
mod feature;
mod gpu;
mod graph;
mod inspect;
mod persistent;
mod pipeline;
mod prepare;
mod profile;
mod readback;
mod recovery;
mod renderer;
mod rows;
mod settings;
mod shaders;
mod timing;
mod view;
mod world;

pub use asset::{
    AlphaMode, Anisotropy, Clearcoat, ColorSpace, CookedMaterial, Filter, Handle, Iridescence, Layers, Material,
    MaterialSchema, Mesh, MorphTarget, Parameter, Sheen, Specular, Texture, TextureSlot, Wrap,
};
pub use capability::{Capabilities, Capability};
pub use clusters::{Binner, ClusterMembership};
pub use entity::Entity;
pub use error::{FeaturePhase, RenderError};
pub use extract::{
    EnvironmentInspection, EnvironmentSource, EnvironmentState, FogInspection, HistoryReset, TemporalInspection,
    TemporalRecovery,
};
pub use feature::{
    Coverage, Extraction, FeatureInspection, FeatureResult, FeatureState, Preparation, RenderFeature, Targets,
};
pub use glam;
pub use gpu::{Adapter, AdapterClass, AdapterInfo, Backend, ResourceCounts};
pub use graph::{
    Binding, Buffer, Call, ColorTexture, Data, DepthTexture, Graph, GraphListing, LastingBuffer, LastingInspection,
    Pass, PassListing, PingPong, Program,
};
pub use inspect::{ClusterInspection, GpuInspection, SceneInspection};
pub use persistent::{Culling, DrawInspection, GpuSceneState, PersistentInspection, RebuildReason};
pub use pipeline::RenderPipeline;
pub use profile::{Phase, PhaseSample, Profile};
pub use readback::{PendingReadback, Readback};
pub use recovery::{DeviceEvent, DeviceStage, DeviceStatus, FrameCounts, Incident, RecoveryInspection, RecoveryPolicy};
pub use renderer::Renderer;
pub use settings::{ColorDomain, ColorFormat, FrameSettings, Lane, Owners, PipelineId, Tap};
pub use timing::{GpuInterval, Timing, TimingCapture, TimingFailure, TimingMode, TimingOptions};
pub use wgpu;
#[cfg(feature = "authoring")]
pub use world::authoring;
pub use world::{
    AmbientLight, AntiAliasing, Atmosphere, Bloom, Camera, DirectionalLight, Environment, Fog, HemisphereLight,
    Instances, Layer, MeshRenderer, ModelMatrix, MorphWeights, Parent, PointLight, Projection, RectLight, Shadow,
    ShadowRole, Skin, Skybox, SpotLight, ToneCurve, Transform, TransparentSort, Visibility, VisibilityLookup,
    VisibilitySource, World,
};

// Not a type alias, through which `use Stage::Extract` would not compile.
#[deprecated(note = "renamed to `FeaturePhase`")]
pub use error::FeaturePhase as Stage;
