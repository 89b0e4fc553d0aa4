use std::f64::consts::{FRAC_1_SQRT_2, PI};
use std::fs;

use approx::assert_relative_eq;
use forge_oracle::Convention;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::case::Entry;
use crate::case::load::load;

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
    packed["buffers"] = json!([{ "byteLength": 96 }]);
    let header = gltf::binary::Header { magic: *b"glTF", version: 2, length: 0 };
    let glb = gltf::Glb { header, json: packed.to_string().into_bytes().into(), bin: Some(buffer().into()) }
        .to_vec()
        .unwrap();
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
        (&text.case, text.case.scene.width, text.case.scene.height, text.notes.len()),
        (&binary.case, 256, 128, 0)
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
        ("/materials/0", "emissiveFactor", json!([1, 0, 0]), "emission"),
        ("/materials/0", "extensions", json!({ "KHR_materials_clearcoat": {} }), "KHR_materials_clearcoat"),
        ("/materials/0", "normalTexture", json!({ "index": 0 }), "normal-maps"),
        ("/meshes/0/primitives/0/attributes", "COLOR_0", json!(1), "vertex-colors"),
        ("/meshes/0/primitives/0", "mode", json!(1), "points-and-lines"),
        ("/meshes/0", "weights", json!([0.5]), "morph-targets"),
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
        forge_oracle::Oracle::new(&case.scene, Convention::THREE_WEBGPU).unwrap().radiance(128, 64)[..],
        [1.0, 0.5029, 0.0, 1.0][..],
        epsilon = 1e-4
    );
    assert!(textured(4096).unwrap_err().reason.detail.contains("large-textures"));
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
    assert_eq!((notes.len(), case.scene.objects.len()), (2, 2));
    assert!(forge_oracle::Oracle::new(&case.scene, Convention::THREE_WEBGPU).unwrap().radiance(64, 64)[0] > 0.1);
}

#[test]
fn a_mesh_that_is_scaled_flat_is_still_drawn() {
    let mut model = model();
    model["nodes"][1]["scale"] = json!([1, 1, 0]);
    let case = import(&model, Value::Null, "m.glb").unwrap().case;
    assert!(forge_oracle::Oracle::new(&case.scene, Convention::THREE_WEBGPU).unwrap().radiance(128, 64)[0] > 0.1);
}

#[test]
fn a_broken_model_is_refused_with_its_cause() {
    for (pointer, value, said) in [
        ("/nodes/0/children", json!([1, 0]), "its own ancestor"),
        ("/accessors/0/count", json!(4_000_000_000_u64), "limit"),
        ("/accessors/0/count", json!(9), "outside their buffer"),
        ("/buffers/0/uri", json!("gone.bin"), "gone.bin"),
        ("/buffers/0/byteLength", json!(1_u64 << 40), "limit"),
    ] {
        let mut model = model();
        *model.pointer_mut(pointer).unwrap() = value;
        let reason = import(&model, Value::Null, "m.gltf").unwrap_err().reason;
        assert!(reason.code == "gltf-invalid" && reason.detail.contains(said), "{reason:?}");
    }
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
