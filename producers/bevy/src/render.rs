//! A Bevy app with no window, stepped by hand.

use std::path::Path;
use std::{io, panic};

use bevy::app::PluginsState;
use bevy::log::{BoxedFmtLayer, Level, LogPlugin, tracing_subscriber};
use bevy::prelude::*;
use bevy::render::error_handler::{RenderErrorHandler, RenderErrorPolicy};
use bevy::render::gpu_readback::{Readback, ReadbackComplete};
use bevy::render::render_resource::{CachedPipelineState, PipelineCache, PollType, TextureFormat, TextureUsages};
use bevy::render::renderer::{RenderAdapterInfo, RenderDevice};
use bevy::render::{RenderApp, RenderPlugin};
use bevy::window::ExitCondition;

use crate::job::{ColorDomain, Task};
use crate::order::{self, DrawOrder};
use crate::{Result, gltf, scene};

/// Assets, pipelines and light clusters each take a few frames to arrive.
const WARM_UP_FRAMES: usize = 6;
/// The limit on each wait: for pipelines, for a readback, and for the picture to stop changing.
const MOST_TRIES: usize = 100;

/// Tight RGBA rows, from the top: half floats, or else sRGB codes.
pub struct Frame {
    pub width: u32,
    pub height: u32,
    pub is_half_float: bool,
    pub rgba: Vec<u8>,
}

#[derive(Resource)]
struct ReadBytes(Vec<u8>);

#[derive(Resource)]
struct DeviceError(String);

pub struct Renderer {
    app: App,
}

impl Renderer {
    /// Models are read from `folder`.
    pub fn open(folder: &Path) -> Result<Self> {
        // Bevy panics if there is no adapter.
        let mut app = panic::catch_unwind(|| start(folder))
            .map_err(|_| "Bevy could not start. It needs a Vulkan, Metal or DX12 driver (sudo apt-get install mesa-vulkan-drivers).")?;
        app.insert_resource(GlobalAmbientLight::NONE);
        app.insert_resource(RenderErrorHandler(|error, world, _| {
            world.insert_resource(DeviceError(error.description.clone()));
            RenderErrorPolicy::Ignore
        }));
        Ok(Self { app })
    }

    pub fn adapter(&self) -> &RenderAdapterInfo {
        self.app.world().resource()
    }

    pub fn draw(&mut self, task: &Task) -> Result<Frame> {
        let (width, height) = (task.scene.width, task.scene.height);
        // Bevy leaves sRGB encoding to the target's format.
        let is_half_float = task.color_domain != ColorDomain::DisplayEncoded;
        let format = if is_half_float { TextureFormat::Rgba16Float } else { TextureFormat::Rgba8UnormSrgb };
        let mut image = Image::new_target_texture(width, height, format, None);
        image.texture_descriptor.usage |= TextureUsages::COPY_SRC;
        let target = self.app.world_mut().add_asset(image);

        let spawned = match task.model() {
            Some(model) => gltf::spawn(&mut self.app, model, task, &target)?,
            None => scene::spawn(self.app.world_mut(), task, &target),
        };
        self.app.sub_app_mut(RenderApp).insert_resource(DrawOrder(spawned.meshes));
        let padded = self.settled_bytes(&target);
        self.app.world_mut().despawn(spawned.root);

        let row = width as usize * if is_half_float { 8 } else { 4 };
        let rgba = padded?
            .chunks(RenderDevice::align_copy_bytes_per_row(row))
            .flat_map(|line| &line[..row])
            .copied()
            .collect();
        Ok(Frame { width, height, is_half_float, rgba })
    }

    /// The target's bytes, once every pipeline is built and two frames agree.
    fn settled_bytes(&mut self, target: &Handle<Image>) -> Result<Vec<u8>> {
        for _ in 0..WARM_UP_FRAMES {
            self.step()?;
        }
        let mut previous = None;
        for _ in 0..MOST_TRIES {
            let bytes = self.read(target)?;
            if previous.as_ref() == Some(&bytes) {
                return Ok(bytes);
            }
            previous = self.are_pipelines_built()?.then_some(bytes);
        }
        Err("Bevy's picture did not settle".into())
    }

    fn read(&mut self, target: &Handle<Image>) -> Result<Vec<u8>> {
        let keep =
            |read: On<ReadbackComplete>, mut commands: Commands| commands.insert_resource(ReadBytes(read.data.clone()));
        let reader = self.app.world_mut().spawn(Readback::texture(target.clone())).observe(keep).id();
        for _ in 0..MOST_TRIES {
            self.step()?;
            // One copy is enough.
            self.app.world_mut().entity_mut(reader).remove::<Readback>();
            if let Some(ReadBytes(bytes)) = self.app.world_mut().remove_resource() {
                self.app.world_mut().despawn(reader);
                return Ok(bytes);
            }
        }
        Err("Bevy did not read its target back".into())
    }

    fn step(&mut self) -> Result<()> {
        self.app.update();
        self.app.world().resource::<RenderDevice>().poll(PollType::wait_indefinitely())?;
        match self.app.world_mut().remove_resource() {
            Some(DeviceError(description)) => Err(format!("the device refused a frame: {description}").into()),
            None => Ok(()),
        }
    }

    /// Bevy leaves out a mesh whose pipeline is not ready, or has failed.
    fn are_pipelines_built(&self) -> Result<bool> {
        let cache = self.app.sub_app(RenderApp).world().resource::<PipelineCache>();
        if cache.waiting_pipelines().next().is_some() {
            return Ok(false);
        }
        cache.pipelines().try_fold(true, |_, pipeline| match &pipeline.state {
            CachedPipelineState::Err(error) => Err(format!("a shader did not build: {error}").into()),
            _ => Ok(true),
        })
    }
}

/// The log is kept in a file, so it has no colours.
fn plain_log(_: &mut App) -> Option<BoxedFmtLayer> {
    Some(Box::new(tracing_subscriber::fmt::layer().with_ansi(false).without_time().with_writer(io::stderr)))
}

fn start(folder: &Path) -> App {
    let plugins = DefaultPlugins
        .set(AssetPlugin { file_path: folder.to_string_lossy().into(), ..default() })
        .set(WindowPlugin { primary_window: None, exit_condition: ExitCondition::DontExit, ..default() })
        .set(RenderPlugin { synchronous_pipeline_compilation: true, ..default() })
        .set(LogPlugin { level: Level::WARN, fmt_layer: plain_log, ..default() });
    let mut app = App::new();
    app.add_plugins((plugins, order::plugin));
    while app.plugins_state() == PluginsState::Adding {
        bevy::tasks::tick_global_task_pools_on_main_thread();
    }
    app.finish();
    app.cleanup();
    app
}
