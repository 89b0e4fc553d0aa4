//! Every way that a capture can end, on a real adapter.

use glam::Vec3;

use super::TimingFailure::*;
use super::*;
use crate::*;

struct Bench {
    world: World,
    renderer: Renderer,
}

impl Bench {
    fn on(adapter: &Adapter, options: TimingOptions) -> Self {
        let mut world = World::new();
        world.spawn((Camera::perspective(50.0),));
        let (mesh, paint) =
            (world.add_mesh(Mesh::rectangle(9.0, 9.0)), world.add_material(Material::lambert(Vec3::ONE)));
        world.spawn((MeshRenderer::new(mesh, paint), Transform::at(Vec3::NEG_Z * 3.0)));
        for _ in 0..64 {
            world.spawn((PointLight::new(Vec3::ONE, 1.0),));
        }
        let settings = FrameSettings { pipeline: PipelineId::Hdrp, ..FrameSettings::new(8, 8) };
        let mut renderer = Renderer::new(adapter, settings).unwrap();
        renderer.set_timing(options).unwrap();
        Self { world, renderer }
    }

    fn new(mode: TimingMode) -> Self {
        Self::on(
            &Adapter::best().unwrap(),
            TimingOptions { timeout: Duration::from_secs(60), ..TimingOptions::new(mode) },
        )
    }

    fn submitted(&mut self) -> TimingCapture {
        let capture = self.renderer.begin_capture().unwrap();
        self.renderer.draw(&[&self.world], Owners::default()).unwrap();
        capture
    }

    fn timed(&mut self) -> Result<Timing, TimingFailure> {
        let capture = self.submitted();
        self.renderer.finish_capture(capture)
    }
}

#[test]
fn each_mode_measures_its_own_binner_and_changes_no_pixel() {
    let mut omitted = Bench::new(TimingMode::Omitted);
    assert_eq!(omitted.renderer.begin_capture().err(), Some(InvalidOptions));
    omitted.renderer.draw(&[&omitted.world], Owners::default()).unwrap();
    assert_eq!(omitted.renderer.scene().gpu.timestamp_queries, 0);
    let pixels = |bench: &mut Bench| bench.renderer.read_back(ColorDomain::LinearHdr).unwrap().pixels;

    let (mut gpu, mut cpu) = (Bench::new(TimingMode::Gpu), Bench::new(TimingMode::CpuControl));
    let (on_gpu, on_cpu) = (gpu.timed().unwrap(), cpu.timed().unwrap());
    assert!(on_gpu.gpu.unwrap().nanoseconds() > 0.0 && on_gpu.binning.is_none());
    assert!(on_cpu.gpu.is_none() && on_cpu.binning.unwrap() > Duration::ZERO);
    assert_eq!([&gpu, &cpu].map(|bench| bench.renderer.scene().gpu.timestamp_queries), [2, 0]);
    let untimed = pixels(&mut omitted);
    assert!(untimed[0][0] > 0.0 && pixels(&mut gpu) == untimed && pixels(&mut cpu) == untimed);
}

#[test]
fn a_frame_does_not_resolve_its_own_timestamps() {
    let mut bench = Bench::new(TimingMode::Gpu);
    let capture = bench.submitted();
    let ticks = capture.0.frame.get().unwrap().as_ref().ok().unwrap().stopwatch.as_ref().unwrap().readable.clone();
    ticks.map_async(wgpu::MapMode::Read, .., Result::unwrap);
    bench.renderer.read_back(ColorDomain::LinearHdr).unwrap();
    assert_eq!(*ticks.get_mapped_range(..).unwrap(), [0; 16]);
    ticks.unmap();
    assert!(bench.renderer.finish_capture(capture).unwrap().gpu.unwrap().nanoseconds() > 0.0);
}

#[test]
fn devices_with_no_real_timestamps_refuse() {
    let null = Adapter::null().unwrap();
    assert!(null.inner.features().contains(wgpu::Features::TIMESTAMP_QUERY), "the null backend claims to have them");
    for adapter in [null, Adapter::best().unwrap().limited_to_webgl2()] {
        let mut bench = Bench::on(&adapter, TimingOptions::new(TimingMode::Gpu));
        assert_eq!(bench.renderer.begin_capture().err(), Some(TimestampQueryUnsupported));
        assert_eq!(bench.renderer.time_known_load(1), Err(TimestampQueryUnsupported));
    }
}

#[test]
fn unusable_readings_are_never_published() {
    for ticks in [[0, 0], [0, 7], [7, 7], [8, 7]] {
        assert_eq!(stopwatch::interval(ticks, 1.0), Err(TimestampRangeInvalid));
    }
    for period in [0.0, -1.0, f32::NAN, f32::INFINITY] {
        assert_eq!(stopwatch::interval([1, 2], period), Err(TimestampPeriodUnavailable));
    }
    assert_eq!(stopwatch::interval([u64::MAX - 4, u64::MAX], 2.5).unwrap().nanoseconds(), 10.0);
    assert_eq!(captures::wait_failure(crate::gpu::WaitFailure::Other), QueueCompletionFailed);
}

#[test]
fn captures_are_bounded_and_a_dropped_one_frees_its_place() {
    let mut bench = Bench::new(TimingMode::Gpu);
    let options = TimingOptions::new(TimingMode::Gpu);
    for bad in [
        TimingOptions { max_pending: 0, ..options },
        TimingOptions { max_pending: 9, ..options },
        TimingOptions { timeout: Duration::ZERO, ..options },
    ] {
        assert_eq!(bench.renderer.set_timing(bad), Err(InvalidOptions));
    }
    let unused = bench.renderer.begin_capture().unwrap();
    assert_eq!(bench.renderer.begin_capture().err(), Some(CaptureAlreadyActive));
    assert_eq!(bench.renderer.finish_capture(unused), Err(QueueSubmitFailed));

    let (first, second) = (bench.submitted(), bench.submitted());
    assert_eq!(bench.renderer.begin_capture().err(), Some(CaptureCapacityExhausted));
    drop(second);
    let [later, earlier] =
        [bench.timed(), bench.renderer.finish_capture(first)].map(|timing| timing.unwrap().gpu.unwrap());
    assert!(earlier.end_ticks <= later.begin_ticks);
}

#[test]
fn a_frame_that_fails_or_has_no_such_pass_ends_its_capture() {
    let mut bench = Bench::new(TimingMode::Gpu);
    let capture = bench.renderer.begin_capture().unwrap();
    bench.renderer.draw(&[], Owners::default()).unwrap_err();
    bench.renderer.draw(&[&bench.world], Owners::default()).unwrap();
    assert_eq!(bench.renderer.finish_capture(capture), Err(QueueSubmitFailed));
    bench.renderer.configure(FrameSettings::new(8, 8)).unwrap();
    assert_eq!(bench.timed(), Err(TimestampWriteUnavailable));
}

#[test]
fn a_frame_that_outlasts_the_timeout_ends_its_capture() {
    let hasty = TimingOptions { timeout: Duration::from_nanos(1), ..TimingOptions::new(TimingMode::Gpu) };
    let mut bench = Bench::on(&Adapter::best().unwrap(), hasty);
    bench.renderer.configure(FrameSettings { pipeline: PipelineId::Hdrp, ..FrameSettings::new(768, 768) }).unwrap();
    assert_eq!(bench.timed(), Err(CaptureTimeout));
}

#[test]
fn a_pending_capture_ends_when_its_buffer_device_or_renderer_goes() {
    let mut bench = Bench::new(TimingMode::Gpu);
    let capture = bench.submitted();
    capture.0.frame.get().unwrap().as_ref().ok().unwrap().stopwatch.as_ref().unwrap().readable.destroy();
    assert_eq!(bench.renderer.finish_capture(capture), Err(ReadbackMapFailed));

    let foreign = bench.submitted();
    assert_eq!(Bench::new(TimingMode::Gpu).renderer.finish_capture(foreign), Err(StaleDeviceGeneration));

    let (lost, disposed) = (bench.submitted(), bench.submitted());
    bench.renderer.destroy_device();
    assert_eq!(bench.renderer.finish_capture(lost), Err(DeviceLost));
    assert_eq!(bench.renderer.begin_capture().err(), Some(DeviceLost));
    bench.renderer.dispose();
    assert_eq!(bench.renderer.finish_capture(disposed), Err(CaptureDisposed));
}
