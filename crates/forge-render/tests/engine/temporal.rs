use std::sync::{Arc, Mutex};

use forge_render::glam::{Quat, Vec3};
use forge_render::*;

use crate::scene::*;

const WIDE: u32 = 48;
const SLOPE: f32 = 0.23;

/// A pixel is a metre, and the wall is white below a line through the middle.
fn edge(mode: AntiAliasing, pipeline: PipelineId) -> Scene {
    let (mut scene, mut camera) = (Scene::new(), Camera::orthographic(WIDE as f32 / 2.0));
    camera.anti_aliasing = mode;
    scene.edit_camera(|own| *own = camera);
    scene.configure(|settings| (settings.width, settings.height, settings.pipeline) = (WIDE, WIDE, pipeline));
    scene.paint_wall(Material::unlit(Vec3::ONE));
    let turn = Quat::from_rotation_z(SLOPE.atan());
    let mut place = Transform::at(turn * Vec3::new(0.0, -60.0, -WALL_DISTANCE));
    (place.rotation, place.scale) = (turn, Vec3::splat(30.0));
    scene.world.insert(scene.wall, place).unwrap();
    scene
}

/// Summed over the frame, but for its sides, where a filter has no neighbours.
fn coverage_error(pixels: &[[f32; 4]]) -> f32 {
    let covered = |x: u32, y: u32| {
        let height = |strip: u32| {
            SLOPE * (x as f32 + (strip as f32 + 0.5) / 64.0 - WIDE as f32 / 2.0) - (WIDE as f32 / 2.0 - y as f32 - 1.0)
        };
        (0..64).map(|strip| height(strip).clamp(0.0, 1.0)).sum::<f32>() / 64.0
    };
    (0..WIDE)
        .flat_map(|y| (1..WIDE - 1).map(move |x| (x, y)))
        .map(|(x, y)| (pixels[(y * WIDE + x) as usize][0] - covered(x, y)).abs())
        .sum()
}

#[test]
fn a_still_edge_converges_towards_its_true_coverage() {
    for pipeline in [PipelineId::Urp, PipelineId::Hdrp] {
        let aliased = coverage_error(&edge(AntiAliasing::None, pipeline).pixels());
        let mut scene = edge(AntiAliasing::Taa, pipeline);
        let errors = Vec::from_iter((0..40).map(|_| coverage_error(&scene.pixels())));
        // Reading at uv + jitter is a tent filter, which is a third as far from true coverage as one sample is.
        assert!(
            errors[32..].iter().all(|&late| late < 0.5 * aliased && late < 0.6 * errors[0]),
            "{aliased} {errors:?}"
        );
    }
}

#[test]
fn what_a_moving_object_uncovers_shows_no_ghost() {
    let mut scene = edge(AntiAliasing::Taa, PipelineId::Urp);
    // Stripes a pixel wide, so that the clamp alone would let a grey ghost through.
    let (stripe, white) =
        (scene.world.add_mesh(Mesh::rectangle(1.0, 99.0)), scene.world.add_material(Material::unlit(Vec3::X)));
    let stripes = Instances::new((-12..12).map(|at| Transform::at(Vec3::new(2.0 * at as f32 + 0.5, 0.0, -20.0))));
    scene.world.spawn((MeshRenderer::new(stripe, white), stripes));
    let deep_inside = (40 * WIDE) as usize..(44 * WIDE) as usize;
    (0..10).for_each(|_| assert_eq!(scene.pixels()[deep_inside.start + 9][1], 1.0));

    scene.world.insert(scene.wall, Transform::at(Vec3::Y * 500.0)).unwrap();
    let (shown, raster) = (scene.pixels(), scene.renderer.read_tap(Tap::Scene).unwrap().pixels);
    let [jitter, _] = scene.renderer.scene().temporal.jitter;
    for at in deep_inside.filter(|at| (1..WIDE - 1).contains(&(*at as u32 % WIDE))) {
        let alone = raster[at][0] * (1.0 - jitter.abs()) + raster[at + 1][0] * jitter.abs();
        assert!(shown[at][1] == 0.0 && (shown[at][0] - alone).abs() < 1e-3, "{:?}", shown[at]);
    }
}

#[test]
fn only_taa_has_history_or_a_temporal_pass_and_the_passes_are_in_order() {
    let mut scene = Scene::new();
    scene.edit_camera(|camera| camera.bloom = Some(Bloom::default()));
    let glow = ["bloom-bright", "bloom-across", "bloom-down", "bloom-add", "tone"];
    for (mode, before, after, bytes) in [
        (
            AntiAliasing::Taa,
            &["urp-forward", "taa-motion", "taa-resolve"][..],
            &["encode"][..],
            4 * 8 * u64::from(SIDE * SIDE),
        ),
        (AntiAliasing::None, &["urp-forward"], &["encode"], 0),
        (AntiAliasing::Msaa, &["urp-forward", "msaa-resolve"], &["encode"], 0),
        (AntiAliasing::Fxaa, &["urp-forward"], &["fxaa", "encode"], 0),
    ] {
        scene.edit_camera(|camera| camera.anti_aliasing = mode);
        scene.draw().unwrap();
        let SceneInspection { temporal, graph, .. } = scene.renderer.scene();
        assert_eq!(
            (scene.passes(), temporal.history_bytes),
            (Vec::from_iter([before, &glow, after].concat().into_iter().map(String::from)), bytes)
        );
        assert_eq!(graph.resources.iter().any(|name| name.starts_with("taa")), bytes > 0);
        assert_eq!(
            scene.renderer.read_tap(Tap::Motion).map(drop).map_err(|error| error.code()),
            if bytes > 0 { Ok(()) } else { Err("tap-unavailable") }
        );
    }
}

#[test]
fn the_deferred_pipeline_refuses_msaa_and_draws_again_without_it() {
    let mut scene = edge(AntiAliasing::Msaa, PipelineId::Hdrp);
    assert!(matches!(scene.draw(), Err(RenderError::MsaaUnsupported { pipeline: "forgeax::hdrp", .. })));
    scene.edit_camera(|camera| camera.anti_aliasing = AntiAliasing::Fxaa);
    assert_eq!(scene.draw(), Ok(1));
}

/// Takes jitter, multisamples, and declares its coverage, each if its flag is set.
struct Forward([bool; 3]);

impl RenderPipeline for Forward {
    fn takes_jitter(&self) -> bool {
        self.0[0]
    }

    fn coverage(&self) -> Coverage {
        if self.0[2] { Coverage::Exact } else { Coverage::Undeclared }
    }

    fn build(&self, _: &mut Preparation, graph: &mut Graph) -> FeatureResult<(ColorTexture, DepthTexture)> {
        let (scene, depth) = if self.0[1] { graph.multisampled("samples", "depth") } else { graph.scene() };
        graph.add(
            Pass::new("forward").clears(scene, graph.clear_color()).clears_depth(depth).call(Call::opaque_meshes()),
        )?;
        Ok((scene, depth))
    }
}

#[test]
fn each_recovery_value_is_reached() {
    let mut scene = edge(AntiAliasing::Taa, PipelineId::Urp);
    let step =
        |scene: &mut Scene| (scene.draw().err().map(|error| error.code()), scene.renderer.scene().temporal.recovery);
    assert_eq!(
        [step(&mut scene), step(&mut scene)],
        [(None, TemporalRecovery::SeedHistory), (None, TemporalRecovery::None)]
    );

    for (name, flags, outcome) in [
        ("still", [false, false, true], (Some("taa-capability-missing"), TemporalRecovery::EnableTemporalCapabilities)),
        ("smooth", [true, true, true], (Some("taa-topology-invalid"), TemporalRecovery::FixTemporalPipelineTopology)),
        ("silent", [true, false, false], (None, TemporalRecovery::CompleteTemporalCoverage)),
        ("sound", [true, false, true], (None, TemporalRecovery::None)),
    ] {
        let pipeline = scene.renderer.register_pipeline(name, Forward(flags)).unwrap();
        scene.configure(|settings| settings.pipeline = pipeline);
        assert_eq!(step(&mut scene), outcome, "{name}");
    }

    let sound = scene.patch("taa_pass", "fn resolve", "broken");
    assert_eq!(step(&mut scene), (Some("gpu-validation-failed"), TemporalRecovery::RetryFrame));
    scene.renderer.replace_shader("taa_pass", sound).unwrap();
    assert_eq!((step(&mut scene), scene.renderer.scene().temporal.history_frames), ((None, TemporalRecovery::None), 5));

    let mut policy = RecoveryPolicy::default();
    policy.max_in_window = 0;
    scene.renderer.set_recovery_policy(policy);
    scene.renderer.destroy_device();
    assert_eq!(step(&mut scene).1, TemporalRecovery::RebuildRenderer);
}

/// Adds nothing to the scene, and has a payload of its own if its coverage is exact.
struct Haze(Mutex<Coverage>);

impl RenderFeature for Haze {
    type Frame = Vec<Program>;

    fn identity(&self) -> &'static str {
        "haze"
    }

    fn coverage(&self) -> Coverage {
        *self.0.lock().unwrap()
    }

    fn shaders(&self) -> &[(&'static str, &'static str)] {
        &[
            ("haze", "#import full_screen\n@fragment fn shade() -> @location(0) vec4f { return vec4f(0.0); }"),
            (
                "haze_motion",
                "#import full_screen\n#import motion
                @fragment fn shade() -> @location(0) vec4f { return payload(vec3f(3.0, 0.0, -7.0), vec3f(0.0, 0.0, -7.0)); }",
            ),
        ]
    }

    fn extract(&self, _: &Extraction) -> FeatureResult<Vec<Program>> {
        Ok(Vec::new())
    }

    fn prepare(&self, programs: &mut Vec<Program>, preparation: &mut Preparation) -> FeatureResult {
        *programs = vec![preparation.program("haze")?, preparation.program("haze_motion")?];
        Ok(())
    }

    fn contribute(&self, programs: &Vec<Program>, graph: &mut Graph, targets: &mut Targets) -> FeatureResult {
        graph.add(Pass::new("haze").writes(targets.scene).call(Call::draw(&programs[0]).vertex_count(3).blended()))?;
        if let Some((payload, _)) = graph.motion().filter(|_| self.coverage() == Coverage::Exact) {
            graph.add(Pass::new("haze-motion").writes(payload).call(Call::draw(&programs[1]).vertex_count(3)))?;
        }
        Ok(())
    }
}

#[test]
fn a_feature_with_no_coverage_is_named_and_its_frame_takes_no_history() {
    let fourth = |is_hazy: bool, is_forgetful: bool| {
        let mut scene = edge(AntiAliasing::Taa, PipelineId::Urp);
        (0..3).for_each(|_| drop(scene.pixels()));
        if is_hazy {
            scene.renderer.install_feature(&Arc::new(Haze(Coverage::Undeclared.into()))).unwrap();
        }
        if is_forgetful {
            scene.patch("taa_pass", "limit.x == 0.0", "true");
        }
        (scene.pixels(), scene.renderer.scene().temporal.uncovered)
    };
    let (hazy, plain, alone) = (fourth(true, false), fourth(false, false), fourth(false, true));
    assert_eq!((hazy.1, plain.1), (vec!["haze"], vec![]));
    assert!(hazy.0 == alone.0 && hazy.0 != plain.0);
}

#[test]
fn a_feature_marks_its_pixels_or_gives_its_own_motion() {
    let (mut scene, haze) = (edge(AntiAliasing::Taa, PipelineId::Hdrp), Arc::new(Haze(Coverage::Reactive.into())));
    let payload = |scene: &mut Scene| {
        scene.draw().and(scene.renderer.read_tap(Tap::Motion)).unwrap().pixels[(44 * WIDE) as usize]
    };
    assert_eq!(payload(&mut scene)[3], 0.0);
    scene.renderer.install_feature(&haze).unwrap();
    assert_eq!(payload(&mut scene)[3], 1.0);
    *haze.0.lock().unwrap() = Coverage::Exact;
    approx::assert_abs_diff_eq!(payload(&mut scene)[..], [3.0 / WIDE as f32, 0.0, 3.0, 0.0][..], epsilon = 3e-3);
    assert!(scene.renderer.scene().temporal.uncovered.is_empty());
}
