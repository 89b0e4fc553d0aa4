//! What a renderer draws into, and with which pipeline.

/// A stage of the output chain. Values from different domains are never comparable.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum ColorDomain {
    /// Scene radiance, after lighting, fog, TAA and bloom.
    LinearHdr,
    /// After exposure, the tone curve, FXAA and overlays.
    LinearLdr,
    /// After sRGB encoding.
    DisplayEncoded,
}

/// An image from inside a frame, for [`Renderer::read_tap`](crate::Renderer::read_tap).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Tap {
    /// Radiance as it was rasterised: jittered, or with its samples averaged, and with no bloom.
    Scene,
    /// TAA's payload, always in f16: uv now less uv before, log₂(1 + view depth), and how reactive the pixel is.
    Motion,
    /// Radiance after TAA, which is the next frame's history.
    Resolved,
    /// What FXAA is given.
    Toned,
}

/// What culls and draws the opaque meshes. The picture is the same, but for which of two surfaces at one depth wins.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Lane {
    /// The GPU from 256 rows up, and the CPU below that.
    #[default]
    Auto,
    /// A loop over every row.
    Cpu,
    /// Compute passes and one indirect draw a batch. Where the device cannot, the CPU does it.
    Gpu,
    /// The same, and rows are also tested against a depth pyramid of those that are large on screen.
    ///
    /// That test is left out with MSAA, TAA or a custom pipeline, whose samples are not those of the pyramid.
    GpuOcclusion,
}

/// How every colour target is stored.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ColorFormat {
    /// `rgba16float`. Values are clamped to 65504 before they are stored.
    #[default]
    F16,
    /// `rgba32float`, where [`AdapterInfo::renders_f32`](crate::AdapterInfo::renders_f32) holds.
    F32,
}

impl ColorFormat {
    pub(crate) fn texture_format(self) -> wgpu::TextureFormat {
        match self {
            Self::F16 => wgpu::TextureFormat::Rgba16Float,
            Self::F32 => wgpu::TextureFormat::Rgba32Float,
        }
    }

    /// Past this, some drivers store NaN or infinity.
    pub(crate) fn ceiling(self) -> f32 {
        match self {
            Self::F16 => half::f16::MAX.to_f32(),
            Self::F32 => f32::MAX,
        }
    }
}

/// A way to turn a snapshot into scene colour.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum PipelineId {
    /// `forgeax::urp`: forward shading, with every light tested at every fragment.
    #[default]
    Urp,
    /// `forgeax::hdrp`: deferred shading, with only the lights of each pixel's cluster.
    Hdrp,
    /// One that [`Renderer::register_pipeline`](crate::Renderer::register_pipeline) was given.
    Custom(&'static str),
}

impl PipelineId {
    /// The pipeline's full name.
    pub fn name(self) -> &'static str {
        match self {
            Self::Urp => "forgeax::urp",
            Self::Hdrp => "forgeax::hdrp",
            Self::Custom(id) => id,
        }
    }
}

/// Choices that hold from one frame to the next.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct FrameSettings {
    /// Pixels across.
    pub width: u32,
    /// Pixels down.
    pub height: u32,
    /// How colour is stored.
    pub format: ColorFormat,
    /// Which pipeline draws the scene.
    pub pipeline: PipelineId,
    /// Clusters across, up and in depth for [`PipelineId::Hdrp`], each 1 to 64; 16×9×24 by default.
    pub cluster_grid: [u32; 3],
    /// What draws the opaque meshes.
    pub lane: Lane,
    /// The last domain to produce. Passes after it are not run.
    pub output: ColorDomain,
}

impl FrameSettings {
    /// Forward shading into f16, through to display encoding.
    pub fn new(width: u32, height: u32) -> Self {
        Self {
            width,
            height,
            format: ColorFormat::F16,
            pipeline: PipelineId::Urp,
            cluster_grid: [16, 9, 24],
            lane: Lane::Auto,
            output: ColorDomain::DisplayEncoded,
        }
    }
}

/// Which of the worlds being drawn supply what a frame has only one of. By default, the first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Owners {
    /// The index of the world whose camera is used.
    pub camera: usize,
    /// The index of the world whose fog is used.
    pub resources: usize,
}

impl Owners {
    /// Indices into the slice given to [`Renderer::draw`](crate::Renderer::draw).
    pub fn new(camera: usize, resources: usize) -> Self {
        Self { camera, resources }
    }
}
