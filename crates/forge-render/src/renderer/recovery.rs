//! Notices that the device is lost, and replaces it.

use std::sync::Arc;
use std::task::Poll;
use std::time::Duration;

use super::Renderer;
use super::builder::Builder;
use super::device_state::{DeviceState, Recipe};
use super::frame::bakes_of;
use crate::extract::Extractor;
use crate::gpu::Gpu;
use crate::pipeline::Draft;
use crate::profile::Laps;
use crate::{
    Adapter, Binner, Camera, DeviceStatus, FrameSettings, GraphListing, Owners, RecoveryPolicy, RenderError, World,
};

/// A new device that has drawn the last accepted frame.
struct Replacement {
    adapter: Adapter,
    device: DeviceState,
    listing: GraphListing,
    /// How many devices before it were lost as they opened.
    opening_losses: usize,
}

impl Renderer {
    /// Replaces a lost device, and returns the new one's generation.
    ///
    /// The replacement is accepted once it has drawn the last accepted frame, which can then be read again. TAA's
    /// history cannot be restored, so such a frame is drawn as if it had none.
    ///
    /// ```
    /// # use forge_render::*;
    /// # let mut world = World::new();
    /// # world.spawn((Camera::perspective(45.0),));
    /// let mut renderer = Renderer::new(&Adapter::best()?, FrameSettings::new(64, 64))?;
    /// renderer.destroy_device();
    /// assert_eq!(renderer.draw(&[&world], Owners::default()).unwrap_err().code(), "device-lost");
    /// assert_eq!(renderer.recover()?, 2);
    /// renderer.draw(&[&world], Owners::default())?;
    /// # Ok::<(), RenderError>(())
    /// ```
    ///
    /// # Errors
    /// `recover-not-needed` or `host-device-needed`; or `too-many-losses`, `restore-timeout` or `restore-failed`, each of which is final.
    #[cfg(not(target_family = "wasm"))]
    pub fn recover(&mut self) -> Result<u64, RenderError> {
        pollster::block_on(self.recover_async())
    }

    /// [`Renderer::recover`], as a future.
    pub async fn recover_async(&mut self) -> Result<u64, RenderError> {
        drop(self.settle().await);
        if self.adapter.is_of_host() && self.lifecycle.inspect().status == DeviceStatus::Lost {
            return Err(RenderError::HostDeviceNeeded);
        }
        self.replace_device(self.adapter.clone(), |_| ()).await
    }

    /// `meddle` sees the replacement once the scene is on it, and before it is verified.
    pub(super) async fn replace_device(
        &mut self,
        adapter: Adapter,
        meddle: impl FnOnce(&Gpu) + Send + 'static,
    ) -> Result<u64, RenderError> {
        self.lifecycle.abandon_replacement();
        let generation = self.lifecycle.begin_replacement((self.clock)())?;
        let (watch, retained) = (self.watch.clone(), self.retained.clone());
        let (wait_limit, programs) = (self.lifecycle.policy.wait_limit, self.feature_programs());
        let mut job = self.builder.start(async move || -> Result<Replacement, RenderError> {
            let opened = adapter.renewed().await?.open().await?;
            let mut device = DeviceState::new(Gpu::new(&opened, watch, generation, wait_limit));
            device.gpu.compile_ahead(&programs);
            let recipe = retained.clone().map_or_else(|| blank(&device.gpu).map(Arc::new), Ok)?;
            let (listing, _) = device.draw(&recipe, false, &mut Laps::default()).await?;
            device.outputs.retain(|_| retained.is_some());
            meddle(&device.gpu);
            device.gpu.wait(None).await?;
            Ok(Replacement { adapter: opened.adapter, device, listing, opening_losses: opened.losses })
        });
        let built = loop {
            match job.glance().await {
                Poll::Ready(built) => break built.unwrap_or(Err(RenderError::DeviceLost { generation })),
                Poll::Pending => self.lifecycle.keep_waiting((self.clock)())?,
            }
        };
        let device = built.map(|Replacement { adapter, mut device, listing, opening_losses }| {
            self.adapter = adapter;
            self.lifecycle.note_opening_losses((self.clock)(), opening_losses);
            let snapshot = self.retained.as_ref().map(|recipe| &*recipe.snapshot);
            self.extractor.environment.accept(snapshot, generation, bakes_of(&listing));
            let drawn_with = self.retained.as_ref().map(|recipe| &recipe.shaders);
            device.forget_programs(|name| {
                drawn_with.is_none_or(|shaders| shaders.source(name) != self.shaders.source(name))
            });
            device
        });
        self.lifecycle.finish_replacement((self.clock)(), device)
    }

    /// Changes how later waits and losses are handled.
    pub fn set_recovery_policy(&mut self, policy: RecoveryPolicy) {
        self.lifecycle.policy = policy;
        self.lifecycle.device_mut().into_iter().for_each(|device| device.gpu.wait_limit = policy.wait_limit);
    }

    /// Replaces the clock of the policy's window and deadline, which by default is the time since [`Renderer::new`].
    pub fn set_clock(&mut self, clock: impl Fn() -> Duration + Send + 'static) {
        self.clock = Box::new(clock);
    }

    /// Destroys the real device, to rehearse a loss. The renderer learns of it as of any other.
    ///
    /// On WebGL2 it loses the canvas's context, through `WEBGL_lose_context`.
    pub fn destroy_device(&self) {
        self.lifecycle.device().into_iter().for_each(|device| device.gpu.destroy());
    }

    /// Waits until the GPU has nothing to do, which is also when wgpu reports a loss.
    pub(super) async fn settle(&mut self) -> Result<(), RenderError> {
        self.on_device(async |device| device.gpu.wait(None).await).await?;
        if let Some(attempt) = self.lifecycle.pending() {
            self.lifecycle.end_frame(attempt, attempt == self.accepted_attempt);
        }
        Ok(())
    }

    /// Settles before something is freed. A browser does that waiting itself.
    pub(super) fn drain(&mut self) {
        if cfg!(not(target_family = "wasm")) {
            drop(pollster::block_on(self.settle()));
        }
    }

    /// Runs `work` on the live device. If that shows it to be lost, it is dropped, and then listeners are told.
    pub(super) async fn on_device<T>(
        &mut self,
        work: impl AsyncFnOnce(&mut DeviceState) -> Result<T, RenderError>,
    ) -> Result<T, RenderError> {
        let result = work(self.lifecycle.device_mut()?).await;
        result.inspect_err(|error| {
            if error.is_loss() {
                self.lose_device(error);
            }
        })
    }

    pub(super) fn lose_device(&mut self, cause: &RenderError) {
        let device = self.lifecycle.lose((self.clock)(), cause.clone());
        match cause {
            RenderError::GpuTimeout { .. } => Builder::abandon(device),
            _ => drop(device),
        }
        self.captures.forget();
        self.notify([cause.clone()].into_iter().chain(self.lifecycle.failure()));
    }
}

/// What verifies a replacement if no frame has been accepted.
fn blank(gpu: &Gpu) -> Result<Recipe, RenderError> {
    let mut world = World::new();
    world.spawn((Camera::perspective(45.0),));
    let settings = FrameSettings::new(1, 1);
    let snapshot = Extractor::default().extract((&[&world], Owners::default()), &settings, gpu, 1)?;
    let draft = Draft::new((&snapshot, &settings), Binner::Cpu, 0, |pipeline, _| {
        Err(RenderError::PipelineUnknown { pipeline })
    })?;
    Ok(Recipe {
        snapshot: Arc::new(snapshot),
        plan: Arc::new(draft.finish(settings.output)),
        settings,
        shaders: Default::default(),
    })
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicU64, Ordering};

    use std::sync::mpsc;
    use std::thread;

    use super::super::builder::GLANCE;
    use super::*;
    use crate::ColorDomain;

    impl Renderer {
        fn recover_with(&mut self, meddle: impl FnOnce(&Gpu) + Send + 'static) -> Result<u64, RenderError> {
            self.drain();
            pollster::block_on(self.replace_device(self.adapter.clone(), meddle))
        }
    }

    fn doomed() -> Renderer {
        let mut world = World::new();
        world.spawn((Camera::perspective(50.0),));
        let mut renderer = Renderer::new(&Adapter::best().unwrap(), FrameSettings::new(8, 8)).unwrap();
        renderer.draw(&[&world], Owners::default()).unwrap();
        renderer.destroy_device();
        renderer
    }

    #[test]
    fn resources_are_dropped_before_listeners_hear_of_a_loss() {
        let (mut renderer, (sender, heard)) = (doomed(), mpsc::channel());
        let watch = Arc::downgrade(&renderer.watch);
        assert_eq!(renderer.scene().gpu.resources.devices, 1);
        renderer.on_error(move |error| sender.send((error.code(), watch.strong_count() - 1)).unwrap());
        renderer.read_back(ColorDomain::LinearHdr).unwrap_err();
        assert_eq!(Vec::from_iter(heard.try_iter()), [("device-lost", 0)]);
    }

    #[test]
    fn a_loss_during_recovery_is_final() {
        let mut renderer = doomed();
        let failure = RenderError::RestoreFailed { cause: RenderError::DeviceLost { generation: 2 }.into() };
        assert_eq!(renderer.recover_with(|gpu| gpu.device.destroy()), Err(failure.clone()));
        assert_eq!(
            (renderer.recover(), renderer.read_back(ColorDomain::LinearHdr)),
            (Err(failure.clone()), Err(failure))
        );
        let scene = renderer.scene();
        assert_eq!(
            (scene.recovery.status, scene.recovery.generation, scene.gpu.resources.devices),
            (DeviceStatus::Failed, 1, 0)
        );
    }

    #[test]
    fn a_replacement_that_hangs_past_the_deadline_is_disposed_when_it_does_arrive() {
        let (mut renderer, seconds, (release, hung)) = (doomed(), Arc::new(AtomicU64::new(0)), mpsc::channel::<()>());
        let clock = Arc::clone(&seconds);
        renderer.set_clock(move || Duration::from_secs(clock.load(Ordering::SeqCst)));
        let hang = move |_: &Gpu| {
            seconds.store(20, Ordering::SeqCst);
            hung.recv().unwrap();
        };
        assert_eq!(renderer.recover_with(hang).unwrap_err().code(), "restore-timeout");
        assert_eq!(renderer.scene().gpu.resources.devices, 1);
        release.send(()).unwrap();
        assert!((0..3000).any(|_| {
            thread::sleep(GLANCE);
            renderer.scene().gpu.resources.devices == 0
        }));
        assert_eq!(renderer.read_back(ColorDomain::LinearHdr).unwrap_err().code(), "restore-timeout");
    }
}
