use glam::{Quat, Vec3};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::rows;
use crate::{AlphaMode, Camera, Instances, Layer, Material, Mesh, MeshRenderer, Parent, Transform, Visibility};

fn view(camera: Camera) -> View {
    let mut world = World::new();
    world.spawn((camera, Transform::looking_at(Vec3::new(1.0, 2.0, 3.0), Vec3::ZERO, Vec3::Y)));
    View::extract(&world).unwrap()
}

/// All that is drawn, whatever slots it is in.
fn summary(Draws { tables, transparent, inspection }: &Draws) -> String {
    let describe = |instance: &rows::InstanceRow| {
        let (batch, transform) = (tables.batches.get(instance.batch), tables.transforms.get(instance.transform));
        let material = &tables.resolved.get(batch.material).as_ref().unwrap().0;
        let paint = (&material.words[..4], material.alpha, tables.materials.get(batch.material));
        format!(
            "{:?} {paint:?} {} {:?}",
            tables.primitives.get(batch.primitive),
            batch.is_mirrored,
            (transform.model_x, transform.normal_y)
        )
    };
    let mut all = Vec::from_iter(tables.instances.iter().filter(|row| row.is_live == 1).map(describe));
    all.sort();
    format!(
        "{all:?} {:?} {inspection:?}",
        Vec::from_iter(transparent.iter().map(|&slot| describe(tables.instances.get(slot))))
    )
}

fn assert_every_batch_has_room(tables: &Tables) {
    let mut end = 0;
    for (batch, slot) in tables.batches.iter().zip(0..).filter(|(batch, _)| batch.is_live == 1) {
        let users = tables.instances.iter().filter(|row| row.is_live == 1 && row.batch == slot).count();
        assert!((1..=batch.capacity as usize).contains(&users) && batch.first_visible >= end);
        end = batch.first_visible + batch.capacity;
    }
    assert!(end <= tables.capacity);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 256, ..ProptestConfig::default() })]

    #[test]
    fn any_edits_leave_the_same_scene_as_a_rebuild(edits in prop::collection::vec((0..20, 0..64_usize, 0.0..1.0_f32), 0..60)) {
        let mut worlds = [(); 2].map(|()| {
            let mut world = World::new();
            let (paint, late) = (world.add_material(Material::lambert(Vec3::ONE)), world.reserve_material());
            let heir = world.add_material(Material::inheriting(&paint));
            let mesh = Mesh::cuboid(Vec3::ONE).with_submeshes(&[(4, 0), (8, 1)]).unwrap().with_slots(vec![None, Some(heir)]);
            let (mesh, first) = (world.add_mesh(mesh), world.spawn(()));
            (world, mesh, [paint, late], vec![first])
        });
        let (mut kept, view, mut uploaded) = (PersistentScene::default(), view(Camera::perspective(50.0)), Arc::<Tables>::default());
        let mut device = Vec::new();
        for (frame, (kind, pick, amount)) in (1..).zip(edits) {
            let (world, mesh, materials, entities) = &mut worlds[usize::from(pick >= 48)];
            let (entity, other) = (entities[pick % entities.len()], entities[(amount * 977.0) as usize % entities.len()]);
            let (material, mut moved) = (&materials[pick % 2], Transform::at(Vec3::splat(amount)));
            moved.scale.x = if amount < 0.1 { -1.0 } else { 2.0 };
            match kind {
                0..=3 => entities.push(world.spawn((MeshRenderer::new(mesh.clone(), material.clone()), moved))),
                4 => drop(world.despawn(entity)),
                5 | 6 => drop(world.insert(entity, moved)),
                7 => world.set_material(material, Material::unlit(Vec3::splat(amount))).unwrap(),
                8 => world.set_material(material, Material::unlit(Vec3::splat(amount)).with_alpha(AlphaMode::Blend)).unwrap(),
                9 if amount < 0.1 => drop(world.insert(entity, Transform::at(Vec3::NAN))),
                9 => drop(world.remove::<MeshRenderer>(entity)),
                10..=12 => drop(world.insert(entity, Parent(other))),
                13 => drop(world.remove::<Parent>(entity)),
                14 | 15 => drop(world.insert(entity, [Visibility::Hidden, Visibility::Visible, Visibility::Inherited][pick % 3])),
                16 => drop(world.insert(entity, Instances::new((0..pick % 5).map(|at| Transform::at(Vec3::X * at as f32))))),
                17 => drop(world.insert(entity, Layer(pick as i32 % 3))),
                18 => entities.push(world.spawn((pick,))),
                _ => (0..4100).for_each(|_| drop(world.insert(entity, moved))),
            }
            if amount > 0.7 {
                continue;
            }
            let [one, other] = [&worlds[0].0, &worlds[1].0];
            let drawn = match pick % 8 { 0 => vec![one], 1 | 2 => vec![other, one], _ => vec![one, other] };
            let [kept, rebuilt] = [&mut kept, &mut PersistentScene::default()].map(|scene| scene.update(&drawn, &view, frame));
            prop_assert_eq!(kept.as_ref().map(summary).map_err(RenderError::code), rebuilt.as_ref().map(summary).map_err(RenderError::code));

            let Ok(Draws { tables, .. }) = kept else { continue };
            assert_every_batch_has_room(&tables);
            device.resize(tables.transforms.len(), Default::default());
            tables.transforms.changes_since(&uploaded.transforms).into_iter().flatten().for_each(|slot| device[slot as usize] = *tables.transforms.get(slot));
            prop_assert!(device.iter().eq(tables.transforms.iter()));
            uploaded = tables;
        }
    }

    #[test]
    fn the_frustum_keeps_a_box_with_a_point_in_view_and_drops_one_behind_the_eye(
        place in prop::array::uniform3(-12.0..12.0_f32),
        turn in prop::array::uniform3(-3.0..3.0_f32),
        scale in prop::array::uniform3(0.1..4.0_f32),
        is_flat: bool,
    ) {
        let mut camera = if is_flat { Camera::orthographic(4.0) } else { Camera::perspective(60.0) };
        (camera.near, camera.far) = (2.0, 12.0);
        let (mut world, view, mut transform) = (World::new(), view(camera), Transform::at(place.into()));
        (transform.rotation, transform.scale) = (Quat::from_scaled_axis(turn.into()), scale.into());
        let mesh = world.add_mesh(Mesh::cuboid(Vec3::ONE));
        let entity = world.spawn((MeshRenderer::with_overrides(mesh, Vec::new()), transform));
        let tables = PersistentScene::default().update(&[&world], &view, 1).unwrap().tables;
        let is_kept = Frustum::new(&view, [90, 60]).may_see(tables.primitives.get(0), tables.transforms.get(0));

        let model = world.placement(entity).unwrap();
        let points = (0..125).map(|at| view.to_view_space(model.transform_point3(DVec3::from([at % 5, at / 5 % 5, at / 25].map(f64::from)) / 4.0 - 0.5)));
        let is_seen = |point: DVec3| {
            let half = view.half_extent(90, 60) * if is_flat { 1.0 } else { -point.z };
            (2.0..12.0).contains(&-point.z) && point.truncate().abs().cmplt(half).all()
        };
        prop_assert!(is_kept || !points.clone().any(is_seen));
        prop_assert!(!is_kept || !points.clone().all(|point| point.z > 0.0));
    }
}
