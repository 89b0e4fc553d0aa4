//! Everything that can go wrong, as one closed list.

use std::time::Duration;

use crate::{ColorDomain, ColorFormat, Entity};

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

    fn describe(&self) -> (&'static str, &'static str, &'static str) {
        match self {
            Self::AdapterUnavailable => (
                "adapter-unavailable",
                "a Vulkan, Metal, DX12 or OpenGL adapter",
                "install a graphics driver; Mesa's software drivers will do",
            ),
            Self::DeviceRequestFailed { .. } => {
                ("device-request-failed", "an adapter that opens a device", "choose another adapter or backend")
            }
            Self::DeviceLost { .. } => ("device-lost", "a live device", "recover the renderer, or check the driver"),
            Self::RecoverNotNeeded => ("recover-not-needed", "a lost device", "go on drawing"),
            Self::RestoreTimeout { .. } => {
                ("restore-timeout", "a replacement within the policy's deadline", "check the driver, and start again")
            }
            Self::RestoreFailed { .. } => {
                ("restore-failed", "a replacement that draws the last frame", "check the driver, and start again")
            }
            Self::TooManyLosses { .. } => {
                ("too-many-losses", "a device that stays live", "check the driver, and start again")
            }
            Self::GpuValidationFailed { .. } => (
                "gpu-validation-failed",
                "work that wgpu accepts",
                "if a shader was replaced, correct it; the last good frame is kept",
            ),
            Self::GpuOutOfMemory => {
                ("gpu-out-of-memory", "enough GPU memory", "use a smaller target or smaller meshes")
            }
            Self::GpuTimeout { .. } => {
                ("gpu-timeout", "a GPU that finishes its work", "draw less, or check the driver")
            }
            Self::RendererDisposed => ("renderer-disposed", "a renderer still in use", "create a new renderer"),
            Self::FormatUnsupported { .. } => {
                ("format-unsupported", "a renderable colour format", "use f16, or another backend")
            }
            Self::TargetSizeInvalid { .. } => {
                ("target-size-invalid", "a size within the device's limit", "change the width and height")
            }
            Self::OwnerMissing { .. } => {
                ("owner-missing", "an index into the worlds being drawn", "pass the owner's world to draw")
            }
            Self::CameraCountInvalid { .. } => {
                ("camera-count-invalid", "exactly one active camera", "spawn a Camera, or clear `active` on the others")
            }
            Self::ComponentInvalid { expected, .. } => {
                ("component-invalid", expected, "correct the field and draw again")
            }
            Self::EntityMissing { .. } => {
                ("entity-missing", "a live entity that has the component", "use an entity that this world spawned")
            }
            Self::AssetMissing { .. } => {
                ("asset-missing", "a handle from the same world", "add the asset to the world that uses it")
            }
            Self::MeshInvalid { .. } => (
                "mesh-invalid",
                "finite positions, a non-zero normal for each, and at least one triangle of valid indices",
                "correct that element",
            ),
            Self::LightBudgetExceeded { .. } => {
                ("light-budget-exceeded", "at most 64 directional and 256 point or spot lights", "remove some lights")
            }
            Self::HdrpLightBudgetExceeded { .. } => {
                ("hdrp-light-budget-exceeded", "at most 256 point or spot lights", "remove some lights")
            }
            Self::HdrpIndexListOverflow { .. } => (
                "hdrp-index-list-overflow",
                "light lists that fit",
                "shorten ranges or coarsen the grid; until then every pixel tries every light",
            ),
            Self::HdrpGridInvalid { .. } => {
                ("hdrp-grid-invalid", "1 to 64 cells along each axis", "the default is 16×9×24")
            }
            Self::ClustersUnavailable => {
                ("clusters-unavailable", "a frame drawn by forgeax::hdrp", "choose that pipeline and draw")
            }
            Self::NullBackend => ("null-backend", "an adapter that draws", "choose another adapter"),
            Self::FogOwnerConflict { .. } => (
                "fog-owner-conflict",
                "at most one Fog in the resource owner",
                "remove all but one; the last good fog is kept",
            ),
            Self::FogParametersInvalid { field, .. } => (
                "fog-parameters-invalid",
                if *field == "max_opacity" { "a finite number from 0 to 1" } else { "a finite number >= 0" },
                "correct the field; the last good fog is kept",
            ),
            Self::ShaderUnknown { .. } => {
                ("shader-unknown", "the name of a built-in module", "Renderer::shader_names lists them")
            }
            Self::GraphInvalid { .. } => (
                "graph-invalid",
                "each resource created by one pass, and no cycle",
                "correct the pass's reads and writes",
            ),
            Self::ReadbackUnavailable { .. } => (
                "readback-unavailable",
                "a drawn frame that reached this domain",
                "raise FrameSettings::output and draw",
            ),
            Self::ReadbackStale { .. } => ("readback-stale", "a readback of the device in force", "begin it again"),
            Self::ReadbackMapFailed => ("readback-map-failed", "a mapped buffer", "draw and read again"),
        }
    }
}
