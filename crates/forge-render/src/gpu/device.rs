//! One device: opening it, catching its errors, and waiting for it.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Weak, mpsc};
use std::time::Duration;

use super::{Adapter, Held};
use crate::{Backend, RenderError, ResourceCounts};

/// Where a renderer's devices send errors that no scope catches. Each holds a clone for as long as any of it lives.
pub(crate) type Watch = Arc<mpsc::Sender<RenderError>>;

/// Asked for only where it lets f32 be multisampled.
const OWN_FORMATS: wgpu::Features = wgpu::Features::TEXTURE_ADAPTER_SPECIFIC_FORMAT_FEATURES;
/// What `cull_pass.wgsl` binds, which is also what WebGPU promises.
const CULL_BUFFERS: u32 = 8;

pub(crate) struct Gpu {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    /// Counts the devices that a renderer has had, from 1.
    pub generation: u64,
    pub wait_limit: Duration,
    is_null: bool,
    has_compute: bool,
    has_indirect_draws: bool,
    lost: Arc<AtomicBool>,
    identity: Arc<()>,
}

impl Gpu {
    pub fn open(
        adapter: &Adapter,
        late_errors: Watch,
        generation: u64,
        wait_limit: Duration,
    ) -> Result<Self, RenderError> {
        // Some drivers refuse their own advertised limits, so ask only for what is used.
        let (offered, abilities) = (adapter.inner.limits(), adapter.inner.get_downlevel_capabilities().flags);
        let has_compute = !adapter.is_webgl2_class
            && abilities.contains(wgpu::DownlevelFlags::COMPUTE_SHADERS | wgpu::DownlevelFlags::FRAGMENT_STORAGE)
            && wgpu::Limits::downlevel_defaults().check_limits(&offered);
        let mut limits =
            if has_compute { wgpu::Limits::downlevel_defaults() } else { wgpu::Limits::downlevel_webgl2_defaults() };
        if has_compute {
            limits.max_storage_buffers_per_shader_stage =
                offered.max_storage_buffers_per_shader_stage.min(CULL_BUFFERS);
        }
        let mut features = wgpu::Features::empty();
        if !adapter.is_webgl2_class {
            (limits, features) = (
                limits.using_resolution(offered),
                adapter.inner.features() & (wgpu::Features::TIMESTAMP_QUERY | wgpu::Features::FLOAT32_BLENDABLE),
            );
        }
        let four_samples =
            wgpu::TextureFormatFeatureFlags::MULTISAMPLE_X4 | wgpu::TextureFormatFeatureFlags::MULTISAMPLE_RESOLVE;
        let of_f32 = adapter.inner.get_texture_format_features(wgpu::TextureFormat::Rgba32Float).flags;
        if of_f32.contains(four_samples) && !adapter.is_webgl2_class {
            features |= adapter.inner.features() & OWN_FORMATS;
        }
        let request = |required_features| {
            pollster::block_on(adapter.inner.request_device(&wgpu::DeviceDescriptor {
                label: Some("forge-render"),
                required_features,
                required_limits: limits.clone(),
                memory_hints: wgpu::MemoryHints::MemoryUsage,
                ..Default::default()
            }))
        };
        // NVIDIA's OpenGL adapter has refused timestamps that it advertised, and frames need none.
        let (device, queue) = request(features).or_else(|_| request(wgpu::Features::empty())).map_err(|error| {
            RenderError::DeviceRequestFailed { adapter: adapter.info().name.clone(), driver_message: error.to_string() }
        })?;

        let lost = Arc::new(AtomicBool::new(false));
        let flag = Arc::clone(&lost);
        device.set_device_lost_callback(move |_, _| flag.store(true, Ordering::Release));
        // wgpu's own handler panics. Sending fails only once the renderer is gone.
        device.on_uncaptured_error(Arc::new(move |error| drop(late_errors.send(translate(error)))));
        Ok(Self {
            has_indirect_draws: abilities.contains(wgpu::DownlevelFlags::INDIRECT_EXECUTION),
            device,
            queue,
            generation,
            wait_limit,
            is_null: adapter.info().backend == Backend::Null,
            has_compute,
            lost,
            identity: Arc::default(),
        })
    }

    /// Its address tells devices apart.
    pub fn identity(&self) -> Weak<()> {
        Arc::downgrade(&self.identity)
    }

    pub fn has_compute(&self) -> bool {
        self.has_compute
    }

    /// The null backend claims timestamps, and makes them up.
    pub fn has_timestamps(&self) -> bool {
        !self.is_null && self.device.features().contains(wgpu::Features::TIMESTAMP_QUERY)
    }

    pub fn blends(&self, format: wgpu::TextureFormat) -> bool {
        format != wgpu::TextureFormat::Rgba32Float || self.device.features().contains(wgpu::Features::FLOAT32_BLENDABLE)
    }

    pub fn multisamples(&self, format: wgpu::TextureFormat) -> bool {
        format != wgpu::TextureFormat::Rgba32Float || self.device.features().contains(OWN_FORMATS)
    }

    /// Whether it can run the GPU lane with a table of so many bytes.
    pub fn can_cull(&self, bytes: u64) -> bool {
        let limits = self.device.limits();
        self.has_compute
            && self.has_indirect_draws
            && limits.max_storage_buffers_per_shader_stage >= CULL_BUFFERS
            && bytes <= limits.max_storage_buffer_binding_size
    }

    pub fn is_lost(&self) -> bool {
        self.lost.load(Ordering::Acquire)
    }

    /// Runs `work`, and fails if wgpu objected to any of it or the device is lost.
    ///
    /// A refused command leaves zeros behind, which look like a black frame, so no GPU call is made outside this.
    pub fn checked<T>(&self, work: impl FnOnce() -> Result<T, RenderError>) -> Result<T, RenderError> {
        use wgpu::ErrorFilter::{Internal, OutOfMemory, Validation};
        let scopes = [Validation, Internal, OutOfMemory].map(|filter| self.device.push_error_scope(filter));
        let result = work();
        let caught: Vec<_> = scopes.into_iter().rev().filter_map(|scope| pollster::block_on(scope.pop())).collect();
        // Loss is reported only by a poll that finds the queue empty, so a failure waits to learn its true cause.
        let has_failed = !caught.is_empty() || result.as_ref().is_err_and(|error| !error.is_loss());
        if has_failed {
            self.wait(None)?;
        } else {
            self.is_idle();
        }
        if self.is_lost() {
            return Err(RenderError::DeviceLost { generation: self.generation });
        }
        caught.into_iter().next().map_or(result, |error| Err(translate(error)))
    }

    pub fn is_idle(&self) -> bool {
        self.device.poll(wgpu::PollType::Poll).is_ok_and(|status| status.is_queue_empty())
    }

    /// Waits for one submission, or for all.
    pub fn wait(&self, submission_index: Option<wgpu::SubmissionIndex>) -> Result<(), RenderError> {
        let wait = wgpu::PollType::Wait { submission_index, timeout: Some(self.wait_limit) };
        self.device.poll(wait).map(drop).map_err(|_| RenderError::GpuTimeout { limit: self.wait_limit })
    }

    pub fn resource_counts(&self) -> ResourceCounts {
        let held = self.device.get_internal_counters().hal;
        let [buffers, textures, bind_groups, render, compute] =
            [held.buffers, held.textures, held.bind_groups, held.render_pipelines, held.compute_pipelines]
                .map(|counter| counter.read().max(0).unsigned_abs());
        ResourceCounts { devices: 1, buffers, textures, bind_groups, pipelines: render + compute }
    }

    pub fn submit(&self, commands: wgpu::CommandBuffer) -> Result<wgpu::SubmissionIndex, RenderError> {
        let refused = || RenderError::GpuValidationFailed { driver_message: "the queue took no work".into() };
        self.queue.submit([commands]).ok_or_else(refused)
    }

    /// Waits for `submission`, then passes the contents of a `MAP_READ` buffer to `read`.
    pub fn read_mapped<T>(
        &self,
        buffer: &wgpu::Buffer,
        submission: wgpu::SubmissionIndex,
        read: impl FnOnce(&[u8]) -> T,
    ) -> Result<T, RenderError> {
        if self.is_null {
            return Err(RenderError::NullBackend);
        }
        let (sender, receiver) = mpsc::channel();
        buffer.map_async(wgpu::MapMode::Read, .., move |mapped| drop(sender.send(mapped)));
        self.wait(Some(submission))?;
        receiver.try_recv().ok().and_then(Result::ok).ok_or(RenderError::ReadbackMapFailed)?;
        let result = read(&buffer.get_mapped_range(..).map_err(|_| RenderError::ReadbackMapFailed)?);
        buffer.unmap();
        Ok(result)
    }

    pub fn buffer(&self, label: &str, size: u64, usage: wgpu::BufferUsages) -> wgpu::Buffer {
        self.device.create_buffer(&wgpu::BufferDescriptor {
            label: Some(label),
            size,
            usage,
            mapped_at_creation: false,
        })
    }

    /// A buffer that holds `contents`. Unlike mapping at creation, this cannot panic on a lost device.
    pub fn upload(&self, label: &str, contents: &[u8], usage: wgpu::BufferUsages) -> wgpu::Buffer {
        let buffer = self.buffer(label, contents.len() as u64, usage | wgpu::BufferUsages::COPY_DST);
        self.queue.write_buffer(&buffer, 0, contents);
        buffer
    }

    pub fn describe_texture(
        label: &str,
        [width, height]: [u32; 2],
        format: wgpu::TextureFormat,
        usage: wgpu::TextureUsages,
    ) -> wgpu::TextureDescriptor<'_> {
        wgpu::TextureDescriptor {
            label: Some(label),
            size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage,
            view_formats: &[],
            texture_binding_view_dimension: None,
        }
    }

    /// Fills every layer from rows with no padding.
    pub fn write_texels(&self, texture: &wgpu::Texture, bytes: &[u8]) {
        let row = bytes.len() / (texture.height() as usize * texture.depth_or_array_layers() as usize);
        let layout = wgpu::TexelCopyBufferLayout {
            offset: 0,
            bytes_per_row: Some(row as u32),
            rows_per_image: Some(texture.height()),
        };
        self.queue.write_texture(texture.as_image_copy(), bytes, layout, texture.size());
    }

    pub fn layout(&self, entries: &[wgpu::BindGroupLayoutEntry]) -> wgpu::BindGroupLayout {
        self.device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries })
    }

    /// A layout for reading each of `held`, numbered from 0.
    pub fn layout_of(&self, visibility: wgpu::ShaderStages, held: &[Held]) -> wgpu::BindGroupLayout {
        let entry = |(held, binding): (&Held, _)| wgpu::BindGroupLayoutEntry {
            binding,
            visibility,
            ty: held.binding_type(false),
            count: None,
        };
        self.layout(&Vec::from_iter(held.iter().zip(0..).map(entry)))
    }

    pub fn bind<'a>(
        &self,
        label: &str,
        layout: &wgpu::BindGroupLayout,
        held: impl IntoIterator<Item = (&'a Held, u32)>,
    ) -> wgpu::BindGroup {
        let entry = |(held, binding): (&'a Held, _)| wgpu::BindGroupEntry { binding, resource: held.resource() };
        let entries: Vec<_> = held.into_iter().map(entry).collect();
        self.device.create_bind_group(&wgpu::BindGroupDescriptor { label: Some(label), layout, entries: &entries })
    }
}

fn translate(error: wgpu::Error) -> RenderError {
    match error {
        wgpu::Error::OutOfMemory { .. } => RenderError::GpuOutOfMemory,
        wgpu::Error::Validation { description, .. } | wgpu::Error::Internal { description, .. } => {
            RenderError::GpuValidationFailed { driver_message: description }
        }
    }
}
