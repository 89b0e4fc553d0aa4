//! One device: catching its errors, and learning that it is lost.

use std::cell::RefCell;
use std::collections::HashMap;
use std::pin::Pin;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Weak, mpsc};
use std::time::Duration;

use futures_channel::oneshot;

use super::open::{CULL_BUFFERS, OWN_FORMATS, Opened};
use super::unwind::{Queue, catch_driver_error};
use super::wait::Waiting;
use super::{Adapter, Held, Submission};
use crate::{Backend, RenderError, ResourceCounts};

/// Where a renderer's devices send errors that no scope catches. Each holds a clone for as long as any of it lives.
pub(crate) type Watch = Arc<mpsc::Sender<RenderError>>;

/// The first error that some scopes caught, once they have resolved.
pub(super) type Objection = Pin<Box<dyn Future<Output = Option<RenderError>>>>;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum WaitFailure {
    Timeout,
    Lost,
    Other,
}

pub(crate) struct Gpu {
    pub device: wgpu::Device,
    pub queue: Queue,
    /// Counts the devices that a renderer has had, from 1.
    pub generation: u64,
    pub wait_limit: Duration,
    pub(super) adapter: Adapter,
    pub(super) waiting: Waiting,
    has_compute: bool,
    has_indirect_draws: bool,
    multisamples_f32: bool,
    /// The installed features' shaders, by their source.
    compiled_ahead: RefCell<HashMap<String, wgpu::ShaderModule>>,
    lost: Arc<AtomicBool>,
    identity: Arc<()>,
    /// Where the device's own handler cannot hold it.
    _watch: Option<Watch>,
}

impl Gpu {
    pub fn new(opened: &Opened, watch: Watch, generation: u64, wait_limit: Duration) -> Self {
        let Opened { adapter, device, queue, .. } = opened;
        let abilities = adapter.inner.get_downlevel_capabilities().flags;
        let lost = Arc::new(AtomicBool::new(false));
        // A device has one callback and one handler, and a host's are the host's.
        if !adapter.is_of_host() {
            let flag = Arc::clone(&lost);
            device.set_device_lost_callback(move |_, _| flag.store(true, Ordering::Release));
            // A browser never drops a handler.
            let late_errors = if cfg!(target_family = "wasm") { Watch::new((*watch).clone()) } else { watch.clone() };
            // wgpu's own handler panics. Sending fails only once the renderer is gone.
            device.on_uncaptured_error(Arc::new(move |error| drop(late_errors.send(translate(error)))));
        }
        Self {
            device: device.clone(),
            queue: queue.clone(),
            generation,
            wait_limit,
            adapter: adapter.clone(),
            waiting: Waiting::default(),
            has_compute: adapter.has_compute() && wgpu::Limits::downlevel_defaults().check_limits(&device.limits()),
            has_indirect_draws: abilities.contains(wgpu::DownlevelFlags::INDIRECT_EXECUTION),
            multisamples_f32: (device.features() & adapter.optional_features()).contains(OWN_FORMATS),
            compiled_ahead: RefCell::default(),
            lost,
            identity: Arc::default(),
            _watch: (cfg!(target_family = "wasm") || adapter.is_of_host()).then_some(watch),
        }
    }

    fn is_null(&self) -> bool {
        self.adapter.info().backend == Backend::Null
    }

    /// Its address tells devices apart.
    pub fn identity(&self) -> Weak<()> {
        Arc::downgrade(&self.identity)
    }

    pub fn has_compute(&self) -> bool {
        self.has_compute
    }

    pub fn has_indirect_calls(&self) -> bool {
        self.has_compute && self.has_indirect_draws
    }

    /// The null backend claims timestamps, and makes them up.
    pub fn has_timestamps(&self) -> bool {
        !self.is_null() && self.device.features().contains(wgpu::Features::TIMESTAMP_QUERY)
    }

    pub fn blends(&self, format: wgpu::TextureFormat) -> bool {
        format != wgpu::TextureFormat::Rgba32Float || self.device.features().contains(wgpu::Features::FLOAT32_BLENDABLE)
    }

    pub fn multisamples(&self, format: wgpu::TextureFormat) -> bool {
        format != wgpu::TextureFormat::Rgba32Float || self.multisamples_f32
    }

    /// Whether it can run the GPU lane with a table of so many bytes.
    pub fn can_cull(&self, bytes: u64) -> bool {
        let limits = self.device.limits();
        self.has_indirect_calls()
            && limits.max_storage_buffers_per_shader_stage >= CULL_BUFFERS
            && bytes <= limits.max_storage_buffer_binding_size
    }

    pub fn is_lost(&self) -> bool {
        self.lost.load(Ordering::Acquire) || self.is_lost_untold()
    }

    /// Gives the device up, so that wgpu passes no more work to its driver.
    pub(super) fn lose(&self) -> RenderError {
        self.give_up();
        self.lost.store(true, Ordering::Release);
        RenderError::DeviceLost { generation: self.generation }
    }

    /// Runs `work`, and fails if wgpu objected to any of it or the device is lost.
    ///
    /// A refused command leaves zeros behind, which look like a black frame, so no GPU call is made outside this.
    /// The scopes close before anything is awaited, so they never catch a host's errors.
    pub async fn checked<T>(&self, work: impl FnOnce() -> Result<T, RenderError>) -> Result<T, RenderError> {
        let (result, objection) = self.scoped(work);
        let caught = self.deferred_objection().await.or(objection.await);
        // A lost device fails in many ways, so a failure waits to learn its true cause.
        if caught.is_some() || result.as_ref().is_err_and(|error| !error.is_loss()) {
            self.wait(None).await?;
            self.confirm().await?;
        } else {
            self.glance();
        }
        if self.is_lost() {
            return Err(self.lose());
        }
        caught.map_or(result, Err)
    }

    /// Runs `work` within error scopes. The future gives what they caught.
    pub(super) fn scoped<T, Work: FnOnce() -> Result<T, RenderError>>(
        &self,
        work: Work,
    ) -> (Result<T, RenderError>, Objection) {
        use wgpu::ErrorFilter::{Internal, OutOfMemory, Validation};
        let scopes = [Validation, Internal, OutOfMemory].map(|filter| self.device.push_error_scope(filter));
        // wgpu unwraps the nulls that a lost WebGL context returns, and a browser cannot catch a panic.
        let result = if self.is_lost_untold() { None } else { catch_driver_error(work) };
        let popped = Vec::from_iter(scopes.into_iter().rev().map(wgpu::ErrorScopeGuard::pop));
        let objection = async move {
            let mut caught = None;
            for scope in popped {
                caught = caught.or(scope.await);
            }
            caught.map(translate)
        };
        (result.unwrap_or_else(|| Err(self.lose())), Box::pin(objection))
    }

    /// Waits for one submission, or for all.
    pub async fn wait(&self, submission: Option<Submission>) -> Result<(), RenderError> {
        self.wait_at_most(submission, self.wait_limit).await.map_err(|failure| self.error_of(failure))
    }

    pub(super) fn error_of(&self, failure: WaitFailure) -> RenderError {
        match failure {
            WaitFailure::Lost => self.lose(),
            WaitFailure::Timeout | WaitFailure::Other => RenderError::GpuTimeout { limit: self.wait_limit },
        }
    }

    /// Keeps these shaders ready, in place of any others. One that the device refuses fails the frame that uses it.
    pub fn compile_ahead(&self, shaders: &[(&'static str, String)]) {
        let compile = |(name, source): &(&str, String)| (source.clone(), self.shader_module(name, source));
        let (compiled, _) = self.scoped(|| Ok(shaders.iter().map(compile).collect()));
        self.compiled_ahead.replace(compiled.unwrap_or_default());
    }

    pub fn compiled_ahead(&self) -> usize {
        self.compiled_ahead.borrow().len()
    }

    pub fn shader_module(&self, label: &str, source: &str) -> wgpu::ShaderModule {
        self.compiled_ahead.borrow().get(source).cloned().unwrap_or_else(|| {
            let source = wgpu::ShaderSource::Wgsl(source.into());
            self.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: Some(label), source })
        })
    }

    pub fn resource_counts(&self) -> ResourceCounts {
        let held = self.device.get_internal_counters().hal;
        let [buffers, textures, bind_groups, render, compute] =
            [held.buffers, held.textures, held.bind_groups, held.render_pipelines, held.compute_pipelines]
                .map(|counter| counter.read().max(0).unsigned_abs());
        ResourceCounts { devices: 1, buffers, textures, bind_groups, pipelines: render + compute }
    }

    /// Waits for `submission`, then passes the contents of a `MAP_READ` buffer to `read`.
    pub async fn read_mapped<T>(
        &self,
        buffer: &wgpu::Buffer,
        submission: Submission,
        read: impl FnOnce(&[u8]) -> T,
    ) -> Result<T, RenderError> {
        if self.is_null() {
            return Err(RenderError::NullBackend);
        }
        let (sender, receiver) = oneshot::channel();
        self.checked(|| {
            buffer.map_async(wgpu::MapMode::Read, .., move |mapped| drop(sender.send(mapped)));
            Ok(())
        })
        .await?;
        let mapped = self.answer(receiver, submission).await?;
        let result = self.checked(|| {
            mapped.and_then(Result::ok).ok_or(RenderError::ReadbackMapFailed)?;
            let result = read(&buffer.get_mapped_range(..).map_err(|_| RenderError::ReadbackMapFailed)?);
            buffer.unmap();
            Ok(result)
        });
        let result = result.await?;
        self.confirm().await.map(|()| result)
    }

    pub fn encoder(&self, label: &str) -> wgpu::CommandEncoder {
        self.device.create_command_encoder(&wgpu::CommandEncoderDescriptor { label: Some(label) })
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

pub(super) fn queue_refusal() -> RenderError {
    RenderError::GpuValidationFailed { driver_message: "the queue took no work".into() }
}
