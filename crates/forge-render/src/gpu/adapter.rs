//! Finding adapters, and ranking them.

use crate::RenderError;

/// A graphics API.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Backend {
    /// Vulkan.
    Vulkan,
    /// Metal.
    Metal,
    /// Direct3D 12.
    Dx12,
    /// OpenGL, OpenGL ES or WebGL2.
    Gl,
    /// wgpu's noop backend, which accepts work and does none.
    Null,
    /// A browser's WebGPU.
    WebGpu,
}

impl Backend {
    /// Every backend that draws in a native program, in order of preference.
    pub const ALL: &[Self] = &[Self::Vulkan, Self::Metal, Self::Dx12, Self::Gl];

    /// wgpu's lower-case name for it.
    pub fn name(self) -> &'static str {
        self.to_wgpu().to_str()
    }

    fn to_wgpu(self) -> wgpu::Backend {
        match self {
            Self::Vulkan => wgpu::Backend::Vulkan,
            Self::Metal => wgpu::Backend::Metal,
            Self::Dx12 => wgpu::Backend::Dx12,
            Self::Gl => wgpu::Backend::Gl,
            Self::Null => wgpu::Backend::Noop,
            Self::WebGpu => wgpu::Backend::BrowserWebGpu,
        }
    }

    pub(super) fn instance(self) -> wgpu::Instance {
        let mut descriptor = wgpu::InstanceDescriptor::new_without_display_handle();
        // Debug builds would otherwise load validation layers, and so run other code than releases.
        descriptor.flags = wgpu::InstanceFlags::empty();
        let mut descriptor = wgpu::InstanceDescriptor { backends: self.to_wgpu().into(), ..descriptor.with_env() };
        descriptor.backend_options.noop.enable = self == Self::Null;
        wgpu::Instance::new(descriptor)
    }
}

/// Whether an adapter is a real GPU.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum AdapterClass {
    /// A GPU, perhaps virtualised.
    Hardware,
    /// A rasteriser on the CPU, such as lavapipe, SwiftShader or WARP.
    Software,
}

/// What an adapter says of itself.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct AdapterInfo {
    /// The device's name.
    pub name: String,
    /// The driver's name and version.
    pub driver: String,
    /// The API through which it is driven.
    pub backend: Backend,
    /// Hardware or software.
    pub class: AdapterClass,
    /// Whether [`ColorFormat::F32`](crate::ColorFormat::F32) can be used.
    pub renders_f32: bool,
}

/// A GPU or software rasteriser, through one backend.
#[derive(Clone, Debug)]
pub struct Adapter {
    pub(crate) instance: wgpu::Instance,
    pub(crate) inner: wgpu::Adapter,
    info: AdapterInfo,
    pub(crate) is_webgl2_class: bool,
    pub(super) origin: Origin,
}

/// Where an adapter came from, which decides how it gives devices.
#[derive(Clone, Debug)]
pub(super) enum Origin {
    Enumerated,
    Host(wgpu::Device, wgpu::Queue),
    #[cfg(target_family = "wasm")]
    Canvas(web_sys::HtmlCanvasElement, Option<std::rc::Rc<super::canvas::WebGl>>),
}

impl Adapter {
    /// The first of [`Adapter::from_environment`].
    ///
    /// # Errors
    /// `adapter-unavailable`.
    pub fn best() -> Result<Self, RenderError> {
        Self::from_environment().into_iter().next().ok_or(RenderError::AdapterUnavailable)
    }

    /// The adapters that `WGPU_BACKEND` and `WGPU_ADAPTER_NAME` allow, best first.
    pub fn from_environment() -> Vec<Self> {
        let mut adapters = Self::enumerate(&Self::backends_from_environment());
        if let Some(name) = Self::name_from_environment() {
            adapters.retain(|adapter| adapter.info.name.to_lowercase().contains(&name.to_lowercase()));
        }
        adapters
    }

    /// The backends that `WGPU_BACKEND` allows; all of them if it is not set.
    pub fn backends_from_environment() -> Vec<Backend> {
        let allowed = wgpu::Backends::from_env().unwrap_or(wgpu::Backends::all());
        Backend::ALL.iter().copied().filter(|backend| allowed.contains(backend.to_wgpu().into())).collect()
    }

    /// The part of an adapter's name that `WGPU_ADAPTER_NAME` asks for.
    pub fn name_from_environment() -> Option<String> {
        std::env::var("WGPU_ADAPTER_NAME").ok()
    }

    /// Every adapter of `backends`, hardware first. `WGPU_POWER_PREF=low` favours an integrated GPU.
    ///
    /// A browser's adapters are not among them. There, `Adapter::for_canvas` asks for one.
    pub fn enumerate(backends: &[Backend]) -> Vec<Self> {
        let mut adapters = Vec::new();
        for &backend in backends.iter().filter(|&&backend| backend != Backend::WebGpu) {
            let instance = backend.instance();
            // Only WebGPU's answer is ever waited for.
            let found = pollster::block_on(instance.enumerate_adapters(wgpu::Backends::all()));
            adapters
                .extend(found.into_iter().map(|inner| Self::new(instance.clone(), inner, backend, Origin::Enumerated)));
        }
        let saves_power = wgpu::PowerPreference::from_env() == Some(wgpu::PowerPreference::LowPower);
        adapters.sort_by_cached_key(|adapter| {
            let rank = match adapter.inner.get_info().device_type {
                wgpu::DeviceType::DiscreteGpu => u8::from(saves_power),
                wgpu::DeviceType::IntegratedGpu => u8::from(!saves_power),
                wgpu::DeviceType::VirtualGpu | wgpu::DeviceType::Other => 2,
                wgpu::DeviceType::Cpu => 3,
            };
            (rank == 3, adapter.info.backend, rank)
        });
        adapters
    }

    /// An adapter of [`Backend::Null`]. Its renderers validate frames, and refuse to give pixels or timings.
    ///
    /// # Errors
    /// `testing-not-built`, without the Cargo feature `testing`.
    pub fn null() -> Result<Self, RenderError> {
        Self::enumerate(&[Backend::Null]).pop().ok_or(RenderError::TestingNotBuilt)
    }

    /// A host application's own device, for a renderer to share. `examples/host_device.rs` does so.
    ///
    /// The renderer sets none of its callbacks, and never replaces it: see [`Renderer::recover_on`](crate::Renderer::recover_on).
    /// It needs WebGL2's limits, and does more with those of [`Adapter::device_descriptor`].
    ///
    /// # Errors
    /// `device-request-failed`, if its limits are too low.
    pub fn of_host(
        instance: &wgpu::Instance,
        adapter: &wgpu::Adapter,
        device: &wgpu::Device,
        queue: &wgpu::Queue,
    ) -> Result<Self, RenderError> {
        let this = Self::wrapping(instance, adapter, Origin::Host(device.clone(), queue.clone()));
        let mut shortfall = None;
        wgpu::Limits::downlevel_webgl2_defaults().check_limits_with_fail_fn(
            &device.limits(),
            true,
            |name, needed, given| {
                shortfall = Some(format!("the host's device has a {name} of {given}, and {needed} is needed"));
            },
        );
        match shortfall {
            Some(driver_message) => Err(RenderError::DeviceRequestFailed { adapter: this.info.name, driver_message }),
            None => Ok(this),
        }
    }

    /// The features and limits that a renderer would ask of `adapter`, to which a host can add its own.
    pub fn device_descriptor(instance: &wgpu::Instance, adapter: &wgpu::Adapter) -> wgpu::DeviceDescriptor<'static> {
        let this = Self::wrapping(instance, adapter, Origin::Enumerated);
        this.descriptor(this.optional_features())
    }

    pub(crate) fn is_of_host(&self) -> bool {
        matches!(self.origin, Origin::Host(..))
    }

    /// The same adapter, whose devices have WebGL2's limits and no optional feature.
    #[must_use]
    pub fn limited_to_webgl2(self) -> Self {
        Self { is_webgl2_class: true, ..self }
    }

    /// Finds this adapter again, through a new instance.
    pub(crate) async fn renewed(&self) -> Result<Self, RenderError> {
        let found = match &self.origin {
            Origin::Enumerated => {
                Self::enumerate(&[self.info.backend]).into_iter().find(|other| other.info == self.info)
            }
            Origin::Host(..) => Some(self.clone()),
            #[cfg(target_family = "wasm")]
            Origin::Canvas(canvas, _) => self.renewed_for(canvas).await,
        };
        Ok(Self { is_webgl2_class: self.is_webgl2_class, ..found.ok_or(RenderError::AdapterUnavailable)? })
    }

    /// What the adapter says of itself.
    pub fn info(&self) -> &AdapterInfo {
        &self.info
    }

    fn wrapping(instance: &wgpu::Instance, adapter: &wgpu::Adapter, origin: Origin) -> Self {
        let mut drawing = Backend::ALL.iter().copied().chain([Backend::WebGpu]);
        let backend = drawing.find(|backend| backend.to_wgpu() == adapter.get_info().backend);
        Self::new(instance.clone(), adapter.clone(), backend.unwrap_or(Backend::Null), origin)
    }

    pub(super) fn new(instance: wgpu::Instance, inner: wgpu::Adapter, backend: Backend, origin: Origin) -> Self {
        let reported = inner.get_info();
        let f32_usages = inner.get_texture_format_features(wgpu::TextureFormat::Rgba32Float).allowed_usages;
        let info = AdapterInfo {
            name: reported.name,
            driver: format!("{} {}", reported.driver, reported.driver_info).trim().to_owned(),
            backend,
            class: match reported.device_type {
                wgpu::DeviceType::Cpu => AdapterClass::Software,
                _ => AdapterClass::Hardware,
            },
            renders_f32: f32_usages.contains(wgpu::TextureUsages::RENDER_ATTACHMENT),
        };
        Self { instance, inner, info, is_webgl2_class: false, origin }
    }
}
