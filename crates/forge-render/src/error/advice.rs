//! Each error's code, what was expected, and what to do.

use super::RenderError;

impl RenderError {
    pub(super) fn describe(&self) -> (&'static str, &'static str, &'static str) {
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
                "finite positions, a non-zero normal and one valid element of each list for each, and at least one triangle of valid indices",
                "correct that element",
            ),
            Self::LightBudgetExceeded { .. } => (
                "light-budget-exceeded",
                "at most 64 directional, 256 point or spot, 16 rectangular and 8 shadowed lights",
                "remove some lights",
            ),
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
            Self::TextureInvalid { .. } => (
                "texture-invalid",
                "four bytes for each texel of each level, and square cube faces of one size",
                "correct the size or the bytes",
            ),
            Self::FontInvalid { .. } => {
                ("font-invalid", "a font whose glyphs fit its atlas", "check the file, or use fewer or smaller glyphs")
            }
            Self::MaterialShaderInvalid { .. } => {
                ("material-shader-invalid", "WGSL that defines paint", "correct the line that is quoted")
            }
            Self::MaterialSchemaMismatch { .. } => {
                ("material-schema-mismatch", "the same names, types and order in both", "change one to match the other")
            }
            Self::MaterialParameterInvalid { .. } => {
                ("material-parameter-invalid", "values that fit the schema", "correct the parameter and draw again")
            }
            Self::MaterialTextureBudgetExceeded { .. } => (
                "material-texture-budget-exceeded",
                "no more textures than the device can bind in one draw",
                "pack the layers' maps into the channels of fewer textures, or use a backend other than OpenGL",
            ),
            Self::MaterialParentInvalid { .. } => (
                "material-parent-invalid",
                "an ancestry that ends in a cooked material",
                "set the parent, or break the cycle",
            ),
            Self::MaterialOverrideInvalid { .. } => (
                "mesh-renderer-material-override-invalid",
                "a material of the entity's world",
                "set that material; until then the slot's default is drawn",
            ),
            Self::MaterialOverrideOverflow { .. } => (
                "mesh-renderer-material-override-overflow",
                "at most one override for each slot",
                "remove the rest, which are ignored",
            ),
            Self::MeshDefaultMaterialNotReady { .. } => (
                "mesh-default-material-not-ready",
                "a default that is ready, or an override",
                "set that material and draw again",
            ),
            Self::MeshMaterialSlotsMissing { .. } => {
                ("mesh-material-slots-missing", "a slot for each submesh", "declare them with Mesh::with_slots")
            }
            Self::MeshUvSetMissing { .. } => (
                "mesh-uv-set-missing",
                "each UV set that a texture follows",
                "add it with Mesh::with_uvs, or change the slot",
            ),
            Self::HierarchyCycle { .. } => (
                "hierarchy-cycle",
                "parents that end in a root",
                "remove one Parent; until then it is placed as a root",
            ),
            Self::HierarchyParentDead { .. } => {
                ("hierarchy-parent-dead", "a live parent", "remove its Parent; until then it is a root")
            }
            Self::EnvironmentSourceConflict { .. } => (
                "environment-source-conflict",
                "at most one sky and one Environment in the resource owner, and no image beside an Atmosphere",
                "remove or hide all but one",
            ),
            Self::EnvironmentImageInvalid { .. } => (
                "environment-image-invalid",
                "three finite numbers >= 0 for each of one or more texels",
                "correct the size or the texels",
            ),
            Self::EnvironmentAtmosphereMissing { .. } => (
                "environment-atmosphere-missing",
                "an Atmosphere in the same world",
                "give the sun one, or choose another source",
            ),
            Self::AtmosphereSunMissing { .. } => {
                ("atmosphere-sun-missing", "a sun on the same entity", "give it a DirectionalLight")
            }
            Self::AtmosphereCapabilityInsufficient { .. } => (
                "atmosphere-capability-insufficient",
                "a cube map that the device allows",
                "lower Atmosphere::resolution",
            ),
            Self::AtmosphereProducerFailed { .. } => (
                "atmosphere-producer-failed",
                "a bake that wgpu accepts",
                "if a shader was replaced, correct it; the last good sky is kept",
            ),
            Self::MsaaUnsupported { .. } => (
                "msaa-unsupported",
                "a forward pipeline, and a format that can be multisampled",
                "use forgeax::urp and f16, or TAA or FXAA",
            ),
            Self::TaaCapabilityMissing { .. } => (
                "taa-capability-missing",
                "a pipeline that takes jitter",
                "see RenderPipeline::takes_jitter, or use FXAA",
            ),
            Self::TaaTopologyInvalid { .. } => (
                "taa-topology-invalid",
                "a scene of one sample a pixel",
                "draw into the targets that Graph::scene gives",
            ),
            Self::TapUnavailable { .. } => (
                "tap-unavailable",
                "a drawn frame that has this stage",
                "choose the anti-aliasing that has it, and draw",
            ),
            Self::CullingUnavailable => (
                "culling-unavailable",
                "a frame of the GPU lane",
                "choose Lane::Gpu on a device with compute, and draw",
            ),
            Self::BlendingUnsupported => {
                ("blending-unsupported", "a format that can be blended", "use f16, or another adapter")
            }
            Self::FeatureRegistrationConflict { .. } => {
                ("render-feature-registration-conflict", "a name of its own", "rename it, or uninstall the other")
            }
            Self::FeatureStageFailed { .. } => (
                "render-feature-stage-failed",
                "a stage that succeeds",
                "correct what it reports; it is tried again each frame",
            ),
            Self::FeatureCapabilityMissing { .. } => {
                ("render-feature-capability-missing", "what the feature requires", "use another adapter or format")
            }
            Self::FeaturePassOrderConflict { .. } => (
                "render-feature-pass-order-conflict",
                "passes with their own names, one creator for each resource, and no cycle",
                "to read and write the scene, write a new target and put that in its place",
            ),
            Self::FeaturePreparationFailed { .. } => (
                "render-feature-preparation-failed",
                "valid WGSL and data",
                "correct what it reports; it is tried again each frame",
            ),
            Self::FeaturePreparedStateMismatch { .. } => (
                "render-feature-prepared-state-mismatch",
                "this installation's programs and data, and this frame's resources",
                "prepare or declare it again",
            ),
            Self::FeatureDrawRecordingFailed { .. } => (
                "render-feature-draw-recording-failed",
                "calls that fit their programs and targets",
                "correct the call; it is tried again each frame",
            ),
            Self::PipelineUnknown { .. } => ("pipeline-unknown", "a pipeline of this renderer", "register it first"),
            Self::PipelineFailed { .. } => {
                ("pipeline-failed", "a pipeline that builds a valid graph", "correct it, or choose another")
            }
            Self::TestingNotBuilt => {
                ("testing-not-built", "a build with wgpu's noop backend", "turn on forge-render's feature `testing`")
            }
            Self::HostDeviceNeeded => {
                ("host-device-needed", "the host's new device", "pass Adapter::of_host to Renderer::recover_on")
            }
            Self::TargetTextureInvalid { .. } => (
                "target-texture-invalid",
                "a render attachment of the frame's size, with one layer and one sample",
                "configure the renderer for the texture's size, and draw again",
            ),
            Self::SurfaceReleased => ("surface-released", "a surface to draw to", "call restore_surface"),
            Self::SurfaceUnavailable { .. } => (
                "surface-unavailable",
                "a window that the adapter can present to",
                "choose a Vulkan, Metal or DX12 adapter",
            ),
        }
    }
}
