//! Asks an adapter for a device, and asks again if the driver is still resetting.

use std::sync::Arc;
use std::time::Duration;

use super::Adapter;
use super::adapter::Origin;
use super::unwind::{Queue, catch_driver_error, catching_driver_errors};
use super::wait::sleep;
use crate::{Backend, RenderError};

/// Asked for only where it lets f32 be multisampled.
pub(super) const OWN_FORMATS: wgpu::Features = wgpu::Features::TEXTURE_ADAPTER_SPECIFIC_FORMAT_FEATURES;
/// What `cull_pass.wgsl` binds, which is also what WebGPU promises.
pub(super) const CULL_BUFFERS: u32 = 8;
/// Of a material with every slot filled, and of its mesh and its lights. WebGPU promises only 16.
const MOST_TEXTURES: u32 = 21;
/// Before each further request, when a device was lost as it opened.
const PAUSES: [Duration; 2] = [Duration::from_millis(20), Duration::from_secs(2)];

/// A new device.
pub(crate) struct Opened {
    /// The one that gave it, which after a loss belongs to a new instance.
    pub adapter: Adapter,
    /// How many devices before it were lost as they opened.
    pub losses: usize,
    pub(super) device: wgpu::Device,
    pub(super) queue: Queue,
}

enum Refusal {
    Lost,
    Other(String),
}

impl Adapter {
    pub(crate) async fn open(&self) -> Result<Opened, RenderError> {
        let mut adapter = self.clone();
        if let Origin::Host(device, queue) = &self.origin {
            return Ok(Opened { adapter, losses: 0, device: device.clone(), queue: queue.clone().into() });
        }
        // wgpu hears of no loss from OpenGL, and gives that name to other errors there.
        let pauses = if self.info().backend == Backend::Gl { &[][..] } else { &PAUSES };
        let mut losses = 0;
        let granted = loop {
            match (adapter.request(adapter.optional_features()).await, pauses.get(losses)) {
                (Err(Refusal::Lost), Some(&pause)) => {
                    losses += 1;
                    sleep(pause).await;
                    // Vulkan's physical device can be lost too, for as long as its instance lives.
                    adapter = adapter.renewed().await.unwrap_or(adapter);
                }
                // NVIDIA's OpenGL adapter has refused timestamps that it advertised, and frames need none.
                (Err(_), _) => break adapter.request(wgpu::Features::empty()).await,
                (granted, _) => break granted,
            }
        };
        let (device, queue) = granted.map_err(|refusal| RenderError::DeviceRequestFailed {
            adapter: self.info().name.clone(),
            driver_message: match refusal {
                Refusal::Lost => "each device was lost as it opened".into(),
                Refusal::Other(message) => message,
            },
        })?;
        Ok(Opened { adapter, losses, device, queue })
    }

    pub(super) fn has_compute(&self) -> bool {
        let needed = wgpu::DownlevelFlags::COMPUTE_SHADERS | wgpu::DownlevelFlags::FRAGMENT_STORAGE;
        !self.is_webgl2_class
            && self.inner.get_downlevel_capabilities().flags.contains(needed)
            && wgpu::Limits::downlevel_defaults().check_limits(&self.inner.limits())
    }

    pub(super) fn descriptor(&self, required_features: wgpu::Features) -> wgpu::DeviceDescriptor<'static> {
        wgpu::DeviceDescriptor {
            label: Some("forge-render"),
            required_features,
            required_limits: self.needed_limits(),
            memory_hints: wgpu::MemoryHints::MemoryUsage,
            ..Default::default()
        }
    }

    async fn request(&self, features: wgpu::Features) -> Result<(wgpu::Device, Queue), Refusal> {
        let answer =
            catching_driver_errors(async { self.inner.request_device(&self.descriptor(features)).await }).await;
        // wgpu's error shows its cause only as text.
        let (device, queue) = answer.ok_or(Refusal::Lost)?.map_err(|error| match error.to_string() {
            message if message == wgpu::wgc::device::DeviceError::Lost.to_string() => Refusal::Lost,
            message => Refusal::Other(message),
        })?;
        let queue =
            if self.info().backend == Backend::WebGpu { queue.into() } else { first_submit(&device, queue.into())? };
        Ok((device, queue))
    }

    /// Some drivers refuse their own advertised limits, so only what is used is asked for.
    fn needed_limits(&self) -> wgpu::Limits {
        let offered = self.inner.limits();
        let limits = if self.has_compute() {
            wgpu::Limits {
                max_storage_buffers_per_shader_stage: offered.max_storage_buffers_per_shader_stage.min(CULL_BUFFERS),
                ..wgpu::Limits::downlevel_defaults()
            }
        } else {
            wgpu::Limits::downlevel_webgl2_defaults()
        };
        if self.is_webgl2_class {
            return limits;
        }
        wgpu::Limits {
            max_sampled_textures_per_shader_stage: offered.max_sampled_textures_per_shader_stage.min(MOST_TEXTURES),
            max_samplers_per_shader_stage: offered.max_samplers_per_shader_stage.min(MOST_TEXTURES),
            ..limits.using_resolution(offered)
        }
    }

    pub(super) fn optional_features(&self) -> wgpu::Features {
        if self.is_webgl2_class {
            return wgpu::Features::empty();
        }
        let four_samples =
            wgpu::TextureFormatFeatureFlags::MULTISAMPLE_X4 | wgpu::TextureFormatFeatureFlags::MULTISAMPLE_RESOLVE;
        let of_f32 = self.inner.get_texture_format_features(wgpu::TextureFormat::Rgba32Float).flags;
        let mut wanted = wgpu::Features::TIMESTAMP_QUERY | wgpu::Features::FLOAT32_BLENDABLE;
        wanted.set(OWN_FORMATS, of_f32.contains(four_samples));
        self.inner.features() & wanted
    }
}

/// A queue whose first submit fails must be leaked, so that submit is made while the device holds next to nothing.
///
/// wgpu-hal makes a Vulkan semaphore in it. If the driver refuses, dropping the queue destroys another one twice.
fn first_submit(device: &wgpu::Device, queue: Queue) -> Result<Queue, Refusal> {
    // wgpu's own handler panics, and the result tells enough.
    device.on_uncaptured_error(Arc::new(drop));
    if catch_driver_error(|| queue.submit([])).flatten().is_none() {
        std::mem::forget(queue);
        return Err(Refusal::Lost);
    }
    // The callback that tells of later losses is not set yet.
    if device.as_core().is_none_or(|device| device.is_valid()) { Ok(queue) } else { Err(Refusal::Lost) }
}
