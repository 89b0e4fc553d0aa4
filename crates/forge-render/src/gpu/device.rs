//! One device: catching its errors, waiting for it, and learning that it is lost.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Weak, mpsc};
use std::time::Duration;

use wgpu::wgc::SubmissionIndex;
use wgpu::wgc::device::{DeviceError, WaitIdleError};

use super::Held;
use super::open::{CULL_BUFFERS, OWN_FORMATS, Opened};
use super::unwind::{Queue, catch_driver_error};
use crate::{Backend, RenderError, ResourceCounts};

/// Where a renderer's devices send errors that no scope catches. Each holds a clone for as long as any of it lives.
pub(crate) type Watch = Arc<mpsc::Sender<RenderError>>;

const NATIVE: &str = "every backend that is enumerated is one of wgpu-core's";

pub(crate) struct Gpu {
    pub device: wgpu::Device,
    pub queue: Queue,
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
    pub fn new(opened: &Opened, late_errors: Watch, generation: u64, wait_limit: Duration) -> Self {
        let Opened { adapter, device, queue, .. } = opened;
        let abilities = adapter.inner.get_downlevel_capabilities().flags;
        let lost = Arc::new(AtomicBool::new(false));
        let flag = Arc::clone(&lost);
        device.set_device_lost_callback(move |_, _| flag.store(true, Ordering::Release));
        // wgpu's own handler panics. Sending fails only once the renderer is gone.
        device.on_uncaptured_error(Arc::new(move |error| drop(late_errors.send(translate(error)))));
        Self {
            device: device.clone(),
            queue: queue.clone(),
            generation,
            wait_limit,
            is_null: adapter.info().backend == Backend::Null,
            has_compute: adapter.has_compute(),
            has_indirect_draws: abilities.contains(wgpu::DownlevelFlags::INDIRECT_EXECUTION),
            lost,
            identity: Arc::default(),
        }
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

    /// Gives the device up, so that wgpu passes no more work to its driver.
    fn lose(&self) -> RenderError {
        self.device.as_core().expect(NATIVE).destroy();
        self.lost.store(true, Ordering::Release);
        RenderError::DeviceLost { generation: self.generation }
    }

    /// Runs `work`, and fails if wgpu objected to any of it or the device is lost.
    ///
    /// A refused command leaves zeros behind, which look like a black frame, so no GPU call is made outside this.
    pub fn checked<T>(&self, work: impl FnOnce() -> Result<T, RenderError>) -> Result<T, RenderError> {
        use wgpu::ErrorFilter::{Internal, OutOfMemory, Validation};
        let scopes = [Validation, Internal, OutOfMemory].map(|filter| self.device.push_error_scope(filter));
        let result = catch_driver_error(work).unwrap_or_else(|| Err(self.lose()));
        let caught: Vec<_> = scopes.into_iter().rev().filter_map(|scope| pollster::block_on(scope.pop())).collect();
        // A lost device fails in many ways, so a failure waits to learn its true cause.
        let has_failed = !caught.is_empty() || result.as_ref().is_err_and(|error| !error.is_loss());
        if has_failed {
            self.wait(None)?;
            self.confirm()?;
        } else {
            drop(self.poll(wgpu::wgt::PollType::Poll));
        }
        if self.is_lost() {
            return Err(self.lose());
        }
        caught.into_iter().next().map_or(result, |error| Err(translate(error)))
    }

    /// Goes through wgpu-core, since `wgpu::Device::poll` panics at the error that tells of a loss.
    pub fn poll(&self, how: wgpu::wgt::PollType<SubmissionIndex>) -> Result<wgpu::PollStatus, WaitIdleError> {
        let device = self.device.as_core().expect(NATIVE);
        let polled = if self.is_lost() { None } else { catch_driver_error(|| device.poll(how)) };
        match polled {
            Some(polled @ (Ok(_) | Err(WaitIdleError::Timeout | WaitIdleError::WrongSubmissionIndex(..))))
                if !self.is_lost() =>
            {
                polled
            }
            _ => {
                self.lose();
                Err(DeviceError::Lost.into())
            }
        }
    }

    /// A lost device is not busy, although its queue may never empty.
    pub fn is_busy(&self) -> bool {
        self.poll(wgpu::wgt::PollType::Poll).is_ok_and(|status| !status.is_queue_empty())
    }

    /// Waits for one submission, or for all.
    pub fn wait(&self, submission_index: Option<SubmissionIndex>) -> Result<(), RenderError> {
        match self.poll(wgpu::wgt::PollType::Wait { submission_index, timeout: Some(self.wait_limit) }) {
            Ok(_) => Ok(()),
            Err(WaitIdleError::Device(_)) => Err(self.lose()),
            Err(_) => Err(RenderError::GpuTimeout { limit: self.wait_limit }),
        }
    }

    /// Fails unless the device outlived the work that has been waited for.
    ///
    /// A wait may succeed for work that a reset threw away. The driver then tells of the loss at the next submit.
    fn confirm(&self) -> Result<(), RenderError> {
        let queue = self.queue.as_core().expect(NATIVE);
        let submission = catch_driver_error(|| queue.submit(&[])).flatten().ok_or_else(|| self.lose())?;
        self.wait(Some(submission))
    }

    pub fn resource_counts(&self) -> ResourceCounts {
        let held = self.device.get_internal_counters().hal;
        let [buffers, textures, bind_groups, render, compute] =
            [held.buffers, held.textures, held.bind_groups, held.render_pipelines, held.compute_pipelines]
                .map(|counter| counter.read().max(0).unsigned_abs());
        ResourceCounts { devices: 1, buffers, textures, bind_groups, pipelines: render + compute }
    }

    /// Also through wgpu-core, whose index [`Gpu::poll`] needs.
    pub fn submit(&self, commands: wgpu::CommandBuffer) -> Result<SubmissionIndex, RenderError> {
        let refused = || RenderError::GpuValidationFailed { driver_message: "the queue took no work".into() };
        self.queue.as_core().expect(NATIVE).submit(&[commands.as_core().expect(NATIVE)]).ok_or_else(refused)
    }

    /// Waits for `submission`, then passes the contents of a `MAP_READ` buffer to `read`.
    pub fn read_mapped<T>(
        &self,
        buffer: &wgpu::Buffer,
        submission: SubmissionIndex,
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
        self.confirm()?;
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
        self.write_level(texture, 0, bytes);
    }

    pub fn write_level(&self, texture: &wgpu::Texture, mip_level: u32, bytes: &[u8]) {
        let size = texture.size().mip_level_size(mip_level, texture.dimension());
        let row = bytes.len() / (size.height as usize * size.depth_or_array_layers as usize);
        let layout = wgpu::TexelCopyBufferLayout {
            offset: 0,
            bytes_per_row: Some(row as u32),
            rows_per_image: Some(size.height),
        };
        self.queue.write_texture(
            wgpu::TexelCopyTextureInfo { mip_level, ..texture.as_image_copy() },
            bytes,
            layout,
            size,
        );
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
