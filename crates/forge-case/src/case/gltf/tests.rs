use std::f64::consts::{FRAC_1_SQRT_2, PI, SQRT_2};
use std::fs;

use approx::assert_relative_eq;
use forge_oracle::Convention;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::container::push;
use super::*;
use crate::case::import::Bytes;
use crate::case::load::load;
use crate::case::{Entry, Feature};
use forge_oracle::scene::Material;

/// A square facing +Z, as a strip: positions, then normals.
fn buffer() -> Vec<u8> {
    let corners = [[-1.0_f32, -1.0, 0.0], [1.0, -1.0, 0.0], [-1.0, 1.0, 0.0], [1.0, 1.0, 0.0]];
    corners.iter().chain(&[[0.0, 0.0, 1.0]; 4]).flatten().flat_map(|value| value.to_le_bytes()).collect()
}

/// A rig, turned to look along −X, holds a camera 4 m and a spot 2 m from a mirrored square.
fn model() -> Value {
    let accessor = |offset: u32| json!({ "bufferView": 0, "byteOffset": offset, "componentType": 5126, "count": 4, "type": "VEC3", "min": [-1, -1, 0], "max": [1, 1, 1] });
    json!({
        "asset": { "version": "2.0" },
        "extensionsUsed": ["KHR_lights_punctual"],
        "extensions": { "KHR_lights_punctual": { "lights": [
            { "type": "spot", "intensity": 8, "range": 4, "color": [1, 0.5, 1], "spot": { "innerConeAngle": 0.25, "outerConeAngle": PI / 2.0 } },
        ] } },
        "scenes": [{ "nodes": [0] }],
        "nodes": [
            { "translation": [5, 0, 0], "rotation": [0, FRAC_1_SQRT_2, 0, FRAC_1_SQRT_2], "scale": [2, 2, 2], "children": [1, 2, 3] },
            { "name": "Pane", "mesh": 0, "scale": [-1, 1, 1] },
            { "name": "Eye", "camera": 0, "matrix": [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 2, 1] },
            { "translation": [0, 0, 1], "extensions": { "KHR_lights_punctual": { "light": 0 } } },
        ],
        "cameras": [{ "type": "perspective", "perspective": { "yfov": 0.5, "znear": 0.1, "aspectRatio": 2 } }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0, "NORMAL": 1 }, "mode": 5, "material": 0 }] }],
        "materials": [{ "pbrMetallicRoughness": { "baseColorFactor": [0.7, 0.6, 0.5, 1], "metallicFactor": 0 } }],
        "accessors": [accessor(0), accessor(48)],
        "bufferViews": [{ "buffer": 0, "byteLength": 96 }],
        "buffers": [{ "uri": "my%20data.bin", "byteLength": 96 }],
    })
}

/// Loads `name` from a folder that holds the model as m.gltf and m.glb, and `case` as case.json.
fn import(model: &Value, case: Value, name: &str) -> Result<Entry> {
    let (folder, mut packed) = (tempfile::tempdir().unwrap(), model.clone());
    packed.as_object_mut().unwrap().remove("buffers");
    let mut binary = container::Binary::default();
    binary.append(&buffer());
    let glb = binary.into_glb(packed);
    for (name, contents) in [
        ("m.gltf", model.to_string().into()),
        ("m.glb", glb),
        ("my data.bin", buffer()),
        ("case.json", case.to_string().into()),
    ] {
        fs::write(folder.path().join(name), contents).unwrap();
    }
    Ok(load(&folder.path().join(name))?.remove(0))
}

fn case_with(gltf: Value) -> Value {
    json!({ "schemaVersion": 1, "caseId": "mine", "gltf": gltf, "scene": { "width": 3, "height": 3, "camera": { "far": 50 } } })
}

#[test]
fn the_hierarchy_places_the_camera_mesh_and_light() {
    let [text, binary] = ["m.gltf", "m.glb"].map(|name| import(&model(), Value::Null, name).unwrap());
    assert_eq!(
        (&text.case.scene, text.case.scene.width, text.case.scene.height, text.notes.len()),
        (&binary.case.scene, 512, 256, 0)
    );

    let case = import(&model(), case_with(json!("m.glb")), "case.json").unwrap().case;
    assert_eq!(case.scene.camera.far, 50.0);
    let terms = forge_oracle::Oracle::new(&case.scene, Convention::THREE_WEBGPU).unwrap().explain(1, 1);
    let (surface, light) = (terms.surface.unwrap(), &terms.lights[0]);
    assert_relative_eq!(
        [surface.position, surface.normal].concat()[..],
        [5.0, 0.0, 0.0, 1.0, 0.0, 0.0][..],
        epsilon = 1e-6
    );
    assert_relative_eq!(
        [surface.view_depth, light.distance.unwrap(), light.cone, light.window][..],
        [4.0, 2.0, 1.0, 225.0 / 256.0][..],
        epsilon = 1e-6
    );
    assert_eq!((light.strength, light.diffuse[0] * PI), ([8.0, 4.0, 8.0], 0.7));
}

#[test]
fn what_would_change_the_picture_is_refused_by_name_until_it_is_left_out() {
    for (pointer, field, value, feature) in [
        ("/materials/0", "extensions", json!({ "KHR_materials_transmission": {} }), "KHR_materials_transmission"),
        ("/meshes/0/primitives/0", "mode", json!(1), "points-and-lines"),
    ] {
        let mut model = model();
        (model["textures"], model["images"]) = (json!([{ "source": 0 }]), json!([{ "uri": "absent.png" }]));
        model.pointer_mut(pointer).unwrap()[field] = value;
        let reason = import(&model, Value::Null, "m.glb").unwrap_err().reason;
        assert!(
            reason.code == "gltf-unsupported" && reason.detail.contains(&format!("{feature} (node \"Pane\")")),
            "{reason:?}"
        );
        let entry = import(&model, case_with(json!({ "file": "m.glb", "leaveOut": [feature] })), "case.json").unwrap();
        assert!(entry.case.about.contains(feature) && entry.notes[0].contains(feature));
    }
}

#[test]
fn a_texture_is_read_through_its_transform_and_sampler_and_one_too_large_is_named() {
    let textured = |side: u32| {
        let (mut model, mut png) = (model(), std::io::Cursor::new(Vec::new()));
        let image = image::RgbaImage::from_fn(side, 2, |x, y| [255 * (x == 0) as u8, 188 * y as u8, 0, 255].into());
        image.write_to(&mut png, image::ImageFormat::Png).unwrap();
        let uri = format!(
            "data:image/png;base64,{}",
            base64::Engine::encode(&base64::prelude::BASE64_STANDARD, png.into_inner())
        );
        (model["images"], model["textures"]) = (json!([{ "uri": uri }]), json!([{ "source": 0, "sampler": 0 }]));
        model["samplers"] = json!([{ "magFilter": 9728, "minFilter": 9728 }]);
        // Every UV is (0, 0), from the normals' x and y, so the offset alone picks the texel.
        model["bufferViews"][0]["byteStride"] = json!(12);
        model["accessors"]
            .as_array_mut()
            .unwrap()
            .push(json!({ "bufferView": 0, "byteOffset": 48, "componentType": 5126, "count": 4, "type": "VEC2" }));
        model["meshes"][0]["primitives"][0]["attributes"]["TEXCOORD_1"] = json!(2);
        let texture =
            json!({ "index": 0, "extensions": { "KHR_texture_transform": { "offset": [1.25, 0.75], "texCoord": 1 } } });
        model["materials"][0] = json!({ "pbrMetallicRoughness": { "baseColorTexture": texture }, "extensions": { "KHR_materials_unlit": {} } });
        import(&model, Value::Null, "m.glb")
    };
    let Entry { case, notes, .. } = textured(2).unwrap();
    assert_eq!(notes, [""; 0]);
    // sRGB's code 188 is 0.5029.
    assert_relative_eq!(
        forge_oracle::Oracle::new(&case.scene, Convention::THREE_WEBGPU).unwrap().radiance(256, 128)[..],
        [1.0, 0.5029, 0.0, 1.0][..],
        epsilon = 1e-4
    );
    assert!(textured(4097).unwrap_err().reason.detail.contains("large-textures"));
}

#[test]
fn a_slip_in_the_case_or_in_the_model_is_named_where_it_is() {
    let misspelt = case_with(json!({ "file": "m.glb", "leaveOut": ["texture"] }));
    assert_eq!(import(&model(), misspelt, "case.json").unwrap_err().reason.hint, "did you mean \"textures\"?");

    let mut respelt = case_with(json!("m.glb"));
    respelt["scene"] = json!({ "camera": { "type": "Perspective" } });
    let lens = |case| import(&model(), case, "case.json").unwrap().case.scene.camera.fov_y_deg;
    assert_eq!(lens(respelt), lens(case_with(json!("m.glb"))));

    let mut too_rough = model();
    too_rough["materials"][0]["pbrMetallicRoughness"]["roughnessFactor"] = json!(2);
    let error = import(&too_rough, case_with(json!("m.glb")), "case.json").unwrap_err();
    assert!(error.reason.detail.starts_with("in node \"Pane\", material.roughness is 2"), "{error}");
    assert!(error.place.unwrap().ends_with("m.glb"));
}

#[test]
fn a_bare_model_gets_a_camera_and_a_light_and_says_so() {
    let mut model = model();
    (model["scenes"][0]["nodes"], model["materials"][0]["doubleSided"]) = (json!([1]), json!(true));
    let Entry { case, notes, .. } = import(&model, Value::Null, "m.glb").unwrap();
    assert_eq!((notes.len(), case.scene.objects.len()), (2, 1));
    assert!(
        forge_oracle::Oracle::new(&case.scene, Convention::THREE_WEBGPU)
            .unwrap()
            .radiance(case.scene.width / 2, case.scene.height / 2)[0]
            > 0.1
    );
}

#[test]
fn a_mesh_that_is_scaled_flat_is_still_drawn() {
    let mut model = model();
    model["nodes"][1]["scale"] = json!([1, 1, 0]);
    let case = import(&model, Value::Null, "m.glb").unwrap().case;
    assert!(forge_oracle::Oracle::new(&case.scene, Convention::THREE_WEBGPU).unwrap().radiance(256, 128)[0] > 0.1);
}

#[test]
fn a_broken_model_is_refused_with_its_cause() {
    for (pointer, value, said) in [
        ("/nodes/0/children", json!([1, 0]), "its own ancestor"),
        ("/asset/version", json!("3.0"), "glTF \"3.0\""),
        ("/buffers/0/uri", json!("caf%E9.bin"), "percent-encoded"),
        ("/accessors/0/count", json!(9), "outside their buffer"),
        ("/buffers/0/uri", json!("gone.bin"), "gone.bin"),
    ] {
        let mut model = model();
        *model.pointer_mut(pointer).unwrap() = value;
        let reason = import(&model, Value::Null, "m.gltf").unwrap_err().reason;
        assert!(reason.code == "gltf-invalid" && reason.detail.contains(said), "{reason:?}");
    }
}

#[test]
fn a_model_past_a_limit_is_refused_with_its_count_before_it_is_read() {
    for (pointer, value, said) in [
        ("/accessors/0/count", json!(4_000_000_002_u64), "4000000000 triangles"),
        ("/buffers/0/byteLength", json!(1_u64 << 40), "1099511627776 bytes"),
    ] {
        let mut model = model();
        *model.pointer_mut(pointer).unwrap() = value;
        let reason = import(&model, Value::Null, "m.gltf").unwrap_err().reason;
        assert!(reason.code == "gltf-too-large" && reason.detail.contains(said), "{reason:?}");
    }
}

/// Adds an accessor of floats, in a buffer of its own.
fn add_floats(model: &mut Value, kind: &str, width: usize, numbers: &[f32]) -> usize {
    let bytes = Vec::from_iter(numbers.iter().flat_map(|number| number.to_le_bytes()));
    add_bytes(model, json!({ "type": kind, "componentType": 5126, "count": numbers.len() / width }), bytes)
}

fn add_bytes(model: &mut Value, mut accessor: Value, bytes: Vec<u8>) -> usize {
    let length = bytes.len();
    let uri = format!("data:application/octet-stream;base64,{}", String::from(Bytes::from(bytes)));
    let buffer = push(&mut model["buffers"], json!({ "uri": uri, "byteLength": length }));
    accessor["bufferView"] = json!(push(&mut model["bufferViews"], json!({ "buffer": buffer, "byteLength": length })));
    push(&mut model["accessors"], accessor)
}

/// The square alone, at the origin.
fn square() -> Value {
    let mut model = model();
    model["nodes"] = json!([{ "mesh": 0 }]);
    model
}

fn case_of(model: &Value, mut fields: Value) -> Case {
    fields["file"] = json!("m.gltf");
    import(model, case_with(fields), "case.json").unwrap().case
}

/// Where the square's first corner, (−1, −1, 0), is in each part.
fn corners(case: &Case) -> Vec<[f64; 3]> {
    let first = |part| case.scene.triangles(part).positions[0];
    case.scene.parts().iter().map(first).collect()
}

#[test]
fn each_interpolation_is_that_of_the_specification() {
    // From x = 0 at 1 s to x = 4 at 3 s. The spline leaves at 2 m/s and arrives at rest.
    let straight = [0.0, 0.0, 0.0, 4.0, 0.0, 0.0];
    let spline = [[0.0; 3], [0.0; 3], [2.0, 0.0, 0.0], [0.0; 3], [4.0, 0.0, 0.0], [0.0; 3]].concat();
    for (interpolation, values, time, x) in [
        ("STEP", &straight[..], 2.9, 0.0),
        ("LINEAR", &straight, 1.5, 1.0),
        ("LINEAR", &straight, 0.0, 0.0),
        ("LINEAR", &straight, 9.0, 4.0),
        ("CUBICSPLINE", &spline, 2.0, 2.5),
    ] {
        let mut model = square();
        let input = add_floats(&mut model, "SCALAR", 1, &[1.0, 3.0]);
        let output = add_floats(&mut model, "VEC3", 3, values);
        model["animations"] = json!([{
            "samplers": [{ "input": input, "output": output, "interpolation": interpolation }],
            "channels": [{ "sampler": 0, "target": { "node": 0, "path": "translation" } }],
        }]);
        assert_eq!(corners(&case_of(&model, json!({ "time": time }))), [[x - 1.0, -1.0, 0.0]], "{interpolation}");
    }
}

#[test]
fn a_rotation_turns_evenly_along_the_shorter_arc() {
    let mut model = square();
    let input = add_floats(&mut model, "SCALAR", 1, &[0.0, 3.0]);
    // 135° about +Z, written as its negative.
    let (sin, cos) = libm::sincos(67.5_f64.to_radians());
    let output = add_floats(&mut model, "VEC4", 4, &[0.0, 0.0, 0.0, 1.0, 0.0, 0.0, -sin as f32, -cos as f32]);
    let channel = json!({ "sampler": 0, "target": { "node": 0, "path": "rotation" } });
    model["animations"] =
        json!([{ "name": "Turn", "samplers": [{ "input": input, "output": output }], "channels": [channel] }]);
    let corner = corners(&case_of(&model, json!({ "animation": "Turn", "time": 1 })))[0];
    assert_relative_eq!(corner[..], [0.0, -SQRT_2, 0.0][..], epsilon = 1e-6);
}

#[test]
fn a_mesh_is_morphed_and_then_skinned_and_its_own_node_does_not_move_it() {
    let mut model = square();
    let shift = add_floats(&mut model, "VEC3", 3, &[[0.0, 0.0, 2.0]; 4].concat());
    let weights = add_floats(&mut model, "VEC4", 4, &[[0.75, 0.25, 0.0, 0.0]; 4].concat());
    let joints =
        add_bytes(&mut model, json!({ "type": "VEC4", "componentType": 5121, "count": 4 }), [[0, 1, 0, 0]; 4].concat());
    let primitive = &mut model["meshes"][0]["primitives"][0];
    primitive["targets"] = json!([{ "POSITION": shift }]);
    primitive["attributes"]["JOINTS_0"] = json!(joints);
    primitive["attributes"]["WEIGHTS_0"] = json!(weights);
    model["nodes"] =
        json!([{ "mesh": 0, "skin": 0, "weights": [0.5], "translation": [9, 9, 9] }, {}, { "scale": [5, 5, 5] }]);
    model["scenes"][0]["nodes"] = json!([0, 1, 2]);
    model["skins"] = json!([{ "joints": [1, 2] }]);
    assert_eq!(corners(&case_of(&model, json!({}))), [[-2.0, -2.0, 2.0]]);
    assert_eq!(corners(&case_of(&model, json!({ "leaveOut": ["skins", "morph-targets"] }))), [[8.0, 8.0, 9.0]]);
}

#[test]
fn instances_are_placed_within_their_node_and_a_variant_chooses_the_material() {
    let mut model = square();
    let translations = add_floats(&mut model, "VEC3", 3, &[1.0, 0.0, 0.0, 0.0, 0.0, 3.0]);
    let instancing = json!({ "EXT_mesh_gpu_instancing": { "attributes": { "TRANSLATION": translations } } });
    model["nodes"] = json!([{ "mesh": 0, "scale": [2, 2, 2], "extensions": instancing }]);
    model["extensions"]["KHR_materials_variants"] = json!({ "variants": [{ "name": "Day" }, { "name": "Night" }] });
    push(&mut model["materials"], json!({ "extensions": { "KHR_materials_unlit": {} } }));
    model["meshes"][0]["primitives"][0]["extensions"] =
        json!({ "KHR_materials_variants": { "mappings": [{ "material": 1, "variants": [1] }] } });
    let is_unlit = |variant| {
        matches!(case_of(&model, json!({ "variant": variant })).scene.objects[0].material, Some(Material::Unlit { .. }))
    };
    assert_eq!([is_unlit("Day"), is_unlit("Night")], [false, true]);
    assert_eq!(corners(&case_of(&model, json!({}))), [[0.0, -2.0, 0.0], [-2.0, -2.0, 6.0]]);

    let error = import(&model, case_with(json!({ "file": "m.gltf", "variant": "Dusk" })), "case.json").unwrap_err();
    assert!(error.reason.detail.contains("[\"Day\", \"Night\"]"), "{error}");
}

#[test]
fn quantised_positions_are_read_through_meshopt() {
    let vertices = [[-32768_i16, -32767, 0, 0], [32767, -32767, 0, 0], [-32767, 32767, 0, 0], [32767, 32767, 0, 0]];
    let bytes = Vec::from_iter(vertices.as_flattened().iter().flat_map(|number| number.to_le_bytes()));
    let mut packed = vec![0; optimesh::vertexcodec::encode_vertex_buffer_bound(4, 8)];
    let length = optimesh::vertexcodec::encode_vertex_buffer(&mut packed, &bytes, 4, 8);
    packed.truncate(length);

    let mut model = square();
    let positions =
        add_bytes(&mut model, json!({ "type": "VEC3", "componentType": 5122, "normalized": true, "count": 4 }), packed);
    let stand_in = push(&mut model["buffers"], json!({ "byteLength": 32 }));
    let meshopt = json!({ "buffer": 1, "byteLength": length, "byteStride": 8, "count": 4, "mode": "ATTRIBUTES" });
    model["bufferViews"][1] = json!({ "buffer": stand_in, "byteLength": 32, "byteStride": 8, "extensions": { "EXT_meshopt_compression": meshopt } });
    model["meshes"][0]["primitives"][0]["attributes"]["POSITION"] = json!(positions);
    let case = case_of(&model, json!({}));
    assert_eq!(corners(&case), [[-1.0, -1.0, 0.0]]);
    assert_eq!(corners(&from_glb(&case.model_file().unwrap().glb.as_ref().unwrap().0)), corners(&case));
}

#[test]
fn what_the_specification_allows_is_read() {
    for (pointer, field, value) in [
        ("/meshes/0/primitives/0/attributes", "_BATCHID", json!(1)),
        (
            "/meshes/0",
            "primitives",
            json!([{ "attributes": { "POSITION": 0 }, "mode": 5 }, { "attributes": { "NORMAL": 1 } }]),
        ),
        ("", "scenes", json!([{ "nodes": [0] }, { "name": "Empty" }])),
        (
            "",
            "animations",
            json!([{ "samplers": [], "channels": [{ "sampler": 0, "target": { "path": "pointer" } }] }]),
        ),
        ("/asset", "version", json!("2.1")),
    ] {
        let mut model = square();
        model.pointer_mut(pointer).unwrap()[field] = value;
        assert_eq!(corners(&case_of(&model, json!({}))), [[-1.0, -1.0, 0.0]], "{field}");
    }
}

fn from_glb(glb: &[u8]) -> Case {
    let case =
        json!({ "schemaVersion": 1, "caseId": "again", "gltf": { "file": "m.glb", "camera": "forge-parity-camera" } });
    crate::case::load::parse(case.to_string().as_bytes(), Path::new("case.json"), &|_| Ok(glb.into())).unwrap()
}

#[track_caller]
fn assert_same_picture(one: &Case, other: &Case) {
    let mut other = other.scene.clone();
    (other.width, other.height, other.background, other.fog) =
        (one.scene.width, one.scene.height, one.scene.background, one.scene.fog);
    other.environment.clone_from(&one.scene.environment);
    if one.scene.lights.is_empty() {
        // The reader lights a model that has no light.
        other.lights.clear();
    }
    let [ours, theirs] =
        [&one.scene, &other].map(|scene| forge_oracle::Oracle::new(scene, Convention::THREE_WEBGPU).unwrap());
    // Off the diagonals, along which a symmetrical scene has its edges.
    let places = (1..8).flat_map(|x| (1..8).map(move |y| (x * one.scene.width / 8 + 1, y * one.scene.height / 8)));
    let is_near = |(one, other): (f64, f64)| (one - other).abs() <= 1e-5 + 1e-3 * one.abs();
    let differing = places.filter(|&(x, y)| !ours.radiance(x, y).into_iter().zip(theirs.radiance(x, y)).all(is_near));
    // Positions are rounded to f32, which may move an edge past a pixel's centre.
    assert!(differing.count() <= 2, "{}", one.case_id);
}

#[test]
fn each_bundled_scene_that_gltf_can_express_reads_back_as_the_same_picture() {
    let cases = crate::case::bundled().unwrap().iter().map(|entry| &entry.case).filter(|case| !case.is_sequence());
    let written = Vec::from_iter(cases.filter_map(|case| Some((case, scene_to_glb(&case.scene)?))));
    assert!(written.len() > 30, "{}", written.len());
    written.into_iter().for_each(|(case, glb)| assert_same_picture(case, &from_glb(&glb)));
}

#[test]
fn for_a_producer_of_the_first_release_a_model_is_flattened_or_refused() {
    let first_release = Feature::FIRST_RELEASE.iter().copied().collect();
    let mut model = model();
    model["nodes"][1]["scale"] = json!([1, 1, -1]);
    model["materials"][0]["doubleSided"] = json!(true);
    let whole = import(&model, Value::Null, "m.glb").unwrap().case;
    let mut flat = whole.clone();
    flat.fit_to(&first_release);
    assert_eq!((flat.lacks(&first_release), flat.scene.objects.len()), ([].into(), 2));
    assert_same_picture(&whole, &flat);

    model["materials"][0]["emissiveFactor"] = json!([1, 0, 0]);
    let mut glowing = import(&model, Value::Null, "m.glb").unwrap().case;
    glowing.fit_to(&first_release);
    assert!(glowing.refusal().unwrap().detail.ends_with("lacks: emission"));
}

#[test]
fn a_folder_of_models_names_each_apart_and_keeps_one_that_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in
        [("a/scene.gltf", square().to_string()), ("b/scene.gltf", "{".into()), ("b/metadata.json", "{}".into())]
    {
        let file = folder.path().join(name);
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(file, text).unwrap();
    }
    fs::write(folder.path().join("a/my data.bin"), buffer()).unwrap();
    let entries = crate::case::select(&[folder.path().display().to_string()], Default::default()).unwrap();
    let found = Vec::from_iter(
        entries.iter().map(|Entry { case, .. }| (&*case.case_id, case.refusal().map(|reason| &*reason.code))),
    );
    assert_eq!(found, [("a/scene.gltf", None), ("b/scene.gltf", Some("gltf-invalid"))]);
}

fn leaves<'a>(value: &'a mut Value, found: &mut Vec<&'a mut Value>) {
    match value {
        Value::Object(fields) => fields.values_mut().for_each(|field| leaves(field, found)),
        Value::Array(items) => items.iter_mut().for_each(|item| leaves(item, found)),
        leaf => found.push(leaf),
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 1500, max_shrink_iters: 0, failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_one_wrong_value_gives_an_error_or_a_valid_scene(
        at: prop::sample::Index,
        wrong in prop::sample::select(vec![json!(0), json!(1), json!(7), json!(-1), json!(5121), json!(u64::MAX), json!(1e30), json!("VEC2"), json!("orthographic"), Value::Null]),
    ) {
        let (mut model, mut found) = (model(), Vec::new());
        leaves(&mut model, &mut found);
        **at.get_mut(&mut found) = wrong;
        match import(&model, Value::Null, "m.gltf") {
            Ok(entry) => prop_assert!(entry.case.scene.validate().is_ok()),
            Err(error) => prop_assert!(error.place.unwrap().ends_with("m.gltf")),
        }
    }
}
