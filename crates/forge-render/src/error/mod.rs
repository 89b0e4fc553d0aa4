//! Everything that can go wrong, as one closed list.

mod advice;

use std::time::Duration;

use crate::{Capability, ColorDomain, ColorFormat, Entity, Handle, Material, Mesh, Tap};

/// A failure. Its fields are the detail; [`code`](Self::code) is stable across releases.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant's message says what its fields hold")]
pub enum RenderError {
    /// `adapter-unavailable`
    #[error("wgpu found no graphics adapter")]
    AdapterUnavailable,
    /// `device-request-failed`
    #[error("{adapter} gave no device: {driver_message}")]
    #[non_exhaustive]
    DeviceRequestFailed { adapter: String, driver_message: String },
    /// `device-lost`
    #[error("the device of generation {generation} is lost")]
    #[non_exhaustive]
    DeviceLost { generation: u64 },
    /// `recover-not-needed`
    #[error("the device is not lost")]
    RecoverNotNeeded,
    /// `restore-timeout`
    #[error("no replacement device was ready within {limit:?}")]
    #[non_exhaustive]
    RestoreTimeout { limit: Duration },
    /// `restore-failed`
    #[error("the replacement device failed: {cause}")]
    #[non_exhaustive]
    RestoreFailed { cause: Box<RenderError> },
    /// `too-many-losses`
    #[error("the device was lost {losses} times, which is more often than the recovery policy allows")]
    #[non_exhaustive]
    TooManyLosses { losses: u64 },
    /// `gpu-validation-failed`
    #[error("wgpu refused the work: {driver_message}")]
    #[non_exhaustive]
    GpuValidationFailed { driver_message: String },
    /// `gpu-out-of-memory`
    #[error("the GPU is out of memory")]
    GpuOutOfMemory,
    /// `gpu-timeout`
    #[error("the GPU did not finish within {limit:?}")]
    #[non_exhaustive]
    GpuTimeout { limit: Duration },
    /// `renderer-disposed`
    #[error("the renderer has been disposed")]
    RendererDisposed,
    /// `format-unsupported`
    #[error("this adapter cannot render to {format:?}")]
    #[non_exhaustive]
    FormatUnsupported { format: ColorFormat },
    /// `target-size-invalid`
    #[error("the target is {width}×{height}, and this device allows 1 to {limit} a side")]
    #[non_exhaustive]
    TargetSizeInvalid { width: u32, height: u32, limit: u32 },
    /// `owner-missing`
    #[error("world {owner} is named as an owner, but {worlds} worlds are drawn")]
    #[non_exhaustive]
    OwnerMissing { owner: usize, worlds: usize },
    /// `camera-count-invalid`
    #[error("the camera owner has {active} active cameras")]
    #[non_exhaustive]
    CameraCountInvalid { active: usize },
    /// `component-invalid`
    #[error("{field} of {entity:?} is {actual}")]
    #[non_exhaustive]
    ComponentInvalid { entity: Entity, field: &'static str, actual: String, expected: &'static str },
    /// `entity-missing`
    #[error("{entity:?} is not in this world, or lacks the component")]
    #[non_exhaustive]
    EntityMissing { entity: Entity },
    /// `asset-missing`
    #[error("a {kind} handle names nothing in this world")]
    #[non_exhaustive]
    AssetMissing { kind: &'static str, entity: Option<Entity> },
    /// `mesh-invalid`
    #[error("the mesh's {field} is wrong at element {index}")]
    #[non_exhaustive]
    MeshInvalid { field: &'static str, index: usize },
    /// `light-budget-exceeded`
    #[error("the frame has {actual} {kind} lights, and the budget is {budget}")]
    #[non_exhaustive]
    LightBudgetExceeded { kind: &'static str, actual: usize, budget: usize },
    /// `hdrp-light-budget-exceeded`
    #[error("the frame has {actual} point or spot lights, and clusters hold {budget}")]
    #[non_exhaustive]
    HdrpLightBudgetExceeded { actual: usize, budget: usize },
    /// `hdrp-index-list-overflow`. It goes to listeners, since the frame is still drawn.
    #[error("the light lists need {actual} entries, and hold {capacity}")]
    #[non_exhaustive]
    HdrpIndexListOverflow { actual: u32, capacity: u32 },
    /// `hdrp-grid-invalid`
    #[error("the cluster grid is {grid:?}")]
    #[non_exhaustive]
    HdrpGridInvalid { grid: [u32; 3] },
    /// `clusters-unavailable`
    #[error("the last frame left no light lists")]
    ClustersUnavailable,
    /// `null-backend`
    #[error("the null backend draws nothing, so it has nothing to read back")]
    NullBackend,
    /// `fog-owner-conflict`. At most 8 entities are listed, and `omitted` counts the rest.
    #[error("world {resource_owner} has {} Fog entities", entities.len() + omitted)]
    #[non_exhaustive]
    FogOwnerConflict { resource_owner: usize, entities: Vec<Entity>, omitted: usize },
    /// `fog-parameters-invalid`
    #[error("fog {field} of {entity:?} is {actual}")]
    #[non_exhaustive]
    FogParametersInvalid { entity: Entity, field: &'static str, actual: f32 },
    /// `shader-unknown`
    #[error("there is no shader module called {name:?}")]
    #[non_exhaustive]
    ShaderUnknown { name: String },
    /// `graph-invalid`
    #[error("pass {pass} cannot be scheduled: it {rule} {resource}")]
    #[non_exhaustive]
    GraphInvalid { pass: &'static str, rule: &'static str, resource: &'static str },
    /// `readback-unavailable`
    #[error("no accepted frame holds {domain:?}")]
    #[non_exhaustive]
    ReadbackUnavailable { domain: ColorDomain },
    /// `readback-stale`
    #[error("the readback began on another device, of generation {generation}")]
    #[non_exhaustive]
    ReadbackStale { generation: u64 },
    /// `readback-map-failed`
    #[error("a readback buffer could not be mapped")]
    ReadbackMapFailed,
    /// `texture-invalid`
    #[error("a texture of {width}×{height} texels has {bytes} bytes, or is not the square that its cube needs")]
    #[non_exhaustive]
    TextureInvalid { width: u32, height: u32, bytes: usize },
    /// `font-invalid`
    #[error("the font cannot be made: {reason}")]
    #[non_exhaustive]
    FontInvalid { reason: &'static str },
    /// `material-shader-invalid`
    #[error("the material's WGSL is not valid: {message}")]
    #[non_exhaustive]
    MaterialShaderInvalid { message: String },
    /// `material-schema-mismatch`
    #[error("{field} is {schema} in the schema, and {shader} in the shader")]
    #[non_exhaustive]
    MaterialSchemaMismatch { field: String, schema: String, shader: String },
    /// `material-parameter-invalid`
    #[error("a material's {field} is {actual}, but must be {allowed}")]
    #[non_exhaustive]
    MaterialParameterInvalid { field: String, actual: String, allowed: String },
    /// `material-texture-budget-exceeded`
    #[error("a material binds {textures} textures, and its mesh and this frame's lights leave room for {limit}")]
    #[non_exhaustive]
    MaterialTextureBudgetExceeded { textures: u32, limit: u32 },
    /// `material-parent-invalid`
    #[error("the parent material {parent:?} is not ready in this world, or is its own ancestor")]
    #[non_exhaustive]
    MaterialParentInvalid { parent: Handle<Material> },
    /// `mesh-renderer-material-override-invalid`. It is a warning.
    #[error("override {slot_index} of {entity:?} is {handle:?}, which is not ready in this world")]
    #[non_exhaustive]
    MaterialOverrideInvalid { entity: Entity, slot_index: usize, handle: Handle<Material> },
    /// `mesh-renderer-material-override-overflow`. It is a warning.
    #[error("{entity:?} has {overrides} overrides, and its mesh {slots} slots")]
    #[non_exhaustive]
    MaterialOverrideOverflow { entity: Entity, overrides: usize, slots: usize },
    /// `mesh-default-material-not-ready`
    #[error("slot {slot_index} of mesh {mesh:?} defaults to {material:?}, which is not ready in this world")]
    #[non_exhaustive]
    MeshDefaultMaterialNotReady { mesh: Handle<Mesh>, slot_index: usize, material: Handle<Material> },
    /// `mesh-material-slots-missing`
    #[error("a submesh of {entity:?} is in slot {slot_index}, and its mesh has {slots} slots")]
    #[non_exhaustive]
    MeshMaterialSlotsMissing { entity: Entity, slot_index: usize, slots: usize },
    /// `mesh-uv-set-missing`
    #[error("a material of {entity:?} follows UV set {uv_set}, which its mesh lacks")]
    #[non_exhaustive]
    MeshUvSetMissing { entity: Entity, uv_set: u32 },
    /// `hierarchy-cycle`. It is a warning.
    #[error("the parents of {entity:?} form a cycle, or go over 256 deep")]
    #[non_exhaustive]
    HierarchyCycle { entity: Entity },
    /// `hierarchy-parent-dead`. It is a warning.
    #[error("the parent of {entity:?}, {parent:?}, is not in this world")]
    #[non_exhaustive]
    HierarchyParentDead { entity: Entity, parent: Entity },
    /// `environment-source-conflict`
    #[error("the resource owner has {sources} skies and environments, which do not go together")]
    #[non_exhaustive]
    EnvironmentSourceConflict { sources: usize },
    /// `atmosphere-sun-missing`
    #[error("{entity:?} has an Atmosphere and no DirectionalLight")]
    #[non_exhaustive]
    AtmosphereSunMissing { entity: Entity },
    /// `atmosphere-capability-insufficient`
    #[error("the sky needs a cube map of {resolution} texels a side, and this device allows {limit}")]
    #[non_exhaustive]
    AtmosphereCapabilityInsufficient { resolution: u32, limit: u32 },
    /// `atmosphere-producer-failed`
    #[error("the sky could not be baked: {cause}")]
    #[non_exhaustive]
    AtmosphereProducerFailed { cause: Box<RenderError> },
    /// `msaa-unsupported`
    #[error("{pipeline} cannot draw four samples a pixel in {format:?} on this device")]
    #[non_exhaustive]
    MsaaUnsupported { pipeline: &'static str, format: ColorFormat },
    /// `taa-capability-missing`
    #[error("the camera asks for TAA, and the pipeline {pipeline} takes no jitter")]
    #[non_exhaustive]
    TaaCapabilityMissing { pipeline: &'static str },
    /// `taa-topology-invalid`
    #[error("the camera asks for TAA, and the pipeline {pipeline} gives a multisampled scene")]
    #[non_exhaustive]
    TaaTopologyInvalid { pipeline: &'static str },
    /// `tap-unavailable`
    #[error("no accepted frame holds {tap:?}")]
    #[non_exhaustive]
    TapUnavailable { tap: Tap },
    /// `culling-unavailable`
    #[error("the GPU lane did not draw the last frame")]
    CullingUnavailable,
    /// `blending-unsupported`
    #[error("this adapter cannot blend into f32")]
    BlendingUnsupported,
    /// `render-feature-registration-conflict`
    #[error("another feature, pipeline or shader module is called {name}")]
    #[non_exhaustive]
    FeatureRegistrationConflict { name: &'static str },
    /// `render-feature-stage-failed`
    #[error("{feature} failed at {stage:?}: {message}")]
    #[non_exhaustive]
    FeatureStageFailed { feature: &'static str, stage: FeaturePhase, message: String },
    /// `render-feature-capability-missing`
    #[error("{feature} needs {capability:?}, which this device or format lacks")]
    #[non_exhaustive]
    FeatureCapabilityMissing { feature: &'static str, capability: Capability },
    /// `render-feature-pass-order-conflict`
    #[error("the passes of {feature} have no order: {message}")]
    #[non_exhaustive]
    FeaturePassOrderConflict { feature: &'static str, message: String },
    /// `render-feature-preparation-failed`
    #[error("{feature} could not be prepared: {message}")]
    #[non_exhaustive]
    FeaturePreparationFailed { feature: &'static str, message: String },
    /// `render-feature-prepared-state-mismatch`
    #[error("{feature} used a program or data that it did not prepare, or a resource of another frame")]
    #[non_exhaustive]
    FeaturePreparedStateMismatch { feature: &'static str },
    /// `render-feature-draw-recording-failed`
    #[error("a call of {feature} cannot be recorded: {message}")]
    #[non_exhaustive]
    FeatureDrawRecordingFailed { feature: &'static str, message: String },
    /// `pipeline-unknown`
    #[error("no pipeline is registered as {pipeline}")]
    #[non_exhaustive]
    PipelineUnknown { pipeline: &'static str },
    /// `pipeline-failed`
    #[error("the pipeline {pipeline} failed: {cause}")]
    #[non_exhaustive]
    PipelineFailed { pipeline: &'static str, cause: Box<RenderError> },
    /// `surface-released`
    #[error("the surface has been released")]
    SurfaceReleased,
    /// `surface-unavailable`
    #[error("the window has no surface: {driver_message}")]
    #[non_exhaustive]
    SurfaceUnavailable { driver_message: String },
    /// `environment-image-invalid`
    #[error("an environment of {width}×{height} has {flaw}")]
    #[non_exhaustive]
    EnvironmentImageInvalid { width: u32, height: u32, flaw: String },
    /// `environment-atmosphere-missing`
    #[error("the Environment of {entity:?} is the atmosphere, and its world has none")]
    #[non_exhaustive]
    EnvironmentAtmosphereMissing { entity: Entity },
    /// `testing-not-built`
    #[error("this build has no null backend")]
    TestingNotBuilt,
    /// `host-device-needed`
    #[error("the lost device is the host's, and only the host can replace it")]
    HostDeviceNeeded,
    /// `target-texture-invalid`
    #[error("a frame cannot be copied to a texture that {flaw}")]
    #[non_exhaustive]
    TargetTextureInvalid { flaw: String },
}

/// One of the three calls that a [`RenderFeature`](crate::RenderFeature) gets in a frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each is the method of its name")]
pub enum FeaturePhase {
    Extract,
    Prepare,
    Contribute,
}

impl RenderError {
    /// The stable kebab-case name of this failure.
    pub fn code(&self) -> &'static str {
        self.describe().0
    }

    /// What should have been the case.
    pub fn expected(&self) -> &'static str {
        self.describe().1
    }

    /// What to do about it.
    pub fn hint(&self) -> &'static str {
        self.describe().2
    }

    /// Whether the device that gave this error is of no more use.
    pub(crate) fn is_loss(&self) -> bool {
        matches!(self, Self::DeviceLost { .. } | Self::GpuTimeout { .. })
    }
}
