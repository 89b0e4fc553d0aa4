//! Real devices, destroyed at awkward moments, on every backend that has an adapter.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use forge_render::glam::Vec3;
use forge_render::*;

const DOMAIN: ColorDomain = ColorDomain::DisplayEncoded;

struct Fixture {
    world: World,
    renderer: Renderer,
}

impl Fixture {
    fn draw(&mut self) -> Result<u64, RenderError> {
        self.renderer.draw(&[&self.world], Owners::default())
    }

    fn image(&mut self) -> Readback {
        self.renderer.read_back(DOMAIN).unwrap()
    }

    fn lose_and_recover(&mut self) -> Result<u64, RenderError> {
        self.renderer.destroy_device();
        self.renderer.recover()
    }
}

/// Gives `test` a lit, fogged frame that has just been drawn.
fn on_every_adapter(test: impl Fn(Fixture)) {
    static TURN: Mutex<()> = Mutex::new(());
    let (_turn, adapters) = (TURN.lock(), Adapter::from_environment());
    assert!(!adapters.is_empty(), "there is no adapter");
    for adapter in adapters {
        let mut world = World::new();
        let (mesh, paint) =
            (world.add_mesh(Mesh::cuboid(Vec3::ONE)), world.add_material(Material::standard(Vec3::ONE, 0.5, 0.4)));
        world.spawn((MeshRenderer::new(mesh, paint), Fog::default()));
        world.spawn((PointLight::new(Vec3::ONE, 9.0), Transform::at(Vec3::new(1.0, 2.0, 3.0))));
        world.spawn((Camera::perspective(40.0), Transform::looking_at(Vec3::splat(2.0), Vec3::ZERO, Vec3::Y)));
        let mut settings = FrameSettings::new(24, 24);
        settings.pipeline = PipelineId::Hdrp;
        let mut fixture = Fixture { world, renderer: Renderer::new(&adapter, settings).unwrap() };
        fixture.draw().unwrap();
        test(fixture);
    }
}

fn code<T>(result: Result<T, RenderError>) -> &'static str {
    result.err().map_or("ok", |error| error.code())
}

#[test]
fn a_loss_between_frames_refuses_everything_until_the_same_frame_is_restored() {
    on_every_adapter(|mut fixture| {
        let (before, resources) = (fixture.image(), fixture.renderer.scene().gpu.resources);
        assert!(before.pixels[12 * 24 + 12][0] > 0.1 && resources.textures > 0);
        assert_eq!(code(fixture.renderer.recover()), "recover-not-needed");

        fixture.renderer.destroy_device();
        assert_eq!(
            [code(fixture.draw()), code(fixture.renderer.read_back(DOMAIN)), code(fixture.renderer.read_clusters())],
            ["device-lost"; 3]
        );
        assert_eq!(
            (fixture.renderer.scene().recovery.status, fixture.renderer.scene().gpu.resources.devices),
            (DeviceStatus::Lost, 0)
        );

        assert_eq!(fixture.renderer.recover(), Ok(2));
        let restored = fixture.image();
        assert_eq!((restored.frame, restored.generation, fixture.renderer.scene().gpu.resources), (1, 2, resources));
        assert_eq!(fixture.draw(), Ok(2));
        assert!(restored.pixels == before.pixels && fixture.image().pixels == before.pixels);
    });
}

#[test]
fn a_readback_that_was_pending_never_gives_pixels() {
    on_every_adapter(|mut fixture| {
        let [sound, early, late] = [(); 3].map(|()| fixture.renderer.begin_read_back(DOMAIN).unwrap());
        assert_eq!(fixture.renderer.finish_read_back(sound).unwrap(), fixture.image());
        fixture.renderer.destroy_device();
        assert_eq!(code(fixture.renderer.finish_read_back(early)), "device-lost");
        fixture.renderer.recover().unwrap();
        assert_eq!(code(fixture.renderer.finish_read_back(late)), "readback-stale");
        assert_eq!(fixture.renderer.scene().gpu.resources.devices, 1);
    });
}

#[test]
fn a_timing_capture_that_was_pending_never_gives_ticks() {
    on_every_adapter(|mut fixture| {
        let mode = if fixture.renderer.scene().gpu.has_timestamps { TimingMode::Gpu } else { TimingMode::CpuControl };
        fixture.renderer.set_timing(TimingOptions::new(mode)).unwrap();
        let [early, late] = [(); 2].map(|()| (fixture.renderer.begin_capture().unwrap(), fixture.draw().unwrap()).0);
        fixture.renderer.destroy_device();
        assert_eq!(fixture.renderer.finish_capture(early), Err(TimingFailure::DeviceLost));
        fixture.renderer.recover().unwrap();

        let (fresh, _) = (fixture.renderer.begin_capture().unwrap(), fixture.draw().unwrap());
        assert_eq!(fixture.renderer.finish_capture(late), Err(TimingFailure::StaleDeviceGeneration));
        assert_eq!(fixture.renderer.finish_capture(fresh).unwrap().generation, 2);
        let frames = fixture.renderer.scene().recovery.frames;
        assert_eq!([frames.submitted, frames.completed, frames.cancelled], [4, 3, 1]);
    });
}

#[test]
fn recovery_restores_the_accepted_frame_and_not_the_changes_since() {
    on_every_adapter(|mut fixture| {
        let before = fixture.image();
        fixture.renderer.configure(FrameSettings::new(5, 5)).unwrap();
        fixture.renderer.replace_shader("fog", "fn broken(".into()).unwrap();
        fixture.lose_and_recover().unwrap();
        assert!(fixture.image().pixels == before.pixels);
        assert_eq!(
            [code(fixture.draw()), code(fixture.renderer.recover())],
            ["gpu-validation-failed", "recover-not-needed"]
        );
    });
}

#[test]
fn losses_leave_nothing_behind_and_the_third_in_a_minute_is_final() {
    on_every_adapter(|mut fixture| {
        let seconds = Arc::new(AtomicU64::new(0));
        let clock = Arc::clone(&seconds);
        fixture.renderer.set_clock(move || Duration::from_secs(clock.load(Ordering::SeqCst)));
        let before = (fixture.image().pixels, fixture.renderer.scene().gpu.resources);
        for generation in 2..8 {
            seconds.fetch_add(30, Ordering::SeqCst);
            assert_eq!(fixture.lose_and_recover(), Ok(generation));
            assert!((fixture.image().pixels, fixture.renderer.scene().gpu.resources) == before);
        }
        seconds.fetch_add(29, Ordering::SeqCst);
        assert_eq!([code(fixture.lose_and_recover()), code(fixture.draw())], ["too-many-losses"; 2]);
        assert_eq!(fixture.renderer.scene().recovery.status, DeviceStatus::Failed);
    });
}

#[test]
fn a_busy_device_skips_frames_and_one_that_outlasts_the_wait_limit_is_lost() {
    let mut world = World::new();
    let (mesh, paint) =
        (world.add_mesh(Mesh::rectangle(9.0, 9.0)), world.add_material(Material::standard(Vec3::ONE, 0.0, 0.5)));
    world.spawn((MeshRenderer::new(mesh, paint), Transform::at(Vec3::NEG_Z)));
    world.spawn((Camera::perspective(40.0),));
    (0..256).for_each(|_| _ = world.spawn((PointLight::new(Vec3::ONE, 1.0),)));
    let renderer = Renderer::new(&Adapter::best().unwrap(), FrameSettings::new(512, 512)).unwrap();
    let (mut fixture, mut hasty) = (Fixture { world, renderer }, RecoveryPolicy::default());
    assert!((0..100).any(|_| fixture.renderer.try_draw(&[&fixture.world], Owners::default()) == Ok(None)));
    assert_eq!(fixture.renderer.scene().recovery.frames.skipped, 1);

    hasty.wait_limit = Duration::ZERO;
    fixture.renderer.set_recovery_policy(hasty);
    assert_eq!((0..100).find_map(|_| fixture.draw().err()).unwrap().code(), "gpu-timeout");
    fixture.renderer.set_recovery_policy(RecoveryPolicy::default());
    assert_eq!((fixture.renderer.recover(), fixture.image().generation), (Ok(2), 2));
}

#[test]
fn a_renderer_is_not_harmed_by_the_end_of_another_on_its_adapter() {
    let mut world = World::new();
    let (mesh, paint) = (world.add_mesh(Mesh::rectangle(9.0, 9.0)), world.add_material(Material::unlit(Vec3::ONE)));
    world.spawn((MeshRenderer::new(mesh, paint), Transform::at(Vec3::NEG_Z)));
    world.spawn((Camera::perspective(40.0),));
    for adapter in Adapter::from_environment() {
        let [mut kept, other] = [(); 2].map(|()| Renderer::new(&adapter, FrameSettings::new(1, 1)).unwrap());
        drop(other);
        kept.draw(&[&world], Owners::default()).unwrap();
        assert_eq!(kept.read_back(ColorDomain::LinearHdr).unwrap().pixels, [[1.0; 4]]);
    }
}
