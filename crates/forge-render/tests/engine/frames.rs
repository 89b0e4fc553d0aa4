use std::sync::mpsc;

use approx::assert_relative_eq;
use forge_render::glam::{Quat, Vec3, Vec4};
use forge_render::*;

use crate::scene::*;

fn fog(edit: impl FnOnce(&mut Fog)) -> Fog {
    let mut fog = Fog::default();
    edit(&mut fog);
    fog
}

#[test]
fn fog_revision_rises_and_is_reactive_only_when_values_change() {
    let mut stage = Scene::new();
    let step = |stage: &mut Scene| {
        stage.draw().unwrap();
        let fog = stage.renderer.scene().fog;
        (fog.enabled, fog.revision, fog.reactive)
    };
    assert_eq!(step(&mut stage), (false, 0, false));
    let entity = stage.world.spawn((Fog::default(),));
    assert_eq!(step(&mut stage), (true, 1, true));
    stage.assert_shows_density(0.01);
    stage.world.insert(entity, Fog::default()).unwrap();
    assert_eq!(step(&mut stage), (true, 1, false));
    stage.world.update(entity, |fog: &mut Fog| fog.density = 0.1).unwrap();
    assert_eq!(step(&mut stage), (true, 2, true));
    stage.assert_shows_density(0.1);
    stage.world.despawn(entity).unwrap();
    assert_eq!(step(&mut stage), (false, 3, true));
    assert_eq!(stage.middle(), [0.0, 0.0, 0.0, 1.0]);
}

#[test]
fn each_bad_fog_field_is_reported_once_and_keeps_the_last_known_good() {
    let mut stage = Scene::new();
    let (sender, heard) = mpsc::channel();
    stage.renderer.on_error(move |error| sender.send(error.clone()).unwrap());
    let entity = stage.world.spawn((fog(|fog| fog.density = 0.05),));
    stage.draw().unwrap();

    for (name, bad) in [
        ("color", fog(|fog| fog.color.y = -1.0)),
        ("density", fog(|fog| fog.density = f32::NAN)),
        ("height_falloff", fog(|fog| fog.height_falloff = f32::INFINITY)),
        ("max_opacity", fog(|fog| fog.max_opacity = 1.5)),
    ] {
        stage.world.insert(entity, bad).unwrap();
        stage.draw().unwrap();
        stage.draw().unwrap();
        stage.assert_shows_density(0.05);
        let failure = stage.renderer.scene().fog.failure.unwrap();
        assert!(
            matches!(failure, RenderError::FogParametersInvalid { field, entity: at, .. } if field == name && at == entity)
        );
        assert_eq!(heard.try_iter().map(|error| error.code()).collect::<Vec<_>>(), ["fog-parameters-invalid"]);
    }
    stage.world.insert(entity, fog(|fog| fog.density = 0.2)).unwrap();
    stage.draw().unwrap();
    stage.assert_shows_density(0.2);
    assert_eq!((stage.renderer.scene().fog.failure, stage.renderer.scene().fog.revision), (None, 2));
}

#[test]
fn rival_fog_entities_pick_no_winner() {
    let mut stage = Scene::new();
    let first = stage.world.spawn((fog(|fog| fog.density = 0.05),));
    stage.draw().unwrap();
    stage.world.insert(first, fog(|fog| fog.density = 0.3)).unwrap();
    for _ in 0..10 {
        stage.world.spawn((Fog::default(),));
    }
    stage.draw().unwrap();
    stage.assert_shows_density(0.05);
    let Some(RenderError::FogOwnerConflict { resource_owner, entities, omitted, .. }) =
        stage.renderer.scene().fog.failure
    else {
        panic!("no conflict was reported");
    };
    assert_eq!((resource_owner, entities.len(), omitted), (0, 8, 3));
}

#[test]
fn fog_comes_from_the_resource_owner_alone() {
    let mut stage = Scene::new();
    stage.world.spawn((fog(|fog| fog.density = 0.05),));
    let mut other = World::new();
    other.spawn((fog(|fog| fog.density = 0.2),));
    stage.renderer.draw(&[&other, &stage.world], Owners::new(1, 0)).unwrap();
    stage.assert_shows_density(0.2);
    assert_eq!(stage.renderer.draw(&[&other], Owners::new(1, 0)).unwrap_err().code(), "owner-missing");
}

#[test]
fn a_failed_frame_accepts_nothing_and_a_repair_recovers() {
    let mut stage = Scene::new();
    let entity = stage.world.spawn((fog(|fog| fog.density = 0.05),));
    stage.draw().unwrap();
    let before = stage.renderer.scene();

    let good = stage.renderer.shader_source("fog").unwrap().to_owned();
    stage.renderer.replace_shader("fog", "fn broken(".into()).unwrap();
    stage.world.insert(entity, fog(|fog| fog.density = 0.2)).unwrap();
    assert_eq!(stage.draw().unwrap_err().code(), "gpu-validation-failed");
    let after = stage.renderer.scene();
    assert_eq!((after.frame, after.fog, after.graph), (before.frame, before.fog, before.graph));
    assert_eq!((after.recovery.status, after.recovery.frames.failed), (DeviceStatus::Live, 1));
    stage.assert_shows_density(0.05);

    stage.renderer.replace_shader("fog", good).unwrap();
    assert_eq!(stage.draw(), Ok(2));
    stage.assert_shows_density(0.2);
    assert_eq!(stage.renderer.replace_shader("smog", String::new()).unwrap_err().code(), "shader-unknown");
}

#[test]
fn fog_adds_no_pass_texture_or_bind_group() {
    for pipeline in [PipelineId::Urp, PipelineId::Hdrp] {
        let (mut stage, mut settings) = (Scene::new(), FrameSettings::new(SIDE, SIDE));
        settings.pipeline = pipeline;
        stage.renderer.configure(settings).unwrap();
        let mut draw = |fog: Option<Fog>, density| {
            fog.into_iter().for_each(|fog| stage.world.insert(stage.camera, fog).unwrap());
            stage.draw().unwrap();
            stage.assert_shows_density(density);
            let scene = stage.renderer.scene();
            (scene.graph, scene.gpu.resources)
        };
        let clear = draw(None, 0.0);
        assert!(clear.0.passes.iter().all(|pass| pass.bind_groups[0] == ["view", "lights", "albedo-table"]));
        assert_eq!(draw(Some(Fog::default()), 0.01), clear);
    }
}

#[test]
fn unread_domains_are_culled() {
    let mut stage = Scene::new();
    stage.draw().unwrap();
    assert_eq!(
        Vec::from_iter(stage.renderer.scene().graph.passes.iter().map(|pass| &pass.name)),
        ["urp-forward", "tone", "encode"]
    );
    let mut settings = stage.renderer.settings().clone();
    settings.output = ColorDomain::LinearHdr;
    stage.renderer.configure(settings).unwrap();
    stage.draw().unwrap();
    assert_eq!(stage.renderer.scene().graph.resources, ["linear-hdr", "depth"]);
    assert_eq!(stage.renderer.read_back(ColorDomain::LinearLdr).unwrap_err().code(), "readback-unavailable");
}

#[test]
fn readback_has_no_padding_at_any_size_and_keeps_the_top_row_first() {
    let mut stage = Scene::new();
    stage.paint_wall(Material::unlit(Vec3::X));
    let mut upper_half = Transform::at(Vec3::new(0.0, 2.0, -5.0));
    upper_half.scale.x = 1000.0;
    stage.world.insert(stage.wall, upper_half).unwrap();
    stage.world.insert(stage.camera, Camera::orthographic(1.0)).unwrap();
    // The last size needs more than one band.
    for (width, height) in [(1, 2), (31, 4), (33, 4), (2047, 1100)] {
        stage.renderer.configure(FrameSettings::new(width, height)).unwrap();
        let frame = stage.draw().unwrap();
        let image = stage.renderer.read_back(ColorDomain::LinearLdr).unwrap();
        assert_eq!((image.frame, image.generation, image.pixels.len()), (frame, 1, (width * height) as usize));
        let (top, bottom) = image.pixels.split_at(image.pixels.len() / 2);
        assert!(top.iter().all(|&pixel| pixel == [1.0, 0.0, 0.0, 1.0]), "{width}×{height}");
        assert!(bottom.iter().all(|&pixel| pixel == [0.0, 0.0, 0.0, 1.0]), "{width}×{height}");
    }
}

#[test]
fn radiance_past_f16_is_clamped_before_it_is_stored() {
    let mut stage = Scene::new();
    stage.paint_wall(Material::unlit(Vec3::splat(1e6)));
    stage.world.update(stage.camera, |camera: &mut Camera| camera.clear_color = Vec4::new(1e6, 0.0, 0.0, 1.0)).unwrap();
    stage.draw().unwrap();
    assert_eq!(stage.middle(), [65504.0, 65504.0, 65504.0, 1.0]);
    assert_eq!(stage.renderer.read_back(ColorDomain::LinearHdr).unwrap().pixels[0], [65504.0, 0.0, 0.0, 1.0]);
}

#[test]
fn a_rotated_stretched_and_mirrored_mesh_is_lit_by_its_true_normal() {
    let mut stage = Scene::new();
    let slope =
        Mesh::new(&[[-1.0, -1.0, 1.0], [1.0, -1.0, -1.0], [0.0, 1.0, 0.0]], &[[1.0, 0.0, 1.0]; 3], vec![[0, 1, 2]]);
    let slope = stage.world.add_mesh(slope.unwrap());
    stage.world.update(stage.wall, |renderer: &mut MeshRenderer| renderer.mesh = slope).unwrap();
    stage.paint_wall(Material::lambert(Vec3::ONE));
    let reshape = |transform: &mut Transform| {
        transform.scale = Vec3::new(-2.0, 1.0, 1.0);
        transform.rotation = Quat::from_rotation_z(std::f32::consts::FRAC_PI_2);
    };
    stage.world.update(stage.wall, reshape).unwrap();
    stage.world.spawn((DirectionalLight::new(Vec3::ONE, std::f32::consts::PI, Vec3::Y * 3.0),));
    stage.draw().unwrap();
    // The normal (1, 0, 1) becomes (−1, 0, 2), and then (0, −1, 2).
    assert_relative_eq!(stage.middle()[0], 1.0 / 5_f32.sqrt(), max_relative = 1e-3);
}

#[test]
fn bad_input_is_a_coded_error_that_ends_when_it_is_corrected() {
    let mut stage = Scene::new();
    let mut foreign = World::new();
    let foreign =
        MeshRenderer::new(foreign.add_mesh(Mesh::cuboid(Vec3::ONE)), foreign.add_material(Material::unlit(Vec3::ONE)));
    let mut refuses = |code: &str, spawn: &dyn Fn(&mut World) -> Vec<Entity>| {
        let entities = spawn(&mut stage.world);
        assert_eq!(stage.draw().unwrap_err().code(), code);
        entities.into_iter().for_each(|entity| stage.world.despawn(entity).unwrap());
        stage.draw().unwrap();
    };
    refuses("camera-count-invalid", &|world| vec![world.spawn((Camera::orthographic(1.0),))]);
    refuses("component-invalid", &|world| vec![world.spawn((SpotLight::new(Vec3::ONE, 1.0, Vec3::ZERO),))]);
    refuses("component-invalid", &|world| vec![world.spawn((PointLight::new(Vec3::ONE, -1.0),))]);
    refuses("asset-missing", &|world| vec![world.spawn((foreign.clone(),))]);
    refuses("light-budget-exceeded", &|world| {
        (0..257).map(|_| world.spawn((PointLight::new(Vec3::ONE, 1.0),))).collect()
    });

    assert_eq!(stage.renderer.configure(FrameSettings::new(0, 8)).unwrap_err().code(), "target-size-invalid");
    assert_eq!(stage.world.remove::<Fog>(stage.wall).unwrap_err().code(), "entity-missing");
    assert_eq!(Mesh::new(&[[0.0; 3]], &[[1.0; 3]], vec![[0, 0, 1]]).unwrap_err().code(), "mesh-invalid");
    stage.renderer.dispose();
    stage.renderer.dispose();
    assert_eq!(stage.draw().unwrap_err().code(), "renderer-disposed");
}

#[test]
fn hdrp_draws_the_same_on_any_binner_and_when_its_lists_overflow() {
    let mut stage = Scene::new();
    stage.paint_wall(Material::lambert(Vec3::ONE));
    for _ in 0..200 {
        stage.world.spawn((PointLight::new(Vec3::ONE, std::f32::consts::PI),));
    }
    let native = Adapter::best().unwrap();
    for (adapter, binner) in [(native.clone(), Binner::Gpu), (native.limited_to_webgl2(), Binner::Cpu)] {
        stage.renderer = Renderer::new(&adapter, stage.renderer.settings().clone()).unwrap();
        let (sender, heard) = mpsc::channel();
        stage.renderer.on_error(move |error| sender.send(error.to_string()).unwrap());
        for (slices, overflows) in [(64, true), (64, true), (24, false)] {
            let mut settings = stage.renderer.settings().clone();
            (settings.pipeline, settings.cluster_grid) = (PipelineId::Hdrp, [16, 9, slices]);
            stage.renderer.configure(settings).unwrap();
            stage.draw().unwrap();
            assert_relative_eq!(stage.middle()[0], 200.0 / (WALL_DISTANCE * WALL_DISTANCE), max_relative = 1e-3);

            let SceneInspection { clusters, graph, .. } = stage.renderer.scene();
            let clusters = clusters.unwrap();
            assert_eq!((clusters.binner, clusters.failure.is_some()), (binner, overflows));
            assert_eq!(graph.passes.iter().any(|pass| pass.name == "hdrp-cluster-membership"), binner == Binner::Gpu);
        }
        assert_eq!(Vec::from_iter(heard.try_iter()), ["the light lists need 1843200 entries, and hold 1048576"]);
    }

    for _ in 0..57 {
        stage.world.spawn((PointLight::new(Vec3::ONE, 1.0),));
    }
    assert_eq!(stage.draw().unwrap_err().code(), "hdrp-light-budget-exceeded");
    let mut settings = stage.renderer.settings().clone();
    settings.cluster_grid[1] = 65;
    assert_eq!(stage.renderer.configure(settings).unwrap_err().code(), "hdrp-grid-invalid");
}

#[test]
fn the_null_backend_is_never_chosen_and_gives_no_pixels() {
    assert!(Adapter::from_environment().iter().all(|adapter| adapter.info().backend != Backend::Null));
    let mut stage = Scene::new();
    stage.renderer = Renderer::new(&Adapter::null().unwrap(), FrameSettings::new(SIDE, SIDE)).unwrap();
    stage.draw().unwrap();
    assert_eq!(stage.renderer.read_back(ColorDomain::LinearHdr).unwrap_err().code(), "null-backend");
    assert_eq!(stage.renderer.read_clusters().unwrap_err().code(), "clusters-unavailable");
}
