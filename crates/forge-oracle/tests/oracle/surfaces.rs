//! Normal maps, back faces, vertex colours, emission, scale, skins and morphs, against values worked by hand.

use approx::assert_abs_diff_eq;
use forge_oracle::scene::Scene;
use forge_oracle::{Convention, Fault, Oracle};
use glam::{DVec3, Vec2, Vec3, vec2};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

/// Codes 191, 204 and 230 as a direction, before it is normalised.
const TILT: [f64; 3] = [127.0 / 255.0, 0.6, 205.0 / 255.0];

/// From +Z or −Z, with x and y from −1 to 1 in 8×8 pixels.
fn scene(object: Value, side: f64) -> Scene {
    let scene = json!({
        "width": 8, "height": 8,
        "camera": { "type": "orthographic", "position": [0, 0, 5.0 * side], "halfHeight": 1 },
        "textures": [{ "name": "tilt", "rows": ["bfcce6"] }],
        "objects": [object],
        "lights": [{ "type": "directional", "direction": [-0.3, -0.5, -side] }],
    });
    serde_json::from_value(scene).unwrap()
}

/// It faces +Z, with u along +X and v down.
fn square(material: Value) -> Value {
    json!({
        "mesh": {
            "positions": [[-1, -1, 0], [1, -1, 0], [1, 1, 0], [-1, 1, 0]],
            "normals": ([[0, 0, 1]; 4]),
            "uvs": [[0, 1], [1, 1], [1, 0], [0, 0]],
            "indices": [[0, 1, 2], [0, 2, 3]],
        },
        "material": material,
    })
}

fn mapped_square() -> Value {
    square(
        json!({ "type": "standard", "doubleSided": true, "normalTexture": { "name": "tilt", "colorSpace": "linear" } }),
    )
}

fn oracle(scene: &Scene) -> Oracle {
    Oracle::new(scene, Convention::THREE_WEBGPU).unwrap()
}

#[track_caller]
fn assert_normal(oracle: &Oracle, direction: [f64; 3]) {
    let normal = oracle.explain(4, 2).surface.unwrap().normal;
    assert_abs_diff_eq!(normal[..], DVec3::from(direction).normalize().to_array()[..], epsilon = 1e-6);
}

fn accepts(oracle: &Oracle, [x, y]: [u32; 2], radiance: [f64; 4]) -> bool {
    let mut is_accepted = false;
    oracle.scan(y, x..x + 1, |_, all| {
        let fits = |low: [f64; 3], high: [f64; 3]| (0..3).all(|at| (low[at]..=high[at]).contains(&radiance[at]));
        is_accepted = all.iter().any(|one| fits(one.radiance.low(), one.radiance.high()));
    });
    is_accepted
}

#[track_caller]
fn assert_caught(oracle: &Oracle, fault: Fault) {
    assert!(accepts(oracle, [4, 2], oracle.radiance(4, 2)));
    assert!(!accepts(oracle, [4, 2], oracle.with_faults(&[fault]).radiance(4, 2)), "{fault:?} passes");
}

#[test]
fn green_is_up_the_image_and_a_back_negates_the_whole_frame_wherever_tangents_come_from() {
    let mut with_tangents = mapped_square();
    with_tangents["mesh"]["tangents"] = json!(([[1, 0, 0, 1]; 4]));
    let mut quad = mapped_square();
    quad.as_object_mut().unwrap().remove("mesh");
    quad["quad"] = json!({ "center": [0, 0, 0], "u": [1, 0, 0], "v": [0, 1, 0] });
    for object in [mapped_square(), with_tangents, quad] {
        for convention in [Convention::THREE_WEBGPU, Convention::BEVY, Convention::GLTF_SPEC] {
            let [front, back] = [1.0, -1.0].map(|side| Oracle::new(&scene(object.clone(), side), convention).unwrap());
            assert_normal(&front, TILT);
            assert_normal(&back, TILT.map(|part| -part));
            assert_normal(&back.with_faults(&[Fault::BackFaceUnflipped]), TILT);
            assert_caught(&front, Fault::NormalGreenFlipped);
            assert_caught(&front, Fault::NormalMapMissing);
        }
    }
}

#[test]
fn a_tangents_w_turns_the_bitangent_and_normal_scale_leaves_z() {
    let mut object = mapped_square();
    object["mesh"]["tangents"] = json!(([[1, 0, 0, -1]; 4]));
    object["material"]["normalScale"] = json!(0.5);
    let oracle = oracle(&scene(object, 1.0));
    assert_normal(&oracle, [TILT[0] / 2.0, -TILT[1] / 2.0, TILT[2]]);
    assert_caught(&oracle, Fault::TangentSignIgnored);
}

#[test]
fn a_mirror_keeps_fronts_and_mirrors_the_bitangent_only_by_convention() {
    let mut object = mapped_square();
    object["material"]["doubleSided"] = json!(false);
    object["mesh"]["tangents"] = json!(([[1, 0, 0, 1]; 4]));
    object["pose"] = json!({ "scale": [-1, 1, 1] });
    let scene = scene(object, 1.0);
    assert_normal(&oracle(&scene), [-TILT[0], -TILT[1], TILT[2]]);
    assert_normal(&Oracle::new(&scene, Convention::BABYLON).unwrap(), [-TILT[0], TILT[1], TILT[2]]);
}

#[test]
fn normals_go_through_the_inverse_transpose() {
    let mut object = square(json!({ "type": "lambert" }));
    object["mesh"]["normals"] = json!(([[1, 0, 1]; 4]));
    object["matrix"] = json!([[2, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, 0]]);
    let oracle = oracle(&scene(object, 1.0));
    assert_normal(&oracle, [0.5, 0.0, 1.0]);
    assert_normal(&oracle.with_faults(&[Fault::NormalMatrixPlain]), [2.0, 0.0, 1.0]);
    assert_caught(&oracle, Fault::NormalMatrixPlain);
}

#[test]
fn a_vertex_is_morphed_then_skinned_then_placed() {
    let mut object = square(json!({ "type": "lambert" }));
    object["mesh"]["morphTargets"] = json!([{ "positions": ([[1, 0, 0]; 4]) }]);
    object["mesh"]["joints"] = json!(([[0, 0, 0, 1]; 4]));
    object["mesh"]["weights"] = json!(([[0.75, 0.0, 0.0, 0.25]; 4]));
    object["morphWeights"] = json!([0.5]);
    object["skin"] = json!([[[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, 0]], [[5, 0, 0, 0], [0, 1, 0, 4], [0, 0, 1, 0]]]);
    object["matrix"] = json!([[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, -1]]);
    let scene = scene(object, 1.0);
    let part = &scene.parts()[0];
    assert_eq!(scene.all_triangles(&scene.objects[0]).0.positions[0], [-1.0, -1.0, 0.0]);
    assert_eq!(scene.local_triangles(part).positions[0], [-1.0, 0.0, 0.0]);
    assert_eq!(scene.triangles(part).positions[0], [-1.0, 0.0, -1.0]);

    // With the weights reversed, it starts at y = 2.
    let oracle = oracle(&scene);
    let sample = oracle.sample(4, 2).unwrap();
    assert!(oracle.shade(&sample).is_subject);
    assert!(!oracle.with_faults(&[Fault::WeightsReversed]).shade(&sample).is_subject);
}

#[test]
fn vertex_colours_are_linear_and_multiply_the_materials() {
    let mut object = square(json!({ "type": "unlit", "color": [0.5, 1, 1] }));
    object["mesh"]["colors"] = json!([[0, 0.5, 1, 1], [1, 0.5, 1, 1], [1, 0.5, 1, 1], [0, 0.5, 1, 1]]);
    let oracle = oracle(&scene(object, 1.0));
    assert_abs_diff_eq!(oracle.radiance(4, 2)[..], [0.5 * 4.5 / 8.0, 0.5, 1.0, 1.0], epsilon = 1e-9);
    let decoded = oracle.with_faults(&[Fault::VertexColorsAsSrgb]).radiance(4, 2);
    assert_abs_diff_eq!(decoded[..], [0.5 * 4.5 / 8.0, 0.21404, 1.0, 1.0], epsilon = 1e-5);
}

#[test]
fn emission_adds_its_factor_times_its_texel_and_occlusion_changes_nothing() {
    let slot = json!({ "name": "tilt", "colorSpace": "linear" });
    let plain = oracle(&scene(square(json!({ "type": "standard" })), 1.0)).radiance(4, 2);
    let material =
        json!({ "type": "standard", "emissive": [0, 5, 0], "emissiveTexture": slot, "occlusionTexture": slot });
    let oracle = oracle(&scene(square(material), 1.0));
    assert_abs_diff_eq!(oracle.radiance(4, 2)[..], [plain[0], plain[1] + 4.0, plain[2], 1.0], epsilon = 1e-9);
    assert_caught(&oracle, Fault::EmissionMissing);
}

#[test]
fn a_blended_part_draws_its_backs_before_its_fronts() {
    let object = json!({
        "mesh": {
            "positions": [[-9, -9, 0], [9, -9, 0], [0, 9, 0], [-9, -9, 1], [0, 9, 1], [9, -9, 1]],
            "colors": [[1, 0, 0, 1], [1, 0, 0, 1], [1, 0, 0, 1], [0, 1, 0, 1], [0, 1, 0, 1], [0, 1, 0, 1]],
        },
        "material": { "type": "unlit", "doubleSided": true, "alpha": { "mode": "blend", "opacity": 0.5 } },
    });
    assert_abs_diff_eq!(oracle(&scene(object, 1.0)).radiance(4, 2)[..], [0.5, 0.25, 0.0, 1.0], epsilon = 1e-9);
}

#[test]
fn a_wrong_attribute_or_matrix_is_refused_by_name() {
    let identity = json!([[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, 0]]);
    for (path, value, field) in [
        (&["mesh", "tangents"][..], json!(([[1, 0, 0, 0]; 4])), "mesh.tangents[0]"),
        (&["mesh", "colors"], json!([[1, 1, 1, 1]]), "mesh.colors"),
        (&["mesh", "joints"], json!(([[0, 0, 0, 0]; 4])), "mesh.joints"),
        (&["morphWeights"], json!([1]), "morphWeights"),
        (&["skin"], json!([identity]), "skin"),
        (&["matrix"], json!(([[1, 0, 0, 0]; 3])), "matrix"),
        (&["pose", "scale"], json!([1, 0, 1]), "pose.scale"),
    ] {
        let mut object = square(json!({ "type": "lambert" }));
        *path.iter().fold(&mut object, |parent, key| &mut parent[key]) = value;
        assert_eq!(scene(object, 1.0).validate().unwrap_err().field, format!("objects[0].{field}"));
    }
}

/// A normal-mapped sphere in perspective, with a lamp close by.
fn globe(rows: &[String], turn: [f64; 3], roughness: f64) -> Scene {
    let map = json!({ "name": "bumps", "colorSpace": "linear" });
    let scene = json!({
        "width": 8, "height": 8,
        "camera": { "position": [0, 0, 3], "fovYDeg": 30 },
        "textures": [{ "name": "bumps", "rows": rows }],
        "objects": [{
            "sphere": { "center": [0, 0, 0], "radius": 1, "segments": 6, "rings": 4 },
            "pose": { "rotationDeg": turn, "scale": [1.2, 0.9, -1] },
            "material": { "type": "standard", "metalness": 0.5, "roughness": roughness, "normalTexture": map },
        }],
        "lights": [{ "type": "point", "position": [0.5, 0.5, 2] }],
    });
    serde_json::from_value(scene).unwrap()
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, cases: 64, ..ProptestConfig::default() })]

    #[test]
    fn a_mapped_surface_is_accepted_wherever_in_its_box_a_pixel_samples(
        texels in prop::array::uniform4(prop::array::uniform4([64_u8..192, 64..192, 192..255])),
        turn in [0.0..360.0, 0.0..360.0, 0.0..360.0],
        roughness in 0.1..1.0,
        offset in [-0.0625..0.0625, -0.0625..0.0625],
    ) {
        let rows = texels.map(|row| row.map(|[red, green, blue]| format!("{red:02x}{green:02x}{blue:02x}")).join(" "));
        for convention in [Convention::THREE_WEBGPU, Convention::BEVY] {
            let oracle = Oracle::new(&globe(&rows, turn, roughness), convention).unwrap();
            let moved = oracle.with_faults(&[Fault::PixelOffset(offset)]);
            for (x, y) in (0..8).flat_map(|y| (0..8).map(move |x| (x, y))) {
                prop_assert!(accepts(&oracle, [x, y], moved.radiance(x, y)), "({x}, {y})");
            }
        }
    }

    #[test]
    fn the_derivative_frame_is_what_threes_shader_finds_in_f32(
        uvs in prop::array::uniform3([-1.0_f32..1.0, -1.0..1.0]),
        slope in [-0.5_f32..0.5, -0.5..0.5],
        lean in [-0.5_f32..0.5, -0.5..0.5],
    ) {
        let [first, second, third] = uvs.map(Vec2::from);
        prop_assume!((second - first).perp_dot(third - first).abs() > 0.05);
        let on_plane = |point: Vec2| point.extend(point.dot(slope.into()));
        let normal = Vec2::from(lean).extend(1.0).normalize();
        let mut object = mapped_square();
        let positions = [vec2(-2.0, -2.0), vec2(6.0, -2.0), vec2(-2.0, 6.0)].map(|corner| on_plane(corner).to_array());
        object["mesh"] = json!({ "positions": positions, "uvs": uvs, "normals": ([normal.to_array(); 3]) });

        // getTangentFrame, for steps of a quarter metre. GLTFLoader then negates normalScale.y.
        let (q0, q1) = (on_plane(Vec2::X / 4.0), on_plane(Vec2::Y / 4.0));
        let (st0, st1) = ((second - first) / 32.0, (third - first) / 32.0);
        let tangent = q1.cross(normal) * st0.x + normal.cross(q0) * st1.x;
        let bitangent = q1.cross(normal) * st0.y + normal.cross(q0) * st1.y;
        let scale = tangent.length().max(bitangent.length()).recip();
        let texel = Vec3::from(TILT.map(|part| part as f32));
        let expected = (tangent * scale * texel.x - bitangent * scale * texel.y + normal * texel.z).normalize();
        let found = oracle(&scene(object, 1.0)).explain(4, 2).surface.unwrap().normal;
        prop_assert!(DVec3::from(found).distance(expected.as_dvec3()) < 1e-5, "{found:?} is not {expected}");
    }
}
