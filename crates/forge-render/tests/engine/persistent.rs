use forge_render::glam::Vec3;
use forge_render::*;

use crate::scene::*;

const ROW_BYTES: u64 = 144;

/// With 300 red boxes in a line that starts in front of the wall, and leaves the view after the fifth.
fn crowd(lane: Lane) -> (Scene, Vec<Entity>, Handle<Material>) {
    let mut scene = Scene::new();
    scene.configure(|settings| settings.lane = lane);
    let (mesh, red) =
        (scene.world.add_mesh(Mesh::cuboid(Vec3::splat(0.5))), scene.world.add_material(Material::unlit(Vec3::X)));
    let spawn = |at: u16| {
        scene
            .world
            .spawn((MeshRenderer::new(mesh.clone(), red.clone()), Transform::at(Vec3::new(at.into(), 0.0, -7.5))))
    };
    let boxes = (0..300).map(spawn).collect();
    (scene, boxes, red)
}

fn counters(scene: &mut Scene) -> PersistentInspection {
    scene.draw().unwrap();
    scene.renderer.scene().persistent
}

#[test]
fn a_frame_costs_only_what_changed_and_gameplay_components_cost_nothing() {
    for lane in [Lane::Gpu, Lane::Cpu] {
        let (mut scene, boxes, red) = crowd(lane);
        assert_eq!(counters(&mut scene).last_rebuild, Some(RebuildReason::Attached));
        let cost = |scene: &mut Scene| {
            let PersistentInspection { entities_walked, upload_ranges, upload_bytes, .. } = counters(scene);
            (entities_walked, upload_ranges, upload_bytes)
        };
        for score in 0..5000 {
            let thought = scene.world.spawn((score,));
            scene.world.insert(boxes[0], score).and(scene.world.despawn(thought)).unwrap();
        }
        assert_eq!(cost(&mut scene), (0, 0, 0));

        [7, 8, 9, 200].into_iter().for_each(|at| scene.world.insert(boxes[at], Transform::at(Vec3::Y * 50.0)).unwrap());
        assert_eq!([cost(&mut scene), cost(&mut scene)], [(4, 2, 4 * ROW_BYTES), (0, 0, 0)]);

        scene.world.set_material(&red, Material::unlit(Vec3::splat(0.25))).unwrap();
        let (walked, _, bytes) = cost(&mut scene);
        assert_eq!((walked, bytes < 1024, scene.middle()[0]), (0, true, 0.25));

        (0..5000).for_each(|_| scene.world.insert(boxes[0], Transform::at(Vec3::Y * 50.0)).unwrap());
        let PersistentInspection { last_rebuild, rebuilds, delta_frames, no_change_frames, upload_bytes, .. } =
            counters(&mut scene);
        assert_eq!(
            (last_rebuild, rebuilds, delta_frames, no_change_frames),
            (Some(RebuildReason::JournalOverflow), 2, 2, 2)
        );
        // One row, and the parameters of both materials.
        assert_eq!((upload_bytes < 10 * ROW_BYTES, scene.middle()[0]), (true, 0.0));
    }
}

#[test]
fn each_row_is_in_one_lane_and_a_device_with_no_compute_draws_the_same_picture() {
    let (mut scene, ..) = crowd(Lane::Auto);
    let lanes = |scene: &Scene| {
        let PersistentInspection { gpu_state, candidates, cpu_rows, .. } = scene.renderer.scene().persistent;
        (gpu_state, candidates, cpu_rows)
    };
    let picture = scene.pixels();
    assert_eq!(lanes(&scene), (GpuSceneState::Resident, 301, 0));
    assert_eq!(scene.passes()[..4], ["scene-reset", "scene-cull", "scene-finalize", "urp-forward"]);
    let Culling { candidates, visible, overflowed, .. } = scene.renderer.read_culling().unwrap();
    assert_eq!((candidates, visible, overflowed), (301, 6, 0));

    scene.configure(|settings| settings.lane = Lane::Cpu);
    assert_eq!((scene.pixels(), lanes(&scene)), (picture.clone(), (GpuSceneState::Inactive, 0, 301)));
    assert_eq!(scene.renderer.read_culling().unwrap_err().code(), "culling-unavailable");
    scene.configure(|settings| settings.lane = Lane::GpuOcclusion);
    assert_eq!(scene.pixels(), picture);

    scene.renderer =
        Renderer::new(&Adapter::best().unwrap().limited_to_webgl2(), FrameSettings::new(SIDE, SIDE)).unwrap();
    assert_eq!((scene.pixels(), lanes(&scene)), (picture, (GpuSceneState::Unsupported, 0, 301)));
}

#[test]
fn a_list_that_overflows_is_flagged() {
    let (mut scene, ..) = crowd(Lane::Gpu);
    scene.patch("cull_pass", ".chosen, 0u)", ".chosen, 100u)");
    scene.draw().unwrap();
    assert!(scene.renderer.read_culling().unwrap().overflowed > 0);
}

#[test]
fn recovery_restores_the_last_accepted_tables_and_not_those_of_an_aborted_frame() {
    let (mut scene, boxes, _) = crowd(Lane::Gpu);
    let (picture, state) = (scene.pixels(), |scene: &Scene| scene.renderer.scene().persistent.gpu_state);
    scene.world.despawn(boxes[0]).and(scene.world.insert(boxes[1], Transform::at(Vec3::NAN))).unwrap();
    assert_eq!(scene.red(), Err("component-invalid"));

    scene.renderer.destroy_device();
    assert_eq!((scene.red(), state(&scene)), (Err("device-lost"), GpuSceneState::RebuildPending));
    scene.renderer.recover().unwrap();
    assert_eq!(
        (scene.renderer.read_back(ColorDomain::LinearHdr).unwrap().pixels, state(&scene)),
        (picture, GpuSceneState::Resident)
    );

    scene.world.despawn(boxes[1]).unwrap();
    assert_eq!((scene.red(), scene.renderer.scene().persistent.rebuilds), (Ok(0.0), 1));
    scene.renderer.dispose();
    assert_eq!(state(&scene), GpuSceneState::Error);
}

#[test]
fn a_world_keeps_its_identity_in_any_order_and_loses_it_at_detach() {
    let (Scene { world: one, mut renderer, .. }, other) = (Scene::new(), World::new());
    let mut identities = |worlds: &[&World], owner| {
        renderer.draw(worlds, Owners::new(owner, owner)).unwrap();
        renderer.scene().persistent.worlds
    };
    assert_eq!(identities(&[&one, &other], 0), [1, 2]);
    assert_eq!(identities(&[&other, &one], 1), [2, 1]);
    assert_eq!(identities(&[&one], 0), [1]);
    assert_eq!(identities(&[&other, &one], 1), [3, 1]);
}
