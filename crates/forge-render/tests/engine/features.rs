use std::sync::{Arc, Mutex};

use forge_render::glam::Vec4;
use forge_render::*;

use crate::scene::*;

const ADD: &str = "#import full_screen
    @group(1) @binding(0) var<uniform> amount: vec4f;
    @fragment fn shade() -> @location(0) vec4f { return vec4f(amount.x, 0.0, 0.0, 0.0); }";
const COUNT: &str = "@group(1) @binding(0) var<storage, read_write> total: atomic<u32>;
    @compute @workgroup_size(4) fn count() { atomicAdd(&total, 1u); }";
const SHOW: &str = "#import full_screen
    @group(1) @binding(0) var<storage> total: u32;
    @group(1) @binding(1) var scene: texture_2d<f32>;
    @fragment fn shade(@builtin(position) at: vec4f) -> @location(0) vec4f { return textureLoad(scene, vec2i(at.xy), 0) + f32(total); }";

#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Slip {
    #[default]
    None,
    Extract,
    Panic,
    Shader,
    Unbound,
    Samples,
    Feedback,
    OldTarget,
}

/// Adds 1 to red.
#[derive(Default)]
struct Add {
    slip: Mutex<Slip>,
    first_target: Mutex<Option<ColorTexture>>,
}

impl RenderFeature for Add {
    type Frame = (Slip, Vec<Call>);

    fn identity(&self) -> &'static str {
        "add"
    }

    fn shaders(&self) -> &[(&'static str, &'static str)] {
        &[("add", ADD), ("unsound", "fn broken(")]
    }

    fn extract(&self, _: &Extraction) -> FeatureResult<Self::Frame> {
        let slip = *self.slip.lock().unwrap();
        assert_ne!(slip, Slip::Panic);
        if slip == Slip::Extract { Err("no".into()) } else { Ok((slip, Vec::new())) }
    }

    fn prepare(&self, (slip, calls): &mut Self::Frame, preparation: &mut Preparation) -> FeatureResult {
        let call = Call::draw(&preparation.program(if *slip == Slip::Shader { "unsound" } else { "add" })?)
            .vertex_count(3)
            .blended();
        calls.push(if *slip == Slip::Unbound { call } else { call.bind("amount", &preparation.floats(&[1.0])) });
        Ok(())
    }

    fn contribute(&self, (slip, calls): &Self::Frame, graph: &mut Graph, targets: &mut Targets) -> FeatureResult {
        let first = *self.first_target.lock().unwrap().get_or_insert(targets.scene);
        let (pass, (_, many_samples)) = (Pass::new("add").calls(calls.clone()), graph.multisampled("color", "depth"));
        Ok(graph.add(match slip {
            // Only wgpu finds that the depth buffer has more samples than the colour.
            Slip::Samples => pass.writes(targets.scene).clears_depth(many_samples),
            Slip::Feedback => pass.clears(targets.scene, Vec4::ZERO),
            Slip::OldTarget => pass.writes(first),
            _ => pass.writes(targets.scene),
        })?)
    }
}

/// Counts 8 threads on the GPU, and adds that to the scene.
struct Count(&'static str);

impl RenderFeature for Count {
    type Frame = Vec<Program>;

    fn identity(&self) -> &'static str {
        self.0
    }

    fn requires(&self) -> &[Capability] {
        &[Capability::Compute]
    }

    fn shaders(&self) -> &[(&'static str, &'static str)] {
        &[("count", COUNT), ("show", SHOW)]
    }

    fn extract(&self, _: &Extraction) -> FeatureResult<Self::Frame> {
        Ok(Vec::new())
    }

    fn prepare(&self, programs: &mut Self::Frame, preparation: &mut Preparation) -> FeatureResult {
        programs.extend([preparation.program("count")?, preparation.program("show")?]);
        Ok(())
    }

    /// The reader is added first, so only reflection can put the two in order.
    fn contribute(&self, programs: &Self::Frame, graph: &mut Graph, targets: &mut Targets) -> FeatureResult {
        let (total, shown) = (graph.buffer("total", 1), graph.color("shown"));
        let show = Call::draw(&programs[1]).bind("total", total).bind("scene", targets.scene).vertex_count(3);
        graph.add(Pass::new("show").clears(shown, Vec4::ZERO).call(show))?;
        graph.add(Pass::new("count").call(Call::dispatch(&programs[0], "count", [2, 1, 1]).bind("total", total)))?;
        targets.scene = shown;
        Ok(())
    }
}

/// Forward shading. With `false`, it never clears its target.
struct Forward(bool);

impl RenderPipeline for Forward {
    fn build(&self, _: &mut Preparation, graph: &mut Graph) -> FeatureResult<(ColorTexture, DepthTexture)> {
        let ((samples, depth), pass) = (graph.multisampled("samples", "depth"), Pass::new("mine"));
        let pass = if self.0 { pass.clears(samples, graph.clear_color()) } else { pass.writes(samples) };
        graph.add(pass.clears_depth(depth).call(Call::opaque_meshes()))?;
        Ok((graph.resolve("resolve", samples), depth))
    }
}

fn states(scene: &Scene) -> Vec<FeatureState> {
    scene.renderer.scene().features.iter().map(|feature| feature.state).collect()
}

#[test]
fn each_failure_leaves_out_only_its_feature_and_ends_when_it_is_mended() {
    let (mut scene, add) = (Scene::new(), Arc::new(Add::default()));
    scene.renderer.install_feature(&add).and(scene.renderer.install_feature(&Arc::new(Count("count")))).unwrap();
    let heard = scene.listen();
    assert_eq!(scene.red(), Ok(9.0));
    for (slip, code) in [
        (Slip::Extract, "render-feature-stage-failed"),
        (Slip::Panic, "render-feature-stage-failed"),
        (Slip::Shader, "render-feature-preparation-failed"),
        (Slip::Unbound, "render-feature-draw-recording-failed"),
        (Slip::Samples, "render-feature-draw-recording-failed"),
        (Slip::Feedback, "render-feature-pass-order-conflict"),
        (Slip::OldTarget, "render-feature-prepared-state-mismatch"),
    ] {
        *add.slip.lock().unwrap() = slip;
        assert_eq!((scene.red(), scene.red(), heard()), (Ok(8.0), Ok(8.0), vec![code]), "{slip:?}");
        assert_eq!(states(&scene), [FeatureState::Failed, FeatureState::Active]);
        *add.slip.lock().unwrap() = Slip::None;
        assert_eq!((scene.red(), states(&scene)), (Ok(9.0), vec![FeatureState::Active; 2]));
    }
}

#[test]
fn an_identity_is_installed_once_and_uninstalling_frees_all_that_it_had() {
    let (mut scene, count) = (Scene::new(), Arc::new(Count("count")));
    let settled = |scene: &mut Scene| (scene.red(), scene.red(), scene.renderer.scene().gpu.resources);
    let bare = settled(&mut scene);
    scene.renderer.install_feature(&count).and(scene.renderer.install_feature(&count)).unwrap();
    for rival in ["count", "with the same modules"] {
        assert_eq!(
            scene.renderer.install_feature(&Arc::new(Count(rival))).unwrap_err().code(),
            "render-feature-registration-conflict"
        );
    }
    assert_eq!(scene.red(), Ok(8.0));
    assert!(scene.renderer.set_feature_enabled("count", false));
    assert_eq!((scene.red(), states(&scene)), (Ok(0.0), vec![FeatureState::Disabled]));
    scene.renderer.set_feature_enabled("count", true);

    scene.draw().unwrap();
    assert!(scene.renderer.uninstall_feature("count") && !scene.renderer.uninstall_feature("count"));
    assert_eq!(
        (scene.middle()[0], states(&scene)),
        (8.0, vec![FeatureState::Disposed]),
        "submitted work is not spoilt"
    );
    assert_eq!(settled(&mut scene), bare);
    scene.renderer.install_feature(&Arc::new(Count("count"))).unwrap();
    assert_eq!((scene.red(), states(&scene)), (Ok(8.0), vec![FeatureState::Active]));
}

#[test]
fn a_feature_is_disabled_on_a_device_that_lacks_what_it_needs() {
    let (mut scene, count, native) = (Scene::new(), Arc::new(Count("count")), Adapter::best().unwrap());
    for (adapter, red, codes) in
        [(native.clone().limited_to_webgl2(), 0.0, vec!["render-feature-capability-missing"]), (native, 8.0, vec![])]
    {
        scene.renderer = Renderer::new(&adapter, FrameSettings::new(SIDE, SIDE)).unwrap().with_feature(&count).unwrap();
        let heard = scene.listen();
        assert_eq!((scene.red(), states(&scene)[0] == FeatureState::Disabled, heard()), (Ok(red), red == 0.0, codes));
    }
}

#[test]
fn features_outlast_a_change_of_pipeline_and_the_loss_of_the_device() {
    let (mut scene, mut settings) = (Scene::new(), FrameSettings::new(SIDE, SIDE));
    scene.renderer.install_feature(&Arc::new(Count("count"))).unwrap();
    scene.paint_wall(Material::unlit(glam::Vec3::ONE));
    settings.pipeline = PipelineId::Custom("mine");
    assert_eq!(scene.renderer.configure(settings.clone()).unwrap_err().code(), "pipeline-unknown");
    let [broken, mine] = [("broken", false), ("mine", true)]
        .map(|(id, is_sound)| scene.renderer.register_pipeline(id, Forward(is_sound)).unwrap());
    assert_eq!(
        scene.renderer.register_pipeline("forgeax::urp", Forward(true)).unwrap_err().code(),
        "render-feature-registration-conflict"
    );
    for (pipeline, red) in [(PipelineId::Hdrp, Ok(9.0)), (broken, Err("pipeline-failed")), (mine, Ok(9.0))] {
        settings.pipeline = pipeline;
        scene.renderer.configure(settings.clone()).unwrap();
        assert_eq!(scene.red(), red);
    }
    let passes = Vec::from_iter(scene.renderer.scene().graph.passes.into_iter().map(|pass| pass.name));
    assert_eq!(passes, ["count", "mine", "resolve", "show", "tone", "encode"]);

    let before = scene.renderer.read_back(ColorDomain::LinearHdr).unwrap().pixels;
    assert!(before.iter().any(|pixel| pixel[0] > 8.0 && pixel[0] < 9.0), "the wall's edge is smoothed");
    scene.renderer.destroy_device();
    assert_eq!((scene.red(), scene.renderer.recover()), (Err("device-lost"), Ok(2)));
    assert_eq!(scene.renderer.read_back(ColorDomain::LinearHdr).unwrap().pixels, before);
    assert_eq!(scene.red(), Ok(9.0));
}

#[test]
fn draw_refuses_between_releasing_and_restoring_the_surface() {
    let mut scene = Scene::new();
    (0..2).for_each(|_| scene.renderer.release_surface());
    assert_eq!(scene.red(), Err("surface-released"));
    (0..2).for_each(|_| scene.renderer.restore_surface());
    assert_eq!(scene.red(), Ok(0.0));
}

#[test]
fn a_window_with_no_handle_is_refused_and_drawing_goes_on() {
    use wgpu::rwh::{DisplayHandle, HandleError, HasDisplayHandle, HasWindowHandle, WindowHandle};
    struct Closed;
    impl HasWindowHandle for Closed {
        fn window_handle(&self) -> Result<WindowHandle<'_>, HandleError> {
            Err(HandleError::Unavailable)
        }
    }
    impl HasDisplayHandle for Closed {
        fn display_handle(&self) -> Result<DisplayHandle<'_>, HandleError> {
            Err(HandleError::Unavailable)
        }
    }
    let mut scene = Scene::new();
    assert_eq!(scene.renderer.attach_window(Arc::new(Closed)).unwrap_err().code(), "surface-unavailable");
    assert_eq!(scene.red(), Ok(0.0));
}

#[test]
fn the_profiler_records_only_while_it_is_asked_to_and_only_so_much() {
    let mut scene = Scene::new();
    scene.draw().unwrap();
    scene.renderer.begin_profile(2);
    (0..5).for_each(|_| _ = scene.draw().unwrap());
    let profile = scene.renderer.end_profile();
    let phases = [2, 3].map(|frame| [Phase::Extract, Phase::Prepare, Phase::Record].map(|phase| (frame, phase)));
    assert_eq!(Vec::from_iter(profile.samples.iter().map(|sample| (sample.frame, sample.phase))), phases.concat());
    assert_eq!(profile.dropped_frames, 3);
    scene.draw().unwrap();
    assert_eq!(scene.renderer.end_profile(), Profile::default());
}
